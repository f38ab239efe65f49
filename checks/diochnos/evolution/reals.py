"""From closed expressions to the exact numbers that the algorithms take."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial, reduce
from operator import add, mul
from typing import Any

from flint import ctx, fmpq_poly
lazy import sympy

from checks.support.serialization import format_rational
from evolve.conjunctions.algebraic import Real, Root, find_real_roots
from evolve.markov import Enclosure
from proofs.checker.claims import ClaimFile
from proofs.checker.errors import InputError
from proofs.checker.parser import parse
from proofs.checker.syntax import Expr, Node, get_free_names, iter_subterms, substitute
from proofs.language.printer import format_expr
from proofs.numeric import evaluate
from proofs.numeric.inputs import NumberInput, normalize_number

MAX_DEGREE = 32
MAX_INPUT_DIGITS = 1_000


def read_algebraic(given: NumberInput, name: str) -> tuple[Expr, Real]:
    """A rational, or arithmetic on roots such as sqrt(2) - 1: as written, and as a number."""
    try:
        normalized = normalize_number(given)
        expr = parse(normalized) if isinstance(normalized, str) else normalized
        try:
            value = require_digit_limit(evaluate.evaluate_rational(expr), name)
        except evaluate.NotRationalError:
            return expr, _to_algebraic(expr)
    except (ValueError, ArithmeticError) as error:
        raise InputError(
            f"{name} must be a rational or algebraic number, such as 1/3 or sqrt(2)-1: {error}"
        ) from None
    return value, value


def format_probability(expr: Expr) -> str:
    return format_rational(expr) if isinstance(expr, Fraction) else format_expr(expr)


def require_digit_limit(number: Fraction, name: str) -> Fraction:
    if max(abs(number.numerator), number.denominator) > 10**MAX_INPUT_DIGITS:
        raise InputError(f"{name} has more digits than the limit of {MAX_INPUT_DIGITS:,}.")
    return number


def make_function_of_p(
    catalogue: ClaimFile, formula: str, **others: Expr
) -> Callable[[Real], Real]:
    """A formula over the catalogue's definitions, as a function of a p that may be irrational."""
    return partial(
        evaluate_at_p, substitute(parse(formula, ("p", *others), catalogue.macros), others)
    )


def evaluate_at_p(expr: Expr, p: Real) -> Real:
    """The value of an expression that is built from `p` and rationals."""
    if not get_free_names(expr):
        return evaluate.evaluate_rational(expr)
    if not isinstance(expr, Node):
        return p
    parts = [evaluate_at_p(part, p) for part in expr.args]
    match expr.op, parts:
        case "+" | "*" | "min" | "max", _:
            combine: dict[str, Any] = {"+": add, "*": mul, "min": min, "max": max}
            return reduce(combine[expr.op], parts)
        case "neg", [a]:
            return -a
        case "/", [a, b]:
            return a * b**-1
        case "^", [a, Fraction(denominator=1) as b]:
            return a**b.numerator
    raise InputError(f"the formula cannot take `{expr.op}` of p: use arithmetic, min and max.")


@lru_cache(maxsize=16)
def _to_algebraic(expr: Expr) -> Real:
    degree = math.prod(map(_get_root_index, set(iter_subterms(expr))))
    if degree > MAX_DEGREE:
        raise InputError(f"its roots allow a degree of {degree}, past the limit of {MAX_DEGREE}.")
    minimal = sympy.minimal_polynomial(_to_sympy(expr), polys=True)
    coefficients = tuple(int(c) for c in reversed(minimal.all_coeffs()))
    lower, upper = evaluate.enclose_value(expr, digits=MAX_INPUT_DIGITS)
    with ctx.workprec(4 * MAX_INPUT_DIGITS):
        roots = [Enclosure.of(root) for root in find_real_roots(coefficients, ctx.prec)]
    matching_indices = [
        i for i, root in enumerate(roots) if root.lower <= upper and lower <= root.upper
    ]
    if len(matching_indices) != 1:
        raise InputError("it lies too close to a conjugate of itself.")
    return Root(coefficients, matching_indices[0], expr).evaluate(fmpq_poly([0, 1]))


def _get_root_index(expr: Expr) -> int:
    match expr:
        case Node("sqrt", _):
            return 2
        case Node("^", (_, exponent)):
            return evaluate.evaluate_rational(exponent).denominator
    return 1


def _to_sympy(expr: Expr) -> Any:
    if not isinstance(expr, Node):
        return sympy.Rational(require_digit_limit(Fraction(expr), "a number in it"))
    operations = {
        "+": sympy.Add,
        "*": sympy.Mul,
        "^": sympy.Pow,
        "sqrt": sympy.sqrt,
        "neg": lambda a: -a,
        "/": lambda a, b: a / b,
    }
    if expr.op not in operations:
        raise InputError(f"it may use arithmetic and roots, but not `{expr.op}`.")
    return operations[expr.op](*map(_to_sympy, expr.args))
