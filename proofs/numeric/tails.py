"""A term for all large values of its variable, and the sum or integral over those values."""

from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from itertools import pairwise
from math import factorial
from operator import add, mul
from typing import override

from flint import arb, fmpq

from proofs.checker.syntax import Expr, Node
from proofs.language.operators import OPERATORS
from proofs.numeric.context import ACCEPTED_SIGNS
from proofs.numeric.growth import (
    LINEAR,
    LOG,
    LOG_LOG,
    Expansion,
    Monomial,
    Term,
    compute_power,
)
from proofs.numeric.majorants import find_majorant
from proofs.numeric.numbers import (
    HALF,
    ONE,
    ZERO,
    Number,
    PrecisionError,
    UndefinedTermError,
    get_absolute_value,
)
from proofs.numeric.univariate import NotSmoothError, UnivariateInterpreter

_VARIABLE = Monomial(ONE, {LOG: ONE})
_MAX_DEGREE = 16
_STEPS_PER_TERM = 25


class TailExpander(UnivariateInterpreter[Expansion]):
    """Expands a term for every value of its variable from `start` on."""

    start, order = 0, 1

    @override
    def make_constant(self, value: Number) -> Expansion:
        return Expansion([Term(value)], self.start, self.order)

    def _make_varying(self, low: Number, high: Number) -> Expansion:
        return Expansion(
            [Term(arb(low).union(arb(high)), is_constant=False)], self.start, self.order
        )

    @override
    def evaluate_term(self, expr: Expr) -> Expansion:
        expansion = super().evaluate_term(expr)
        self.context.charge_steps(_STEPS_PER_TERM * self.order * len(expansion.terms))
        return expansion

    @override
    def visit_name(self, name: str) -> Expansion:
        return Expansion([Term(ONE, _VARIABLE)], self.start, self.order)

    @override
    def visit_add(self, node: Node) -> Expansion:
        return reduce(add, self.evaluate_arguments(node))

    @override
    def visit_multiply(self, node: Node) -> Expansion:
        return reduce(mul, self.evaluate_arguments(node))

    @override
    def visit_negate(self, node: Node) -> Expansion:
        return self.evaluate_term(node.args[0]) * -ONE

    @override
    def visit_divide(self, node: Node) -> Expansion:
        return _divide_expansions(*self.evaluate_arguments(node))

    @override
    def visit_sqrt(self, node: Node) -> Expansion:
        return self.evaluate_term(node.args[0]).raise_to(HALF)

    @override
    def visit_exp(self, node: Node) -> Expansion:
        return self.evaluate_term(node.args[0]).exponentiate()

    @override
    def visit_log(self, node: Node) -> Expansion:
        return reduce(_divide_expansions, map(Expansion.take_log, self.evaluate_arguments(node)))

    @override
    def visit_power(self, node: Node) -> Expansion:
        base, exponent = self.evaluate_arguments(node)
        if (constant := self.get_constant(node.args[1])) is not None:
            return base.raise_to(constant)
        if not base.terms and exponent.determine_sign() > 0:
            return base
        constant, is_integer = self.get_constant(node.args[0]), self.is_integer(node.args[1])
        if constant is not None and (constant > 0 or is_integer):
            # An affine exponent keeps the ratio exact.
            offset, slope = (_get_coefficient(exponent, x) for x in (Monomial(), _VARIABLE))
            if not (exponent - exponent.with_terms(Term(offset), Term(slope, _VARIABLE))).terms:
                monomial = Monomial(compute_power(constant, slope))
                return base.with_terms(Term(compute_power(constant, offset), monomial))
        return (exponent * base.take_log()).exponentiate()

    @override
    def visit_abs(self, node: Node) -> Expansion:
        x = self.evaluate_term(node.args[0])
        return x * fmpq(x.determine_sign())

    @override
    def visit_round(self, node: Node) -> Expansion:
        x = self.evaluate_term(node.args[0])
        if self.is_integer(node.args[0]):
            return x
        if not self.has_integer_variable:
            raise NotSmoothError
        return x + self._make_varying(ZERO, ONE if node.op == "ceil" else -ONE)

    @override
    def visit_extremum(self, node: Node) -> Expansion:
        direction = OPERATORS[node.op].direction
        parts = self.evaluate_arguments(node)
        return reduce(lambda a, b: a if (a - b).determine_sign() == direction else b, parts)

    @override
    def visit_factorial(self, node: Node) -> Expansion:
        return self._take_log_factorial(*self.evaluate_integers(node)).exponentiate()

    def _take_log_factorial(self, n: Expansion) -> Expansion:
        """Use Stirling's series, whose error is between -1/(360 n^3) and 0 for n > 0."""
        inverse = n.raise_to(-ONE)
        error = inverse.raise_to(fmpq(3)) * self._make_varying(fmpq(-1, 360), ZERO)
        leading = (n + HALF) * n.take_log() - n + (2 * arb.pi()).log() / 2
        return leading + inverse * fmpq(1, 12) + error

    @override
    def visit_binomial(self, node: Node) -> Expansion:
        n, k = self.evaluate_integers(node)
        if n.determine_sign() < 0:
            raise NotSmoothError
        if k.determine_sign() < 0 or (n - k).determine_sign() < 0:
            return self.make_constant(ZERO)
        for part in (k, n - k):
            count = _get_coefficient(part, Monomial())
            if not (part + -count).terms and count <= _MAX_DEGREE:
                factors = (n + fmpq(-i) for i in range(int(count.p)))
                return reduce(mul, factors, self.make_constant(fmpq(1, factorial(int(count.p)))))
        a, b, c = map(self._take_log_factorial, (n, k, n - k))
        return (a - b - c).exponentiate()

    @override
    def visit_harmonic(self, node: Node) -> Expansion:
        (n,) = self.evaluate_integers(node)
        inverse = n.raise_to(-ONE)
        error = inverse * inverse * self._make_varying(fmpq(-1, 12), ZERO)
        return n.take_log() + arb.const_euler() + inverse * HALF + error

    @override
    def visit_series(self, node: Node) -> Expansion:
        """An inner sum that is too long to unroll may still have a polynomial bound."""
        with suppress(PrecisionError):
            return super().visit_series(node)
        if not self.has_integer_variable:
            return self.visit_opaque(node)
        scale, degree = find_majorant(self.context, node, frozenset([self.variable]))
        growth = (self.visit_name(self.variable) + ONE).raise_to(fmpq(degree))
        return growth * self._make_varying(-scale, scale)

    @override
    def visit_if(self, node: Node) -> Expansion:
        try:
            truth = self.evaluate_condition(node.args[0])
        except UndefinedTermError:  # perhaps only in an operand that does not decide
            raise NotSmoothError from None
        return self.evaluate_term(node.args[1 if truth else 2])

    @override
    def visit_comparison(self, node: Node) -> bool:
        left, right = self.evaluate_arguments(node)
        return (left - right).determine_sign() in ACCEPTED_SIGNS[node.op]


