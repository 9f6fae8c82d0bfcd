"""Each signal's distribution, and how many documents other limits would move."""

from collections.abc import Iterator, Mapping, Sequence
from math import floor, log10
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sakin.core.override import LANGUAGE_KEY
from sakin.core.recipe import OVERRIDES, WHEN
from sakin.core.rule import Rule
from sakin.publish.plan import Plan
from sakin.review.survey import Survey

Numbers = NDArray[np.float64]

_BINS = 48
_TAIL, _FINEST, _LARGEST = 0.005, 1e-6, 1e100
_HIGHEST = {
    "_share": 1,
    "min_score": 1,
    "quality_score": 1,
    "adult_score": 1,
    "_fit": 1,
    "_percentile": 100,
}  # that a setting takes, by its ending
_FAR = 5  # times the data's range: a limit beyond that is not drawn


class Slider(NamedTuple):
    setting: str
    limits: list[float]
    moved: list[int]  # at each limit: above 0 spared, below 0 lost
    start: int


class Histogram(NamedTuple):
    stage: str | None
    signal: str
    rule: Rule | None
    edges: list[float]
    kept: list[int]
    dropped: list[int]
    slider: Slider | None = None

    @property
    def bounds(self) -> list[float]:
        return [each for each in (self.rule.at_least, self.rule.at_most) if each is not None] if self.rule else []


def _edges(values: Numbers, bounds: Sequence[float]) -> Numbers:
    low, high = np.quantile(values, [_TAIL, 1 - _TAIL])
    near = [bound for bound in bounds if abs(bound) <= _FAR * max(high, -low, 1)]
    room = [low, high, *(bound * factor for bound in near for factor in (0.8, 1.25))]
    low, high = min(room), max(room)
    rough = max(high - low or abs(high) or 1, abs(high) * _FINEST, 1 / _LARGEST) / _BINS
    power = 10.0 ** floor(log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    # Counts have limits that are whole numbers.
    step = max(step, 1) if all(isinstance(bound, int) for bound in bounds) and not (values % 1).any() else step
    return np.array([float(f"{at * step:.12g}") for at in range(floor(low / step), floor(high / step) + 2)])


def _breaks(rule: Rule, values: Numbers) -> NDArray[np.bool_]:
    low, high = -np.inf if rule.at_least is None else rule.at_least, np.inf if rule.at_most is None else rule.at_most
    return (values < low) | (values > high)


def own_languages(recipe: Mapping[str, Any], stage: str) -> set[str]:
    """Those for which the stage has other settings."""
    overrides = (each for each in recipe[OVERRIDES].values() if stage in each)
    return {language for each in overrides for language in each[WHEN].get(LANGUAGE_KEY, ())}


def has_other_overrides(recipe: Mapping[str, Any], stage: str) -> bool:
    return any(stage in each and LANGUAGE_KEY not in each[WHEN] for each in recipe[OVERRIDES].values())


def histograms(plan: Plan, survey: Survey) -> Iterator[Histogram]:
    stages, reasons, languages = survey.names("stage"), survey.names("reason"), survey.names("language")
    is_kept, judged = stages == "", survey.numbers("value")

    def histogram(stage: str | None, signal: str, rule: Rule | None, usual: NDArray[np.bool_]) -> Histogram | None:
        values, shown = survey.numbers(signal), Histogram(stage, signal, rule, [], [], [])
        if not (measured := usual & (np.abs(values) < _LARGEST)).any():
            return None
        edges = _edges(values[measured], shown.bounds)
        values = values.clip(edges[0], edges[-1])
        kept, dropped = (np.histogram(values[measured & side], edges)[0].tolist() for side in (is_kept, ~is_kept))
        return shown._replace(edges=edges.tolist(), kept=kept, dropped=dropped)

    for stage, rules in plan.rules.items():
        own = own_languages(plan.recipe, stage)
        usual = np.fromiter((language not in own for language in languages), np.bool_, len(languages))
        broken = [_breaks(rule, survey.numbers(rule.signal)) for rule in rules]
        offences, here = np.sum(broken, axis=0), usual & (stages == stage)
        for rule, breaks in zip(rules, broken, strict=True):
            shown = histogram(stage, rule.signal, rule, usual)
            if shown and rule.setting:
                alone = judged[here & (offences == breaks) & (reasons == rule.reason)]
                passed = survey.numbers(rule.signal)[usual & is_kept & ~breaks]
                shown = shown._replace(slider=_slider(shown, f"{stage}.{rule.setting}", passed, alone, survey.weight))
            yield from filter(None, [shown])
    drawn = {rule.signal for rules in plan.rules.values() for rule in rules}
    rest = (histogram(None, signal, None, np.full(len(stages), True)) for signal in plan.signals if signal not in drawn)
    yield from filter(None, rest)


def _slider(shown: Histogram, setting: str, passed: Numbers, alone: Numbers, weight: float) -> Slider:
    """`passed` are the kept documents' values, and `alone` those of the documents that fail only this rule."""
    (now,), is_least = shown.bounds, bool(shown.rule and shown.rule.at_least is not None)
    most = next((most for ending, most in _HIGHEST.items() if setting.endswith(ending)), np.inf)
    limits = sorted({now, *(edge for edge in shown.edges if edge <= most)})
    sign = -1 if is_least else 1  # so that beyond a limit is always above it
    passed, alone, at = np.sort(sign * passed[np.isfinite(passed)]), np.sort(sign * alone), sign * np.array(limits)
    moved = np.searchsorted(alone, at, "right") - (len(passed) - np.searchsorted(passed, at, "right"))
    return Slider(setting, limits, np.rint(moved * weight).astype(int).tolist(), limits.index(now))
