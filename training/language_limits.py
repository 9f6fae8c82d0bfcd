"""Derives each language's stop words, limits and common trigrams from NTREX, Lingua's sentences and web excerpts.

    python -m training.language_limits DATA

NTREX says the same things in every language. So English's limits are moved by as much as a language's signals differ
from English's. The last part of each corpus is left out, for benchmarks/multilingual.py.
"""

import argparse
import tarfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import yaml

import sakin.recipes
from sakin.core.document import Document
from sakin.core.languages import UNSPACED_SCRIPTS, canonical_language, usual_scripts
from sakin.scorers.language.model import spread_sample
from sakin.stages.language import trigrams
from sakin.stages.quality.settings import NGRAM_REASONS, ProseSettings, QualitySettings
from sakin.stages.quality.stage import QualityStage
from sakin.stages.quality.swallow import JapaneseProseSettings, SwallowSettings
from sakin.text.characters import classify
from sakin.text.scripts import script_shares
from sakin.text.tokens import split_unspaced, token_spans
from training.language_model import LARGE, MERGED, read_clean, read_excerpts

PARTS = Path(sakin.recipes.__file__).parent / "parts"
HEADER = """# Written by training/language_limits.py, from NTREX (CC-BY-SA-4.0), Lingua's sentences (Apache-2.0)
# and HPLT's excerpts (MIT).
"""
SHARE_USED = 0.7
FEWEST_WEB_LINES = 100
FINEWEB_STOP_WORDS, PROSE_STOP_WORDS, COMMON_TRIGRAMS = 12, 30, 1500
LEAST_FIT = 0.75  # of the language's median
LEAST_TELLING_FIT = 0.5  # a script of many characters has no few trigrams that cover it
NOT_IN_UNICODE = ("my",)  # NTREX's Burmese is in the Zawgyi encoding
# Limits that fail on a language's older spelling: Ethiopic with `፡` between its words, and Greek with all its accents.
_BY_WORDS = dict.fromkeys(("min_words", "max_mean_word_length", "min_stop_word_share"))
WAIVED = {"am": _BY_WORDS, "ti": _BY_WORDS, "el": {"min_stop_word_share": None}}
JAPANESE = {"japanese_marks": True}
# In text that is nothing like a language's prose, its stop words are at most this share as common.
LEAST_STOP_WORDS, LEAST_TELLING_SHARE = 0.2, 0.02

Files = dict[str, dict[str, list[str]]]  # sentences by language, then by file


def read_files(data: Path, *, held_out: bool = False) -> Files:
    files: Files = defaultdict(dict)

    def add(language: str, name: str, lines: list[str]) -> None:
        cut = int(SHARE_USED * len(lines))
        files[MERGED.get(language, language)][name] = list(filter(str.strip, lines[cut:] if held_out else lines[:cut]))

    for corpus in ("ntrex", "lingua"):
        with tarfile.open(data / f"language/{corpus}.tar.xz") as tar:
            for member in tar:
                lines = tar.extractfile(member).read().decode("utf-8-sig").splitlines()
                add(canonical_language(member.name.split(".")[-2]), f"{corpus}/{member.name}", lines)
    for language, pieces in read_excerpts(data, read_clean(data)).items():
        by_script = defaultdict(list)
        for piece in pieces:
            by_script[main_script([piece])].append(piece)
        for script, own in by_script.items():
            if len(own) >= FEWEST_WEB_LINES and 4 * len(own) > len(pieces):
                add(language, f"web/{script}", own)
    return files


def without_the_web(files: dict[str, list[str]]) -> dict[str, list[str]]:
    return {name: sentences for name, sentences in files.items() if not name.startswith("web/")}


def articles(sentences: list[str], sizes: tuple[int, ...] = (12, 24, 48)) -> Iterator[str]:
    """Runs of sentences, three to a line."""
    for size in sizes:
        for start in range(0, len(sentences) - size + 1, size):
            yield "\n".join(" ".join(sentences[at : at + 3]) for at in range(start, start + size, 3))


def main_script(sentences: list[str]) -> str:
    shares = script_shares(" ".join(sentences))
    return max(shares, key=shares.get, default="")


