"""Reuses the evidence of an earlier run. Nothing stored counts until it has been replayed."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

from proofs.checker.certificate import (
    UNIVERSAL,
    get_certificate_filename,
    get_witness_filename,
    parse_point,
    read_certificate,
    replay_certificate,
)
from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError, InputError
from proofs.checker.polynomial import clear_caches
from proofs.language.points import format_point
from proofs.portfolio.decision import Decision
lazy from proofs.refute.witness import confirm_witness

_CERTIFICATES = "certificates"


def get_certificate_path(claim_id: str) -> Path:
    """Return the path of a claim's certificate, relative to the output directory."""
    return Path(_CERTIFICATES, get_certificate_filename(claim_id))


def get_witness_path(claim_id: str) -> Path:
    """Return the relative path of a witness that has no certificate."""
    return Path(_CERTIFICATES, get_witness_filename(claim_id))


def has_evidence(directory: Path, claim_id: str) -> bool:
    paths = get_certificate_path(claim_id), get_witness_path(claim_id)
    return any((directory / path).is_file() for path in paths)


def replay_evidence(
    claim: Claim, directory: Path, lemmas: Mapping[str, Claim], confirm: str
) -> Decision | None:
    """Return what the evidence in `directory` establishes for `claim` as it now stands.

    `confirm` names a function like `confirm_point`. None means that a search is needed.
    """
    start = time.monotonic()
    clear_caches()
    decision = _replay_stored_certificate(claim, directory, lemmas, confirm)
    decision = decision or evaluate_witness(claim, read_witness(directory, claim.id), confirm)
    if decision and decision.evidence == "witness" and claim.witness:
        hint = format_point(claim.witness)
        if hint != decision.point and evaluate_witness(claim, hint, confirm):
            return None  # the claim file names another valid witness, which takes precedence
    return decision and replace(decision, is_reused=True, seconds=time.monotonic() - start)


def _replay_stored_certificate(
    claim: Claim, directory: Path, lemmas: Mapping[str, Claim], confirm: str
) -> Decision | None:
    try:
        certificate = read_certificate(directory / get_certificate_path(claim.id))
        verdict = replay_certificate(claim, certificate, lemmas)
    except CertificateError:
        return None
    point = None if verdict == "vacuous" else certificate["point"]
    if verdict in UNIVERSAL or claim.eventually:
        return Decision(claim.id, verdict, "certificate", certificate, point)
    decision = evaluate_witness(claim, point, confirm)  # for the values of both sides
    if decision is None or decision.verdict != verdict:
        return None
    return replace(decision, certificate=certificate)


def read_witness(directory: Path, claim_id: str) -> object:
    """Return the stored point, which is not validated, or None."""
    with suppress(CertificateError):
        match read_certificate(directory / get_witness_path(claim_id)):
            case {"point": point}:
                return point
    return None


def evaluate_witness(claim: Claim, point: object, confirm: str) -> Decision | None:
    """Return the decision if `point`, which is untrusted JSON, refutes `claim`."""
    if claim.eventually:  # no single point does
        return None
    try:
        parse_point(claim, point)
        decision: Decision | None = resolve_name(confirm)(claim, point)
    except CertificateError, InputError:
        return None
    return decision


def confirm_point(claim: Claim, point: dict[str, str]) -> Decision | None:
    """Evaluate a claim without a model at `point`, with exact or rigorous arithmetic."""
    witness = confirm_witness(claim, parse_point(claim, point))
    if witness is None:
        return None
    return Decision(
        claim.id, witness.verdict, "witness", None, point, witness.values, witness.undefined_term
    )
