"""Each tactic closes a goal of some claim, and the checker accepts the proof."""

import re

import pytest

from proofs.search.registry import get_tactics

EXAMPLES = {
    "prove_by_factoring": "| x | 0 < x < 1 | x^3 < x",
    "prove_from_one_fact": "| x y | x >= y + 1; y >= 0 | 2*x > y",
    "prove_from_linear_facts": "| w x y z | w <= x; x <= y; y <= z | w <= z",
    "prove_from_multiples": (
        "| p q | 0 <= p <= 1; 0 <= q <= 1 "
        "| (sqrt(p) - sqrt(q))^2 + (sqrt(1-p) - sqrt(1-q))^2 <= 2*abs(p - q)"
    ),
    "prove_from_products": "| a b c d | a <= b; c <= d | a*c + b*d + 1 > a*d + b*c",
    "prove_by_cancellation": "| x y z | x^2 + y^2 + z^2 == 1 | x*y + y*z + z*x >= -1/2",
    "prove_by_expansion": "| x | | (1 + x)^20 == (1 + x)^10*(1 + x)^10",
    "prove_by_bernstein": "| x | 0 <= x <= 1 | x^5 - x + 3/5 > 0",
    "prove_on_box": "| a b c | 0 <= a <= 1; 0 <= b <= 1; 0 <= c <= 1 | a*b*c >= a + b + c - 2",
    "prove_by_endpoints": (
        "q m r u | p eps | 0 < p < 1; 0 < eps < 2; q >= 1; p^q <= eps/3; m >= 0; r >= 1; u >= 1;"
        "m + r == q; 2*p^(m+r) + 2*p^(m+u) - 4*p^(m+r+u) >= 5*eps/6 | 12*p^u >= eps"
    ),
    "prove_by_elimination": "n | x | n >= 3; x >= n*log(n) | x*log(n) + 1 >= n + log(n)^2",
    "prove_by_squaring": "| | | sqrt(2) + sqrt(3) == sqrt(5 + 2*sqrt(6))",
    "prove_by_completing_square": "| x y z | | 2*x^2 + 3*y^2 + 5*z^2 - 2*x*y + 3*y*z - 4*x*z >= 0",
    "prove_with_squares": "| a b c d | | a^4 + b^4 + c^4 + d^4 >= 4*a*b*c*d",
    "prove_by_constant_bounds": "| | | e^e < 15.16",
    "prove_by_logs_of_two_terms": "k | p | 0 < p < 1; k >= 2 | p^k <= p^2",
    "prove_by_logs_of_both_sides": "n | | n >= 2 | (1 - 1/n)^(n - 1) >= 1/e",
    "prove_by_exponentiating_logs": "| x | x > 0 | log(1 + x^2) <= 2*log(1 + x)",
    "prove_by_exponentiating_powers": (
        "n | | n >= 2 | ceil(log(n, 2)) == ceil(log(ceil(n/2), 2)) + 1"
    ),
    "prove_by_exponentiating": "| x | | max(x, 0) <= log(1 + exp(x)) <= max(x, 0) + log(2)",
    "prove_by_monotonicity": "| x | x > 0 | x*log(x) >= -1/e",
    "prove_by_unimodality": "n | c | n >= 2; 0 < c <= n/2 | (1 - c/n)^n >= 4^(-c)",
    "prove_by_estimate": "| x a | a > 0; x > 0; x >= 2*a*log(a) | x >= a*log(x)",
    "prove_by_bernoulli": "n t | | n >= 2; 0 <= t <= 2^(n/2) | (1 - 2^-n)^t >= 1 - 2^(-n/2)",
    "prove_with_log_conjectures": "| x | x > 0 | log(x) <= x^2",
    "prove_with_power_conjectures": (
        "q t m r u | p eps | 0 < p < 1; 0 < eps < 2; p^q <= eps/3; 2*p^(t+1) <= 1; m >= 0; r >= 0;"
        "u >= 0; m + r >= q; m + u > q + t | 2*p^(m+r) + 2*p^(m+u) - 4*p^(m+r+u) < eps"
    ),
    "prove_by_merging_powers": "a b | p | 0 < p < 1/2; 0 <= a < b | p^a >= p^b + p^(b + a)",
    "prove_by_fact_multiple": "k j | p | 0 < p < 1; p^k + 1 >= 3*p; j <= k | p^j + 1 >= 3*p",
    "prove_by_exponent_cases": (
        "a b u v q | | 0 <= a < b <= q; 1 <= u; 1 <= v; u <= q + v - 1 "
        "| 3^-a - 3^-b + 2*3^(-b-u) - 2*3^(-a-v) >= 2/3*3^(-2*q)"
    ),
    "prove_by_rounding_bounds": "n k | | n >= 0; k >= 1 | ceil(n/k) == floor((n + k - 1)/k)",
    "prove_by_integer_power": "n | | n >= 1 | 2^ceil(log(n, 2)) <= 2*n - 1",
    "prove_by_residues": "n | | | floor(n/2)*ceil(n/2) == floor(n^2/4)",
    "prove_by_enumeration": "n | | 1 <= n <= 13 | n^2 - 12*floor(n^2/12) <= 9",
    "prove_by_variable_order": (
        "| a b c | a >= 0; b >= 0; c >= 0 | a*(a-b)*(a-c) + b*(b-a)*(b-c) + c*(c-a)*(c-b) >= 0"
    ),
    "prove_by_cases": "n | | n >= 1 | n <= 2^ceil(log(n, 2)) <= 2*n - 1",
    "prove_polynomial_by_contradiction": "m d | | 1 <= d <= m; 2^m <= (e*m/d)^(2*d) | m < 10*d",
    "prove_by_dropping_terms": "| x | x >= 0 | 2.18 + exp(x) >= (e*x/6)^6",
    "prove_by_widening": "| x | 0 < x < 1e-30 | exp(x) < 1 + x + x^2",
    "prove_by_induction": "n | | n >= 0 | 3^n >= 2^n + n",
    "prove_series_by_induction": "n k | | 1 <= k <= n | binomial(n, k) >= (n/k)^k",
    "prove_by_turning_point": "n k | | 0 <= k <= 2*n | binomial(2*n, k) <= binomial(2*n, n)",
    "prove_by_telescoping": "n | | n >= 0 | sum(k, 1, n, k^2/2^k) < 6",
    "prove_by_term_cases": "n | p | n >= 0; 0 <= p < 1 | sum(k, 0, n, p^k) <= 1/(1 - p)",
    "prove_by_log_of_product": "n | | n >= 1 | prod(k, 1, n, 1 + 1/k^2) <= exp(2)",
}


@pytest.fixture(autouse=True)
def disable_other_tactics(keep_tactics):
    """Library lemmas and the positivity tactics run first, and would prove several examples."""
    modules = {tactic.name: tactic.apply.__module__ for tactic in get_tactics()}
    keep_tactics(*(x for x in modules if not re.search("library_bounds|positivity", modules[x])))


@pytest.mark.parametrize("name", EXAMPLES)
def test_tactic_closes_goal_of_accepted_proof(name, parse_claim, check_tactic):
    check_tactic(name, parse_claim(EXAMPLES[name]))


def test_contradiction_closes_goal_without_its_polynomial_form(parse_claim, check_tactic):
    name = "prove_polynomial_by_contradiction"
    check_tactic("prove_by_contradiction", parse_claim(EXAMPLES[name]), disabled_tactic=name)
