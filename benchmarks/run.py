"""Measures sakin beside datatrove and Dolma in one run.

python -m benchmarks.run DATA [SECTION...]
"""

import json
import os
import tempfile
import time
from collections import Counter
from itertools import product
from pathlib import Path
from statistics import median

from benchmarks.inputs import Inputs, read_pages
from benchmarks.measure import peer, sakin_run
from benchmarks.sections import run_sections
from sakin import Document, Dropped, Keep, Pipeline
from sakin.recipes.resolve import load_recipe
from sakin.stages.extract.settings import ExtractSettings
from sakin.stages.extract.stage import ExtractStage
from tests.samples import write_jsonl

TURNS, ENOUGH_SECONDS = 5, 100


def stage(recipe: str, name: str):
    step = next(step for step in load_recipe(recipe).steps if step.name == name)
    return step.stage_class(step.settings)


def peers(inputs: Inputs) -> None:
    """CPU time for each page, from WARC to deduplicated output, on one core."""

    def peer_pipeline(name: str):
        return lambda pages: peer(name, "pipeline", pages, Path(tempfile.mkdtemp(dir=inputs.scratch)), inputs.lid)

    tools = {
        "sakin web": sakin_run,
        "with resiliparse": lambda pages: sakin_run(pages, "--set=extract.extractor=resiliparse"),
        "sakin fineweb": lambda pages: sakin_run(pages, "--recipe=fineweb", f"--set=language.model={inputs.lid}"),
        "Dolma": peer_pipeline("dolma"),
        "datatrove": peer_pipeline("datatrove"),
    }
    # In turns, since the machine's speed drifts. A slow tool's long run evens that out by itself.
    turns = {name: [] for name in tools}
    for _, (name, run) in product(range(TURNS), tools.items()):
        if sum(whole for whole, _ in turns[name]) < ENOUGH_SECONDS:
            turns[name].append((run(inputs.pages).cpu, min(run(inputs.one_page).cpu for _ in range(2))))
    costs, per_page = {}, 1000 / inputs.page_count
    for name, times in turns.items():
        apart = sorted((whole - start_up) * per_page for whole, start_up in times)
        costs[name] = median(apart), median(whole for whole, _ in times) * per_page
        spread = f"{apart[0]:.2f} to {apart[-1]:.2f} in {len(times)} turns"
        print(f"{name:16} {costs[name][0]:6.2f} ms a page ({spread}), {costs[name][1]:6.2f} with start-up")
    for ours, theirs in product(("sakin web", "with resiliparse", "sakin fineweb"), ("Dolma", "datatrove")):
        apart, included = (costs[theirs][at] / costs[ours][at] for at in (0, 1))
        print(f"{ours} is {apart:.1f} times {theirs} ({included:.1f} with start-up)")


def rules(inputs: Inputs) -> None:
    """The quality rules' speed, and fineweb's verdicts against datatrove's, on the same extracted texts."""
    extract = stage("fineweb", "extract")
    verdicts = (extract.judge(page) for page in read_pages(inputs.pages))
    rows = [{"id": f"t{n}", "text": kept.segments[0]} for n, kept in enumerate(verdicts) if isinstance(kept, Keep)]
    texts, answers = inputs.scratch / "texts.jsonl", inputs.scratch / "verdicts.json"
    texts.write_text("".join(json.dumps(row) + "\n" for row in rows))
    peer("datatrove", "verdicts", texts, answers, inputs.lid)
    theirs = json.loads(answers.read_text())

    quality, documents = stage("fineweb", "quality"), [Document(row["text"]) for row in rows]
    start = time.process_time()
    quality.process(documents)
    ours, datatrove = ((seconds / len(rows) * 1000) for seconds in (time.process_time() - start, theirs["seconds"]))
    print(f"quality rules: {ours:.3f} ms a text against {datatrove:.1f}, {datatrove / ours:.0f} times datatrove")

    pipeline = Pipeline("fineweb", set={"language.model": inputs.lid}, only="language,normalize,quality")
    kept = {document.id for document in pipeline.clean(rows)}
    kept_by_them = {name for name, reason in theirs["reasons"].items() if not reason and theirs["english"][name]}
    print(f"keep or drop agrees on {1 - len(kept ^ kept_by_them) / len(rows):.2%} of {len(rows)} texts;", end=" ")
    print(f"only sakin keeps {len(kept - kept_by_them)}, only datatrove {len(kept_by_them - kept)}")


