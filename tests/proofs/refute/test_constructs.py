"""Counterexamples to claims with sequences, quantifiers, distributions, series and integrals."""

from dataclasses import replace
from pathlib import Path

import pytest

from checks.catalogue import load
from proofs.checker.certificate import parse_point
from proofs.checker.claims import read_claim
from proofs.language.points import format_point
from proofs.numeric.evaluate import classify_point
from proofs.refute import Refuter, confirm_witness, find_admissible_points

STEPS = load(Path(__file__).parents[2] / "data" / "steps.toml").claims
FALSE_STEPS = [claim for claim in STEPS if claim.expect == "refuted" and not claim.eventually]


def make_claim(show, *assume, **keys):
    return read_claim({"int": "n", "sequence": "a", "assume": list(assume), "show": show, **keys})


@pytest.mark.parametrize("claim", FALSE_STEPS, ids=lambda claim: claim.id)
def test_false_step_is_refuted_without_its_witness(claim):
    assert not claim.witness or classify_point(claim, claim.witness) == "refuted"
    witness = Refuter(replace(claim, witness=None)).search(5000)
    assert classify_point(claim, parse_point(claim, format_point(witness.point))) == "refuted"


def test_true_steps_hold_at_an_admissible_point():
    for claim in STEPS:
        if claim.expect == "proved" and claim.sequences:
            point = next(find_admissible_points(claim))
            assert classify_point(claim, point) in ("holds", "undecided"), claim.id


def test_asymptotic_claim_is_not_refuted_at_a_point():
    claim = read_claim({"int": "n", "eventually": "n", "show": "n >= 100"})
    assert Refuter(claim).search(20) is None


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        (make_claim("sum(i, 1, n, a[i]) >= 0", "n >= 1"), {"n": "1", "a": ["-1"]}),
        (make_claim("a[1] <= a[2] or a[2] <= a[3]", int=[]), {"a": ["1", "0", "-1"]}),
        (make_claim("a[0] == a[1]", int=[]), {"a": "i -> if(i <= 0, 0, 1)"}),
        (
            make_claim("sum(i, 1, n, a[i]) <= 1000", "n >= 1", "all(i, 1, n, a[i] <= 1)"),
            {"n": "1001", "a": "i -> 1"},
        ),
    ],
)
def test_sequence_witness_is_shrunk(claim, expected):
    assert format_point(Refuter(claim).search(3000).point) == expected


def test_long_increasing_sequence_is_found():
    claim = make_claim("a[n] <= 2*a[1]", "n >= 40", "all(i, 1, n - 1, 0 < a[i] < a[i + 1])")
    assert len(format_point(Refuter(claim).search(5000).point)["a"]) == 40


def test_witness_shows_the_failing_instance_of_a_quantifier():
    witness = Refuter(make_claim("all(k, 1, n, k^2 < 50)", sequence=[])).search(300)
    assert witness.values[0] == ("8^2", "64")


def test_witness_shows_probabilities_as_written():
    claim = make_claim("Pr(X > 0) > 3/4", sequence=[], random={"X": "Binomial(n, 1/2)"})
    assert confirm_witness(claim, parse_point(claim, {"n": "2"})).values[0] == ("Pr(X > 0)", "3/4")
    assert confirm_witness(claim, parse_point(claim, {"n": "-1"})).undefined_term == "Pr(X > 0)"


@pytest.mark.parametrize("sequence", ["k -> 1/(k - 1)", ["1/0"]])
def test_undefined_element_is_not_a_counterexample(sequence):
    claim = make_claim("a[n] == a[n]")
    assert confirm_witness(claim, parse_point(claim, {"n": "1", "a": sequence})) is None
