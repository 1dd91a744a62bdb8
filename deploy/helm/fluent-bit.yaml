# Values for the `fluent-bit` chart (0.58). Set both images and the sink, and install
# deploy/index-templates/elasticsearch.json first. The comments in
# deploy/kustomize/base/fluent-bit.conf give the reasons for the settings.

initContainers:
  - name: install-klog
    image: registry.example.com/fluent-bit-klog:replace-me
    args: [install, /fluent-bit/klog]
    securityContext:
      runAsNonRoot: true
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities:
        drop: [ALL]
    volumeMounts:
      - {name: klog, mountPath: /fluent-bit/klog}
  - name: prime-klog
    image: registry.example.com/fluent-bit-klog:replace-me
    args:
      - prime
      - -p=formats=all
      - --move-others=/fluent-bit/state/workloads.state
      - /fluent-bit/state/klog.state
      - /var/log/containers/*_kube-system_*.log
    securityContext:
      runAsUser: 0
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities:
        drop: [ALL]
    volumeMounts:
      - {name: state, mountPath: /fluent-bit/state}
      - {name: varlog, mountPath: /var/log, readOnly: true}

env:
  - {name: SINK_HOST, value: elasticsearch.logging.svc}
  - {name: SINK_PORT, value: "9200"}
  - {name: SINK_TLS, value: "on"}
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
envFrom:
  # For SINK_USER and SINK_PASSWORD.
  - secretRef: {name: fluent-bit-sink, optional: true}

# This list replaces the chart's, so it repeats the first two.
args:
  - --workdir=/fluent-bit/etc
  - --config=/fluent-bit/etc/conf/fluent-bit.conf
  - --plugin=/fluent-bit/klog/flb-filter_klog.so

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
securityContext:
  runAsUser: 0
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

extraVolumes:
  - name: klog
    emptyDir: {}
  - name: state
    hostPath: {path: /var/lib/fluent-bit-klog, type: DirectoryOrCreate}
  - name: volatile-journal
    hostPath: {path: /run/log/journal, type: DirectoryOrCreate}
extraVolumeMounts:
  - {name: klog, mountPath: /fluent-bit/klog, readOnly: true}
  - {name: state, mountPath: /fluent-bit/state}
  - {name: volatile-journal, mountPath: /run/log/journal, readOnly: true}

# The namespace may be shared, so the inputs leave out the agent's own logs by the
# names of this pod and of those before it, not by their containers' names.
config:
  inputs: |
    [INPUT]
        Name               tail
        Alias              control-plane
        Tag                kube.*
        Path               /var/log/containers/*_kube-system_*.log
        Exclude_Path       */${POD_NAME}_${POD_NAMESPACE}_*,*fluent-bit-?????_${POD_NAMESPACE}_*
        Read_From_Head     On
        DB                 /fluent-bit/state/control-plane.db
        Offset_Key         offset
        Buffer_Chunk_Size  256k
        Buffer_Max_Size    2M
        Skip_Long_Lines    On
        Refresh_Interval   1
        Rotate_Wait        30
        Mem_Buf_Limit      32M

    [INPUT]
        Name              tail
        Alias             workloads
        Tag               kube.*
        Path              /var/log/containers/*.log
        Exclude_Path      *_kube-system_*.log,*/${POD_NAME}_${POD_NAMESPACE}_*,*fluent-bit-?????_${POD_NAMESPACE}_*
        DB                /fluent-bit/state/workloads.db
        multiline.parser  cri, docker
        Offset_Key        offset
        Buffer_Max_Size   2M
        Skip_Long_Lines   On
        Refresh_Interval  5
        Rotate_Wait       30
        Mem_Buf_Limit     32M

    [INPUT]
        Name            systemd
        Alias           kubelet
        Tag             journal.kubelet
        Systemd_Filter  _SYSTEMD_UNIT=kubelet.service
        Read_From_Tail  On
        DB              /fluent-bit/state/kubelet.db
        Mem_Buf_Limit   16M

  filters: |
    [FILTER]
        Name                 kubernetes
        Match                kube.*_kube-system_*
        Use_Tag_For_Meta     On
        Cache_Use_Docker_Id  On

    [FILTER]
        Name                 kubernetes
        Match_Regex          ^kube\.(?!.*_kube-system_)
        Use_Tag_For_Meta     ${WORKLOAD_META_FROM_TAG}
        Cache_Use_Docker_Id  On
        Annotations          Off
        Buffer_Size          1M
        K8S-Logging.Exclude  On

    [FILTER]
        Name          nest
        Match         kube.*
        Operation     lift
        Nested_Under  kubernetes
        Add_Prefix    kubernetes.

    [FILTER]
        Name    record_modifier
        Match   kube.*
        Record  kubernetes.host ${NODE_NAME}

    [FILTER]
        Name           nest
        Match          kube.*
        Operation      nest
        Wildcard       kubernetes.*
        Nest_Under     kubernetes
        Remove_Prefix  kubernetes.

    [FILTER]
        Name           record_modifier
        Match          journal.*
        Allowlist_Key  MESSAGE
        Allowlist_Key  _HOSTNAME
        Allowlist_Key  _PID
        Allowlist_Key  _SYSTEMD_UNIT

    [FILTER]
        Name           klog
        Alias          klog-control-plane
        Match_Regex    ^(journal\.|.*_kube-system_)
        envelope       auto
        formats        all
        continuations  adjacent
        stream_keys    $_PID
        state_file     /fluent-bit/state/klog.state

    [FILTER]
        Name         klog
        Alias        klog-workloads
        Match_Regex  ^(?!journal\.|.*_kube-system_).+
        stream_keys  $_PID
        state_file   /fluent-bit/state/workloads.state

  outputs: |
    [OUTPUT]
        Name                es
        Match               *
        Host                ${SINK_HOST}
        Port                ${SINK_PORT}
        tls                 ${SINK_TLS}
        HTTP_User           ${SINK_USER}
        HTTP_Passwd         ${SINK_PASSWORD}
        Logstash_Format     On
        Logstash_Prefix     klog
        Suppress_Type_Name  On
        Time_Key_Nanos      On
        Generate_ID         On
        Buffer_Size         False
        Trace_Error         On
        Retry_Limit         20
