import json
from pathlib import Path

import pytest

import sakin
from sakin.review.compare import compare
from sakin.review.results import one_snapshot
from sakin.review.verify import verify
from tests.samples import cli, column, kept, prose, write_jsonl

SHARD = "kept/00000000-00000.parquet"


def flip_a_byte(folder):
    data = bytearray((folder / SHARD).read_bytes())
    data[100] ^= 1
    (folder / SHARD).write_bytes(data)


def miscount(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["ledger"]["kept"] += 1
    (folder / "manifest.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("harm", "fault"),
    [
        (flip_a_byte, "does not match its checksum"),
        (miscount, "the ledger has 48 read, but"),
        (lambda folder: (folder / SHARD).unlink(), f"{SHARD} is missing"),
        (lambda folder: (folder / "kept/more.parquet").touch(), "kept/more.parquet is not in the manifest"),
        (lambda folder: (folder / "_SUCCESS").unlink(), "unfinished"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "manifest.json is missing or damaged"),
        (lambda folder: (folder / "_state/bands/00000000-00000.npz").unlink(), "cannot be extended"),
    ],
)
def test_verify_names_each_kind_of_harm(corpus, out, harm, fault):
    folder = Path(sakin.run(corpus, out).location)
    assert verify(str(out))[0].faults == []
    harm(folder)
    assert fault in verify(str(out))[0].faults[0]


def test_verify_exits_with_1_on_a_fault_and_where_there_is_no_result(corpus, out, tmp_path):
    assert "holds no result" in cli("verify", tmp_path).stderr
    folder = Path(sakin.run(corpus, out).location)
    assert cli("verify", out).returncode == 0
    flip_a_byte(folder)
    assert cli("verify", out).returncode == 1


EDITS = ("--set", "quality.script_phrases=javascript")


def test_explain_shows_limits_edits_and_the_verdict_and_no_personal_data(tmp_path):
    address = "jane.doe@mail-provider.com"
    text = f"{prose(1)}\nPlease enable javascript now, {address}.\nWrite to {address} \x1b[2J soon."
    shown = cli("explain", write_jsonl(tmp_path / "in.jsonl", [text, "The short one is of little use."]), *EDITS).stdout
    assert "- Please enable javascript now, [EMAIL]." in shown
    assert "+ Write to [EMAIL]" in shown
    assert "jane.doe" not in shown
    assert "\x1b" not in shown
    assert ["!", "words", "7", "at", "least", "50"] in map(str.split, shown.splitlines())
    assert shown.index("Kept.") < shown.index("Dropped by quality")


def test_explain_finds_a_record_of_a_run_with_or_without_its_input(corpus, out, small_parts):
    sakin.run(corpus, out)
    for is_there in (True, False):
        shown = cli("explain", out, "--id", "d46", "--url", "x.b.example/47").stdout
        assert "as repeated_line_chars: 0.4" in shown
        assert "It lost to position 0: https://a.example/0" in shown
        assert ("stored signals" not in shown, "normalize" in shown) == (is_there, is_there)
        corpus.unlink(missing_ok=True)
    assert "has no record" in cli("explain", out, "--id", "nope").stderr


def test_compare_accounts_for_every_kept_document(rows, tmp_path):
    rows[19]["text"] += "\nPlease enable javascript to read on."
    corpus = write_jsonl(tmp_path / "in.jsonl", [row | {"id": "same"} if row["id"] < "d2" else row for row in rows])
    a = sakin.run(corpus, tmp_path / "a", set={"quality.script_phrases": "javascript"})
    b = sakin.run(corpus, tmp_path / "b", set={"quality.min_words": 200})
    found = compare(one_snapshot(a.location), one_snapshot(b.location), 2)
    (lost,), gained = found.only
    assert "quality.min_words was 50 and is now 200" in found.settings
    assert (found.same, found.edited, gained) == (b.ledger.kept - 1, 1, [])
    assert (lost.fate, lost.documents) == ("quality/too_few_words", a.ledger.kept - b.ledger.kept)
    assert {row["url"] for row in lost.examples} <= {*column(kept(a), "url")} - {*column(kept(b), "url")}
    assert "+ Please enable javascript" in cli("compare", a.location, b.location).stdout


def test_explain_does_not_show_personal_data_that_only_a_later_stage_lays_bare(tmp_path):
    shown = cli("explain", write_jsonl(tmp_path / "in.jsonl", [f"{prose(1)}\nIt is jane.doe@<b>gmail.com</b> now."]))
    assert ("+ It is [EMAIL] now." in shown.stdout, "jane.doe" in shown.stdout) == (True, False)
