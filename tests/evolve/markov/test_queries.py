import math
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pytest
from flint import arb, ctx

from evocert import Chain, InputError, hitting_times, reach_probabilities, within_probability
from evolve.markov import Enclosure, chain, queries, solve_stationary


def build_chain(table, goal="goal"):
    return Chain.build(table, lambda state: table.get(state, {}), lambda state: state == goal)


def build_walk(size, up=F(1, 2)):
    return Chain.build([1], lambda i: {i - 1: 1 - up, i + 1: up}, lambda i: i in (0, size))


def assert_encloses(value, expected):
    enclosure = Enclosure.of(value)
    assert expected in enclosure and enclosure.is_narrow()


@pytest.mark.parametrize("size", [10, 5_000])
def test_rational_chain_has_rational_times(size):
    times = hitting_times(build_walk(size))
    assert times == {i: i * (size - i) for i in range(size + 1)} and type(times[1]) is F


def test_long_rationals_become_balls_unless_requested(monkeypatch):
    monkeypatch.setattr(queries, "_DEFAULT_RATIONAL_WORK", 10**5)
    walk = build_walk(2_100, F(2, 3))
    expected = 3 * 2_100 * F(2**2_099, 2**2_100 - 1) - 3
    time = hitting_times(walk)[1]
    assert isinstance(time, arb)
    assert_encloses(time, expected)
    assert hitting_times(walk, exact=True)[1] == expected


def test_dead_end_makes_time_infinite():
    fork = build_chain({"start": {"goal": F(1, 10**7), "dead": F(1, 10**7)}})
    assert reach_probabilities(fork) == {"start": F(1, 2), "goal": 1, "dead": 0}
    assert hitting_times(fork) == {"start": math.inf, "goal": 0, "dead": math.inf}


@pytest.mark.parametrize("precision", [10, 53, 1000])
def test_within_probability_ignores_ambient_precision(precision):
    with ctx.workprec(precision):
        slow = Chain.build([0], lambda s: {1: F(1, 10**18)}, goal=lambda s: s == 1)
        assert float(within_probability(slow, 0, 10**18)) == pytest.approx(0.632120558828558, 1e-15)
        line = Chain.build([0], lambda s: {s + 1: F(1, 10)}, goal=lambda s: s == 20)
        assert_encloses(within_probability(line, 0, 20), F(1, 10**20))
        assert within_probability(line, 0, 19).upper == 0
        thirds = Chain.build([0], lambda s: {s + 1: arb(1) / 3}, goal=lambda s: s == 5)
        assert_encloses(hitting_times(thirds)[0], 15)
        assert ctx.prec == precision


def test_results_are_accurate_from_threads():
    def solve(power):
        slow = Chain.build([0], lambda s: {1: arb(10) ** -power}, goal=lambda s: s == 1)
        return float(within_probability(slow, 0, 10**power)), float(hitting_times(slow)[0])

    before = ctx.prec
    with ThreadPoolExecutor(4) as pool:
        for power, result in zip(range(17, 57), pool.map(solve, range(17, 57)), strict=True):
            assert result == pytest.approx((1 - 1 / math.e, 10**power), rel=1e-14)
    assert ctx.prec == before


@pytest.mark.parametrize("power", [17, 400])
def test_cycle_with_tiny_ball_probability_is_enclosed(power):
    def get_row(state):
        return {1: arb(1) / 3} if state == 0 else {0: arb(1) / 3, 2: arb(10) ** -power}

    times = hitting_times(Chain.build([0], get_row, lambda state: state == 2))
    assert_encloses(times[0], 2 * 10**power + 3)
    assert float(sum(times.values()) / 10**power) == pytest.approx(4)


def test_wide_balls_raise_unless_fewer_digits_are_requested():
    rough = build_chain({0: {"goal": arb("0.25 +/- 1e-8")}})
    for query in (hitting_times, lambda x, **options: {0: within_probability(x, 0, 3, **options)}):
        with pytest.raises(InputError, match="too wide"):
            query(rough)
        assert float(query(rough, digits=5)[0]) in (pytest.approx(4), pytest.approx(37 / 64))


