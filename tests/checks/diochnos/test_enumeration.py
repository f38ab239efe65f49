import json
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from checks.catalogue import load
from checks.diochnos.enumeration import enumerate_pairs, verify_enumeration
from checks.diochnos.enumeration.truth_tables import compute_satisfying_weights, group_pairs
from evocert.cli.main import main
from proofs.checker.errors import InputError

PAPER = load("diochnos-2021")


def edited(tmp_path, old, new):
    text = PAPER.path.read_text()
    assert old in text
    (tmp_path / "edited.toml").write_text(text.replace(old, new))
    return load(tmp_path / "edited.toml")


def failed(result):
    return {check.name for check in result.checks if not check.ok}


def gap(result, lemma, q):
    return next(g for g in result.gaps if (g.lemma, g.q) == (lemma, q))


def perf_by_definition(n, p, h, c):
    def sign(mask, x):
        return 1 if all(x[i] for i in range(n) if mask >> i & 1) else -1

    rows = product((0, 1), repeat=n)
    return sum(sign(h, x) * sign(c, x) * prod(p if bit else 1 - p for bit in x) for x in rows)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.fractions(0, 1).filter(lambda p: 0 < p < 1))
def test_truth_tables_match_eq_1(p):
    for target_class in group_pairs(compute_satisfying_weights(3, p)):
        tallied = [
            Fraction(h.perf, p.denominator**3) for h in target_class.groups for _ in range(h.count)
        ]
        assert sorted(tallied) == sorted(
            perf_by_definition(3, p, h, target_class.target) for h in range(8)
        )


def test_wrong_weight_splits_target_classes():
    weights = compute_satisfying_weights(4, Fraction(1, 3))
    assert len(group_pairs(weights)) == 5
    weights[0b0110] += 1
    assert len(group_pairs(weights)) > 5


@pytest.mark.parametrize("p", ["1/2", "1/3", 0.1, "1/3 - 10^-40", "1e-300", "0.4", "99/100"])
@pytest.mark.parametrize("n", [1, 6])
def test_enumeration_finds_no_violation(n, p):
    result = enumerate_pairs(n, p, PAPER)
    assert (result.ok, result.pairs, result.violations) == (True, 4**n, 0)


@pytest.mark.parametrize(("p", "near"), [("sqrt(2) - 1", 2**0.5 - 1), ("1/sqrt(11)", 11**-0.5)])
def test_enumeration_accepts_algebraic_p(p, near):
    found, close = enumerate_pairs(5, p, PAPER), enumerate_pairs(5, near, PAPER)
    assert (found.ok, found.pairs, found.covered) == (True, 4**5, near < 1 / 3)
    assert found.to_json()["p"] == p and found.gaps
    for written, other in zip(found.to_json()["gaps"], close.gaps, strict=True):
        assert float(written["smallest"]["lower"]) == pytest.approx(float(other.smallest))
        assert written["holds"] == other.holds


def test_smallest_gaps_are_the_known_ones():
    half, third, low = (enumerate_pairs(8, p, PAPER) for p in ("1/2", "1/3", "1/5"))
    assert all(gap(half, f"Lemma {k}", q).tight for k in (3, 4, 5, 6) for q in (2, 3))
    assert gap(third, "Lemma 8", 3).smallest == 3 * gap(third, "Lemma 8", 3).bound
    assert gap(low, "Lemma 7", 3).smallest - gap(low, "Lemma 7", 3).bound == Fraction(4, 5**6)
    assert gap(low, "Lemma 9", 3).smallest == Fraction(16, 5**4)


def test_outside_the_range_the_order_fails_and_no_claim_is_violated():
    result = enumerate_pairs(7, "0.35", PAPER)
    assert result.ok and not result.covered
    assert [gap(result, "Longer is better", q).holds for q in (1, 2, 3)] == [True, True, False]


def test_wrong_formula_is_reported_for_each_violating_pair(tmp_path):
    catalogue = edited(tmp_path, '+ 4*p^(m+r+u)"\n"gap', '+ 4*p^(m+max(r, u))"\n"gap')
    result = enumerate_pairs(5, "1/3", catalogue)
    assert failed(result) == {"Eq. (6)"}
    assert result.violations == 4**5 - 2 * 3**5 + 2**5  # neither of h and c contains the other


def test_bound_that_is_too_large_is_caught(tmp_path):
    catalogue = edited(tmp_path, "u2) >= 3*2^(-q)", "u2) >= 3.001*2^(-q)")
    assert failed(enumerate_pairs(5, "1/2", catalogue)) == {"Lemma 6"}


def test_doubled_tolerance_fails_verify_and_names_its_claim(tmp_path):
    result = verify_enumeration(edited(tmp_path, '= "2^(-2*q)"', '= "2*2^(-2*q)"'))
    (failure,) = (check for check in result.checks if not check.ok)
    assert not result.ok and "theorem-5-separation" in failure.detail


def test_wrong_truth_tables_break_the_levels_and_theorem_3(monkeypatch):
    def negate_performances(weights):
        return [
            replace(
                target_class, groups=tuple(replace(h, perf=-h.perf) for h in target_class.groups)
            )
            for target_class in group_pairs(weights)
        ]

    monkeypatch.setattr("checks.diochnos.enumeration.verification.group_pairs", negate_performances)
    assert {"Levels", "Theorem 3", "Lemma 1", "Lemma 2"} <= failed(enumerate_pairs(4, "1/3", PAPER))


@pytest.mark.parametrize(
    ("n", "p", "message"),
    [
        (15, "1/2", "limit of 14"),
        (10**9, "1/2", "limit of 14"),
        (0, "1/2", "at least 1"),
        (3, 1, "between 0 and 1"),
        (3, "1/e", "rational or algebraic"),
        (3, "1e-401", "limit of 10"),
    ],
)
def test_invalid_input_raises_input_error(n, p, message):
    with pytest.raises(InputError, match=message):
        enumerate_pairs(n, p)


def test_enumerate_command_reports_pairs_and_exit_status(capsys):
    assert main(["enumerate", "--n", "6", "--p", "1/3", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["pairs"], report["violations"], report["p"]) == (4096, 0, "1/3")
    assert main(["enumerate", "--n", "6", "--p", "0.4", "--q", "2"]) == 0
    assert "fails (not claimed)" in capsys.readouterr().out
    assert main(["enumerate", "--n", "15", "--p", "1/3"]) == 2
