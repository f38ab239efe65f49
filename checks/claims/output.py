"""The files that `prove --out` and `verify` write: evidence, report.json and its views."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from checks.claims.report import ReportRecord
from checks.claims.results import ClaimRecord
from checks.claims.sources import INLINE_PATH
from checks.support.files import write_json, write_text
from checks.support.output_directory import OutputDirectory
from checks.support.serialization import Json
from proofs.checker.claims import ClaimFile
from proofs.export.claim_file import format_claim_file
from proofs.language.latex.steps import Paper
from proofs.portfolio.certificate_cache import get_witness_path
lazy from checks.claims.explanations import render_cached_proofs
lazy from checks.report.writer import write_pages

REPORT_FILES = ("report.json", "index.html", "junit.xml", "summary.md", "claims.csv")
_CERTIFICATE_PREFIX = b'{"format":'


def stage_inline_claims(files: Iterable[ClaimFile], output: OutputDirectory) -> None:
    """Save the claims that have no TOML file. This is first, so that a refusal costs no work."""
    for file in files:
        if file.path == INLINE_PATH:
            write_text(output.staging / INLINE_PATH, format_claim_file(file.claims))
            output.require_replaceable(INLINE_PATH)
        elif isinstance(file, Paper):  # for the checker alone, which reads no LaTeX
            name = f"{file.path.stem}.claims.toml"
            write_text(output.staging / name, format_claim_file(file.claims))
            output.require_replaceable(name)


def stage_report(
    report: ReportRecord[Any],
    files: Sequence[ClaimFile],
    output: OutputDirectory,
    jobs: int | None,
    render_card: Callable[[Json], str] | None = None,
) -> None:
    """`render_card` renders an exploration of the `outside` section."""
    (output.staging / "certificates").mkdir(exist_ok=True)
    for result in report.proofs:
        _stage_evidence(result, output)
    document = report.to_json()
    write_json(output.staging / "report.json", document)
    proofs = render_cached_proofs(report.proofs.claims, output, jobs)
    write_pages(document, files, output.staging, proofs, render_card)


def write_certificate(path: Path, certificate: Json) -> None:
    write_text(path, json.dumps(certificate, separators=(",", ":")) + "\n")


def _stage_evidence(result: ClaimRecord, output: OutputDirectory) -> None:
    """An earlier run's evidence is removed where this run has none of that kind."""
    decision, witness_path = result.decision, get_witness_path(result.id)
    documents = {result.certificate_path: decision.certificate, witness_path: None}
    if decision.evidence == "witness" and not decision.certificate:
        witness = {"format": 1, "id": result.id, "verdict": result.verdict, "point": decision.point}
        documents[witness_path] = witness
    for path, document in documents.items():
        if document is None:
            output.mark_stale(path)
        elif not decision.is_reused:
            write_certificate(output.staging / path, document)
            if not output.is_replaceable(path) and _is_damaged_certificate(output.path / path):
                output.back_up(path)
    if decision.smt2:
        write_text(output.staging / result.query_path, decision.smt2)
    else:
        output.mark_stale(result.query_path)


def _is_damaged_certificate(path: Path) -> bool:
    """Whether the file is a certificate that was edited or truncated, not some other file."""
    with suppress(OSError):
        content = b"".join(path.read_bytes().split())
        if _CERTIFICATE_PREFIX.startswith(content):
            return True
        return content.startswith((_CERTIFICATE_PREFIX + b"1,", _CERTIFICATE_PREFIX + b"2,"))
    return False
