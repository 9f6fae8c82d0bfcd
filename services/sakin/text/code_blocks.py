"""Tells fenced code blocks from the prose around them."""

import re
from collections.abc import Callable

_FENCE_LINE = re.compile(r"^[ \t]*+(`{3,}+|~{3,}+)([^`\n]*+)$", re.MULTILINE)
_INLINE_CODE = re.compile(r"(`[^`\n]++`|(?:(?<=\n\n)|\A)(?:(?: {4}|\t)[^\n]*+\n?)++)")  # and indented blocks


def split_code_blocks(text: str) -> list[str]:
    """Prose and code in turn, beginning and ending with prose. A fence that never closes is prose."""
    # One character is found many times faster than three.
    if not (("`" in text and "```" in text) or ("~" in text and "~~~" in text)):
        return [text]
    pieces = []
    prose_start, opening = 0, None
    for fence in _FENCE_LINE.finditer(text):
        if opening is None:
            # A bare row of tildes is far more often an ornament than a fence.
            opening = fence if fence[1][0] == "`" or fence[2].strip().isalnum() else None
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            pieces += [text[prose_start : opening.start()], text[opening.start() : fence.end()]]
            prose_start, opening = fence.end(), None
    return [*pieces, text[prose_start:]]


def outside_code(text: str, change: Callable[[str], str]) -> str:
    """Changes what is not fenced, indented or inline code."""

    def outside_inline_code(prose: str) -> str:
        pieces = _INLINE_CODE.split(prose)
        pieces[::2] = map(change, pieces[::2])
        return "".join(pieces)

    blocks = split_code_blocks(text)
    blocks[::2] = map(outside_inline_code, blocks[::2])
    return "".join(blocks)


def fence_for(code: str) -> str:
    """A fence that nothing in the code can close."""
    return "`" * max([3, *(len(run) + 1 for run in re.findall("```+", code))])
