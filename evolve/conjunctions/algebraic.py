"""Exact real numbers: rationals, and polynomials in one algebraic number such as sqrt(2) - 1."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache, total_ordering
from typing import Any

from flint import arb, ctx, fmpq_poly, fmpz_poly

from evolve.markov import Enclosure
from proofs.checker.syntax import Expr, Node
from proofs.numeric.numbers import to_fmpq, to_fraction


@dataclass(frozen=True)
class Root:
    """A real root, indexed in increasing order, of an irreducible integer polynomial."""

    coefficients: tuple[int, ...]
    index: int
    term: Expr = field(compare=False)  # a closed term with this value

    def evaluate(self, polynomial: fmpq_poly) -> Real:
        remainder = polynomial % fmpq_poly(list(self.coefficients))
        return Algebraic(self, remainder) if remainder.degree() > 0 else to_fraction(remainder[0])


@lru_cache(maxsize=64)
def find_real_roots(coefficients: tuple[int, ...], precision: int) -> list[arb]:
    with ctx.workprec(precision):
        roots: Any = fmpz_poly(list(coefficients)).complex_roots()
    return sorted((root.real for root, _ in roots if root.imag.is_zero()), key=arb.mid)


@total_ordering
@dataclass(frozen=True)
class Algebraic:
    """An irrational number: a polynomial's value at a root, reduced so that equality is exact."""

    root: Root
    polynomial: fmpq_poly

    def _to_polynomial(self, other: Real | int) -> fmpq_poly:
        if not isinstance(other, Algebraic):
            return fmpq_poly([to_fmpq(other)])
        if other.root != self.root:
            raise ValueError("the operands are polynomials in different roots")
        return other.polynomial

    def __add__(self, other: Real | int) -> Real:
        return self.root.evaluate(self.polynomial + self._to_polynomial(other))

    def __mul__(self, other: Real | int) -> Real:
        return self.root.evaluate(self.polynomial * self._to_polynomial(other))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Real:
        return self * -1

    def __sub__(self, other: Real | int) -> Real:
        return self + -other

    def __rsub__(self, other: Real | int) -> Real:
        return -self + other

    def __pow__(self, exponent: int) -> Real:
        if exponent < 0:
            _, inverse, _ = self.polynomial.xgcd(fmpq_poly(list(self.root.coefficients)))
            return self.root.evaluate(inverse) ** -exponent
        if exponent == 0:
            return Fraction(1)
        half = self ** (exponent // 2)
        return half * half * (self if exponent % 2 else 1)

    def __hash__(self) -> int:
        return hash((self.root, *self.polynomial.coeffs()))

    def __reduce__(self) -> tuple[Any, ...]:
        """Worker processes need this, since flint's polynomials cannot be pickled."""
        return _unpickle_algebraic, (self.root, list(map(to_fraction, self.polynomial.coeffs())))

    def __lt__(self, other: Real | int) -> bool:
        return get_sign(self - other) < 0

    def __float__(self) -> float:
        with ctx.workprec(64):
            return float(to_real_ball(self))

    def __floor__(self) -> int:
        precision = 64
        while True:
            with ctx.workprec(precision):
                enclosure = Enclosure.of(to_real_ball(self))
            if enclosure.lower // 1 == enclosure.upper // 1:
                return int(enclosure.lower // 1)
            precision *= 2


type Real = Fraction | Algebraic


def _unpickle_algebraic(root: Root, coefficients: list[Fraction]) -> Algebraic:
    return Algebraic(root, fmpq_poly(list(map(to_fmpq, coefficients))))


def to_real_ball(number: Real) -> arb:
    """A ball as narrow as the working precision, however much cancels in the polynomial."""
    if not isinstance(number, Algebraic):
        return arb(to_fmpq(number))
    required_bits = ctx.prec
    precision = 2 * required_bits
    while True:
        with ctx.workprec(precision):
            root = find_real_roots(number.root.coefficients, precision)[number.root.index]
            value = arb(0)
            for coefficient in reversed(number.polynomial.coeffs()):
                value = value * root + coefficient
        if value.rel_accuracy_bits() >= required_bits:
            return value
        precision *= 2


def to_term(number: Real) -> Expr:
    """Return a closed term of the claim language with this value."""
    if not isinstance(number, Algebraic):
        return number
    coefficients = list(map(to_fraction, number.polynomial.coeffs()))
    if coefficients == [0, 1]:
        return number.root.term
    powers = (Node("^", (number.root.term, Fraction(k))) for k in range(len(coefficients)))
    return Node("+", tuple(Node("*", pair) for pair in zip(coefficients, powers, strict=True)))


def get_sign(number: Real) -> int:
    if isinstance(number, Algebraic):
        return 1 if to_real_ball(number) > 0 else -1
    return (number > 0) - (number < 0)


def estimate_bit_length(number: Real) -> int:
    """Roughly, what each further factor of this number adds to the length of a product."""
    if isinstance(number, Algebraic):
        return sum(abs(c).bit_length() for c in number.root.coefficients)
    return number.denominator.bit_length()
