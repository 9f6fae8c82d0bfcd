apiVersion: v1
kind: Service
metadata: {name: grafana}
spec:
  selector: {app: grafana}
  ports: [{port: 3000}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: grafana}
spec:
  selector: {matchLabels: {app: grafana}}
  template:
    metadata: {labels: {app: grafana}}
    spec:
      containers:
        - name: grafana
          image: grafana/grafana:12.1.0
          env:
            - {name: GF_AUTH_ANONYMOUS_ENABLED, value: "true"}
            - {name: GF_ANALYTICS_REPORTING_ENABLED, value: "false"}
          readinessProbe: {httpGet: {path: /api/health, port: 3000}}
          volumeMounts:
            - {name: config, mountPath: /etc/grafana/provisioning/datasources/sakin.yaml, subPath: grafana-sources.yaml}
            - {name: config, mountPath: /etc/grafana/provisioning/dashboards/sakin.yaml, subPath: grafana-dashboards.yaml}
            - {name: dashboards, mountPath: /etc/dashboards}
      volumes:
        - {name: config, configMap: {name: grafana}}
        - {name: dashboards, configMap: {name: sakin-dashboards}}  # from the chart
