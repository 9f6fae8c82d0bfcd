import subprocess
import sys
import threading
from pathlib import Path

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from sakin.mesh.broker import Broker
from sakin.mesh.lifecycle import Lifecycle
from sakin.mesh.settings import MeshSettings
from sakin.stores.redis_server import RedisServer
from sakin.v1 import stage_pb2 as api
from sakin.v1.document_pb2 import Document
from tests.mesh.harness import STAGES
from tests.samples import html_page, prose, write_jsonl
from tests.servers import find_program, free_port, make_certificate, start_kafka, start_redis, wait_until

ROOT = Path(__file__).parents[2]


def call(channel, request, **options):
    name = type(request).__name__.removesuffix("Request")
    method = channel.unary_unary(f"/sakin.v1.StageService/{name}")
    return getattr(api, f"{name}Response").FromString(method(request.SerializeToString(), timeout=120, **options))


@pytest.fixture
def certificate(tmp_path):
    return make_certificate(tmp_path)


def test_the_contract_is_clean_and_the_generated_code_is_fresh(tmp_path):
    protos = sorted(map(str, ROOT.glob("protos/sakin/v1/*.proto")))
    generate = ["-m", "grpc_tools.protoc", f"-I{ROOT}/protos", f"--python_out={tmp_path}", f"--pyi_out={tmp_path}"]
    subprocess.run([sys.executable, *generate, *protos], check=True)
    fresh, committed = (
        {path.name: path.read_text() for path in root.glob("sakin/v1/*_pb2.*")}
        for root in (tmp_path, ROOT / "services")
    )
    assert committed == fresh, "run `make protos`"
    subprocess.run([find_program("buf"), "lint", ROOT / "protos"], check=True)


def test_a_stage_judges_documents_and_describes_itself(mesh):
    (service,) = mesh.start("extract+quality")
    with grpc.insecure_channel(f"127.0.0.1:{service.port}") as channel:
        documents = [
            Document(id="short", segments=["Too short."]),
            Document(html=html_page(prose(1)).encode(), position=7),
        ]
        short, page = call(channel, api.ProcessRequest(documents=documents)).verdicts
        assert (short.document.id, short.drop.stage, short.drop.limit) == ("short", "quality", 50)
        assert (page.HasField("drop"), page.document.segments, page.document.position) == (
            False,
            [prose(1).replace("\n", "\n\n")],
            7,
        )
        extract, quality = call(channel, api.DescribeRequest()).stages
        assert ("model" in extract.assets, '"min_words":50' in quality.settings_json) == (True, True)
        assert health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status == 1
        assert "sakin.v1.StageService" in ProtoReflectionDescriptorDatabase(channel).get_services()
        with pytest.raises(grpc.RpcError, match="RESOURCE_EXHAUSTED"):
            call(channel, api.ProcessRequest(documents=[Document(html=bytes(40 << 20))]))


def test_asking_dedup_never_changes_the_index(mesh):
    _, dedup = mesh.start("ingest+url+extract+language+normalize+quality+safety+score+pii+publish+control", "dedup")
    mesh.cli("submit", write_jsonl(mesh.folder / "a.jsonl", [prose(1)]), "--snapshot=s", "--wait")
    request = api.ProcessRequest(snapshot="s", documents=[Document(segments=[prose(seed)]) for seed in (1, 2, 2)])
    with grpc.insecure_channel(f"127.0.0.1:{dedup.port}") as channel:
        for _ in range(2):
            details = [verdict.drop.detail for verdict in call(channel, request).verdicts]
            assert details == ["position 0", "", "an earlier document of the request"]
    mesh.cli("submit", write_jsonl(mesh.folder / "b.jsonl", [prose(2)]), "--snapshot=s", "--wait")
    assert mesh.status("s").records_kept == 2


