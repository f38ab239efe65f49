"""An enumeration as terminal text."""

from fractions import Fraction
from itertools import groupby

from checks.diochnos.enumeration.results import Enumeration, Gap
from checks.diochnos.evolution.enclosures import enclose_real, enclosure_to_json
from checks.support.terminal import format_brief, format_checks, format_table, join_paragraphs
from evolve.conjunctions.algebraic import Real

_TYPICAL_Q = 3


def format_enumeration(result: Enumeration, q: int | None) -> str:
    shown = [gap for gap in result.gaps if gap.q == q]
    if q is None:
        by_lemma = groupby(result.gaps, lambda gap: gap.lemma)
        shown = [min(rows, key=_get_display_priority) for _, rows in by_lemma]
    header = ("", "q", "bound", "smallest seen", "", "on")
    return join_paragraphs(
        f"{result.pairs:,} pairs at n = {result.n}, p = {result.p_text}: "
        f"{result.violations:,} violations",
        format_checks(result.checks),
        format_table([header, *map(_format_row, shown)]) if shown else "",
        "" if result.covered else "No theorem of the paper covers this p, nor do Lemmas 3-9.",
    )


def _get_display_priority(gap: Gap) -> tuple[bool, int]:
    return gap.holds, abs(gap.q - _TYPICAL_Q) if gap.holds else gap.q


def _format_row(gap: Gap) -> tuple[object, ...]:
    failure = "FAILS" if gap.stated else "fails (not claimed)"
    verdict = failure if not gap.holds else "tight" if gap.tight else "holds"
    second_hypothesis = f", h' = {gap.worse}" if gap.worse else ""
    witness = f"c = {gap.target}, h = {gap.better}{second_hypothesis}"
    return gap.lemma, gap.q, _format_real(gap.bound), _format_real(gap.smallest), verdict, witness


def _format_real(value: Real) -> str:
    is_short = isinstance(value, Fraction) and value.denominator < 10**6
    return format_brief(value if is_short else enclosure_to_json(enclose_real(value)))
