import math
from fractions import Fraction
from pathlib import Path

import pytest
from flint import arb, ctx, fmpq

from checks.catalogue import load
from proofs.checker.claims import read_claim
from proofs.checker.parser import parse
from proofs.language.printer import format_expr
from proofs.numeric.evaluate import (
    NotRationalError,
    PrecisionError,
    UndefinedTermError,
    classify_point,
    determine_sign,
    enclose_value,
    evaluate_condition,
    evaluate_number,
    evaluate_rational,
)
from proofs.numeric.evaluator import Evaluator
from proofs.numeric.functions import compute_integer_power

DATA = Path(__file__).parents[2] / "data"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("ceil(log(125, 5))", 3),
        ("ceil(log(2^60 + 1, 2))", 61),
        ("floor(log(1009^3)/log(1009))", 3),
        ("ceil(log(3 + 2*sqrt(2), 1/(sqrt(2) - 1)))", 2),
        ("log(8, 4)", Fraction(3, 2)),
        ("0^0", 1),
        ("(-2)^-3", Fraction(-1, 8)),
        ("(-1)^(10^40 + 1)", -1),
        ("(-2)^(sqrt(2)^2)", 4),
        ("(8/27)^(2/3)", Fraction(4, 9)),
        ("sqrt(sqrt(2)^2 - 2)", 0),
        ("min(1/2, sqrt(2)) + abs(-3) + max(1, 2)", Fraction(11, 2)),
        ("floor(e*10^30)", 2718281828459045235360287471352),
        ("binomial(10^40, 2)", 10**40 * (10**40 - 1) // 2),
        ("binomial(3, 5) + binomial(3, -1) + binomial(0, 0)", 1),
        ("factorial(20) + harmonic(0)", math.factorial(20)),
        ("harmonic(4)", Fraction(25, 12)),
        ("sum(k, 1, 10^40, k^2)", 10**40 * (10**40 + 1) * (2 * 10**40 + 1) // 6),
        ("sum(k, 3, 2, 1/0) + prod(k, 3, 1, 1/0)", 1),
        ("sum(i, 1, 3, prod(j, 1, i, j))", 9),
    ],
)
def test_evaluate_rational_returns_exact_value(source, expected):
    assert evaluate_rational(parse(source)) == expected


@pytest.mark.parametrize(
    ("source", "term"),
    [
        ("0*(1/0)", "1/0"),
        ("log(0) + 1", "log(0)"),
        ("log(2, 1)", "log(2, 1)"),
        ("log(2, -2)", "log(2, -2)"),
        ("0^-1", "0^(-1)"),
        ("(-8)^(1/3)", "(-8)^(1/3)"),
        ("(-8)^e", "(-8)^e"),
        ("sqrt(-1e-30)^0", "sqrt(-0.000000000000000000000000000001)"),
        ("1/(log(e) - 1)", "1/(log(e) - 1)"),
        ("factorial(1/2)", "factorial(1/2)"),
        ("harmonic(-1)", "harmonic(-1)"),
        ("binomial(3, 1/2)", "binomial(3, 1/2)"),
        ("sum(k, 1/2, 0, k)", "sum(k, 1/2, 0, k)"),
        ("prod(k, 0, 2, k/(k - 2))", "2/(2 - 2)"),
        ("sum(k, 1, 10^40, 1/(k - 10^9))", "1/(1000000000 - 10^9)"),
    ],
)
def test_undefined_term_error_names_innermost_term(source, term):
    with pytest.raises(UndefinedTermError) as error:
        evaluate_number(parse(source))
    assert format_expr(error.value.term) == term


@pytest.mark.parametrize(
    "source",
    [
        "log(e) - e/e",
        "1/(sqrt(2)/2) + sqrt(2) - 2*sqrt(2)",
        "sqrt(3 + 2*sqrt(2)) - 1 - sqrt(2)",
        "(2^(-1/7))^7 - 1/2",
        "exp(log(3)/2) - sqrt(3)",
        "log(sqrt(2) - 1) + log(sqrt(2) + 1)",
        "2^log(3) - 3^log(2)",
        "sum(k, 1, 5, log(k)) - log(120)",
    ],
)
def test_determine_sign_separates_exact_zero_from_near_zero(source):
    assert determine_sign(parse(source)) == 0
    assert determine_sign(parse(f"{source} + 10^-900")) == 1
    assert determine_sign(parse(f"{source} - 10^-900")) == -1


