"""What a service listens on: gRPC with its token, and HTTP for metrics and probes."""

import hmac
import logging
import socket
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from http.server import ThreadingHTTPServer
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import grpc
from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from prometheus_client import MetricsHandler

from sakin.core.errors import SakinError, Unavailable
from sakin.mesh.lifecycle import Lifecycle, describe
from sakin.mesh.settings import MeshSettings

log = logging.getLogger("sakin")

LARGEST_REQUEST = 32 << 20

Methods = Mapping[str, Callable[[Any], Any]]


def check_exposure(settings: MeshSettings) -> None:
    try:
        local = ip_address(socket.getaddrinfo(settings.host, None)[0][4][0]).is_loopback
    except OSError:
        raise SakinError(f"SAKIN_HOST: {settings.host} is no address") from None
    if not local and not settings.token.get_secret_value():
        raise SakinError(
            f"listening on {settings.host} needs a token; set SAKIN_TOKEN for the services and their clients"
        )
    if bool(settings.tls_cert) != bool(settings.tls_key):
        raise SakinError("SAKIN_TLS_CERT and SAKIN_TLS_KEY go together")


class _TokenCheck(grpc.ServerInterceptor):  # type: ignore[misc]
    def __init__(self, token: str) -> None:
        self._expected = f"Bearer {token}".encode()

    def intercept_service(self, continuation: Any, details: Any) -> Any:
        given = dict(details.invocation_metadata).get("authorization", "")
        # Probes carry no token, and health tells nothing.
        if details.method.startswith("/grpc.health.") or hmac.compare_digest(given.encode(), self._expected):
            return continuation(details)
        refusal = grpc.StatusCode.UNAUTHENTICATED, "the token is missing or wrong; set SAKIN_TOKEN"
        return grpc.unary_unary_rpc_method_handler(lambda _, context: context.abort(*refusal))


def _answering(method: Callable[[Any], Any]) -> Callable[[Any, Any], Any]:
    def answer(request: Any, context: Any) -> Any:
        try:
            return method(request)
        except Unavailable as error:
            context.abort(grpc.StatusCode.UNAVAILABLE, str(error))
        except SakinError as error:
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, str(error))
        except Exception as error:
            log.error("a request failed: %s", describe(error))
            context.abort(grpc.StatusCode.INTERNAL, describe(error))

    return answer


def start_grpc(
    settings: MeshSettings, usual_port: int, services: Mapping[ServiceDescriptor, Methods]
) -> tuple[Any, int]:
    token = settings.token.get_secret_value()
    options = [("grpc.max_receive_message_length", LARGEST_REQUEST), ("grpc.so_reuseport", 0)]
    server = grpc.server(ThreadPoolExecutor(8), interceptors=[_TokenCheck(token)] if token else [], options=options)
    for service, methods in services.items():
        handlers = {
            method.name: grpc.unary_unary_rpc_method_handler(
                _answering(methods[method.name]),
                GetMessageClass(method.input_type).FromString,
                GetMessageClass(method.output_type).SerializeToString,
            )
            for method in service.methods
        }
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service.full_name, handlers)])
    health_pb2_grpc.add_HealthServicer_to_server(health.HealthServicer(), server)
    names = [service.full_name for service in services]
    reflection.enable_server_reflection([*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server)

    def listen(port: int) -> int:
        address = f"[{settings.host}]:{port}" if ":" in settings.host else f"{settings.host}:{port}"
        if not settings.tls_cert:
            return int(server.add_insecure_port(address))
        pair = Path(settings.tls_key).read_bytes(), Path(settings.tls_cert).read_bytes()
        return int(server.add_secure_port(address, grpc.ssl_server_credentials([pair])))

    port = _on_a_port(listen, settings.port, usual_port)
    server.start()
    return server, port


def start_http(settings: MeshSettings, usual_port: int, life: Lifecycle) -> int:
    class Handler(MetricsHandler):
        def do_GET(self) -> None:
            probes = {"/healthz": life.is_alive(), "/readyz": life.ready and not life.stopping.is_set()}
            if self.path not in probes:
                return super().do_GET()
            self.send_response(200 if probes[self.path] else 503)
            return self.end_headers()

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET

    def listen(port: int) -> int:
        server = Server((settings.host, port), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return server.server_port

    return _on_a_port(listen, settings.metrics_port, usual_port)


def _on_a_port(listen: Callable[[int], int], chosen: int | None, usual: int) -> int:
    """A second replica on one machine finds the usual port taken, and gets any."""
    for port in [usual, 0] if chosen is None else [chosen]:
        try:
            return listen(port)
        except (OSError, RuntimeError) as error:
            failure = error
    raise SakinError(f"cannot listen on port {chosen}: {getattr(failure, 'strerror', None) or 'is it taken?'}")
