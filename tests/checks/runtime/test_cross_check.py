from dataclasses import replace

from checks.catalogue import load
from checks.runtime import cross_check
from checks.runtime.cross_check import TheoremComparisons, iter_measurements
from proofs.checker.claims import read_claim
from proofs.checker.parser import parse

MODELS = load("standard-models").models


def list_outcomes(show):
    claim = read_claim({"model": "onemax", "show": show}, models=MODELS)
    comparisons = TheoremComparisons({claim.id: list(iter_measurements(claim, claim.model))})
    return [check.ok for check in comparisons.checks]


def test_true_bounds_agree_three_ways():
    assert list_outcomes("E(T) <= e*n*(log(n) + 1)") == [True, True]
    assert list_outcomes("Pr(T > n^2) <= 1/2") == [True, True]
    assert list_outcomes("Pr(x == n, n^2) >= 1/2") == [True, True]


def test_false_bound_fails_against_the_chain():
    assert list_outcomes("E(T) <= n*log(n)") == [False, True]


def test_runs_with_a_wrong_rate_fail_against_the_chain(monkeypatch):
    make_instance = cross_check.make_instance
    rate = parse("1/(3*n)", ["n"])
    monkeypatch.setattr(
        cross_check, "make_instance", lambda model, x: make_instance(replace(model, rate=rate), x)
    )
    assert list_outcomes("E(T) <= e*n*(log(n) + 1)") == [True, False]
