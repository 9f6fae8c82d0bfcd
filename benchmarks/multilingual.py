"""How much clean prose the multilingual recipe keeps in each language, and how much it refuses that it should.

    python -m benchmarks.multilingual DATA [UDHR]

The text is the part of NTREX, Lingua and the web excerpts that the limits were not derived from. The bundled language
model has seen it, so a model is first trained without it, which takes a few minutes.
UDHR is as for benchmarks/language.py.
"""

import argparse
import html
import random
import re
from collections import Counter, defaultdict
from pathlib import Path

from sakin import Document, Pipeline
from sakin.core.folders import cache_folder
from sakin.core.languages import canonical_language, usual_scripts
from sakin.scorers.language.model import BUNDLED, LanguageModel
from training.documents import read_rows
from training.language_limits import articles, main_script, read_files
from training.language_model import train

Texts = dict[str, list[str]]


def model_without_the_held_out_text(data: Path) -> Path:
    path = cache_folder() / "benchmarks/languages-without-held-out.ftz"
    if not path.exists():
        corpora = {name: defaultdict(list) for name in ("ntrex", "lingua", "web")}
        for language, files in read_files(data).items():
            for name, sentences in files.items():
                corpora[name.partition("/")[0]][language] += sentences
        path.parent.mkdir(parents=True, exist_ok=True)
        train(list(corpora.values()), path)
    return path


def declarations(folder: Path) -> Texts:
    """Each in about five pieces."""
    texts = defaultdict(list)
    for path in sorted(folder.glob("*.html")):
        page = path.read_text(encoding="utf-8")
        lines = [html.unescape(line) for line in re.findall(r"<p>(.*?)</p>", page)]
        if (code := re.search(r'data-iso6393="(\w+)"', page)) and len(lines) >= 50:
            language = canonical_language(code[1])
            if not usual_scripts(language) or main_script(lines) in usual_scripts(language):
                texts[language] += ["\n".join(lines[at : at + 12]) for at in range(0, len(lines) - 11, 12)]
    return texts


def report(name: str, texts: Texts, recipe: str = "multilingual", **settings: object) -> None:
    # The content model has a benchmark of its own.
    off = {"dedup.enabled": False, "score.enabled": False}
    pipeline, shares, reasons = Pipeline(recipe, set=off | settings), {}, {}
    for language, group in texts.items():
        reasons[language] = Counter(
            each.drop.reason for each in pipeline.judge(group) if not isinstance(each, Document)
        )
        shares[language] = 1 - reasons[language].total() / len(group)
    count = sum(map(len, texts.values()))
    print(f"{name}: {pipeline.ledger.kept / count:.1%} of {count:,} texts kept in {len(texts)} languages;", end=" ")
    print(f"95% or more in {sum(share >= 0.95 for share in shares.values())}; the least is {min(shares.values()):.1%}")
    if max(shares.values()) >= 0.95 and pipeline.ledger.kept > 0.8 * count:
        for language in sorted(shares, key=shares.get)[:8]:
            print(f"  {language:4} {shares[language]:.1%} of {len(texts[language])}", dict(reasons[language]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("udhr", type=Path, nargs="?")
    arguments = parser.parse_args()
    held_out, rng = read_files(arguments.data, held_out=True), random.Random(0)
    model = {"language.model": model_without_the_held_out_text(arguments.data)}
    clean, web = (
        {
            code: texts
            for code, files in held_out.items()
            if (
                texts := [text for name in files if name.startswith("web/") == is_web for text in articles(files[name])]
            )
        }
        for is_web in (False, True)
    )
    report("clean prose", clean, **model)
    report("lines of web excerpts, whose labels are noisy", web, **model)
    for title, unnatural in (("natural", False), ("unnatural", True)):
        inspected = defaultdict(list)
        for row in read_rows(arguments.data / "web/hplt-excerpts.jsonl.gz"):
            if row.get("language_right") and row["unnatural"] == unnatural:
                inspected[row["language"]].append(row["text"])
        for recipe in ("multilingual", "fineweb2"):
            report(f"{recipe}: excerpts that inspectors found {title}", inspected, recipe)
    spoilers = {
        "one sentence over and over": lambda text: " ".join([text[:120]] * 15),
        "a word a line": lambda text: "\n".join(re.findall(r"[^\s.。]{1,8}", text)),
        "letters shuffled": lambda text: re.sub(r"\S+", lambda word: "".join(rng.sample(word[0], len(word[0]))), text),
    }
    for name, spoil in spoilers.items():
        report(name, {code: list(map(spoil, texts[:10])) for code, texts in clean.items()}, **model)
    if arguments.udhr:
        known, texts = LanguageModel(BUNDLED).languages, declarations(arguments.udhr)
        report("UDHR", {code: each for code, each in texts.items() if code in known})
        unknown = {code: each for code, each in texts.items() if code not in known}
        report("UDHR in languages that the model lacks", unknown)
        report("the same without the trigram check", unknown, **{"language.min_trigram_fit": None})


if __name__ == "__main__":
    main()
