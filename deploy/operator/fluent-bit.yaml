# A Fluent Bit under fluent-operator (3.10) that sends container logs to Elasticsearch.
# Set both images and the sink, and install deploy/index-templates/elasticsearch.json
# first. The comments in deploy/kustomize give the reasons for the settings.
apiVersion: fluentbit.fluent.io/v1alpha2
kind: FluentBit
metadata:
  name: fluent-bit-klog
  namespace: fluent
  labels:
    app.kubernetes.io/name: fluent-bit-klog
spec:
  image: ghcr.io/fluent/fluent-operator/fluent-bit:5.1.1
  fluentBitConfigName: fluent-bit-klog
  # These go to the image's watcher, which hands one -e on to Fluent Bit.
  args: [-e, /fluent-bit/klog/flb-filter_klog.so]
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
    # The operator adds these two volumes.
    - name: prime-klog
      image: registry.example.com/fluent-bit-klog:replace-me
      args:
        - prime
        - -p=formats=all
        - --move-others=/fluent-bit/tail/workloads.state
        - /fluent-bit/tail/klog.state
        - /var/log/containers/*_kube-system_*.log
      securityContext:
        runAsUser: 0
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
      volumeMounts:
        - {name: positions, mountPath: /fluent-bit/tail}
        - {name: varlogs, mountPath: /var/log, readOnly: true}
  volumes:
    - name: klog
      emptyDir: {}
  volumesMounts:
    - {name: klog, mountPath: /fluent-bit/klog, readOnly: true}
  # Mounted at /fluent-bit/tail.
  positionDB:
    hostPath: {path: /var/lib/fluent-bit-klog, type: DirectoryOrCreate}
  envVars:
    - {name: SINK_HOST, value: elasticsearch.logging.svc}
    - {name: SINK_PORT, value: "9200"}
    - {name: SINK_TLS, value: "on"}
    - name: POD_NAME
      valueFrom:
        fieldRef: {fieldPath: metadata.name}
    - name: POD_NAMESPACE
      valueFrom:
        fieldRef: {fieldPath: metadata.namespace}
    - name: SINK_USER
      valueFrom:
        secretKeyRef: {name: fluent-bit-sink, key: SINK_USER, optional: true}
    - name: SINK_PASSWORD
      valueFrom:
        secretKeyRef: {name: fluent-bit-sink, key: SINK_PASSWORD, optional: true}
  # Without it a pod is ready once started, and a bad update would not halt.
  readinessProbe:
    httpGet: {path: /, port: metrics}
  annotations:
    fluentbit.io/exclude: "true"
  tolerations:
    - {key: node-role.kubernetes.io/control-plane, operator: Exists}
    - {key: node-role.kubernetes.io/master, operator: Exists}
  containerSecurityContext:
    runAsUser: 0
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities:
      drop: [ALL]
---
apiVersion: fluentbit.fluent.io/v1alpha2
kind: ClusterFluentBitConfig
metadata:
  name: fluent-bit-klog
spec:
  namespace: fluent
  service:
    httpServer: true
    httpListen: 0.0.0.0
    httpPort: 2020
  inputSelector:
    matchLabels: {pipeline: klog}
  filterSelector:
    matchLabels: {pipeline: klog}
  outputSelector:
    matchLabels: {pipeline: klog}
---
# The namespace may be shared, so the inputs leave out the agent's own logs by the
# names of this pod and of those before it, not by their containers' names.
apiVersion: fluentbit.fluent.io/v1alpha2
kind: ClusterInput
metadata:
  name: klog-control-plane
  labels: {pipeline: klog}
spec:
  tail:
    tag: kube.*
    path: /var/log/containers/*_kube-system_*.log
    excludePath: "*/${POD_NAME}_${POD_NAMESPACE}_*,*/fluent-bit-klog-?????_${POD_NAMESPACE}_*"
    readFromHead: true
    db: /fluent-bit/tail/control-plane.db
    offsetKey: offset
    bufferChunkSize: 256k
    bufferMaxSize: 2M
    skipLongLines: true
    refreshIntervalSeconds: 1
    rotateWaitSeconds: 30
    memBufLimit: 32M
---
apiVersion: fluentbit.fluent.io/v1alpha2
kind: ClusterInput
metadata:
  name: klog-workloads
  labels: {pipeline: klog}
spec:
  tail:
    tag: kube.*
    path: /var/log/containers/*.log
    excludePath: "*_kube-system_*.log,*/${POD_NAME}_${POD_NAMESPACE}_*,*/fluent-bit-klog-?????_${POD_NAMESPACE}_*"
    db: /fluent-bit/tail/workloads.db
    multilineParser: cri, docker
    offsetKey: offset
    bufferMaxSize: 2M
    skipLongLines: true
    refreshIntervalSeconds: 5
    rotateWaitSeconds: 30
    memBufLimit: 32M
---
apiVersion: fluentbit.fluent.io/v1alpha2
kind: ClusterFilter
metadata:
  name: klog
  labels: {pipeline: klog}
spec:
  match: kube.*
  filters:
    - kubernetes:
        useTagForMeta: true
        cacheUseDockerId: true
    - nest: {operation: lift, nestedUnder: kubernetes, addPrefix: kubernetes.}
    - recordModifier: {records: ["kubernetes.host ${NODE_NAME}"]}
    - nest: {operation: nest, wildcard: [kubernetes.*], nestUnder: kubernetes, removePrefix: kubernetes.}
---
# The operator orders these by name, so this one follows. Each filter has its own match.
apiVersion: fluentbit.fluent.io/v1alpha2
kind: ClusterFilter
metadata:
  name: klog-parse
  labels: {pipeline: klog}
spec:
  filters:
    - customPlugin:
        config: |
          Name           klog
          Alias          klog-control-plane
          Match          kube.*_kube-system_*
          envelope       auto
          formats        all
          continuations  adjacent
          stream_keys    $_PID
          state_file     /fluent-bit/tail/klog.state
    - customPlugin:
        config: |
          Name           klog
          Alias          klog-workloads
          Match_Regex    ^kube\.(?!.*_kube-system_)
          stream_keys    $_PID
          state_file     /fluent-bit/tail/workloads.state
---
apiVersion: fluentbit.fluent.io/v1alpha2
kind: ClusterOutput
metadata:
  name: klog-elasticsearch
  labels: {pipeline: klog}
spec:
  customPlugin:
    config: |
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
