import math
from fractions import Fraction as F

import numpy as np
import pytest
from scipy.stats import binomtest

from checks.catalogue import load_declarations
from evolve.algorithms.analysis import Analysis
from evolve.algorithms.instance import make_instance
from evolve.algorithms.landscape import Landscape
from evolve.algorithms.simulation import jump_chain
from evolve.algorithms.simulation.sampler import RowSampler
from evolve.algorithms.simulation.simulator import Simulator, join_outcomes
from evolve.algorithms.simulation.state_space import StateSpace
from evolve.algorithms.simulation.transitions import TransitionTable, build_table
from evolve.markov import SizeLimitError
from evolve.seeds import create_generator
from proofs.checker.models import read_model

MODELS = load_declarations("standard-models").models
VALUES = {"n": 9, "k": 3, "d": 3, "lam": 3, "rate": F(1, 3), "beta": F(3, 2)}
TWO_BLOCKS = {"blocks": {"x": "n", "y": "3"}, "fitness": "x - y"}
TABULATED = [
    ("onemax", {"tolerance": "1", "neutral": "1/3", "offspring": "3"}),
    ("onemax", {"neutral": "0", "fitness": "floor(x/2)"}),
    ("onemax", {"feasible": "x != 2", "offspring": "2", "selection": "comma"}),
    ("onemax", {"feasible": "x >= 2", "offspring": "2", "mutation": "one-bit"}),
    ("onemax", {"rate": "1", "goal": "x >= 3"}),
    ("onemax", {"rate": "0"}),
    ("onemax", {"goal": "x == 3"}),
    ("onemax", {"fitness": "x/n", "samples": "3", "neutral": "1/4", "tolerance": "2/3"}),
    ("onemax", {"fitness": "2*x/n - 1", "samples": "4", "offspring": "3", "feasible": "x != 1"}),
    ("onemax", {"fitness": "x/n", "samples": "2", "offspring": "2", "selection": "comma"}),
    ("onemax", TWO_BLOCKS | {"mutation": "one-bit", "offspring": "2"}),
    ("onemax", TWO_BLOCKS | {"mutation": "heavy-tailed", "feasible": "x + y <= n + 1"}),
    ("leadingones", {"offspring": "4", "rate": "1/4"}),
    ("leadingones", {"mutation": "heavy-tailed"}),
    ("leadingones", {"mutation": "one-bit", "offspring": "2"}),
]
UNTABULATED = [
    ("leadingones", {"mutation": "heavy-tailed", "offspring": "3"}),
    ("leadingones", {"fitness": "floor(x/2)"}),
    ("leadingones", {"selection": "comma", "offspring": "3"}),
    ("leadingones", {"tolerance": "1", "neutral": "1/2", "mutation": "one-bit"}),
    ("leadingones", {"fitness": "x/n", "samples": "4", "offspring": "2"}),
]


def create_instance(base, table=None, **values):
    model = read_model("variant", table or {}, None, MODELS[base])
    return make_instance(model, {name: (VALUES | values)[name] for name in model.parameters})


def simulate(instance, runs, budget=None, start=None, **options):
    simulator = Simulator(instance, start or {}, runs, 1, budget, **options)
    return simulator, join_outcomes(map(simulator.run_block, simulator.blocks))


def assert_frequency(is_event, enclosure):
    probability = min(max(float(enclosure.upper), 0), 1)
    assert binomtest(int(is_event.sum()), len(is_event), probability).pvalue > 1e-4


