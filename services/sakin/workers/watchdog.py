"""Ends a worker that hangs, and leaves a note of what it was working on."""

import os
import signal
import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.sharedctypes import RawArray

_NOTE = struct.Struct("qd64p")
_NO_POSITION = -1


class Watchdog:
    """Made before the worker starts, so that both sides see the note."""

    def __init__(self) -> None:
        self.seconds = float(os.environ.get("SAKIN_WATCHDOG_SECONDS", "60"))
        self._note = RawArray("B", _NOTE.size)
        self._write("", _NO_POSITION)

    def beat(self, stage: str, position: int = _NO_POSITION) -> None:
        self._write(stage, position)
        # The kernel delivers the alarm, so it works even while native code holds the interpreter.
        signal.setitimer(signal.ITIMER_REAL, self.seconds)

    @contextmanager
    def watching(self) -> Iterator[None]:
        self.beat("")
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def last_beat(self) -> float:
        return float(_NOTE.unpack(self._note)[1])

    def culprit(self) -> tuple[str, int] | None:
        """The stage and position of a document that was being worked on alone."""
        position, _, stage = _NOTE.unpack(self._note)
        return None if position == _NO_POSITION else (stage.decode(errors="ignore"), position)

    def _write(self, stage: str, position: int) -> None:
        _NOTE.pack_into(self._note, 0, position, time.monotonic(), stage.encode())
