"""The names of the files in a snapshot's folder."""

from typing import Literal

FORMAT_VERSION = 1

KEPT = "kept"
DROPPED = "dropped"
TRAIN, HOLDOUT, INDEX = "train", "holdout", "index"  # in a build
MANIFEST = "manifest.json"
REPORT = "report.html"
CARD = "README.md"
SUCCESS = "_SUCCESS"
ERASURES = "_erasures"  # in a snapshot, or beside all the snapshots of an output

# Data tools pass over names that begin with an underscore or a dot.
STATE = "_state"
PLAN = f"{STATE}/plan.json"
SOURCES = f"{STATE}/sources"
RECEIPTS = f"{STATE}/receipts"
ROLLS = f"{STATE}/rolls"
BANDS = f"{STATE}/bands"
BUILDS = f"{STATE}/builds"
LEASES = f"{STATE}/leases"
WORK = ".work"

# No signal may have the name of one of these.
COLUMNS = (
    *("id", "position", "text", "url", "date", "language", "language_score", "source", "metadata", "messages"),
    *("stage", "reason", "value", "limit", "detail", "duplicate_of"),
)
NUMBER_COLUMNS = {"position": "int64", "duplicate_of": "int64"} | dict.fromkeys(
    ("language_score", "value", "limit"), "float64"
)

ShardFormat = Literal["parquet", "jsonl"]


def part_name(source: int, part: int) -> str:
    """Names sort in the order of positions."""
    return f"{source:08}-{part:05}"
