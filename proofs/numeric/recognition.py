"""Guess a closed form for a number that is known only to lie in [low, high].

A guess is never evidence: the caller must verify it.

>>> from proofs.language.printer import format_expr
>>> low = Fraction("1.61803398874989484820")
>>> format_expr(next(recognize_constant(low, low + Fraction(1, 10**20))))
'1/2 + sqrt(5)/2'
"""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from math import log2, prod

from flint import arb, fmpz, fmpz_poly

from proofs.checker.syntax import Expr, Node
from proofs.language.terms import make_signed_sum, rational_to_expr
from proofs.numeric.evaluate import PrecisionError, UndefinedTermError, enclose_value
from proofs.numeric.numbers import (
    find_integer_relation,
    find_simplest_fraction,
    get_endpoints,
    to_ball,
)
from proofs.numeric.precision import working_precision

MAX_DEGREE = 8
_SPARE_BITS = 24
_MIN_SPARE_BITS = 16  # of a relation, since many are tried for one number
_MAX_RELATION_BITS = 400
_MAX_ROOT_ORDER = 6
_MAX_SIMPLE_HEIGHT = 200  # numerator times denominator
_MAX_LOGARITHM = 100

_E, _LOG_2, _PI = Node("e"), Node("log", (Fraction(2),)), Node("pi")
# A limit of a bound in this field is often a simple multiple of one of these, or of its reciprocal.
_COMMON_CONSTANTS: tuple[Expr, ...] = (
    _E,
    _LOG_2,
    Node("exp", (Fraction(2),)),
    Node("exp", (rational_to_expr(Fraction(1, 2)),)),
    Node("log", (Fraction(3),)),
    _PI,
    Node("^", (_PI, Fraction(2))),
    Node("sqrt", (_PI,)),
    Node("sqrt", (Node("*", (Fraction(2), _PI)),)),
)


def recognize_rational(low: Fraction, high: Fraction) -> Fraction | None:
    """Return the simplest fraction in the interval, unless one that simple is there by chance."""
    guess = find_simplest_fraction(low, high)
    if low == high or not guess:
        return guess
    height = abs(guess.numerator) * guess.denominator
    return guess if _is_significant(log2(height), _count_known_bits(low, high)) else None


def find_minimal_polynomial(
    low: Fraction, high: Fraction, max_degree: int = MAX_DEGREE
) -> fmpz_poly | None:
    """Return a polynomial of least degree with small coefficients and a root near the interval."""
    if (rational := recognize_rational(low, high)) is not None:
        return fmpz_poly([-rational.numerator, rational.denominator])
    middle = (low + high) / 2
    for degree in range(2, max_degree + 1):
        powers = [middle**k for k in range(degree + 1)]
        if weights := _find_relation(powers, _count_known_bits(low, high)):
            return fmpz_poly(weights)
    return None


def recognize_constant(
    low: Fraction, high: Fraction, constants: Iterable[Expr] = ()
) -> Iterator[Expr]:
    """Yield closed expressions that may equal the number, the most likely first.

    They are rationals, roots, exponentials and logarithms of rationals, quadratic irrationals,
    a + b*c with rational a and b, where c or 1/c is in `constants` or is a common constant, and
    the only real root of a cubic.
    """
    if (rational := recognize_rational(low, high)) is not None:
        yield rational_to_expr(rational)
        return
    sign = 1 if low > 0 else -1
    for form in _recognize_function_value(*sorted((abs(low), abs(high)))):
        yield make_signed_sum([(sign, form)])
    yield from _recognize_quadratic(low, high)
    for constant in dict.fromkeys([*constants, *_COMMON_CONSTANTS]):
        for form in (constant, Node("/", (Fraction(1), constant))):
            yield from _recognize_affine(low, high, form)
    yield from _recognize_cubic(low, high)


def _count_known_bits(low: Fraction, high: Fraction) -> float:
    ratio = 2 * max(abs(low), abs(high)) / (high - low)
    return log2(ratio.numerator) - log2(ratio.denominator)


def _is_significant(guess_bits: float, known_bits: float) -> bool:
    """Whether a guess that takes `guess_bits` to write is unlikely to match by chance."""
    return guess_bits < max(2 * known_bits / 3, known_bits - _SPARE_BITS)


def _find_relation(values: list[Fraction], known_bits: float) -> list[int] | None:
    """Return small integer weights under which `values` sum to about 0."""
    bits = int(min(known_bits, _MAX_RELATION_BITS))
    unit = max(map(abs, values)) / 2 ** max(bits, 0)
    scaled = [round(value / unit) for value in values]
    weights = find_integer_relation(scaled)
    if not weights[0] or not weights[-1] or not all(scaled):
        return None
    max_bits = min(2 * bits / 3, bits - _MIN_SPARE_BITS)
    # A weight takes its magnitude, its sign and its length to write.
    return weights if sum(log2(abs(c) + 1) + 2 for c in weights) < max_bits else None


