"""Exclusive use of flint's working precision, which is one setting for the whole process."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx

MAX_SERIES_LENGTH = 64  # flint truncates each power series to `ctx.cap` coefficients

_lock = threading.RLock()


def _reset_lock() -> None:
    """A forked child lacks the parent's other threads, one of which may hold the lock."""
    global _lock
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_lock)


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Compute with `bits` of precision, then restore the caller's settings.

    Blocks nest. A block in another thread waits, so it cannot change the precision of this one.
    """
    with _lock:
        previous = ctx.prec, ctx.cap
        ctx.prec, ctx.cap = bits, MAX_SERIES_LENGTH
        try:
            yield
        finally:
            ctx.prec, ctx.cap = previous
