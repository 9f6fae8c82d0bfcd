"""S3 and its look-alikes, set up by the usual AWS_* variables and files."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import urllib3
from minio import Minio
from minio.credentials import providers as credentials
from minio.error import MinioException, S3Error
from urllib3.exceptions import HTTPError

from sakin.core.errors import SakinError, Unavailable
from sakin.stores.objects import ObjectStore
from sakin.stores.remote import PASSING_STATUSES, TIMEOUT, pool_for

_RETRIES = urllib3.Retry(total=5, backoff_factor=0.2, status_forcelist=PASSING_STATUSES, allowed_methods=None)
_ROLE_VARIABLES = (
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
)


def _credentials() -> credentials.Provider | None:
    providers: list[credentials.Provider] = [credentials.EnvAWSProvider(), credentials.AWSConfigProvider()]
    # Asking for an instance role stalls on every machine that has none, so it takes a sign that there is one.
    if any(map(os.getenv, _ROLE_VARIABLES)) or os.getenv("AWS_EC2_METADATA_DISABLED") == "false":
        providers.append(credentials.IamAwsProvider())
    chain = credentials.ChainedProvider(providers)
    try:
        chain.retrieve()
    except ValueError:
        return None
    return chain


def _endpoint() -> str:
    return os.getenv("AWS_ENDPOINT_URL_S3") or os.getenv("AWS_ENDPOINT_URL") or "https://s3.amazonaws.com"


@cache
def _connect(endpoint: str, _process: int) -> Minio:
    parts = urlsplit(endpoint if "://" in endpoint else f"https://{endpoint}")
    return Minio(
        endpoint=parts.netloc,
        secure=parts.scheme == "https",
        region=os.getenv("AWS_REGION") or os.getenv("AWS_DEFAULT_REGION"),
        credentials=_credentials(),
        http_client=urllib3.PoolManager(
            maxsize=16, timeout=TIMEOUT, retries=_RETRIES, ca_certs=os.getenv("AWS_CA_BUNDLE")
        ),
    )


@contextmanager
def _client(address: str) -> Iterator[Minio]:
    try:
        yield _connect(_endpoint(), os.getpid())
    except S3Error as error:
        raise SakinError(f"{address}: {error.message} ({error.code})") from None
    except (HTTPError, MinioException) as error:
        server = urlsplit(_endpoint()).hostname
        raise Unavailable(f"{address}: no answer from {server} ({type(error).__name__})") from None
    except ValueError as error:
        raise SakinError(f"{address}: {error}") from None


def _split(address: str) -> tuple[str, str]:
    bucket, _, key = address.removeprefix("s3://").partition("/")
    return bucket, key


def signed_url(address: str, method: str = "GET") -> str:
    bucket, key = _split(address)
    with _client(address) as client:
        return client.get_presigned_url(method, bucket, key)


def list_objects(prefix: str) -> Iterator[tuple[str, int, str]]:
    """The address, size and ETag of every object whose address begins with the prefix."""
    bucket, key = _split(prefix)
    with _client(prefix) as client:
        for found in client.list_objects(bucket, key, recursive=True):
            if not found.is_dir:
                yield f"s3://{bucket}/{found.object_name}", found.size or 0, found.etag or ""


class S3Store(ObjectStore):
    def __init__(self, root: str) -> None:
        self.root = root.rstrip("/")

    def _address(self, key: str) -> str:
        return f"{self.root}/{key}"

    def read(self, key: str) -> bytes | None:
        with _client(self._address(key)) as client:
            try:
                with client.get_object(*_split(self._address(key))) as response:
                    return response.read()
            except S3Error as error:
                if error.code != "NoSuchKey":
                    raise
        return None

    def write(self, key: str, data: bytes) -> None:
        with _client(self._address(key)) as client:
            client.put_object(*_split(self._address(key)), io.BytesIO(data), len(data))

    def create(self, key: str, data: bytes) -> bool:
        # The minio client would send this header as metadata, where it guards nothing.
        url = signed_url(self._address(key), "PUT")
        retries = _RETRIES.new(status_forcelist=PASSING_STATUSES | {409})  # 409: a race that is not decided yet
        with _client(self._address(key)):
            response = pool_for(url).request(
                "PUT", url, body=data, headers={"If-None-Match": "*"}, timeout=TIMEOUT, retries=retries
            )
        if response.status not in (200, 412):
            raise SakinError(f"{self._address(key)}: cannot be written (HTTP {response.status} {response.reason})")
        # A refusal may answer the retry of a write that went through.
        return response.status == 200 or bool(response.retries and response.retries.history and self.read(key) == data)

    def move_in(self, key: str, file: Path) -> None:
        with _client(self._address(key)) as client:
            client.fput_object(*_split(self._address(key)), str(file))
        file.unlink()

    def sizes(self, folder: str) -> dict[str, int]:
        found = list_objects(self._address(f"{folder}/" if folder else ""))
        return dict(sorted((address.removeprefix(f"{self.root}/"), size) for address, size, _ in found))

    def delete(self, key: str) -> None:
        with _client(self._address(key)) as client:
            client.remove_object(*_split(self._address(key)))
