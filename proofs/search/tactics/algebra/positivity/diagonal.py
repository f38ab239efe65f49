"""Points at which all variables are equal, where a symmetric inequality is usually tight."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from proofs.checker.normal_form import substitute_atom
from proofs.checker.polynomial import Poly, to_poly
from proofs.language.poly_structure import factorize, get_variables
from proofs.search.context import Context
from proofs.search.sampling.points import Float, Points
from proofs.search.tactics.algebra.positivity.rings import list_stated_constraints

_VALUES = list(
    dict.fromkeys(
        Fraction(side * p, q) for side in (1, -1) for q in range(1, 7) for p in range(1, 7)
    )
)


def evaluate_on_diagonal(p: Poly, value: Poly) -> Poly:
    for x in sorted(get_variables(p)):
        p = substitute_atom(p, x, value)
    return p


def iter_diagonal_roots(constraint: Poly) -> Iterator[Poly]:
    """Yield the rational values that make `constraint` zero when every variable has them."""
    x = min(get_variables(constraint))
    for factor, _ in factorize(evaluate_on_diagonal(constraint, x.poly))[1]:
        if factor.keys() == (x.poly + 1).keys():
            yield to_poly(Fraction(-factor[()], factor[((x, 1),)]))


def find_diagonal_zero(ctx: Context, p: Poly) -> Poly | None:
    """Return a simple value for all variables at which the case holds and `p` looks like 0."""
    ctx.search.budget.spend(10 + len(p))
    column = np.array([Float(x.numerator) / x.denominator for x in _VALUES])
    points = Points(dict.fromkeys(ctx.variables, column), len(column))
    mask = points.get_zero_mask(p)
    for constraint in list_stated_constraints(ctx):
        mask &= points.get_sign_mask(constraint, ctx.table.get_signs(constraint))
    return to_poly(_VALUES[mask.argmax()]) if mask.any() else None
