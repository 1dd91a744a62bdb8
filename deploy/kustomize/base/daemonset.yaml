apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: fluent-bit
  labels:
    app.kubernetes.io/name: fluent-bit-klog
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: fluent-bit-klog
  # A pod that cannot start halts an update at its first node.
  minReadySeconds: 15
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: fluent-bit-klog
      annotations:
        # For other agents. This one leaves out its own files by their names.
        fluentbit.io/exclude: "true"
        prometheus.io/scrape: "true"
        prometheus.io/port: "2020"
        prometheus.io/path: /api/v2/metrics/prometheus
    spec:
      serviceAccountName: fluent-bit
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - key: node-role.kubernetes.io/control-plane
          operator: Exists
        - key: node-role.kubernetes.io/master
          operator: Exists
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      initContainers:
        - name: install-klog
          image: fluent-bit-klog
          args: [install, /fluent-bit/klog]
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {memory: 64Mi}
          volumeMounts:
            - {name: klog, mountPath: /fluent-bit/klog}
        # Finds the leaders whose wins have been rotated. It succeeds whatever it meets.
        - name: prime-klog
          image: fluent-bit-klog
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
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 512Mi}
          volumeMounts:
            - {name: state, mountPath: /fluent-bit/state}
            - {name: logs, mountPath: /var/log, readOnly: true}
      containers:
        - name: fluent-bit
          image: fluent-bit
          args:
            - --plugin=/fluent-bit/klog/flb-filter_klog.so
            - --config=/fluent-bit/config/fluent-bit.conf
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          envFrom:
            - configMapRef:
                name: fluent-bit-defaults
            - configMapRef:
                name: fluent-bit-settings
            # For SINK_USER and SINK_PASSWORD.
            - secretRef:
                name: fluent-bit-sink
                optional: true
          ports:
            - {name: http, containerPort: 2020}
          livenessProbe:
            httpGet: {path: /, port: http}
            # With pod-labels, the kubernetes filter may wait three minutes for DNS at start-up.
            failureThreshold: 24
          readinessProbe:
            httpGet: {path: /, port: http}
          securityContext:
            # Root owns the logs, so it reads them without any capability.
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 512Mi}
          volumeMounts:
            - {name: klog, mountPath: /fluent-bit/klog, readOnly: true}
            - {name: config, mountPath: /fluent-bit/config, readOnly: true}
            - {name: state, mountPath: /fluent-bit/state}
            - {name: logs, mountPath: /var/log, readOnly: true}
            - {name: volatile-journal, mountPath: /run/log/journal, readOnly: true}
            - {name: machine-id, mountPath: /etc/machine-id, readOnly: true}
      volumes:
        - name: klog
          emptyDir: {}
        - name: config
          configMap:
            name: fluent-bit-config
        # Read positions and election state must outlive the pod together.
        - name: state
          hostPath: {path: /var/lib/fluent-bit-klog, type: DirectoryOrCreate}
        - name: logs
          hostPath: {path: /var/log, type: Directory}
        - name: volatile-journal
          hostPath: {path: /run/log/journal, type: DirectoryOrCreate}
        - name: machine-id
          hostPath: {path: /etc/machine-id, type: File}
