"""Intervals with exact ends, and the conditions that state them in a claim."""

from collections.abc import Iterable
from fractions import Fraction
from math import ceil, floor, inf
from typing import NamedTuple

from flint import fmpz_poly

from proofs.checker.syntax import Expr, Node
from proofs.language.terms import join_operands
from proofs.numeric.numbers import to_fmpq
from proofs.regions.line.points import (
    Point,
    find_rational_between,
    find_real_roots,
    fraction_to_expr,
    polynomial_to_expr,
)


class Cut(NamedTuple):
    """The position immediately before a point, or immediately after it."""

    point: Point
    is_after: bool


class Interval(NamedTuple):
    """The numbers between two cuts. The integers a..b extend from before a to before b + 1,
    so that consecutive intervals share a cut.
    """

    start: Cut
    stop: Cut
    is_integer: bool = False

    @staticmethod
    def open(low: Point, high: Point) -> Interval:
        return Interval(Cut(low, True), Cut(high, False))

    @staticmethod
    def closed(low: Point, high: Point) -> Interval:
        return Interval(Cut(low, bool(low.infinite)), Cut(high, not high.infinite))

    def round_to_integers(self) -> Interval:
        def round_cut(cut: Cut) -> Cut:
            if cut.point.infinite:
                return cut
            below = cut.point.round_down()
            return Cut(
                Point.from_rational(
                    below + (cut.is_after or cut.point != Point.from_rational(below))
                ),
                False,
            )

        return Interval(round_cut(self.start), round_cut(self.stop), True)

    def match_integrality(self, other: Interval) -> Interval:
        return self.round_to_integers() if other.is_integer else self

    @property
    def low(self) -> Point:
        return self.start.point

    @property
    def high(self) -> Point:
        end = self.stop.point
        return (
            Point.from_rational(end.approximation - 1)
            if self.is_integer and not end.infinite
            else end
        )

    @property
    def has_low(self) -> bool:
        return not self.start.is_after

    @property
    def has_high(self) -> bool:
        return self.stop.is_after or (self.is_integer and not self.stop.point.infinite)

    @property
    def is_empty(self) -> bool:
        return self.stop <= self.start

    @property
    def is_singleton(self) -> bool:
        return self.low == self.high

    @property
    def is_bounded(self) -> bool:
        return not (self.low.infinite or self.high.infinite)

    @property
    def width(self) -> Fraction | float:
        return self.high.approximation - self.low.approximation if self.is_bounded else inf

    def split_integers(self) -> list[Interval]:
        """A singleton interval for each integer of a bounded interval."""
        points = map(
            Point.from_rational,
            range(int(self.low.approximation), int(self.high.approximation) + 1),
        )
        return [Interval.closed(point, point).round_to_integers() for point in points]

    def contains(self, number: Fraction) -> bool:
        return self.start <= Cut(Point.from_rational(number), False) < self.stop

    def is_adjacent(self, other: Interval) -> bool:
        return self.start == other.stop or self.stop == other.start

    def intersect(self, other: Interval) -> Interval:
        return Interval(max(self.start, other.start), min(self.stop, other.stop), self.is_integer)

    def subtract(self, others: Iterable[Interval]) -> list[Interval]:
        remainder, start = [], self.start
        for other in sorted(others):
            remainder.append(Interval(start, min(other.start, self.stop), self.is_integer))
            start = max(start, other.stop)
        return [
            interval
            for interval in (*remainder, Interval(start, self.stop, self.is_integer))
            if not interval.is_empty
        ]

    def get_simple_point(self) -> Point:
        """A simple member."""
        if self.is_singleton:
            return self.low
        if self.is_integer:
            ends = [end.approximation for end in (self.low, self.high) if not end.infinite]
            return Point.from_rational(0 if self.contains(Fraction(0)) else min(ends, key=abs))
        return Point.from_rational(find_rational_between(self.low, self.high))

    def sample_points(self, grid_size: int, scales: Iterable[int]) -> list[Fraction]:
        """Rational members: evenly spread, at 10^-scale from each end, and 10^scale far out."""
        if self.is_singleton:
            return [] if self.low.rational is None else [self.low.rational]
        centre = self.get_simple_point().approximation
        low = centre - grid_size if self.low.infinite else self.low.approximation
        high = centre + grid_size if self.high.infinite else self.high.approximation
        width = high - low
        points = {centre} | {
            _round_to_decimal(low + width * k / (grid_size + 1), width / grid_size / 8)
            for k in range(1, grid_size + 1)
        }
        for scale in scales:
            for end, inward in ((self.low, 1), (self.high, -1)):
                if end.infinite:
                    points.add(centre - inward * 10**scale)
                else:
                    step = min(width, max(Fraction(1), abs(end.approximation))) / 10**scale
                    points |= {_round_to_decimal(end.approximation + inward * step, step / 4)}
            points |= {Fraction(side * 10**scale) for side in (-1, 1)}
        if self.is_integer:
            points = {Fraction(floor(x)) for x in points} | {low, high}
        points |= {end.approximation for end in (self.low, self.high) if end.rational is not None}
        return sorted(x for x in points if self.contains(x))

    def to_conditions(self, name: str) -> list[Expr]:
        """Conditions on the variable `name` whose solution set is exactly this interval."""
        if self.is_singleton and self.low.expr is not None:
            return [Node("==", (name, self.low.expr))]
        ends = (self.low, self.has_low, self.high, ">"), (self.high, self.has_high, self.low, "<")
        conditions = [
            part
            for end in ends
            if not end[0].infinite
            for part in _make_bound_conditions(name, *end)
        ]
        return list(dict.fromkeys(conditions))


