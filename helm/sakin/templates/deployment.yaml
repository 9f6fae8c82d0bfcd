{{- range $name, $service := include "sakin.services" . | fromJson }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "sakin.name" $ }}-{{ $name }}
  labels: {{- include "sakin.labels" $ | nindent 4 }}
spec:
  {{- if $service.single }}
  replicas: 1
  strategy: {type: Recreate}  # one control service at a time; the others work on without it
  {{- else if eq $.Values.autoscaling.mode "none" }}
  replicas: {{ $service.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "sakin.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $name }}
  template:
    metadata:
      labels: {{- include "sakin.labels" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $name }}
      annotations:
        checksum/settings: {{ print (include (print $.Template.BasePath "/settings.yaml") $) (toYaml $.Values.recipe) | sha256sum }}
        {{- range $key, $value := $service.podAnnotations }}
        {{ $key }}: {{ quote $value }}
        {{- end }}
    spec:
      {{- include "sakin.pod" (dict "root" $ "scratchSize" $service.scratchSize) | nindent 6 }}
      terminationGracePeriodSeconds: 90
      nodeSelector: {{ toJson $service.nodeSelector }}
      tolerations: {{ toJson $service.tolerations }}
      affinity: {{ toJson $service.affinity }}
      {{- if $.Values.models.fetch }}
      initContainers:
        - name: fetch
          {{- include "sakin.container" $ | nindent 10 }}
          args: [fetch, /etc/sakin/recipe/recipe.yaml]
          resources: {{ toJson $service.resources }}
      {{- end }}
      containers:
        - name: sakin
          {{- include "sakin.container" $ | nindent 10 }}
          args: [serve, {{ join "+" $service.hosts }}, --host=0.0.0.0, --port=7700, --metrics-port=7800]
          ports: [{name: grpc, containerPort: 7700}, {name: metrics, containerPort: 7800}]
          resources: {{ toJson $service.resources }}
          # Fails only when a loop has stopped turning: not while it is busy, or waiting for a server.
          livenessProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 20, timeoutSeconds: 10}
          startupProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 90}
          readinessProbe: {httpGet: {path: /readyz, port: metrics}, periodSeconds: 3, timeoutSeconds: 10}
{{- end }}
