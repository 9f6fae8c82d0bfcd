"""Conditions on a document's input fields, such as `likes >= 3`."""

import operator
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import yaml

from sakin.core.document import Document
from sakin.core.verdict import Drop

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
}
_FORM = re.compile(rf"\s*([^<>=!]+?)\s*({'|'.join(_OPERATORS)})\s*([^<>=\s].*)")


class Condition:
    def __init__(self, written: str) -> None:
        match = _FORM.fullmatch(written)
        if not match:
            raise ValueError(f"write a condition as FIELD OPERATOR VALUE, with one of {' '.join(_OPERATORS)}")
        self._written, self._field, self._holds = written, match[1], _OPERATORS[match[2]]
        self._wanted: Any = match[3].strip()
        with suppress(yaml.YAMLError):
            value = yaml.safe_load(match[3])
            if isinstance(value, str | int | float):  # a date stays text, as it is in the documents
                self._wanted = value

    def failure(self, document: Document) -> Drop | None:
        found = document.field(self._field)
        if found is None:
            return Drop("missing_field", detail=self._written)
        try:
            if isinstance(self._wanted, str):
                return None if self._holds(str(found), self._wanted) else self._drop()
            number = float(yaml.safe_load(found) if found in ("true", "false") else found)
        except (TypeError, ValueError):
            return self._drop()
        return None if self._holds(number, self._wanted) else self._drop(number, self._wanted)

    def _drop(self, value: float = 1, limit: float = 0) -> Drop:
        return Drop("field_condition", value, float(limit), detail=self._written)


def check_condition(written: str) -> str:
    Condition(written)
    return written
