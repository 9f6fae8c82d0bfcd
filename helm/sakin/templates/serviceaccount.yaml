apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "sakin.name" . }}
  labels: {{- include "sakin.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
