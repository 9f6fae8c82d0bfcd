import random
import time

import pytest
import redis
from kafka import KafkaAdminClient, OffsetAndMetadata, TopicPartition

import sakin
from sakin.stores.objects import open_store
from tests.mesh.harness import STAGES
from tests.samples import column, dropped, kept, prose, write_jsonl
from tests.servers import wait_until


def fragile(mesh, **settings):
    mesh.settings["set"] = {"fragile": {"use": "tests.own_stages:Fragile", "folder": str(mesh.folder), **settings}}


@pytest.mark.alone
def test_kills_restarts_and_rewinds_change_nothing(mesh, crawl, kafka, redis_server, minio, out):
    listing = crawl(files=24, pages=80)
    expected = sakin.run(listing, out)
    # Slow enough to be under way throughout; holding ingest back keeps every service at work until the end.
    fragile(mesh, seconds=0.08)
    mesh.settings |= {"max_lag": 8, "partitions": 3}
    names = [
        "ingest",
        "extract+language",
        "normalize+quality+safety+score+fragile",
        "pii",
        "dedup",
        "publish",
        "control",
    ]
    running = dict(zip(names, mesh.start(*names), strict=True))
    assert mesh.cli("submit", listing, "--snapshot=s").returncode == 0
    store, landed = open_store(f"{mesh.settings['store']}/s"), []

    def in_flight(fault):
        """Waits for fresh progress, so that each fault meets a mesh that has recovered and is at work."""
        wait_until(lambda: len(store.keys("_state/receipts")) > (landed[-1][1] if landed else 0), 120, 0.2)
        landed.append((fault, len(store.keys("_state/receipts"))))

    for victims in (names[::2], names[1::2]):
        in_flight(f"kill {victims}")
        for name in victims:
            mesh.stop(running[name])
            (running[name],) = mesh.start(name, wait=False)
    in_flight("more replicas")
    extra = mesh.start("ingest", "dedup+publish", "pii")
    in_flight("Redis restarts empty")
    redis_server.stop()
    redis_server.start()
    in_flight("fewer replicas")
    replays = lambda: sum(service.metric("sakin_index_replays_total") for service in (running["dedup"], extra[1]))  # noqa: E731
    wait_until(replays, 60, 0.2)
    assert [mesh.stop(extra[0], kill=False), mesh.stop(extra[1]), mesh.stop(extra[2], kill=False)] == [0, -9, 0]
    for server in (minio, kafka):
        in_flight("a server restarts")
        server.stop()
        time.sleep(2)
        server.start()
    in_flight("offsets rewound")
    admin, rewound = KafkaAdminClient(bootstrap_servers=mesh.settings["kafka"]), ["ingest", "pii", "dedup", "publish"]
    for name in rewound:
        assert mesh.stop(running[name], kill=False) == 0
    for group in (f"{mesh.settings['topic_prefix']}.{name}" for name in rewound):
        wait_until(lambda: not admin.describe_groups([group])[group]["members"], 60, 0.2)  # noqa: B023
        admin.alter_group_offsets(group, {TopicPartition(group, n): OffsetAndMetadata(0) for n in range(3)})
        assert {at.offset for at in admin.list_group_offsets(group)[group].values()} == {0}
    admin.close()
    (mesh.folder / "mended").touch()
    mesh.start(*rewound)

    mesh.wait_for("s", seconds=240)
    assert len(landed) == 8
    assert landed[-1][1] < 24, landed
    kept_rows, dropped_rows, manifest = mesh.result("s")
    assert (kept_rows, dropped_rows) == (kept(expected), dropped(expected))
    assert (manifest["ledger"], manifest["problems"]) == (expected.ledger.model_dump(), [])
    assert expected.ledger.dropped["dedup"].keys() == {"exact_duplicate", "near_duplicate"}


def test_documents_that_break_a_stage_are_dead_letters_until_they_are_retried(mesh, monkeypatch):
    monkeypatch.setenv("SAKIN_WATCHDOG_SECONDS", "2")
    fragile(mesh)
    _, stage, _ = mesh.start(
        "ingest+url+extract+language+normalize+quality+safety+score", "fragile", "pii+dedup+publish+control"
    )
    ids = ["ok", "raise", "crash", "hang", "outage-once", "fine"]
    rows = [{"id": name, "text": f"{prose(seed)} a@example.com", "n": seed} for seed, name in enumerate(ids)]
    submitted = mesh.cli("submit", write_jsonl(mesh.folder / "rows.jsonl", rows), "--snapshot=s", "--wait")
    assert (submitted.returncode, "3 documents broke a stage" in submitted.stderr) == (3, True)
    assert column(mesh.result("s")[0], "id") == ["ok", "outage-once", "fine"]
    assert stage.metric("sakin_dead_letters_total") == 3
    assert stage.metric("sakin_kafka_bytes_total", topic="dead-letters") > 0

    (mesh.folder / "mended").touch()
    assert mesh.cli("retry", "s", "--wait").returncode == 0
    kept_rows, _, manifest = mesh.result("s")
    assert sorted((row["metadata"], row["id"]) for row in kept_rows) == [
        (f'{{"n":{n}}}', id) for n, id in enumerate(ids)
    ]
    assert manifest["sources"][-1]["note"] == "retry of dead letters"
    assert "0 files added" in mesh.cli("retry", "s").stdout
    assert not any(
        "a@example.com" in log.read_text() or "river" in log.read_text() for log in mesh.folder.glob("*.log")
    )
    private = open_store(f"{mesh.settings['store']}.private")
    assert not any(b"a@example.com" in private.read(key) for key in private.keys(""))