def _divide_expansions(numerator: Expansion, denominator: Expansion) -> Expansion:
    return numerator * denominator.raise_to(-ONE)


def _get_coefficient(expansion: Expansion, monomial: Monomial) -> fmpq:
    """Return the coefficient of an exact monomial if that is rational, and otherwise 0."""
    matches = (term.coefficient for term in expansion.terms if term.monomial == monomial)
    return next((x for x in matches if isinstance(x, fmpq)), ZERO)


def has_power_law_term(expansion: Expansion) -> bool:
    """Whether a term decays so slowly that the accuracy of its coefficient matters."""
    monomials = (term.monomial for term in expansion.terms)
    return any(max(x.get_log_magnitude(), default=LOG) <= LOG for x in monomials)


def is_divergent(expansion: Expansion) -> bool:
    """True only if the sum, or the integral, has no limit."""
    try:
        leading, _rest = expansion.factor_leading_term()
        if not leading.monomial.ratio > 0:
            return leading.monomial.get_trend() >= 0
        # The sum of 1/(x log(x)) diverges.
        return leading.monomial.multiply(Monomial(ONE, {LOG: ONE, LOG_LOG: ONE})).get_trend() >= 0
    except NotSmoothError:
        return False


def sum_tail(expansion: Expansion) -> Number:
    """Return the sum over the integers from `expansion.start` on."""
    return sum((x.coefficient * _sum_monomial(x, expansion.start) for x in expansion.terms), ZERO)


