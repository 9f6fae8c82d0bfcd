import os
import threading
import uuid
from pathlib import Path

import pytest
from hypothesis import settings
from minio import Minio

# Set before numba is imported: a kernel that reads past an array must fail its test.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
# gRPC would restart its threads in each worker that `sakin.run` forks, and can crash there.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"

from sakin import SakinError
from sakin.stores.assets import fetch_asset
from tests.models import JudgeServer
from tests.servers import WebServer, lacking, start_minio, start_redis, start_redis_cluster

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("SAKIN_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def small_parts(monkeypatch):
    """Many parts and batches from little input."""
    monkeypatch.setattr("sakin.sources.batches.BATCH_RECORDS", 7)
    monkeypatch.setattr("sakin.sources.batches.PART_RECORDS", 20)


@pytest.fixture
def shared_data():
    folder = Path(os.getenv("SAKIN_TEST_DATA") or Path(__file__).parents[2] / "shared/data")
    if not folder.is_dir():
        pytest.skip("the public test data is not here; point SAKIN_TEST_DATA at it")
    return folder


@pytest.fixture
def web():
    with WebServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    server = start_minio(tmp_path_factory.mktemp("minio"))
    yield server
    server.stop()


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    server = start_redis(tmp_path_factory.mktemp("redis"))
    yield server
    server.stop()


@pytest.fixture(scope="session")
def redis_cluster(tmp_path_factory):
    nodes = start_redis_cluster(tmp_path_factory.mktemp("cluster"))
    yield nodes
    for node in nodes:
        node.stop()


@pytest.fixture
def bucket(minio, monkeypatch):
    """The address of a new bucket, with the environment set up to reach it."""
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{minio.port}")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "tester")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "tester-secret")
    name = uuid.uuid4().hex
    client = Minio(endpoint=f"127.0.0.1:{minio.port}", access_key="tester", secret_key="tester-secret", secure=False)
    client.make_bucket(name)
    return f"s3://{name}"


@pytest.fixture
def judge():
    with JudgeServer() as server:
        yield server
        server.shutdown()


@pytest.fixture
def hub(tmp_path_factory, monkeypatch):
    """Downloads a model, once for all tests."""
    monkeypatch.setenv("SAKIN_CACHE", str(tmp_path_factory.getbasetemp() / "models"))

    def fetched(name):
        try:
            fetch_asset(f"hf://{name}", "model")
        except SakinError:
            lacking(f"the model {name}")
        return name

    return fetched
