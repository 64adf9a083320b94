# For `promtool test rules`: a healthy origin raises nothing, and each fault raises its alert.
rule_files:
  - alerts.yml
evaluation_interval: 5s

tests:
  - name: a healthy sale with a few blips
    interval: 5s
    input_series:
      - { series: 'up{job="doorbuster"}', values: 1x30 0 1x30 }
      - { series: doorbuster_ledger_up, values: 1x30 0 1x30 }
      - { series: doorbuster_gate_up, values: 1x30 0 1x30 }
      - { series: doorbuster_queue_depth, values: 20x30 5000 20x30 }
      - { series: 'doorbuster_purchases_total{outcome="sold_out"}', values: 0+1000x62 }
      - { series: 'doorbuster_purchases_total{outcome="busy"}', values: 0+50x62 }
      - { series: doorbuster_set_aside_entries_total, values: 3x62 }
      - { series: doorbuster_dead_webhooks, values: 0x62 }
      - { series: 'doorbuster_mail_attempts_total{outcome="delivered"}', values: 0+50x62 }
      - { series: 'doorbuster_mail_attempts_total{outcome="dead"}', values: 0+1x62 }
      - { series: doorbuster_failed_refunds, values: 0x62 }
      - { series: doorbuster_overdue_stripe_calls, values: 0x62 }
      - { series: doorbuster_draw_overdue_seconds, values: 0x30 5 10 0x30 }
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[5m])
        eval_time: 5m
        exp_samples: []

  - name: everything fails
    interval: 5s
    input_series:
      - { series: 'up{job="doorbuster"}', values: 0x36 }
      - { series: doorbuster_ledger_up, values: 0x36 }
      - { series: doorbuster_gate_up, values: 0x36 }
      - { series: doorbuster_queue_depth, values: 5000x36 }
      - { series: 'doorbuster_purchases_total{outcome="held"}', values: 0+100x36 }
      - { series: 'doorbuster_purchases_total{outcome="busy"}', values: 0+50x36 }
      - { series: doorbuster_set_aside_entries_total, values: 0 1x35 }
      - { series: doorbuster_dead_webhooks, values: 2x36 }
      - { series: 'doorbuster_mail_attempts_total{outcome="pending"}', values: 0+5x36 }
      - { series: doorbuster_failed_refunds, values: 1x36 }
      - { series: doorbuster_overdue_stripe_calls, values: 3x36 }
      - { series: doorbuster_draw_overdue_seconds, values: 0+5x36 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 3m
        exp_samples:
          - { labels: '{alertname="DoorbusterOriginDown"}', value: 1 }
          - { labels: '{alertname="DoorbusterLedgerDown"}', value: 1 }
          - { labels: '{alertname="DoorbusterGateDown"}', value: 1 }
          - { labels: '{alertname="DoorbusterQueueStuck"}', value: 1 }
          - { labels: '{alertname="DoorbusterPurchasesRefusedAsBusy"}', value: 1 }
          - { labels: '{alertname="DoorbusterPurchaseSetAside"}', value: 1 }
          - { labels: '{alertname="DoorbusterWebhooksDead"}', value: 1 }
          - { labels: '{alertname="DoorbusterStripeOverdue"}', value: 1 }
          - { labels: '{alertname="DoorbusterRefundFailed"}', value: 1 }
          - { labels: '{alertname="DoorbusterMailFailing"}', value: 1 }
          - { labels: '{alertname="DoorbusterDrawOverdue"}', value: 1 }

  - name: nothing is scraped
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1m
        exp_samples:
          - { labels: '{alertname="DoorbusterOriginDown"}', value: 1 }
