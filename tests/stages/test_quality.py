from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sakin import Document, Pipeline
from sakin.stages.quality.settings import REASONS, QualitySettings
from sakin.stages.quality.stage import QualityStage
from tests.samples import NOUNS, VERBS, outcome, prose

GOOD = prose(1)
WORDS = GOOD.replace(".", "").split()
SENTENCES = GOOD.replace(". ", ".\n").split("\n")
LINE = "This very line is here more than once, and it is rather long too."
EXAMPLES = {
    "max_misread_word_share": prose(1).replace("or", "0r").replace("ar", "a|"),
    "max_repeated_paragraph_share": GOOD + "\n\nAgain." * 3,
    "max_repeated_paragraph_char_share": f"{GOOD}\n\n{GOOD}",
    "max_repeated_line_share": GOOD + "\nAgain." * 9,
    "max_repeated_line_char_share": f"{GOOD}\n{GOOD}",
    **{f"max_top_{n}gram_share": GOOD + " buy these cheap watches" * 300 for n in range(2, 5)},
    **{f"max_repeated_{n}gram_share": f"{GOOD} {GOOD[:900]}" for n in range(5, 11)},
    "min_words": " ".join(WORDS[:49]) + " . . .",
    "max_words": "word " * 100_001,
    "min_mean_word_length": "a to be " * 30,
    "max_mean_word_length": "incomprehensible " * 60,
    "max_hash_ratio": GOOD + " #tag" * 90,
    "max_ellipsis_ratio": GOOD + " well... so…" * 45,
    "max_bullet_line_share": "\n".join(f"• {line}" for line in SENTENCES),
    "max_ellipsis_line_share": "\n".join(f"{line}.." for line in SENTENCES),
    "min_letter_token_share": GOOD + " 12" * 150,
    "min_stop_words": "the garden grows " * 20,
    "max_lorem_ipsum_lines": f"{GOOD}\nLorem Ipsum dolor sit.",
    "max_curly_bracket_lines": f"{GOOD}\nvar a = {{1}}",
    "min_sentences": " ".join(SENTENCES[:4]),
    "min_terminal_line_share": "\n".join(line[:-1] for line in SENTENCES),
    "max_short_line_share": "\n".join(line[:30] for line in SENTENCES),
    "max_edited_repeat_char_share": f"{LINE}\n{GOOD}\n{LINE}",
    "max_newline_ratio": "one two three\n" * 30,
    "min_characters": SENTENCES[0],
    "max_digit_symbol_share": "12 + 34 = 46 ok",
    "max_top_word_share": GOOD + " spam" * 200,
    "max_line_run": GOOD + f"\n{LINE}" * 3,
    "min_stop_word_share": "garden grows well " * 30 + "the",
    "min_letter_share": GOOD + " 1234567890" * 80,
    "max_url_share": GOOD + " https://site.example/a-long/path" * 15,
}
FURTHER_LIMITS = {
    "min_characters": 200,
    "max_digit_symbol_share": 0.5,
    "max_top_word_share": 0.2,
    "max_line_run": 2,
    "min_stop_word_share": 0.02,
    "min_letter_share": 0.8,
    "max_url_share": 0.1,
    "max_misread_word_share": 0.07,
}
NO_LIMITS = dict.fromkeys(REASONS)


def fineweb(text, **settings):
    return outcome(text, "quality", rule_set="fineweb", **settings)


@pytest.mark.parametrize("setting", REASONS)
def test_each_rule_drops_its_kind_of_text_and_spares_good_prose(setting):
    limit = FURTHER_LIMITS.get(setting, getattr(QualitySettings(), setting))
    alone = NO_LIMITS | {setting: limit}
    drop = fineweb(EXAMPLES[setting], **alone)
    assert (drop.reason, drop.limit, drop.value) == (REASONS[setting], limit, drop.signals[setting[4:]])
    assert fineweb(GOOD, **alone) == GOOD


def test_the_first_failing_rule_gives_the_reason():
    assert fineweb("Again {\n\n" * 9).reason == "repeated_paragraphs"


def test_c4_removes_lines_and_citation_marks():
    removed = ["Two words", "Please enable JavaScript { now.", "Read our Privacy Policy here.", "a b " + "x" * 1001]
    text = "\n".join([*removed, f"  {GOOD}[12][][edit][citation needed][a]  ", ""])
    assert fineweb(text) == f"{GOOD}[a]"
    assert fineweb(text, edit_lines=False, **NO_LIMITS) == text
    assert fineweb(f"No stop at the end\n{GOOD}", line_needs_terminal_punctuation=True) == GOOD


def test_the_prose_rules_edit_nothing_until_an_edit_is_set():
    text = f"Pros:\n\n  - Uses JavaScript[1] {{\n\n{GOOD}"
    assert outcome(text, "quality") == text
    assert outcome(text, "quality", remove_citations=True) == f"Pros:\n\n- Uses JavaScript {{\n\n{GOOD}"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (SENTENCES[0], "too_few_words"),
        (f"{GOOD}\n{GOOD}", "repeated_line_chars"),
        (f"{SENTENCES[0]} " * 9, "repeated_5grams"),
        (" ".join(f"{noun}s {verb}" for noun in NOUNS for verb in VERBS[:2]), "few_stop_words"),
        (" ".join(f"the {number}" for number in range(10_000, 10_100)), "few_letters"),
    ],
)
def test_the_prose_rules_drop_what_is_short_loops_or_is_garbled(text, reason):
    assert outcome(text, "quality").reason == reason


