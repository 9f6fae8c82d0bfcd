"""A build's spec: its inputs, passes, mix and output."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from sakin.core.errors import RecipeError, suggest
from sakin.core.languages import LanguageCode
from sakin.core.override import merged
from sakin.core.stage import NAMES_FILES, ONE_OR_MANY, Count, Settings, Share
from sakin.recipes.layers import Assignments, Layer, assignment_layers, read_settings
from sakin.recipes.validation import validate
from sakin.scorers.settings import HubModel, Positive
from sakin.stages.decontam.stage import Collections
from sakin.stages.dedup.stage import DedupSettings
from sakin.stages.pii.settings import SpacyModel

TOKENS_A_PARAMETER = 20
SOURCE, CLUSTER_SIZE = "source", "cluster_size"
CUTTING_PASSES = ("paragraphs", "sentences", "substrings")
NOT_IN_THE_RESULT = {"ray", "work", "memory_mb"}

_MULTIPLES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9, "t": 10**12}


def _with_suffix(value: Any) -> Any:
    """300B, 2.5M or 1e9, which YAML reads as text."""
    found = isinstance(value, str) and re.fullmatch(r"(\d[\d_]*(?:\.\d+)?(?:e\+?\d+)?) ?([kmbgt]?)", value.lower())
    return round(float(found[1]) * _MULTIPLES[found[2]]) if found else value


def _plain_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError("a name is made of letters, digits, dots and hyphens")
    return name


def _shorthand(key: str) -> BeforeValidator:
    return BeforeValidator(lambda given: given if isinstance(given, dict | Settings | None) else {key: given})


Amount = Annotated[int, BeforeValidator(_with_suffix), Field(ge=0)]
Name = Annotated[str, AfterValidator(_plain_name)]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Input(Settings):
    path: Annotated[list[str], ONE_OR_MANY, NAMES_FILES] = Field(default=[])
    tokens: Amount | None = None  # in place of a path, for a plan
    text_field: str = "text"
    id_field: str = "id"
    mask: bool = True  # unless it is a snapshot that was masked

    @model_validator(mode="after")
    def _path_or_size(self) -> Self:
        if bool(self.path) == (self.tokens is not None):
            raise ValueError("give a path, or for --plan a number of tokens")
        return self


class Pass(Settings):
    inputs: Annotated[list[str], ONE_OR_MANY] = Field(default=[])  # all


class BySignal(Pass):
    signal: str
    best: Literal["highest", "lowest"] = "highest"
    within: Annotated[list[str], ONE_OR_MANY] | None = None  # the fields that make the groups; by default the language

    @property
    def grouped_by(self) -> list[str]:
        return ["language"] if self.within is None else self.within


class Selection(BySignal):
    min: float | None = None
    max: float | None = None
    top_share: Share | None = None  # of each group's documents

    @model_validator(mode="after")
    def _selects(self) -> Self:
        if (self.min, self.max, self.top_share) == (None, None, None):
            raise ValueError("give min, max or top_share")
        return self


class Upsampling(BySignal):
    # Points of a value and its number of copies, joined by straight lines. Two points at one value make a step.
    curve: Annotated[list[tuple[float, Annotated[float, Field(ge=0, le=1000)]]], Field(min_length=1)]
    over: Literal["percentile", "value"] = "percentile"

    @model_validator(mode="after")
    def _curve_is_in_order(self) -> Self:
        points = [point for point, _ in self.curve]
        if points != sorted(points):
            raise ValueError("the curve's points must be in rising order")
        if self.over == "value" and self.within is not None:
            raise ValueError("within ranks documents, and over: value uses no ranks; give only one of them")
        if self.over == "percentile" and not (points[0] >= 0 and 1 < points[-1] <= 100):
            raise ValueError("percentiles go from 0 to 100; for a curve over the signal itself, set over: value")
        return self


class Duplicates(Pass):
    method: Literal["minhash", "simhash", "exact"] = "minhash"
    minhash: DedupSettings = DedupSettings()
    radius: Annotated[int, Field(ge=0, le=10)] = 3


class Semantic(Pass):
    model: HubModel = "hf://sentence-transformers/all-MiniLM-L6-v2"
    max_tokens: Positive = 256
    threshold: Share | None = 0.9
    cluster_size: Positive = 2000
    benchmarks: Collections = Field(default=[])
    benchmark_threshold: Share = 0.8


class Repeats(Pass):
    min_characters: Count = 50
    min_characters_left: Positive = 50


class Sentences(Repeats):
    in_a_row: Positive = 1


class Substrings(Pass):
    min_tokens: Annotated[int, Field(ge=2, le=10_000)] = 50
    min_characters_left: Positive = 50


class Anonymity(Pass):
    k: Annotated[int, Field(ge=2)] = 5
    presidio: Annotated[dict[LanguageCode, SpacyModel], Field(min_length=1)] = Field(default={"en": "en_core_web_sm"})
    max_distance: Count = 200


class Passes(Settings):
    """In the order in which they run."""

    select: Annotated[list[Selection], ONE_OR_MANY] = Field(default=[])
    dedup: Duplicates | None = None
    semantic: Semantic | None = None
    paragraphs: Repeats | None = None
    sentences: Sentences | None = None
    substrings: Substrings | None = None
    anonymity: Anonymity | None = None
    upsample: Upsampling | None = None

    @model_validator(mode="before")
    @classmethod
    def _named_is_on(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: {} if each is None or each is True else each for name, each in given.items() if each is not False}


class Tokenizer(Settings):
    model: HubModel
    eos: str | None = None  # the tokenizer's own
    bos: bool | str = False


class Quota(Settings):
    """A share of the budget up to 1, and tokens above that."""

    min: Annotated[Weight, BeforeValidator(_with_suffix)] = 0
    max: Annotated[Weight | None, BeforeValidator(_with_suffix)] = None


def _exactly(given: Any) -> Any:
    return given if isinstance(given, dict | Quota) else {"min": given, "max": given}


class Blend(Settings):
    weights: dict[str, Weight] | None = None
    alpha: Weight | None = None
    quotas: dict[str, Annotated[Quota, BeforeValidator(_exactly)]] | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.weights is not None and self.alpha is not None:
            raise ValueError("give weights or alpha, not both")
        return self


class Phase(Blend):
    name: Name
    share: Annotated[float, Field(gt=0, le=1)]


class Order(Settings):
    by: str  # shuffle, input, similarity, or a signal
    descending: bool = False

    @property
    def signal(self) -> str | None:
        return None if self.by in ("shuffle", "input", "similarity") else self.by


class Mix(Blend):
    by: str = SOURCE
    tokens: Amount | None = None
    parameters: Amount | None = None
    max_epochs: Annotated[float, Field(gt=0, le=1000)] = 4
    excess: Literal["spread", "refuse"] = "spread"
    phases: list[Phase] = Field(default=[])

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if self.tokens is not None and self.parameters is not None:
            raise ValueError("give tokens or parameters, not both")
        if 0 in (self.tokens, self.parameters):
            raise ValueError("a budget of 0 leaves nothing to build")
        if self.phases and abs((total := sum(phase.share for phase in self.phases)) - 1) > 1e-6:
            raise ValueError(f"the phases' shares add up to {total:g}, not 1")
        if len({phase.name for phase in self.phases}) < len(self.phases):
            raise ValueError("two phases have one name")
        return self


class Output(Settings):
    format: Literal["megatron", "npy", "parquet", "jsonl"] = "parquet"
    shard_size: Annotated[Amount, Field(ge=1)] = 250_000_000  # tokens; without a tokenizer, bytes of text


class Spec(Settings):
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    inputs: Annotated[dict[Name, Annotated[Input, _shorthand("path")]], Field(min_length=1)]  # by priority
    passes: Passes = Passes()
    tokenizer: Annotated[Tokenizer | None, _shorthand("model")] = None
    holdout: Amount | dict[str, Amount] = 0  # tokens of each input
    mix: Mix | None = None
    order: Annotated[Order | None, _shorthand("by")] = None
    output: Output = Output()
    ray: str | None = None
    work: Annotated[str | None, NAMES_FILES] = None
    memory_mb: Annotated[int, Field(ge=128)] = 256  # for each worker's sorts and joins, which spill beyond it

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        planned_only = all(each.tokens is not None for each in self.inputs.values())
        needs = {"mix": self.mix, "holdout": self.holdout, "output.format": self.output.format in ("megatron", "npy")}
        if not (self.tokenizer or planned_only) and (needing := [name for name, given in needs.items() if given]):
            raise ValueError(f"{needing[0]} needs a tokenizer")
        if self.ordering.by == "similarity" and not self.passes.semantic:
            raise ValueError("an order by similarity needs passes.semantic, perhaps with threshold: null")
        passes = [*self.passes.select, *(each for _, each in self.passes if isinstance(each, Pass))]
        named = [*(name for each in passes for name in each.inputs), *self.holdout_tokens()]
        if unknown := [name for name in named if name not in self.inputs]:
            raise ValueError(f'there is no input "{unknown[0]}"; {suggest(unknown[0], self.inputs)}')
        return self

    @property
    def ordering(self) -> Order:
        return self.order or Order(by="shuffle" if self.tokenizer else "input")

    def holdout_tokens(self) -> dict[str, int]:
        return self.holdout if isinstance(self.holdout, dict) else dict.fromkeys(self.inputs, self.holdout)

    def signals(self) -> list[str]:
        users = (*self.passes.select, self.ordering, self.passes.upsample)
        return list(dict.fromkeys(each.signal for each in users if each and each.signal))


def load_spec(path: Path, assignments: Assignments = ()) -> Spec:
    if not path.is_file():
        raise RecipeError(f"{path}: there is no such spec file")
    layers = [Layer(str(path), read_settings(path)), *assignment_layers(assignments)]
    given: dict[str, Any] = {}
    for layer in layers:
        given = merged(given, layer.sections)
    return validate([], Spec, given, layers)
