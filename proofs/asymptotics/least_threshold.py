"""Lowers a numeric threshold to the least integer, where the ordinary prover can certify that."""

from dataclasses import replace
from fractions import Fraction

from proofs.asymptotics.cases import Entry, serialize_proof
from proofs.checker.asymptotics import Obligation
from proofs.checker.claims import Claim
from proofs.checker.limits import evaluate_small_rational
from proofs.checker.rules import make_variables
from proofs.checker.syntax import Node
from proofs.numeric.evaluate import classify_point
from proofs.numeric.thresholds import combine_thresholds
from proofs.search.budget import Budget
from proofs.search.case_tree import find_proof
from proofs.search.context import Step
from proofs.search.pruning import prune_proof

_MAX_THRESHOLD_BITS = 200
_EXHAUSTIVE_RANGE = 64
_MAX_EVALUATION_STEPS = 20_000


def prove_from_least_threshold(
    obligation: Obligation, entry: Entry, budget: Budget
) -> Entry | None:
    """Return a proof with a lower threshold than `entry` has, for a claim in one variable."""
    claim, variable = obligation.claim, obligation.variable
    if claim.variables != (variable,) or claim.sequences:
        return None
    thresholds = (bound for _, bound in obligation.read_thresholds(entry))
    certified = evaluate_small_rational(combine_thresholds(thresholds))
    limit = min(int(certified or 2**_MAX_THRESHOLD_BITS), 2**_MAX_THRESHOLD_BITS)
    least = _estimate_least_threshold(claim, limit, budget)
    if least >= limit:
        return None
    narrowed = replace(claim, assume=(*claim.assume, Node(">=", (variable, Fraction(least)))))
    if not (proof := find_proof(narrowed, budget)):
        return None
    lowered = {"thresholds": [str(least)]}
    first: Step = ["have", make_variables(claim)[variable] - least, ">=", [["holds"]]]
    steps = [first, *_replace_end(proof, ["out", len(claim.assume)])]
    return lowered | serialize_proof(
        claim, prune_proof(obligation.make_plain_claim(lowered), steps, {})
    )


def _estimate_least_threshold(claim: Claim, limit: int, budget: Budget) -> int:
    """Return the integer after the last failure below `limit` that a bisection finds."""

    def is_failure(value: int) -> bool:
        budget.spend(20)
        point = {claim.variables[0]: Fraction(value)}
        return classify_point(claim, point, _MAX_EVALUATION_STEPS) in ("refuted", "undefined")

    high = limit
    low = high - 1
    while low > 0 and not is_failure(low):
        high, low = low, low - 1 if low <= _EXHAUSTIVE_RANGE else low * 2 // 3
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if is_failure(middle) else (low, middle)
    return high


def _replace_end(proof: list[Step], end: Step) -> list[Step]:
    """Below the threshold, the plain claim holds. So `holds` takes the place of `end`."""
    *steps, last = proof
    if last[0] == "split":
        last = [*last[:3], *(_replace_end(branch, end) for branch in last[3:])]
    return [*steps, ["holds"] if last == end else last]
