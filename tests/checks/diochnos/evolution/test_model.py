import math
import pickle
from dataclasses import replace
from fractions import Fraction as F
from itertools import product

import pytest
from flint import arb, ctx, fmpq, fmpq_poly

from checks.diochnos.evolution.model import enclose_mean_time, get_start, make_conjunction_instance
from checks.diochnos.evolution.reals import read_algebraic
from evolve.algorithms.analysis import Analysis
from evolve.algorithms.landscape import Landscape
from evolve.algorithms.sampling import compute_sampled_acceptance
from evolve.conjunctions.algebraic import get_sign
from evolve.conjunctions.problem import Problem
from evolve.markov import Chain, Enclosure, hitting_times, within_probability
from evolve.markov.adversary import DecisionProcess, solve_optimal_times
from proofs.checker.errors import InputError

SQRT_2_MINUS_1 = read_algebraic("sqrt(2) - 1", "p")[1]
SMALL = [
    Problem(1, F(1, 2), F(1, 2), 1, 3, F(1, 64)),
    Problem(3, F(1, 3), F(1, 10), 0, 2, F(1, 100), start=(0, 2)),
    Problem(4, F(1, 2), F(1, 4), 2, 3, F(1, 8), start=(0, 1)),  # D = t, and Perf = 1 - eps
    Problem(4, F(1, 2), F(1, 4), 2, 3, F(1, 16), start=(0, 1)),  # D = 2t
    Problem(4, F(3, 4), F(1, 3), 4, 9, F(0)),
    Problem(5, F(2, 5), F(1, 10), 3, 3, F(1, 64), start=(1, 2), mutation_rate=F(1, 3)),
]


def build_string_chain(problem, accept, stop=True):
    """All 2^n strings, with Perf from the truth table. `accept` takes the parent's and child's."""
    n, p, rate = problem.n, problem.p, problem.rate
    strings, target = range(2**n), 2**problem.target_size - 1
    weight = [p ** x.bit_count() * (1 - p) ** (n - x.bit_count()) for x in strings]
    perf = {
        h: sum(w if (x & h == h) == (x & target == target) else -w for x, w in enumerate(weight))
        for h in strings
        if h.bit_count() <= problem.q
    }
    accurate = {h for h in perf if perf[h] > 1 - problem.eps}

    def get_row(h):
        flips = {g: (g ^ h).bit_count() for g in perf if g != h}
        return {
            g: rate**k * (1 - rate) ** (n - k) * accept(perf[h], perf[g]) for g, k in flips.items()
        }

    good, bad = problem.start
    start = 2**good - 1 | (2**bad - 1) << problem.target_size
    return Chain.build(perf, get_row, lambda h: stop and h in accurate), start, accurate


def make_acceptance(t, shift=0):
    def accept(parent, child):
        gain = child - parent + shift
        return 1 if gain > t else F(1, 2) if gain >= -t else 0

    return accept


def list_mistake_masses(samples, rate):
    return [
        math.comb(samples, k) * rate**k * (1 - rate) ** (samples - k) for k in range(samples + 1)
    ]


def make_sampled_acceptance(samples, t):
    def accept(parent, child):
        laws = (enumerate(list_mistake_masses(samples, (1 - perf) / 2)) for perf in (parent, child))
        return sum(
            a * b * make_acceptance(t)(F(-2 * i, samples), F(-2 * j, samples))
            for (i, a), (j, b) in product(*laws)
        )

    return accept


def analyze(problem, estimates="exact"):
    return Analysis(make_conjunction_instance(problem, estimates)), get_start(problem)


@pytest.mark.parametrize("problem", SMALL)
def test_model_matches_chain_on_all_strings(problem):
    chain, string, _ = build_string_chain(problem, make_acceptance(problem.t))
    analysis, start = analyze(problem)
    mean = analysis.enclose_mean(start)
    assert hitting_times(chain)[string] in mean and mean.is_narrow()
    expected = float(within_probability(chain, string, 7))
    assert float(analysis.enclose_within(start, 7)) == pytest.approx(expected)


@pytest.mark.parametrize("problem", SMALL[2:4])
def test_probability_at_generation_allows_leaving_goal(problem):
    problem = replace(problem, t=4 * problem.t)
    chain, string, accurate = build_string_chain(problem, make_acceptance(problem.t), stop=False)
    mass = [fmpq(h == string) for h in chain.states]
    for _ in range(6):
        moves = [(i, j, mass[i] * f) for i, row in enumerate(chain.rows) for j, f in row.items()]
        for i, j, moved in moves:
            mass[i], mass[j] = mass[i] - moved, mass[j] + moved
    expected = sum(m for h, m in zip(chain.states, mass, strict=True) if h in accurate)
    analysis, start = analyze(problem)
    actual = analysis.enclose_state_probability(start, analysis.instance.model.goal, 6)
    assert F(str(expected)) in actual
    assert actual.upper < analysis.enclose_within(start, 6).lower


