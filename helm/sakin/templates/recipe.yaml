apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "sakin.name" . }}-recipe
  labels: {{- include "sakin.labels" . | nindent 4 }}
data:
  recipe.yaml: |
    {{- toYaml .Values.recipe | nindent 4 }}
