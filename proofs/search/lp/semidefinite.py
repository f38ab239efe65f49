"""Finds rational positive semidefinite matrices that satisfy linear equations exactly.

Clarabel maximizes the least eigenvalue. A positive definite solution is rounded and corrected. A
singular one has its kernel recognized as rational, which the caller removes (facial reduction).
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat
lazy import clarabel
lazy from scipy import sparse

from proofs.numeric.numbers import to_fmpq
from proofs.search import config
from proofs.search.sampling.points import Array
from proofs.search.sampling.rationals import find_simplest_between


class SemidefiniteProgram(NamedTuple):
    """`equations` has a column for each of a block's `list_entries`, and last the constant."""

    sizes: Sequence[int]
    equations: fmpq_mat

    def split_blocks[T](self, values: Sequence[T]) -> list[list[list[T]]]:
        """Arrange one value for each column as symmetric matrices."""
        offsets = accumulate((n * (n + 1) // 2 for n in self.sizes), initial=0)
        return [
            [[values[start + _get_entry_index(i, j)] for j in range(n)] for i in range(n)]
            for n, (start, _) in zip(self.sizes, pairwise(offsets), strict=True)
        ]


def list_entries(size: int) -> list[tuple[int, int]]:
    """Return the upper triangle of a matrix by columns, which is Clarabel's order."""
    return [(i, j) for j in range(size) for i in range(j + 1)]


def _get_entry_index(i: int, j: int) -> int:
    return max(i, j) * (max(i, j) + 1) // 2 + min(i, j)


def solve_numerically(program: SemidefiniteProgram) -> tuple[Array, float] | None:
    """Return the entries and their least eigenvalue, or None if that cannot be about 0 or more."""
    equations = np.array(program.equations.tolist(), float)
    equations /= np.maximum(abs(equations).max(axis=1, keepdims=True), 1e-300)
    is_diagonal = np.array([i == j for n in program.sizes for i, j in list_entries(n)])
    count = len(is_diagonal)
    scales = sparse.diags_array(np.where(is_diagonal, -1, -np.sqrt(2)))
    matrix = sparse.block_array(
        [
            [sparse.csc_array(equations[:, :-1]), None],
            [None, sparse.csc_array([[1.0]])],
            [scales, sparse.csc_array(is_diagonal[:, None].astype(float))],
        ],
        format="csc",
    )
    bounds = np.concatenate([equations[:, -1], [1], np.zeros(count)])
    cones = [clarabel.ZeroConeT(len(equations)), clarabel.NonnegativeConeT(1)]
    cones += map(clarabel.PSDTriangleConeT, program.sizes)
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads = False, 1
    settings.max_iter = config.SDP_MAX_ITERATIONS
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = config.SDP_TOLERANCE
    objective = np.append(np.zeros(count), -1.0)
    quadratic = sparse.csc_array((count + 1, count + 1))
    solution = clarabel.DefaultSolver(quadratic, objective, matrix, bounds, cones, settings).solve()
    values = np.array(solution.x)
    residual = abs(equations[:, :-1] @ values[:-1] - equations[:, -1]).max()
    is_feasible = residual < config.SDP_MAX_ERROR and values[-1] > -config.SDP_MAX_ERROR
    return (values[:-1], float(values[-1])) if is_feasible else None


def round_solution(program: SemidefiniteProgram, values: Array, margin: float) -> list[fmpq_mat]:
    """Round `values` to a small fraction of `margin`, and project them onto the equations."""
    denominator = 6 * 2 ** max(0, int(np.log2(4 * max(program.sizes) / margin)))
    rounded = fmpq_mat([[fmpq(round(x * denominator), denominator)] for x in values.tolist()])
    rows = program.equations.tolist()
    matrix, target = fmpq_mat([row[:-1] for row in rows]), fmpq_mat([row[-1:] for row in rows])
    normal, residual = matrix * matrix.transpose(), target - matrix * rounded
    system = zip(normal.tolist(), residual.tolist(), strict=True)
    reduced, rank = fmpq_mat([left + right for left, right in system]).rref()
    multipliers = fmpq_mat(len(rows), 1)
    for row in reduced.tolist()[:rank]:
        if (pivot := next(j for j, x in enumerate(row) if x)) < len(rows):
            multipliers[pivot, 0] = row[-1]
    corrected = rounded + matrix.transpose() * multipliers
    return [fmpq_mat(block) for block in program.split_blocks(corrected.entries())]


def find_rational_ranges(program: SemidefiniteProgram, values: Array) -> list[list[list[fmpq]]]:
    """Return, for each block of a singular solution, a rational basis of its range."""
    spectra = [np.linalg.eigh(np.array(block)) for block in program.split_blocks(values.tolist())]
    eigenvalues = np.sort(np.concatenate([spectrum.eigenvalues for spectrum in spectra]))
    levels = np.append(np.maximum(eigenvalues / eigenvalues[-1], config.SDP_TOLERANCE), 1)
    gaps = np.where(levels[:-1] < config.SDP_MAX_KERNEL_EIGENVALUE, levels[1:] / levels[:-1], 0)
    index = int(gaps.argmax())
    tolerance = min(1e-2, 10 * float(np.sqrt(levels[index] / levels[index + 1])))
    return [
        _rationalize_span(vectors[:, own > eigenvalues[index]].T, tolerance)
        for own, vectors in spectra
    ]


def _rationalize_span(rows: Array, tolerance: float) -> list[list[fmpq]]:
    """Eliminate with pivoting, and replace each entry by the simplest rational near it."""
    rows = rows.copy()
    for i in range(len(rows)):
        pivot = abs(rows[i]).argmax()
        row = rows[i] / rows[i, pivot]
        rows -= np.outer(rows[:, pivot], row)
        rows[i] = row
    bounds = [
        [(Fraction(x - tolerance), Fraction(x + tolerance)) for x in r] for r in rows.tolist()
    ]
    return [[to_fmpq(find_simplest_between(*pair)) for pair in row] for row in bounds]


def decompose_ldl(matrix: fmpq_mat) -> list[tuple[fmpq, list[fmpq]]] | None:
    """Return pairs (d, v) with d > 0 whose terms d*v*v^T add up to `matrix`, if there are any."""
    terms = []
    for i in range(matrix.nrows()):
        row = [matrix[i, j] for j in range(matrix.ncols())]
        if row[i] > 0:
            vector = fmpq_mat([row]) / row[i]
            matrix -= vector.transpose() * vector * row[i]
            terms.append((row[i], vector.entries()))
        elif any(row):
            return None
    return terms
