"""Each tactic for sequences, infinite sums, integrals and maxima closes a goal that replays."""

from dataclasses import replace

import pytest

from proofs.checker.certificate import make_point_claim

UNIT_RANGE = "n >= 1; all(i, 1, n, 0 <= a[i] <= 1)"
EXAMPLES = {
    "prove_at_arbitrary_index": f"n | | {UNIT_RANGE} | all(i, 1, n, a[i]^2 <= a[i])",
    "prove_from_instances": f"n | | {UNIT_RANGE} | a[n] <= 1",
    "prove_by_instance_cases": "n | | n >= 1; all(i, 1, n, abs(a[i]) <= 1) | a[n]^2 <= 1",
    "prove_termwise": f"n | | {UNIT_RANGE} | sum(i, 1, n, a[i]^2) <= sum(i, 1, n, a[i])",
    "prove_by_aligning_ranges": "n | | n >= 1 | sum(i, 0, n - 1, a[i + 1]) == sum(i, 1, n, a[i])",
    "prove_sequence_by_telescoping": "n | | n >= 1 | sum(i, 1, n, a[i] - a[i - 1]) == a[n] - a[0]",
    "prove_sequence_by_induction": (
        "m n | | m >= 1; n >= 1 "
        "| sum(i, 1, m, sum(j, 1, n, a[i + 2*j])) == sum(j, 1, n, sum(i, 1, m, a[i + 2*j]))"
    ),
    "prove_by_solving_recurrence": (
        "n | | n >= 0; all(i, 0, n, a[i + 1] <= a[i]/2) | a[n] <= a[0]/2^n"
    ),
    "prove_by_term_bounds": f"n | | {UNIT_RANGE}; sum(i, 1, n, a[i]) <= 1/2 | a[n] <= 1/2",
    "prove_from_binder_facts": (
        "n | x | n >= 1; sum(i, 1, n, a[i]) <= x <= 1 | sum(i, 1, n, a[i]) < 2"
    ),
    "prove_by_binder_bound": f"n | x | {UNIT_RANGE}; x >= n - sum(i, 1, n, a[i]) | x >= 0",
    "prove_by_vanishing_sum": (
        "n | | n >= 1; sum(i, 1, n, a[i]^2) <= 0 | sum(i, 1, n, i*a[i])^2 <= 0"
    ),
    "prove_by_product_bounds": f"n | | {UNIT_RANGE} | prod(i, 1, n, a[i]^2) <= prod(i, 1, n, a[i])",
    "prove_by_zero_factor": "m n | | 1 <= m <= n | prod(i, 1, n, i - m) == 0",
    "prove_by_maximum": f"n | | {UNIT_RANGE} | maximum(i, 1, n, a[i]*(1 - a[i])) <= 1/4",
    "prove_series_convergent": "| q | 0 < q < 1 | sum(k, 0, inf, q^k) > 0",
    "prove_by_series_values": "| | | sum(k, 1, inf, 1/(4*k^2 - 1)) == 1/2",
    "prove_by_partial_sums": "| | | 1.1 < sum(k, 1, inf, 1/k^3) < 1.3",
    "prove_by_series_remainder": "n | x | n >= 0; x > 0 | sum(k, 0, n, x^k/factorial(k)) < exp(x)",
    "prove_integrable": "| | | integral(x, 0, 1, exp(-x^2)) <= 1",
    "prove_by_antiderivative": "| c | c > 0 | integral(x, 0, inf, x*exp(-c*x)) == 1/c^2",
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_tactic_closes_goal_of_accepted_proof(name, parse_claim, check_tactic):
    sequences = ["a"] if "a[" in EXAMPLES[name] else []
    check_tactic(name, parse_claim(EXAMPLES[name], sequence=sequences))


def test_reversed_sum_is_aligned_without_telescoping(parse_claim, check_tactic):
    claim = parse_claim("n | | n >= 1 | sum(i, 0, n, sqrt(i)) == sum(i, 0, n, sqrt(n - i))")
    check_tactic("prove_plain_sums_by_aligning", claim, "prove_by_telescoping")


def test_plain_sums_are_compared_with_lemma_in_use(parse_claim, check_tactic):
    show = "sum(i, 1, n, log(1 + sqrt(i))) >= sum(i, 1, n, 2*sqrt(i)/(2 + sqrt(i)))"
    claim = parse_claim(f"n | | n >= 1 | {show}", use=["library:log-pade-lower"])
    claim = replace(claim, uses=(), library_uses=claim.uses)
    check_tactic("prove_plain_sums_termwise", claim, "prove_by_telescoping")


@pytest.mark.parametrize("term", ["1/k", "k/(k + 1)"])
def test_divergence_has_certificate(term, parse_claim, check_tactic):
    claim = parse_claim(f"| | | sum(k, 1, inf, {term}) > 0")
    check_tactic("prove_series_divergent", make_point_claim(claim, {}, "undefined"))
