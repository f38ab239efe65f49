"""Each part of `verify_convergence` can fail. That they all pass is tested with `verify`."""

import pytest

from checks.catalogue import load
from checks.diochnos.evolution import parameters
from checks.diochnos.evolution.convergence import chains, simulations
from checks.diochnos.evolution.convergence.setups import HALF


@pytest.fixture
def edited(tmp_path, monkeypatch):
    for module in (chains, simulations):
        monkeypatch.setattr(module, "SETUPS", (HALF,))

    def edit(name, old, new):
        text = load(name).path.read_text()
        assert old in text
        (tmp_path / "edited.toml").write_text(text.replace(old, new))
        return load(tmp_path / "edited.toml")

    return edit


def test_reference_check_fails_when_tolerance_is_too_large(edited, monkeypatch):
    monkeypatch.setattr(simulations, "MAX_REFERENCE_GENERATIONS", 2000)
    short = simulations.collect_reference_samples(
        edited("diochnos-2021", '= "2^(-2*q)"', '= "1/2"')
    )[0]
    assert not short.evaluate_check().ok and "did not settle" in short.evaluate_check().detail


def test_worst_case_check_fails_when_bound_is_linear_in_n(edited):
    catalogue = edited("diochnos-2021", '"mean_low(n, q) + e*n^2"', '"100*n*q"')
    assert [check.ok for check in chains.check_worst_case_bounds(catalogue)] == [False]


@pytest.mark.parametrize(
    ("old", "new", "failing"),
    [
        ('"e*n*(d+1)*harmonic(d) + e*n^2', '"e*n*(d+1)*harmonic(d) + 2*n^2', "worst case"),
        ('"g(p, eps, q)/(2*L(q))"', '"eps/2"', "accuracy is kept"),
    ],
)
def test_all_p_check_fails_when_definition_is_wrong(edited, monkeypatch, old, new, failing):
    catalogue = edited("all-p", old, new)
    monkeypatch.setattr(parameters, "load_builtin_definitions", lambda _: catalogue)
    monkeypatch.setattr(chains, "EVERY_P", ("13/100", "2/5"))
    assert any(failing in check.name and not check.ok for check in chains.check_all_p_theorem())
