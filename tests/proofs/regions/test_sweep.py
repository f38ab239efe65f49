from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

from checks.catalogue import load
from checks.regions.exploration import Exploration
from checks.regions.results import Row
from proofs.checker.certificate import replay_certificate
from proofs.checker.claims import ClaimFile, read_claim
from proofs.checker.parser import parse
from proofs.export.claim_file import claim_to_table
from proofs.numeric.evaluate import classify_point
from proofs.portfolio.decision import Decision
from proofs.regions import evidence
from proofs.regions.query import build_query
from proofs.regions.sweep import sweep_axis

THRESHOLDS = load(Path(__file__).parents[2] / "data" / "thresholds.toml")
PAPER = load("diochnos-2021")


def explore_claim(file, claim_id, over, fixed=None, constant=None):
    claim = next(claim for claim in file.claims if claim.id == claim_id)
    query = build_query(file, claim, dict([over.split("=")]), fixed or {}, constant)
    return Exploration(query, (Row(None, *sweep_axis(query)),))


def explore_inline(over, **table):
    return explore_claim(ClaimFile(Path(), {}, (read_claim(table),)), "claim", over)


def summarize_regions(result):
    return "; ".join(f"{x['verdict']} {x['range']}" for x in result.to_json()["regions"])


EXPECTED_REGIONS = {
    ("two-failing-regions", "x=-3..3"): "holds -3 < x <= -sqrt(3); fails -sqrt(3) < x < -sqrt(2); "
    "holds -sqrt(2) <= x <= sqrt(2); fails sqrt(2) < x < sqrt(3); holds sqrt(3) <= x < 3",
    ("single-point", "x=0..1"): "holds 0 < x < 1/3; fails x = 1/3; holds 1/3 < x < 1",
    ("unbounded-integer", "p=0..1"): "holds 0 < p <= 0.543689012...; fails 0.543689012... < p < 1",
    ("powers-beat-squares", "n=0..inf"): "holds 0 <= n <= 2; fails n = 3; holds n >= 4",
    ("discriminant", "b=-inf..inf"): "fails b < -2*sqrt(2); holds -2*sqrt(2) <= b <= 2*sqrt(2); "
    "fails b > 2*sqrt(2)",
    ("quintic", "x=-inf..inf"): "holds x <= 1.16730397...; fails x > 1.16730397...",
    ("am-gm", "c=0..9"): "holds 0 < c <= 2; fails 2 < c < 9",
    ("no-flip", "c=0..1"): "holds 0 < c <= 1/e; fails 1/e < c < 1",
    ("omega", "x=0..1"): "holds 0 < x < 0.567143290...; fails 0.567143290... < x < 1",
    ("pole", "x=-2..2"): "holds -2 < x < 1; fails x = 1; fails 1 < x < 2",
    ("sum-of-squares", "c=0..3"): "fails 0 < c < 1; holds 1 <= c < 3",
    ("harmonic", "n=1..inf"): "holds 1 <= n <= 10; fails n >= 11",
    ("geometric-series", "p=0..1"): "holds 0 < p <= 2/3; fails 2/3 < p < 1",
    ("irrational-point", "x=0..2"): "holds 0 < x < sqrt(2); fails x = sqrt(2); "
    "holds sqrt(2) < x < 2",
}


@pytest.mark.parametrize(("claim_id", "over"), EXPECTED_REGIONS)
def test_sweep_certifies_known_threshold(claim_id, over):
    result = explore_claim(
        THRESHOLDS, claim_id, over, constant="3/2" if claim_id == "am-gm" else None
    )
    assert summarize_regions(result) == EXPECTED_REGIONS[claim_id, over]
    for region in result.regions:
        assert region.evidence
        for item in region.evidence:
            assert replay_certificate(item.claim, item.certificate) == item.claim.expect
        if region.verdict == "fails":
            point = {name: parse(value) for name, value in region.witness.items()}
            assert (
                classify_point(result.query.claim, point)
                == ("refuted", "undefined")[region.undefined]
            )


