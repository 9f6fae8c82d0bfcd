"""The choice of extractor, and the limits on a page."""

from typing import Annotated, Literal

from pydantic import Field

from sakin.core.stage import StageSettings


class ExtractSettings(StageSettings):
    extractor: Literal["resiliparse", "trafilatura", "justext"] = "resiliparse"
    mark_code: bool = True
    comments: bool = True  # resiliparse and trafilatura
    favor_precision: bool = False  # trafilatura
    stoplist: str = "English"  # jusText
    max_tags: Annotated[int, Field(ge=1)] = 100_000
    max_depth: Annotated[int, Field(ge=1)] = 1000
