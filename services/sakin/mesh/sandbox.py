"""Has tasks performed in a child process, and starts another when one dies."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sakin.core.errors import SakinError
from sakin.mesh import metrics
from sakin.mesh.engine import Engine
from sakin.mesh.tasks import Advance, Describe, Ingest, Judge, Resolve
from sakin.workers.process import MOST_UNEXPLAINED_DEATHS, Death, WorkerProcess


class Unworkable(SakinError):
    """The task keeps failing, and no single document is to blame."""


class Sandbox:
    def __init__(self, hosted: Sequence[str], on_progress: Callable[[], None] = lambda: None) -> None:
        self._on_progress = on_progress
        self._make_engine = partial(Engine, hosted)
        self._child: WorkerProcess | None = None
        self._lock = threading.Lock()

    def perform(self, task: Advance | Ingest | Judge | Describe | Resolve) -> Any:
        with self._lock:
            unexplained = 0
            while True:
                # Spawned, because a fork would copy the locks of gRPC's and Kafka's threads.
                self._child = self._child or WorkerProcess(self._make_engine, "spawn")
                self._child.assign(task)
                try:
                    result = self._child.result(self._on_progress)
                except RuntimeError as error:  # its text may quote a document
                    raise Unworkable(f"the worker failed: {str(error).splitlines()[-1].partition(':')[0]}") from None
                if not isinstance(result, Death):
                    return result
                metrics.ERRORS.labels("worker").inc()
                self.close()
                unexplained += not task.isolation.note(result)
                if unexplained == MOST_UNEXPLAINED_DEATHS:
                    raise Unworkable(result.cause)

    def close(self) -> None:
        if self._child:
            self._child.stop()
            self._child = None
