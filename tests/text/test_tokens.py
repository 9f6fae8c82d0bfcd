import pytest
from hypothesis import given
from hypothesis import strategies as st

from sakin.text.characters import classify, lower_case, to_chars
from sakin.text.hashing import hash_span, hash_word
from sakin.text.lines import line_spans
from sakin.text.shingles import shingles, simplified_words
from sakin.text.tokens import token_spans


def pieces(spans, text):
    return [text[start:end] for start, end in zip(*spans(*classify(text)), strict=True)]


def shingles_of(text, size=5):
    chars, kinds = classify(text)
    return shingles(simplified_words(lower_case(chars), kinds, True), size).tolist()


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ('"Well," she said (twice).', '" Well , " she said ( twice ) .'),
        ("It's John’s, isn't it?", "It 's John ’s , is n't it ?"),
        ("Dr. Lee left the U.S. for the EU.", "Dr. Lee left the U.S. for the EU ."),
        ("A well-known and/or 3-4 km... walk", "A well - known and / or 3 - 4 km ... walk"),
        ("$1,200.50 or 15% for 10kg", "$ 1,200.50 or 15 % for 10 kg"),
        ("See https://a.example/b-c/d, or me@a-b.example.", "See https://a.example/b-c/d , or me@a-b.example ."),
    ],
)
def test_tokens_are_cut_as_english_tokenizers_cut_them(text, tokens):
    assert pieces(token_spans, text) == tokens.split()


@given(st.text(st.sampled_from("ant'’.,-+/:@$%1A( \n…😀") | st.characters()))
def test_tokens_cover_all_but_white_space_and_lines_equal_a_plain_reference(text):
    tokens = pieces(token_spans, text)
    assert all(tokens)
    assert "".join(tokens) == "".join(text.split())
    assert pieces(line_spans, text) == ([line.strip() for line in text.removesuffix("\n").split("\n")] if text else [])
    assert hash_span(to_chars(text), 0, len(text)) == hash_word(text)


def test_shingles_ignore_case_punctuation_and_which_number_it_is():
    assert shingles_of("The cat, aged 3, sat on the MAT.") == shingles_of("the cat aged 14 sat\non the mat")
    assert len(shingles_of("one two three four five six")) == 2


@pytest.mark.parametrize(
    "texts", [["バス", "パス", "ハス"], ["ハ\u3099ス", "ハ\u309aス", "ハス"], ["1 2 3", "4 5 6", "7 8"]]
)
def test_voicing_marks_and_texts_of_numbers_give_different_shingles(texts):
    assert len({shingle for text in texts for shingle in shingles_of(text)}) == 3
