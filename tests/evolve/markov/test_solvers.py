"""The rational, ball and compiled solvers against dense linear algebra and closed forms."""

import itertools
import math
import random
from dataclasses import replace
from fractions import Fraction as F

import numpy as np
import pytest
from flint import arb, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from evolve.markov import (
    Chain,
    Enclosure,
    LinearSolver,
    distribution,
    hitting_times,
    reach_probabilities,
)
from evolve.markov.adversary import DecisionProcess, enclose_min_probabilities, solve_optimal_times
from evolve.markov.compiled import solver
from evolve.markov.distribution import TransientDistribution, enclose_probabilities_at
from proofs.numeric.precision import working_precision


def build_random_chain(seed, size, degree, max_exponent=0):
    rng = random.Random(seed)

    def get_row(state):
        targets = set(rng.choices(range(size), k=rng.randint(0, degree))) - {state}
        scales = (9 * degree << rng.randint(0, max_exponent) for _ in targets)
        return {j: F(rng.randint(1, 9), x) for j, x in zip(targets, scales, strict=True)}

    return Chain.build(range(size), get_row, lambda state: state < 2)


@pytest.mark.parametrize("seed", range(12))
def test_solvers_agree_on_random_chains(seed):
    chain = build_random_chain(seed, 24, [2, 5, 24][seed % 3], [0, 700][seed % 2])
    for solve, reward in (
        (LinearSolver.solve_hitting_times, 1),
        (LinearSolver.solve_reach_probabilities, 0),
    ):
        exact = list(solve(LinearSolver(chain, "rational")).values())
        for i, row in enumerate(chain.rows):
            if row and exact[i] != math.inf:
                assert sum(F(str(x)) * (exact[i] - exact[j]) for j, x in row.items()) == reward
        for arithmetic in ("ball", "compiled"):
            with working_precision(128):
                enclosures = list(
                    map(Enclosure.of, solve(LinearSolver(chain, arithmetic)).values())
                )
            assert all(x in y and y.is_narrow(18) for x, y in zip(exact, enclosures, strict=True))


def test_dense_acyclic_chain_has_exact_solution():
    rng = random.Random(0)

    def get_row(i):
        return {j: F(rng.randint(0, 9), rng.randint(400, 900)) for j in range(i + 1, 41)}

    for goal in ({39, 40}, {39}):
        chain = Chain.build(range(41), get_row, goal.__contains__)
        values = (hitting_times if 40 in goal else reach_probabilities)(chain)
        assert 0 < values[0] < math.inf
        for i, row in enumerate(chain.rows[:38]):
            drift = sum(F(str(x)) * (values[i] - values[j]) for j, x in row.items())
            assert drift == (40 in goal)


@pytest.mark.parametrize("size", [900, 3_000])
@pytest.mark.parametrize("up", [F(1, 5), F(4, 5)])
def test_biased_walk_keeps_digits_beyond_double_range(size, up):
    def get_row(i):
        return {i + 1: up} | ({i - 1: 1 - up} if i else {})

    step, total = 0, 0
    for _ in range(size):
        step = (1 + (1 - up) * step) / up
        total += step
    time = Enclosure.of(hitting_times(Chain.build([0], get_row, size.__eq__), exact=False)[0])
    assert total in time and time.is_narrow()


@pytest.mark.parametrize("digits", [4, 15])
def test_iterative_solve_encloses_elimination(digits, monkeypatch):
    rng = random.Random(1)

    def get_row(state):
        return {j: F(rng.randint(1, 9), 50) for j in {*rng.sample(range(300), 5)} - {state}}

    leaky = Chain.build(range(300), lambda i: get_row(i) if i != 2 else {}, lambda i: i < 2)
    absorbing = replace(leaky, goal=leaky.goal | {2})
    for chain, solve in (
        (absorbing, LinearSolver.solve_hitting_times),
        (leaky, LinearSolver.solve_reach_probabilities),
    ):
        with working_precision(128), monkeypatch.context() as patch:
            patch.setattr(solver, "_MAX_DIRECT_WORK_RATIO", math.inf)
            direct = solve(LinearSolver(chain, "compiled"))
            patch.undo()
            patch.setattr(solver, "eliminate_components", None)
            for state, value in solve(LinearSolver(chain, "compiled", digits=digits)).items():
                assert value.contains(direct[state]) and Enclosure.of(value).is_narrow(digits)


def test_stiff_chain_falls_back_to_elimination(monkeypatch):
    monkeypatch.setattr(solver, "_MAX_DIRECT_WORK_RATIO", -1)
    cycle = Chain.build([0], lambda i: {(i + 1) % 9: F(1, 2)} | {9: F(i == 8, 10**35)}, (9).__eq__)
    with working_precision(128):
        time = Enclosure.of(LinearSolver(cycle, "compiled").solve_hitting_times()[0])
    assert hitting_times(cycle)[0] in time and time.is_narrow()


