"""Words with formulas among them, for the terminal, the page and LaTeX to render alike."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from proofs.checker.syntax import Expr, Node
from proofs.language.operators import Precedence
from proofs.language.printer import get_comparison_chain, get_precedence


@dataclass(frozen=True)
class Math:
    expr: Expr


type Phrase = tuple[str | Math, ...]


def render_phrase(
    phrase: Phrase, words: Callable[[str], str], formula: Callable[[Expr], str]
) -> str:
    return "".join(formula(x.expr) if isinstance(x, Math) else words(x) for x in phrase)


def join_phrases(items: Iterable[str | Math], last: str = " and ") -> Phrase:
    """Return "a, b and c"."""
    parts: list[str | Math] = [part for item in items for part in (", ", item)][1:]
    if len(parts) > 1:
        parts[-2] = last
    return tuple(parts)


def describe_conditions(exprs: Iterable[Expr]) -> Phrase:
    """Return "a, b and (c or d)"."""
    clauses = [clause for expr in exprs for clause in _split_clauses(expr)]
    parts: list[str | Math] = []
    for part in join_phrases(map(Math, clauses)):
        is_compound = isinstance(part, Math) and get_precedence(part.expr) < Precedence.COMPARISON
        parts += ["(", part, ")"] if is_compound and len(clauses) > 1 else [part]
    return tuple(parts)


def _split_clauses(expr: Expr) -> list[Expr]:
    if isinstance(expr, Node) and expr.op == "and" and not get_comparison_chain(expr):
        return [clause for part in expr.args for clause in _split_clauses(part)]
    return [expr]


def describe_equations(values: Mapping[str, Expr]) -> Phrase:
    return join_phrases((Math(Node("==", entry)) for entry in values.items()), last=", ")
