"""A mesh of real processes against real servers."""

import json
import os
import subprocess
import uuid
from contextlib import suppress

import urllib3
from prometheus_client.parser import text_string_to_metric_families

from sakin.mesh.client import ControlClient
from sakin.mesh.settings import MeshSettings
from sakin.stores.objects import open_store
from tests.samples import cli, command, dropped, kept
from tests.servers import free_port, wait_until

STAGES = "url+extract+language+normalize+code+quality+safety+score+decontam+pii+dedup"


class Service:
    def __init__(self, name, environment, log):
        self.name, self.log, self.metrics_port = name, log, free_port()
        self.port = int(environment["SAKIN_CONTROL"].rpartition(":")[2]) if "control" in name else free_port()
        with log.open("ab") as output:
            arguments = command("serve", name, "--port", self.port, "--metrics-port", self.metrics_port)
            self.process = subprocess.Popen(arguments, env=environment, stdout=output, stderr=output)

    def get(self, path):
        with suppress(urllib3.exceptions.HTTPError):
            return urllib3.request("GET", f"http://127.0.0.1:{self.metrics_port}{path}", retries=False, timeout=10)

    def is_ready(self):
        assert self.process.poll() is None, self.log.read_text()
        return getattr(self.get("/readyz"), "status", None) == 200

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.get("/metrics").data.decode())
        samples = (sample for family in families for sample in family.samples if sample.name == name)
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


class Mesh:
    def __init__(self, folder, kafka, redis, store):
        self.folder, self.services = folder, []
        self.settings = {
            "kafka": f"127.0.0.1:{kafka.port}",
            "redis": f"redis://127.0.0.1:{redis.port}",
            "store": store,
            "control": f"127.0.0.1:{free_port()}",
            "topic_prefix": uuid.uuid4().hex[:8],
            "partitions": 2,
            "session_seconds": 6,
            "allow": str(folder),
        }

    @property
    def environment(self):
        values = {
            key: json.dumps(value) if isinstance(value, dict | list) else value for key, value in self.settings.items()
        }
        return os.environ | {f"SAKIN_{key.upper()}": str(value) for key, value in values.items()}

    def start(self, *names, wait=True):
        started = [Service(name, self.environment, self.folder / f"{name}.log") for name in names]
        self.services += started
        for service in started if wait else ():
            wait_until(service.is_ready, 180)
        return started

    def stop(self, service, kill=True):
        service.process.kill() if kill else service.process.terminate()
        self.services.remove(service)
        return service.process.wait(60)

    def close(self):
        for service in list(self.services):
            self.stop(service)

    def cli(self, *arguments):
        return cli(*arguments, env=self.environment)

    def status(self, snapshot):
        client = ControlClient(MeshSettings(control=self.settings["control"]))
        return next((status for status in client.status() if status.name == snapshot), None)

    def wait_for(self, snapshot, sources=1, seconds=120):
        def published():
            status = self.status(snapshot)
            return status if status and status.state == "published" and status.sources >= sources else None

        return wait_until(published, seconds, pause=0.2)

    def result(self, snapshot):
        """The kept rows, the dropped rows and the manifest."""
        store, copy = open_store(f"{self.settings['store']}/{snapshot}"), self.folder / uuid.uuid4().hex
        for key in (*store.keys("kept"), *store.keys("dropped")):
            open_store(str(copy)).write(key, store.read(key))
        return kept(copy), dropped(copy), json.loads(store.read("manifest.json"))
