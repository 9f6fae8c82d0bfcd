{{- if not .Values.credentials.tokenSecret }}
{{- $existing := lookup "v1" "Secret" .Release.Namespace (include "sakin.name" .) }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "sakin.name" . }}
  labels: {{- include "sakin.labels" . | nindent 4 }}
data:
  token: {{ dig "data" "token" (randAlphaNum 40 | b64enc) $existing }}
{{- end }}
