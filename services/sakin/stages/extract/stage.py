"""The extract stage: turns a page into its main text. Documents that are text already keep their text."""

from functools import partial
from zipfile import BadZipFile

from sakin.core.document import LINKED_HOSTS, Document
from sakin.core.errors import RecipeError
from sakin.core.stage import Stage
from sakin.core.verdict import Drop, Keep, Verdict
from sakin.stages.extract import libraries, rights
from sakin.stages.extract.native.extractor import NativeExtractor, preview
from sakin.stages.extract.native.fields import LANGUAGE, count_linked_hosts, read_fields
from sakin.stages.extract.native.model import BUNDLED
from sakin.stages.extract.native.page import parse
from sakin.stages.extract.settings import ExtractSettings
from sakin.stores.assets import checksum, fetch_asset

_LIBRARIES = {
    "resiliparse": libraries.resiliparse_extractor,
    "trafilatura": libraries.trafilatura_extractor,
    "justext": libraries.justext_extractor,
}


class ExtractStage(Stage[ExtractSettings]):
    Settings = ExtractSettings
    version = 2
    signals = (LINKED_HOSTS,)

    def __init__(self, settings: ExtractSettings) -> None:
        super().__init__(settings)
        if settings.extractor in _LIBRARIES:
            self._extract, self.libraries = _LIBRARIES[settings.extractor](settings), (settings.extractor,)
        else:
            model = fetch_asset(settings.model, "extract.model") if settings.model else BUNDLED
            try:
                self._extract, self.assets = NativeExtractor(settings, model), {"model": checksum(model)}
            except (OSError, ValueError, KeyError, TypeError, BadZipFile):
                raise RecipeError(f"extract.model: {model} is not a model of sakin's extractor") from None
        self.judge(Document(html="<html><body><main><p>Loads the kernels, <math>x</math> too."))

    def judge(self, document: Document) -> Verdict:
        html, settings = document.html, self.settings
        if html is None:
            return rights.objection(settings, document.metadata) or Keep()
        # Whichever the extractor: this parse is linear, and the libraries' time is not.
        page = parse(html, settings.max_tags)
        if page.tag_count > settings.max_tags:
            return Drop("too_many_tags", html.count(b"<"), settings.max_tags)
        if (depth := int(page.tree.depth[page.tree.current].max())) > settings.max_depth:
            return Drop("too_deep", depth, settings.max_depth)
        fields = read_fields(html, page.fields)
        if drop := rights.objection(settings, fields | document.metadata):
            return drop
        declared = html[slice(*page.fields[LANGUAGE])].decode(errors="replace")
        if self.language_screen and (drop := self.language_screen.screen(document, declared, partial(preview, page))):
            return drop
        text = self._extract(html, page).strip(" \n\t\r\u3000")  # a hard space may be half of some mojibake
        signals = {LINKED_HOSTS: float(count_linked_hosts(page.scanned))}
        return Keep([text], signals, metadata=fields) if text.strip() else Drop("no_text", 0, 1)
