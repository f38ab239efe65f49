"""Selects the functions that decide a claim and confirm its witness."""

from proofs.checker.claims import Claim
from proofs.portfolio.batch import Decider, get_plain_decider

_RUNTIME_DECIDER = Decider(
    "checks.runtime.decide:decide_theorem", "checks.runtime.decide:confirm_point", cpu_seconds=1200
)


def get_decider(claim: Claim) -> Decider:
    return _RUNTIME_DECIDER if claim.model else get_plain_decider(claim)
