"""What the pii stage looks for, and what it does with each kind."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from sakin.core.languages import LanguageCode
from sakin.core.stage import ONE_OR_MANY, Share, StageSettings, from_its_folder
from sakin.stages.pii.replacements import Action

PatternKind = Literal["email", "phone", "ip", "card", "iban", "ssn", "my_number", "secret", "address"]
ModelKind = Literal["name", "address"]
Kind = Literal[PatternKind, ModelKind]


def _package_or_folder(model: Any) -> Any:
    return model if isinstance(model, str) and model.isidentifier() else from_its_folder(model)


SpacyModel = Annotated[str, BeforeValidator(_package_or_folder)]


class PiiSettings(StageSettings):
    kinds: Annotated[list[PatternKind], ONE_OR_MANY, Field(min_length=1)] = Field(
        default=list(get_args(PatternKind)[:-1])
    )
    secret_rules: Literal["credsweeper"] | None = None
    presidio: dict[LanguageCode, SpacyModel | None] = Field(default={})
    presidio_kinds: Annotated[list[ModelKind], ONE_OR_MANY] = Field(default=list(get_args(ModelKind)))
    name_probability: Share = 1.0
    seed: Annotated[int, Field(ge=0, lt=2**64)] = 0
    actions: dict[Kind, Action] = Field(default={})  # a marker, where none is given

    def models(self) -> dict[str, str]:
        return {language: model for language, model in self.presidio.items() if model}

    def addresses(self) -> Iterator[str]:
        return iter(self.models().values())
