"""`build_dataset`: runs a spec's steps in order, or carries on where an earlier build stopped."""

import hashlib
import logging
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import orjson

from sakin.build import assembly, schedule
from sakin.build.accounts import ledgers_of, portions_of
from sakin.build.allocation import Allotment, allocate
from sakin.build.corpus import Chunk, Corpus, Workplace
from sakin.build.encoding import Vocabulary, encode
from sakin.build.loading import LOADED, NO_GROUP, Unit, find_units, load
from sakin.build.manifest import BuildManifest, BuildPlan, Portion, render_card
from sakin.build.passes import anonymity, duplicates, repeats, selection, semantic, upsampling
from sakin.build.preparation import Preparation, hold_to_plan, shown
from sakin.build.spec import CUTTING_PASSES, SOURCE, Mix, Spec, load_spec
from sakin.build.splits import split
from sakin.build.steps import Steps, process_pool, ray_cluster
from sakin.core import layout
from sakin.core.errors import InputError, RecipeError, SakinError
from sakin.core.layout import HOLDOUT
from sakin.recipes.layers import Assignments
from sakin.stores.lease import exclusive_folder
from sakin.stores.objects import ObjectStore, open_store
from sakin.workers.process import available_cores

log = logging.getLogger("sakin")

_NOTABLE_MISS = 0.005
_BEGUN = f"{layout.STATE}/work"
_LIBRARIES = ("sakin", "duckdb", "numpy", "numba", "pyarrow", "tokenizers", "sentencepiece")


@dataclass(frozen=True)
class Built:
    location: str
    manifest: BuildManifest


class _Build:
    def __init__(self, spec: Spec, output: str) -> None:
        self.spec, self.units = spec, find_units(spec, output)
        self.preparation = Preparation(spec, self.units)
        self.problems: list[str] = []
        for notice in self.preparation.notices:
            log.warning(notice)

    @contextmanager
    def corpus(self, folder: Path, workers: int | None) -> Iterator[tuple[Corpus, Vocabulary | None]]:
        """Loaded, through its passes, tokenised and split."""
        spec, work, cores = self.spec, Workplace(folder, self.spec.memory_mb), workers or available_cores()
        with ray_cluster(spec.ray, cores) if spec.ray else process_pool(cores) as engine:
            steps, vocabulary = Steps(folder, engine), self.preparation.vocabulary(folder)
            loaded = steps.map("load", load, self.units, spec, work)
            files = [file for each in loaded for file in each["files"]]
            self.problems = [problem for each in loaded for problem in each["problems"]]
            filled = {unit.input for unit, each in zip(self.units, loaded, strict=True) if each["documents"]}
            if empty := [name for name, each in spec.inputs.items() if each.path and name not in filled]:
                cause = f": {self.problems[0]}" if self.problems and not filled else "; check its path and text_field"
                raise InputError(f"inputs.{empty[0]} has no documents{cause}")
            corpus = Corpus(
                steps, work, [Chunk(work, number, file, LOADED) for number, file in enumerate(files)], spec.seed
            )
            _run_passes(corpus, spec)
            ranked = sum(steps.map("tokenise", encode, corpus.chunks, spec, vocabulary))
            if spec.ordering.signal and not ranked:
                raise InputError(f'order: no document has a signal or numeric field "{spec.ordering.signal}"')
            if spec.holdout:
                split(corpus, spec)
            yield corpus, vocabulary

    def allotments(self, corpus: Corpus | None) -> list[Allotment]:
        spec, mix = self.spec, self.spec.mix or Mix()
        found = corpus.steps.once("count", schedule.available_tokens, corpus.work, spec) if corpus else {}
        declared = {name: each.tokens or 0 for name, each in spec.inputs.items()} if mix.by == SOURCE else {}
        if not any((declared | found).values()):
            raise InputError("no document is left to train on")
        if mix.by != SOURCE and found.keys() == {NO_GROUP}:
            raise InputError(f'mix.by: no document has a field "{mix.by}"')
        return allocate(mix, declared | found)

    def publish(
        self, corpus: Corpus, vocabulary: Vocabulary | None, store: ObjectStore, plan: BuildPlan
    ) -> BuildManifest:
        spec, steps, allotments = self.spec, corpus.steps, self.allotments(corpus)
        phases = list(dict.fromkeys(each.phase for each in allotments))
        made = steps.once("schedule", schedule.make_schedule, corpus.work, spec, allotments)
        if all(phase == schedule.HELD_OUT for phase, *_ in made["shards"]):
            raise RecipeError("mix: the budget is too small for a single document")
        shards = _name_shards(made["shards"], phases)
        scattered = steps.map("scatter", assembly.scatter, corpus.chunks, spec, shards, store.root)
        written = steps.map("write", assembly.write_shard, shards, corpus.work, spec, vocabulary, store.root)
        if spec.output.format == "megatron":
            _write_blends(store, shards)
        given = {(phase, group): size for phase, group, size in made["given"]}
        inputs, ledger = ledgers_of(spec, scattered)
        mix = portions_of(
            allotments, {(phases[phase], group): size for (phase, group), size in given.items() if phase >= 0}
        )
        misses = [
            f'"{each.group}" has {each.share:.1%} of {each.phase}, not {each.planned_share:.1%}: documents are whole.'
            for each in mix
            if abs((each.share or 0) - each.planned_share) > _NOTABLE_MISS
        ]
        for miss in misses:
            log.warning(miss)
        return BuildManifest(
            **dict(plan),
            libraries={library: version(library) for library in _LIBRARIES},
            snapshots={shown(location): about for location, about in self.preparation.snapshots.items()},
            tokenizer=vocabulary
            and {"size": vocabulary.size, "dtype": vocabulary.dtype.name, "eos": vocabulary.eos, "bos": vocabulary.bos},
            notices=[*self.preparation.notices, *misses],
            problems=self.problems,
            ledger=ledger,
            inputs=inputs,
            edits=corpus.edits,
            mix=mix,
            holdout={group: size for (phase, group), size in given.items() if phase == schedule.HELD_OUT},
            shards=[
                *(file for files in written for file in files),
                *(each["file"] for each in scattered if "file" in each),
            ],
        )


