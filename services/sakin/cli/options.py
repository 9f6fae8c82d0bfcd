"""Options and exit statuses that several commands share."""

from typing import Annotated

import typer

EXIT_FAILED, EXIT_INCOMPLETE = 1, 3

Inputs = Annotated[
    list[str],
    typer.Argument(
        metavar="INPUT...",
        help="Files, folders, globs, s3:// or https:// addresses, warc.paths.gz listings, "
        "Common Crawl names (CC-MAIN-2025-13) or earlier results.",
    ),
]
SnapshotName = Annotated[
    str | None, typer.Option(metavar="NAME", help='The folder under OUT: the crawl\'s name, or else "default".')
]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="STAGE.KEY=VALUE", help="Change a setting; the value is YAML. May be repeated."),
]
Only = Annotated[str | None, typer.Option(metavar="STAGE,...", help="Run just these stages, and pii.")]
Workers = Annotated[int | None, typer.Option(metavar="N", min=1, help="Processes; by default one a core.")]
TextField = Annotated[str, typer.Option(metavar="NAME", help="In JSONL and Parquet input.")]
IdField = TextField
