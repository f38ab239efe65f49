"""The same work on many cores through joblib, or on many machines through dask."""

import os
import threading
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from functools import partial
from importlib.util import find_spec
lazy import logging
lazy from concurrent.futures import CancelledError

lazy from distributed import Client, KilledWorker
lazy from distributed.comm.core import CommClosedError
lazy from joblib import Parallel, cpu_count, delayed

from checks.support.progress import show_progress
from proofs.checker.errors import InputError
from proofs.numeric.inputs import read_integer

CONNECT_SECONDS = 10
_CLOSE_SECONDS = 2
_CLIENT_LOGGERS = ("distributed", "distributed.client")
_POLL_SECONDS = 0.25


def parallel_map[Item, Outcome](
    function: Callable[[Item], Outcome],
    items: Sequence[Item],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    description: str = "Working",
    threads: bool = False,
) -> list[Outcome]:
    """`[function(item) for item in items]`, in that order, with a progress bar.

    `jobs=None` takes every core. `threads` is for a function that releases the interpreter's lock,
    and saves starting processes. `scheduler` is the address of a dask cluster.
    """
    jobs = None if jobs is None else read_integer(jobs, "--jobs", 1)
    if scheduler is not None:
        arrivals = _map_on_cluster(function, items, scheduler)
    else:
        arrivals = _map_locally(function, items, jobs, threads)
    outcomes = []
    with show_progress(description, len(items)) as advance, closing(arrivals):
        for outcome in arrivals:
            outcomes.append(outcome)
            advance()
    return outcomes


def _map_locally[Item, Outcome](
    function: Callable[[Item], Outcome], items: Sequence[Item], jobs: int | None, threads: bool
) -> Generator[Outcome]:
    if jobs == 1:
        yield from map(function, items)
        return
    pool = Parallel(
        max(1, min(jobs or cpu_count(), cpu_count(), len(items))),
        return_as="generator",
        prefer="threads" if threads else None,
        initializer=_exit_with_parent,
        initargs=(os.getpid(),),
    )
    yield from pool(delayed(function)(item) for item in items)


def _exit_with_parent(parent: int) -> None:
    """joblib's worker processes would outlive a program that is killed."""

    def poll_parent() -> None:
        while os.getppid() == parent:
            time.sleep(_POLL_SECONDS)
        os._exit(1)

    threading.Thread(target=poll_parent, daemon=True).start()


def _map_on_cluster[Item, Outcome](
    function: Callable[[Item], Outcome], items: Sequence[Item], address: str
) -> Generator[Outcome]:
    client = _connect_client(address)
    # dask logs a traceback for each lost connection, which the ConnectionError below reports.
    levels = {logger: logger.level for logger in map(logging.getLogger, _CLIENT_LOGGERS)}
    for logger in levels:
        logger.setLevel(logging.CRITICAL)
    try:
        futures = [client.submit(partial(function, item), pure=False) for item in items]
        for future in futures:
            yield future.result()
    except Exception as error:
        is_lost = isinstance(error, CancelledError | KilledWorker | CommClosedError)
        if not is_lost and client.status == "running":
            raise
        raise ConnectionError(
            f"the dask cluster at {address} closed or lost its workers during the run "
            f"({type(error).__name__}). Restart it, or leave out --scheduler."
        ) from None
    finally:
        with suppress(TimeoutError, CancelledError, CommClosedError):
            client.close(timeout=_CLOSE_SECONDS)
        for logger, level in levels.items():
            logger.setLevel(level)


def _connect_client(address: str) -> Client:
    if not isinstance(address, str) or not address.strip():
        raise InputError(f"--scheduler must be an address like tcp://host:8786, not {address!r}.")
    if not find_spec("distributed"):
        raise InputError("--scheduler needs dask: pip install 'evocert[dask]'.")
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no dask scheduler answers at {address} ({error}). Check the address, or leave out "
            "--scheduler to use this machine."
        ) from None
