"""Renders a certificate as a readable proof: its cases, facts and final combination."""

from collections.abc import Mapping
from typing import Any

from proofs.checker.asymptotics import Reduction
from proofs.checker.certificate import make_vacuity_claim
from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError
from proofs.checker.polynomial import clear_caches
from proofs.checker.syntax import Node
from proofs.explain.asymptotics import print_asymptotic_proof
from proofs.explain.formulas.abbreviations import abbreviate_terms
from proofs.explain.formulas.probabilities import ProbabilityNotation
from proofs.explain.outline import Line, Outline
from proofs.explain.printer import ProofPrinter
from proofs.explain.shortening import shorten_certificate
from proofs.explain.theorems import TheoremPrinter, describe_model
from proofs.explain.trace import trace_certificate
from proofs.language.phrase import Math, Phrase, describe_conditions, join_phrases
from proofs.language.surface import restore_surface_syntax

__all__ = ["Line", "Outline", "explain"]


def explain(
    claim: Claim, certificate: Mapping[str, Any], lemmas: Mapping[str, Claim] | None = None
) -> Outline:
    """The proof in a `proved` or `vacuous` certificate that the checker has accepted."""
    is_vacuous = certificate["verdict"] == "vacuous"
    goal = make_vacuity_claim(claim) if is_vacuous else claim
    if claim.model and not is_vacuous:
        printer = TheoremPrinter(claim, certificate["theorem"], lemmas or {}, _explain_plain)
        lines = tuple(printer.print_theorem())
    elif claim.eventually and not is_vacuous:
        lines = tuple(print_asymptotic_proof(claim, certificate, lemmas or {}, _explain_plain))
    else:
        shortened = shorten_certificate(goal, certificate, lemmas or {})
        lines = _explain_plain(goal, shortened, lemmas or {})
    clear_caches()
    model_lines = (describe_model(claim.model),) if claim.model else ()
    return Outline((*model_lines, *_build_opening(claim, is_vacuous)), lines)


def _explain_plain(
    claim: Claim, certificate: Mapping[str, Any], lemmas: Mapping[str, Claim]
) -> tuple[Line, ...]:
    try:
        return _build_lines(claim, certificate, lemmas)
    except CertificateError, RecursionError:  # rearrangement can exceed a checker limit
        return (Line(("The proof is too large to write out. Its certificate has every step",)),)


def _build_lines(
    claim: Claim, certificate: Mapping[str, Any], lemmas: Mapping[str, Claim]
) -> tuple[Line, ...]:
    printer = ProofPrinter(claim, lemmas)
    lines = printer.print_proof(trace_certificate(claim, certificate, lemmas))
    all_lines = [line for _, line in Outline((), tuple(lines)).walk()]
    cited = {reason for line in all_lines for reason in line.reasons}
    uncited = set(printer.optional_lines) - cited
    for line in all_lines:
        line.body = [x for x in line.body if x not in uncited]
    all_lines = [line for line in all_lines if line not in uncited]
    for number, line in enumerate((line for line in all_lines if line in cited), 1):
        line.number = number
    laws = _restore_probabilities(all_lines, claim) if claim.distributions else []
    definitions = abbreviate_terms(all_lines, claim.variables)
    openings = (("Let ", laws), ("Write ", definitions))
    definition_lines = [Line((word, *join_phrases(items))) for word, items in openings if items]
    return *definition_lines, *(x for x in lines if x not in uncited)


def _restore_probabilities(lines: list[Line], claim: Claim) -> list[Math]:
    """Rewrite `lines` in place, and return the distribution of each new random variable."""
    notation = ProbabilityNotation(claim)
    for line in lines:
        line.phrase = tuple(
            Math(notation.rewrite(x.expr)) if isinstance(x, Math) else x for x in line.phrase
        )
    return notation.definitions


def _build_opening(claim: Claim, is_vacuous: bool) -> tuple[Line, ...]:
    show = Reduction(claim).claim.show if claim.eventually and not is_vacuous else claim.show
    goal: Phrase = (Math(restore_surface_syntax(show)),)
    if is_vacuous:
        goal = ("that no point meets this",)
    elif claim.eventually:
        goal += (" for all large ", Math(claim.eventually))
    conditions = describe_conditions(map(restore_surface_syntax, claim.assume))
    laws = [Math(Node("~", (x, restore_surface_syntax(d)))) for x, d in claim.distributions.items()]
    lines = [Line(("Assume ", *conditions))] if conditions else []
    if laws:
        lines.append(Line(("Let ", *join_phrases(laws), " be independent" * (len(laws) > 1))))
    return *lines, Line(("We show ", *goal))
