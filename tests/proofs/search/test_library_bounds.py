"""Library lemmas are found by the atoms of a goal, with no `use`."""

import json
import re
from dataclasses import replace

import pytest

from proofs.checker.library import load_lemma
from proofs.portfolio.decide import decide_claim
from proofs.search.library.index import get_position


def find_cited_lemmas(claim):
    decision = decide_claim(claim, effort=30_000)
    assert (decision.verdict, decision.evidence) == ("proved", "certificate")
    return set(re.findall(r"library:([\w-]+)", json.dumps(decision.certificate["proof"])))


@pytest.mark.parametrize(
    ("line", "lemma_id"),
    [
        ("n x y | | 0 <= x <= y <= n | n*harmonic(n - y) <= n*harmonic(n - x)", "harmonic-order"),
        ("n | | n >= 1 | e*n*harmonic(n) <= e*n*log(n) + 3*n", "harmonic-upper"),
        ("n k | | 1 <= k <= n | binomial(n, k)*(1/n)^k <= (e/k)^k", "binomial-upper"),
        ("n | | n >= 1 | log(factorial(n)) >= n*log(n) - n", "factorial-lower"),
        ("n | p | n >= 0; 0 < p < 1 | sum(j, 1, n, p^j/j) <= log(1/(1 - p))", "log-taylor-sum"),
        ("n k | | n >= 1; k >= 0 | binomial(n, k) < 2^n", "binomial-power-of-two"),
        ("| | | pi^2/6 < 1.6449341", "pi-bounds"),
        ("| | | sqrt(2*pi) > 2.5066 and e^pi > pi^e and 1/pi < 0.32", "pi-bounds"),
        ("| x | 0 < x <= pi | x*log(x) < 3.6", "pi-bounds"),
    ],
)
def test_search_cites_lemma_that_mentions_atoms_of_goal(parse_claim, line, lemma_id):
    assert lemma_id in find_cited_lemmas(parse_claim(line))


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("prove_by_library_lemma", "n | | n >= 0 | harmonic(n) <= 1 + log(n + 1)"),
        ("prove_by_library_power_bound", "n | | n >= 2 | (1 - 1/n)^(n - 1)/n >= 1/(e*n)"),
        ("prove_by_library_estimate", "| x | 0 <= x <= 1 | exp(x) <= 1 + x + x^2 + x^3"),
    ],
)
def test_library_tactic_closes_goal(parse_claim, check_tactic, name, line):
    check_tactic(name, parse_claim(line))


def test_pi_is_bounded_by_tactic_for_side_goals(parse_claim, check_tactic):
    check_tactic("prove_by_library_constant", parse_claim("| | | pi > 3"), "prove_by_library_lemma")


def test_logarithm_is_replaced_by_harmonic_number(parse_claim, check_tactic):
    total = "sum(i, 1, n, 1/(1 - (1 - i/(3*n))^m))"
    claim = parse_claim(f"n m | | n >= 2; m >= 1 | {total} <= n + 3*n*(1 + log(n))/m")
    check_tactic("prove_by_harmonic_comparison", claim)


def test_library_lemma_cites_neither_itself_nor_later_lemmas():
    claim = load_lemma("library:harmonic-upper").claim
    assert find_cited_lemmas(replace(claim, id="copy")) == {"harmonic-upper"}
    assert all(
        get_position(f"library:{x}") < get_position(claim.id) for x in find_cited_lemmas(claim)
    )


def test_false_comparison_with_pi_is_refuted_with_certificate(parse_claim):
    decision = decide_claim(parse_claim("| x | x >= 3 | x >= pi"))
    assert (decision.verdict, decision.certificate["verdict"]) == ("refuted", "refuted")
