{{- if not (or .Values.redis .Values.credentials.existingSecret) }}
{{- fail "set redis, or SAKIN_REDIS in the Secret named by credentials.existingSecret" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "sakin.name" . }}
  labels: {{- include "sakin.labels" . | nindent 4 }}
data:
  SAKIN_KAFKA: {{ required "set kafka to the brokers' addresses, such as kafka:9092" .Values.kafka | quote }}
  SAKIN_STORE: {{ required "set store to the output, such as s3://bucket/out" .Values.store | quote }}
  SAKIN_REDIS: {{ .Values.redis | quote }}
  SAKIN_CONTROL: "{{ include "sakin.name" . }}-control:7700"
  SAKIN_RECIPE: /etc/sakin/recipe/recipe.yaml
  SAKIN_GROUPS: none  # each Deployment names all that it hosts
  SAKIN_WATCH: {{ toJson .Values.watch | quote }}
  SAKIN_FOLLOW_FROM: {{ .Values.followFrom | quote }}
  {{- if not .Values.env.SAKIN_TOPIC_PREFIX }}
  SAKIN_TOPIC_PREFIX: {{ include "sakin.name" . }}
  {{- end }}
  {{- with .Values.allow }}
  SAKIN_ALLOW: {{ append . $.Values.store | join "," | quote }}
  {{- end }}
  {{- if .Values.credentials.tlsSecret }}
  SAKIN_TLS_CERT: /etc/sakin/tls/tls.crt
  SAKIN_TLS_KEY: /etc/sakin/tls/tls.key
  SAKIN_TLS_CA: /etc/sakin/tls/ca.crt
  {{- end }}
  {{- if .Values.credentials.kafkaCaSecret }}
  SAKIN_KAFKA_CA: /etc/sakin/kafka/ca.crt
  {{- end }}
  {{- range $name, $value := .Values.env }}
  {{ $name }}: {{ quote $value }}
  {{- end }}
