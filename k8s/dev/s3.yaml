apiVersion: v1
kind: Service
metadata: {name: s3}
spec:
  selector: {app: s3}
  ports: [{port: 8333}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: s3}
spec:
  serviceName: s3
  selector: {matchLabels: {app: s3}}
  template:
    metadata: {labels: {app: s3}}
    spec:
      enableServiceLinks: false
      securityContext: {fsGroup: 1000}
      containers:
        - name: seaweedfs
          image: chrislusf/seaweedfs:4.18
          args: [server, -dir=/data, -s3, -master.volumeSizeLimitMB=1024, -volume.max=20]
          envFrom: [{secretRef: {name: s3}}]
          # Ready once the bucket is there.
          readinessProbe:
            exec:
              command: [sh, -c, 'printf "s3.bucket.create -name sakin\n" | weed shell; echo s3.bucket.list | weed shell | grep -q sakin']
            timeoutSeconds: 20
            periodSeconds: 20
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 20Gi}}}
