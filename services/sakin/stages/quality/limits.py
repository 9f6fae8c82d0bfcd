"""What every set of quality rules has: limits as settings, and conditions on input fields."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, TypeVar

from pydantic import AfterValidator, Field

from sakin.core.document import Document
from sakin.core.rule import first_broken, rules_from
from sakin.core.stage import ONE_OR_MANY, Stage, StageSettings
from sakin.core.verdict import Drop
from sakin.stages.quality.conditions import Condition, check_condition

Ratio = Annotated[float, Field(ge=0)]
Phrases = Annotated[list[Annotated[str, Field(min_length=2)]], ONE_OR_MANY]


class Limits(StageSettings):
    """`min_x` and `max_x` bound the signal `x`; null turns a limit off."""

    # Each limit's reason, in the order in which they are tried.
    reasons: ClassVar[Mapping[str, str]]

    spare_code_blocks: bool = False
    require: Annotated[list[Annotated[str, AfterValidator(check_condition)]], ONE_OR_MANY] = Field(default=[])


L = TypeVar("L", bound=Limits)


class RuleSet(Stage[L]):
    version = 2

    def __init__(self, settings: L) -> None:
        super().__init__(settings)
        self.rules = rules_from(settings, settings.reasons)
        self._conditions = [Condition(written) for written in settings.require]

    def objection(self, document: Document, signals: Mapping[str, float]) -> Drop | None:
        if drop := first_broken(self.rules, signals):
            return drop
        for condition in self._conditions:
            if drop := condition.failure(document):
                drop.signals = signals
                return drop
        return None
