"""Consumes one topic. An offset is committed only after its message's handler has returned."""

import logging
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

from google.protobuf.message import DecodeError
from kafka import ConsumerRebalanceListener, KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.errors import KafkaError

from sakin.mesh import metrics
from sakin.mesh.broker import Broker
from sakin.mesh.lifecycle import Lifecycle, Stopping
from sakin.v1.topics_pb2 import Envelope

log = logging.getLogger("sakin")

# The second argument tells a long handler whether its message is still this consumer's to finish.
Handler = Callable[[Envelope, Callable[[], bool]], None]

_POLL_SECONDS = 1
_COMMIT_SECONDS = 2
_MESSAGES_AHEAD = 1000  # their bytes are bounded by the fetch


class Consumer(ConsumerRebalanceListener):  # type: ignore[misc]
    """The handler runs in a thread of its own, so that polling goes on and a slow batch costs no membership."""

    def __init__(self, broker: Broker, life: Lifecycle, service: str, handler: Handler) -> None:
        self._broker, self._life, self._service, self._handler = broker, life, service, handler
        self._backlog: dict[TopicPartition, deque[Any]] = {}
        self._finished: dict[TopicPartition, OffsetAndMetadata] = {}
        self._assigned: set[TopicPartition] = set()
        self._committed_at = 0.0

    def on_partitions_revoked(self, revoked: set[TopicPartition]) -> None:
        self._backlog.clear()

    def on_partitions_assigned(self, assigned: set[TopicPartition]) -> None:
        self._assigned = set(assigned)

    def run(self) -> None:
        with ThreadPoolExecutor(1) as thread:
            self._life.persist(f"consuming {self._service}", lambda: self._consume(thread))

    def _connect(self) -> KafkaConsumer:
        topic, session = self._broker.ensure(self._service), self._broker.settings.session_seconds * 1000
        consumer = KafkaConsumer(
            **self._broker.connection(),
            group_id=topic,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            allow_auto_create_topics=False,
            session_timeout_ms=session,
            heartbeat_interval_ms=session // 6,
            fetch_max_bytes=8 << 20,
            # A request costs more than the bytes in it, so wait a moment for several messages.
            fetch_min_bytes=1 << 20,
            fetch_max_wait_ms=300,
        )
        consumer.subscribe([topic], listener=self)
        return consumer

    def _consume(self, thread: ThreadPoolExecutor) -> None:
        consumer = self._connect()
        self._backlog.clear()
        try:
            while not self._life.stopping.is_set():
                if self._backlog:
                    message = self._take_lowest()
                    self._await(consumer, thread.submit(self._handle, message), message)
                else:
                    consumer.resume(*consumer.paused())
                    self._poll(consumer, _POLL_SECONDS)
                if time.monotonic() - self._committed_at > _COMMIT_SECONDS:
                    self._commit(consumer)
        finally:
            self._commit(consumer)
            consumer.close(autocommit=False, timeout_ms=3000)

    def _poll(self, consumer: KafkaConsumer, seconds: float) -> None:
        self._life.beat()
        for partition, messages in consumer.poll(int(seconds * 1000), _MESSAGES_AHEAD).items():
            if messages:
                self._backlog.setdefault(partition, deque()).extend(messages)

    def _take_lowest(self) -> Any:
        """Of the partitions' next messages, the one nearest the watermark, so that shards appear as work goes on."""
        partition = min(self._backlog, key=lambda partition: self._backlog[partition][0].key or b"")
        message = self._backlog[partition].popleft()
        if not self._backlog[partition]:
            del self._backlog[partition]
        return message

    def _await(self, consumer: KafkaConsumer, handling: Future[bool], message: Any) -> None:
        while wait([handling], _POLL_SECONDS).not_done:
            consumer.pause(*consumer.assignment())
            self._poll(consumer, 0)
            self._commit(consumer)
        partition = TopicPartition(message.topic, message.partition)
        if handling.result():
            self._finished[partition] = OffsetAndMetadata(message.offset + 1)
        else:
            # Nothing after it may be committed, or it would be lost if the partition came back.
            self._backlog.pop(partition, None)
            if partition in consumer.assignment():
                consumer.seek(partition, message.offset)

    def _handle(self, message: Any) -> bool:
        def still_ours() -> bool:
            return (
                TopicPartition(message.topic, message.partition) in self._assigned and not self._life.stopping.is_set()
            )

        try:
            envelope = Envelope.FromString(message.value or b"")
            self._life.persist(self._service, lambda: self._handler(envelope, still_ours))
        except DecodeError:
            metrics.ERRORS.labels("decoding").inc()
            log.error("offset %d of %s is not a message of sakin's and is passed over", message.offset, message.topic)
        except Stopping:
            return False
        finally:
            self._life.rest()
        return True

    def _commit(self, consumer: KafkaConsumer) -> None:
        self._committed_at, assigned = time.monotonic(), consumer.assignment()
        self._finished = {partition: offset for partition, offset in self._finished.items() if partition in assigned}
        if self._finished:
            with suppress(KafkaError):  # tried again at the next commit; at worst the messages are redone
                consumer.commit(self._finished, timeout_ms=5000)
                self._finished = {}
