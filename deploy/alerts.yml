# Prometheus rules for the job in prometheus.yml. docs/operations.md says what each failure means for shoppers.
groups:
  - name: doorbuster
    interval: 5s
    rules:
      - alert: DoorbusterOriginDown
        expr: up{job="doorbuster"} == 0 or absent(up{job="doorbuster"})
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: An origin does not answer, or refuses the key. Restart it, or check the scrape's key.

      - alert: DoorbusterLedgerDown
        expr: doorbuster_ledger_up == 0
        for: 15s
        labels: { severity: critical }
        annotations:
          summary: An origin cannot commit to MySQL, so it takes no purchase and no payment. See that MySQL is up, writable and has disk space.

      - alert: DoorbusterGateDown
        expr: doorbuster_gate_up == 0
        for: 30s
        labels: { severity: warning }
        annotations:
          summary: A Redis master is down or refuses purchases, so its shards sell at DOORBUSTER_DEGRADED_RATE at most. The origin's log names it.

      # Every origin reports the same streams.
      - alert: DoorbusterQueueStuck
        expr: max(doorbuster_queue_depth) > 1000
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: Over 1,000 purchases keep waiting for MySQL. Look at its disk and its locks.

      - alert: DoorbusterPurchasesRefusedAsBusy
        expr: >
          sum(rate(doorbuster_purchases_total{outcome=~"busy|internal"}[1m]))
          / sum(rate(doorbuster_purchases_total[1m])) > 0.1
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: Over a tenth of purchases get no decision. Add origins, or raise DOORBUSTER_MAX_PURCHASES.

      - alert: DoorbusterPurchaseSetAside
        expr: increase(doorbuster_set_aside_entries_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: A purchase in the gate's stream could not be committed. Read the origin's log, and run the sale's audit.

      - alert: DoorbusterStripeOverdue
        expr: max(doorbuster_overdue_stripe_calls) > 0
        labels: { severity: critical }
        annotations:
          summary: Payments or refunds wait for Stripe. The sale's audit has the cause, and `doorbuster doctor` tries the key.

      - alert: DoorbusterRefundFailed
        expr: max(doorbuster_failed_refunds) > 0
        labels: { severity: warning }
        annotations:
          summary: A shopper has not had their money back. The sale's audit names the order. Mend the cause, and press "Try the refund again" on its page.

      - alert: DoorbusterMailFailing
        expr: >
          sum(rate(doorbuster_mail_attempts_total{outcome=~"pending|dead"}[2m]))
          / sum(rate(doorbuster_mail_attempts_total{outcome!="dropped"}[2m])) > 0.5
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Most mail is not taken, so codes and wins do not arrive. `doorbuster mail list --state pending` has the server's words.

      - alert: DoorbusterDrawOverdue
        expr: max(doorbuster_draw_overdue_seconds) > 120
        labels: { severity: warning }
        annotations:
          summary: A draw is not decided. Check that the origins reach DOORBUSTER_DRAND_URL, and read their logs.

      - alert: DoorbusterWebhooksDead
        expr: max(doorbuster_dead_webhooks) > 0
        labels: { severity: warning }
        annotations:
          summary: The shop has missed events. Mend its endpoint, then run `doorbuster webhook redeliver --dead`.
