"""Runs a command on chosen cores and reports what it and its children used."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

SAKIN = [sys.executable, "-m", "sakin"]


class Usage(NamedTuple):
    wall: float
    cpu: float
    peak_mb: float  # of the largest single process, shared pages included


def measure(command: list[str | Path], cores: int = 1) -> Usage:
    chosen = sorted(os.sched_getaffinity(0))[:cores]
    # As after a normal install, where Python does not compile each module again on every start.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, stdout=log, stderr=log, env=environment, preexec_fn=lambda: os.sched_setaffinity(0, chosen)
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if status:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read().decode(errors='replace')[-3000:]}")
    return Usage(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def sakin_run(*arguments: str | Path, cores: int = 1) -> Usage:
    with tempfile.TemporaryDirectory() as output:
        return measure([*SAKIN, "run", *arguments, "-o", output], cores)
