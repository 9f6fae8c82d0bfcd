"""A child process that performs one task at a time."""

import ctypes
import gc
import math
import multiprocessing
import os
import signal
import threading
import time
import traceback
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from sakin.core.errors import SakinError
from sakin.workers.watchdog import Watchdog

MOST_UNEXPLAINED_DEATHS = 3

_PARENT_CHECK_SECONDS, _PROGRESS_SECONDS = 0.1, 5
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


class Death(NamedTuple):
    cause: str
    culprit: tuple[str, int] | None


class Task(Protocol):
    def perform(self, bench: Any, watchdog: Watchdog, /) -> Any: ...


class WorkerProcess:
    def __init__(self, make_bench: Callable[[], Any], start_method: Literal["fork", "spawn"]) -> None:
        """The child calls `make_bench` once, and hands the result to each task."""
        context: Any = multiprocessing.get_context(start_method)
        self._watchdog = Watchdog()
        self.connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(make_bench, theirs, self._watchdog, os.getpid()))
        with warnings.catch_warnings():
            # Arrow's allocator keeps an idle thread, which makes Python warn of every fork.
            warnings.simplefilter("ignore", DeprecationWarning)
            self._process.start()
        theirs.close()

    def assign(self, task: Task) -> None:
        try:
            self.connection.send(task)
        except OSError:
            self._process.kill()  # `result` will tell of it

    def result(self, on_progress: Callable[[], None] = lambda: None) -> Any:
        """What the task returned, or a Death. Raises what it raised."""
        while not self.connection.poll(_PROGRESS_SECONDS):
            if time.monotonic() - self._watchdog.last_beat() < self._watchdog.seconds:
                on_progress()
        try:
            result = self.connection.recv()
        except (EOFError, OSError):
            self._process.join()
            return Death(self._cause_of_death(), self._watchdog.culprit())
        if isinstance(result, Exception):
            raise result
        return result

    def _cause_of_death(self) -> str:
        code = self._process.exitcode or 0
        if code == -signal.SIGALRM:
            return f"no answer in {self._watchdog.seconds:g} s"
        return f"the worker died of {signal.Signals(-code).name}" if code < 0 else f"the worker exited with {code}"

    def stop(self) -> None:
        """At any moment is safe: nothing that a worker writes counts until it is whole."""
        self._process.kill()
        self._process.join()
        self.connection.close()


def available_cores() -> int:
    """Those that this process may run on, and no more than its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return min(cores, math.ceil(int(quota) / int(period)))
    except (OSError, ValueError):
        return cores


def become_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears this, and stops its workers in its own time
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    gc.freeze()  # a collection would touch, and so copy, every inherited object
    _keep_freed_memory()
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _serve(make_bench: Callable[[], Any], connection: Connection, watchdog: Watchdog, parent: int) -> None:
    become_worker(parent)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    bench = make_bench()
    while True:
        try:
            task = connection.recv()
        except (EOFError, OSError):
            return
        result: object
        try:
            result = task.perform(bench, watchdog)
        except (SakinError, OSError) as error:
            result = error
        except Exception as error:
            # Without its message, which may quote a document.
            result = RuntimeError(f"{''.join(traceback.format_tb(error.__traceback__))}{type(error).__name__}")
        connection.send(result)


def _keep_freed_memory() -> None:
    """glibc hands each page's buffers back to the kernel, and each must then be faulted in again."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 16 << 20)
        mallopt(_M_TRIM_THRESHOLD, 64 << 20)


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_PARENT_CHECK_SECONDS)
    os._exit(1)
