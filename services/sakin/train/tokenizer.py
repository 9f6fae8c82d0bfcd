"""Trains a vocabulary with SentencePiece, and writes it as a Hugging Face `tokenizer.json`."""

import io
import re
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import orjson
import sentencepiece

from sakin.core.errors import InputError, SakinError
from sakin.stores.objects import replacing

Kind = Literal["bpe", "unigram", "wordpiece"]

MULTIPLE = 128  # matrix kernels are quickest so

_SPECIALS = {"bpe": ["<|endoftext|>", "<|startoftext|>"], "unigram": ["<unk>", "</s>", "<s>"]}
_SPECIALS["wordpiece"] = ["[UNK]", "[SEP]", "[CLS]", "[PAD]", "[MASK]"]
_SPACE = "▁"
# Close to the cuts that each tokenizer makes when it is used.
_WORDS = {
    "bpe": re.compile(r"'(?:s|t|re|ve|m|ll|d)| ?[^\W\d_]+| ?\d+| ?(?:[^\s\w]|_)+|\s+(?!\S)|\s+"),
    "unigram": re.compile(r" ?(?:[^\W\d_]+|\d{1,3}|[^\s\w]+)"),
    "wordpiece": re.compile(r"[^\W_]+|\S"),
}
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
# GPT-2's alphabet, which gives each byte a visible character.
_BYTES = dict(zip(_PRINTABLE, _PRINTABLE, strict=True))
_BYTES |= {byte: 0x100 + number for number, byte in enumerate(sorted({*range(0x100)} - {*_PRINTABLE}))}
# The words come counted, cut and normalised. One thread gives one result.
_AS_GIVEN: dict[str, Any] = {"input_format": "tsv", "normalization_rule_name": "identity", "num_threads": 1}
_AS_GIVEN |= dict.fromkeys(("add_dummy_prefix", "remove_extra_whitespaces", "hard_vocab_limit"), False)
_AS_GIVEN |= dict.fromkeys(("split_by_unicode_script", "split_by_number"), False)
_AS_GIVEN |= {"bos_id": -1, "eos_id": -1, "minloglevel": 2, "max_sentencepiece_length": 32}
_MOST_WORDS, _LONGEST_WORD = 2_000_000, 48


def _count_words(texts: Iterable[str], kind: Kind) -> Counter[str]:
    counts: Counter[str] = Counter()
    for text in texts:
        counts.update(_WORDS[kind].findall(unicodedata.normalize("NFKC" if kind == "unigram" else "NFC", text)))
        if len(counts) > 2 * _MOST_WORDS:
            counts = Counter(dict(counts.most_common(_MOST_WORDS)))
    words: Counter[str] = Counter()
    for word, count in counts.items():
        words[_spelled(word[:_LONGEST_WORD], kind)] += count
    return words


def _spelled(word: str, kind: Kind) -> str:
    if kind == "bpe":
        return word.encode(errors="replace").decode("latin-1").translate(_BYTES)
    return word.replace(" ", _SPACE) if kind == "unigram" else _SPACE + word


def _learn_pieces(words: Counter[str], kind: Kind, size: int) -> dict[str, float]:
    """With their scores, in the order in which they were learned."""
    model = io.BytesIO()
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", errors="replace") as file:
        file.writelines(f"{word}\t{count}\n" for word, count in sorted(words.items()) if word.isprintable())
        file.flush()
        try:
            sentencepiece.SentencePieceTrainer.train(
                input=file.name,
                model_writer=model,
                model_type="unigram" if kind == "unigram" else "bpe",
                vocab_size=size,
                character_coverage=1.0 if kind == "bpe" else 0.9995,
                **_AS_GIVEN,
            )
        except RuntimeError:
            raise InputError(f"the text has more different characters than a vocabulary of {size} can hold") from None
    learned = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return {learned.id_to_piece(number): learned.get_score(number) for number in range(1, learned.get_piece_size())}


