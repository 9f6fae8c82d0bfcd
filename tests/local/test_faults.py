import errno
import os
import resource
import signal
import subprocess

import pyarrow.parquet as pq
import pytest

import sakin
from sakin.stages.pii.stage import PiiStage
from tests.samples import cli, column, command, dropped, kept, prose, write_jsonl
from tests.servers import wait_until


def fragile(folder):
    return ["fragile={use: 'tests.own_stages:Fragile'}", f"fragile.folder={folder}"]


@pytest.mark.parametrize(("order", "cause"), [("raise", "ValueError"), ("crash", "SIGKILL"), ("hang", "no answer")])
@pytest.mark.parametrize("workers", [1, 2])
def test_a_breaking_document_costs_only_itself(tmp_path, out, small_parts, monkeypatch, order, cause, workers):
    monkeypatch.setenv("SAKIN_WATCHDOG_SECONDS", "1")
    rows = [{"id": order if number == 9 else "ok", "text": f"{prose(number)} a@example.com"} for number in range(30)]
    result = sakin.run(write_jsonl(tmp_path / "rows.jsonl", rows), out, set=fragile(tmp_path), workers=workers)
    (drop,) = dropped(result)
    assert (result.ledger.kept, drop["position"], drop["stage"], drop["reason"]) == (29, 9, "fragile", "error")
    assert cause in drop["detail"]
    assert "a@example.com" not in drop["detail"]
    assert "fragile" in result.problems[0]


@pytest.mark.parametrize("order", ["raise-once", "crash-once", "hang-once", "outage-once"])
def test_a_passing_failure_costs_nothing(tmp_path, out, small_parts, monkeypatch, order):
    monkeypatch.setenv("SAKIN_WATCHDOG_SECONDS", "1")
    rows = [{"id": order if number == 9 else "ok", "text": prose(number)} for number in range(30)]
    result = sakin.run(write_jsonl(tmp_path / "rows.jsonl", rows), out, set=fragile(tmp_path), workers=1)
    assert (tmp_path / order).exists()
    assert column(kept(result), "text") == column(rows, "text")


@pytest.fixture
def stalled(tmp_path):
    """Starts a run that stalls in its second part, and lets the test decide what becomes of it."""
    rows = [{"id": "wait" if number == 105_000 else "", "text": f"w{number % 90_001:x}"} for number in range(110_000)]
    path, processes = write_jsonl(tmp_path / "rows.jsonl", rows), []

    def start(output):
        arguments = ["run", path, "-o", output, "--only=fragile,dedup", "--workers=2"]
        arguments += [f"--set={setting}" for setting in fragile(tmp_path)]
        processes.append(subprocess.Popen(command(*arguments), stderr=subprocess.PIPE, start_new_session=True))
        wait_until((tmp_path / "wait").exists, 120)
        return processes[-1], arguments

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.mark.parametrize(
    "interrupt",
    [
        lambda pid: os.kill(pid, signal.SIGKILL),
        lambda pid: os.killpg(pid, signal.SIGKILL),
        lambda pid: os.killpg(pid, signal.SIGINT),
    ],
    ids=["kill", "kill all", "ctrl-c"],
)
def test_an_interrupted_run_resumes_to_the_same_result(stalled, tmp_path, out, interrupt):
    process, arguments = stalled(out)
    first_shard = out / "default/kept/00000000-00000.parquet"
    wait_until((out / "default/_state/receipts/00000000-00000.json").exists)
    written = first_shard.stat().st_mtime_ns
    interrupt(process.pid)
    errors = process.communicate(timeout=30)[1]  # ends only when every worker has let go of the pipe
    assert process.returncode in (-signal.SIGKILL, 130)
    assert b"Traceback" not in errors
    assert not (out / "default/_SUCCESS").exists()
    assert sum(len(pq.read_table(shard)) for shard in out.rglob("*.parquet")) == 100_000

    other = write_jsonl(tmp_path / "other.jsonl", ["words"])
    assert "interrupted run over files that are not in this input" in cli("run", other, *arguments[2:]).stderr
    (tmp_path / "go").touch()
    assert cli(*arguments).returncode == 0
    assert cli(*arguments, "--snapshot=whole").returncode == 0
    assert (kept(out / "default"), dropped(out / "default")) == (kept(out / "whole"), dropped(out / "whole"))
    assert first_shard.stat().st_mtime_ns == written


@pytest.mark.parametrize("on_s3", [False, True])
def test_a_second_run_into_one_output_is_refused(stalled, tmp_path, out, request, on_s3):
    process, arguments = stalled(request.getfixturevalue("bucket") if on_s3 else out)
    second = cli(*arguments, env=os.environ | {"SAKIN_CACHE": str(tmp_path / "another machine")})
    assert (second.returncode, "being written by another run" in second.stderr) == (1, True)
    (tmp_path / "go").touch()
    assert process.wait(60) == 0


def test_a_failed_write_leaves_no_partial_shard_and_the_same_command_resumes(tmp_path, out):
    texts = [os.urandom(50_000).hex() for _ in range(200)]
    arguments = ["run", write_jsonl(tmp_path / "rows.jsonl", texts), "-o", out, "--only=dedup", "--set=pii.enabled=no"]
    assert cli(*arguments, "--snapshot=whole").returncode == 0
    # Room for a batch but not for the shard. The write fails as it does on a full disk.
    full = cli(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (6_000_000, 6_000_000)))
    assert full.returncode == 1
    assert f"cannot write to {out}/default: {os.strerror(errno.EFBIG)}" in full.stderr
    assert not list(out.glob("default/kept/*"))
    assert cli(*arguments).returncode == 0
    assert column(kept(out / "default"), "text") == texts


@pytest.mark.parametrize(("field", "identifier"), [("note", "slow"), ("id", "")])
def test_a_field_that_takes_too_long_to_mask_costs_only_its_document(tmp_path, out, monkeypatch, field, identifier):
    monkeypatch.setenv("SAKIN_WATCHDOG_SECONDS", "1")
    slow = {"id": "slow", "text": prose(1)} | {field: "8.8.8.8 " * 1_000_000}
    result = sakin.run(write_jsonl(tmp_path / "rows.jsonl", [prose(0), slow, prose(2)]), out, workers=1)
    assert [(row["id"], row["stage"], row["reason"]) for row in dropped(result)] == [(identifier, "pii", "error")]
    assert len(kept(result)) == 2


def test_a_text_that_breaks_the_masker_costs_only_its_document(monkeypatch):
    def find(stage, text):
        return 1 / 0 if "poison" in text else (text, [])

    monkeypatch.setattr(PiiStage, "_find", find)
    rows = [{"text": prose(0), "note": "poison"}, {"text": prose(1), "id": "poison"}, "poison", prose(2)]
    *drops, last = sakin.Pipeline().judge(rows)
    assert [(each.stage, each.document.text) for each in drops] == [("pii", ""), ("pii", ""), ("language", "")]
    assert (drops[1].document.id, last.text) == ("", prose(2))
