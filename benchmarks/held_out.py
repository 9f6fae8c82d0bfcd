"""Models that have seen no document of a fold's sites. They are cached: delete the folder after changing a model."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from sakin.core.folders import cache_folder
from training.labelled_pages import fold_of

FOLDS = 5


def test_fold(site: str) -> int:
    return fold_of(site, FOLDS, "test")


def _cached(kind: str, train: Callable) -> list[Path]:
    paths = [cache_folder() / f"benchmarks/{kind}-{fold}.npz" for fold in range(FOLDS)]
    paths[0].parent.mkdir(parents=True, exist_ok=True)
    for fold, path in enumerate(paths):
        if not path.exists():
            train(fold).save(path)
    print(f"The held-out {kind} models are in {paths[0].parent}")
    return paths


def extractors(data: Path, manuals: Path) -> list[Path]:
    from training.extractor_model import fit
    from training.more_pages import all_examples

    examples = cache(lambda: all_examples(data, manuals))
    return _cached("extractor", lambda fold: fit([each for each in examples() if test_fold(each.site) != fold]))


def content_models(documents: list) -> list[Path]:
    from training.content_model import fit, word_vectors

    vectors = cache(lambda: word_vectors(documents))
    return _cached(
        "content", lambda fold: fit([each for each in documents if test_fold(each.source.site) != fold], vectors())
    )
