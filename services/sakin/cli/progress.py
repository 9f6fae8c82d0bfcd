"""A progress bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from sakin.local.scheduler import Progress

_SECONDS_BETWEEN_FRAMES, _SECONDS_BETWEEN_LINES = 0.2, 10


def _describe(progress: Progress, seconds: float) -> str:
    left = timedelta(seconds=round(seconds * (1 - progress.done) / progress.done)) if progress.done > 0 else "?"
    return f"{progress.done:4.0%}  {progress.records:,} records  {progress.records / seconds:,.0f}/s  {left} left"


@contextmanager
def progress_display() -> Iterator[Callable[[Progress], None]]:
    console = Console(stderr=True)
    # No thread of its own: workers are forked while it is showing.
    live = Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=False)
    pause = _SECONDS_BETWEEN_FRAMES if console.is_terminal else _SECONDS_BETWEEN_LINES
    started = shown = 0.0

    def show(progress: Progress) -> None:
        nonlocal started, shown
        now = time.monotonic()
        started, shown = started or now, shown or now
        if now - shown < pause:
            return
        shown, line = now, _describe(progress, now - started)
        if not console.is_terminal:
            print(line, file=sys.stderr)
            return
        row = Table.grid(padding=(0, 1))
        row.add_row(ProgressBar(1, progress.done, width=24), line)
        live.start()
        live.update(row, refresh=True)

    try:
        yield show
    except KeyboardInterrupt:
        live.stop()
        print("Interrupted. The same command carries on from here.", file=sys.stderr)
        raise
    finally:
        live.stop()
