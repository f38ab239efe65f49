"""Conversion between balls and the arrays that the kernels take.

A number is a row (high, low, exponent) of three doubles, and means (high + low) * 2^(512*exponent).
`high` lies in [2^-256, 2^256) or is 0, so no probability underflows and no time overflows.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from operator import sub
from typing import Any, NamedTuple, overload, override

import numpy as np
from flint import arb
from numpy.typing import NDArray

from proofs.numeric.precision import working_precision

type Numbers = NDArray[np.float64]
type Indices = NDArray[np.int64]

EXPONENT_BITS = 512
MIN_HIGH, MAX_HIGH = 2.0**-256, 2.0**256
ZERO_EXPONENT = -(2.0**50)
# A bound on the relative error of a conversion and of each arithmetic operation.
ROUNDING_ERROR = 2.0**-100
_PRECISION = 128


class SparseMatrix(NamedTuple):
    """Compressed sparse rows. `row_errors` bounds the relative error of each row's entries."""

    offsets: Indices
    targets: Indices
    values: Numbers
    row_errors: NDArray[np.float64]


def convert_numbers(numbers: Iterable[Any]) -> tuple[Numbers, NDArray[np.float64]]:
    """Convert nonnegative rationals or balls. Also return a bound on each relative error."""
    with working_precision(_PRECISION):
        balls = list(map(arb, numbers))
        values = np.zeros((len(balls), 3))
        highs = list(map(float, balls))
        magnitudes = np.array(highs)
        for i in np.flatnonzero((magnitudes < MIN_HIGH) | (magnitudes >= MAX_HIGH)).tolist():
            mantissa, exponent = map(int, balls[i].mid().man_exp())
            scale = (mantissa.bit_length() - 1 + exponent + EXPONENT_BITS // 2) // EXPONENT_BITS
            balls[i] *= arb((1, -EXPONENT_BITS * scale))
            highs[i] = float(balls[i])
            values[i, 2] = scale if mantissa else ZERO_EXPONENT
        values[:, 0] = highs
        values[:, 1] = list(map(float, map(sub, balls, highs, strict=True)))
        radii = np.array(list(map(float, map(arb.rad, balls))))
    return values, radii / np.maximum(values[:, 0], MIN_HIGH) * (1 + 2.0**-20) + ROUNDING_ERROR


def convert_rows(rows: Sequence[Mapping[int, Any]]) -> SparseMatrix:
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    offsets = np.concatenate(([0], np.cumsum(lengths)))
    targets = np.fromiter(chain.from_iterable(rows), np.int64, offsets[-1])
    values, errors = convert_numbers([x for row in rows for x in row.values()])
    row_errors = np.zeros(len(rows))
    row_errors[lengths > 0] = np.maximum.reduceat(errors, offsets[:-1][lengths > 0])
    return SparseMatrix(offsets, targets, values, row_errors)


def transpose_matrix(matrix: SparseMatrix) -> SparseMatrix:
    size = len(matrix.row_errors)
    sources = np.repeat(np.arange(size), np.diff(matrix.offsets))
    order = np.argsort(matrix.targets, kind="stable")
    offsets = np.concatenate(([0], np.cumsum(np.bincount(matrix.targets, minlength=size))))
    row_errors = np.full(size, matrix.row_errors.max())
    return SparseMatrix(offsets, sources[order], matrix.values[order], row_errors)


class BallArray(Sequence[arb]):
    """Numbers times a common error factor, converted to balls on access."""

    def __init__(self, values: Numbers, error_factor: arb) -> None:
        self.values, self.error_factor = values, error_factor

    @override
    def __len__(self) -> int:
        return len(self.values)

    @overload
    def __getitem__(self, index: int) -> arb: ...
    @overload
    def __getitem__(self, index: slice) -> BallArray: ...
    @override
    def __getitem__(self, index: int | slice) -> arb | BallArray:
        if isinstance(index, slice):
            return BallArray(self.values[index], self.error_factor)
        high, low, exponent = self.values[index].tolist()
        with working_precision(_PRECISION):
            scale = arb((1, EXPONENT_BITS * int(exponent)))
            return (arb(high) + low) * scale * self.error_factor if high else arb(0)
