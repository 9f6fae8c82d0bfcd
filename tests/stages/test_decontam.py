import csv
import gzip
import json
import os
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sakin
from sakin import Document, Pipeline, SakinError
from sakin.stages.decontam.index import NgramIndex
from sakin.stages.decontam.items import Item
from sakin.stages.decontam.ngrams import Window
from tests.samples import cli, dropped, prose, write_jsonl

LONG = (
    "A miner's pan holds 1,200 grains of sand, and three of them are gold. How many pans yield ninety grains of gold?"
)
SHORT = "Which metal is panned from river gravel?"
JAPANESE = "川底の砂利から皿でより分けて集める、水より重い黄色の金属を何と呼ぶでしょうか？"
ROWS = [{"question": question, "answer": "None of the above would be right"} for question in (LONG, SHORT, JAPANESE)]


@pytest.fixture
def quiz(tmp_path):
    return str(write_jsonl(tmp_path / "quiz.jsonl", ROWS))


def judged(text, benchmarks, **settings):
    overrides = {f"decontam.{key}": value for key, value in (settings | {"benchmarks": benchmarks}).items()}
    (result,) = Pipeline(set=overrides, only="decontam").judge([text])
    return result if isinstance(result, Document) else result.drop


@pytest.mark.parametrize(
    ("planted", "line"),
    [
        (LONG.upper().replace(",", "").replace("'", "’").replace(" ", "\n"), 1),
        ("".join(chr(ord(char) + 0xFEE0) if char != " " else "　" for char in LONG), 1),
        (" ".join(LONG.split()[8:]), 1),
        ("**Q.** which métal is panned (from river gravel)", 2),
        (JAPANESE.replace("、", " ").replace("金属", "金\n属")[3:], 3),
    ],
)
def test_an_item_is_found_however_it_is_set_and_the_drop_names_it(quiz, planted, line):
    drop = judged(f"{prose(1)} {planted} {prose(2)}", quiz)
    assert (drop.reason, drop.detail) == ("contaminated", f"quiz: line {line}")


@pytest.mark.parametrize(
    "text",
    [
        " ".join(LONG.split()[9:-1]),
        LONG.replace("1,200", "1,300")[:70],
        SHORT.replace("gravel", "beds"),
        ROWS[0]["answer"],
        JAPANESE[:20],
        "",
    ],
)
def test_less_than_an_ngram_or_a_whole_item_is_not(quiz, text):
    assert judged(f"{prose(1)} {text}", quiz).signals["matched_ngrams"] == 0


def test_boilerplate_and_runs_of_numbers_are_ignored_but_a_shared_passage_is_not(tmp_path):
    preamble = "The following are multiple choice questions with answers about school subjects, so read each with care."
    numbers, repeats, passage = " ".join(map(str, range(40))), "yes no " * 20, prose(99, 2)
    rows = [{"question": f"{preamble} {prose(n, 1)}", "passage": passage} for n in range(9)]
    quiz = str(write_jsonl(tmp_path / "quiz.jsonl", [*rows, numbers, repeats]))
    assert isinstance(judged(f"{preamble} {numbers} {repeats}", quiz), Document)
    assert judged(passage, quiz).reason == "contaminated"
    (tmp_path / "ignore.txt").write_text(passage)
    assert isinstance(judged(passage, quiz, ignore=str(tmp_path / "ignore.txt")), Document)


def test_variants_of_an_item_do_not_make_it_boilerplate_and_ligatures_are_letters(tmp_path):
    question = "Which official first found the Straße of fine gold flakes below the old mill by the river?"
    quiz = str(write_jsonl(tmp_path / "quiz.jsonl", [question, *(f"{question} Hint {n}." for n in range(8))]))
    assert judged(question.replace("ffi", "ﬃ").replace("fi", "ﬁ").replace("ß", "SS"), quiz).reason == "contaminated"


def test_the_span_can_be_cut_or_only_flagged(quiz):
    text = f"Before. Try this: {LONG} After.\n{SHORT}\nLast line."
    assert judged(text, quiz, action="cut").text == "Before. After.\nLast line."
    flagged = judged(text, quiz, action="flag")
    assert (flagged.text, flagged.metadata) == (text, {"contamination": "quiz: line 1"})
    assert judged(LONG, quiz, action="cut").reason == "contaminated"


def test_every_format_gives_the_same_index(tmp_path):
    (folder := tmp_path / "set").mkdir()
    (folder / "a.json").write_text(json.dumps(ROWS, indent=2), encoding="utf-8-sig")
    (folder / "b.jsonl.gz").write_bytes(gzip.compress("\r\n\r\n".join(map(json.dumps, ROWS)).encode()))
    pq.write_table(pa.Table.from_pylist(ROWS), folder / "c.parquet")
    for name, delimiter, encoding in (("d.csv", ",", "utf-8-sig"), ("e.csv", ";", "utf-8"), ("f.tsv", "\t", "utf-16")):
        with (folder / name).open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows([ROWS[0], *(row.values() for row in ROWS)])
    (folder / "g.csv").write_text(f'sep=;\nThe quiz\n\nQuestion;Answer\n"{LONG}";1\n{SHORT};2\n{JAPANESE};3', "utf-8")
    for path in [*folder.iterdir(), folder]:
        for fields in ([], ["question"]):
            assert [judged(text, {"path": str(path), "fields": fields}).reason for text in (LONG, SHORT, JAPANESE)] == [
                "contaminated"
            ] * 3
    assert isinstance(judged(LONG, {"path": str(folder / "d.csv"), "fields": 2}), Document)


