apiVersion: v1
kind: Pod
metadata:
  name: {{ include "sakin.name" . }}-test
  labels: {{- include "sakin.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "sakin.pod" (dict "root" . "scratchSize" "1Gi") | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: test
      {{- include "sakin.container" . | nindent 6 }}
      command: [python, -c, {{ .Files.Get "files/send_documents.py" | toJson }}]
      resources: {{ toJson .Values.defaults.resources }}
