"""The swapping algorithm: Valiant's mutator on all ways to add, remove or swap one variable.

All neighbours have equal weight.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from evolve.conjunctions.mutators.hypotheses import (
    create_hypothesis,
)
from evolve.conjunctions.mutators.valiant import Precision, evolution_sequence, find_eligible
from evolve.conjunctions.problem import Problem
from evolve.conjunctions.problem import State as Counts
from evolve.conjunctions.reference import Bits, Estimate
from evolve.markov import Chain


def list_neighbours(h: Bits, q: int) -> list[Bits]:
    """h itself, then N-, N+ unless h is at the frontier, and N+-.

    >>> [x.astype(int).tolist() for x in list_neighbours(np.array([True, False]), q=2)]
    [[1, 0], [0, 0], [1, 1], [0, 1]]
    """
    present, absent = np.flatnonzero(h), np.flatnonzero(~h)
    leaving, entering = (indices[:, None] == np.arange(len(h)) for indices in (present, absent))
    removed = h ^ leaving
    added = h ^ entering if len(present) < q else []
    swapped = (shorter ^ entering for shorter in removed)
    return [h, *removed, *added, *(row for rows in swapped for row in rows)]


@dataclass(frozen=True)
class Swapping:
    name = "swapping"
    experimental = False

    def get_max_candidates(self, problem: Problem) -> int:
        return (min(problem.q, problem.n) + 1) * (problem.n + 1)

    def count_candidates(self, problem: Problem, state: Counts) -> int:
        return _count_neighbours(problem, state).total()

    def iterate_hypotheses(
        self, problem: Problem, estimate: Estimate, rng: np.random.Generator
    ) -> Iterator[Bits]:
        start, precision = (
            create_hypothesis(problem, problem.start),
            Precision(problem.t, problem.t),
        )
        return evolution_sequence(
            start, lambda h, _: list_neighbours(h, problem.q), estimate, precision, rng
        )

    def build_chain(self, problem: Problem) -> Chain[Counts]:
        """With exact estimates, in rationals. The first state is the start."""

        def compute_transitions(state: Counts) -> dict[Counts, Fraction]:
            multiplicities = list(_count_neighbours(problem, state).items())
            chosen = [
                multiplicities[i]
                for i in find_eligible(
                    [problem.compute_performance(other) for other, _ in multiplicities], problem.t
                )
            ]
            total = sum(count for _, count in chosen)
            return {other: Fraction(count, total) for other, count in chosen}

        return Chain.build([problem.start], compute_transitions, problem.is_accurate)


def _count_neighbours(problem: Problem, state: Counts) -> Counter[Counts]:
    """How many neighbours have each counts. The parent's own come first."""

    def add_to_block(counts: Counts, block: int, increment: int) -> Counts:
        return (*counts[:block], counts[block] + increment, *counts[block + 1 :])

    after_removal = [
        (state, 1),
        *((add_to_block(state, i, -1), k) for i, k in enumerate(state) if k),
    ]
    multiplicities = Counter(dict(after_removal))
    for counts, choices in after_removal:
        for j, block in enumerate(problem.blocks):
            if sum(counts) < problem.q and state[j] < block.size:
                multiplicities[add_to_block(counts, j, 1)] += choices * (block.size - state[j])
    return multiplicities
