import json
from pathlib import Path

import pytest

import sakin
from sakin.core.errors import SakinError
from sakin.publish import snapshot
from sakin.publish.erasures import erasures_for
from sakin.review.erase import erase
from sakin.review.verify import verify
from sakin.stores.objects import FolderStore
from tests.samples import cli, column, dropped, files_in, kept, prose, write_jsonl


def faults(location):
    return [fault for each in verify(str(location)) for fault in each.faults]


def test_nothing_of_an_erased_document_is_left_in_any_file(corpus, rows, out, small_parts):
    sakin.run(corpus, out, format="jsonl")
    traces = [rows[0]["text"][:80], rows[45]["text"], 'a.example/0"', '"d45"']
    assert all(any(trace.encode() in data for data in files_in(out).values()) for trace in traces)
    done = cli("erase", out, "--url", "http://www.a.example/0/#top", "--id", "d45")
    assert "erased 1 kept and 1 dropped" in done.stdout
    assert not [name for name, data in files_in(out).items() if any(trace.encode() in data for trace in traces)]
    ledger = json.loads((out / "default/manifest.json").read_text())["ledger"]
    assert (ledger["read"], ledger["dropped"]["erase"], faults(out)) == (48, {"requested": 1}, [])


def test_a_host_covers_its_subdomains_and_the_other_rows_stay_as_they_were(corpus, out, small_parts, monkeypatch):
    monkeypatch.setattr(snapshot, "_RECEIPTS_A_ROLL", 2)
    result = sakin.run(corpus, out)
    before = kept(result)
    erase(str(out), [], [], ["B.example"])
    assert kept(result) == [row for row in before if "a.example" in row["url"]] != []
    assert sorted(column(kept(result) + dropped(result), "position")) == list(range(48))
    assert "b.example" not in Path(result.location, "report.html").read_text()
    assert sakin.run(corpus, out).ledger.kept == len(kept(result))
    assert faults(out) == []


def test_a_dry_run_counts_and_changes_nothing(corpus, out):
    sakin.run(corpus, out)
    before = files_in(out)
    assert "would erase 1 kept and 0 dropped" in cli("erase", out, "--id", "d19", "--dry-run").stdout
    assert files_in(out) == before


def test_erased_documents_stay_out_of_later_runs_and_snapshots(corpus, out, tmp_path):
    sakin.run(corpus, out)
    erase(str(out), [], [], ["a.example"])
    later = [{"url": f"https://{host}.example/new", "text": prose(host)} for host in ("a", "nota")]
    for name in ("default", "next"):
        result = sakin.run(write_jsonl(tmp_path / "later.jsonl", later), out, snapshot=name)
        assert [url for url in column(kept(result), "url") if "/new" in url] == ["https://nota.example/new"]
    assert faults(out) == []
    assert sakin.run(out, tmp_path / "again").ledger.read == len(kept(out / "default")) + 1


@pytest.mark.parametrize("writes", range(1, 7))
def test_an_erasure_that_is_cut_short_is_finished_by_the_next_command(corpus, tmp_path, monkeypatch, writes):
    whole, cut = (Path(sakin.run(corpus, tmp_path / name).location) for name in ("whole", "cut"))
    erase(str(whole), ["d0", "d45"], [], [])
    move_in, allowed = FolderStore.move_in, iter(range(writes - 1))

    def failing(*arguments):
        if next(allowed, None) is None:
            raise OSError(28, "No space left on device")
        move_in(*arguments)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="space"):
        patch.setattr(FolderStore, "move_in", failing)
        erase(str(cut), ["d0", "d45"], [], [])
    assert faults(cut)
    sakin.run(corpus, cut.parent)
    assert (kept(cut), dropped(cut), faults(cut)) == (kept(whole), dropped(whole), [])


def test_a_url_is_found_although_it_was_published_masked(tmp_path, out):
    url = "https://a.example/?user=jane.doe@mail-provider.com"
    sakin.run(write_jsonl(tmp_path / "in.jsonl", [{"url": url, "text": prose(1)}, prose(2)]), out)
    assert erase(str(out), [], [url], [])[0].kept == 1


