"""The second layer: names and street addresses, by Presidio with a spaCy model for each language."""

import logging
import re
import warnings
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sakin.core.errors import RecipeError
from sakin.core.extras import require_extra
from sakin.core.progress import still_working
from sakin.stages.pii.window import Span
from sakin.stores.assets import checksum
from sakin.text.prose import split_code_blocks

_PERSON, _PLACE, _STREET = "PERSON", "LOCATION", "STREET_ADDRESS"
# spaCy's labels, and GiNZA's.
_ENTITIES = dict.fromkeys(("PERSON", "PER", "Person"), _PERSON) | dict.fromkeys(("GPE", "LOC", "FAC"), _PLACE)
_ENTITIES |= {"Postal_Address": _STREET}
_KINDS = {_PERSON: "name", _STREET: "address"}

_STREETS = (
    "Street|St|Road|Rd|Avenue|Ave|Boulevard|Blvd|Lane|Ln|Drive|Dr|Court|Ct|Way|Place|Pl|Square|Sq|Terrace|Crescent|"
    "Close|Circle|Parkway|Pkwy|Highway|Hwy|Trail|Gardens|Row|Alley|Plaza"
)
_UNIT = r"(?:,?\s{1,3}(?i:apt|apartment|suite|ste|unit|floor|flat)\.? ?#?\d[\w-]{0,5})?"
_STREET_ADDRESS = (
    rf"\b\d{{1,6}}[A-Za-z]?,? (?:(?:[A-Z][\w'’-]{{0,20}}\.?|\d{{1,3}}(?:st|nd|rd|th)) ){{1,4}}"
    rf"(?:{_STREETS}|{_STREETS.upper()})\b"
    rf"(?:\.? [NS][EW]?\b)?\.?{_UNIT}(?<!\.)|\bP\.? ?O\.? Box \d{{1,6}}\b"
    rf"|\b\d{{1,6}} (?:[^\W\d][\w'’.-]{{1,20}} ){{1,4}}(?:\d{{1,5}} )?(?:Apt\.|Suite) \d{{1,5}}\b"
)
_POSTCODE = r"(?:[A-Z]{2},? )?\d{5}(?:-\d{4})?\b|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}\b|[A-Z]\d[A-Z] ?\d[A-Z]\d\b"
_TOWN_AND_POSTCODE = re.compile(rf"\.?[,\s]{{1,4}}(?:[A-Z][\w.'-]{{1,20}}[,\s]{{1,4}}){{0,4}}?(?:{_POSTCODE})")
_BETWEEN_PLACES = re.compile(r"\.?,\s{1,3}")
_POSSESSIVE = re.compile(r"(?:['’]s?|\s)+\Z")
_MARKER = re.compile(r"\[[A-Z_]+(?::\w+)?\]")
# Sudachi takes no more than 49,149 bytes.
_CHUNK = re.compile(r"(?s).{1,4000}(?:\Z|\n|。|\. )|.{1,4000}\s|.{1,4000}")
_JAPANESE = re.compile("[ぁ-ヿ\u3400-\u9fff]")
_NOT_ALPHABETIC, _WORD = re.compile("[\u3000-\u9fff]+"), re.compile(r"[^\W\d]{2}")


def model_folder(model: str, setting: str) -> Path:
    """Presidio would download a missing model, and pip-install it."""
    spec = find_spec(model) if model.isidentifier() else None
    folder = Path(spec.origin).parent if spec and spec.origin else Path(model).expanduser()
    if not (found := sorted([*folder.glob("config.cfg"), *folder.glob("*/config.cfg")])):
        raise RecipeError(f'{setting}: "{model}" is neither an installed spaCy model nor a folder with one')
    return found[0].parent


