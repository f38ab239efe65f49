"""Lists the displayed relations of a paper, and proposes a comment for each readable one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, override

from checks.claims.sources import read_flag
from checks.support.files import read_path, write_bytes
from checks.support.serialization import Json
from proofs.checker.errors import InputError
from proofs.language.latex.clauses import Declarations
from proofs.language.latex.errors import NoRelationError
from proofs.language.latex.inference import LinkReading, infer_declarations
from proofs.language.latex.paper import MarkedFormula, iter_marked_formulas, list_links


class ScannedFormula(NamedTuple):
    path: Path
    line: int
    column: int
    links: tuple[LinkReading, ...]
    is_marked: bool
    comment: str = ""  # what is proposed, if it is readable and not yet marked

    @property
    def is_readable(self) -> bool:
        return any(link.text for link in self.links)

    def to_json(self) -> Json:
        return {
            "file": str(self.path),
            "line": self.line,
            "marked": self.is_marked,
            "readable": self.is_readable,
            "comment": self.comment or None,
            "links": [link._asdict() for link in self.links],
        }


@dataclass(frozen=True, repr=False)
class ScanResult:
    formulas: tuple[ScannedFormula, ...]
    is_written: bool
    ok = True

    def to_json(self) -> Json:
        formulas = [formula.to_json() for formula in self.formulas]
        return {"formulas": formulas, "written": self.is_written, "ok": self.ok}

    @override
    def __repr__(self) -> str:
        lines = []
        for formula in self.formulas:
            status = "readable" if formula.is_readable else "not readable"
            lines.append(
                f"{formula.path}:{formula.line}: {status}" + ", marked" * formula.is_marked
            )
            for link in formula.links:
                lines.append(f"    {link.text or link.latex}")
                lines += [f"        not read: {link.reason}"] * bool(link.reason)
            lines += [f"    {formula.comment}"] * bool(formula.comment)
        readable_count = sum(formula.is_readable for formula in self.formulas)
        lines += ["", f"{readable_count} of {len(self.formulas)} displayed relations are readable."]
        if comment_count := sum(bool(formula.comment) for formula in self.formulas):
            lines.append(
                f"Wrote {comment_count} comment(s)."
                if self.is_written
                else f"--write adds the {comment_count} proposed comment(s) to the paper."
            )
            lines.append(
                "In each, check `int` and `real`, add `assume` clauses, then remove `confirm`."
            )
        return "\n".join(lines).lstrip()


def scan(paper: str | Path, *, write: bool = False) -> ScanResult:
    """List each displayed relation of a `.tex` file. With `write`, add the proposed comments."""
    path, write = read_path(paper, "the paper"), read_flag(write, "write")
    scanned = (_scan_formula(x) for x in iter_marked_formulas(path) if x.formula.is_displayed)
    formulas = tuple(filter(None, scanned))
    if write:
        # A file that is input twice gets each comment once.
        proposals = {(x.path, x.line, x.column): x for x in formulas if x.comment}
        for file, group in groupby(sorted(proposals), key=lambda position: position[0]):
            _insert_comments(file, [proposals[position] for position in group])
    return ScanResult(formulas, write)


def _scan_formula(marked: MarkedFormula) -> ScannedFormula | None:
    formula, span = marked.formula, marked.formula.span
    line, column = span.source.get_position(span.start)
    result = ScannedFormula(span.source.path or Path(), line, column, (), marked.is_marked)
    try:
        links, _ = list_links(formula)
        declarations = Declarations((*marked.inherited, *(marked.own or ())), formula.macros)
        scope, readings = infer_declarations(links, declarations.scope)
    except NoRelationError:
        return None
    except InputError as error:
        return result._replace(links=(LinkReading(span.text, "", str(error)),))
    result = result._replace(links=readings)
    if marked.is_marked or not result.is_readable:
        return result
    kinds = {"int": scope.ints, "real": scope.reals, "sequence": scope.sequences}
    clauses = [f"{kind} {', '.join(names)}" for kind, names in kinds.items() if names]
    clauses += [f"eventually {scope.ints[0] if scope.ints else 'n'}"] * scope.is_asymptotic
    return result._replace(comment=f"% evocert: {'; '.join(['confirm', *clauses])}")


def _insert_comments(path: Path, formulas: Sequence[ScannedFormula]) -> None:
    """Every other byte stays, and a comment adds no space to the typeset paper."""
    lines = path.read_bytes().splitlines(keepends=True)
    newline = next((x[0] for line in lines if (x := re.search(rb"\r\n|\r|\n", line))), b"\n")
    for formula in reversed(formulas):
        text = lines[formula.line - 1].decode(errors="surrogateescape")
        column = formula.column + text.startswith("\ufeff")
        before, after = text[:column], text[column:]
        indentation = "" if before.strip("\ufeff \t") else before.lstrip("\ufeff")
        marked = f"{before}{formula.comment}{newline.decode()}{indentation}{after}"
        lines[formula.line - 1] = marked.encode(errors="surrogateescape")
    write_bytes(path, b"".join(lines))
