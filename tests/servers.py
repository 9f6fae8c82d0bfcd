"""Real servers on the loopback address, started for the tests."""

import os
import shutil
import socket
import subprocess
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def find_program(name, package):
    if found := shutil.which(name):
        return found
    message = f"{name} is not on PATH; get it with: micromamba create -p DIR -c conda-forge {package}"
    return pytest.fail(message) if os.getenv("SAKIN_TEST_NO_SKIPS") else pytest.skip(message)


class Server:
    def __init__(self, command, port, environment=None):
        self.command, self.port, self._environment = command, port, os.environ | (environment or {})
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            self.command, env=self._environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        wait_until(lambda: is_listening(self.port))

    def stop(self):
        self.process.kill()
        self.process.wait()


def start_minio(folder):
    port = free_port()
    addresses = ["--address", f"127.0.0.1:{port}", "--console-address", f"127.0.0.1:{free_port()}"]
    environment = {
        "MINIO_ROOT_USER": "tester",
        "MINIO_ROOT_PASSWORD": "tester-secret",
        "MINIO_UPDATE": "off",
        "MINIO_CALLHOME_ENABLE": "off",
        "MINIO_BROWSER": "off",
    }
    return Server([find_program("minio", "minio-server"), "server", str(folder), *addresses], port, environment)


class WebServer(ThreadingHTTPServer):
    """Serves `files`. Each request takes the next of `faults`: a status, or `("cut", bytes to send)`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.requests, self.honours_ranges = {}, [], [], True

    def handle_error(self, request, client_address):
        """A client that has seen enough hangs up."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, self.path.partition("?")[0]
        server.requests.append((path, self.headers["Range"]))
        fault = server.faults.pop(0) if server.faults else None
        if isinstance(fault, int) or path not in server.files:
            return self.send_error(fault or 404)
        start = int(self.headers["Range"][6:-1]) if self.headers["Range"] and server.honours_ranges else 0
        body = server.files[path][start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", str(hash(server.files[path])))
        self.end_headers()
        return self.wfile.write(body[: fault[1]] if fault else body)

    def log_message(self, *arguments):
        pass
