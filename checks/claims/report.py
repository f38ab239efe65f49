"""The shape of report.json, which `verify` and `prove --out` write and the pages render."""

import platform
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any
lazy from importlib.metadata import PackageNotFoundError, version

from checks.claims.results import ProofRecords
from checks.support.serialization import Json, to_jsonable

FORMAT = 1
_LIBRARIES = ("evocert", "z3-solver", "python-flint", "sympy", "numpy", "scipy", "numba")


@dataclass(frozen=True, repr=False)
class ReportRecord[Records: ProofRecords[Any]]:
    proofs: Records
    command: str  # what reproduces it
    seconds: float
    # By name: enumeration, convergence, experiments, outside. Each has `ok` and `checks`.
    sections: Mapping[str, Json] = field(default_factory=dict)
    theorems: tuple[Json, ...] = ()
    errata: tuple[Json, ...] = ()

    @property
    def ok(self) -> bool:
        return self.proofs.ok and all(section["ok"] for section in self.sections.values())

    def to_json(self) -> Json:
        proofs = self.proofs.to_json()
        return {
            "tool": "evocert",
            "format": FORMAT,
            "command": self.command,
            "versions": dict(get_versions()),
            "claims": proofs["claims"],
            "counts": proofs["counts"],
            "papers": proofs["papers"],
            "theorems": to_jsonable(self.theorems),
            "errata": to_jsonable(self.errata),
            **self.sections,
            "baseline": proofs["baseline"],
            "seconds": round(self.seconds, 2),
            "ok": self.ok,
        }

    def __bool__(self) -> bool:
        return self.ok


@cache
def get_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):  # a checkout runs without being installed
            versions[name] = version(name)
    return versions
