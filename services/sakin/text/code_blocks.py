"""Tells fenced code blocks from the prose around them."""

import re

_FENCE_LINE = re.compile(r"^[ \t]*+(`{3,}+|~{3,}+)([^`\n]*+)$", re.MULTILINE)


def split_code_blocks(text: str) -> list[str]:
    """Prose and code in turn, beginning and ending with prose. A fence that never closes is prose."""
    if "```" not in text and "~~~" not in text:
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


def fence_for(code: str) -> str:
    """A fence that nothing in the code can close."""
    return "`" * max([3, *(len(run) + 1 for run in re.findall("```+", code))])
