# The lease alerts cover the control plane alone: many operators lose a lease on
# every rollout, to no harm. Widen `lease=~` in each rule to watch others.
groups:
  - name: fluent-bit-klog
    rules:
      - alert: KlogLeaseLost
        expr: |
          sum by (instance, lease, cause) (
            increase(fluentbit_filter_klog_leader_losses_total{lease=~"kube-system/(kube-controller-manager|kube-scheduler|cloud-controller-manager)"}[10m])
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.lease }} was lost on {{ $labels.instance }}: {{ $labels.cause }}"

      # Counts runs of failures. The state gauge would not do: a good renewal is not
      # logged, so a quiet process stays in renewal_failing until its next line.
      - alert: KlogLeaseRenewalsFailing
        expr: |
          round(sum by (instance, lease) (
            increase(fluentbit_filter_klog_leader_transitions_total{state="renewal_failing", lease=~"kube-system/(kube-controller-manager|kube-scheduler|cloud-controller-manager)"}[15m])
          )) >= 2
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "Renewals of {{ $labels.lease }} began to fail {{ $value }} times in 15 minutes on {{ $labels.instance }}"

      # Counts losses, over all nodes. Changes to `leader` would count recoveries too.
      - alert: KlogLeaseFlapping
        expr: |
          round(sum by (lease) (
            increase(fluentbit_filter_klog_leader_losses_total{lease=~"kube-system/(kube-controller-manager|kube-scheduler|cloud-controller-manager)"}[1h])
          )) >= 3
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.lease }} was lost {{ $value }} times in an hour"

      - alert: KlogFilterFaults
        expr: |
          sum by (instance, kind) (increase(fluentbit_filter_klog_faults_total[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: "The klog filter on {{ $labels.instance }} had a fault: {{ $labels.kind }}"
