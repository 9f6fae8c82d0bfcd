"""Compiled kernels against plain Python."""

import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sakin import Document, Pipeline
from sakin.stages.extract.native.model import DEPTH, Forest, predict
from sakin.stages.extract.native.page import parse
from sakin.stages.extract.native.word_finder import finder_for, words_in
from sakin.stages.normalize.mojibake import may_hold_mojibake
from sakin.stages.pii import candidates, emails, secrets
from sakin.stages.quality.settings import QualitySettings
from sakin.stages.quality.stage import QualityStage
from sakin.stages.safety.spam_signals import keyword_share
from sakin.text import programming
from sakin.text.characters import classify, to_chars
from sakin.text.code_shingles import code_tokens
from sakin.text.hashing import first_occurrences, hash_word
from sakin.text.shingles import shingles, simplified_words
from sakin.text.spacing import spaced_words


def texts(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=40).map("".join)


@given(st.lists(st.integers(0, 5) | st.integers(0, 2**64 - 1)))
def test_first_occurrences(values):
    assert first_occurrences(np.array(values, np.uint64)).tolist() == [values.index(value) for value in values]


@given(texts(*"ab1 ,あ"), st.integers(1, 4))
def test_words_and_shingles(text, size):
    words = re.findall("[ab1]+|あ", text)
    hashed = simplified_words(*classify(text), False)
    assert hashed.tolist() == [hash_word(word) for word in words]
    grams = [words[at : at + size] for at in range(max(len(words) - size + 1, bool(words)))]
    assert first_occurrences(shingles(hashed, size)).tolist() == [grams.index(gram) for gram in grams]


@given(texts(*"aB1 \n,あ"))
def test_spaced_words(text):
    assert spaced_words(text) == " ".join(re.findall(r"[ab1]+|\S", text.lower()))


@given(texts("gold ", "river ", "pan ", "gravel ", "sluice ", "nugget ", "flake", "1", "."))
def test_keyword_share(text):
    words = re.findall("[a-z]+", text)
    weights = sorted(len(word) * (count - 1) for word, count in Counter(words).items() if len(word) >= 4)
    assert keyword_share(*classify(text)) == (sum(weights[-5:]) / max(len("".join(words)), 1), len(words))


@given(texts(*"aÃ©â€™\x85é "))
def test_the_hint_of_mojibake(text):
    assert may_hold_mojibake(to_chars(text)) == bool(re.search("[Ãâé][©€™]|\x85", text))


@given(texts("...", ".", "…", "#", "word ", "\n", "[1]", "[edit]", "[a]"))
def test_signs_and_citations(text):
    limits = dict.fromkeys(QualitySettings.reasons) | {"line_min_words": 0}
    verdict = QualityStage(QualitySettings(**limits)).judge(Document(text))
    left = "\n".join(re.sub(r"\[(?:1|edit)\]", "", line.strip()) for line in text.split("\n"))
    assert getattr(verdict, "segments", [""]) == [left.strip()]
    hashes, ellipses = verdict.signals["hash_ratio"], verdict.signals["ellipsis_ratio"]
    assert ellipses * text.count("#") == pytest.approx(hashes * (text.count("...") + text.count("…")))


@given(
    texts("a", " ", "(at)", "[ AT ]", "{at}", " at ", " dot com", ".com", "PASSWORD=", "assword: ", "a1b2c3d4e5")
    | texts("-----BEGIN ", "PRIVATE KEY-----", "\n", "QUJD" * 4)
)
def test_no_search_for_personal_data_finds_what_its_hint_has_missed(text):
    searches = {
        candidates.BRACKETED_AT: emails.spelled_out_emails,
        candidates.SPOKEN_DOT: emails.spoken_emails,
        candidates.PASSWORD: secrets.passwords,
        candidates.PRIVATE_KEY: secrets.private_keys,
    }
    found = sum(hint for hint, search in searches.items() if any(search(text)))
    assert candidates.find_hints(to_chars(text)) & found == found


@given(texts(*"@12 -x", "12345"))
def test_candidates_for_personal_data(text):
    found = candidates.find_candidates(to_chars(text))
    runs = (run for run in re.finditer(r"\d(?:[ -]{0,3}\d)*", text) if len(re.findall(r"\d", run[0])) >= 7)
    assert [(start, end) for shape, start, end in found if shape == candidates.NUMBER] == [run.span() for run in runs]
    assert sum(shape == candidates.AT_SIGN for shape, _, _ in found) == text.count("@")


@given(texts("x", "y1", " ", "\n", "=", "// ", "/* ", " */"))
def test_code_tokens(text):
    bare = re.sub(r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)", " ", text)
    expected = [hash_word(token) if token.isalnum() else ord(token) for token in re.findall(r"\w+|\S", bare)]
    assert code_tokens(*classify(text), programming.SLASHES | programming.STARS)[0].tolist() == expected


@pytest.fixture(scope="module")
def code():
    return Pipeline("code", set={"code.keep_unlicensed": True})


@given(
    texts(*"\"'`\\#/*-;%<(\nx", '"""', "<!--", "import ", "SPDX-License-Identifier: "),
    st.sampled_from(["py", "rs", "ml"]),
)
def test_no_source_text_breaks_the_code_recipe(code, text, ending):
    (outcome,) = code.judge([{"text": text, "path": f"a.{ending}"}])
    assert isinstance(outcome, Document) or outcome.drop.reason != "error"


@given(texts("comment", "ARY", "sr-", "only", "c", " "))
def test_words_in_a_class(text):
    words = {1: "commentary", 2: "sronly", 4: "cc", 8: "^c^"}
    found = words_in(np.frombuffer(text.encode(), np.uint8), finder_for(words))
    plain = f" {text.lower().replace('-', '')} "
    assert [bool(found & flag) for flag in words] == [word.replace("^", " ") in plain for word in words.values()]


@given(texts("a", "ő", " ", "\n", "\t", "&#32;", "&nbsp;", "<b>", "</b>"))
def test_white_space_in_a_page(markup):
    text = re.sub("</?b>", "", re.sub("&#32;|&nbsp;", " ", markup))
    assert parse(f"<p>{markup}".encode()).blocks.text.tobytes().decode() == " ".join(text.split())


@pytest.mark.parametrize("blocks", [1, 17, 256, 600])
def test_a_forest(blocks):
    rng = np.random.default_rng(blocks)
    features, borders, leaves = (
        rng.normal(size=size).astype(np.float32) for size in ((9, blocks), (5, DEPTH), (5, 64))
    )
    questions = rng.integers(9, size=(5, DEPTH), dtype=np.int32)
    answers = ((features[questions] > borders[..., None]) << np.arange(DEPTH)[:, None]).sum(axis=1)
    expected = 1 / (1 + np.exp(-np.take_along_axis(leaves, answers, 1).sum(axis=0)))
    assert predict(Forest(questions, borders, leaves), features) == pytest.approx(expected, abs=1e-5)
