# First create the Secret sakin-credentials with SAKIN_KAFKA_USERNAME=sakin-kafka, SAKIN_KAFKA_PASSWORD, and
# SAKIN_REDIS=rediss://:PASSWORD@HOST:6379.
image: {repository: registry.example/sakin}
kafka: kafka-kafka-bootstrap.sakin.svc:9093
store: s3://your-bucket/datasets
credentials: {existingSecret: sakin-credentials, kafkaCaSecret: kafka-cluster-ca-cert}
serviceAccount:
  annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::111122223333:role/sakin"}
env:
  AWS_REGION: us-east-1
  SAKIN_COMMON_CRAWL: s3://commoncrawl
  SAKIN_KAFKA_TLS: true
  SAKIN_PARTITIONS: 128
  SAKIN_RETENTION_HOURS: 2
  SAKIN_MAX_LAG: 2000
# HTML never crosses Kafka.
groups:
  - [ingest, url, extract]
  - [language, normalize, quality, safety, score, pii]
services:
  ingest:
    resources:
      requests: {cpu: "1"}
autoscaling:
  mode: keda
  maxReplicas: 128
  kedaMetadata: {sasl: scram_sha512, tls: enable}
  kedaAuthentication: kafka
monitoring: {serviceMonitor: true, prometheusRule: true, dashboards: true}
