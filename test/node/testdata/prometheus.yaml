global: {scrape_interval: 2s, evaluation_interval: 2s}
rule_files: ["${RULES}"]
scrape_configs:
  - job_name: fluent-bit
    metrics_path: /api/v2/metrics/prometheus
    # Debian's Prometheus has no kubernetes_sd_configs.
    file_sd_configs: [{files: [/run/prometheus/targets.json]}]
