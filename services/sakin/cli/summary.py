"""What a run prints at its end: the funnel, the projection of a trial, and any problems."""

import sys
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.filesize import decimal
from rich.table import Table

from sakin.core import layout
from sakin.core.funnel import FunnelStep

if TYPE_CHECKING:
    from sakin.local.runner import Result

_MOST_PROBLEMS_SHOWN = 50
_MOST_LANGUAGES_SHOWN = 12


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], names: int = 1) -> None:
    """The first `names` columns are text, which may be crawled, and the others figures."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for number, heading in enumerate(headings):
        table.add_column(heading, justify="left" if number < names else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 160).print(table)


def printable(text: str) -> str:
    """Crawled text, a file name or a field name must not be able to steer the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)


def print_funnel(steps: Sequence[FunnelStep]) -> None:
    rows, timed = [], any(step.cpu_seconds for step in steps)
    for step in steps:
        entered, left = max(step.entered, 1), step.entered - step.dropped
        figures = (f"{step.dropped:,}", f"{step.dropped / entered:.1%}", f"{left:,}", f"{step.cpu_seconds:,.1f}")
        rows.append([step.stage, *figures[: 3 + timed]])
        rows += [[f"  {reason}", f"{count:,}", f"{count / entered:.1%}"] for reason, count in step.reasons.items()]
    print_table(["stage and reason", "dropped", "of its input", "left", "CPU s"][: 4 + timed], rows)


def print_summary(result: "Result") -> None:
    print_funnel(result.manifest.funnel())
    ledger = result.ledger
    print(
        f"Kept {ledger.kept:,} of {ledger.read:,} records ({ledger.kept / ledger.read:.1%}) in {result.location}/kept"
    )
    if len(languages := result.manifest.languages) > 1:
        shown = [f"{language} {count:,}" for language, count in islice(languages.items(), _MOST_LANGUAGES_SHOWN)]
        print(f"In {len(languages)} languages:", ", ".join(shown + ["..."] * (len(languages) > len(shown))))
    if whole := result.manifest.projection:
        print(
            f"Projected for the whole input: {whole.records:,} records, {whole.kept:,} kept "
            f"({decimal(whole.kept_bytes)}), {_rounded(whole.core_hours)} core-hours. A trial meets fewer duplicates."
        )
    print_problems(result.problems, len(result.problems))


def print_problems(problems: Sequence[str], count: int) -> None:
    for problem in problems[:_MOST_PROBLEMS_SHOWN]:
        print("problem:", printable(problem), file=sys.stderr)
    if (more := count - _MOST_PROBLEMS_SHOWN) > 0:
        print(f"problem: {more:,} more are listed in {layout.MANIFEST}", file=sys.stderr)


def _rounded(hours: float) -> str:
    return f"{hours:,.0f}" if hours >= 10 else f"{hours:.2g}"
