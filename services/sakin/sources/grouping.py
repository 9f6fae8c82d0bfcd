"""Groups files into numbered sources, and chooses those that a sampled run reads."""

import math
from collections.abc import Callable, Iterator, Sequence

from sakin.core.sampling import draw
from sakin.core.source import InputFile, Source

_LARGE_FILE = 64 << 20
_RUN_BYTES = 256 << 20
_RUN_FILES = 20_000
_FEWEST_SAMPLED_SOURCES = 8


def _usual_size(files: Sequence[InputFile]) -> float:
    sizes = [file.size for file in files if file.size is not None]
    return sum(sizes) / len(sizes) if sizes else 1


def weight_of(files: Sequence[InputFile], usual_size: float | None = None) -> float:
    """Their bytes, taking a file of unknown size to be like the others."""
    usual_size = usual_size or _usual_size(files)
    return sum(usual_size if file.size is None else file.size for file in files) or 1


def group_into_sources(
    files: list[InputFile],
    first_number: int,
    text_field: str,
    id_field: str,
    mask: Callable[[str], str],
    run_bytes: int = _RUN_BYTES,
) -> list[Source]:
    for file in files:
        file.name, file.path = mask(file.name), file.path and mask(file.path)
        file.fields = file.fields and {name: mask(value) for name, value in file.fields.items()}
    usual_size = _usual_size(files)
    return [
        Source(number=number, files=run, weight=weight_of(run, usual_size), text_field=text_field, id_field=id_field)
        for number, run in enumerate(_runs(files, run_bytes), first_number)
    ]


def _runs(files: list[InputFile], most_bytes: int) -> Iterator[list[InputFile]]:
    run: list[InputFile] = []
    run_bytes = 0
    for file in files:
        size = most_bytes if file.size is None or file.size >= _LARGE_FILE else file.size
        if run and (run_bytes + size > most_bytes or run_bytes == most_bytes or len(run) == _RUN_FILES):
            yield run
            run, run_bytes = [], 0
        run.append(file)
        run_bytes += size
    if run:
        yield run


def sample_sources(sources: list[Source], fraction: float, seed: int) -> list[Source]:
    """Whole sources first, then records within them, so that a small trial does not download a whole crawl."""
    count = min(len(sources), max(_FEWEST_SAMPLED_SOURCES, math.ceil(fraction * len(sources))))
    chosen = sorted(sources, key=lambda source: draw(seed, b"source", source.number))[:count]
    share = min(fraction * len(sources) / count, 1.0)
    return [source.model_copy(update={"share": share}) for source in sorted(chosen, key=lambda source: source.number)]
