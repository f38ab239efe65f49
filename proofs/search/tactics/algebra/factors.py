"""Tactics that only rearrange a goal: rewriting it, and factoring it."""

from math import comb, prod

from proofs.checker.normal_form import substitute_atom
from proofs.checker.polynomial import ONE, Poly
from proofs.checker.signs import NONNEGATIVE, NONZERO
from proofs.language.poly_structure import (
    factorize,
    get_atoms_of_kind,
    get_coefficients,
    get_complexity,
    get_top_atoms,
)
from proofs.search import config
from proofs.search.context import MIN_DEPTH, Context, Goal
from proofs.search.registry import Stage, register_tactic


def is_reducible(p: Poly) -> bool:
    unit, factors = factorize(p)
    return not (unit.number and [count for _, count in factors] == [1])


@register_tactic(stage=Stage.REDUCIBLE, min_depth=MIN_DEPTH)
def prove_by_factoring(ctx: Context, goal: Goal, depth: int) -> bool:
    """Prove the sign of each factor, and split on one that changes sign."""
    unit, factors = factorize(goal.poly)
    if not unit:
        return not goal.strict and ctx.add_proved_goal(goal, [["sum", [-goal.poly]]])
    points = ctx.points
    mixed = [
        f for f, count in factors if not points.get_direction(f) and (count % 2 or goal.strict)
    ]
    if mixed:
        return ctx.prove_by_split(
            min(mixed, key=get_complexity), NONNEGATIVE, goal, lambda case: case.prove(*goal, depth)
        )
    sides = {
        f: -1 if ctx.is_entailed(-f) else 1 if ctx.is_entailed(f) else points.get_direction(f) or 1
        for f, _ in factors
    }
    sign = prod(sides[f] ** count for f, count in factors)
    if sign != ctx.get_strict_sign(unit):  # some factor must be 0 throughout
        zero_factors = [
            f for f, count in factors if count % 2 and not points.get_sampled_signs(f) & NONZERO
        ]
        if not zero_factors:
            return False
        sides[zero_factors[-1]], sign = -sides[zero_factors[-1]], -sign
    row = [f * sides[f] for f, count in factors for _ in range(count)]
    return ctx.reduce_to_rows(goal, [row + [unit * sign] * (unit * sign != ONE)], depth, depth)


@register_tactic(atoms=("Hold",), min_depth=0)
def prove_by_expansion(ctx: Context, goal: Goal, depth: int) -> bool:
    """Expand a power that the normal form has left unexpanded."""
    for x in get_atoms_of_kind(goal.poly, ("Hold",)):
        if x in get_top_atoms(goal.poly) and max(get_coefficients(goal.poly, x)) * (
            len(x.args[0]) - 1
        ) in range(1, config.MAX_EXPANDED_TERMS):
            degree, term_count = int(max(get_coefficients(goal.poly, x))), len(x.args[0])
            ctx.search.budget.spend(comb(degree // 2 + term_count - 1, term_count - 1) ** 2 / 10)
            expanded = substitute_atom(goal.poly, x, x.args[0])
            return (
                ctx.prove(expanded, goal.strict, depth)
                and ctx.apply_axiom("subst", goal.poly, x.poly, x.args[0])
                and ctx.conclude_from_rows(goal, [expanded], [goal.poly - expanded])
            )
    return False
