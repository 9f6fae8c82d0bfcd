{{/* What the services' pods and the test pod have in common: the `restricted` security level, and the volumes. */}}
{{- define "sakin.pod" -}}
serviceAccountName: {{ include "sakin.name" .root }}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}
{{- with .root.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . }}
  {{- end }}
{{- end }}
volumes:
  - {name: scratch, emptyDir: {sizeLimit: {{ .scratchSize }}}}
  - {name: recipe, configMap: {name: {{ include "sakin.name" .root }}-recipe}}
  {{- with .root.Values.models.existingClaim }}
  - {name: models, persistentVolumeClaim: {claimName: {{ . }}, readOnly: true}}
  {{- end }}
  {{- with .root.Values.credentials.tlsSecret }}
  - {name: tls, secret: {secretName: {{ . }}}}
  {{- end }}
  {{- with .root.Values.credentials.kafkaCaSecret }}
  - {name: kafka-ca, secret: {secretName: {{ . }}}}
  {{- end }}
{{- end }}

{{- define "sakin.container" -}}
image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
envFrom:
  - configMapRef: {name: {{ include "sakin.name" . }}}
  {{- with .Values.credentials.existingSecret }}
  - secretRef: {name: {{ . }}}
  {{- end }}
env:
  - name: SAKIN_TOKEN
    valueFrom:
      secretKeyRef: {name: {{ .Values.credentials.tokenSecret | default (include "sakin.name" .) }}, key: token}
volumeMounts:
  - {name: scratch, mountPath: /tmp}
  - {name: recipe, mountPath: /etc/sakin/recipe, readOnly: true}
  {{- if .Values.models.existingClaim }}
  - {name: models, mountPath: /models, readOnly: true}
  {{- end }}
  {{- if .Values.credentials.tlsSecret }}
  - {name: tls, mountPath: /etc/sakin/tls, readOnly: true}
  {{- end }}
  {{- if .Values.credentials.kafkaCaSecret }}
  - {name: kafka-ca, mountPath: /etc/sakin/kafka, readOnly: true}
  {{- end }}
{{- end }}
