# Asks the API server about the pods outside kube-system, for their labels, ids
# and images and for the annotation fluentbit.io/exclude. Fluent Bit waits for
# each answer, so all of a node's logs can stop while the API server is in trouble.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: fluent-bit-settings
    behavior: merge
    literals:
      - WORKLOAD_META_FROM_TAG=off
