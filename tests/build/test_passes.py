import random
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sakin
from sakin.build.passes.duplicates import simhash, unite
from sakin.build.passes.units import window_hashes
from tests.samples import EXAMPLES, column, dropped, prose, trained_on, write_jsonl
from tests.servers import english_spacy_model
from tests.stages.test_japanese import japanese

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def changed(text, every, start=0):
    return " ".join("other" if at % every == start else word for at, word in enumerate(text.split(" ")))


@pytest.mark.parametrize("method", ["minhash", "simhash"])
def test_the_first_input_keeps_its_copy_and_the_clusters_size_is_a_column(built, method):
    texts = [prose(seed, 60) for seed in range(60)]
    inputs = {"crawl": [*texts, changed(texts[3], 900), texts[3]], "books": [changed(texts[3], 900, 5), prose(99)]}
    result = built(dict(reversed(inputs.items())), passes={"dedup": {"method": method, "radius": 8}})
    rows, drops = trained_on(result), dropped(result)
    assert [(row["source"], row["cluster_size"]) for row in rows[:3]] == [("books", 4), ("books", 1), ("crawl", 1)]
    assert [(row["source"], row["duplicate_of"]) for row in drops] == [("crawl", 0)] * 3
    assert (len(rows), result.manifest.ledger.balanced) == (61, True)


@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 19)), max_size=25))
def test_union_find_gives_each_cluster_its_lowest_member_and_its_size(pairs):
    clusters = [{number} for number in range(20)]
    for one, other in pairs:
        for member in (both := clusters[one] | clusters[other]):
            clusters[member] = both
    forest = np.zeros(20, np.int64)
    unite(forest, *np.array(pairs, np.int64).reshape(-1, 2).T.copy())
    for number, cluster in enumerate(clusters):
        while forest[number] > 0:
            number = forest[number] - 1
        assert (number, 1 - forest[number]) == (min(cluster), len(cluster))


@given(st.lists(st.integers(0, 2**64 - 1), min_size=1, max_size=9))
def test_simhash_takes_each_bit_from_the_majority(hashes):
    expected = sum(1 << bit for bit in range(64) if 2 * sum(value >> bit & 1 for value in hashes) > len(hashes))
    assert simhash(np.array(hashes, np.uint64)) == expected


@given(st.lists(st.integers(0, 2), max_size=40), st.integers(2, 5))
def test_windows_have_equal_hashes_just_where_they_are_equal(tokens, size):
    hashes = window_hashes(np.array(tokens, np.uint64), size).tolist()
    windows = [tuple(tokens[at : at + size]) for at in range(len(tokens) - size + 1)]
    assert len(set(hashes)) == len(set(windows)) == len(set(zip(hashes, windows, strict=True)))


def test_repeated_paragraphs_and_sentences_go_but_short_ones_and_code_stay(built):
    footer, sentence, code = prose(900, 2), prose(901, 1), f"```\n{prose(902, 1)}\n```"
    texts = [f"Title\n\n{prose(n, 3)} {sentence} See {n} again.\n\n{footer}\n\n{code}" for n in range(150)] + [footer]
    result = built({"a": texts}, passes={"paragraphs": None, "sentences": None})
    expected = [texts[0]] + [f"Title\n\n{prose(n, 3)} See {n} again.\n\n{code}" for n in range(1, 150)]
    assert column(trained_on(result), "text") == expected
    assert result.manifest.ledger.dropped == {"paragraphs": {"nothing_left": 1}}


def repeats_by_suffix_array(documents, length):
    """For each document, the tokens in windows that stand earlier."""
    tokens = [token for number, each in enumerate(documents) for token in (*each, f"\0{number}")]
    suffixes, covered, first = sorted(range(len(tokens)), key=lambda at: (tokens[at : at + length], at)), set(), None
    for at in suffixes:
        if first is None or tokens[first : first + length] != tokens[at : at + length]:
            first = at
        elif at >= first + length:
            covered.update(range(at, at + length))
    left = " ".join(token for at, token in enumerate(tokens) if at not in covered)
    return [each.split() for each in re.split(r"\0\d+", left)[:-1]]


def test_substrings_are_those_that_a_suffix_array_finds_across_chunks(built):
    rng = random.Random(0)
    documents = [[f"w{rng.randrange(5000)}x" for _ in range(rng.randint(60, 400))] for _ in range(150)]
    for _ in range(200):
        source, target = rng.choices(documents, k=2)
        start, at = rng.randrange(len(source)), rng.randrange(len(target))
        target[at:at] = source[start : start + rng.randint(30, 120)]
    documents.append(["again"] * 200)
    result = built({"a": [" ".join(each) for each in documents]}, passes={"substrings": {"min_characters_left": 1}})
    expected = repeats_by_suffix_array(documents, 50)
    assert [text.split() for text in column(trained_on(result), "text")] == [each for each in expected if each]
    assert sum(map(len, documents)) - sum(map(len, expected)) > 5000


