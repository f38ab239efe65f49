"""Expressions as text that parses back to the same tree."""

import itertools
from collections.abc import Callable
from fractions import Fraction
from math import log

from proofs.checker.syntax import COMPARISONS, Expr, Node, get_free_names, substitute
from proofs.language.operators import Precedence, get_operator


def format_expr(expr: Expr) -> str:
    """
    >>> from proofs.checker.parser import parse
    >>> format_expr(parse("0 < (1-1/n)**(n-1) ≤ 0.5", ["n"], condition=True))
    '0 < (1 - 1/n)^(n - 1) <= 0.5'
    """
    if isinstance(expr, str):
        return expr
    if isinstance(expr, Fraction):
        return _format_number(expr)
    if links := get_comparison_chain(expr):
        rest = (f" {link.op} {format_expr(link.args[1])}" for link in links)
        return format_expr(links[0].args[0]) + "".join(rest)
    return _FORMATTERS[get_operator(expr.op).syntax](expr)


def get_precedence(expr: Expr) -> Precedence:
    """Return how tightly the outermost operator binds."""
    if isinstance(expr, str):
        return Precedence.ATOM
    if isinstance(expr, Fraction):
        if "/" in _format_number(expr):
            return Precedence.PRODUCT
        return Precedence.SIGN if expr < 0 else Precedence.ATOM
    return Precedence.COMPARISON if get_comparison_chain(expr) else get_operator(expr.op).precedence


def get_comparison_chain(expr: Expr) -> list[Node]:
    """Return the links of a conjunction that can be written a < b <= c, or none."""
    if not isinstance(expr, Node) or expr.op != "and":
        return []
    links = [x for x in expr.args if isinstance(x, Node) and x.op in COMPARISONS]
    is_connected = all(a.args[1] == b.args[0] for a, b in itertools.pairwise(links))
    return links if len(links) == len(expr.args) and is_connected else []


def spell_quantity(node: Node) -> Node:
    """Return a model's quantity as it is written: E(T), Pr(T > N) or Pr(condition, N)."""
    if node.op == "expected_time":
        return Node("E", ("T",))
    if node.op == "tail_probability":
        return Node("Pr", (Node(">", ("T", *node.args)),))
    condition, step_count = node.args
    unprimed = {name: name.removesuffix("'") for name in get_free_names(condition)}
    return Node("Pr", (substitute(condition, unprimed), step_count))


def _format_operand(expr: Expr, precedence: int) -> str:
    """Add parentheses unless `expr` binds more tightly than `precedence`."""
    return format_expr(expr) if get_precedence(expr) > precedence else f"({format_expr(expr)})"


def _format_infix(node: Node, separator: str = "") -> str:
    precedence = get_operator(node.op).precedence
    return (separator or f" {node.op} ").join(_format_operand(x, precedence) for x in node.args)


def _format_sum(node: Node) -> str:
    text = [_format_operand(node.args[0], Precedence.SUM)]
    for term in node.args[1:]:
        if isinstance(term, Node) and term.op == "neg":
            text += " - ", _format_operand(term.args[0], Precedence.SUM)
        else:
            text += " + ", _format_operand(term, Precedence.SUM)
    return "".join(text)


def _format_product(node: Node) -> str:
    """a/b*c is read as (a/b)*c, so a leading quotient needs no parentheses."""
    first, *rest = node.args
    is_quotient = isinstance(first, Node) and first.op == "/"
    head = _format_operand(first, Precedence.PRODUCT - is_quotient)
    return "*".join([head, *(_format_operand(x, Precedence.PRODUCT) for x in rest)])


def _format_quotient(node: Node) -> str:
    numerator = _format_operand(node.args[0], Precedence.SUM)
    return f"{numerator}/{_format_operand(node.args[1], Precedence.PRODUCT)}"


def _format_call(name: str, args: tuple[Expr, ...]) -> str:
    return f"{name}({', '.join(map(format_expr, args))})"


def _format_macro(node: Node) -> str:
    name = str(node.args[0])
    return _format_call(name, node.args[1:]) if node.args[1:] else name


def _format_number(number: Fraction) -> str:
    """Use a decimal where there is one, since the parser reads only decimals as fractions."""
    two_count = (number.denominator & -number.denominator).bit_length() - 1
    scale = max(two_count, round(log(number.denominator >> two_count, 5)))
    if not scale or 10**scale % number.denominator:
        return str(number)
    digits = str(abs(number.numerator) * 10**scale // number.denominator).zfill(scale + 1)
    return "-" * (number < 0) + f"{digits[:-scale]}.{digits[-scale:]}"


_FORMATTERS: frozendict[str, Callable[[Node], str]] = frozendict(
    {
        "infix": _format_infix,
        "add": _format_sum,
        "multiply": _format_product,
        "divide": _format_quotient,
        "power": lambda node: _format_infix(node, "^"),
        "negate": lambda node: "-" + _format_operand(node.args[0], Precedence.SIGN),
        "not": lambda node: "not " + _format_operand(node.args[0], Precedence.NOT),
        "name": lambda node: node.op,
        "call": lambda node: _format_call(*node),
        "macro": _format_macro,
        "element": lambda node: f"{format_expr(node.args[0])}[{format_expr(node.args[1])}]",
        "list": lambda node: f"[{', '.join(map(format_expr, node.args))}]",
        "lambda": lambda node: f"{format_expr(node.args[0])} -> {format_expr(node.args[1])}",
        "quantity": lambda node: format_expr(spell_quantity(node)),
    }
)