@cache
def _analyzer(language: str, folder: Path) -> Any:
    import spacy
    from presidio_analyzer import AnalyzerEngine, Pattern, PatternRecognizer, RecognizerRegistry
    from presidio_analyzer.nlp_engine import NerModelConfiguration, SpacyNlpEngine
    from presidio_analyzer.predefined_recognizers import SpacyRecognizer

    logging.getLogger("presidio-analyzer").disabled = True  # it logs what it finds
    config = spacy.util.load_config(folder / "config.cfg")
    shares_vectors = "Listener" in str(config["components"]["ner"])
    needed = ("ner", *(("tok2vec", "transformer") if shares_vectors else ()))
    with warnings.catch_warnings(action="ignore"):
        model = spacy.load(folder, exclude=[name for name in config["nlp"]["pipeline"] if name not in needed])
    unwanted = [label for label in model.pipe_labels["ner"] if label not in _ENTITIES]
    mapping = NerModelConfiguration(model_to_presidio_entity_mapping=_ENTITIES, labels_to_ignore=unwanted)
    engine: Any = SpacyNlpEngine([{"lang_code": language, "model_name": str(folder)}], mapping)
    engine.nlp = {language: model}
    street = Pattern("street", _STREET_ADDRESS, 0.6)
    recognizers = [
        SpacyRecognizer(supported_language=language, supported_entities=[_PERSON, _PLACE, _STREET]),
        PatternRecognizer(_STREET, supported_language=language, patterns=[street], global_regex_flags=re.MULTILINE),
    ]
    return AnalyzerEngine(
        RecognizerRegistry(recognizers, supported_languages=[language]), engine, supported_languages=[language]
    )


class Presidio:
    def __init__(self, models: Mapping[str, str]) -> None:
        require_extra("presidio", "pii.presidio", "presidio_analyzer")
        folders = {language: model_folder(model, f"pii.presidio.{language}") for language, model in models.items()}
        self._analyzers = {language: _analyzer(language, folder) for language, folder in folders.items()}
        self.assets = {f"presidio.{language}": checksum(folder / "ner") for language, folder in folders.items()}

    def spans(self, text: str, language: str | None) -> Iterator[Span]:
        """Outside fenced code. Japanese has its model, and the rest that of its language or else the English one."""
        other, offset = language if language in self._analyzers and language != "ja" else "en", 0
        for number, piece in enumerate(split_code_blocks(text)):
            for chunk in _CHUNK.finditer(piece) if number % 2 == 0 else ():
                still_working()
                for start, end, kind in self._by_script(chunk[0].encode(errors="replace").decode(), str(other)):
                    yield Span(offset + chunk.start() + start, offset + chunk.start() + end, kind)
            offset += len(piece)

    def _by_script(self, text: str, other: str) -> Iterator[Span]:
        """Each model takes the other's words for names."""
        if "ja" in self._analyzers and _JAPANESE.search(text):
            yield from (span for span in self._in_chunk(text, "ja") if _JAPANESE.search(text, span.start, span.end))
        rest = _NOT_ALPHABETIC.sub(lambda run: ",".center(len(run[0])), text)
        if other in self._analyzers and _WORD.search(rest):
            yield from self._in_chunk(rest, other)

    def _in_chunk(self, text: str, language: str) -> Iterator[Span]:
        results = sorted(self._analyzers[language].analyze(text, language), key=lambda result: result.start)
        places = {result.start: result.end for result in results if result.entity_type == _PLACE}
        for result in results:
            start, end, kind = result.start, result.end, _KINDS.get(result.entity_type)
            if kind == "name" and not _MARKER.search(text, max(start - 1, 0), end + 1):
                yield Span(start, start + len(_POSSESSIVE.sub("", text[start:end])), kind)
            elif kind == "address":
                # A town alone is not personal, but it is part of the address that it follows.
                while (gap := _BETWEEN_PLACES.match(text, end)) and gap.end() in places:
                    end = places[gap.end()]
                rest = _TOWN_AND_POSTCODE.match(text, end)
                yield Span(start, rest.end() if rest else end, kind)
