"""One contract for every band index."""

import random
import uuid

import numpy as np
import pytest
import redis

from sakin import Unavailable
from sakin.stores.band_index import NOBODY, MemoryIndex
from sakin.stores.disk_index import DiskIndex
from sakin.stores.redis_index import IndexBehind, RedisIndex
from sakin.stores.redis_server import RedisServer


def redis_index(server, **options):
    return RedisIndex(RedisServer(f"127.0.0.1:{server.port}"), options.pop("scope", uuid.uuid4().hex), **options)


@pytest.fixture(params=["memory", "disk", "redis", "cluster"])
def index(request, tmp_path, monkeypatch):
    monkeypatch.setattr("sakin.stores.disk_index._WINDOW", 16)
    return {
        "memory": MemoryIndex,
        "disk": lambda: DiskIndex(tmp_path),
        "redis": lambda: redis_index(request.getfixturevalue("redis_server")),
        "cluster": lambda: redis_index(request.getfixturevalue("redis_cluster")[0]),
    }[request.param]()


def random_parts(seed):
    rng = np.random.default_rng(seed)
    pool = np.append(rng.integers(0, 2**64, 400, np.uint64), np.array([0, 2**64 - 1], np.uint64))
    sizes = [0, *rng.integers(1, 40, 9)]
    return [
        (f"part-{n}", rng.choice(pool, (size, 3)), np.arange(size) * 8**n + n * 10**10) for n, size in enumerate(sizes)
    ]


@pytest.mark.parametrize("seed", range(5))
def test_the_lowest_position_holds_a_band_whatever_the_order_and_the_replays(index, seed):
    parts, lowest = random_parts(seed), {}
    for _, bands, positions in parts:
        for row, position in zip(bands.tolist(), positions.tolist(), strict=True):
            lowest = dict.fromkeys(row, position) | lowest
    for part in random.Random(seed).sample(parts * 2, 2 * len(parts)):
        index.offer(*part)
    asked = np.array([[*lowest, 12345]], np.uint64)
    assert index.holders(asked).tolist() == [[*lowest.values(), NOBODY]]
    assert index.parts() == {name for name, _, _ in parts}


def test_redis_takes_at_most_350_bytes_a_document_and_gives_them_back(redis_server):
    client, index, rng = (
        redis.Redis(port=redis_server.port),
        redis_index(redis_server, scope="measured"),
        np.random.default_rng(0),
    )
    empty, positions = client.info()["used_memory"], 89_000 * 10**10 + np.arange(140_000).reshape(7, -1)
    for part, own in enumerate(positions, 1):
        index.offer(str(part), bands := rng.integers(0, 2**64, (len(own), 15), np.uint64), own)
        if (documents := part * len(own)) >= 100_000:
            assert (client.info()["used_memory"] - empty) / documents <= 350
    assert (index.holders(bands) == own[:, None]).all()
    index.release()
    assert (index.size(), index.parts(), client.keys("sakin:{measured*")) == (0, set(), [])


def test_one_flushed_node_of_a_cluster_is_noticed(redis_cluster):
    index, (_, bands, positions) = redis_index(redis_cluster[0], parts_expected=1), random_parts(0)[1]
    index.offer("part", bands, positions)
    before = index.holders(bands)
    max((redis.Redis(port=node.port) for node in redis_cluster), key=lambda node: node.dbsize()).flushall()
    with pytest.raises(IndexBehind):
        index.holders(bands)
    assert index.parts() == set()
    index.offer("part", bands, positions)
    assert (index.holders(bands) == before).all()


def test_a_half_moved_slot_gives_no_answer_rather_than_a_wrong_one(redis_cluster):
    index, (_, bands, positions) = redis_index(redis_cluster[0], scope="moving", parts_expected=1), random_parts(0)[1]
    index.offer("part", bands, positions)
    before, nodes = index.holders(bands), [redis.Redis(port=node.port, decode_responses=True) for node in redis_cluster]
    summary = f"sakin:{{moving{bands[0, 0] >> 60:x}}}"
    target, _, source = sorted(nodes, key=lambda node: len(node.keys(f"{summary}*")))
    slot, port = source.cluster("keyslot", summary), target.get_connection_kwargs()["port"]
    target.cluster("setslot", slot, "importing", source.cluster("myid"))
    source.cluster("setslot", slot, "migrating", target.cluster("myid"))
    source.migrate("127.0.0.1", port, [summary, f"{summary}:parts"], 0, 5000)
    with pytest.raises(Unavailable):
        index.holders(bands)
    source.migrate("127.0.0.1", port, source.keys(f"{summary}*"), 0, 5000)
    for node in (target, source):
        node.cluster("setslot", slot, "node", target.cluster("myid"))
    assert (index.holders(bands) == before).all()
