"""Shows that a case has no point, and proves goals with a constraint dropped or reversed."""

from fractions import Fraction

from proofs.checker.normal_form import is_integer
from proofs.checker.polynomial import ONE, Poly, get_content, get_primitive_part
from proofs.checker.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO
from proofs.language.poly_structure import (
    VARIABLES,
    get_complexity,
    get_top_atoms,
    get_transcendental_atoms,
    get_variables,
    is_linear,
    make_rational,
)
from proofs.search import config
from proofs.search.context import Context, Goal, Step, make_contradiction_steps
from proofs.search.initialization import drop_constraint
from proofs.search.lp.combination import MULTIPLES, PRODUCTS, prove_by_combination
from proofs.search.registry import register_tactic

_SMALL_OFFSETS, _LARGE_OFFSETS = (Fraction(1, 2), Fraction(1, 100)), (-4, -1000)


def refute_from_facts(ctx: Context) -> list[Step] | None:
    """From two contradictory facts, or from a combination of facts."""
    for key, entries in ctx.ensure_initialized().table.facts.items():
        for c, _ in entries:
            if not ctx.table.get_signs(key - c):
                return [*ctx.steps, *make_contradiction_steps(key - c)]
    for p, signs in ctx.constraints.items():
        if (
            not get_variables(p)
            and not ctx.points.get_sampled_signs(p) & signs
            and (proof := _contradict_constraint(ctx, ctx, p, signs, 0))
        ):
            return proof
    if any(prove_by_combination(ctx, Goal(-ONE), level) for level in (MULTIPLES, PRODUCTS)):
        contradiction = ctx.steps.pop()
        return [*ctx.steps, *contradiction[-1]]
    return None


def refute_case(ctx: Context, depth: int) -> list[Step] | None:
    """Drop one constraint, and prove its opposite from the others."""
    for p in sorted(ctx.ensure_initialized().constraints, key=get_complexity, reverse=True)[
        : config.MAX_DROPPED_CONSTRAINTS
    ]:
        relaxed = drop_constraint(ctx, p)
        if relaxed.points.count and (
            proof := _contradict_constraint(ctx, relaxed, p, ctx.constraints[p], depth)
        ):
            return proof
    return _refute_by_enumeration(ctx, config.MAX_REFUTED_VALUES) if depth == 1 else None


def _refute_by_enumeration(ctx: Context, count: int) -> list[Step] | None:
    """Rule out the least value of an integer variable, and then the next."""
    if count < config.MAX_REFUTED_VALUES and (proof := refute_from_facts(ctx)):
        return proof
    steps = [
        f
        for f in ctx.ensure_initialized().facts
        if is_integer(f) and len(get_top_atoms(f)) == 1 and _is_linear_in_variables(f)
    ]
    for step in (
        [f for f in steps if not ctx.is_entailed(f, True) and not ctx.is_entailed(-f)][-1:]
        if count
        else ()
    ):
        lowest = refute_from_facts(ctx.get_case(step, NONPOSITIVE))
        if lowest and (rest := _refute_by_enumeration(ctx.get_case(step, POSITIVE), count - 1)):
            return [*ctx.steps, ["split", step, ">", rest, lowest]]
    return None


def _contradict_constraint(
    ctx: Context, relaxed: Context, p: Poly, signs: int, depth: int
) -> list[Step] | None:
    for side, excluded in ((1, POSITIVE), (-1, NEGATIVE)):
        if not signs & excluded and relaxed.prove(p * side, bool(signs & ZERO), depth):
            return [
                *ctx.steps,
                *(relaxed.steps if relaxed is not ctx else ()),
                *make_contradiction_steps(p),
            ]
    return None


@register_tactic(min_depth=2, depth_cost=2)
def prove_by_contradiction(ctx: Context, goal: Goal, depth: int) -> bool:
    """Useful where the facts are harder than the goal."""
    own = get_variables(goal.poly)
    nonlinear = [
        p
        for p in ctx.constraints
        if get_variables(p) & own and len(p) > 1 and not _is_linear_in_variables(p)
    ]
    if not nonlinear or not ctx.prove_defined(goal.poly):
        return False
    opposite = ctx.get_case(goal.poly, ANY ^ goal.signs)
    if opposite.points.count:
        return False
    proof = refute_from_facts(opposite)
    for p in nonlinear[: config.MAX_DROPPED_CONSTRAINTS]:
        if (
            not proof
            and p in opposite.constraints
            and (relaxed := drop_constraint(opposite, p)).points.count
        ):
            proof = _contradict_constraint(opposite, relaxed, p, opposite.constraints[p], depth)
    return bool(proof and ctx.add_proved_goal(goal, proof))


def _is_short_polynomial(p: Poly) -> bool:
    return len(p) < 6 and all(x.kind in VARIABLES for x in get_top_atoms(p))


@register_tactic(condition=_is_short_polynomial)
def prove_polynomial_by_contradiction(ctx: Context, goal: Goal, depth: int) -> bool:
    """A short polynomial is a simple assumption, so negating it costs no depth."""
    return prove_by_contradiction(ctx, goal, depth)


@register_tactic(condition=get_transcendental_atoms)
def prove_by_widening(ctx: Context, goal: Goal, depth: int) -> bool:
    """Very near 0 or infinity the points show nothing, so prove the goal on a wider range."""
    for p in ctx.constraints:
        if (
            len(p) != 2
            or () not in p
            or not _is_linear_in_variables(p)
            or not get_variables(p) <= get_variables(goal.poly)
        ):
            continue
        fact = p if ctx.is_entailed(p) else -p
        x = fact - fact[()]
        offset = make_rational(fact[()], get_content(x))
        for moderate in (
            _SMALL_OFFSETS if 0 < offset < 1e-3 else _LARGE_OFFSETS if offset < -1e4 else ()
        ):
            bound, dropped = get_primitive_part(x) + moderate, drop_constraint(ctx, p)
            relaxed = dropped.get_child(bound, NONNEGATIVE)
            if ctx.prove(bound) and relaxed.prove(*goal, depth):
                return ctx.add_proved_goal(
                    goal, [*dropped.steps, *relaxed.steps, *make_contradiction_steps(goal.poly)]
                )
    return False


def _is_linear_in_variables(p: Poly) -> bool:
    return is_linear(p) and all(x.kind in VARIABLES for x in get_top_atoms(p))
