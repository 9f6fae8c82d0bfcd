import json
import re
from pathlib import Path

import pytest

import sakin
from sakin import Document, Pipeline, SakinError
from sakin.scorers.content.model import ContentModel
from tests.samples import STORY, cli, dropped, kept, write_jsonl

TUTORIAL = """# Sorting a list in Python

Python has two ways to sort. The method `sort` changes a list in place, and the function `sorted` returns a new one.

## Sorting by a key

- Pass a function as `key`, and it is called once for each item.
- Pass `reverse=True` to get the largest item first.

```python
words = ["pear", "fig", "banana"]
print(sorted(words, key=len))
```

Both are stable, which means that items with equal keys keep their order. You can use this to sort by several fields:
sort by the least important field first, and then by the most important one."""
SPAM = """Best online casino bonus no deposit free spins the best casino online real money slots. Play slots online
casino bonus codes and win real money casino games for free today. Cheap payday loans online no credit check with the
best casino bonus, viagra online cheap without prescription and free slots no download casino sites to play casino."""
ADULT = """Watch free porn videos with the hottest naked babes and horny milfs. These sexy sluts love hardcore anal sex
and big cock blowjob scenes in HD. Our xxx tube has new amateur porn movies for you every day, and live sex cams with
hot girls who are waiting to strip for you. Join now to see the best pussy pics and nude galleries."""
MEDICINE = """Chlamydia is a bacterial infection that is passed on through unprotected vaginal, anal or oral sex. Most
people have no symptoms, though some notice pain when they urinate or a discharge from the vagina or the penis. It is
diagnosed from a urine sample or a swab, and a week of antibiotics cures it. Condoms lower the risk, and your sexual
partners should be tested too, because an untreated infection can cause infertility."""
JAPANESE = """町の図書館では、この春から古い地図を集めて公開する取り組みが始まりました。
担当の職員によると、倉庫の奥に眠っていた資料の多くは、これまで一度も整理されたことがなかったそうです。
作業には近くの高校に通う生徒たちも参加しています。"""


@pytest.fixture(scope="module")
def judge():
    pipeline = Pipeline(only="score")
    return lambda item: next(pipeline.judge([item]))


def test_teaching_and_stories_outscore_spam(judge):
    tutorial, story, spam = map(judge, (TUTORIAL, STORY, SPAM))
    assert min(tutorial.signals["quality_score"], story.signals["quality_score"]) > 0.5
    assert (spam.stage, spam.drop.reason) == ("score", "low_quality")
    assert spam.drop.value == spam.document.signals["quality_score"] < spam.drop.limit
    assert (tutorial.labels["topic"], spam.document.labels["format"]) == ("Software Dev.", "Spam / Ads")


def test_without_a_language_stage_other_languages_are_not_dropped_on_a_guess():
    german = "Die Photosynthese ist der Vorgang, bei dem Pflanzen aus Licht, Wasser und Kohlendioxid Zucker bilden."
    strict = Pipeline(only="score", set={"score.content.min_quality_score": 0.99, "dedup.enabled": False})
    documents = [Document(german), Document(german, metadata={"language": "de"}), Document(STORY), Document(" ?! ")]
    unknown, declared, english, wordless = strict.judge(documents)
    assert ("quality_score" in unknown.signals, unknown.labels) == (True, {})
    assert "quality_score" not in declared.signals
    assert (english.drop.reason, wordless.drop.reason, wordless.document.labels) == ("low_quality", "low_quality", {})


def test_pornography_is_dropped_and_medicine_is_kept(judge):
    assert judge(ADULT).drop.reason == "adult"
    assert judge(MEDICINE).labels["topic"] == "Health"


def test_markdown_and_plain_text_score_alike(judge):
    plain = re.sub(r"(?m)^(?:#+|-) |`+(?:python)?", "", TUTORIAL).replace("\n\n", "\n")
    assert judge(plain).signals == pytest.approx(judge(TUTORIAL).signals, abs=0.03)
    assert judge(plain).labels == judge(TUTORIAL).labels


def test_japanese_has_scores_only_and_another_language_has_nothing(judge):
    japanese, german = judge(JAPANESE), Document(STORY)
    assert (japanese.signals["quality_score"] > 0.5, japanese.labels) == (True, {})
    german.language = "de"
    assert "quality_score" not in judge(german).signals
    assert judge(german).labels == {}


@pytest.mark.parametrize("text", ["", "?", "\n\n", "a" * 100_000, "語" * 9000, "1 " * 9000])
def test_any_text_gets_scores_from_0_to_1(text):
    stage = Pipeline(only="score", set={"score.content": {"min_quality_score": None, "max_adult_score": None}})
    (document,) = stage.clean([Document(text, url="https://" + "a/" * 5000)])
    assert all(0 <= document.signals[name] <= 1 for name in ("quality_score", "adult_score"))


def test_there_are_24_topics_and_24_formats_within_15_mb():
    weights = ContentModel.load().weights
    assert len(set(weights.topics)) == len(set(weights.formats)) == 24
    assert sum(each.nbytes for each in weights) < 15e6


def test_kept_and_dropped_rows_have_the_columns_and_a_second_run_keeps_them(tmp_path, out):
    rows = write_jsonl(tmp_path / "rows.jsonl", [{"id": "a", "text": TUTORIAL, "topic": "mine"}, SPAM])
    first = sakin.run(rows, out, only="score")
    ((good,), (bad,)) = kept(first), dropped(first)
    assert (good["topic"], json.loads(good["metadata"])["topic"], bad["format"]) == (
        "Software Dev.",
        "mine",
        "Spam / Ads",
    )
    assert bad["quality_score"] < good["quality_score"]
    assert "Software Dev." in Path(first.location, "report.html").read_text()
    assert "Software Dev." in cli("explain", first.location, "--id", "a").stdout
    (again,) = kept(sakin.run(first.location, out, snapshot="again", only="dedup"))
    assert json.loads(again["metadata"])["format"] == good["format"]


def test_an_erased_row_keeps_no_label(tmp_path, out):
    result = sakin.run(write_jsonl(tmp_path / "rows.jsonl", [{"id": "a", "text": TUTORIAL}, STORY]), out, only="score")
    assert cli("erase", out, "--id", "a").returncode == 0
    assert [(row["reason"], row["topic"]) for row in dropped(result)] == [("requested", None)]
    assert kept(result)[0]["topic"]


def test_a_file_that_is_no_content_model_is_refused(tmp_path):
    (tmp_path / "model.npz").write_text("no")
    with pytest.raises(SakinError, match="is not a content model"):
        Pipeline(set={"score.content.model": tmp_path / "model.npz"})
