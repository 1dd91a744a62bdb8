# Values for the `fluent-bit-collector` chart (1.1), sending to Loki. Set the image
# and the sink. The comments in deploy/kustomize give the reasons for the settings.

# The chart takes no init container, so the plugin comes as an image volume.
# docs/install.md says what that needs, and what to do without it.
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
  - name: NODE_NAME
    valueFrom:
      fieldRef: {fieldPath: spec.nodeName}

# Without storage the chart removes every `db`, and each restart reads all again.
storage:
  enabled: true
  hostPath: /var/lib/fluent-bit-klog

minReadySeconds: 15
podAnnotations:
  fluentbit.io/exclude: "true"
tolerations:
  - {key: node-role.kubernetes.io/control-plane, operator: Exists}
  - {key: node-role.kubernetes.io/master, operator: Exists}

config:
  plugins:
    - /fluent-bit/klog/flb-filter_klog.so
  pipeline:
    inputs:
      - name: tail
        alias: control-plane
        tag: kube.*
        path: /var/log/containers/*_kube-system_*.log
        read_from_head: true
        db: ${STORAGE_PATH}/control-plane.db
        multiline.parser: cri, docker
        buffer_max_size: 2M
        skip_long_lines: true
        refresh_interval: 5
        mem_buf_limit: 32M
      - name: tail
        alias: workloads
        tag: kube.*
        path: /var/log/containers/*.log
        exclude_path: "*_kube-system_*.log"
        db: ${STORAGE_PATH}/workloads.db
        multiline.parser: cri, docker
        buffer_max_size: 2M
        skip_long_lines: true
        refresh_interval: 5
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
        match: kube.*
        merge_log: false
        cache_use_docker_id: true
        annotations: false
        buffer_size: 1M
        k8s-logging.exclude: true
      - name: record_modifier
        match: journal.*
        allowlist_key: [MESSAGE, _HOSTNAME, _PID, _SYSTEMD_UNIT]
      - name: klog
        match: "*"
        keep_original: "off"
        stream_keys: $_PID
        state_file: ${STORAGE_PATH}/klog.state
    outputs:
      - name: loki
        match: "*"
        host: ${SINK_HOST}
        port: ${SINK_PORT}
        tls: ${SINK_TLS}
        labels: node=${NODE_NAME}, namespace=$kubernetes['namespace_name'], pod=$kubernetes['pod_name'], container=$kubernetes['container_name'], unit=$_SYSTEMD_UNIT
        structured_metadata: severity=$severity, leader_state=$leader_state
        remove_keys: kubernetes, time, _p, _HOSTNAME
        line_format: json
        retry_limit: 20
