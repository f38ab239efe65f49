"""Finds a combination of columns that vanishes: its support by HiGHS, its weights exactly."""

from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Any, cast

import highspy
import numpy as np
from flint import fmpq_mat

from proofs.checker.polynomial import Rational
from proofs.numeric.numbers import to_fmpq, to_fraction
from proofs.search.sampling.points import Array


@cache
def _get_solver() -> Any:
    solver = cast(Any, highspy).Highs()
    options = {
        "output_flag": False,
        "threads": 1,
        "presolve": "off",
        "simplex_dual_edge_weight_strategy": 1,  # Devex, which is the fastest on small programs
        "simplex_iteration_limit": 3000,
    }
    for name, value in options.items():
        solver.setOptionValue(name, value)
    return solver


class SparseMatrix:
    """A sparse matrix, from entries that may repeat."""

    def __init__(self, columns: Array, rows: Array, values: Array):
        self.width, self.height = int(columns.max()) + 1, int(rows.max()) + 1
        keys, position = np.unique(columns * self.height + rows, return_inverse=True)
        values = np.bincount(position, values)
        kept = abs(values) > 1e-14
        self.columns, self.rows = np.divmod(keys[kept], self.height)
        self.values = values[kept]

    def filter_cancellable(self, allowed: Array) -> Array:
        """The allowed columns, less those with an entry that nothing can cancel."""
        allowed, positive = allowed.copy(), self.values > 0
        while True:
            live = allowed[self.columns]
            up = np.bincount(self.rows[live & positive], minlength=self.height) > 0
            down = np.bincount(self.rows[live & ~positive], minlength=self.height) > 0
            uncancellable = live & ~(up & down)[self.rows]
            if not uncancellable.any():
                return allowed
            allowed[self.columns[uncancellable]] = False

    def find_support(self, allowed: Array, strict: Array, costs: Array) -> Array | None:
        """Columns that add up to 0 with positive weights, with a strict one among them."""
        live, chosen = allowed[self.columns], np.flatnonzero(allowed)
        names, rows = np.unique(self.rows[live], return_inverse=True)
        marked = np.flatnonzero(strict[chosen])
        columns = np.concatenate([(np.cumsum(allowed) - 1)[self.columns[live]], marked])
        rows = np.concatenate([rows + 1, np.zeros(len(marked), int)])
        values = np.concatenate([self.values[live], np.ones(len(marked))])
        order, width = np.argsort(columns, kind="stable"), len(chosen)
        target = np.zeros(len(names) + 1)
        target[0] = 1
        starts = np.searchsorted(columns[order], np.arange(width)).astype(np.int32)
        solver = _get_solver()
        solver.passModel(
            *(width, len(target), len(values), 1, 1, 0.0),  # by columns; minimise; no offset
            *(costs[chosen], np.zeros(width), np.full(width, np.inf), target, target),
            *(starts, rows[order].astype(np.int32), values[order], np.zeros(width, np.int32)),
        )
        solver.run()
        if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            return None
        result: Array = chosen[np.array(solver.getSolution().col_value) > 1e-13]
        return result


def solve_exact_weights(
    columns: Sequence[Mapping[Hashable, Rational]], strict: Sequence[bool]
) -> list[Fraction] | None:
    """Weights >= 0 under which the columns add up to 0, and those of the strict ones to 1."""
    names, width = dict.fromkeys(name for column in columns for name in column), len(columns)
    entries = [[to_fmpq(column.get(name, 0)) for column in columns] + [0] for name in names]
    reduced, rank = fmpq_mat([*entries, [*map(int, strict), 1]]).rref()
    weights = [Fraction(0)] * width
    for row in reduced.tolist()[:rank]:
        pivot = next(j for j, entry in enumerate(row) if entry)
        if pivot == width or row[width] < 0:
            return None
        weights[pivot] = to_fraction(row[width])
    return weights


def solve_columns(
    columns: Sequence[Mapping[Hashable, Rational]], strict: Sequence[bool]
) -> dict[int, Fraction] | None:
    """As `solve_exact_weights`, for many columns. Only the positive weights are returned."""
    row_indices: dict[Hashable, int] = {}
    entries = [
        (j, row_indices.setdefault(key, len(row_indices)), float(c))
        for j, column in enumerate(columns)
        for key, c in column.items()
    ]
    if not entries or not any(strict):
        return None
    matrix, mask = SparseMatrix(*map(np.array, zip(*entries, strict=True))), np.array(strict)
    support = matrix.find_support(np.ones(len(columns), bool), mask, np.ones(len(columns)))
    if support is None:
        return None
    weights = solve_exact_weights([columns[j] for j in support], mask[support].tolist())
    return {int(j): w for j, w in zip(support, weights, strict=True) if w} if weights else None
