# promtool test rules deploy/prometheus/alerts_test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: one loss fires for ten minutes, and is not flapping
    interval: 1m
    input_series:
      - series: fluentbit_filter_klog_leader_losses_total{instance="a", name="klog.2", lease="kube-system/kube-scheduler", cause="etcd_timeout"}
        values: 0x19 1x40
      - series: fluentbit_filter_klog_leader_losses_total{instance="a", name="klog.2", lease="kube-system/kube-scheduler", cause="network"}
        values: 0x60
    alert_rule_test:
      - {eval_time: 19m, alertname: KlogLeaseLost}
      - eval_time: 20m
        alertname: KlogLeaseLost
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, lease: kube-system/kube-scheduler, cause: etcd_timeout}
            exp_annotations: {summary: "kube-system/kube-scheduler was lost on a: etcd_timeout"}
      - {eval_time: 31m, alertname: KlogLeaseLost}
      - {eval_time: 31m, alertname: KlogLeaseFlapping}

  - name: old losses read at start-up, and a restart of Fluent Bit, are quiet
    interval: 1m
    input_series:
      - series: fluentbit_filter_klog_leader_losses_total{instance="a", lease="kube-system/kube-scheduler", cause="network"}
        values: _x4 5x10 0x10
    alert_rule_test:
      - {eval_time: 10m, alertname: KlogLeaseLost}
      - {eval_time: 20m, alertname: KlogLeaseLost}
      - {eval_time: 20m, alertname: KlogLeaseFlapping}

  - name: leases outside the control plane are quiet
    interval: 1m
    input_series:
      - series: fluentbit_filter_klog_leader_losses_total{instance="a", lease="ops/beta", cause="network"}
        values: 0+1x30
      - series: fluentbit_filter_klog_leader_transitions_total{instance="a", lease="kube-system/kube-scheduler-extender", state="renewal_failing"}
        values: 0+1x30
    alert_rule_test:
      - {eval_time: 30m, alertname: KlogLeaseLost}
      - {eval_time: 30m, alertname: KlogLeaseFlapping}
      - {eval_time: 30m, alertname: KlogLeaseRenewalsFailing}

  - name: one run of failed renewals is quiet, and a second fires
    interval: 1m
    input_series:
      - series: fluentbit_filter_klog_leader_transitions_total{instance="a", lease="kube-system/kube-controller-manager", state="renewal_failing"}
        values: 0x19 1x5 2x30
      - series: fluentbit_filter_klog_leader_transitions_total{instance="a", lease="kube-system/kube-controller-manager", state="leader"}
        values: 1x20 2x5 3x30
    alert_rule_test:
      - {eval_time: 25m, alertname: KlogLeaseRenewalsFailing}
      - eval_time: 29m
        alertname: KlogLeaseRenewalsFailing
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, lease: kube-system/kube-controller-manager}
            exp_annotations: {summary: Renewals of kube-system/kube-controller-manager began to fail 2 times in 15 minutes on a}
      - {eval_time: 40m, alertname: KlogLeaseRenewalsFailing}

  - name: three losses in an hour are flapping, whatever the node and the cause
    interval: 1m
    input_series:
      - series: fluentbit_filter_klog_leader_losses_total{instance="a", lease="kube-system/kube-scheduler", cause="network"}
        values: 0x9 1x29 2x60
      - series: fluentbit_filter_klog_leader_losses_total{instance="b", lease="kube-system/kube-scheduler", cause="etcd_leader"}
        values: 0x24 1x75
    alert_rule_test:
      - {eval_time: 39m, alertname: KlogLeaseFlapping}
      - eval_time: 43m
        alertname: KlogLeaseFlapping
        exp_alerts:
          - exp_labels: {severity: critical, lease: kube-system/kube-scheduler}
            exp_annotations: {summary: kube-system/kube-scheduler was lost 3 times in an hour}
      - {eval_time: 75m, alertname: KlogLeaseFlapping}

  - name: a fault of the filter fires with its kind
    interval: 1m
    input_series:
      - series: fluentbit_filter_klog_faults_total{instance="a", kind="state_file"}
        values: 0x4 1x30
      - series: fluentbit_filter_klog_faults_total{instance="a", kind="panic"}
        values: 0x35
    alert_rule_test:
      - {eval_time: 4m, alertname: KlogFilterFaults}
      - eval_time: 5m
        alertname: KlogFilterFaults
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, kind: state_file}
            exp_annotations: {summary: "The klog filter on a had a fault: state_file"}
      - {eval_time: 25m, alertname: KlogFilterFaults}
