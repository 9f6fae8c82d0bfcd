"""`sakin serve`: puts one service together, and runs it until it is told to stop."""

import gc
import logging
import signal
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial

from sakin.core.errors import SakinError, Unavailable, suggest
from sakin.core.ledger import DEDUP
from sakin.core.recipe import NOT_STAGES
from sakin.mesh import endpoints
from sakin.mesh.admission import allowed_prefixes
from sakin.mesh.broker import DEAD_LETTERS, Broker
from sakin.mesh.consumer import Consumer, Handler
from sakin.mesh.control import Control
from sakin.mesh.decider import Decider
from sakin.mesh.feeds import Watcher, follow_common_crawl
from sakin.mesh.ingest import Ingester
from sakin.mesh.jobs import Jobs
from sakin.mesh.lifecycle import Lifecycle, Stopping, log_as_json
from sakin.mesh.publisher import Publisher
from sakin.mesh.relay import Relay
from sakin.mesh.sandbox import Sandbox
from sakin.mesh.settings import CONTROL, CONTROL_PORT, INGEST, PUBLISH, MeshSettings
from sakin.mesh.stage_service import StageService
from sakin.mesh.tasks import Describe, Resolve
from sakin.recipes.stage_classes import BUILT_IN
from sakin.stores.redis_server import RedisServer
from sakin.v1 import control_pb2, stage_pb2

log = logging.getLogger("sakin")

# Each has the next port after control's.
_SERVICES = (CONTROL, INGEST, PUBLISH, *BUILT_IN)
_METRICS_PORTS_AFTER = 100
_USUAL_COLLECTION_THRESHOLD = 700
_STEP_SECONDS, _REPORT_SECONDS = 0.5, 5


def serve(name: str, settings: MeshSettings) -> None:
    settings.require_servers()
    endpoints.check_exposure(settings)
    hosted, life = settings.hosted_by(name), Lifecycle()
    log_as_json("+".join(hosted))
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: life.stopping.set())
    with ExitStack() as stack, suppress(Stopping):
        _Service(hosted, settings, life, stack).start()
        # Kafka's client leaves whole messages in reference cycles, so from here on collect at Python's usual pace.
        gc.freeze()
        gc.set_threshold(_USUAL_COLLECTION_THRESHOLD)
        life.rest()  # this thread only waits from now on
        life.ready = True
        life.stopping.wait()
        log.info("draining")
        life.drain()
    if life.failed:
        raise SakinError(f"{name} has stopped after a failure")


class _Service:
    def __init__(self, hosted: Sequence[str], settings: MeshSettings, life: Lifecycle, stack: ExitStack) -> None:
        self._hosted, self._settings, self._life, self._stack = hosted, settings, life, stack
        self._broker, self._jobs = stack.enter_context(closing(Broker(settings))), Jobs(settings)
        self._redis = RedisServer(settings.redis.get_secret_value())

    def start(self) -> None:
        hosted, settings = self._hosted, self._settings
        port = CONTROL_PORT + _SERVICES.index(hosted[0]) if hosted[0] in _SERVICES else 0
        metrics_port = endpoints.start_http(settings, port and port + _METRICS_PORTS_AFTER, self._life)
        sandbox = self._stack.enter_context(closing(Sandbox(hosted, self._life.beat)))
        recipe = sandbox.perform(Resolve(settings.recipe, settings.set))
        known = {*_SERVICES, *recipe} - {*NOT_STAGES}
        if unknown := [service for service in hosted if service not in known]:
            raise SakinError(f'there is no service "{unknown[0]}"; {suggest(unknown[0], known)}')
        sandbox.perform(Describe(recipe))  # a missing model is an error at start
        stages = StageService(hosted, recipe, self._jobs, self._redis)
        self._stack.enter_context(closing(stages.sandbox))
        methods: endpoints.Methods = {"Process": stages.process, "Describe": stages.describe}
        services = {stage_pb2.DESCRIPTOR.services_by_name["StageService"]: methods}
        if DEDUP in hosted:
            self._start_decider()
        if CONTROL in hosted:
            services[control_pb2.DESCRIPTOR.services_by_name["ControlService"]] = self._start_control()
        if set(hosted) <= {CONTROL, PUBLISH}:
            sandbox.close()  # these judge no documents
        self._start_consumers(Relay(self._broker, self._jobs, sandbox, self._life))
        server, port = endpoints.start_grpc(settings, port, services)
        self._stack.callback(lambda: server.stop(5).wait())
        log.info("ready: gRPC on %s:%d, metrics on port %d", settings.host, port, metrics_port)

    def _start_consumers(self, relay: Relay) -> None:
        letters = f"{self._jobs.private.root}/*/{DEAD_LETTERS}"
        handlers: dict[str, Handler] = {
            INGEST: Ingester(relay, [letters, *allowed_prefixes(self._settings)]).handle,
            PUBLISH: Publisher(self._jobs).handle,
        }
        for service in self._hosted:
            if service != CONTROL:
                self._life.persist("creating topics", partial(self._broker.ensure, service))
                handler = handlers.get(service) or partial(relay.handle, service)
                self._life.start(service, Consumer(self._broker, self._life, service, handler).run)

    def _start_decider(self) -> None:
        while True:
            try:
                self._redis.refuse_eviction()
                break
            except Unavailable as error:
                log.warning("waiting for Redis: %s", error)
                self._life.pause(1)
        decider = Decider(self._broker, self._jobs, self._redis, self._life)
        self._life.repeat("deciding", _STEP_SECONDS, decider.step)
        self._life.repeat("measuring Redis", _REPORT_SECONDS, decider.report_memory)

    def _start_control(self) -> endpoints.Methods:
        control, settings, life = Control(self._broker, self._jobs, self._redis), self._settings, self._life
        for notice in control.notices:
            log.warning(notice)
        life.repeat("following snapshots", _STEP_SECONDS, control.step)
        life.repeat("measuring lag", _REPORT_SECONDS, control.check_lag)
        for watch in settings.watch:
            life.repeat("watching a prefix", settings.watch_seconds, Watcher(control, watch).step)
        if settings.follow_from:
            life.repeat(
                "following Common Crawl", settings.follow_seconds, partial(follow_common_crawl, control, settings)
            )
        return {"Submit": control.submit, "Status": control.status, "Change": control.change}
