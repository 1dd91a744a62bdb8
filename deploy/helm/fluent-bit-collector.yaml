# Values for the `fluent-bit-collector` chart (1.1), sending to Loki. Set the image
# and the sink. The comments in deploy/kustomize give the reasons for the settings.

# The chart takes no init container, so the plugin comes as an image volume, and
# nothing primes the state file. docs/install.md says what follows from both.
extraVolumes:
  - name: klog
    image:
      reference: registry.example.com/fluent-bit-klog:replace-me
  - name: volatile-journal
    hostPath: {path: /run/log/journal, type: DirectoryOrCreate}
extraVolumeMounts:
  - {name: klog, mountPath: /fluent-bit/klog, readOnly: true}
  - {name: volatile-journal, mountPath: /run/log/journal, readOnly: true}

env:
  - {name: SINK_HOST, value: loki.logging.svc}
  - {name: SINK_PORT, value: "3100"}
  - {name: SINK_TLS, value: "off"}
  # "off" adds workloads' labels, at the price that docs/install.md gives.
  - {name: WORKLOAD_META_FROM_TAG, value: "on"}
  - name: NODE_NAME
    valueFrom:
      fieldRef: {fieldPath: spec.nodeName}
  - name: POD_NAME
    valueFrom:
      fieldRef: {fieldPath: metadata.name}
  - name: POD_NAMESPACE
    valueFrom:
      fieldRef: {fieldPath: metadata.namespace}

# Without storage the chart removes every `db`, and each restart reads all again.
storage:
  enabled: true
  hostPath: /var/lib/fluent-bit-klog

# The chart's /api/v2/health is missing from older Fluent Bits, and fails with the sink.
readinessProbe:
  httpGet: {path: /, port: http}
# With workloads' labels, the kubernetes filter may wait three minutes for DNS.
livenessProbe:
  failureThreshold: 24
minReadySeconds: 15
podAnnotations:
  fluentbit.io/exclude: "true"
tolerations:
  - {key: node-role.kubernetes.io/control-plane, operator: Exists}
  - {key: node-role.kubernetes.io/master, operator: Exists}

# The namespace may be shared, so the inputs leave out the agent's own logs by the
# names of this pod and of those before it, not by their containers' names.
config:
  plugins:
    - /fluent-bit/klog/flb-filter_klog.so
  pipeline:
    inputs:
      - name: tail
        alias: control-plane
        tag: kube.*
        path: /var/log/containers/*_kube-system_*.log
        exclude_path: '*/${POD_NAME}_${POD_NAMESPACE}_*,*fluent-bit-collector-?????_${POD_NAMESPACE}_*'
        read_from_head: true
        db: ${STORAGE_PATH}/control-plane.db
        buffer_chunk_size: 256k
        buffer_max_size: 2M
        skip_long_lines: true
        refresh_interval: 1
        rotate_wait: 30
        mem_buf_limit: 32M
      - name: tail
        alias: workloads
        tag: kube.*
        path: /var/log/containers/*.log
        exclude_path: '*_kube-system_*.log,*/${POD_NAME}_${POD_NAMESPACE}_*,*fluent-bit-collector-?????_${POD_NAMESPACE}_*'
        db: ${STORAGE_PATH}/workloads.db
        multiline.parser: cri, docker
        buffer_max_size: 2M
        skip_long_lines: true
        refresh_interval: 5
        rotate_wait: 30
        mem_buf_limit: 32M
      - name: systemd
        alias: kubelet
        tag: journal.kubelet
        systemd_filter: _SYSTEMD_UNIT=kubelet.service
        read_from_tail: true
        db: ${STORAGE_PATH}/kubelet.db
        mem_buf_limit: 16M
    filters:
      - name: kubernetes
        match: kube.*_kube-system_*
        use_tag_for_meta: true
        cache_use_docker_id: true
      - name: kubernetes
        match_regex: '^kube\.(?!.*_kube-system_)'
        use_tag_for_meta: ${WORKLOAD_META_FROM_TAG}
        cache_use_docker_id: true
        annotations: false
        buffer_size: 1M
        k8s-logging.exclude: true
      - name: nest
        match: kube.*
        operation: lift
        nested_under: kubernetes
        add_prefix: kubernetes.
      - name: record_modifier
        match: kube.*
        record: kubernetes.host ${NODE_NAME}
      - name: nest
        match: kube.*
        operation: nest
        wildcard: kubernetes.*
        nest_under: kubernetes
        remove_prefix: kubernetes.
      - name: record_modifier
        match: journal.*
        allowlist_key: [MESSAGE, _HOSTNAME, _PID, _SYSTEMD_UNIT]
      - name: klog
        alias: klog-control-plane
        match_regex: '^(journal\.|.*_kube-system_)'
        envelope: auto
        formats: all
        continuations: adjacent
        keep_original: "off"
        stream_keys: $_PID
        state_file: ${STORAGE_PATH}/klog.state
      - name: klog
        alias: klog-workloads
        match_regex: '^(?!journal\.|.*_kube-system_).+'
        keep_original: "off"
        stream_keys: $_PID
        state_file: ${STORAGE_PATH}/workloads.state
    outputs:
      - name: loki
        match: "*"
        host: ${SINK_HOST}
        port: ${SINK_PORT}
        tls: ${SINK_TLS}
        labels: node=${NODE_NAME}, namespace=$kubernetes['namespace_name'], pod=$kubernetes['pod_name'], container=$kubernetes['container_name'], docker_id=$kubernetes['docker_id'], unit=$_SYSTEMD_UNIT
        structured_metadata: severity=$severity, leader_state=$leader_state, control_plane_event=$control_plane_event
        remove_keys: kubernetes, time, _p, _HOSTNAME
        line_format: json
        retry_limit: 20
