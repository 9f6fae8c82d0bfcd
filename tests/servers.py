"""Real servers on the loopback address, started for the tests."""

import json
import os
import shutil
import socket
import subprocess
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path

import pytest
import redis
import urllib3

SERVERS = Path(os.getenv("SAKIN_SERVERS") or Path.home() / ".cache/sakin-servers")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=60, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return result


def is_listening(port, host="127.0.0.1"):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


def find_program(name):
    return shutil.which(name) or shutil.which(name, path=SERVERS / "bin") or lacking(name)


def english_spacy_model():
    folder = Path(os.getenv("SAKIN_TEST_SPACY") or SERVERS / "spacy/en_core_web_sm")
    return (
        str(folder)
        if folder.exists()
        else "en_core_web_sm"
        if find_spec("en_core_web_sm")
        else lacking("en_core_web_sm")
    )


def lacking(name):
    message = f"{name} is not here; scripts/get-servers fetches it"
    return pytest.fail(message) if os.getenv("SAKIN_TEST_NO_SKIPS") else pytest.skip(message)


class Server:
    def __init__(self, command, port, environment=None, host="127.0.0.1"):
        self.host = host
        self.command, self.port, self._environment = command, port, os.environ | (environment or {})
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            self.command, env=self._environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        wait_until(lambda: is_listening(self.port, self.host))

    def stop(self):
        self.process.kill()
        self.process.wait()


def make_certificate(folder):
    """For the loopback address, under the names that MinIO looks for."""
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1", "-subj", "/CN=localhost"]
    certificate, key = folder / "public.crt", folder / "private.key"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([find_program("openssl"), *request, *files], check=True, capture_output=True)
    return certificate, key


def start_minio(folder, *options, host="127.0.0.1"):
    port = free_port()
    addresses = [*options, "--address", f"{host}:{port}", "--console-address", f"127.0.0.1:{free_port()}"]
    environment = {
        "MINIO_ROOT_USER": "tester",
        "MINIO_ROOT_PASSWORD": "tester-secret",
        "MINIO_UPDATE": "off",
        "MINIO_CALLHOME_ENABLE": "off",
        "MINIO_BROWSER": "off",
    }
    return Server([find_program("minio"), "server", str(folder), *addresses], port, environment, host)


def start_redis(folder, *options, host="127.0.0.1"):
    port = free_port()
    folder.mkdir(exist_ok=True)
    fixed = ["--bind", host, "--port", str(port), "--dir", str(folder), "--save", ""]
    return Server([find_program("redis-server"), *fixed, *options], port, host=host)


def start_redis_cluster(folder):
    options = ["--cluster-enabled", "yes", "--cluster-port"]
    nodes = [start_redis(folder / f"node{number}", *options, str(free_port())) for number in range(3)]
    addresses = [f"127.0.0.1:{node.port}" for node in nodes]
    subprocess.run(
        [find_program("redis-cli"), "--cluster", "create", *addresses, "--cluster-yes"], capture_output=True, check=True
    )
    wait_until(lambda: all(redis.Redis(port=node.port).cluster("info")["cluster_state"] == "ok" for node in nodes))
    return nodes


def start_kafka(folder, host="127.0.0.1", settings=()):
    """One node in KRaft mode. `settings` come last, so they can add a listener."""
    port, controller = free_port(), free_port()
    if not (SERVERS / "kafka").is_dir():
        lacking("Kafka")
    lines = [
        *["process.roles=broker,controller", "node.id=1", f"controller.quorum.voters=1@127.0.0.1:{controller}"],
        *[f"listeners=CLIENT://{host}:{port},CONTROLLER://127.0.0.1:{controller}", f"log.dirs={folder}/data"],
        *["controller.listener.names=CONTROLLER", "inter.broker.listener.name=CLIENT"],
        "listener.security.protocol.map=CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT",
        *["offsets.topic.replication.factor=1", "offsets.topic.num.partitions=2", "auto.create.topics.enable=false"],
        *["group.initial.rebalance.delay.ms=0", "broker.session.timeout.ms=3000", "broker.heartbeat.interval.ms=500"],
        *settings,
    ]
    (properties := folder / "server.properties").write_text("\n".join(lines))
    java = [
        find_program("java"),
        "-Xmx512m",
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-cp",
        f"{SERVERS}/kafka/*",
    ]
    formatting = ["kafka.tools.StorageTool", "format", "-t", "c2FraW4tdGVzdC1icm9rZQ", "-c", properties]
    subprocess.run([*java, *formatting], capture_output=True, check=True)
    return Server([*java, "kafka.Kafka", properties], port, host=host)


def start_prometheus(folder, ports):
    port, targets = free_port(), [f"127.0.0.1:{target}" for target in ports]
    scrape = {"job_name": "sakin", "scrape_interval": "1s", "static_configs": [{"targets": targets}]}
    (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [scrape]}))
    options = [f"--config.file={folder}/prometheus.yml", f"--storage.tsdb.path={folder}/tsdb"]
    return Server([find_program("prometheus"), *options, f"--web.listen-address=127.0.0.1:{port}"], port)


def ask_prometheus(server, query):
    answer = urllib3.request("GET", f"http://127.0.0.1:{server.port}/api/v1/query", fields={"query": query})
    return (
        [(row["metric"], float(row["value"][1])) for row in answer.json()["data"]["result"]]
        if answer.status == 200
        else []
    )


class WebServer(ThreadingHTTPServer):
    """Serves `files`, where a string is a redirect. Each request takes a fault: a status, or `("cut", bytes)`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.requests, self.honours_ranges = {}, [], [], True

    def serve_hub_dataset(self, name, commit, files):
        """As much of the Hugging Face hub as a download needs."""
        about = {"id": name, "sha": commit, "siblings": [{"rfilename": path} for path in files]}
        tree = [{"type": "file", "path": path, "size": len(data), "oid": commit} for path, data in files.items()]
        self.files[f"/api/datasets/{name}/revision/main"] = json.dumps(about).encode()
        self.files[f"/api/datasets/{name}/tree/{commit}"] = json.dumps(tree).encode()
        self.files |= {f"/datasets/{name}/resolve/{commit}/{path}": data for path, data in files.items()}

    def handle_error(self, request, client_address):
        """A client that has seen enough hangs up."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, self.path.partition("?")[0]
        server.requests.append((path, self.headers["Range"]))
        fault = server.faults.pop(0) if server.faults else None
        if isinstance(target := server.files.get(path), str):
            self.send_response(302)
            self.send_header("Location", target)
            return self.end_headers()
        if isinstance(fault, int) or path not in server.files:
            return self.send_error(fault or 404)
        start = int(self.headers["Range"][6:-1]) if self.headers["Range"] and server.honours_ranges else 0
        body = server.files[path][start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", str(hash(server.files[path])))
        self.end_headers()
        return self.command == "HEAD" or self.wfile.write(body[: fault[1]] if fault else body)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass
