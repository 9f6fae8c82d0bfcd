import hashlib
import json
import random
from collections import Counter
from pathlib import Path

import duckdb
import pytest

import sakin
from sakin.stores.objects import open_store
from tests.samples import column, dropped, gzip_members, kept, prose, responses, write_jsonl


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """Three sources with good texts, short ones, copies and near copies."""
    monkeypatch.setattr("sakin.sources.grouping._LARGE_FILE", 1)
    rng = random.Random(0)
    for name in "abc":
        texts = [prose(rng.randrange(60), rng.choice([1, 24, 24])) + rng.choice(["", " More."]) for _ in range(70)]
        write_jsonl(tmp_path / f"in/{name}.jsonl", texts)
    return tmp_path / "in"


def test_worker_count_and_batch_size_change_nothing(corpus, out, small_parts, monkeypatch):
    one, two = (sakin.run(corpus, out, snapshot=f"w{count}", workers=count) for count in (1, 2))
    assert (kept(one), dropped(one), one.ledger) == (kept(two), dropped(two), two.ledger)
    assert one.manifest.shards == two.manifest.shards
    assert len(one.manifest.shards) > 20
    assert set(one.ledger.dropped["dedup"]) == {"exact_duplicate", "near_duplicate"}
    monkeypatch.setattr("sakin.sources.batches.BATCH_RECORDS", 1000)
    assert kept(sakin.run(corpus, out, snapshot="large", workers=5)) == kept(one)


def test_the_pipeline_in_memory_keeps_the_same_texts(corpus, out):
    rows = [json.loads(line) for path in sorted(corpus.iterdir()) for line in path.read_text().splitlines()]
    pipeline, result = sakin.Pipeline(), sakin.run(corpus, out)
    texts = [document.text for half in (rows[:100], rows[100:]) for document in pipeline.clean(iter(half))]
    assert (texts, pipeline.ledger) == (column(kept(result), "text"), result.ledger)


def test_the_ledger_balances_and_every_drop_is_explained(corpus, out, small_parts):
    result = sakin.run(corpus, out)
    assert result.ledger.balanced
    assert sorted(column(kept(result) + dropped(result), "position")) == [
        source * 10**10 + record for source in range(3) for record in range(70)
    ]
    assert all(None not in (row["stage"], row["reason"], row["value"], row["limit"]) for row in dropped(result))
    assert all(row["duplicate_of"] < row["position"] for row in dropped(result) if row["stage"] == "dedup")
    counted = duckdb.sql(f"select stage, reason, count(*) from '{result.location}/dropped/*.parquet' group by all")
    assert {(stage, reason): count for stage, reason, count in counted.fetchall()} == {
        (stage, reason): count for stage, reasons in result.ledger.dropped.items() for reason, count in reasons.items()
    }


def test_the_manifest_describes_the_snapshot(corpus, out):
    folder = Path(sakin.run(corpus, out, snapshot="s").location)
    manifest = json.loads((folder / "manifest.json").read_text())
    assert (manifest["format_version"], manifest["recipe"]["language"]["keep"]) == (1, ["en"])
    assert [source["files"][0]["name"] for source in manifest["sources"]] == sorted(map(str, corpus.iterdir()))
    assert {"extract.model", "language.model", "safety.words.adult[0]"} < manifest["models"].keys()
    for shard in manifest["shards"]:
        assert shard["checksum"] == "sha256:" + hashlib.sha256((folder / shard["path"]).read_bytes()).hexdigest()
    assert (folder / "_SUCCESS").exists()
    assert "near_duplicate" in (folder / "report.html").read_text()


def test_a_file_name_stays_text_in_the_report(tmp_path, out):
    write_jsonl(tmp_path / "in/a.jsonl", ["words"])
    (tmp_path / "in/<script>.warc").write_bytes(b"broken")
    report = Path(sakin.run(tmp_path / "in", out).location, "report.html").read_text()
    assert "&lt;script&gt;" in report
    assert report.count("<script") == 1  # the page's own


def test_each_reason_keeps_the_same_sample_of_texts_however_it_was_batched(tmp_path, out, monkeypatch):
    path = write_jsonl(tmp_path / "rows.jsonl", [prose(seed, 1) for seed in range(300)] + [prose(0)] * 50)
    samples = []
    for size in (1000, 33):
        monkeypatch.setattr("sakin.sources.batches.BATCH_RECORDS", size)
        samples.append([row for row in dropped(sakin.run(path, out, snapshot=f"s{size}")) if row["text"]])
    assert samples[0] == samples[1]
    sizes = Counter(column(samples[0], "reason"))
    assert (sizes["too_few_words"], sizes["exact_duplicate"], max(sizes.values())) == (20, 20, 20)


