{{- range $name, $service := include "sakin.services" . | fromJson }}
{{- if and (eq $.Values.autoscaling.mode "hpa") (not $service.single) }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ include "sakin.name" $ }}-{{ $name }}
  labels: {{- include "sakin.labels" $ | nindent 4 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "sakin.name" $ }}-{{ $name }}}
  minReplicas: {{ max 1 $service.replicas }}
  maxReplicas: {{ max $service.replicas $.Values.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ $.Values.autoscaling.cpuPercent }}}
{{- end }}
{{- end }}
