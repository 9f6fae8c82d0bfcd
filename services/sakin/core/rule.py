"""Limits on signals, as data."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sakin.core.verdict import Drop


@dataclass(frozen=True, slots=True)
class Rule:
    """Drops a document whose signal is out of bounds. A bound of None is off."""

    reason: str
    signal: str
    at_least: float | None = None
    at_most: float | None = None


def rules_from(settings: object, reasons: Mapping[str, str]) -> list[Rule]:
    """`reasons` is by setting, in order. `min_x` and `max_x` bound the signal `x`."""
    return [
        Rule(reason, setting[4:], **{"at_least" if setting.startswith("min_") else "at_most": limit})
        for setting, reason in reasons.items()
        if (limit := getattr(settings, setting)) is not None
    ]


def first_broken(rules: Iterable[Rule], signals: Mapping[str, float]) -> Drop | None:
    for rule in rules:
        value = signals[rule.signal]
        if rule.at_least is not None and value < rule.at_least:
            return Drop(rule.reason, value, rule.at_least, signals=signals)
        if rule.at_most is not None and value > rule.at_most:
            return Drop(rule.reason, value, rule.at_most, signals=signals)
    return None
