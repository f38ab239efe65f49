"""A true claim, mutated until it has a counterexample, never gets a proof.

Each mutant gets more work than the proof of its original took, so that the same tactics reach it.
"""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path
from random import Random

import pytest

from checks.catalogue import load
from proofs.checker.certificate import replay_certificate
from proofs.checker.errors import CertificateError
from proofs.checker.polynomial import clear_caches
from proofs.checker.signs import NONNEGATIVE, POSITIVE
from proofs.checker.syntax import Node, iter_subterms
from proofs.portfolio.decide import decide_claim
from proofs.refute import Refuter
from proofs.search.budget import Budget
from proofs.search.case_tree import find_proof
from proofs.search.context import Context

DATA = Path(__file__).parents[2] / "data"
TRUE_CLAIMS = {
    claim.id: claim
    for name in ("open", "sums")
    for claim in load(DATA / f"{name}.toml").claims
    if claim.expect == "proved"
}
# One step for each construct: sequences, quantifiers, products, maxima, series and integrals.
STEP_IDS = ("a13", "a15", "c15", "c16", "c34", "c38", "d17", "e11", "c06", "e09", "m01", "m02")
STEP_IDS += ("b07", "c12", "m06", "m07", "m08")  # one for each distribution
TRUE_CLAIMS |= {x.id: x for x in load(DATA / "steps.toml").claims if x.id in STEP_IDS}
OPERATOR_MUTATIONS = {
    "<=": "<",
    ">=": ">",
    "<": ">=",
    ">": "<=",
    "+": "*",
    "ceil": "floor",
    "floor": "ceil",
    "min": "max",
    "maximum": "minimum",
}
SHIFTS = (-1, 1, Fraction(1, 1000), Fraction(-1, 10**12))
for_each_true_claim = pytest.mark.parametrize("claim_id", TRUE_CLAIMS)


def mutate_subterm(subterm, shift):
    if isinstance(subterm, Node):
        return Node(OPERATOR_MUTATIONS.get(subterm.op, subterm.op), subterm.args)
    return subterm + shift if isinstance(subterm, Fraction) else subterm


def replace_subterm(expr, old, new):
    if expr is old or not isinstance(expr, Node):
        return new if expr is old else expr
    return Node(expr.op, tuple(replace_subterm(part, old, new) for part in expr.args))


@cache
def make_false_mutant(claim_id):
    """The claim with one subterm changed, or else with its conclusion negated."""
    claim, random = TRUE_CLAIMS[claim_id], Random(claim_id)
    subterms = iter_subterms(Node("and", (claim.show, *claim.assume)))
    mutations = [(x, mutate_subterm(x, random.choice(SHIFTS))) for x in subterms]
    mutations = [(old, new) for old, new in mutations if old != new]
    for old, new in random.sample(mutations, len(mutations)):
        assume = tuple(replace_subterm(formula, old, new) for formula in claim.assume)
        mutant = replace(claim, assume=assume, show=replace_subterm(claim.show, old, new))
        if Refuter(mutant).find_failing_point(20, (), 0) is not None:
            return mutant
    return replace(claim, show=Node("not", (claim.show,)))


@cache
def decide_original(claim_id):
    return decide_claim(TRUE_CLAIMS[claim_id])


@for_each_true_claim
def test_certificate_replays_for_original_and_not_for_mutant(claim_id):
    certificate = decide_original(claim_id).certificate
    assert replay_certificate(TRUE_CLAIMS[claim_id], certificate) == "proved"
    with pytest.raises(CertificateError):
        replay_certificate(make_false_mutant(claim_id), certificate)


@for_each_true_claim
def test_search_builds_no_proof_of_mutant_without_sample_filter(claim_id, monkeypatch):
    """A CertificateError, raised when the search builds an invalid step, fails this test."""
    work = decide_original(claim_id).work + 200
    monkeypatch.setattr(Context, "holds_on_samples", lambda *_: True)
    clear_caches()
    budget = Budget()
    assert budget.run_with_limit(work, find_proof, make_false_mutant(claim_id), budget) is None


def test_unsound_tactic_is_caught_by_replay(parse_claim, monkeypatch):
    def assume_goal(ctx, p, strict=False, depth=0):
        ctx.steps.append(["have", p, ">" if strict else ">=", [["sum", [-p]]]])
        return bool(ctx.table.add(p, POSITIVE if strict else NONNEGATIVE))

    monkeypatch.setattr(Context, "prove", assume_goal)
    decision = decide_claim(parse_claim("n | | n >= 1 | harmonic(n) <= n"), effort=2000)
    assert decision.verdict == "unknown"
    assert "the checker stopped the search" in decision.attempts.reason
