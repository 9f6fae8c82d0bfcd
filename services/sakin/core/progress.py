"""How a slow stage tells the watchdog that it has not hung."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_heartbeat: ContextVar[Callable[[], None]] = ContextVar("heartbeat", default=lambda: None)


def still_working() -> None:
    _heartbeat.get()()


@contextmanager
def reporting_to(heartbeat: Callable[[], None]) -> Iterator[None]:
    previous = _heartbeat.set(heartbeat)
    try:
        yield
    finally:
        _heartbeat.reset(previous)
