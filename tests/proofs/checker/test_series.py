"""Forged proofs about sums and products."""

import pytest

from proofs.checker.errors import CertificateError, InputError
from proofs.checker.parser import Macro
from proofs.checker.rules import ProofChecker
from proofs.checker.signs import SignTable
from tests.proofs.checker.builders import (
    HOLDS,
    NO_DOMAIN,
    UNKNOWN_SIGN,
    UNTRUE,
    Forgery,
    add_rows,
    check_proof,
    make_claim,
    make_have_step,
    parametrize_cases,
)

UNCHECKED = "not known to be defined"


def make_induction_step(f, a, b, *proof, relation=">=", inner=(), name="t"):
    return ["induct", name, f, a, b, relation, list(inner), list(proof)]


def make_defined_step(series, *proof, name="j"):
    return ["defined", name, series, [*proof, HOLDS]]


def make_gauss_proof(offset):
    """The proof of sum(k, 1, n, k) >= n^2/2 + offset. Its step is right for any offset."""
    now, then = (f"Sum(k, 1, {t}, k) - ({t})^2/2 - {offset}" for t in ("t", "t + 1"))
    step = add_rows(f"-({then})", "Sum(k, 1, t + 1, k) - Sum(k, 1, t, k) - t - 1", now, "1/2")
    return [
        make_defined_step("Sum(k, 1, n, k)"),
        ["peel", "Sum(k, 1, 0, k)"],
        make_induction_step(now, "0", "n", ["peel", "Sum(k, 1, t + 1, k)"], step),
        HOLDS,
    ]


NEXT_PRODUCT, EMPTY_RANGE = add_rows("-t^2 - t", "t | t", "t"), add_rows("t - 1", "-t", "1")
INDUCTION = {
    "a missing base case": Forgery(
        "n >= 1 => sum(k, 1, n, k) >= n^2/2 + 1",
        make_gauss_proof(1),
        "base case",
        "n >= 1 => sum(k, 1, n, k) >= n^2/2",
        make_gauss_proof(0),
    ),
    "a reversed range": Forgery(
        "n^3 >= 0",
        [
            make_induction_step("t^3", "0", "n", add_rows("-(t + 1)^3", "t + 1 | t + 1 | t + 1")),
            HOLDS,
        ],
        "in order",
        "n >= 0 => n^3 >= 0",
    ),
    "an upper end that is not an integer": Forgery(
        "x >= 0 => x^2 >= x",
        [make_induction_step("t^2 - t", "0", "x", NEXT_PRODUCT), HOLDS],
        "must be.* integer",
        "n >= 0 => n^2 >= n",
        [make_induction_step("t^2 - t", "0", "n", NEXT_PRODUCT), HOLDS],
    ),
    "a lower end that is not an integer": Forgery(
        "x <= 0",
        [make_induction_step("x*(1/2 - t)", "1/2", "1", EMPTY_RANGE), HOLDS],
        "must be.* integer",
    ),
    "the first step left out": Forgery(
        "x <= 0", [make_induction_step("-x*t", "0", "1", EMPTY_RANGE), HOLDS], "may be negative"
    ),
    "the last step left out": Forgery(
        "n >= 0 => n <= 0",
        [make_induction_step("-t", "0", "n", add_rows("t - n + 1", "n - t - 2", "1")), HOLDS],
        "may be negative",
        "n >= 0 => n*x^2 >= 0",
        [make_induction_step("t*x^2", "0", "n", add_rows("-(t + 1)*x^2", "t*x^2", "x | x")), HOLDS],
    ),
    "a step past the end": Forgery(
        "n >= 0 => n < 0",
        [
            make_induction_step(
                "n - t", "0", "n", add_rows("t + 1 - n", "n - t - 1"), relation=">"
            ),
            HOLDS,
        ],
        "base case",
        "n >= 0 => n >= 0",
        [make_induction_step("n - t", "0", "n", add_rows("t + 1 - n", "n - t - 1")), HOLDS],
    ),
    "a weak base for a strict claim": Forgery(
        "n >= 0 => n > 0",
        [make_induction_step("t", "0", "n", add_rows("-t - 1", "t", "1"), relation=">"), HOLDS],
        "base case",
    ),
    "undefined on the way": Forgery(
        "n >= 0 => n < 1", [make_induction_step("log(1 - t)", "0", "n", HOLDS), HOLDS], NO_DOMAIN
    ),
    "an unproved inner step": Forgery(
        "x <= 0",
        [
            make_induction_step(
                "-x*t", "0", "1", EMPTY_RANGE, inner=[make_have_step("t > 0", HOLDS)]
            ),
            HOLDS,
        ],
        UNKNOWN_SIGN,
    ),
    "the name of a variable": Forgery(
        "n <= 0", [make_induction_step("-n", "0", "1", HOLDS, name="n"), HOLDS], "not new"
    ),
    "a bad sign set": Forgery(
        "n <= 0", [make_induction_step("t", "0", "1", HOLDS, relation="="), HOLDS], "no such"
    ),
    "derivative of a sum": Forgery(
        "x >= 0 => x < 0",
        [["mono", "t", "Sum(k, 1, 2, k*t)", "0", "x", False, [], [HOLDS]], HOLDS],
        "Sum has no derivative",
    ),
}


