"""Follows the README and the manual literally, in a folder that has the files which they speak of."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow.parquet
import pytest
import typer
import yaml

from sakin.build.spec import Mix, load_spec
from sakin.cli.main import app
from sakin.recipes.resolve import load_recipe
from tests.samples import EXAMPLES, cli, gzip_members, prose, responses, write_jsonl

ROOT = EXAMPLES.parent
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
# These need servers or models, and have tests of their own. Here their options are only parsed.
ELSEWHERE = re.compile(r"sakin (up|submit|ablate|train perplexity)|presidio|vote\.yaml")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGES[page].read_text())


def commands(page):
    """Those in blocks, and the whole ones in running text."""
    found = re.findall(r"(?ms)^```sh\n(.*?)^```|`(sakin [^`\n]* -o [^`\n]*)`", PAGES[page].read_text())
    lines = (line for block, inline in found for line in (block or inline).splitlines())
    return [line for line in lines if line.startswith("sakin ") and not re.search(r"\b(INPUT|SPEC)\b", line)]


@pytest.fixture(scope="module")
def furnished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    shutil.copytree(EXAMPLES, folder / "examples")
    for name, example in {"repositories": "code", "shared-drive": "documents", "lists/ut1": "block-list"}.items():
        shutil.copytree(EXAMPLES / example, folder / name)
    shutil.copy(EXAMPLES / "sft/chats.jsonl", folder)
    (folder / "crawl").mkdir()
    subprocess.run([sys.executable, EXAMPLES / "make_crawl.py", folder / "crawl/a.warc.gz"], check=True)
    demo = ("run", "crawl/a.warc.gz", "-o", "out", "--snapshot=demo", "--set=url.block_lists=lists/ut1")
    assert cli(*demo, cwd=folder).returncode == 0
    (folder / "crawl/b.warc.gz").write_bytes(gzip_members(responses(400)))
    write_jsonl(folder / "wikipedia/a.jsonl", [f"{prose(-seed)} See also." for seed in range(1, 60)])
    write_jsonl(folder / "pages.jsonl", [{"text": prose(n), "topic": "ab"[n % 2], "grade": n % 6} for n in range(60)])
    assert cli("run", "pages.jsonl", "-o", "out", "--snapshot=judged", cwd=folder).returncode == 0
    for name in ("words.txt", "opt-out.txt"):
        (folder / name).write_text("river\n")
    (folder / "mine.yaml").write_text("score: {scorers: {good: {kind: fasttext, model: quality.bin, label: good}}}")
    return folder


@pytest.fixture
def here(furnished, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(furnished, tmp_path / "here"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_a_pages_commands_run(page, here, web, monkeypatch):
    monkeypatch.setenv("SAKIN_COMMON_CRAWL", web.url)
    web.files["/crawl-data/CC-MAIN-2025-13/warc.paths.gz"] = gzip_members([b"crawl-data/a.warc.gz"])
    web.files["/crawl-data/a.warc.gz"] = gzip_members(responses(3))
    if page == "scores.md":  # it scores an earlier result with a model that it trains further down
        assert cli("run", "crawl", "-o", "out").returncode == 0
    for line in sorted(commands(page), key=lambda line: "mine.yaml" in line):
        if ELSEWHERE.search(line):
            command, arguments = typer.main.get_command(app), shlex.split(line.partition("&")[0], comments=True)[1:]
            while hasattr(command, "commands"):
                command = command.commands[arguments.pop(0)]
            command.make_context("sakin", arguments)
        else:
            done = subprocess.run(["bash", "-c", line], capture_output=True, text=True)
            assert done.returncode == 0, f"{line}\n{done.stderr}"


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python") or blocks(page, "yaml")])
def test_a_pages_programs_run_and_its_recipes_are_valid(page, here):
    if page in ("output.md", "multilingual.md"):
        assert cli("run", "crawl", "-o", "out", "--recipe=multilingual").returncode == 0
    for program in blocks(page, "python"):
        if saved_as := re.match(r"# (\w+\.py)", program):
            Path(saved_as[1]).write_text(program)
        # Neither library is among sakin's own.
        exec(re.sub(r"(?m)^(datasets|datatrove)\..*", "", program), {"duckdb": duckdb, "pyarrow": pyarrow})
    for settings in blocks(page, "yaml"):
        (path := Path("settings.yaml")).write_text(settings)
        if (given := yaml.safe_load(settings)).keys() == {"mix"}:
            Mix.model_validate(given["mix"])
        else:
            (load_spec if "inputs" in given else load_recipe)(path)


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_links_lead_somewhere(page):
    for address, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", PAGES[page].read_text()):
        target = PAGES[page].parent / (address or page)
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else []
        assert target.exists()
        assert not anchor or anchor in [re.sub(r"[^\w-]", "", each.lower().replace(" ", "-")) for each in headings]
