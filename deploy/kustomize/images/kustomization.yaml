# The two images, set once for the DaemonSet and for the preflight check.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
images:
  - name: fluent-bit
    newName: cr.fluentbit.io/fluent/fluent-bit
    newTag: 5.1.1
  # Replace with the place to which you pushed the result of `make image`.
  - name: fluent-bit-klog
    newName: registry.example.com/fluent-bit-klog
    newTag: replace-me
