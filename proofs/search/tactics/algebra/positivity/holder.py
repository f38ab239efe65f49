"""Hölder's inequality for a sum of radicals, with weights found on sample points.

For positive terms T with rational T^q, positive weights u, and U = sum(u):
    sum(T)^q >= U^(q+1) / sum(u^(q+1)/T^q)    and    sum(T)^q <= U^(q-1) * sum(T^q/u^(q-1)).
The second is the Cauchy-Schwarz inequality for q = 2, and a power mean for equal weights.
The first is the Cauchy-Schwarz inequality for fractions, for q = 1.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from math import lcm

from proofs.checker.normal_form import invert
from proofs.checker.polynomial import Monomial, Poly, sum_polys, to_poly
from proofs.language.poly_structure import group_terms
from proofs.search import config
from proofs.search.context import Context, Goal
from proofs.search.registry import Stage, register_tactic
from proofs.search.tactics.algebra.positivity.am_gm import apply_am_gm
from proofs.search.tactics.algebra.positivity.differences import apply_difference_substitution
from proofs.search.tactics.algebra.positivity.holder_weights import (
    RadicalSum,
    Weights,
    find_weights,
)
from proofs.search.tactics.algebra.positivity.homogenization import prove_homogenized
from proofs.search.tactics.algebra.positivity.rings import (
    conclude_from_multiple,
    has_radicals,
    is_algebraic_function,
    is_rational_function,
    is_scheduled,
)
from proofs.search.tactics.algebra.positivity.sum_of_squares import apply_sum_of_squares


def _is_radical_function(p: Poly) -> bool:
    return is_algebraic_function(p) and any(k.denominator > 1 for m in p for _, k in m)


@register_tactic(condition=_is_radical_function, stage=Stage.UNSIMPLIFIED)
def prove_by_holder(ctx: Context, goal: Goal, depth: int) -> bool:
    return is_scheduled(ctx, goal, depth) and _search_weights(
        ctx, goal, _iter_radical_sums(ctx, goal.poly)
    )


def _group_fractions(p: Poly) -> dict[Monomial, Poly]:
    """Return the terms of a rational function by the sums in their denominators."""
    if not is_rational_function(p):
        return {}
    groups = group_terms(p, lambda m: tuple(factor for factor in m if factor[0].base))
    return {denominator: terms for denominator, terms in groups.items() if denominator}


@register_tactic(condition=lambda p: len(_group_fractions(p)) > 2, stage=Stage.UNSIMPLIFIED)
def prove_by_cauchy_schwarz(ctx: Context, goal: Goal, depth: int) -> bool:
    """Bound a sum of fractions from below, which avoids their common denominator."""
    if not is_scheduled(ctx, goal, depth):
        return False
    terms = tuple(x for x in _group_fractions(goal.poly).values() if ctx.holds_on_samples(x, True))
    bound = sum_polys(terms) - goal.poly
    is_applicable = len(terms) > 2 and bound and ctx.holds_on_samples(bound, True)
    return bool(is_applicable) and _search_weights(ctx, goal, [RadicalSum(terms, bound, 1, 1)])


def _search_weights(ctx: Context, goal: Goal, sums: Iterable[RadicalSum]) -> bool:
    for radicals in sums:
        for weights in ctx.get_plan(find_weights, radicals, goal.strict):
            if ctx.is_untried(goal, radicals, weights):
                if _apply_holder(ctx, goal, radicals, weights):
                    return True
                ctx.record_failure(goal, radicals, weights)
    return False


def _iter_radical_sums(ctx: Context, p: Poly) -> Iterator[RadicalSum]:
    """Yield the ways to read p >= 0 as a bound on a sum of positive terms, one for each radical."""
    groups = group_terms(p, lambda m: tuple((x, k % 1) for x, k in m if k % 1))
    for side in (1, -1):
        own = {key: x * side for key, x in groups.items() if ctx.holds_on_samples(x * side, True)}
        for keys in dict.fromkeys([tuple(filter(None, own)), tuple(own)]):
            terms = tuple(own[key] for key in keys)
            bound = sum_polys(terms) - p * side
            order = lcm(*(k.denominator for key in keys for _, k in key))
            order = lcm(order, *(k.denominator for m in bound for x, k in m if x.base))
            if not 1 < order <= config.HOLDER_MAX_ORDER or len(bound) > config.HOLDER_MAX_TERMS:
                continue
            is_positive = bound and ctx.holds_on_samples(bound, True)
            if is_positive and not any(has_radicals(x**order) for x in (bound, *terms)):
                yield RadicalSum(terms, bound, order, side)


def _apply_holder(ctx: Context, goal: Goal, radicals: RadicalSum, weights: Weights) -> bool:
    """Add up one tangent inequality for each term. What remains has no radical."""
    terms, bound, order, side = radicals
    total = sum_polys(weights)
    if not all(ctx.prove(p, True, 1) for p in (bound, *terms, *weights, total)):
        return False
    ctx.search.budget.spend(len(total) ** 2 * len(bound) * order)
    if side > 0:
        divisors = [invert(term) ** order for term in terms]
        series = sum_polys(u ** (order + 1) * d for u, d in zip(weights, divisors, strict=True))
        remainder = total ** (order + 1) - bound**order * series
        pairs = [([bound, u], [total, term]) for u, term in zip(weights, terms, strict=True)]
        multiplier, factor = [total] * (order + 1), bound
    else:
        divisors = [invert(u) ** (order - 1) for u in weights]
        series = sum_polys(term**order * d for term, d in zip(terms, divisors, strict=True))
        remainder = bound**order - total ** (order - 1) * series
        pairs = [([total, term], [bound, u]) for u, term in zip(weights, terms, strict=True)]
        multiplier, factor = [total, *[bound] * (order - 1)], total
    if not prove_homogenized(ctx, Goal(remainder, goal.strict), _prove_polynomial):
        return False
    prove_tangent = partial(_prove_tangent, ctx, order + (side > 0))
    rows = [[prove_tangent(x, y, d)] for (x, y), d in zip(pairs, divisors, strict=True)]
    multiplier.append(to_poly(order))
    return conclude_from_multiple(ctx, goal, multiplier, [[remainder, factor], *rows])


def _prove_polynomial(ctx: Context, goal: Goal) -> bool:
    provers = apply_am_gm, apply_difference_substitution, apply_sum_of_squares
    return any(prover(ctx, goal) for prover in provers)


def _prove_tangent(
    ctx: Context, degree: int, x_factors: list[Poly], y_factors: list[Poly], scale: Poly
) -> Poly:
    """Prove that x^degree is above its tangent at y, and return the difference times `scale`."""
    x, y = (left * right for left, right in (x_factors, y_factors))
    ctx.search.budget.spend((len(x) + len(y)) ** 2 * degree)
    gap = (x**degree - x * y ** (degree - 1) * degree + y**degree * (degree - 1)) * scale
    rows = [
        [
            x - y,
            x - y,
            *x_factors * k,
            *y_factors * (degree - 2 - k),
            scale,
            to_poly(degree - 1 - k),
        ]
        for k in range(degree - 1)
    ]
    ctx.add_proved_goal(Goal(gap), [["sum", [-gap], *rows]])
    return gap
