from collections import Counter

import pytest

import sakin
from tests.samples import EXAMPLES, STORY, column, kept, prose, rows_in, trained_on, write_jsonl

# Every document on Games outscores every one on History.
ROWS = [
    {"id": f"{topic}-{n}", "text": prose(f"{topic}{n}", 1), "topic": topic, "quality_score": base + n / 1000}
    for topic, base in (("History", 0.2), ("Games", 0.7))
    for n in range(100)
]
DOLMA = [[40, 0], [40, 1], [95, 1], [95, 7]]


def copies_in(result):
    return Counter(column(trained_on(result), "id"))


def test_the_top_share_is_taken_within_each_group(built):
    selection = {"signal": "quality_score", "top_share": 0.1}
    by_topic = built({"a": ROWS}, passes={"select": selection | {"within": "topic"}})
    assert set(copies_in(by_topic)) == {f"{topic}-{n}" for topic in ("History", "Games") for n in range(90, 100)}
    assert set(copies_in(built({"a": ROWS}, passes={"select": selection}))) == {f"Games-{n}" for n in range(80, 100)}
    with pytest.raises(sakin.SakinError, match='no document has a label or field "topics"'):
        built({"a": ROWS}, passes={"select": selection | {"within": "topics"}})


def test_a_curve_drops_the_worst_of_each_topic_and_repeats_the_best(built):
    result = built({"a": ROWS}, passes={"upsample": {"signal": "quality_score", "within": "topic", "curve": DOLMA}})
    expected = {f"{topic}-{n}": 7 if n >= 95 else 1 for topic in ("History", "Games") for n in range(40, 100)}
    assert copies_in(result) == expected
    assert result.manifest.ledger.dropped == {"upsample": {"no_copies_by_quality_score": 80}}
    assert result.manifest.edits["upsample"]["added_copies"] == 60


def test_a_fraction_of_a_copy_is_drawn_by_lot(built):
    passes = {"upsample": {"signal": "quality_score", "over": "value", "curve": [[0, 1.5]]}}
    first, second = (copies_in(built({"a": ROWS}, passes=passes)) for _ in range(2))
    assert first == second
    assert set(first.values()) == {1, 2}
    assert 270 < first.total() < 330


def test_documents_are_repeated_by_the_size_of_their_cluster(built):
    texts = [prose(1), *[prose(2)] * 3, *[prose(3)] * 9]
    upsample = {"signal": "cluster_size", "over": "value", "curve": [[1, 1], [3, 2], [5, 4]]}
    result = built({"a": texts}, passes={"dedup": {}, "upsample": upsample})
    assert Counter(column(trained_on(result), "text")) == {prose(1): 1, prose(2): 2, prose(3): 4}


def test_copies_count_in_the_mix_and_a_held_out_document_has_none(built):
    passes = {"upsample": {"signal": "quality_score", "within": "topic", "curve": DOLMA}}
    result = built({"a": ROWS}, passes=passes, holdout=1500, mix={"by": "topic", "weights": {"History": 1, "Games": 1}})
    assert [round(each.share, 1) for each in result.manifest.mix] == [0.5, 0.5]
    assert sum(len(row["input_ids"]) for row in trained_on(result)) == sum(each.tokens for each in result.manifest.mix)
    assert max(copies_in(result).values()) >= 7
    held = column(rows_in(result, "holdout"), "id")
    assert len(held) == len(set(held) - set(copies_in(result))) > 0


def test_a_curve_out_of_order_or_in_shares_is_refused(built):
    for curve, complaint in (([[50, 1], [40, 0]], "rising order"), ([[0.4, 0], [1, 7]], "from 0 to 100")):
        with pytest.raises(sakin.SakinError, match=complaint):
            built({"a": ROWS}, passes={"upsample": {"signal": "quality_score", "curve": curve}})


@pytest.mark.parametrize("shard_format", ["parquet", "jsonl"])
def test_a_snapshot_is_mixed_by_the_content_models_labels(built, tmp_path, out, shard_format):
    rows = write_jsonl(tmp_path / "rows.jsonl", [STORY, *map(prose, range(6))])
    snapshot = sakin.run([rows, EXAMPLES / "pages"], out, format=shard_format)
    result = built({"web": snapshot.location}, mix={"by": "topic"})
    if shard_format == "parquet":
        assert {each.group for each in result.manifest.mix} == set(column(kept(snapshot), "topic"))
    assert len(result.manifest.mix) > 1
    assert all('"format":' in row["metadata"] for row in trained_on(result))
