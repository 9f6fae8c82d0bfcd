"""Kafka: the topics, producing to them, and how far behind their consumers are."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from kafka import KafkaAdminClient, KafkaProducer, TopicPartition
from kafka.errors import KafkaError, TopicAlreadyExistsError

from sakin.core.layout import part_name
from sakin.mesh import metrics
from sakin.mesh.settings import MeshSettings
from sakin.v1.topics_pb2 import Envelope

DEAD_LETTERS = "dead-letters"
# Under the broker's default limit of 1 MiB, with room for the envelope.
LARGEST_BODY = 1_000_000

_ACK_SECONDS = 40
_LATEST, _EARLIEST = -1, -2


class Broker:
    """A topic is named after the service that consumes it, and so is that service's consumer group."""

    def __init__(self, settings: MeshSettings) -> None:
        self.settings = settings
        self._known: set[str] = set()
        self._admin_lock = threading.Lock()

    def topic(self, service: str) -> str:
        return f"{self.settings.topic_prefix}.{service}"

    def connection(self) -> dict[str, Any]:
        settings = self.settings
        transport = "SSL" if settings.kafka_tls or settings.kafka_ca else "PLAINTEXT"
        options: dict[str, Any] = {
            "bootstrap_servers": settings.kafka,
            "client_id": "sakin",
            "security_protocol": f"SASL_{transport}" if settings.kafka_username else transport,
            "ssl_cafile": settings.kafka_ca or None,
            "reconnect_backoff_max_ms": 2000,
            "bootstrap_timeout_ms": 5000,
        }
        if settings.kafka_username:
            options |= {"sasl_mechanism": settings.kafka_sasl_mechanism, "sasl_plain_username": settings.kafka_username}
            options["sasl_plain_password"] = settings.kafka_password.get_secret_value()
        return options

    @cached_property
    def _admin(self) -> KafkaAdminClient:
        return KafkaAdminClient(**self.connection(), request_timeout_ms=10_000)

    @cached_property
    def _producer(self) -> KafkaProducer:
        # Not idempotent: our own effects are, and a producer with no sequence numbers has none to lose.
        options = {"acks": -1, "enable_idempotence": False, "allow_auto_create_topics": False}
        limits = {"max_block_ms": 10_000, "request_timeout_ms": 15_000, "delivery_timeout_ms": 30_000}
        return KafkaProducer(**self.connection(), **options, **limits)

    @contextmanager
    def _renewed_on_failure(self, client: str) -> Iterator[None]:
        """A client remembers a group's coordinator, and a refused login, for good."""
        used: KafkaAdminClient | KafkaProducer = getattr(self, client)
        try:
            yield
        except KafkaError:
            if used in vars(self).values():  # and not one that another thread has made since
                vars(self).pop(client, None)
                threading.Thread(target=used.close, daemon=True).start()  # closing waits for what is under way
            raise

    def close(self) -> None:
        if "_admin" in vars(self):
            self._admin.close()
        if "_producer" in vars(self):
            self._producer.close(timeout=1)  # all that matters has been acknowledged

    def ensure(self, service: str) -> str:
        topic = self.topic(service)
        if topic not in self._known:
            # Kafka deletes only whole segments, which by default stay open for a week.
            hours = {"retention.ms": self.settings.retention_hours, "segment.ms": 1}
            retention = {name: str(count * 3_600_000) for name, count in hours.items()} | {"retention.bytes": "-1"}
            with self._admin_lock, self._renewed_on_failure("_admin"):
                try:
                    if topic not in self._admin.list_topics():
                        options = {"num_partitions": self.settings.partitions, "configs": retention}
                        self._admin.create_topics({topic: options}, wait_for_metadata=True)
                except TopicAlreadyExistsError:
                    pass
            self._known.add(topic)
        return topic

    def send(self, service: str, envelopes: Iterable[Envelope]) -> None:
        """Returns once the brokers have acknowledged them all."""
        topic, sent = self.ensure(service), []
        self._known.discard(topic)  # until this has worked: someone may have deleted the topic
        with self._renewed_on_failure("_producer"):
            producer = self._producer
            partitions = sorted(producer.partitions_for(topic))
            for envelope in envelopes:
                data = envelope.SerializeToString()
                # In turn, which spreads the work more evenly than a hash would.
                turn = envelope.source + envelope.part + envelope.batch + envelope.refusals
                key = f"{part_name(envelope.source, envelope.part)}-{envelope.batch:06}".encode()
                sent.append(producer.send(topic, data, key, partition=partitions[turn % len(partitions)]))
                metrics.KAFKA_BYTES.labels(service).inc(len(data))
            for acknowledgement in sent:
                acknowledgement.get(_ACK_SECONDS)
        self._known.add(topic)

    def without_replicas(self, services: Iterable[str]) -> set[str]:
        topics = {self.topic(service): service for service in services}
        with self._admin_lock, self._renewed_on_failure("_admin"):
            groups = self._admin.describe_groups(list(topics)) if topics else {}
        return {service for topic, service in topics.items() if not groups[topic]["members"]}

    def lags(self, services: Iterable[str]) -> dict[str, int]:
        topics = {self.ensure(service): service for service in services}
        with self._admin_lock, self._renewed_on_failure("_admin"):
            partitions = [
                TopicPartition(topic["name"], partition["partition_index"])
                for topic in self._admin.describe_topics(list(topics))
                for partition in topic["partitions"]
            ]
            first, end = (
                self._admin.list_partition_offsets(dict.fromkeys(partitions, at)) for at in (_EARLIEST, _LATEST)
            )
            committed = self._admin.list_group_offsets(list(topics))
        lags = dict.fromkeys(topics.values(), 0)
        for partition in partitions:
            done = committed.get(partition.topic, {}).get(partition)
            start = max(first[partition].offset, done.offset if done else 0)
            # A log that lost its tail in a crash may end before the committed offset.
            lags[topics[partition.topic]] += max(end[partition].offset - start, 0)
        for service, lag in lags.items():
            metrics.LAG.labels(service).set(lag)
        return lags
