"""Boundaries that no witness attains, such as 1/e for (1 - 1/n)^(n-1).

One variable of a witness is scaled to an extreme. The limit is recognised from the end of that
witness's cover, and a witness that diverges near the limit may cover the interval up to it.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import islice, product
from math import ceil, floor
from typing import NamedTuple

from proofs.checker.limits import evaluate_small_rational
from proofs.checker.syntax import Expr, Node, substitute
from proofs.language.printer import format_expr
from proofs.numeric.evaluate import classify_point
from proofs.numeric.evaluator import make_difference
from proofs.numeric.numbers import find_simplest_fraction, round_outward
from proofs.regions.evidence import Witness
from proofs.regions.line.algebra import iter_recognized_points
from proofs.regions.line.intervals import Cut, Interval
from proofs.regions.line.points import Point, fraction_to_expr
from proofs.regions.line.solve import MAX_STEPS, count_bracket_digits
from proofs.regions.regions import RESOLUTION
from proofs.regions.witnesses.covers import Cover, CoverSet
from proofs.regions.witnesses.curves import iter_lines

_SCALE_FACTORS = (10, 10**3, 10**10)
_MAX_END_LENGTH, _MAX_LIMIT_LENGTH = 30, 12


class Approach(NamedTuple):
    curves: list[Cover]  # each extends to the limit
    extremes: list[Cover]  # each ends closer to the limit than the previous one


class _Trajectory(NamedTuple):
    """The path of one witness variable from `value` to `target`, or to infinity if None."""

    line: Witness
    free_variable: str
    value: Fraction
    target: Fraction | None

    def instantiate_witness(self, value: Expr) -> Witness:
        return {name: substitute(x, {self.free_variable: value}) for name, x in self.line.items()}

    def scale_witness(self, factor: int) -> Witness:
        """The witness `factor` times further along the path. An integer keeps its parity."""
        if self.target is None:
            return self.instantiate_witness(
                fraction_to_expr((self.value or 1) * Fraction(factor) + self.value % 2)
            )
        return self.instantiate_witness(
            fraction_to_expr(self.target + (self.value - self.target) / factor)
        )

    def iter_growing_witnesses(self, distance: Expr) -> Iterator[Witness]:
        side = 1 if self.value >= (self.target or 0) else -1
        for keep_parity, power, scale in product((False, True), (1, 2), (10, 1000)):
            small = distance if power == 1 else Node("^", (distance, Fraction(power)))
            size = fraction_to_expr(Fraction(side * scale))
            if self.target is None:
                large = Node("ceil", (Node("/", (size, small)),))
                same_parity = Node("+", (Node("*", (Fraction(2), large)), self.value % 2))
                yield self.instantiate_witness(same_parity if keep_parity else large)
            elif not keep_parity:
                yield self.instantiate_witness(
                    Node("+", (fraction_to_expr(self.target), Node("/", (small, size))))
                )


def iter_approaches(covers: CoverSet, interval: Interval, point: Witness) -> Iterator[Approach]:
    """An approach for each frontier point in `interval`."""
    for position in covers.list_frontier_points(interval):
        remainder = [
            part for part in interval.subtract(covers.intervals) if part.contains(position)
        ]
        approaches = (
            _find_approach(covers, x, position, y)
            for x in remainder
            for y in _iter_trajectories(covers, point)
        )
        yield from islice(filter(None, approaches), 1)


def _iter_trajectories(covers: CoverSet, point: Witness) -> Iterator[_Trajectory]:
    claim = covers.claim
    others = [name for name in claim.variables if name != covers.name]
    for free_variable in others:
        if (value := evaluate_small_rational(point[free_variable])) is None:
            continue
        close = find_simplest_fraction(value - abs(value) / 8, value + abs(value) / 8)
        finite = Fraction(0), Fraction(floor(value)), Fraction(ceil(value)), close
        targets = [
            None,
            *dict.fromkeys(x for x in finite if x != value and free_variable in claim.reals),
        ]
        for line, target in product(iter_lines(claim, point, others, free_variable), targets):
            yield _Trajectory(line, free_variable, value, target)


def _find_approach(
    covers: CoverSet, remainder: Interval, position: Fraction, trajectory: _Trajectory
) -> Approach | None:
    """Use the smallest scale factor whose cover ends near a known constant, or else the largest."""
    extremes: list[Cover] = []
    for witness in map(trajectory.scale_witness, _SCALE_FACTORS):
        if not covers.is_counterexample(covers.instantiate_witness(witness, position)):
            break
        cover = next(
            (
                x
                for x in covers.compute_covers(witness, remainder, position)
                if x.interval.contains(position)
            ),
            None,
        )
        if cover is None or (reached := _round_long_ends(cover.interval, remainder)).is_empty:
            break
        uncovered = [(x, x.start == reached.stop) for x in remainder.subtract([reached])]
        root_brackets = [x for part in uncovered for x in _iter_brackets(_recognize_limit, *part)]
        curves = [
            x
            for bracket in root_brackets
            for x in _list_limit_curves(covers, trajectory, reached, bracket)
        ]
        has_limit = bool(root_brackets or not uncovered)
        root_brackets = root_brackets or [
            x for part in uncovered for x in _iter_brackets(_round_step, *part)
        ]
        extremes.append(
            Cover(reached, witness, cover.undefined, len(extremes) + 1, tuple(root_brackets))
        )
        if has_limit:
            return Approach(curves, extremes)
    return Approach([], extremes) if extremes else None


def _round_enclosure(low: Fraction, high: Fraction) -> tuple[Fraction, Fraction]:
    return round_outward(low, high, count_bracket_digits(high))


def _is_too_long(end: Point) -> bool:
    text = str(end.polynomial) if end.form is None else format_expr(end.form)
    return len(text) > _MAX_END_LENGTH * max(1, len(end.polynomial) / 4)


def _round_long_ends(interval: Interval, remainder: Interval) -> Interval:
    """With a decimal for each new end that is too long to write."""
    start, stop, _ = interval
    if start != remainder.start and _is_too_long(interval.low):
        start = Cut(Point.from_rational(_round_enclosure(*interval.low.get_enclosure())[1]), True)
    if stop != remainder.stop and _is_too_long(interval.high):
        stop = Cut(Point.from_rational(_round_enclosure(*interval.high.get_enclosure())[0]), False)
    return Interval(start, stop).match_integrality(interval)


def _iter_brackets(
    find_limit: Callable[[Fraction, Fraction], Point | None], part: Interval, is_upward: bool
) -> Iterator[Interval]:
    """The interval of `part` from the cover's end to the nearby point that `find_limit` returns."""
    end = (part.low if is_upward else part.high).approximation
    step = max(abs(end), Fraction(1)) * RESOLUTION / 100
    if not part.is_integer and (limit := find_limit(end, step if is_upward else -step)):
        cuts = (part.start, Cut(limit, False)) if is_upward else (Cut(limit, True), part.stop)
        if not (bracket := Interval(*cuts).intersect(part)).is_empty and not bracket.is_singleton:
            yield bracket


