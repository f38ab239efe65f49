"""The project's claims, as the benchmarks of the search use them."""

from pathlib import Path

from checks.catalogue import load
from proofs.checker.certificate import UNIVERSAL
from proofs.checker.claims import Claim

ROOT = Path(__file__).parents[1]
SOURCES = (
    "diochnos-2021",
    "all-p",
    "fitness-levels",
    *(str(ROOT / "tests" / "data" / f"{name}.toml") for name in ("open", "sums", "traps", "steps")),
    *map(str, sorted((ROOT / "benchmarks" / "claims").glob("*.toml"))),
)


def load_true_claims() -> list[Claim]:
    """The true claims that need no model, no asymptotics and no other claim."""
    claims = (claim for source in SOURCES for claim in load(source).claims)
    return [
        x for x in claims if x.expect in UNIVERSAL and not x.uses and not (x.model or x.eventually)
    ]
