"""Each kind of scorer's settings."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from sakin.core.languages import Languages
from sakin.core.stage import NAMES_FILES, ONE_OR_MANY, Settings, from_its_folder

Positive = Annotated[int, Field(ge=1)]
Bucket = Literal["head", "middle", "tail"]


def _a_name(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise ValueError("a name is made of small letters, digits and underscores, since it names a column")
    return name


def _hub_or_folder(model: Any) -> Any:
    is_hub_name = isinstance(model, str) and re.fullmatch(r"\w[\w.-]*/[\w.-]+(?<!\.json)(?<!\.model)", model)
    return f"hf://{model}" if is_hub_name and not Path(from_its_folder(model)).exists() else model


Name = Annotated[str, AfterValidator(_a_name)]
HubModel = Annotated[str, NAMES_FILES, BeforeValidator(_hub_or_folder)]
Label = Annotated[str, BeforeValidator(lambda label: str(label) if isinstance(label, int) else label)]


class ScorerSettings(Settings):
    enabled: bool = True
    min: float | None = None
    max: float | None = None
    languages: Languages = Field(default=[])  # all

    @model_validator(mode="after")
    def _limits_leave_room(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max, so nothing would be kept")
        return self

    @property
    def has_limits(self) -> bool:
        return self.min is not None or self.max is not None


class ClassifierSettings(ScorerSettings):
    label: Annotated[list[Label], ONE_OR_MANY] = Field(default=[])  # whose probabilities make the score
    category: Name | None = None  # the field that gets the likeliest label


class FastTextSettings(ClassifierSettings):
    kind: Literal["fasttext"]
    model: Annotated[str, NAMES_FILES]
    split_words: bool = False
    max_characters: Positive = 100_000


class TransformerSettings(ClassifierSettings):
    kind: Literal["transformer"]
    model: HubModel
    max_tokens: Positive = 512
    batch_tokens: Positive | None = None  # by the device
    device: str = "auto"
    threads: Positive = 1


class PerplexitySettings(ScorerSettings):
    kind: Literal["perplexity"]
    # In these, {language} stands for each of `languages`.
    model: Annotated[str, NAMES_FILES]
    pieces: Annotated[str | None, NAMES_FILES] = None
    languages: Annotated[Languages, Field(min_length=1)]
    cutoffs: Annotated[str | None, NAMES_FILES] = None
    max_percentile: Annotated[float, Field(gt=0, le=100)] | None = None
    keep: Annotated[list[Bucket], ONE_OR_MANY] = Field(default=[])  # all

    @model_validator(mode="after")
    def _ranks_need_cutoffs(self) -> Self:
        if (self.keep or self.max_percentile) and not self.cutoffs:
            raise ValueError("keep and max_percentile need cutoffs, which `sakin train perplexity` writes")
        if len(self.languages) > 1 and "{language}" not in self.model:
            raise ValueError("for several languages, write {language} in the model's name")
        return self

    @property
    def has_limits(self) -> bool:
        return super().has_limits or bool(self.keep or self.max_percentile)


class JudgeSettings(ScorerSettings):
    kind: Literal["judge"]
    url: Annotated[str, NAMES_FILES, Field(pattern=r"^https?://")]  # up to and with /v1
    model: str
    rubric: str | None = None  # one for web text or for chats
    scale: tuple[int, int] = (0, 5)
    max_characters: Positive = 6000
    max_reply_tokens: Positive = 400
    requests_per_minute: Annotated[float, Field(gt=0)] = 600
    concurrency: Annotated[int, Field(ge=1, le=256)] = 8
    timeout_seconds: Annotated[float, Field(gt=0)] = 120


AnyScorer = FastTextSettings | TransformerSettings | PerplexitySettings | JudgeSettings
Scorers = dict[Name, Annotated[AnyScorer, Field(discriminator="kind")]]
