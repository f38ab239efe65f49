"""Antiderivatives, sums, limits and numerical values from sympy and mpmath. None is trusted."""

from collections.abc import Callable
from fractions import Fraction
from math import prod
from typing import Any

lazy import mpmath
lazy import sympy
lazy from sympy.concrete.gosper import gosper_term

from proofs.checker.errors import InputError
from proofs.checker.polynomial import Atom, Poly, get_atoms
from proofs.checker.semantics import LOG_INDEX
from proofs.language.poly_structure import get_complexity, get_variables
from proofs.search import config
from proofs.search.binders.conditions import evaluate_term
from proofs.search.context import Context
lazy from proofs.language.sympy_reader import convert_expression


def _convert_poly(p: Poly, library: Any, convert_leaf: Callable[[Atom], Any | None]) -> Any:
    """p in sympy or mpmath, which use the same names. KeyError for an atom that they lack."""

    def convert_power(x: Atom, k: Any) -> Any:
        if (leaf := convert_leaf(x)) is not None:
            return leaf**k
        args = [_convert_poly(arg, library, convert_leaf) for arg in x.args]
        if x.kind == "exp":
            return library.exp(args[0] * k)
        if x.kind == "Sum" and x.label == LOG_INDEX:
            return library.log(library.factorial(args[1]) / library.factorial(args[0] - 1)) ** k
        if x.kind in ("log", "floor"):
            return getattr(library, x.kind)(args[0]) ** k
        return {"pi": library.pi}[x.kind] ** k

    def convert_number(c: int | Fraction) -> Any:
        return library.factorial(0) * c.numerator / c.denominator

    terms = (
        convert_number(c) * prod(convert_power(x, convert_number(k)) for x, k in monomial)
        for monomial, c in p.items()
    )
    return sum(terms, convert_number(0))


def _ask_sympy(ctx: Context, p: Poly, t: Atom, query: Callable[[Any, Any], Any]) -> Poly | None:
    """`query(p, t)` as a polynomial of `ctx`, if p is short and the answer is elementary."""
    if get_complexity(p) > config.SYMPY_MAX_COMPLEXITY:
        return None
    ctx.search.budget.spend(config.SYMPY_WORK)
    leaves = sorted(x for x in get_atoms(p) | {t} if x in get_variables(x.poly))
    symbols = {
        x: sympy.Symbol(f"x{i}", real=True, positive=ctx.is_entailed(x.poly, True) or None)
        for i, x in enumerate(leaves)
    }
    try:
        answer = query(_convert_poly(p, sympy, symbols.get), symbols[t])
        expr = convert_expression(answer)
    except KeyError, InputError, NotImplementedError, sympy.PolynomialError, TypeError:
        return None
    return evaluate_term(ctx, expr, {str(symbol): x.poly for x, symbol in symbols.items()})


def propose_antiderivative(ctx: Context, p: Poly, t: Atom) -> Poly | None:
    return _ask_sympy(ctx, p, t, lambda f, x: sympy.integrate(f, x, conds="none", meijerg=False))


def propose_antidifference(ctx: Context, p: Poly, t: Atom) -> Poly | None:
    """G with G(t) - G(t - 1) = p(t), for a hypergeometric term p."""
    return _ask_sympy(ctx, p, t, lambda f, k: sympy.factor(f * (gosper_term(f, k) + 1)))


def propose_limit(ctx: Context, p: Poly, t: Atom) -> Poly | None:
    """The finite limit of p as t grows."""
    return _ask_sympy(ctx, p, t, lambda f, x: sympy.limit(f, x, sympy.oo))


def estimate_series(ctx: Context, term: Poly, t: Atom, start: Poly) -> Fraction | None:
    """The sum of a term without parameters from `start` to infinity, to about ten digits."""
    if get_variables(term) != {t} or start.number is None:
        return None
    ctx.search.budget.spend(config.NUMERICAL_SUM_WORK)

    def evaluate_at(k: Any) -> Any:
        return _convert_poly(term, mpmath, {t: k}.get)

    try:
        with mpmath.workdps(12):
            value = mpmath.nsum(evaluate_at, [int(start.number), mpmath.inf], method="e")
            return Fraction(float(value))
    except KeyError, TypeError, ValueError, OverflowError, ZeroDivisionError:
        return None
