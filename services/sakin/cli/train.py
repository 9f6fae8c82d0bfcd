"""`sakin train`, and what it prints."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from sakin.cli.options import TextField
from sakin.core.errors import SakinError

commands = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Make a model for a recipe to use.")

Output = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write it.")]
Limit = Annotated[
    int, typer.Option(metavar="N", min=1, help="The most documents to take from the input, or from each side.")
]
Side = Annotated[list[str] | None, typer.Option(metavar="INPUT", help="May be repeated.")]


def _print_recipe(name: str, settings: dict[str, Any], stage: str = "score", **origin: str) -> None:
    import yaml

    print("\n# To use it, in a recipe:")
    print(yaml.safe_dump({stage: origin | {"scorers": {name: settings}}}, sort_keys=False, allow_unicode=True), end="")


@commands.command()
def classifier(
    output: Output,
    inputs: Annotated[list[str] | None, typer.Argument(metavar="[INPUT...]", help="With --label or --score.")] = None,
    good: Side = None,
    bad: Side = None,
    label: Annotated[str | None, typer.Option(metavar="FIELD", help="Holds each document's class.")] = None,
    score: Annotated[str | None, typer.Option(metavar="FIELD", help="A field or signal to imitate.")] = None,
    at: Annotated[float | None, typer.Option(metavar="SCORE", help="The least that counts as good.")] = None,
    char_ngrams: Annotated[bool, typer.Option("--char-ngrams", help="Also character 2- to 5-grams; slower.")] = False,
    limit: Limit = 200_000,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1)] = 0,
    text_field: TextField = "text",
) -> None:
    """Train a fastText classifier: from --good and --bad documents, or from INPUT with --label or --score."""
    from sakin.recipes.resolve import load_recipe
    from sakin.train import classifier as trainer
    from sakin.train.examples import read_documents

    recipe = load_recipe("web", only="extract,normalize")
    if good and bad and not (inputs or label or score):
        sides = ((trainer.GOOD, good), (trainer.BAD, bad))
        examples = [
            trainer.example(each, side)
            for side, given in sides
            for each in read_documents(given, recipe, text_field, limit)
        ]
    elif inputs and bool(label) != bool(score) and not (good or bad):
        documents = read_documents(inputs, recipe, text_field, limit)
        examples = trainer.labelled(documents, str(label or score), as_scores=bool(score))
    else:
        raise SakinError("give --good and --bad (each once for every input), or INPUT with either --label or --score")
    result = trainer.train(examples, output, at=at, char_ngrams=char_ngrams, seed=seed)
    by_class = result.settings.category
    print(f"Trained on {result.trained_on:,} documents. On {result.held_out:,} others, for {result.aim}:\n")
    width = max(len(each.name) for each in result.qualities) + 9
    print(f"{'class' if by_class else 'threshold':{width}} precision  recall  chosen")
    for name, *shares in result.qualities:
        print(f"{name:{width}}   " + " ".join("      -" if each is None else f"{each:7.3f}" for each in shares))
    settings = result.settings.model_dump(exclude_defaults=True)
    settings = {"kind": settings.pop("kind")} | settings
    if by_class:  # early, so that every later stage can have settings by category
        _print_recipe("category_confidence", settings, "categorize", use="score", after="normalize")
    else:
        _print_recipe("quality_score", settings)


@commands.command()
def perplexity(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="A sample of what is to be scored.")],
    output: Output,
    model: Annotated[str, typer.Option(metavar="FILE", help="KenLM's; {language} stands for each language.")],
    pieces: Annotated[str | None, typer.Option(metavar="FILE", help="SentencePiece's, likewise.")] = None,
    languages: Annotated[str, typer.Option(metavar="CODE,...")] = "en",
    limit: Limit = 50_000,
    text_field: TextField = "text",
) -> None:
    """Calibrate the cut-offs between head, middle and tail on a sample."""
    import numpy as np

    from sakin.recipes.resolve import load_recipe
    from sakin.train.cutoffs import SIGNAL, calibrate
    from sakin.train.examples import read_documents

    def located(address: str) -> str:
        return address if "://" in address else str(Path(address).expanduser().absolute())

    scorer = {"kind": "perplexity", "model": located(model), "languages": languages.split(",")}
    scorer |= {"pieces": located(pieces)} if pieces else {}
    settings = {f"score.scorers.{SIGNAL}": scorer, "language.keep": scorer["languages"]}
    recipe = load_recipe("web", settings, only="extract,language,normalize,score")
    wanted = recipe.resolved()["language"]["keep"]
    for language, values in calibrate(read_documents(inputs, recipe, text_field, limit), wanted, output).items():
        head, middle = np.percentile(values, [33, 67])
        print(f"{language}: {len(values):,} documents; head up to {head:,.1f}, middle up to {middle:,.1f}")
    _print_recipe(SIGNAL, scorer | {"cutoffs": located(str(output)), "keep": ["head", "middle"]})


@commands.command()
def tokenizer(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help="Cleaned text.")],
    output: Output,
    kind: Annotated[Literal["bpe", "unigram", "wordpiece"], typer.Option(help="BPE is byte-level.")] = "bpe",
    size: Annotated[int, typer.Option(min=1, help="Rounded up to a multiple of 128.")] = 32_768,
    limit: Limit = 1_000_000,
    text_field: TextField = "text",
) -> None:
    """Train a vocabulary, and write it as a tokenizer.json."""
    from sakin.recipes.resolve import load_recipe
    from sakin.train.examples import read_documents
    from sakin.train.tokenizer import train_tokenizer

    path = output if output.suffix == ".json" else output / "tokenizer.json"
    documents = read_documents(inputs, load_recipe("web", only="extract"), text_field, limit)
    reached = train_tokenizer((each.text for each in documents), path, kind, size)
    print(f"{reached:,} tokens{', which is all that the text gives' if reached < size else ''}. In a build's spec:")
    print(f"tokenizer: {path.resolve()}")
