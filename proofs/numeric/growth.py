"""Rigorous asymptotic expansions: functions of x >= start as short sums of coefficient * monomial.

A coefficient or an exponent may be a ball. An expansion is valid if, at each x, the function equals
the sum for some members of the balls.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import cmp_to_key
from math import factorial, prod
from typing import NamedTuple

from flint import arb, fmpq

from proofs.numeric.functions import compute_integer_power, compute_logarithm, compute_real_power
from proofs.numeric.numbers import ONE, ZERO, Number, get_absolute_value, get_known_sign
from proofs.numeric.univariate import NotSmoothError

# (a, b) is x^a * log(x)^b, with a, b >= 0. (0, 0) is log(log(x)). Tuples order them by growth.
type Scale = tuple[fmpq, fmpq]
LINEAR, LOG, LOG_LOG = (ONE, ZERO), (ZERO, ONE), (ZERO, ZERO)

MIN_START = 16  # from here on, log(log(x))/log(x) decreases
EXACT_BITS = 1 << 16
_MAX_TERMS, _MAX_EXPANDED_POWER = 24, 16


class Monomial(NamedTuple):
    """ratio^x * exp(the sum of exponent * scale). A ratio is negative only for an integer x."""

    ratio: Number = ONE
    exponents: Mapping[Scale, Number] = frozendict()

    def multiply(self, other: Monomial) -> Monomial:
        exponents = dict(self.exponents)
        for scale, exponent in other.exponents.items():
            exponents[scale] = exponents.get(scale, ZERO) + exponent
        nonzero = {scale: c for scale, c in exponents.items() if get_known_sign(c) != 0}
        return Monomial(self.ratio * other.ratio, nonzero)

    def raise_to(self, exponent: Number) -> Monomial:
        exponents = {scale: c * exponent for scale, c in self.exponents.items()}
        return Monomial(compute_power(self.ratio, exponent), exponents)

    def get_log_magnitude(self) -> Mapping[Scale, Number]:
        """Return the logarithm of the absolute value, as a coefficient for each scale."""
        if (magnitude := get_absolute_value(self.ratio)) == 1:
            return self.exponents
        return self.multiply(Monomial(ONE, {LINEAR: compute_logarithm(magnitude)})).exponents

    def get_trend(self) -> int:
        """Return 1 if the absolute value tends to infinity, -1 if to 0, and 0 if it is 1."""
        logarithm = self.get_log_magnitude()
        return require_sign(logarithm[max(logarithm)]) if logarithm else 0

    def enclose(self, start: int) -> Number:
        """Return a ball that contains the value at every x >= start."""
        bound: Number = ONE
        if logarithm := self.get_log_magnitude():
            leading = max(logarithm)
            slope = arb(logarithm[leading])
            for scale in sorted(logarithm.keys() - {leading}):
                slope += logarithm[scale] * _bound_quotient(scale, leading, start).union(arb(0))
            if not slope < 0:
                raise NotSmoothError
            bound = (slope.upper() * _evaluate_scale(leading, start)).exp().union(arb(0))
        return bound if self.ratio > 0 else arb(bound).union(-arb(bound))


class Term(NamedTuple):
    coefficient: Number
    monomial: Monomial = Monomial()
    is_constant: bool = True  # whether the same members of its balls serve at every x

    def multiply(self, other: Term) -> Term:
        return Term(
            self.coefficient * other.coefficient,
            self.monomial.multiply(other.monomial),
            self.is_constant and other.is_constant,
        )

    def raise_to(self, exponent: Number) -> Term:
        coefficient = compute_power(self.coefficient, exponent)
        return Term(coefficient, self.monomial.raise_to(exponent), self.is_constant)


class Expansion:
    """A function that is applied to it is expanded to `order` terms and a remainder."""

    def __init__(self, terms: Iterable[Term], start: int, order: int):
        self.start, self.order = start, order
        merged: dict[object, Term] = {}
        for term in terms:
            ratio, exponents = term.monomial
            is_exact = all(isinstance(x, fmpq) for x in (ratio, *exponents.values()))
            key = (ratio, *sorted(exponents.items())) if is_exact else len(merged)
            if (other := merged.get(key)) is not None:
                is_constant = term.is_constant and other.is_constant
                term = Term(term.coefficient + other.coefficient, term.monomial, is_constant)
            merged[key] = term
        self.terms = [term for term in merged.values() if get_known_sign(term.coefficient) != 0]
        if len(self.terms) > _MAX_TERMS:
            self._absorb_small_terms()

    def _absorb_small_terms(self) -> None:
        ordered = sorted(self.terms, key=_BY_GROWTH, reverse=True)
        kept, small = ordered[: _MAX_TERMS // 2], ordered[_MAX_TERMS // 2 :]
        inverse = Term(ONE, small[0].monomial.raise_to(-ONE))
        quotients = (term.multiply(inverse) for term in small[1:])
        coefficient = small[0].coefficient + _enclose_terms(quotients, self.start)
        self.terms = [*kept, Term(coefficient, small[0].monomial, is_constant=False)]

    def with_terms(self, *terms: Term) -> Expansion:
        return Expansion(terms, self.start, self.order)

    def __add__(self, other: Expansion | Number) -> Expansion:
        return self.with_terms(*self.terms, *_get_terms(other))

    def __mul__(self, other: Expansion | Number) -> Expansion:
        return self.with_terms(*(a.multiply(b) for a in self.terms for b in _get_terms(other)))

    def __sub__(self, other: Expansion) -> Expansion:
        return self + other * -ONE

    def enclose(self) -> Number:
        """Return a ball that contains the value at every x >= start."""
        return _enclose_terms(self.terms, self.start)

    def factor_leading_term(self) -> tuple[Term, Expansion]:
        """Return (t, u) such that the function is t*(1 + u), with t != 0 and u > -1."""
        if not self.terms:
            raise NotSmoothError
        leading = max(self.terms, key=_BY_GROWTH)
        inverse = leading.raise_to(-ONE)
        rest = self.with_terms(*(x.multiply(inverse) for x in self.terms if x is not leading))
        if not rest.enclose() > -1:
            raise NotSmoothError
        return leading, rest

    def determine_sign(self) -> int:
        """Return the sign that the function has at every x >= start."""
        if not self.terms:
            return 0
        leading = self.factor_leading_term()[0]
        if not leading.monomial.ratio > 0:
            raise NotSmoothError
        return require_sign(leading.coefficient)

    def raise_to(self, exponent: Number) -> Expansion:
        if isinstance(exponent, fmpq) and exponent.q == 1 and 0 <= exponent <= _MAX_EXPANDED_POWER:
            return prod([self] * int(exponent.p), start=self.with_terms(Term(ONE)))
        if not self.terms and exponent > 0:
            return self
        leading, rest = self.factor_leading_term()

        def get_coefficient(order: int, u: Number) -> Number:
            falling_factorial: Number = prod((exponent - i for i in range(order)), start=ONE)
            return falling_factorial / factorial(order) * compute_power(1 + u, exponent - order)

        return rest._compose(get_coefficient) * self.with_terms(leading.raise_to(exponent))

    def take_log(self) -> Expansion:
        (coefficient, monomial, is_constant), rest = self.factor_leading_term()
        if not (coefficient > 0 and monomial.ratio > 0) or LOG_LOG in monomial.exponents:
            raise NotSmoothError

        def get_coefficient(order: int, u: Number) -> Number:
            return -compute_power(-1 - u, fmpq(-order)) / order if order else ZERO

        terms = [
            Term(c, Monomial().multiply(Monomial(ONE, {LOG: a, LOG_LOG: b})), is_constant)
            for (a, b), c in monomial.get_log_magnitude().items()
        ]
        terms.append(Term(compute_logarithm(coefficient), is_constant=is_constant))
        return rest._compose(get_coefficient) + self.with_terms(*terms)

    def exponentiate(self) -> Expansion:
        result = Term(ONE)
        for term in self.terms:
            if term.monomial.get_trend() >= 0:
                result = result.multiply(_exponentiate_term(term, self.start))
        vanishing = self.with_terms(*(x for x in self.terms if x.monomial.get_trend() < 0))
        series = vanishing._compose(lambda order, u: _compute_exp(u) / factorial(order))
        return series * self.with_terms(result)

    def _compose(self, get_coefficient: Callable[[int, Number], Number]) -> Expansion:
        """Apply a function that has the Taylor coefficient get_coefficient(order, u) at u."""
        result = self.with_terms()
        if self.terms:
            remainder = get_coefficient(self.order, arb(self.enclose()).union(arb(0)))
            result = self.with_terms(Term(remainder, is_constant=False))
        for order in reversed(range(self.order if self.terms else 1)):
            result = result * self + get_coefficient(order, ZERO)
        return result


def require_sign(x: Number) -> int:
    if (sign := get_known_sign(x)) is None:
        raise NotSmoothError
    return sign


def compute_power(base: Number, exponent: Number) -> Number:
    """Raise `NotSmoothError` unless the base is not 0 and the power is defined."""
    sign = require_sign(base)
    if sign and isinstance(exponent, fmpq) and exponent.q == 1:
        return compute_integer_power(base, exponent.p, EXACT_BITS)
    if sign <= 0:
        raise NotSmoothError
    return compute_real_power(base, exponent, EXACT_BITS)


def _compare_growth(a: Term, b: Term) -> int:
    return a.monomial.multiply(b.monomial.raise_to(-ONE)).get_trend()


_BY_GROWTH = cmp_to_key(_compare_growth)


def _get_terms(x: Expansion | Number) -> list[Term]:
    return x.terms if isinstance(x, Expansion) else [Term(x)]


def _enclose_terms(terms: Iterable[Term], start: int) -> Number:
    return sum((term.coefficient * term.monomial.enclose(start) for term in terms), ZERO)


def _compute_exp(x: Number) -> Number:
    return ONE if x == 0 else arb(x).exp()


def _exponentiate_term(term: Term, start: int) -> Term:
    coefficient, (ratio, exponents), is_constant = term
    a, b = exponents.get(LOG, ZERO), exponents.get(LOG_LOG, ZERO)
    if ratio == 1 and not exponents:
        return Term(_compute_exp(coefficient), is_constant=is_constant)
    is_scale = ratio == 1 and exponents.keys() <= {LOG, LOG_LOG}
    if is_scale and isinstance(a, fmpq) and isinstance(b, fmpq) and min(a, b) >= 0:
        return Term(ONE, Monomial(ONE, {(a, b): coefficient}), is_constant)
    if not (coefficient < 0 and ratio > 0):
        raise NotSmoothError
    # The monomial is at least x/bound, so the exponential is at most exp(coefficient*x/bound).
    bound = arb(Monomial(ONE, {LOG: ONE}).multiply(term.monomial.raise_to(-ONE)).enclose(start))
    slope = (coefficient / bound.upper()).upper()
    return Term(arb(0).union(arb(1)), Monomial(ONE, {LINEAR: slope}), is_constant=False)


def _evaluate_scale(scale: Scale, x: int) -> arb:
    return arb(x).log().log() if scale == LOG_LOG else arb(x) ** scale[0] * arb(x).log() ** scale[1]


def _bound_quotient(scale: Scale, leading: Scale, start: int) -> arb:
    """Return an upper bound on scale/leading over x >= start."""
    logarithm = arb(start).log()
    if scale == LOG_LOG:
        if leading < LOG:
            raise NotSmoothError
        return logarithm.log() / logarithm * _bound_quotient(LOG, leading, start)
    decay, log_power = leading[0] - scale[0], scale[1] - leading[1]
    if log_power > 0:  # the quotient has its maximum where log(x) = log_power/decay
        logarithm = logarithm.max(arb(log_power / decay))
    return (-decay * logarithm).exp() * logarithm**log_power
