"""Axis coordinates, which the text strips and the figures share."""

from collections.abc import Iterable
from typing import NamedTuple

from checks.support.serialization import Json

_MAX_COORDINATE = 1e300


def get_rows(result: Json) -> list[Json]:
    """A map in one variable is its own only row."""
    return list(result.get("rows", [result]))


def is_single_value(row: Json) -> bool:
    """Whether it is not a band of many values of a second variable."""
    return bool(row.get("from") == row.get("to"))


class Window(NamedTuple):
    """The finite part of an axis that is drawn. An integer is one unit wide."""

    low: float
    high: float
    integer: bool

    @staticmethod
    def from_result(result: Json, index: int = 0) -> Window:
        axis = result["over"][index]
        regions = [] if index else [x for row in get_rows(result) for x in row["regions"]]
        low, high = float(axis["from"]["lower"]), float(axis["to"]["upper"])
        ends = _list_finite_ends([axis, *regions, *axis["stated"]])
        inside = [x for x in ends if low <= x <= high] or [0]
        first, last = min(inside), max(inside)
        padding = max((last - first) / 2 or abs(last) or 1, 8 * axis["integer"])
        half = axis["integer"] / 2
        low, high = (
            first - (padding if low < first else half),
            last + (padding if high > last else half),
        )
        # A range may be too narrow for floats to tell its ends apart.
        return Window(low, max(high, low + abs(low) * 1e-12 + 1e-300), axis["integer"])

    def clip_interval(self, interval: Json) -> tuple[float, float]:
        half = self.integer / 2
        low, high = float(interval["from"]["lower"]) - half, float(interval["to"]["upper"]) + half
        return min(max(low, self.low), self.high), max(min(high, self.high), self.low)

    def overlaps(self, interval: Json) -> bool:
        return (
            float(interval["from"]["lower"]) <= self.high
            and float(interval["to"]["upper"]) >= self.low
        )

    def to_ratio(self, x: float) -> float:
        return (x - self.low) / (self.high - self.low)


def _list_finite_ends(intervals: Iterable[Json]) -> list[float]:
    ends = (float(interval[side]["lower"]) for interval in intervals for side in ("from", "to"))
    return [x for x in ends if abs(x) < _MAX_COORDINATE]
