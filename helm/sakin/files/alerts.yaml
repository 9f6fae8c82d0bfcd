groups:
  - name: sakin
    rules:
      - record: sakin:drop_share:rate30m
        expr: |
          (sum by (namespace, stage) (rate(sakin_drops_total[30m]))
            or 0 * sum by (namespace, stage) (rate(sakin_documents_in_total[30m])))
          / (sum by (namespace, stage) (rate(sakin_documents_in_total[30m])) > 1)
      - alert: SakinDropRateShifted
        expr: abs(sakin:drop_share:rate30m - avg_over_time(sakin:drop_share:rate30m[1d] offset 1h)) > 0.15
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The drop rate of {{ $labels.stage }} has moved by over 15 points from its last day's.
      - alert: SakinStageDropsEverything
        expr: sakin:drop_share:rate30m > 0.99
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The stage {{ $labels.stage }} drops over 99% of its documents.
      - alert: SakinLagGrowing
        # Ingest holds back at some hundreds of batches, so a full topic levels off rather than grows for ever.
        expr: |
          max by (namespace, topic) (sakin_lag_messages{topic!="ingest"}) > 100
          and max by (namespace, topic) (deriv(sakin_lag_messages[10m])) >= 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: The service {{ $labels.topic }} is behind, and is not catching up.
      - alert: SakinWatermarkStalled
        expr: |
          max by (namespace, snapshot) (changes(sakin_watermark[15m])) == 0
          and max by (namespace, snapshot) (sakin_sources_waiting) > 0
        for: 45m
        labels: {severity: critical}
        annotations:
          summary: No source of {{ $labels.snapshot }} has been finished for 45 minutes.
      - alert: SakinDeadLetters
        expr: sum by (namespace) (increase(sakin_dead_letters_total[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Documents have broken a stage.
      - alert: SakinSourcesSetAside
        expr: sum by (namespace) (increase(sakin_sources_set_aside_total[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Sources could not be read, and were set aside.
      - alert: SakinRedisFilling
        expr: max by (namespace) (sakin_redis_used_bytes / (sakin_redis_limit_bytes > 0)) > 0.8
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Redis is over 80% full.
