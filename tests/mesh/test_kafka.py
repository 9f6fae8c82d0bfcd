import time
import uuid
from contextlib import closing

import pytest
from kafka import KafkaAdminClient, OffsetAndMetadata, TopicPartition

from sakin.mesh.broker import Broker
from sakin.mesh.consumer import Consumer
from sakin.mesh.lifecycle import Lifecycle
from sakin.mesh.settings import MeshSettings
from sakin.v1.topics_pb2 import Envelope
from tests.servers import wait_until


@pytest.fixture
def broker(kafka):
    settings = MeshSettings(
        kafka=f"127.0.0.1:{kafka.port}", topic_prefix=uuid.uuid4().hex, partitions=4, session_seconds=6
    )
    with closing(Broker(settings)) as broker:
        yield broker


@pytest.fixture
def consume(broker):
    life = Lifecycle()
    yield lambda handler: life.start("stage", Consumer(broker, life, "stage", handler).run)
    life.stopping.set()
    life.drain()


def test_a_busy_replica_hands_every_other_partition_to_a_new_one(broker, consume):
    first, second = [], []

    def slowly(envelope, still_ours):
        first.append(envelope.source)
        time.sleep(0.2)

    broker.send("stage", [Envelope(source=number) for number in range(100)])
    consume(slowly)
    wait_until(lambda: first)
    consume(lambda envelope, still_ours: second.append(envelope.source))
    wait_until(lambda: broker.lags(["stage"]) == {"stage": 0}, pause=0.2)
    assert {*first, *second} == set(range(100))
    assert {number % 4 for number in second} in ({0, 2}, {1, 3})
    assert len(first) < 90


def test_a_log_that_ends_before_the_committed_offset_has_no_lag(broker):
    topic = broker.ensure("stage")
    with closing(KafkaAdminClient(**broker.connection())) as admin:
        admin.alter_group_offsets(topic, {TopicPartition(topic, 0): OffsetAndMetadata(5)})
        assert admin.list_group_offsets(topic)[topic][TopicPartition(topic, 0)].offset == 5
    assert broker.lags(["stage"]) == {"stage": 0}