@pytest.mark.parametrize(("texts", "survivors"), [([prose(1), prose(2)], 2), (["Too short.", "Also short."], 0)])
def test_no_duplicates_or_no_survivors_is_a_normal_finish(tmp_path, out, texts, survivors):
    result = sakin.run(write_jsonl(tmp_path / "rows.jsonl", texts), out)
    assert (result.ledger.balanced, result.problems) == (True, [])
    assert duckdb.sql(f"select count(text) from '{result.location}/kept/*.parquet'").fetchall() == [(survivors,)]


@pytest.mark.parametrize("keeps_index", [True, False])
def test_a_later_run_adds_sources_and_deduplicates_against_what_is_there(tmp_path, out, keeps_index):
    first = sakin.run(write_jsonl(tmp_path / "z.jsonl", [prose(1)]), out)
    shard = Path(first.location, first.manifest.shards[0].path)
    written = shard.stat().st_mtime_ns
    if not keeps_index:
        Path(first.location, ".work").rename(tmp_path / "lost")
    second = sakin.run(write_jsonl(tmp_path / "a.jsonl", [prose(1) + " More.", prose(2)]), out)
    assert column(kept(second), "text") == [prose(1), prose(2)]
    assert [(row["reason"], row["duplicate_of"]) for row in dropped(second)] == [("near_duplicate", 0)]
    assert shard.stat().st_mtime_ns == written
    assert sakin.run([tmp_path / "a.jsonl", tmp_path / "z.jsonl"], out).manifest.shards == second.manifest.shards


@pytest.mark.parametrize(
    ("options", "difference"),
    [
        ({"set": ["quality.min_words=40"]}, "quality.min_words was 50 and is now 40"),
        ({"only": "extract,quality"}, "language was on and is now off"),
        ({"format": "jsonl"}, '--format was "parquet" and is now "jsonl"'),
        ({"limit": 5}, "--limit was off and is now 5"),
        ({"id_field": "key"}, "was read with --id-field id, now key"),
    ],
)
def test_a_changed_setting_is_refused_by_name(corpus, out, options, difference):
    before = sakin.run(corpus, out)
    with pytest.raises(sakin.SakinError, match=difference):
        sakin.run(corpus, out, **options)
    assert sakin.run(corpus, out).manifest == before.manifest


def test_changed_input_and_changed_lists_are_refused_but_a_touched_file_is_not(tmp_path, out):
    path, settings = write_jsonl(tmp_path / "rows.jsonl", ["one"]), {"url.block_lists": tmp_path / "list"}
    (tmp_path / "list").write_text("a.example")
    sakin.run(path, out, set=settings)
    assert sakin.run(write_jsonl(path, ["one"]), out, set=settings).ledger.read == 1
    with pytest.raises(sakin.SakinError, match=r"rows\.jsonl has changed"):
        sakin.run(write_jsonl(path, ["two"]), out, set=settings)
    (tmp_path / "list").write_text("b.example")
    with pytest.raises(sakin.SakinError, match=r"the checksum of url\.block_lists"):
        sakin.run(write_jsonl(path, ["one"]), out, set=settings)


def test_a_folder_with_other_files_in_it_is_left_alone(corpus, out):
    theirs = write_jsonl(out / "default/kept/00000000-00000.parquet", ["theirs"])
    with pytest.raises(sakin.SakinError, match="files that sakin did not write"):
        sakin.run(corpus, out)
    assert [path for path in out.rglob("*") if path.is_file()] == [theirs]


def test_pages_without_the_extract_stage_are_an_error_that_says_so(tmp_path, out):
    (tmp_path / "a.warc.gz").write_bytes(gzip_members(responses(2)))
    with pytest.raises(sakin.SakinError, match="the extract stage does not run"):
        sakin.run(tmp_path / "a.warc.gz", out, only="quality")


@pytest.mark.parametrize("limit", [10, 70, 100, 1000])
def test_a_limit_reads_the_first_records_and_projects_the_rest(corpus, out, small_parts, limit):
    trial, whole = sakin.run(corpus, out, limit=limit, workers=2), sakin.run(corpus, out, snapshot="whole")
    assert trial.ledger.read == min(limit, 210)
    assert kept(trial) == kept(whole)[: trial.ledger.kept]
    assert trial.manifest.projection.records == pytest.approx(210, rel=0.3)
    assert sakin.run(corpus, out, limit=limit).manifest == trial.manifest


