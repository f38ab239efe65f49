"""The parts of `verify` that run beside the proofs. To add one, add a line to SECTIONS."""

from pkgutil import resolve_name
from typing import NamedTuple

from checks.support.serialization import Check, Json, to_jsonable
from proofs.checker.claims import ClaimFile
from proofs.portfolio.process_pool import Job, JobFailure


class Section(NamedTuple):
    function: str  # returns a result with `ok`, `checks` and `to_json()`
    takes_catalogue: bool = True


SECTIONS = {
    "enumeration": Section("checks.diochnos.enumeration:verify_enumeration"),
    "convergence": Section("checks.diochnos.evolution:verify_convergence"),
    "runtime": Section("checks.runtime.cross_check:verify_theorems"),
    "experiments": Section("checks.toussaint:verify_exact", takes_catalogue=False),
    "outside": Section("checks.regions:verify_thresholds"),
}


def create_section_job(name: str, catalogue: ClaimFile) -> Job:
    return Job(f"{__name__}:compute_section", lambda _: (name, catalogue))


def compute_section(name: str, catalogue: ClaimFile) -> Json:
    function, takes_catalogue = SECTIONS[name]
    result = resolve_name(function)(*[catalogue] * takes_catalogue)
    return {**to_jsonable(result), "checks": to_jsonable(result.checks), "ok": bool(result.ok)}


def to_section_json(result: Json | JobFailure) -> Json:
    """A section that did not finish is a failed one."""
    if isinstance(result, JobFailure):
        return {"checks": [Check("it finishes", False, None, result.reason).to_json()], "ok": False}
    return result
