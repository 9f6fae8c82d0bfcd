import gzip
import json
import subprocess
import time

import redis

import sakin
from sakin.stores.objects import open_store
from tests.mesh.harness import STAGES
from tests.samples import column, command, gzip_members, kept, prose, responses, write_jsonl
from tests.servers import is_listening, wait_until

EVERYTHING = f"ingest+{STAGES}+publish+control"


def test_sakin_up_publishes_what_sakin_run_does_and_stops_cleanly(mesh, crawl, out):
    listing = crawl(files=2, pages=30)
    mesh.settings["store"] = str(mesh.folder / "store")
    up = subprocess.Popen(command("up"), env=mesh.environment, stderr=(mesh.folder / "up.log").open("w"))
    try:
        wait_until(lambda: is_listening(int(mesh.settings["control"].rpartition(":")[2])), 180)
        submitted = mesh.cli("submit", listing, "--snapshot=s", "--wait")
    finally:
        up.terminate()
    assert (submitted.returncode, up.wait(60), "too_few_words" in submitted.stdout or "gram" in submitted.stdout) == (
        0,
        0,
        True,
    )
    expected = sakin.run(listing, out)
    assert mesh.result("s")[2]["shards"] == [shard.model_dump() for shard in expected.manifest.shards]
    assert all(json.loads(line)["service"] for line in (mesh.folder / "up.log").read_text().splitlines())


def test_snapshots_keep_their_recipes_take_a_file_once_and_outlive_a_release(mesh, redis_server):
    (service,) = mesh.start(EVERYTHING)
    first, second = (write_jsonl(mesh.folder / f"{n}.jsonl", [prose(0), prose(n, 6)]) for n in (1, 2))
    assert mesh.cli("submit", first, "--snapshot=strict", "--set=quality.min_words=200").returncode == 0
    assert mesh.cli("submit", first, "--snapshot=usual", "--wait").returncode == 0
    assert "0 files added" in mesh.cli("submit", first, "--snapshot=usual", "--wait").stdout
    refused = mesh.cli("submit", second, "--snapshot=usual", "--set=quality.min_words=9")
    assert (refused.returncode, "quality.min_words was 50 and is now 9" in refused.stderr) == (1, True)
    keys = redis.Redis(port=redis_server.port).dbsize()
    assert mesh.cli("release", "usual").returncode == 0
    assert redis.Redis(port=redis_server.port).dbsize() < keys

    mesh.stop(service, kill=False)
    mesh.settings["set"] = {"quality.min_words": 1000}  # an upgrade with another default
    mesh.start(EVERYTHING)
    for name in ("strict", "usual", "new"):
        assert mesh.cli("submit", second, f"--snapshot={name}", "--wait").returncode == 0
    assert {name: column(mesh.result(name)[0], "text") for name in ("strict", "usual", "new")} == {
        "strict": [prose(0)],
        "usual": [prose(0), prose(1, 6), prose(2, 6)],
        "new": [],
    }
    assert len(mesh.cli("status").stdout.splitlines()) == 3


def test_the_mesh_and_sakin_run_extend_each_others_snapshots(mesh):
    files = [write_jsonl(mesh.folder / f"{n}.jsonl", [prose(n), prose(n + 1)]) for n in range(3)]
    sakin.run(files[0], mesh.settings["store"], snapshot="s")
    mesh.start(EVERYTHING)
    assert mesh.cli("submit", files[1], "--snapshot=s", "--wait").returncode == 0
    sakin.run(files[2], mesh.settings["store"], snapshot="s")
    assert (
        mesh.cli(
            "submit", write_jsonl(mesh.folder / "x.jsonl", [prose(3), prose(4)]), "--snapshot=s", "--wait"
        ).returncode
        == 0
    )
    assert column(mesh.result("s")[0], "text") == [prose(n) for n in range(5)]


