"""KenLM perplexity, on text prepared as CCNet prepares it."""

import csv
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from sakin.core.document import Document
from sakin.core.errors import RecipeError
from sakin.core.extras import require_extra
from sakin.core.languages import canonical_language
from sakin.core.rule import Rule
from sakin.core.stage import MaskerFor
from sakin.scorers.scorer import Score, Scorer
from sakin.scorers.settings import Bucket, PerplexitySettings
from sakin.stores.assets import checksum, fetch_asset, load_once
from sakin.stores.text_files import read_text

PERCENTILES = 100

_PLAIN_MARKS = {",": "，、", ".": "。", '"': "„”“«»」「《》", "'": "´’", ":": "∶：", "?": "？", "!": "！", "(": "（"}
_PLAIN_MARKS |= {")": "）", ";": "；", "-": "–━►", " - ": "—", ". ": "．", "~": "～", "...": "…", "<": "〈", ">": "〉"}
_PLAIN_MARKS |= {"[": "【", "]": "】", "%": "％"}
_BUCKETS = get_args(Bucket)
_MOST_CHARACTERS = 1_000_000


class _Plain(dict[int, str]):
    """Each character as CCNet's models saw it: in lower case, without accents, and a digit as 0."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        mark = next((plain for plain, marks in _PLAIN_MARKS.items() if char in marks), None)
        bare = "".join(
            each for each in unicodedata.normalize("NFD", char.lower()) if unicodedata.category(each) != "Mn"
        )
        self[code] = mark or (" " if unicodedata.category(char) in ("Cc", "Cs") else re.sub(r"\d", "0", bare))
        return self[code]


_PLAIN = _Plain()


def prepared(text: str) -> str:
    return text[:_MOST_CHARACTERS].translate(_PLAIN)


def _load_kenlm(path: Path) -> Any:
    import kenlm

    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    return _Loaded(kenlm.Model(str(path), config))


class _Loaded:
    def __init__(self, model: Any) -> None:
        self.score = model.score


def _load_pieces(path: Path) -> Any:
    import sentencepiece

    return sentencepiece.SentencePieceProcessor(model_file=str(path))


def read_cutoffs(path: Path, setting: str) -> dict[str, list[float]]:
    """As in CCNet's cutoff.csv: a column a language, and a row for each percentile from 0 to 99."""
    header, *rows = [*filter(None, csv.reader(read_text(path, setting).splitlines()))] or [[]]
    try:
        cutoffs = {
            canonical_language(code.strip()): [float(row[at]) for row in rows[:PERCENTILES]]
            for at, code in enumerate(header[1:], 1)
        }
    except (ValueError, IndexError):
        cutoffs = {}
    if not cutoffs or len(rows) < PERCENTILES:
        raise RecipeError(f"{setting}: {path} is not a table of percentiles; `sakin train perplexity` writes one")
    return cutoffs


class PerplexityScorer(Scorer[PerplexitySettings]):
    libraries = ("kenlm", "sentencepiece")

    def __init__(self, name: str, place: str, settings: PerplexitySettings) -> None:
        super().__init__(name, place, settings)
        require_extra("perplexity", place, "kenlm", "sentencepiece")
        self._models = {code: self._load("model", code, _load_kenlm) for code in settings.languages}
        self._pieces = {
            code: self._load("pieces", code, _load_pieces) for code in settings.languages if settings.pieces
        }
        self._cutoffs: dict[str, list[float]] = {}
        if settings.cutoffs:
            path = fetch_asset(settings.cutoffs, f"{place}.cutoffs")
            self._cutoffs, self.assets["cutoffs"] = read_cutoffs(path, f"{place}.cutoffs"), checksum(path)
            if missing := sorted(self._models.keys() - self._cutoffs.keys()):
                raise RecipeError(f'{place}.cutoffs: {path} has no column for "{missing[0]}"')
            self.signals.append(rank := f"{name}_percentile")
            self.rules.append(
                Rule(f"high_{rank}", rank, None, settings.max_percentile, f"{self.section}.max_percentile")
            )
            if settings.keep:
                thirds = [_BUCKETS.index(bucket) for bucket in settings.keep]
                if sorted(thirds) == [0, 2]:
                    raise RecipeError(f"{place}.keep: the buckets must be neighbours")
                low, high = (round(PERCENTILES * third / len(_BUCKETS)) for third in (min(thirds), max(thirds) + 1))
                self.rules.append(Rule(f"{name}_bucket", rank, low + 1 if low else None, high))

    def _load(self, setting: str, language: str, load: Any) -> Any:
        address = getattr(self.settings, setting).replace("{language}", language)
        path = fetch_asset(address, f"{self.place}.{setting}")
        self.assets[f"{setting}[{language}]"] = checksum(path)
        try:
            return load_once(load, path)
        except (OSError, RuntimeError, ValueError):
            kind = "KenLM" if setting == "model" else "SentencePiece"
            raise RecipeError(f"{self.place}.{setting}: {path} is not a {kind} model") from None

    def score(self, documents: Sequence[Document], masker_for: MaskerFor) -> list[Score]:
        return [self._score(each.text, each.language or self.settings.languages[0]) for each in documents]

    def _score(self, text: str, language: str) -> Score:
        line = prepared(text)
        words = self._pieces[language].encode(line, out_type=str) if self._pieces else line.split()
        perplexity = round(10 ** (-self._models[language].score(" ".join(words)) / (len(words) + 1)), 3)
        if not self._cutoffs:
            return Score({self.name: perplexity})
        rank = bisect_left(self._cutoffs[language], perplexity)
        bucket = next(name for third, name in enumerate(_BUCKETS, 1) if rank <= round(PERCENTILES * third / 3))
        return Score({self.name: perplexity, f"{self.name}_percentile": rank}, {f"{self.name}_bucket": bucket})
