"""Covers: a witness with an interval on which it is expected to be a counterexample."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError
from proofs.checker.syntax import Expr, Node, substitute
from proofs.language.points import is_sequence
from proofs.language.printer import format_expr
from proofs.numeric.evaluate import classify_point, evaluate_rational
from proofs.numeric.evaluator import make_difference
from proofs.regions.evidence import Witness
from proofs.regions.line.algebra import expr_to_point
from proofs.regions.line.intervals import Interval, merge_intervals
from proofs.regions.line.points import Point, fraction_to_expr
from proofs.regions.line.solve import MAX_STEPS, solve_failure_set
from proofs.regions.regions import choose_shortest_witness
from proofs.regions.witnesses.curves import iter_curves
from proofs.regions.witnesses.search import search_interval, search_position

_FAILURES = ("refuted", "undefined")
_MAX_CURVES, _MAX_RANKED, _MAX_SOLVED = 400, 16, 6
_SCALES = (1, 2, 4, 7, 10)


class Cover(NamedTuple):
    interval: Interval
    witness: Witness
    undefined: bool = False
    scale_rank: int = 0  # witnesses of lower rank are smaller, and easier to read and to prove
    root_brackets: tuple[Interval, ...] = ()  # each encloses an end that has no exact form


class CoverSet:
    def __init__(self, claim: Claim, name: str, domain: Interval):
        self.claim, self.name, self.domain = claim, name, domain
        self.covers: list[Cover] = []
        self.is_univariate = len(claim.variables) == 1 and not claim.sequences
        if self.is_univariate:
            self.covers += self.compute_covers({}, domain)

    @property
    def intervals(self) -> list[Interval]:
        return merge_intervals(cover.interval for cover in self.covers)

    @property
    def root_brackets(self) -> list[Interval]:
        """The root brackets that no cover intersects."""
        intervals = self.intervals
        return [
            x for cover in self.covers for x in cover.root_brackets if x.subtract(intervals) == [x]
        ]

    def find_counterexample(self, interval: Interval) -> Witness | None:
        """A confirmed counterexample in `interval`."""
        return (
            None
            if self.is_univariate
            else next(filter(None, self._iter_search_results(interval)), None)
        )

    def _iter_search_results(self, interval: Interval) -> Iterator[Witness | None]:
        yield search_interval(self.claim, self.name, interval)
        for cover in self.covers:
            for position in _iter_adjacent_points(interval, [cover.interval], 9):
                last = self.instantiate_witness(cover.witness, fraction_to_expr(position))
                extrapolated = (
                    _extrapolate_witness(self.instantiate_witness(x.witness, position), last)
                    for x in self.covers[-8:]
                )
                yield from filter(self.is_counterexample, extrapolated)
                yield search_position(self.claim, self.name, position, last)
        if not self.covers:
            yield from (
                search_position(self.claim, self.name, x, {})
                for x in interval.sample_points(3, [1])
            )

    def list_frontier_points(self, interval: Interval) -> list[Fraction]:
        """Uncovered points of `interval` that are adjacent to a cover."""
        ends = [cover.interval for cover in self.covers]
        return [
            x
            for part in interval.subtract(self.intervals)
            for x in _iter_adjacent_points(part, ends, 25)
        ]

    def is_counterexample(self, point: Witness) -> bool:
        return classify_point(self.claim, point, MAX_STEPS) in _FAILURES

    def add_counterexample(self, point: Witness) -> None:
        """Add the covers of a confirmed counterexample, with its other variables held fixed."""
        witness = {name: value for name, value in point.items() if name != self.name}
        with suppress(ArithmeticError):
            position = expr_to_point(point[self.name])
            self.covers += self.compute_covers(witness, self.domain, position.approximation)
            singleton = Interval.closed(position, position).match_integrality(self.domain)
            if singleton.subtract(self.intervals):
                self.covers.append(
                    Cover(singleton, witness, classify_point(self.claim, point) == "undefined")
                )

    def compute_covers(self, witness: Witness, interval: Interval, *seeds: Fraction) -> list[Cover]:
        assume, show = (
            substitute(x, witness) for x in (Node("and", self.claim.assume), self.claim.show)
        )
        try:
            failure_set = solve_failure_set(assume, show, self.name, interval, seeds)
        except CertificateError, ArithmeticError:
            return []
        return [
            Cover(
                part,
                witness,
                undefined,
                0,
                tuple(filter(part.is_adjacent, failure_set.root_brackets)),
            )
            for undefined, parts in ((False, failure_set.refuted), (True, failure_set.undefined))
            for part in parts
        ]

    def add_curve(self, curve: Cover) -> None:
        """Add a parametric witness. Its value next to a root bracket may give an exact boundary."""
        self.covers.append(curve)
        for position in _iter_adjacent_points(curve.interval, list(curve.root_brackets), 25):
            if point := self.find_point(
                Interval.closed(Point.from_rational(position), Point.from_rational(position)), curve
            ):
                self.add_counterexample(point)

    def iter_curves(self, interval: Interval, point: Witness) -> Iterator[Cover]:
        """Covers by parametric witnesses that extend the frontier, the widest first."""
        remainder, frontier = interval.subtract(self.intervals), self.list_frontier_points(interval)
        probes = [x for part in remainder for x in part.sample_points(8, _SCALES)]

        def extends_frontier(curve: Witness) -> bool:
            return any(self.is_counterexample(self.instantiate_witness(curve, x)) for x in frontier)

        candidates = iter_curves(
            self.claim, self.name, point, [x.witness for x in self.covers[::-1][:4]]
        )
        promising = islice(filter(extends_frontier, islice(candidates, _MAX_CURVES)), _MAX_RANKED)
        ranked = sorted(
            promising,
            key=lambda x: (
                -sum(self.is_counterexample(self.instantiate_witness(x, y)) for y in probes)
            ),
        )
        return (
            cover
            for curve in ranked[:_MAX_SOLVED]
            for part in remainder
            if any(map(part.contains, frontier))
            for cover in self.compute_covers(curve, part, *frontier)
            if any(map(cover.interval.contains, frontier)) and not cover.undefined
        )

    def iter_minimal_cover(self, done: list[Interval]) -> Iterator[tuple[Interval, Cover]]:
        """Disjoint intervals, each in one cover, whose union is the covered set minus `done`."""
        for scale_rank in sorted({cover.scale_rank for cover in self.covers}):
            covers = [cover for cover in self.covers if cover.scale_rank == scale_rank]
            covered = merge_intervals(cover.interval for cover in covers)
            for interval in [part for merged in covered for part in merged.subtract(done)]:
                while not interval.is_empty:
                    containing = (
                        x for x in covers if x.interval.start <= interval.start < x.interval.stop
                    )
                    cover = max(containing, key=lambda x: min(x.interval.stop, interval.stop))
                    yield interval.intersect(cover.interval), cover
                    interval = interval._replace(start=cover.interval.stop)
            done = done + covered

    def instantiate_witness(self, witness: Witness, position: Expr) -> dict[str, Expr]:
        moved = {name: substitute(value, {self.name: position}) for name, value in witness.items()}
        return {self.name: position, **moved}

    def find_point(self, interval: Interval, cover: Cover) -> Witness | None:
        """A confirmed counterexample in `interval`, if one has a closed form."""
        position = interval.get_simple_point().expr
        if position is None or not self.is_counterexample(
            point := self.instantiate_witness(cover.witness, position)
        ):
            return None
        return {name: _simplify_value(value) for name, value in point.items()}

    def format_witness(self, interval: Interval, cover: Cover) -> dict[str, str]:
        """A short counterexample. A root with no closed form is left out of it."""
        points = [self.find_point(interval, cover) or cover.witness]
        position = interval.get_simple_point().rational
        others = (format_expr(x) for name, x in points[0].items() if name != self.name)
        if position is not None and not cover.undefined and max(map(len, others), default=0) > 1:
            other = search_position(self.claim, self.name, position, {})
            points += [other] if other and classify_point(self.claim, other) == "refuted" else []
        order = (self.name, *self.claim.variables, *self.claim.sequences)
        return (
            choose_shortest_witness(
                {name: format_expr(x[name]) for name in order if name in x} for x in points
            )
            or {}
        )

    def find_witness(self, interval: Interval) -> dict[str, str] | None:
        for cover in self.covers:
            if not (part := interval.intersect(cover.interval)).is_empty and self.find_point(
                part, cover
            ):
                return self.format_witness(part, cover)
        return None


def _iter_adjacent_points(
    interval: Interval, others: list[Interval], digits: int
) -> Iterator[Fraction]:
    """Points of `interval` within 10^-digits of each adjacent interval in `others`."""
    if not (probes := interval.sample_points(1, [digits])):
        return
    inner = [
        x
        for x in probes
        if interval.is_integer or x not in (interval.low.rational, interval.high.rational)
    ]
    if inner and any(other.stop == interval.start for other in others):
        yield inner[0]
    if inner and any(other.start == interval.stop for other in others):
        yield inner[-1]


def _extrapolate_witness(first: Witness, second: Witness) -> Witness:
    """The next in their arithmetic progression. A sequence stays as it is."""
    return {
        x: y if is_sequence(y) else _simplify_value(make_difference(Node("+", (y, y)), first[x]))
        for x, y in second.items()
    }


def _simplify_value(value: Expr) -> Expr:
    try:
        return fraction_to_expr(evaluate_rational(value))
    except ArithmeticError:
        return value
