"""Taylor expansions of a term in its index, and enclosures of a block of a long sum or product."""

from fractions import Fraction
from functools import reduce
from operator import add, mul
from typing import override

from flint import arb, arb_series, fmpq, fmpq_poly

from proofs.checker.syntax import (
    Expr,
    Node,
    iter_subterms,
)
from proofs.language.operators import OPERATORS
from proofs.numeric.context import ACCEPTED_SIGNS, EvaluationContext
from proofs.numeric.functions import compute_integer_power, compute_logarithm, find_extremum
from proofs.numeric.numbers import Number, UndefinedTermError, get_known_sign
from proofs.numeric.univariate import NotSmoothError, UnivariateInterpreter

_HALF = Fraction(1, 2)
_ORDER = 8  # even, so that the remainder's weights are not negative
_POWER_SUMS = [fmpq_poly.bernoulli_poly(j) / j for j in range(1, _ORDER + 2)]
_STEPS_PER_BLOCK, _STEPS_PER_SUBTERM = 80, 16


class TaylorExpander(UnivariateInterpreter[arb_series]):
    """Encloses the first `length` Taylor coefficients of a term at every real number in `at`."""

    at, length = arb(0), 1

    def expand_term(self, term: Expr, at: arb, length: int) -> arb_series:
        self.at, self.length = at, length
        series = self.evaluate_term(term)
        if series.prec < length:
            raise NotSmoothError
        return series

    @override
    def make_constant(self, value: Number) -> arb_series:
        return arb_series([value], prec=self.length)

    def _allow_discontinuity(self) -> None:
        """Only the values of a sum's term can be enclosed across a jump."""
        if self.length > 1 or not self.has_integer_variable:
            raise NotSmoothError

    @override
    def visit_name(self, name: str) -> arb_series:
        return arb_series([self.at, 1], prec=self.length)

    @override
    def visit_add(self, node: Node) -> arb_series:
        return reduce(add, self.evaluate_arguments(node))

    @override
    def visit_multiply(self, node: Node) -> arb_series:
        return reduce(mul, self.evaluate_arguments(node))

    @override
    def visit_negate(self, node: Node) -> arb_series:
        return -self.evaluate_term(node.args[0])

    @override
    def visit_divide(self, node: Node) -> arb_series:
        return _divide_series(*self.evaluate_arguments(node))

    @override
    def visit_exp(self, node: Node) -> arb_series:
        return self.evaluate_term(node.args[0]).exp()

    @override
    def visit_log(self, node: Node) -> arb_series:
        return reduce(_divide_series, map(_take_log, self.evaluate_arguments(node)))

    @override
    def visit_sqrt(self, node: Node) -> arb_series:
        return self.expand_power(node.args[0], _HALF)

    @override
    def visit_power(self, node: Node) -> arb_series:
        return self.expand_power(*node.args)

    def expand_power(self, base: Expr, exponent: Expr) -> arb_series:
        x, y, k = (
            self.evaluate_term(base),
            self.evaluate_term(exponent),
            self.get_constant(exponent),
        )
        if isinstance(k, fmpq) and k.q == 1 and k >= 0 and not x[0] > 0:
            if self.length == 1:
                return self.make_constant(compute_integer_power(x[0], k.p, 0))
            if 0 < k <= _ORDER:
                return reduce(mul, [x] * int(k.p))
        if (value := self.get_constant(base)) is not None and value > 0:
            return (y * compute_logarithm(value)).exp()
        if isinstance(k, fmpq) and k.q == 1 and x[0] < 0:
            return (y * _take_log(-x)).exp() * (-1 if k.p % 2 else 1)
        return (y * _take_log(x)).exp()

    @override
    def visit_abs(self, node: Node) -> arb_series:
        x = self.evaluate_term(node.args[0])
        return x * _get_strict_sign(x) if self.length > 1 else self.make_constant(abs(x[0]))

    @override
    def visit_round(self, node: Node) -> arb_series:
        value = self.evaluate_term(node.args[0])[0]
        rounded = getattr(value, OPERATORS[node.op].flint)()
        if not rounded.is_exact():
            self._allow_discontinuity()
        return self.make_constant(rounded)

    @override
    def visit_extremum(self, node: Node) -> arb_series:
        parts, direction = self.evaluate_arguments(node), OPERATORS[node.op].direction
        if self.length == 1:
            return self.make_constant(find_extremum([x[0] for x in parts], direction))
        return reduce(lambda a, b: a if _get_strict_sign(a - b) == direction else b, parts)

    @override
    def visit_factorial(self, node: Node) -> arb_series:
        return _take_log_factorial(*self.evaluate_integers(node)).exp()

    @override
    def visit_binomial(self, node: Node) -> arb_series:
        n, k = self.evaluate_integers(node)
        return (_take_log_factorial(n) - _take_log_factorial(k) - _take_log_factorial(n - k)).exp()

    @override
    def visit_harmonic(self, node: Node) -> arb_series:
        (n,) = self.evaluate_integers(node)
        self._allow_discontinuity()
        if not n[0] >= 0:
            raise NotSmoothError
        low, high = ((x + 1).digamma() + arb.const_euler() for x in (n[0].lower(), n[0].upper()))
        return self.make_constant(low.union(high))

    @override
    def visit_if(self, node: Node) -> arb_series:
        condition, *branches = node.args
        try:
            if (truth := self.evaluate_condition(condition)) is not None:
                return self.evaluate_term(branches[not truth])
            self._allow_discontinuity()
            a, b = (self.evaluate_term(branch)[0] for branch in branches)
        except UndefinedTermError:  # perhaps only in a part that no index selects
            raise NotSmoothError from None
        return self.make_constant(a.union(b))

    @override
    def visit_comparison(self, node: Node) -> bool | None:
        left, right = self.evaluate_arguments(node)
        sign = get_known_sign(left[0] - right[0])
        return None if sign is None else sign in ACCEPTED_SIGNS[node.op]


