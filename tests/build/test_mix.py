import json
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import sakin
from sakin.build.allocation import allocate
from sakin.build.spec import Mix
from tests.samples import EXAMPLES, cli, column, dropped, prose, trained_on, write_jsonl

SIZES = {"a": 1000, "b": 100, "c": 10}


def given(sizes=SIZES, **mix):
    return [each.tokens for each in allocate(Mix(**mix), sizes)]


@pytest.mark.parametrize(
    ("mix", "expected"),
    [
        ({}, [1000, 100, 10]),
        ({"tokens": 100, "weights": {"a": 6, "b": 3, "c": 1}}, [60, 30, 10]),
        ({"parameters": 5, "weights": {"c": 1, "*": 9}}, [82, 8, 10]),
        ({"tokens": 100, "alpha": 0.5}, [71, 22, 7]),
        ({"tokens": 900, "alpha": 0}, [460, 400, 40]),
        ({"tokens": 900, "alpha": 0, "max_epochs": 1}, [790, 100, 10]),
        ({"tokens": 500, "quotas": {"c": 30, "b": {"max": 0.05}}}, [445, 25, 30]),
        ({"weights": {"a": 0, "b": 1, "c": 1}}, [0, 70, 40]),
        (
            {
                "tokens": 500,
                "alpha": 0,
                "phases": [{"name": "bulk", "share": 0.9}, {"name": "end", "share": 0.1, "weights": {"c": 3, "*": 2}}],
            },
            [220, 220, 10, 18, 2, 30],
        ),
    ],
)
def test_the_budget_is_shared_within_quotas_and_the_epoch_cap(mix, expected):
    assert given(**mix) == expected


@pytest.mark.parametrize(
    ("mix", "message"),
    [
        ({"tokens": 900, "alpha": 0, "excess": "refuse"}, r'"c" would give 300 tokens to main but has 10: 30 epochs'),
        ({"tokens": 5000}, "needs 5,000 tokens, .* give 4,440"),
        ({"tokens": 100, "quotas": {"c": 50}}, "5 epochs"),
        ({"weights": {"a": 1, "b": 1}}, '"c" has none'),
        ({"weights": {"aa": 1}}, "did you mean a"),
    ],
)
def test_a_mix_that_cannot_be_had_is_refused_with_the_numbers(mix, message):
    with pytest.raises(sakin.SakinError, match=message):
        given(**mix)


def test_the_plan_for_gpt_3s_mix_gives_its_epochs_and_writes_nothing(tmp_path):
    printed = cli("build", EXAMPLES / "gpt3-plan.yaml", "--plan", cwd=tmp_path).stdout
    epochs = {words[1]: float(words[-1]) for words in map(str.split, printed.splitlines()) if words[:1] == ["main"]}
    assert (epochs["wikipedia"], epochs["common_crawl"]) == (pytest.approx(3, abs=0.05), pytest.approx(0.44, abs=0.01))
    assert not any(tmp_path.iterdir())


def test_realised_shares_follow_the_plan_and_no_document_is_repeated_before_the_others(spec, out):
    inputs = {"big": [prose(n, 2) for n in range(1500)], "small": [prose(n, 2) for n in range(2000, 2100)]}
    phases = [{"name": "bulk", "share": 0.8}, {"name": "anneal", "share": 0.2, "weights": {"big": 1, "small": 1}}]
    path = spec(
        inputs,
        mix={"tokens": "200k", "weights": {"big": 9, "small": 1}, "phases": phases},
        output={"shard_size": 50_000},
    )
    planned, result = sakin.plan_dataset(path), sakin.build_dataset(path, out)
    assert (
        [each.planned for each in planned]
        == [each.planned for each in result.manifest.mix]
        == [144_000, 16_000, 20_000, 20_000]
    )
    for phase, shares in (("00-bulk", 0.1), ("01-anneal", 0.5)):
        rows = [row for shard in out.glob(f"train/{phase}-*") for row in pq.read_table(shard).to_pylist()]
        small = sum(len(row["input_ids"]) for row in rows if row["source"] == "small")
        assert small / sum(len(row["input_ids"]) for row in rows) == pytest.approx(shares, abs=0.005)
    uses = Counter(row["text"] for row in trained_on(result) if row["source"] == "small")
    assert (len(uses), max(uses.values()) - min(uses.values())) == (100, 1)
    assert 5 < column(trained_on(result)[:200], "source").count("small") < 45  # shuffled


