"""Evidence for regions: each statement about a region is a claim with a certificate."""

import math
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from time import monotonic
from typing import Any

from proofs.checker.certificate import UNIVERSAL
from proofs.checker.claims import Claim, read_claim
from proofs.checker.errors import InputError
from proofs.checker.limits import evaluate_small_rational
from proofs.checker.syntax import Expr, Node, substitute
from proofs.export.claim_file import claim_to_table
from proofs.language.printer import format_expr
from proofs.language.terms import join_operands
from proofs.portfolio.decide import decide_claim
from proofs.portfolio.decision import Decision, InconsistencyError
from proofs.regions.line.intervals import Interval
from proofs.regions.query import RegionQuery
from proofs.search import config

Box = Mapping[str, Interval]  # an interval for each explored variable
Witness = Mapping[str, Expr]  # the other variables, as numbers or in terms of the explored ones
EFFORT = config.DEFAULT_EFFORT
RETRY_EFFORT = EFFORT // 3  # for a heuristic witness, and for a part of an undecided interval
MAX_UNKNOWN_COUNT = 12
ROW_WORK = 8 * EFFORT  # the default budget of one row
_ADMISSIBILITY_WORK = 600_000
_MIN_DECISION_WORK = 10_000  # charged for the parsing and replay that `Decision.work` omits
_SOFT_LIMIT = 3 / 4  # past this fraction of the budget, the sweep only certifies what it has


@dataclass(frozen=True)
class Evidence:
    claim: Claim
    certificate: dict[str, Any] | None  # None only for a single, exactly confirmed point


class RegionProver:
    """Decides the claims of one query, within `seconds` of wall time or else `ROW_WORK`."""

    def __init__(self, query: RegionQuery, seconds: float | None):
        self.claim = query.claim
        self.seconds, self.start_time, self.work = seconds, monotonic(), 0
        self.work_limit = ROW_WORK if seconds is None else math.inf
        self.unknown_count, self.crash_message = 0, ""
        self.lemmas: dict[str, Evidence] = {}
        for lemma in query.lemmas:
            if (certified := self.certify_claim(lemma)) is not None:
                self.lemmas[lemma.id] = certified

    def fork_for_admissibility(self, claim: Claim) -> RegionProver:
        """A prover for `claim` with the same deadline, and a small work budget of its own."""
        prover = copy(self)
        prover.claim, prover.unknown_count = claim, 0
        prover.work, prover.work_limit = 0, _ADMISSIBILITY_WORK
        return prover

    def add_work(self, work: int) -> None:
        self.work += work

    @property
    def used_budget(self) -> float:
        """The fraction of the work or of the time that is spent, whichever is larger."""
        elapsed = monotonic() - self.start_time
        return max(self.work / self.work_limit, elapsed / (self.seconds or math.inf))

    @property
    def is_budget_exhausted(self) -> bool:
        return self.used_budget > 1

    @property
    def is_failure_limit_reached(self) -> bool:
        return self.unknown_count >= MAX_UNKNOWN_COUNT

    @property
    def is_budget_low(self) -> bool:
        return self.used_budget > _SOFT_LIMIT

    @property
    def stop_reason(self) -> str:
        """Why the search stopped early; empty if it did not."""
        reason = "the work budget ran out" if self.seconds is None else "the time ran out"
        return self.crash_message or (reason if self.is_budget_low else "")

    def decide_within_budget(self, claim: Claim, effort: int = EFFORT) -> tuple[Claim, Decision]:
        """The claim as it is read back from a claim file, and its decision."""
        uses = tuple(use for use in claim.uses if use.id in self.lemmas)
        try:
            claim = read_claim(claim_to_table(replace(claim, uses=uses)))
        except InputError:  # substitution of the witness exceeded a size limit
            return claim, Decision(claim.id, "unknown")
        if self.is_budget_exhausted:
            return claim, Decision(claim.id, "unknown")
        remaining = (1 if self.is_budget_low else _SOFT_LIMIT) - self.used_budget
        seconds = None if self.seconds is None else max(remaining * self.seconds, 0.1)
        effort = int(min(effort, max(_MIN_DECISION_WORK, remaining * self.work_limit)))
        lemmas = {use.id: self.lemmas[use.id].claim for use in uses}
        try:
            decision = decide_claim(claim, seconds=seconds, effort=effort, lemmas=lemmas)
        except InconsistencyError:
            raise
        except Exception as error:  # as in `prove`, a crash makes only this claim unknown
            self.crash_message = f"the prover crashed ({type(error).__name__}: {error})"
            decision = Decision(claim.id, "unknown")
        self.add_work(_MIN_DECISION_WORK + decision.work)
        self.unknown_count += decision.verdict == "unknown" or decision.evidence == "solver"
        return claim, decision

    def certify_claim(self, claim: Claim, effort: int = EFFORT) -> Evidence | None:
        return extract_evidence(*self.decide_within_budget(claim, effort))

    def decide_holds(self, box: Box, effort: int) -> tuple[Claim, Decision]:
        return self.decide_within_budget(
            restrict_claim(replace(self.claim, expect="proved", note=""), box), effort
        )

    def certify_failure(
        self, box: Box, witness: Witness, undefined: bool, effort: int
    ) -> list[Evidence] | None:
        """Certificates that `witness` is a counterexample at every point of `box`."""
        claim = self.claim
        admissible = [substitute(part, witness) for part in claim.assume]
        admissible += [
            _make_integrality_condition(witness[name]) for name in claim.ints if name in witness
        ]
        admissible += [Node("==", (witness[x], witness[x])) for x in claim.reals if x in witness]
        admissible = [part for part in admissible if not _is_trivial(part)]
        conclusion = substitute(claim.show, witness)
        ints, reals = (tuple(x for x in names if x in box) for names in (claim.ints, claim.reals))
        values = ", ".join(f"{name} = {format_expr(value)}" for name, value in witness.items())

        def make_claim(*parts: Expr) -> Claim:
            note = f"The witness is {values}." if values else ""
            return restrict_claim(
                Claim(claim.id, ints, reals, (), join_operands("and", list(parts)), note=note), box
            )

        if undefined:
            # Only a defined condition can be assumed, so this one must have no admissible point.
            template = make_claim(conclusion)
            defined = Node("or", (conclusion, Node("not", (conclusion,))))
            bounds = (
                part for name, interval in box.items() for part in interval.to_conditions(name)
            )
            obligations = [(replace(template, assume=(*bounds, defined)), "vacuous")]
            obligations += [(make_claim(*admissible), "proved")] if admissible else []
        else:
            obligations = [(make_claim(*admissible, Node("not", (conclusion,))), "proved")]
        certified = []
        for statement, verdict in obligations:
            evidence = self.certify_claim(statement, effort)
            if evidence is None or evidence.claim.expect != verdict:
                return None
            certified.append(evidence)
        return certified

    def certify_failure_at(self, point: Witness) -> Evidence | None:
        """One point needs no proof, since it is confirmed by exact evaluation."""
        equations = tuple(Node("==", (name, value)) for name, value in point.items())
        assume = self.claim.assume + equations
        claim = replace(self.claim, assume=assume, witness=dict(point), uses=(), note="")
        claim, decision = self.decide_within_budget(claim)
        if decision.verdict not in ("refuted", "undefined"):
            return None
        return Evidence(replace(claim, expect=decision.verdict), decision.certificate)


