"""The commands that run the mesh and talk to it."""

import json
import sys
import time
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from sakin.cli.options import EXIT_FAILED, EXIT_INCOMPLETE, IdField, Inputs, Only, Overrides, SnapshotName, TextField
from sakin.core.errors import Unavailable

if TYPE_CHECKING:
    from sakin.mesh.client import ControlClient
    from sakin.v1.control_pb2 import SnapshotStatus

commands = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="SNAPSHOT")]
Wait = Annotated[bool, typer.Option("--wait", help="Return only when the snapshot is published.")]

_POLL_SECONDS, _SECONDS_BETWEEN_LINES = 0.3, 2


@commands.command()
def serve(
    service: Annotated[str, typer.Argument(help="ingest, a stage, publish or control; a+b runs both in one process.")],
    host: Annotated[str | None, typer.Option(help="The address to listen on; by default the loopback.")] = None,
    port: Annotated[int | None, typer.Option(help="For gRPC.")] = None,
    metrics_port: Annotated[int | None, typer.Option(help="For /metrics, /healthz and /readyz.")] = None,
) -> None:
    """Run one service of the mesh. It finds its servers in SAKIN_KAFKA, SAKIN_REDIS and SAKIN_STORE."""
    from sakin.mesh.serve import serve
    from sakin.mesh.settings import MeshSettings

    serve(service, MeshSettings.from_environment(host=host, port=port, metrics_port=metrics_port))


@commands.command()
def up(
    kafka: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="By default SAKIN_KAFKA.")] = None,
    redis: Annotated[str | None, typer.Option(metavar="URL", help="By default SAKIN_REDIS.")] = None,
    store: Annotated[str | None, typer.Option(metavar="OUT", help="By default SAKIN_STORE.")] = None,
) -> None:
    """Run every service of the mesh on this machine."""
    import os

    from sakin.mesh.settings import MeshSettings
    from sakin.mesh.up import up

    given = {"SAKIN_KAFKA": kafka, "SAKIN_REDIS": redis, "SAKIN_STORE": store}
    os.environ.update({name: value for name, value in given.items() if value})
    up(MeshSettings.from_environment())


def _client() -> "ControlClient":
    from sakin.mesh.client import ControlClient
    from sakin.mesh.settings import MeshSettings

    return ControlClient(MeshSettings.from_environment())


@commands.command()
def submit(
    inputs: Inputs,
    snapshot: SnapshotName = None,
    recipe: Annotated[str, typer.Option(metavar="NAME|FILE", help="By default the snapshot's, or the mesh's.")] = "",
    overrides: Overrides = None,
    only: Only = None,
    shard_format: Annotated[Literal["parquet", "jsonl"] | None, typer.Option("--format", help="Of the shards.")] = None,
    text_field: TextField = "text",
    id_field: IdField = "id",
    wait: Wait = False,
) -> None:
    """Hand input to the mesh. Files that the snapshot has already are passed over."""
    from sakin.v1.control_pb2 import SubmitRequest

    if Path(recipe).is_file():
        from sakin.recipes.resolve import load_recipe

        recipe = json.dumps(load_recipe(recipe).resolved())
    # The services have another working folder.
    inputs = [
        given if "://" in given or given.startswith("CC-MAIN-") else str(Path(given).absolute()) for given in inputs
    ]
    request = SubmitRequest(inputs=inputs, snapshot=snapshot, recipe=recipe, overrides=overrides, format=shard_format)
    request.MergeFrom(SubmitRequest(only=only.split(",") if only else None, text_field=text_field, id_field=id_field))
    response = _client().submit(request)
    for notice in response.notices:
        print(notice, file=sys.stderr)
    _after_adding(response, wait)


def _after_adding(response: Any, wait: bool) -> None:
    print(f"{response.files_added:,} files added to {response.status.name}")
    if wait:
        _conclude(_follow(response.status.name)[0])


def _line(status: "SnapshotStatus") -> str:
    left = f"  {timedelta(seconds=round(status.seconds_left))} left" if status.HasField("seconds_left") else ""
    problems = f"  {status.problem_count:,} problems" if status.problem_count else ""
    progress = f"{status.done:.0%}  {status.sources_done:,} of {status.sources:,} sources"
    kept = f"{status.records_kept:,} of {status.records_read:,} kept"
    unserved = f"  waiting for `sakin serve {'+'.join(status.unserved)}`" if status.unserved else ""
    return f"{status.name}  {status.state}  {progress}  {kept}{left}{problems}{unserved}"


def _follow(snapshot: str) -> list["SnapshotStatus"]:
    """Until nothing is running or paused. The control service may restart meanwhile."""
    client, shown, shown_at = _client(), "", 0.0
    while True:
        try:
            statuses = client.status(snapshot)
            if all(status.state in ("published", "cancelled") for status in statuses):
                return statuses
            lines = "\n".join(map(_line, statuses))
        except Unavailable as error:
            if not shown:
                raise
            lines = f"waiting: {error}"
        if lines != shown and time.monotonic() - shown_at > _SECONDS_BETWEEN_LINES:
            shown, shown_at = lines, time.monotonic()
            print(lines, file=sys.stderr)
        time.sleep(_POLL_SECONDS)


def _show(status: "SnapshotStatus") -> None:
    from sakin.cli.summary import print_funnel, print_problems
    from sakin.core.funnel import FunnelStep

    print_funnel([FunnelStep(**step) for step in json.loads(status.funnel_json)])
    print(f"{_line(status)}  in {status.location}")
    print_problems(status.problems, status.problem_count)


def _conclude(status: "SnapshotStatus") -> None:
    _show(status)
    read, *_ = json.loads(status.funnel_json)
    if status.state == "cancelled" or read["entered"] == read["dropped"]:
        raise typer.Exit(EXIT_FAILED)
    if status.problem_count:
        raise typer.Exit(EXIT_INCOMPLETE)


@commands.command()
def status(
    snapshot: Annotated[str, typer.Argument(metavar="[SNAPSHOT]", help="By default, all of them.")] = "",
    watch: Annotated[bool, typer.Option("--watch", help="Keep showing progress until it is done.")] = False,
) -> None:
    """Show the mesh's snapshots, or one with its funnel and problems."""
    statuses = _follow(snapshot) if watch else _client().status(snapshot)
    if snapshot:
        _show(statuses[0])
    else:
        print("\n".join(map(_line, statuses)) or "There are no snapshots yet.")


def _change(snapshot: str, action: str) -> Any:
    return _client().change(snapshot, f"ACTION_{action}")


@commands.command()
def pause(snapshot: Name) -> None:
    """Stop reading a snapshot's input. Batches under way are finished."""
    print(_line(_change(snapshot, "PAUSE").status))


@commands.command()
def resume(snapshot: Name) -> None:
    """Go on with a paused snapshot."""
    print(_line(_change(snapshot, "RESUME").status))


@commands.command()
def cancel(snapshot: Name) -> None:
    """Give a snapshot up. What is published stays, without _SUCCESS."""
    print(_line(_change(snapshot, "CANCEL").status))


@commands.command()
def retry(snapshot: Name, wait: Wait = False) -> None:
    """Run a snapshot's set-aside files and dead letters again."""
    _after_adding(_change(snapshot, "RETRY"), wait)


@commands.command()
def release(snapshot: Name) -> None:
    """Free a finished snapshot's bands in Redis. They come back from storage if it is extended."""
    print(f"The bands of {_change(snapshot, 'RELEASE').status.name} are released.")
