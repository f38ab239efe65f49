"""Makes a polynomial goal homogeneous with a constraint that has two homogeneous components."""

from functools import partial
from math import gcd

import numpy as np
from flint import fmpq_mpoly

from proofs.checker.polynomial import Poly
from proofs.checker.signs import ANY
from proofs.language.poly_structure import get_variables, make_rational, make_term
from proofs.search import config
from proofs.search.context import Context, Goal
from proofs.search.tactics.algebra.positivity.rings import (
    Prover,
    Ring,
    conclude_from_multiple,
    count_components,
    find_constraints,
    is_equation,
    prove_numerator,
    split_by_degree,
)


def prove_homogenized(ctx: Context, goal: Goal, prover: Prover) -> bool:
    """Apply `prover` to a homogeneous polynomial that implies the goal, or to its numerator."""
    return prove_numerator(ctx, goal, partial(_prove_polynomial, prover=prover))


def find_scaling_constraints(ctx: Context) -> list[Poly]:
    """Return the constraints that bound the scale of the variables, equations first."""
    constraints = [
        p
        for p in find_constraints(ctx, ctx.variables)
        if len(get_variables(p)) > 1 and count_components(p) == 2
    ]
    return sorted(constraints, key=lambda p: not is_equation(ctx, p))


def _prove_polynomial(ctx: Context, goal: Goal, prover: Prover) -> bool:
    component_count = count_components(goal.poly)
    constraints = [] if component_count == 1 else find_scaling_constraints(ctx)[:2]
    if any(_apply_constraint(ctx, goal, p, prover) for p in constraints):
        return True
    for p in find_constraints(ctx, ctx.variables) if component_count == 2 else ():
        if count_components(p) > 2 and _prove_contrapositive(ctx, goal, p, prover):
            return True
    return not any(is_equation(ctx, p) for p in constraints) and prover(ctx, goal)


def _apply_constraint(ctx: Context, goal: Goal, constraint: Poly, prover: Prover) -> bool:
    """With the constraint high = low, multiply each component by a power of high/low."""
    ctx.search.budget.spend(20 + 2 * len(goal.poly))
    ring = Ring(goal.poly, constraint)
    f, relation = ring.encode(goal.poly), ring.encode(constraint)
    (low_degree, low), (high_degree, high) = split_by_degree(relation).items()
    low, high = (low, -high) if low.leading_coefficient() > 0 else (-low, high)
    components, step = split_by_degree(f), high_degree - low_degree
    degree = max(components)
    if any((degree - k) % step for k in components):
        if root := derive_root_constraint(ctx, constraint):
            return _apply_constraint(ctx, goal, root, prover)
        return _raise_sides(ctx, goal, ring, step, constraint, prover)
    power = (degree - min(components)) // step
    if degree + power * low_degree > config.POSITIVITY_MAX_DEGREE:
        return False
    form = ring.context.constant(0)
    for k, component in components.items():
        form += component * high ** ((degree - k) // step) * low ** (power - (degree - k) // step)
    ctx.search.budget.spend(4 * len(form))
    options = [
        (ring.decode(side), ring.decode((f * side**power - form) / relation))
        for side in (low, high)
    ]
    # For an inequality, the larger side leaves a quotient with one component less.
    is_high_larger = relation == high - low and not is_equation(ctx, constraint)
    multiplier, quotient = max(
        options[::-1] if is_high_larger else options, key=lambda option: ctx.is_entailed(option[1])
    )
    has_slack = ctx.is_entailed(constraint, True) and ctx.is_entailed(quotient, True)
    homogeneous = Goal(ring.decode(form), goal.strict and not has_slack)
    return (
        ctx.prove(multiplier, True)
        and ctx.holds_on_samples(*homogeneous)
        and (is_equation(ctx, constraint) or _prove_side_goal(ctx, quotient, prover))
        and prove_numerator(ctx, homogeneous, prover)
        and conclude_from_multiple(
            ctx, goal, [multiplier] * power, [[homogeneous.poly], [constraint, quotient]]
        )
    )


def _prove_contrapositive(ctx: Context, goal: Goal, constraint: Poly, prover: Prover) -> bool:
    """Refute `constraint`, homogenized with the negation of a goal that has two components."""
    case = Context(ctx.search, ctx, [(goal.poly, ANY ^ goal.signs)])
    # The case is contradictory, so sampling it would only waste work.
    case.is_initialized = True
    case.sample_points = ctx.points.select_points(np.zeros(ctx.points.count, bool))
    sides = (1, -1) if is_equation(ctx, constraint) else (-1,)
    for p in (constraint * side for side in sides):
        if _apply_constraint(case, Goal(p, True), -goal.poly, prover):
            return ctx.add_proved_goal(goal, [*case.steps, ["sum", [p], [-p]]])
    return False


def _prove_side_goal(ctx: Context, p: Poly, prover: Prover) -> bool:
    return ctx.is_entailed(p) or (
        ctx.holds_on_samples(p) and (prove_homogenized(ctx, Goal(p), prover) or ctx.prove(p))
    )


def derive_root_constraint(ctx: Context, constraint: Poly) -> Poly | None:
    """From a monomial of degree n compared with a constant, derive that of their n-th roots."""
    monomial = max(constraint)
    degree = sum(k for _, k in monomial)
    if len(constraint) != 2 or () not in constraint or degree == 1:
        return None
    if not all(ctx.prove(x.poly, True) for x, _ in monomial):
        return None
    root = make_term(tuple((x, make_rational(k, degree)) for x, k in monomial))
    ring = Ring(constraint, root)
    relation = ring.encode(constraint)
    for factor, _ in relation.factor()[1]:
        signed = factor * (1 if constraint[monomial] > 0 else -1)
        derived, cofactor = ring.decode(signed), ring.decode(relation / signed)
        if derived.keys() == (root + 1).keys() and ctx.is_entailed(cofactor, True):
            for side in (1, -1) if is_equation(ctx, constraint) else (1,):
                conclusion = derived * side
                proof = [["sum", [constraint * side], [-conclusion, cofactor]]]
                ctx.add_proved_goal(Goal(conclusion, ctx.is_entailed(constraint, True)), proof)
            return derived
    return None


def _raise_sides(
    ctx: Context, goal: Goal, ring: Ring, step: int, constraint: Poly, prover: Prover
) -> bool:
    """Prove left >= right from left^n >= right^n, whose degrees are congruent modulo `step`."""
    classes: dict[int, fmpq_mpoly] = {}
    for k, component in split_by_degree(ring.encode(goal.poly)).items():
        classes[k % step] = component + classes.get(k % step, 0)
    if len(classes) != 2 or goal.strict:
        return False
    exponent = step // gcd(step, max(classes) - min(classes))
    for larger in classes.values():
        left = ring.decode(larger)
        right = left - goal.poly
        if exponent * larger.total_degree() > config.POSITIVITY_MAX_DEGREE:
            continue
        if not (ctx.holds_on_samples(left) and _prove_side_goal(ctx, left, prover)):
            continue
        powers = Goal(ring.decode(larger**exponent - ring.encode(right) ** exponent))
        if ctx.holds_on_samples(*powers) and _apply_constraint(ctx, powers, constraint, prover):
            rows = [
                [-goal.poly, *[left] * k, *[right] * (exponent - 1 - k)] for k in range(exponent)
            ]
            is_positive = ["have", right, ">", [["sum", [-right], [left], [-goal.poly]]]]
            return ctx.add_proved_goal(goal, [is_positive, ["sum", [powers.poly], *rows]])
    return False
