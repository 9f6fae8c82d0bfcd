# Kafka by the Strimzi operator, which must be installed. Redis and S3 are managed services: see values.yaml.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sakin
resources: [namespace.yaml, kafka.yaml, keda-authentication.yaml]
