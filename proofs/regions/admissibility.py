"""Finds the parts of a `holds` region in which the assumptions have no solution.

A point is admissible exactly if the claim with `show` replaced by a false condition fails there.
So the map of that claim classifies the parts: where it holds, it has a certificate of vacuity.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from proofs.checker.syntax import Node, get_free_names
from proofs.regions.line.intervals import Interval, merge_intervals
from proofs.regions.query import FALSE, RegionQuery
from proofs.regions.regions import Segment

# Past this count, as for the odd n under n == 2*k, the parts are not listed.
MAX_VACUOUS_PARTS = 12


def split_vacuous_parts(
    query: RegionQuery,
    segments: list[Segment],
    map_segments: Callable[[RegionQuery], list[Segment]],
) -> list[Segment]:
    """Split the `holds` segments by admissibility. `map_segments` maps the first axis."""
    assumed_names = get_free_names(Node("and", query.claim.assume))
    if not any(axis.name in assumed_names for axis in query.axes):
        return segments  # a proved claim has an admissible point, and it fits the entire range
    holding = [x for x in segments if x.verdict == "holds" and not x.is_vacuous]
    result = [x for x in segments if x.verdict != "holds" or x.is_vacuous]
    for interval in merge_intervals(x.interval for x in holding):
        members = [x for x in holding if not x.interval.intersect(interval).is_empty]
        if interval.is_singleton and len(query.axes) == 1:
            result += members
            continue
        parts = map_segments(_make_admissibility_query(query, interval))
        result += (x for segment in members for x in _split_segment(segment, parts))
    return result


def _make_admissibility_query(query: RegionQuery, interval: Interval) -> RegionQuery:
    axes = (replace(query.axes[0], interval=interval, stated=()), *query.axes[1:])
    return replace(query, claim=replace(query.claim, show=FALSE, uses=()), axes=axes)


def _split_segment(segment: Segment, parts: list[Segment]) -> Iterator[Segment]:
    vacuous = [x for x in parts if x.is_vacuous]
    if len(merge_intervals(x.interval for x in vacuous)) > MAX_VACUOUS_PARTS:
        vacuous = []
    admissible = [x.interval for x in parts if x.verdict == "fails"]
    yield from _clip_segments(vacuous, segment.interval)
    for interval in segment.interval.subtract(x.interval for x in vacuous):
        is_undecided = bool(interval.subtract(admissible))
        yield replace(segment, interval=interval, may_be_vacuous=is_undecided)


def _clip_segments(segments: Iterable[Segment], interval: Interval) -> Iterator[Segment]:
    clipped = (replace(x, interval=x.interval.intersect(interval)) for x in segments)
    return (x for x in clipped if not x.interval.is_empty)
