"""Integrals of continuous terms, enclosed by Taylor's theorem on adaptively split intervals."""

import heapq
from fractions import Fraction
from functools import partial
from itertools import count, pairwise
from math import inf
from typing import NamedTuple, override

from flint import arb, arb_series, fmpq_poly

from proofs.checker.syntax import INFINITY, Expr, Node, iter_subterms
from proofs.language.degree import MAX_DEGREE, get_degree
from proofs.numeric.context import EvaluationContext, make_difference
from proofs.numeric.infinite import enclose_limit
from proofs.numeric.numbers import (
    ZERO,
    Number,
    PrecisionError,
    UndefinedTermError,
    find_simplest_fraction,
    get_endpoints,
    get_known_sign,
    to_fmpq,
)
from proofs.numeric.series import get_log_width
from proofs.numeric.tails import integrate_tail
from proofs.numeric.taylor import TaylorExpander
from proofs.numeric.univariate import NotSmoothError

_ORDER = 16  # even, so that the remainder's weight is not negative
_MAX_SPLITS = 600
_STEPS_PER_INTERVAL, _STEPS_PER_SUBTERM = 60, 16


class _Endpoint(NamedTuple):
    expr: Expr
    value: Number


def evaluate_integral(context: EvaluationContext, node: Node) -> Number:
    integrator = _Integrator(context, node)
    low = _Endpoint(node.args[1], context.evaluate_term(node.args[1]))
    if node.args[2] != INFINITY:
        return integrator.integrate(
            low, _Endpoint(node.args[2], context.evaluate_term(node.args[2]))
        )

    def integrate_head(end: int) -> Number:
        return integrator.integrate(low, _make_endpoint(Fraction(end)))

    integrator.evaluate_at(node.args[3], low)
    first = int(get_endpoints(low.value)[1]) + 1
    return enclose_limit(context, node, first, integrate_head, integrate_tail)


def _make_endpoint(x: Fraction) -> _Endpoint:
    return _Endpoint(x, to_fmpq(x))


