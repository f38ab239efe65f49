"""Detects infeasible linear programs before they are built.

The program treats atoms as independent unknowns. So it is infeasible if some values of the atoms,
consistent with each other or not, satisfy every fact and violate the goal.
"""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from proofs.checker.polynomial import Atom, Poly, memoize
from proofs.checker.signs import NONZERO
from proofs.language.poly_structure import get_max_coefficient, get_top_atoms
from proofs.search import config
from proofs.search.context import Context
from proofs.search.sampling.points import Array

_MARGIN = 1e-10  # relative to the sum of a polynomial's absolute terms
_STEP_FACTORS = np.array([1.2, 0.5, 1.2, 4.0, 1.02, 0.15, 1.2])  # multiples of the Newton step
_MIN_RATIO = 1e-3  # by which an atom of known sign shrinks in one step


def has_countermodel(ctx: Context, factors: Sequence[Poly]) -> bool:
    """Whether coordinate search from the sample points makes every factor >= 0.

    The first factor is the negated goal. The others must be >= 0 at the sample points.
    """
    points = ctx.points
    atoms = sorted({x for p in factors for x in get_top_atoms(p)})
    if not (points.count and get_top_atoms(factors[0]) and all(factors)):
        return False
    exponents, coefficients, starts = _to_arrays(factors, atoms)
    goal_size = len(factors[0])
    contains = np.add.reduceat(abs(exponents), starts) > 0
    movable = np.flatnonzero(contains[0])
    is_signed = np.array(
        [ctx.table.get_monomial_signs(((x, 1),)) & NONZERO != NONZERO for x in atoms]
    )
    stride = -(-points.count // config.COUNTERMODEL_POINTS)
    values = np.array([points(x.poly)[::stride] for x in atoms]).astype(float)
    values = values[:, (np.isfinite(values) & (values != 0)).all(axis=0)]
    is_odd = exponents % 2 == 1
    terms = np.exp(exponents @ np.log(abs(values))) * coefficients[:, None]
    terms[(is_odd.astype(float) @ (values < 0)) % 2 == 1] *= -1
    indices = np.arange(values.shape[1])
    for sweep in range(min(config.COUNTERMODEL_ROUNDS, 2 * len(movable))):
        ctx.search.budget.spend(8 + len(terms) / 15)
        chosen = movable[(indices + sweep) % len(movable)]
        powers, goal_terms = exponents[:, chosen], terms[:goal_size]
        goal = goal_terms.sum(axis=0)
        deficit = 1e3 * _MARGIN * abs(goal_terms).sum(axis=0) + abs(goal)
        step = deficit / (powers[:goal_size] * goal_terms).sum(axis=0)
        ratio = 1 + step * _STEP_FACTORS[(indices + 3 * sweep) % len(_STEP_FACTORS)]
        ratio = np.where(is_signed[chosen], np.maximum(ratio, _MIN_RATIO), ratio)
        moved = terms * np.exp(powers * np.log(abs(ratio)))
        moved[is_odd[:, chosen] & (ratio < 0)] *= -1
        sums = np.add.reduceat(moved, starts)
        is_positive = sums > _MARGIN * np.add.reduceat(abs(moved), starts)
        is_feasible = (is_positive[1:] | ~contains[1:, chosen]).all(axis=0)
        if (is_feasible & is_positive[0]).any():
            return True
        terms = np.where(is_feasible & (sums[0] > goal), moved, terms)
    return False


def _to_arrays(factors: Sequence[Poly], atoms: list[Atom]) -> tuple[Array, Array, list[int]]:
    """The exponents and coefficients of all terms, and the index of each factor's first term."""
    columns = {x: i for i, x in enumerate(atoms)}
    *starts, term_count = accumulate(map(len, factors), initial=0)
    exponents, coefficients = np.zeros((term_count, len(atoms))), list[float]()
    for start, p in zip(starts, factors, strict=True):
        entries, scaled = _to_floats(p)
        coefficients += scaled
        for row, x, k in entries:
            exponents[start + row, columns[x]] = k
    return exponents, np.array(coefficients), starts


@memoize
def _to_floats(p: Poly) -> tuple[list[tuple[int, Atom, float]], list[float]]:
    scale = get_max_coefficient(p)
    entries = [(row, x, float(max(-1e9, min(k, 1e9)))) for row, m in enumerate(p) for x, k in m]
    return entries, [float(c / scale) for c in p.values()]
