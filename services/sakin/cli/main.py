"""The commands and their options. Each imports what it needs when it runs, so that help is quick."""

import gc
import logging
import os
import sys
from typing import Annotated, Literal

import typer

from sakin.cli import ablate, build, mesh, review, train
from sakin.cli.options import (
    EXIT_FAILED,
    EXIT_INCOMPLETE,
    IdField,
    Inputs,
    Only,
    Overrides,
    SnapshotName,
    TextField,
    Workers,
)
from sakin.core.errors import SakinError

_ALLOCATIONS_PER_COLLECTION = 200_000

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"sakin {version('sakin')}")
        raise typer.Exit


@app.callback()
def sakin(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Turns web crawls into training text for language models."""


@app.command()
def run(
    inputs: Inputs,
    output: Annotated[str, typer.Option("--output", "-o", metavar="OUT", help="A folder or s3:// prefix.")],
    recipe: Annotated[str, typer.Option(metavar="NAME|FILE", help="A bundled recipe, or a YAML file.")] = "web",
    snapshot: SnapshotName = None,
    overrides: Overrides = None,
    only: Only = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="A trial on the first N records.")] = None,
    sample: Annotated[float | None, typer.Option(metavar="FRACTION", help="A trial on a seeded sample.")] = None,
    workers: Workers = None,
    shard_format: Annotated[Literal["parquet", "jsonl"], typer.Option("--format", help="Of the shards.")] = "parquet",
    text_field: TextField = "text",
    id_field: IdField = "id",
) -> None:
    """Clean and deduplicate crawl files into a dataset.

    The same command resumes an interrupted run. Exits with 3 if some input was damaged or could not be read.
    """
    from sakin.cli.progress import progress_display
    from sakin.cli.summary import print_summary
    from sakin.local import runner

    with progress_display() as show_progress:
        result = runner.run(
            inputs,
            output,
            recipe=recipe,
            snapshot=snapshot,
            set=overrides or (),
            only=only,
            limit=limit,
            sample=sample,
            workers=workers,
            format=shard_format,
            text_field=text_field,
            id_field=id_field,
            on_progress=show_progress,
        )
    print_summary(result)
    if result.problems:
        raise typer.Exit(EXIT_INCOMPLETE)


@app.command()
def fetch(
    recipe: Annotated[str, typer.Argument(metavar="RECIPE", help="A bundled recipe, or a YAML file.")] = "web",
    overrides: Overrides = None,
) -> None:
    """Download and prepare a recipe's models and lists, for runs without a network."""
    from sakin.core.folders import cache_folder
    from sakin.core.pipeline import Pipeline
    from sakin.recipes.resolve import load_recipe

    for name, stage in Pipeline(load_recipe(recipe, overrides or ())).stages.items():
        for setting, checksum in stage.assets.items():
            print(f"{name}.{setting}  {checksum}")
    print(f"The recipe is ready to run offline. Downloads are kept in {cache_folder()}")


@app.command()
def recipes(
    recipe: Annotated[str, typer.Argument(metavar="[RECIPE]", help="A bundled recipe, or a YAML file.")] = "",
    overrides: Overrides = None,
) -> None:
    """List the bundled recipes, or print one with every setting and its dedup match curve."""
    from sakin.cli.recipes import print_list, print_resolved
    from sakin.recipes.resolve import load_recipe

    if recipe:
        print_resolved(load_recipe(recipe, overrides or ()))
    else:
        print_list()


@app.command()
def decrypt() -> None:
    """Copy standard input to standard output, with the values that the pii stage has encrypted put back."""
    from sakin.stages.pii import replacements

    sys.stdout.writelines(map(replacements.decrypt, sys.stdin))


app.add_typer(review.commands)
app.add_typer(ablate.commands)
app.add_typer(build.commands)
app.add_typer(train.commands, name="train")
app.add_typer(mesh.commands)


def main() -> None:
    # The workers are processes; a pool of threads in each would only get in the way.
    for threads in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(threads, "1")
    # Arrow's own allocator holds on to what it has freed.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    log = logging.getLogger("sakin")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    # Libraries log pieces of the pages that they fail on, unmasked.
    logging.lastResort = logging.NullHandler()
    # Start-up makes many lasting objects; searching them for garbage, then and at exit, is wasted.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    try:
        app(prog_name="sakin")
    except SakinError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(EXIT_FAILED)
    finally:
        if "torch" not in sys.modules:  # whose compiler would then report its objects as leaked
            gc.freeze()
