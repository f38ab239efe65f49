"""The search for a counterexample in an interval, or at one value of the explored variable."""

from dataclasses import replace
from fractions import Fraction

from proofs.checker.claims import Claim
from proofs.refute import Refuter
from proofs.regions.evidence import Witness, restrict_claim
from proofs.regions.line.intervals import Interval
from proofs.regions.line.points import fraction_to_expr
from proofs.regions.query import substitute_values

_WORK = 400


def search_interval(claim: Claim, name: str, interval: Interval) -> Witness | None:
    witness = Refuter(restrict_claim(claim, {name: interval})).search(_WORK)
    return witness.point if witness else None


def search_position(claim: Claim, name: str, position: Fraction, hint: Witness) -> Witness | None:
    """Search with `name` fixed at `position`, which finds failures on very short intervals."""
    fixed = {name: fraction_to_expr(position)}
    witness = Refuter(replace(substitute_values(claim, fixed), witness=None)).search(
        _WORK, [dict(hint)]
    )
    return witness.point | fixed if witness else None