def integrate_tail(expansion: Expansion) -> Number:
    """Return the integral from `expansion.start` on."""
    parts = (
        x.coefficient * _integrate_monomial(x.monomial, expansion.start) for x in expansion.terms
    )
    return sum(parts, ZERO)


def _sum_monomial(term: Term, start: int) -> Number:
    ratio, exponents = monomial = term.monomial
    degree = exponents.get(LOG, ZERO)
    if not ratio > 0 and not term.is_constant:
        bound = _sum_monomial(Term(ONE, Monomial(-ratio, exponents)), start)
        return arb(bound).union(-arb(bound))
    if LINEAR in exponents:
        ratio *= arb(exponents[LINEAR]).exp()
    is_geometric = exponents.keys() <= {LINEAR, LOG} and get_absolute_value(ratio) < 1
    if is_geometric and isinstance(degree, fmpq) and degree.q == 1 and 0 <= degree <= _MAX_DEGREE:
        first_values = [fmpq(start + i) ** degree.p for i in range(int(degree.p) + 1)]
        return _sum_geometric(first_values, ratio) * compute_power(ratio, fmpq(start))
    if exponents.keys() <= {LOG} and ratio == 1 and degree < -1:
        return arb(-degree).zeta(start)
    if exponents.keys() <= {LOG} and ratio == -1 and degree < 0:
        return _sum_alternating(degree, start)
    # The sum of a decreasing function exceeds its integral by at most its first term.
    magnitude = Monomial(get_absolute_value(monomial.ratio), exponents)
    total = arb(_integrate_monomial(magnitude, start) + magnitude.enclose(start))
    return total if ratio > 0 else total.union(-total)


def _sum_geometric(first_values: Sequence[Number], ratio: Number) -> Number:
    """Return the sum of p(k)*ratio^k over k >= 0, for the polynomial p with these first values."""
    total: Number = ZERO
    weight = 1 / (1 - ratio)
    while first_values:
        total += first_values[0] * weight
        first_values = [b - a for a, b in pairwise(first_values)]
        weight *= ratio / (1 - ratio)
    return total


def _sum_alternating(degree: Number, start: int) -> arb:
    """The terms x^degree are convex, so the sum lies between two of its Euler transforms."""
    first, second = (arb(start + i) ** degree for i in range(2))
    return (first / 2).union(first - second / 2) * (-1 if start % 2 else 1)


def _integrate_monomial(monomial: Monomial, start: int) -> arb:
    """Return an enclosure. It is exact only for a decreasing function x^a * log(x)^b."""
    ratio, exponents = monomial
    if not ratio > 0:
        raise NotSmoothError
    if ratio != 1 or not exponents.keys() <= {LOG, LOG_LOG}:
        bound = monomial.multiply(Monomial(ONE, {LOG: fmpq(2)})).enclose(start)
        return (arb(bound) / start).union(arb(0))
    decay, b = -1 - exponents.get(LOG, ZERO), arb(exponents.get(LOG_LOG, ZERO))
    logarithm = arb(start).log()
    if decay == 0 and b < -1:
        return logarithm ** (b + 1) / -(b + 1)
    if not (decay > 0 and (decay + 1) * logarithm > b):
        raise NotSmoothError
    return (decay * logarithm).gamma_upper(b + 1) / arb(decay) ** (b + 1)
