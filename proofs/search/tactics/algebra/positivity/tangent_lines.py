"""The tangent line method, for a sum of functions of one variable each under such a constraint."""

from collections.abc import Iterator
from fractions import Fraction

from proofs.checker.normal_form import differentiate, get_domain_conditions, substitute_atom
from proofs.checker.polynomial import Atom, Poly, get_atoms, memoize, sum_polys
from proofs.checker.signs import ANY
from proofs.language.poly_structure import get_variables, group_terms, make_term
from proofs.search import config
from proofs.search.context import Context, Goal, make_contradiction_steps
from proofs.search.registry import Stage, register_tactic
from proofs.search.tactics.algebra.positivity.diagonal import (
    evaluate_on_diagonal,
    iter_diagonal_roots,
)
from proofs.search.tactics.algebra.positivity.rings import is_scheduled, list_stated_constraints

type Summands = dict[Atom, Poly]


@memoize
def _separate_variables(p: Poly) -> Summands:
    """Return the terms of `p` by variable, or nothing unless each term has at most one."""
    if not all(x.kind in ("real", "exp", "log", "pi") for x in get_atoms(p)):
        return {}
    groups = group_terms(p, lambda m: get_variables(make_term(m)))
    if any(len(variables) > 1 for variables in groups):
        return {}
    summands = {x: terms for variables, terms in groups.items() for x in variables}
    return summands if len(summands) >= config.TANGENT_MIN_VARIABLES else {}


@register_tactic(condition=_separate_variables, stage=Stage.UNSIMPLIFIED)
def prove_by_tangent_lines(ctx: Context, goal: Goal, depth: int) -> bool:
    """Bound each f(x) by its tangent in g(x), where all variables are equal and sum(g) is tight."""
    if not is_scheduled(ctx, goal, depth):
        return False
    summands, constraints = _separate_variables(goal.poly), list_stated_constraints(ctx)
    for constraint in constraints:
        if _separate_variables(constraint).keys() != summands.keys():
            continue
        for center in iter_diagonal_roots(constraint):
            if _apply_tangents(ctx, goal, constraint, center, depth):
                return True
    return False


def _apply_tangents(ctx: Context, goal: Goal, constraint: Poly, center: Poly, depth: int) -> bool:
    summands, parts = _separate_variables(goal.poly), _separate_variables(constraint)
    ctx.search.budget.spend(20 * len(summands))
    first = min(summands)
    slope, constraint_slope = (
        evaluate_on_diagonal(differentiate(p[first], first), center) for p in (summands, parts)
    )
    if not constraint_slope.number:
        return False
    multiplier = slope * (1 / Fraction(constraint_slope.number))
    differences = {x: summands[x] - parts[x] * multiplier for x in summands}
    gaps = {x: p - substitute_atom(p, x, center) for x, p in differences.items()}
    tight_part = constraint * multiplier
    slack = goal.poly - tight_part - sum_polys(gaps.values())
    if not all(map(ctx.holds_on_samples, (slack, tight_part, *gaps.values()))):
        return False
    if not all(_prove_univariate(ctx, x, gap, constraint, depth) for x, gap in gaps.items()):
        return False
    rows = [[slack], [tight_part], *([gap] for gap in gaps.values())]
    return ctx.reduce_to_rows(goal, rows, 0)


def _prove_univariate(ctx: Context, x: Atom, p: Poly, constraint: Poly, depth: int) -> bool:
    """Prove p >= 0 from the bounds on `x` alone, since `ctx` may have eliminated `x`."""
    if ctx.is_entailed(p):
        return True
    bounds = [q for q in list_stated_constraints(ctx) if get_variables(q) == {x}]
    bounds += [*get_domain_conditions(p), *_derive_bounds(ctx, x, constraint)]
    if (key := (x, constraint)) not in ctx.children:
        known = [(q, signs) for q in bounds if (signs := ctx.table.get_signs(q)) != ANY]
        ctx.children[key] = Context(ctx.search, None, known)
        ctx.children[key].variables = (x,)
    case = ctx.children[key]
    return case.prove(p, False, depth) and ctx.add_proved_goal(
        Goal(p), [*case.steps, *make_contradiction_steps(p)]
    )


def _derive_bounds(ctx: Context, x: Atom, constraint: Poly) -> Iterator[Poly]:
    """Yield the constraint without the other variables' terms, where their sign allows that."""
    others = sum_polys(p for y, p in _separate_variables(constraint).items() if y != x)
    for side in (1, -1):
        bound, rows = (constraint - others) * side, [[constraint * side], [-others * side]]
        if any(ctx.conclude_from_rows(Goal(bound, strict), *rows) for strict in (True, False)):
            yield bound
