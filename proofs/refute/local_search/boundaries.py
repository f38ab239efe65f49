"""Boundaries at which a claim's truth value may change, and their solutions for one variable."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from proofs.checker.definitions import expand_definition
from proofs.checker.syntax import BINDERS, CONNECTIVES, Expr, Node, get_free_names, substitute
from proofs.language.degree import get_degree
from proofs.language.operators import get_operator
from proofs.language.terms import join_operands
from proofs.numeric.evaluator import make_difference

# Names that no claim can declare: the target value of a boundary, and the sign of a root.
LEVEL, BRANCH = "$level", "$branch"
_ZERO, _ONE = Fraction(0), Fraction(1)


class Boundary:
    """The set where `expr` is 0 or, if `is_rounded` (under floor or ceil), is an integer."""

    def __init__(self, expr: Expr, is_rounded: bool = False):
        self.expr, self.is_rounded = expr, is_rounded
        self.names = tuple(sorted(get_free_names(expr)))
        self._formulas: dict[str, Expr | None] = {}

    def solve_for(self, name: str) -> Expr | None:
        """A heuristic solution of `expr == LEVEL` for the variable `name`."""
        if name not in self._formulas:
            self._formulas[name] = _isolate_variable(self.expr, name, LEVEL)
        return self._formulas[name]


def iter_inner_boundaries(expr: Expr, is_in_term: bool = False) -> Iterator[tuple[Expr, bool]]:
    """Poles, domain bounds, kinks, jumps and zeros of factors, each with its `is_rounded`."""
    if not isinstance(expr, Node):
        return
    op, args = expr
    method = get_operator(op).method
    if method == "definition":
        args = (expand_definition(expr) or _ZERO,)
    elif op in BINDERS:
        index, low, high, term = args
        ends = [end for end in (low, high) if end != Node("inf")]
        yield from ((make_difference(b, a), False) for a, b in pairwise(ends))
        terms = () if _has_series(term) else (substitute(term, {str(index): x}) for x in ends)
        args = (*ends, *terms)
    elif method == "round":
        yield args[0], True
    elif method == "extremum":
        yield from ((make_difference(a, b), False) for a, b in pairwise(args))
    elif method == "comparison" and is_in_term:  # the condition of an `if`
        yield make_difference(*args), False
    elif method in ("log", "power", "divide", "multiply", "sqrt", "abs"):
        yield from ((x, False) for x in args)
        if method in ("log", "power"):
            yield make_difference(args[-1 if method == "log" else 0], _ONE), False
    for part in args:
        yield from iter_inner_boundaries(part, is_in_term or op not in CONNECTIVES)


def _has_series(expr: Expr) -> bool:
    return isinstance(expr, Node) and (expr.op in BINDERS or any(map(_has_series, expr.args)))


def _isolate_variable(expr: Expr, name: str, target: Expr) -> Expr | None:
    if not isinstance(expr, Node):
        return target
    positions = [i for i, x in enumerate(expr.args) if name in get_free_names(x)]
    if len(positions) == 1 and (inner := _invert_operator(expr, positions[0], target)) is not None:
        return _isolate_variable(expr.args[positions[0]], name, inner)
    if get_degree(expr, name) > 1:
        return None
    at_zero, at_one = (substitute(expr, {name: x}) for x in (_ZERO, _ONE))
    return Node("/", (make_difference(target, at_zero), make_difference(at_one, at_zero)))


def _invert_operator(expr: Node, position: int, target: Expr) -> Expr | None:
    """The value of the argument at `position` that gives `expr` the value `target`."""
    others = [x for i, x in enumerate(expr.args) if i != position]
    match expr.op, position, others:
        case "+", _, _:
            return make_difference(target, join_operands("+", others))
        case "*", _, _:
            return Node("/", (target, join_operands("*", others)))
        case "neg", _, _:
            return Node("neg", (target,))
        case "/", 0, [denominator]:
            return Node("*", (target, denominator))
        case "/", 1, [numerator]:
            return Node("/", (numerator, target))
        case "^", 0, [exponent]:
            root = Node("^", (Node("abs", (target,)), Node("/", (_ONE, exponent))))
            return Node("*", (BRANCH, root))
        case "^", 1, [base]:
            return Node("log", (target, base))
        case "sqrt", _, _:
            return Node("^", (target, Fraction(2)))
        case "exp", _, _:
            return Node("log", (target,))
        case "log", 0, []:
            return Node("exp", (target,))
        case "log", 0, [base]:
            return Node("^", (base, target))
        case "log", 1, [argument]:
            return Node("^", (argument, Node("/", (_ONE, target))))
        case "abs", _, _:
            return Node("*", (BRANCH, target))
        case ("floor" | "ceil" | "min" | "max", _, _) | ("if", 1 | 2, _):
            return target
    return None
