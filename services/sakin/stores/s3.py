"""S3 and its look-alikes, set up by the usual AWS_* variables and files."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import BinaryIO
from urllib.parse import urlsplit

import urllib3
from minio import Minio
from minio.credentials import providers as credentials
from minio.error import MinioException, S3Error
from urllib3.exceptions import HTTPError

from sakin.core.errors import SakinError, Unavailable
from sakin.stores.objects import ObjectStore
from sakin.stores.remote import PASSING_STATUSES, RETRIES, RemoteFile, pool_for

_PART_BYTES = 32 << 20
_AWS = "https://s3.amazonaws.com"
_ROLE_VARIABLES = (
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
)


def _credentials() -> credentials.Provider | None:
    providers: list[credentials.Provider] = [credentials.EnvAWSProvider(), credentials.AWSConfigProvider()]
    # Asking for an instance role stalls on every machine that has none, so it takes a sign that there is one.
    if has_role := any(map(os.getenv, _ROLE_VARIABLES)) or os.getenv("AWS_EC2_METADATA_DISABLED") == "false":
        providers.append(credentials.IamAwsProvider(http_client=urllib3.PoolManager(timeout=10, retries=RETRIES)))
    chain = credentials.ChainedProvider(providers)
    try:
        chain.retrieve()
    except ValueError:
        if has_role:
            raise Unavailable("the AWS role's credentials could not be fetched") from None
        if profile := os.getenv("AWS_PROFILE"):
            advice = 'for SSO or a role, run: eval "$(aws configure export-credentials --format env)"'
            raise SakinError(f'the profile "{profile}" has no keys in ~/.aws/credentials; {advice}') from None
        return None
    return chain


def _endpoint() -> str:
    endpoint = os.getenv("AWS_ENDPOINT_URL_S3") or os.getenv("AWS_ENDPOINT_URL") or _AWS
    return endpoint if "://" in endpoint else f"https://{endpoint}"


def _region(bucket: str) -> str | None:
    if (_endpoint(), bucket) == (_AWS, "commoncrawl"):
        return "us-east-1"  # whatever that of the user's own buckets is
    return os.getenv("AWS_REGION") or os.getenv("AWS_DEFAULT_REGION")


def _authority() -> str | None:
    return os.getenv("AWS_CA_BUNDLE") or None


@cache
def _connect(endpoint: str, region: str | None, pool: urllib3.PoolManager) -> Minio:
    scheme, host, *_ = urlsplit(endpoint)
    return Minio(endpoint=host, secure=scheme == "https", region=region, credentials=_credentials(), http_client=pool)


@contextmanager
def _client(address: str) -> Iterator[Minio]:
    try:
        yield _connect(_endpoint(), _region(_split(address)[0]), pool_for(_endpoint(), _authority()))
    except S3Error as error:
        raise SakinError(f"{address}: {error.message} ({error.code})") from None
    except (HTTPError, MinioException) as error:
        server, cause = urlsplit(_endpoint()).hostname, getattr(error, "reason", None) or error
        advice = "; if it has a private authority, set AWS_CA_BUNDLE" if "CERTIFICATE" in str(cause) else ""
        raise Unavailable(f"{address}: no answer from {server} ({type(cause).__name__}){advice}") from None
    except ValueError as error:
        raise SakinError(f"{address}: {error}") from None


def _split(address: str) -> tuple[str, str]:
    bucket, _, key = address.removeprefix("s3://").partition("/")
    return bucket, key


def _signed_url(address: str, method: str) -> str:
    bucket, key = _split(address)
    with _client(address) as client:
        return client.get_presigned_url(method, bucket, key)


def open_object(address: str, patience: float | None) -> RemoteFile:
    return RemoteFile(lambda: _signed_url(address, "GET"), patience, _authority())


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
        self._put(key, io.BytesIO(data), len(data))

    def _put(self, key: str, data: BinaryIO, size: int) -> None:
        with _client(address := self._address(key)) as client:
            # S3 may answer the last request of a large upload with 200 and an error, which the client overlooks.
            if not client.put_object(*_split(address), data, size, part_size=_PART_BYTES).etag:
                raise Unavailable(f"{address}: the upload was not completed")

    def create(self, key: str, data: bytes) -> bool:
        # The minio client would send this header as metadata, where it guards nothing.
        url = _signed_url(self._address(key), "PUT")
        retries = RETRIES.new(status_forcelist=PASSING_STATUSES | {409})  # 409: a race that is not decided yet
        with _client(self._address(key)):
            response = pool_for(url, _authority()).request(
                "PUT", url, body=data, headers={"If-None-Match": "*"}, retries=retries
            )
        if response.status not in (200, 412):
            raise SakinError(f"{self._address(key)}: cannot be written (HTTP {response.status} {response.reason})")
        # A refusal may answer the retry of a write that went through.
        return response.status == 200 or bool(response.retries and response.retries.history and self.read(key) == data)

    def move_in(self, key: str, file: Path) -> None:
        with file.open("rb") as data:
            self._put(key, data, file.stat().st_size)
        file.unlink()

    def sizes(self, folder: str) -> dict[str, int]:
        found = list_objects(self._address(f"{folder}/" if folder else ""))
        return dict(sorted((address.removeprefix(f"{self.root}/"), size) for address, size, _ in found))

    def delete(self, key: str) -> None:
        with _client(self._address(key)) as client:
            client.remove_object(*_split(self._address(key)))
