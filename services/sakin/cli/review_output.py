"""What `explain` and `compare` print."""

from collections.abc import Sequence
from difflib import unified_diff
from itertools import islice
from os.path import commonprefix

from sakin.cli.summary import print_table, printable
from sakin.core.pipeline import PII
from sakin.core.rule import Rule, first_broken
from sakin.publish.shard_files import Row
from sakin.review.compare import Comparison
from sakin.review.explain import Passage, Way
from sakin.review.meanings import figure, meaning_of

_MOST_DIFF_LINES, _WIDTH = 20, 200
_LEAD = 40


def _shortened(line: str, start: int = 0) -> str:
    return "…" * bool(start) + printable(line[start : start + _WIDTH]) + "…" * (len(line) > start + _WIDTH)


def _print_diff(before: str, after: str) -> None:
    lines = list(islice(unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm=""), 2, None))
    changed = [line for line in lines if not line.startswith("@@") and line[1:].strip()]
    for line in changed[:_MOST_DIFF_LINES]:
        # A long line is shown from where it parts from its counterpart.
        others = (other for other in changed[:_MOST_DIFF_LINES] if other[0] != line[0])
        shared = max((len(commonprefix([line[1:], other[1:]])) for other in others), default=0)  # noqa: RUF071
        print(f"    {line[0]}", _shortened(line[1:], shared - _LEAD if shared > _WIDTH - _LEAD else 0))
    if len(changed) > _MOST_DIFF_LINES:
        print(f"    and {len(changed) - _MOST_DIFF_LINES:,} more lines")


def _limits(rules: Sequence[Rule]) -> str:
    bounds = (pair for rule in rules for pair in (("at least", rule.at_least), ("at most", rule.at_most)))
    return ", ".join(f"{words} {figure(bound)}" for words, bound in bounds if bound is not None)


def _print_passage(passage: Passage) -> None:
    print(passage.stage)
    for signal, value in passage.signals.items():
        rules = [rule for rule in passage.rules if rule.signal == signal]
        if value or passage.stage != PII:
            mark = "!" if first_broken(rules, passage.signals) else " "
            print(f"  {mark} {printable(signal):34}{figure(value):>10}   {_limits(rules)}".rstrip())
    _print_diff(passage.before, passage.after)


def print_way(way: Way) -> None:
    print(f"== {printable(way.name)}" + (f" ({printable(way.language)})" if way.language else ""))
    for passage in way.passages:
        _print_passage(passage)
    for name, label in way.labels.items():
        print(f"    {printable(name):34}{printable(label)}")
    if drop := way.drop:
        print(
            f"Dropped by {way.stage} as {drop.reason}: {figure(drop.value)}, where the limit is {figure(drop.limit)}."
        )
    else:
        print("Kept.")
    for note in filter(None, [drop and meaning_of(drop.reason), drop and drop.detail, *way.notes]):
        print(printable(str(note)))
    print()


def _name(row: Row) -> str:
    return _shortened(row["url"] or row["id"])


def print_comparison(found: Comparison) -> None:
    print("From A to B:" if found.settings else "The settings, versions and input files are the same.")
    for line in found.settings:
        print(" ", _shortened(line))
    a, b = (
        {"read": each.read}
        | {f"{stage}/{reason}": count for stage, reasons in each.dropped.items() for reason, count in reasons.items()}
        | {"kept": each.kept}
        for each in found.ledgers
    )
    counts = ((name, a.get(name, 0), b.get(name, 0)) for name in sorted(a | b, key="kept".__eq__))
    rows = [[name, f"{old:,}", f"{new:,}", f"{new - old:+,}" * (new != old)] for name, old, new in counts]
    print_table(["records", "A", "B", "change"], rows)
    print(f"Kept in both: {found.same:,} with the same text, and {found.edited:,} with another.")
    for before, after in found.edited_examples:
        print(" ", _name(before))
        _print_diff(before["text"], after["text"])
    for own, other, groups in zip("AB", "BA", found.only, strict=True):
        print(f"\nKept only in {own}: {sum(group.documents for group in groups):,}")
        for group in groups:
            print(f"  {group.documents:,} that in {other} are {group.fate}")
            for row in group.examples:
                print(f"    {_name(row)}\n      {_shortened(row['text'])}")
