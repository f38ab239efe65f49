"""What `experiment` returns, as data and as terminal text."""

import shlex
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

lazy from matplotlib.figure import Figure

from checks.support.serialization import Check, Json, dataclass_to_json, to_jsonable
from checks.support.terminal import format_checks, format_table
from checks.toussaint.definition import Experiment, ExperimentOutput, Table
from checks.toussaint.settings import get_declared_settings
lazy from checks.support import plots


@dataclass(frozen=True, repr=False)
class Result:
    """One experiment."""

    name: str
    experiment: Experiment[Any]
    settings: Any
    seed: int
    findings: ExperimentOutput
    checks: Sequence[Check]
    seconds: float

    @property
    def ok(self) -> bool:
        return all(check.ok for check in self.checks)

    @property
    def tables(self) -> dict[str, Table]:
        """By the name of the CSV file."""
        parts = self.findings.tables.items()
        return {f"{self.name}-{part}".rstrip("-") + ".csv": rows for part, rows in parts}

    @property
    def changed(self) -> dict[str, object]:
        """The settings that are not at their defaults."""
        values = {field: getattr(self.settings, field.name) for field in fields(self.settings)}
        return {field.name: value for field, value in values.items() if value != field.default}

    @property
    def command(self) -> str:
        flags = {**self.changed, "seed": self.seed}
        words = (word for name, value in flags.items() for word in (f"--{name}", str(value)))
        return shlex.join(["evocert", "experiment", self.name, *words])

    def figure(self) -> Figure:

        with plots.use_style():
            figure = plots.create_figure()
            self.findings.draw(figure)
        return figure

    def to_json(self) -> Json:
        return {
            "tool": "evocert",
            "experiment": self.name,
            "source": self.experiment.source,
            "command": self.command,
            "settings": dataclass_to_json(self.settings),
            "seed": to_jsonable(self.seed),
            "summary": self.findings.summary,
            "checks": to_jsonable(self.checks),
            "seconds": round(self.seconds, 2),
            "ok": self.ok,
        }

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        heading = f"{self.name}: {self.experiment.title} ({self.experiment.source})"
        summary = textwrap.fill(self.findings.summary, 100)
        checks, count = format_checks(self.checks), format_check_count(self.checks)
        return f"{heading}\n{summary}\n\n{checks}\n\n{count}"


@dataclass(frozen=True, repr=False)
class Results:
    """Every experiment. `results["drift"]` is one of them."""

    results: Sequence[Result]

    @property
    def checks(self) -> list[Check]:
        return [
            check for result in self for check in prefix_check_names(result.name, result.checks)
        ]

    @property
    def ok(self) -> bool:
        return all(self.results)

    def to_json(self) -> Json:
        return {
            "tool": "evocert",
            "experiments": to_jsonable(self.results),
            "checks": to_jsonable(self.checks),
            "ok": self.ok,
        }

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __getitem__(self, name: str) -> Result:
        return {result.name: result for result in self}[name]

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        rows = format_table(
            ("ok" if r.ok else "FAILED", r.name, format_check_count(r.checks), f"{r.seconds:.1f} s")
            for r in self
        )
        failures = format_checks(check for check in self.checks if not check.ok)
        return f"{rows}\n\n{failures}".rstrip()


@dataclass(frozen=True)
class ExactChecks:
    checks: Sequence[Check]

    @property
    def ok(self) -> bool:
        return all(check.ok for check in self.checks)


@dataclass(frozen=True, repr=False)
class Listing:
    """The experiments there are, and their settings."""

    experiments: dict[str, Experiment[Any]]
    ok = True

    def to_json(self) -> Json:
        return {
            "experiments": [
                {
                    "experiment": name,
                    "title": entry.title,
                    "source": entry.source,
                    "settings": dataclass_to_json(entry.settings()),
                }
                for name, entry in self.experiments.items()
            ]
        }

    def __repr__(self) -> str:
        parts = []
        for name, entry in self.experiments.items():
            flags = get_declared_settings(entry.settings).items()
            rows = format_table((f"  --{flag} {s.default}", s.reader.help) for flag, s in flags)
            parts.append(f"{name}: {entry.title} ({entry.source})\n{rows}")
        return "\n\n".join([*parts, "all: each of these, and with --out one page for them"])


def prefix_check_names(name: str, checks: Sequence[Check]) -> list[Check]:
    return [replace(check, name=f"{name}: {check.name}") for check in checks]


def format_check_count(checks: Sequence[Check]) -> str:
    return f"{sum(check.ok for check in checks)} of {len(checks)} checks as expected"
