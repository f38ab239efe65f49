"""The one reader of callers' numbers: every API keyword and flag that takes a number uses it."""

import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

lazy import flint
lazy import numpy
lazy import sympy

from proofs.checker.errors import InputError
from proofs.checker.limits import MAX_DIGITS
from proofs.checker.parser import parse
lazy from proofs.language.printer import format_expr
lazy from proofs.language.sympy_reader import convert_expression
lazy from proofs.numeric.evaluate import evaluate_rational
lazy from proofs.numeric.numbers import get_endpoints

type NumberInput = Fraction | Decimal | float | str
_MAX_TYPED_DENOMINATOR = 10**5
_MAX_TYPED_DIGITS = 12  # a float with more significant digits was computed, as 1/3 is


def parse_rational(text: str) -> Fraction:
    """Read `1/3`, `0.25`, `1e-6` or `10^9` exactly. A plain decimal loads no library."""
    try:
        expr = parse(text)
        return expr if isinstance(expr, Fraction) else evaluate_rational(expr)
    except (ValueError, ArithmeticError) as error:
        limit = re.search("past the limit of [^;.]*", str(error))
        cause = limit[0] if limit else "not a rational number such as 1/3, 0.25, 1e-6 or 10^9"
        raise InputError(f"`{text}` is {cause}") from None


def normalize_number(value: object) -> Fraction | str:
    """Return an exact number as a Fraction, and anything else as text in the claim language.

    A float stands for what was typed: a short decimal, or a simple quotient that rounds to it.
    Infinity is "inf" or "-inf". The text of what is not a number does not parse as one.

    >>> normalize_number(1 / 3), normalize_number(0.1), normalize_number(float("-inf"))
    (Fraction(1, 3), '0.1', '-inf')
    """
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value)
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, Decimal):
        return _normalize_decimal(value)
    library = type(value).__module__.partition(".")[0]
    if library == "flint":
        return _normalize_flint_number(value)
    if library == "numpy" and isinstance(value, numpy.ndarray) and not value.shape:
        return normalize_number(value[()])
    if library == "sympy":
        return _normalize_sympy_number(value)
    return _normalize_float(value) if isinstance(value, Real) else repr(value)


def _normalize_decimal(value: Decimal) -> Fraction | str:
    if not value.is_finite():
        return "nan" if value.is_nan() else str(float(value))
    if abs(value.adjusted()) > MAX_DIGITS:
        raise InputError(f"{value:.3e} is past the limit of {MAX_DIGITS:,} digits.")
    # In claim text, 2e+1 could mean 2*e + 1.
    return Fraction(value) if "E" in str(value) else str(value)


def _normalize_float(value: Any) -> Fraction | str:
    """`value` is a binary floating-point number of any precision."""
    is_double = not isinstance(value, float) and type(value)(float(value)) == value
    is_short = type(value).__name__ in ("float16", "float32")
    decimal = Decimal(str(float(value) if is_double and not is_short else value))
    max_digits = _MAX_TYPED_DIGITS // 2 if is_short else _MAX_TYPED_DIGITS
    digit_count = len("".join(map(str, decimal.as_tuple().digits)).strip("0"))
    if digit_count > max_digits and (is_double or isinstance(value, float)):
        for quotient in _iter_simple_quotients(Fraction(float(value)), is_short):
            if type(value)(float(quotient)) == value:
                return quotient
    return _normalize_decimal(decimal)


def _iter_simple_quotients(exact: Fraction, is_short: bool) -> Iterator[Fraction]:
    """Yield numbers near `exact` that people type, such as 2**-60, 1/3 and 1/3e9."""
    max_denominator = 300 if is_short else _MAX_TYPED_DENOMINATOR
    if abs(exact.numerator) < max_denominator:
        yield exact
    yield exact.limit_denominator(max_denominator)
    inverse = (1 / exact).limit_denominator(max_denominator)
    if 0 < abs(inverse.numerator) * inverse.denominator < 100 * max_denominator**2:
        yield 1 / inverse


def _normalize_flint_number(value: Any) -> Fraction | str:
    if isinstance(value, flint.arb) and value.is_exact() and value.is_finite():
        return get_endpoints(value)[0]
    if isinstance(value, flint.fmpz | flint.fmpq):
        return Fraction(int(value.numerator), int(value.denominator))
    return f"{type(value).__name__}({value})"


def _normalize_sympy_number(value: Any) -> Fraction | str:
    if value in (sympy.oo, -sympy.oo, sympy.nan):
        return str(float(value))
    if isinstance(value, sympy.Float):
        is_double = sympy.Float(float(value)) == value
        return (
            _normalize_float(float(value)) if is_double else normalize_number(Decimal(str(value)))
        )
    return format_expr(convert_expression(value))


def read_number(value: object, name: str) -> Fraction:
    """Return `value` as an exact rational, or raise an InputError that names the parameter."""
    try:
        number = normalize_number(value)
        return parse_rational(number) if isinstance(number, str) else number
    except InputError as error:
        raise InputError(f"{name}: {str(error).removesuffix('.')}.") from None


def read_integer(value: object, name: str, minimum: int = 0) -> int:
    number = read_number(value, name)
    if number.denominator != 1 or number < minimum:
        raise InputError(f"{name} must be an integer of at least {minimum}, got {value!s:.40}.")
    return int(number)
