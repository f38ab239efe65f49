from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from flint import arb, fmpq, fmpz

from proofs.checker.errors import InputError
from proofs.numeric.inputs import normalize_number, read_integer, read_number

THIRD, TENTH = Fraction(1, 3), Fraction(1, 10)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        *((x, THIRD) for x in (1 / 3, "1/3", THIRD, fmpq(1, 3), sympy.Rational(1, 3))),
        *((x, THIRD) for x in (np.float64(1 / 3), np.float32(1 / 3), np.array(1 / 3))),
        *((x, THIRD) for x in (sympy.Float(1 / 3), mpmath.mpf(1) / 3, np.longdouble(1 / 3))),
        *((x, TENTH) for x in (0.1, " 0.1 ", Decimal("0.1"), np.float32(0.1), sympy.Float(0.1))),
        *((x, 20) for x in (np.int8(20), np.uint64(20), fmpz(20), arb(20), Decimal("2E+1"))),
        (-2 / 7, Fraction(-2, 7)),
        (1 / 3e9, Fraction(1, 3 * 10**9)),
        (2.0**-60, Fraction(1, 2**60)),
        (2.0**60, 2**60),
        (2e-7, Fraction(2, 10**7)),
        (2e22, 2 * 10**22),
        (0.333333333333, Fraction(333333333333, 10**12)),
        (-0.0, 0),
        (sympy.Float("0.1234567890123456789012345", 25), Fraction("0.1234567890123456789012345")),
        (sympy.ceiling(sympy.E, evaluate=False), 3),
        ("ceil(log(125, 5))", 3),
    ],
    ids=repr,
)
def test_read_number_returns_the_value_that_was_typed(value, expected):
    number = read_number(value, "p")
    assert number == expected and type(number) is Fraction and type(number.numerator) is int


@pytest.mark.parametrize(
    "value",
    [
        *(True, np.True_, sympy.true, None, [1], (1,), np.array([1.0]), 1j, b"1", "", "1/0"),
        *(float("nan"), np.float32("nan"), Decimal("sNaN"), sympy.nan, arb("nan"), sympy.zoo),
        *(float("inf"), sympy.oo, Decimal("1e999999999"), arb(1) / 3, sympy.sqrt(2), sympy.I),
        sympy.Symbol("x"),
    ],
    ids=repr,
)
def test_read_number_rejects_what_is_not_a_rational_and_names_the_parameter(value):
    with pytest.raises(InputError, match=r"^rate: "):
        read_number(value, "rate")


@pytest.mark.parametrize("value", [float("inf"), np.float32("inf"), Decimal("inf"), sympy.oo])
def test_normalize_number_spells_infinity_one_way(value):
    assert (normalize_number(value), normalize_number(-value)) == ("inf", "-inf")


def test_normalize_number_translates_a_sympy_constant():
    assert normalize_number(sympy.pi / sympy.E) == "pi*exp(-1)"


@pytest.mark.parametrize("value", [1e6, np.int32(10**6), "10^6", sympy.Integer(10**6)])
def test_read_integer_returns_an_int(value):
    assert type(number := read_integer(value, "steps")) is int and number == 10**6


@pytest.mark.parametrize("value", [2.5, 0])
def test_read_integer_reports_the_minimum_and_the_value(value):
    with pytest.raises(InputError, match=f"runs must be an integer of at least 1, got {value}"):
        read_integer(value, "runs", minimum=1)