def test_ingest_holds_back_and_a_snapshot_can_be_paused_resumed_and_cancelled(mesh, crawl, out):
    listing = crawl(files=3, pages=80)
    mesh.settings |= {"max_lag": 4, "settle_seconds": 5}
    ingest, _ = mesh.start("ingest", "control")
    for name in ("one", "two"):
        assert mesh.cli("submit", listing, f"--snapshot={name}").returncode == 0
    sent = lambda: ingest.metric("sakin_batch_seconds_count", stage="read")  # noqa: E731
    wait_until(lambda: sent() == 4)
    time.sleep(2)
    assert sent() == 4  # nobody consumes
    assert "paused" in mesh.cli("pause", "one").stdout
    assert "cancelled" in mesh.cli("cancel", "two").stdout
    time.sleep(1.5)
    (stages,) = mesh.start(f"{STAGES}+publish")
    wait_until(lambda: stages.metric("sakin_batch_seconds_count", stage="extract"))
    time.sleep(3)
    assert (sent(), mesh.status("one").state) == (4, "paused")
    assert mesh.cli("resume", "one").returncode == mesh.cli("status", "one", "--watch").returncode == 0
    assert mesh.result("one")[0] == kept(sakin.run(listing, out))
    wait_until(lambda: open_store(mesh.settings["store"]).read("two/manifest.json"))
    assert open_store(mesh.settings["store"]).read("two/_SUCCESS") is None
    assert "was cancelled" in mesh.cli("submit", write_jsonl(mesh.folder / "a.jsonl", ["x"]), "--snapshot=two").stderr


def test_watched_prefixes_and_common_crawl_are_followed(mesh, bucket, web, monkeypatch):
    monkeypatch.setenv("SAKIN_COMMON_CRAWL", web.url)

    def announce(*names):
        for name in names:
            web.files[f"/crawl-data/{name}/warc.paths.gz"] = gzip.compress(f"crawl-data/{name}/a.warc.gz".encode())
            web.files[f"/crawl-data/{name}/a.warc.gz"] = gzip_members(responses(3))
        web.files["/collinfo.json"] = json.dumps([{"id": name} for name in names]).encode()

    announce("CC-MAIN-2025-13", "CC-MAIN-2025-08")
    web.faults = [503, 503, None, 503]
    mesh.settings |= {"follow_from": "CC-MAIN-2025-13", "follow_seconds": 1, "collinfo": f"{web.url}/collinfo.json"}
    mesh.settings |= {
        "allow": web.url,
        "watch": [{"prefix": f"{bucket}/drop", "snapshot": "w", "set": {"dedup.near": False}}],
    }
    mesh.start(EVERYTHING)
    assert mesh.wait_for("CC-MAIN-2025-13").records_kept == 3
    announce("CC-MAIN-2025-18", "CC-MAIN-2025-13", "CC-MAIN-2025-08")
    assert mesh.wait_for("CC-MAIN-2025-18").records_kept == 3
    assert mesh.status("CC-MAIN-2025-08") is None
    for number in (1, 2):
        open_store(bucket).write(f"drop/{number}.jsonl", json.dumps({"text": prose(0) + " More." * number}).encode())
        assert mesh.wait_for("w", sources=number).records_kept == number


def test_a_lone_dedup_service_publishes_no_sample_of_a_protected_work(mesh):
    (mesh.folder / "novel.txt").write_text(prose(7, 200))
    mesh.settings["set"] = {"decontam.protected_works": str(mesh.folder / "novel.txt")}
    mesh.start(f"control+ingest+{STAGES.removesuffix('+dedup')}+publish", "dedup")
    source = write_jsonl(mesh.folder / "rows.jsonl", [prose(7, 200)[900:1100], prose(8)[:200]])
    assert mesh.cli("submit", source, "--snapshot=s", "--wait").returncode == 0
    assert column(mesh.result("s")[1], "text") == [None, prose(8)[:200].strip()]
