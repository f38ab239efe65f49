"""Polynomials of the normal form as expressions again."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import cast

from proofs.checker.normal_form import get_binder_type
from proofs.checker.polynomial import (
    ONE,
    Atom,
    Monomial,
    Poly,
    Rational,
    get_atoms,
    memoize,
    sum_polys,
)
from proofs.checker.semantics import INDEX, LOG_INDEX, RECIPROCAL_INDEX
from proofs.checker.syntax import (
    BINDERS,
    Expr,
    Node,
    get_free_names,
    is_condition,
    make_fresh_name,
    substitute,
)
from proofs.language.operators import get_operator
from proofs.language.printer import format_expr


@memoize
def poly_to_expr(p: Poly) -> Expr:
    """Return a readable form: p^(q - 1), not exp(q*log(p))/p."""
    ordered = sorted(p.items(), key=lambda term: (term[1] < 0, not term[0], term[0]))
    return make_signed_sum([(c, _term_to_expr(monomial, abs(c))) for monomial, c in ordered])


def format_poly(p: Poly) -> str:
    return format_expr(poly_to_expr(p))


def iter_conjuncts(formula: Expr) -> Iterator[Expr]:
    if isinstance(formula, Node) and formula.op == "and":
        for part in formula.args:
            yield from iter_conjuncts(part)
    else:
        yield formula


def rational_to_expr(number: Fraction) -> Expr:
    """Return an integer or a quotient of integers, which is printed as 1/2 and not as 0.5."""
    numerator = Fraction(number.numerator)
    if number.denominator == 1:
        return numerator
    return Node("/", (numerator, Fraction(number.denominator)))


def make_signed_sum(terms: list[tuple[Rational, Expr]]) -> Expr:
    parts = [term if sign > 0 else Node("neg", (term,)) for sign, term in terms]
    return join_operands("+", parts) if parts else Fraction(0)


def join_operands(op: str, parts: list[Expr]) -> Expr:
    return Node(op, tuple(parts)) if len(parts) > 1 else parts[0]


def series_to_expr(
    x: Atom, op: str, convert: Callable[[Poly], Expr], taken: frozenset[str]
) -> Expr:
    """Return a Sum or Prod atom under the name `op`, with indices that are not in `taken`."""
    low, high, *parameters = map(convert, x.args)
    template = Node(op, (INDEX, "$low", "$high", x.label))
    series = name_indices(template, taken | get_free_names(template))  # with any sequence
    values = {f"${i}": value for i, value in enumerate(parameters)}
    return substitute(series, values | {"$low": low, "$high": high})


def name_indices(expr: Expr, taken: frozenset[str]) -> Expr:
    """Return `expr` with a readable name for each index, which is not in `taken`."""
    if not isinstance(expr, Node):
        return expr
    if expr.op not in BINDERS:
        return Node(expr.op, tuple(name_indices(x, taken) for x in expr.args))
    index, low, high, term = expr.args
    name = next((x for x in "kjil" if x not in taken), make_fresh_name("k", taken))
    parts = (low, high, substitute(term, {str(index): name}))
    return Node(expr.op, (name, *(name_indices(x, taken | {name}) for x in parts)))


def _term_to_expr(monomial: Monomial, coefficient: Rational) -> Expr:
    exponents: dict[Poly, Poly] = {}
    rest = []
    for x, k in monomial:
        base, exponent = _split_power(x)
        if base is None:
            rest.append(exponent * k)
        else:
            exponents[base] = exponents.get(base, Poly()) + exponent * k
    numerator_factors: list[Expr] = [Fraction(coefficient.numerator)] * (coefficient.numerator != 1)
    denominator_factors: list[Expr] = [Fraction(coefficient.denominator)] * (
        coefficient.denominator != 1
    )
    for base, exponent in exponents.items():
        is_inverted = (exponent.number or 0) < 0
        (denominator_factors if is_inverted else numerator_factors).append(
            _make_power(base, -exponent if is_inverted else exponent)
        )
    if rest:
        numerator_factors.append(_make_exponential(sum_polys(rest)))
    numerator = join_operands("*", numerator_factors or [Fraction(1)])
    return (
        Node("/", (numerator, join_operands("*", denominator_factors)))
        if denominator_factors
        else numerator
    )


def _split_power(x: Atom) -> tuple[Poly | None, Poly]:
    """Return x as base^exponent. The base is None for e."""
    if x.kind != "exp":
        return x.poly, ONE
    (monomial,) = x.args[0]
    logs = [y for y, k in monomial if y.kind == "log" and k == 1]
    if not logs:
        return None, x.args[0]
    chosen = max(logs, key=lambda y: y.args[0].number is None)
    return chosen.args[0], Poly({tuple(f for f in monomial if f[0] != chosen): 1})


def _make_power(base: Poly, exponent: Poly) -> Expr:
    base_expr = _atom_to_expr(base.atom) if base.atom else poly_to_expr(base)
    if exponent == ONE:
        return base_expr
    if exponent.number == Fraction(1, 2):
        return Node("sqrt", (base_expr,))
    return Node("^", (base_expr, poly_to_expr(exponent)))


def _make_exponential(exponent: Poly) -> Expr:
    if (x := exponent.atom) and x.label == LOG_INDEX and x.args[0] == ONE and x.kind == "Sum":
        return Node("factorial", (poly_to_expr(x.args[1]),))
    return Node("e") if exponent == ONE else Node("exp", (poly_to_expr(exponent),))


def _atom_to_expr(x: Atom) -> Expr:
    if not x.args:
        return Node("pi") if x.kind == "pi" else x.label
    if x.kind == "Hold":
        return poly_to_expr(x.args[0])
    if x.kind == "at":
        return Node("at", (x.label, poly_to_expr(x.args[0])))
    if not get_binder_type(x.kind):
        return Node(x.kind, (poly_to_expr(x.args[0]),))
    if (x.kind, x.label, x.args[0], x.args[-1]) == ("Sum", RECIPROCAL_INDEX, ONE, ONE):
        return Node("harmonic", (poly_to_expr(x.args[1]),))
    names = (get_free_names(y.label) for y in get_atoms(x.poly) if not y.args)
    binder = binder_to_expr(x, poly_to_expr, frozenset().union(*names))
    return Node("if", (binder, Fraction(1), Fraction(0))) if is_condition(binder) else binder


def binder_to_expr(x: Atom, convert: Callable[[Poly], Expr], taken: frozenset[str]) -> Expr:
    """Return a binder atom as the claim operator that it equals where that one is defined."""
    name = x.kind.removesuffix("Inf")
    op = "all_real" if name == "AllReal" else get_operator(name).counterpart or name
    binder = cast(Node, series_to_expr(x, op, convert, taken))
    index, low, high, body = binder.args
    return Node(op, (index, low, high if name == x.kind else Node("inf"), body))
