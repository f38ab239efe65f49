"""sympy: its sign reasoning with the variables' bounds built in, and its inequality solver."""

from fractions import Fraction
from typing import Any

import sympy

from benchmarks.peers import add_timing
from proofs.checker.claims import Claim
from proofs.checker.syntax import Expr

ENCODINGS = ("assumptions", "solver")
_OPERATIONS = {
    "+": sympy.Add, "*": sympy.Mul, "^": sympy.Pow, "neg": lambda x: -x, "/": lambda a, b: a / b,
    "<": sympy.Lt, "<=": sympy.Le, ">": sympy.Gt, ">=": sympy.Ge, "==": sympy.Eq, "!=": sympy.Ne,
    "and": sympy.And, "or": sympy.Or, "not": sympy.Not, "e": lambda: sympy.E,
    "min": sympy.Min, "max": sympy.Max, "abs": sympy.Abs, "ceil": sympy.ceiling,
}  # fmt: skip


@add_timing
def decide_claim(claim: Claim, encoding: str, seconds: float) -> str:
    """sympy has no time limit of its own; the caller stops it."""
    symbols = {
        x: sympy.Symbol(x, integer=x in claim.ints or None, real=True) for x in claim.variables
    }
    assume = sympy.And(*(_convert_expr(x, symbols) for x in claim.assume))
    show = _convert_expr(claim.show, symbols)
    try:
        return (_decide_by_assumptions if encoding == "assumptions" else _decide_by_solving)(
            assume, show
        )
    except NotImplementedError, TypeError, ValueError:
        return "unknown"


def _convert_expr(expr: Expr, symbols: dict[str, Any]) -> Any:
    if isinstance(expr, str):
        return symbols[expr]
    if isinstance(expr, Fraction):
        return sympy.Rational(expr.numerator, expr.denominator)
    if expr.op in ("sum", "prod"):
        symbols = {**symbols, str(expr.args[0]): sympy.Dummy(integer=True)}
        index, low, high, term = (_convert_expr(x, symbols) for x in expr.args)
        return (sympy.summation if expr.op == "sum" else sympy.product)(term, (index, low, high))
    operation = _OPERATIONS.get(expr.op) or getattr(sympy, expr.op)
    return operation(*(_convert_expr(x, symbols) for x in expr.args))


def _decide_by_assumptions(assume: Any, show: Any) -> str:
    """Each variable with a lower bound becomes that bound plus a symbol of known sign."""
    shifted = {}
    for bound in sympy.And.make_args(assume):
        if isinstance(bound, sympy.Ge | sympy.Gt | sympy.Le | sympy.Lt):
            x, lower_bound = bound.gts, bound.lts
            if (
                x.is_Symbol
                and lower_bound.is_number
                and (lower_bound.is_integer or not x.is_integer)
            ):
                sign = "positive" if bound.rel_op in "<>" else "nonnegative"
                shifted[x] = lower_bound + sympy.Dummy(integer=x.is_integer, **{sign: True})
    is_true = sympy.simplify(show.subs(shifted)) == sympy.true or sympy.ask(show, assume)
    return "true" if is_true else "unknown"


def _decide_by_solving(assume: Any, show: Any) -> str:
    """The set of counterexamples, which sympy finds only in one variable."""
    failure = sympy.And(assume, sympy.Not(show))
    if failure in (sympy.true, sympy.false):
        return "false" if failure else "true"
    (x,) = failure.free_symbols
    failures = failure.subs(x, sympy.Dummy(real=True)).as_set()
    empty = (failures & sympy.Integers if x.is_integer else failures).is_empty
    return "unknown" if empty is None else "true" if empty else "false"


# The first use imports much of sympy, which must not count against a claim.
_x = sympy.Symbol("x", real=True)
_decide_by_assumptions(_x > 0, sympy.exp(_x) > _x)
_decide_by_solving(_x > 0, _x**2 > _x)