def _recognize_limit(end: Fraction, step: Fraction) -> Point | None:
    """Only about eight digits are known, which a long closed form can match by chance."""
    points = iter_recognized_points(end - abs(step), end + abs(step))
    simple = (x for x in points if x.form is None or len(format_expr(x.form)) <= _MAX_LIMIT_LENGTH)
    return next(simple, None)


def _round_step(end: Fraction, step: Fraction) -> Point:
    return Point.from_rational(_round_enclosure(end + step, end + step)[0])


def _list_limit_curves(
    covers: CoverSet, trajectory: _Trajectory, reached: Interval, bracket: Interval
) -> list[Cover]:
    """The simplest diverging witness that is a counterexample at samples up to the limit."""
    is_upward = bracket.start == reached.stop
    limit = (bracket.high if is_upward else bracket.low).expr
    if limit is None:
        return []
    interval = Interval(min(reached.start, bracket.start), max(reached.stop, bracket.stop))
    distance = (
        make_difference(limit, covers.name) if is_upward else make_difference(covers.name, limit)
    )
    positions = interval.sample_points(4, (3, 9, 14, 20))
    for witness in trajectory.iter_growing_witnesses(distance):
        verdicts = (
            classify_point(covers.claim, covers.instantiate_witness(witness, x), MAX_STEPS)
            for x in positions
        )
        if all(verdict in ("refuted", "undecided") for verdict in verdicts):
            return [Cover(interval, witness)]
    return []
