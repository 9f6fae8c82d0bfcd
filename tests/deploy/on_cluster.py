"""Installs the chart on a real cluster and disturbs it in mid-run. scripts/cluster-test runs this."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from minio import Minio

import sakin
from sakin.stores.objects import open_store
from tests.servers import find_program, start_kafka, start_minio, start_redis, wait_until

HOST, COPIES = os.environ["NODE_IP"], 12
KEYS = {"AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": "tester-secret"}


def run(program, *arguments):
    done = subprocess.run(
        [find_program(program), "--namespace=sakin", *map(str, arguments)], capture_output=True, text=True
    )
    assert done.returncode == 0, f"{program} {arguments}:\n{done.stdout}{done.stderr}"
    return done.stdout


def in_control(*arguments):
    return run("kubectl", "exec", "service/sakin-control", "--", "sakin", *arguments)


def start_servers(folder, stack):
    (folder / "kafka").mkdir()
    kafka, s3 = start_kafka(folder / "kafka", HOST), start_minio(folder / "s3", host=HOST)
    redis = start_redis(folder / "redis", "--requirepass", "pw", host=HOST)
    for server in (kafka, s3, redis):
        stack.callback(server.stop)
    os.environ.update(KEYS, AWS_ENDPOINT_URL=f"http://{HOST}:{s3.port}")
    Minio(endpoint=f"{HOST}:{s3.port}", access_key="tester", secret_key="tester-secret", secure=False).make_bucket(
        "data"
    )
    secrets = KEYS | {"SAKIN_REDIS": f"redis://:pw@{HOST}:{redis.port}"}
    run("kubectl", "create", "secret", "generic", "servers", *(f"--from-literal={k}={v}" for k, v in secrets.items()))
    return {
        "image": {"repository": "localhost/sakin", "tag": "test", "pullPolicy": "Never"},
        "kafka": f"{HOST}:{kafka.port}",
        "store": "s3://data/out",
        "credentials": {"existingSecret": "servers"},
        "env": {"AWS_ENDPOINT_URL": os.environ["AWS_ENDPOINT_URL"], "SAKIN_PARTITIONS": 3, "SAKIN_MAX_LAG": 60},
        # So that a small node has room for every pod twice.
        "defaults": {"resources": {"requests": {"cpu": "10m"}}},
        "services": {name: {"resources": {"requests": {"cpu": "10m"}}} for name in ("ingest", "extract", "control")},
    }


def upload(pages):
    store, files = open_store("s3://data/in"), sorted(pages.glob("*.warc.gz"))
    names = {f"{copy:02}-{file.name}": file for copy in range(COPIES) for file in files}
    for name, file in names.items():
        store.write(name, file.read_bytes())
    store.write("warc.paths", "\n".join(names).encode())
    return "s3://data/in/warc.paths", len(names)


def prove(pages, folder, stack):
    run("kubectl", "create", "namespace", "sakin")
    run("kubectl", "label", "namespace", "sakin", "pod-security.kubernetes.io/enforce=restricted")
    (values := folder / "values.json").write_text(json.dumps(start_servers(folder, stack)))
    listing, sources = upload(pages)
    expected, started = sakin.run(listing, folder / "expected"), time.monotonic()
    chart = ["sakin", "helm/sakin", "--values", values, "--wait", "--timeout=5m"]
    print(run("helm", "install", *chart), f"ready in {time.monotonic() - started:.0f} s")
    print(run("helm", "test", "sakin", "--logs"))
    token, result = (
        run("kubectl", "get", "secret/sakin", "-o=jsonpath={.data.token}"),
        open_store("s3://data/out/pages"),
    )
    print(in_control("submit", listing, "--snapshot=pages"))

    def in_mid_run(what, *command):
        before = len(result.keys("_state/receipts"))
        done = wait_until(lambda: (now := len(result.keys("_state/receipts"))) > before and now, 300, 1)
        assert done < sources, f"the run was over before: {what}"
        print(f"{what}, at {done} of {sources} sources")
        run(*command)

    victims = "app.kubernetes.io/component in (ingest,extract,dedup,publish,control)"
    in_mid_run("deleting pods", "kubectl", "delete", "pod", "--selector", victims, "--grace-period=0", "--force")
    scaled = ["--set=services.extract.replicas=2", "--set=services.dedup.replicas=2"]
    in_mid_run("scaling", "helm", "upgrade", *chart, *scaled)
    in_mid_run("upgrading with a new limit", "helm", "upgrade", *chart, "--set=recipe.quality.min_words=500")
    wait_until(lambda: result.read("_SUCCESS") is not None, 900, 1)
    manifest = json.loads(result.read("manifest.json"))
    assert manifest["ledger"] == expected.ledger.model_dump()
    assert manifest["shards"] == [shard.model_dump() for shard in expected.manifest.shards]
    assert token == run("kubectl", "get", "secret/sakin", "-o=jsonpath={.data.token}")
    subprocess.run(["scripts/submit-example"], check=True)
    assert (
        json.loads(open_store("s3://data/out").read("example/manifest.json"))["recipe"]["quality"]["min_words"] == 500
    )
    started = time.monotonic()
    run("kubectl", "rollout", "restart", "deployment/sakin-extract")
    run("kubectl", "rollout", "status", "deployment/sakin-extract")
    print(f"a new pod is ready in {time.monotonic() - started:.0f} s", run("kubectl", "get", "pods"), sep="\n")
    print(f"The {len(manifest['shards'])} shards equal sakin run's: {expected.ledger.kept} documents kept.")


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as servers:
        try:
            prove(Path(sys.argv[1]), Path(scratch), servers)
        except AssertionError:
            print(run("kubectl", "get", "pods"), run("kubectl", "get", "events")[-3000:])
            print(run("kubectl", "logs", "--selector=app.kubernetes.io/name=sakin", "--prefix", "--ignore-errors"))
            raise
