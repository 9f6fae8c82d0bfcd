"""The extract stage: turns a page into its main text. Documents that are text already pass untouched."""

from sakin.core.document import Document
from sakin.core.stage import Stage
from sakin.core.verdict import Drop, Keep, Verdict
from sakin.stages.extract.extractors import EXTRACTORS
from sakin.stages.extract.page_size import count_tags, depth_of
from sakin.stages.extract.settings import ExtractSettings


class ExtractStage(Stage[ExtractSettings]):
    Settings = ExtractSettings

    def __init__(self, settings: ExtractSettings) -> None:
        super().__init__(settings)
        self.libraries = (settings.extractor,)
        self._extract = EXTRACTORS[settings.extractor](settings)
        count_tags(b"<p>Loads the kernel.")

    def judge(self, document: Document) -> Verdict:
        if document.html is None:
            return Keep()
        tags, most_open = count_tags(document.html)
        if tags > self.settings.max_tags:
            return Drop("too_many_tags", tags, self.settings.max_tags)
        if most_open > self.settings.max_depth and (depth := depth_of(document.html)) > self.settings.max_depth:
            return Drop("too_deep", depth, self.settings.max_depth)
        text = self._extract(document.html).strip()
        return Keep([text]) if text else Drop("no_text", 0, 1)
