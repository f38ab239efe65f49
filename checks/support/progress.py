"""The progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from rich.console import Console
lazy from rich.progress import Progress


@contextmanager
def show_progress(description: str, total: int | None) -> Iterator[Callable[..., None]]:
    """A bar on standard error, if that is a terminal and there are several steps.

    Yields `advance(steps=1)`.
    """
    if total in (0, 1) or not sys.stderr.isatty():
        yield lambda steps=1: None
        return
    with Progress(
        console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task(description, total=total)
        yield lambda steps=1: bar.advance(task, steps)
