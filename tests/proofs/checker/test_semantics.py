"""What `holds` accepts: undefined terms, three-valued logic, and rounded bounds."""

import pytest

from proofs.checker.claims import read_claim
from proofs.checker.errors import CertificateError
from proofs.checker.rules import ProofChecker
from proofs.checker.signs import SignTable
from tests.proofs.checker.builders import (
    HOLDS,
    UNKNOWN_SIGN,
    UNTRUE,
    Forgery,
    make_claim,
)

# Each pair is a false claim and a true one, both with `holds` as their whole proof.
ROUNDING = [
    ("x > 0 => x >= 1", "n > 0 => n >= 1"),
    ("n/2 > 0 => n/2 >= 1", "n/2 > 0 => n/2 >= 1/2"),
    ("n > 0 => 1/n >= 1", "n^2 > 0 => n^2 >= 1"),
    ("n + x > 0 => n + x >= 1", "n + floor(x) > 0 => n + floor(x) >= 1"),
    ("n > 0; sqrt(n) > 1 => sqrt(n) >= 2", "ceil(x) > 1 => ceil(x) >= 2"),
    ("exp(n) > 0 => exp(n) >= 1", "n*m > 0 => n*m >= 1"),
    ("n >= 0 => n > 0", "n >= 1/2 => n >= 1"),
    ("n > 0 => n > 1", "n > 1/2 => n >= 1"),
    ("n <= 0 => n < 0", "n <= -1/2 => n <= -1"),
    ("n < 0 => n < -1", "n < 0 => n <= -1"),
    ("n >= 1/2 => n > 1", "n >= 0; n != 0 => n >= 1"),
    ("n <= 3/2 => n < 1", "n < 3/2 => n <= 1"),
    ("n != 0 => n >= 1 or n < -1", "n <= 0; n != 0 => n <= -1"),
]
EVALUATION_CASES = [
    ("(1-x)/(1-x) == 1", "x > 0 => x/x == 1"),
    ("x == 1 => (1-x)/(1-x) == 1", "x > 1 => (1-x)/(1-x) == (1-x)/(1-x)"),
    ("0*log(x) == 0", "x > 0 => 0*log(x) == 0"),
    ("x == 0 => 0*log(x) == 0", "x > 0; y > 0 => log(x*y) == log(x) + log(y)"),
    ("x < 0 => log(x)^0 == 1", "x^0 == 1"),
    ("n >= 0 => 0^n == 0", "n > 0 => 0^n == 0"),
    ("n <= 0 => 0^n == 1", "n == 0 => 0^n == 1"),
    ("n < 0 => 0^n >= 0", "0^0 == 1"),
    ("x < 0 => x^n > 0", "x > 0 => x^n > 0"),
    ("x < 0 => x^(2*n + 1) > 0", "x < 0 => x^(2*n) > 0"),
    ("x < 0 => x^y == x^y", "x < 0 => x^n == x^n"),
    ("(-8)^(1/3) == -2", "(-8)^-1 == -1/8"),
    ("x < 0 => sqrt(x)^2 == x", "x > 0 => sqrt(x)^2 == x"),
    ("x < 0 => sqrt(x^2) == x", "x < 0 => sqrt(x^2) == -x"),
    ("x < 0 => log(x^2) == 2*log(x)", "x < 0 => log(x^2) == 2*log(-x)"),
    ("x < 0 => log(x^3) == 3*log(-x)", "x < 0; y < 0 => log(x/y) == log(-x) - log(-y)"),
    ("x < 0 => 1/x > 0", "x < 0 => 1/x < 0"),
    ("0*(1/0) == 0", "0/2 == 0"),
    ("1/(1/0) == 0", "1/(2/3) == 3/2"),
    ("sqrt(1/0) >= 0", "x > 0 => sqrt(0*x) == 0"),
    ("x < 0 => 1/x^0.5 < 0", "sqrt(2*0) == 0"),
    ("3*sqrt(2)*5*sqrt(2) == 15", "3*sqrt(2)*(5*sqrt(2)) == 30"),
    ("exp(log(1009)) == 1009^2", "exp(log(1009)) == 1009"),
    ("log(0.5) > 0", "log(0.5) == -log(2)"),
    ("log(2, 1) == log(2, 1)", "log(8, 2) == 3"),
    ("log(2, -2) == log(2, -2)", "log(8, 1/2) == -3"),
    ("not 1/0 > 0", "not 1 < 0"),
    ("not (1/0 > 0 and 1 > 0)", "not (1/0 > 0 and 1 < 0)"),
    ("not (1/0 > 0 or 1 < 0)", "not (2 < 0 or 1 < 0)"),
    ("1/0 > 0 or 1 < 0", "1/0 > 0 or 1 > 0"),
    ("1/0 > 0 and 1 > 0", "2 > 0 and 1 > 0"),
    ("x > 0 and 1 > 0", "x > 0 or 1 > 0"),
    ("not (x > 0 or 1 < 0)", "not (x > 0 and 1 < 0)"),
    ("1/0 != 0", "1 != 0"),
    ("abs(x) == x", "x >= 0 => abs(x) == x"),
    ("x < 0 => abs(x) == x", "x <= 0 => abs(x) == -x"),
    ("x < y => max(x, y) == x", "x <= y => max(x, y) == y"),
    ("x < y => min(x, y) == y", "x <= y => min(x, y) == x"),
    ("max(1, 3, 2) == 2", "min(2, 1, 3) == 1"),
    ("max(1, log(0)) == 1", "max(1, log(1)) == 1"),
    ("floor(-1/2) == 0", "floor(-1/2) == -1 and ceil(-1/2) == 0"),
    ("floor(n/2) == n/2", "floor(n + x) == n + floor(x)"),
    ("floor(x) == ceil(x)", "floor(n) == ceil(n)"),
    ("x > 0 => log(x) > 0", "x > 1 => log(x) > 0"),
    ("x > 0; x <= 1 => log(x) < 0", "x > 0; x < 1 => log(x) < 0"),
    ("(x + y)^21 >= 0", "(x + y)^20 >= 0"),
    ("x - y >= 0 => (x - y)^21 > 0", "x - y > 0 => (x - y)^21 > 0"),
]


@pytest.mark.parametrize(("false", "true"), ROUNDING + EVALUATION_CASES)
def test_holds_accepts_only_evident_claims(false, true):
    Forgery(false, [HOLDS], f"{UNKNOWN_SIGN}|{UNTRUE}", true).check()


def test_variable_named_e_shadows_constant():
    proof = [["exp", "1", 1], HOLDS]
    ProofChecker(make_claim("e >= 2"), {}, {}).check_claim(proof, SignTable())
    with pytest.raises(CertificateError, match=UNKNOWN_SIGN):
        ProofChecker(read_claim({"real": "e", "show": "e >= 2"}), {}, {}).check_claim(
            proof, SignTable()
        )


def test_undefined_assumption_excludes_point():
    proof = [["split", "x", ">", [HOLDS], [["split", "x", "<", [["out", 0]], [["out", 0]]]]]]
    ProofChecker(make_claim("log(x) < 5 => x > 0"), {}, {}).check_claim(proof, SignTable())
    with pytest.raises(CertificateError, match=UNKNOWN_SIGN):
        ProofChecker(make_claim("exp(x) < 5 => x > 0"), {}, {}).check_claim(proof, SignTable())
