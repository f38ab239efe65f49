"""The linear systems of one chain, solved by the compiled kernels."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from flint import arb

from evolve.markov.chain import Chain, SizeLimitError
from evolve.markov.compiled import iteration
from evolve.markov.compiled.arithmetic import ONE, ZERO
from evolve.markov.compiled.elimination import (
    TOO_MANY_ENTRIES,
    UNKNOWN,
    analyze_graph,
    eliminate_components,
)
from evolve.markov.compiled.matrix import (
    ROUNDING_ERROR,
    BallArray,
    Indices,
    Numbers,
    convert_numbers,
)
from evolve.markov.elimination import make_error_factor

MAX_ELIMINATION_WORK = 2 * 10**10
MAX_FILL_IN = 5 * 10**7
# Iteration is tried first where elimination is estimated at more products per transition, or at a
# quarter as many if one correction may be enough.
_MAX_DIRECT_WORK_RATIO = 25
_MAX_REFINEMENTS = 8
# BiCGSTAB in doubles is not asked to shrink a residual by more than this at once.
_MIN_REDUCTION = 1e-14


class CompiledSolver:
    """An iterative solve stops at the relative error `tolerance`. Elimination ignores it."""

    def __init__(self, chain: Chain[Any], tolerance: float) -> None:
        self.matrix = matrix = chain.matrix
        self.tolerance = tolerance
        self.flags = chain.mark_states(np.zeros(len(chain.states), np.int64))
        self.order, self.bounds, self.estimated_work = analyze_graph(
            matrix.offsets, matrix.targets, self.flags
        )

    def solve(self, boundary: Sequence[int | None], rewards: int | Mapping[int, arb]) -> BallArray:
        """`boundary` is indexed by a state's flags. `rewards` is 0, 1, or given by state."""
        matrix = self.matrix
        known = np.array([UNKNOWN if value is None else value for value in boundary])[self.flags]
        error = 2 * arb(float(matrix.row_errors.sum()) * (1 + 2.0**-20))
        if isinstance(rewards, int):
            sides = np.array([ONE if rewards else ZERO])
        else:
            sides, errors = convert_numbers(rewards.get(i, 0) for i in range(len(known)))
            error += float(errors.max())
        ratio = _MAX_DIRECT_WORK_RATIO / (4 if self.tolerance > _MIN_REDUCTION else 1)
        if self.estimated_work > ratio * len(matrix.targets):
            values, relative_error = self._iterate(known, sides, is_time=rewards == 1)
            if relative_error <= self.tolerance:
                return BallArray(values, make_error_factor(error + relative_error))
        values, work = self._eliminate(known, sides)
        return BallArray(values, make_error_factor(error + 8 * work * arb(ROUNDING_ERROR)))

    def _eliminate(self, known: Indices, rewards: Numbers) -> tuple[Numbers, int]:
        size, components = len(known) + 1, (self.order, self.bounds)
        capacity = len(self.matrix.targets) + 2 * math.isqrt(int(self.estimated_work) * size)
        while True:
            capacity, values = min(capacity, MAX_FILL_IN), np.zeros((size, 3))
            numbers, indices = np.zeros((2, size, 3)), np.zeros((3, size), np.int64)
            vectors = values, numbers[0], numbers[1], indices[0], indices[1], indices[2]
            factor = np.empty(capacity, np.int64), np.empty((capacity, 3))
            work = eliminate_components(
                self.matrix[:3], components, known, rewards, vectors, factor, MAX_ELIMINATION_WORK
            )
            if work >= 0:
                return values[:-1], work
            if work != TOO_MANY_ENTRIES or capacity == MAX_FILL_IN:
                raise SizeLimitError(
                    "iteration does not converge, and eliminating the chain's cycles is past the "
                    f"limit of {MAX_ELIMINATION_WORK:.0e} products or {MAX_FILL_IN:.0e} entries."
                )
            capacity *= 8

    def _iterate(self, known: Indices, rewards: Numbers, is_time: bool) -> tuple[Numbers, float]:
        """Return a solution and a bound on its relative error, which may be infinite."""
        unknown, arrays = self.order[known[self.order] == UNKNOWN], self.matrix[:3]
        system = iteration.factorize_system(*arrays, unknown)
        # Give up once iteration has cost about as much as elimination would.
        work = min(self.estimated_work, MAX_ELIMINATION_WORK)
        max_iterations = 50 + int(work) // (2 * len(self.matrix.targets))

        def refine(solution: Numbers, sides: Numbers | None, tolerance: float) -> float:
            """Return the residual bound. With None for `sides`, solve for the times from 0."""
            residuals, bound, previous = np.ones(len(unknown)), 1.0, math.inf
            if sides is not None:
                residuals, bound = iteration.apply_correction(
                    *arrays, unknown, sides, solution, 0 * residuals
                )
            for count in range(_MAX_REFINEMENTS):
                if bound <= tolerance or not bound < previous:
                    break
                reduction = max(tolerance / bound / 5000, _MIN_REDUCTION)
                correction = iteration.compute_correction(
                    system, residuals, reduction, max_iterations
                )
                previous = bound if count else math.inf
                residuals, bound = iteration.apply_correction(
                    *arrays,
                    unknown,
                    np.array([ONE]) if sides is None else sides,
                    solution,
                    correction,
                )
            return bound

        values = np.array([ZERO, ONE, ZERO])[known]
        if is_time:
            return values, refine(values, None, self.tolerance)
        times = np.array([ZERO])[np.zeros_like(known)]
        if not refine(times, None, 0.25) <= 0.25:
            return values, math.inf
        bound, sensitivity = math.inf, 2 * float(times[:, 0].max(initial=1))
        for _ in range(2):
            bound = refine(values, rewards, self.tolerance / sensitivity / 2)
            if not values[unknown, 0].all():
                return values, math.inf
            sensitivity = 2 * float((times[unknown, 0] / values[unknown, 0]).max(initial=1e-30))
        return values, bound * sensitivity
