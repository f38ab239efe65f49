"""Valiant's mutator on a parent and its lambda bit-flip offspring, all of equal weight.

With one offspring this is Algorithm 2. More offspring, and a rate that adjusts itself, are
experiments: no theorem covers them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import islice
from math import prod
from typing import Any, NamedTuple

import numpy as np
from flint import arb, arb_poly

from evolve.algorithms.mutation import tabulate_block_mutation
from evolve.conjunctions.mutators.hypotheses import (
    create_hypothesis,
)
from evolve.conjunctions.mutators.valiant import select_survivor
from evolve.conjunctions.problem import Problem
from evolve.conjunctions.problem import State as Counts
from evolve.conjunctions.reference import Bits, Estimate, mutate
from evolve.markov import Chain
from proofs.checker.errors import InputError
from proofs.numeric.numbers import to_fmpq

MAX_OFFSPRING = 1024
# Every hypothesis is one mutation from every other, so the work grows with their square.
MAX_COUNT_VECTORS = 500

# The counts, and the mutation strength: the mean number of flips that the rates are set from.
type State = tuple[Counts, int]


class _Subpopulation(NamedTuple):
    """Offspring that share a rate, and the strength that is adopted if one survives."""

    size: int
    rate: Fraction
    strength: int


@dataclass(frozen=True)
class Offspring:
    """(1+lambda) at rate 1/n, or with two rates that adjust themselves.

    The second follows the idea of Doerr, Giessen, Witt and Yang (2019). Half of the offspring
    mutate at half the strength, and half at twice. If one survives, its strength is adopted with
    probability 1/2; otherwise the strength is halved or doubled at random, within [2, n/4].
    """

    size: int = 1
    self_adjusting: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.size <= MAX_OFFSPRING:
            raise InputError(f"the number of offspring must be from 1 to {MAX_OFFSPRING}.")
        if self.self_adjusting and self.size % 2:
            raise InputError("a self-adjusting rate halves the offspring: give an even number.")

    @property
    def name(self) -> str:
        return f"(1+{self.size}) EA" + ", self-adjusting" * self.self_adjusting

    @property
    def experimental(self) -> bool:
        return self.size > 1

    def get_max_candidates(self, problem: Problem) -> int:
        return 1 + self.size

    def count_candidates(self, problem: Problem, state: State) -> int:
        return 1 + self.size

    def iterate_hypotheses(
        self, problem: Problem, estimate: Estimate, rng: np.random.Generator
    ) -> Iterator[Bits]:
        h, strength = create_hypothesis(problem, problem.start), 2
        by_strength = cache(lambda strength: self._get_subpopulations(problem.n, strength))
        while True:
            yield h
            subpopulations = by_strength(strength)
            mutants = (
                (mutate(h, rng, float(b.rate)), b) for b in subpopulations for _ in range(b.size)
            )
            candidates = [
                (h, None),
                *(pair for pair in mutants if np.count_nonzero(pair[0]) <= problem.q),
            ]
            h, subpopulation = candidates[
                select_survivor([estimate(x) for x, _ in candidates], problem.t, rng)
            ]
            if self.self_adjusting:
                strength = _get_next_strengths(subpopulations, subpopulation)[rng.integers(4)]

    def build_chain(self, problem: Problem) -> Chain[State]:
        """With exact estimates, in balls at the working precision. The first state is the start."""
        count_vectors = list(islice(problem.iterate_states(), MAX_COUNT_VECTORS + 1))
        if len(count_vectors) > MAX_COUNT_VECTORS:
            raise InputError(
                f"the chain has more count vectors than the limit of {MAX_COUNT_VECTORS}."
            )
        table = cache(
            lambda size, rate: tabulate_block_mutation(size, min(size, problem.q), to_fmpq(rate))
        )

        @cache
        def classify_neighbours(x: Counts) -> tuple[list[Counts], list[Counts]]:
            above, below = (
                problem.compute_performance(x) + problem.t,
                problem.compute_performance(x) - problem.t,
            )
            acceptable = [y for y in count_vectors if problem.compute_performance(y) >= below]
            beneficial = [y for y in acceptable if problem.compute_performance(y) > above]
            return beneficial, [y for y in acceptable if problem.compute_performance(y) <= above]

        def compute_distribution(
            x: Counts, rate: Fraction, targets: list[Counts]
        ) -> dict[Counts, arb]:
            rows = [table(block.size, rate)[k] for block, k in zip(problem.blocks, x, strict=True)]
            return {
                y: prod(map(list.__getitem__, rows, y, strict=False), start=arb(1)) for y in targets
            }

        def compute_transitions(state: State) -> dict[State, arb]:
            x, subpopulations = state[0], self._get_subpopulations(problem.n, state[1])
            beneficial, neutral = (
                [compute_distribution(x, b.rate, ys) for b in subpopulations]
                for ys in classify_neighbours(x)
            )
            row: dict[State, arb] = defaultdict(arb)
            for subpopulation, y, probability in _iterate_survivors(
                x, subpopulations, beneficial, neutral
            ):
                strengths = (
                    _get_next_strengths(subpopulations, subpopulation)
                    if self.self_adjusting
                    else [state[1]]
                )
                for strength in strengths:
                    row[y, strength] += probability / len(strengths)
            return row

        return Chain.build(
            [(problem.start, 2)], compute_transitions, lambda s: problem.is_accurate(s[0])
        )

    def _get_subpopulations(self, n: int, strength: int) -> tuple[_Subpopulation, ...]:
        if not self.self_adjusting:
            return (_Subpopulation(self.size, Fraction(1, n), strength),)
        return tuple(
            _Subpopulation(
                self.size // 2,
                min(Fraction(trial_strength, n), Fraction(1, 2)),
                trial_strength if 2 <= trial_strength <= n / 4 else strength,
            )
            for trial_strength in (strength // 2, strength * 2)
        )


def _get_next_strengths(
    subpopulations: Sequence[_Subpopulation], survivor: _Subpopulation | None
) -> list[int]:
    """Four equally likely outcomes."""
    return [
        subpopulation.strength
        for subpopulation in (*subpopulations, *([survivor] * 2 if survivor else subpopulations))
    ]


def _iterate_survivors(
    parent: Counts,
    subpopulations: Sequence[_Subpopulation],
    beneficial: Sequence[dict[Counts, arb]],
    neutral: Sequence[dict[Counts, arb]],
) -> Iterator[tuple[_Subpopulation | None, Counts, arb]]:
    """The survivor's distribution, from those of each subpopulation's Bene and Neut offspring.

    One among K competitors wins with probability 1/(K + 1), the integral of z^K over [0, 1]. So its
    mean probability is the integral of the competitors' generating function. In Neut the parent
    competes too, and no other offspring may be beneficial.
    """
    gains, ties = (
        [sum(distribution.values(), arb(0)) for distribution in distributions]
        for distributions in (beneficial, neutral)
    )
    in_bene = [arb_poly([1 - gain, gain]) for gain in gains]
    in_neut = [arb_poly([1 - gain - tie, tie]) for gain, tie in zip(gains, ties, strict=True)]

    def compute_win_probability(
        competitors: list[arb_poly], own_index: int | None, *others: arb_poly
    ) -> Any:
        powers = (
            competitor ** (subpopulations[i].size - (i == own_index))
            for i, competitor in enumerate(competitors)
        )
        return prod((*powers, *others), start=arb_poly([1])).integral()(arb(1))

    yield None, parent, compute_win_probability(in_neut, None)
    for i, subpopulation in enumerate(subpopulations):
        for distribution, win_probability in (
            (beneficial[i], subpopulation.size * compute_win_probability(in_bene, i)),
            (
                neutral[i],
                subpopulation.size * compute_win_probability(in_neut, i, arb_poly([0, 1])),
            ),
        ):
            yield from (
                (subpopulation, y, probability * win_probability)
                for y, probability in distribution.items()
            )
