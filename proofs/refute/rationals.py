"""The expression for a rational coordinate, and the complexity measure that shrinking minimises."""

from fractions import Fraction
from functools import lru_cache
from math import log2

from flint import fmpq

from proofs.checker.syntax import Expr, Node
from proofs.language.printer import format_expr
from proofs.language.terms import make_signed_sum
from proofs.numeric.numbers import Number, to_fraction

PLAIN_BITS = 22
_OFFSET_UNITS = frozendict({10: 10**4, 2: 2**12})
_IRRATIONAL_COMPLEXITY = 150.0


def rational_to_expr(x: fmpq) -> Expr:
    """The shortest of several expressions for x.

    >>> values = fmpq(2, 5), fmpq(10**40 + 1), fmpq(1, 2) - fmpq(1, 10**22)
    >>> [format_expr(rational_to_expr(x)) for x in values]
    ['2/5', '10^40 + 1', '1/2 - 1/10^22']
    """
    number = to_fraction(x)
    if x.height_bits() <= PLAIN_BITS or number.denominator == 1:
        return _fraction_to_expr(number)
    forms = [_fraction_to_expr(number), number]
    if (anchor := number.limit_denominator(100)) and (remainder := number - anchor):
        forms.append(
            make_signed_sum(
                [(1, _fraction_to_expr(anchor)), (remainder, _fraction_to_expr(abs(remainder)))]
            )
        )
    return min(forms, key=_count_characters)


def get_complexity(x: Number) -> float:
    """Lower is simpler: 0, 1, -1, 2, -2, 3, 1/2, ..., then long numbers by their written length."""
    if not isinstance(x, fmpq):
        return _IRRATIONAL_COMPLEXITY
    if x.height_bits() > PLAIN_BITS:
        return _get_long_complexity(to_fraction(x))
    p, q = int(x.p), int(x.q)
    return log2(abs(p) + q) + 0.45 * (q > 1) + 0.35 * (p < 0)


@lru_cache(maxsize=4096)
def _get_long_complexity(x: Fraction) -> float:
    length = _count_characters(rational_to_expr(fmpq(x.numerator, x.denominator)))
    return PLAIN_BITS + 2 * length + log2(log2(abs(x.numerator) + x.denominator)) / 16


def _count_characters(expr: Expr) -> int:
    if type(expr) is Fraction and expr.denominator == 1 and expr.numerator.bit_length() < 1000:
        return len(str(expr.numerator))
    return len(format_expr(expr).replace(" ", ""))


def _fraction_to_expr(x: Fraction) -> Expr:
    numerator = _integer_to_expr(x.numerator)
    return (
        numerator if x.denominator == 1 else Node("/", (numerator, _integer_to_expr(x.denominator)))
    )


@lru_cache(maxsize=4096)
def _integer_to_expr(n: int) -> Expr:
    if n.bit_length() <= PLAIN_BITS:
        return Fraction(n)
    # Without a run of zeros after the offset is taken away, a power is no shorter than the digits.
    bases = [x for x, unit in _OFFSET_UNITS.items() if not (n + unit // 2) // unit % x]
    return min([Fraction(n), *(_make_offset_power(n, x) for x in bases)], key=_count_characters)


def _make_offset_power(n: int, base: int) -> Expr:
    """n as m*base^k + d, with a small d."""
    unit = _OFFSET_UNITS[base]
    offset = (n + unit // 2) % unit - unit // 2
    digits = format(abs(n - offset), "d" if base == 10 else "b")
    leading = digits.rstrip("0")
    power: Expr = Node("^", (Fraction(base), Fraction(len(digits) - len(leading))))
    if leading != "1":
        power = Node("*", (Fraction(int(leading, base)), power))
    return make_signed_sum(
        [(n, power), (offset, Fraction(abs(offset)))] if offset else [(n, power)]
    )