def stop_words(files: dict[str, list[str]], count: int) -> list[str]:
    """For each script, the words in the most sentences. With two corpora, a word must be common in both."""
    shares = defaultdict(list)
    for sentences in files.values():
        counts = Counter()
        for sentence in sentences:
            chars, kinds = classify(sentence)
            spans = zip(*split_unspaced(kinds, *token_spans(chars, kinds)), strict=True)
            counts.update({sentence[start:end] for start, end in spans})
        words = {word: seen / len(sentences) for word, seen in counts.items() if word[0].isalpha()}
        shares[main_script(sentences)].append(words)
    chosen = []
    for script, tables in shares.items():
        words = [word for word in set().union(*tables) if word == word.lower() and script in script_shares(word)]
        chosen += sorted(words, key=lambda word: (-sum(each.get(word, 0) ** 0.5 for each in tables), word))[:count]
    return chosen


def measure(files: dict[str, list[str]], words: list[str]) -> dict[str, np.ndarray]:
    stage = QualityStage(QualitySettings(split_unspaced=True, edit_lines=False, stop_word_list=words))
    rows = [stage.judge(Document(text)).signals for sentences in files.values() for text in articles(sentences)]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def fineweb_limits(ours: dict[str, np.ndarray], english: dict[str, np.ndarray], words_per_word: float) -> dict:
    published = QualitySettings()

    def ratio(signal: str) -> float:
        return float(np.median(ours[signal]) / np.median(english[signal]))

    def shift(signal: str, quantile: float) -> float:
        return float(np.quantile(ours[signal], quantile) - np.quantile(english[signal], quantile))

    limits = {
        "min_words": round(published.min_words * words_per_word),
        "max_words": int(round(published.max_words * words_per_word, -3)),
        "min_mean_word_length": published.min_mean_word_length * ratio("mean_word_length"),
        "max_mean_word_length": published.max_mean_word_length * ratio("mean_word_length"),
        "min_letter_token_share": published.min_letter_token_share + min(shift("letter_token_share", 0.01), 0) - 0.05,
        "max_newline_ratio": published.max_newline_ratio / words_per_word,
        "min_stop_words": int(min(published.min_stop_words, np.quantile(ours["stop_words"], 0.01) // 2)) or 1,
    }
    if np.quantile(ours["terminal_line_share"], 0.01) > 2 * published.min_terminal_line_share:
        limits["min_terminal_line_share"] = published.min_terminal_line_share
    for setting in NGRAM_REASONS:
        limits[setting] = getattr(published, setting) + 1.5 * max(shift(setting[4:], 0.99), 0)
    return {name: round(limit, 2) for name, limit in limits.items()}


def prose_limits(ours: dict[str, np.ndarray], english: dict[str, np.ndarray], words_per_word: float) -> dict:
    usual = ProseSettings()
    repeats, letters = (
        float(np.quantile(ours[signal], quantile) - np.quantile(english[signal], quantile))
        for signal, quantile in (("repeated_5gram_share", 0.5), ("letter_share", 0.5))
    )
    stop_words = min(
        LEAST_STOP_WORDS * np.median(ours["stop_word_share"]), np.quantile(ours["stop_word_share"], 0.01) / 2
    )
    limits = {
        "min_words": round(usual.min_words * words_per_word),
        "max_repeated_5gram_share": min(usual.max_repeated_5gram_share + 1.5 * max(repeats, 0), 0.9),
        "min_letter_share": usual.min_letter_share + min(letters, 0),
    } | ({"min_stop_word_share": float(stop_words)} if stop_words >= LEAST_TELLING_SHARE else {})
    return {name: round(limit, 2) for name, limit in limits.items()}


def by_script(files: dict[str, list[str]]) -> dict[str, list[list[str]]]:
    grouped = defaultdict(list)
    for sentences in files.values():
        grouped[main_script(sentences)].append(sentences)
    return grouped


def common_trigrams(files: list[list[str]]) -> np.ndarray:
    found, counts = np.unique(trigrams.trigrams(" ".join(chain(*files))), return_counts=True)
    return np.sort(found[np.argsort(-counts, kind="stable")[:COMMON_TRIGRAMS]])


def usual_fit(files: list[list[str]]) -> float:
    """Of each file's second half, to the trigrams of the first halves."""
    common = common_trigrams([each[: len(each) // 2] for each in files])
    fits = (
        [trigrams.fit(spread_sample(text, 1000), common) for text in articles(each[len(each) // 2 :])] for each in files
    )
    return float(min(map(np.median, fits)))


def checks_for_a_small_language(files: dict[str, list[str]], length: float, *, trigrams_hold: bool) -> dict:
    fit = min(map(usual_fit, by_script(files).values()))
    tells = trigrams_hold and fit >= LEAST_TELLING_FIT
    return {"min_text_length": int(round(length, -1))} | (
        {"min_trigram_fit": round(LEAST_FIT * fit, 2)} if tells else {}
    )


def write_overrides(name: str, overrides: dict) -> None:
    # For a language that only another model knows.
    unspaced = {key: value for key, value in overrides["zh"]["quality"].items() if "gram" in key}
    fallback = {"when": {"script": list(UNSPACED_SCRIPTS)}, "as_default": True, "quality": unspaced}
    one_line = partial(yaml.safe_dump, default_flow_style=True, sort_keys=False, allow_unicode=True, width=9999)
    lines = (f"  {one_line({key: each})[1:-2]}\n" for key, each in ({"unspaced": fallback} | overrides).items())
    (PARTS / name).write_text(f"{HEADER}overrides:\n{''.join(lines)}", encoding="utf-8")


def condition(language: str, files: dict[str, list[str]]) -> dict:
    """A language's stop words hold only in the scripts in which it was seen."""
    lacks_a_script = language not in ("ja", "ko") and usual_scripts(language) - by_script(files).keys()
    return {"language": language} | ({"script": sorted(by_script(files))} if lacks_a_script else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with language/ and web/")
    corpus = dict(sorted(read_files(parser.parse_args().data).items()))
    profiles = {
        f"{language}_{script}": common_trigrams(each)
        for language, files in corpus.items()
        for script, each in by_script(files).items()
    }
    np.savez_compressed(trigrams.BUNDLED, **profiles)
    english_news = measure(without_the_web(corpus["en"]), stop_words(without_the_web(corpus["en"]), FINEWEB_STOP_WORDS))
    english, prose, fineweb = measure(corpus["en"], stop_words(corpus["en"], PROSE_STOP_WORDS)), {}, {}
    for language, files in corpus.items():
        ours, news = measure(files, words := stop_words(files, PROSE_STOP_WORDS)), without_the_web(files)
        letters_per_word = ours["characters"].sum() / ours["words"].sum()
        # Without a translation to go by, a language is taken to need as many characters as English.
        words_per_word = float(english["characters"].sum() / english["words"].sum() / letters_per_word)
        if any(name.startswith("ntrex") for name in files):
            in_news = measure(news, news_words := stop_words(news, FINEWEB_STOP_WORDS))
            words_per_word = float(in_news["words"].mean() / english_news["words"].mean())
            limits = fineweb_limits(in_news, english_news, words_per_word) | {"stop_word_list": news_words}
            fineweb[language] = {"when": condition(language, news), "as_default": True, "quality": limits}
        limits = prose_limits(ours, english, words_per_word) | WAIVED.get(language, {}) | {"stop_word_list": words}
        prose[language] = {"when": condition(language, files), "as_default": True, "quality": limits}
        if language not in LARGE:
            length = ProseSettings().min_words * letters_per_word * words_per_word
            checks = checks_for_a_small_language(files, length, trigrams_hold=language not in NOT_IN_UNICODE)
            head = {"when": {"language": language}, "as_default": True}
            prose[f"{language}_checks"] = fineweb[f"{language}_checks"] = head | {"language": checks}
    prose["en"]["quality"] = {"min_stop_word_share": ProseSettings().min_stop_word_share}
    # Japanese has rule sets of its own, whose n-gram limits must also undo those for scripts without spaces.
    for overrides, settings in (
        (prose, JapaneseProseSettings(rule_set="japanese_prose")),
        (fineweb, SwallowSettings()),
    ):
        overrides["ja"] |= {"normalize": JAPANESE, "quality": settings.model_dump(include={"rule_set", *NGRAM_REASONS})}
    write_overrides("languages.yaml", prose)
    write_overrides("fineweb2_languages.yaml", fineweb)
    print(f"{len(corpus)} languages have limits in {PARTS}")


if __name__ == "__main__":
    main()
