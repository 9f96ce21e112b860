# For a Prometheus inside the cluster. Its service account must be able to list and watch pods.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: fivefold
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [fivefold]}
        selectors:
          - {role: pod, label: app.kubernetes.io/name=fivefold}
    relabel_configs:
      - source_labels: [__meta_kubernetes_pod_container_port_name]
        regex: http
        action: keep
      - source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]
        target_label: job
        replacement: fivefold-$1
      - source_labels: [__meta_kubernetes_pod_name]
        target_label: instance
