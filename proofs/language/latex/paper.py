"""A `.tex` file as a claim file: each link of each marked formula is a claim."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from proofs.checker.claims import Claim, read_claim
from proofs.checker.documents import prefix_errors
from proofs.checker.errors import InputError
from proofs.checker.library import LIBRARY_PREFIX, is_library_lemma
from proofs.language.latex.chains import Link, iter_links, split_statements
from proofs.language.latex.clauses import Clause, Declarations, parse_clauses
from proofs.language.latex.document import Directive, Formula, read_document
from proofs.language.latex.errors import NoRelationError, UnsupportedError
from proofs.language.latex.items import build_items
from proofs.language.latex.macros import expand_macros
from proofs.language.latex.steps import Paper, PaperFormula, Step
from proofs.language.latex.tokens import make_stream
from proofs.language.latex.translation import build_claim_table, parse_link

_UNMARKED = "it has no `% evocert:` comment"


class MarkedFormula(NamedTuple):
    formula: Formula
    inherited: tuple[Clause, ...]  # from the blocks around it
    own: tuple[Clause, ...] | None  # None if no comment points to it
    is_in_block: bool

    @property
    def is_marked(self) -> bool:
        return self.own is not None or (self.is_in_block and self.formula.is_displayed)


def iter_marked_formulas(path: Path) -> Iterator[MarkedFormula]:
    """Yield every formula, with the clauses in force."""
    blocks: list[tuple[Directive, list[Clause]]] = []
    pending: list[tuple[Directive, list[Clause]]] = []
    for part in read_document(path):
        if isinstance(part, Formula):
            inherited, own = (
                tuple(x for _, xs in level for x in xs) for level in (blocks, pending)
            )
            yield MarkedFormula(part, inherited, own if pending else None, bool(blocks))
            pending = []
            continue
        with prefix_errors(part.span.location):
            if part.kind != "end":
                clauses = parse_clauses(part.clauses, part.span.location)
                (blocks if part.kind else pending).append((part, clauses))
            elif not blocks:
                raise InputError("this `% evocert-end` has no `% evocert-begin:`.")
            else:
                blocks.pop()
    for directive, _ in (*pending, *blocks):
        missing = "`% evocert-end`" if directive.kind else "formula"
        raise InputError(f"{directive.span.location}: no {missing} follows this comment.")


def list_links(formula: Formula) -> tuple[list[Link], list[str]]:
    """Return the links, and the side conditions beside them that are not read."""
    items = build_items(expand_macros(formula.tokens, formula.macros))
    layout = split_statements(items, formula.environment)
    links = [link for statement in layout.statements for link in iter_links(statement)]
    if not links:
        raise NoRelationError("it states no relation.")
    return links, layout.side_conditions


def load_paper(path: Path) -> Paper:
    loader = _PaperLoader(path)
    formulas = tuple(
        PaperFormula(x.formula.is_displayed, x.is_marked, loader.read_steps(x))
        for x in iter_marked_formulas(path)
        if x.is_marked or x.formula.is_displayed
    )
    if not loader.claims:
        steps = [step for formula in formulas if formula.is_marked for step in formula.steps]
        if steps:
            first = steps[0]
            raise InputError(f"{first.location}: nothing is checked: {first.reason}")
        raise InputError(f"{path}: no formula is marked. `evocert scan` proposes the comments.")
    return Paper(path, {}, tuple(loader.claims.values()), formulas=formulas)


class _PaperLoader:
    def __init__(self, path: Path):
        self.path = path
        self.claims: dict[str, Claim] = {}
        self.formula_ids: dict[str, list[str]] = {}  # the ids of each formula's claims

    def read_steps(self, marked: MarkedFormula) -> tuple[Step, ...]:
        formula, clauses = marked.formula, (*marked.inherited, *(marked.own or ()))
        whole = Step(formula.span.source.path or self.path, formula.span.line, formula.span.text)
        keywords = {clause.keyword for clause in clauses}
        if not marked.is_marked:
            return (whole._replace(reason=_UNMARKED),)
        if "skip" in keywords:
            return (whole._replace(reason="it is marked `skip`"),)
        if "confirm" in keywords:
            return (whole._replace(reason="review its comment, then remove `confirm` from it."),)
        with prefix_errors(formula.span.location):
            declarations = Declarations(clauses, formula.macros)
            try:
                links, remarks = list_links(formula)
            except UnsupportedError as error:
                if marked.own is not None:
                    raise
                return (whole._replace(reason=str(error)),)
            formula_id, has_line_id = self._choose_id(marked)
            shared = self._build_shared_entries(declarations, remarks)
        whole = whole._replace(has_line_id=has_line_id)
        steps = tuple(
            self._read_link(
                link,
                f"{formula_id}/{number}" if len(links) > 1 else formula_id,
                whole._replace(line=link.line, latex=link.latex),
                declarations,
                shared,
            )
            for number, link in enumerate(links, 1)
        )
        self.formula_ids[formula_id] = [step.claim_id for step in steps if step.claim_id]
        if marked.own is not None and not self.formula_ids[formula_id]:
            raise InputError(f"{steps[0].location}: {steps[0].reason}")
        return steps

    def _choose_id(self, marked: MarkedFormula) -> tuple[str, bool]:
        span = marked.formula.span
        explicit = [clause.text for clause in marked.own or () if clause.keyword == "id"]
        if name := (explicit[-1] if explicit else _find_label(marked.formula)):
            if name in self.formula_ids:
                raise InputError(f'the id "{name}" is repeated. Give each formula its own.')
            return name, False
        prefixes = [clause.text for clause in marked.inherited if clause.keyword == "id"]
        if span.source.path and span.source.path != self.path:
            prefixes.append(
                span.source.path.relative_to(self.path.parent).with_suffix("").as_posix()
            )
        name = ":".join([*prefixes, str(span.line)])
        while name in self.formula_ids:
            name += "+"
        return name, True

    def _build_shared_entries(
        self, declarations: Declarations, remarks: Sequence[str]
    ) -> dict[str, Any]:
        uses: list[str] = []
        for clause in declarations.select_clauses("use"):
            for name in re.split(r"[\s,]+", clause.text):
                if name in self.formula_ids or name in self.claims:
                    uses += self.formula_ids.get(name, [name])
                elif is_library_lemma(LIBRARY_PREFIX + name):
                    uses.append(LIBRARY_PREFIX + name)
                else:
                    raise InputError(f'no earlier formula or library lemma has the id "{name}".')
        note = f"Not read: {'; '.join(remarks)}" if remarks else ""
        return {"use": uses, "note": note, "expect": declarations.get_text("expect") or "proved"}

    def _read_link(
        self,
        link: Link,
        claim_id: str,
        step: Step,
        declarations: Declarations,
        shared: dict[str, Any],
    ) -> Step:
        with prefix_errors(step.location):
            try:
                premises, show = parse_link(link, declarations.scope)
            except UnsupportedError as error:
                return step._replace(reason=str(error))
            if claim_id in self.claims:
                raise InputError(f'the id "{claim_id}" is repeated. Give each formula its own.')
            table = build_claim_table(show, premises, declarations)
            claim = read_claim({"id": claim_id, **table, **shared})
        self.claims[claim_id] = replace(
            claim,
            uses=tuple(x for x in claim.uses if x.id in self.claims),
            library_uses=tuple(x for x in claim.uses if x.id not in self.claims),
        )
        return step._replace(claim_id=claim_id)


def _find_label(formula: Formula) -> str | None:
    stream = make_stream(formula.tokens)
    return next((stream.read_text_argument() for x in stream if x.text == r"\label"), None)
