from fractions import Fraction as F

import pytest
import sympy

from evocert import InputError, evaluate

N = sympy.Symbol("n")


@pytest.mark.parametrize(
    ("term", "values", "expected"),
    [
        ("3*p*n", {"p": 1 / 3, "n": 7}, F(7)),
        ("harmonic(k)", {"k": "2*n", "n": 2}, F(25, 12)),
        ("log(e^2) + sqrt(2)^2", {}, F(4)),
        ("frontier(p, 1/100)", {"p": "sqrt(2) - 1", "include": "diochnos-2021"}, F(7)),
        ("2^n >= n^2", {"n": 3}, False),
        (N**2 / 3, {"n": 2}, F(4, 3)),
        (0.1, {}, F(1, 10)),
    ],
)
def test_evaluate_returns_exact_value(term, values, expected):
    actual = evaluate(term, **values)
    assert actual == expected and type(actual) is type(expected)


def test_evaluate_encloses_irrational_value():
    root = evaluate("sqrt(digits)", {"digits": 2}, digits=50)
    assert root.lower**2 < 2 < root.upper**2 and root.is_narrow(50)
    assert repr(root).startswith("[1.4142135623730950488")


@pytest.mark.parametrize(
    ("term", "values", "message"),
    [
        ("1/n", {"n": 0}, "undefined"),
        ("log(n) > 0", {"n": 0}, "undefined"),
        ("n + 1", {}, "`n`"),
        (N + 1, {}, "`n` has no value"),
        ("n", {"n": "1/0"}, "the value of n"),
        ("9^9^9^9", {}, "limit"),
    ],
)
def test_evaluate_rejects_invalid_input(term, values, message):
    with pytest.raises(InputError, match=message):
        evaluate(term, **values)
