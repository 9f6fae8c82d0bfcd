"""The score stage: the content model and then each scorer writes its signals, and drops only if it has limits."""

from collections.abc import Sequence

from pydantic import Field

from sakin.core.document import Document
from sakin.core.errors import RecipeError
from sakin.core.stage import Stage, StageSettings
from sakin.core.verdict import Keep, Verdict, followed_by
from sakin.scorers.panel import Panel, has_judge, verdicts_of
from sakin.scorers.settings import Scorers
from sakin.stages.score.content import ContentScorer, ContentSettings


class ScoreSettings(StageSettings):
    content: ContentSettings | None = None
    scorers: Scorers = Field(default={})

    @property
    def sends_text_out(self) -> bool:
        return has_judge(self.scorers)


class ScoreStage(Stage[ScoreSettings]):
    Settings = ScoreSettings

    def __init__(self, settings: ScoreSettings) -> None:
        super().__init__(settings)
        self._panel = panel = Panel(settings.scorers, "score.scorers")
        self._content = ContentScorer(settings.content) if settings.content and settings.content.enabled else None
        if not (settings.scorers or settings.content):
            raise RecipeError("score.scorers is empty; name a scorer, or leave the stage out")
        self.signals, self.libraries, self.assets = panel.signals, panel.libraries, panel.assets
        self.rules = panel.rules
        if content := self._content:
            self.signals, self.labels = [*content.signals, *panel.signals], content.labels
            self.rules, self.assets = [*content.rules, *panel.rules], {"content": content.checksum, **panel.assets}

    def judge(self, document: Document) -> Verdict:
        return self.process([document])[0]

    def process(self, documents: Sequence[Document]) -> list[Verdict]:
        """What one scorer drops, the later and perhaps costlier ones are spared."""
        verdicts: list[Verdict] = [self._content.judge(each) if self._content else Keep() for each in documents]
        for scorer in self._panel.scorers:
            left = [at for at, verdict in enumerate(verdicts) if isinstance(verdict, Keep)]
            for at, verdict in zip(
                left, verdicts_of(scorer, [documents[at] for at in left], self.masker_for), strict=True
            ):
                verdicts[at] = followed_by(verdicts[at], verdict)
        return verdicts
