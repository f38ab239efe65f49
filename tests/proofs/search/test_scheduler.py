"""The registry of tactics, their order and limits, and the counting of work."""

import math

import pytest

from benchmarks.tactic_statistics import trace_search
from proofs.checker import polynomial
from proofs.search import agenda, config, registry
from proofs.search.budget import Budget
from proofs.search.case_tree import find_proof
from proofs.search.lp import combination
from proofs.search.registry import Stage, find_tactics, get_tactics, register_tactic
from proofs.search.statistics import load_counts

BERNOULLI = "n | | n >= 2 | (1 - 1/n)^(2*n) >= 1/16"


@pytest.fixture
def empty_registry(monkeypatch):
    """Tactics that a test registers are removed afterwards."""
    get_tactics()
    monkeypatch.setattr(registry, "_TACTICS", {})
    yield
    get_tactics.cache_clear()
    find_tactics.cache_clear()
    polynomial.clear_caches()


def test_tactic_runs_only_on_goals_with_its_atoms(parse_claim, empty_registry):
    goals = []

    @register_tactic(atoms=("floor",), stage=Stage.UNSIMPLIFIED, min_depth=0)
    def record_goal(ctx, goal, depth):
        goals.append(goal)

    trace_search(parse_claim("| x | | exp(x) >= x"), 2000)
    assert not goals
    trace_search(parse_claim("| x | | floor(x) <= x^2"), 2000)
    assert goals


def test_repeated_tactic_name_is_refused(empty_registry):
    register_tactic()(len)
    with pytest.raises(ValueError, match="len is already registered"):
        register_tactic()(len)


def test_interrupted_attempt_is_resumed_with_larger_limit(parse_claim, empty_registry):
    @register_tactic(stage=Stage.UNSIMPLIFIED, min_depth=0)
    def exhaust_limit(ctx, goal, depth):
        while len(goal.poly) > 1:
            ctx.search.budget.spend(100)

    trace = trace_search(parse_claim("| x | | exp(x) >= x"), 60_000)
    first, second, *_ = (x for x, counts in trace.attempts if counts.work > 100)
    assert (second.depth, second.goal_class) == (first.depth, "resumed")
    assert second.work_limit == config.WORK_LIMIT_GROWTH * first.work_limit


def test_order_of_attempts_follows_statistics(parse_claim, monkeypatch):
    claim = parse_claim("| x | x > 0 | log(x) <= x^2")
    for name in ("prove_on_box", "prove_with_log_conjectures"):
        costs = {name: 1}
        monkeypatch.setattr(
            agenda, "estimate_work_per_success", lambda x, *_, costs=costs: costs.get(x, math.inf)
        )
        assert {x.tactic.name for x, _ in trace_search(claim, 3000).attempts} == {name}


def test_statistics_name_only_registered_tactics():
    assert {key.split()[0] for key in load_counts()} <= {tactic.name for tactic in get_tactics()}


def test_work_is_the_same_with_cold_and_warm_caches(parse_claim):
    polynomial.clear_caches()
    cold, warm = Budget(), Budget()
    assert find_proof(parse_claim(BERNOULLI), cold) == find_proof(parse_claim(BERNOULLI), warm)
    assert cold.work == warm.work > 500


def test_countermodel_rejects_only_infeasible_programs(parse_claim, monkeypatch):
    outcomes, solve = [], combination._LinearProgram.solve
    has_countermodel = combination.has_countermodel

    def solve_and_record(program, depth):
        outcomes.append((has_countermodel(program.ctx, program.factors), solve(program, depth)))
        return outcomes[-1][1]

    monkeypatch.setattr(combination, "has_countermodel", lambda *_: False)
    monkeypatch.setattr(combination._LinearProgram, "solve", solve_and_record)
    for line in (BERNOULLI, "| x | x > 0 | log(x) <= x^2", "| x | x > 0 | x*log(x) >= -1/e"):
        trace_search(parse_claim(line))
    assert {(True, False), (False, True)} <= set(outcomes)
    assert (True, True) not in outcomes


def test_linear_program_drops_fact_that_cancels_only_within_tolerance(parse_claim, keep_tactics):
    keep_tactics("prove_from_products")
    line = "| x y | 6149/4348 < x < 1.414214; x^2 <= 2 | x^4 - 5*x^2 + 6 + y^2 >= 0"
    assert find_proof(parse_claim(line), Budget(20_000))
