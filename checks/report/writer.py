"""Writes the views of report.json."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from checks.report import ci
from checks.report.page import render_page
from checks.report.written_proofs import ProofMarkup
from checks.support.files import write_csv, write_text
from checks.support.serialization import Json
from proofs.checker.claims import ClaimFile


def write_pages(
    report: Json,
    claim_files: Sequence[ClaimFile],
    directory: Path,
    proofs: Mapping[str, ProofMarkup | None],
    render_card: Callable[[Json], str] | None = None,
) -> None:
    """Write index.html, junit.xml, summary.md and claims.csv beside `directory`/certificates."""
    for name, text in (
        ("index.html", render_page(report, claim_files, proofs, render_card)),
        ("junit.xml", ci.render_junit(report)),
        ("summary.md", ci.render_summary(report)),
    ):
        write_text(directory / name, _escape_forbidden_characters(text))
    rows = (list(map(_escape_forbidden_characters, row)) for row in ci.iter_csv_rows(report))
    write_csv(directory / "claims.csv", ci.CSV_HEADER, rows)


def _escape_forbidden_characters(text: str) -> str:
    """Spells out the characters that XML forbids, even as references."""
    forbidden = "[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"
    return re.sub(forbidden, lambda match: ascii(match[0])[1:-1], text)
