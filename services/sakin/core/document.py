"""The document that flows through the stages, and its position."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

# Decimal, so that people can read a position: 30000000012 is source 3, record 12.
RECORDS_PER_SOURCE = 10**10
SEGMENT_SEPARATOR = "\n\n"
OPT_OUT_FIELD = "ai_opt_out"  # holds the header or tag by which a publisher has opted out
LINKED_HOSTS = "linked_hosts"  # a signal from a page's markup, for the stages that see only its text
# What the content model adds.
QUALITY_SCORE, ADULT_SCORE, TOPIC, FORMAT = "quality_score", "adult_score", "topic", "format"

_COLUMNS = ("id", "url", "date", "source", "language", "language_score")


def position_of(source: int, record: int) -> int:
    return source * RECORDS_PER_SOURCE + record


@dataclass(slots=True, init=False)
class Document:
    """One or more text segments (a chat's turns), or a page whose text is still to be extracted."""

    segments: list[str]
    html: bytes | None  # UTF-8
    id: str
    position: int
    url: str | None
    date: str | None
    source: str | None
    language: str | None
    language_score: float | None
    signals: dict[str, float]
    labels: dict[str, str]
    metadata: dict[str, Any]

    def __init__(
        self,
        text: str | Sequence[str] = "",
        *,
        html: bytes | str | None = None,
        id: str = "",
        url: str | None = None,
        date: str | None = None,
        source: str | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        self.segments = [text] if isinstance(text, str) else list(text)
        self.html = html.encode(errors="replace") if isinstance(html, str) else html
        self.id = id
        self.position = 0
        self.url = url
        self.date = date
        self.source = source
        self.language = None
        self.language_score = None
        self.signals = {}
        self.labels = {}
        self.metadata = metadata or {}

    @property
    def text(self) -> str:
        return SEGMENT_SEPARATOR.join(self.segments)

    def field(self, name: str) -> Any:
        """An input field (`stats.likes` reaches into an object), a column, a label or a signal; or None."""
        if name in self.metadata:
            return self.metadata[name]
        if name in _COLUMNS:
            return getattr(self, name)
        found: Any = self.metadata
        for key in name.removeprefix("metadata.").split("."):
            found = found.get(key) if isinstance(found, dict) else None
        return self.labels.get(name, self.signals.get(name)) if found is None else found
