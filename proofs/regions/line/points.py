"""Exact real numbers that can end a region: algebraic ones, closed forms and the infinities."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, total_ordering
from math import floor
from typing import Any

from flint import fmpz_poly

from proofs.checker.syntax import Expr, Node
from proofs.language.terms import join_operands, make_signed_sum
from proofs.numeric.evaluate import determine_sign, enclose_value
from proofs.numeric.evaluator import make_difference
from proofs.numeric.numbers import (
    PrecisionError,
    estimate_magnitude,
    find_simplest_fraction,
    get_endpoints,
    to_fmpq,
)
from proofs.numeric.precision import working_precision
from proofs.refute.rationals import rational_to_expr

Coefficients = tuple[int, ...]  # the constant term first
DIGITS = 60
_MAX_PLAIN = Fraction(10**15)  # the largest magnitude that is written without a power


@total_ordering
@dataclass(frozen=True, eq=False)
class Point:
    """A root of `polynomial`, or else the value of `form`, or else an infinity."""

    polynomial: Coefficients = ()  # irreducible, with a positive leading coefficient
    index: int = 0  # among its real roots, from the left
    form: Expr | None = None
    infinite: int = 0

    @staticmethod
    def from_rational(number: Fraction | int) -> Point:
        return Point((-number.numerator, number.denominator))

    @cached_property
    def rational(self) -> Fraction | None:
        if len(self.polynomial) != 2:
            return None
        return Fraction(-self.polynomial[0], self.polynomial[1])

    @cached_property
    def expr(self) -> Expr | None:
        """Its closed form in the claim language; None for most algebraic numbers."""
        if self.rational is not None:
            return fraction_to_expr(self.rational)
        return _root_to_radical(self.polynomial, self.index) if self.polynomial else self.form

    def get_enclosure(self, digits: int = DIGITS) -> tuple[Fraction, Fraction]:
        if self.rational is not None:
            return self.rational, self.rational
        if self.form is not None:
            return enclose_value(self.form, digits=digits)
        return _enclose_real_roots(self.polynomial, digits)[self.index]

    @cached_property
    def approximation(self) -> Fraction:
        """A rational that agrees with a finite point to `DIGITS` digits."""
        return self.get_enclosure()[0]

    def round_down(self) -> int:
        below = floor(self.approximation)
        return below + (Point.from_rational(below + 1) <= self)

    def _compare_to(self, other: Point) -> int:
        if self.infinite or other.infinite:
            return self.infinite - other.infinite
        if self.polynomial and self.polynomial == other.polynomial:
            return self.index - other.index
        if self.form is not None and self.form == other.form:
            return 0
        digits = DIGITS
        while True:
            (a, b), (c, d) = self.get_enclosure(digits), other.get_enclosure(digits)
            if b < c or d < a:
                return -1 if b < c else 1
            # Enclosures of distinct algebraic numbers separate; two closed forms may be equal.
            if self.expr is not None and other.expr is not None and digits > DIGITS:
                return determine_sign(make_difference(self.expr, other.expr))
            if not (self.polynomial and other.polynomial) and digits > 10 * DIGITS:
                raise PrecisionError("the order of two region boundaries is undecided")
            digits *= 4

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Point) and self._compare_to(other) == 0

    def __lt__(self, other: Point) -> bool:
        return self._compare_to(other) < 0


NEGATIVE_INFINITY, POSITIVE_INFINITY = Point(infinite=-1), Point(infinite=1)


def find_real_roots(polynomial: fmpz_poly) -> list[Point]:
    """The distinct real roots, in order."""
    factors = (tuple(map(int, factor.coeffs())) for factor, _ in polynomial.factor()[1])
    return sorted(
        Point(factor, index)
        for factor in factors
        for index in range(1 if len(factor) == 2 else len(_enclose_real_roots(factor, DIGITS)))
    )


@lru_cache(maxsize=4096)
def _enclose_real_roots(polynomial: Coefficients, digits: int) -> list[tuple[Fraction, Fraction]]:
    with working_precision(4 * digits):
        complex_roots: list[Any] = fmpz_poly(list(polynomial)).complex_roots()
        # Arb gives a root that it has proved real an imaginary part of exactly 0.
        return sorted(get_endpoints(root.real) for root, _ in complex_roots if root.imag.is_zero())


def fraction_to_expr(number: Fraction) -> Expr:
    """A short fraction such as 2/5 or 1/3; otherwise a decimal such as 0.366026, if exact."""
    if number and not 1 / _MAX_PLAIN < abs(number) < _MAX_PLAIN:
        return rational_to_expr(to_fmpq(number))
    numerator, denominator = abs(number.numerator), number.denominator
    is_short_fraction = denominator <= 20 or (numerator == 1 and denominator < 10**4)
    is_decimal = denominator == 1 or (
        not is_short_fraction and 10 ** denominator.bit_length() % denominator == 0
    )
    size = abs(number) if is_decimal else Fraction(numerator)
    signed = Node("neg", (size,)) if number < 0 else size
    return signed if is_decimal else Node("/", (signed, Fraction(denominator)))


def polynomial_to_expr(polynomial: Coefficients, name: str) -> Expr:
    """With the highest power first."""

    def make_term(size: int, k: int) -> Expr:
        factors: list[Expr] = [Fraction(size)] if size != 1 or not k else []
        powers: list[Expr] = [name if k == 1 else Node("^", (name, Fraction(k)))] if k else []
        return join_operands("*", factors + powers)

    return make_signed_sum(
        [(c, make_term(abs(c), k)) for k, c in [*enumerate(polynomial)][::-1] if c]
    )


def _root_to_radical(polynomial: Coefficients, index: int) -> Expr | None:
    """A root of a quadratic, or of a*x^n + b."""
    constant, *middle, lead = polynomial
    if len(middle) == 1:
        return _make_quadratic_root(constant, middle[0], lead, 2 * index - 1)
    if any(middle):
        return None
    degree = len(middle) + 1
    size = Node(
        "^",
        (fraction_to_expr(Fraction(abs(constant), lead)), fraction_to_expr(Fraction(1, degree))),
    )
    return Node("neg", (size,)) if (constant > 0 if degree % 2 else index == 0) else size


def _make_quadratic_root(c: int, b: int, a: int, side: int) -> Expr:
    inside, outside = b * b - 4 * a * c, 1
    for k in range(2, 1000):
        while inside % (k * k) == 0:
            inside, outside = inside // (k * k), outside * k
    common = int(fmpz_poly([outside, b, 2 * a]).content())
    scale: list[Expr] = [Fraction(outside // common)] if outside != common else []
    terms = [(side, join_operands("*", [*scale, Node("sqrt", (Fraction(inside),))]))]
    if scale and side < 0 and not b:
        terms = [(1, Node("*", (Node("neg", (scale[0],)), Node("sqrt", (Fraction(inside),)))))]
    terms += [(-b, Fraction(abs(b) // common))] if b else []
    numerator = make_signed_sum(sorted(terms, key=lambda make_term: make_term[0] < 0))
    return numerator if 2 * a == common else Node("/", (numerator, Fraction(2 * a // common)))


def find_rational_between(low: Point, high: Point) -> Fraction:
    """A simple rational strictly between two different points."""
    if low.infinite and high.infinite:
        return Fraction(0)
    if low.infinite or high.infinite:
        end, side = (low, 1) if high.infinite else (high, -1)
        distance = side * end.approximation
        if distance > _MAX_PLAIN:
            return side * Fraction(10) ** (estimate_magnitude(distance) + 2)
        return Fraction(max(0, floor(distance) + 2) * side)
    digits = DIGITS
    while low.get_enclosure(digits)[1] >= high.get_enclosure(digits)[0]:
        digits *= 4
    a, b = low.get_enclosure(digits)[1], high.get_enclosure(digits)[0]
    if a >= 0 or b <= 0:  # at an extreme magnitude, a power of ten is the shortest to write
        near, far = sorted((abs(a), abs(b)))
        if far < 1 / _MAX_PLAIN or near > _MAX_PLAIN:
            power = (1 if b > 0 else -1) * Fraction(10) ** (estimate_magnitude(far) - 1)
            if a < power < b:
                return power
    margin = min(b - a, Fraction(1)) / 8
    return find_simplest_fraction(a + margin, b - margin)
