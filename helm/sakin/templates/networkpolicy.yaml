{{- with .Values.networkPolicy }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "sakin.name" $ }}
  labels: {{- include "sakin.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "sakin.selector" $ | nindent 6 }}
  policyTypes: [Ingress{{ if .egress }}, Egress{{ end }}]
  ingress:
    - ports: [{port: grpc}]
      from: {{ prepend .clients (dict "podSelector" (dict "matchLabels" (include "sakin.selector" $ | fromYaml))) | toJson }}
    {{- with .scrapers }}
    - ports: [{port: metrics}]
      from: {{ toJson . }}
    {{- end }}
  {{- with .egress }}
  egress: {{ prepend . (dict "to" (list (dict "podSelector" (dict "matchLabels" (include "sakin.selector" $ | fromYaml))))) | toJson }}
  {{- end }}
{{- end }}
{{- end }}
