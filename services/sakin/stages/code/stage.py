"""The code stage: mends a file's byte order mark and line ends, and drops what should not be trained on."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from sakin.core.document import Document
from sakin.core.extras import require_extra
from sakin.core.pipeline import OPTED_OUT
from sakin.core.rule import first_broken, rules_from
from sakin.core.stage import NAMES_FILES, ONE_OR_MANY, Share, Stage, StageSettings
from sakin.core.verdict import Drop, Keep, Verdict
from sakin.stages.code.file_kinds import kind_by_path, says_it_is_generated
from sakin.stages.code.permissions import PERMISSIVE, AllowList, OptOuts
from sakin.stores.assets import checksum, fetch_asset
from sakin.text import programming
from sakin.text.characters import LETTER, SPACE, classify
from sakin.text.licenses import license_of
from sakin.text.lines import line_spans

_REASONS = {"max_long_line_share": "minified", "min_code_letter_share": "mostly_data"}
_HEAD = 2500

Names = Annotated[list[str], ONE_OR_MANY]


class CodeSettings(StageSettings):
    licenses: Names = Field(default=PERMISSIVE)  # none means any
    keep_unlicensed: bool = False
    opt_out: Annotated[Names, NAMES_FILES] = Field(default=[])
    drop: Annotated[list[Literal["vendored", "dependency_file", "generated", "data_file"]], ONE_OR_MANY] = Field(
        default=["vendored", "dependency_file", "generated", "data_file"]
    )
    long_line_length: Annotated[int, Field(ge=1)] = 200
    max_long_line_share: Share | None = 0.5
    min_code_letter_share: Share | None = 0.25


class CodeStage(Stage[CodeSettings]):
    Settings = CodeSettings
    signals = ("code_lines", "long_line_share", "code_letter_share")

    def __init__(self, settings: CodeSettings) -> None:
        super().__init__(settings)
        require_extra("code", "the code stage", "license_expression")
        lists = [fetch_asset(address, "code.opt_out") for address in settings.opt_out]
        self._opt_outs, self._allowed = OptOuts(lists), AllowList(settings.licenses)
        self.rules = rules_from(settings, _REASONS)
        self._dropped_kinds = {*settings.drop, *(["minified"] if settings.max_long_line_share is not None else [])}
        self.assets = {f"opt_out[{number}]": checksum(path) for number, path in enumerate(lists)}
        self._measure("Loads the kernels.", is_prose=False)

    def judge(self, document: Document) -> Verdict:
        repository, path = (str(document.metadata.get(name) or "") for name in ("repo", "path"))
        if repository and self._opt_outs.covers(repository):
            return Drop(OPTED_OUT, detail=repository)
        text = document.text.removeprefix("\ufeff").replace("\r\n", "\n")
        language = programming.language_of(path)
        if "\0" in text:
            return Drop("binary")
        if (kind := kind_by_path(path.replace("\\", "/"))) and kind[0] in self._dropped_kinds:
            return Drop(kind[0], detail=kind[1])
        if not text.strip():
            return Drop("no_text", 0, 1)
        if language.name == programming.DATA and "data_file" in self._dropped_kinds:
            return Drop("data_file")
        if "generated" in self._dropped_kinds and says_it_is_generated(text):
            return Drop("generated", detail="its header says so")
        is_prose = language.name == programming.PROSE
        signals = self._measure(text, is_prose=is_prose)
        if drop := first_broken(self.rules, signals):
            return drop
        # Prose talks about licences without being under them, unless it has a tag.
        in_head = license_of(text[:_HEAD]) if not is_prose or "SPDX-License-Identifier" in text[:_HEAD] else None
        license = in_head or str(document.metadata.get("license") or "")
        if not license and self.settings.licenses and not self.settings.keep_unlicensed:
            return Drop("no_license", signals=signals)
        if license and self.settings.licenses and not self._allowed.allows(license):
            return Drop("license_not_allowed", detail=license, signals=signals)
        found = {"programming_language": language.name} | ({"file_license": license} if license else {})
        return Keep([text], signals, metadata=found)

    def _measure(self, text: str, *, is_prose: bool) -> dict[str, float]:
        """In prose a line is a paragraph, so none is long."""
        chars, kinds = classify(text)
        starts, ends = line_spans(chars, kinds)
        lengths, visible = ends - starts, np.count_nonzero(kinds & SPACE == 0) or 1
        long = 0 if is_prose else lengths[lengths > self.settings.long_line_length].sum() / (lengths.sum() or 1)
        values = (len(lengths), long, np.count_nonzero(kinds & LETTER) / visible)
        return dict(zip(self.signals, map(float, values), strict=True))
