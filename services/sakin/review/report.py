"""The report: what the filters did to a snapshot, as one page that needs nothing else."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2
import yaml

from sakin.core import layout
from sakin.core.errors import SnapshotError
from sakin.core.ledger import ERASE
from sakin.core.pipeline import EXTRACT
from sakin.core.recipe import OVERRIDES
from sakin.publish.manifest import Manifest
from sakin.publish.snapshot import Snapshot
from sakin.review.contents import portions_by_label
from sakin.review.histograms import has_other_overrides, histograms, own_languages
from sakin.review.meanings import figure, meaning_of
from sakin.review.rates import rates_by_origin, rates_by_words
from sakin.review.samples import samples_of
from sakin.review.survey import survey_of

_PAGE = Path(__file__).with_name("page")
_MOST_PROBLEMS = 50
_MOST_OVERRIDES = 10


def _characters(manifest: Manifest) -> dict[str, int]:
    """Pages have no text until they are extracted, so the counts before that would mislead."""
    counts, stages = dict(manifest.characters), [step.stage for step in manifest.funnel()]
    if EXTRACT in stages:
        before = stages[: stages.index(EXTRACT)]
        hidden = before if counts.get(EXTRACT, 0) > counts.get(before[-1], 0) else []
        stages = [stage for stage in stages if stage not in hidden]
    counts[ERASE] = counts.get(layout.KEPT, 0)
    return {stage: counts.get(stage, 0) for stage in stages}


def render_report(snapshot: Snapshot, manifest: Manifest, groups: Mapping[str, Sequence[str]] | None = None) -> str:
    """`groups` are word lists, by name."""
    recipe, problems = manifest.recipe, [problem.message for problem in manifest.problems]
    try:
        survey = survey_of(snapshot)
        samples = samples_of(snapshot, survey.parts) if survey else {}
    except SnapshotError as error:
        # A shard that has been taken away must not keep a snapshot from closing.
        survey, samples = None, {}
        problems.insert(0, f"There are no samples or charts: {str(error).removeprefix(snapshot.store.root + '/')}")
    rates = rates_by_origin(survey) if survey else {}
    if survey and groups:
        rates = {"Word list": rates_by_words(snapshot, survey, groups)} | rates
    if len(recipe[OVERRIDES]) > _MOST_OVERRIDES:
        recipe = recipe | {OVERRIDES: f"{len(recipe[OVERRIDES])} of them stand in {layout.MANIFEST}"}
    script = (_PAGE / "report.js").read_text(encoding="utf-8")
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PAGE), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    templates.filters |= {"figure": figure, "meaning": meaning_of, "count": "{:,}".format, "percent": "{:.1%}".format}
    return templates.get_template("report.html").render(
        manifest=manifest,
        funnel=manifest.funnel(),
        characters=_characters(manifest),
        survey=survey,
        samples=samples,
        histograms=list(histograms(snapshot.plan, survey)) if survey else [],
        by_language=[stage for stage in snapshot.plan.rules if own_languages(manifest.recipe, stage)],
        by_other=[stage for stage in snapshot.plan.rules if has_other_overrides(manifest.recipe, stage)],
        rates=rates,
        contents=portions_by_label(snapshot.plan, survey) if survey else {},
        problems=problems[:_MOST_PROBLEMS],
        recipe=yaml.dump(recipe, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True),
        style=(_PAGE / "report.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
