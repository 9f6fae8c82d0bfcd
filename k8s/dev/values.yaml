# The chart's values for this stack.
kafka: kafka:9092
redis: redis://redis:6379
store: s3://sakin/out
credentials: {existingSecret: s3}
env: {AWS_ENDPOINT_URL: "http://s3:8333", AWS_REGION: us-east-1, SAKIN_PARTITIONS: 3}
groups:
  - [ingest, url, extract]
  - [language, normalize, quality, safety, score, pii]
monitoring: {dashboards: true, rulesConfigMap: true}