def test_another_address_needs_a_token_and_calls_need_it_too(mesh, certificate):
    assert "needs a token" in mesh.cli("serve", "pii", "--host=0.0.0.0").stderr
    mesh.settings |= {"token": "open-sesame", "tls_cert": certificate[0], "tls_key": certificate[1]}
    (control,) = mesh.start("control")
    assert mesh.cli("status").returncode == 0
    with grpc.secure_channel(
        mesh.settings["control"], grpc.ssl_channel_credentials(certificate[0].read_bytes())
    ) as channel:
        with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
            call(channel, api.DescribeRequest(), metadata=[("authorization", "Bearer wrong")])
        assert health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status == 1
    assert "open-sesame" not in control.log.read_text()


def test_submissions_read_only_from_allowed_prefixes(mesh, web, tmp_path):
    outside = write_jsonl(tmp_path / "inner-not/a.jsonl", [prose(1)])
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/link.jsonl").symlink_to(outside)
    web.files = {"/open/moved.jsonl": "/closed/a.jsonl", "/closed/a.jsonl": outside.read_bytes()}
    web.files |= {"/open/a.paths": b"../closed/a.jsonl", "/open/b.paths": b"moved.jsonl"}
    mesh.settings |= {"allow": f"{tmp_path}/inner,{web.url}/open,{mesh.settings['store'][:-4]}", "source_attempts": 1}
    mesh.start(f"ingest+{STAGES}+publish+control")
    for given in (
        *[outside, tmp_path / "inner", f"{tmp_path}/inner/../inner-not", f"{mesh.settings['store']}.private"],
        *[f"{web.url}/open/{name}" for name in ("moved.jsonl", "a.paths", "b.paths", "%2e%2e/closed/a.jsonl")],
    ):
        refused = mesh.cli("submit", given, "--snapshot=s", "--wait")
        assert (refused.returncode, "SAKIN_ALLOW" in refused.stderr) == (1, True), given
    assert not any("closed" in path for path, _ in web.requests)
    good = write_jsonl(tmp_path / "inner/good.jsonl", [prose(1)])
    assert "SAKIN_ALLOW" in mesh.cli("submit", good, f"--set=url.block_lists={outside}").stderr
    assert "service's recipe" in mesh.cli("submit", good, "--set=mine={use: 'tests.own_stages:Shouting'}").stderr


def test_kafka_and_redis_are_reached_with_passwords_over_tls(tmp_path, certificate):
    (both := tmp_path / "both.pem").write_text("".join(file.read_text() for file in certificate))
    login = "org.apache.kafka.common.security.plain.PlainLoginModule required"
    login += ' username="sakin" password="pw" user_sakin="pw";'
    secured = ["listener.security.protocol.map=CLIENT:SASL_SSL,CONTROLLER:PLAINTEXT", "sasl.enabled.mechanisms=PLAIN"]
    secured += ["sasl.mechanism.inter.broker.protocol=PLAIN", f"listener.name.client.plain.sasl.jaas.config={login}"]
    secured += [f"ssl.{store}store.{line}" for store in ("key", "trust") for line in ("type=PEM", f"location={both}")]
    tls = ["--tls-cert-file", certificate[0], "--tls-key-file", certificate[1], "--tls-auth-clients", "no"]
    kafka, tls_port = start_kafka(tmp_path, settings=secured), free_port()
    redis = start_redis(tmp_path / "redis", "--tls-port", str(tls_port), "--requirepass", "pw", *tls)
    try:
        wait_until(lambda: RedisServer(f"rediss://:pw@127.0.0.1:{tls_port}?ssl_ca_certs={certificate[0]}").memory())
        login = {"kafka_username": "sakin", "kafka_password": "pw", "kafka_sasl_mechanism": "PLAIN"}
        settings = MeshSettings(
            kafka=[f"127.0.0.1:{kafka.port}"], kafka_tls=True, kafka_ca=str(certificate[0]), **login
        )
        broker, life = Broker(settings), Lifecycle()
        (deadline := threading.Timer(60, life.stopping.set)).start()
        assert life.persist("asking", lambda: broker.lags(["extract"])) == {"extract": 0}
        deadline.cancel()
        broker.close()
    finally:
        kafka.stop()
        redis.stop()
