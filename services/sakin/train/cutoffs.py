"""Calibrates perplexity on a sample: each language's percentiles, in the form of CCNet's cutoff.csv."""

import csv
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from sakin.core.document import Document
from sakin.core.errors import InputError, SakinError
from sakin.scorers.perplexity import PERCENTILES
from sakin.stores.objects import replacing

SIGNAL = "perplexity"

_FEWEST_DOCUMENTS = 30


def calibrate(scored: Iterable[Document], languages: list[str], output: Path) -> dict[str, list[float]]:
    """Returns each language's perplexities."""
    found: dict[str, list[float]] = {language: [] for language in languages}
    for document in scored:
        if document.language in found:
            found[document.language].append(document.signals[SIGNAL])
    for language, values in found.items():
        if len(values) < _FEWEST_DOCUMENTS:
            raise InputError(f"the sample has {len(values)} documents in {language}; {_FEWEST_DOCUMENTS} are the least")
    columns = [np.percentile(values, range(PERCENTILES)).round(3).tolist() for values in found.values()]
    try:
        with replacing(output) as temporary, temporary.open("w", newline="") as file:
            csv.writer(file).writerows([["", *found], *zip(range(PERCENTILES), *columns, strict=True)])
    except OSError as error:
        raise SakinError(f"cannot write {output}: {error.strerror}") from None
    return found
