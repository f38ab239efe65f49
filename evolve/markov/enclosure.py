"""Rational bounds on a real number, and the loop that raises the precision to narrow them."""

import math
import sys
from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass
from fractions import Fraction
from typing import override

from flint import arb, fmpq

from proofs.checker.errors import InputError
from proofs.numeric.numbers import MAX_ENDPOINT_BITS, PrecisionError, get_endpoints, to_ball
from proofs.numeric.precision import working_precision

# The only float that occurs is infinity.
type Value = Fraction | arb | float

DIGITS = 15
MIN_PRECISION = 128
MAX_PRECISION = 8192


@dataclass(frozen=True)
class Enclosure:
    """lower <= the number <= upper. An endpoint is a rational, or infinite."""

    lower: Fraction | float
    upper: Fraction | float

    @staticmethod
    def of(value: Value | fmpq | Enclosure) -> Enclosure:
        if isinstance(value, Enclosure):
            return value
        if isinstance(value, arb) and not value.is_finite():
            return Enclosure(-math.inf, math.inf)
        if isinstance(value, arb | fmpq):
            try:
                return Enclosure(*get_endpoints(value))
            except PrecisionError:
                raise InputError(
                    f"the result {arb(value).str(6)} is past the limit of 2^{MAX_ENDPOINT_BITS:,}."
                ) from None
        endpoint = value if value in (math.inf, -math.inf) else Fraction(value)
        return Enclosure(endpoint, endpoint)

    def is_narrow(self, digits: int = DIGITS) -> bool:
        if self.lower == self.upper:
            return True
        if self.lower == -math.inf or self.upper == math.inf:
            return False
        return bool((self.upper - self.lower) * 10**digits <= abs(self.lower))

    def intersect(self, other: Enclosure) -> Enclosure:
        """Combine two enclosures of the same number."""
        return Enclosure(max(self.lower, other.lower), min(self.upper, other.upper))

    def to_ball(self) -> arb:
        return to_ball(self.lower).union(to_ball(self.upper))

    @override
    def __repr__(self) -> str:
        """Show only digits that are certain: the fractions may have thousands."""
        if math.inf in (-self.lower, self.upper):
            ends = (x if isinstance(x, float) else repr(Enclosure(x, x)) for x in astuple(self))
            return "inf" if self.lower == math.inf else "[{}, {}]".format(*ends)
        if self.lower == self.upper and -(10**20) < self.lower < 10**20 and self.lower.is_integer():
            return str(self.lower)
        with working_precision(MIN_PRECISION):
            return self.to_ball().str(20) if self.is_narrow(1) else self.to_ball().str(3, more=True)

    def __contains__(self, number: Fraction | float) -> bool:
        return self.lower <= number <= self.upper

    def __float__(self) -> float:
        if self.upper == math.inf:
            return math.inf
        midpoint = (self.lower + self.upper) / 2
        return float(midpoint) if midpoint <= sys.float_info.max else math.inf

    def __add__(self, other: Value | Enclosure) -> Enclosure:
        other = Enclosure.of(other)
        return Enclosure(_add(self.lower, other.lower), _add(self.upper, other.upper))

    __radd__ = __add__

    def __neg__(self) -> Enclosure:
        return Enclosure(-self.upper, -self.lower)

    def __sub__(self, other: Value | Enclosure) -> Enclosure:
        return self + -Enclosure.of(other)

    def __rsub__(self, other: Value) -> Enclosure:
        return -self + other


UNIT_INTERVAL = Enclosure(Fraction(0), Fraction(1))
NONNEGATIVE = Enclosure(Fraction(0), math.inf)
INFINITE = Enclosure(math.inf, math.inf)


def _add(a: Fraction | float, b: Fraction | float) -> Fraction | float:
    """Add endpoints without converting a rational, which may exceed the range of a double."""
    return a if isinstance(a, float) else b if isinstance(b, float) else a + b


def refine_enclosures(
    compute: Callable[[], Iterable[Value | Enclosure]],
    digits: int = DIGITS,
    lost_bits: int = 0,
    max_precision: int = MAX_PRECISION,
) -> list[Enclosure]:
    """Repeat a computation in balls at doubling precision until all its results are narrow.

    `compute` must rebuild its chain, so that the balls in it shrink too. The results are rigorous
    in any case; at `max_precision` they may be wider than `digits`. `lost_bits` estimates what the
    computation loses, which saves an attempt.
    """
    precision = max(MIN_PRECISION, lost_bits + 5 * digits)
    while True:
        with working_precision(precision):
            enclosures = list(map(Enclosure.of, compute()))
        if precision >= max_precision or all(x.is_narrow(digits) for x in enclosures):
            return enclosures
        precision *= 2


def refine_enclosure(
    compute: Callable[[], Value | Enclosure],
    digits: int = DIGITS,
    lost_bits: int = 0,
    max_precision: int = MAX_PRECISION,
) -> Enclosure:
    """`refine_enclosures` for a single number."""
    return refine_enclosures(lambda: [compute()], digits, lost_bits, max_precision)[0]
