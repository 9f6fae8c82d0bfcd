"""The stage contract: typed settings, and a function from documents to verdicts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Annotated, Any, ClassVar, Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from sakin.core.document import Document
from sakin.core.errors import suggest
from sakin.core.rule import Rule
from sakin.core.verdict import Drop, Verdict


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


class Written(str):
    """Text from a recipe file, which knows that file's folder."""

    folder: Path


def from_its_folder(value: Any) -> Any:
    if isinstance(value, list):
        return [from_its_folder(item) for item in value]
    return str(value.folder / Path(value).expanduser()) if isinstance(value, Written) and "://" not in value else value


ONE_OR_MANY = BeforeValidator(as_list)
# Marks a setting that names files: in a recipe file, its relative paths start from that file's folder.
NAMES_FILES = BeforeValidator(from_its_folder)

NO_BAND = np.uint64(0)

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0)]


class UnknownSetting(ValueError):
    def __init__(self, key: str, known: Iterable[str]) -> None:
        super().__init__(f"there is no setting {key}")
        self.key, self._known = key, list(known)

    def message(self, section: str) -> str:
        prefix = section and f"{section}."
        return f"there is no setting {prefix}{self.key}; {suggest(prefix + self.key, map(prefix.__add__, self._known))}"


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown(cls, values: Any) -> Any:
        if isinstance(values, Mapping) and (unknown := values.keys() - cls.model_fields.keys()):
            raise UnknownSetting(min(map(str, unknown)), cls.model_fields)
        return values

    def addresses(self) -> Iterator[str]:
        """The files and servers that these settings name, at any depth."""
        for name, field in type(self).model_fields.items():
            value = getattr(self, name)
            for item in value.values() if isinstance(value, Mapping) else as_list(value):
                if isinstance(item, Settings):
                    yield from item.addresses()
                elif NAMES_FILES in field.metadata:
                    yield item


class StageSettings(Settings):
    # Groups of settings that exclude each other. An override that gives one group drops the others.
    alternatives: ClassVar[Sequence[frozenset[str]]] = ()

    enabled: bool = True

    @property
    def sends_text_out(self) -> bool:
        return False

    @property
    def bars_samples(self) -> bool:
        return False


S = TypeVar("S", bound=StageSettings)


class Masker(Protocol):
    """The stage that every published string passes through."""

    def mask(self, text: str) -> str: ...

    def mask_url(self, url: str) -> str: ...

    def mask_field(self, name: str, value: str) -> str: ...


class _NoMasker:
    """Stands in where the user has turned the pii stage off."""

    def mask(self, text: str) -> str:
        return text

    def mask_url(self, url: str) -> str:
        return url

    def mask_field(self, name: str, value: str) -> str:
        return value


NO_MASKER: Masker = _NoMasker()

MaskerFor = Callable[[Document], Masker]


class LanguageScreen(Protocol):
    """Lets a costly stage ask early whether a document is sure to be dropped for its language."""

    def screen(self, document: Document, declared: str, preview: Callable[[], str]) -> Drop | None: ...


class BaseStage(Generic[S]):
    """What a recipe and a manifest need to know about any stage."""

    Settings: ClassVar[type[StageSettings]] = StageSettings
    # Raise it when the same settings would give other verdicts.
    version: ClassVar[int] = 1

    signals: Sequence[str] = ()  # each gets a column in the output
    labels: Sequence[str] = ()  # likewise, for values that are names and not numbers
    rules: Sequence[Rule] = ()  # its limits on signals, for the report and `sakin explain`
    libraries: Sequence[str] = ()  # distributions whose versions go into the manifest
    assets: Mapping[str, str] = MappingProxyType({})  # checksums of models and lists, by setting
    notices: Sequence[str] = ()  # told to the user at start
    language_screen: LanguageScreen | None = None  # set by the pipeline
    masker_for: MaskerFor = staticmethod(lambda document: NO_MASKER)  # likewise, where the settings send text out

    def __init__(self, settings: S) -> None:
        self.settings = settings

    @classmethod
    def variant(cls, settings: Mapping[str, Any]) -> "type[BaseStage[Any]]":
        """Where one setting chooses between stages that have different settings."""
        return cls

    def bars_sample(self, document: Document) -> bool:
        """Whether a dropped document's text may not be published. Asked only where the settings bar samples."""
        return False


class Stage(BaseStage[S], ABC):
    """Judges documents without changing them and without remembering them."""

    @abstractmethod
    def judge(self, document: Document) -> Verdict: ...

    def process(self, documents: Sequence[Document]) -> list[Verdict]:
        """One verdict a document. Override it where a whole batch is cheaper."""
        return [self.judge(document) for document in documents]


class Bander(Protocol):
    """The stage that gives each document its keys in the band index."""

    def bands(self, documents: Sequence[Document]) -> NDArray[np.uint64]:
        """A row a document: the hash of its whole text, then its LSH bands."""
