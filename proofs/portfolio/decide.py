"""Decides one claim: the proof search, interleaved with the refuter, and z3 as a fallback."""

import gc
import math
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count, islice

from proofs.checker.certificate import make_vacuity_claim
from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError
from proofs.checker.polynomial import clear_caches
from proofs.checker.signatures import COMPARISONS, CONNECTIVES
from proofs.checker.syntax import Expr, Node, get_free_names, iter_subterms
from proofs.export.claim_file import format_claim_file
from proofs.language.points import format_point
from proofs.numeric.evaluate import Point, classify_point
from proofs.portfolio.decision import Attempts, Decision, InconsistencyError
from proofs.portfolio.smt_solver import run_smt_solver
from proofs.refute import Refuter, Witness, confirm_witness, find_admissible_points
from proofs.search import config
from proofs.search.budget import Budget, BudgetExhaustedError, DeadlineError, SetupLimitError
from proofs.search.case_tree import Proof, find_proof
from proofs.search.certificates import build_certificate, certify_point
from proofs.search.progress import Progress
from proofs.search.subgoals import format_subgoal
lazy from proofs.portfolio.asymptotic import decide_asymptotic_claim

_POLYNOMIAL_OPERATORS = frozenset(
    (*COMPARISONS, *CONNECTIVES, "+", "*", "/", "neg", "^", "sqrt")
) | {"abs", "min", "max", "floor", "ceil", "if"}


class _WitnessFound(Exception):
    def __init__(self, witness: Witness):
        self.witness = witness


def decide_claim(
    claim: Claim,
    seconds: float | None = None,
    effort: int | None = None,
    lemmas: Mapping[str, Claim] | None = None,
    cross_check: bool = False,
) -> Decision:
    """Without `seconds` only `effort` counts, so the verdict is the same on any machine.

    `lemmas` are claims that have certificates. With `cross_check`, z3 looks for a point that
    contradicts the certificate.
    """
    start = time.monotonic()
    clear_caches()
    work = effort or (config.DEFAULT_EFFORT if seconds is None else math.inf)
    deadline = math.inf if seconds is None else start + seconds
    if claim.eventually:
        decision = decide_asymptotic_claim(claim, lemmas or {}, budget := Budget(work, deadline))
        return replace(decision, seconds=time.monotonic() - start, work=round(budget.work))
    portfolio = _Portfolio(claim, lemmas or {}, work, deadline)
    with _defer_garbage_collection():
        decision = portfolio.run()
        if root := portfolio.progress.root:
            root.clear_references()
    if cross_check and decision.evidence == "certificate":
        goal = make_vacuity_claim(claim) if decision.verdict == "vacuous" else claim
        answer = _query_solver(goal, deadline)
        _require_no_counterexample(claim, None if isinstance(answer, str) else answer)
    return replace(decision, seconds=time.monotonic() - start, work=round(portfolio.work))


@contextmanager
def _defer_garbage_collection() -> Iterator[None]:
    """The search allocates many tuples that stay alive, so frequent collections find nothing."""
    thresholds = gc.get_threshold()
    gc.set_threshold(config.GARBAGE_COLLECTION_THRESHOLD)
    try:
        yield
    finally:
        clear_caches()
        if thresholds[0] != config.GARBAGE_COLLECTION_THRESHOLD:  # else another thread restores it
            gc.set_threshold(*thresholds)


