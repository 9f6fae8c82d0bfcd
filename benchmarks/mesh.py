"""Measures the mesh against real servers. Needs scripts/get-servers to have run.

python -m benchmarks.mesh DATA [SECTION...]
"""

import os
import time
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

import numpy as np
import redis
from minio import Minio

from benchmarks.inputs import Inputs
from benchmarks.measure import sakin_run
from benchmarks.sections import run_sections
from sakin.core.batch import Cursor
from sakin.core.layout import part_name
from sakin.core.ledger import Ledger
from sakin.publish.receipt import Receipt, Shard
from sakin.stores.objects import open_store
from sakin.stores.redis_index import RedisIndex
from sakin.stores.redis_server import RedisServer
from tests.mesh.harness import STAGES, Mesh
from tests.samples import prose, write_jsonl
from tests.servers import start_kafka, start_minio, start_redis, wait_until

APART = ["control", "ingest", *STAGES.split("+")[1:], "publish"]
LAYOUTS = {
    "a service a stage": APART,
    "two groups": [
        "control",
        "ingest+url+extract",
        "language+normalize+code+quality+safety+score+pii",
        "dedup",
        "publish",
    ],
    "one group": ["control", f"ingest+{STAGES}", "publish"],
}
COPIES = 4


def family(pid: int) -> list[int]:
    children = (
        int(child) for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
    )
    return [pid, *(descendant for child in children for descendant in family(child))]


def cpu_seconds(services) -> float:
    pids = (pid for service in services for pid in family(service.process.pid))
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids)
    return sum(sum(map(int, stat[11:15])) for stat in fields) / os.sysconf("SC_CLK_TCK")


def memory_mb(service) -> float:
    """Each process's share, so that what parent and child both map counts once."""
    summaries = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in family(service.process.pid))
    return sum(int(summary.partition("Pss:")[2].split()[0]) for summary in summaries) / 1024


