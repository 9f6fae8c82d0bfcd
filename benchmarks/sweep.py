"""Times each kind of input through each interface, and each command on a small and a large result.

python -m benchmarks.sweep DATA [SECTION...]     Needs scripts/get-servers and `make peers` to have run.
"""

import json
import shutil
import statistics
import tempfile
import time
from functools import cached_property
from pathlib import Path

import grpc

from benchmarks.measure import ROOT, SAKIN, measure
from benchmarks.mesh import LAYOUTS, Bench, cpu_seconds
from benchmarks.sections import run_sections
from sakin import Document, Pipeline
from sakin.core.batch import Cursor
from sakin.mesh.messages import to_message
from sakin.recipes.resolve import load_recipe
from sakin.sources.batches import SourceReader
from sakin.sources.grouping import group_into_sources
from sakin.sources.inputs import expand_inputs
from sakin.v1.stage_pb2 import ProcessRequest
from tests.mesh.harness import STAGES
from tests.samples import prose, write_jsonl

MOST_IN_MEMORY = 100_000


class Sweep(Bench):
    @cached_property
    def loads(self) -> dict[str, tuple[str, Path]]:
        """Each with its recipe."""
        inputs = self.inputs
        japanese = [text for group in inputs.japanese_texts().values() for text in group]
        code = shutil.copytree(next((ROOT / ".peers/datatrove").glob("lib/*/site-packages")), inputs.scratch / "code")
        (fineweb := inputs.scratch / "fineweb.yaml").write_text(f"extends: fineweb\nlanguage: {{model: {inputs.lid}}}")
        return {
            "pages": ("web", inputs.one_file(1)),
            "fineweb": (str(fineweb), inputs.one_file(1)),
            "5 MB pages": ("web", inputs.large_pages()),
            "small files": ("web", inputs.tiny_pages()),
            "short lines": ("web", inputs.short_lines(500_000)),
            "near copies": ("web", self.copies),
            **{ending: ("web", path) for ending, path in inputs.text_files().items()},
            "japanese": ("japanese", write_jsonl(inputs.scratch / "ja.jsonl", japanese * 10)),
            "multilingual": ("multilingual", inputs.one_file(1)),
            "code": ("code", code),
            "sft": ("sft", inputs.chats()),
            "documents": ("documents", inputs.office_files()),
        }

    @cached_property
    def copies(self) -> Path:
        return self.inputs.near_copies()

    @cached_property
    def one_line(self) -> Path:
        return write_jsonl(self.inputs.scratch / "one.jsonl", [{"text": prose(0), "prompt": "Ｈi", "response": "Hi"}])


def batches(recipe: str, path: Path) -> list[list[Document]]:
    """The first documents, read beforehand."""
    resolved, found = load_recipe(recipe), []
    files = expand_inputs([str(path)], "\0", print, resolved.read.content)
    for source in group_into_sources(files, 0, "text", "id", str):
        for raw in SourceReader(source, resolved, Cursor()):
            if sum(map(len, found)) >= MOST_IN_MEMORY:
                break
            found.append(raw.parsed().documents)
    return found


def report(name: str, seconds: float, records: int, *more: object) -> None:
    print(f"{name:13}{seconds / records * 1000:8.3f} ms  of {records:,}", *more)


def command_line(sweep: Sweep) -> None:
    """CPU for each record through `sakin run`, start-up apart; the largest process; each stage's share."""

    def run(recipe: str, path: Path):
        with tempfile.TemporaryDirectory() as output:
            usage = measure([*SAKIN, "run", path, "-o", output, f"--recipe={recipe}"])
            return usage, json.loads(Path(output, "default/manifest.json").read_text())

    for name, (recipe, path) in sweep.loads.items():
        start_up = min(run(recipe, sweep.one_line)[0].cpu for _ in range(2))
        usage, manifest = run(recipe, path)
        shares = (f"{stage} {cpu / (usage.cpu - start_up):.0%}" for stage, cpu in manifest["cpu_seconds"].items())
        report(name, usage.cpu - start_up, manifest["ledger"]["read"], f"{usage.peak_mb:.0f} MB", *shares)


def python(sweep: Sweep) -> None:
    """CPU for each document through `sakin.Pipeline`."""
    for name, (recipe, path) in sweep.loads.items():
        documents, pipeline = [each for batch in batches(recipe, path) for each in batch], Pipeline(recipe)
        start = time.process_time()
        count = sum(1 for _ in pipeline.judge(documents))
        report(name, time.process_time() - start, count)


def mesh(sweep: Sweep) -> None:
    """The services' CPU for each record: through Kafka in two groups, and through gRPC in one service."""
    with sweep.mesh() as mesh:
        mesh.settings["allow"] += f",{sweep.inputs.lid.parent}"
        services = mesh.start(*LAYOUTS["two groups"])

        def submit(snapshot: str, recipe: str, path: Path) -> None:
            mesh.cli("submit", path, f"--snapshot={snapshot}", f"--recipe={recipe}")
            mesh.wait_for(snapshot, seconds=900)

        for number, (name, (recipe, path)) in enumerate(sweep.loads.items()):
            submit(f"warm{number}", recipe, sweep.one_line)
            before = cpu_seconds(services)
            submit(f"s{number}", recipe, path)
            report(name, cpu_seconds(services) - before, mesh.status(f"s{number}").records_read, "Kafka")
        mesh.close()
        services = mesh.start(STAGES)
        with grpc.insecure_channel(f"127.0.0.1:{services[0].port}", [("grpc.max_receive_message_length", -1)]) as line:
            process = line.unary_unary("/sakin.v1.StageService/Process", ProcessRequest.SerializeToString)
            for number, (name, (recipe, path)) in enumerate(sweep.loads.items()):
                process(ProcessRequest(snapshot=f"warm{number}"))
                read, before = batches(recipe, path), cpu_seconds(services)
                for documents in read:
                    process(ProcessRequest(snapshot=f"warm{number}", documents=map(to_message, documents)))
                report(name, cpu_seconds(services) - before, sum(map(len, read)), "gRPC")


def commands(sweep: Sweep) -> None:
    """Wall seconds on one core: on a result of one page, and on one of a million short documents."""
    inputs = sweep.inputs
    for name, command in (("--help", ["--help"]), ("recipes web", ["recipes", "web"]), ("fetch", ["fetch"])):
        print(f"{name}: {statistics.median(measure([*SAKIN, *command]).wall for _ in range(5)):.2f}")
    for path, wanted in ((inputs.one_page, "<urn:test:https://site.example/>"), (inputs.short_lines(10**6), "999999")):
        output = Path(tempfile.mkdtemp(dir=inputs.scratch))
        result, spec = output / "default", output / "build.yaml"
        spec.write_text("{inputs: {all: default}, passes: {dedup: {}}}")
        for command in (
            ["run", path, "-o", output, *([] if path == inputs.one_page else ["--only=dedup"])],
            ["report", result, "-o", output / "report.html"],
            ["explain", result, "--id", wanted],
            ["compare", result, result],
            ["verify", result],
            ["build", spec, "-o", output / "built"],
            ["erase", result, "--id", wanted],
        ):
            usage = measure([*SAKIN, *command])
            print(f"{command[0]}: {usage.wall:.1f} ({usage.peak_mb:.0f} MB)", end="  ")
        print()


if __name__ == "__main__":
    run_sections(__doc__, [command_line, python, mesh, commands], Sweep)