def test_sweep_encloses_boundary_without_closed_form():
    end = explore_claim(THRESHOLDS, "omega", "x=0..1").regions[0].stop
    assert end.lower < Fraction("0.567143290409783873") < end.upper < end.lower + Fraction(1, 10**9)
    assert (end.polynomial, end.exact) == (None, None)


def test_sweep_reports_minimal_polynomials():
    regions = explore_claim(PAPER, "longer-is-better", "p=0..0.7", {"q": "8"}).regions
    assert [region.verdict for region in regions] == ["holds", "fails", "holds", "fails"]
    assert [region.stop.polynomial for region in regions[:3]] == [
        "2*p^8 + 2*p^7 + 2*p^6 + 2*p^5 + 2*p^4 + 2*p^3 + 2*p^2 + 2*p - 1",
        "2*p - 1",
        "2*p^9 + 2*p^8 + 2*p^7 + 2*p^6 + 2*p^5 + 2*p^4 + 2*p^3 + 2*p^2 - 1",
    ]
    assert [region.start.closed for region in regions] == [False, True, True, True]


def test_sweep_over_all_q_gives_paper_range():
    assert summarize_regions(explore_claim(PAPER, "longer-is-better", "p=0..1")) == (
        "holds 0 < p <= 1/3; fails 1/3 < p < 1/2; holds p = 1/2; fails 1/2 < p < 1"
    )


def test_sweep_finds_failure_narrower_than_any_grid():
    result = explore_inline("x=0..1", real="x", show="(x - 0.123456789)^2 >= 1e-40")
    assert [region.verdict for region in result.regions] == ["holds", "fails", "holds"]
    assert result.regions[1].stop.lower - result.regions[1].start.lower == Fraction(2, 10**20)


def test_sweep_reports_isolated_root_as_region():
    result = explore_inline("x=0..2", real="x", show="x^3 != x + 1")
    assert [region.verdict for region in result.regions] == ["holds", "fails", "holds"]
    assert result.regions[1].start == result.regions[1].stop


def test_variable_named_e_differs_from_constant():
    result = explore_inline("e=0..exp(1)", real="e", show="log(e) < 1")
    claim = replace(result.query.claim, show=parse("e > 2", condition=True))
    assert summarize_regions(result).startswith("holds") and result.ok
    assert claim_to_table(claim)["show"] == "exp(1) > 2"


def raise_type_error(claim, **limits):
    raise TypeError


@pytest.mark.parametrize(
    "decide",
    [
        lambda claim, **limits: Decision(claim.id, "unknown"),
        lambda claim, **limits: Decision(claim.id, "proved", "solver"),
        raise_type_error,
    ],
)
def test_sweep_decides_nothing_without_certificates(decide, monkeypatch):
    monkeypatch.setattr(evidence, "decide_claim", decide)
    result = explore_claim(THRESHOLDS, "quintic", "x=0..2")
    assert summarize_regions(result) == "unknown 0 < x < 2" and not result.ok
    assert ("crashed" in repr(result)) == (decide is raise_type_error)
    assert Fraction(result.regions[0].witness["x"]) > Fraction("1.1674")


def test_sweep_decides_stated_range_when_remainder_is_unknown(monkeypatch):
    decide = evidence.decide_claim

    def decide_stated_range(claim, **limits):
        is_outside = (
            classify_point(claim, {"n": Fraction(1), "p": Fraction(2, 5)}) != "inadmissible"
        )
        return Decision(claim.id, "unknown") if is_outside else decide(claim, **limits)

    monkeypatch.setattr(evidence, "decide_claim", decide_stated_range)
    first = explore_claim(THRESHOLDS, "unbounded-integer", "p=0..1/2").regions[0]
    assert first.verdict == "holds" and Fraction(1, 3) <= first.stop.lower <= Fraction(2, 5)
