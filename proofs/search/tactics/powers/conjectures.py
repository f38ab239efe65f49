"""Conjectures relations between the goal's powers and logarithms, for the linear program to use."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import combinations, permutations

import numpy as np

from proofs.checker.normal_form import clear_denominators, exp, log
from proofs.checker.polynomial import ONE, Atom, Poly, get_primitive_part, sum_polys, to_poly
from proofs.language.poly_structure import (
    filter_terms,
    get_max_coefficient,
    get_top_atoms,
    get_variables,
    group_by_power,
    group_logs,
    has_powers,
    has_variables,
    make_term,
    split_affine,
)
from proofs.search.bounds import get_log_form
from proofs.search.context import MIN_DEPTH, Context, Goal
from proofs.search.facts import is_high_dimensional
from proofs.search.lp.combination import MULTIPLES, PRODUCTS, prove_by_combination
from proofs.search.registry import register_tactic
from proofs.search.sampling.rationals import (
    find_simple_bound,
    find_simplest_between,
    find_simplest_near,
    get_minimum,
)
from proofs.search.tactics.analysis.estimates import register_taylor_gap


@register_tactic(min_depth=0)
def prove_with_log_conjectures(ctx: Context, goal: Goal, depth: int) -> bool:
    return _prove_with_log_conjectures(ctx, goal, MULTIPLES)


@register_tactic()
def prove_with_log_conjecture_products(ctx: Context, goal: Goal, depth: int) -> bool:
    """This program is much larger and rarely needed, so it has statistics of its own."""
    return _prove_with_log_conjectures(ctx, goal, PRODUCTS)


def _prove_with_log_conjectures(ctx: Context, goal: Goal, level: int) -> bool:
    kept = ctx.get_plan(_list_log_conjectures, goal.poly, len(ctx.facts))
    return bool(kept) and prove_by_combination(ctx, goal, level, kept, MIN_DEPTH)


def _list_log_conjectures(ctx: Context, p: Poly, fact_count: int) -> list[Poly]:
    """The count of facts is there so that the conjectures are made again when it grows."""
    return _filter_conjectures(ctx, p, _iter_log_conjectures(ctx, p))


@register_tactic()
def prove_with_power_conjectures(ctx: Context, goal: Goal, depth: int) -> bool:
    if not is_high_dimensional(ctx, goal.poly):
        return False
    if not any(map(has_powers, [goal.poly, *_get_adjacent_facts(ctx, goal.poly)])):
        return False
    if not ctx.is_untried(goal, "powers", level=(depth := min(depth - 2, 1))):
        return False
    conjectures = [*_iter_power_conjectures(ctx, goal.poly), *_iter_log_conjectures(ctx, goal.poly)]
    kept = _filter_conjectures(ctx, goal.poly, conjectures)
    solved = kept and any(
        prove_by_combination(ctx, goal, level, kept, depth) for level in (MULTIPLES, PRODUCTS)
    )
    return bool(solved) or ctx.record_failure(goal, "powers", level=depth)


def _filter_conjectures(ctx: Context, goal: Poly, conjectures: Iterable[Poly]) -> list[Poly]:
    cleared = dict.fromkeys(
        get_primitive_part(clear_denominators(conjecture)[0]) for conjecture in conjectures
    )
    ctx.search.budget.spend(8 * len(cleared))
    return [p for p in cleared if p.number is None and p != goal and ctx.holds_on_samples(p)]


def _get_adjacent_facts(ctx: Context, p: Poly) -> list[Poly]:
    own = set(get_top_atoms(p))
    return [
        fact
        for fact in ctx.facts
        if any(x in own and has_variables(x) for x in get_top_atoms(fact))
    ]


def _get_log_atoms(polys: Iterable[Poly]) -> list[Atom]:
    return sorted({x for p in polys for x in get_top_atoms(p) if x.kind == "log"})


def _iter_log_conjectures(ctx: Context, p: Poly) -> Iterator[Poly]:
    points, own = ctx.points, _get_log_atoms([p])
    logs = _get_log_atoms([p, *_get_adjacent_facts(ctx, p)]) if len(p) < 4 or own else []
    if not logs:
        return
    variable_logs = [x for x in logs if has_variables(x)][:8]
    for x in logs:
        if not has_variables(x):
            value = float(get_minimum(points(x.poly)))
            for side in (1, -1) if abs(value) < 1e6 else ():
                yield (x.poly - find_simplest_near(value - side * 1e-3, 5e-4)) * side
    for x in variable_logs:
        for side in (1, -1):
            if bound := find_simple_bound(points(x.args[0]), side):
                yield (x.poly - log(to_poly(bound))) * side
            if bound := find_simple_bound(points(x.poly), side):
                yield (x.poly - bound) * side
    for x, y in permutations(variable_logs, 2):
        yield x.poly - y.poly
        if (x in own or y in own) and (
            bound := find_simple_bound(points(x.args[0]) / points(y.args[0]), 1)
        ):
            yield x.poly - y.poly - log(to_poly(bound))
    yield from filter(None, (get_log_form(ctx, fact) for fact in ctx.facts))
    groups = [group for _, group in group_logs(p)]
    log_differences = [
        x.poly - y.poly
        for x, y in combinations(variable_logs[:4], 2)
        if get_variables(x.poly) == get_variables(y.poly)
    ]
    for group in dict.fromkeys([*(x.poly for x in variable_logs), *groups, *log_differences]):
        for u in (group, -group):
            yield u
            if len(u) < 5 and get_max_coefficient(u) < 3:
                yield register_taylor_gap(ctx, u, 1)


def _estimate_scale(ctx: Context, larger: Poly, smaller: Poly) -> Poly:
    """A product c of constant powers of the bases, such that larger >= c*smaller may hold."""
    exponent, points, parts = log(larger) - log(smaller), ctx.points, []
    for x in get_top_atoms(exponent):
        if (
            x.kind == "log"
            and (form := split_affine(exponent, x))
            and (side := points.get_direction(x.poly))
        ):
            bound = find_simple_bound(points(form[0]), side)
            parts.append(x.poly * (bound or 0))
    plain = filter_terms(exponent, lambda m, _: all(x.kind != "log" for x, _ in m))
    return exp(sum_polys(parts) + ((find_simple_bound(points(plain), 1) or 0) if plain else 0))


def _iter_power_conjectures(ctx: Context, p: Poly) -> Iterator[Poly]:
    own = list(group_by_power(p))[:6]
    near_facts = [f for f in ctx.facts if has_powers(f) and get_variables(f) & get_variables(p)]
    others = [x for fact in near_facts if len(fact) < 5 for x in group_by_power(fact)][:4]
    pairs = list(permutations(list(dict.fromkeys([*own, ONE, *others]))[:9], 2))
    factors = [
        x
        for f in near_facts
        if len(group_by_power(f)) == 2 and ONE in group_by_power(f) and 2 < len(f) < 6
        for x in group_by_power(f)
        if x != ONE
    ]
    for factor in factors[:2]:
        pairs += [
            pair for x, y in permutations(own, 2) for pair in ((x, y * factor), (y * factor, x))
        ]
    for x, y in pairs:
        ctx.search.budget.spend(15)
        yield x - y * _estimate_scale(ctx, x, y)
        yield x - y
        if len(_get_log_atoms([log(x) - log(y)])) != 1:
            yield from _iter_ratio_conjectures(ctx, x, y, near_facts)
    for x in dict.fromkeys([*own, *others]):
        if x != ONE and len(log(x)) < 4:
            yield from (register_taylor_gap(ctx, u, 1) for u in (log(x), -log(x)))
    if len(p) < 9:
        positive = [make_term(m) for m in p if ctx.is_entailed(make_term(m), True)]
        for x, y in permutations(positive, 2):
            if p[next(iter(x))] > 0 > p[next(iter(y))]:
                yield from _iter_ratio_conjectures(ctx, x, y, near_facts)


def _iter_ratio_conjectures(
    ctx: Context, larger: Poly, smaller: Poly, facts: list[Poly]
) -> Iterator[Poly]:
    """larger >= c*smaller, for simple c below the least ratio and for the ratios in the facts."""
    lowest = get_minimum(ctx.points(larger) / ctx.points(smaller)) * (1 + 1e-12)
    if np.isfinite(lowest) and 1e-2 < lowest < 100:
        stated = {
            abs(Fraction(*list(f.values())[::way])) for f in facts if len(f) == 2 for way in (1, -1)
        }
        stated |= {a * b for a, b in combinations(stated, 2)}
        best = sorted(c for c in stated if lowest / 3 < c <= lowest)[-2:]
        for c in [
            *best,
            *(find_simplest_between(lowest * fraction, lowest) for fraction in (0.85, 0.99)),
        ]:
            yield larger - smaller * c
