{{- $services := include "sakin.services" . | fromJson }}
{{- range $name, $service := $services }}
{{- /* Clients find control under its own name, whatever it is grouped with. */}}
{{- range $service.single | ternary (list $name "control") (list $name) | uniq }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "sakin.name" $ }}-{{ . }}
  labels: {{- include "sakin.labels" $ | nindent 4 }}
spec:
  selector: {{- include "sakin.selector" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $name }}
  ports:
    - {name: grpc, port: 7700, targetPort: grpc, appProtocol: grpc}
    {{- if eq . $name }}
    - {name: metrics, port: 7800, targetPort: metrics}
    {{- end }}
{{- end }}
{{- end }}