def test_the_builds_that_hold_a_document_are_named(corpus, out, tmp_path):
    location = sakin.run(corpus, out).location
    (spec := tmp_path / "spec.yaml").write_text(json.dumps({"inputs": {"web": location}}))
    built = sakin.build_dataset(spec, tmp_path / "built").location
    assert faults(built) == []
    assert erase(location, ["d45"], [], [])[0].builds == {}
    assert erase(location, ["d19", "d18"], [], [])[0].builds == {built: 2}


def test_all_commands_work_on_s3(corpus, bucket, tmp_path):
    location = sakin.run(corpus, f"{bucket}/out").location
    assert erase(f"{bucket}/out", ["d19"], [], [])[0].kept == 1
    assert faults(f"{bucket}/out") == []
    assert cli("report", location, "-o", tmp_path / "report.html").returncode == 0
    assert "erase.requested" in (tmp_path / "report.html").read_text()
    assert "Kept." in cli("explain", location, "--id", "d18").stdout
    assert (
        "1 that in A are not in its input"
        in cli("compare", location, sakin.run(corpus, tmp_path / "o").location).stdout
    )


@pytest.mark.parametrize(
    ("url", "is_covered"),
    [("HTTP://WWW.Bücher.example:80/a%20b/?q=1#x", True), ("https://xn--bcher-kva.example/a b?q=2", False)],
)
def test_spellings_of_a_url_are_one(url, is_covered):
    assert erasures_for([], ["xn--bcher-kva.example/a b?q=1"], []).cover(None, url) == is_covered


@pytest.mark.parametrize("hosts", [[], [""], ["com"], ["a.example/page"]])
def test_a_request_that_names_nothing_or_too_much_is_refused(out, hosts):
    with pytest.raises(SakinError, match="--host"):
        erase(str(out), [], [], hosts)


def test_a_masked_url_stays_out_of_a_snapshot_that_masks_otherwise(tmp_path, out):
    url = "https://a.example/u/jane.doe@mail-provider.com"
    corpus = write_jsonl(tmp_path / "in.jsonl", [{"url": url, "text": prose(1)}, prose(2)])
    sakin.run(corpus, out)
    erase(str(out), [], [url], [])
    assert column(kept(sakin.run(corpus, out, snapshot="b", set={"pii.actions.email": "partial"})), "url") == [None]


def test_names_that_cannot_be_found_are_refused(corpus, out, monkeypatch):
    monkeypatch.setenv("SAKIN_PII_KEY", "a" * 32)
    sakin.run(corpus, out, set={"pii.actions.email": "hash"})
    with pytest.raises(SakinError, match="was masked in the URLs"):
        erase(str(out), [], [], ["93.184.216.34"])
    monkeypatch.setenv("SAKIN_PII_KEY", "b" * 32)
    with pytest.raises(SakinError, match="another SAKIN_PII_KEY"):
        erase(str(out), ["d1"], [], [])


def test_an_unfinished_runs_report_and_staging_go(corpus, out):
    folder = Path(sakin.run(corpus, out).location)
    (folder / "manifest.json").unlink()
    (staged := next(folder.glob(".work/*/staged")) / "left.batch").touch()
    erase(str(out), ["d45"], [], [])
    assert not (staged.exists() or (folder / "report.html").exists())


def test_an_id_that_every_snapshot_would_have_is_erased_only_from_one(tmp_path, out):
    location = sakin.run(write_jsonl(tmp_path / "in.jsonl", [prose(1), prose(2)]), out).location
    with pytest.raises(SakinError, match="name one"):
        erase(str(out), ["0-1"], [], [])
    assert erase(location, ["0-1"], [], [])[0].kept == 1
    assert sakin.run(tmp_path / "in.jsonl", out, snapshot="next").ledger.kept == 2
