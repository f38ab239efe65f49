"""The result: regions in order, each with its verdict and its evidence."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import inf
from typing import NamedTuple

from proofs.language.printer import format_expr
from proofs.regions.evidence import Evidence
from proofs.regions.line.intervals import Interval
from proofs.regions.line.points import Point, polynomial_to_expr

# An undecided gap between `holds` and `fails` is the enclosure of their boundary only if its
# absolute width and its relative width are both at most this.
RESOLUTION = Fraction(1, 10**6)


@dataclass(frozen=True)
class End:
    """One end of a region. It lies in [lower, upper]."""

    lower: Fraction | float
    upper: Fraction | float
    closed: bool  # whether the region has it; False if it is only enclosed
    polynomial: str | None = None  # minimal, if it is algebraic
    exact: str | None = None  # in the claim language, if it has a closed form
    between: tuple[str, str] | None = None  # if it is only enclosed: where the evidence stops

    @staticmethod
    def from_point(point: Point, closed: bool, name: str) -> End:
        if point.infinite:
            return End(point.infinite * inf, point.infinite * inf, False)
        polynomial = (
            format_expr(polynomial_to_expr(point.polynomial, name)) if point.polynomial else None
        )
        exact = None if point.expr is None else format_expr(point.expr)
        return End(*point.get_enclosure(), closed, polynomial, exact)

    def __float__(self) -> float:
        return float(self.lower)


@dataclass(frozen=True)
class Segment:
    """An interval with one verdict, before adjacent ones are merged."""

    interval: Interval
    verdict: str  # holds, fails or unknown
    evidence: tuple[Evidence, ...] = ()
    witness: Mapping[str, str] | None = None  # confirmed; an `unknown` segment may have one too
    undefined: bool = False  # `show` is not false but undefined
    may_be_vacuous: bool = False  # it holds, but some of its points may not be admissible

    @property
    def is_vacuous(self) -> bool:
        """Whether it holds because none of its points is admissible."""
        verdicts = {x.claim.expect for x in self.evidence}
        return self.verdict == "holds" and verdicts == {"vacuous"}

    @property
    def merge_key(self) -> tuple[str, bool, bool]:
        return self.verdict, self.undefined, self.is_vacuous


@dataclass(frozen=True)
class Region:
    start: End
    stop: End
    verdict: str
    interval: Interval = field(repr=False)  # what the evidence covers
    evidence: tuple[Evidence, ...] = field(default=(), repr=False)
    witness: Mapping[str, str] | None = None
    undefined: bool = False
    vacuous: bool = False
    may_be_vacuous: bool = False


class RegionMap(NamedTuple):
    regions: tuple[Region, ...]
    lemmas: tuple[Evidence, ...]  # those that the proofs may use
    stop_reason: str


def make_ends(interval: Interval, name: str) -> tuple[End, End]:
    return End.from_point(interval.low, interval.has_low, name), End.from_point(
        interval.high, interval.has_high, name
    )


def choose_shortest_witness(witnesses: Iterable[Mapping[str, str]]) -> dict[str, str] | None:
    """The shortest to write, among those that give the most variables."""
    return min(
        map(dict, witnesses), key=lambda x: (-len(x), len("".join(x.values()))), default=None
    )


def assemble_regions(
    name: str, domain: Interval, segments: Iterable[Segment]
) -> tuple[Region, ...]:
    """Merge adjacent `segments` into regions. The rest of `domain` is unknown."""
    all_segments = list(segments)
    all_segments += [
        Segment(gap, "unknown")
        for gap in domain.subtract(segment.interval for segment in all_segments)
    ]
    merged: list[Segment] = []
    for segment in sorted(all_segments, key=lambda segment: segment.interval):
        last = merged[-1] if merged else None
        if last and last.merge_key == segment.merge_key:
            interval = last.interval._replace(stop=segment.interval.stop)
            witness = choose_shortest_witness(
                x for x in (last.witness, segment.witness) if x is not None
            )
            evidence = last.evidence + segment.evidence
            may_be_vacuous = last.may_be_vacuous or segment.may_be_vacuous
            merged[-1] = Segment(
                interval, last.verdict, evidence, witness, last.undefined, may_be_vacuous
            )
        else:
            merged.append(segment)
    regions = [_make_region(name, segment) for segment in merged]
    for i in reversed(range(1, len(regions) - 1)):
        if not _is_boundary(gap := regions[i]):
            continue
        before, after = regions[i - 1], regions[i + 1]
        if {before.verdict, after.verdict} == {"holds", "fails"}:
            between = gap.start.exact, gap.stop.exact
            exact_ends = (between[0], between[1]) if between[0] and between[1] else None
            end = End(gap.start.lower, gap.stop.upper, False, between=exact_ends)
            regions[i - 1 : i + 2] = [replace(before, stop=end), replace(after, start=end)]
    return tuple(regions)


def _make_region(name: str, segment: Segment) -> Region:
    return Region(
        *make_ends(segment.interval, name),
        segment.verdict,
        segment.interval,
        segment.evidence,
        segment.witness,
        segment.undefined,
        segment.is_vacuous,
        segment.may_be_vacuous,
    )


def _is_boundary(gap: Region) -> bool:
    if gap.verdict != "unknown" or gap.interval.is_integer or gap.interval.is_singleton:
        return False
    low, high = gap.interval.low.approximation, gap.interval.high.approximation
    return high - low <= RESOLUTION * min(abs(low), abs(high), Fraction(1))
