"""Claims for other tools: a Coq proof, an SMT-LIB problem, or the statement for a paper."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from checks.claims.interactive import Proofs
from checks.claims.prove import decide_located
from checks.claims.sources import (
    InlineClaimOptions,
    load_sources,
    read_strings,
    select_claims,
    to_list,
)
from checks.support.files import write_text
from checks.support.output_directory import open_output_directory
from checks.support.serialization import Json
from proofs.checker.certificate import UNIVERSAL, get_certificate_filename
from proofs.checker.claims import Claim, ClaimFile
from proofs.checker.errors import InputError
from proofs.numeric.inputs import NumberInput
from proofs.portfolio.batch import ResourceLimits
lazy from checks.claims.coq import export_results
lazy from proofs.export.coq import Export
lazy from proofs.export.coq.project import format_build_files, format_project_file
lazy from proofs.export.latex import render_documents
lazy from proofs.export.smt2 import write_problem


class Document(NamedTuple):
    name: str
    text: str | None
    omission: str = ""  # why a claim has no text
    is_required: bool = True  # whether the omission is a failure


class Format(NamedTuple):
    create_documents: Callable[[ClaimFile, Sequence[Claim], Proofs], Iterable[Document]]
    needs_verdicts: bool = True


def _export_coq(file: ClaimFile, claims: Sequence[Claim], proofs: Proofs) -> Iterator[Document]:
    for claim, found in zip(claims, export_results(proofs), strict=True):
        yield _make_coq_document(claim, found, found.text)


def _export_coq_project(
    file: ClaimFile, claims: Sequence[Claim], proofs: Proofs
) -> Iterator[Document]:
    exports = export_results(proofs)
    for claim, found in zip(claims, exports, strict=True):
        yield _make_coq_document(claim, found, format_project_file(found))
    yield from (Document(name, text) for name, text in format_build_files(exports).items())


def _make_coq_document(claim: Claim, found: Export, text: str | None) -> Document:
    return Document(found.file_name, text, f"{claim.id}: {found.reason}", claim.expect in UNIVERSAL)


def _export_smt2(file: ClaimFile, claims: Sequence[Claim], proofs: Proofs) -> Iterator[Document]:
    for claim in claims:
        name = get_certificate_filename(claim.id).removesuffix(".json") + ".smt2"
        try:
            yield Document(name, write_problem(claim))
        except InputError as error:
            yield Document(name, None, f"{claim.id}: {error}")


def _export_latex(file: ClaimFile, claims: Sequence[Claim], proofs: Proofs) -> Iterator[Document]:
    for name, text in render_documents(file, {x.id: x.decision for x in proofs}).items():
        yield Document(name, text)


FORMATS = {
    "coq": Format(_export_coq),
    "coq-project": Format(_export_coq_project),
    "smt2": Format(_export_smt2, needs_verdicts=False),
    "latex": Format(_export_latex),
}


@dataclass(frozen=True, repr=False)
class ExportResult:
    output_directory: Path
    files: tuple[Path, ...]
    omitted: tuple[Document, ...]
    proofs: Proofs  # empty for a format that needs no verdicts

    @property
    def ok(self) -> bool:
        return self.proofs.ok and not any(document.is_required for document in self.omitted)

    def to_json(self) -> Json:
        return {
            "files": list(map(str, self.files)),
            "omitted": [document.omission for document in self.omitted],
            "claims": self.proofs.to_json()["claims"],
            "ok": self.ok,
        }

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        lines = [repr(result) for result in self.proofs if not result.ok]
        lines += [f"{'no file':<11}{document.omission}" for document in self.omitted]
        return "\n".join([*lines, f"Wrote {len(self.files)} file(s) to {self.output_directory}"])


def export(
    format: str,
    source: Any = None,
    *,
    out: str | Path,
    show: Any = None,
    assume: Any = None,
    ints: Any = None,
    reals: Any = None,
    sequences: Any = None,
    random: Mapping[str, str] | str | Iterable[str] | None = None,
    eventually: Any = None,
    latex: bool = False,
    include: str | Path | Iterable[str | Path] | None = None,
    only: str | Iterable[str] | None = None,
    timeout: NumberInput | None = None,
    jobs: int | None = None,
) -> ExportResult:
    """Write a file for each claim of a claim file, a catalogue or an inequality.

    `format` is "coq", "coq-project", "smt2" or "latex". For Coq and LaTeX the claims are decided
    first, as by `prove`.
    """
    if not isinstance(format, str) or format not in FORMATS:
        raise InputError(f"there is no format `{format}`. Use: {', '.join(FORMATS)}.")
    create_documents, needs_verdicts = FORMATS[format]
    limits = ResourceLimits(timeout, jobs)
    files = load_sources(
        to_list(source),
        to_list(show),
        InlineClaimOptions(
            assume, ints, reals, None, include, sequences, random, eventually, latex
        ),
    )
    if len(files) > 1:
        raise InputError("export takes one claim file, or else claims to show.")
    located = select_claims(files, read_strings(only, "only"))
    written, omitted = [], []
    with open_output_directory(out) as output:
        proofs, _ = decide_located(located if needs_verdicts else [], limits)
        for document in create_documents(files[0], [claim for _, claim in located], proofs):
            if document.text is None:
                omitted.append(document)
                output.mark_stale(document.name)
            else:
                write_text(output.staging / document.name, document.text)
                written.append(output.path / document.name)
    return ExportResult(output.path, tuple(written), tuple(omitted), proofs)
