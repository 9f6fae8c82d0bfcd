"""Has a stage judge documents: waits out outages, and finds the document that makes it fail."""

import logging
import time
from collections.abc import Callable, Sequence
from typing import Any

from sakin.core.document import Document
from sakin.core.errors import Misconfigured, Unavailable
from sakin.core.progress import reporting_to
from sakin.core.stage import Stage
from sakin.core.verdict import ERROR, Drop, Verdict, is_well_formed

log = logging.getLogger("sakin")

_OUTAGE_SECONDS = 600
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 15


def verdicts_of(stage: Stage[Any], documents: Sequence[Document], heartbeat: Callable[[], None]) -> list[Verdict]:
    """A document becomes an error drop only after it has failed twice alone."""
    for _ in range(1 if len(documents) > 1 else 2):
        try:
            return _wait_out_outages(stage, documents, heartbeat)
        except Unavailable:
            raise
        except Exception as error:
            detail = f"{type(error).__name__}: {error}"
    if len(documents) == 1:
        return [Drop(ERROR, detail=detail)]
    return [verdicts_of(stage, [document], heartbeat)[0] for document in documents]


def _wait_out_outages(stage: Stage[Any], documents: Sequence[Document], heartbeat: Callable[[], None]) -> list[Verdict]:
    deadline, pause = time.monotonic() + _OUTAGE_SECONDS, _FIRST_PAUSE
    while True:
        heartbeat()
        try:
            with reporting_to(heartbeat):
                verdicts = stage.process(documents)
        except Unavailable as outage:
            if isinstance(outage, Misconfigured) or time.monotonic() > deadline:
                raise
            if pause == _FIRST_PAUSE:
                log.warning(
                    "%s; trying again for up to %d minutes",
                    stage.masker_for(documents[0]).mask(str(outage)),
                    _OUTAGE_SECONDS // 60,
                )
            heartbeat()
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
            continue
        if len(verdicts) != len(documents) or not all(map(is_well_formed, verdicts)):
            raise TypeError("each document needs a Keep or a Drop, with numbers as its figures and a reason_like_this")
        return verdicts
