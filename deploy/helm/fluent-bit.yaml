# Values for the `fluent-bit` chart (0.58). Set the image and the sink, and install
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

env:
  - {name: SINK_HOST, value: elasticsearch.logging.svc}
  - {name: SINK_PORT, value: "9200"}
  - {name: SINK_TLS, value: "on"}
envFrom:
  # For SINK_USER and SINK_PASSWORD.
  - secretRef: {name: fluent-bit-sink, optional: true}

# This list replaces the chart's, so it repeats the first two.
args:
  - --workdir=/fluent-bit/etc
  - --config=/fluent-bit/etc/conf/fluent-bit.conf
  - --plugin=/fluent-bit/klog/flb-filter_klog.so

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

config:
  inputs: |
    [INPUT]
        Name              tail
        Alias             control-plane
        Tag               kube.*
        Path              /var/log/containers/*_kube-system_*.log
        Read_From_Head    On
        DB                /fluent-bit/state/control-plane.db
        multiline.parser  cri, docker
        Offset_Key        offset
        Buffer_Max_Size   2M
        Skip_Long_Lines   On
        Refresh_Interval  5
        Mem_Buf_Limit     32M

    [INPUT]
        Name              tail
        Alias             workloads
        Tag               kube.*
        Path              /var/log/containers/*.log
        Exclude_Path      *_kube-system_*.log
        DB                /fluent-bit/state/workloads.db
        multiline.parser  cri, docker
        Offset_Key        offset
        Buffer_Max_Size   2M
        Skip_Long_Lines   On
        Refresh_Interval  5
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
        Match                kube.*
        Merge_Log            Off
        Cache_Use_Docker_Id  On
        Annotations          Off
        Buffer_Size          1M
        K8S-Logging.Exclude  On

    [FILTER]
        Name           record_modifier
        Match          journal.*
        Allowlist_Key  MESSAGE
        Allowlist_Key  _HOSTNAME
        Allowlist_Key  _PID
        Allowlist_Key  _SYSTEMD_UNIT

    [FILTER]
        Name           klog
        Match          *
        stream_keys    $_PID
        state_file     /fluent-bit/state/klog.state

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
