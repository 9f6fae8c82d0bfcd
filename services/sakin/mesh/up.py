"""`sakin up`: every service as a process on this machine."""

import logging
import os
import signal
import subprocess
import sys
import threading

from sakin.core.errors import SakinError
from sakin.core.ledger import DEDUP
from sakin.core.pipeline import Pipeline
from sakin.mesh.lifecycle import log_as_json
from sakin.mesh.settings import CONTROL, INGEST, PUBLISH, MeshSettings
from sakin.recipes.resolve import load_recipe
from sakin.recipes.stage_classes import BUILT_IN

log = logging.getLogger("sakin")


def up(settings: MeshSettings) -> None:
    """A service that is killed is started again. One that refuses to start ends them all."""
    settings.require_servers()
    log_as_json("up")
    stages = Pipeline(load_recipe(settings.recipe, settings.set)).stages  # compiles once, for all of them
    guests = {guest for group in settings.groups for guest in group.split("+")[1:]}
    names = [
        name for name in dict.fromkeys([CONTROL, INGEST, *BUILT_IN, *stages, DEDUP, PUBLISH]) if name not in guests
    ]
    stopping = threading.Event()
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: stopping.set())

    def start(name: str) -> subprocess.Popen[bytes]:
        own_ports = {key: value for key, value in os.environ.items() if key not in ("SAKIN_PORT", "SAKIN_METRICS_PORT")}
        port = ["--port", settings.control.rpartition(":")[2]] if CONTROL in settings.hosted_by(name) else []
        return subprocess.Popen([sys.executable, "-m", "sakin", "serve", name, *port], env=own_ports)

    running = {name: start(name) for name in names}
    try:
        while not stopping.wait(0.5):
            for name, process in running.items():
                if (status := process.poll()) is None or stopping.is_set():
                    continue
                if status > 0:
                    raise SakinError(f"{name} has stopped; its error is above")
                log.warning("%s has ended and is started again", name)
                running[name] = start(name)
    finally:
        for process in running.values():
            process.terminate()
        for process in running.values():
            process.wait()
