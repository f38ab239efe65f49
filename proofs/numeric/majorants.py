"""Polynomial bounds on a term whose variables are natural numbers, such as an inner expectation."""

from fractions import Fraction
from math import prod
from typing import NamedTuple

from flint import arb

from proofs.checker.syntax import COMPARISONS, CONNECTIVES, Expr, Node, get_free_names, is_condition
from proofs.numeric.context import EvaluationContext
from proofs.numeric.numbers import PrecisionError, UndefinedTermError

_MAX_POWER = 8


class Majorant(NamedTuple):
    """The term is defined, and |term| <= scale * the product of (1 + variable)^degree."""

    scale: arb
    degree: int


def find_majorant(context: EvaluationContext, expr: Expr, variables: frozenset[Expr]) -> Majorant:
    """Raise `PrecisionError` unless the term is built like a piecewise polynomial."""

    def is_constant(part: Expr) -> bool:
        return not get_free_names(part) & variables

    def evaluate_constant(part: Expr) -> arb:
        try:
            return abs(arb(context.evaluate_term(part)))
        except UndefinedTermError:  # perhaps only in a branch that is never chosen
            raise PrecisionError("a part of an inner sum is undefined") from None

    def bound_parts(parts: tuple[Expr, ...]) -> list[Majorant]:
        return [find_majorant(context, part, variables) for part in parts]

    match expr:
        case Node(op, parts) if op in (*COMPARISONS, *CONNECTIVES):
            bound_parts(parts)  # a condition only has to be defined
            return Majorant(arb(0), 0)
        case _ if is_constant(expr) and not is_condition(expr):
            return Majorant(evaluate_constant(expr), 0)
        case str():
            return Majorant(arb(1), 1)
        case Node("+" | "neg" | "abs" | "min" | "max" | "if", parts):
            scales, degrees = zip(*bound_parts(parts), strict=True)
            return Majorant(sum(scales, arb(0)), max(degrees))
        case Node("*", parts):
            scales, degrees = zip(*bound_parts(parts), strict=True)
            return Majorant(prod(scales, start=arb(1)), sum(degrees))
        case Node("^", (base, Fraction() as k)) if k in range(1, _MAX_POWER + 1):
            return find_majorant(context, Node("*", (base,) * int(k)), variables)
        case Node("/", (numerator, divisor)) if (
            is_constant(divisor) and evaluate_constant(divisor) > 0
        ):
            scale, degree = find_majorant(context, numerator, variables)
            return Majorant(scale / evaluate_constant(divisor), degree)
        case Node("sum", (index, Fraction() as low, high, Node("*", (weight, factor)))) if (
            low >= 0 and is_constant(Node("sum", (index, low, high, weight)))
        ):
            scale, degree = find_majorant(context, factor, variables | {index})
            growth = Node("^", (Node("+", (index, Fraction(1))), Fraction(degree)))
            moment = Node("sum", (index, low, high, Node("*", (Node("abs", (weight,)), growth))))
            return Majorant(scale * evaluate_constant(moment), degree)
    raise PrecisionError("an inner sum has no polynomial bound")