class BlockEncloser:
    """Encloses a sum or a product over a range of its index by Taylor's theorem."""

    def __init__(self, context: EvaluationContext, index: str, term: Expr, is_sum: bool):
        self.context, self.term, self.is_sum = context, term, is_sum
        self.expander = TaylorExpander(context, index, is_integer=True)
        self.cost = _STEPS_PER_BLOCK + _STEPS_PER_SUBTERM * sum(1 for _ in iter_subterms(term))

    def enclose_block(self, low: int, high: int) -> arb | None:
        """Return the value over low..high, or None. A value shows that each term is defined."""
        self.context.charge_steps(self.cost)
        block, term_count = arb(low).union(arb(high)), high - low + 1
        try:
            sign = 1
            if not self.is_sum:
                sign = _get_strict_sign(self.expander.expand_term(self.term, block, 1))
            total = self._expand_summand(block, 1, sign)[0] * term_count
        except NotSmoothError:
            return None
        try:
            refined = self._sum_expansion(block, low, high, sign)
        except NotSmoothError:
            refined = total
        total = refined if refined.is_finite() and not refined.rad() > total.rad() else total
        result = total if self.is_sum else total.exp() * (sign if term_count % 2 else 1)
        return result if result.is_finite() else None

    def _sum_expansion(self, block: arb, low: int, high: int, sign: int) -> arb:
        centre = (low + high) // 2
        at_centre = self._expand_summand(arb(centre), _ORDER, sign)
        coefficients = [at_centre[j] for j in range(_ORDER)]
        coefficients.append(self._expand_summand(block, _ORDER + 1, sign)[_ORDER])
        total = arb(0)
        end, start = fmpq(high - centre + 1), fmpq(low - centre)
        for coefficient, power_sum in zip(coefficients, _POWER_SUMS, strict=True):
            total += coefficient * (power_sum(end) - power_sum(start))
        return total

    def _expand_summand(self, at: arb, length: int, sign: int) -> arb_series:
        series = self.expander.expand_term(self.term, at, length)
        return series if self.is_sum else _take_log(series * sign)


def _get_strict_sign(x: arb_series) -> int:
    if not (sign := get_known_sign(x[0])):
        raise NotSmoothError
    return sign


def _divide_series(numerator: arb_series, denominator: arb_series) -> arb_series:
    _get_strict_sign(denominator)
    return numerator * denominator.inv()


def _take_log(x: arb_series) -> arb_series:
    if _get_strict_sign(x) < 0:
        raise NotSmoothError
    return x.log()


def _take_log_factorial(n: arb_series) -> arb_series:
    if not n[0] >= 0:
        raise NotSmoothError
    return (n + 1).lgamma()
