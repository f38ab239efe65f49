"""Written proofs, on all cores. One that cannot be generated costs only its own text."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing, suppress
from hashlib import sha256
from html import escape
from pkgutil import resolve_name
from typing import Any

from checks.claims.report import get_versions
from checks.claims.results import ClaimRecord, format_statement
from checks.report.written_proofs import ProofMarkup, is_proof_markup, render_outline
from checks.support.files import write_text
from checks.support.output_directory import OutputDirectory
from proofs.checker.certificate import UNIVERSAL
from proofs.checker.claims import Claim
from proofs.portfolio.process_pool import Job, JobFailure, run_jobs

type OutlineRenderer = Callable[[Any, Collection[str]], object]
EXPLAIN = "proofs.explain:explain"
_CACHE_FILE = ".evocert-proofs.json"
_FAILURE = "The certificate is valid, but its written proof could not be generated: "


def format_explanations(results: Sequence[ClaimRecord], jobs: int | None = None) -> list[str]:
    """Return each claim's written proof as text, or "" where it has none."""
    return [
        _FAILURE + x.reason if isinstance(x, JobFailure) else x or ""
        for x in _explain_all(results, _format_outline, jobs)
    ]


def _format_outline(outline: object, names: Collection[str]) -> str:
    return str(outline)


def render_proofs(
    results: Sequence[ClaimRecord], jobs: int | None = None
) -> list[ProofMarkup | None]:
    return [
        ProofMarkup("", f"<p>{_FAILURE}{escape(x.reason)}</p>") if isinstance(x, JobFailure) else x
        for x in _explain_all(results, render_outline, jobs)
    ]


def render_cached_proofs(
    results: Sequence[ClaimRecord], output: OutputDirectory, jobs: int | None
) -> dict[str, ProofMarkup | None]:
    """Return `render_proofs` by id, with the text of each unchanged proof from the last run."""
    if not output.is_replaceable(_CACHE_FILE):
        return dict(zip((x.id for x in results), render_proofs(results, jobs), strict=True))
    cache = _read_cache(output)
    keys = {x.id: _compute_cache_key(x) for x in results if _has_proof(x)}
    proofs: dict[str, ProofMarkup | None] = {}
    for claim_id, key in keys.items():
        match cache.get(claim_id):
            case [stored_key, opening, body] if stored_key == key:
                if is_proof_markup(opening) and is_proof_markup(body):
                    proofs[claim_id] = ProofMarkup(opening, body)
    missing = [x for x in results if x.id in keys and x.id not in proofs]
    for result, proof in zip(missing, render_proofs(missing, jobs), strict=True):
        proofs[result.id] = proof
        if proof and _FAILURE not in proof.body:
            cache[result.id] = [keys[result.id], *proof]
    write_text(
        output.staging / _CACHE_FILE, json.dumps({"tool": "evocert", "proofs": cache}, indent=1)
    )
    return proofs


def _read_cache(output: OutputDirectory) -> dict[str, Any]:
    with suppress(FileNotFoundError, ValueError, RecursionError):
        match json.loads((output.path / _CACHE_FILE).read_bytes()):
            case {"proofs": dict(proofs)}:
                return proofs
    return {}


def _compute_cache_key(result: ClaimRecord) -> str:
    statements = list(map(format_statement, (result.claim, *result.lemmas.values())))
    inputs = [get_versions().get("evocert"), statements, result.decision.certificate]
    return sha256(json.dumps(inputs).encode()).hexdigest()


def _has_proof(result: ClaimRecord) -> bool:
    return result.verdict in UNIVERSAL and bool(result.decision.certificate)


def _explain_all(
    results: Sequence[ClaimRecord], render: OutlineRenderer, jobs: int | None
) -> list[Any]:
    proofs: list[Any] = [None] * len(results)
    indices = [index for index, result in enumerate(results) if _has_proof(result)]
    with closing(run_jobs([_create_job(results[i], render) for i in indices], jobs)) as finished:
        for job_index, proof in finished:
            proofs[indices[job_index]] = proof
    return proofs


def _create_job(result: ClaimRecord, render: OutlineRenderer) -> Job:
    arguments = EXPLAIN, render, result.claim, result.decision.certificate, result.lemmas
    return Job(f"{__name__}:explain_certificate", lambda _: arguments)


def explain_certificate(
    explainer: str,
    render: OutlineRenderer,
    claim: Claim,
    certificate: Mapping[str, Any],
    lemmas: Mapping[str, Claim],
) -> object:
    """Run in a worker, which renders the outline too."""
    return render(resolve_name(explainer)(claim, certificate, lemmas), claim.variables)