def test_ball_containing_zero_is_not_an_edge():
    with ctx.workprec(200):
        third = arb(1) / 3
        zero = 1 - third - 2 * third
    ambiguous = build_chain({0: {"goal": third, "dead": zero}})
    for query in (hitting_times, reach_probabilities):
        with pytest.raises(InputError, match="contains 0"):
            query(ambiguous)
    with pytest.raises(InputError, match="contains 0"):
        hitting_times(build_chain({0: {"goal": zero}}))
    harmless = build_chain({0: {"goal": third, 1: zero}, 1: {0: F(1, 2)}})
    assert_encloses(hitting_times(harmless)[0], 3)
    assert_encloses(within_probability(harmless, 0, 2), F(5, 9))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({0: F(3, 4), 1: F(3, 4)}, "sum to 3/2"),
        ({0: F(1, 4), 1: F(1, 4)}, "sum to 1/2. With a self-loop"),
        ({0: 0, 1: arb(1) / 2}, "With a self-loop"),
        ({1: 1, 2: F(1, 9)}, "more than 1"),
        ({1: -1}, "negative"),
        ({1: None}, "from 0 to 1"),
        ({1: math.nan}, "from 0 to 1"),
        ({1: arb("nan")}, "from 0 to 1"),
        ([(1, 1)], "must return a dict"),
        (None, "must return a dict"),
    ],
    ids=str,
)
def test_invalid_row_raises_input_error(row, message):
    with pytest.raises(InputError, match=message):
        Chain.build([0], lambda _: row, lambda state: state != 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Chain.build(0, dict), "list of states"),
        (lambda: Chain.build([], dict), "is empty"),
        (lambda: Chain.build([[0]], dict), "not hashable"),
        (lambda: Chain.build([0], {0: {1: 1}}), "`transitions` must be a function"),
        (lambda: Chain.build([0], dict, goal={1}), "`goal` must be a function"),
        (lambda: hitting_times({0: {1: 1}}), "Chain.build"),
        (lambda: within_probability(build_walk(4), 9, 1), "not a state"),
        (lambda: within_probability(build_walk(4), [1], 1), "not a state"),
        (lambda: within_probability(build_walk(4), 1, 2.5), "integer"),
        (lambda: within_probability(build_walk(4), 1, -1), "at least 0"),
        (lambda: hitting_times(build_walk(4, arb(1) / 2), exact=True), "needs rational"),
    ],
)
def test_invalid_argument_raises_input_error(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("probability", [0.1, "1/10", Decimal("0.1"), np.float64(0.1)])
@pytest.mark.parametrize("steps", [2.0, np.int64(2), "2"])
def test_numbers_are_read_as_typed(probability, steps):
    coin = build_chain({0: {0: 1 - F(1, 10), "goal": probability}})
    assert hitting_times(coin)[0] == 10
    assert_encloses(within_probability(coin, 0, steps), F(19, 100))


def test_enclosures_can_be_summed():
    walk = build_walk(4)
    assert F(3, 2) in sum(within_probability(walk, start, 2) for start in (1, 2, 3))
    assert F(1, 2) in 1 - within_probability(walk, 1, 1)


def test_infinite_chain_is_refused(monkeypatch):
    monkeypatch.setattr(chain, "MAX_STATES", 5_000)
    with pytest.raises(InputError, match="limit of 5,000"):
        Chain.build([0], lambda i: {i + 1: 1})


def test_stationary_distribution_is_proportional_to_degree():
    edges = {"out": "a", "a": "bcd", "b": "ac", "c": "ab", "d": "a"}
    walk = Chain.build(["out"], lambda v: {w: F(1, len(edges[v])) for w in edges[v]})
    assert solve_stationary(walk) == {"out": 0} | {v: F(len(edges[v]), 8) for v in "abcd"}
    with pytest.raises(InputError, match="2 closed classes"):
        solve_stationary(build_walk(4))
