"""Limits on signals, as data."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sakin.core.verdict import Drop


@dataclass(frozen=True, slots=True)
class Rule:
    """Drops a document whose signal is out of bounds. A bound of None is off."""

    reason: str
    signal: str
    at_least: int | float | None = None
    at_most: int | float | None = None
    setting: str | None = None  # within its stage, where that alone moves the bound


def rules_from(settings: object, reasons: Mapping[str, str]) -> list[Rule]:
    """`reasons` is by setting, in order. `min_x` and `max_x` bound the signal `x`."""
    limits = ((setting, getattr(settings, setting), setting.startswith("min_")) for setting in reasons)
    return bounded(
        Rule(reasons[setting], setting[4:], limit if is_least else None, None if is_least else limit, setting)
        for setting, limit, is_least in limits
    )


def first_broken(rules: Iterable[Rule], signals: Mapping[str, float]) -> Drop | None:
    for rule in rules:
        value = signals[rule.signal]
        if rule.at_least is not None and value < rule.at_least:
            return Drop(rule.reason, value, rule.at_least, signals=signals)
        if rule.at_most is not None and value > rule.at_most:
            return Drop(rule.reason, value, rule.at_most, signals=signals)
    return None


def bounded(rules: Iterable[Rule]) -> list[Rule]:
    return [rule for rule in rules if (rule.at_least, rule.at_most) != (None, None)]