def test_a_sample_is_seeded_reads_few_files_and_projects_the_whole(tmp_path, out, monkeypatch):
    monkeypatch.setattr("sakin.sources.grouping._LARGE_FILE", 1)
    for number in range(20):
        write_jsonl(tmp_path / f"in/{number}.jsonl", [prose(number * 100 + at, 1 + at % 2 * 11) for at in range(100)])
    first, again, other = (
        sakin.run(tmp_path / "in", out, snapshot=f"s{number}", sample=0.2, set={"seed": seed}, workers=number + 1)
        for number, seed in enumerate([0, 0, 1])
    )
    assert kept(first) == kept(again) != kept(other)
    assert (first.ledger.read, len(first.manifest.sources)) == (pytest.approx(400, rel=0.15), 8)
    projection = first.manifest.projection
    assert (projection.records, projection.kept) == (pytest.approx(2000, rel=0.05), pytest.approx(1000, rel=0.15))
    assert projection.core_hours * 3600 > sum(first.manifest.cpu_seconds.values())


def test_s3_output_equals_a_folder_and_can_be_extended_from_another_machine(corpus, out, bucket, monkeypatch, tmp_path):
    for number, output in enumerate([out, f"{bucket}/out"]):
        sakin.run(corpus / "a.jsonl", output)
        monkeypatch.setenv("SAKIN_CACHE", str(tmp_path / f"cache{number}"))
    local, remote = sakin.run(corpus, out), sakin.run(corpus, f"{bucket}/out")
    assert (remote.manifest.shards, remote.ledger) == (local.manifest.shards, local.ledger)
    assert open_store(remote.location).read("_SUCCESS") == b""
    assert sakin.run(f"{bucket}/out", out, snapshot="again").ledger.read == local.ledger.kept


def test_input_without_documents_takes_nothing_from_an_earlier_run(tmp_path, out, monkeypatch):
    monkeypatch.setattr("sakin.sources.grouping._LARGE_FILE", 1)
    empty = write_jsonl(tmp_path / "0.jsonl", [{"text": None}])
    first, second, third = (write_jsonl(tmp_path / f"{seed}.jsonl", [prose(seed)]) for seed in (1, 2, 3))
    sakin.run([empty, first], out)
    with pytest.raises(sakin.SakinError, match="no documents"):
        sakin.run(empty, out)
    sakin.run(second, out)
    assert column(kept(sakin.run(third, out)), "text") == [prose(1), prose(2), prose(3)]


def test_a_cut_off_file_can_be_replaced_by_the_whole_one(tmp_path, out):
    path, whole = tmp_path / "a.warc.gz", gzip_members(responses(3))
    path.write_bytes(whole[:-40])
    assert sakin.run(path, out).manifest.shards == sakin.run(path, out).manifest.shards
    path.write_bytes(whole)
    result = sakin.run(path, out)
    assert (result.ledger.kept, result.problems) == (3, [])


def test_a_damaged_result_is_neither_extended_nor_read(corpus, out):
    shard = Path(sakin.run(corpus, out).location, "kept/00000001-00000.parquet")
    shard.write_text("junk")
    with pytest.raises(sakin.SakinError, match="lost or damaged shards"):
        sakin.run(corpus, out)
    shard.unlink()
    with pytest.raises(sakin.SakinError, match="is missing"):
        sakin.run(out, out.with_name("again"))


def test_samples_of_drops_are_not_input(corpus, out):
    first = sakin.run(corpus, out)
    assert sakin.run(f"{out}/**/*.parquet", out.with_name("again")).ledger.read == first.ledger.kept


def test_an_empty_output_is_refused(corpus):
    with pytest.raises(sakin.SakinError, match="the output is empty"):
        sakin.run(corpus, "")


def test_a_snapshot_that_is_older_than_a_setting_has_its_default(corpus, out):
    plan = Path(sakin.run(corpus / "a.jsonl", out).location, "_state/plan.json")
    stored = json.loads(plan.read_text())
    del stored["recipe"]["quality"]["min_characters"]
    plan.write_text(json.dumps(stored | {"recipe_hash": "another"}))
    with pytest.raises(sakin.SakinError, match="min_characters was off and is now 200"):
        sakin.run(corpus, out, set={"quality.min_characters": 200})
    assert sakin.run(corpus, out).ledger.read == 210
