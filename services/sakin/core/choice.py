"""A stage in all the settings that a recipe's overrides give it, and the choice among them for each document."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sakin.core.document import Document
from sakin.core.override import Override
from sakin.core.recipe import Step
from sakin.core.stage import BaseStage, LanguageScreen, MaskerFor

Chosen = BaseStage[Any] | None  # None where the stage is off


class StageChoice:
    def __init__(
        self, step: Step, overrides: Sequence[Override], screen: LanguageScreen, masker_for: MaskerFor
    ) -> None:
        """Loads the stage for each override alone, so that what is missing is missed at start."""
        self._step, self._screen, self._masker_for = step, screen, masker_for
        self._overrides = [override for override in overrides if step.name in override.sections]
        self._by_language: dict[str | None, list[int]] = {}
        self._stages: dict[tuple[int, ...], Chosen] = {}
        self.base = self._stage(())
        named = {"": self.base} | {f"{each.name}.": self._stage((at,)) for at, each in enumerate(self._overrides)}
        stages = {prefix: stage for prefix, stage in named.items() if stage}
        self.version = max(stage.version for stage in stages.values())
        self.signals = tuple(dict.fromkeys(signal for stage in stages.values() for signal in stage.signals))
        self.labels = tuple(dict.fromkeys(label for stage in stages.values() for label in stage.labels))
        self.libraries = tuple(dict.fromkeys(library for stage in stages.values() for library in stage.libraries))
        self.notices = tuple(next(iter(stages.values())).notices)
        # An override's name goes before the setting only where it has a model or list of its own.
        found = {(key, digest): name for name in reversed(stages) for key, digest in stages[name].assets.items()}
        self.assets: dict[str, str] = {}
        for (key, digest), prefix in sorted(found.items(), key=lambda item: (item[1], item[0])):
            self.assets[prefix + key if key in self.assets else key] = digest

    def _stage(self, matching: tuple[int, ...]) -> Chosen:
        if matching not in self._stages:
            step = self._step.overridden([self._overrides[at].sections[self._step.name] for at in matching])
            stage = self._stages[matching] = step.stage_class(step.settings) if step.settings.enabled else None
            if stage:
                stage.language_screen, stage.masker_for = self._screen, self._masker_for
        return self._stages[matching]

    def choose(self, document: Document, language: str | None = None) -> Chosen:
        """`language` is one that has been found, but is not yet the document's."""
        if not self._overrides:
            return self.base
        language = language or document.language
        if language not in self._by_language:
            self._by_language[language] = [at for at, each in enumerate(self._overrides) if each.allows(language)]
        candidates, overrides = self._by_language[language], self._overrides
        return self._stage(tuple([at for at in candidates if all(test(document) for test in overrides[at].tests)]))

    def split(self, documents: Sequence[Document]) -> dict[Chosen, Sequence[int]]:
        """Which of the documents each form of the stage is for."""
        if not self._overrides:
            return {self.base: range(len(documents))}
        groups = defaultdict(list)
        for at, document in enumerate(documents):
            groups[self.choose(document)].append(at)
        return dict(groups)
