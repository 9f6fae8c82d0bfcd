"""Opens a file by its address: a path, `s3://` or `http(s)://`."""

import io
import os
import re
from pathlib import Path

from sakin.stores.allowed import check_allowed

# At start someone is watching, so a silent server is given up on sooner.
PATIENCE_AT_START = 10


def common_crawl() -> str:
    return os.environ.get("SAKIN_COMMON_CRAWL", "https://data.commoncrawl.org").rstrip("/")


def is_remote(address: str) -> bool:
    return address.startswith(("s3://", "https://", "http://"))


def without_credentials(address: str) -> str:
    """The address as it may be shown and stored: a URL loses its user, password and query."""
    if not address.startswith(("https://", "http://")):
        return address.encode(errors="backslashreplace").decode()
    return re.sub(r"(?<=://)[^/?]*@|[?#].*", "", address)


def open_file(address: str, patience: float | None = None) -> io.BufferedReader:
    check_allowed(address)
    if not is_remote(address):
        return Path(address).open("rb")
    # Imported on use, like every client: most runs read local files.
    from sakin.stores.remote import RemoteFile

    if address.startswith("s3://"):
        from sakin.stores.s3 import open_object

        return io.BufferedReader(open_object(address, patience))
    return io.BufferedReader(RemoteFile(lambda: address, patience))


def describe_failure(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
