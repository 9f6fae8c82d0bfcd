"""A service's life: its threads, whether they are stuck, waiting out outages, and stopping."""

import json
import logging
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from sakin.core.errors import SakinError, Unavailable
from sakin.mesh import metrics

T = TypeVar("T")

log = logging.getLogger("sakin")

_LONGEST_PAUSE = 5
# Longer than a download may stall, or a stage wait for its outside service.
_STUCK_SECONDS = 900


class Stopping(Exception):
    """The work in hand is left for whoever gets its message next."""


class Lifecycle:
    def __init__(self) -> None:
        self.stopping = threading.Event()
        self.ready = False
        self.failed = False
        self._threads: list[threading.Thread] = []
        self._beats: dict[int, float] = {}

    def beat(self) -> None:
        """A thread that is busy, or waiting for a server, keeps calling this. One that is stuck does not."""
        self._beats[threading.get_ident()] = time.monotonic()

    def rest(self) -> None:
        self._beats.pop(threading.get_ident(), None)

    def is_alive(self) -> bool:
        return not self.failed and all(time.monotonic() - beat < _STUCK_SECONDS for beat in list(self._beats.values()))

    def pause(self, seconds: float) -> None:
        self.beat()
        if self.stopping.wait(seconds):
            raise Stopping

    def persist(self, doing: str, action: Callable[[], T]) -> T:
        """Tries until it works. Every action is idempotent, and a failure of ours must never become a drop."""
        pause = 0.1
        while True:
            self.beat()
            try:
                return action()
            except Stopping:
                raise
            except Exception as error:
                metrics.ERRORS.labels(doing).inc()
                log.warning("%s failed and will be tried again: %s", doing, describe(error))
            self.pause(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def start(self, name: str, work: Callable[[], None]) -> None:
        def run() -> None:
            try:
                work()
            except Stopping:
                pass
            except Exception as error:
                log.error("%s has ended the service: %s", name, describe(error))
                self.failed = True
                self.stopping.set()
            finally:
                self.rest()

        self._threads.append(threading.Thread(target=run, name=name, daemon=True))
        self._threads[-1].start()

    def repeat(self, name: str, seconds: float, step: Callable[[], object]) -> None:
        def loop() -> None:
            while True:
                self.persist(name, step)
                self.rest()
                if self.stopping.wait(seconds):
                    return

        self.start(name, loop)

    def drain(self) -> None:
        for thread in self._threads:
            thread.join()


@contextmanager
def tolerating(doing: str, subject: str) -> Iterator[None]:
    """Trouble with one snapshot must not hold up the others. An outage concerns them all, and is waited out."""
    try:
        yield
    except (Stopping, Unavailable):
        raise
    except Exception as error:
        metrics.ERRORS.labels(doing).inc()
        log.error("%s %s failed: %s", doing, subject, describe(error))


def describe(error: Exception) -> str:
    """Only our own messages are known to hold no text of a document, and no secret."""
    if isinstance(error, SakinError) or type(error).__module__.startswith("kafka"):
        return str(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{getattr(error, 'strerror', None) or type(error).__name__} at {frame.filename}:{frame.lineno}"


class _JsonLines(logging.Formatter):
    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        moment = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created))
        fields = {"time": moment, "level": record.levelname.lower(), "service": self._service}
        return json.dumps(fields | {"message": record.getMessage()}, ensure_ascii=False)


def log_as_json(service: str) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_JsonLines(service))
    log.handlers, log.level, log.propagate = [handler], logging.INFO, False
    logging.lastResort = logging.NullHandler()
    logging.captureWarnings(True)
