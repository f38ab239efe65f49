"""Induction on an integer variable of the goal, from its lower or its upper bound."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from proofs.checker.errors import CertificateError
from proofs.checker.normal_form import exp, is_integer, substitute_atom
from proofs.checker.polynomial import ONE, Atom, Monomial, Poly, Rational, get_primitive_part
from proofs.checker.signs import NONNEGATIVE, NONZERO, POSITIVE
from proofs.language.poly_structure import (
    ROUNDED,
    SERIES,
    factorize,
    get_atoms_of_kind,
    get_complexity,
    get_log_terms,
    get_top_atoms,
    get_variables,
    has_series_term,
    has_variables,
    make_term,
)
from proofs.search import config
from proofs.search.binders.conditions import is_indicator
from proofs.search.binders.ranges import make_fresh_variable
from proofs.search.bounds import find_tight_bounds
from proofs.search.context import Context, Goal
from proofs.search.registry import Stage, register_tactic
from proofs.search.rewriting import evaluate_series_term, simplify_poly
from proofs.search.tactics.series.induct_rule import (
    apply_induction,
    find_start_delay,
    get_range_cases,
    prove_above_threshold,
)


class Plan(NamedTuple):
    weight: int
    depth: int  # the least at which it is tried
    f: Poly
    start: Poly
    end: Poly
    growth: Poly


@register_tactic(
    atoms=("exp", *SERIES),
    condition=lambda p: len(get_variables(p)) <= 2,
    min_depth=2,
    depth_cost=1,
)
def prove_by_induction(ctx: Context, goal: Goal, depth: int) -> bool:
    t = make_fresh_variable(ctx, is_integer=True)
    if ctx.induction_depth > 1 or len(goal.poly) > config.INDUCTION_MAX_TERMS:
        return False
    plans = [plan for plan in ctx.get_plan(_rank_plans, goal.poly, t) if plan.depth <= depth]
    return any(
        _execute_plan(ctx, goal, plan, t, depth) for plan in plans[: config.INDUCTION_MAX_PLANS]
    )


@register_tactic(atoms=SERIES, condition=has_series_term, stage=Stage.UNFACTORED, min_depth=0)
def prove_series_by_induction(ctx: Context, goal: Goal, depth: int) -> bool:
    """For a sum or product induction is the usual proof, so it costs no depth."""
    return prove_by_induction(ctx, goal, depth)


@register_tactic(atoms=SERIES)
def prove_by_turning_point(ctx: Context, goal: Goal, depth: int) -> bool:
    """Split where the goal stops decreasing and starts to increase, for an induction each way."""
    for x in _get_induction_atoms(goal.poly) if ctx.split_depth < 2 else ():
        nonempty = ctx
        change = substitute_atom(goal.poly, x, x.poly + 1) - goal.poly
        for y in get_atoms_of_kind(change, SERIES):
            if not nonempty.is_entailed(y.args[1] - y.args[0] + 1):
                nonempty = nonempty.get_child(y.args[1] - y.args[0] + 1, NONNEGATIVE)
        if not nonempty.points.count or not nonempty.prove_defined(change):
            continue
        change = simplify_poly(nonempty, change)[0]
        if get_log_terms(change) == change:
            change = exp(get_primitive_part(change)) - 1
        for factor, _ in factorize(change)[1]:
            if (
                is_integer(factor)
                and not ctx.points.get_direction(factor)
                and ctx.prove_by_split(
                    factor, POSITIVE, goal, lambda case: case.prove(*goal, depth)
                )
            ):
                return True
    return False


def _execute_plan(ctx: Context, goal: Goal, plan: Plan, t: Atom, depth: int) -> bool:
    *_, f, start, end, growth = plan
    return prove_above_threshold(
        ctx,
        end - start,
        goal,
        depth,
        lambda case: apply_induction(case, Goal(f, goal.strict), t, start, end, depth, growth),
    )


def _get_induction_atoms(p: Poly) -> list[Atom]:
    """The integer atoms in the limits of series, or else in exponents."""
    limits = [arg for x in get_atoms_of_kind(p, SERIES) for arg in x.args[:2]]
    limits = limits or [x.args[0] for x in get_atoms_of_kind(p, ("exp",)) if not x.base]
    counters = {x for arg in limits for x in get_top_atoms(arg) if x.kind in ("int", *ROUNDED)}
    return sorted(filter(has_variables, counters))


def _rank_plans(ctx: Context, p: Poly, t: Atom) -> list[Plan]:
    return sorted(_iter_plans(ctx, p, t), key=lambda plan: (plan.depth, plan.weight))


def _iter_plans(ctx: Context, p: Poly, t: Atom) -> Iterator[Plan]:
    atoms = _get_induction_atoms(p)
    is_quantified = ctx.induction_depth and any(is_indicator(x.goal.poly) for x in ctx.search.stack)
    if is_quantified and ctx.variables[-1] in atoms:
        atoms = [ctx.variables[-1]]  # under a quantifier, the other variables are parameters
    for x in atoms:
        for side, bound in find_tight_bounds(ctx, x):
            if not is_integer(bound):
                continue
            with suppress(CertificateError):
                if side > 0:
                    yield from _iter_plans_from(
                        ctx, substitute_atom(p, x, t.poly), t, bound, x.poly
                    )
                else:
                    f = substitute_atom(p, x, bound - t.poly)
                    yield from _iter_plans_from(ctx, f, t, Poly(), bound - x.poly)


def _iter_plans_from(ctx: Context, f: Poly, t: Atom, start: Poly, end: Poly) -> Iterator[Plan]:
    ctx.search.budget.spend(20 + 5 * len(f))
    if not ctx.holds_on_samples(substitute_atom(f, t, start)) or not ctx.prove_defined(start, end):
        return
    interior = get_range_cases(ctx, t, start, end)[1]
    following = substitute_atom(f, t, t.poly + 1)
    if not interior.points.count or not interior.prove_defined(f, following):
        return
    for growth in dict.fromkeys(_iter_growth_factors(interior, f, t)):
        ctx.search.budget.spend(20 + 5 * len(f))
        if (
            len(growth) > config.INDUCTION_MAX_TERMS
            or not interior.holds_on_samples(growth)
            or not interior.prove_defined(growth)
        ):
            continue
        increment = simplify_poly(interior, following - growth * f)[0]
        left = [x for x in get_atoms_of_kind(increment, SERIES) if t in x.inside]
        delay = find_start_delay(interior.points, increment, t.poly - start)
        # The step must be simpler than the goal, or else an identity of the same sums.
        if delay is not None and (not left or _is_progress(interior, f, increment, t)):
            labels = {x.label for x in get_top_atoms(f) if x.kind in SERIES}
            is_inequality = interior.points.get_sampled_signs(increment) & NONZERO
            has_outer_series = any(x.label in labels for x in left)
            depth = 0 if not left else 3 if is_inequality and has_outer_series else 1
            yield Plan(get_complexity(increment) + 10 * delay, depth, f, start + delay, end, growth)


def _is_progress(ctx: Context, f: Poly, increment: Poly, t: Atom) -> bool:
    """Whether each outer series has cancelled, or is left to compare with its next version."""
    outer = [x for x in get_top_atoms(f) if x.kind in SERIES and t in x.inside]
    remaining = [
        x for x in outer if any(y.label == x.label for y in get_atoms_of_kind(increment, SERIES))
    ]
    return (
        ctx.induction_depth == 1 and all(_term_depends_on(x, t) for x in remaining) and bool(outer)
    )


def _term_depends_on(x: Atom, t: Atom) -> bool:
    return any(t in y.inside for parameter in x.args[2:] for y in get_top_atoms(parameter))


def _iter_growth_factors(ctx: Context, f: Poly, t: Atom) -> Iterator[Poly]:
    """The factors by which one part of f grows in a step. That part then cancels."""
    yield ONE
    parts: dict[Monomial, dict[Monomial, Rational]] = {}
    for monomial, c in f.items():
        key = tuple((x, k) for x, k in monomial if t in x.inside and _grows_fast(x))
        parts.setdefault(key, {})[tuple(factor for factor in monomial if factor not in key)] = c
    for key, terms in list(parts.items())[:4]:
        part = make_term(tuple(factor for factor in key if factor[0].kind not in SERIES)) * Poly(
            terms
        )
        usable = len(part) < 9 and ctx.determine_sign(part)
        growth = ctx.divide(substitute_atom(part, t, t.poly + 1), part) if usable else None
        for x, k in key:
            if growth and x.kind == "Prod" and k == 1:
                last = evaluate_series_term(ctx, x, substitute_atom(x.args[1], t, t.poly + 1))
                growth = growth * last if last else None
        if growth and ctx.prove_defined(growth):
            yield simplify_poly(ctx, growth)[0]


def _grows_fast(x: Atom) -> bool:
    return x.kind in SERIES or (x.kind == "exp" and not x.base)
