"""Adds up a build's ledgers, and its mix as planned and as realised."""

from collections.abc import Sequence
from typing import Any

from sakin.build import assembly
from sakin.build.allocation import Allotment
from sakin.build.manifest import Portion
from sakin.build.spec import Spec
from sakin.core.layout import HOLDOUT
from sakin.core.ledger import Ledger


def ledgers_of(spec: Spec, figures: Sequence[dict[str, Any]]) -> tuple[dict[str, Ledger], Ledger]:
    inputs, whole = {name: Ledger() for name in spec.inputs}, Ledger()
    for each in figures:
        ledger = Ledger(read=each["read"], kept=each["read"] - sum(count for *_, count in each["dropped"]))
        for stage, reason, count in each["dropped"]:
            ledger.count_drop(stage, reason, count)
        inputs[each["source"]].add(ledger)
        whole.add(ledger)
    order = ["read", *type(spec.passes).model_fields, HOLDOUT, assembly.MIX]
    whole.dropped = {stage: whole.dropped[stage] for stage in sorted(whole.dropped, key=order.index)}
    return inputs, whole


def portions_of(allotments: Sequence[Allotment], given: dict[tuple[str, str], int] | None = None) -> list[Portion]:
    portions = []
    for phase, group, available, tokens, share in allotments:
        portions.append(Portion(phase=phase, group=group, available=available, planned=tokens, planned_share=share))
        if given is not None:
            portions[-1].tokens = given.get((phase, group), 0)
            portions[-1].share = given.get((phase, group), 0) / max(
                sum(given[key] for key in given if key[0] == phase), 1
            )
    return portions
