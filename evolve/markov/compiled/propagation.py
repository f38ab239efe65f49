"""A vector times a power of the stored transition matrix, with negligible entries dropped.

Stepping costs as much as the vector's support. The matrix is squared whenever stepping has cost
as much as that would, so neither wastes more than a constant factor.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from flint import arb, ctx

from evolve.jit import compile_kernel
from evolve.markov.chain import Chain, Number
from evolve.markov.compiled.arithmetic import (
    ZERO,
    Scalar,
    add,
    is_negligible,
    load,
    multiply,
    store,
)
from evolve.markov.compiled.matrix import (
    ROUNDING_ERROR,
    BallArray,
    Indices,
    Numbers,
    convert_numbers,
    convert_rows,
    transpose_matrix,
)
from evolve.markov.elimination import WorkBudget, make_error_factor

type Matrix = tuple[Indices, Indices, Numbers]

_MAX_ENTRIES = 2 * 10**7
# The products in one call of a kernel, between which an interrupt is handled.
_MAX_CALL_WORK = 10**8


@compile_kernel(_nrt=False)
def _multiply_vector(
    matrix: Matrix,
    support: Indices,
    weights: Numbers,
    sums: Numbers,
    new_support: Indices,
    new_weights: Numbers,
    cutoff: Scalar,
) -> tuple[int, int]:
    """Write a sparse vector times `matrix`. Return its length and the number of products.

    `sums` is zero before and after. `new_weights` may share its memory with `weights`.
    """
    offsets, targets, values = matrix
    count = length = work = 0
    for k in range(len(support)):
        weight, first, end = load(weights, k), offsets[support[k]], offsets[support[k] + 1]
        for edge in range(np.uint64(first), np.uint64(end)):
            j, x = targets[edge], multiply(weight, load(values, edge))
            previous = load(sums, j)
            if previous[0]:
                x = add(previous, x)
            else:
                new_support[count] = j
                count += 1
            store(sums, j, x)
        work += end - first
    for k in range(count):
        j = new_support[k]
        if not is_negligible(load(sums, j), cutoff):
            new_support[length] = j
            store(new_weights, length, load(sums, j))
            length += 1
        sums[j, 0] = 0
    return length, work + 1


@compile_kernel()
def _advance_vector(
    matrix: Matrix, vector: Numbers, steps: int, max_work: int, cutoff: Scalar
) -> tuple[Numbers, int, int]:
    """Multiply by `matrix` up to `steps` times. Return the vector, that count and the work."""
    size, length = len(vector), 0
    support, new_support = np.empty(size, np.int64), np.empty(size, np.int64)
    weights, sums = np.empty((size, 3)), np.zeros((size, 3))
    for i in range(size):
        if vector[i, 0]:
            support[length] = i
            store(weights, length, load(vector, i))
            length += 1
    done = work = 0
    while done < steps and work <= max_work:
        length, cost = _multiply_vector(
            matrix, support[:length], weights, sums, new_support, weights, cutoff
        )
        support, new_support = new_support, support
        done, work = done + 1, work + cost
    for i in range(size):
        store(sums, i, ZERO)
    for k in range(length):
        store(sums, support[k], load(weights, k))
    return sums, done, work


@compile_kernel()
def _square_matrix(matrix: Matrix, capacity: int, cutoff: Scalar) -> Matrix:
    """Return the square, whose last offset is -1 if it has more than `capacity` entries."""
    offsets, targets, values = matrix
    size = len(offsets) - 1
    starts, sums = np.zeros(size + 1, np.int64), np.zeros((size, 3))
    columns, entries = np.empty(capacity + size, np.int64), np.empty((capacity + size, 3))
    for i in range(size):
        first, end, start = offsets[i], offsets[i + 1], starts[i]
        length, _ = _multiply_vector(
            matrix,
            targets[first:end],
            values[first:end],
            sums,
            columns[start:],
            entries[start:],
            cutoff,
        )
        starts[i + 1] = start + length
        if starts[i + 1] > capacity:
            starts[size] = -1
            break
    return starts, columns[: starts[size]].copy(), entries[: starts[size]].copy()


@compile_kernel()
def _sum_numbers(numbers: Numbers) -> Scalar:
    total = ZERO
    for i in range(len(numbers)):
        total = add(total, load(numbers, i))
    return total


class SparsePowers:
    """Multiplies row vectors by P or, if `is_backward`, column vectors with entries up to 1.

    Entries below 2^-cutoff_bits are dropped; with None, none is.
    """

    def __init__(self, chain: Chain[Any], cutoff_bits: int | None, is_backward: bool = False):
        self.size = len(chain.states)
        rows, self.absolute_error = [], arb(0)
        for i, row in enumerate(chain.rows):
            self_loop = 1 - sum(row.values())
            if isinstance(self_loop, arb) and self_loop.rel_accuracy_bits() < min(
                100, ctx.prec // 2
            ):
                self.absolute_error = self.absolute_error.max(self_loop.rad())
                self_loop = self_loop.mid()
            rows.append(row | {i: self_loop} if self_loop > 0 else row)
        matrix = transpose_matrix(convert_rows(rows)) if is_backward else convert_rows(rows)
        self.relative_error = arb(float(matrix.row_errors.max()))
        self.relative_error += (self.size + 1) * arb(ROUNDING_ERROR)
        threshold = arb(0) if cutoff_bits is None else arb(2) ** -cutoff_bits
        self.absolute_error += 4 * self.size * threshold
        self.cutoff = tuple(convert_numbers([threshold])[0][0].tolist())
        self.powers: list[Matrix] = [(matrix.offsets, matrix.targets, matrix.values)]
        self.stepping_work = 0
        self.squaring_work: float = self._count_squaring_work()

    def make_vector(self, weights: Mapping[int, Number]) -> Numbers:
        vector = np.tile(ZERO, (self.size, 1))
        vector[list(weights)], errors = convert_numbers(weights.values())
        self.relative_error = self.relative_error.max(arb(float(errors.max(initial=0))))
        return vector

    def advance(self, vector: Numbers, steps: int, budget: WorkBudget) -> Numbers:
        while steps:
            if self.stepping_work >= self.squaring_work:
                budget.spend(self.squaring_work)
                self._add_square()
            levels = range(min(len(self.powers), steps.bit_length()))
            level = min(levels, key=lambda k: len(self.powers[k][1]) / 2**k)
            max_work = int(min(self.squaring_work - self.stepping_work, _MAX_CALL_WORK))
            vector, done, work = _advance_vector(
                self.powers[level],
                vector,
                min(steps >> level, 2**62),
                max(max_work, 0),
                self.cutoff,
            )
            budget.spend(work)
            steps -= done << level
            self.stepping_work += work
        return vector

    def bound_errors(self, steps: int) -> tuple[arb, arb]:
        """Return the error factor and the absolute error of sums of entries after `steps` steps."""
        factor = make_error_factor((steps + 2) * self.relative_error)
        error = 4 * steps * self.absolute_error
        return factor, arb(0, error.upper() if error < 1 else "inf")

    def sum_entries(self, vector: Numbers, indices: list[int], steps: int) -> arb:
        factor, error = self.bound_errors(steps)
        return BallArray(np.array([_sum_numbers(vector[indices])]), factor)[0] + error

    def get_entries(self, vector: Numbers, indices: list[int], steps: int) -> list[arb]:
        factor, error = self.bound_errors(steps)
        return [entry + error for entry in BallArray(vector[indices], factor)]

    def get_support(self, vector: Numbers) -> list[int]:
        return list(np.flatnonzero(vector[:, 0]).tolist())

    def _count_squaring_work(self) -> int:
        offsets, targets, _ = self.powers[-1]
        return int(np.diff(offsets)[targets].sum())

    def _add_square(self) -> None:
        stored = sum(len(targets) for _, targets, _ in self.powers)
        capacity = int(min(self.squaring_work, self.size**2, max(_MAX_ENTRIES - stored, 0)))
        square = _square_matrix(self.powers[-1], capacity, self.cutoff)
        self.stepping_work, self.squaring_work = 0, np.inf
        if square[0][-1] >= 0:
            self.powers.append(square)
            self.squaring_work = self._count_squaring_work()