def extract_evidence(claim: Claim, decision: Decision) -> Evidence | None:
    """The evidence of a certified decision; None for an unverified solver result."""
    if decision.verdict not in UNIVERSAL or decision.evidence != "certificate":
        return None
    return Evidence(replace(claim, expect=decision.verdict), decision.certificate)


def assign_evidence_ids(evidence: Sequence[Evidence], stem: str) -> tuple[Evidence, ...]:
    """With the ids stem-1, stem-2, and so on. One without a certificate is marked, so that a
    certificate from an earlier run is never taken for its own.
    """
    ids = (f"{stem}-{i}{'' if x.certificate else '-evaluated'}" for i, x in enumerate(evidence, 1))
    return tuple(
        Evidence(
            replace(item.claim, id=new_id), item.certificate and {**item.certificate, "id": new_id}
        )
        for item, new_id in zip(evidence, ids, strict=True)
    )


def restrict_claim(claim: Claim, box: Box) -> Claim:
    assume, show = list(claim.assume), claim.show
    for name, interval in box.items():
        conditions = interval.to_conditions(name)
        if interval.is_singleton and interval.low.expr is None:
            # A proved claim needs an example, and this root cannot be written down.
            show = Node("or", (Node("not", (conditions.pop(1),)), show))
        assume = conditions + assume
    return replace(claim, assume=tuple(assume), show=show)


def _make_integrality_condition(value: Expr) -> Expr:
    return Node("==", (value, Node("floor", (value,))))


def _is_trivial(condition: Expr) -> bool:
    """Whether `condition` only states that a numeral is defined, or that it is an integer."""
    match condition:
        case Node("==", (a, Node("floor", (b,)))) if a == b:
            return (number := evaluate_small_rational(a)) is not None and number.denominator == 1
        case Node("==", (a, b)) if a is b:
            return evaluate_small_rational(a) is not None
    return False