def test_a_substring_is_cut_at_sentences_in_japanese_too(built):
    shared, japanese_text = prose(1, 6).replace("\n", " "), japanese(1, 4)
    first = f"Then it was the end. {shared} The next day came."
    second = f"{prose(2, 1)} For us it was the end. {shared} The next one is ours."
    texts = [first, second, japanese_text, f"{japanese(2, 3)}\n{japanese_text}\n終わり。"]
    left = column(trained_on(built({"a": texts}, passes={"substrings": {}})), "text")
    assert left == [first, second.replace(f"{shared} ", ""), japanese_text, f"{japanese(2, 3)}\n終わり。"]


def test_selection_takes_a_limit_or_the_top_share_of_each_language(built):
    rows = [{"text": prose(n, 1), "language": ("en", "deu")[n % 2], "edu": n + 100 * (n % 2)} for n in range(40)]
    inputs = {"a": rows, "unscored": ["Code."]}
    top = built(inputs, passes={"select": {"signal": "edu", "top_share": 0.25}})
    assert column(trained_on(top), "text") == [*column(rows[30:], "text"), "Code."]
    limited = built(inputs, passes={"select": [{"signal": "edu", "min": 20, "max": 110}]})
    assert limited.manifest.ledger.dropped == {"select": {"low_edu": 10, "high_edu": 15}}
    with pytest.raises(sakin.SakinError, match='no document has a signal or numeric field "eduu"'):
        built(inputs, passes={"select": {"signal": "eduu", "min": 1}})


def test_a_rare_name_with_an_address_is_masked_and_a_common_one_stays(built):
    common = [f"Letter {n}. Write to Margaret Wilson at 1420 Maple Grove Road today." for n in range(3)]
    rare = "Write to David Brown at 7 Mill Lane today. " * 3
    alone = "David Brown likes the sea."
    settings = {"k": 3, "presidio": {"en": english_spacy_model()}}
    result = built({"a": [*common, {"text": rare, "title": rare}, alone]}, passes={"anonymity": settings})
    assert column(trained_on(result), "text") == [*common, "Write to [NAME] at [ADDRESS] today. " * 3, alone]
    assert "Write to [NAME] at [ADDRESS] today." in trained_on(result)[-2]["metadata"]


def test_paraphrases_of_documents_and_benchmark_items_go_and_like_documents_are_neighbours(built, hub, tmp_path):
    cats = ["The cat is asleep on the sofa.", "Kittens chase a ball of wool.", "My cat purrs when she is fed."]
    money = ["The central bank raised interest rates.", "Bond yields fell after the report.", "Inflation hurts savers."]
    texts = [text for pair in zip(cats, money, strict=True) for text in pair] + ["A cat is sleeping on the sofa."]
    texts.append(f"{prose(1, 6)}\nA baker sells 12 loaves each hour. How many loaves are sold in five hours?")
    quiz = write_jsonl(
        tmp_path / "quiz.jsonl", ["How many loaves does a baker sell in 5 hours if he sells 12 an hour?"]
    )
    semantic = {"model": hub(ENCODER), "cluster_size": 4, "benchmarks": str(quiz)}
    result = built({"a": texts}, passes={"semantic": semantic}, order="similarity")
    assert [(row["reason"], row["duplicate_of"]) for row in dropped(result)] == [
        ("same_meaning", 0),
        ("paraphrased_benchmark", None),
    ]
    order = column(trained_on(result), "text")
    assert {*order[:3]} in ({*cats}, {*money})


def test_exact_fields_tell_equal_texts_apart(built):
    rows = [{"text": prose(0), "answer": answer} for answer in "aba"]
    result = built({"a": rows}, passes={"dedup": {"method": "exact", "minhash": {"exact_fields": ["answer"]}}})
    assert len(trained_on(result)) == 2


def test_chats_are_not_cut(built, out):
    chats = sakin.run(EXAMPLES / "sft", out, recipe="sft").location
    with pytest.raises(sakin.SakinError, match="would cut the chats of b"):
        built({"a": [prose(0)], "b": chats}, passes={"paragraphs": True})
    assert trained_on(built({"a": [prose(0)], "b": chats}, passes={"paragraphs": {"inputs": ["a"]}}))


def test_repeated_table_rows_and_displayed_formulas_are_not_cut(built):
    table = "| Soil | Depth of the ditch in the lower field | Seepage |\n" + "| --- " * 12 + "|"
    formula, line = "$$\\frac{\\partial h}{\\partial t} = K \\nabla^2 h + \\sum_{i=1}^n q_i$$", prose("shared", 1)
    texts = [f"{prose(seed, 2)}\n\n{table}\n\n{formula}\n\n{line}" for seed in range(2)]
    result = built({"a": texts}, passes={"paragraphs": {}})
    assert column(trained_on(result), "text") == [texts[0], texts[1].removesuffix(f"\n\n{line}")]
