apiVersion: 1
providers:
  - {name: sakin, type: file, options: {path: /etc/dashboards}}
