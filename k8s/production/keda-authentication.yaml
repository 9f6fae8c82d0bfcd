apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {name: kafka}
spec:
  secretTargetRef:
    - {parameter: username, name: sakin-credentials, key: SAKIN_KAFKA_USERNAME}
    - {parameter: password, name: sakin-credentials, key: SAKIN_KAFKA_PASSWORD}
    - {parameter: ca, name: kafka-cluster-ca-cert, key: ca.crt}
