"""What the workers of one machine share about an LLM judge: its answers so far, and whose turn it is to ask."""

import sqlite3
import time
from contextlib import closing
from typing import Any

from sakin.core.errors import Unavailable
from sakin.core.folders import cache_folder

_LOCK_SECONDS = 30
_TABLES = """
CREATE TABLE IF NOT EXISTS scores (request BLOB PRIMARY KEY, score REAL NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS turns (endpoint TEXT PRIMARY KEY, next REAL NOT NULL)"""


def _query(statement: str, *values: Any) -> Any:
    """A connection for each, since none may cross a fork or a thread."""
    path = cache_folder() / "judge.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, _LOCK_SECONDS, isolation_level=None)) as database:
            database.executescript(f"PRAGMA synchronous = OFF; {_TABLES}")
            rows = database.execute(statement, values).fetchall()
    except (sqlite3.Error, OSError) as error:
        raise Unavailable(f"the judge's cache {path} cannot be used: {error}") from None
    return rows[0][0] if rows else None


def known_score(request: bytes) -> float | None:
    """By the request's hash: the cache holds no text."""
    score: float | None = _query("SELECT score FROM scores WHERE request = ?", request)
    return score


def remember(request: bytes, score: float) -> None:
    _query("INSERT OR IGNORE INTO scores VALUES (?, ?)", request, score)


def wait_for_turn(endpoint: str, interval: float) -> None:
    now = time.time()
    following = _query(
        "INSERT INTO turns VALUES (?1, ?2 + ?3) ON CONFLICT DO UPDATE SET next = max(next, ?2) + ?3 RETURNING next",
        *(endpoint, now, interval),
    )
    time.sleep(max(following - interval - now, 0))


def hold_back(endpoint: str, seconds: float) -> None:
    _query("UPDATE turns SET next = max(next, ?) WHERE endpoint = ?", time.time() + seconds, endpoint)
