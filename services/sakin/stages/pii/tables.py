"""Finds the heading above a number in a table, which tells what its digits are."""

import re
from bisect import bisect_right
from enum import IntEnum
from functools import cached_property
from itertools import accumulate

from sakin.stages.pii.labels import name_pattern

_LONGEST_ROW, _LONGEST_OTHER_LINE = 2000, 120
_MOST_OTHER_LINES = 6  # rules, wrapped cells and page breaks
_DIVIDER = re.compile(r"\t|(?<!\\)\||[,;](?! |\d{3}\b)")
_VALUE = re.compile(r"\d{4}")
_AFTER_A_NAME = r"(?:[ _]?(?:numbers?|no|番号))?[\W\d_]*+(?:(?<=[(（])[^)）]*+[)）]\W*+)?"


class Headed(IntEnum):
    NOT = 0
    TABLE = 1  # some column has the heading; a PDF's cannot be told apart
    COLUMN = 2


class Heading:
    def __init__(self, names: str, japanese: str, vague_names: str = "") -> None:
        """A vague name, such as "mobile", may also head a column of counts."""
        self.cell = re.compile(rf"{name_pattern(names, japanese)}{_AFTER_A_NAME}\Z", re.IGNORECASE)
        self.line = re.compile(name_pattern("|".join(filter(None, (names, vague_names))), japanese), re.IGNORECASE)


def _cells(line: str, divider: str) -> list[str]:
    return line.replace(r"\|", "").split(divider)


class Tables:
    def __init__(self, text: str) -> None:
        self._text = text
        self._headers: dict[tuple[Heading, int], str] = {}  # by row, so that no line is climbed twice

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self._lines), initial=0))

    def headed(self, heading: Heading, at: int) -> Headed:
        number = bisect_right(self._starts, at) - 1
        if len(row := self._lines[number]) > _LONGEST_ROW:
            return Headed.NOT
        divider = min(_DIVIDER.findall(row), key="\t|;,".index, default="")
        if not divider and len(row) > _LONGEST_OTHER_LINE:
            return Headed.NOT
        if (heading, number) not in self._headers:
            self._headers[heading, number] = self._header_above(heading, number, divider)
        if not (header := self._headers[heading, number]):
            return Headed.NOT
        if divider and len(names := _cells(header, divider)) == len(_cells(row, divider)):
            column = len(_cells(row[: at - self._starts[number]], divider)) - 1
            return Headed.COLUMN if heading.cell.search(names[column]) else Headed.TABLE
        return Headed.TABLE

    def _header_above(self, heading: Heading, number: int, divider: str) -> str:
        others = 0
        for above in range(number - 1, -1, -1):
            line = self._lines[above]
            is_row = bool(divider) and divider in line and _DIVIDER.search(line)
            others += not is_row
            if others > _MOST_OTHER_LINES or len(line) > (_LONGEST_ROW if is_row else _LONGEST_OTHER_LINE):
                break
            if (heading, above) in self._headers:
                return self._headers[heading, above]
            if heading.line.search(line) and not _VALUE.search(line):
                return line
        return ""
