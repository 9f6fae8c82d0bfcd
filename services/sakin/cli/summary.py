"""What a run prints at its end: the funnel, the projection of a trial, and any problems."""

import sys
from collections.abc import Sequence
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


def print_funnel(steps: Sequence[FunnelStep]) -> None:
    table = Table("stage and reason", box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("dropped", "of its input", "left", "CPU s"):
        table.add_column(heading, justify="right")
    for step in steps:
        entered, left = max(step.entered, 1), step.entered - step.dropped
        figures = (f"{step.dropped:,}", f"{step.dropped / entered:.1%}", f"{left:,}", f"{step.cpu_seconds:,.1f}")
        table.add_row(step.stage, *figures, style="bold")
        for reason, count in step.reasons.items():
            table.add_row(f"  {reason}", f"{count:,}", f"{count / entered:.1%}")
    Console(markup=False, highlight=False).print(table)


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
        # A file name or field name must not be able to steer the terminal.
        print("problem:", "".join(char if char.isprintable() else " " for char in problem), file=sys.stderr)
    if (more := count - _MOST_PROBLEMS_SHOWN) > 0:
        print(f"problem: {more:,} more are listed in {layout.MANIFEST}", file=sys.stderr)


def _rounded(hours: float) -> str:
    return f"{hours:,.0f}" if hours >= 10 else f"{hours:.2g}"
