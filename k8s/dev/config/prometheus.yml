global: {scrape_interval: 15s}
rule_files: [/etc/alerts/*.yaml]
scrape_configs:
  - job_name: sakin
    kubernetes_sd_configs: [{role: pod, namespaces: {names: [sakin]}}]
    relabel_configs:
      - source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_name, __meta_kubernetes_pod_container_port_name]
        regex: sakin;metrics
        action: keep
      - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}
