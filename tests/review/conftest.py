import pytest

from tests.samples import prose, write_jsonl


@pytest.fixture
def rows():
    """Good texts of many lengths on three sites, a short one, one with repeated lines, and a copy."""
    texts = [prose(seed, 6 + seed % 20) for seed in range(45)]
    texts += ["Only the short note of the day is here.", "\n".join([prose(1, 3)] * 5 + [prose(99, 9)]), texts[0]]
    return [
        {"id": f"d{at}", "url": f"https://{('a.example', 'www.b.example', 'x.b.example')[at % 3]}/{at}", "text": text}
        for at, text in enumerate(texts)
    ]


@pytest.fixture
def corpus(tmp_path, rows):
    return write_jsonl(tmp_path / "rows.jsonl", rows)
