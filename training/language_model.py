"""Trains the bundled language model from NTREX and Lingua's sentences.

    python training/language_model.py DATA/language services/sakin/stages/language/languages.ftz

One thread and fixed seeds: the same data gives the same file.
"""

import argparse
import base64
import random
import string
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import fasttext

from sakin.core.languages import canonical_language

NO_LANGUAGE = "zxx"
PASSAGES_PER_LANGUAGE = 5_000
# The web is mostly English and junk, and English is what the other languages borrow from.
WEIGHT = {"en": 8, "ja": 3, "zh": 2, NO_LANGUAGE: 8}
# Written Dari and Persian differ too little to split a score between them.
MERGED = {"prs": "fa"}
SYMBOLS = "|•-–—:;/()[]*+&%$€£#@©®™→»«“”\"'!?.,_=<>"

Corpus = dict[str, list[str]]


def read_corpus(archive: Path) -> Corpus:
    """Sentences by language, from files named `newstest2019-ref.deu.txt` or `de.txt`."""
    sentences: Corpus = defaultdict(list)
    with tarfile.open(archive) as tar:
        for member in tar:
            if file := tar.extractfile(member):
                language = canonical_language(member.name.split(".")[-2])
                lines = file.read().decode("utf-8-sig").splitlines()
                sentences[MERGED.get(language, language)] += filter(str.strip, lines)
    return sentences


def number(rng: random.Random) -> str:
    form = rng.choice(["{}", "{}", "{}.{}", "${}.{}", "{}%", "{}/{}", "{}:{}", "({})", "{}-{}", "{},{}"])
    return form.format(*(rng.randrange(10 ** rng.randint(1, 4)) for _ in range(2)))


def scramble(rng: random.Random, alphabet: str, longest: int) -> str:
    return "".join(rng.choices(alphabet, k=rng.randint(1, longest)))


def passage(rng: random.Random, sentences: list[str], english: list[str]) -> str:
    """Sentences as web pages have them: cut short, in other cases, among numbers, symbols and loan words."""
    words = " ".join(rng.choices(sentences, k=rng.randint(1, 3))).split()
    start = rng.randrange(max(1, len(words) // 2))
    words = words[start : start + rng.randint(4, 40)]
    if rng.random() < 0.3:
        # Headings and lists have few function words.
        words = [word for word in words if len(word) > 3 or rng.random() < 0.3] or words
    if rng.random() < 0.5:
        for _ in range(rng.randint(0, len(words) // 3)):
            noise = rng.choice([number(rng), rng.choice(SYMBOLS), rng.choice(rng.choice(english).split())])
            words.insert(rng.randint(0, len(words)), noise)
    text = " ".join(words)[: rng.randint(40, 300)]
    return rng.choices([text, text.lower(), text.title(), text.upper()], [14, 1, 4, 1])[0]


def junk(rng: random.Random, sentences: list[str]) -> str:
    """Text in no language: numbers, hashes, key mashing, symbols, wrongly decoded bytes."""
    sentence = rng.choice(sentences)
    repeated = scramble(rng, string.ascii_letters + SYMBOLS, 4)
    keys = rng.choice(["asdfghjkl", "qwertyuiop", "zxcvbnm", string.ascii_lowercase, string.ascii_letters])
    make_word = rng.choice(
        [
            lambda: number(rng),
            lambda: rng.randbytes(rng.randint(1, 20)).hex(),
            lambda: base64.b64encode(rng.randbytes(rng.randint(3, 40))).decode(),
            lambda: scramble(rng, keys, 12),
            lambda: scramble(rng, string.ascii_lowercase, 12),
            lambda: scramble(rng, SYMBOLS + string.punctuation, 6),
            lambda: scramble(rng, string.ascii_letters + string.digits + string.punctuation, 20),
            lambda: repeated * rng.randint(1, 8),
            lambda: rng.randbytes(12).decode("cp1252", "replace"),
            lambda: chr(rng.randrange(0x1F300, 0x1F650)) * rng.randint(1, 3),
            lambda: bytes(b for b in sentence.encode() if b > 127)[:30].decode("cp1252", "replace"),
        ]
    )
    return " ".join(" ".join(make_word() for _ in range(rng.randint(1, 30))).split())[:300]


def examples(corpora: list[Corpus], rng: random.Random) -> Iterator[str]:
    english = [sentence for corpus in corpora for sentence in corpus["en"]]
    languages = sorted({language for corpus in corpora for language in corpus})
    for language in languages:
        # Each corpus gets an equal share, however many translations of one text it holds.
        pools = [corpus[language] for corpus in corpora if language in corpus]
        for _ in range(PASSAGES_PER_LANGUAGE * WEIGHT.get(language, 1)):
            yield f"__label__{language} {passage(rng, rng.choice(pools), english)}\n"
    for _ in range(PASSAGES_PER_LANGUAGE * WEIGHT[NO_LANGUAGE]):
        yield f"__label__{NO_LANGUAGE} {junk(rng, rng.choice(list(corpora[0].values())))}\n"


def train(corpora: list[Corpus], output: Path) -> None:
    rng = random.Random(0)
    lines = list(examples(corpora, rng))
    rng.shuffle(lines)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(lines)
        file.flush()
        model = fasttext.train_supervised(
            file.name, dim=32, minn=1, maxn=4, bucket=400_000, minCount=200, epoch=4, lr=0.5, thread=1, seed=0
        )
        model.quantize(dsub=2, qnorm=True)
    model.save_model(str(output))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with ntrex.tar.xz and lingua.tar.xz")
    parser.add_argument("output", type=Path)
    parser.add_argument("--corpora", nargs="+", default=["ntrex", "lingua"], help="leave one out to test on it")
    arguments = parser.parse_args()
    train([read_corpus(arguments.data / f"{name}.tar.xz") for name in arguments.corpora], arguments.output)


if __name__ == "__main__":
    main()
