"""The best-first order of the attempts at one goal, and the work limit of each."""

import math
from bisect import insort
from collections.abc import Iterator
from typing import NamedTuple

from proofs.checker.polynomial import Poly, get_atoms, memoize
from proofs.search import config
from proofs.search.context import MIN_DEPTH, Context, Goal
from proofs.search.registry import Stage, Tactic, find_tactics
from proofs.search.statistics import (
    classify_goal,
    estimate_success_work,
    estimate_work_per_success,
    get_work_scale,
)


class Attempt(NamedTuple):
    tactic: Tactic
    depth: int
    goal_class: str
    work_limit: float
    spent_work: float = 0  # before it was last interrupted


def iter_attempts(
    ctx: Context, goal: Goal, depth: int, stages: tuple[Stage, ...]
) -> Iterator[Attempt]:
    """By stage, and then by the expected work per success, up to a bound that grows with `depth`.

    The caller runs each attempt before it asks for the next.
    """
    budget, scale = ctx.search.budget, get_work_scale(goal.poly)
    # Side goals stay at depth 0, so each later round of the search also raises the bound.
    level = max(depth, 0) + 2 * ctx.search.sampler.seed
    max_cost = config.MAX_WORK_PER_SUCCESS * config.WORK_LIMIT_GROWTH**level
    # A subgoal that is larger than the goal it serves is less promising.
    root_scale = get_work_scale(ctx.search.stack[0].goal.poly)
    max_cost *= min(1, config.TOLERATED_GROWTH * root_scale / scale)
    costs = ((_get_cost(x), x) for x in _iter_candidates(ctx, goal, depth, stages))
    # The work that an interrupted attempt has spent moves it behind the new attempts.
    queue = [(cost + x.spent_work / scale, x) for cost, x in costs if cost <= max_cost]
    queue.sort(key=_get_priority)
    while queue:
        (cost, attempt), start = queue.pop(0), budget.work
        yield attempt
        key = goal, attempt.tactic.name
        if budget.work - start <= attempt.work_limit:
            ctx.interruptions.pop(key, None)
            continue
        ctx.interruptions[key] = attempt.depth, attempt.work_limit
        # It is resumed now if it is still more promising than a promising attempt in the queue.
        cost += attempt.work_limit / scale
        if any(cost < other <= config.MAX_WORK_PER_SUCCESS for other, _ in queue):
            resumed = _resume_attempt(attempt.tactic, attempt.depth, attempt.work_limit)
            insort(queue, (cost, resumed), key=_get_priority)


def _get_priority(entry: tuple[float, Attempt]) -> tuple[int, float]:
    cost, attempt = entry
    return attempt.tactic.stage.value, cost


def _resume_attempt(tactic: Tactic, depth: int, exceeded_limit: float) -> Attempt:
    return Attempt(
        tactic, depth, "resumed", config.WORK_LIMIT_GROWTH * exceeded_limit, exceeded_limit
    )


def _get_cost(attempt: Attempt) -> float:
    if attempt.tactic.is_invertible:
        return 0
    return estimate_work_per_success(attempt.tactic.name, attempt.depth, attempt.goal_class)


def _iter_candidates(
    ctx: Context, goal: Goal, depth: int, stages: tuple[Stage, ...]
) -> Iterator[Attempt]:
    """One attempt for each tactic. One that its work limit interrupted is resumed at its depth."""
    goal_class = classify_goal(goal.poly) if ctx.points.count else "empty"
    goal_class += "*" * (Stage.REDUCIBLE in stages)
    factor = config.WORK_LIMIT_FACTOR * get_work_scale(goal.poly)
    for tactic in _find_applicable_tactics(goal.poly, stages):
        if depth < tactic.min_depth:
            continue
        limit = math.inf
        if tactic.min_depth > MIN_DEPTH and not tactic.is_invertible:
            limit = factor * estimate_success_work(tactic.name, depth, goal_class)
        if interruption := ctx.interruptions.get((goal, tactic.name)):
            previous_depth, exceeded_limit = interruption
            yield _resume_attempt(tactic, min(depth, previous_depth), exceeded_limit)
        else:
            yield Attempt(tactic, depth, goal_class, limit)


@memoize
def _find_applicable_tactics(p: Poly, stages: tuple[Stage, ...]) -> tuple[Tactic, ...]:
    kinds = frozenset(x.kind for x in get_atoms(p))
    return tuple(x for stage in stages for x in find_tactics(stage, kinds) if x.condition(p))