class _Portfolio:
    def __init__(self, claim: Claim, lemmas: Mapping[str, Claim], effort: float, deadline: float):
        self.claim, self.lemmas = claim, lemmas
        self.budget = Budget(effort, deadline, self._interleave_solvers)
        self.refuter, self.progress = Refuter(claim), Progress()
        self.solver_decision: Decision | None = None
        self.reason, self.has_run_solver, self.has_finished_search = "", False, False
        self.lacks_examples = False  # a search for admissible points has failed
        self.effort, self.side_work = effort, 0.0  # the latter by the refuter and z3

    @property
    def work(self) -> float:
        return self.budget.work + self.side_work

    def run(self) -> Decision:
        try:
            _raise_if_witness(confirm_witness(self.claim, x) if (x := self.claim.witness) else None)
            self._run_refuter(config.INITIAL_REFUTER_WORK)
            return self._run_rounds()
        except _WitnessFound as found:
            return self._certify_witness(found.witness)
        except BudgetExhaustedError, DeadlineError:
            return self.solver_decision or self._report_unknown()

    def _run_rounds(self) -> Decision:
        """Each round has new sample points and twice the work."""
        budget = self.budget
        for seed in count():
            work, start = config.FIRST_ROUND_WORK * 2**seed, budget.work
            try:
                proof = self._search_proof(self.claim, seed, work)
                if proof and (decision := self._certify_proof(proof, seed, work)):
                    return decision
            except (CertificateError, RecursionError) as error:
                self.reason = f"the checker stopped the search: {error}"
            except SetupLimitError:
                self.reason = "a case took too long to set up"
            unused_work = start + work - budget.work
            self.has_finished_search |= unused_work > 0
            candidates = self.progress.find_counterexample_candidates()
            self._run_refuter(3 * config.INITIAL_REFUTER_WORK, candidates)
            self._run_solver_once()
            remaining_work = self.effort - self.work
            self._run_refuter(min(unused_work * config.IDLE_REFUTER_SHARE, remaining_work))
            budget.limit = self.effort - self.side_work
            budget.spend(1)
        raise BudgetExhaustedError

    def _search_proof(self, claim: Claim, seed: int, work: int) -> Proof | None:
        self.progress = Progress(self.progress.open_subgoal)
        return self.budget.run_with_limit(
            work, find_proof, claim, self.budget, seed, self.lemmas, self.progress
        )

    def _certify_proof(self, proof: Proof, seed: int, work: int) -> Decision | None:
        claim = self.claim
        looks_empty = not any(
            case.sample_points and case.sample_points.count
            for case in self.progress.admissible_cases
        )
        if looks_empty and (empty := self._certify_vacuous(proof)):
            return empty
        for point in islice(self._iter_examples(), config.MAX_EXAMPLES):
            if certificate := certify_point(
                claim, "proved", point, self.budget, proof, self.lemmas
            ):
                _require_no_counterexample(claim, confirm_witness(claim, point))
                return Decision(claim.id, "proved", "certificate", certificate, format_point(point))
        self.reason = "no point was confirmed at which every assumption holds"
        other = self._search_proof(make_vacuity_claim(claim), seed, work)
        return self._certify_vacuous(other) if other else None

    def _iter_examples(self) -> Iterator[dict[str, Expr]]:
        """Admissible points. A round sample saves the refuter's search for one."""
        rounded = islice(self.progress.iter_round_examples(), config.MAX_CANDIDATE_POINTS)
        yield from islice((x for x in rounded if classify_point(self.claim, x) == "holds"), 1)
        if self.lacks_examples:
            return
        self.lacks_examples = True
        for point in find_admissible_points(self.claim, self.progress.iter_examples()):
            self.lacks_examples = False
            yield point
        self.side_work += config.EXAMPLE_SEARCH_WORK * self.lacks_examples

    def _certify_vacuous(self, proof: Proof) -> Decision | None:
        with suppress(CertificateError):
            certificate = build_certificate(self.claim, "vacuous", {"proof": proof}, self.lemmas)
            return Decision(self.claim.id, "vacuous", "certificate", certificate)
        return None

    def _interleave_solvers(self, work: float) -> None:
        """This work is counted apart, so that it does not exhaust the tactic that it interrupts."""
        self._run_refuter(min(work, 2 * config.FIRST_ROUND_WORK) * config.REFUTER_SHARE)
        if work > config.SOLVER_DELAY_WORK and _is_polynomial(self.claim):
            self._run_solver_once()

    def _run_refuter(self, work: float, hints: Iterable[Point] = ()) -> None:
        """The refuter works in slices, so that it stops at the deadline."""
        while (units := min(work, config.REFUTER_SLICE_WORK)) > 0:
            if time.monotonic() > self.budget.deadline:
                raise DeadlineError
            self.side_work += units
            _raise_if_witness(self.refuter.search(units / config.REFUTER_UNIT, hints))
            work, hints = work - units, ()

    def _run_solver_once(self) -> None:
        """An `unsat` is kept in case no certificate turns up."""
        if self.has_run_solver:
            return
        self.has_run_solver = True
        answer = _query_solver(self.claim, self.budget.deadline)
        self.side_work += config.SOLVER_WORK * (answer is None)
        if not isinstance(answer, str):
            _raise_if_witness(answer)
        elif (point := next(self._iter_examples(), None)) is not None:
            _raise_if_witness(confirm_witness(self.claim, point))
            self.solver_decision = Decision(
                self.claim.id, "proved", "solver", point=format_point(point), smt2=answer
            )

    def _certify_witness(self, witness: Witness) -> Decision:
        certificate = None
        with suppress(DeadlineError, SetupLimitError, CertificateError, RecursionError):
            budget = Budget(deadline=self.budget.deadline)
            certificate = certify_point(self.claim, witness.verdict, witness.point, budget)
        return Decision(
            self.claim.id,
            witness.verdict,
            "witness",
            certificate,
            format_point(witness.point),
            witness.values,
            witness.undefined_term,
        )

    def _report_unknown(self) -> Decision:
        tightest = self.refuter.tightest
        subgoal = self.progress.make_open_claim(f"{self.claim.id}-subgoal")
        attempts = Attempts(
            format_subgoal(subgoal) if subgoal else "",
            self.refuter.tried,
            None if tightest is None else format_point(tightest),
            self.reason,
            format_claim_file([subgoal]) if subgoal else "",
            is_budget_exhausted=not self.has_finished_search,
        )
        return Decision(self.claim.id, "unknown", attempts=attempts)


def _raise_if_witness(witness: Witness | None) -> None:
    if witness:
        raise _WitnessFound(witness)


def _is_polynomial(claim: Claim) -> bool:
    """Whether the claim has no transcendental function, binder or symbolic exponent."""
    parts = iter_subterms(Node("and", (*claim.assume, claim.show)))
    return all(
        part.op in _POLYNOMIAL_OPERATORS and not (part.op == "^" and get_free_names(part.args[1]))
        for part in parts
        if isinstance(part, Node)
    )


def _query_solver(claim: Claim, deadline: float) -> str | Witness | None:
    work = config.SOLVER_WORK / config.REFUTER_UNIT
    return run_smt_solver(claim, work, deadline - time.monotonic())


def _require_no_counterexample(claim: Claim, witness: Witness | None) -> None:
    if witness:
        raise InconsistencyError(
            f'claim "{claim.id}" has a certificate, yet fails at {format_point(witness.point)}'
        )
