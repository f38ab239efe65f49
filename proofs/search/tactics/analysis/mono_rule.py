"""The `mono` step: a function increases along a path, because its derivative has the right sign."""

import numpy as np

from proofs.checker.normal_form import (
    differentiate,
    get_domain_conditions,
    substitute_atom,
)
from proofs.checker.polynomial import Atom, Poly, get_atoms
from proofs.checker.signs import NONNEGATIVE, POSITIVE
from proofs.language.poly_structure import depends_on, get_variables, substitute_outside_rounding
from proofs.search.context import CaseProver, Context, Goal, make_contradiction_steps
from proofs.search.facts import add_derived_facts, add_fact
from proofs.search.sampling.points import Points
from proofs.search.sampling.rationals import find_simple_bound

_PATH_FRACTIONS = np.array([1e-4, 1e-2, 0.5, 0.99, 1 - 1e-5], np.longdouble)


def sample_path(ctx: Context, t: Atom, start: Poly, end: Poly) -> Points:
    """The context's points, each with a value of t strictly between the two ends."""
    if (key := (t, start, end)) not in ctx.path_points:
        points, sampler = ctx.points, ctx.search.sampler
        ctx.search.budget.spend(15)
        a, b = points(start), points(end)
        choice, fraction = sampler.rng.random((2, points.count))
        column = a + (b - a) * np.where(
            choice < 0.35, sampler.rng.choice(_PATH_FRACTIONS, points.count), fraction
        )
        fresh = sampler.draw_values("real", points.count)
        column = np.where((choice > 0.6) & ((fresh - a) * (b - fresh) > 0), fresh, column)
        ctx.path_points[key] = points.with_column(t, column).select_points(
            abs(b - a) > 1e-9 * (abs(a) + abs(b))
        )
    return ctx.path_points[key]


def prove_increase(
    ctx: Context,
    f: Poly,
    t: Atom,
    start: Poly,
    end: Poly,
    strict: bool,
    depth: int,
    origin: Atom | None = None,
    prove_slope: CaseProver | None = None,
) -> bool:
    """Prove f(end) >= f(start). `origin` is the atom that t stands in for, if there is one."""
    increase = Goal(substitute_atom(f, t, end) - substitute_atom(f, t, start), strict)
    side = ctx.points.get_direction(end - start)
    if not side:
        return ctx.prove_by_split(
            end - start,
            NONNEGATIVE,
            increase,
            lambda case: prove_increase(case, f, t, start, end, strict, depth, origin),
        )
    slope = differentiate(f, t) * side
    low, high = (start, end)[::side]
    if not ctx.prove_defined(low, high) or not ctx.prove(high - low, strict, min(depth, 1)):
        return False
    if t not in get_atoms(slope):
        return ctx.reduce_to_rows(increase, [[slope, high - low]], depth)
    closed, interior = _get_path_cases(ctx, t, low, high, sample_path(ctx, t, start, end), origin)
    if not interior.points.count or not interior.holds_on_samples(slope, strict):
        return False
    if not all(closed.prove(part, True) for part in get_domain_conditions(f)):
        return False
    interior.inherit_facts()
    if (prove_slope and not prove_slope(interior)) or not interior.prove(slope, strict, depth):
        return False
    proof = [*interior.steps, *make_contradiction_steps(slope)]
    ctx.steps.append(["mono", t.label, f * side, low, high, strict, list(closed.steps), proof])
    ctx.table.add(increase.poly, increase.signs)
    return True


def _get_path_cases(
    ctx: Context, t: Atom, low: Poly, high: Poly, points: Points, origin: Atom | None
) -> tuple[Context, Context]:
    """The cases low <= t <= high and low < t < high."""
    key = t, low, high, origin
    if key not in ctx.children:
        closed = Context(
            ctx.search, ctx, [(t.poly - low, NONNEGATIVE), (high - t.poly, NONNEGATIVE)]
        )
        closed.variables += (t,)
        interior = Context(
            ctx.search, closed, [(t.poly - low, POSITIVE), (high - t.poly, POSITIVE)]
        )
        # With both ends among its points, `closed` does not attempt to prove that t > low.
        position, ends = np.arange(points.count) % 8, (points(low), points(high))
        column = np.select([position == 0, position == 1], ends, points.values[t])
        closed.sample_points, interior.sample_points = points.with_column(t, column), points
        closed.children["interior"], ctx.children[key] = interior, closed
        ctx.search.budget.run_atomically(
            lambda: _transfer_facts(ctx, interior.ensure_initialized(), t, origin)
        )
    closed = ctx.children[key]
    closed.inherit_facts()
    return closed, closed.children["interior"]


def _transfer_facts(ctx: Context, path: Context, t: Atom, origin: Atom | None) -> None:
    """Restate the facts about the origin for t. If that works, the origin can be forgotten."""
    for side in (1, -1):
        bound = find_simple_bound(path.points(t.poly), side)
        if bound is not None and (
            path.prove(distance := (t.poly - bound) * side, True) or path.prove(distance)
        ):
            add_fact(path, distance)
    if origin is None:
        return
    complete = True
    for fact in list(ctx.facts):
        if depends_on(fact, origin) and len(fact) < 7:
            moved = substitute_outside_rounding(fact, origin, t.poly)
            if all(
                path.is_entailed(part, True) for part in get_domain_conditions(moved)
            ) and path.holds_on_samples(moved):
                if path.prove(moved, True) or path.prove(moved):
                    add_fact(path, moved)
                    add_derived_facts(path, moved)
                else:
                    complete = False
    if complete:
        independent = [f for f in path.facts if not depends_on(f, origin)]
        if origin.args or not any(origin in get_variables(f) for f in independent):
            path.facts = dict.fromkeys(independent)
        else:
            path.facts = dict.fromkeys(
                f for f in path.facts if f in independent or t not in get_variables(f)
            )
