"""Short input that asks for endless work is refused, and input just below a limit is not."""

import pytest

from proofs.checker import limits
from proofs.checker.certificate import replay_certificate
from proofs.checker.errors import CertificateError, InputError
from proofs.checker.parser import Macro, parse
from tests.proofs.checker.builders import HOLDS, make_claim, make_poly

DOUBLING = {f"f{i}": Macro(("a",), f"f{i - 1}(f{i - 1}(a))") for i in range(1, 40)}
DROPPED = {f"g{i}": Macro((), f"one(g{i - 1} + g{i - 1})") for i in range(1, 16)}
MACROS = DOUBLING | DROPPED
MACROS |= {"f0": Macro(("a",), "a + a"), "g0": Macro((), "1"), "one": Macro(("a",), "1")}


@pytest.mark.parametrize(
    ("refused", "limit", "allowed"),
    [
        ("9^9^9^9", "100,000 digits", "9^9^5"),
        ("(1/3)^(-2*10^5 - 10^4)", "100,000 digits", "(2/3)^(-5*10^5)"),
        ("2^(10^7/10)", "100,000 digits", "1^(10^7) + 0^(10^7) + 2^(1/0) + 2^(0^-1)"),
        ("1e999999999", "100,000 digits", "1e9999"),
        ("1e-100001", "100,000 digits", "1e-9999"),
        ("1e" + "9" * 5000, "100,000 digits", "1" * 5000),
        ("(x+1)^1000000", "100,000; use a variable", "(x+1)^100000"),
        ("x^-100001", "100,000; use a variable", "e^100001"),
        ("(" * 50_000 + "x" + ")" * 50_000, "100 levels", "(" * 99 + "x" + ")" * 99),
        ("-" * 101 + "x", "100 levels", "exp(" * 99 + "x" + ")" * 99),
        ("x" + "/x" * 101, "100 levels", "x" + "/x" * 100),
        ("x" + "+x" * 50_000, "50,000 symbols", "x" + "+x" * 5000),
        ("f5(x)", "50,000 symbols", "f3(x)"),
        ("f0(" * 20 + "x" + ")" * 20, "50,000 symbols", "f0(f0(x))"),
        ("g15", "50,000 symbols", "g3"),
        ("x^(10^5 - -1)", "use a variable", "x^(10^5 - 1 + 1) + x^(1000000^(1/2))"),
        ("f39(x)", "limit of", "f0(x)"),
    ],
    ids=lambda text: text[:20],
)
def test_expression_past_limit_is_refused(refused, limit, allowed):
    assert parse(allowed, "x", MACROS)
    with pytest.raises(InputError, match=limit):
        parse(refused, "x", MACROS)


@pytest.mark.parametrize("exponent", ["1.001^(10^6)", "1e-99000*1e-99000*1e-99000"])
def test_long_constant_is_not_evaluated(exponent):
    assert limits.evaluate_small_rational(parse(exponent)) is None


def test_high_power_of_sum_is_not_expanded():
    assert len(make_poly("(x + y + 1)^100000")) == 1
    assert len(make_poly("(x + 1)^16")) == 17
    assert make_poly("x^17") == make_poly("x^16*x")
    assert len(make_poly("(1e9999*x + 1)^11")) == 1


@pytest.mark.parametrize("text", ["harmonic(10^9)", "log(factorial(10^9))", "Sum(k, 1, 10^9, k)"])
def test_long_sum_is_not_unrolled(text):
    assert make_poly(text).atom.kind == "Sum"


def test_long_sum_needs_defined_step():
    with pytest.raises(CertificateError, match="not known to be defined"):
        make_poly("sum(k, 1, 5001, k)")


def test_log_factors_long_number():
    assert make_poly("log(10^9999/7)") == make_poly("9999*log(2) + 9999*log(5) - log(7)")


def make_nested_terms(first, step, height=200):
    return {"a0": first} | {f"a{i + 1}": step.replace("@", f"a{i}") for i in range(height)}


