"""For a claim that fails: a verdict on each link of its chain, and an assumption that it lacks."""

from dataclasses import replace

from checks.claims.interactive import ClaimResult, Proofs
from checks.claims.results import LinkVerdict, list_link_texts
from checks.runtime.deciders import get_decider
from proofs.checker.certificate import UNIVERSAL
from proofs.checker.claims import Claim
from proofs.language.printer import get_comparison_chain
from proofs.portfolio.batch import ResourceLimits, iter_decisions
from proofs.portfolio.process_pool import Job

MAX_DIAGNOSED_CLAIMS = 20
_REPAIR = "proofs.portfolio.repair:find_missing_assumption"
_MAX_REPAIR_CPU_SECONDS = 30


def diagnose_failures(proofs: Proofs, limits: ResourceLimits) -> Proofs:
    """Return `proofs` with `links` and `holds_for` filled in for the first claims that fail."""
    results = list(proofs.claims)
    failed = [i for i, x in enumerate(results) if x.verdict not in UNIVERSAL]
    failed = sorted(failed, key=lambda index: results[index].ok)[:MAX_DIAGNOSED_CLAIMS]
    repaired = [index for index in failed if _can_repair(results[index])]
    jobs = [_create_repair_job(results[index], limits) for index in repaired]
    links = [(index, link) for index in failed for link in _split_chain(results[index])]
    if not (jobs or links):
        return proofs
    lemmas = {x.id: x for index, _ in links for x in results[index].lemmas.values()}
    claims = [*lemmas.values(), *(link for _, link in links)]
    outcomes = dict(iter_decisions(claims, limits, None, jobs, get_decider))
    for position, index in enumerate(repaired):
        if isinstance(outcomes[position], str):
            results[index] = replace(results[index], holds_for=outcomes[position])
    for position, (index, link) in enumerate(links, len(jobs) + len(lemmas)):
        verdict = LinkVerdict(link.id, link.show_text, outcomes[position])
        results[index] = replace(
            results[index], link_verdicts=(*results[index].link_verdicts, verdict)
        )
    return Proofs(tuple(results), proofs.baseline)


def _can_repair(result: ClaimResult) -> bool:
    claim = result.claim
    is_plain = not (claim.model or claim.eventually)
    return is_plain and bool(claim.variables) and result.verdict != "unknown" and not result.ok


def _create_repair_job(result: ClaimResult, limits: ResourceLimits) -> Job:
    # A lemma may lack a certificate, and what is reported must be certified.
    arguments = replace(result.claim, uses=()), dict[str, Claim]()
    seconds = limits.seconds or float("inf")
    return Job(_REPAIR, lambda _: arguments, (), seconds, _MAX_REPAIR_CPU_SECONDS)


def _split_chain(result: ClaimResult) -> list[Claim]:
    claim, texts = result.claim, list_link_texts(result.claim, result.file)
    links = get_comparison_chain(claim.show)
    return [
        replace(claim, id=f"{claim.id}/{number}", show=link, show_text=text)
        for number, (link, text) in enumerate(zip(links, texts, strict=False), 1)
    ]
