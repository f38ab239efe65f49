"""One band of a map in two variables, where the second is real or has too many values to list.

Slices across the band suggest rectangles, and each rectangle is then certified as a whole.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce

from proofs.numeric.numbers import find_simplest_fraction
from proofs.regions.admissibility import split_vacuous_parts
from proofs.regions.evidence import RETRY_EFFORT, RegionProver, extract_evidence
from proofs.regions.line.intervals import Cut, Interval
from proofs.regions.line.points import Point, fraction_to_expr
from proofs.regions.query import RegionQuery
from proofs.regions.regions import RegionMap, Segment, assemble_regions
from proofs.regions.witnesses.covers import Cover, CoverSet

_MAX_WITNESSES = 6  # for one slice
_MARGINS = (Fraction(1, 400), Fraction(1, 25))  # ratios of the range's width, tried in order


def split_into_bands(interval: Interval, count: int) -> list[Interval]:
    """Split a bounded `interval` into `count` bands of about equal width."""
    low, width = (
        interval.low.approximation,
        interval.stop.point.approximation - interval.low.approximation,
    )
    tolerance = width / count / 1000
    cut_positions = (low + width * k / count for k in range(1, count))
    inner_cuts = [
        _make_simple_cut(x - tolerance, x + tolerance, is_after=False) for x in cut_positions
    ]
    return [
        Interval(*ends).match_integrality(interval)
        for ends in zip([interval.start, *inner_cuts], [*inner_cuts, interval.stop], strict=True)
    ]


def map_band(query: RegionQuery, band: Interval, seconds: float | None = None) -> RegionMap:
    """Regions along the first axis, each certified for the entire `band` of the second."""
    prover = RegionProver(query, seconds)
    segments = _map_rectangles(query, band, prover)
    stop_reason = prover.stop_reason
    segments = split_vacuous_parts(
        query, segments, lambda x: _map_rectangles(x, band, prover.fork_for_admissibility(x.claim))
    )
    regions = assemble_regions(query.axes[0].name, query.axes[0].interval, segments)
    return RegionMap(regions, tuple(prover.lemmas.values()), stop_reason)


def _map_rectangles(query: RegionQuery, band: Interval, prover: RegionProver) -> list[Segment]:
    (name, domain), band_variable = (query.axes[0].name, query.axes[0].interval), query.axes[1].name
    probes = band.sample_points(1, [6])
    positions = list(dict.fromkeys((band.get_simple_point().approximation, probes[0], probes[-1])))
    slices = [
        _collect_covers(query.fix_axis(band_variable, fraction_to_expr(position)))
        for position in positions
    ]
    segments: list[Segment] = []
    for interval in domain.subtract(interval for covers in slices for interval in covers.intervals):
        for part in _iter_inset_intervals(interval, domain):
            if evidence := extract_evidence(
                *prover.decide_holds({name: part, band_variable: band}, RETRY_EFFORT)
            ):
                segments.append(Segment(part, "holds", (evidence,)))
                break
    shared = CoverSet(slices[0].claim, name, domain)
    shared.covers = [
        x
        for cover_set in slices
        for slice_cover in cover_set.covers
        for x in _intersect_covers(slice_cover, slices)
    ]
    for interval, cover in shared.iter_minimal_cover([]):
        outer = next(
            covered
            for covered in shared.intervals
            if covered.start <= interval.start < covered.stop
        )
        for part in (
            x
            for x in map(interval.intersect, _iter_inset_intervals(outer, domain))
            if not x.is_empty
        ):
            box = {name: part, band_variable: band}
            if proofs := prover.certify_failure(box, cover.witness, cover.undefined, RETRY_EFFORT):
                witness = shared.format_witness(part, cover) | {band_variable: str(positions[0])}
                segments.append(Segment(part, "fails", tuple(proofs), witness, cover.undefined))
                break
    return segments


def _collect_covers(query: RegionQuery) -> CoverSet:
    domain = query.axes[0].interval
    covers = CoverSet(query.claim, query.axes[0].name, domain)
    for _ in range(_MAX_WITNESSES):
        points = (
            covers.find_counterexample(interval)
            for interval in domain.subtract(covers.intervals + covers.root_brackets)
        )
        if (point := next(filter(None, points), None)) is None:
            break
        covers.add_counterexample(point)
    return covers


def _intersect_covers(cover: Cover, slices: list[CoverSet]) -> list[Cover]:
    """The parts of `cover` on which its witness is a counterexample in every slice."""

    def intersect_with_slice(intervals: list[Interval], covers: CoverSet) -> list[Interval]:
        slice_covers = (
            x for interval in intervals for x in covers.compute_covers(cover.witness, interval)
        )
        return [x.interval for x in slice_covers if x.undefined == cover.undefined]

    return [
        cover._replace(interval=interval)
        for interval in reduce(intersect_with_slice, slices, [cover.interval])
    ]


def _iter_inset_intervals(interval: Interval, domain: Interval) -> Iterator[Interval]:
    """`interval` with a margin removed at each end that is not an end of `domain`."""
    low, high = interval.low.approximation, interval.high.approximation
    for ratio in _MARGINS:
        margin = ratio * (domain.high.approximation - domain.low.approximation)
        start, stop, _ = interval
        if start != domain.start:
            start = _make_simple_cut(low + margin / 2, low + margin, is_after=False)
        if stop != domain.stop:
            stop = _make_simple_cut(high - margin, high - margin / 2, is_after=True)
        if not (inset := Interval(start, stop).match_integrality(interval)).is_empty:
            yield inset
        if inset == interval:
            return


def _make_simple_cut(low: Fraction, high: Fraction, is_after: bool) -> Cut:
    return Cut(Point.from_rational(find_simplest_fraction(low, high)), is_after)