def test_determine_sign_raises_below_maximum_precision():
    with pytest.raises(PrecisionError):
        determine_sign(parse("log(2) + exp(-10^9) - log(2)"))


def test_evaluate_rational_rejects_irrational_value():
    with pytest.raises(NotRationalError):
        evaluate_rational(parse("sqrt(2)"))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("1/0 > 0 or 1 > 0", True),
        ("1/0 > 0 or 1 < 0", None),
        ("1/0 > 0 and 1 < 0", False),
        ("not 1/0 > 0", None),
        ("log(2) + exp(-10^9) > log(2) or 1 > 0", True),
        ("(1 - 10^-300)^(10^300*log(e)) < 1/e", True),
    ],
)
def test_evaluate_condition_uses_three_valued_logic(source, expected):
    assert evaluate_condition(parse(source, condition=True)) is expected


def test_integer_power_of_ball_containing_zero_is_finite():
    square = compute_integer_power(arb(0, 0.25), 2, 0)
    assert square.is_finite() and square.contains(0) and square.contains(fmpq(1, 16))


@pytest.mark.parametrize(
    ("series", "closed", "tolerance"),
    [
        ("sum(k, 1, 10^40, 1/k)", "harmonic(10^40)", 1e-3),
        ("sum(k, 1, 10^6, log(k))", "log(factorial(10^6))", 1e-9),
        ("sum(k, 0, 10^30, (1/2)^k)", "2", 1e-9),
        ("prod(k, 2, 10^12, 1 - 1/k^2)", "(10^12 + 1)/(2*10^12)", 1e-6),
        ("prod(k, 1, 100001, -1 - 1/k)", "-100002", 1e-6),
        ("sum(k, 1, 10^9, abs(k - 1000))", "999*500 + (10^9 - 1000)*(10^9 - 999)/2", 1e-9),
    ],
)
def test_enclose_value_bounds_long_series(series, closed, tolerance):
    low, high = enclose_value(parse(series), digits=2)
    ball = evaluate_number(parse(series), digits=2)
    with ctx.workprec(200):
        assert ball.overlaps(arb(evaluate_number(parse(closed))))
    assert low <= enclose_value(parse(closed))[1] and enclose_value(parse(closed))[0] <= high
    assert float(ball.rad()) <= tolerance * abs(float(ball))


def test_enclose_value_reaches_requested_digits():
    low, high = enclose_value(parse("(1 - 1/n)^n", ["n"]), {"n": parse("10^40")}, digits=30)
    assert (
        low < Fraction("0.36787944117144232159552377016146087") < high < low + Fraction(1, 10**30)
    )


@pytest.mark.parametrize(
    ("n", "expected"),
    [
        ("2", "holds"),
        ("sqrt(2)^2", "holds"),
        ("1", "refuted"),
        ("0", "undefined"),
        ("-1", "inadmissible"),
        ("3/2", "inadmissible"),
        ("1/0", "inadmissible"),
    ],
)
def test_classify_point_returns_point_class(n, expected):
    claim = read_claim({"int": "n", "assume": "n >= 0", "show": "1/n < 1"})
    assert classify_point(claim, {"n": parse(n)}) == expected


@pytest.mark.parametrize("name", ["open", "traps", "sums"])
def test_classify_point_confirms_stored_witnesses(name):
    claims = [claim for claim in load(DATA / f"{name}.toml").claims if claim.witness]
    assert claims
    assert [classify_point(claim, claim.witness) for claim in claims] == [c.expect for c in claims]


def test_rounding_tiny_ball_does_not_abort_process():
    assert evaluate_rational(parse("floor(exp(-10^40)) + ceil(exp(-10^40))")) == 1


@pytest.mark.parametrize("op", ["<", ">="])
def test_comparison_of_overlapping_balls_raises(op):
    evaluator = Evaluator({}, 128)
    evaluator.known["x"] = arb(0, 0.25)
    for source in (f"x^2 {op} 1/32", f"not x^2 {op} 1/32"):
        with pytest.raises(PrecisionError):
            evaluator.evaluate_condition(parse(source, ["x"], condition=True))
    assert evaluator.evaluate_condition(parse("x^2 < 1/15", ["x"], condition=True))
