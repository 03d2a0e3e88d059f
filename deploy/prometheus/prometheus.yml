global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: idlewell
    static_configs:
      - targets: ["worker1:8080", "worker2:8080"]
