import math
from collections import Counter, defaultdict
from dataclasses import replace
from fractions import Fraction as F
from itertools import islice, product

import numpy as np
import pytest

from checks.diochnos.evolution.model import enclose_mean_time
from evolve.conjunctions.mutators.hypotheses import (
    create_hypothesis,
)
from evolve.conjunctions.mutators.offspring import Offspring
from evolve.conjunctions.mutators.swapping import Swapping, list_neighbours
from evolve.conjunctions.mutators.valiant import (
    Precision,
    evolution_sequence,
    find_eligible,
    select_survivor,
)
from evolve.conjunctions.problem import Block, Problem
from evolve.markov import Chain, hitting_times, refine_enclosure
from evolve.seeds import create_generator
from proofs.checker.errors import InputError

MIXED = Problem.from_blocks(
    (Block(F(3, 4), 1, True), Block(F(1, 3), 1, True), Block(F(1, 2), 1, False)),
    eps=F(1, 10), q=2, t=F(1, 8), start=(0, 0, 1),
)  # fmt: skip
SINGLE = Problem.from_blocks(
    (Block(F(1, 2), 2, True), Block(F(1, 2), 2, False)), F(1, 10), 3, F(1, 64), (0, 2)
)


def mean(mutator, problem):
    return refine_enclosure(
        lambda: next(iter(hitting_times(mutator.build_chain(problem)).values()))
    )


def flips(x, y, rate):
    return math.prod(rate if a != b else 1 - rate for a, b in zip(x, y, strict=True))


def perf_by_truth_table(problem, h):
    probabilities = [block.p for block in problem.blocks for _ in range(block.size)]
    target = [block.good for block in problem.blocks for _ in range(block.size)]
    total = 0
    for x in product((0, 1), repeat=problem.n):
        agree = all(np.less_equal(h, x)) == all(np.less_equal(target, x))
        weight = math.prod(p if bit else 1 - p for p, bit in zip(probabilities, x, strict=True))
        total += weight if agree else -weight
    return total


def mean_on_strings(problem, families):
    """`families(state)` yields (probability, [(h, successors), ...]) with the parent first."""
    perf = {h: perf_by_truth_table(problem, h) for h in product((False, True), repeat=problem.n)}

    def transitions(state):
        flows = defaultdict(F)
        for probability, family in families(state):
            indices = find_eligible([perf[h] for h, _ in family], problem.t)
            for h, extras in (family[i] for i in indices):
                for extra in extras:
                    flows[h, extra] += probability / len(indices) / len(extras)
        return flows

    start = tuple(create_hypothesis(problem, problem.start).tolist()), 2
    return hitting_times(Chain.build([start], transitions, lambda s: perf[s[0]] > 1 - problem.eps))[
        start
    ]


def test_change_of_exactly_t_is_neutral():
    assert find_eligible([F(0), F(1, 3), F(-1, 3), F(-1, 2)], F(1, 3)) == [0, 1, 2]


def test_selection_follows_the_weights_within_bene():
    rng = create_generator(1)
    drawn = Counter(select_survivor([0, 5, 9, 1], 2, rng, [100, 3, 1, 100]) for _ in range(2000))
    assert set(drawn) == {1, 2} and 1400 < drawn[1] < 1600
    with pytest.raises(InputError, match="positive weight"):
        select_survivor([0, 1], 0, rng, [1, 0])


def test_only_unbounded_precision_accepts_vanishing_gains():
    def end(precision, **options):
        steps = evolution_sequence(
            0,
            lambda k, _: [k, k + 1, 0],
            lambda k: -F(1, 2**k),
            precision,
            create_generator(0),
            **options,
        )
        return next(islice(steps, 60, None))

    assert end(Precision(0, 0)) == 60
    assert end(Precision(F(1, 100), 1)) < 50
    assert end(Precision(0, 1), tolerance=lambda k: F(1, 2 ** (k + 2))) == 60
    with pytest.raises(InputError, match="outside"):
        end(Precision(F(1, 100), 1), tolerance=lambda k: F(1, 2 ** (k + 2)))
    with pytest.raises(InputError):
        Precision(1, 0)


def test_neighbours_match_example_in_paper():
    found = [np.flatnonzero(h).tolist() for h in list_neighbours(np.array([True, True, False]), 3)]
    assert found == [[0, 1], [1], [0], [0, 1, 2], [1, 2], [0, 2]]
    assert len(list_neighbours(np.array([True, True, False]), 2)) == 5


@pytest.mark.parametrize("problem", [MIXED, SINGLE, replace(SINGLE, t=F(1, 2))])
def test_swapping_chain_matches_brute_force(problem):
    def families(state):
        yield (
            F(1),
            [(tuple(h.tolist()), [2]) for h in list_neighbours(np.array(state[0]), problem.q)],
        )

    assert mean_on_strings(problem, families) in mean(Swapping(), problem)


@pytest.mark.parametrize(
    ("mutator", "rates"),
    [(Offspring(3), [F(1, 3)] * 3), (Offspring(2, self_adjusting=True), [F(1, 3), F(1, 2)])],
)
def test_offspring_chain_matches_brute_force(mutator, rates):
    def families(state):
        for population in product(product((False, True), repeat=3), repeat=len(rates)):
            probability = math.prod(
                flips(state[0], y, r) for y, r in zip(population, rates, strict=True)
            )
            yield probability, [(h, [2]) for h in (state[0], *population) if sum(h) <= MIXED.q]

    assert mean_on_strings(MIXED, families) in mean(mutator, MIXED)


@pytest.mark.parametrize("n", [1, 12, 10**9])
def test_one_offspring_is_algorithm_2(n):
    size, p = min(n, 4), F(1, 2)
    blocks = tuple(b for b in (Block(p, size, True), Block(p, n - size, False)) if b.size)
    ours = mean(
        Offspring(), Problem.from_blocks(blocks, F(1, 10), 5, F(1, 1024), (0,) * len(blocks))
    )
    assert float(ours) == pytest.approx(
        float(enclose_mean_time(Problem(n, p, F(1, 10), size, 5, F(1, 1024)))), rel=1e-13
    )


def test_strength_moves_within_its_range():
    problem = replace(SINGLE, n=70, distribution=())
    assert {strength for _, strength in Offspring(2, True).build_chain(problem).states} == {
        2,
        4,
        8,
        16,
    }
