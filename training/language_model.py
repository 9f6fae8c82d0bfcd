"""Trains the bundled language model from news, Lingua's sentences, web excerpts and manuals.

    python -m training.language_model DATA MANUALS services/sakin/scorers/language/languages.ftz

One thread and fixed seeds: the same data gives the same file. The excerpts that HPLT's inspectors have read are left
out, for benchmarks/language.py.
"""

import argparse
import base64
import random
import re
import string
import tarfile
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import fasttext

from sakin.core.languages import canonical_language
from sakin.text.prose import prose_of
from training.documents import read_rows, texts_of_manuals

NO_LANGUAGE = "zxx"
PASSAGES_PER_LANGUAGE = 3_000
# Those with a large share of the web. A label of any other language is more often a mistake.
LARGE = re.findall(
    r"\w+",
    "ar bg cs da de el en es fa fi fr he hi hr hu id it ja ko lt ms nb nl pl pt ro ru sk sl sr sv th tr uk vi zh",
)
# The web is mostly English and junk, and English is what the other languages borrow from.
WEIGHT = dict.fromkeys(LARGE, 3) | {"en": 20, "ja": 10, "zh": 5, "id": 4, "ms": 2, "bs": 3, NO_LANGUAGE: 24}
# Written Dari and Persian differ too little to split a score between them. The others are one language's two codes.
MERGED = {"prs": "fa", "fuv": "ff", "pbt": "ps", "quy": "qu"}
NOT_WORDS = re.compile(r"[!-@\[-`{-~]|[A-Z](?=[A-Z])")
WORD = re.compile(r"[^\s\d!-/:-@]+")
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


def pieces_of(text: str) -> list[str]:
    """Lines, and long lines in pieces, about as long as sentences. Those that are mostly signs or capitals are junk."""
    pieces = re.findall(r"[^\n]{1,160}\S{0,20}", text)
    return [piece for piece in pieces if len(piece) >= 12 and 4 * len(NOT_WORDS.findall(piece)) < len(piece)]


def web_excerpts(data: Path) -> Iterator[tuple[str, str]]:
    """Each language and text, but for those that the benchmark uses."""
    for row in read_rows(data / "web/hplt-excerpts.jsonl.gz"):
        if "language_right" not in row:
            language = canonical_language(row["language"])
            yield MERGED.get(language, language), row["text"]


def large_vocabularies(clean: list[Corpus]) -> dict[str, set[str]]:
    """For each word, the large languages that have it."""
    languages = defaultdict(set)
    for corpus in clean:
        for language in LARGE:
            for word in set(WORD.findall(" ".join(corpus.get(language, ())).lower())):
                languages[word].add(language)
    return languages


def is_borrowed(piece: str, language: str, vocabularies: dict[str, set[str]]) -> bool:
    """Pages in a small language are full of lines in a large one, and many are labelled wrongly altogether."""
    words = WORD.findall(piece.lower())
    known = Counter(other for word in words for other in vocabularies.get(word, ()))
    own = known.pop(language, 0)
    return any(count > own and count >= 0.75 * len(words) for count in known.values())


def read_clean(data: Path) -> list[Corpus]:
    return [read_corpus(data / f"language/{name}.tar.xz") for name in ("ntrex", "lingua")]


def read_excerpts(data: Path, clean: list[Corpus]) -> Corpus:
    excerpts, vocabularies = defaultdict(list), large_vocabularies(clean)
    for language, text in web_excerpts(data):
        excerpts[language] += (piece for piece in pieces_of(text) if not is_borrowed(piece, language, vocabularies))
    return excerpts


def read_manuals(manuals: Path) -> Corpus:
    """A translated manual has English lines too."""
    technical = defaultdict(list)
    for source in texts_of_manuals(manuals):
        pieces = pieces_of(prose_of(source.text).text)
        technical[source.language] += (each for each in pieces if source.language == "en" or re.search("[ぁ-ヺ]", each))
    return technical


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
    # The samples that the model is asked about begin and end within words.
    text = " ".join(words)[rng.randrange(4) :][: rng.randint(40, 300)]
    return rng.choices([text, text.lower(), text.title(), text.upper()], [14, 1, 4, 1])[0]


def mixed(rng: random.Random, text: str, others: list[str], most: float) -> str:
    """With a stretch of another language, of up to `most` times its own bytes."""
    other = " ".join(rng.choices(others, k=4)).encode()[: int(rng.uniform(0, most) * len(text.encode()))]
    at = rng.randrange(len(text) + 1)
    return " ".join(f"{text[:at]} {other.decode(errors='ignore')} {text[at:]}".split())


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
    english = [sentence for corpus in corpora for sentence in corpus["en"] if sentence.strip()]
    languages = sorted({language for corpus in corpora for language in corpus})
    for language in languages:
        # Each corpus gets an equal share, however many translations of one text it holds.
        pools = [corpus[language] for corpus in corpora if corpus.get(language)]
        for _ in range(PASSAGES_PER_LANGUAGE * WEIGHT.get(language, 1)):
            text = passage(rng, rng.choice(pools), english)
            # Pages in other scripts are full of English terms and untranslated lines. English ones quote a little.
            if 2 * len(text.encode()) > 3 * len(text) and rng.random() < 0.4:
                text = mixed(rng, text, english, 1.0)
            elif language == "en" and rng.random() < 0.25:
                text = mixed(rng, text, corpora[0][rng.choice(LARGE)], 0.3)
            yield f"__label__{language} {text}\n"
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
    parser.add_argument("data", type=Path, help="the folder with language/ and web/")
    parser.add_argument("manuals", type=Path, help="the folder that scripts/get-manuals has filled")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    excerpts = read_excerpts(arguments.data, clean := read_clean(arguments.data))
    # The excerpts count twice, since they are most like what the model will meet.
    train([*clean, excerpts, excerpts, read_manuals(arguments.manuals)], arguments.output)


if __name__ == "__main__":
    main()
