"""The lines of a text, as spans."""

import numpy as np

from sakin.text.characters import NEWLINE, SPACE, Chars, Indexes, Kinds
from sakin.text.compiler import compiled


@compiled
def line_spans(chars: Chars, kinds: Kinds) -> tuple[Indexes, Indexes]:
    """Starts and ends without the white space around each line. A final newline begins no line."""
    most = 1
    for char in chars:
        most += char == NEWLINE
    starts, ends = np.empty(most, np.int64), np.empty(most, np.int64)
    count = start = 0
    while start < len(chars):
        newline = start
        while newline < len(chars) and chars[newline] != NEWLINE:
            newline += 1
        end = newline
        while start < end and kinds[start] & SPACE:
            start += 1
        while start < end and kinds[end - 1] & SPACE:
            end -= 1
        starts[count], ends[count] = start, end
        count += 1
        start = newline + 1
    return starts[:count], ends[:count]
