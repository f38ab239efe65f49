"""Statements and a table of verdicts for a paper. They need amsmath, amssymb and longtable."""

import textwrap
from collections.abc import Collection, Iterable, Mapping
from typing import Protocol

from proofs.checker.certificate import UNIVERSAL, get_certificate_filename
from proofs.checker.claims import Claim, ClaimFile
from proofs.checker.syntax import get_free_names
from proofs.export.latex_math import render_latex
from proofs.export.latex_text import escape_latex
from proofs.language.phrase import Phrase, render_phrase
from proofs.language.points import ValueText
from proofs.language.statement import (
    Definition,
    Statement,
    collect_definitions,
    describe_point,
    describe_premises,
    parse_statement,
)

DOCUMENT, VERDICTS, DEFINITIONS = "evocert-claims", "evocert-verdicts", "evocert-definitions"
_HEADER = "% Written by evocert. Needs \\usepackage{amsmath,amssymb,longtable}.\n"
_EVIDENCE = {"certificate": "certificate", "solver": "z3 alone, not replayed"}


class Decision(Protocol):
    """What the documents show of a claim's result."""

    @property
    def id(self) -> str: ...
    @property
    def verdict(self) -> str: ...
    @property
    def evidence(self) -> str | None: ...
    @property
    def point(self) -> Mapping[str, ValueText] | None: ...


def render_documents(file: ClaimFile, decisions: Mapping[str, Decision]) -> dict[str, str]:
    """Return by file name each decided claim, the definitions, the table and a main document."""
    claims = [claim for claim in file.claims if claim.id in decisions]
    statements = [parse_statement(claim, file.macros) for claim in claims]
    parts = {
        VERDICTS: _render_table(decisions[claim.id] for claim in claims),
        DEFINITIONS: "".join(
            map(_render_definition, collect_definitions(statements, file.macros).values())
        ),
    }
    for claim, statement in zip(claims, statements, strict=True):
        parts[_get_file_stem(claim.id)] = _render_claim(claim, statement, decisions[claim.id])
    parts[DOCUMENT] = (
        "\\documentclass{article}\n\\usepackage{amsmath,amssymb,longtable}\n\\begin{document}\n"
        f"\\sloppy\n\\section*{{The claims of {escape_latex(file.path.name)}}}\n"
        + "".join(f"\\input{{{stem}.tex}}\n" for stem in parts)
        + "\\end{document}\n"
    )
    return {f"{stem}.tex": _HEADER + _wrap_lines(text) for stem, text in parts.items()}


def _get_file_stem(claim_id: str) -> str:
    stem = get_certificate_filename(claim_id).removesuffix(".json")
    return f"{stem}.claim" if stem in (DOCUMENT, VERDICTS, DEFINITIONS) else stem


def _render_claim(claim: Claim, statement: Statement, decision: Decision) -> str:
    source = f" ({escape_latex(claim.source)})" if claim.source else ""
    return (
        f"\\par\\medskip\\noindent\\textbf{{{escape_latex(claim.id)}}}{source}.\n"
        f"{_render_phrase(describe_premises(claim, statement.assume), claim.variables)}\n"
        + _render_display(render_latex(statement.show, claim.variables))
        + (f"{escape_latex(claim.note)}\n" if claim.note else "")
        + f"\\emph{{{decision.verdict.title()}}} ({_render_evidence(decision)}).\\par\n"
    )


def _render_definition(definition: Definition) -> str:
    names = get_free_names(definition.body) | set(map(str, definition.head.args[1:]))
    return _render_display(" := ".join(render_latex(side, names) for side in definition))


def _render_display(formula: str) -> str:
    r"""Unlike \[ ... \], this breaks a long formula into lines."""
    return f"\\begin{{center}}$\\displaystyle {formula}$\\end{{center}}\n"


def _render_table(decisions: Iterable[Decision]) -> str:
    rows = "".join(
        f"{escape_latex(x.id)} & {x.verdict} & "
        f"\\raggedright {_render_evidence(x)} \\tabularnewline\n"
        for x in decisions
    )
    return (
        "\\begin{longtable}{p{0.4\\linewidth}lp{0.35\\linewidth}}\n"
        f"\\hline\nClaim & Verdict & Evidence \\\\\n\\hline\n\\endhead\n{rows}\\hline\n"
        "\\end{longtable}\n"
    )


def _render_evidence(decision: Decision) -> str:
    if decision.verdict in (*UNIVERSAL, "unknown"):
        return _EVIDENCE.get(decision.evidence or "", "no evidence")
    if not decision.point:
        return "by exact evaluation"
    return f"at {_render_phrase(describe_point(decision.point), decision.point)}"


def _render_phrase(phrase: Phrase, names: Collection[str]) -> str:
    return render_phrase(phrase, escape_latex, lambda expr: f"${render_latex(expr, names)}$")


def _wrap_lines(text: str) -> str:
    """TeX refuses very long lines, and reads a line's end as a space."""
    lines = (
        textwrap.fill(line, 100, break_long_words=False, break_on_hyphens=False)
        for line in text.splitlines()
    )
    return "".join(f"{line}\n" for line in lines if line)