def make_identity_claim(series, assume="n >= 2"):
    return f"{assume} => {series} == {series}"


INNER = "sum(i, 1, n, sum(k, {}, i, 1/k))"
DEFINEDNESS = {
    "no proof of it": Forgery(make_identity_claim("sum(k, 0, n, 1/k)"), [HOLDS], UNCHECKED),
    "undefined at the first index": Forgery(
        make_identity_claim("sum(k, 0, n, 1/k)"),
        [make_defined_step("Sum(k, 0, n, 1/k)"), HOLDS],
        UNKNOWN_SIGN,
        make_identity_claim("sum(k, 1, n, 1/k)"),
        [make_defined_step("Sum(k, 1, n, 1/k)"), HOLDS],
    ),
    "undefined at the last index": Forgery(
        make_identity_claim("prod(k, 1, n, 1/(n - k))"),
        [make_defined_step("Prod(k, 1, n, 1/(n - k))"), HOLDS],
        UNKNOWN_SIGN,
        make_identity_claim("prod(k, 1, n - 1, 1/(n - k))"),
        [make_defined_step("Prod(k, 1, n - 1, 1/(n - k))"), HOLDS],
    ),
    "undefined at the only index": Forgery(
        make_identity_claim("sum(k, 0, n, 0/k)", "n == 0"),
        [make_defined_step("Sum(k, 0, n, 0/k)"), HOLDS],
        UNKNOWN_SIGN,
    ),
    "undefined at every index": Forgery(
        make_identity_claim("sum(k, 1, n, log(-k))"),
        [make_defined_step("Sum(k, 1, n, log(-k))"), HOLDS],
        UNTRUE,
    ),
    "another range": Forgery(
        make_identity_claim("sum(k, 0, n, 1/k)"),
        [make_defined_step("Sum(k, 1, n, 1/k)"), HOLDS],
        UNCHECKED,
    ),
    "another parameter": Forgery(
        make_identity_claim("sum(k, 1, n, 1/(k + (-1)))"),
        [make_defined_step("Sum(k, 1, n, 1/(k + 1))"), HOLDS],
        UNCHECKED,
    ),
    "an index that captures a variable": Forgery(
        make_identity_claim("sum(k, 1, n, 1/(k - 1))"),
        [make_defined_step("Sum(k, 1, n, 1/(k - 1))", name="n"), HOLDS],
        "not new",
    ),
    "from a sibling": Forgery(
        make_identity_claim("sum(k, m, n, 1/k)", "n >= m"),
        [
            [
                "split",
                "m",
                ">",
                [
                    make_defined_step(
                        "Sum(k, m, n, 1/k)", make_have_step("j > 0", add_rows("-j", "j - m", "m"))
                    ),
                    HOLDS,
                ],
                [HOLDS],
            ]
        ],
        UNCHECKED,
    ),
    "an inner sum": Forgery(
        make_identity_claim(INNER.format(0)),
        [make_defined_step("S" + INNER.format(0)[1:]), HOLDS],
        UNCHECKED,
        make_identity_claim(INNER.format(1)),
        [
            make_defined_step(
                "S" + INNER.format(1)[1:], make_defined_step("Sum(k, 1, j, 1/k)", name="l")
            ),
            HOLDS,
        ],
    ),
    "an undefined parameter": Forgery(
        "n >= 1 => not sum(k, 1, n, k/log(0)) < 0", [HOLDS], "part of a sum's term"
    ),
    "the claim, not the term": Forgery(
        "x > 0", [make_defined_step("Sum(k, 1, 2, k)"), HOLDS], UNKNOWN_SIGN
    ),
    "the range kept afterwards": Forgery(
        "n >= 1", [make_defined_step("Sum(k, 1, n, k)"), HOLDS], UNKNOWN_SIGN
    ),
    "not a sum": Forgery("x > 0", [make_defined_step("floor(x)"), HOLDS], "right kind"),
}

