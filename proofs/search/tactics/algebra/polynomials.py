"""Tactics for goals that are polynomials in an atom: expand at its bounds."""

from collections.abc import Iterator
from itertools import takewhile
from math import comb

from proofs.checker.normal_form import invert, is_natural
from proofs.checker.polynomial import Atom, Poly, sum_polys
from proofs.language.poly_structure import (
    get_coefficients,
    get_complexity,
    get_top_atoms,
    get_variables,
    has_variables,
)
from proofs.search import config
from proofs.search.bounds import find_tight_bounds
from proofs.search.context import MIN_DEPTH, Context, Goal, Row
from proofs.search.registry import register_tactic

Plan = tuple[list[Row], list["Plan | None"]]


def iter_expansions(
    ctx: Context, p: Poly, x: Atom, closed_only: bool = False
) -> Iterator[list[Row]]:
    """Ways to write p in powers of x - low and high - x, with coefficients that look >= 0."""
    parts = get_coefficients(p, x)
    if (
        not all(is_natural(k) and k <= config.EXPANSION_MAX_DEGREE for k in parts)
        or len(p) > config.EXPANSION_MAX_TERMS
    ):
        return
    series = [parts.get(k, Poly()) for k in range(int(max(parts)) + 1)]
    bounds = [
        b
        for b in find_tight_bounds(ctx, x, nested=True)
        if not (closed_only and get_variables(b[1]))
    ]
    lows, highs = ([bound for own, bound in bounds if own == side][:3] for side in (1, -1))
    for side, bound in bounds:
        if ctx.holds_on_samples(series[-1] * side ** (len(series) - 1)):
            shifted = _shift_origin(ctx, series, bound)
            rows: list[Row] = [
                [c * side**k, *[(x.poly - bound) * side] * k] for k, c in enumerate(shifted) if c
            ]
            if all(ctx.holds_on_samples(row[0]) for row in rows):
                yield rows
    for low, high in [(low, high) for low in lows[:2] for high in highs[:2]]:
        width, degree = high - low, len(series) - 1
        if not width or not ctx.holds_on_samples(width, True):
            continue
        scaled = [c * width**k for k, c in enumerate(_shift_origin(ctx, series, low))]
        weights = [
            sum_polys(c * comb(degree - j, k - j) for j, c in enumerate(scaled[: k + 1]))
            for k in range(degree + 1)
        ]
        if all(map(ctx.holds_on_samples, weights)):
            unit = invert(width) ** degree
            yield [
                [c, unit, *[x.poly - low] * k, *[high - x.poly] * (degree - k)]
                for k, c in enumerate(weights)
                if c
            ]


def _shift_origin(ctx: Context, series: list[Poly], origin: Poly) -> list[Poly]:
    shifted = list(series)
    for i in range(len(series) - 1 if origin else 0):
        for j in reversed(range(i, len(series) - 1)):
            ctx.search.budget.spend(1 + len(shifted[j + 1]) * len(origin) // 2)
            shifted[j] += shifted[j + 1] * origin
    return shifted


@register_tactic(min_depth=MIN_DEPTH)
def prove_on_box(ctx: Context, goal: Goal, depth: int) -> bool:
    """Expand in every atom at constant bounds, after planning it all on the points."""
    if not ctx.is_untried(goal, "box") or sum(
        map(has_variables, get_top_atoms(goal.poly))
    ) not in range(2, 8):
        return False
    plan = _plan_expansion(ctx, goal.poly)
    return bool(plan and _execute_plan(ctx, goal, plan)) or ctx.record_failure(goal, "box")


def _plan_expansion(ctx: Context, p: Poly) -> Plan | None:
    """No rows are needed where p is a constant or its sign is evident."""
    open_atoms = [x for x in get_top_atoms(p) if has_variables(x)]
    if not open_atoms or ctx.is_entailed(p):
        return [], []
    ctx.search.budget.spend(10)
    for rows in iter_expansions(
        ctx, p, min(open_atoms, key=lambda x: x.kind == "log"), closed_only=True
    ):
        plans = list(takewhile(bool, (_plan_expansion(ctx, row[0]) for row in rows)))
        if len(plans) == len(rows):
            return rows, plans
    return None


def _execute_plan(ctx: Context, goal: Goal, plan: Plan) -> bool:
    rows, plans = plan
    if not rows:
        return ctx.prove(*goal)
    for row, inner in zip(rows, plans, strict=True):
        strict = goal.strict and all(ctx.holds_on_samples(factor, True) for factor in row)
        if not (
            inner
            and (
                _execute_plan(ctx, Goal(row[0], strict), inner)
                or _execute_plan(ctx, Goal(row[0]), inner)
            )
        ):
            return False
    return ctx.reduce_to_rows(goal, rows, 0)


@register_tactic(depth_cost=1)
def prove_by_endpoints(ctx: Context, goal: Goal, depth: int) -> bool:
    """Expand in one atom at its bounds, which may hold other variables."""
    options = [
        rows
        for x in get_top_atoms(goal.poly)
        if has_variables(x)
        for rows in iter_expansions(ctx, goal.poly, x)
    ]
    options = [rows for rows in options if len(rows) > 1 or rows[0][0] != goal.poly]
    options.sort(key=lambda rows: sum(get_complexity(row[0]) for row in rows))
    return any(ctx.reduce_to_rows(goal, rows, depth) for rows in options[:4])
