"""Made-up prose, pages and crawl files, and reading back what a run wrote."""

import gzip
import json
import random
import re
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq

from sakin import Document, Pipeline
from sakin.stages.extract.native.page import parse
from sakin.stages.extract.native.places import places_of
from sakin.stages.extract.native.render import render

EXAMPLES = Path(__file__).parent.parent / "examples"

NOUNS = re.findall(
    r"\w+",
    """river market garden teacher village engine letter harbour forest kitchen painter bridge doctor window farmer
    mountain library station question morning neighbour journey machine orchard council student weather history
    island factory captain theatre blanket meadow lantern company driver valley museum writer""",
)
VERBS = re.findall(
    r"\w+",
    """found carried watched described followed repaired noticed visited remembered opened measured painted reached
    changed protected explained crossed joined questioned welcomed""",
)
ADJECTIVES = re.findall(
    r"\w+",
    """quiet narrow bright careful ancient friendly distant simple heavy modern gentle curious famous crowded
    patient little strange useful warm honest""",
)
LINKS = ["and then", "because", "while", "although", "so that", "before", "after", "when"]
PLACES = ["with", "near", "behind", "of", "beside", "under", "to", "without"]


def prose(seed, sentences=24):
    """English that passes the web recipe, and is unrelated to that of any other seed."""
    pick = random.Random(seed).choice

    def clause():
        return f"the {pick(ADJECTIVES)} {pick(NOUNS)} {pick(VERBS)} a {pick(NOUNS)} {pick(PLACES)} their {pick(NOUNS)}"

    written = [f"{clause()} {pick(LINKS)} {clause()}.".capitalize() for _ in range(sentences)]
    return "\n".join(" ".join(written[start : start + 3]) for start in range(0, sentences, 3))


STORY = """The choir met on the first wet evening of autumn to decide what should be done about the old piano. \
For three years it has drifted out of tune after every frost, and several singers have given up in despair.
A retired teacher offered to look inside with a torch and a notebook. She found that the soundboard had cracked when \
the hall was rewired, so the strings lose their tension whenever the heating comes on.
Nobody wanted to buy a new one, because the choir has very little money in the bank. Instead the members agreed to \
move it away from the radiator and to borrow some clamps from the joiner on the other side of the lane.
By the end of winter the piano was holding its pitch from one rehearsal to the next. The concert went better than \
anyone could remember, and there is now a waiting list for the places that were left empty last year."""


def everything(markup, markdown=False):
    """All blocks of a page, whatever the extractor's model thinks of them."""
    page = parse(markup.encode())
    return render(page, places_of(page), page.blocks.rows[:, 0] >= 0, markdown=markdown, mark_code=True)


def html_page(text, head=""):
    paragraphs = "".join(f"<p>{line}</p>" for line in text.split("\n"))
    return f"<html><head>{head}</head><body><main>{paragraphs}</main></body></html>"


def warc_record(block, kind="response", url="https://site.example/", content_type="application/http"):
    headers = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Record-ID: <urn:test:{url}>\r\n"
    headers += (
        f"WARC-Date: 2025-01-02T03:04:05Z\r\nContent-Type: {content_type}\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return headers.encode() + block + b"\r\n\r\n"


def response(body, url="https://site.example/", status=200, content_type="text/html", headers=""):
    head = f"HTTP/1.1 {status} Whatever\r\nContent-Type: {content_type}\r\n{headers}\r\n"
    return warc_record(head.encode() + (body.encode() if isinstance(body, str) else body), url=url)


def responses(count):
    return [response(html_page(prose(number)), f"https://site.example/{number}") for number in range(count)]


def gzip_members(records):
    return b"".join(gzip.compress(record, mtime=0) for record in records)


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row if isinstance(row, dict) else {"text": row}) + "\n" for row in rows))
    return path


def rows_in(snapshot, folder):
    location = Path(getattr(snapshot, "location", snapshot))
    return [row for shard in sorted((location / folder).iterdir()) for row in pq.read_table(shard).to_pylist()]


def kept(snapshot):
    return rows_in(snapshot, "kept")


def dropped(snapshot):
    return rows_in(snapshot, "dropped")


def column(rows, name):
    return [row[name] for row in rows]


def outcome(item, only, **settings):
    """What one stage of the web recipe makes of one document: its text, or else the Drop."""
    overrides = {"pii.enabled": only == "pii"} | {f"{only}.{key}": value for key, value in settings.items()}
    (result,) = Pipeline(set=overrides, only=only).judge([item])
    return result.text if isinstance(result, Document) else result.drop


def command(*arguments):
    return [sys.executable, "-m", "sakin", *map(str, arguments)]


def cli(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, timeout=300, **options)


def trained_on(built):
    return rows_in(built, "train")


def files_in(folder):
    paths = (path for path in sorted(Path(folder).rglob("*")) if path.is_file() and ".work" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
