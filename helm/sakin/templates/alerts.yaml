{{- if .Values.monitoring.prometheusRule }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "sakin.name" . }}
  labels: {{ merge (include "sakin.labels" . | fromYaml) .Values.monitoring.labels | toJson }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.rulesConfigMap }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "sakin.name" . }}-alerts
  labels: {{- include "sakin.labels" . | nindent 4 }}
data: {{- (.Files.Glob "files/alerts.yaml").AsConfig | nindent 2 }}
{{- end }}
