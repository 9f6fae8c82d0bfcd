import ipaddress
import json
import re

import pytest

import sakin
from sakin import Document, Pipeline, SakinError
from tests.samples import cli, dropped, kept, outcome, write_jsonl
from tests.servers import english_spacy_model

VALUES = {
    "email": "someone@example.jp",
    "phone": "+1 415-555-2671",
    "ip": "93.184.216.34",
    "card": "4532 0151 1283 0366",
    "iban": "DE89 3704 0044 0532 0130 00",
    "ssn": "536-90-4399",
}
TEXT = "First. " + ", ".join(VALUES.values()) + "! Last.\nNext line."


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("SAKIN_PII_KEY", "a secret for the tests")


def acted(text, action):
    return outcome(text, "pii", actions=dict.fromkeys(VALUES, action))


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ("remove", "First. , , , , , ! Last.\nNext line."),
        ("drop_sentence", "First. Last.\nNext line."),
        (
            "partial",
            "First. s***@***, +* ***-***-*671, 93.*.*.*, **** **** **** 0366, "
            "**** **** **** **** **30 00, ***-**-*399! Last.\nNext line.",
        ),
    ],
)
def test_plain_actions(action, expected):
    assert acted(TEXT, action) == expected


def test_a_sentence_ends_as_in_japanese_and_not_at_a_title_or_inside_a_value():
    assert acted("晴れです。連絡はtaro@example.jpまで。以上です。", "drop_sentence") == "晴れです。以上です。"
    assert (
        acted("Hello. Ask Dr. Roe on 415. 555. Or mail a.b@example.com now.\nBye.", "drop_sentence")
        == "Hello. Ask Dr. Roe on 415. 555.\nBye."
    )
    assert acted("hi all. mail me,\nplease, at a@example.com. see you.", "drop_sentence") == "hi all. see you."
    assert acted("Mail a@example.com", "drop_sentence").reason == "nothing_left"


def test_a_dropped_document_leaves_only_a_masked_sample(tmp_path, out):
    source = write_jsonl(tmp_path / "rows.jsonl", [TEXT, {"text": "Fine.", "note": VALUES["card"]}])
    result = sakin.run(source, out, only="pii", set={"pii.actions.card": "drop_document"})
    assert [(row["reason"], "[CARD], [IBAN]" in row["text"]) for row in dropped(result)] == [("has_card", True)]
    assert kept(result)[0]["metadata"] == '{"note":"[CARD]"}'


def test_a_hash_follows_the_value_and_the_key_but_not_the_spelling(monkeypatch):
    first, second, third = acted("A@Example.com ａ@example.com b@example.com", "hash").split()
    assert re.fullmatch(r"\[EMAIL:[0-9a-f]{16}\]", first)
    assert first == second != third
    monkeypatch.setenv("SAKIN_PII_KEY", "another secret for the tests")
    assert acted("a@example.com", "hash") != first
    monkeypatch.delenv("SAKIN_PII_KEY")
    with pytest.raises(SakinError, match=r"pii\.actions\.email: hash needs a secret .* SAKIN_PII_KEY"):
        acted("", "hash")


def test_encryption_is_undone_with_the_key_alone(monkeypatch):
    hidden = acted(TEXT, "encrypt")
    assert not any(value in hidden for value in VALUES.values())
    assert (acted(hidden, "marker"), cli("decrypt", input=hidden).stdout) == (hidden, TEXT)
    monkeypatch.setenv("SAKIN_PII_KEY", "another secret for the tests")
    assert "was not encrypted with this" in cli("decrypt", input=hidden).stderr


@pytest.mark.parametrize("action", ["hash", "encrypt", "fake"])
def test_a_second_run_leaves_the_first_ones_replacements_alone(action):
    actions = dict.fromkeys([*VALUES, "secret"], action)
    once = outcome(f"{TEXT} token: Jk3pn8XqL0vR7tYw2ZbN5mC9", "pii", actions=actions)
    assert outcome(once, "pii", actions=actions) == once


def test_an_action_for_a_kind_that_nothing_looks_for_is_refused():
    with pytest.raises(SakinError, match=r"pii\.actions\.name: nothing looks for it"):
        outcome("", "pii", actions={"name": "drop_document"})


def test_a_tools_json_turn_is_masked_as_json():
    turn = json.dumps({"password": "hunter2", "note": "電話090-1234-5678", "card": 4532015112830366})
    (document,) = Pipeline("sft").clean([{"prompt": turn, "response": "Done."}])
    assert json.loads(document.segments[0]) == {"password": "[SECRET]", "note": "電話[PHONE]", "card": "[CARD]"}


