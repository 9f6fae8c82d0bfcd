"""`run`: cleans input files into a snapshot, or carries on where an earlier run stopped."""

import errno
import hashlib
import logging
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

from sakin.core.errors import InputError, SakinError, suggest
from sakin.core.layout import ShardFormat
from sakin.core.ledger import READ, Ledger
from sakin.core.pipeline import Pipeline
from sakin.core.source import InputFile
from sakin.core.verdict import ERROR
from sakin.local.scheduler import Progress, Scheduler
from sakin.local.workspace import Workspace
from sakin.publish.manifest import Manifest
from sakin.publish.plan import Trial, plan_for
from sakin.publish.receipt import Account
from sakin.publish.snapshot import Snapshot, snapshot_store
from sakin.recipes.layers import Assignments
from sakin.recipes.resolve import load_recipe
from sakin.review.finish import finish
from sakin.sources.diagnosis import why_no_documents
from sakin.sources.grouping import group_into_sources, sample_sources, weight_of
from sakin.sources.inputs import expand_inputs
from sakin.sources.listings import snapshot_name
from sakin.stores.lease import exclusive_folder
from sakin.workers.process import available_cores

log = logging.getLogger("sakin")

Address = str | os.PathLike[str]


@dataclass(frozen=True)
class Result:
    location: str  # the snapshot's folder or prefix
    manifest: Manifest  # of the whole snapshot, earlier runs included
    problems: list[str]  # with this run's input; empty if all of it was read and judged

    @property
    def ledger(self) -> Ledger:
        return self.manifest.ledger


def run(
    inputs: Address | Iterable[Address],
    output: Address,
    *,
    recipe: Address = "web",
    snapshot: str | None = None,
    set: Assignments = (),
    only: str | Iterable[str] | None = None,
    limit: int | None = None,
    sample: float | None = None,
    workers: int | None = None,
    format: ShardFormat = "parquet",
    text_field: str = "text",
    id_field: str = "id",
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> Result:
    """The arguments are those of `sakin run`. Raises a SakinError for anything that the user can put right."""
    _check_options(limit, sample, workers, format)
    given = [os.fspath(each) for each in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    name = snapshot or snapshot_name(given)
    store = snapshot_store(os.fspath(output), name)
    resolved = load_recipe(os.fspath(recipe), set, only)
    files = expand_inputs(given, store.root, log.warning, resolved.read.content)
    pipeline = Pipeline(resolved)
    for notice in pipeline.notices:
        log.warning(notice)
    try:
        with exclusive_folder(store) as folder:
            opened = Snapshot(store, plan_for(pipeline, format, _trial(files, limit, sample)))
            _admit(opened, files, pipeline, text_field, id_field)
            workspace = Workspace(folder, opened.plan.token)
            opened.obey_erasures()
            opened.remove_uncommitted()
            if opened.sources.keys() - opened.finished_sources():
                workspace.restore_index(opened)
                Scheduler(pipeline, opened, workspace).run(workers or available_cores(), on_progress)
            return _conclude(opened, name, files)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        advice = "; make room, and the same command carries on" if error.errno in (errno.ENOSPC, errno.EDQUOT) else ""
        raise SakinError(f"cannot write to {store.root}: {cause}{advice}") from error


def _check_options(limit: int | None, sample: float | None, workers: int | None, shard_format: str) -> None:
    for option, count in (("--limit", limit), ("--workers", workers)):
        if count is not None and count < 1:
            raise SakinError(f"{option} must be at least 1, not {count}")
    if sample is not None and not 0 < sample <= 1:
        raise SakinError(f"--sample is a fraction above 0 and at most 1, such as 0.01, not {sample:g}")
    if shard_format not in get_args(ShardFormat):
        raise SakinError(f'there is no --format "{shard_format}"; {suggest(shard_format, get_args(ShardFormat))}')


def _trial(files: Sequence[InputFile], limit: int | None, sample: float | None) -> Trial | None:
    if limit is None and sample is None:
        return None
    digest = hashlib.sha256("".join(file.key for file in files).encode()).hexdigest()
    return Trial(limit=limit, sample=sample, input_files=len(files), input_digest=digest, input_weight=weight_of(files))


def _admit(snapshot: Snapshot, files: list[InputFile], pipeline: Pipeline, text_field: str, id_field: str) -> None:
    fresh, trial = snapshot.reconcile(files, text_field, id_field), snapshot.plan.trial
    snapshot.refuse_unnamed_work()
    if trial and snapshot.sources:
        return  # the files that it left out stay out
    if snapshot.sources:
        log.warning(
            "Continuing the snapshot: %d of these files are in it already, and %d are to be added.",
            len(files) - len(fresh),
            len(fresh),
        )
    sources = group_into_sources(
        fresh, max(snapshot.sources, default=-1) + 1, text_field, id_field, pipeline.masker.mask
    )
    if trial and trial.sample:
        sources = sample_sources(sources, trial.sample, pipeline.recipe.seed)
    if sources:
        snapshot.register(sources)


def _conclude(snapshot: Snapshot, name: str, files: Sequence[InputFile]) -> Result:
    keys = {file.key for file in files}
    own = {number for number, source in snapshot.sources.items() if any(file.key in keys for file in source.files)}
    account = Account().add_all(receipt for receipt in snapshot.receipts if receipt.source in own)
    problems = [problem.message for problem in snapshot.open_problems() if problem.file_key in keys]
    if account.ledger.read == account.ledger.dropped_by(READ):
        error = InputError(
            why_no_documents(account.ledger, problems, sampled=bool(snapshot.plan.trial and snapshot.plan.trial.sample))
        )
        # So that the command, once it is put right, is not refused as a change.
        snapshot.withdraw_latest(own)
        if snapshot.sources:
            finish(snapshot, name)
        raise error
    problems += [
        f"{reasons[ERROR]} documents made the stage {stage} fail; the causes are in the dropped shards"
        for stage, reasons in account.ledger.dropped.items()
        if ERROR in reasons
    ]
    return Result(snapshot.store.root, finish(snapshot, name), problems)
