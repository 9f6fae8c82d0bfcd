rule_files: [../../helm/sakin/files/alerts.yaml]
tests:
- name: SakinDropRateShifted
  interval: 1m
  input_series:
  - {series: 'sakin_documents_in_total{stage="quality"}', values: 0+1000x300}
  - {series: 'sakin_drops_total{stage="quality",reason="any"}', values: 0+300x239 72000+700x60}
  - {series: 'sakin_documents_in_total{stage="language"}', values: 0+1000x300}
  - {series: 'sakin_drops_total{stage="language",reason="any"}', values: 0+500x300}
  alert_rule_test:
  - eval_time: 235m
    alertname: SakinDropRateShifted
    exp_alerts: []
  - eval_time: 290m
    alertname: SakinDropRateShifted
    exp_alerts:
    - exp_labels: {stage: quality, severity: warning}
      exp_annotations: {summary: The drop rate of quality has moved by over 15 points from its last day's.}
- name: SakinStageDropsEverything
  interval: 1m
  input_series:
  - {series: 'sakin_documents_in_total{stage="language"}', values: 0+1000x120}
  - {series: 'sakin_drops_total{stage="language",reason="any"}', values: 0+500x59 30000+1000x60}
  - {series: 'sakin_documents_in_total{stage="pii"}', values: 0+1000x120}
  alert_rule_test:
  - eval_time: 60m
    alertname: SakinStageDropsEverything
    exp_alerts: []
  - eval_time: 110m
    alertname: SakinStageDropsEverything
    exp_alerts:
    - exp_labels: {stage: language, severity: critical}
      exp_annotations: {summary: The stage language drops over 99% of its documents.}
- name: SakinLagGrowing
  interval: 1m
  input_series:
  - {series: 'sakin_lag_messages{topic="extract"}', values: 0+10x49 500x60}
  - {series: 'sakin_lag_messages{topic="pii"}', values: 900-5x110}
  - {series: 'sakin_lag_messages{topic="ingest"}', values: 256x110}
  alert_rule_test:
  - eval_time: 25m
    alertname: SakinLagGrowing
    exp_alerts: []
  - eval_time: 90m
    alertname: SakinLagGrowing
    exp_alerts:
    - exp_labels: {topic: extract, severity: warning}
      exp_annotations: {summary: 'The service extract is behind, and is not catching up.'}
- name: SakinWatermarkStalled
  interval: 1m
  input_series:
  - {series: 'sakin_watermark{snapshot="a"}', values: 0+1x30 30x90}
  - {series: 'sakin_sources_waiting{snapshot="a"}', values: 5x120}
  - {series: 'sakin_watermark{snapshot="paused"}', values: 3x120}
  - {series: 'sakin_sources_waiting{snapshot="paused"}', values: '0x120'}
  alert_rule_test:
  - eval_time: 60m
    alertname: SakinWatermarkStalled
    exp_alerts: []
  - eval_time: 110m
    alertname: SakinWatermarkStalled
    exp_alerts:
    - exp_labels: {snapshot: a, severity: critical}
      exp_annotations: {summary: No source of a has been finished for 45 minutes.}
- name: SakinDeadLetters
  interval: 1m
  input_series:
  - {series: sakin_dead_letters_total, values: 0x20 1x20}
  alert_rule_test:
  - eval_time: 15m
    alertname: SakinDeadLetters
    exp_alerts: []
  - eval_time: 25m
    alertname: SakinDeadLetters
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations: {summary: Documents have broken a stage.}
- name: SakinSourcesSetAside
  interval: 1m
  input_series:
  - {series: sakin_sources_set_aside_total, values: 0x20 1x20}
  alert_rule_test:
  - eval_time: 15m
    alertname: SakinSourcesSetAside
    exp_alerts: []
  - eval_time: 25m
    alertname: SakinSourcesSetAside
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations: {summary: 'Sources could not be read, and were set aside.'}
- name: SakinRedisFilling
  interval: 1m
  input_series:
  - {series: sakin_redis_used_bytes, values: 0+2x60}
  - {series: sakin_redis_limit_bytes, values: 100x60}
  alert_rule_test:
  - eval_time: 40m
    alertname: SakinRedisFilling
    exp_alerts: []
  - eval_time: 50m
    alertname: SakinRedisFilling
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations: {summary: Redis is over 80% full.}
