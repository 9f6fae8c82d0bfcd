"""The mix's arithmetic: how many tokens each group gives to each phase."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from sakin.build.spec import TOKENS_A_PARAMETER, Blend, Mix, Phase, Quota
from sakin.core.errors import RecipeError, suggest
from sakin.core.languages import canonical_language

OTHERS = "*"
ONLY_PHASE = "main"

T = TypeVar("T")

_HALVINGS = 200
_SLACK = 1e-9


class Allotment(NamedTuple):
    phase: str
    group: str
    available: int
    tokens: int
    share: float  # of its phase


def _by_group(given: Mapping[str, T], groups: Mapping[str, int], mix: Mix, setting: str) -> dict[str, T]:
    named = {canonical_language(name) if mix.by == "language" else name: value for name, value in given.items()}
    if unknown := sorted(named.keys() - groups.keys() - {OTHERS}):
        raise RecipeError(f'mix.{setting}: no document has the {mix.by} "{unknown[0]}"; {suggest(unknown[0], groups)}')
    return named


def _weights(blend: Blend, available: Mapping[str, int], mix: Mix) -> dict[str, float]:
    if blend.weights is None:
        return {
            group: size ** (1 if blend.alpha is None else blend.alpha) if size else 0
            for group, size in available.items()
        }
    named = _by_group(blend.weights, available, mix, "weights")
    others = {group: size for group, size in available.items() if group not in named and size}
    quotas = _by_group(blend.quotas or mix.quotas or {}, available, mix, "quotas")
    assured = {group for group, quota in quotas.items() if quota.min or quota.max == 0}
    if OTHERS not in named and (forgotten := sorted(others.keys() - assured)):
        raise RecipeError(f'mix.weights: "{forgotten[0]}" has none; give it one, or "{OTHERS}" one for all the others')
    shared = {group: named.get(OTHERS, 0) * size / sum(others.values()) for group, size in others.items()}
    return {group: named.get(group, shared.get(group, 0)) for group in available}


def _fill(
    budget: float, weights: Mapping[str, float], low: Mapping[str, float], high: Mapping[str, float]
) -> dict[str, float]:
    """In proportion to the weights, as far as each group's bounds allow."""

    def taken(level: float) -> dict[str, float]:
        return {group: min(max(level * weight, low[group]), high[group]) for group, weight in weights.items()}

    below, above = 0.0, budget / min((weight for weight in weights.values() if weight), default=1)
    for _ in range(_HALVINGS):
        middle = (below + above) / 2
        below, above = (middle, above) if sum(taken(middle).values()) < budget else (below, middle)
    return taken(above)


def _phase(
    phase: Phase, budget: float, available: Mapping[str, int], left: Mapping[str, float], mix: Mix
) -> dict[str, float]:
    blend = phase if phase.weights is not None or phase.alpha is not None else mix
    weights = _weights(blend.model_copy(update={"quotas": phase.quotas}), available, mix)
    quotas = _by_group(phase.quotas or mix.quotas or {}, available, mix, "quotas")

    def tokens(amount: float) -> float:
        return amount * budget if amount <= 1 else amount * (1 if phase.quotas else phase.share)

    bounds = {group: quotas.get(group) or quotas.get(OTHERS) or Quota() for group in available}
    low = {group: tokens(quota.min) for group, quota in bounds.items()}
    high = {group: budget if quota.max is None else tokens(quota.max) for group, quota in bounds.items()}
    wanted, capped = _fill(budget, weights, low, high), {group: min(high[group], left[group]) for group in available}
    for group, amount in (wanted if mix.excess == "refuse" else low).items():
        if amount > left[group] * (1 + _SLACK):
            epochs = mix.max_epochs + (amount - left[group]) / max(available[group], 1)
            raise RecipeError(
                f'mix: "{group}" would give {amount:,.0f} tokens to {phase.name} but has {available[group]:,}: '
                f"{epochs:.3g} epochs, above max_epochs ({mix.max_epochs:g})"
            )
    given = _fill(budget, weights, low, capped)
    if abs((total := sum(given.values())) - budget) > 1 + _SLACK * budget:
        raise RecipeError(
            f"mix: {phase.name} needs {budget:,.0f} tokens, but within the quotas and max_epochs ({mix.max_epochs:g}) "
            f"its groups give {total:,.0f}"
        )
    return given


def allocate(mix: Mix, available: Mapping[str, int]) -> list[Allotment]:
    budget = mix.tokens or TOKENS_A_PARAMETER * (mix.parameters or 0)
    phases = mix.phases or [Phase(name=ONLY_PHASE, share=1)]
    # Without a budget, as many tokens as the groups that are wanted have.
    unwanted = {
        group for group, weight in _weights(mix, available, mix).items() if not (weight or mix.quotas or mix.phases)
    }
    budget = budget or sum(size for group, size in available.items() if group not in unwanted)
    if not budget:
        raise RecipeError("mix.weights: no group that has documents has a weight above 0")
    left = {group: mix.max_epochs * size for group, size in available.items()}
    allotments: list[Allotment] = []
    # The last first, so that the bulk cannot use up the epochs of what annealing is to raise.
    for phase in reversed(phases):
        given = _phase(phase, phase.share * budget, available, left, mix)
        left = {group: max(left[group] - given[group], 0) for group in available}
        shares = {group: given[group] / max(phase.share * budget, 1) for group in available}
        allotments[:0] = [
            Allotment(phase.name, each, available[each], round(given[each]), shares[each]) for each in available
        ]
    return allotments