def merge_intervals(intervals: Iterable[Interval]) -> list[Interval]:
    merged: list[Interval] = []
    for interval in sorted(interval for interval in intervals if not interval.is_empty):
        if merged and interval.start <= merged[-1].stop:
            merged[-1] = merged[-1]._replace(stop=max(merged[-1].stop, interval.stop))
        else:
            merged.append(interval)
    return merged


def _round_to_decimal(number: Fraction, tolerance: Fraction) -> Fraction:
    """A short decimal within `tolerance` of the number."""
    scale = 10 ** len(str(ceil(1 / tolerance)))
    return Fraction(round(number * scale), scale)


def _make_bound_conditions(
    name: str, end: Point, closed: bool, other: Point, side: str
) -> list[Expr]:
    """Conditions that `name` is on `side` of `end`. An irrational root is given by the sign of its
    polynomial, within a rational isolating interval.
    """
    if end.rational is not None or end.form is not None:
        return [Node(side + "=" * closed, (name, end.expr or Fraction(0)))]
    polynomial, inward = fmpz_poly(list(end.polynomial)), 1 if side == ">" else -1
    below, above = find_isolating_interval(end)
    outside, inside = (below, above)[::inward]
    is_positive = polynomial(to_fmpq(inside)) > 0
    relation = "==" if other == end else (">" if is_positive else "<") + "=" * closed
    choices: list[Expr] = [Node(relation, (polynomial_to_expr(end.polynomial, name), Fraction(0)))]
    low, high = (end, other)[::inward]
    if any(root != end and low <= root <= high for root in find_real_roots(polynomial)):
        choices.insert(0, Node(side + "=", (name, fraction_to_expr(inside))))
    return [Node(side, (name, fraction_to_expr(outside))), join_operands("or", choices)]


def find_isolating_interval(root: Point) -> tuple[Fraction, Fraction]:
    """Short decimals on either side of an irrational root, with no other root of its polynomial."""
    others = [other for other in find_real_roots(fmpz_poly(list(root.polynomial))) if other != root]
    digits = 6
    while True:
        low, high = root.get_enclosure(2 * digits + 60)
        ends = (
            Fraction(floor(low * 10**digits), 10**digits),
            Fraction(ceil(high * 10**digits), 10**digits),
        )
        if not any(
            Point.from_rational(ends[0]) < other < Point.from_rational(ends[1]) for other in others
        ):
            return ends
        digits *= 2
