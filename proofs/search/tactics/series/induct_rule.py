"""The `induct` step: a sign is kept from each integer t to t + 1."""

from proofs.checker.normal_form import substitute_atom
from proofs.checker.polynomial import ONE, Atom, Poly
from proofs.checker.signs import NEGATIVE, NONNEGATIVE, POSITIVE
from proofs.search import config
from proofs.search.binders.ranges import get_range_case
from proofs.search.context import RELATIONS, CaseProver, Context, Goal
from proofs.search.sampling.points import Points
from proofs.search.sampling.rationals import get_minimum


def get_range_cases(ctx: Context, t: Atom, start: Poly, end: Poly) -> tuple[Context, Context]:
    """The cases start <= t <= end and start <= t < end."""
    closed = get_range_case(ctx, t, start, end)
    interior = closed.get_child(end - t.poly, POSITIVE)
    interior.inherit_facts()
    return closed, interior


def apply_induction(
    ctx: Context, goal: Goal, t: Atom, start: Poly, end: Poly, depth: int, growth: Poly = ONE
) -> bool:
    """Prove the goal f(t) at t = end, from f(start) and from f(t + 1) >= growth*f(t)."""
    f, following = goal.poly, substitute_atom(goal.poly, t, t.poly + 1)
    if not (ctx.prove_defined(start, end) and ctx.prove(end - start)):
        return False
    closed, interior = get_range_cases(ctx, t, start, end)
    increment = following - growth * f
    if not (
        closed.prove_defined(f)
        and ctx.prove(substitute_atom(f, t, start), goal.strict, depth)
        and interior.prove_defined(following, growth, f)
        and interior.prove(growth, goal.strict, min(depth, 1))
        and interior.prove(increment, False, depth)
    ):
        return False
    proof = [*interior.steps, ["sum", [-following], [f, growth], [increment]]]
    relation = RELATIONS[goal.signs]
    ctx.steps.append(["induct", t.label, f, start, end, relation, list(closed.steps), proof])
    ctx.table.add(substitute_atom(f, t, end), goal.signs)
    return True


def find_start_delay(points: Points, increment: Poly, elapsed: Poly) -> int | None:
    """The number of steps after which the sampled increment is >= 0, or None if too large."""
    failures = points(elapsed)[points.get_sign_mask(increment, NEGATIVE)]
    steps = -get_minimum(-failures) + 1 if len(failures) else 0
    return int(steps) if steps <= config.MAX_BASE_CASES / 2 else None


def prove_above_threshold(
    ctx: Context, length: Poly, goal: Goal, depth: int, prove_main_case: CaseProver
) -> bool:
    """Prove the goal by the tactic where length >= 0, and value by value below that."""
    if ctx.holds_on_samples(length) and ctx.prove(length):
        return bool(prove_main_case(ctx))
    return ctx.prove_by_split(
        length,
        NONNEGATIVE,
        goal,
        lambda case: (
            prove_main_case(case)
            if case.is_entailed(length)
            else _prove_below_threshold(case, length + 1, goal, depth)
        ),
    )


def _prove_below_threshold(
    ctx: Context, gap: Poly, goal: Goal, depth: int, remaining: int = config.MAX_BASE_CASES
) -> bool:
    """Here gap <= 0. Take the case gap == 0 apart, and so on down."""
    if not remaining or not ctx.points.get_sampled_signs(gap) & NEGATIVE:
        return ctx.prove(*goal, depth)

    def prove_main_case(case: Context) -> bool:
        case.split_depth = ctx.split_depth
        if case.is_entailed(gap):
            return case.prove(*goal, depth)
        return case.prove(*goal) or _prove_below_threshold(
            case, gap + 1, goal, depth, remaining - 1
        )

    return ctx.prove_by_split(gap, NONNEGATIVE, goal, prove_main_case)
