"""The url stage: drops a document by its address alone."""

import re
from typing import Annotated
from urllib.parse import unquote

from pydantic import Field

from sakin.core.document import Document
from sakin.core.errors import RecipeError, suggest
from sakin.core.stage import NAMES_FILES, ONE_OR_MANY, Stage, StageSettings
from sakin.core.verdict import Drop, Keep, Verdict
from sakin.stages.url.list_files import host_and_path
from sakin.stages.url.url_list import UrlList

_NOT_IN_WORD = re.compile(r"[\W_]+")
_PATH_STEP = re.compile(r"(?<=.)[/?]|$")
_LONGEST_URL = 4096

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


def _covering_entries(url: str) -> list[str]:
    """Every list entry that would cover the URL: its host and parent domains, then each step of its path."""
    host, path = host_and_path(url)
    labels = host.split(".")
    domains = [".".join(labels[first:]) for first in range(len(labels))]
    return domains + [host + path[: step.start()] for step in _PATH_STEP.finditer(path) if path]


class UrlStage(Stage[UrlSettings]):
    Settings = UrlSettings

    def __init__(self, settings: UrlSettings) -> None:
        super().__init__(settings)
        self._blocked = [UrlList(at, settings.categories, "url.block_lists") for at in settings.block_lists]
        known = {category for blocked in self._blocked for category in blocked.categories}
        if known and (unknown := sorted(set(settings.categories) - known)):
            raise RecipeError(f'url.categories: no block list has "{unknown[0]}"; {suggest(unknown[0], known)}')
        self._allowed = [UrlList(at, (), "url.allow_lists") for at in settings.allow_lists]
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
        url = document.url[:_LONGEST_URL]
        entries = _covering_entries(url)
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