def _byte_level_bpe(pieces: Iterable[str], size: int) -> dict[str, Any]:
    tokens = {token: number for number, token in enumerate([*_SPECIALS["bpe"], *map(chr, _BYTES.values())])}
    merges: list[list[str]] = []
    for piece in pieces:
        halves = [
            [piece[:at], piece[at:]] for at in range(1, len(piece)) if piece[:at] in tokens and piece[at:] in tokens
        ]
        if halves and len(tokens) < size and piece not in tokens:
            tokens[piece] = len(tokens)
            merges += halves
    steps = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": True}
    model = {"type": "BPE", "vocab": tokens, "merges": merges}
    return {"normalizer": None, "pre_tokenizer": steps, "decoder": steps, "model": model}


def _unigram(pieces: dict[str, float], size: int) -> dict[str, Any]:
    fixed = [*_SPECIALS["unigram"], *(f"<0x{byte:02X}>" for byte in range(0x100))]
    learned = sorted(pieces.items(), key=lambda item: len(item[0]) > 1)  # the characters stay in any case
    vocabulary = [*([token, 0.0] for token in fixed), *map(list, learned)][:size]
    spaces = {"type": "Metaspace", "replacement": _SPACE, "prepend_scheme": "never", "split": True}
    decoders = [
        {"type": "Replace", "pattern": {"String": _SPACE}, "content": " "},
        {"type": "ByteFallback"},
        {"type": "Fuse"},
    ]
    model = {"type": "Unigram", "vocab": vocabulary, "unk_id": 0, "byte_fallback": True}
    decoder = {"type": "Sequence", "decoders": decoders}
    return {"normalizer": {"type": "NFKC"}, "pre_tokenizer": spaces, "decoder": decoder, "model": model}


def _wordpiece(pieces: Iterable[str], size: int) -> dict[str, Any]:
    learned = [piece for piece in pieces if piece != _SPACE]
    characters = [form for piece in learned if len(piece) == 1 for form in (piece, f"##{piece}")]
    longer = (piece[1:] if piece.startswith(_SPACE) else f"##{piece}" for piece in learned if len(piece) > 1)
    tokens = list(dict.fromkeys([*_SPECIALS["wordpiece"], *characters, *longer]))[:size]
    model: dict[str, Any] = {
        "type": "WordPiece",
        "vocab": {token: number for number, token in enumerate(tokens)},
        "unk_token": "[UNK]",
    }
    model |= {"continuing_subword_prefix": "##", "max_input_chars_per_word": 1000}
    decoder = {"type": "WordPiece", "prefix": "##", "cleanup": True}
    return {
        "normalizer": {"type": "NFC"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "decoder": decoder,
        "model": model,
    }


def train_tokenizer(texts: Iterable[str], output: Path, kind: Kind, size: int) -> int:
    """Returns the vocabulary's size: the next multiple of 128, or the last one that the text fills."""
    size = -(-size // MULTIPLE) * MULTIPLE
    pieces = _learn_pieces(_count_words(texts, kind), kind, size + (kind != "unigram") * MULTIPLE)

    def assembled(size: int) -> dict[str, Any]:
        return (
            _unigram(pieces, size)
            if kind == "unigram"
            else (_byte_level_bpe if kind == "bpe" else _wordpiece)(pieces, size)
        )

    size = len(assembled(size)["model"]["vocab"]) // MULTIPLE * MULTIPLE
    if size < 3 * MULTIPLE:
        raise InputError(
            f"there is too little text, or --size is too small, for the least vocabulary of {3 * MULTIPLE}"
        )
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False) | {"special": True}
    added = [{"id": number, "content": token} | flags for number, token in enumerate(_SPECIALS[kind])]
    spec = orjson.dumps({"version": "1.0", "added_tokens": added, "post_processor": None} | assembled(size))
    try:
        with replacing(output) as temporary:
            temporary.write_bytes(spec)
    except OSError as error:
        raise SakinError(f"cannot write {output}: {error.strerror}") from None
    return size
