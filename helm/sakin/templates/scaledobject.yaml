{{- $scaling := .Values.autoscaling }}
{{- range $name, $service := include "sakin.services" . | fromJson }}
{{- if and (eq $scaling.mode "keda") (not $service.single) }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ include "sakin.name" $ }}-{{ $name }}
  labels: {{- include "sakin.labels" $ | nindent 4 }}
spec:
  scaleTargetRef: {name: {{ include "sakin.name" $ }}-{{ $name }}}
  # Never none: a service creates its own topic, and dedup has work to do when its topic is empty.
  minReplicaCount: {{ max 1 $service.replicas }}
  maxReplicaCount: {{ max $service.replicas $scaling.maxReplicas }}
  triggers:
    {{- range $service.hosts }}
    {{- $topic := printf "%s.%s" (dig "SAKIN_TOPIC_PREFIX" (include "sakin.name" $) $.Values.env) . }}
    - type: kafka
      metadata:
        bootstrapServers: {{ quote $.Values.kafka }}
        topic: {{ $topic }}
        consumerGroup: {{ $topic }}
        # A message for ingest or publish is a whole file's work.
        lagThreshold: {{ has . (list "ingest" "publish") | ternary 1 $scaling.lagPerReplica | quote }}
        offsetResetPolicy: earliest
        {{- range $key, $value := $scaling.kedaMetadata }}
        {{ $key }}: {{ quote $value }}
        {{- end }}
      {{- with $scaling.kedaAuthentication }}
      authenticationRef: {name: {{ . }}}
      {{- end }}
    {{- end }}
{{- end }}
{{- end }}