def test_made_up_values_are_consistent_and_from_reserved_ranges():
    email, phone, ip, card, iban, ssn = made_up = [acted(value, "fake") for value in VALUES.values()]
    assert acted(", ".join(VALUES.values()), "fake") == ", ".join(made_up)
    assert re.fullmatch(r"user\d+@example\.(com|org|net) \d{3}-555-01\d\d", f"{email} {phone}")
    assert (ipaddress.ip_address(ip).is_global, card[:4], iban[:4], ssn[:3]) == (False, "0000", "XX00", "000")


def test_a_snapshot_refuses_another_key_and_does_not_hold_its_own(tmp_path, out, monkeypatch):
    source, settings = write_jsonl(tmp_path / "rows.jsonl", [TEXT]), {"pii.actions.email": "hash"}
    sakin.run(source, out, only="pii", set=settings)
    assert not any(b"a secret for" in path.read_bytes() for path in out.rglob("*") if path.is_file())
    monkeypatch.setenv("SAKIN_PII_KEY", "another secret for the tests")
    with pytest.raises(SakinError, match=r"the checksum of pii\.key"):
        sakin.run(source, out, only="pii", set=settings)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("416 60 039 office\n781 1704 (mobile)", "[PHONE] office\n[PHONE] (mobile)"),
        ("Some 2 345 678 office workers bought 1 234 567 mobile phones.", None),
        ("Write to jo dot roe at example dot com.", "Write to [EMAIL]."),
        ("I worked at a dot com, and looked at example dot com. Firefox 52.9.0.1 is old.", None),
    ],
)
def test_labels_and_spoken_forms(text, expected):
    assert outcome(text, "pii") == (expected or text)


def test_presidio_masks_names_and_addresses_in_every_turn_and_field_but_not_towns_or_code():
    models = {"pii.presidio.en": english_spacy_model(), "pii.presidio.ja": "ja_ginza"}
    prompt = "Is Margaret Wilson's home at 1420 Maple Grove Road, Springfield, IL 62704? She loves Paris."
    response = 'Yes.\n```python\nprint("John Smith")\n```'
    rows = [{"prompt": prompt, "response": response, "author": "mwilson", "title": "A letter to Margaret Wilson"}]
    rows += [
        {
            "prompt": "担当は誰ですか。",
            "response": "山田太郎さんです。" + "よろしくお願いします。" * 1,
            "log": "あ" * 20_000,
        }
    ]
    rows += [{"prompt": "My name is Sarah Connor. What does 水 mean?", "response": "That is for 山田太郎さん to say."}]
    english, japanese, mixed = Pipeline("sft", set=models).clean(rows)
    assert english.segments == ["Is [NAME]'s home at [ADDRESS]? She loves Paris.", response]
    assert (english.metadata["author"], english.metadata["title"]) == ("[NAME]", "A letter to [NAME]")
    assert mixed.segments == ["My name is [NAME]. What does 水 mean?", "That is for [NAME]さん to say."]
    assert japanese.segments[1].startswith("[NAME]さんです。")


def test_names_are_masked_by_a_seeded_lot():
    names = [
        f"{given} {family}"
        for given in ("John", "Mary", "David", "Susan")
        for family in ("Smith", "Jones", "Brown", "Miller")
    ]

    def masked(**settings):
        overrides = {f"pii.{key}": value for key, value in settings.items()} | {
            "pii.presidio.en": english_spacy_model()
        }
        texts = Pipeline(set=overrides, only="pii").clean(f"Yesterday {name} said hello." for name in names)
        return ["[NAME]" in each.text for each in texts]

    assert all(masked())
    assert 3 < sum(masked(name_probability=0.5)) < 13
    assert masked(name_probability=0.5) == masked(name_probability=0.5) != masked(name_probability=0.5, seed=1)


def test_a_missing_model_is_an_error_and_sft_says_when_none_is_named():
    with pytest.raises(SakinError, match=r'pii\.presidio\.en: "en_core_web_huge" is neither'):
        Pipeline(set={"pii.presidio.en": "en_core_web_huge"})
    assert isinstance(next(Pipeline("sft").judge([{"prompt": "a", "response": "b"}])), Document)
    assert "Names are not masked" in sakin.core.pipeline.Pipeline(sakin.recipes.resolve.load_recipe("sft")).notices[0]
