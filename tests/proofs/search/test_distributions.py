"""Each method for probabilities and expected values gives a proof that replays, from its lemma."""

import json

import pytest

from proofs.checker.rules import ProofChecker
from proofs.checker.signs import SignTable
from proofs.explain import explain
from proofs.portfolio.decide import decide_claim
from proofs.search.budget import Budget
from proofs.search.case_tree import find_proof
from proofs.search.serialization import TermSerializer

BINOMIAL, VALID = "Binomial(n, p)", "n | p | n >= 1; 0 < p < 1"
EXAMPLES = {
    "binomial-second-moment": (BINOMIAL, f"{VALID} | Var(X) == n*p*(1 - p)"),
    "binomial-linear": (BINOMIAL, f"{VALID} | Pr(X > 3) + Pr(X <= 3) == 1"),
    "binomial-mean": (BINOMIAL, f"{VALID} | E(log(1 + X)) <= log(1 + n*p)"),
    "binomial-mass": (BINOMIAL, f"{VALID} | Pr(X > 0) == 1 - (1 - p)^n"),
    "binomial-chernoff-upper": (BINOMIAL, f"{VALID} | Pr(X >= 2*n*p) <= exp(-n*p/3)"),
    "binomial-weighted-sum": (
        BINOMIAL,
        f"{VALID} | sum(k, 0, n, k*binomial(n, k)*p^k*(1 - p)^(n - k)) == n*p",
    ),
    "poisson-generating-function": ("Poisson(c)", " | c | c > 0 | E(2^X) == exp(c)"),
    "geometric-tail": ("Geometric(p)", f"{VALID} | Pr(X > n) == (1 - p)^n"),
    "successes-step": ("PoissonBinomial(i, 1, 2, p/i)", f"{VALID} | Pr(X == 2) == p^2/2"),
}


@pytest.mark.parametrize("lemma_id", EXAMPLES)
def test_proof_cites_lemma_and_replays(lemma_id, parse_claim):
    distribution, line = EXAMPLES[lemma_id]
    claim = parse_claim(line, random={"X": distribution})
    serializer = TermSerializer(claim)
    proof = serializer.serialize(find_proof(claim, Budget(100_000)))
    ProofChecker(claim, serializer.terms, {}).check_claim(proof, SignTable())
    assert f'"library:{lemma_id}"' in json.dumps(proof)


def test_divergent_expectation_has_no_proof(parse_claim):
    claim = parse_claim(" | p | 0 < p < 1/2 | E(2^X) >= 0", random={"X": "Geometric(p)"})
    budget = Budget()
    assert budget.run_with_limit(5000, find_proof, claim, budget) is None


def test_explanation_writes_probabilities_and_names_lemma(parse_claim):
    claim = parse_claim(EXAMPLES["binomial-chernoff-upper"][1], random={"X": BINOMIAL})
    text = " ".join(str(explain(claim, decide_claim(claim).certificate)).split())
    assert "Let X ~ Binomial(n, p). We show Pr(X >= 2*n*p)" in text
    assert "Chernoff" in text
    assert "sum(" not in text
