# Loads the plugin into the Fluent Bit image and filters one line. It needs no
# privilege and touches no node's logs.
apiVersion: batch/v1
kind: Job
metadata:
  name: klog-preflight
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 300
  ttlSecondsAfterFinished: 600
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - key: node-role.kubernetes.io/control-plane
          operator: Exists
        - key: node-role.kubernetes.io/master
          operator: Exists
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      initContainers:
        - name: install-klog
          image: fluent-bit-klog
          args: [install, /fluent-bit/klog]
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: klog, mountPath: /fluent-bit/klog}
      containers:
        - name: fluent-bit
          image: fluent-bit
          args:
            - --plugin=/fluent-bit/klog/flb-filter_klog.so
            - --input=dummy
            - '--prop=dummy={"log":"I0102 03:04:05.000000 1 leaderelection.go:260] successfully acquired lease default/preflight"}'
            - --prop=samples=1
            - --filter=klog
            - --match=*
            # Add your own options here, to have them checked too.
            - --prop=keep_original=off
            - --prop=envelope=auto
            - --prop=formats=all
            - --output=stdout
            - --match=*
            - --prop=format=json_lines
            - --output=exit
            - --match=*
            - --prop=flush_count=1
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: klog, mountPath: /fluent-bit/klog, readOnly: true}
      volumes:
        - name: klog
          emptyDir: {}
