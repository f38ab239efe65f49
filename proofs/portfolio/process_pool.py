"""Jobs in persistent worker processes, which can be stopped at any moment.

Workers are fresh interpreters that never import the caller's script, so this needs no
`__main__` guard and works in a notebook. Each ends with the process that started it.
"""

import atexit
import heapq
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from math import inf
from multiprocessing.connection import Pipe, wait
from typing import Any

lazy from joblib import cpu_count

from proofs.portfolio.decision import InconsistencyError

_WORKER_COMMAND = (
    "import sys; sys.path[:] = sys.argv[3:]; "
    "from proofs.portfolio.worker import serve_jobs; serve_jobs()"
)
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Job:
    function: str  # "module:name", so that only the worker has to import it
    # Called when the job starts, with the results so far, by job index.
    arguments: Callable[[Mapping[int, Any]], tuple[Any, ...]]
    after: tuple[int, ...] = ()
    seconds: float = inf  # wall time
    # Applies where `seconds` is infinite. Unlike wall time, it does not depend on the load.
    cpu_seconds: float = 1200
    # If it returns anything but None, that is the result, and no worker is used.
    get_cached_result: Callable[[Mapping[int, Any]], Any] = lambda _: None


@dataclass(frozen=True)
class JobFailure:
    """In place of the result of a job that raised, crashed or ran out of time."""

    reason: str
    error: InconsistencyError | None = None  # the one fault that must stop the whole run
    seconds: float = 0.0
    is_crash: bool = False  # False where a limit was reached


class _Worker:
    def __init__(self) -> None:
        self.connection, child_connection = Pipe()
        child_pipe, self.parent_pipe = Pipe(duplex=False)
        with child_connection, child_pipe:
            descriptors = child_connection.fileno(), child_pipe.fileno()
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", _WORKER_COMMAND, *map(str, (*descriptors, *sys.path))],
                pass_fds=descriptors,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env=os.environ | _ENVIRONMENT,
                process_group=0,  # Ctrl-C reaches the caller alone, who stops the workers
            )
        self.index, self.timeout, self.start_time = 0, inf, inf

    def start_job(self, index: int, job: Job, results: Mapping[int, Any]) -> None:
        self.index, self.timeout, self.start_time = index, job.seconds, inf
        with suppress(ConnectionError):  # `collect_result` reports a worker that has died
            cpu_seconds = job.cpu_seconds if job.seconds == inf else 0
            self.connection.send((job.function, job.arguments(results), cpu_seconds))

    def collect_result(self) -> list[Any]:
        """The job's result if it has one now, as a list of one."""
        try:
            while self.connection.poll():
                message: list[Any] = self.connection.recv()
                if message:
                    return message
                self.start_time = time.monotonic()  # start-up is not charged to the job
            if time.monotonic() < self.start_time + self.timeout:
                return []
            reason, is_crash = "the time ran out", False
        except EOFError, OSError, pickle.UnpicklingError:
            status = self.process.wait()
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            is_crash = status != -signal.SIGPROF
            reason = f"its worker process died ({cause})" if is_crash else "the CPU time ran out"
        self.stop()
        return [JobFailure(reason, None, max(0, time.monotonic() - self.start_time), is_crash)]

    def stop(self) -> None:
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.connection.close()
        self.parent_pipe.close()


_idle_workers: list[_Worker] = []
os.register_at_fork(after_in_child=_idle_workers.clear)


@atexit.register
def stop_idle_workers() -> None:
    while _idle_workers:
        _idle_workers.pop().stop()


def _acquire_worker() -> _Worker:
    with suppress(IndexError):
        while (worker := _idle_workers.pop()).process.poll() is not None:
            worker.stop()
        return worker
    return _Worker()


@cache
def count_cores() -> int:
    return int(cpu_count())  # unlike os.cpu_count, it knows a container's quota


def _can_start_worker(busy: int, processes: int | None) -> bool:
    """The first worker starts before the cores are counted, since counting them is slow."""
    return busy == 0 or (busy != processes and busy < (2 if processes else 1) * count_cores())


def run_jobs(jobs: Sequence[Job], processes: int | None = None) -> Generator[tuple[int, Any]]:
    """Yield each job's index and result as it ends. Earlier jobs start first.

    There is one process for each core, or else `processes` of them, up to two for each core.
    """
    order = TopologicalSorter({index: job.after for index, job in enumerate(jobs)})
    order.prepare()
    ready: list[int] = []
    busy: list[_Worker] = []
    results: dict[int, Any] = {}
    try:
        while order.is_active():
            while indices := order.get_ready():
                for index in indices:
                    if (cached := jobs[index].get_cached_result(results)) is None:
                        heapq.heappush(ready, index)
                    else:
                        results[index] = cached
                        order.done(index)
                        yield index, cached
            while ready and _can_start_worker(len(busy), processes):
                index = heapq.heappop(ready)
                busy.append(_acquire_worker())
                busy[-1].start_job(index, jobs[index], results)
            if not busy:
                continue
            timeout = min(worker.start_time + worker.timeout for worker in busy) - time.monotonic()
            wait([worker.connection for worker in busy], min(max(timeout, 0), 3600))
            for worker in tuple(busy):
                for result in worker.collect_result():
                    index = worker.index
                    if isinstance(result, JobFailure):
                        worker.stop()  # whatever it holds in memory is in doubt
                    else:
                        _idle_workers.append(worker)
                    busy.remove(worker)
                    results[index] = result
                    order.done(index)
                    yield index, result
    finally:
        for worker in busy:
            worker.stop()