class Bench:
    def __init__(self, inputs: Inputs, stack: ExitStack) -> None:
        self.inputs, folder = inputs, inputs.scratch
        (folder / "kafka").mkdir()
        self.kafka, self.redis, s3 = (
            start_kafka(folder / "kafka"),
            start_redis(folder / "redis"),
            start_minio(folder / "s3"),
        )
        for server in (self.kafka, self.redis, s3):
            stack.callback(server.stop)
        os.environ.update(AWS_ACCESS_KEY_ID="tester", AWS_SECRET_ACCESS_KEY="tester-secret")
        os.environ["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{s3.port}"
        Minio(
            endpoint=f"127.0.0.1:{s3.port}", access_key="tester", secret_key="tester-secret", secure=False
        ).make_bucket("data")

    def mesh(self) -> closing[Mesh]:
        mesh = Mesh(self.inputs.scratch, self.kafka, self.redis, f"s3://data/{time.time_ns()}")
        mesh.settings |= {"allow": f"{self.inputs.scratch},s3://data", "partitions": 12, "session_seconds": 20}
        return closing(mesh)


def cost(bench: Bench) -> None:
    """The services' CPU for each page, their children included and their start-up apart."""
    source, pages = bench.inputs.one_file(COPIES), COPIES * bench.inputs.page_count
    embedded = (sakin_run(source).cpu - sakin_run(bench.inputs.one_page).cpu) / pages * 1000
    print(f"sakin run: {embedded:.2f} ms")
    for layout, names in LAYOUTS.items():
        with bench.mesh() as mesh:
            services = mesh.start(*names)
            mesh.cli("submit", bench.inputs.one_page, "--snapshot=warm", "--wait")
            before = cpu_seconds(services)
            assert mesh.cli("submit", source, "--snapshot=s", "--wait").returncode == 0
            each = (cpu_seconds(services) - before) / pages * 1000
            traffic = sum(service.metric("sakin_kafka_bytes_total") for service in services) / pages / 1000
            largest = max(map(memory_mb, services))
            print(f"{layout}: {each:.2f} ms ({each - embedded:+.2f}), {traffic:.0f} kB to Kafka, {largest:.0f} MB")


def latency(bench: Bench) -> None:
    """From a file's arrival under a watched prefix to its snapshot's _SUCCESS, on an idle mesh."""
    with bench.mesh() as mesh:
        mesh.settings["watch"] = [{"prefix": "s3://data/incoming", "snapshot": "live"}]
        mesh.start(*APART)
        result, waits = open_store(f"{mesh.settings['store']}/live"), []
        for number in range(6):
            time.sleep(3 + number / 3)
            data, start = write_jsonl(mesh.folder / "new.jsonl", [prose(number)]).read_bytes(), time.monotonic()
            open_store("s3://data/incoming").write(f"{number}.jsonl", data)
            receipt = f"_state/receipts/{part_name(number, 0)}.json"
            wait_until(lambda: result.read(receipt) and result.read("_SUCCESS") is not None, 60, 0.1)  # noqa: B023
            waits.append(time.monotonic() - start)
        print(f"median {median(waits):.1f} s, at most {max(waits):.1f} s")


def index(bench: Bench) -> None:
    """Redis memory and time for each document, in parts of the size that a Common Crawl file leaves."""
    client, rng, size = redis.Redis(port=bench.redis.port), np.random.default_rng(0), 10_000
    bands_index, before = RedisIndex(RedisServer(f"127.0.0.1:{bench.redis.port}"), "benchmark"), client.info()
    for part in range(1, 41):
        bands = rng.integers(0, 2**64, (size, 15), np.uint64)
        bands_index.offer(str(part), bands, (50_000 + part) * 10**10 + 3 * np.arange(size))
        bands_index.holders(bands)
        if part in (10, 15, 20, 30, 40):
            memory, cpu = (client.info()[key] - before[key] for key in ("used_memory", "used_cpu_user"))
            print(f"{part * size:,}: {memory / part / size:.0f} B, {cpu / part / size * 1e6:.0f} µs")


def many_sources(bench: Bench) -> None:
    """A snapshot of 100,000 files: submitting, status, and (from made-up receipts) its manifest."""
    count = 100_000
    with bench.mesh() as mesh:
        (control,) = mesh.start("control")
        (listing := mesh.folder / "warc.paths").write_text("".join(f"s3://data/{n}.warc.gz\n" for n in range(count)))

        def time_command(*command) -> None:
            start = time.monotonic()
            assert mesh.cli(*command).returncode == 0
            print(f"{command[0]}: {time.monotonic() - start:.1f} s")

        time_command("submit", listing, "--snapshot=s")
        time_command("status", "s")
        mesh.stop(control)
        store, shard = (
            open_store(f"{mesh.settings['store']}/s"),
            Shard(path="kept/x", rows=1, bytes=1, checksum="0" * 71),
        )
        ledger = Ledger(read=31, kept=1, dropped={"quality": {f"reason_{n}": 1 for n in range(30)}})
        receipt = Receipt(ledger=ledger, source=0, part=0, end=Cursor(finished=True), kept=shard, dropped=shard)
        for first in range(0, count, 500):
            roll = (receipt.model_copy(update={"source": n}).model_dump_json() for n in range(first, first + 500))
            store.write(f"_state/rolls/{first + 500:09}.json", f"[{','.join(roll)}]".encode())
        start = time.monotonic()
        (control,) = mesh.start("control")
        wait_until(lambda: store.read("_SUCCESS") is not None, 300, 0.2)
        print(f"from a restart to the manifest: {time.monotonic() - start:.1f} s, {memory_mb(control):.0f} MB")
        time_command("status", "s")


def soak(bench: Bench) -> None:
    """Each service's MB while one snapshot grows for twenty minutes."""
    with bench.mesh() as mesh:
        services, start, reported, number = mesh.start(*APART), time.monotonic(), 0, 0
        print("minute   pages", *(f"{name:>9}" for name in APART))
        while reported < 20:
            (link := mesh.folder / f"{(number := number + 1)}.warc.gz").hardlink_to(bench.inputs.one_file(1))
            assert mesh.cli("submit", link, "--snapshot=s", "--wait").returncode == 0
            if (minutes := int(time.monotonic() - start) // 60) >= reported + 2:
                reported = minutes
                print(
                    f"{minutes:6}{mesh.status('s').records_read:8}", *(f"{memory_mb(each):9.0f}" for each in services)
                )


if __name__ == "__main__":
    run_sections(__doc__, [cost, latency, index, many_sources, soak], Bench)
