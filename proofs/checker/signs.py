"""The table of known signs. A set of signs is a bit mask; an empty one means that no point fits."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from math import ceil, floor
from typing import Self

from proofs.checker.errors import CertificateError
from proofs.checker.limits import charge_work
from proofs.checker.normal_form import get_domain_conditions, is_integer, is_natural
from proofs.checker.polynomial import (
    Atom,
    Monomial,
    Poly,
    Rational,
    get_primitive_part,
    memoize,
)

NEGATIVE, ZERO, POSITIVE = 1, 2, 4
NONPOSITIVE, NONZERO, NONNEGATIVE, ANY = 3, 5, 6, 7
SIGNS = {"<": 1, "==": 2, "<=": 3, ">": 4, "!=": 5, ">=": 6}
MIRROR = (0, 4, 2, 6, 1, 5, 3, 7)  # the signs of -x
SQUARE = (0, 4, 2, 6, 4, 4, 6, 6)  # the signs of x*x


def _list_signs(signs: int) -> list[int]:
    return [x for x in (-1, 0, 1) if signs & 1 << x + 1]


# TIMES[s][t] are the signs of x*y.
TIMES = [
    [sum({1 << x * y + 1 for x in _list_signs(s) for y in _list_signs(t)}) for t in range(8)]
    for s in range(8)
]


class UnknownSignError(CertificateError):
    """The table does not say whether the sign of `poly` is among `signs`."""

    def __init__(self, poly: Poly, signs: int, comparison: bool = False):
        super().__init__("a sign is needed that is not known")
        self.poly, self.signs, self.comparison = poly, signs, comparison


@memoize
def to_threshold_form(p: Poly) -> tuple[Poly, Rational, bool]:
    """(Q, c, mirrored) such that p has the sign of Q - c, or of c - Q if mirrored."""
    varying = Poly({monomial: c for monomial, c in p.items() if monomial})
    lead = max(varying)
    key = get_primitive_part(varying if p[lead] > 0 else -varying)
    scaled, divisor = -p.get((), 0) * key[lead], p[lead]
    return key, Fraction(scaled, divisor) if scaled % divisor else scaled // divisor, divisor < 0


class SignTable:
    """What is known at the points under consideration."""

    def __init__(self) -> None:
        self.facts: dict[Poly, tuple[tuple[Rational, int], ...]] = {}  # Q: (c, signs of Q - c)
        self.defined: frozenset[Atom] = frozenset()  # sums whose every term is defined

    def copy(self) -> Self:
        charge_work(len(self.facts) // 100)
        other = object.__new__(type(self))
        vars(other).update(vars(self), facts=self.facts.copy())
        return other

    def get_recorded_signs(self, key: Poly, c: Rational) -> int:
        """The signs of key - c that the facts about key leave open."""
        result = ANY
        for bound, signs in self.facts.get(key, ()):
            if bound == c:
                result &= signs
            elif not signs & (NEGATIVE if bound > c else POSITIVE):
                result &= POSITIVE if bound > c else NEGATIVE
        return result

    def record(self, key: Poly, c: Rational, signs: int) -> None:
        if self.get_recorded_signs(key, c) & ~signs:
            self.facts[key] = (*self.facts.get(key, ()), (c, signs))

    def is_defined(self, series: Atom) -> bool:
        return series in self.defined

    def define(self, series: Atom) -> None:
        self.defined |= {series}

    def get_atom_signs(self, x: Atom) -> int:
        if x.kind == "pi":
            return POSITIVE
        known = self.get_recorded_signs(x.poly, 0)
        if x.kind in ("log", "Hold") and known not in (POSITIVE, NEGATIVE):
            known &= self.get_signs(_get_sign_equivalent(x))
        return known

    def get_monomial_signs(self, monomial: Monomial) -> int:
        result = POSITIVE
        for x, k in monomial:
            if x.kind != "exp" and is_natural(k):
                signs = self.get_atom_signs(x)
                result = TIMES[result][signs if k % 2 else SQUARE[signs]]
        return result

    def get_evident_signs(self, p: Poly) -> int:
        """The signs of p, judged term by term."""
        some, every = 0, ZERO
        for monomial, c in p.items():
            signs = self.get_monomial_signs(monomial)
            some, every = some | (signs if c > 0 else MIRROR[signs]), every & signs
            if some & NONZERO == NONZERO:
                return ANY
        return some & NONZERO | every

    def get_signs(self, p: Poly) -> int:
        if p.number is not None:
            return self.get_evident_signs(p)
        key, c, mirrored = to_threshold_form(p)
        charge_work(len(p) + len(self.facts.get(key, ())))
        known = self.get_recorded_signs(key, c)
        return (MIRROR[known] if mirrored else known) & self.get_evident_signs(p)

    def get_product_signs(self, factors: Iterable[Poly]) -> int:
        result = POSITIVE
        for factor, count in Counter(factors).items():
            signs = self.get_signs(factor)
            result = TIMES[result][signs if count % 2 else SQUARE[signs]]
        return result

    def has_signs(self, p: Poly, signs: int) -> bool:
        return not self.get_signs(p) & ~signs

    def decide_sign(self, p: Poly, signs: int, comparison: bool = False) -> bool:
        """Whether the sign of p is among `signs`."""
        known = self.get_signs(p)
        if known & signs and known & ~signs:
            raise UnknownSignError(p, signs, comparison)
        return not known & ~signs

    def add(self, p: Poly, signs: int) -> Self:
        """Record that p is defined and has one of `signs`. A bound on an integer p is rounded."""
        for part in get_domain_conditions(p):
            self._add_bound(part, POSITIVE)
        self._add_bound(p, signs)
        return self

    def _add_bound(self, p: Poly, signs: int) -> None:
        if p.number is not None:
            return
        key, c, mirrored = to_threshold_form(p)
        charge_work(1 + len(self.facts.get(key, ())))
        self.record(key, c, MIRROR[signs] if mirrored else signs)
        if is_integer(key):
            signs = self.get_recorded_signs(key, c)
            if not signs & NEGATIVE:
                self.record(key, ceil(c) if signs & ZERO else floor(c) + 1, NONNEGATIVE)
            if not signs & POSITIVE:
                self.record(key, floor(c) if signs & ZERO else ceil(c) - 1, NONPOSITIVE)


@memoize
def _get_sign_equivalent(x: Atom) -> Poly:
    return x.args[0] - 1 if x.kind == "log" else x.args[0]