def japanese(inputs: Inputs) -> None:
    """The japanese recipe beside a HojiChar chain with the same steps, in memory."""
    texts = [(kind, text) for kind, group in inputs.japanese_texts().items() for text in group]
    path, answers = (
        write_jsonl(inputs.scratch / "japanese.jsonl", [text for _, text in texts]),
        inputs.scratch / "hojichar",
    )
    # Each takes under a second, so the best of several turns counts.
    seconds = their_seconds = float("inf")
    for _ in range(5):
        peer("hojichar", "verdicts", path, answers, inputs.lid)
        theirs, pipeline, start = json.loads(answers.read_text()), Pipeline("japanese"), time.process_time()
        outcomes = list(pipeline.judge(text for _, text in texts))
        seconds, their_seconds = min(seconds, time.process_time() - start), min(their_seconds, theirs["seconds"])
    ours = [each.drop.reason if isinstance(each, Dropped) else None for each in outcomes]
    print(f"{seconds / len(texts) * 1000:.3f} ms a text, {their_seconds / seconds:.1f} times HojiChar")
    pairs = Counter(
        (kind, mine or "kept", other or "kept")
        for (kind, _), mine, other in zip(texts, ours, theirs["reasons"], strict=True)
    )
    for (kind, mine, other), count in sorted(pairs.items()):
        print(f"{count:5} {kind:11} sakin: {mine:24} HojiChar: {other}")


def early_drops(inputs: Inputs) -> None:
    """What is lost by dropping pages for their language before they are extracted."""
    for name, settings in (("web", {}), ("German", {"language.keep": "de", "quality.enabled": False})):
        early, late = (
            list(Pipeline(set=settings | {"language.drop_early": on}).judge(read_pages(inputs.pages)))
            for on in (True, False)
        )
        gone = [isinstance(page, Dropped) and page.drop.detail == "before extraction" for page in early]
        lost = [was_dropped for was_dropped, page in zip(gone, late, strict=True) if isinstance(page, Document)]
        print(f"{name}: {sum(gone)} of {len(gone)} dropped early; {sum(lost)} of the {len(lost)} kept otherwise")


def large_pages(inputs: Inputs) -> None:
    """Extraction time on hostile pages, with the limits lifted."""
    extract = ExtractStage(ExtractSettings(max_tags=10**7, max_depth=10**7))
    for name, unit, counts in (
        ("nested tags", "<div>a", (10**4, 10**5)),
        ("table rows", "<tr><td>1<td>2", (10**5, 10**6)),
    ):
        for count in counts:
            page, start = Document(html="<table>" + unit * count), time.process_time()
            extract.judge(page)
            print(f"{count:,} {name}: {time.process_time() - start:.2f} s")


def scaling(inputs: Inputs) -> None:
    """Wall time on two cores against one, start-up included, and the largest process's memory."""
    print(f"one file, the pages once: {sakin_run(inputs.one_file(1)).peak_mb:.0f} MB")
    for name, source in (("one file", inputs.one_file(10)), ("a file a page", inputs.small_files(10))):
        os.sync()  # or writing the input out would slow the first run
        one, two = (sakin_run(source, cores=cores) for cores in (1, 2))
        speed_up = f"{one.wall:.1f} s on one core, {two.wall:.1f} s on two, {one.wall / two.wall:.2f} times"
        print(f"{name}, ten times the pages: {speed_up}; {max(one.peak_mb, two.peak_mb):.0f} MB")


def block_list(inputs: Inputs) -> None:
    """What a list of five million domains adds to a one-page run."""
    domains = inputs.scratch / "domains"
    with domains.open("w") as file:
        file.writelines(f"site{number * 7919:x}.example\n" for number in range(5_000_000))
    without = sakin_run(inputs.one_page)
    for name in ("the first time", "afterwards"):
        usage = sakin_run(inputs.one_page, f"--set=url.block_lists={domains}")
        print(f"{name}: {usage.wall - without.wall:+.2f} s, {usage.peak_mb - without.peak_mb:+.0f} MB")
    more = sakin_run(inputs.pages, f"--set=url.block_lists={domains}").peak_mb - sakin_run(inputs.pages).peak_mb
    print(f"after looking up every page: {more:+.0f} MB, shared by the workers")


if __name__ == "__main__":
    run_sections(__doc__, [peers, rules, japanese, early_drops, large_pages, scaling, block_list])
