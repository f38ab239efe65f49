"""The section of `verify` that compares thresholds outside the paper's range with closed forms."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field

from checks.regions.notation import format_end
from checks.regions.results import RegionResult, Row
from checks.support.serialization import Check, Json
from proofs.checker.claims import ClaimFile
from proofs.regions.query import build_query
from proofs.regions.sweep import sweep_axis

CATALOGUE = "diochnos-2021"


@dataclass(frozen=True)
class MapSpecification:
    """A map of one of the paper's claims."""

    title: str
    claim: str
    over: Mapping[str, str]
    fixed: Mapping[str, str] = field(default_factory=dict)
    constant: str | None = None

    def describe_result(self, result: RegionResult) -> Json:
        arguments = ["evocert", "explore", CATALOGUE, "--only", self.claim]
        arguments += ["--constant", self.constant] if self.constant else []
        for flag, values in (("--over", self.over), ("--set", self.fixed)):
            arguments += (
                argument for name, x in values.items() for argument in (flag, f"{name}={x}")
            )
        return {"title": self.title, "command": shlex.join(arguments), **result.to_json()}


# Each holds up to a root of the polynomial beside it, and fails beyond.
THRESHOLDS = (
    (MapSpecification("Lemma 7 at q = 3", "lemma-7", {"p": "0..1/2"}, {"q": "3"}), "p^2 + 2*p - 1"),
    (
        MapSpecification(
            "Longer is better, at q = 2", "longer-is-better", {"p": "0..1/2"}, {"q": "2"}
        ),
        "2*p^2 + 2*p - 1",
    ),
    (
        MapSpecification("The best constant in Lemma 8", "lemma-8", {"c": "0..10"}, constant="4/3"),
        "c - 4",
    ),
)


@dataclass(frozen=True)
class ThresholdReport:
    explorations: tuple[Json, ...]
    checks: tuple[Check, ...]

    @property
    def ok(self) -> bool:
        return all(check.ok for check in self.checks)

    def to_json(self) -> Json:
        return {"explorations": list(self.explorations)}


def verify_thresholds(catalogue: ClaimFile) -> ThresholdReport:
    """Budgets count work, so the result is the same on every machine."""
    claims = {claim.id: claim for claim in catalogue.claims}
    maps, checks = [], []
    for specification, polynomial in THRESHOLDS:
        name = f"{specification.title}: the threshold is a root of {polynomial}"
        if specification.claim not in claims:
            checks.append(Check(name, False, None, f'there is no claim "{specification.claim}"'))
            continue
        claim = claims[specification.claim]
        query = build_query(
            catalogue, claim, specification.over, specification.fixed, specification.constant
        )
        maps.append(
            specification.describe_result(RegionResult(query, (Row(None, *sweep_axis(query)),)))
        )
        regions = maps[-1]["regions"]
        verdicts, end = [region["verdict"] for region in regions], regions[0]["to"]
        ok = verdicts == ["holds", "fails"] and end.get("polynomial") == polynomial
        checks.append(Check(name, ok, format_end(end) if ok else ", ".join(verdicts)))
    return ThresholdReport(tuple(maps), tuple(checks))
