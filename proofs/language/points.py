"""Points as JSON. A number is text; a sequence is a list of texts, or text as in `k -> 1/k`."""

from collections.abc import Mapping

from proofs.checker.lexer import tokenize
from proofs.checker.parser import parse
from proofs.checker.sequences import parse_sequence
from proofs.checker.syntax import Expr, Node
from proofs.language.printer import format_expr

type ValueText = str | list[str]
type PointText = dict[str, ValueText]


def format_point(point: Mapping[str, Expr]) -> PointText:
    """
    >>> format_point({"n": parse("2"), "a": parse_sequence(["1/2", "3"])})
    {'n': '2', 'a': ['1/2', '3']}
    """
    return {name: _format_value(value) for name, value in point.items()}


def _format_value(value: Expr) -> ValueText:
    if isinstance(value, Node) and value.op == "list":
        return list(map(format_expr, value.args))
    return format_expr(value)


def parse_value(text: ValueText) -> Expr:
    """Invert `format_point` for one value."""
    is_number = isinstance(text, str) and all(token.text != "->" for token in tokenize(text))
    return parse(str(text)) if is_number else parse_sequence(text)


def is_sequence(value: Expr) -> bool:
    return isinstance(value, Node) and value.op in ("list", "lambda")


def join_elements(text: ValueText) -> str:
    """Return a value as one line of text."""
    return text if isinstance(text, str) else f"[{', '.join(text)}]"
