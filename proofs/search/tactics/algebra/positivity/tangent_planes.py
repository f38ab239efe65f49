"""Bounds each square root from below by its tangent plane. This covers Minkowski's inequality."""

from fractions import Fraction

from proofs.checker.normal_form import differentiate
from proofs.checker.polynomial import ONE, Atom, Poly, sum_polys
from proofs.language.poly_structure import (
    get_coefficients,
    get_top_atoms,
    get_variables,
    make_power,
)
from proofs.search.context import Context, Goal, Row
from proofs.search.registry import Stage, register_tactic
from proofs.search.tactics.algebra.positivity.diagonal import (
    evaluate_on_diagonal,
    find_diagonal_zero,
)
from proofs.search.tactics.algebra.positivity.rings import is_algebraic_function, is_scheduled

_HALF = Fraction(1, 2)


def _list_roots(p: Poly) -> list[tuple[Atom, Poly]]:
    """Return each sum whose square root is the only power of it in `p`, with its coefficient."""
    sums = [x for x in get_top_atoms(p) if x.base and len(x.base) > 1]
    parts = {x: get_coefficients(p, x) for x in sums} if is_algebraic_function(p) else {}
    return [(x, own[_HALF]) for x, own in parts.items() if own.keys() - {0} == {_HALF}]


@register_tactic(condition=lambda p: len(_list_roots(p)) > 1, stage=Stage.UNSIMPLIFIED)
def prove_by_tangent_planes(ctx: Context, goal: Goal, depth: int) -> bool:
    if not is_scheduled(ctx, goal, depth) or not (center := find_diagonal_zero(ctx, goal.poly)):
        return False
    rows: list[Row] = []
    for x, weight in _list_roots(goal.poly):
        ctx.search.budget.spend(20)
        root = make_power(x, _HALF)
        if ctx.holds_on_samples(weight) and evaluate_on_diagonal(root * root, center):
            gap = root - _compute_tangent_plane(root, center)
            rows += [[ONE, weight, gap]] if ctx.holds_on_samples(gap) else []
    rest = goal.poly - sum_polys(weight * gap for _, weight, gap in rows)
    return bool(rows) and ctx.reduce_to_rows(goal, [[rest], *rows], depth, depth - 1)


def _compute_tangent_plane(p: Poly, center: Poly) -> Poly:
    slopes = {
        x: evaluate_on_diagonal(differentiate(p, x), center) for x in sorted(get_variables(p))
    }
    changes = (slope * (x.poly - center) for x, slope in slopes.items())
    return evaluate_on_diagonal(p, center) + sum_polys(changes)
