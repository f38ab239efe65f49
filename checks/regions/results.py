"""The result of `explore`, and its JSON, which every view renders."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from checks.regions.notation import format_range
from checks.support.serialization import Json, format_enclosure, format_rational
from proofs.language.printer import format_expr
from proofs.regions.evidence import Evidence, assign_evidence_ids
from proofs.regions.line.intervals import Interval
from proofs.regions.query import Axis, RegionQuery
from proofs.regions.regions import End, Region, make_ends

_REGION_FLAGS = ("undefined", "vacuous", "may_be_vacuous")


class Row(NamedTuple):
    interval: Interval | None  # of the second variable
    regions: tuple[Region, ...]
    lemmas: tuple[Evidence, ...]
    stop_reason: str

    @property
    def is_decided(self) -> bool:
        return all(region.verdict != "unknown" for region in self.regions)


@dataclass(frozen=True)
class Best:
    """The only boundary between `holds` and `fails`, where no region is unknown."""

    side: str  # largest or smallest
    value: End
    stated: Fraction | None  # the claim's own value, if it has just one

    @property
    def ratio(self) -> Fraction | None:
        exact = self.value.lower == self.value.upper
        return Fraction(self.value.lower) / self.stated if exact and self.stated else None


@dataclass(frozen=True, repr=False)
class RegionResult:
    query: RegionQuery
    rows: tuple[Row, ...]
    saved: bool = False

    @property
    def regions(self) -> tuple[Region, ...]:
        """In order; with two variables, row after row."""
        return tuple(region for row in self.rows for region in row.regions)

    @property
    def ok(self) -> bool:
        """Whether all is decided. A region that fails is a finding."""
        return all(row.is_decided for row in self.rows)

    @property
    def best(self) -> Best | None:
        """The best constant, where the claim gives the explored variable a single value."""
        match self.query.axes:
            case [Axis(stated=[stated])] if stated.is_singleton:
                changes = [(a, b) for a, b in pairwise(self.regions) if a.verdict != b.verdict]
                match changes:
                    case [(Region(verdict="holds", vacuous=False) as last, _)] if self.ok:
                        return Best("largest", last.stop, stated.low.rational)
                    case [(_, Region(verdict="holds", vacuous=False) as first)] if self.ok:
                        return Best("smallest", first.start, stated.low.rational)
        return None

    def iter_evidence(self) -> Iterator[Evidence]:
        """Every claim that the map rests on, each after the lemmas that it uses."""
        yield from {x.claim.id: x for row in self.rows for x in row.lemmas}.values()
        for number, region in enumerate(self.regions, 1):
            yield from _name_region_evidence(number, region)

    def to_json(self) -> Json:
        query, numbers = self.query, iter(range(1, len(self.regions) + 1))
        rows = [
            {
                **(_interval_to_json(row.interval, query.axes[1].name) if row.interval else {}),
                "regions": [self._region_to_json(next(numbers), x, row) for x in row.regions],
                **({"note": row.stop_reason} if row.stop_reason and not row.is_decided else {}),
            }
            for row in self.rows
        ]
        return {
            "claim": query.claim.id,
            "show": query.claim.show_text,
            **({"assume": query.edited_assumption} if query.edited_assumption else {}),
            "over": [_axis_to_json(axis) for axis in query.axes],
            "set": self._fixed_values,
            "waived": list(query.waived),
            **(rows[0] if len(query.axes) == 1 else {"rows": rows}),
            "best": self.best and _best_to_json(self.best),
            "ok": self.ok,
        }

    @property
    def _fixed_values(self) -> dict[str, str]:
        return {name: format_expr(value) for name, value in self.query.fixed.items()}

    def _region_to_json(self, number: int, region: Region, row: Row) -> Json:
        name = self.query.axes[0].name
        entry = _ends_to_json(region.start, region.stop, name) | {"verdict": region.verdict}
        if region.witness is not None:
            row_value = {
                x.name: str(row.interval.low.approximation)
                for x in self.query.axes[1:]
                if row.interval
            }
            entry["witness"] = {**row_value, **region.witness, **self._fixed_values}
        entry |= {flag: True for flag in _REGION_FLAGS if getattr(region, flag)}
        entry["certificates"] = sum(x.certificate is not None for x in region.evidence)
        if self.saved:
            entry["claims"] = [x.claim.id for x in _name_region_evidence(number, region)]
        return entry


def _name_region_evidence(number: int, region: Region) -> tuple[Evidence, ...]:
    return assign_evidence_ids(region.evidence, f"region-{number}-{region.verdict}")


def _end_to_json(end: End) -> Json:
    known = {"polynomial": end.polynomial, "exact": end.exact, "between": end.between}
    given = {key: value for key, value in known.items() if value}
    return format_enclosure(end.lower, end.upper) | given | {"closed": end.closed}


def _ends_to_json(start: End, stop: End, name: str) -> Json:
    low, high = _end_to_json(start), _end_to_json(stop)
    return {"from": low, "to": high, "range": format_range(low, high, name)}


def _interval_to_json(interval: Interval, name: str) -> Json:
    return _ends_to_json(*make_ends(interval, name), name)


def _axis_to_json(axis: Axis) -> Json:
    stated = [_interval_to_json(interval, axis.name) for interval in axis.stated]
    entry = {"name": axis.name, "integer": axis.interval.is_integer}
    return entry | _interval_to_json(axis.interval, axis.name) | {"stated": stated}


def _best_to_json(best: Best) -> Json:
    stated, ratio = (None if x is None else format_rational(x) for x in (best.stated, best.ratio))
    return {"side": best.side, "value": _end_to_json(best.value), "stated": stated, "ratio": ratio}
