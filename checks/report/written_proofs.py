"""A written proof as fragments of HTML that need no style sheet."""

import re
from collections.abc import Collection, Iterable
from html import escape
from typing import NamedTuple

from proofs.language.phrase import render_phrase
lazy from proofs.explain import Line, Outline
lazy from proofs.language.mathml import render_mathml

_PROOF_TAG = re.compile(
    r"</?(?:p|b|blockquote|details|summary|wbr|math|m[ino]|mtext|mspace|mrow|mfrac|msqrt|mroot"
    r"|msub|msup|msubsup"
    r"|munder|mover|munderover|mtable|mtr|mtd)"
    r'(?: (?:form|width|mathvariant|linethickness|columnalign|stretchy)="[\w.]*"'
    r'| style="font-style:italic")*/?>'
)


class ProofMarkup(NamedTuple):
    opening: str  # the claim, with its definitions expanded
    body: str


def render_outline(outline: Outline, names: Collection[str]) -> ProofMarkup:
    """`names` are the claim's variables, which get distinct symbols."""
    return ProofMarkup(_render_lines(outline.opening, names), _render_lines(outline.lines, names))


def is_proof_markup(text: object) -> bool:
    """Whether stored `text` has only the tags that `render_outline` writes."""
    return isinstance(text, str) and "<" not in _PROOF_TAG.sub("", text)


def _render_lines(lines: Iterable[Line], names: Collection[str]) -> str:
    parts = []
    for line in lines:
        label = f"<b>({line.number})</b> " if line.number else ""
        sentence = render_phrase(line.sentence, escape, lambda expr: render_mathml(expr, names))
        body = f"<blockquote>{_render_lines(line.body, names)}</blockquote>\n" if line.body else ""
        if line.is_folded:
            parts.append(f"<details><summary>{label}{sentence}</summary>\n{body}</details>\n")
        else:
            parts.append(f"<p>{label}{sentence}</p>\n{body}")
    return "".join(parts)