def test_languages_are_mixed_by_temperature_and_ordered_by_a_signal(built):
    rows = [{"text": prose(n, 1), "language": "eng" if n % 10 else "de", "level": n * 37 % 101} for n in range(1000)]
    result = built(
        {"a": rows}, mix={"by": "language", "alpha": 0.5, "tokens": 40_000}, order={"by": "level", "descending": True}
    )
    assert {each.group: round(each.share, 2) for each in result.manifest.mix} == {"de": 0.25, "en": 0.75}
    levels = [json.loads(fields)["level"] for fields in column(trained_on(result), "metadata")]
    assert levels == sorted(levels, reverse=True)


def test_the_holdout_is_sized_for_each_source_and_nothing_like_it_is_trained_on(built):
    texts = [prose(n, 12) for n in range(80)]
    copies = [f"{text} And one more sentence." for text in texts]
    result = built({"a": texts, "b": copies}, holdout={"a": 10_000}, mix={"tokens": 300_000})
    held = [row for shard in Path(result.location).glob("holdout/*") for row in pq.read_table(shard).to_pylist()]
    sizes = [len(row["input_ids"]) for row in held]
    assert (10_000 <= sum(sizes) < 10_000 + max(sizes), set(column(held, "source"))) == (True, {"a"})
    trained = "\n".join(column(trained_on(result), "text"))
    assert len(set(column(held, "text"))) == len(held) > 5
    assert not any(row["text"] in trained for row in held)
    assert column(dropped(result), "reason") == ["near_holdout"] * len(held)


def test_a_long_document_that_holds_a_held_out_one_is_not_trained_on_but_shared_boilerplate_is(built):
    texts = [f"{prose(seed, 12)}\n{prose('footer', 3)}" for seed in range(100)]
    books = ["\n".join(texts[at : at + 10]) for at in range(0, 100, 10)]
    result = built({"a": texts, "books": books}, holdout={"a": 2000})
    held = [
        row["text"] for shard in Path(result.location).glob("holdout/*") for row in pq.read_table(shard).to_pylist()
    ]
    clean = {text for text in texts + books if not any(each in text for each in held)}
    assert set(column(trained_on(result), "text")) == clean > {*texts} - {*held}


def test_a_share_that_whole_documents_cannot_meet_is_reported(built):
    result = built({"a": [prose(seed) for seed in range(20)], "b": [prose(0, 900)]}, mix={"tokens": 8000, "alpha": 0})
    assert '"b" has 0.0% of main, not 50.0%: documents are whole.' in result.manifest.notices


@pytest.mark.parametrize(
    ("mix", "message"),
    [
        ({"by": "catgory"}, 'no document has a field "catgory"'),
        ({"weights": {"a": 0, "b": 0}}, "a weight above 0"),
        ({"weights": {"a": 1}, "quotas": {"b": {"max": 0.3}}}, '"b" has none'),
        ({"tokens": 10}, "too small for a single document"),
        ({"tokens": 0}, "nothing to build"),
    ],
)
def test_a_mix_that_would_be_empty_or_lack_a_group_by_mistake_is_refused(built, mix, message):
    with pytest.raises(sakin.SakinError, match=message):
        built({"a": [prose(0)], "b": [prose(1)]}, mix=mix)


def test_an_input_without_documents_is_refused(built):
    with pytest.raises(sakin.SakinError, match=r"inputs\.b has no documents"):
        built({"a": [prose(0)], "b": [{"text": None}]})


def test_a_snapshot_that_was_not_masked_is_masked(built, tmp_path, out):
    rows = write_jsonl(tmp_path / "rows.jsonl", [f"{prose(0)} Write to jane.roe@mail-provider.com."])
    result = built({"a": sakin.run(rows, out, set={"pii.enabled": False}).location})
    assert trained_on(result)[0]["text"].endswith("Write to [EMAIL].")
