"""The weighted AM-GM inequality, with weights from a linear program."""

from collections.abc import Hashable

from proofs.checker.normal_form import exp, log
from proofs.checker.polynomial import Monomial, Poly, Rational, to_poly
from proofs.language.poly_structure import get_top_atoms, make_term
from proofs.search import config
from proofs.search.context import Context, Goal
from proofs.search.lp.solver import solve_columns
from proofs.search.registry import Stage, register_tactic
from proofs.search.tactics.algebra.positivity.homogenization import prove_homogenized
from proofs.search.tactics.algebra.positivity.rings import is_rational_function, is_scheduled


@register_tactic(condition=is_rational_function, stage=Stage.UNSIMPLIFIED)
def prove_by_am_gm(ctx: Context, goal: Goal, depth: int) -> bool:
    if not is_scheduled(ctx, goal, depth) or not ctx.is_untried(goal, "am-gm"):
        return False
    return prove_homogenized(ctx, goal, apply_am_gm) or ctx.record_failure(goal, "am-gm")


def apply_am_gm(ctx: Context, goal: Goal) -> bool:
    """Bound each negative term of a polynomial by a weighted mean of its positive terms.

    The proof adds up the tangents u >= v*(1 + log(u/v)) of monomials; the logarithms cancel.
    """
    p = goal.poly
    pairs = [(u, v) for u, c in p.items() if c > 0 for v, d in p.items() if d < 0]
    if not 0 < len(pairs) <= config.AM_GM_MAX_PAIRS:
        return False
    variables = [x.poly for x in get_top_atoms(p)]
    if not all(ctx.holds_on_samples(x, True) and ctx.prove(x, True) for x in variables):
        return False
    ctx.search.budget.spend(60 + 2 * len(pairs))
    surplus = [m for m, c in p.items() if c > 0]
    columns: list[dict[Hashable, Rational]] = [{m: -c for m, c in p.items()}]
    columns += [{m: 1} for m in surplus]
    columns += [_make_tangent_column(u, v) for u, v in pairs]
    if not (weights := solve_columns(columns, [j == 0 for j in range(len(columns))])):
        return False
    rows = [[make_term(surplus[i - 1], w)] for i, w in weights.items() if 0 < i <= len(surplus)]
    for index, (u, v) in enumerate(pairs, 1 + len(surplus)):
        if index in weights:
            exponent = _get_logarithm(u) - _get_logarithm(v)
            ctx.apply_axiom("exp", exponent)
            rows.append([exp(exponent) - 1 - exponent, make_term(v, weights[index])])
    return ctx.conclude_from_rows(goal, *rows)


def _get_logarithm(monomial: Monomial) -> Poly:
    return sum((log(x.poly) * k for x, k in monomial), to_poly(0))


def _make_tangent_column(u: Monomial, v: Monomial) -> dict[Hashable, Rational]:
    column: dict[Hashable, Rational] = {u: 1, v: -1}
    for monomial, c in (_get_logarithm(v) - _get_logarithm(u)).items():
        column[v, monomial] = c
    return column
