"""Runs a command on chosen cores and reports what it and its children used."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
SAKIN = [sys.executable, "-m", "sakin"]


class Usage(NamedTuple):
    wall: float
    cpu: float
    peak_mb: float  # of the largest single process, shared pages included


# A process inherits its parent's peak memory, so the command is started by a small one that reports on it.
_LAUNCHER = """
import os, subprocess, sys
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(sys.argv[1])])
_, status, usage = os.wait4(subprocess.Popen(sys.argv[2:], stdout=sys.stderr).pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


def measure(command: list[str | Path], cores: int = 1) -> Usage:
    # As after a normal install, where Python does not compile each module again on every start.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    launcher, start = [sys.executable, "-S", "-c", _LAUNCHER, str(cores)], time.perf_counter()
    done = subprocess.run([*launcher, *command], env=environment, capture_output=True, text=True, errors="replace")
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr[-3000:]}")
    return Usage(time.perf_counter() - start, *map(float, done.stdout.split()))


def sakin_run(*arguments: str | Path, cores: int = 1) -> Usage:
    with tempfile.TemporaryDirectory() as output:
        return measure([*SAKIN, "run", *arguments, "-o", output], cores)


def peer(name: str, job: str, *arguments: str | Path) -> Usage:
    return measure([ROOT / f".peers/{name}/bin/python", ROOT / f"benchmarks/peers/{name}_job.py", job, *arguments])
