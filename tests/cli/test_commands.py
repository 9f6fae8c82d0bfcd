import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

from sakin.recipes.layers import bundled_recipes
from tests.samples import EXAMPLES, cli, command, gzip_members, prose, responses, write_jsonl


def test_the_example_crawl_shows_every_stage_at_work(tmp_path, out):
    subprocess.run([sys.executable, EXAMPLES / "make_crawl.py", tmp_path / "crawl.warc.gz"], check=True)
    run = cli(
        "run", tmp_path / "crawl.warc.gz", "-o", out, "--format=jsonl", f"--set=url.block_lists={EXAMPLES}/block-list"
    )
    assert (run.returncode, run.stderr) == (0, "")
    reasons = (
        "http_4xx",
        "blocked_domain",
        "other_language",
        "too_few_words",
        "low_quality",
        "exact_duplicate",
        "near_duplicate",
    )
    assert all(reason in run.stdout for reason in reasons)
    texts = [
        json.loads(line)["text"] for shard in out.glob("*/kept/*.jsonl") for line in shard.read_text().splitlines()
    ]
    assert [phrase in text for phrase, text in zip(["[EMAIL]", "It’s", "    while True:"], texts, strict=True)] == [
        True
    ] * 3


def test_damage_sets_the_exit_status_and_other_files_go_on(tmp_path, out):
    write_jsonl(tmp_path / "in/b.jsonl", [prose(9)])
    (tmp_path / "in/a.warc.gz").write_bytes(gzip_members(responses(3))[:-40])
    for _ in range(2):
        run = cli("run", tmp_path / "in", "-o", out)
        assert (run.returncode, "Kept 3 of 4" in run.stdout) == (3, True)
        assert "a.warc.gz: offset" in run.stderr
        assert "No block list" in run.stderr


def test_a_mistake_gets_one_line_and_no_traceback(tmp_path, out):
    run = cli("run", tmp_path, "-o", out, "--set", "quality.min_word=3")
    assert run.returncode == 1
    assert run.stderr == "error: --set: there is no setting quality.min_word; did you mean quality.min_words?\n"


def test_a_terminal_gets_a_progress_bar_with_rate_and_time_left(tmp_path, out):
    path, (ours, theirs) = write_jsonl(tmp_path / "rows.jsonl", [prose(1)] * 12_000), pty.openpty()
    process = subprocess.Popen(command("run", path, "-o", out), stderr=theirs, env=os.environ | {"TERM": "xterm"})
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while data := os.read(ours, 4096):
            shown += data
    os.close(ours)
    assert process.wait() == 0
    assert all(piece in shown.decode() for piece in ("━", "/s", " left"))


def test_help_imports_nothing_heavy():
    run = subprocess.run([sys.executable, "-X", "importtime", *command("--help")[1:]], capture_output=True, text=True)
    assert "fetch" in run.stdout
    assert not any(heavy in run.stderr for heavy in ("numpy", "pyarrow", "pydantic"))


def test_recipes_are_listed_and_one_is_printed_as_a_recipe_with_its_curve(tmp_path):
    assert [line.split()[0] for line in cli("recipes").stdout.splitlines()] == bundled_recipes()
    printed = cli("recipes", "web", "--set=quality.min_words=7").stdout
    assert all(line in printed for line in ("  min_words: 7\n", "#   0.80   92.4%\n"))
    (tmp_path / "mine.yaml").write_text(printed)
    assert cli("recipes", tmp_path / "mine.yaml").stdout == printed
