{{- if .Values.monitoring.serviceMonitor }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "sakin.name" . }}
  labels: {{ merge (include "sakin.labels" . | fromYaml) .Values.monitoring.labels | toJson }}
spec:
  selector:
    matchLabels: {{- include "sakin.selector" . | nindent 6 }}
  endpoints:
    - {port: metrics, interval: 15s}
{{- end }}
