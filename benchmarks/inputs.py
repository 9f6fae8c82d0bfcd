"""The benchmark pages in the shapes that the measurements need."""

import gzip
import json
import random
import re
import tarfile
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sakin import Pipeline
from sakin.core.document import Document
from sakin.core.source import InputFile
from sakin.core.zstd import zstd
from sakin.sources.file_reader import FileReader
from sakin.sources.records import ReadOptions
from tests.samples import gzip_members, html_page, prose, response, warc_record, write_jsonl

OPTIONS = ReadOptions("text", "id", 16 << 20)


def read_pages(folder: Path, pattern: str = "*.warc.gz") -> Iterator[Document]:
    for path in sorted(folder.glob(pattern)):
        file = InputFile(address=str(path), name=path.name, key="")
        parsed = (record.parse(OPTIONS) for record in FileReader(file, OPTIONS).records())
        yield from (page for page in parsed if isinstance(page, Document))


class Inputs:
    def __init__(self, data: Path, scratch: Path) -> None:
        self.data, self.scratch = data, scratch
        self.pages, self.lid = data / "pages", data / "language/lid.176.ftz"

    def _folder(self, name: str) -> Path:
        (self.scratch / name).mkdir()
        return self.scratch / name

    @cached_property
    def page_count(self) -> int:
        return sum(1 for _ in read_pages(self.pages))

    @cached_property
    def page_texts(self) -> list[Document]:
        """Extracted and normalised, in every language, with nothing filtered or masked."""
        return list(Pipeline(only="extract,normalize", set={"pii.enabled": False}).clean(read_pages(self.pages)))

    @cached_property
    def one_page(self) -> Path:
        """An English article that every tool keeps, so that each loads all that it needs."""
        folder = self._folder("one")
        records = [response(html_page(prose(0), '<meta charset="utf-8">'))]
        (folder / "page.warc.gz").write_bytes(gzip_members(records))
        return folder

    def one_file(self, times: int) -> Path:
        path = self.scratch / f"pages-{times}.warc.gz"
        if not path.exists():
            with path.open("wb") as file:
                for part in sorted(self.pages.glob("*.warc.gz")) * times:
                    file.write(part.read_bytes())
        return path

    def large_pages(self, count: int = 20, size: int = 5_000_000) -> Path:
        """Each is the bodies of many real pages, one after another."""
        records, body = [], b""
        for page in read_pages(self.pages, "wcxb-*"):
            body += b"<table><td>" + page.html[page.html.find(b"<body") :] + b"</table>"
            if len(body) >= size and len(records) < count:
                records.append(response(body, f"https://site.example/{len(records)}"))
                body = b""
        (path := self.scratch / "large.warc.gz").write_bytes(gzip_members(records))
        return path

    def tiny_pages(self, count: int = 10_000) -> Path:
        folder = self._folder("tiny")
        for number in range(count):
            (folder / f"{number}.html").write_text(html_page(prose(number)))
        return folder

    def near_copies(self, count: int = 1_000_000) -> Path:
        """One text of 140 words, each time with another word at its end."""
        text, letters = prose(0, 8), str.maketrans("0123456789", "abcdefghij")
        rows = ({"text": f"{text} It was signed {str(number).translate(letters)}."} for number in range(count))
        return write_jsonl(self.scratch / "copies.jsonl", rows)

    def text_files(self) -> dict[str, Path]:
        """The pages' texts five times over, by format."""
        rows = [{"id": page.id, "url": page.url, "text": page.text} for page in self.page_texts] * 5
        plain = write_jsonl(self.scratch / "texts.jsonl", rows)
        wet = (warc_record(row["text"].encode(), "conversion", row["url"], "text/plain") for row in rows)
        contents = {
            "jsonl.gz": gzip.compress(plain.read_bytes(), 6),
            "jsonl.zst": zstd.compress(plain.read_bytes()),
            "wet.gz": gzip_members(wet),
        }
        for ending, content in contents.items():
            (self.scratch / f"texts.{ending}").write_bytes(content)
        pq.write_table(pa.Table.from_pylist(rows), self.scratch / "texts.parquet", use_dictionary=False)
        return {ending: self.scratch / f"texts.{ending}" for ending in ("jsonl", *contents, "parquet")}

    def small_files(self, times: int) -> Path:
        folder = self._folder("small")
        for number, page in enumerate(read_pages(self.pages)):
            for copy in range(times):
                (folder / f"{copy}-{number}.html").write_bytes(page.html)
        return folder

    def japanese_texts(self, size: int = 3000) -> dict[str, list[str]]:
        """Literature and Wikipedia, in whole lines up to about `size` characters; and pages of a crawl."""

        def cut(lines: list[str]) -> list[str]:
            texts = [""]
            for line in lines:
                texts[-1:] = [f"{texts[-1]}{line}\n"] if len(texts[-1]) < size else [texts[-1], f"{line}\n"]
            return texts

        with tarfile.open(self.data / "text/aozora-miyazawa.tar.xz") as tar:
            files = [tar.extractfile(file).read().decode("cp932", "replace") for file in tar if file.isfile()]
        # Without the archive's header, its colophon, and its marks for readings and notes.
        works = [
            re.sub("《.*?》|［＃.*?］|｜", "", re.split("-{20,}", text)[-1].partition("底本：")[0]) for text in files
        ]
        with gzip.open(self.data / "text/jsquad-valid-v1.3.json.gz") as file:
            pages = [
                [each["context"].partition("[SEP] ")[2] for each in page["paragraphs"]]
                for page in json.load(file)["data"]
            ]
        crawl = read_pages(self.data / "archives", "resiliparse-clueweb*")
        return {
            "literature": [text for work in works for text in cut(work.strip().splitlines())],
            "Wikipedia": [text for page in pages for text in cut(page)],
            "crawl": [page.text for page in Pipeline(only="extract", set={"pii.enabled": False}).clean(crawl)],
        }

    def rows(self, name: str) -> list[dict]:
        with gzip.open(self.data / name) as file:
            return [json.loads(line) for line in file]

    def chats(self) -> Path:
        """GSM8K's questions and answers, twenty times over with other system prompts."""
        problems = self.rows("benchmarks/gsm8k-test.jsonl.gz")
        rows = [{"system": f"You are tutor {number}."} | problem for number in range(20) for problem in problems]
        return write_jsonl(self.scratch / "chats.jsonl", rows)

    def office_files(self) -> Path:
        """The pages' main texts, as Word, PowerPoint and Markdown files in turn."""
        import docx
        import pptx

        folder = self._folder("office")
        for number, row in enumerate(self.rows("gold/wcxb-0.jsonl.gz")):
            lines = [line for line in (row.get("text") or "").splitlines() if line.strip() and line.isprintable()]
            if number % 3 == 0:
                word = docx.Document()
                for line in lines:
                    word.add_paragraph(line)
                word.save(folder / f"{number}.docx")
            elif number % 3 == 1:
                deck = pptx.Presentation()
                for at in range(0, len(lines), 8):
                    deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = "\n".join(lines[at : at + 8])
                deck.save(folder / f"{number}.pptx")
            else:
                (folder / f"{number}.md").write_text("\n".join(lines), encoding="utf-8")
        return folder

    def short_lines(self, count: int) -> Path:
        """Tweet-sized JSONL lines with two extra fields."""
        with gzip.open(self.data / "text/wikitext2-test.txt.gz", "rt") as file:
            words = file.read().split()
        rng, path = random.Random(0), self.scratch / "lines.jsonl"
        with path.open("w") as file:
            for number in range(count):
                text = " ".join(rng.choices(words, k=25))
                file.write(json.dumps({"id": number, "text": text, "likes": number % 9, "forum": "news"}) + "\n")
        return path
