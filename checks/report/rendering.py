"""Templates. Whatever is put into one is escaped, unless it is markup that evocert made."""

import re
from collections.abc import Collection
from fractions import Fraction
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from checks.support.terminal import format_assignments, format_brief
from proofs.checker.syntax import Expr
from proofs.language.mathml import render_mathml
from proofs.language.phrase import Phrase, render_phrase
from proofs.language.symbols import GREEK

TEMPLATES = Path(__file__).with_name("templates")
_SYMBOLS = GREEK | {"eps": "ε", "<=": "≤", ">=": "≥", "^2": "²"}


def render_template(template: Path, **context: object) -> str:
    """Fill in a template, which may extend "base.html" and import "parts.html"."""
    return _get_environment(template.parent).get_template(template.name).render(context)


def render_math(expr: Expr, names: Collection[str] = ()) -> Markup:
    return Markup(render_mathml(expr, names))


def render_html_phrase(words: Phrase, names: Collection[str] = ()) -> Markup:
    return Markup(render_phrase(words, escape, lambda expr: render_mathml(expr, names)))


def format_significant(number: str | float, digits: int = 6) -> str:
    """A short fraction as it is, and any other number rounded."""
    if "/" in str(number):
        return (
            str(number)
            if len(str(number)) <= 9
            else format_significant(float(Fraction(number)), digits)
        )
    return f"{float(f'{float(number):.{digits}g}'):g}"


def replace_ascii_symbols(prose: str) -> str:
    """evocert's own prose, with the signs that its source spells in ASCII."""
    return re.sub(r"[<>]=|\^2\b|\b(eps|delta|theta|alpha)\b", lambda x: _SYMBOLS[x[0]], prose)


@cache
def _get_environment(directory: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([directory, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "math": render_math,
        "phrase": render_html_phrase,
        "brief": format_brief,
        "assignments": format_assignments,
        "figures": format_significant,
        "symbols": replace_ascii_symbols,
    }
    return environment
