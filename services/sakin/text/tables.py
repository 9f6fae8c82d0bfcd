"""CSV and TSV as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator

_NAMED_DELIMITER = re.compile(r'"?sep=(.)"?\r?\n')  # Excel's
_SNIFFED_CHARACTERS = 4096


def _delimiter_of(head: str) -> str:
    """A title may stand above the rows, and a table of one column has none."""
    lines = re.sub(r'"[^"]*(?:"|\Z)', "", head).splitlines()
    counts = {sign: sum(sign in line for line in lines) for sign in "\t;,|"}
    return max(
        (sign for sign, count in counts.items() if count > 1 or (count and sign in lines[0])),
        key=counts.__getitem__,
        default=",",
    )


def table_rows(table: str, *, is_tsv: bool) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with the line on which it ends."""
    csv.field_size_limit(max(len(table), csv.field_size_limit()))
    named = _NAMED_DELIMITER.match(table)
    likeliest = "\t" if is_tsv else _delimiter_of(table[:_SNIFFED_CHARACTERS])
    # A TSV file's quotes are often just text, and an odd one would swallow the rows below it.
    plain = is_tsv and any(line.count('"') % 2 for line in table.split("\n")) and '""' not in table
    lines = io.StringIO(table, newline="")
    rows = csv.reader(lines, delimiter=named[1] if named else likeliest, quotechar=None if plain else '"')
    return ((rows.line_num, row) for row in rows if any(map(str.strip, row)) and not (named and rows.line_num == 1))
