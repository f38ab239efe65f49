from fractions import Fraction

import pytest
from flint import arb

from proofs.checker.parser import parse
from proofs.numeric.evaluate import (
    PrecisionError,
    UndefinedTermError,
    evaluate_condition,
    evaluate_number,
    evaluate_rational,
)
from proofs.numeric.evaluator import Evaluator
from proofs.numeric.precision import working_precision


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("sum(j, 0, inf, j*2^-j)", 2),
        ("sum(i, 5, inf, (1/4)^(i - 5)*(3/4)*i*2^i)", 288),
        ("sum(k, -3, inf, (-1/2)^k)", Fraction(-16, 3)),
        ("sum(k, 1, inf, k^2*10^-2*(1 - 10^-2)^(k - 1))", 19900),
        ("sum(k, 1, inf, if(k > 100, 2^-k, 0))", Fraction(1, 2**100)),
        ("sum(k, 1, inf, 0^(k - 1))", 1),
        ("sum(k, 0, inf, binomial(40, k))", 2**40),
        ("sum(k, 0, inf, binomial(k + 2, k)/3^k)", Fraction(27, 8)),
        ("sum(k, 1, inf, sum(j, 1, 2, 1/(j + 1)^k))", Fraction(3, 2)),
        ("integral(x, -1, 2, x^3 - x/2)", 3),
        ("integral(x, 2, 0, 5)", -10),
        ("integral(x, 3, 3, 1/x)", 0),
        ("maximum(k, 0, 9, k*(9 - k)) + minimum(k, -2, 5, k^2 + 1)", 21),
    ],
)
def test_evaluate_rational_is_exact(source, expected):
    assert evaluate_rational(parse(source)) == expected


@pytest.mark.parametrize("effort", [24, 128])
@pytest.mark.parametrize(
    ("source", "closed_form", "digits"),
    [
        ("sum(t, 1, inf, 2*t^-2)", "pi^2/3", 20),
        ("sum(k, 1, inf, 1/(k*(k + 1)))", "1", 12),
        ("sum(k, 1, inf, 1/k - 1/(k + 2))", "3/2", 9),
        ("sum(k, 0, inf, 1/(2*k + 1)^2)", "pi^2/8", 12),
        ("sum(k, 1, inf, 1/sqrt(k) - 1/sqrt(k + 1))", "1", 8),
        ("sum(k, 0, inf, (-1)^k/(k + 1))", "log(2)", 5),
        ("sum(k, 1, inf, 1/(k*2^k))", "log(2)", 20),
        ("sum(k, 0, inf, k*30^k/factorial(k))", "30*exp(30)", 20),
        ("sum(k, 0, inf, (-3)^k/factorial(k))", "exp(-3)", 20),
        ("sum(k, 1, inf, harmonic(k)/2^k)", "2*log(2)", 20),
        ("sum(k, 1, inf, harmonic(k)/k^3)", "pi^4/72", 6),
        ("sum(k, 0, inf, binomial(2*k, k)/8^k)", "sqrt(2)", 20),
        ("sum(k, 0, inf, exp(-k/1000))", "1/(1 - exp(-1/1000))", 20),
        ("sum(k, 0, inf, 2^-floor(k/2))", "4", 20),
        ("sum(k, 2, inf, log(1 - 1/k^2))", "-log(2)", 15),
        ("sum(k, 2, inf, 1/log(k) - 1/log(k + 1))", "1/log(2)", 3),
        ("sum(k, 1, inf, min(1/100, 1/(k*(k + 1))))", "19/100", 12),
        ("sum(k, 0, inf, 2^-(2^k) - 2^-(2^(k + 1)))", "1/2", 20),
        ("integral(x, 1, 8, 1/x)", "log(8)", 20),
        ("integral(x, e, 1, log(x))", "-1", 20),
        ("integral(x, 1, 10^30, 1/x)", "30*log(10)", 9),
        ("integral(x, 0, 1, sqrt(x))", "2/3", 9),
        ("integral(x, -1, 1, sqrt(1 - x^2))", "pi/2", 7),
        ("integral(x, 0, 3, abs(x - sqrt(2)))", "13/2 - 3*sqrt(2)", 9),
        ("integral(x, 1, inf, x^-1.1)", "10", 15),
        ("integral(x, 0, inf, exp(-x^2))", "sqrt(pi)/2", 12),
        ("integral(x, 0, inf, 1/(1 + x^2))", "pi/2", 12),
        ("integral(x, e, inf, 1/(x*log(x)^2))", "1", 15),
    ],
)
def test_enclosure_contains_the_closed_form(source, closed_form, digits, effort):
    evaluator = Evaluator({}, 128)
    evaluator.series_effort = effort
    with working_precision(128):
        ball, expected = evaluator.evaluate_term(parse(source)), evaluate_number(parse(closed_form))
        assert arb(ball).overlaps(arb(expected))
        assert effort < 128 or arb(ball).rad() < abs(arb(expected)) / 10**digits


@pytest.mark.parametrize(
    "source",
    [
        *(f"sum(k, 2, inf, {x})" for x in ("1/k", "1/(k*log(k))", "(-1)^k", "1.001^k/k^9", "1")),
        *("sum(k, 0, inf, 1/k^2)", "sum(k, 1, inf, 1/(k - 40)^2)", "sum(k, 1/2, inf, 0)"),
        *("integral(x, -1, 2, 1/x)", "integral(x, 0, 1, log(x))", "integral(x, 1, inf, 1/x)"),
        *("integral(x, 0, 1, 1/(3*x - 1)^2)", "integral(x, -1, 1, sqrt(x^2 - 1/4))"),
        *("integral(x, 0, 0, 1/x)", "maximum(k, 1, 0, k)", "minimum(k, 0, 3, 1/k)"),
    ],
)
def test_divergent_or_singular_term_is_undefined(source):
    with pytest.raises(UndefinedTermError):
        evaluate_number(parse(source))


@pytest.mark.parametrize(
    "source",
    [
        "integral(x, 0, 2, floor(x))",
        "integral(x, 0, 2, if(x < 1, 0, 1))",
        "integral(x, 1, 2, 1/(x^2 - 2))",
        "integral(x, 1, inf, floor(x)/x^3)",
        "sum(k, 1, inf, (k/2 - floor(k/2))/k)",
    ],
)
def test_discontinuous_or_divergent_term_has_no_enclosure(source):
    with working_precision(128), pytest.raises((PrecisionError, UndefinedTermError)):
        Evaluator({}, 128).evaluate_term(parse(source))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("all(k, 1, 0, 1/0 > 0)", True),
        ("all(k, 0, 3, 1/k > 0)", None),
        ("all(k, 0, 3, 1/k > 1/2)", None),
        ("all(k, 1, 3, 1/k > 1/2)", False),
        ("all(k, 1/2, 3, k > 0)", None),
        ("all(k, 4, inf, 2^k >= k^2)", True),
        ("all(k, 2, inf, 1.01^k <= k^2)", False),
        ("all(k, 1, 10^40, log(k) < k)", True),
        ("all(k, 1, inf, 1/(k - 90)^2 > 0)", None),
    ],
)
def test_quantifier_is_undefined_if_any_instance_is(source, expected):
    assert evaluate_condition(parse(source, condition=True)) is expected
