apiVersion: v1
kind: Namespace
metadata:
  name: sakin
  labels: {pod-security.kubernetes.io/warn: restricted}
