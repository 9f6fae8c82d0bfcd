# The servers for trying sakin out: one node each, without TLS, and with a password that everyone knows.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sakin
resources: [namespace.yaml, kafka.yaml, redis.yaml, s3.yaml, prometheus.yaml, grafana.yaml]
configMapGenerator:
  - {name: prometheus, files: [config/prometheus.yml]}
  - {name: grafana, files: [config/grafana-sources.yaml, config/grafana-dashboards.yaml]}
secretGenerator:
  - name: s3
    literals: [AWS_ACCESS_KEY_ID=sakin, AWS_SECRET_ACCESS_KEY=development-only]
    options: {disableNameSuffixHash: true}
