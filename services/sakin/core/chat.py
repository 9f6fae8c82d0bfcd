"""Chats. Their turns go through the stages as segments, while the record around them waits in the metadata."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from sakin.core.document import Document
from sakin.core.override import as_label

MESSAGES = "messages"
SYSTEM, USER, ASSISTANT = "system", "user", "assistant"

_LISTS = (MESSAGES, "conversations", "conversation", "contents")
_PROMPTS, _RESPONSES = ("prompt", "instruction", "question", "input"), ("response", "completion", "output", "answer")
CHAT_FIELDS = (*_LISTS, *_PROMPTS)
_HISTORY = "history"
_ROLES = {"human": USER, "gpt": ASSISTANT, "model": ASSISTANT, "bot": ASSISTANT}

Fields = dict[str, Any]


class Slot(NamedTuple):
    """Where one text stands in a record."""

    holder: Any
    key: str | int


def _is_messages(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(message, dict) for message in value)


def _is_history(value: Any) -> bool:
    """Alpaca's: earlier questions, each with its answer."""
    return isinstance(value, list) and all(
        isinstance(pair, list) and [*map(type, pair)] == [str, str] for pair in value
    )


def chat_fields(record: Fields) -> dict[str, str]:
    """The fields that make up the chat, in order, each with the role of its text. Empty if it is no chat."""

    def first(names: tuple[str, ...], role: str) -> dict[str, str]:
        found = (name for name in names if isinstance(record.get(name), str) or _is_messages(record.get(name)))
        return next(({name: role} for name in found), {})

    system = first((SYSTEM, "system_prompt"), SYSTEM)
    if listed := next((name for name in _LISTS if _is_messages(record.get(name))), None):
        return system | {listed: USER}
    prompt, response = first(_PROMPTS, USER), first(_RESPONSES, ASSISTANT)
    if not (prompt and response):
        return {}
    history = {_HISTORY: USER} if _is_history(record.get(_HISTORY)) else {}
    return system | history | prompt | first(("input", "context"), USER) | response


def _content_key(message: Fields) -> str:
    return next((key for key in ("content", "value", "text", "parts") if key in message), "content")


def message_slots(message: Fields) -> list[Slot]:
    content = message.get(key := _content_key(message))
    if _is_messages(content):  # in parts, some of them images
        return [Slot(part, "text") for part in message[key] if isinstance(part.get("text"), str)]
    return [Slot(message, key)] if isinstance(content, str) else []


def slots(record: Fields) -> Iterator[Slot]:
    for name in chat_fields(record):
        if isinstance(record[name], str):
            yield Slot(record, name)
        elif name == _HISTORY:
            yield from (Slot(pair, side) for pair in record[name] for side in (0, 1))
        else:
            yield from (slot for message in record[name] for slot in message_slots(message))


def messages_of(record: Fields) -> list[Fields]:
    """The chat as messages with `role` and `content`, whatever its shape. Their other fields stay."""
    messages: list[Fields] = []
    for name, role in chat_fields(record).items():
        text = record[name]
        if name == _HISTORY:
            messages += [{"role": (USER, ASSISTANT)[side], "content": pair[side]} for pair in text for side in (0, 1)]
        elif not isinstance(text, str):
            turns = list(map(_as_message, text))
            messages = turns if messages[:1] == turns[:1] else messages + turns  # the system prompt may stand twice
        elif messages and messages[-1]["role"] == role and isinstance(messages[-1]["content"], str):
            messages[-1]["content"] += f"\n\n{text}" if text else ""
        elif text or role != SYSTEM:
            messages.append({"role": role, "content": text})
    return messages


def _as_message(given: Fields) -> Fields:
    content, role = _content_key(given), "role" if "role" in given else "from"
    rest = {key: value for key, value in given.items() if key not in (content, role) and value is not None}
    name = str(given.get(role) or "")
    return {"role": _ROLES.get(name, name), "content": given.get(content)} | rest


def has_given_its_turns(record: Fields) -> bool:
    """Whether the record was read as a chat, and does not merely carry a chat's fields."""
    places = list(slots(record)) if record else []
    return bool(places) and not any(holder[key] for holder, key in places)


def has_answer(record: Fields) -> bool:
    return any(
        message["role"].lower() not in (SYSTEM, USER, "tool", "developer")
        and (
            any(message.get(call) for call in ("tool_calls", "function_call"))
            or any(holder[key].strip() for holder, key in message_slots(message))
        )
        for message in messages_of(record)
    )


def pack_message(message: Fields) -> Fields:
    """For a column of one type: whatever is not a role or plain text goes into `extra`, as JSON."""
    content = message["content"]
    extra = {key: value for key, value in message.items() if key not in ("role", "content")}
    if not isinstance(content, str | None):
        extra["content"], content = content, "\n\n".join(holder[key] for holder, key in message_slots(message))
    return {"role": message["role"], "content": content, "extra": orjson.dumps(extra).decode() if extra else None}


def unpack_message(packed: Fields) -> Fields:
    message = {key: value for key, value in packed.items() if key != "extra"}
    return {**message, **orjson.loads(packed.get("extra") or "{}")}


def spell_out_numbers(record: Fields) -> None:
    """An answer may be 42."""
    for name in _RESPONSES:
        if isinstance(record.get(name), int | float):
            record[name] = as_label(record[name])


def take_turns(document: Document) -> None:
    """Moves the texts out of the record, which must be the document's own."""
    document.segments = []
    for holder, key in list(slots(document.metadata)):
        document.segments.append(holder[key])
        holder[key] = ""


def restore_turns(record: Fields, segments: list[str]) -> None:
    if places := list(slots(record)):
        for (holder, key), text in zip(places, segments, strict=True):
            holder[key] = text
