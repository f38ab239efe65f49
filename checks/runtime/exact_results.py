"""The results of `exact` for a model."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from checks.runtime.settings import setting_to_json
from checks.support.serialization import Json, format_enclosure, format_rational
from evolve.algorithms.instance import Instance
from evolve.markov import Enclosure
from proofs.checker.syntax import Expr


@dataclass(frozen=True, kw_only=True)
class HittingTime:
    """With an adversary, each figure is the worst."""

    states: int
    expected_generations: Enclosure
    reach_probability: Enclosure
    within: int | None
    within_probability: Enclosure | None
    at: int | None
    at_probability: Enclosure | None

    def to_json(self) -> Json:
        return {
            "states": self.states,
            "expected_generations": _to_json(self.expected_generations),
            "reach_probability": _to_json(self.reach_probability),
            "within": None if self.within is None else format_rational(self.within),
            "within_probability": _to_json(self.within_probability),
            "at": None if self.at is None else format_rational(self.at),
            "at_probability": _to_json(self.at_probability),
        }


@dataclass(frozen=True)
class ExactTimes(HittingTime):
    """The hitting time of a model at one setting."""

    instance: Instance
    start: Mapping[str, int]
    quantiles: Mapping[Fraction, Enclosure]
    files: tuple[Path, ...] = ()

    ok = True

    @property
    def setting(self) -> dict[str, Expr]:
        """The parameters, and the state variables that were set."""
        return {**self.instance.parameters, **{x: Fraction(k) for x, k in self.start.items()}}

    def to_json(self) -> Json:
        return {
            **setting_to_json(self.instance, self.start),
            "adversary": self.instance.has_adversary,
            **super().to_json(),
            "quantiles": {format_rational(q): _to_json(x) for q, x in self.quantiles.items()},
            "files": list(map(str, self.files)),
            "ok": self.ok,
        }


@dataclass(frozen=True)
class ExactTable:
    """A sequence with one row for each combination of the values of the `varied` names."""

    varied: tuple[str, ...]
    rows: tuple[ExactTimes, ...]
    files: tuple[Path, ...] = ()

    ok = True

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[ExactTimes]:
        return iter(self.rows)

    def __getitem__(self, index: int) -> ExactTimes:
        return self.rows[index]

    def to_json(self) -> Json:
        return {
            "model": self.rows[0].instance.model.name,
            "varied": list(self.varied),
            "rows": [row.to_json() for row in self.rows],
            "files": list(map(str, self.files)),
            "ok": self.ok,
        }


def _to_json(enclosure: Enclosure | None) -> Json | None:
    return None if enclosure is None else format_enclosure(enclosure.lower, enclosure.upper)
