"""sympy expressions as claims. The tree is converted; no text is evaluated."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any

import sympy

from proofs.checker.errors import InputError
from proofs.checker.limits import MAX_NESTING
from proofs.checker.signatures import FUNCTIONS
from proofs.checker.syntax import Expr, Node
from proofs.language.operators import OPERATORS, get_operator
from proofs.language.terms import join_operands

type _Convert = Callable[[Any], Expr]

_FLOAT_DIGITS = 12  # a float with more was computed, as 1/3 is, and not typed


def convert_expression(expr: Any, depth: int = 0) -> Expr:
    if depth > MAX_NESTING:
        raise InputError(f"this is nested past the limit of {MAX_NESTING} levels.")
    if isinstance(expr, bool) or expr is sympy.true or expr is sympy.false:
        raise InputError(
            f"this was reduced to {expr} before evocert saw it. Give it as text, or build it "
            "with sympy.Eq(a, b, evaluate=False), sympy.Ge(a, b, evaluate=False) and the like."
        )
    require_sympy(expr)
    convert = partial(convert_expression, depth=depth + 1)
    if isinstance(expr, sympy.Symbol | sympy.Idx) or hasattr(expr, "pspace"):
        return str(expr.name)
    if expr.is_Rational or expr.is_Float:
        return _convert_number(expr)
    if isinstance(expr, sympy.Implies):
        return Node("or", (Node("not", (convert(expr.args[0]),)), convert(expr.args[1])))
    op = _find_operator(expr)
    return _CONVERTERS.get(get_operator(op).method, _convert_arguments)(op, expr, convert)


def _find_operator(expr: Any) -> str:
    """A function that the user defined is not sympy's, whatever its name."""
    name = type(expr).__name__
    if (type(expr).__module__ or "").startswith("sympy."):
        for op in (*OPERATORS, *FUNCTIONS):
            if get_operator(op).sympy == name:
                return op
    raise InputError(f"the claim language has no `{name}`.")


def _convert_arguments(op: str, expr: Any, convert: _Convert) -> Expr:
    return Node(op, tuple(map(convert, expr.args)))


def _convert_constant(op: str, expr: Any, convert: _Convert) -> Expr:
    return Node("exp", (Fraction(1),)) if op == "e" else Node(op)  # a variable may be named e


def _convert_power(op: str, expr: Any, convert: _Convert) -> Expr:
    if expr.exp == sympy.S.Half:
        return Node("sqrt", (convert(expr.base),))
    return (_convert_product if _is_reciprocal(expr) else _convert_arguments)(op, expr, convert)


def _convert_product(op: str, expr: Any, convert: _Convert) -> Expr:
    """Write signs and reciprocals as people do: -a/b for (-1)*a*b^(-1)."""
    factors = sympy.Mul.make_args(expr)
    numerators = [convert(x) for x in factors if not _is_reciprocal(x) and x != -1]
    product = join_operands("*", numerators or [Fraction(1)])
    for factor in filter(_is_reciprocal, factors):
        product = Node("/", (product, convert(factor.base)))
    return Node("neg", (product,)) if sum(x == -1 for x in factors) % 2 else product


def _convert_series(op: str, expr: Any, convert: _Convert) -> Expr:
    term = convert(expr.function)
    for limits in expr.limits:
        if len(limits) != 3:
            raise InputError(f"`{type(expr).__name__}` needs both limits of `{limits[0]}`.")
        term = Node(op, (*map(convert, limits), term))
    return term


def _convert_element(op: str, expr: Any, convert: _Convert) -> Expr:
    if len(expr.indices) != 1:
        raise InputError(f"`{expr}` has {len(expr.indices)} indices, and a sequence has one.")
    return Node(op, (str(expr.base.name), convert(expr.indices[0])))


def _convert_moment(op: str, expr: Any, convert: _Convert) -> Expr:
    """Write a conditional probability or expectation as a quotient."""
    argument, *conditions = map(convert, expr.args)
    if not conditions:
        return Node(op, (argument,))
    if op == "Var":
        raise InputError("the claim language has no conditional `Variance`.")
    (condition,) = conditions
    restricted = (
        Node("and", (argument, condition))
        if op == "Pr"
        else Node("if", (condition, argument, Fraction(0)))
    )
    return Node("/", (Node(op, (restricted,)), Node("Pr", (condition,))))


def _convert_piecewise(op: str, expr: Any, convert: _Convert) -> Expr:
    """Where no condition holds, the term is undefined."""
    term: Expr = Node("/", (Fraction(1), Fraction(0)))
    for value, condition in reversed(expr.args):
        if isinstance(condition, sympy.ITE):
            condition = condition.to_nnf()
        branch = convert(value)
        term = branch if is_true(condition) else Node(op, (convert(condition), branch, term))
    return term


# By the operator's method. Any other operator takes sympy's arguments as they are.
_CONVERTERS = frozendict(
    {
        "constant": _convert_constant,
        "power": _convert_power,
        "multiply": _convert_product,
        "series": _convert_series,
        "integral": _convert_series,
        "if": _convert_piecewise,
        "element": _convert_element,
        "moment": _convert_moment,
    }
)


def is_true(condition: Any) -> bool:
    """As `n >= 1` is for a positive integer n. Python's own True may come from a mistaken `!=`."""
    return condition is sympy.true


def require_sympy(expr: Any) -> None:
    if not isinstance(expr, sympy.Basic):
        raise InputError(f"text or a sympy expression is needed, not {type(expr).__name__}.")


def _convert_number(number: Any) -> Expr:
    if number.is_Rational:
        value = Fraction(int(number.p), int(number.q))
    else:
        decimal = Decimal(str(number))
        if len("".join(map(str, decimal.as_tuple().digits)).strip("0")) > _FLOAT_DIGITS or (
            float(decimal) != float(number)
        ):
            raise InputError(f"{number} is a rounded float. Write it as sympy.Rational(a, b).")
        value = Fraction(decimal)
    return Node("neg", (-value,)) if value < 0 else value


def _is_reciprocal(expr: Any) -> bool:
    return bool(expr.is_Pow and expr.exp == -1)
