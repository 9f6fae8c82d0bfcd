"""Runs a step's tasks in a pool of processes or on Ray, and remembers those that are done."""

import logging
import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import orjson

from sakin.core.errors import SakinError
from sakin.core.extras import require_extra
from sakin.stores.objects import replacing
from sakin.workers.process import become_worker

log = logging.getLogger("sakin")

R = TypeVar("R")
Engine = Callable[[Sequence[Callable[[], None]]], None]


def _perform(task: Callable[[], Any], receipt: Path) -> None:
    result = orjson.dumps(task())
    with replacing(receipt) as temporary:
        temporary.write_bytes(result)


def _call(task: Callable[[], None]) -> None:
    task()


class Steps:
    def __init__(self, work: Path, engine: Engine) -> None:
        self._done, self._engine = work / "done", engine

    def map(self, name: str, function: Callable[..., R], items: Sequence[Any], *arguments: Any) -> list[R]:
        """A task writes whole files or none, and returns plain data. Only tasks read what tasks have written."""
        receipts = [self._done / name / f"{number}.json" for number in range(len(items))]
        tasks = [
            partial(_perform, partial(function, item, *arguments), receipt)
            for item, receipt in zip(items, receipts, strict=True)
            if not receipt.exists()
        ]
        if tasks:
            log.info("%s: %d of %d tasks to do", name, len(tasks), len(items))
            self._engine(tasks)
        return [orjson.loads(receipt.read_bytes()) for receipt in receipts]

    def once(self, name: str, function: Callable[..., R], first: Any, *arguments: Any) -> R:
        return self.map(name, function, [first], *arguments)[0]


@contextmanager
def process_pool(workers: int) -> Iterator[Engine]:
    def run(tasks: Sequence[Callable[[], None]]) -> None:
        try:
            list(pool.map(_call, tasks))
        except BrokenProcessPool:
            raise SakinError("a worker died, perhaps for want of memory; the same command carries on") from None

    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), become_worker, (os.getpid(),))
    try:
        yield run
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def ray_cluster(address: str, workers: int) -> Iterator[Engine]:
    """`address` is as Ray takes it: `local`, `auto` or `ray://HOST:10001`."""
    require_extra("ray", "ray", "ray")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    def run(tasks: Sequence[Callable[[], None]]) -> None:
        try:
            ray.get([remote.remote(task) for task in tasks])
        except ray.exceptions.RayTaskError as error:
            raise (error.cause if isinstance(error.cause, SakinError | OSError) else error) from None
        except ray.exceptions.RayError as error:
            raise SakinError(f"Ray gave up on a task ({type(error).__name__}); the same command carries on") from None

    own_cluster: dict[str, Any] = {"num_cpus": workers, "include_dashboard": False} if address == "local" else {}
    try:
        ray.init(address, logging_level=logging.ERROR, **own_cluster)
    except (ConnectionError, ValueError) as error:
        raise SakinError(f"ray: no cluster answers at {address}: {str(error).splitlines()[0]}") from None
    remote = ray.remote(_call)
    try:
        yield run
    finally:
        ray.shutdown()
