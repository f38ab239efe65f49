"""What an experiment is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

lazy from matplotlib.figure import Figure

from checks.support.parallel import parallel_map
from checks.support.serialization import Check

# An alias, because a dataclass evaluates its annotations, which would load matplotlib.
type DrawFunction = Callable[[Figure], None]


@dataclass(frozen=True)
class Control(Check):
    """A check on a case that lacks the effect. It is `ok` when it fails, as it must."""

    control: bool = True


def make_control(check: Check) -> Control:
    return Control(f"control, must fail: {check.name}", not check.ok, check.value, check.detail)


def check_equal(name: str, value: object, expected: object, detail: str = "") -> Check:
    ok = bool(value == expected)
    return Check(name, ok, value, detail if ok else f"expected {expected}")


def check_digits(name: str, value: Fraction | float | Any, expected: str) -> Check:
    """For an irrational reference value, which is known to the digits of `expected`."""
    ok = f"{float(value):.{len(expected.partition('.')[2])}f}" == expected
    return Check(name, ok, float(value), "" if ok else f"expected {expected}")


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True)
class ExperimentOutput:
    """What a run with some settings found. The table "" goes to NAME.csv, and "x" to NAME-x.csv."""

    summary: str
    checks: Sequence[Check]
    tables: Mapping[str, Table]
    draw: DrawFunction
    caption: str


@dataclass(frozen=True)
class RunContext:
    """Where sampled runs go."""

    name: str
    seed: int
    jobs: int | None
    scheduler: str | None

    def map[Item, Outcome](
        self, function: Callable[[Item], Outcome], items: Sequence[Item]
    ) -> list[Outcome]:
        return parallel_map(
            function, items, jobs=self.jobs, scheduler=self.scheduler, description=self.name
        )


@dataclass(frozen=True)
class Experiment[S]:
    """`exact` gives the checks that depend on no setting and no seed. `verify` runs those too."""

    index: int  # in lists and on the page
    title: str
    source: str
    paper_says: str
    settings: type[S]
    run: Callable[[S, RunContext], ExperimentOutput]
    exact: Callable[[], Sequence[Check]] = tuple
    readings: Sequence[str] = ()
    slips: Sequence[str] = ()
