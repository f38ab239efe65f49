"""Claims with sequences, quantifiers, series and integrals are decided with certificates."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from checks.catalogue import load
from proofs.checker.certificate import replay_certificate
from proofs.checker.polynomial import clear_caches
from proofs.explain import explain
from proofs.portfolio.decide import decide_claim
from proofs.search import config
from proofs.search.budget import Budget
from proofs.search.case_tree import find_proof
from proofs.search.progress import Progress

STEPS = {claim.id: claim for claim in load(Path(__file__).parents[2] / "data/steps.toml").claims}


@pytest.mark.parametrize("claim_id", ["a12", "a15-false", "c38-false", "c06-false", "m01-false"])
def test_false_step_is_refuted_with_certificate(claim_id):
    claim = replace(STEPS[claim_id], witness=None)
    assert replay_certificate(claim, decide_claim(claim).certificate) == "refuted"


@pytest.mark.parametrize(
    "show", ["sum(k, n, inf, 1/k^2) >= 1/n", "integral(x, n, inf, 1/x^2) == 1/n"]
)
def test_tail_of_inverse_squares_is_compared_with_its_integral(show, parse_claim):
    assert decide_claim(parse_claim(f"n | | n >= 2 | {show}"), effort=20_000).verdict == "proved"


def test_lemma_in_use_is_applied_at_each_index(parse_claim):
    lemma = replace(parse_claim("| x | x >= 0 | log(1 + x) >= 2*x/(2 + x)"), id="pade")
    claim = parse_claim(
        "n | | n >= 1; all(i, 1, n, a[i] > 0) "
        "| sum(i, 1, n, log(1 + a[i])) >= sum(i, 1, n, 2*a[i]/(2 + a[i]))",
        sequence=["a"],
        use=["pade"],
    )
    certificate = decide_claim(claim, lemmas={"pade": lemma}).certificate
    assert '"lemma", "pade"' in json.dumps(certificate["proof"])


def test_lemma_about_sequence_is_applied_to_matching_term(parse_claim):
    line = "n | | n >= 1 | sum(i, 1, n, {0})^2 <= n*sum(i, 1, n, {0}^2)"
    lemma = replace(parse_claim(line.format("a[i]"), sequence=["a"]), id="means")
    claim = parse_claim(line.format("exp(b[i])"), sequence=["b"], use=["means"])
    certificate = decide_claim(claim, lemmas={"means": lemma}).certificate
    assert '"lemma", "means"' in json.dumps(certificate["proof"])


def test_sampled_sequences_satisfy_assumptions(parse_claim):
    claim = parse_claim(
        "n | | n >= 1; all(i, 1, n, p[i] > 0); all(i, 1, n - 1, p[i] <= p[i + 1]); "
        "sum(i, 1, n, p[i]) == 1 | p[1]^2 <= 1",
        sequence=["p"],
    )
    clear_caches()
    find_proof(claim, Budget(), progress=(progress := Progress()))
    points = progress.admissible_cases[0].points
    ((_, lengths),) = points.values.items()
    start = config.SAMPLED_INDICES.index(1)
    assert points.count > 20
    for length, row in zip(lengths.astype(int), points.tables["p"], strict=True):
        elements = row[start : start + length]
        assert elements[0] > 0
        assert np.all(np.diff(elements) >= -1e-15)
        assert elements.sum() == pytest.approx(1)


def test_explanation_of_exact_antiderivative_is_one_line(parse_claim):
    claim = parse_claim("n | | n >= 1 | integral(x, 1, n, 1/x) == log(n)")
    first = explain(claim, decide_claim(claim).certificate, {}).lines[0]
    assert not first.body