def test_an_override_that_names_another_rule_set_gets_that_sets_limits():
    override = {"overrides.strict": {"when": {"strict": True}, "quality": {"rule_set": "fineweb"}}}
    rows = [{"text": f"{GOOD}\nvar a = {{1}}", "strict": strict} for strict in (True, False)]
    strict, usual = Pipeline(only="quality", set=override).judge(rows)
    assert (strict.drop.reason, usual.text) == ("curly_bracket", rows[1]["text"])


@pytest.mark.parametrize("blank", ["\n\n", "\n \n", "\n\n\n\n"])
def test_blank_lines_are_not_repeats(blank):
    assert fineweb(GOOD.replace("\n", blank)) == GOOD


def test_code_blocks_are_neither_edited_nor_counted():
    code = "```\n" + "if (x) {\n\n    javascript[1];\n}\n" * 40 + "```"
    sparing = {"quality.rule_set": "fineweb", "quality.spare_code_blocks": True}
    (document,) = Pipeline(only="quality", set=sparing).clean([f"{GOOD}\n\n{code}\n\n{prose(2)}"])
    assert document.text == f"{GOOD}\n{code}\n{prose(2)}"
    assert document.signals["words"] == len(f"{GOOD} {prose(2)}".split())
    assert fineweb(f"{GOOD}\n{code}").reason == "repeated_paragraphs"
    assert fineweb(f"{GOOD}\n```\nvar a = {{1}}", spare_code_blocks=True).reason == "curly_bracket"


def test_segments_keep_their_bounds():
    pipeline = Pipeline(only="quality", set={"quality.rule_set": "fineweb"})
    (document,) = pipeline.clean([Document([f"Menu\n{GOOD}", f"{prose(2)}[1]"])])
    assert document.segments == [GOOD, prose(2)]


@pytest.mark.parametrize(
    ("condition", "fields", "reason"),
    [
        ("likes >= 3", {"likes": 3}, None),
        ("likes >= 3", {"likes": "12"}, None),
        ("likes >= 3", {"likes": 2}, "field_condition"),
        ("likes >= 3", {"likes": "many"}, "field_condition"),
        ("likes >= 3", {}, "missing_field"),
        ("stats.nsfw == false", {"stats": {"nsfw": False}}, None),
        ("forum != ads", {"forum": "ads"}, "field_condition"),
        ("date >= 2020-01-01", {"date": "2021-05-06T00:00:00Z"}, None),
    ],
)
def test_conditions_on_input_fields(condition, fields, reason):
    assert getattr(outcome({"text": GOOD} | fields, "quality", require=condition), "reason", None) == reason


@pytest.mark.parametrize("text", ["", "\n\n", "。。。", "a\0b", "あ" * 20_000])
@pytest.mark.parametrize("only", [None, "quality"])
def test_odd_texts_get_a_named_drop(text, only):
    (result,) = Pipeline(only=only).judge([text])
    assert result.drop.reason not in ("", "error")


def top_ngram_characters(words, n):
    counts = Counter(" ".join(words[at : at + n]) for at in range(len(words) - n + 1))
    return next((len(ngram) * count for ngram, count in counts.most_common(1)), 0)


def repeated_ngram_characters(words, n):
    seen, characters, at = set(), 0, 0
    while at + n <= len(words):
        ngram = tuple(words[at : at + n])
        characters += len("".join(ngram)) * (ngram in seen)
        at += n if ngram in seen else 1
        seen.add(ngram)
    return characters


def repeats(items):
    return [item for at, item in enumerate(items) if item in items[:at]]


@given(st.lists(st.lists(st.sampled_from(["a", "bb", "ccc"]), max_size=14).map(" ".join), min_size=1, max_size=12))
def test_repetition_signals_equal_a_plain_reference(lines):
    text = "\n".join(lines)
    signals = QualityStage(QualitySettings()).judge(Document(text)).signals
    paragraphs = [paragraph.strip("\n") for paragraph in text.split("\n\n") if paragraph.strip()]
    expected = {f"top_{n}gram_share": top_ngram_characters(text.split(), n) for n in range(2, 5)}
    expected |= {f"repeated_{n}gram_share": repeated_ngram_characters(text.split(), n) for n in range(5, 11)}
    for name, items in (("line", list(filter(None, lines))), ("paragraph", paragraphs)):
        expected[f"repeated_{name}_char_share"] = len("".join(repeats(items)))
        assert signals[f"repeated_{name}_share"] == len(repeats(items)) / max(len(items), 1)
    assert {name: round(signals[name] * len(text)) for name in expected} == expected


@given(st.text(st.sampled_from("ab N1.,'’-/:[]{#…•\n\t。あ\U0001f600"), max_size=80))
def test_edits_only_remove_and_counts_equal_a_plain_reference(text):
    verdict = QualityStage(QualitySettings(**NO_LIMITS, remove_citations=False)).judge(Document(text))
    lines = [line.strip() for line in text.split("\n") if len(line.split()) >= 3]
    assert getattr(verdict, "segments", [""]) == ["\n".join(lines)]
    assert verdict.signals["characters"] == len("\n".join(lines))
    assert verdict.signals["curly_bracket_lines"] == sum("{" in line for line in lines)
    assert verdict.signals["short_line_share"] == sum(len(line) <= 30 for line in lines) / max(len(lines), 1)
