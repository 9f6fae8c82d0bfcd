# `tilt up`: the development stack and the chart, with the code synced into the pods as it changes.

# Python must start again to see synced code, so a loop stands in for the image's entry point.
RESTARTING = """trap 'kill $(cat /tmp/pid); wait; exit' TERM
while :; do sakin "$@" & echo $! >/tmp/pid; wait $!; sleep 1; done"""

docker_build(
    'sakin',
    '.',
    entrypoint=['sh', '-c', RESTARTING, 'sh'],
    live_update=[
        sync('services/sakin', '/opt/sakin/lib/python3.13/site-packages/sakin'),
        run('kill $(cat /tmp/pid)'),
    ],
)

k8s_yaml(kustomize('k8s/dev'))
chart = decode_yaml_stream(helm('helm/sakin', name='sakin', namespace='sakin', values=['k8s/dev/values.yaml']))
services = [each for each in chart if each['kind'] == 'Deployment']
for service in services:
    service['spec']['template']['spec']['containers'][0]['securityContext']['readOnlyRootFilesystem'] = False
for each in chart:
    if each['kind'] == 'Secret':
        each['data']['token'] = 'ZGV2ZWxvcG1lbnQtb25seQ=='  # development-only; a random one would change on each load
k8s_yaml(encode_yaml_stream([each for each in chart if each['kind'] != 'Pod']))

for server, port in {'s3': 8333, 'prometheus': 9090, 'grafana': 3000}.items():
    k8s_resource(server, port_forwards=port, labels=['servers'])
for server in ['kafka', 'redis']:
    k8s_resource(server, labels=['servers'])
for service in services:
    name = service['metadata']['name']
    forwards = [7700] if name == 'sakin-control' else []
    k8s_resource(name, port_forwards=forwards, resource_deps=['kafka', 'redis', 's3'], labels=['sakin'])

local_resource(
    'submit the example crawl',
    'scripts/submit-example',
    trigger_mode=TRIGGER_MODE_MANUAL,
    auto_init=False,
    resource_deps=['sakin-control'],
    labels=['sakin'],
)
