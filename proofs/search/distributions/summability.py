"""Shows that an expectation over an infinite support converges."""

from proofs.checker.polynomial import ONE, Poly, sum_polys
from proofs.language.expectations import match_expectation
from proofs.search.binders.instances import apply_lemma
from proofs.search.context import Context
from proofs.search.distributions.estimates import find_instance
from proofs.search.distributions.planning import Planner
from proofs.search.distributions.terms import (
    evaluate_branches,
    get_base,
    get_index,
    group_by_index,
)


def prove_summable(ctx: Context, indicator: Poly, depth: int) -> None:
    """Bound the absolute value of the term by u0 + u1*k^2 + u2*z^k."""
    if not (target := indicator.atom and match_expectation(indicator.atom)):
        return
    t = get_index(ctx, target)
    weights: list[list[Poly]] = [[], [], []]
    base = ONE
    for branch in evaluate_branches(Planner(ctx), target, target.term.body):
        for factor, weight in group_by_index(branch, t).items():
            direction = ctx.points.get_direction(weight)
            size = weight * direction if direction else 1 + weight * weight
            if factor == ONE:
                weights[0].append(size)
            elif (z := get_base(factor, t)) is not None:
                base = z
                weights[2].append(size)
            else:
                weights[1].append(size)
                weights[0] += [] if factor in (t.poly, t.poly**2) else [size]
    values = {f"u{i}": sum_polys(sizes) for i, sizes in enumerate(weights)}
    if instance := find_instance(
        ctx, target.distribution, "summable", f=target.term, z=base, **values
    ):
        apply_lemma(ctx, *instance, depth)
