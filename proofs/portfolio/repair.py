"""Looks for one more assumption under which a failed claim is certified."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import permutations
from math import floor

from proofs.checker.claims import Claim
from proofs.checker.parser import parse
from proofs.checker.syntax import Expr, Node, get_free_names
from proofs.language.printer import format_expr
from proofs.numeric.evaluate import enclose_value
from proofs.portfolio.decide import decide_claim
from proofs.refute import Refuter, confirm_witness

_PROBE_WORK = 300  # of the refuter
_PROOF_EFFORT = 200_000
_MAX_PROOF_ATTEMPTS = 3
_MAX_THRESHOLD = 2**64
_FALSE = parse("0 > 1", condition=True)
_LIMITS = (
    *((op, "0") for op in ("!=", ">=", ">")),
    *((op, limit) for limit in ("1", "1/2") for op in ("<=", "<")),
    *((op, "1") for op in (">=", ">")),
)


def find_missing_assumption(claim: Claim, lemmas: Mapping[str, Claim]) -> str | None:
    """Return a bound on one variable, with which the checker accepts a proof and an example.

    >>> from proofs.checker.claims import read_claim
    >>> claim = read_claim({"int": "n", "assume": "n >= 0", "show": "2^n >= n^2"})
    >>> find_missing_assumption(claim, {})
    'n >= 4'
    """
    search = _AssumptionSearch(replace(claim, witness=None))
    attempt_count = 0
    for condition in search.iter_candidates():
        decision = decide_claim(search.add_assumption(condition), None, _PROOF_EFFORT, lemmas)
        if (decision.verdict, decision.evidence) == ("proved", "certificate"):
            return format_expr(condition)
        if (attempt_count := attempt_count + 1) == _MAX_PROOF_ATTEMPTS:
            break
    return None


class _AssumptionSearch:
    def __init__(self, claim: Claim):
        self.claim = claim
        self.witnesses: list[Mapping[str, Expr]] = []

    def add_assumption(self, condition: Expr) -> Claim:
        return replace(self.claim, assume=(*self.claim.assume, condition))

    def iter_candidates(self) -> Iterator[Expr]:
        """Yield the conditions that exclude each counterexample found, the most natural first."""
        claim, mentioned = self.claim, get_free_names(self.claim.show)
        names = [name for name in claim.variables if name in mentioned]
        yield from filter(None, (self.find_threshold(x) for x in names if x in claim.ints))
        reals = [name for name in names if name in claim.reals]
        limits = (Node(op, (name, parse(limit))) for name in reals for op, limit in _LIMITS)
        orders = (Node(op, pair) for pair in permutations(names[:4], 2) for op in ("<=", "<"))
        yield from filter(self.is_plausible, (*limits, *orders))
        yield from filter(None, map(self.find_threshold, reals))

    def has_counterexample(self, condition: Expr) -> bool:
        claim = self.add_assumption(condition)
        if any(confirm_witness(claim, point) for point in self.witnesses):
            return True
        if witness := Refuter(claim).search(_PROBE_WORK):
            self.witnesses.append(witness.point)
        return witness is not None

    def is_plausible(self, condition: Node) -> bool:
        """Whether no counterexample meets `condition`, and it does not leave a single value."""
        if self.has_counterexample(condition):
            return False
        interior = Node(condition.op.replace("<=", "<").replace(">=", ">"), condition.args)
        return bool(
            Refuter(replace(self.add_assumption(interior), show=_FALSE)).search(_PROBE_WORK)
        )

    def find_threshold(self, name: str) -> Expr | None:
        """Return `name >= t` for the least integer t from which no counterexample is found."""

        def make_condition(threshold: int) -> Node:
            return Node(">=", (name, Fraction(threshold)))

        if not (self.witnesses or self.has_counterexample(Node("not", (_FALSE,)))):
            return None
        if self.has_counterexample(make_condition(_MAX_THRESHOLD)):
            return None
        low, step = floor(enclose_value(self.witnesses[0][name])[0]), 1
        while self.has_counterexample(make_condition(low + step)):
            low, step = low + step, step * 4
            if low > _MAX_THRESHOLD:
                return None
        high = low + step
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (
                (middle, high) if self.has_counterexample(make_condition(middle)) else (low, middle)
            )
        return make_condition(high) if self.is_plausible(make_condition(high)) else None
