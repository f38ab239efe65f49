"""Tactics that take logarithms of both sides, or undo them."""

from proofs.checker.normal_form import exp, log
from proofs.checker.polynomial import ONE, Poly, get_content
from proofs.checker.signs import NEGATIVE, POSITIVE
from proofs.language.poly_structure import (
    ROUNDED,
    factorize,
    filter_terms,
    get_complexity,
    get_log_terms,
    get_magnitude,
    get_max_coefficient,
    get_top_atoms,
    get_variables,
    group_by_power,
    has_powers,
    is_symbolic_power,
    make_rational,
)
from proofs.search import config
from proofs.search.context import MIN_DEPTH, Context, Goal
from proofs.search.facts import get_positive_terms
from proofs.search.registry import register_tactic


def _has_two_power_terms(p: Poly) -> bool:
    return len(p) == 2 and any(
        is_symbolic_power(x, k) or (get_magnitude(k) > 3 and x.kind != "exp")
        for monomial in p
        for x, k in monomial
    )


@register_tactic(condition=_has_two_power_terms, min_depth=MIN_DEPTH)
def prove_by_logs_of_two_terms(ctx: Context, goal: Goal, depth: int) -> bool:
    """X >= Y for two products of powers."""
    return compare_logs(ctx, goal, get_positive_terms(ctx, goal.poly), depth)


@register_tactic(condition=lambda p: has_powers(p) and not _has_two_power_terms(p))
def prove_by_logs_of_both_sides(ctx: Context, goal: Goal, depth: int) -> bool:
    """Set one power apart from the rest, and compare their logarithms."""
    groups = group_by_power(goal.poly)
    sides = [x * a for x, a in groups.items() if x != ONE]
    sides = sides[:1] if len(groups) == 2 else sides if len(groups) == 3 and depth > 1 else []
    return any(compare_logs(ctx, goal, side, depth) for side in sides)


def compare_logs(ctx: Context, goal: Goal, larger: Poly, depth: int) -> bool:
    """The goal is larger - smaller."""
    smaller, points = larger - goal.poly, ctx.points
    if points.get_direction(larger) < 0:
        larger, smaller = -smaller, -larger
    if not (larger and smaller) or any(x.kind == "Sum" for x in get_top_atoms(goal.poly)):
        return False
    for side in (larger, smaller):
        if ctx.determine_sign(side) != 1:
            # Where a side is not positive, the goal is usually evident.
            vanishing_factors = [
                f
                for f, _ in factorize(side)[1]
                if points.get_sampled_signs(f) not in (0, POSITIVE, NEGATIVE)
            ]
            if not vanishing_factors or not points.get_sampled_signs(side) & POSITIVE:
                return False
            split = min(vanishing_factors, key=get_complexity)
            signs = (
                POSITIVE
                if (points(split)[points.get_sign_mask(side, POSITIVE)] > 0).any()
                else NEGATIVE
            )
            return ctx.prove_by_split(split, signs, goal, lambda case: case.prove(*goal, depth))
    u, v = log(larger), log(smaller)
    return (
        ctx.prove(u - v, goal.strict, depth)
        and ctx.apply_axiom("order", u, v)
        and ctx.is_entailed(*goal)
    )


@register_tactic(atoms=("log",), min_depth=MIN_DEPTH)
def prove_by_exponentiating_logs(ctx: Context, goal: Goal, depth: int) -> bool:
    """A rational combination of logarithms, and perhaps a number."""
    rest = goal.poly - get_log_terms(goal.poly)
    plain = not rest or (rest.number is not None and bool(get_variables(goal.poly)))
    return plain and prove_by_exponentiating(ctx, goal, depth)


@register_tactic(atoms=ROUNDED, depth_cost=1)
def prove_by_exponentiating_powers(ctx: Context, goal: Goal, depth: int) -> bool:
    """Every term has one logarithm, so both sides are products of powers."""
    one_each = all(sum(k for x, k in m if x.kind == "log") == 1 for m in goal.poly)
    rounded = any(x.kind in ("floor", "ceil") for x in get_top_atoms(goal.poly))
    return one_each and rounded and prove_by_exponentiating(ctx, goal, depth)


@register_tactic(atoms=("log",), min_depth=2, depth_cost=1)
def prove_by_exponentiating(ctx: Context, goal: Goal, depth: int) -> bool:
    logs = get_log_terms(goal.poly)
    scale = make_rational(1, get_content(logs))
    largest = (
        config.MAX_LOG_COEFFICIENT if get_variables(logs) else config.MAX_CONSTANT_LOG_COEFFICIENT
    )
    if not logs or get_max_coefficient(logs) * scale > largest:
        return False
    u = filter_terms(goal.poly * scale, lambda _, c: c > 0)
    v = u - goal.poly * scale
    return ctx.prove(exp(u) - exp(v), goal.strict, depth) and ctx.apply_axiom("order", u, v)
