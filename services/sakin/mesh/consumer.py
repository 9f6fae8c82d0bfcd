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
from kafka.coordinator.assignors.roundrobin import RoundRobinPartitionAssignor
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
        self._taken_away: deque[TopicPartition] = deque()  # noted by the client's thread, for ours
        self._in_hand: TopicPartition | None = None  # None too once the message's partition has been taken away
        self._committed_at = self._polled_at = 0.0
        self._rejoining = False

    def on_partitions_revoked(self, revoked: set[TopicPartition]) -> None:
        """A partition that comes straight back keeps its position, so its backlog must stay too."""
        self._rejoining = True

    def on_partitions_lost(self, lost: set[TopicPartition]) -> None:
        self.on_partitions_assigned(set())
        self._rejoining = True

    def on_partitions_assigned(self, assigned: set[TopicPartition]) -> None:
        self._taken_away += self._assigned - set(assigned)
        self._assigned, self._rejoining = set(assigned), False

    def _forget_taken_away(self) -> None:
        """Their next owner starts from the committed offset, and a late commit of ours would set it back."""
        while self._taken_away:
            partition = self._taken_away.popleft()
            self._backlog.pop(partition, None)
            self._finished.pop(partition, None)
            self._in_hand = None if partition == self._in_hand else self._in_hand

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
            # Neighbouring sources lie in neighbouring partitions, which the usual assignor gives to one replica.
            partition_assignment_strategy=[RoundRobinPartitionAssignor],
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
        self.on_partitions_lost(self._assigned)  # those of a connection that has failed
        consumer = self._connect()
        try:
            while not self._life.stopping.is_set():
                self._forget_taken_away()
                if self._backlog:
                    if time.monotonic() - self._polled_at > _POLL_SECONDS:
                        self._stay_in_group(consumer)
                        continue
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
        fetched, self._polled_at = consumer.poll(int(seconds * 1000), _MESSAGES_AHEAD), time.monotonic()
        self._forget_taken_away()
        for partition, messages in fetched.items():
            if messages:
                self._backlog.setdefault(partition, deque()).extend(messages)

    def _stay_in_group(self, consumer: KafkaConsumer) -> None:
        """Takes part in any rebalance, without fetching more."""
        consumer.pause(*consumer.assignment())
        self._poll(consumer, 0)
        # The client throws away a join that ends between two polls, and begins another.
        while self._rejoining and not self._life.stopping.is_set():
            self._poll(consumer, _POLL_SECONDS)

    def _take_lowest(self) -> Any:
        """Of the partitions' next messages, the one nearest the watermark, so that shards appear as work goes on."""
        partition = min(self._backlog, key=lambda partition: self._backlog[partition][0].key or b"")
        self._in_hand, message = partition, self._backlog[partition].popleft()
        if not self._backlog[partition]:
            del self._backlog[partition]
        return message

    def _await(self, consumer: KafkaConsumer, handling: Future[bool], message: Any) -> None:
        while wait([handling], _POLL_SECONDS).not_done:
            self._stay_in_group(consumer)
            self._commit(consumer)
        self._forget_taken_away()
        if self._in_hand and handling.result():
            self._finished[self._in_hand] = OffsetAndMetadata(message.offset + 1)
        elif self._in_hand:
            # Nothing after it may be committed, or it would be lost.
            self._backlog.pop(self._in_hand, None)
            consumer.seek(self._in_hand, message.offset)

    def _handle(self, message: Any) -> bool:
        def still_ours() -> bool:
            return self._in_hand is not None and not self._life.stopping.is_set()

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
        self._committed_at = time.monotonic()
        self._forget_taken_away()
        if self._finished:
            with suppress(KafkaError):  # tried again at the next commit; at worst the messages are redone
                consumer.commit(self._finished, timeout_ms=5000)
                self._finished = {}
