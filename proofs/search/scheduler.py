"""Proves one inequality in one context: simplifies it, and runs the tactics that apply."""

from contextlib import suppress

from proofs.checker.errors import CertificateError
from proofs.checker.polynomial import get_primitive_part
from proofs.language.expectations import get_expectations
from proofs.language.poly_structure import normalize_sign
from proofs.search import agenda, config
from proofs.search.agenda import Attempt
from proofs.search.binders.conditions import is_indicator
from proofs.search.context import MIN_DEPTH, Context, Goal, Subgoal
from proofs.search.distributions.prover import is_about_distribution, prove_by_distribution_lemmas
from proofs.search.facts import analyze_atoms
from proofs.search.registry import Stage
from proofs.search.rewriting import simplify_poly
from proofs.search.tactics.algebra.factors import is_reducible
from proofs.search.tactics.splits.rounding import get_weakest_form


def attempt_goal(ctx: Context, goal: Goal, depth: int) -> bool:
    """Fails at once if a point violates the goal, or if it is open or has failed before."""
    search, goal = ctx.search, Goal(get_primitive_part(goal.poly), goal.strict)
    search.budget.spend(10 + len(goal.poly))
    if (
        goal.poly.number is not None
        or len(goal.poly) > config.MAX_GOAL_TERMS
        or len(search.stack) > config.MAX_NESTED_GOALS
        or goal in ctx.open_goals
        or not ctx.is_untried(goal, level=depth)
        or not ctx.holds_on_samples(*goal)
    ):
        return False
    ctx.open_goals.add(goal)
    search.stack.append(Subgoal(ctx, goal, depth, search.stack[-1] if search.stack else None))
    search.subgoals += search.stack[-1:] if depth > 0 else ()
    try:
        is_proved = ctx.prove_defined(goal.poly) and _simplify_and_prove(ctx, goal, depth)
        return is_proved or ctx.record_failure(goal, level=depth)
    finally:
        search.stack.pop()
        ctx.open_goals.discard(goal)


def _simplify_and_prove(ctx: Context, goal: Goal, depth: int) -> bool:
    prover = ctx.search.provers.get(goal.poly)
    if prover and prover(ctx, goal) and ctx.is_entailed(*goal):
        return True
    if is_about_distribution(ctx, goal.poly):
        if prove_by_distribution_lemmas(ctx, goal, depth):
            return True
        if get_expectations(goal.poly):
            depth = max(depth - config.EXPECTATION_DEPTH_DELAY, MIN_DEPTH)
    if _run_stages(ctx, goal, depth, Stage.UNSIMPLIFIED):
        return True
    if len(goal.poly) == 1 and is_indicator(normalize_sign(goal.poly)):
        return False
    simplified, zeros = simplify_poly(ctx, goal.poly)
    if zeros:
        return ctx.prove(simplified, goal.strict, depth) and ctx.conclude_from_rows(
            goal, [simplified], *([zero] for zero in zeros)
        )
    analyze_atoms(ctx, goal.poly)
    if ctx.is_entailed(*goal):
        return True
    if (weakest := get_weakest_form(goal)) != goal:
        return ctx.prove(*weakest, depth) and ctx.is_entailed(*goal)
    stage = Stage.REDUCIBLE if is_reducible(goal.poly) else Stage.IRREDUCIBLE
    return _run_stages(ctx, goal, depth, Stage.UNFACTORED, stage)


def _run_stages(ctx: Context, goal: Goal, depth: int, *stages: Stage) -> bool:
    attempts = agenda.iter_attempts(ctx, goal, depth, stages)
    return any(run_attempt(ctx, goal, attempt) for attempt in attempts)


def run_attempt(ctx: Context, goal: Goal, attempt: Attempt) -> bool:
    """Apply one tactic within its work limit, and return whether the goal is then proved."""
    tactic = attempt.tactic
    # The checker raises if a term is too large, or is undefined in a case without points.
    with suppress(CertificateError):
        ctx.search.budget.run_with_limit(
            attempt.work_limit, tactic.apply, ctx, goal, attempt.depth - tactic.depth_cost
        )
    return ctx.is_entailed(*goal)
