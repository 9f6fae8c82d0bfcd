image:
  repository: sakin
  tag: ""  # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []

# The servers. `kafka` and `store` are required. A Redis URL with a password belongs in the Secret below.
kafka: ""  # host:9092
redis: ""  # redis://host:6379
store: ""  # s3://bucket/prefix

credentials:
  # Its keys become variables: AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, SAKIN_REDIS, SAKIN_KAFKA_PASSWORD...
  existingSecret: ""
  # A Secret with the gRPC token under the key `token`. By default one is generated, and kept on upgrades.
  tokenSecret: ""
  # A kubernetes.io/tls Secret, with ca.crt, for gRPC.
  tlsSecret: ""
  # A Secret with the brokers' ca.crt. It turns TLS on.
  kafkaCaSecret: ""

# More variables for every service, such as AWS_ENDPOINT_URL or SAKIN_PARTITIONS.
env: {}

# A recipe file's content. A change applies to new snapshots; running ones keep theirs.
recipe:
  extends: web
# Services for stages that only other recipes, or snapshots still running, need.
extraStages: []
# Services that share a process, named after the first.
groups:
  - [ingest, url]

# Prefixes that submissions may read, besides the store. By default Common Crawl and the store's bucket.
allow: []
# Such as {prefix: s3://bucket/incoming, snapshot: live}.
watch: []
# Ingest every Common Crawl snapshot from this one on, such as CC-MAIN-2025-13.
followFrom: ""

models:
  # A volume with models and lists, mounted read-only at /models.
  existingClaim: ""
  # Download what the recipe names in an init step.
  fetch: false

# What each service gets unless `services` says otherwise.
defaults:
  replicas: 1
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 1536Mi}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  podAnnotations: {}
  scratchSize: 10Gi
services:
  ingest:
    resources:
      requests: {cpu: 500m}
  extract:
    resources:
      requests: {cpu: "1"}
  control:
    resources:
      requests: {cpu: 100m}
      limits: {memory: 4Gi}  # about 1 GiB for each running snapshot of 100,000 files

autoscaling:
  mode: none  # keda scales on Kafka lag, and hpa on CPU
  maxReplicas: 12  # more than a topic's partitions would stand idle
  lagPerReplica: 10
  cpuPercent: 80
  # Added to each KEDA trigger, for SASL or TLS.
  kedaMetadata: {}
  kedaAuthentication: ""

podDisruptionBudgets: true

networkPolicy:
  enabled: true
  # Peers that may call gRPC besides the release's own pods.
  clients: []
  # Peers that may scrape metrics.
  scrapers:
    - namespaceSelector: {}
  # Egress rules. None leaves egress open, since crawls come from anywhere.
  egress: []

serviceAccount:
  annotations: {}

monitoring:
  serviceMonitor: false
  prometheusRule: false
  dashboards: false
  # The alerts as a plain ConfigMap, for a Prometheus without the operator.
  rulesConfigMap: false
  labels: {}
