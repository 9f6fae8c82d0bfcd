"""A file behind HTTP, read as a stream that resumes where a broken connection left off."""

import io
import logging
import os
import random
import time
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3.exceptions import HTTPError, SSLError

from sakin.stores.allowed import check_allowed
from sakin.stores.files import common_crawl

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

log = logging.getLogger("sakin")

PASSING_STATUSES = frozenset({408, 429, 500, 502, 503, 504})

_TIMEOUT = urllib3.Timeout(connect=15, read=60)
_MOST_REDIRECTS = 10
_LONGEST_PAUSE = 30

# A server that asks to slow down is waited for some minutes, and one that is gone for some seconds.
RETRIES = urllib3.Retry(
    total=14,
    connect=5,
    read=5,
    other=1,
    status_forcelist=PASSING_STATUSES,
    allowed_methods=None,
    backoff_factor=0.2,
    backoff_jitter=0.2,
    backoff_max=_LONGEST_PAUSE,
)


class RemoteError(OSError):
    """Its message never holds the address, which may carry credentials."""


class _Interrupted(Exception):
    def __init__(self, cause: str, pause: float = 0) -> None:
        super().__init__(cause)
        self.pause = pause


def retry_seconds() -> float:
    """How long a silent or overloaded server is waited for."""
    return float(os.environ.get("SAKIN_RETRY_SECONDS", "300"))


@cache
def _pool(proxy: str | None, authority: str | None, _process: int) -> urllib3.PoolManager:
    """One for each process, since a forked worker must not share its parent's connections."""
    options: dict[str, Any] = {"maxsize": 16, "timeout": _TIMEOUT, "retries": RETRIES, "ca_certs": authority}
    return urllib3.ProxyManager(proxy, **options) if proxy else urllib3.PoolManager(**options)


def pool_for(url: str, authority: str | None = None) -> urllib3.PoolManager:
    parts = urlsplit(url)
    proxy = None if proxy_bypass(parts.hostname or "") else getproxies().get(parts.scheme)
    return _pool(proxy, authority, os.getpid())


class RemoteFile(io.RawIOBase):
    def __init__(self, url: Callable[[], str], patience: float | None = None, authority: str | None = None) -> None:
        """`url` is asked anew for each request, because a signed one expires."""
        self._url, self._authority = url, authority
        self._patience = retry_seconds() if patience is None else min(patience, retry_seconds())
        self._response: urllib3.BaseHTTPResponse | None = None
        self._position = 0
        self.size: int | None = None
        self.version: str | None = None
        self._persist(self._connect)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END and self.size is None:
            raise RemoteError("the server does not tell the file's size")
        target = offset + (0, self._position, self.size or 0)[whence]
        if target != self._position:
            self._disconnect()
            self._position = target
        return target

    def readinto(self, buffer: "WriteableBuffer", /) -> int:
        if self.size is not None and self._position >= self.size:
            return 0
        count = self._persist(lambda: self._receive(memoryview(buffer)))
        self._position += count
        return count

    def close(self) -> None:
        self._disconnect()
        super().close()

    def _persist(self, attempt: Callable[[], int]) -> int:
        since, pause = None, 0.1
        while True:
            try:
                return attempt()
            except (_Interrupted, HTTPError) as error:
                self._disconnect()
                since = since or time.monotonic()
                left = since + self._patience - time.monotonic()
                if left <= 0 or (isinstance(error, SSLError) and "CERTIFICATE" in str(error)):
                    raise RemoteError(str(error).rpartition(">: ")[2]) from None
                time.sleep(min(left, max(getattr(error, "pause", 0), pause * random.uniform(1, 1.5))))
                pause = min(2 * pause, _LONGEST_PAUSE)

    def _receive(self, buffer: memoryview) -> int:
        if self._response is None:
            self._connect()
        assert self._response is not None
        data = self._response.read(len(buffer), decode_content=False)
        if not data and self.size is not None:
            raise _Interrupted("the connection closed early")
        buffer[: len(data)] = data
        return len(data)

    def _connect(self) -> int:
        response = self._request(url := self._url())
        status = f"HTTP {response.status} {response.reason}"
        # Common Crawl's CDN answers 403 for a while to a client that has asked too often.
        if response.status in PASSING_STATUSES or (response.status == 403 and url.startswith(f"{common_crawl()}/")):
            if self._patience < retry_seconds():  # it is there, so it is worth waiting for
                self._patience = retry_seconds()
                log.warning(
                    "%s is busy (%d); waiting up to %d s", urlsplit(url).hostname, response.status, self._patience
                )
            asked = response.headers.get("Retry-After", "")
            raise _Interrupted(status, pause=int(asked) if asked.isdigit() else 0)
        if response.status not in (200, 206):
            raise RemoteError(status)
        version = response.headers.get("ETag") or response.headers.get("Last-Modified")
        if self.version and version and version != self.version:
            raise RemoteError("the file changed while it was being read")
        self.version = self.version or version
        if response.status == 200:
            length = response.headers.get("Content-Length", "")
            self.size = int(length) if length.isdigit() else self.size
            _discard(response, self._position)  # a server may ignore the range
        return 0

    def _request(self, url: str) -> urllib3.BaseHTTPResponse:
        """Follows redirects itself, so that each is checked before it is followed."""
        for _ in range(_MOST_REDIRECTS):
            headers = urllib3.make_headers(user_agent="sakin", basic_auth=_credentials(url))
            if self._position:
                headers["Range"] = f"bytes={self._position}-"
            response = self._response = pool_for(url, self._authority).request(
                "GET", url, headers=headers, retries=False, preload_content=False, decode_content=False
            )
            if not (location := response.get_redirect_location()):
                return response
            self._disconnect()
            check_allowed(url := urljoin(url, location))
        raise RemoteError("too many redirects")

    def _disconnect(self) -> None:
        if self._response is not None:
            self._response.close()
            self._response = None


def _credentials(url: str) -> str | None:
    userinfo = urlsplit(url).netloc.rpartition("@")[0]
    return unquote(userinfo) or None


def _discard(response: urllib3.BaseHTTPResponse, count: int) -> None:
    while count:
        skipped = len(response.read(min(count, 1 << 20), decode_content=False))
        if not skipped:
            raise _Interrupted("the connection closed early")
        count -= skipped
