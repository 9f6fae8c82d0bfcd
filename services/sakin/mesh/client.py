"""Calls a service over gRPC."""

from pathlib import Path
from typing import Any

import grpc

from sakin.core.errors import SakinError, Unavailable
from sakin.mesh.settings import MeshSettings
from sakin.v1 import control_pb2 as api

_CONNECT_SECONDS = 15
_CALL_SECONDS = 3600  # listing a large prefix takes a while


class ControlClient:
    def __init__(self, settings: MeshSettings) -> None:
        self._address, token = settings.control, settings.token.get_secret_value()
        self._metadata = [("authorization", f"Bearer {token}")] if token else []
        options = [("grpc.max_reconnect_backoff_ms", 1000), ("grpc.max_receive_message_length", -1)]
        if settings.tls_ca or settings.tls_cert:
            authority = grpc.ssl_channel_credentials(Path(settings.tls_ca or settings.tls_cert).read_bytes())
            self._channel = grpc.secure_channel(self._address, authority, options)
        else:
            self._channel = grpc.insecure_channel(self._address, options)

    def submit(self, request: api.SubmitRequest) -> api.SubmitResponse:
        return api.SubmitResponse.FromString(self._call("Submit", request))

    def status(self, snapshot: str = "") -> list[api.SnapshotStatus]:
        return list(api.StatusResponse.FromString(self._call("Status", api.StatusRequest(snapshot=snapshot))).snapshots)

    def change(self, snapshot: str, action: str) -> api.ChangeResponse:
        return api.ChangeResponse.FromString(self._call("Change", api.ChangeRequest(snapshot=snapshot, action=action)))

    def _call(self, method: str, request: Any) -> bytes:
        call = self._channel.unary_unary(f"/sakin.v1.ControlService/{method}")
        try:
            grpc.channel_ready_future(self._channel).result(_CONNECT_SECONDS)
            return bytes(call(request.SerializeToString(), timeout=_CALL_SECONDS, metadata=self._metadata))
        except grpc.FutureTimeoutError:
            raise Unavailable(
                f"no control service answers at {self._address}; start `sakin up`, or set SAKIN_CONTROL"
            ) from None
        except grpc.RpcError as error:
            raise (Unavailable if error.code() == grpc.StatusCode.UNAVAILABLE else SakinError)(
                error.details()
            ) from None
