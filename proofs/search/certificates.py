"""Puts proofs together as a certificate, and has the checker replay it."""

import json
from collections.abc import Mapping
from typing import Any

from proofs.checker.certificate import FORMAT, make_point_claim, replay_certificate
from proofs.checker.claims import Claim
from proofs.checker.syntax import Expr
from proofs.language.points import format_point
from proofs.search import config
from proofs.search.budget import Budget
from proofs.search.case_tree import Proof, find_proof
from proofs.search.serialization import TermSerializer

Certificate = dict[str, Any]


def certify_point(
    claim: Claim,
    verdict: str,
    point: Mapping[str, Expr],
    budget: Budget,
    proof: Proof | None = None,
    lemmas: Mapping[str, Claim] | None = None,
) -> Certificate | None:
    """A certificate with this example or witness, if the search can prove what the point shows."""
    goal = make_point_claim(claim, point, verdict)
    if not (
        point_proof := budget.run_with_limit(config.POINT_PROOF_WORK, find_proof, goal, budget)
    ):
        return None
    parts = {
        **({"proof": proof} if proof else {}),
        "point": format_point({x: point[x] for x in (*claim.variables, *claim.sequences)}),
        "point_proof": point_proof,
    }
    return build_certificate(claim, verdict, parts, lemmas)


def build_certificate(
    claim: Claim, verdict: str, parts: Mapping[str, Any], lemmas: Mapping[str, Claim] | None
) -> Certificate:
    """The certificate as the checker accepted it from its JSON text, or else a CertificateError."""
    serializer = TermSerializer(claim)
    serialized = serializer.serialize(dict(parts))
    head = {"format": FORMAT, "id": claim.id, "verdict": verdict, "terms": serializer.terms}
    certificate: Certificate = json.loads(json.dumps(head | serialized))
    replay_certificate(claim, certificate, lemmas)
    return certificate
