"""The report: a snapshot's funnel as one page that needs nothing else."""

from html import escape

import yaml

from sakin.core.funnel import FunnelStep
from sakin.publish.manifest import Manifest

_STYLE = """
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 52rem; margin: 2rem auto; padding: 0 1rem }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; text-align: right }
th:first-child, td:first-child { text-align: left }
.stage { border-top: 1px solid #8886; font-weight: 600 }
.reason td:first-child { padding-left: 2rem }
progress { width: 100%; accent-color: goldenrod }
pre, li { overflow-wrap: anywhere; white-space: pre-wrap }
"""


def _step_rows(step: FunnelStep, read: int) -> str:
    def cells(name: str, count: int) -> str:
        return f"<td>{escape(name)}<td>{count:,}<td>{count / max(step.entered, 1):.1%}"

    left = step.entered - step.dropped
    stage = f'<tr class="stage">{cells(step.stage, step.dropped)}<td>{left:,}'
    bar = f'<td><progress max="{read}" value="{left}"></progress>'
    reasons = (f'<tr class="reason">{cells(reason, count)}' for reason, count in step.reasons.items())
    return "\n".join([stage + bar, *reasons])


def render_report(manifest: Manifest) -> str:
    ledger = manifest.ledger
    steps = "\n".join(_step_rows(step, ledger.read) for step in manifest.funnel())
    problems = "".join(f"<li>{escape(problem.message)}" for problem in manifest.problems)
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{escape(manifest.snapshot)} - sakin</title>
<style>{_STYLE}</style>
<h1>{escape(manifest.snapshot)}</h1>
<p>{ledger.read:,} records read, {ledger.kept:,} kept, {ledger.total_dropped:,} dropped.
<table>
<tr><th>Stage and reason<th>Dropped<th>Of its input<th>Left<th>
{steps}
</table>
{f"<h2>Problems</h2><ul>{problems}</ul>" if problems else ""}
<h2>Recipe</h2>
<pre>{escape(yaml.safe_dump(manifest.recipe, sort_keys=False, allow_unicode=True))}</pre>
</html>
"""