LAST = "harmonic(n) == harmonic(n - 1) + 1/n"
EMPTY = add_rows("-Prod(k, 1, n, k)", "Prod(k, 1, n, k) - 1", "1")
PEELING = {
    "a range that may be empty": Forgery(
        "n >= 0 => n > 0",
        [["peel", "Sum(k, 1, n, 1/k)"], HOLDS],
        UNKNOWN_SIGN,
        f"n >= 1 => {LAST}",
    ),
    "an undefined last term": Forgery(
        "n >= 0 => n < 0", [["peel", "Sum(k, 0, n, 1/(n - k))"], HOLDS], "is undefined"
    ),
    "an empty sum as 1": Forgery(
        "n == 0 => harmonic(n) == 1",
        [["peel", "Sum(k, 1, n, 1/k)"], HOLDS],
        UNTRUE,
        "n == 0 => harmonic(n) == 0",
    ),
    "an empty product as 0": Forgery(
        "n >= 0; n <= 0 => n == 1",
        [["peel", "Prod(k, 1, n, k)"], add_rows("1", "-Prod(k, 1, n, k)", "Prod(k, 1, n, k) - 1")],
        "may be negative",
        "n <= 0 => n <= 0",
        [["peel", "Prod(k, 1, n, k)"], make_have_step("Prod(k, 1, n, k) > 0", EMPTY), HOLDS],
    ),
    "a product as a sum": Forgery(
        "n >= 2 => prod(k, 1, n, k) == prod(k, 1, n - 1, k) + n",
        [
            make_defined_step("Prod(k, 1, n, k)"),
            make_defined_step("Prod(k, 1, n - 1, k)"),
            ["peel", "Prod(k, 1, n, k)"],
            HOLDS,
        ],
        UNKNOWN_SIGN,
        "n >= 2 => prod(k, 1, n, k) == prod(k, 1, n - 1, k)*n",
    ),
    "not a sum": Forgery("x > 0", [["peel", "floor(x)"], HOLDS], "right kind"),
}

EVIDENT = [
    ("sum(k, 3, 1, k) == -2", "sum(k, 3, 1, 1/0) == 0"),
    ("prod(k, 3, 2, k) == 0", "prod(k, 3, 2, k) == 1"),
    ("sum(k, 2, 2, k) == 0", "sum(k, 2, 2, k) == 2"),
    ("n < 0 => sum(k, 1, n, 1) == n", "n <= 0 => sum(k, 1, n, 1) == 0"),
    ("n <= 1 => sum(k, 1, n, 1) == 0", "sum(k, n, n + 2, k) == 3*n + 3"),
    ("sum(k, 1, 5/2, k) == 3", "sum(k, 1, 4/2, k) == 3"),
    ("sum(k, 1/2, 2, k) == 3", "prod(k, 1, 4, k) == 24"),
    ("x < 0 => sum(k, 1, x, k) == 0", "floor(x) < 0 => sum(k, 1, floor(x), k) == 0"),
    ("sum(k, -1, 1, 0/k) == 0", "sum(k, 1, 2, 0/k) == 0"),
    ("sum(k, 1, 2, sum(k, 1, k, k)) == 5", "sum(k, 1, 2, sum(k, 1, k, k)) == 4"),
    ("factorial(n) > 0", "n >= 0 => factorial(n) > 0"),
    ("factorial(-1) > 0", "factorial(0) == 1 and factorial(5) == 120"),
    ("x > 0 => factorial(x) > 0", "x > 0; x == floor(x); floor(x) >= 0 => factorial(x) > 0"),
    ("harmonic(-1) == 0", "harmonic(0) == 0 and harmonic(3) == 11/6"),
    ("harmonic(1/2) == 0", "binomial(5, 2) == 10"),
    ("binomial(-1, 0) == 0", "binomial(2, 3) == 0 == binomial(2, -1)"),
    ("binomial(2, 1/2) >= 0", "binomial(2, 0) == 1 == binomial(2, 2)"),
    ("n >= 0; m >= 0 => binomial(n, m) > 0", "n >= m; m >= 0; n >= 0 => binomial(n, m) > 0"),
]


@parametrize_cases(INDUCTION)
def test_forged_induction_is_rejected(case):
    case.check()


@parametrize_cases(DEFINEDNESS)
def test_forged_defined_step_is_rejected(case):
    case.check()


@parametrize_cases(PEELING)
def test_forged_peel_step_is_rejected(case):
    case.check()


@pytest.mark.parametrize(("false", "true"), EVIDENT)
def test_ranges_and_arguments_are_checked(false, true):
    Forgery(false, [HOLDS], f"{UNKNOWN_SIGN}|{UNTRUE}", true).check()


def test_index_cannot_shadow_variable():
    with pytest.raises(InputError, match="give the index a new name"):
        make_claim("sum(n, 1, n, n) >= 0")


@pytest.mark.parametrize(
    ("true", "captured"),
    [("sum(k, 1, 2, f(k)) == 9", "sum(k, 1, 2, f(k)) == 10"), ("g(n) == 3*n", "g(n) == 5")],
)
def test_index_in_definition_captures_no_argument(true, captured):
    macros = {"f": Macro(("a",), "sum(k, 1, 2, a*k)"), "g": Macro(("a",), "sum(n, 1, 2, a*n)")}
    ProofChecker(make_claim(true, macros), {}, {}).check_claim([HOLDS], SignTable())
    with pytest.raises(CertificateError):
        ProofChecker(make_claim(captured, macros), {}, {}).check_claim([HOLDS], SignTable())


@pytest.mark.parametrize("limits", ["1, n", "n, 9"])
def test_limit_must_stay_integer_under_substitution(limits):
    check_proof("n == m => 1 > 0", [["subst", f"Sum(k, {limits}, k)", "n", "m"], HOLDS])
    with pytest.raises(CertificateError, match="limit is not an integer"):
        check_proof("n == x => 1 > 0", [["subst", f"Sum(k, {limits}, k)", "n", "x"], HOLDS])