def test_a_data_set_is_fetched_from_a_hub(web, quiz, tmp_path):
    commit, data = "0" * 40, (tmp_path / "quiz.jsonl").read_bytes()
    files = {"main/test-0.jsonl": data, "main/train-0.jsonl": json.dumps({"question": prose(5)}).encode()}
    web.serve_hub_dataset("owner/quiz", commit, files)
    source = write_jsonl(tmp_path / "rows.jsonl", [LONG, prose(5)])
    arguments = ("--only=decontam", "--set=decontam.benchmarks=hf://datasets/owner/quiz/main/test-*")
    done = cli("run", source, "-o", tmp_path / "out", *arguments, env=os.environ | {"HF_ENDPOINT": web.url})
    assert done.returncode == 0, done.stderr
    assert [row["detail"] for row in dropped(tmp_path / "out/default")] == ["owner/quiz: main/test-0.jsonl line 1"]


@pytest.mark.parametrize(
    ("name", "content", "fields", "message"),
    [
        ("a.jsonl", "", [], "empty index: it has no items"),
        ("a.jsonl", '{"question": "Why?"}', [], "empty index: its 1 items are too short"),
        ("a.jsonl", '{"question": "Why?"}\n{"question', [], r"a\.jsonl:2: not valid JSON"),
        ("a.jsonl", '{"question": "Why?"}', ["questoin"], "line 1: no field .*did you mean question"),
        ("a.csv", "é", [], r"a\.csv:1 is not UTF-8"),
        ("a.xlsx", "", [], "is not named as"),
    ],
)
def test_a_benchmark_that_gives_nothing_is_an_error(tmp_path, quiz, name, content, fields, message):
    (tmp_path / name).write_text(content, encoding="latin-1")
    with pytest.raises(SakinError, match=message):
        judged("", [quiz, {"path": str(tmp_path / name), "fields": fields}])


def test_protected_works_are_dropped_without_a_sample(tmp_path, out):
    (tmp_path / "works").mkdir()
    (tmp_path / "works/novel.txt").write_text(prose(7, 200))
    source = write_jsonl(tmp_path / "rows.jsonl", [prose(7, 200)[900:1500], "Something else."])
    result = sakin.run(source, out, only="decontam", set={"decontam.protected_works": tmp_path / "works"})
    assert [(row["reason"], row["detail"], row["text"]) for row in dropped(result)] == [
        ("protected_work", "works: novel.txt", None)
    ]
    assert "decontam.protected_works[0]" in result.manifest.models


def test_an_earlier_stage_publishes_no_sample_of_a_protected_work(tmp_path, out):
    (tmp_path / "novel.txt").write_text(prose(7, 200))
    source = write_jsonl(tmp_path / "rows.jsonl", [prose(7, 200)[900:1100], prose(8)[:200]])
    result = sakin.run(source, out, set={"decontam.protected_works": tmp_path / "novel.txt"})
    assert [(row["stage"], row["text"]) for row in dropped(result)] == [
        ("quality", None),
        ("quality", prose(8)[:200].strip()),
    ]


def test_a_chat_is_searched_beyond_its_turns_but_a_page_is_not(quiz):
    def chat(*later, **more):
        return {"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Ho", **more}, *later]}

    escaped, settings = json.dumps({"query": JAPANESE}), {"decontam.benchmarks": quiz}
    chats = [chat(reasoning_content=LONG), chat(tool_calls=[{"function": {"arguments": escaped}}])]
    chats += [chat({"role": "tool", "content": escaped}), {"prompt": "Hi", "response": "Ho", "reasoning": LONG}]
    clean, *tainted = Pipeline("sft", set=settings).judge([chat(name="A"), *chats])
    assert isinstance(clean, Document)
    assert [each.drop.reason for each in tainted] == ["contaminated"] * 4
    assert len(list(Pipeline(set=settings).clean([{"text": prose(1), **chats[0]}]))) == 1


@given(st.integers(0, 10**6))
def test_the_search_finds_what_plain_python_does(seed):
    rng, words = random.Random(seed), [f"w{letter}" for letter in "abcdef"]
    items = [rng.sample(words, rng.randint(2, 6)) for _ in range(4)]
    text, index = rng.choices(words, k=60), NgramIndex(Window(3, 6), Window(2, 4))
    for number, item in enumerate(items):
        index.add(number, Item("", [" ".join(item)], []))
    index.finish(99, [])
    wanted = {tuple(item[at : at + 3]) for item in items for at in range(max(len(item) - 2, 1))}
    expected = {(at, at + n) for n in (2, 3) for at in range(61 - n) if tuple(text[at : at + n]) in wanted}
    assert {(start // 3, (end + 1) // 3) for _, start, end in index.search(" ".join(text))} == expected
