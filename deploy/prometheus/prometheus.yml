# For docker compose, where a service's name resolves to all of its containers.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: fivefold-gateway
    dns_sd_configs:
      - {names: [gateway], type: A, port: 8000}
  - job_name: fivefold-game
    dns_sd_configs:
      - {names: [game], type: A, port: 9100}
  - job_name: fivefold-ranking
    dns_sd_configs:
      - {names: [ranking], type: A, port: 9100}
  - job_name: fivefold-delivery
    dns_sd_configs:
      - {names: [delivery], type: A, port: 9100}
  - job_name: fivefold-bot
    dns_sd_configs:
      - {names: [bot], type: A, port: 9100}
