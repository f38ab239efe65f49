from fractions import Fraction

import pytest

from proofs.checker.parser import parse
from proofs.language.printer import format_expr
from proofs.numeric.evaluate import enclose_value
from proofs.numeric.recognition import find_minimal_polynomial, recognize_constant


@pytest.mark.parametrize(
    "text",
    [
        *("-22/7", "sqrt(2/3)", "-exp(1/3)", "log(5/2)", "7^(1/3)", "3/2 - sqrt(5)/2"),
        *("1 - 1/e", "3*log(2)/4", "pi^2/6", "1/3 + 2*log(7)"),
    ],
)
def test_recognize_constant_yields_the_closed_form_first(text):
    low, high = enclose_value(parse(text), digits=40)
    forms = recognize_constant(low, high + Fraction(1, 10**40), [parse("log(7)")])
    assert format_expr(next(forms)) == text


def test_recognize_constant_yields_nothing_for_an_unrelated_number():
    assert not list(recognize_constant(*enclose_value(parse("exp(sqrt(3)) + log(11)"), digits=40)))


def test_find_minimal_polynomial_returns_the_least_degree():
    polynomial = find_minimal_polynomial(*enclose_value(parse("sqrt(2) + sqrt(3)"), digits=40))
    assert [c * polynomial[4] for c in polynomial.coeffs()] == [1, 0, -10, 0, 1]


def test_find_minimal_polynomial_rejects_a_chance_relation():
    low = Fraction("2.718281828459040")
    assert find_minimal_polynomial(low, low + Fraction(15, 10**15)) is None