@pytest.mark.parametrize("problem", SMALL[:4])
def test_worst_adversary_matches_adversary_on_strings(problem):
    t = problem.t
    (least, string, _), (greatest, _, _) = (
        build_string_chain(problem, make_acceptance(t, s)) for s in (-t, t)
    )
    process = DecisionProcess.from_intervals(least.rows, greatest.rows, least.goal)
    with ctx.workprec(128):
        on_strings = solve_optimal_times(process, maximize=True).times[least.index[string]]
    worst = enclose_mean_time(problem, "adversarial")
    assert float(worst) == pytest.approx(float(on_strings), rel=1e-13)
    assert worst.upper >= enclose_mean_time(problem).lower


def test_worst_probability_within_long_horizon_is_narrow():
    problem = Problem(10**9, F(1, 2), F(1, 10), 3, 5, F(1, 1024))
    analyses = (analyze(problem, kind) for kind in ("adversarial", "exact"))
    worst, honest = (analysis.enclose_within(start, 10**18) for analysis, start in analyses)
    assert worst.is_narrow(9) and worst.lower <= honest.upper


@pytest.mark.parametrize("samples", [1, 4])
def test_sampled_estimates_match_convolution_of_binomials(samples):
    problem = Problem(3, F(1, 3), F(1, 10), 2, 2, F(1, 2), samples=samples)
    chain, start, _ = build_string_chain(problem, make_sampled_acceptance(samples, problem.t))
    mean = enclose_mean_time(problem, "sampled")
    assert hitting_times(chain)[start] in mean and mean.is_narrow()


def test_sampled_acceptance_encloses_with_narrow_window():
    samples, rates = 400, (F(1, 4), F(1, 5))
    parent, child = (fmpq_poly([1 - fmpq(1, k), fmpq(1, k)]) ** samples for k in (4, 5))
    law = (parent * fmpq_poly(child.coeffs()[::-1])).coeffs()
    true = sum(law[samples + 13 :]) + sum(law[samples - 12 : samples + 13]) / 2
    with ctx.workprec(128):
        balls = (arb(c.numerator) / c.denominator for c in rates)
        found = Enclosure.of(compute_sampled_acceptance(*balls, samples, 12, fmpq(1, 2), 64))
    assert F(str(true)) in found and found.is_narrow()


def test_sampled_acceptance_follows_normal_law_past_64_bits():
    samples = 2**100
    with ctx.workprec(400):
        deviation = 2**49  # of Z, since each count has the variance samples/4
        child = arb(1) / 2 - arb(3 * deviation) / samples
        found = compute_sampled_acceptance(arb(1) / 2, child, samples, deviation, fmpq(1, 2), 64)
    assert float(found) == pytest.approx((2 + math.erf(1) + math.erf(2)) / 4, rel=1e-12)


@pytest.mark.parametrize(
    "problem",
    [
        Problem(30, F(1, 4), F(1, 10**8), 14, 15, F(4, 3 * 4**29)),
        Problem(30, F(1, 10), F(1, 100), 9, 9, F(52, 9) / 600**8),
        Problem(
            9000, SQRT_2_MINUS_1, F(1, 9), 5000, 4, SQRT_2_MINUS_1**3 * 2 - SQRT_2_MINUS_1**4 * 2
        ),
        Problem(9, SQRT_2_MINUS_1, F(1, 9), 2, 3, F(0)),
    ],
)
def test_landscape_orders_gains_exactly(problem):
    landscape = Landscape(make_conjunction_instance(problem))
    perfs = [problem.compute_performance(state) for state in landscape.states]
    assert perfs == sorted(perfs)
    for perf, first in zip(perfs, landscape.find_first_gaining("t", strictly=True), strict=True):
        assert perfs[first - 1] <= perf + problem.t
        assert first == len(perfs) or perfs[first] > perf + problem.t


def test_landscape_breaks_ties_for_huge_target():
    landscape = Landscape(
        make_conjunction_instance(Problem(10**12, F(1, 2), F(1, 4), 10**11, 3, F(0)))
    )
    assert landscape.states[-4:] == [(0, 3), (1, 2), (2, 1), (3, 0)]
    assert landscape.goal == {landscape.index[3, 0]}


def test_algebraic_arithmetic_is_exact():
    p = SQRT_2_MINUS_1
    assert p * p + 2 * p == 1 and p**-1 == p + 2 and math.floor(p * 1000) == 414
    assert pickle.loads(pickle.dumps(p * F(1, 3))) * 3 == p
    assert get_sign(p**200) == 1 and F(2, 5) < p < F(1, 2)


def test_too_many_states_are_refused_before_they_are_listed():
    with pytest.raises(InputError, match="2,003,001 states, past the limit"):
        make_conjunction_instance(Problem(10**6, F(1, 2), F(1, 2), 5000, 2000, F(0)))
