"""Just-in-time compilation with numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

from numba import njit


def compile_kernel[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """numba's `njit`, with an on-disk cache if any cache directory is writable."""

    def decorate(function: Function) -> Function:
        dispatcher: Any = njit(**options)(function)
        with suppress(RuntimeError):  # neither the installation nor the home directory is writable
            dispatcher.enable_caching()
        return cast(Function, dispatcher)

    return decorate
