import copy
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sakin
from sakin import Pipeline
from tests.samples import EXAMPLES, column, dropped, kept, prose, write_jsonl

CALL = [{"id": "1", "type": "function", "function": {"name": "send", "arguments": '{"to":"someone@example.com"}'}}]
WITH_TOOLS = [
    {"role": "user", "content": [{"type": "text", "text": "Ｓｅｎｄ it"}, {"type": "image_url", "image_url": "a.png"}]},
    {"role": "assistant", "content": None, "tool_calls": CALL},
    {"role": "tool", "content": "", "tool_call_id": "1"},
    {"role": "assistant", "content": "Sent to someone@example.com.\n\nAnything else?"},
]
CLEANED = json.loads(
    json.dumps(WITH_TOOLS, ensure_ascii=False).replace("someone@example.com", "[EMAIL]").replace("Ｓｅｎｄ", "Send")
)


def chat(*texts):
    return [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]


def test_every_turn_is_cleaned_in_its_place_and_code_and_powers_are_spared(out):
    result = sakin.run(EXAMPLES / "sft", out, recipe="sft")
    messages, pair = kept(result)
    assert [(turn["role"], turn["content"]) for turn in messages["messages"]] == [
        ("system", "You answer briefly."),
        ("user", "How do I check a full-width digit? Reply to me at [EMAIL]."),
        ("assistant", 'Like this:\n```python\nassert "１".isdigit()\n```'),
    ]
    assert json.loads(pair["metadata"]) == {
        "prompt": "What is 10⁶ divided by 10³?",
        "response": "It is 10³, one thousand.",
    }
    assert column(pair["messages"], "role") == ["user", "assistant"]
    assert column(dropped(result), "reason") == ["exact_duplicate", "no_answer", "repeated_10grams"]


def test_tool_calls_and_parts_survive_both_formats_and_a_second_run(tmp_path, out):
    rows = [{"messages": WITH_TOOLS, "rating": 5}, {"instruction": "Add.", "input": "1, 2", "output": "3"}]
    first = sakin.run(write_jsonl(tmp_path / "chats.jsonl", rows), out, recipe="sft")
    second = sakin.run(first.location, out, snapshot="again", recipe="sft", format="jsonl")
    tools, pair = map(json.loads, next(Path(second.location).glob("kept/*")).read_text().splitlines())
    assert (tools["messages"], tools["metadata"]) == (CLEANED, {"rating": 5})
    assert (pair["messages"], pair["metadata"]) == (chat("Add.\n\n1, 2", "3"), rows[1])


def test_a_tool_calls_arguments_are_masked_as_json():
    arguments = {
        "password": "Tr0ub4dor&3",
        "card": 4532015112830366,
        "body": "Hi\nsomeone@example.com\n４１５-867-5301",
    }
    call = {"role": "assistant", "tool_calls": [{"function": {"arguments": json.dumps(arguments)}}]}
    (document,) = Pipeline("sft").clean([{"messages": [*chat("Pay."), call]}])
    masked = json.loads(document.metadata["messages"][1]["tool_calls"][0]["function"]["arguments"])
    assert masked == {"password": "[SECRET]", "card": "[CARD]", "body": "Hi\n[EMAIL]\n[PHONE]"}


def test_system_prompts_histories_numbers_and_parts_become_messages(tmp_path, out):
    rows = [{"system": name, "messages": chat("a", "b")} for name in ("Be brief.", "Be kind.")]
    rows += [{"question": "And 6*7?", "answer": 42, "history": [["6*6?", "36"]]}]
    rows += [{"contents": [{"role": role, "parts": [{"text": "ㅋㅋ ℝ"}]} for role in ("user", "model")]}]
    first = sakin.run(write_jsonl(tmp_path / "chats.jsonl", rows), out, recipe="sft")
    for result in (first, sakin.run(first.location, out, snapshot="again", recipe="sft")):
        assert [column(row["messages"], "content") for row in kept(result)] == [
            *(["Be brief.", "a", "b"], ["Be kind.", "a", "b"], ["6*6?", "36", "And 6*7?", "42"], ["ㅋㅋ ℝ"] * 2)
        ]


def test_sharegpt_is_read_from_parquet(tmp_path, out):
    turns = [{"from": "human", "value": "Call 415-555-2671?"}, {"from": "gpt", "value": "No."}]
    pq.write_table(pa.Table.from_pylist([{"conversations": turns}]), tmp_path / "chats.parquet")
    (row,) = kept(sakin.run(tmp_path / "chats.parquet", out, recipe="sft"))
    assert row["messages"] == [turn | {"extra": None} for turn in chat("Call [PHONE]?", "No.")]
    assert json.loads(row["metadata"])["conversations"][0] == {"from": "human", "value": "Call [PHONE]?"}


def test_in_memory_the_callers_record_is_left_alone():
    record = {"messages": copy.deepcopy(WITH_TOOLS)}
    (document,) = Pipeline("sft").clean([record])
    assert (document.metadata["messages"], record["messages"]) == (CLEANED, WITH_TOOLS)


def test_short_answers_and_near_copies_stay_and_so_do_chats_that_differ_only_in_structure():
    other_call = [*WITH_TOOLS[:1], {"role": "assistant", "content": None, "tool_calls": [{"id": "2"}]}, *WITH_TOOLS[2:]]
    chats = [chat("2+2?", "4"), chat(prose(1), "Yes."), chat(prose(1), "No."), WITH_TOOLS, other_call]
    chats += [chat("a\n\nb", "c"), chat("a", "b\n\nc"), chat("Show a <br> &amp; {x}", "<p>Lorem ipsum</p>")]
    chats += [chat(f"Fix the typos: {prose(2)}", prose(2), "Once more", prose(2), "Again", prose(2))]
    assert len(list(Pipeline("sft").clean({"messages": each} for each in chats))) == len(chats)


def test_what_is_no_chat_is_named(tmp_path, out):
    with pytest.raises(sakin.SakinError, match=r'line 1: no "messages" field \(found: dialog\)'):
        sakin.run(path := write_jsonl(tmp_path / "a.jsonl", [{"dialog": chat("a", "b")}]), out, recipe="sft")
    assert sakin.run(path, out, recipe="sft", text_field="dialog").ledger.kept == 1
    rows = [{"messages": chat("a", "b")}, {"messages": "a"}, {"messages": []}, {"prompt": "a"}, {"messages": chat("a")}]
    reasons = [each.drop.reason for each in list(Pipeline("sft").judge(rows))[1:]]
    assert reasons == ["no_text", "no_text", "no_text", "no_answer"]
