{{- if .Values.podDisruptionBudgets }}
{{- range $name, $_ := include "sakin.services" . | fromJson }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "sakin.name" $ }}-{{ $name }}
  labels: {{- include "sakin.labels" $ | nindent 4 }}
spec:
  maxUnavailable: 25%  # rounded up, so a single replica never blocks a drain
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "sakin.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $name }}
{{- end }}
{{- end }}
