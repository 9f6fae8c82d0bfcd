# `sakin build` on KubeRay. The image needs the extra `ray`: docker build --build-arg EXTRAS=ray .
# The claim `sakin-work` is a ReadWriteMany volume, with the spec at /work/spec.yaml.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: sakin-build
spec:
  entrypoint: sakin build /work/spec.yaml -o s3://bucket/tokens --set ray=auto --set work=/work/scratch
  shutdownAfterJobFinishes: true
  backoffLimit: 3  # another attempt carries on where the last one stopped
  rayClusterSpec:
    headGroupSpec:
      rayStartParams: {num-cpus: "0", disable-usage-stats: "true"}
      template: &pod
        spec:
          securityContext: {runAsNonRoot: true, fsGroup: 10001}
          containers:
            - name: ray
              image: sakin:ray
              env:
                - {name: HOME, value: /tmp}
                - {name: SAKIN_CACHE, value: /work/cache}
              envFrom:
                - secretRef: {name: sakin-credentials}
              resources:
                requests: {cpu: "4", memory: 8Gi}
                limits: {cpu: "4", memory: 8Gi}
              volumeMounts:
                - {name: work, mountPath: /work}
          volumes:
            - name: work
              persistentVolumeClaim: {claimName: sakin-work}
    workerGroupSpecs:
      - groupName: workers
        replicas: 8
        minReplicas: 8
        maxReplicas: 8
        rayStartParams: {}
        template: *pod
