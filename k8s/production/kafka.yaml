apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata:
  name: nodes
  labels: {strimzi.io/cluster: kafka}
spec:
  replicas: 3
  roles: [broker, controller]
  storage: {type: persistent-claim, size: 2Ti, deleteClaim: false}
---
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata: {name: kafka}
spec:
  kafka:
    listeners:
      - {name: tls, port: 9093, type: internal, tls: true, authentication: {type: scram-sha-512}}
    authorization: {type: simple}
    config:
      default.replication.factor: 3
      min.insync.replicas: 2
      offsets.topic.replication.factor: 3
      auto.create.topics.enable: false
  entityOperator: {userOperator: {}}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: sakin-kafka
  labels: {strimzi.io/cluster: kafka}
spec:
  authentication:
    type: scram-sha-512
    password: {valueFrom: {secretKeyRef: {name: sakin-credentials, key: SAKIN_KAFKA_PASSWORD}}}
  authorization:
    type: simple
    acls:
      - {resource: {type: topic, name: sakin., patternType: prefix}, operations: [Create, Describe, Read, Write]}
      - {resource: {type: group, name: sakin., patternType: prefix}, operations: [Describe, Read]}
