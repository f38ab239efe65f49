"""Real numbers as exact rationals (`fmpq`) or as balls that contain them (`arb`).

A comparison of balls is True only if it holds for all their members, so False decides nothing.
"""

from fractions import Fraction
from math import ceil, floor
from typing import cast

from flint import arb, fmpq, fmpz, fmpz_mat

from proofs.checker.syntax import Expr
from proofs.language.printer import format_expr
from proofs.numeric.precision import working_precision

type Number = fmpq | arb

ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
MAX_ENDPOINT_BITS = 1 << 22


class PrecisionError(ArithmeticError):
    """The precision or the step limit does not suffice to decide the question."""


class UndefinedTermError(ArithmeticError):
    """A term has no value at the point. `term` is the innermost such term."""

    def __init__(self, term: Expr):
        super().__init__(term)
        self.term = term

    def __str__(self) -> str:
        return f"{format_expr(self.term)} is undefined"


def to_fmpq(x: Fraction | int) -> fmpq:
    return fmpq(x.numerator, x.denominator)


def to_fraction(x: fmpq) -> Fraction:
    return Fraction(int(x.p), int(x.q))


def to_ball(x: Fraction | float | Number) -> arb:
    """Return a ball that contains x, at the working precision."""
    return arb(to_fmpq(x) if isinstance(x, Fraction) else x)


def get_endpoints(x: Number) -> tuple[Fraction, Fraction]:
    """Return rationals around x. Magnitudes below 2^-MAX_ENDPOINT_BITS are rounded outward."""
    if isinstance(x, fmpq):
        return to_fraction(x), to_fraction(x)
    with working_precision(x.bits() + 64):
        if not (x.is_finite() and abs(x) < arb(2) ** MAX_ENDPOINT_BITS):
            raise PrecisionError("the value is too large to write out")
        return _to_dyadic(x.lower(), round_up=False), _to_dyadic(x.upper(), round_up=True)


def _to_dyadic(x: arb, round_up: bool) -> Fraction:
    mantissa, exponent = map(int, x.man_exp())
    if mantissa.bit_length() + exponent < -MAX_ENDPOINT_BITS:
        mantissa, exponent = (mantissa > 0) - (not round_up), -MAX_ENDPOINT_BITS
    return Fraction(mantissa << max(exponent, 0), 1 << max(-exponent, 0))


def find_simplest_fraction(low: Fraction, high: Fraction) -> Fraction:
    """Return the fraction of least denominator, then least magnitude, in [low, high].

    >>> find_simplest_fraction(Fraction(31, 100), Fraction(35, 100))
    Fraction(1, 3)
    """
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -find_simplest_fraction(-high, -low)
    a, b, c, d = low.numerator, low.denominator, high.numerator, high.denominator
    p, q, previous_p, previous_q = 1, 0, 0, 1
    while (quotient := -(-a // b)) * d > c:
        quotient -= 1
        p, q, previous_p, previous_q = quotient * p + previous_p, quotient * q + previous_q, p, q
        a, b, c, d = d, c - quotient * d, b, a - quotient * b
    return Fraction(quotient * p + previous_p, quotient * q + previous_q)


def estimate_magnitude(x: Fraction | fmpq) -> int:
    """Return about log10(abs(x)), however many digits x has."""
    return (x.numerator.bit_length() - x.denominator.bit_length()) * 30103 // 100000


def find_integer_relation(values: list[int]) -> list[int]:
    """Return small integer weights under which the values nearly cancel. This is only a guess.

    >>> find_integer_relation([10**9, 1618033989, 2618033989])
    [-1, -1, 1]
    """
    rows = [[int(i == j) for j in range(len(values))] + [x] for i, x in enumerate(values)]
    return [int(weight) for weight in fmpz_mat(rows).lll().tolist()[0][:-1]]


def round_outward(low: Fraction, high: Fraction, digits: int) -> tuple[Fraction, Fraction]:
    """Return decimals of about `digits` significant digits around [low, high]."""
    unit = Fraction(10) ** (estimate_magnitude(max(abs(low), abs(high))) - digits - 1)
    return floor(low / unit) * unit, ceil(high / unit) * unit


def get_known_sign(x: Number) -> int | None:
    if isinstance(x, fmpq):
        return (x > 0) - (x < 0)
    if not x.is_finite():
        return None
    return 1 if x > 0 else -1 if x < 0 else 0 if x.is_zero() else None


def get_unique_integer(x: arb, bits: int) -> fmpz | None:
    """Return the only integer in a narrow ball of magnitude below 2^bits, if it contains one."""
    with working_precision(bits + 8):
        if not (x.rad() < 0.25 and abs(x) < arb(2) ** bits):
            return None
        # flint aborts the process if `unique_fmpz` is called on a ball such as exp(-10^40).
        nearest = (x.mid() + 0.5).mid().floor()
    return nearest.unique_fmpz() if x.contains(nearest) else None


def get_absolute_value(x: Number) -> Number:
    return cast("Number", abs(x))