def _run_passes(corpus: Corpus, spec: Spec) -> None:
    passes = spec.passes
    for number, settings in enumerate(passes.select):
        selection.select(corpus, number, settings, spec.signals().index(settings.signal))
    if passes.dedup:
        duplicates.deduplicate(corpus, passes.dedup)
    if passes.semantic:
        semantic.deduplicate_by_meaning(corpus, passes.semantic)
    for name in CUTTING_PASSES:
        if getattr(passes, name):
            repeats.cut_repeats(corpus, name, getattr(passes, name))
    if passes.anonymity:
        anonymity.anonymise(corpus, passes.anonymity)
    if passes.upsample:
        upsampling.upsample(corpus, passes.upsample, spec.signals().index(passes.upsample.signal))


def _name_shards(rows: Sequence[Sequence[int]], phases: Sequence[str]) -> list[assembly.PlannedShard]:
    """Their names sort in the order of training."""
    prefixes = {
        number: f"{layout.TRAIN}/{number:02}-{name}-" if phases[1:] else f"{layout.TRAIN}/"
        for number, name in enumerate(phases)
    }
    prefixes[schedule.HELD_OUT] = f"{HOLDOUT}/"
    return [
        assembly.PlannedShard(number, phase, within, f"{prefixes[phase]}{within:05}", size)
        for number, (phase, within, _, size) in enumerate(rows)
    ]


def _write_blends(store: ObjectStore, shards: Sequence[assembly.PlannedShard]) -> None:
    """One for each phase, since Megatron shuffles all that one list names."""
    for prefix in dict.fromkeys(shard.name.rstrip("0123456789") for shard in shards):
        lines = (f"{shard.size} {shard.name}\n" for shard in shards if shard.name.rstrip("0123456789") == prefix)
        store.write(f"{prefix}blend.txt", "".join(lines).encode())


def _leave_a_note(units: Sequence[Unit], location: str) -> None:
    """So that `sakin erase` on a snapshot can name this build. A snapshot may be read-only."""
    key = f"{layout.BUILDS}/{hashlib.sha256(os.fsencode(location)).hexdigest()[:16]}.json"
    for snapshot in {unit.snapshot for unit in units if unit.snapshot}:
        with suppress(OSError, SakinError):
            open_store(snapshot).write(key, orjson.dumps({"location": location}))


def plan_dataset(spec: str | os.PathLike[str], *, set: Assignments = (), workers: int | None = None) -> list[Portion]:
    """The mix that a build would have. Inputs with a path are read and counted, in a temporary folder."""
    job = _Build(load_spec(Path(spec), set), "\0")
    if not job.units:
        return portions_of(job.allotments(None))
    if job.spec.work:
        Path(job.spec.work).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=job.spec.work) as folder, job.corpus(Path(folder), workers) as (corpus, _):
        return portions_of(job.allotments(corpus))


def build_dataset(
    spec: str | os.PathLike[str], output: str | os.PathLike[str], *, set: Assignments = (), workers: int | None = None
) -> Built:
    """The arguments are those of `sakin build`."""
    store, settings = open_store(os.fspath(output)), load_spec(Path(spec), set)
    if sizes_only := [name for name, each in settings.inputs.items() if not each.path]:
        raise RecipeError(f"inputs.{sizes_only[0]} has a size but no path, which serves only --plan")
    job = _Build(settings, store.root)
    plan = job.preparation.plan()
    try:
        with exclusive_folder(store) as own_folder:
            hold_to_plan(store, plan)
            digest = hashlib.sha256(f"{store.root}{plan.model_dump_json()}".encode()).hexdigest()[:16]
            folder = Path(settings.work or own_folder).resolve() / f"build-{digest}"
            if store.read(layout.SUCCESS) is None:
                _carry_out(job, store, plan, folder, workers)
            shutil.rmtree(folder, ignore_errors=True)
            return Built(store.root, BuildManifest.model_validate_json(store.read(layout.MANIFEST) or b""))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise SakinError(f"cannot write to {store.root}: {cause}; the same command carries on") from error


def _carry_out(job: _Build, store: ObjectStore, plan: BuildPlan, folder: Path, workers: int | None) -> None:
    # Work from an output that has since been deleted would stand for shards that are gone.
    if store.read(_BEGUN) != (begun := str(folder).encode()) or not folder.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700, parents=True)
        store.write(_BEGUN, begun)
    _leave_a_note(job.units, store.root)
    try:
        with job.corpus(folder, workers) as (corpus, vocabulary):
            manifest = job.publish(corpus, vocabulary, store, plan)
    except (RecipeError, InputError):
        # Found before any shard was written, so the mended spec may use this output.
        shutil.rmtree(folder)
        for key in (_BEGUN, layout.PLAN):
            store.delete(key)
        raise
    store.write(layout.MANIFEST, manifest.model_dump_json(indent=2).encode())
    store.write(layout.CARD, render_card(manifest).encode())
    store.write(layout.SUCCESS, b"")
    store.delete(_BEGUN)
