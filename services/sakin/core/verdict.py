"""What a stage says about a document."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from sakin.core.document import Document

ERROR = "error"  # the reason of a document that has broken a stage


@dataclass(slots=True)
class Keep:
    """The document goes on, with new segments if they are given."""

    segments: list[str] | None = None
    signals: Mapping[str, float] | None = None
    language: tuple[str, float] | None = None
    metadata: Mapping[str, Any] | None = None
    labels: Mapping[str, str] | None = None

    def __post_init__(self) -> None:
        if isinstance(self.segments, str):
            self.segments = [self.segments]


@dataclass(slots=True)
class Drop:
    """The document stops here. A rule without a scale found one offence where none is allowed."""

    reason: str
    value: float = 1
    limit: float = 0
    detail: str | None = None
    signals: Mapping[str, float] | None = None
    language: tuple[str, float] | None = None
    stage: str | None = None  # a later stage, on whose behalf the document is dropped early
    labels: Mapping[str, str] | None = None


Verdict = Keep | Drop


@dataclass(slots=True)
class Dropped:
    """A document with the stage that dropped it, and why."""

    document: Document
    stage: str
    drop: Drop
    duplicate_of: int | None = None


def is_well_formed(verdict: object) -> bool:
    """A reason is a name, never text from the document: it is published unmasked, and labels a metric."""
    if not isinstance(verdict, (Keep, Drop)):
        return False
    try:
        sum((verdict.signals or {}).values(), 0.0 + (verdict.value + verdict.limit if isinstance(verdict, Drop) else 0))
    except TypeError:
        return False
    if verdict.labels and not all(isinstance(label, str) for label in verdict.labels.values()):
        return False
    if isinstance(verdict, Drop):
        return verdict.reason.isidentifier() and isinstance(verdict.detail, str | None)
    return all(isinstance(segment, str) for segment in verdict.segments or ())


def followed_by(first: Verdict, second: Verdict) -> Verdict:
    """The second, with what the first has measured and added."""
    signals = {**(first.signals or {}), **(second.signals or {})}
    both = replace(second, signals=signals, labels={**(first.labels or {}), **(second.labels or {})})
    if isinstance(first, Keep) and isinstance(both, Keep):
        both.metadata = {**(first.metadata or {}), **(both.metadata or {})}
    return both


def apply_verdict(verdict: Verdict, document: Document) -> None:
    if verdict.signals:
        document.signals.update(verdict.signals)
    if verdict.labels:
        document.labels.update(verdict.labels)
    if verdict.language:
        document.language, document.language_score = verdict.language
    if isinstance(verdict, Keep):
        if verdict.segments is not None:
            document.segments, document.html = verdict.segments, None
        if verdict.metadata:
            document.metadata = {**verdict.metadata, **document.metadata}
