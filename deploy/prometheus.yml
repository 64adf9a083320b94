# Scrapes each origin's admin listener. Add these to your own Prometheus, which must call the job `doorbuster`.
rule_files:
  - alerts.yml

scrape_configs:
  - job_name: doorbuster
    # A sale can be over in a minute.
    scrape_interval: 5s
    authorization:
      # A file that holds DOORBUSTER_ADMIN_KEY.
      credentials_file: /etc/doorbuster/admin-key
    static_configs:
      - targets: ["127.0.0.1:8781"]
