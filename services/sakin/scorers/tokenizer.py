"""A Hugging Face or SentencePiece tokenizer that takes everything in a document as text."""

import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from sakin.core.errors import RecipeError
from sakin.stores.assets import fetch_asset

Tokens = NDArray[Any]

_ENDS = ("<|endoftext|>", "<|end_of_text|>", "</s>", "<eos>", "[EOS]", "[SEP]")
_BEGINNINGS = ("<|begin_of_text|>", "<|startoftext|>", "<s>", "<bos>", "[BOS]", "[CLS]", "<|endoftext|>")
_FILES = ("tokenizer.json", "*.model")


def find_tokenizer(address: str) -> Path:
    """Its file, given that, a folder, or a model on the hub."""
    is_whole_model = address.startswith("hf://") and address.rstrip("/").count("/") == 3
    path = fetch_asset(f"{address.rstrip('/')}/tokenizer*" if is_whole_model else address, "tokenizer")
    files = [file for pattern in _FILES for file in sorted(path.glob(pattern))] if path.is_dir() else [path]
    if not files:
        raise RecipeError(f"tokenizer: {address} has no tokenizer.json or SentencePiece model; name its file")
    return files[0]


class Tokenizer:
    def __init__(self, path: Path) -> None:
        self._encode: Callable[[list[str]], list[Tokens]]
        self.find: Callable[[str], int | None]
        self._spell: Callable[[int], str]
        self._specials: dict[int, str] = {}
        self._configured: dict[str, Any] = {}
        try:
            self.size = self._load_json(path) if path.suffix == ".json" else self._load_pieces(path)
        except Exception as error:  # both libraries raise bare ones
            raise RecipeError(f"tokenizer: {path} cannot be loaded: {str(error).splitlines()[0]}") from None
        self._is_special = np.zeros(self.size, np.bool_)
        self._is_special[list(self._specials)] = True

    def _load_json(self, path: Path) -> int:
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")  # the workers are the parallelism
        os.environ.setdefault("RAYON_NUM_THREADS", "1")
        import tokenizers

        spec = orjson.loads(path.read_text(encoding="utf-8-sig"))
        spec |= {"truncation": None, "padding": None}  # a saved limit would silently cut the documents
        spec["model"] |= {"dropout": None} if spec["model"].get("dropout") else {}
        model: Any = tokenizers.Tokenizer.from_str(orjson.dumps(spec).decode())
        if hasattr(model, "compile"):  # from version 1.0, which transformers does not allow yet
            model, options = model.compile(), {"add_special_tokens": False, "encode_special_tokens": True}
            self._encode = lambda texts: [np.from_dlpack(model.encode(text, **options).ids_dlpack) for text in texts]
        else:
            model.encode_special_tokens = True
            encode = partial(model.encode_batch_fast, add_special_tokens=False)
            self._encode = lambda texts: [np.array(each.ids, np.int64) for each in encode(texts)]
        unknown = {spec["model"].get("unk_id"), model.token_to_id(spec["model"].get("unk_token") or "")}
        self._specials = {
            each["id"]: each["content"]
            for each in spec["added_tokens"]
            if each["special"] and each["id"] not in unknown
        }
        if (config := path.with_name("tokenizer_config.json")).exists():
            self._configured = orjson.loads(config.read_bytes())
        self.find, self._spell = model.token_to_id, model.id_to_token
        return int(max(model.get_vocab().values())) + 1

    def _load_pieces(self, path: Path) -> int:
        import sentencepiece

        model = sentencepiece.SentencePieceProcessor(model_file=str(path))
        self._encode = lambda texts: [np.array(model.encode(text), np.int64) for text in texts]
        self.find = lambda piece: number if model.id_to_piece(number := model.piece_to_id(piece)) == piece else None
        self._spell = model.id_to_piece
        marks = {"eos_token": model.eos_id(), "bos_token": model.bos_id()}
        self._configured = {name: model.id_to_piece(number) for name, number in marks.items() if number >= 0}
        return int(model.get_piece_size())

    def mark(self, kind: str, spelling: str | None) -> int:
        """The number of `eos` or `bos`: the one named, or else the tokenizer's own."""
        configured = self._configured.get(f"{kind}_token")
        own = configured.get("content") if isinstance(configured, dict) else configured
        usual = (*filter(None, [own]), *(_ENDS if kind == "eos" else _BEGINNINGS))
        for candidate in [spelling] if spelling else usual:
            if (number := self.find(candidate)) is not None:
                return number
        raise RecipeError(f"tokenizer.{kind}: it has no token {spelling or 'of the usual names'}; name one that it has")

    def reserve(self, *numbers: int | None) -> None:
        """No text shall give these tokens, even if the tokenizer does not call them special."""
        for number in numbers:
            if number is not None and len(spelling := self._spell(number)) > 1:
                self._specials[number], self._is_special[number] = spelling, True

    def encode(self, texts: Sequence[str]) -> list[Tokens]:
        encoded = self._encode(list(texts))
        for at, tokens in enumerate(encoded):
            # A Unigram model has them among its pieces, so the spelling is encoded in two halves.
            if self._is_special.take(tokens).any():
                spellings = "|".join(
                    f"(?<={re.escape(each[0])})(?={re.escape(each[1:])})"
                    for each in (self._specials[number] for number in np.unique(tokens[self._is_special.take(tokens)]))
                )
                halves = re.split(
                    spellings, unicodedata.normalize("NFKC", texts[at]) if self.folds_width else texts[at]
                )
                encoded[at] = np.concatenate(self._encode(halves))
        return encoded

    @cached_property
    def folds_width(self) -> bool:
        """Whether it applies NFKC itself."""
        wide, plain = self._encode(["ｗｉｄｅ １", "wide 1"])
        return np.array_equal(wide, plain)