def _recognize_function_value(low: Fraction, high: Fraction) -> Iterator[Expr]:
    """Yield f(r) with r rational, for a positive number."""

    def recognize_preimage(inverse: Callable[[arb], arb]) -> Expr | None:
        with working_precision(int(_count_known_bits(low, high)) + 64):
            image = inverse(to_ball(low)).union(inverse(to_ball(high)))
        rational = recognize_rational(*get_endpoints(image))
        return rational_to_expr(rational) if rational else None

    if (argument := recognize_preimage(lambda x: x * x)) is not None:
        yield Node("sqrt", (argument,))
    if (argument := recognize_preimage(arb.log)) is not None:
        yield _E if argument == 1 else Node("exp", (argument,))
    if high < _MAX_LOGARITHM and (argument := recognize_preimage(arb.exp)) is not None:
        yield Node("log", (argument,))
    for order in range(3, _MAX_ROOT_ORDER + 1):
        if (argument := recognize_preimage(lambda x: x**order)) is not None:  # noqa: B023
            yield Node("^", (argument, rational_to_expr(Fraction(1, order))))


def _recognize_quadratic(low: Fraction, high: Fraction) -> Iterator[Expr]:
    if (polynomial := find_minimal_polynomial(low, high, max_degree=2)) is None:
        return
    c, b, a = map(int, polynomial.coeffs())
    if b and (discriminant := b * b - 4 * a * c) > 0:
        centre = Fraction(-b, 2 * a)
        yield _make_surd(centre, Fraction(1 if low > centre else -1, 2 * abs(a)), discriminant)


def _recognize_cubic(low: Fraction, high: Fraction) -> Iterator[Expr]:
    """Yield Cardano's formula. With three real roots, no formula in real radicals exists."""
    polynomial = find_minimal_polynomial(low, high, max_degree=3)
    if polynomial is None or polynomial.degree() != 3:
        return
    d, c, b, _ = (Fraction(int(x), int(polynomial[3])) for x in polynomial.coeffs())
    # t = x + b/3 satisfies t^3 + 3*p*t + 2*q = 0, so t = u - p/u with u^3 = -q +- sqrt(q^2 + p^3).
    p, q = c / 3 - b**2 / 9, b**3 / 27 - b * c / 6 + d / 2
    if (radicand := q**2 + p**3) <= 0:
        return
    sign = -1 if q > 0 else 1
    weight = Fraction(1, radicand.denominator)
    cube = _make_surd(abs(q), weight, radicand.numerator * radicand.denominator)
    root = Node("^", (cube, rational_to_expr(Fraction(1, 3))))
    quotient = Node("/", (rational_to_expr(abs(p)), root))
    terms = [(Fraction(sign), root), (-sign * p, quotient), (-b, rational_to_expr(abs(b) / 3))]
    yield make_signed_sum([(factor, term) for factor, term in terms if factor])


def _make_surd(offset: Fraction, weight: Fraction, radicand: int) -> Expr:
    """Return offset + weight*sqrt(radicand), with square factors taken out of the root."""
    factor = prod(int(prime) ** (k // 2) for prime, k in fmpz(radicand).factor_smooth())
    if factor**2 == radicand:
        return rational_to_expr(offset + weight * factor)
    return _make_affine(offset, weight * factor, Node("sqrt", (Fraction(radicand // factor**2),)))


def _recognize_affine(low: Fraction, high: Fraction, constant: Expr) -> Iterator[Expr]:
    known_bits = _count_known_bits(low, high)
    try:
        value = enclose_value(constant, digits=int(min(known_bits, _MAX_RELATION_BITS)) // 3 + 9)[0]
    except PrecisionError, UndefinedTermError:
        return
    if not value:
        return
    factor = find_simplest_fraction(*sorted((low / value, high / value)))
    if abs(factor.numerator) * factor.denominator <= _MAX_SIMPLE_HEIGHT:
        yield _make_affine(Fraction(0), factor, constant)
    elif weights := _find_relation([(low + high) / 2, Fraction(1), value], known_bits):
        offset, weight = (Fraction(-c, weights[0]) for c in weights[1:])
        yield _make_affine(offset, weight, constant)


def _make_affine(offset: Fraction, weight: Fraction, term: Expr) -> Expr:
    if abs(weight.numerator) != 1:
        term = Node("*", (Fraction(abs(weight.numerator)), term))
    if weight.denominator != 1:
        term = Node("/", (term, Fraction(weight.denominator)))
    scaled = (weight, term)
    return make_signed_sum([(1, rational_to_expr(offset)), scaled] if offset else [scaled])
