apiVersion: 1
providers:
  - name: Fivefold
    type: file
    options:
      path: /etc/grafana/dashboards