class _Integrator(TaylorExpander):
    def __init__(self, context: EvaluationContext, node: Node):
        super().__init__(context, str(node.args[0]), is_integer=False)
        self.node, self.term = node, node.args[3]
        self.cost = _STEPS_PER_INTERVAL + _STEPS_PER_SUBTERM * len(list(iter_subterms(self.term)))
        self._ends: tuple[_Endpoint, ...] = ()

    def evaluate_at(self, expr: Expr, x: _Endpoint) -> Number:
        with self.context.bind_name(self.variable, *x):
            try:
                return self.context.evaluate_term(expr)
            except UndefinedTermError:
                raise UndefinedTermError(self.node) from None

    def integrate(self, low: _Endpoint, high: _Endpoint) -> Number:
        for end in (low, high):
            self.evaluate_at(self.term, end)
        if (degree := get_degree(self.term, self.variable)) < MAX_DEGREE:
            return self._integrate_polynomial(low, high, degree)
        gap = make_difference(high.expr, low.expr)
        if not (sign := self.context.determine_sign(gap, high.value - low.value)):
            return ZERO
        return self._integrate_adaptively(*(low, high)[::sign]) * sign

    def _integrate_polynomial(self, low: _Endpoint, high: _Endpoint, degree: int) -> Number:
        """Integrate Newton's interpolating polynomial, which is exact."""
        step, values = (high.value - low.value) / (degree + 1), []
        for k in range(degree + 1):
            weights = Fraction(degree + 1 - k, degree + 1), Fraction(k, degree + 1)
            parts = (Node("*", pair) for pair in zip(weights, (low.expr, high.expr), strict=True))
            x = _Endpoint(Node("+", tuple(parts)), low.value + k * step)
            values.append(self.evaluate_at(self.term, x))
        total: Number = ZERO
        basis = fmpq_poly([1])
        for k in range(degree + 1):
            total += values[0] * basis.integral()(degree + 1)
            values = [b - a for a, b in pairwise(values)]
            basis *= fmpq_poly([-k, 1]) / (k + 1)
        return total * step

    def _integrate_adaptively(self, low: _Endpoint, high: _Endpoint) -> arb:
        """Split the interval with the widest enclosure, until that is narrow."""
        heap: list[tuple[float, int, _Endpoint, _Endpoint, arb | None]] = []
        serial_numbers, effort = count(), self.context.series_effort

        def push_interval(a: _Endpoint, b: _Endpoint) -> None:
            ball = self._enclose_interval(a, b)
            width = inf if ball is None else get_log_width(ball)
            heapq.heappush(heap, (-width, next(serial_numbers), a, b, ball))

        push_interval(low, high)
        magnitude = max(arb(x.value).abs_upper().max(arb(1)).log() for x in (low, high))
        for _ in range(min(effort + 4 * int(min(float(magnitude), _MAX_SPLITS)), _MAX_SPLITS)):
            _, _, a, b, ball = heap[0]
            if ball is not None:
                largest = max(x[4].abs_lower() for x in heap if x[4] is not None)
                if ball.rad() * 2 ** (3 * effort // 4) <= largest:
                    break
            if (middle := _choose_split(a.value, b.value)) is None:
                break
            if ball is None:
                self.evaluate_at(self.term, middle)
            heapq.heappop(heap)
            push_interval(a, middle)
            push_interval(middle, b)
        if heap[0][4] is None:
            raise PrecisionError("an integrand is not shown to be continuous")
        return sum((x[4] for x in heap if x[4] is not None), arb(0))

    def _enclose_interval(self, low: _Endpoint, high: _Endpoint) -> arb | None:
        self.context.charge_steps(self.cost)
        self._ends, a, b = (low, high), arb(low.value), arb(high.value)
        interval, centre = a.union(b), ((a + b) / 2).mid()
        try:
            total = self.expand_term(self.term, interval, 1)[0] * (b - a)
        except NotSmoothError:
            return None
        try:
            remainder = self.expand_term(self.term, interval, _ORDER + 1)[_ORDER]
            at_centre = self.expand_term(self.term, centre, _ORDER)
        except NotSmoothError:
            return total if total.is_finite() else None
        refined = arb(0)
        for k, coefficient in enumerate([*(at_centre[j] for j in range(_ORDER)), remainder], 1):
            refined += coefficient * ((b - centre) ** k - (a - centre) ** k) / k
        total = refined if refined.is_finite() and not refined.rad() > total.rad() else total
        return total if total.is_finite() else None

    @override
    def expand_power(self, base: Expr, exponent: Expr) -> arb_series:
        """A power such as sqrt(x) is continuous where its base is 0, which no ball shows."""
        try:
            return super().expand_power(base, exponent)
        except NotSmoothError:
            power = self.get_constant(exponent)
            if self.length > 1 or power is None or not power > 0:
                raise
        interval = self.at
        try:
            series = self.expand_term(base, interval, 2)
        finally:
            self.length = 1
        # A monotone base is not negative if it is not negative at both ends.
        if not get_known_sign(series[1]) or min(map(partial(self._get_sign, base), self._ends)) < 0:
            raise NotSmoothError
        return self.make_constant((series[0].abs_upper() ** power).union(arb(0)))

    def _get_sign(self, expr: Expr, x: _Endpoint) -> int:
        with self.context.bind_name(self.variable, *x):
            return self.context.determine_sign(expr, self.context.evaluate_term(expr))


def _choose_split(low: Number, high: Number) -> _Endpoint | None:
    """Return a simple rational near the middle; near the geometric mean if the scales differ."""
    a, b = get_endpoints(low)[1], get_endpoints(high)[0]
    if a >= b:
        return None
    if a < 0 < b:
        return _make_endpoint(Fraction(0))
    near, far = sorted((abs(a), abs(b)))
    bit_count = int(far / (near or min(far, Fraction(1)))).bit_length()
    if bit_count > 4:
        return _make_endpoint(far / 2 ** (bit_count // 2) * (1 if b > 0 else -1))
    return _make_endpoint(find_simplest_fraction((2 * a + b) / 3, (a + 2 * b) / 3))
