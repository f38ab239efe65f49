from fractions import Fraction
from itertools import product

import pytest

from checks.catalogue import ALL_P_LABEL, NAMES, errata, get_theorem, load, theorems
from checks.catalogue.values import evaluate_definition
from proofs.numeric.evaluate import classify_point
from proofs.numeric.inputs import read_number

FILES = {name: load(name) for name in NAMES}
CLAIMS = {claim.id: claim for file in FILES.values() for claim in file.claims}


def test_no_id_is_shared():
    assert len(CLAIMS) == sum(len(file.claims) for file in FILES.values()) > 0


def test_theorem_cites_proved_claims_and_lists_unchecked_steps():
    for each in theorems():
        assert {CLAIMS[claim].expect for claim in each.claims} == {"proved"}
        assert each.on_paper


def test_our_own_theorem_is_labelled_and_uses_all_its_claims():
    ours = get_theorem("all-p")
    assert ours.label == ALL_P_LABEL and "Alchirch" in ours.credit
    assert {claim.id for claim in FILES["all-p"].claims} <= set(ours.claims)


def test_the_outlines_list_every_sum_as_a_certified_step():
    by_id = {theorem.id: set(theorem.claims) for theorem in theorems()}
    assert {claim.id for claim in FILES["fitness-levels"].claims} <= set().union(*by_id.values())
    assert "levels-theorem-5" in by_id["theorem-5"] and "levels-theorem-6" in by_id["theorem-6"]
    assert {"levels-all-p-sum", "levels-all-p-simple"} <= by_id["all-p"]


def test_the_errata_account_for_every_claim_of_their_family():
    named = {name for e in errata() for name in (e.claim, *e.repairs, *e.extent)}
    assert {claim.id for claim in CLAIMS.values() if claim.family == "erratum"} <= named
    for erratum in errata():
        assert CLAIMS[erratum.claim].expect == "refuted"
        assert {CLAIMS[repair].expect for repair in erratum.repairs} == {"proved"}
        assert "transcription" in erratum.to_json()["caveat"]


def test_every_witness_refutes_its_claim():
    false = [claim for claim in CLAIMS.values() if claim.expect == "refuted"]
    assert [classify_point(claim, claim.witness) for claim in false] == ["refuted"] * 18


@pytest.mark.parametrize("claim", FILES["fitness-levels"].claims, ids=lambda claim: claim.id)
def test_the_sums_hold_at_small_values(claim):
    points = product(map(Fraction, (0, 1, 2, 5)), repeat=len(claim.ints))
    verdicts = {
        classify_point(claim, dict(zip(claim.ints, point, strict=True))) for point in points
    }
    assert verdicts - {"inadmissible"} == {"holds"}


def test_the_budgets_and_tolerances():
    run = {"n": 10, "q": 2, "delta": Fraction(1, 2)}
    assert evaluate_definition(FILES["all-p"], "budget_half(n, q, delta)", **run) == 57627
    assert evaluate_definition(FILES["all-p"], "budget_low(n, q, delta)", **run) == 55452
    assert evaluate_definition(FILES["all-p"], "samples_half(1/16, n, q, delta)", **run) == 27308
    assert evaluate_definition(FILES["all-p"], "tol_all(1/2, 3/4, 2)") == Fraction(1, 192)


def test_a_float_is_read_as_it_prints():
    assert read_number(0.1, "p") == Fraction(1, 10)