def make_certificate_with_terms(terms, step=None):
    return {"terms": terms, "proof": [step or ["order", list(terms)[-1], "0"], HOLDS]}


def make_nested_proof(depth):
    proof = [HOLDS]
    for _ in range(depth):
        proof = [["split", "x", ">", proof, [HOLDS]]]
    return proof


TRIPLE = "sum(i, 1, 4000, sum(j, 1, 4000, sum(k, 1, 4000, 1)))"
OVERSIZED_CERTIFICATES = {
    "squared numbers": (make_certificate_with_terms(make_nested_terms("3", "@*@")), "work"),
    "squared sums": (make_certificate_with_terms(make_nested_terms("x + y + 1", "@*@")), "work"),
    "doubled atoms": (
        make_certificate_with_terms(make_nested_terms("x", "floor(@/2) + ceil(@/3)")),
        "work",
    ),
    "a long Taylor series": (
        make_certificate_with_terms({}, ["exp", "x + y + x*y^3 + exp(x)", 999]),
        "work",
    ),
    "a Taylor series past the limit": (
        make_certificate_with_terms({}, ["exp", "x", 1001]),
        "order",
    ),
    "a base multiplied out": (
        make_certificate_with_terms({"a": "exp(99999*log(x^2 + y^2 + 1))"}),
        "work",
    ),
    "a number multiplied out": (make_certificate_with_terms({"a": "exp(10^9*log(2))"}), "digits"),
    "nested sums": (make_certificate_with_terms({"a": TRIPLE}), "work"),
    "harmonic numbers": (
        make_certificate_with_terms({"a": "sum(i, 1, 4000, harmonic(i))"}),
        "work",
    ),
    "factorials": (
        make_certificate_with_terms({"a": "sum(i, 1, 4000, log(factorial(i)))"}),
        "work",
    ),
    "many bounds": (
        {"proof": [*(["have", f"x^2 - {i}", "<", [HOLDS]] for i in range(9999, 0, -1)), HOLDS]},
        "work",
    ),
    "deep cases": ({"proof": make_nested_proof(5000)}, "too deeply"),
}
CLAIM = make_claim("x^2 + y^2 >= 0")
VALID_CERTIFICATE = {"format": 1, "verdict": "proved", "terms": {}, "proof": [HOLDS]}
VALID_CERTIFICATE |= {"point": {"x": "0", "y": "0"}, "point_proof": [HOLDS]}


@pytest.mark.parametrize(
    ("certificate_changes", "reason"), OVERSIZED_CERTIFICATES.values(), ids=OVERSIZED_CERTIFICATES
)
def test_certificate_past_limit_is_rejected(monkeypatch, certificate_changes, reason):
    monkeypatch.setattr(limits, "MAX_WORK", 10_000)
    with pytest.raises(CertificateError, match=reason):
        replay_certificate(CLAIM, VALID_CERTIFICATE | certificate_changes)
    assert (
        replay_certificate(CLAIM, VALID_CERTIFICATE | {"proof": make_nested_proof(100)}) == "proved"
    )


def test_work_is_counted_only_during_a_replay(monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORK", 1)
    with pytest.raises(CertificateError, match="work"):
        replay_certificate(CLAIM, VALID_CERTIFICATE)
    assert make_poly("(x + 1)^2") == make_poly("x^2 + 2*x + 1")


def test_product_and_atom_limits_apply_outside_replay():
    wide = make_poly("sum(k, 1, 1001, x^k)")
    with pytest.raises(CertificateError, match="too large"):
        wide * wide
    with pytest.raises(CertificateError, match="too many digits"):
        make_poly("1e9999*x + 1") ** 21
    with pytest.raises(CertificateError, match="too long"):
        make_poly("floor(exp(sum(k, 1, 1001, x^k))*(1 + y)^16*(1 + p)^3)")