@pytest.fixture
def force_sparse(monkeypatch):
    monkeypatch.setattr(distribution, "_CHEAP_SQUARING_WORK", -1)
    monkeypatch.setattr(distribution, "estimate_squaring_work", lambda *_: 10**9)
    monkeypatch.setattr(TransientDistribution, "_dense_powers", None)


def assert_sparse_matches_dense(chain, start, steps):
    with working_precision(256):
        transient = TransientDistribution(chain, {start: fmpq(1)})
        for count in steps:
            sparse = transient.enclose(count)
            dense = enclose_probabilities_at(chain, count, chain.goal)[start]
            assert (
                sparse.is_narrow() and sparse.lower <= dense.upper and dense.lower <= sparse.upper
            )


@pytest.mark.parametrize("seed", range(4))
def test_sparse_propagation_matches_dense_powers(seed, force_sparse):
    assert_sparse_matches_dense(build_random_chain(seed, 20, 6, 12), 7, [0, 5, 3, 1000, 999, 10**9])


def test_constant_hazard_matches_dense_powers(force_sparse, monkeypatch):
    monkeypatch.setattr(distribution, "_MAX_REDUCED_STATES", 2)
    walk = Chain.build(
        [0], lambda i: {i + 1: F(1, 100), max(i - 1, 0) if i else 1: F(1, 2)}, (18).__eq__
    )
    assert_sparse_matches_dense(walk, 0, [10**18, 10**29, 10**30])


def test_reduced_chain_matches_dense_powers(force_sparse, monkeypatch):
    monkeypatch.setattr(distribution, "_MAX_REDUCED_STATES", 5)
    line = Chain.build([0], lambda i: {i + 1: F(1, 10**30 if i == 17 else 3)}, (20).__eq__)
    assert_sparse_matches_dense(line, 0, [10**18, 10**30])


def test_probability_at_step_counts_leaving_target():
    swing = Chain.build("a", lambda s: {"b" if s == "a" else "a": F(3, 4)})
    with working_precision(128):
        from_a, from_b = enclose_probabilities_at(swing, 3, {1})
    assert F(9, 16) in from_a and F(7, 16) in from_b


def test_remainder_encloses_every_destination():
    rows = ({1: fmpq(1, 2)}, {2: fmpq(1, 10)}, {})
    with working_precision(128):
        truncated = Chain((0, 1, 2), rows, frozenset({2}), {1: arb(2) ** -10})
        time = Enclosure.of(LinearSolver(truncated).solve_hitting_times()[0])
    for extra in ({0: fmpq(1, 1024)}, {2: fmpq(1, 10) + fmpq(1, 1024)}):
        assert (
            hitting_times(Chain((0, 1, 2), (rows[0], rows[1] | extra, {}), truncated.goal))[0]
            in time
        )
    assert time.is_narrow(1)


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 4), min_size=15, max_size=15))
def test_optimal_policy_is_extreme_among_all_policies(numbers):
    pairs = list(itertools.permutations(range(3), 2))
    low = {pair: F(k, 24) for pair, k in zip(pairs, numbers, strict=False)}
    high = {pair: low[pair] + F(k, 24) for pair, k in zip(pairs, numbers[6:], strict=False)}

    def build(entries):
        def get_row(i):
            return {j: entries[i, j] for j in range(3) if j != i} | {3: F(1 + numbers[12 + i], 24)}

        return Chain.build(range(4), get_row, lambda i: i == 3)

    choices = itertools.product(*[{low[pair], high[pair]} for pair in pairs])
    times = [hitting_times(build(dict(zip(pairs, c, strict=True))))[0] for c in choices]
    process = DecisionProcess.from_intervals(build(low).rows, build(high).rows, frozenset({3}))
    with working_precision(128):
        worst, best = (solve_optimal_times(process, maximize) for maximize in (True, False))
        short = enclose_min_probabilities(process, worst.chain, 5, {3})[0]
    assert max(times) in worst.times[0] and worst.times[0].is_narrow()
    assert min(times) in best.times[0] and best.times[0].is_narrow()
    expected = np.array([F(0), F(0), F(0), F(1)])
    for _ in range(5):
        expected[:3] += [
            F(1 + numbers[12 + i], 24) * (1 - expected[i])
            + sum(
                min(x[i, j] * (expected[j] - expected[i]) for x in (low, high))
                for j in {0, 1, 2} - {i}
            )
            for i in range(3)
        ]
    assert expected[0] in short and short.is_narrow()
