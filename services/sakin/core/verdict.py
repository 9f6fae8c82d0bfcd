"""What a stage says about a document."""

from collections.abc import Mapping
from dataclasses import dataclass

from sakin.core.document import Document


@dataclass(slots=True)
class Keep:
    """The document goes on, with new segments if they are given."""

    segments: list[str] | None = None
    signals: Mapping[str, float] | None = None
    language: tuple[str, float] | None = None


@dataclass(slots=True)
class Drop:
    """The document stops here. A rule without a scale found one offence where none is allowed."""

    reason: str
    value: float = 1
    limit: float = 0
    detail: str | None = None
    signals: Mapping[str, float] | None = None
    language: tuple[str, float] | None = None


Verdict = Keep | Drop


@dataclass(slots=True)
class Dropped:
    """A document with the stage that dropped it, and why."""

    document: Document
    stage: str
    drop: Drop
    duplicate_of: int | None = None


def apply_verdict(verdict: Verdict, document: Document) -> None:
    if verdict.signals:
        document.signals.update(verdict.signals)
    if verdict.language:
        document.language, document.language_score = verdict.language
    if isinstance(verdict, Keep) and verdict.segments is not None:
        document.segments = verdict.segments
        document.html = None
