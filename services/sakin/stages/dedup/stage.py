"""The dedup stage: gives each document its bands. The band index then decides who keeps them."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
import orjson
from pydantic import Field, model_validator
from xxhash import xxh3_64_intdigest

from sakin.core.document import Document
from sakin.core.stage import ONE_OR_MANY, BaseStage, StageSettings
from sakin.stages.dedup.minhash import best_banding, fill_bands, permutations
from sakin.text.characters import classify, lower_case
from sakin.text.code_shingles import code_shingles
from sakin.text.hashing import Hashes
from sakin.text.programming import language_of
from sakin.text.shingles import shingles, simplified_words

_MOST_PERMUTATIONS = 16_384
_DEFAULT_BANDS, _DEFAULT_ROWS, _DEFAULT_PERMUTATIONS = 14, 8, 128

Size = Annotated[int, Field(ge=1, le=_MOST_PERMUTATIONS)]


class DedupSettings(StageSettings):
    alternatives = (frozenset({"bands", "rows"}), frozenset({"threshold", "num_perm"}))

    near: bool = True
    exact_fields: Annotated[list[str], ONE_OR_MANY] = Field(default=[])
    tokens: Literal["words", "code"] = "words"
    fold_numbers: bool = True
    ngram: Annotated[int, Field(ge=1, le=100)] = 5
    seed: Annotated[int, Field(ge=0, lt=2**64)] = 1
    bands: Size = _DEFAULT_BANDS
    rows: Size = _DEFAULT_ROWS
    threshold: Annotated[float, Field(gt=0, lt=1)] | None = None
    num_perm: Size | None = None

    @model_validator(mode="after")
    def _one_way_to_band(self) -> Self:
        if self.threshold is None and self.num_perm is not None:
            raise ValueError("num_perm goes with threshold; without one, set bands and rows")
        if self.threshold is not None and (self.bands, self.rows) != (_DEFAULT_BANDS, _DEFAULT_ROWS):
            raise ValueError("give either bands and rows, or threshold with num_perm")
        if self.bands * self.rows > _MOST_PERMUTATIONS:
            raise ValueError(f"bands times rows may be at most {_MOST_PERMUTATIONS}")
        return self

    def banding(self) -> tuple[int, int]:
        if self.threshold is None:
            return self.bands, self.rows
        return best_banding(self.threshold, self.num_perm or _DEFAULT_PERMUTATIONS)


class DedupStage(BaseStage[DedupSettings]):
    Settings = DedupSettings

    def __init__(self, settings: DedupSettings) -> None:
        super().__init__(settings)
        bands, rows = settings.banding() if settings.near else (0, 0)
        self._permutations = permutations(bands * rows, settings.seed)
        # Near copies match only within one banding, and only band against the same band.
        banding = f"{settings.ngram}/{bands}/{rows}/"
        salts = [xxh3_64_intdigest(f"{banding}{band}".encode(), settings.seed) for band in range(bands)]
        self._salts = np.array(salts, np.uint64)
        self.bands([Document("Loads the kernels.", metadata={"path": path}) for path in ("a.md", "a.py")])

    def bands(self, documents: Sequence[Document]) -> Hashes:
        table = np.empty((len(documents), 1 + len(self._salts)), np.uint64)
        for row, document in zip(table, documents, strict=True):
            text = document.text
            whole = text.encode(errors="surrogatepass")
            if self.settings.exact_fields:
                fields = [document.field(name) for name in self.settings.exact_fields]
                whole += orjson.dumps(fields, default=str, option=orjson.OPT_SORT_KEYS)
            row[0] = xxh3_64_intdigest(whole)
            if self.settings.near:
                fill_bands(row, self._shingles(text, document), *self._permutations, self._salts)
        return table

    def _shingles(self, text: str, document: Document) -> Hashes:
        settings, (chars, kinds) = self.settings, classify(text)
        if settings.tokens == "code" and (syntax := language_of(document.metadata.get("path")).syntax):
            return code_shingles(chars, kinds, syntax, settings.ngram)
        return shingles(simplified_words(lower_case(chars), kinds, settings.fold_numbers), settings.ngram)
