"""Reads FineWeb-2's per-language files, such as `fra_Latn.yml`, as overrides."""

from pathlib import Path
from typing import Any

from sakin.core.errors import RecipeError
from sakin.core.languages import UNSPACED_SCRIPTS, canonical_language, scripts_of, usual_scripts

_BY_LINES = {"dup_line_frac": "max_repeated_line_share", "line_punct_thr": "min_terminal_line_share"}
_BY_WORDS = {
    "min_avg_word_length": "min_mean_word_length",
    "max_avg_word_length": "max_mean_word_length",
    "max_non_alpha_words_ratio": "min_letter_token_share",  # a minimum, despite its name
    "new_line_ratio": "max_newline_ratio",
    "stopwords": "stop_word_list",
}
_NGRAMS = {"top_n_grams": "max_top_{}gram_share", "dup_n_grams": "max_repeated_{}gram_share"}
_SCORE = "language_score"
_STOP_WORDS_NEEDED = 2


def files_in(path: Path) -> list[Path]:
    files = sorted([*path.glob("*.yml"), *path.glob("*.yaml")]) if path.is_dir() else [path]
    if not (files and path.exists()):
        raise RecipeError(f"language_files: {path} is not a file such as fra_Latn.yml, nor a folder of them")
    return files


def as_overrides(path: Path, config: dict[str, Any]) -> dict[str, Any]:
    code, _, script = path.stem.partition("_")
    if unknown := sorted(config.keys() - {*_BY_LINES, *_BY_WORDS, *_NGRAMS, _SCORE}):
        raise RecipeError(f'{path}: "{unknown[0]}" is not one of FineWeb-2\'s settings')
    # Their limits on words count a segmenter's words there, and ours count characters.
    spaced = script not in UNSPACED_SCRIPTS
    names = _BY_LINES | _BY_WORDS if spaced else _BY_LINES
    quality = {ours: config[theirs] for theirs, ours in names.items() if theirs in config}
    try:
        for theirs, ours in _NGRAMS.items() if spaced else ():
            quality |= {ours.format(n): limit for n, limit in config.get(theirs, ())}
    except (TypeError, ValueError):
        raise RecipeError(f"{path}: n-gram limits are pairs of a length and a share") from None
    # To them, a limit of zero or less is off.
    quality = {key: None if isinstance(value, int | float) and value <= 0 else value for key, value in quality.items()}
    if words := quality.get("stop_word_list"):
        quality |= {"stop_word_list": list(map(str, words)), "min_stop_words": min(_STOP_WORDS_NEEDED, len(words))}
    language = canonical_language(code)
    scripts, usual = set(scripts_of(script)), usual_scripts(language)
    # The script is known only after the language stage, and matters only where the language has several.
    by_script = {"script": sorted(scripts)} if script and not usual <= scripts | {"Hani"} else {}
    overrides = {path.stem: {"when": {"language": language} | by_script, "as_default": True, "quality": quality}}
    if _SCORE in config and not (by_script and scripts.isdisjoint(usual)):
        score = {"language": {"min_score": config[_SCORE]}}
        overrides[f"{path.stem}_score"] = {"when": {"language": language}, "as_default": True} | score
    return overrides
