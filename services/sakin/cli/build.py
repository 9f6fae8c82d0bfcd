"""`sakin build`, and what it prints."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sakin.cli.options import EXIT_INCOMPLETE, Workers
from sakin.core.errors import SakinError

if TYPE_CHECKING:
    from sakin.build.manifest import Portion

commands = typer.Typer()


def _print_mix(portions: Sequence["Portion"], unit: str) -> None:
    from sakin.cli.summary import print_table

    rows = []
    for each in portions:
        tokens, share = (each.planned, each.planned_share) if each.tokens is None else (each.tokens, each.share)
        rows.append(
            [each.phase, each.group, f"{each.available:,}", f"{tokens:,}", f"{share:.2%}", f"{each.epochs:.3g}"]
        )
    print_table(["phase", "group", "available", unit, "share", "epochs"], rows, names=2)


@commands.command()
def build(
    spec: Annotated[Path, typer.Argument(metavar="SPEC", help="A YAML file.")],
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="OUT", help="A folder or s3:// prefix.")
    ] = None,
    plan: Annotated[bool, typer.Option("--plan", help="Print the mix, and write nothing.")] = False,
    overrides: Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="May be repeated.")] = None,
    workers: Workers = None,
) -> None:
    """Deduplicate, mix, split and tokenise cleaned data into training files. The same command resumes."""
    from sakin.build import runner
    from sakin.cli.summary import print_funnel, print_problems

    if plan:
        return _print_mix(runner.plan_dataset(spec, set=overrides or (), workers=workers), "tokens")
    if not output:
        raise SakinError("give -o OUT, or --plan")
    built = runner.build_dataset(spec, output, set=overrides or (), workers=workers)
    manifest = built.manifest
    print_funnel(manifest.funnel())
    _print_mix(manifest.mix, unit := "tokens" if manifest.tokenizer else "bytes")
    train, held = sum(each.tokens or 0 for each in manifest.mix), sum(manifest.holdout.values())
    print(f"{train:,} {unit} to train on and {held:,} held out are in {built.location}")
    print_problems(manifest.problems, len(manifest.problems))
    if manifest.problems:
        raise typer.Exit(EXIT_INCOMPLETE)
    return None
