"""Replaces a subterm of the goal by the bound that a library lemma gives for it."""

from collections.abc import Iterator
from typing import NamedTuple

from proofs.checker.normal_form import log
from proofs.checker.polynomial import ONE, Poly
from proofs.checker.signs import NEGATIVE
from proofs.language.poly_structure import (
    get_coefficients,
    get_complexity,
    get_top_atoms,
    has_powers,
    is_symbolic_power,
)
from proofs.search import config
from proofs.search.bounds import get_log_form
from proofs.search.context import MIN_DEPTH, Context, Goal
from proofs.search.facts import get_positive_terms
from proofs.search.library.index import (
    ELEMENTARY,
    POWER,
    SPECIAL,
    get_position,
    get_subterms,
    iter_matches,
)
from proofs.search.library.instances import Instance, evaluate_instance, prove_instance
from proofs.search.registry import Stage, register_tactic


class _Plan(NamedTuple):
    """The goal is rest + weight*form, where `form` is the instance's fact or its logarithm."""

    instance: Instance
    form: Poly
    weight: Poly
    rest: Poly


def _has_special_subterm(p: Poly) -> bool:
    return bool(get_top_atoms(p)) and any(x.category == SPECIAL for x in get_subterms(p))


@register_tactic(condition=_has_special_subterm, stage=Stage.UNSIMPLIFIED, min_depth=0)
def prove_by_library_lemma(ctx: Context, goal: Goal, depth: int) -> bool:
    """A use that removes a sum, a factorial or pi costs no depth, unless similar ones remain."""
    return _apply_lemmas(ctx, goal, SPECIAL, depth)


@register_tactic(atoms=("pi",), condition=lambda p: len(get_top_atoms(p)) == 1, min_depth=MIN_DEPTH)
def prove_by_library_constant(ctx: Context, goal: Goal, depth: int) -> bool:
    """A comparison of pi with a number, which side goals need at any depth."""
    return _apply_lemmas(ctx, goal, SPECIAL, depth)


@register_tactic(condition=has_powers, stage=Stage.UNSIMPLIFIED, depth_cost=1)
def prove_by_library_power_bound(ctx: Context, goal: Goal, depth: int) -> bool:
    """This comes before the logarithm of the base is split."""
    return _apply_lemmas(ctx, goal, POWER, depth)


@register_tactic(atoms=("exp", "log"), depth_cost=1)
def prove_by_library_estimate(ctx: Context, goal: Goal, depth: int) -> bool:
    return _apply_lemmas(ctx, goal, ELEMENTARY, depth)


def _apply_lemmas(ctx: Context, goal: Goal, category: int, depth: int) -> bool:
    if len(goal.poly) > config.LEMMA_MAX_GOAL_TERMS or not ctx.points.count:
        return False
    plans = ctx.get_plan(_rank_plans, goal.poly, category)
    costs = [(plan, int(_is_partial(goal.poly, plan.rest, category))) for plan in plans]
    costs = [(plan, cost) for plan, cost in costs if cost <= max(depth, 0)][: 2 + max(depth, 0)]
    return any(_execute_plan(ctx, goal, plan, depth - cost) for plan, cost in costs)


def _is_partial(p: Poly, rest: Poly, category: int) -> bool:
    """Whether only one of several similar subterms is removed, as one factorial of a binomial."""
    removed = set(get_subterms(p)) - set(get_subterms(rest))
    heads = [x.head for x in removed if x.category == category == SPECIAL]
    return len(heads) == 1 and any(x.head == heads[0] for x in get_subterms(rest))


def _get_rank(p: Poly, category: int) -> tuple[int, ...]:
    """The number of subterms of each category up to this one."""
    return tuple(sum(x.category == c for x in get_subterms(p)) for c in range(category + 1))


def _rank_plans(ctx: Context, p: Poly, category: int) -> list[_Plan]:
    """A lemma of the library may cite only earlier ones, so that citations form no cycle."""
    plans: dict[Poly, _Plan] = {}
    for pattern, values in iter_matches(p, category):
        if get_position(pattern.lemma.id) >= get_position(ctx.search.claim_id):
            continue
        if instance := ctx.get_plan(evaluate_instance, pattern, values):
            for plan in _iter_plans(ctx, p, instance, category):
                plans.setdefault(plan.rest, plan)
    return sorted(
        plans.values(),
        key=lambda x: (_get_rank(x.rest, category), len(x.instance.splits), get_complexity(x.rest)),
    )


def _iter_plans(ctx: Context, p: Poly, instance: Instance, category: int) -> Iterator[_Plan]:
    """Cancel the terms of p that have one power of one atom."""
    fact, points = instance.fact.poly, ctx.points
    for form in filter(None, (fact, get_log_form(ctx, fact) if category < ELEMENTARY else None)):
        for x in get_top_atoms(form):
            own, parts = get_coefficients(form, x), get_coefficients(p, x)
            k = max(own.keys() - {0})
            is_bounded = x.kind not in ("int", "real") and (not x.base or is_symbolic_power(x, k))
            if not is_bounded or own.keys() - {0, k} or k not in parts:
                continue
            ctx.search.budget.spend(5 + len(parts[k]) * len(form))
            weight = ctx.divide(parts[k], own[k])
            if weight is None or not ctx.holds_on_samples(weight):
                continue
            rest = p - weight * form
            if _get_rank(rest, category) < _get_rank(p, category):
                is_violated = points.get_sign_mask(rest, NEGATIVE)
                for condition in instance.splits:
                    is_violated &= points.get_sign_mask(*condition)
                if not is_violated.any() if instance.splits else ctx.holds_on_samples(rest):
                    yield _Plan(instance, form, weight, rest)


def _execute_plan(ctx: Context, goal: Goal, plan: _Plan, depth: int) -> bool:
    instance, form, weight, rest = plan
    if instance.splits:
        return ctx.prove_by_split(*instance.splits[0], goal, lambda case: case.prove(*goal, depth))
    if not (prove_instance(ctx, instance, min(depth, 1)) and ctx.prove(rest, False, depth)):
        return False
    if form != (fact := instance.fact.poly):
        larger = get_positive_terms(ctx, fact)
        ctx.apply_axiom("order", log(larger), log(larger - fact))
    return ctx.reduce_to_rows(goal, [[rest], [ONE, weight, form]], depth)