def assert_matches_chain(instance, runs, budget, start=None, **options):
    simulator, outcomes = simulate(instance, runs, budget, start, **options)
    analysis, start = Analysis(instance), start or {}
    for horizon in (0, budget // 4, budget):
        assert_frequency(outcomes.first_hits <= horizon, analysis.enclose_within(start, horizon))
    at_end = analysis.enclose_state_probability(start, instance.model.goal, budget)
    assert_frequency(simulator.space.is_goal[outcomes.final_states], at_end)
    return simulator


@pytest.mark.parametrize(
    ("base", "table", "n"),
    [
        *((name, {}, 9) for name in MODELS),
        *((*case, 9) for case in TABULATED),
        ("onemax", {"offspring": "50"}, 150),
        ("onemax", {"blocks": {"x": "n", "y": "n"}, "mutation": "one-bit"}, 6),
        ("onemax", {"feasible": "x <= 5", "goal": "x == 5", "rate": "3/n"}, 10**12),
    ],
)
def test_table_matches_exact_chain(base, table, n):
    instance = create_instance(base, table, n=n)
    landscape, analysis = Landscape(instance), Analysis(instance)
    targets, probabilities = build_table(landscape, StateSpace(landscape), 10**9)
    for parent, state in list(enumerate(landscape.states))[:: 1 + len(landscape.states) // 20]:
        expected = analysis.get_transitions(state) | {state: 0}
        row = np.bincount(targets[parent], probabilities[parent], len(landscape.states))
        expected_row = [expected.get(x, 0) for x in landscape.states]
        assert row == pytest.approx(expected_row, rel=1e-10, abs=1e-18)


@pytest.mark.parametrize(("base", "table"), TABULATED + UNTABULATED)
@pytest.mark.parametrize(
    ("method", "runs"), [("table", 4000), ("generations", 4000), ("reference", 200)]
)
def test_runs_match_exact_chain(base, table, method, runs):
    simulator = assert_matches_chain(create_instance(base, table, n=4), runs, 8, method=method)
    is_fallback = method == "table" and (base, table) in UNTABULATED
    assert simulator.method == ("generations" if is_fallback else method)


@pytest.mark.parametrize(
    ("name", "values", "budget"),
    [
        ("needle", {"n": 14}, 30_000),
        ("plateau", {"n": 40, "k": 4}, 100_000),
        ("onemax-comma", {"n": 16, "lam": 1}, 70_001),
    ],
)
def test_leaps_match_exact_chain(name, values, budget):
    simulator = assert_matches_chain(create_instance(name, **values), 20_000, budget, {"x": 0})
    assert simulator._to_goal._powers


@pytest.mark.parametrize("is_leaping", [False, True])
def test_budget_ends_at_its_last_generation(monkeypatch, is_leaping):
    monkeypatch.setattr(jump_chain, "MAX_LEAP_STATES", 100 * is_leaping)
    monkeypatch.setattr(jump_chain, "_LONGEST_RUN_FACTOR", 1000)
    simulator, outcomes = simulate(create_instance("needle", n=3), 5000, 11)
    assert bool(simulator._to_goal._powers) == is_leaping
    assert set(outcomes.first_hits[1000:]) == {*range(12), math.inf}


def test_adversary_has_worst_mean_in_table_and_no_more_elsewhere():
    instance = create_instance("onemax", {"error": "3/4", "offspring": "2", "goal": "x >= 4"}, n=6)
    worst = float(Analysis(instance).enclose_mean({}))
    table, stepped, reference = (
        simulate(instance, runs, method=method)[1].first_hits
        for method, runs in (("table", 10_000), ("generations", 2000), ("reference", 100))
    )
    assert table.mean() == pytest.approx(worst, rel=0.05)
    assert stepped.mean() < 1.1 * worst
    assert reference.mean() == pytest.approx(stepped.mean(), rel=0.4)


def test_wait_past_64_bits_is_neither_clipped_nor_negative():
    instance = create_instance("onemax", {"rate": "10^-30"}, n=1)
    times = simulate(instance, 1000, start={"x": 0})[1].first_hits
    assert times.mean() == pytest.approx(1e30, rel=0.12) and times.min() > 2**63
    assert set(simulate(instance, 1000, 10**20, {"x": 0})[1].first_hits) == {math.inf}


@pytest.mark.parametrize(("name", "n"), [("onemax", 30), ("needle", 16)])
def test_tracing_changes_no_result(name, n):
    instance = create_instance(name, n=n)
    plain, traced = (simulate(instance, 1500, traced_runs=count)[1] for count in (0, 20))
    assert np.array_equal(plain.first_hits, traced.first_hits)
    assert len(traced.trajectories) == 20 and traced.is_trace_complete == (name == "onemax")
    assert all((np.diff(generations) > 0).all() for generations, _ in traced.trajectories)


def test_sampler_never_draws_entry_of_probability_zero():
    weights = np.array([[0.0, 3, 0, 1e-3, 1, 0], [5, 0, 0, 0, 0, 0]])
    sampler = RowSampler(TransitionTable(np.arange(12).reshape(2, 6), weights))
    counts = np.bincount(sampler.draw_targets(np.arange(400_000) % 2, create_generator(0)))
    assert np.flatnonzero(counts).tolist() == [1, 3, 4, 6]
    assert binomtest(int(counts[3]), 200_000, 1e-3 / 4.001).pvalue > 1e-3


@pytest.mark.parametrize(
    ("base", "table", "n", "runs", "budget"),
    [
        ("onemax", {}, 10, 10**8, None),
        ("onemax", {}, 10, 1, 10**61),
        ("onemax", {}, 10**7, 1, None),
        ("needle", {}, 2500, 1000, None),
        ("leadingones", {"selection": "comma"}, 100, 1000, 10**12),
    ],
)
def test_request_past_limit_is_refused(base, table, n, runs, budget):
    with pytest.raises(SizeLimitError, match="limit"):
        Simulator(create_instance(base, table, n=n), {}, runs, 0, budget)
