"""Hostile input under a cap on memory. Anything worse than linear in time would meet the watchdog or the time-out."""

import json
import os
import resource

import docx
import pptx
import pytest
from PIL import Image

from sakin import Document, Pipeline
from sakin.core.zstd import zstd
from sakin.text.sentences import sentence_boundaries
from tests.samples import cli, column, dropped, gzip_members, kept, prose, response, responses, write_jsonl

MEBIBYTE = 1 << 20
GOOD = json.dumps({"text": prose(2)}).encode() + b"\n"


def repeated(head, unit, mebibytes, tail=b""):
    """As one zstd frame."""
    packer, piece = zstd.ZstdCompressor(1), unit * (MEBIBYTE // len(unit))
    return b"".join([*map(packer.compress, [head, *[piece] * mebibytes, tail]), packer.flush()])


def nested(depth):
    return GOOD[:-2] + b',"id":' + b"[" * depth + b"]" * depth + b"}\n" + GOOD


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (900 * MEBIBYTE, 900 * MEBIBYTE))

    good = write_jsonl(tmp_path_factory.mktemp("good") / "good.jsonl", [prose(1)])
    assert cli("run", good, "-o", good.parent / "out").returncode == 0  # compiling takes more memory than running
    environment = os.environ | {"SAKIN_WATCHDOG_SECONDS": "30"}
    return lambda *arguments: cli("run", good, *arguments, "--workers=1", preexec_fn=cap, env=environment)


HOSTILE = {
    "gigabyte-line.jsonl": (lambda: repeated(b'{"text":"', b"a", 1024, b'"}\n' + GOOD), 2, "too_large"),
    "bomb.jsonl": (lambda: repeated(GOOD, b"a", 4096), 2, "a zstd bomb"),
    "bomb.html.gz": (lambda: gzip_members([b"<p>a" * MEBIBYTE]) * 500, 1, "too_large"),
    "blank.jsonl": (lambda: repeated(b"", b"\n", 512, GOOD + b"x"), 2, f"line {512 * MEBIBYTE + 2}:"),
    "blank.warc": (lambda: repeated(responses(1)[0], b"\r\n", 512, response("", status=404)), 2, "http_4xx"),
    "junk.jsonl": (lambda: repeated(GOOD, b"x\n", 512), 2, "given up after 10,000 damaged records"),
    "headers.warc": (lambda: repeated(b"", b"WARC/1.0\r\nWARC-", 512), 1, "given up after 10,000 damaged records"),
    "nested.jsonl": (lambda: nested(990), 2, "too_deep"),
    "far-nested.jsonl": (lambda: nested(100_000), 2, "nested too deeply"),
    "nested.html": (lambda: b"<div>" * 100_000, 1, "too_deep"),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_input_is_refused_by_name_and_the_run_goes_on(capped, tmp_path, out, name):
    make, good_documents, refusal = HOSTILE[name]
    (tmp_path / name).write_bytes(make())
    done = capped(tmp_path / name, "-o", out)
    assert done.returncode in (0, 3), done.stderr
    assert refusal in done.stdout + done.stderr
    assert len(kept(out / "default")) == good_documents


def test_a_word_of_a_million_characters_is_a_named_drop(capped, tmp_path, out):
    path = write_jsonl(tmp_path / "word.jsonl", [f"{prose(3)} {'word' * 250_000}"])
    assert capped(path, "-o", out, "--only=normalize,quality,safety,dedup").returncode == 0
    assert column(dropped(out / "default"), "reason") == ["long_words"]


def test_the_pictures_of_office_files_do_not_pile_up(capped, tmp_path, out):
    Image.new("RGB", (3000, 3000)).save(picture := str(tmp_path / "27-megabytes.bmp"))
    word, deck = docx.Document(), pptx.Presentation()
    word.add_picture(picture)
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_picture(picture, 0, 0)
    (folder := tmp_path / "files").mkdir()
    for ending, file in (("docx", word), ("pptx", deck)):
        file.save(tmp_path / ending)
        for number in range(35):
            (folder / f"{number}.{ending}").hardlink_to(tmp_path / ending)
    assert capped(folder, "-o", out, "--recipe=documents").returncode == 0
    assert column(dropped(out / "default"), "reason") == ["no_text"] * 70


def test_a_listing_or_recipe_that_expands_without_end_is_an_error(capped, tmp_path, out):
    (tmp_path / "warc.paths").write_bytes(repeated(b"", b"a", 1024))
    assert "a listing may have 128 MiB" in capped(tmp_path / "warc.paths", "-o", out).stderr
    levels = (f"&a{level + 1} [{', '.join([f'*a{level}'] * 9)}]" for level in range(12))
    assert "not valid YAML" in capped("-o", out, f"--set=quality.require=[&a0 [x], {', '.join(levels)}]").stderr


@pytest.mark.parametrize("recipe", ["web", "japanese"])
@pytest.mark.parametrize("unit", ["\u0301\u0323", "ﾞ\u0323", "4111 ", ".", " ", "a@", "<a ", "&amp", "```\n", "市一"])
def test_long_runs_of_one_thing_pass_every_stage(recipe, unit):
    text = unit * (600_000 // len(unit))
    for stage in ("normalize", "quality", "safety", "dedup"):
        (outcome,) = Pipeline(recipe, only=stage, set={"pii.enabled": stage == "dedup"}).judge([text])
        assert isinstance(outcome, Document) or outcome.drop.reason != "error"
    assert sentence_boundaries(text)[-1] == len(text)


def test_the_sample_of_a_long_drop_holds_no_piece_of_what_was_masked():
    key = "-----BEGIN PRIVATE KEY-----\n" + "QUJD" * 7_480 + "\n-----END PRIVATE KEY-----\n"
    texts = [key + "word " * shift + "taro@example.com " * 2000 for shift in range(6)]
    outcomes = list(Pipeline(only="quality").judge(texts))
    assert [isinstance(outcome, Document) or "taro" in outcome.document.text for outcome in outcomes] == [False] * 6
