"""The safety stage's checks and their limits."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from sakin.core.errors import suggest
from sakin.core.stage import NAMES_FILES, ONE_OR_MANY, Count, Settings, Share, StageSettings
from sakin.scorers.panel import has_judge
from sakin.scorers.settings import Name, Scorers

STUFFING, LINK_FARM = "keyword_stuffing", "link_farm"

Names = Annotated[list[str], ONE_OR_MANY]


class DomainList(Settings):
    lists: Annotated[Names, NAMES_FILES, Field(min_length=1)]
    categories: Names = Field(default=[])  # all
    trust: Annotated[float, Field(ge=0)] | None = None  # a weight, in place of a drop


class WordList(Settings):
    lists: Annotated[Names, NAMES_FILES] = Field(default=[])
    bundled: bool = True  # where there is one of this name
    max_share: Share | None = None
    min_different: Annotated[int, Field(ge=2)] = 2


class Vote(Settings):
    voters: Annotated[Names, Field(min_length=2)]
    needed: Annotated[int, Field(ge=1)] = 2


class SafetySettings(StageSettings):
    domains: dict[Name, DomainList] = Field(default={})
    words: dict[Name, WordList] = Field(default={})
    max_keyword_share: Share | None = None
    max_hosts_per_word: Annotated[float, Field(gt=0)] | None = None
    min_words: Count = 100  # for keyword stuffing to be told
    min_hosts: Count = 50  # for a link farm
    classifiers: Scorers = Field(default={})
    vote: Vote | None = None

    @property
    def sends_text_out(self) -> bool:
        return has_judge(self.classifiers)

    @model_validator(mode="after")
    def _voters_can_vote(self) -> Self:
        checks = [
            *(f"{name}_domain" for name, each in self.domains.items() if each.trust is None),
            *(f"{name}_words" for name, each in self.words.items() if each.max_share is not None),
            *(name for name, each in self.classifiers.items() if each.enabled and each.has_limits),
            *([STUFFING] if self.max_keyword_share is not None else []),
            *([LINK_FARM] if self.max_hosts_per_word is not None else []),
        ]
        for voter in self.vote.voters if self.vote else ():
            if voter not in checks:
                raise ValueError(f'the voter "{voter}" is not a check with a limit; {suggest(voter, checks)}')
        if self.vote and self.vote.needed > len(set(self.vote.voters)):
            raise ValueError("the vote needs more voters than it has")
        return self
