"""The commands that look after a result."""

from pathlib import Path
from typing import Annotated

import typer

from sakin.cli.options import EXIT_FAILED, Overrides, TextField
from sakin.core.errors import SakinError

commands = typer.Typer()

Result = Annotated[str, typer.Argument(metavar="OUT", help="A snapshot, or the folder or s3:// prefix that holds it.")]
Ids = Annotated[list[str] | None, typer.Option("--id", metavar="ID", help="May be repeated.")]
Urls = Annotated[list[str] | None, typer.Option("--url", metavar="URL", help="May be repeated.")]


@commands.command()
def report(
    result: Result,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A file, in place of the snapshot's.")] = None,
    groups: Annotated[
        list[str] | None,
        typer.Option("--group", metavar="NAME=FILE", help="Drop rates for texts with a listed word. May be repeated."),
    ] = None,
) -> None:
    """Write a page that shows what the filters did, also for a run that is still going."""
    from sakin.core import layout
    from sakin.publish.manifest import manifest_of
    from sakin.review.report import render_report
    from sakin.review.results import name_of, one_snapshot
    from sakin.stores.text_files import read_entries

    lists = {}
    for name, _, file in (group.partition("=") for group in groups or ()):
        if not (entries := read_entries(Path(file or name).expanduser(), "--group")):
            raise SakinError(f"--group: {file or name} has no words")
        lists[name if file else Path(name).stem] = entries
    snapshot = one_snapshot(result)
    page = render_report(snapshot, manifest_of(snapshot, name_of(snapshot.store)), lists).encode()
    target = output or f"{snapshot.store.root}/{layout.REPORT}"
    try:
        output.write_bytes(page) if output else snapshot.store.write(layout.REPORT, page)
    except OSError as error:
        raise SakinError(f"cannot write {target}: {error.strerror}") from None
    print(f"The report is {target}")


@commands.command()
def explain(
    source: Annotated[str, typer.Argument(metavar="FILE|OUT", help="An input file; or with --id or --url, a result.")],
    ids: Ids = None,
    urls: Urls = None,
    recipe: Annotated[str | None, typer.Option(metavar="NAME|FILE", help="For a file; web by default.")] = None,
    overrides: Overrides = None,
    record: Annotated[int, typer.Option(metavar="N", min=1, help="The file's record to begin with.")] = 1,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="The most records to show.")] = 3,
    text_field: TextField = "text",
) -> None:
    """Show a document's way through the stages: signals beside limits, edits, and the verdict."""
    from sakin.cli.review_output import print_way
    from sakin.recipes.resolve import load_recipe
    from sakin.review.explain import explain_files, explain_stored
    from sakin.review.results import one_snapshot

    if not (ids or urls):
        ways = explain_files([source], load_recipe(recipe or "web", overrides or ()), text_field, record, limit)
    elif recipe or overrides:
        raise SakinError("a result is explained by its own recipe; --recipe and --set are for a file")
    else:
        ways = explain_stored(one_snapshot(source), ids or (), urls or (), limit)
    for way in ways:
        print_way(way)


@commands.command()
def compare(
    first: Annotated[str, typer.Argument(metavar="A")],
    second: Annotated[str, typer.Argument(metavar="B")],
    examples: Annotated[int, typer.Option(metavar="N", min=0, max=100, help="For each kind of difference.")] = 2,
) -> None:
    """Show what two runs differ in: settings, funnels and kept documents."""
    from sakin.cli.review_output import print_comparison
    from sakin.review import compare
    from sakin.review.results import one_snapshot

    print_comparison(compare.compare(one_snapshot(first), one_snapshot(second), examples))


@commands.command()
def verify(result: Result) -> None:
    """Check a snapshot's or a build's checksums, ledger and files. Exits with 1 if anything is wrong."""
    from sakin.cli.summary import printable
    from sakin.review import verify

    results = verify.verify(result)
    for each in results:
        print(f"{each.location}: {'NOT whole' if each.faults else f'whole, {each.files:,} files checked'}")
        for fault in each.faults:
            print(" ", printable(fault))
    if any(each.faults for each in results):
        raise typer.Exit(EXIT_FAILED)


@commands.command()
def erase(
    result: Result,
    ids: Ids = None,
    urls: Urls = None,
    hosts: Annotated[
        list[str] | None, typer.Option("--host", metavar="HOST", help="With its subdomains. May be repeated.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and change nothing.")] = False,
) -> None:
    """Remove documents from shards, samples and reports, and keep them out from now on."""
    from sakin.review import erase

    try:
        results = erase.erase(result, ids or (), urls or (), hosts or (), dry_run=dry_run)
    except OSError as error:
        raise SakinError(f"cannot erase in {result}: {error.strerror}; the same command carries on") from None
    for each in results:
        verb = "would erase" if dry_run else "erased"
        print(f"{each.location}: {verb} {each.kept:,} kept and {each.dropped:,} dropped documents")
        for build, count in each.builds.items():
            print(f"  the build {build}", f"holds {count:,}; build it anew" if count else "cannot be read; check it")
