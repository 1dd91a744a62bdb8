# On its own this serves the metrics and sends the logs nowhere. An overlay
# replaces output.conf and adds the settings that it names.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fluent-bit-klog
resources:
  - namespace.yaml
  - rbac.yaml
  - daemonset.yaml
components:
  - ../images
configMapGenerator:
  - name: fluent-bit-config
    files:
      - fluent-bit.conf
      - output.conf
  - name: fluent-bit-settings
    literals:
      - KEEP_ORIGINAL=on
  # fluent-bit-settings overrides these. They stand apart so that an overlay may replace it whole.
  - name: fluent-bit-defaults
    literals:
      - NAMES=default
      # Keeps equal lines apart, for an output with Generate_ID. Other overlays empty it.
      - OFFSET_KEY=offset
      # The component pod-labels turns this off.
      - WORKLOAD_META_FROM_TAG=on
