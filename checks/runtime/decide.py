"""Decides a claim about a model: a certificate proves it, and only its exact chain refutes it."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from proofs.checker.certificate import parse_point, replay_certificate
from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError, InputError
from proofs.checker.models import TRUE, Model
from proofs.checker.polynomial import clear_caches
from proofs.checker.process import conjoin
from proofs.checker.quantities import list_bounds
from proofs.checker.syntax import Expr, Node
from proofs.language.points import PointText, format_point
from proofs.language.printer import format_expr
from proofs.numeric.evaluate import (
    PrecisionError,
    UndefinedTermError,
    classify_point,
    evaluate_rational,
)
from proofs.portfolio.decision import Attempts, Decision, InconsistencyError
from proofs.refute import Refuter, Witness, confirm_witness
lazy from checks.runtime.refutation import ChainRefuter
lazy from checks.runtime.violations import confirm_violation, iter_comparisons
lazy from proofs.portfolio.decide import decide_claim
lazy from proofs.search.budget import Budget, BudgetExhaustedError, DeadlineError
lazy from proofs.search.config import DEFAULT_EFFORT
lazy from proofs.theorems.diagnosis import describe_failure
lazy from proofs.theorems.search import TheoremSearch

_PROVER_SHARE = 0.7  # of a timeout
_PROVER_EFFORT = 3  # in multiples of a plain claim's
_DOMAIN_WORK = 200


def decide_theorem(
    claim: Claim,
    seconds: float | None = None,
    effort: int | None = None,
    lemmas: Mapping[str, Claim] | None = None,
    cross_check: bool = False,
) -> Decision:
    """As `decide_claim`. With `cross_check`, a certificate is compared with small exact chains."""
    start = time.monotonic()
    clear_caches()
    work = effort or (DEFAULT_EFFORT if seconds is None else math.inf)
    timeout = math.inf if seconds is None else seconds
    prover_budget = Budget(_PROVER_EFFORT * work, start + _PROVER_SHARE * timeout)
    refuter_budget = Budget(work, start + timeout)
    decision = _decide(claim, lemmas or {}, prover_budget, refuter_budget)
    if cross_check and decision.verdict == "proved":
        refuter = ChainRefuter(claim, _get_model(claim), refuter_budget)
        if witness := refuter.search(is_quick=True):
            point = format_point(witness.point)
            raise InconsistencyError(f'claim "{claim.id}" has a certificate, yet fails at {point}')
    work = prover_budget.work + refuter_budget.work
    return replace(decision, seconds=time.monotonic() - start, work=round(work))


def _decide(
    claim: Claim, lemmas: Mapping[str, Claim], prover_budget: Budget, refuter_budget: Budget
) -> Decision:
    try:
        domain = _make_domain_claim(claim)
    except CertificateError as error:  # `show` is no conjunction of bounds
        return Decision(claim.id, "unknown", attempts=Attempts(reason=str(error)))
    hint = claim.witness or {}
    if witness := hint.keys() == set(claim.variables) and _evaluate_point(claim, hint):
        return _make_decision(claim, witness)
    example = decide_claim(replace(domain, show=TRUE), effort=DEFAULT_EFFORT // 4)
    if example.verdict == "vacuous":
        return example
    if example.certificate is None:
        attempts = Attempts(reason="no point was confirmed at which every assumption holds")
        return Decision(claim.id, "unknown", attempts=attempts)
    outcome = _prove(claim, lemmas, prover_budget, example)
    if isinstance(outcome, Decision):
        return outcome
    refuter = ChainRefuter(claim, _get_model(claim), refuter_budget)
    if witness := Refuter(domain).search(_DOMAIN_WORK) or refuter.search():
        return _make_decision(claim, witness)
    attempts = replace(
        outcome,
        points=refuter.tried,
        tightest={x: format_expr(y) for x, y in refuter.tightest.items()} or None,
    )
    return Decision(claim.id, "unknown", attempts=attempts)


def _prove(
    claim: Claim, lemmas: Mapping[str, Claim], budget: Budget, example: Decision
) -> Decision | Attempts:
    try:
        search = TheoremSearch(claim, lemmas, budget)
        if malformation := search.find_malformation():
            return Decision(
                claim.id, "unknown", attempts=Attempts(reason=describe_failure(malformation))
            )
        with suppress(BudgetExhaustedError, DeadlineError):
            if theorem := search.find_proof():
                certificate = {**(example.certificate or {}), "theorem": theorem}
                del certificate["proof"]
                replay_certificate(claim, certificate, lemmas)
                return replace(example, certificate=certificate)
    except CertificateError as error:
        return Attempts(reason=str(error))
    if missing := [use.id for use in claim.uses if use.id not in lemmas]:
        return Attempts(
            reason=f"its lemma {missing[0]} is not proved, and no other proof was found"
        )
    if search.failure is None:
        return Attempts(reason="no potential was found. Suggest one with `phase`")
    return Attempts(search.failure.open_subgoal, reason=describe_failure(search.failure))


def _get_model(claim: Claim) -> Model:
    if claim.model is None:
        raise InputError(f'claim "{claim.id}" is not about a model.')
    return claim.model


def _make_domain_claim(claim: Claim) -> Claim:
    """The plain claim that is undefined where a term of `show` is, and true elsewhere."""
    conditions: list[Expr] = []
    for quantity, _, limit in list_bounds(claim.show):
        conditions += [Node("==", (term, term)) for term in (limit, *quantity.args[-1:])]
    return replace(
        claim, show=conjoin(*conditions), model=None, uses=(), library_uses=(), witness=None
    )


def _evaluate_point(claim: Claim, point: Mapping[str, Expr]) -> Witness | None:
    domain, model = _make_domain_claim(claim), _get_model(claim)
    if classify_point(domain, point) != "holds":
        return confirm_witness(domain, point)
    parameters = {x: value for x, value in point.items() if x not in model.state_variables}
    with suppress(InputError, PrecisionError, UndefinedTermError):
        start = tuple(int(evaluate_rational(point[x])) for x in model.state_variables)
        for comparison in iter_comparisons(claim, model, parameters, start):
            if witness := confirm_violation(claim, comparison):
                return witness
    return None


def _make_decision(claim: Claim, witness: Witness) -> Decision:
    return Decision(
        claim.id,
        witness.verdict,
        "witness",
        point={name: format_expr(value) for name, value in witness.point.items()},
        values=witness.values,
        undefined_term=witness.undefined_term,
    )


def confirm_point(claim: Claim, point: PointText) -> Decision | None:
    """Evaluate a stored witness again, with the exact chain."""
    witness = _evaluate_point(claim, parse_point(claim, point))
    return _make_decision(claim, witness) if witness else None
