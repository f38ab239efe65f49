"""Verdicts as an HTML table for a notebook."""

from collections.abc import Sequence
from html import escape
from itertools import repeat

from checks.claims.explanations import render_proofs
from checks.claims.results import ClaimRecord, Comparison
from checks.claims.text import MAX_LISTED, format_baseline, iter_details
from checks.report.written_proofs import ProofMarkup
from proofs.language.mathml import render_mathml
from proofs.language.surface import restore_surface_syntax

_COLOURS = frozendict(proved="#1b9e77", refuted="#d9523c", unknown="#8a8f98")


def render_table(results: Sequence[ClaimRecord], comparison: Comparison | None = None) -> str:
    # A long table leaves its proofs to `explain`, so that it shows at once.
    proofs = render_proofs(results) if len(results) <= MAX_LISTED else repeat(None)
    cells = map(_render_claim_cells, results, proofs, strict=False)
    rows = "".join(f"<tr>{''.join(map(_render_cell, row))}</tr>" for row in cells)
    head = "".join(_render_cell(x, "th") for x in ("claim", "statement", "verdict", "evidence"))
    baseline = escape("\n".join(format_baseline(comparison)))
    # The classes keep a notebook from reading users' dollar signs as mathematics.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><tr>{head}</tr>{rows}</table>'
        + f"<pre>{baseline}</pre>" * bool(baseline)
    )


def _render_cell(markup: str, tag: str = "td") -> str:
    return f'<{tag} style="text-align:left;vertical-align:top">{markup}</{tag}>'


def _render_claim_cells(result: ClaimRecord, proof: ProofMarkup | None) -> tuple[str, ...]:
    claim = result.claim
    show, *assume = (
        render_mathml(restore_surface_syntax(x), claim.variables)
        for x in (claim.show, *claim.assume)
    )
    assumptions = ", ".join(assume)
    colour = _COLOURS.get(result.verdict, "#e0901a")
    expected = "" if result.ok else f"<br>expected {claim.expect}"
    details = list(map(escape, iter_details(result)))
    if proof:
        details.append(f"<details><summary>certificate</summary>{''.join(proof)}</details>")
    return (
        escape(claim.id),
        show + f"<br>for {assumptions}" * bool(assumptions),
        f'<b style="color:{colour}">{result.verdict}</b>{expected}',
        "<br>".join(details) or result.evidence or "",
    )
