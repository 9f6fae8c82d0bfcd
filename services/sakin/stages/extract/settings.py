"""The choice of extractor, and the limits on a page."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sakin.core.stage import NAMES_FILES, ONE_OR_MANY, StageSettings

License = Literal["cc0", "pdm", "by", "by-sa", "by-nd", "by-nc", "by-nc-sa", "by-nc-nd"]


class ExtractSettings(StageSettings):
    extractor: Literal["sakin", "resiliparse", "trafilatura", "justext"] = "sakin"
    format: Literal["text", "markdown"] = "text"  # resiliparse and jusText write text either way
    favor: Literal["precision", "balanced", "recall"] = "balanced"
    comments: bool = False
    mark_code: bool = True
    model: Annotated[str | None, NAMES_FILES] = None  # sakin's; by default the bundled one
    stoplist: str = "English"  # jusText's
    honor_opt_outs: bool = True
    licenses: Annotated[list[License], ONE_OR_MANY] = Field(default=[])  # none means any page
    max_tags: Annotated[int, Field(ge=1, le=10**8)] = 200_000
    max_depth: Annotated[int, Field(ge=1)] = 1000

    @model_validator(mode="after")
    def _the_extractor_has_them(self) -> Self:
        if self.extractor in ("resiliparse", "justext") and self.favor != "balanced":
            raise ValueError(f"{self.extractor} has no favor to choose; sakin and trafilatura do")
        return self
