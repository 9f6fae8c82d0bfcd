"""Finds the heading above a number in a table, which tells what its digits are."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

_LONGEST_ROW, _LONGEST_SPACED_ROW = 2000, 120
_DIGIT = re.compile(r"\d")
_SENTENCE_ENDS = tuple(".!?。")


def _divider(line: str) -> str | None:
    return "|" if "|" in line else "\t" if "\t" in line else None


def _continues(above: str, row: str) -> bool:
    if divider := _divider(row) or _divider(above):
        return above.count(divider) == row.count(divider) and len(above) <= _LONGEST_ROW
    # A PDF's cells are parted by mere spaces.
    return bool(_DIGIT.search(row)) and all(
        0 < len(line) <= _LONGEST_SPACED_ROW and not line.rstrip().endswith(_SENTENCE_ENDS) for line in (above, row)
    )


class Tables:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tops: dict[int, int] = {}  # the first line of each row's table, so that no line is climbed twice

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self._lines), initial=0))

    def heading(self, at: int) -> str:
        """That of the place's column; all of them where columns cannot be told apart; empty outside a table."""
        lines, top = self._lines, (number := bisect_right(self._starts, at) - 1)
        if len(row := lines[number]) > _LONGEST_ROW:
            return ""
        while top and top not in self._tops and _continues(lines[top - 1], lines[top]):
            top -= 1
        top = self._tops[number] = self._tops.get(top, top)
        if top == number:
            return ""
        if divider := _divider(row):
            return lines[top].split(divider)[row.count(divider, 0, at - self._starts[number])]
        return "" if _DIGIT.search(lines[top]) else lines[top]
