"""Decides a claim with `eventually`. Either verdict has a certificate."""

from collections.abc import Mapping

from proofs.asymptotics.search import AsymptoticSearch
from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError
from proofs.portfolio.decision import Attempts, Decision
from proofs.search.budget import Budget, BudgetExhaustedError, DeadlineError


def decide_asymptotic_claim(claim: Claim, lemmas: Mapping[str, Claim], budget: Budget) -> Decision:
    try:
        search = AsymptoticSearch(claim, lemmas, budget)
        certificate = search.find_certificate()
    except BudgetExhaustedError, DeadlineError:
        attempts = Attempts(reason=search.reason, is_budget_exhausted=True)
    except CertificateError as error:
        attempts = Attempts(reason=f"the checker stopped the search: {error}")
    else:
        if certificate:
            point = certificate.get("point")
            return Decision(claim.id, certificate["verdict"], "certificate", certificate, point)
        attempts = Attempts(reason=search.reason)
    return Decision(claim.id, "unknown", attempts=attempts)
