"""Replaces the probabilities and expected values of a goal by estimates, one at a time."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from proofs.checker.errors import CertificateError
from proofs.checker.polynomial import Poly, get_atoms
from proofs.checker.signs import ANY, NEGATIVE, NONPOSITIVE
from proofs.language.expectations import (
    Expectation,
    get_expectations,
    match_expectation,
)
from proofs.language.poly_structure import (
    ROUNDED,
    get_atoms_of_kind,
    get_complexity,
    normalize_sign,
    split_affine,
)
from proofs.search import config
from proofs.search.binders.conditions import is_indicator
from proofs.search.binders.instances import apply_lemma
from proofs.search.context import MIN_DEPTH, Context, Goal, split_into_goals
from proofs.search.distributions.estimates import (
    EXACT,
    UPPER,
    Estimate,
    find_linear_instance,
    iter_lemma_estimates,
    iter_linear_estimates,
)
from proofs.search.distributions.events import (
    iter_chebyshev_estimates,
    iter_event_estimates,
    iter_exact_estimates,
    match_tail,
)
from proofs.search.distributions.explicit_sums import find_weighted_sum_instance, get_binomial_sums
from proofs.search.distributions.planning import Condition, Planner
from proofs.search.distributions.summability import prove_summable
from proofs.search.distributions.tails import iter_tail_estimates
from proofs.search.distributions.terms import (
    is_polynomial_moment,
    iter_envelope_estimates,
    iter_moment_estimates,
)
from proofs.search.distributions.trials import evaluate_trials, get_fixed_trials
from proofs.search.facts import add_fact, add_facts
from proofs.search.rewriting import simplify_poly
from proofs.search.tactics.series.steps import prove_by_rewriting, split_on_sign


def is_about_distribution(ctx: Context, p: Poly) -> bool:
    """Whether `prove_by_distribution_lemmas` applies to p. Equations are applied first."""
    if is_indicator(indicator := normalize_sign(p)) and indicator.atom:
        return p == indicator and match_expectation(indicator.atom) is not None
    has_target = get_expectations(p) or get_binomial_sums(p) or get_fixed_trials(p)
    return bool(has_target) and ctx.rewrites.keys().isdisjoint(get_atoms(p))


def prove_by_distribution_lemmas(ctx: Context, goal: Goal, depth: int) -> bool:
    with suppress(CertificateError):
        if is_indicator(goal.poly):
            prove_summable(ctx, goal.poly, max(depth, 1))
        elif trials := get_fixed_trials(goal.poly):
            all(evaluate_trials(ctx, x) for x in trials)  # the scheduler applies the rewrites
        elif not _replace_binomial_sum(ctx, goal, depth) and get_expectations(goal.poly):
            _replace_expectation(ctx, goal, depth)
    return ctx.is_entailed(*goal)


def _replace_binomial_sum(ctx: Context, goal: Goal, depth: int) -> bool:
    for x, coefficient in get_binomial_sums(goal.poly)[: depth > MIN_DEPTH]:
        work = config.DISTRIBUTION_ESTIMATE_WORK * config.WORK_GROWTH**depth
        if (instance := find_weighted_sum_instance(ctx, x, coefficient)) and (
            shown := ctx.search.budget.run_with_limit(work, apply_lemma, ctx, *instance, depth + 1)
        ):
            return prove_by_rewriting(ctx, goal, x, x.poly - shown[0], depth)
    return False


def _replace_expectation(ctx: Context, goal: Goal, depth: int) -> bool:
    targets = get_expectations(goal.poly)
    for target in targets:
        should_rewrite = not _split_goal(goal, target) or is_polynomial_moment(ctx, target)
        if should_rewrite and (estimate := _find_closed_form(ctx, target)):
            return _prove_by_closed_form(ctx, goal, target, estimate, depth)
    if _prove_pointwise(ctx, goal, depth):
        return True
    for target in targets if depth > MIN_DEPTH else ():
        plans = ctx.get_plan(_plan_estimates, goal, target.atom.poly)
        for estimate, residual in plans[: config.ESTIMATES_PER_DEPTH * (depth + 1)]:
            work = config.DISTRIBUTION_ESTIMATE_WORK * config.WORK_GROWTH**depth
            if get_expectations(residual):
                work *= config.DISTRIBUTION_NESTED_WORK_FACTOR
            with suppress(CertificateError):
                if ctx.search.budget.attempt_with_limit(
                    work, _prove_by_estimate, ctx, goal, target, estimate, depth
                ):
                    return True
    return False


def _split_goal(goal: Goal, target: Expectation) -> tuple[Poly, Poly] | None:
    """(A, B) with goal = A*target + B, if the target occurs nowhere else."""
    form = split_affine(goal.poly, target.atom)
    return form if form and all(target.atom not in get_atoms(p) for p in form) else None


def _iter_closed_forms(ctx: Context, target: Expectation) -> Iterator[Estimate]:
    return (iter_exact_estimates if target.event else iter_moment_estimates)(ctx, target)


def _find_closed_form(ctx: Context, target: Expectation) -> Estimate | None:
    return next((x for x in _iter_closed_forms(ctx, target) if x.side == EXACT), None)


def _prove_by_closed_form(
    ctx: Context, goal: Goal, target: Expectation, estimate: Estimate, depth: int
) -> bool:
    if condition := _find_unproved_condition(ctx, estimate, depth):
        return split_on_sign(ctx, goal, *condition, depth)
    if not estimate.apply(ctx, max(depth, 1)):
        return False
    ctx.rewrites[target.atom] = estimate.value
    facts = [fact for fact in ctx.facts if target.atom in get_atoms(fact)]
    ctx.search.budget.run_atomically(add_facts, ctx, [simplify_poly(ctx, p)[0] for p in facts])
    rewritten, zeros = simplify_poly(ctx, goal.poly, thorough=False)
    return _prove_residual(ctx, Goal(rewritten, goal.strict), depth) and ctx.conclude_from_rows(
        goal, [rewritten], *([zero] for zero in zeros)
    )


def _prove_pointwise(ctx: Context, goal: Goal, depth: int) -> bool:
    """The goal is the expectation of a term that is at least 0 at each value."""
    targets, constant, terms = get_expectations(goal.poly), goal.poly, []
    for target in targets:
        form = _split_goal(Goal(constant), target)
        if not form or target.distribution != targets[0].distribution:
            return False
        constant = form[1]
        terms.append((form[0], target.term))
    if goal.strict or any(get_expectations(weight) for weight, _ in terms):
        return False
    instance = find_linear_instance(ctx, targets[0].distribution, constant, terms)
    if instance:
        work = config.DISTRIBUTION_ESTIMATE_WORK * config.WORK_GROWTH ** max(depth, 0)
        ctx.search.budget.run_with_limit(work, apply_lemma, ctx, *instance, depth + 1)
    return ctx.is_entailed(*goal)


def _plan_estimates(ctx: Context, goal: Goal, atom: Poly) -> list[tuple[Estimate, Poly]]:
    """The estimates under which the goal holds on the samples, with the goals that they leave.

    Those that need no split come first, and of those the ones that leave a simple goal.
    """
    target = next(x for x in get_expectations(atom) if x.atom.poly == atom)
    if not (form := _split_goal(goal, target)) or not (side := -ctx.points.get_direction(form[0])):
        return []
    plans: dict[Poly, tuple[tuple[int, ...], Estimate]] = {}
    for estimate in _iter_estimates(ctx, target, side, form[1]):
        if estimate.side not in (side, EXACT):
            continue
        residual = form[0] * estimate.value + form[1]
        ctx.search.budget.spend(5 + len(residual))
        applies = _get_condition_mask(ctx, estimate.conditions)
        fails = ctx.points.get_sign_mask(residual, NONPOSITIVE if goal.strict else NEGATIVE)
        if residual.number is not None:
            fails = applies & (not ctx.is_entailed(residual, goal.strict))
        if (applies.any() or not ctx.points.count) and not (fails & applies).any():
            is_partial = (~applies).sum() > config.MAX_LEMMA_EXCEPTIONS * len(applies)
            is_open = bool(get_expectations(estimate.value))
            rounding_count = len(get_atoms_of_kind(estimate.value, ROUNDED))
            rank = is_partial, is_open, rounding_count, not applies.all()
            plans.setdefault(residual, ((*rank, get_complexity(residual)), estimate))
    ranked = sorted(plans.items(), key=lambda item: item[1][0])
    return [(estimate, residual) for residual, (_, estimate) in ranked]


def _get_condition_mask(ctx: Context, conditions: Iterable[Condition]) -> np.ndarray:
    """The sample points that violate none of the conditions."""
    mask = np.ones(ctx.points.count, bool)
    for p, signs in conditions:
        mask &= ~ctx.points.get_sign_mask(p, ANY ^ signs)
    return mask


def _iter_estimates(ctx: Context, target: Expectation, side: int, rest: Poly) -> Iterator[Estimate]:
    sources = [_iter_closed_forms(ctx, target), _iter_dominance_estimates(ctx, target, rest)]
    if target.event:
        if side == UPPER and (tail := match_tail(ctx, target)):
            sources.append(iter_tail_estimates(ctx, target, tail, rest))
        trivial = Poly() + (side == UPPER) * 1
        sources += [
            iter_linear_estimates(Planner(ctx), target, side, trivial, []),
            iter_chebyshev_estimates(ctx, target),
            iter_event_estimates(ctx, target, side),
        ]
    else:
        sources.append(iter_envelope_estimates(ctx, target, side))
    for source in sources:
        with suppress(CertificateError):
            yield from source


def _iter_dominance_estimates(ctx: Context, target: Expectation, rest: Poly) -> Iterator[Estimate]:
    """The expectation of the same monotone term under another distribution of the goal."""
    own = target.distribution
    for other in (x.distribution for x in get_expectations(rest)):
        if (own.family, other.family) == ("binomial", "poisson-binomial"):
            yield from iter_lemma_estimates(Planner(ctx), target, ["as-trials"], f=target.term)
        elif other.family == own.family and other != own:
            values = {f"{name}2": value for name, value in other.parameters.items()}
            names = ("increasing", "decreasing")
            yield from iter_lemma_estimates(Planner(ctx), target, names, f=target.term, **values)


def _find_unproved_condition(ctx: Context, estimate: Estimate, depth: int) -> Condition | None:
    for p, signs in estimate.conditions:
        goals = split_into_goals(p, signs)
        for level in range(max(depth, 0) + 2):
            proofs = (ctx.prove(*goal, level) for goal in goals)
            ctx.search.budget.attempt_with_limit(config.SIGN_WORK * 3**level, all, proofs)
        if not ctx.table.has_signs(p, signs):
            return p, signs
        add_fact(ctx, p)
    return None


def _prove_by_estimate(
    ctx: Context, goal: Goal, target: Expectation, estimate: Estimate, depth: int
) -> bool:
    if condition := _find_unproved_condition(ctx, estimate, depth):
        can_split = ctx.split_depth < depth + config.DISTRIBUTION_FREE_SPLITS
        return can_split and split_on_sign(ctx, goal, *condition, depth)
    weight, rest = _split_goal(goal, target) or (Poly(), Poly())
    side, residual = -ctx.points.get_direction(weight), weight * estimate.value + rest
    return (
        ctx.prove(weight * -side, False, max(depth, 1))
        and estimate.apply(ctx, depth + 1)
        and _prove_residual(ctx, Goal(residual, goal.strict), depth)
        and ctx.conclude_from_rows(
            goal, [residual], [weight * -side, (estimate.value - target.atom.poly) * side]
        )
    )


def _prove_residual(ctx: Context, goal: Goal, depth: int) -> bool:
    """A goal without expectations is searched deeper, since its siblings are few."""
    if depth == MIN_DEPTH or get_expectations(goal.poly):
        return ctx.prove(*goal, depth)
    return any(ctx.prove(*goal, level) for level in range(depth + 3))
