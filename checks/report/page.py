"""Renders index.html."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from types import ModuleType

from checks.report import findings
from checks.report.entries import Entry, build_entries, format_anchor
from checks.report.rendering import TEMPLATES, render_template
from checks.report.written_proofs import ProofMarkup
from checks.support.serialization import Json
from proofs.checker.claims import ClaimFile
from proofs.language.statement import Definition, collect_definitions, describe_point
lazy from checks.report import figures


def render_page(
    report: Json,
    files: Sequence[ClaimFile],
    proofs: Mapping[str, ProofMarkup | None],
    render_card: Callable[[Json], str] | None = None,
) -> str:
    claims = build_entries(report, files, proofs)
    sections, defined = findings.get_sections(report), _collect_definitions(claims)
    return render_template(
        TEMPLATES / "report.html",
        report=report,
        sources=[file.path.name for file in files],
        findings=findings,
        sections=sections,
        figures=_load_figures,
        exploration_card=render_card,
        families=_group_by_family(claims),
        entries={entry.claim.id: entry for entry in claims},
        results={result["id"]: result for result in report["claims"]},
        certified_ids={x["id"] for x in report["claims"] if findings.is_certified(x)},
        definitions=defined,
        definition_numbers={key: number for number, key in enumerate(defined, 1)},
        anchor=format_anchor,
        point=describe_point,
    )


def _load_figures() -> ModuleType:
    return figures  # matplotlib is slow to load, and few pages need it


def _group_by_family(claims: list[Entry]) -> dict[str, list[Entry]]:
    families: dict[str, list[Entry]] = {}
    for entry in claims:
        families.setdefault(entry.claim.family, []).append(entry)
    return families


def _collect_definitions(claims: list[Entry]) -> dict[tuple[str, str], Definition]:
    """By name and text, since two files may give one name different meanings."""
    found = {}
    for _, group in groupby(claims, key=lambda entry: id(entry.file)):
        members = list(group)
        macros = members[0].file.macros
        for name, definition in collect_definitions((x.statement for x in members), macros).items():
            found[name, macros[name].body] = definition
    return found
