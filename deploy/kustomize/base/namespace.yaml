apiVersion: v1
kind: Namespace
metadata:
  name: fluent-bit-klog
  labels:
    # The only Pod Security level that admits hostPath volumes.
    pod-security.kubernetes.io/enforce: privileged
