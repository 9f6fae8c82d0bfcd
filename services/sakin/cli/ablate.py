"""`sakin ablate`, and what it prints."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sakin.cli.options import TextField
from sakin.core.errors import SakinError
from sakin.core.extras import require_extra

if TYPE_CHECKING:
    from sakin.train.ablation import Ablation

commands = typer.Typer()


def _print_ablation(found: "Ablation", seeds: int) -> None:
    from sakin.cli.summary import print_table

    print(
        f"{seeds} models on {found.tokens:,} tokens of each; {found.questions} questions, {found.chance:.0%} by chance."
    )
    rows = [
        [
            each.name,
            "{:.3f} ± {:.3f}".format(*each.loss),
            "{:.1%} ± {:.1%}".format(*each.accuracy),
            f"{each.left_out:,}",
        ]
        for each in found.results
    ]
    print_table(["result", "held-out bits a token", "accuracy", "documents left out"], rows)
    first, *others = found.results
    for each in others:
        print(f"{each.name} against {first.name}, with 95% intervals:")
        for change, written, is_better in (
            (each.loss_change, "loss {:+.3f} ± {:.3f}", each.loss_change.mean < 0),
            (each.accuracy_change, "accuracy {:+.1%} ± {:.1%}", each.accuracy_change.mean > 0),
        ):
            print(
                f"  {written.format(*change)}:",
                "within noise" if change.is_within_noise else "better" if is_better else "worse",
            )


@commands.command()
def ablate(
    results: Annotated[list[str], typer.Argument(metavar="A B...", help="Results, or any other input.")],
    held_out: Annotated[list[str], typer.Option(metavar="INPUT", help="Text to measure on. May be repeated.")],
    questions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="JSONL with question, choices and answer.")
    ] = None,
    size: Annotated[Literal["tiny", "small", "medium"], typer.Option(help="Beyond tiny, use a GPU.")] = "tiny",
    tokens: Annotated[int | None, typer.Option(metavar="N", min=1, help="To train each model on.")] = None,
    seeds: Annotated[int, typer.Option(metavar="N", min=2, help="Models for each result.")] = 3,
    tokenizer: Annotated[str | None, typer.Option(metavar="FILE", help="By default a token is a byte.")] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="The most documents to read of each.")] = 200_000,
    text_field: TextField = "text",
) -> None:
    """Train the same small language model on each result, and compare them on held-out text."""
    if len(results) < 2:
        raise SakinError("give at least two results to compare")
    require_extra("transformers", "sakin ablate", "torch")
    from sakin.recipes.resolve import load_recipe
    from sakin.train import ablation
    from sakin.train.examples import read_documents
    from sakin.train.questions import read_questions
    from sakin.workers.process import available_cores

    # Nothing of the text is shown or stored, so it is taken as it is.
    recipe = load_recipe("web", {"pii.enabled": False}, only="extract")

    def texts(*inputs: str) -> list[str]:
        return [document.text for document in read_documents(inputs, recipe, text_field, limit)]

    asked = read_questions(questions) if questions else None
    corpora, tests = [(name, texts(name)) for name in results], texts(*held_out)
    found = ablation.ablate(
        corpora, tests, asked, size=size, tokens=tokens, seeds=seeds, tokenizer=tokenizer, threads=available_cores()
    )
    _print_ablation(found, seeds)
