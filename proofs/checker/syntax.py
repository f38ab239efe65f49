"""Syntax trees: free names and capture-avoiding substitution."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from proofs.checker.signatures import COMPARISONS as COMPARISONS
from proofs.checker.signatures import CONNECTIVES as CONNECTIVES
from proofs.checker.signatures import SIGNATURES


class Node(NamedTuple):
    """An operator of `proofs.checker.signatures` and its arguments."""

    op: str
    args: tuple[Expr, ...] = ()


type Expr = Fraction | str | Node

INFINITY = Node("inf")
# Their arguments are the index's name, two limits, and the body in which the index is bound.
BINDERS = frozenset(name for name, signature in SIGNATURES.items() if signature.binder)
_CONDITIONS = frozenset(name for name, signature in SIGNATURES.items() if signature.is_condition)
_TOTAL_OPERATORS = frozenset(
    ("+", "*", "neg", "e", "pi", "exp", "abs", "floor", "ceil", "min", "max", "if", *COMPARISONS)
)


def is_condition(expr: Expr) -> bool:
    return isinstance(expr, Node) and expr.op in _CONDITIONS


def is_total(expr: Expr) -> bool:
    """Whether the operators of `expr` show that it is defined everywhere."""
    if not isinstance(expr, Node):
        return True
    if expr.op == "/":
        return isinstance(expr.args[1], Fraction) and expr.args[1] > 0 and is_total(expr.args[0])
    return expr.op in _TOTAL_OPERATORS and all(map(is_total, expr.args))


def iter_subterms(expr: Expr) -> Iterator[Expr]:
    """Yield `expr` and all its subterms, outermost first."""
    yield expr
    if isinstance(expr, Node):
        for argument in expr.args:
            yield from iter_subterms(argument)


def get_free_names(expr: Expr) -> frozenset[str]:
    """Return the free variables and the sequence names of `expr`."""
    if not isinstance(expr, Node):
        return frozenset([expr] if isinstance(expr, str) else [])
    if expr.op in BINDERS or expr.op == "lambda":
        index, *limits, body = expr.args
        return (get_free_names(body) - {index}).union(*map(get_free_names, limits))
    names: set[str] = set()
    for x in expr.args:
        if isinstance(x, str):
            names.add(x)
        elif isinstance(x, Node):
            names |= get_free_names(x)
    return frozenset(names)


def make_fresh_name(name: str, taken: frozenset[str]) -> str:
    while name in taken:
        name += "_"
    return name


def substitute(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    """Replace free names, and rename an index that would capture one.

    The value of a sequence is a name, a `lambda` or a `list`.
    """
    if not isinstance(expr, Node):
        return values.get(expr, expr) if isinstance(expr, str) else expr
    if expr.op in BINDERS or expr.op == "lambda":
        index, *limits, body = expr.args
        used = (get_free_names(values.get(name, name)) for name in get_free_names(body) - {index})
        renamed = make_fresh_name(str(index), frozenset().union(*used))
        body = substitute(body, {**values, str(index): renamed})
        return Node(expr.op, (renamed, *(substitute(limit, values) for limit in limits), body))
    args = tuple(substitute(argument, values) for argument in expr.args)
    if expr.op != "at" or not isinstance(args[0], Node):
        return Node(expr.op, args)
    index, body = convert_to_lambda(args[0]).args
    element = substitute(body, {str(index): args[1]})
    if is_total(expr.args[1]):
        return element
    # The element is undefined where its index is, even if `body` ignores the index.
    return Node("if", (Node("==", (args[1], args[1])), element, element))


def convert_to_lambda(sequence: Node) -> Node:
    """Return a `list` as the `lambda` that finds an element by binary search."""
    if sequence.op == "lambda":
        return sequence
    index = make_fresh_name("i", get_free_names(sequence))
    elements = (Fraction(0), *sequence.args, Fraction(0))

    def select_element(first: int, last: int) -> Expr:
        if first == last:
            return elements[first]
        middle = (first + last) // 2
        branches = select_element(first, middle), select_element(middle + 1, last)
        return Node("if", (Node("<=", (index, Fraction(middle))), *branches))

    return Node("lambda", (index, select_element(0, len(elements) - 1)))
