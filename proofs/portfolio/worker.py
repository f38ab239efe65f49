"""What a worker process of `proofs.portfolio.process_pool` does."""

import fcntl
import gc
import os
import resource
import signal
import sys
import time
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from pkgutil import resolve_name
from typing import Any

from proofs.checker.errors import InputError
from proofs.portfolio.decision import InconsistencyError
from proofs.portfolio.process_pool import JobFailure

MAX_MEMORY = 4 * 2**30


def serve_jobs() -> None:
    connection = Connection(int(sys.argv[1]))
    os.set_inheritable(connection.fileno(), False)
    _exit_with_parent(int(sys.argv[2]))
    _limit_memory()
    gc.set_threshold(200_000, 20, 100)  # the search makes many small objects, and few cycles
    # The process group is in the background, where writing to a terminal could suspend it.
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    with suppress(EOFError, ConnectionError):
        while True:
            connection.send([_run_job(connection, *connection.recv())])


def _run_job(
    connection: Connection, name: str, arguments: tuple[Any, ...], cpu_seconds: float
) -> Any:
    start, is_crash = time.monotonic(), False
    try:
        function = resolve_name(name)
        connection.send([])
        # SIGPROF ends the process, even inside a native call. 0 disables it.
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        return function(*arguments)
    except InconsistencyError as error:
        return JobFailure(str(error), error)
    except InputError as error:
        reason = str(error)
    except MemoryError:
        reason = "the memory ran out"
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        location = f"{os.path.basename(frame.filename)}, line {frame.lineno}"
        reason = f"internal error, please report it ({type(error).__name__}: {error}; {location})"
        is_crash = True
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return JobFailure(reason, None, time.monotonic() - start, is_crash)


def _exit_with_parent(parent_pipe: int) -> None:
    """When this pipe closes, the kernel ends us with SIGIO, even inside a native call."""
    signal.signal(signal.SIGIO, signal.SIG_DFL)
    fcntl.fcntl(parent_pipe, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(parent_pipe, fcntl.F_SETFL, os.O_ASYNC)


def _limit_memory() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if soft == resource.RLIM_INFINITY or soft > MAX_MEMORY:
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, hard))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
