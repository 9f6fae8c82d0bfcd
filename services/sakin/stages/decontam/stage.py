"""The decontam stage: drops, cuts or flags the documents that hold a benchmark's item or a protected work."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
import orjson
from pydantic import BeforeValidator, Field, model_validator

from sakin.core.chat import has_given_its_turns
from sakin.core.document import SEGMENT_SEPARATOR, Document
from sakin.core.errors import RecipeError
from sakin.core.masking import is_json
from sakin.core.pipeline import PROTECTED
from sakin.core.stage import NAMES_FILES, ONE_OR_MANY, Settings, Stage, StageSettings
from sakin.core.verdict import Drop, Keep, Verdict
from sakin.stages.decontam.index import NgramIndex
from sakin.stages.decontam.items import read_items, texts_in
from sakin.stages.decontam.ngrams import Window
from sakin.stores.assets import checksum, fetch_asset
from sakin.stores.files import without_credentials
from sakin.stores.text_files import read_text
from sakin.text.sentences import without_sentences

SIGNAL, FIELD = "matched_ngrams", "contamination"

Length = Annotated[int, Field(ge=2, le=200)]


class Collection(Settings):
    path: Annotated[str, NAMES_FILES]
    name: str | None = None
    fields: Annotated[list[Annotated[str, BeforeValidator(str)]], ONE_OR_MANY] = Field(default=[])  # all

    def shown_name(self) -> str:
        address = without_credentials(self.path).rstrip("/")
        if self.name or address.startswith("hf://"):
            return self.name or "/".join(address.removeprefix("hf://").removeprefix("datasets/").split("/")[:2])
        return re.sub(r"\.\w+(?:\.(?:gz|bz2|zst))?\Z", "", PurePosixPath(address).name)


def _by_path(given: Any) -> Any:
    return {"path": given} if isinstance(given, str) else given


Collections = Annotated[list[Annotated[Collection, BeforeValidator(_by_path)]], ONE_OR_MANY]


class DecontamSettings(StageSettings):
    benchmarks: Collections = Field(default=[])
    protected_works: Collections = Field(default=[])
    action: Literal["drop", "cut", "flag"] = "drop"
    ngram: Length = 13
    ngram_characters: Length = 26
    shortest_item: Length = 6
    shortest_item_characters: Length = 10
    min_matches: Annotated[int, Field(ge=1)] = 1
    max_texts_per_ngram: Annotated[int, Field(ge=1)] = 5
    ignore: Annotated[list[str], ONE_OR_MANY, NAMES_FILES] = Field(default=[])

    @model_validator(mode="after")
    def _has_something_to_find(self) -> Self:
        if self.enabled and not (self.benchmarks or self.protected_works):
            raise ValueError("give benchmarks or protected_works, or the index would be empty")
        return self

    @property
    def bars_samples(self) -> bool:
        return self.enabled and bool(self.protected_works)


class _Origin(NamedTuple):
    reason: str
    name: str


class DecontamStage(Stage[DecontamSettings]):
    Settings = DecontamSettings
    signals = (SIGNAL,)

    def __init__(self, settings: DecontamSettings) -> None:
        super().__init__(settings)
        ngram = Window(settings.ngram, settings.ngram_characters)
        shortest = Window(*map(min, ngram, (settings.shortest_item, settings.shortest_item_characters)))
        self.index, assets = NgramIndex(ngram, shortest), {}
        self._origins: list[_Origin] = []
        ranges: list[tuple[str, Collection, range]] = []
        for key, reason in (("benchmarks", "contaminated"), ("protected_works", PROTECTED)):
            for number, collection in enumerate(getattr(settings, key)):
                path, first = fetch_asset(collection.path, setting := f"decontam.{key}"), len(self._origins)
                assets[f"{key}[{number}]"], name = checksum(path), collection.shown_name()
                for item in read_items(path, collection.fields, setting):
                    self.index.add(len(self._origins), item)
                    self._origins.append(_Origin(reason, f"{name}: {item.name}".removesuffix(": ")))
                ranges.append((setting, collection, range(first, len(self._origins))))
        ignored = [fetch_asset(address, "decontam.ignore") for address in settings.ignore]
        self.assets = assets | {f"ignore[{number}]": checksum(path) for number, path in enumerate(ignored)}
        findable = self.index.finish(
            settings.max_texts_per_ngram, (read_text(path, "decontam.ignore") for path in ignored)
        )
        self.notices = [
            notice
            for setting, collection, items in ranges
            if (notice := _shortfall(setting, collection, len(items), int(np.isin(items, findable).sum())))
        ]
        self.index.search("Loads the kernels.")

    def judge(self, document: Document) -> Verdict:
        # One text, since a question and its choices may be a chat's turns.
        asides = _asides(document)
        matches = self.index.search(SEGMENT_SEPARATOR.join([*document.segments, *asides]))
        signals, settings = {SIGNAL: float(len(matches))}, self.settings
        if len(matches) < settings.min_matches:
            return Keep(signals=signals)
        counts = Counter(self._origins[match.item] for match in matches)
        origin = max(counts, key=lambda each: (each.reason == PROTECTED, counts[each]))
        drop = Drop(origin.reason, len(matches), settings.min_matches - 1, origin.name, signals)
        if settings.action == "flag":
            return Keep(signals=signals, metadata={FIELD: origin.name})
        # A chat without its question would teach nonsense.
        if settings.action == "drop" or len(document.segments) > 1 or asides:
            return drop
        left = without_sentences(document.text, [match[1:] for match in matches])
        return Keep([left], signals, metadata={FIELD: origin.name}) if left.strip() else drop

    def bars_sample(self, document: Document) -> bool:
        matches = self.index.search(html.unescape(document.text))  # it may not have been normalised yet
        return any(self._origins[match.item].reason == PROTECTED for match in matches)


def _asides(document: Document) -> list[str]:
    """A chat's texts besides its turns: reasoning, tool calls, its other fields, and a tool's JSON once decoded."""
    if not has_given_its_turns(document.metadata):
        return []
    return list(_decoded_texts([document.metadata, [turn for turn in document.segments if is_json(turn)]]))


def _decoded_texts(value: Any) -> Iterator[str]:
    for text in filter(None, texts_in(value)):
        yield from _decoded_texts(orjson.loads(text)) if is_json(text) else [text]


def _shortfall(setting: str, collection: Collection, items: int, findable: int) -> str | None:
    path = without_credentials(collection.path)
    if not findable:
        cause = f"its {items} items are too short, or mere boilerplate" if items else "it has no items"
        raise RecipeError(f"{setting}: {path} gives an empty index: {cause}")
    lost = items - findable
    return (
        f"{lost} of the {items} items of {collection.shown_name()} are too short or too plain to look for."
        if lost
        else None
    )
