"""Hypotheses as bit strings, whose variables are laid out block by block."""

import numpy as np

from evolve.conjunctions.algebraic import Real
from evolve.conjunctions.problem import Problem, State
from evolve.conjunctions.reference import Bits, Estimate, draw_estimate


def count_variables(problem: Problem, h: Bits) -> State:
    return tuple(int(np.count_nonzero(h[indices])) for indices in problem.block_slices)


def create_hypothesis(problem: Problem, state: State) -> Bits:
    """Return one hypothesis with these counts."""
    parts = (np.arange(b.size) < k for b, k in zip(problem.blocks, state, strict=True))
    return np.concatenate(list(parts))


def make_estimator(problem: Problem, samples: int | None, rng: np.random.Generator) -> Estimate:
    """Perf itself, or eq. (2) on a fresh sample of that size at every call."""

    def estimate(h: Bits) -> Real:
        perf = problem.compute_performance(count_variables(problem, h))
        return perf if samples is None else draw_estimate(float(1 - perf) / 2, samples, rng)

    return estimate
