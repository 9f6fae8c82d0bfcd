"""The stage contract: typed settings, and a function from documents to verdicts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Annotated, Any, ClassVar, Generic, Protocol, TypeVar, runtime_checkable

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from sakin.core.document import Document
from sakin.core.verdict import Drop, Verdict


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


ONE_OR_MANY = BeforeValidator(_as_list)
# Marks a setting that names files: in a recipe file, its relative paths start from that file's folder.
NAMES_FILES = object()

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0)]


class StageSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    enabled: bool = True


S = TypeVar("S", bound=StageSettings)


@runtime_checkable
class LanguageScreen(Protocol):
    """Lets a costly stage ask early whether a document is sure to be dropped for its language."""

    def screen(self, declared: str, preview: Callable[[], str]) -> Drop | None: ...


class BaseStage(Generic[S]):
    """What a recipe and a manifest need to know about any stage."""

    Settings: ClassVar[type[StageSettings]] = StageSettings
    # Raise it when the same settings would give other verdicts.
    version: ClassVar[int] = 1

    signals: Sequence[str] = ()  # each gets a column in the output
    libraries: Sequence[str] = ()  # distributions whose versions go into the manifest
    assets: Mapping[str, str] = MappingProxyType({})  # checksums of models and lists, by setting
    notices: Sequence[str] = ()  # told to the user at start
    language_screen: LanguageScreen | None = None  # set by the pipeline

    def __init__(self, settings: S) -> None:
        self.settings = settings

    @classmethod
    def variant(cls, settings: Mapping[str, Any]) -> "type[BaseStage[Any]]":
        """Where one setting chooses between stages that have different settings."""
        return cls


class Stage(BaseStage[S], ABC):
    """Judges documents without changing them and without remembering them."""

    @abstractmethod
    def judge(self, document: Document) -> Verdict: ...

    def process(self, documents: Sequence[Document]) -> list[Verdict]:
        """One verdict a document. Override it where a whole batch is cheaper."""
        return [self.judge(document) for document in documents]


@runtime_checkable
class Masker(Protocol):
    """The stage that every published string passes through."""

    def mask(self, text: str) -> str: ...

    def mask_url(self, url: str) -> str: ...

    def mask_field(self, name: str, value: str) -> str: ...


@runtime_checkable
class Bander(Protocol):
    """The stage that gives each document its keys in the band index."""

    def bands(self, documents: Sequence[Document]) -> NDArray[np.uint64]:
        """A row a document: the hash of its whole text, then its LSH bands."""
