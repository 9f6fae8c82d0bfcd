"""Files that other tools wrote, from the public test data."""

import pytest

import sakin
from tests.samples import kept

# The documents in each file, a phrase from them, and what is wrong with the file.
ARCHIVES = {
    "dolma-000.json.gz": (10, "Tag Archives", None),
    "dolma-sample-0000.warc.gz": (22, "Soldaini", None),
    "dolma-sample-0001.warc.gz": (15, "AI2", None),
    "resiliparse-clipped.warc.gz": (0, None, "offset 0: the gzip data is cut off"),
    "resiliparse-clueweb-quirk.warc.gz": (29, "ブラウニー", None),
    "resiliparse-warcfile.warc.gz": (13, "the", None),  # and three pages that are only menus
    "warcio-example-iana.org-chunked.warc": (1, "Management of the DNS Root Zone", None),
    "warcio-example-resource.warc.gz": (1, "illustrative examples", None),
    "warcio-example-space-in-target-uri.warc.gz": (0, None, "reads none of it"),
    "warcio-example-space-in-url.arc": (0, None, "ARC file"),
    "warcio-example-trunc.warc": (0, None, "offset 1197: the record does not end"),
    "warcio-example-wget-bad-target-uri.warc.gz": (1, "illustrative examples", None),
    "warcio-example.arc.gz": (0, None, "ARC file"),
    "warcio-example.warc": (1, "illustrative examples", None),
    "whirlwind.warc.gz": (1, "Escopete ye un municipio", None),
    "whirlwind.warc.wat.gz": (0, None, "WAT file"),
    "whirlwind.warc.wet.gz": (1, "Menú principal", None),
}


def test_every_archive_is_listed(shared_data):
    assert {path.name for path in (shared_data / "archives").iterdir()} == ARCHIVES.keys()


@pytest.mark.parametrize("name", ARCHIVES)
def test_each_archive_gives_its_documents_or_says_why_not(shared_data, out, name):
    count, phrase, error = ARCHIVES[name]
    if error:
        with pytest.raises(sakin.SakinError, match=error):
            sakin.run(shared_data / "archives" / name, out, only="extract")
        return
    result = sakin.run(shared_data / "archives" / name, out, only="extract")
    assert (result.ledger.kept, result.problems) == (count, [])
    assert any(phrase in row["text"] for row in kept(result))
    assert all(row["url"] is None or row["url"].startswith("http") for row in kept(result))
