"""The experiments' checks pass, and can fail."""

import subprocess
import sys
from fractions import Fraction as F

import numpy as np
import pytest

import evocert
from checks.toussaint import verify_exact
from checks.toussaint.definition import Control
from checks.toussaint.paper import drift, eigen
from checks.toussaint.shared import lumping
from evolve.algorithms.selection import ThresholdSelection
from evolve.conjunctions.problem import Problem
from evolve.self_adaptation.dynamics.eigen import make_equal_factors


def list_failed_checks(checks):
    return [check.name for check in checks if not check.ok]


def test_the_exact_checks_pass_and_exhibit_each_slip():
    result = verify_exact()
    names = [check.name for check in result.checks]
    assert list_failed_checks(result.checks) == [] and result.ok and len(set(names)) == len(names)
    assert all(any(f"slip S{k}" in name for name in names) for k in range(3, 10))


def test_exact_checks_fail_with_wrong_evaluation(monkeypatch):
    monkeypatch.setattr(eigen, "make_inverse_factors", make_equal_factors)
    assert "the second quasi-species on the cross is uniform" in list_failed_checks(
        eigen.run_exact_checks()
    )


def test_listing_the_experiments_loads_no_compiler_and_no_plots():
    code = "import evocert, sys; evocert.experiment(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "checks.toussaint.paper.population" in loaded
    assert {"numba", "matplotlib"}.isdisjoint(loaded)


@pytest.mark.parametrize(
    ("n", "p", "size", "q", "t"),
    [(4, F(1, 2), 2, 4, F(1, 8)), (5, F(1, 3), 2, 3, F(1, 50)), (5, F(3, 4), 2, 3, F(0))],
)
def test_definition_4_confirms_the_conjunction_chain(n, p, size, q, t, monkeypatch):
    problem = Problem(n, p, F(1, 10), size, q, t)
    assert list_failed_checks(lumping.check_lumping(problem)) == []
    monkeypatch.setattr(ThresholdSelection, "select", lambda _self, _parent, row, _mass: {})
    assert list_failed_checks(lumping.check_lumping(problem)) == [
        "the lumped chain is the one that `exact` solves"
    ]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("paradigm", {"rate": "2/3"}),
        ("redundancy", {"rate": "1/2", "bits": 2}),
        ("eigen", {"shape": "##########/#...#/#####", "rate": 0.249}),
        ("eigen", {"shape": "##/##", "rate": "0.001"}),
        ("ants", {"shape": "##########/#...#/#####"}),
        ("models", {"runs": 2, "traps": 3, "size": 600}),
        ("population", {"runs": 3}),
        ("drift", {"runs": 8, "samples": 2000}),
    ],
)
def test_checks_pass_and_controls_fail(name, settings):
    result = evocert.experiment(name, jobs=1, **settings)
    assert list_failed_checks(result.checks) == []
    assert any(isinstance(check, Control) for check in result.checks)


@pytest.mark.parametrize("name", ["drift", "population"])
def test_without_rules_every_check_fails(name):
    result = evocert.experiment(name, jobs=1, beta=0, runs=2, generations=10)
    assert not result and all(c.ok == isinstance(c, Control) for c in result.checks)


def test_the_papers_settings_have_the_stated_thresholds():
    checks = evocert.experiment("population", jobs=1, runs=2, generations=1, size=2).checks
    assert [check.detail.split()[-1] for check in checks[:3]] == ["22", "0.67", "4"]


def test_spearman_follows_ranks_and_is_zero_for_a_constant():
    rising = np.array([1.0, 2, 3, 4])
    assert drift.compute_rank_correlation(rising, np.exp(-rising)) == pytest.approx(-1)
    assert drift.compute_rank_correlation(rising, np.zeros(4)) == 0
