"""Arithmetic on the nonnegative numbers of `matrix`, each operation within its ROUNDING_ERROR.

The double-double algorithms are Dekker's, with a fused multiply-add. As no operand is negative,
the relative error of a sum is at most 3 * 2^-106, of a product 7 * 2^-106, and of a quotient
16 * 2^-106.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from evolve.jit import compile_kernel
from evolve.markov.compiled.matrix import EXPONENT_BITS, MAX_HIGH, MIN_HIGH, ZERO_EXPONENT, Numbers

type Scalar = tuple[float, float, float]

ZERO, ONE = (0.0, 0.0, ZERO_EXPONENT), (1.0, 0.0, 0.0)
_SCALE = 2.0**EXPONENT_BITS


def _define_fma(_context: Any, a: Any, b: Any, c: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.fma(*arguments)

    return types.float64(types.float64, types.float64, types.float64), generate


_fma: Any = intrinsic(_define_fma)


# Without `_nrt`, passing an array costs no atomic reference count.
@compile_kernel(forceinline=True, _nrt=False)
def load(array: Numbers, index: int) -> Scalar:
    row = np.uint64(index)  # which spares the test for a negative index
    return array[row, 0], array[row, 1], array[row, 2]


@compile_kernel(forceinline=True, _nrt=False)
def store(array: Numbers, index: int, x: Scalar) -> None:
    row = np.uint64(index)
    array[row, 0], array[row, 1], array[row, 2] = x


@compile_kernel(forceinline=True)
def _normalize(leading: float, correction: float, exponent: float) -> Scalar:
    high = leading + correction
    low = correction - (high - leading)
    if MIN_HIGH <= high < MAX_HIGH:
        return high, low, exponent
    if high == 0:
        return ZERO
    if high < MIN_HIGH:
        return high * _SCALE, low * _SCALE, exponent - 1
    return high / _SCALE, low / _SCALE, exponent + 1


@compile_kernel(forceinline=True)
def add(x: Scalar, y: Scalar) -> Scalar:
    if x[2] != y[2]:
        if x[2] < y[2]:
            x, y = y, x
        if x[2] > y[2] + 1:
            return x
        y = y[0] / _SCALE, y[1] / _SCALE, x[2]
    total = x[0] + y[0]
    y_share = total - x[0]
    error = (x[0] - (total - y_share)) + (y[0] - y_share)
    return _normalize(total, error + (x[1] + y[1]), x[2])


@compile_kernel(forceinline=True)
def multiply(x: Scalar, y: Scalar) -> Scalar:
    product = x[0] * y[0]
    error = _fma(x[0], y[0], -product) + _fma(x[1], y[0], x[0] * y[1])
    return _normalize(product, error, x[2] + y[2])


@compile_kernel(forceinline=True, error_model="numpy")
def divide(x: Scalar, y: Scalar) -> Scalar:
    quotient = x[0] / y[0]
    residual = _fma(-quotient, y[0], x[0]) + _fma(-quotient, y[1], x[1])
    return _normalize(quotient, residual / y[0], x[2] - y[2])


@compile_kernel(forceinline=True)
def is_negligible(x: Scalar, cutoff: Scalar) -> bool:
    """Whether x is less than `cutoff`, up to rounding."""
    return x[2] < cutoff[2] or (x[2] == cutoff[2] and x[0] < cutoff[0])
