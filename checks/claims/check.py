"""Replay saved evidence: certificates in the checker, and witnesses by rigorous evaluation."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import override

from checks.catalogue import CATALOGUE
from checks.claims.sources import load
from checks.runtime.deciders import get_decider
from checks.support.files import read_path
from checks.support.serialization import Json
from proofs.checker.certificate import Outcome, check_directory, find_certificate, format_summary
from proofs.checker.claims import Claim, ClaimFile
from proofs.language.points import format_point
from proofs.portfolio.certificate_cache import (
    evaluate_witness,
    read_witness,
)


@dataclass(frozen=True, repr=False)
class CheckResult:
    claims: tuple[Outcome, ...]

    @property
    def ok(self) -> bool:
        return all(outcome.ok for outcome in self.claims)

    @property
    def replayed(self) -> int:
        return sum(outcome.verdict is not None for outcome in self.claims)

    @property
    def unchecked(self) -> list[str]:
        """The claims that pass with no evidence. Each one's `reason` says why."""
        return [x.id for x in self.claims if x.ok and x.verdict is None]

    def to_json(self) -> Json:
        claims = [outcome._asdict() for outcome in self.claims]
        counts = {"replayed": self.replayed, "unchecked": self.unchecked}
        return {"claims": claims, **counts, "ok": self.ok}

    def __bool__(self) -> bool:
        return self.ok

    @override
    def __repr__(self) -> str:
        return "\n".join(format_summary(self.claims))


def check(file: str | Path | ClaimFile, folder: str | Path) -> CheckResult:
    """Replay what `prove` or `verify` wrote to `folder`, against the claims as they stand now."""
    directory = read_path(folder, "the output directory")
    if not isinstance(file, ClaimFile):
        read_path(file, "the claim file")
        file = load(file)
    outcomes = check_directory(file, directory, CATALOGUE)
    uncertified = {
        claim.id: claim
        for claim in (*(lemma for _, lemma in file.lemmas), *file.claims)
        if claim.expect in ("refuted", "undefined")
        and not find_certificate(directory / "certificates", claim.id).exists()
    }
    reported = _read_reported_witnesses(directory) if uncertified else {}
    return CheckResult(
        tuple(
            _check_witness(uncertified[x.id], directory, reported) if x.id in uncertified else x
            for x in outcomes
        )
    )


def _check_witness(claim: Claim, directory: Path, reported: Json) -> Outcome:
    hint = claim.witness and format_point(claim.witness)
    candidates = (read_witness(directory, claim.id), reported.get(claim.id), hint)
    points = [point for point in candidates if point is not None]
    for point in points:
        if decision := evaluate_witness(claim, point, get_decider(claim).confirm):
            if decision.verdict == claim.expect:
                return Outcome(claim.id, decision.verdict, True)
            reason = f"it is {decision.verdict}, but expected {claim.expect}"
            return Outcome(claim.id, decision.verdict, False, reason)
    reason = "its witness does not refute it" if points else "it has no certificate and no witness"
    return Outcome(claim.id, None, False, reason)


def _read_reported_witnesses(directory: Path) -> Json:
    """Version 0.1.0 stored a witness without a certificate only in report.json."""
    with suppress(OSError, ValueError, RecursionError, LookupError, TypeError, AttributeError):
        entries = json.loads((directory / "report.json").read_bytes())["claims"]
        return {entry["id"]: entry.get("witness") for entry in entries}
    return {}
