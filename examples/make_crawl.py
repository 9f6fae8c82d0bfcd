"""Packs the pages beside this script into a small WARC file, with the mess of a real crawl."""

import gzip
import sys
import uuid
from pathlib import Path


def page(name: str) -> str:
    return (Path(__file__).parent / "pages" / f"{name}.html").read_text(encoding="utf-8")


def response(url: str, body: bytes, status: str = "200 OK", content_type: str = "text/html") -> bytes:
    block = f"HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\n\r\n".encode() + body
    headers = (
        "WARC/1.1\r\nWARC-Type: response\r\nWARC-Date: 2025-03-14T09:00:00Z\r\n"
        f"WARC-Record-ID: <{uuid.uuid5(uuid.NAMESPACE_URL, url).urn}>\r\nWARC-Target-URI: {url}\r\n"
        f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return gzip.compress(headers.encode() + block + b"\r\n\r\n", mtime=0)


def main() -> None:
    panning, japanese = page("panning"), page("sakin").replace('<meta charset="utf-8">', "")
    records = [
        response("https://panning.example/guide", panning.encode()),
        response("https://bread.example/starter", page("sourdough").encode()),
        response("https://code.example/retries", page("retries").encode()),
        response("https://panning.example/guide?print=1", panning.encode()),
        response("https://mirror.example/guide", panning.replace("Saturday", "Sunday").encode()),
        response("https://kawa.example/sakin", japanese.encode("cp932"), content_type="text/html; charset=Shift_JIS"),
        response("https://shop.example/offers", page("offers").encode()),
        response("https://shop.example/new", page("soon").encode()),
        response("https://www.casino.example/", page("offers").encode()),
        response("https://bread.example/gone", b"Not found", status="404 Not Found"),
        response("https://panning.example/map.pdf", b"%PDF-1.7", content_type="application/pdf"),
    ]
    crawl = Path(sys.argv[1])
    crawl.parent.mkdir(parents=True, exist_ok=True)
    crawl.write_bytes(b"".join(records))


if __name__ == "__main__":
    main()
