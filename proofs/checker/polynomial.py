"""Polynomials with rational coefficients, in atoms with rational exponents."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache
from math import floor, gcd, lcm
from typing import Any, cast

from proofs.checker.errors import require
from proofs.checker.limits import (
    MAX_ATOM_LENGTH,
    MAX_DIGITS,
    MAX_TERM_PRODUCTS,
    charge_work,
    count_digits,
)
from proofs.checker.syntax import Expr

type Rational = int | Fraction
type Monomial = tuple[tuple["Atom", Rational], ...]  # sorted, and no exponent is 0

_CACHES: list[Any] = []


def memoize[Function: Callable[..., Any]](function: Function) -> Function:
    """Cache a pure function until `clear_caches` is called."""
    _CACHES.append(cache(function))
    return cast(Function, _CACHES[-1])


def clear_caches() -> None:
    for function in _CACHES:
        function.cache_clear()


def normalize_rational(number: Rational) -> Rational:
    """Integers are kept as `int`, which is many times faster than `Fraction`."""
    return number if type(number) is int or number.denominator != 1 else number.numerator


class Poly(frozendict[Monomial, Rational]):
    """No coefficient is 0."""

    _weight = 0
    _negation: Poly | None = None

    @property
    def weight(self) -> int:
        """The number of terms, where one with a long coefficient counts as many."""
        if not self._weight:
            bits = 0
            for c in self.values():
                bits += c.numerator.bit_length() + c.denominator.bit_length()
            self._weight = len(self) + bits // 1000
        return self._weight

    def __add__(self, other: Poly | Rational) -> Poly:
        return sum_polys((self, to_poly(other)))

    def __neg__(self) -> Poly:
        if self._negation is None:
            self._negation = Poly({monomial: -c for monomial, c in self.items()})
        return self._negation

    def __sub__(self, other: Poly | Rational) -> Poly:
        return self + -other

    def __rsub__(self, other: Rational) -> Poly:
        return -self + other

    def __mul__(self, other: Poly | Rational) -> Poly:
        if not isinstance(other, Poly):
            if other in (1, -1):
                return self if other == 1 else -self
            return Poly({m: normalize_rational(c * other) for m, c in self.items() if other})
        require((size := self.weight * other.weight) <= MAX_TERM_PRODUCTS, "a product is too large")
        charge_work(size)
        return _multiply_terms(self, other)

    def __pow__(self, k: int) -> Poly:
        if k < 2:
            return self if k else ONE
        max_digits = Fraction(max(map(count_digits, self.values()), default=0))
        require(k * max_digits <= 2 * MAX_DIGITS, "a power has too many digits")
        half = (self * self) ** (k // 2)
        return half * self if k % 2 else half

    __radd__, __rmul__ = __add__, __mul__

    @property
    def number(self) -> Rational | None:
        """Its value, if it has no atom."""
        return self.get((), 0) if len(self) == (() in self) else None

    @property
    def atom(self) -> Atom | None:
        """The atom that it consists of, if that is all."""
        match next(iter(self.items())) if len(self) == 1 else None:
            case (((only, 1),), 1):
                return only
        return None


class Atom(str):
    """A variable (`int`, `real`), `pi`, or a function of polynomials.

    The functions are `exp`, `log`, `floor`, `ceil`, `at`, and `signatures.ATOM_FUNCTIONS`. The
    `args` of a binder are its limits and its parameters. If the upper limit is infinite, the kind
    ends in `Inf` and that argument is 0. The string serializes the whole structure, so atoms hash
    and sort quickly, and in the same way in every process.
    """

    kind: str
    args: tuple[Poly, ...]
    label: Expr  # the name of a variable or a sequence, or the body of a binder
    poly: Poly
    base: Poly | None  # S, if this is exp(log(S))
    inside: frozenset[Atom]  # itself and every atom of its arguments


@memoize
def make_atom(kind: str, args: tuple[Poly, ...], label: Expr = "") -> Atom:
    serialized = ";".join(",".join(sorted(map(_serialize_term, arg.items()))) for arg in args)
    require(len(serialized) <= MAX_ATOM_LENGTH, "a term is too long")
    charge_work(len(serialized) // 50)
    new = Atom(f"{kind}:{label}({serialized})")
    new.kind, new.args, new.label, new.poly = kind, args, label, Poly({((new, 1),): 1})
    inner = args[0].atom if kind == "exp" else None
    new.base = inner.args[0] if inner and inner.kind == "log" else None
    new.inside = frozenset([new]).union(*map(get_atoms, args))
    return new


def _serialize_term(term: tuple[Monomial, Rational]) -> str:
    return str(term[1]) + "".join(f"[{factor}]{k}" for factor, k in term[0])


@memoize
def get_atoms(p: Poly) -> frozenset[Atom]:
    """Every atom of p, at any depth."""
    return frozenset().union(*[factor.inside for monomial in p for factor, _ in monomial])


def to_poly(x: Poly | Rational) -> Poly:
    return x if isinstance(x, Poly) else Poly({(): normalize_rational(x)} if x else {})


ONE = to_poly(1)


def sum_polys(polys: Iterable[Poly]) -> Poly:
    terms: dict[Monomial, Rational] = {}
    for p in polys:
        if len(p) >= 4:
            charge_work(len(p) // 4)
        if not terms:
            terms.update(p)
            continue
        for monomial, c in p.items():
            if monomial not in terms:
                terms[monomial] = c
            elif total := terms[monomial] + c:
                terms[monomial] = normalize_rational(total)
            else:
                del terms[monomial]
    return Poly(terms)


def multiply_polys(polys: Iterable[Poly]) -> Poly:
    result = ONE
    for p in polys:
        result = p if result is ONE else result * p
    return result


@memoize
def _multiply_terms(p: Poly, q: Poly) -> Poly:
    terms: dict[Monomial, Rational] = {}
    for n, d in q.items():
        for m, c in p.items():
            product = c if d == 1 else d if c == 1 else c * d
            for monomial, factor in multiply_monomials(m, n).items():
                term = product if factor == 1 else product * factor
                terms[monomial] = terms[monomial] + term if monomial in terms else term
    return Poly({monomial: normalize_rational(c) for monomial, c in terms.items() if c})


@memoize
def multiply_monomials(m: Monomial, n: Monomial) -> Poly:
    """Multiply, and multiply out the integer part of a base's exponent where that is possible."""
    exponents, expanded = dict(m), []
    for factor, k in n:
        exponents[factor] = normalize_rational(exponents[factor] + k if factor in exponents else k)
    for factor, k in exponents.items():
        if (base := factor.base) and (k >= 1 or (k < 0 and base.number)):
            exponents[factor] = normalize_rational(k - floor(k))
            expanded.append((base if k > 0 else to_poly(1 / Fraction(base[()]))) ** abs(floor(k)))
    term = Poly({tuple(sorted([x for x in exponents.items() if x[1]])): 1})
    return multiply_polys([term, *expanded]) if expanded else term


def get_content(p: Poly) -> Rational:
    """The positive number that leaves coprime integer coefficients when divided out."""
    numerator = gcd(*[c.numerator for c in p.values()])
    denominator = lcm(*[c.denominator for c in p.values()])
    return (numerator or 1) if denominator == 1 else Fraction(numerator, denominator)


@memoize
def get_primitive_part(p: Poly) -> Poly:
    scale = get_content(p)
    numerator, denominator = scale.numerator, scale.denominator
    if numerator == denominator:
        return p
    return Poly({m: c.numerator * denominator // (c.denominator * numerator) for m, c in p.items()})
