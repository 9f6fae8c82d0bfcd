"""CSV and TSV as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator

_NAMED_DELIMITER = re.compile(r'"?sep=(.)"?\r?\n')  # Excel's
_SNIFFED_CHARACTERS = 4096


def table_rows(table: str, *, is_tsv: bool) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with the line on which it ends."""
    csv.field_size_limit(max(len(table), csv.field_size_limit()))
    named = _NAMED_DELIMITER.match(table)
    head = re.sub('"[^"]*"', "", table[:_SNIFFED_CHARACTERS]).splitlines()
    likeliest = "\t" if is_tsv else max("\t;,|", key=lambda sign: sum(sign in line for line in head))
    # A TSV file's quotes are often just text, and an odd one would swallow the rows below it.
    plain = is_tsv and any(line.count('"') % 2 for line in table.split("\n")) and '""' not in table
    lines = io.StringIO(table, newline="")
    rows = csv.reader(lines, delimiter=named[1] if named else likeliest, quotechar=None if plain else '"')
    return ((rows.line_num, row) for row in rows if any(map(str.strip, row)) and not (named and rows.line_num == 1))
