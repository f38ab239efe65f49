"""Tactics for floors, ceilings and other integers."""

from math import lcm

from proofs.checker.normal_form import apply_function, is_integer
from proofs.checker.polynomial import ONE, Poly, get_content, get_primitive_part
from proofs.checker.signs import POSITIVE
from proofs.language.poly_structure import (
    ROUNDED,
    filter_terms,
    get_atoms_of_kind,
    get_top_atoms,
    get_variables,
    group_by_power,
    make_rational,
    split_integer_power,
    split_linear,
)
from proofs.search import config
from proofs.search.context import MIN_DEPTH, Context, Goal
from proofs.search.lp.combination import negate_goal
from proofs.search.registry import Stage, register_tactic


def get_weakest_form(goal: Goal) -> Goal:
    """For an integer I with floors or ceilings, I >= k follows from I > k - 1."""
    if not any(x.kind in ROUNDED for x in get_top_atoms(goal.poly)):
        return goal
    opposite = negate_goal(goal)
    return Goal(get_primitive_part(-opposite.poly), not opposite.strict)


@register_tactic(atoms=ROUNDED, stage=Stage.UNFACTORED, min_depth=MIN_DEPTH)
def prove_by_rounding_bounds(ctx: Context, goal: Goal, depth: int) -> bool:
    """Replace a floor or ceiling that occurs linearly by its bound."""
    for x in reversed(get_atoms_of_kind(goal.poly, ROUNDED)):
        form = split_linear(goal.poly, x)
        if form and (side := ctx.points.get_direction(form[0])):
            gap = (x.poly - x.args[0]) * side + ((x.kind == "floor") == (side > 0))
            rows = [[goal.poly - form[0] * side * gap], [ONE, form[0] * side, gap]]
            if ctx.search.budget.attempt_with_limit(
                3000 * 3**depth, ctx.reduce_to_rows, goal, rows, depth
            ):
                return True
    return False


@register_tactic(atoms=ROUNDED)
def prove_by_residues(ctx: Context, goal: Goal, depth: int) -> bool:
    """Split on the remainder of a variable that a floor divides by a small number."""
    for x in get_atoms_of_kind(goal.poly, ROUNDED):
        modulus = lcm(*(c.denominator for c in x.args[0].values()))
        if modulus > config.MAX_MODULUS or not is_integer(x.args[0] * modulus):
            continue
        for n in get_top_atoms(filter_terms(x.args[0], lambda _, c: c.denominator > 1)):
            quotient = apply_function("floor", (n.poly * make_rational(1, modulus),))
            if n not in ctx.rewrites and ctx.apply_axiom("round", quotient):
                return _prove_each_residue(ctx, goal, n.poly - quotient * modulus, modulus, depth)
    return False


def _prove_each_residue(ctx: Context, goal: Goal, remainder: Poly, count: int, depth: int) -> bool:
    def prove_case(case: Context) -> bool:
        if count > 2 and case.is_entailed(remainder, True):
            return _prove_each_residue(case, goal, remainder - 1, count - 1, depth)
        return case.prove(*goal, depth)

    return ctx.prove_by_split(remainder, POSITIVE, goal, prove_case)


@register_tactic(atoms=("exp",), min_depth=MIN_DEPTH)
def prove_by_integer_power(ctx: Context, goal: Goal, depth: int) -> bool:
    """b^k is an integer, so between it and an integer term, >= follows from > weakened by 1."""
    groups = group_by_power(goal.poly)
    if len(groups) != 2 or ONE not in groups or not get_variables(groups[ONE]):
        return False
    scaled = goal.poly * make_rational(
        1, get_content(filter_terms(groups[ONE], lambda monomial, _: monomial))
    )
    rest = group_by_power(scaled)[ONE]
    part = scaled - rest
    side = ctx.get_strict_sign(part)
    if (
        len(part) != 1
        or not side
        or not is_integer(rest - rest.get((), 0))
        or not (found := split_integer_power(part * side))
    ):
        return False
    base, exponent = found
    rounded = apply_function("floor", (part * side,)) * side
    weak = -negate_goal(Goal(rest + rounded, goal.strict)).poly
    if weak - weak.get((), 0) != rest + rounded - rest.get((), 0):
        return False
    loose = Goal(weak + part - rounded, True)
    return (
        Goal(get_primitive_part(loose.poly), True) != goal
        and ctx.prove(exponent)
        and ctx.prove(*loose, depth)
        and ctx.apply_axiom("whole", base, exponent)
        and ctx.conclude_from_rows(Goal(weak, True), [loose.poly], [rounded - part])
        and ctx.conclude_from_rows(Goal(scaled, goal.strict), [rest + rounded], [part - rounded])
    )
