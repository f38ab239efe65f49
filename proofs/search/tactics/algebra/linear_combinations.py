"""Tactics that write the goal as a combination of known facts."""

from proofs.checker.polynomial import Poly, to_poly
from proofs.language.poly_structure import (
    get_variables,
    is_algebraic,
    is_linear,
    make_rational,
)
from proofs.search.context import MIN_DEPTH, Context, Goal
from proofs.search.lp.combination import (
    MULTIPLES,
    PLAIN,
    PRODUCTS,
    get_related_facts,
    prove_by_combination,
)
from proofs.search.registry import Stage, register_tactic


@register_tactic(stage=Stage.UNFACTORED, min_depth=MIN_DEPTH)
def prove_from_one_fact(ctx: Context, goal: Goal, depth: int) -> bool:
    """The goal is a multiple of a fact, plus something whose sign is known."""
    p = goal.poly
    for fact in ctx.facts:
        shared = [m for m in fact if m and m in p and fact[m] * p[m] > 0]
        for scale in dict.fromkeys(make_rational(p[m], fact[m]) for m in shared):
            ctx.search.budget.spend(3)
            rest = p - fact * scale
            if ctx.is_entailed(rest) and ctx.conclude_from_rows(
                goal, [fact, to_poly(scale)], [rest]
            ):
                return True
    return False


@register_tactic(condition=is_algebraic, depth_cost=1)
def prove_by_cancellation(ctx: Context, goal: Goal, depth: int) -> bool:
    """Subtract the multiple of a non-linear fact that cancels a term, and prove what is left."""
    p, options = goal.poly, []
    for fact in ctx.facts:
        if not is_linear(fact) and get_variables(fact) <= get_variables(p):
            scales = dict.fromkeys(
                make_rational(p[m], fact[m]) for m in fact if fact[m] * p.get(m, 0) > 0
            )
            options += [[[p - fact * scale], [fact, to_poly(scale)]] for scale in scales]
    return any(ctx.reduce_to_rows(goal, rows, depth) for rows in options[:6])


@register_tactic(condition=is_linear, min_depth=MIN_DEPTH)
def prove_from_linear_facts(ctx: Context, goal: Goal, depth: int) -> bool:
    return (
        bool(get_variables(goal.poly))
        and is_linear(goal.poly)
        and prove_by_combination(ctx, goal, PLAIN)
    )


@register_tactic(stage=Stage.REDUCIBLE, min_depth=MIN_DEPTH)
def prove_from_multiples(ctx: Context, goal: Goal, depth: int) -> bool:
    """Facts times monomials."""
    return _needs_multipliers(ctx, goal.poly) and prove_by_combination(ctx, goal, MULTIPLES)


@register_tactic(min_depth=MIN_DEPTH)
def prove_from_products(ctx: Context, goal: Goal, depth: int) -> bool:
    """Facts and products of two facts, times monomials."""
    return _needs_multipliers(ctx, goal.poly) and prove_by_combination(ctx, goal, PRODUCTS)


def _needs_multipliers(ctx: Context, p: Poly) -> bool:
    return bool(get_variables(p)) and not all(map(is_linear, [p, *get_related_facts(ctx, p)]))
