"""What a snapshot is made of, by each label such as the topic."""

from typing import NamedTuple

import numpy as np

from sakin.core.document import QUALITY_SCORE
from sakin.publish.plan import Plan
from sakin.review.survey import Survey

_MOST_VALUES = 50


class Portion(NamedTuple):
    value: str
    kept: int
    share: float  # of the kept documents that have the label
    dropped_share: float  # of the documents with this value
    quality: float | None  # the median of those that are kept


def portions_by_label(plan: Plan, survey: Survey) -> dict[str, list[Portion]]:
    is_kept, portions = survey.names("stage") == "", {}
    scores = survey.numbers(QUALITY_SCORE) if QUALITY_SCORE in plan.signals else np.full(len(is_kept), np.nan)
    for label in plan.labels:
        values = survey.names(label)
        names, counts = np.unique(values[values != ""], return_counts=True)
        total, found = max(int((is_kept & (values != "")).sum()), 1), []
        for at in np.argsort(-counts, kind="stable")[:_MOST_VALUES]:
            kept = scores[is_kept & (values == names[at])]
            quality = float(np.nanmedian(kept)) if np.isfinite(kept).any() else None
            size = len(kept)
            found.append(Portion(names[at], round(size * survey.weight), size / total, 1 - size / counts[at], quality))
        if found:
            portions[label] = sorted(found, key=lambda portion: -portion.kept)
    return portions
