import numpy as np
import pytest
from flint import fmpq, fmpq_mat

from proofs.checker.errors import CertificateError
from proofs.checker.rules import ProofChecker
from proofs.checker.signs import SignTable
from proofs.portfolio.decide import decide_claim
from proofs.search.budget import Budget
from proofs.search.case_tree import find_proof
from proofs.search.lp import semidefinite
from proofs.search.serialization import TermSerializer

POSITIVE = "| a b c | a > 0; b > 0; c > 0"
VASC = "| a b c | | (a^2 + b^2 + c^2)^2 >= {}*(a^3*b + b^3*c + c^3*a)"
TACTIC_CASES = {
    "am_gm": {
        "cyclic": f"{POSITIVE} | a^3/b^2 + b^3/c^2 + c^3/a^2 >= a^2/b + b^2/c + c^2/a",
        "linear_constraint": f"{POSITIVE}; a + b + c == 3 "
        "| a/(1 + b^2) + b/(1 + c^2) + c/(1 + a^2) >= 3/2",
        "contrapositive": f"{POSITIVE}; 1/(1 + a) + 1/(1 + b) + 1/(1 + c) == 1 | a*b*c >= 8",
    },
    "difference_substitution": {
        "asymmetric_zero": "| a b c | a >= 0; b >= 0; c >= 0; a + b + c == 3 "
        "| a^2*b + b^2*c + c^2*a + a*b*c <= 4",
        "quadratic_constraint": f"{POSITIVE}; a^2 + b^2 + c^2 == 3 "
        "| 1/(2 - a) + 1/(2 - b) + 1/(2 - c) >= 3",
        "triangle": "| a b c | a + b > c; b + c > a; c + a > b "
        "| 3*(a/b + b/c + c/a) >= 2*(b/a + c/b + a/c) + 3",
    },
    "sum_of_squares": {
        "irrational_zeros": VASC.format(3),
        "equation": "| a b c | a^2 + b^2 + c^2 == 2 | a + b + c <= a*b*c + 2",
        "strict": "| a b c | a^2 + b^2 + c^2 <= 1 | a^3*b + b^3*c + c^3*a < 0.34",
    },
    "holder": {
        "upper": f"{POSITIVE} | sqrt(a/(a + b)) + sqrt(b/(b + c)) + sqrt(c/(c + a)) <= 3/sqrt(2)",
        "strict_lower": f"{POSITIVE} | sqrt(a/(b + c)) + sqrt(b/(c + a)) + sqrt(c/(a + b)) > 2",
        "power_mean": f"{POSITIVE}; a + b + c == 3 "
        "| (a + 7*b)^(1/3) + (b + 7*c)^(1/3) + (c + 7*a)^(1/3) <= 6",
    },
    "sorting": {
        "equation": "| a b c | a >= 0; b >= 0; c >= 0; a^2 + b^2 + c^2 + a*b*c == 4 "
        "| a*b + b*c + c*a - a*b*c <= 2",
        "box": "| a b c | 1 <= a <= 2; 1 <= b <= 2; 1 <= c <= 2 "
        "| (a + b + c)*(1/a + 1/b + 1/c) >= 6*(a/(b + c) + b/(c + a) + c/(a + b))",
    },
    "cauchy_schwarz": {
        "five_variables": "| a b c d f | a > 0; b > 0; c > 0; d > 0; f > 0 "
        "| a/(b + c) + b/(c + d) + c/(d + f) + d/(f + a) + f/(a + b) >= 5/2",
    },
    "tangent_planes": {
        "minkowski": f"{POSITIVE} | sqrt(a^2 + (1 - b)^2) + sqrt(b^2 + (1 - c)^2) "
        "+ sqrt(c^2 + (1 - a)^2) >= 3/sqrt(2)",
    },
    "tangent_lines": {
        "equation": f"{POSITIVE}; a + b + c == 1 | a*log(a) + b*log(b) + c*log(c) >= -log(3)",
        "inequality": "| a b c | a + b + c >= 3 | exp(a) + exp(b) + exp(c) >= 3*e",
    },
}


@pytest.mark.parametrize(
    ("tactic", "case"), [(tactic, case) for tactic, own in TACTIC_CASES.items() for case in own]
)
def test_tactic_proves_claim_and_proof_replays(tactic, case, check_tactic, parse_claim):
    check_tactic(f"prove_by_{tactic}", parse_claim(TACTIC_CASES[tactic][case]))


def test_sum_of_squares_proof_is_rejected_for_larger_constant(parse_claim):
    claim = parse_claim(VASC.format(3))
    serializer = TermSerializer(claim)
    proof = serializer.serialize(find_proof(claim, Budget(100_000)))
    checker = ProofChecker(parse_claim(VASC.format("3.000001")), serializer.terms, {})
    with pytest.raises(CertificateError):
        checker.check_claim(proof, SignTable())


@pytest.mark.parametrize(
    "line",
    [
        "| x | x^3 - x - 1 == 0 | x > 1.3",
        "| x | x^3 + x == 1 | x > 0.6",
        "| x | 2*x^3 + 3*x^2 + 4*x + 7 == 0 | x < -1",
    ],
)
def test_cubic_root_is_certified_as_admissible_point(line, parse_claim):
    decision = decide_claim(parse_claim(line), effort=50_000)
    assert (decision.verdict, decision.evidence) == ("proved", "certificate")


def test_sum_of_squares_reduces_by_two_equations(parse_claim, keep_tactics):
    keep_tactics("prove_by_sum_of_squares")
    line = "| a b c d | a + b + c + d == 6; a^2 + b^2 + c^2 + d^2 == 12 | a*b + c*d <= 6"
    assert decide_claim(parse_claim(line), effort=50_000).evidence == "certificate"


def test_vanishing_quadratic_form_determines_its_variables(parse_claim, keep_tactics):
    keep_tactics()
    claim = parse_claim("| x y | x^2 + 2*x*y + 2*y^2 - 2*y + 1 <= 0 | x*y == -1")
    assert find_proof(claim, Budget(20_000))


def make_program(off_diagonal):
    """The 2 by 2 matrices with diagonal (1, 4) and this off-diagonal entry."""
    equations = fmpq_mat([[1, 0, 0, 1], [0, 1, 0, off_diagonal], [0, 0, 1, 4]])
    return semidefinite.SemidefiniteProgram([2], equations)


def test_definite_solution_is_rounded_onto_equations():
    program = make_program(fmpq(1, 7))
    (matrix,) = semidefinite.round_solution(program, *semidefinite.solve_numerically(program))
    assert matrix == fmpq_mat([[1, fmpq(1, 7)], [fmpq(1, 7), 4]])


def test_singular_solution_has_rational_range():
    program = make_program(2)
    values, margin = semidefinite.solve_numerically(program)
    assert np.isclose(margin, 0, atol=1e-7)
    assert semidefinite.find_rational_ranges(program, values) == [[[fmpq(1, 2), 1]]]


def test_infeasible_program_has_no_solution():
    assert semidefinite.solve_numerically(make_program(3)) is None


@pytest.mark.parametrize("rows", [[[1, 2], [2, 1]], [[0, 1], [1, 0]], [[-1]]])
def test_ldl_decomposition_rejects_indefinite_matrix(rows):
    assert semidefinite.decompose_ldl(fmpq_mat(rows)) is None
