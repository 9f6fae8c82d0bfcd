import pytest
from hypothesis import given
from hypothesis import strategies as st

from sakin import Pipeline
from sakin.text.prose import outside_code, prose_of, split_blocks, split_code_blocks
from tests.samples import STORY


@pytest.mark.parametrize(
    ("text", "prose"),
    [
        ("## Title\n\n> - 1. Item", "Title\n\nItem"),
        ("Use `a[0]`, ``b`c`` or $x^2$.", "Use or."),
        ("So\n$$\na = b\n$$\nand \\[c\\] and \\(d\\)", "So\n\nand and"),
        ("a\n\\begin{align}\nx \\begin{cases}y\\end{cases}\n\\end{align}\nb", "a\n\nb"),
        ("a\n```py\nx = {1}\n\ny\n```\nb", "a\n\nb"),
        ("a\n\n    x = f(1);\n    y = {}\nb", "a\n\n\nb"),
        ("a\n| x | `y` |\n| --- | --- |\nb\nx | y\n1 | 2", "a\n\n\nb\n\n"),
        ("A **bold** [link](https://a.example/b).", "A bold [link."),
    ],
)
def test_code_formulas_tables_and_markup_are_not_prose(text, prose):
    assert prose_of(text).text == prose


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5, or $6 with tax; 5$ or 6$ in Quebec.",
        "#hashtag -5 degrees, 3.5 metres",
        "Home | About",
        "A ` alone, and\n```\na fence that never closes",
        "One.\n\n    An indented paragraph of an old book, with nothing of code in it.",
    ],
)
def test_what_only_resembles_them_is_prose(text):
    assert prose_of(text).text == text


@given(st.lists(st.sampled_from([*"`$\\[]()|*#->|\n a1.~", "```", "$$", "\\begin{", "\\end{", "    "])).map("".join))
def test_the_pieces_of_any_text_make_it_up(text):
    assert "".join(split_code_blocks(text)) == "".join(split_blocks(text)) == outside_code(text, str) == text
    assert len(prose_of(text).chars) <= len(text)


TECHNICAL = [
    "```c\n" + "if (x) { y[0] = 1; } // buy cheap pills\n" * 200 + "```",
    "\n\n".join(f"$$\\sum_{{i={n}}}^n \\frac{{x_i}}{{\\sigma_{n}}}$$" for n in range(100)),
    "| n | casino |\n| --- | --- |\n" + "| 12.5 | 13 |\n" * 200,
]


@pytest.mark.parametrize("spans", TECHNICAL)
def test_they_lower_no_score_and_break_no_rule(spans):
    pipeline = Pipeline(
        only="language,quality,safety", set={"language.sample_size": 5000, "language.first_sample_size": None}
    )
    plain, technical = pipeline.clean([STORY, f"{STORY}\n\n{spans}"])
    assert technical.language_score == pytest.approx(plain.language_score, abs=0.001)
    for signal in ("letter_share", "stop_word_share", "keyword_share", "spam_word_share", "repeated_line_char_share"):
        assert technical.signals[signal] == plain.signals[signal]


def test_code_needs_some_explanation():
    code = "```python\n" + "\n".join(f"total_{n} = add(total_{n - 1}, {n})" for n in range(40)) + "\n```"
    explained, bare = Pipeline(only="language,quality").judge(
        [f"This program adds up the first forty numbers.\n\n{code}", f"Sum\n\n{code}"]
    )
    assert explained.text.endswith(code)
    assert bare.drop.reason in ("too_few_words", "low_score", "other_language")
