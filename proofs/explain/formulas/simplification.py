"""Small rewritings of an expression that keep its value and make it easier to read."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from proofs.checker.syntax import BINDERS, Expr, Node
from proofs.language.printer import format_expr
from proofs.language.terms import join_operands


def iter_outer_nodes(expr: Expr) -> Iterator[Node]:
    """Outermost first, and none that is under a sum's index."""
    if isinstance(expr, Node):
        yield expr
        for part in expr.args if expr.op not in BINDERS else ():
            yield from iter_outer_nodes(part)


def count_characters(expr: Expr) -> int:
    return len(format_expr(expr))


def make_sum(parts: Iterable[Expr]) -> Expr:
    """A sum without brackets, which opens with a positive part if it has one."""
    flat = _flatten_operands("+", parts)
    flat = sorted(map(_pull_negation, flat), key=lambda x: isinstance(x, Node) and x.op == "neg")
    return join_summands(flat)


def join_summands(parts: list[Expr]) -> Expr:
    return push_negations(join_operands("+", parts or [Fraction(0)]))


def push_negations(expr: Expr) -> Expr:
    """-2*x for -(2*x), except after the first term of a sum, where it reads as a subtraction."""
    if not isinstance(expr, Node) or expr.op in BINDERS:
        return expr
    if expr.op == "+":
        parts = map(_pull_negation, map(push_negations, expr.args[1:]))
        return Node("+", (push_negations(expr.args[0]), *parts))
    match expr:
        case Node("neg", (Node("*" | "/" as op, (first, *rest)),)):
            return Node(op, tuple(map(push_negations, (Node("neg", (first,)), *rest))))
    return Node(expr.op, tuple(map(push_negations, expr.args)))


def _pull_negation(expr: Expr) -> Expr:
    match expr:
        case Node("*" | "/" as op, (first, *rest)):
            match _pull_negation(first):
                case Node("neg", (operand,)):
                    return Node("neg", (Node(op, (operand, *rest)),))
    return expr


def extract_factorials(exponent: Expr) -> Expr:
    """exp of the exponent, where each log(n!) in that comes out as a factor n!."""
    numerators: list[Expr] = []
    denominators: list[Expr] = []
    rest = []
    for part in _flatten_operands("+", [exponent]):
        match part:
            case Node("log", (Node("factorial") as factorial,)):
                numerators.append(factorial)
            case Node("neg", (Node("log", (Node("factorial") as factorial,)),)):
                denominators.append(factorial)
            case _:
                rest.append(part)
    if rest:
        numerators.append(Node("e") if rest == [1] else Node("exp", (join_operands("+", rest),)))
    numerator = join_operands("*", numerators or [Fraction(1)])
    return Node("/", (numerator, join_operands("*", denominators))) if denominators else numerator


def _flatten_operands(op: str, parts: Iterable[Expr]) -> list[Expr]:
    return [y for x in parts for y in (x.args if isinstance(x, Node) and x.op == op else [x])]


def make_ordered_product(factors: Iterable[Expr]) -> Expr:
    return join_operands("*", sorted(_flatten_operands("*", factors), key=_get_factor_rank))


def _get_factor_rank(factor: Expr) -> int:
    """Numbers, then names, then brackets, and functions last."""
    base = factor.args[0] if isinstance(factor, Node) and factor.op == "^" else factor
    if not isinstance(base, Node):
        return 0 if isinstance(factor, Fraction) else 2
    return {"e": 1, "pi": 1, "+": 3}.get(base.op, 4)