def test_a_failing_source_is_set_aside_and_when_retried_loses_to_its_twin(mesh, web):
    mesh.settings |= {"allow": web.url, "source_attempts": 2}
    mesh.start(f"ingest+{STAGES}+publish+control")
    twins = write_jsonl(mesh.folder / "rows.jsonl", [prose(1), prose(2)]).read_bytes()
    web.files = {"/warc.paths": b"a.jsonl\nb.jsonl\n", "/b.jsonl": twins.splitlines()[0]}
    submitted = mesh.cli("submit", f"{web.url}/warc.paths", "--snapshot=s", "--wait")
    assert (submitted.returncode, "a.jsonl: cannot be read: HTTP 404" in submitted.stderr) == (3, True)
    assert "set aside" in mesh.cli("status", "s").stderr

    web.files["/a.jsonl"] = twins
    assert mesh.cli("retry", "s", "--wait").returncode == 0
    kept_rows, dropped_rows, manifest = mesh.result("s")
    assert [(row["position"], row["text"]) for row in kept_rows] == [(10**10, prose(1)), (2 * 10**10 + 1, prose(2))]
    assert (column(dropped_rows, "duplicate_of"), manifest["problems"]) == ([10**10], [])


def test_a_batch_too_large_for_kafka_and_a_slow_one_get_through(mesh):
    fragile(mesh, seconds=8)  # longer than the group's session
    _, stage, _ = mesh.start("ingest", "fragile", "pii+dedup+publish+control")
    rows = [{"id": "<slow>", "text": random.Random(0).randbytes(1_500_000).hex(" ", 4)}]
    path = write_jsonl(mesh.folder / "rows.jsonl", rows)
    assert (
        mesh.cli("submit", path, "--snapshot=s", "--only=fragile", "--set=pii.enabled=false", "--wait").returncode == 0
    )
    assert column(mesh.result("s")[0], "text") == column(rows, "text")
    assert stage.metric("sakin_documents_in_total") == 1
    assert stage.metric("sakin_kafka_bytes_total") < 1000


def test_a_worker_with_another_list_refuses_the_batch(mesh):
    (mesh.folder / "list").write_text("a.example")
    mesh.settings |= {"set": {"url.block_lists": str(mesh.folder / "list")}, "refusal_seconds": 2}
    mesh.start("control+dedup+publish")
    assert mesh.cli("submit", write_jsonl(mesh.folder / "rows.jsonl", [prose(1)]), "--snapshot=s").returncode == 0
    (mesh.folder / "list").write_text("b.example")
    mesh.start("ingest")
    status = mesh.wait_for("s")
    assert (status.records_read, "url.block_lists" in status.problems[0]) == (0, True)


def test_an_evicting_redis_is_refused_at_start(mesh, redis_server):
    client = redis.Redis(port=redis_server.port)
    client.config_set("maxmemory-policy", "allkeys-lru")
    try:
        refused = mesh.cli("serve", "dedup", "--port=0", "--metrics-port=0")
    finally:
        client.config_set("maxmemory-policy", "noeviction")
    assert (refused.returncode, "set maxmemory-policy noeviction" in refused.stderr) == (1, True)


def test_messages_that_kafka_has_lost_are_made_again(mesh, crawl, out):
    listing, mesh.settings["settle_seconds"] = crawl(files=2, pages=30), 1
    ingest, _ = mesh.start("ingest", "control")
    assert mesh.cli("submit", listing, "--snapshot=s").returncode == 0
    wait_until(lambda: ingest.metric("sakin_documents_in_total", stage="read") == 62)
    wait_until(lambda: "waiting for `sakin serve extract`" in mesh.cli("status", "s").stdout)
    admin, topic = (
        KafkaAdminClient(bootstrap_servers=mesh.settings["kafka"]),
        f"{mesh.settings['topic_prefix']}.extract",
    )
    admin.delete_records({TopicPartition(topic, number): -1 for number in range(2)})  # as retention would
    admin.close()
    mesh.start(f"{STAGES}+publish")
    mesh.wait_for("s")
    assert mesh.result("s")[0] == kept(sakin.run(listing, out))
    assert ingest.metric("sakin_documents_in_total", stage="read") > 62


def test_a_damaged_snapshot_holds_up_no_other_and_a_file_is_retried_once(mesh):
    mesh.settings["source_attempts"] = 1
    service, _ = mesh.start(f"{STAGES}+publish+control", "ingest")
    files = [write_jsonl(mesh.folder / f"{number}.jsonl", [prose(number)]) for number in range(3)]
    assert mesh.cli("submit", files[0], "--snapshot=a", "--wait").returncode == mesh.cli("release", "a").returncode == 0
    open_store(mesh.settings["store"]).write("a/_state/bands/00000000-00000.npz", b"junk")
    assert mesh.cli("submit", files[1], "--snapshot=a").returncode == 0
    wait_until(lambda: "00000000-00000.npz is damaged" in service.log.read_text())

    mesh.stop(mesh.services[-1], kill=False)
    assert mesh.cli("submit", *files, "--snapshot=z").returncode == 0
    hidden = files[1].rename(mesh.folder / "hidden")
    mesh.start("ingest")
    assert "1.jsonl: cannot be read" in mesh.wait_for("z").problems[0]
    (mesh.folder / "again.paths").write_text("1.jsonl")
    assert mesh.cli("submit", mesh.folder / "again.paths", "--snapshot=z", "--wait").returncode == 1
    hidden.rename(files[1])
    assert mesh.cli("retry", "z", "--wait").returncode == 0
    assert (mesh.status("z").records_read, mesh.status("z").records_kept) == (3, 3)
