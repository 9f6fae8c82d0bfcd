"""The url stage: drops a document by its address alone."""

import re
from typing import Annotated
from urllib.parse import unquote

from pydantic import Field

from sakin.core.document import Document
from sakin.core.stage import NAMES_FILES, ONE_OR_MANY, Stage, StageSettings
from sakin.core.verdict import Drop, Keep, Verdict
from sakin.stores.url_list import LONGEST_URL, covering_entries, load_lists

_NOT_IN_WORD = re.compile(r"[\W_]+")

Names = Annotated[list[Annotated[str, Field(pattern=r"[^\W_]")]], ONE_OR_MANY]


class UrlSettings(StageSettings):
    block_lists: Annotated[list[str], ONE_OR_MANY, NAMES_FILES] = Field(default=[])
    allow_lists: Annotated[list[str], ONE_OR_MANY, NAMES_FILES] = Field(default=[])
    categories: Names = Field(default=[])  # of the block lists; none means all
    hard_words: Names = Field(default=[])
    soft_words: Names = Field(default=[])
    max_soft_words: Annotated[int, Field(ge=0)] = 1
    banned_substrings: Names = Field(default=[])


def _squeeze(text: str) -> str:
    return _NOT_IN_WORD.sub("", text.lower())


class UrlStage(Stage[UrlSettings]):
    Settings = UrlSettings

    def __init__(self, settings: UrlSettings) -> None:
        super().__init__(settings)
        self._blocked = load_lists(settings.block_lists, settings.categories, "url", "block_lists")
        self._allowed = load_lists(settings.allow_lists, (), "url", "allow_lists")
        self._hard_words = frozenset(map(_squeeze, settings.hard_words))
        self._soft_words = frozenset(map(_squeeze, settings.soft_words))
        self._substrings = [_squeeze(substring) for substring in settings.banned_substrings]
        self._has_word_rules = bool(self._hard_words or self._soft_words or self._substrings)
        self.assets = {
            f"{setting}[{number}]": url_list.checksum
            for setting, lists in (("block_lists", self._blocked), ("allow_lists", self._allowed))
            for number, url_list in enumerate(lists)
        }
        if not self._blocked:
            self.notices = ("No block list is set, so no site is blocked. Add one with --set url.block_lists=PATH.",)

    def judge(self, document: Document) -> Verdict:
        if not document.url or not (self._blocked or self._has_word_rules):
            return Keep()
        url = document.url[:LONGEST_URL]
        entries = covering_entries(url)
        if any(allowed.first_listed(entries) for allowed in self._allowed):
            return Keep()
        for blocked in self._blocked:
            if entry := blocked.first_listed(entries):
                # The row has the URL already, and a piece cut from it could slip past the masker.
                return Drop("blocked_url") if "/" in entry or "?" in entry else Drop("blocked_domain", detail=entry)
        return self._judge_words(unquote(url).lower()) if self._has_word_rules else Keep()

    def _judge_words(self, url: str) -> Verdict:
        words = _NOT_IN_WORD.split(url)
        if hard := self._hard_words.intersection(words):
            return Drop("hard_word", len(hard), 0, ", ".join(sorted(hard)))
        soft = self._soft_words.intersection(words)
        if len(soft) > self.settings.max_soft_words:
            return Drop("soft_words", len(soft), self.settings.max_soft_words, ", ".join(sorted(soft)))
        squeezed = "".join(words)
        if banned := [substring for substring in self._substrings if substring in squeezed]:
            return Drop("banned_substring", len(banned), 0, ", ".join(banned))
        return Keep()
