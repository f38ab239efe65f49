"""Splits a goal into two cases."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from proofs.checker.normal_form import is_integer, log, make_variable, substitute_atom
from proofs.checker.polynomial import ONE, Atom, Poly, get_primitive_part
from proofs.checker.signs import ANY, NEGATIVE, NONNEGATIVE, POSITIVE, ZERO
from proofs.language.poly_structure import (
    ROUNDED,
    factorize,
    get_atoms_of_kind,
    get_top_atoms,
    get_transcendental_atoms,
    get_variables,
    group_by_power,
    group_logs,
    is_algebraic,
    normalize_sign,
)
from proofs.search import config
from proofs.search.context import Context, Goal
from proofs.search.registry import register_tactic
from proofs.search.sampling.rationals import find_simple_bound, find_simplest_near, get_minimum


@register_tactic(condition=is_algebraic)
def prove_by_variable_order(ctx: Context, goal: Goal, depth: int) -> bool:
    """Put the variables in order, where the goal is symmetric in them or they rotate."""
    p, names = goal.poly, sorted(get_variables(goal.poly))
    if get_transcendental_atoms(p) or len(p) > 80 or len(names) > 4:
        return False
    for group in [*combinations(names, 2), *combinations(names, 3)]:
        ordered = all(ctx.points.get_direction(x.poly - y.poly) for x, y in combinations(group, 2))
        if not ordered and _rotate_variables(p, group) == p:
            return _split_on_order(ctx, goal, [x.poly for x in names], depth)
    return False


def _rotate_variables(p: Poly, group: tuple[Atom, ...]) -> Poly:
    placeholder = make_variable("#swap", is_integer=True)
    for old, new in zip([*group, placeholder], [placeholder, *group], strict=True):
        p = substitute_atom(p, old, new.poly)
    return p


def _split_on_order(ctx: Context, goal: Goal, names: list[Poly], depth: int) -> bool:
    for x, y in combinations(names, 2):
        if not ctx.points.get_direction(x - y):
            return ctx.prove_by_split(
                x - y, NONNEGATIVE, goal, lambda case: _split_on_order(case, goal, names, depth)
            )
    return ctx.prove(*goal, depth)


@register_tactic(min_depth=2, depth_cost=1)
def prove_by_cases(ctx: Context, goal: Goal, depth: int) -> bool:
    """If one side is proved at depth 1, the other side keeps the full depth."""
    points, slack = ctx.points, ctx.points.get_relative_values(goal.poly).clip(0, 1)
    splits = [
        (p, signs)
        for p, signs in dict.fromkeys(map(_normalize_split, _iter_splits(ctx, goal.poly)))
        if points.get_sign_mask(p, signs).any() and points.get_sign_mask(p, ANY ^ signs).any()
    ][: config.MAX_SPLIT_CANDIDATES]

    def get_difficulty(side: tuple[Poly, int]) -> float:
        inside = points.get_sign_mask(*side)
        return -float((slack[inside].min() + 1e-4) * inside.mean())

    budget = ctx.search.budget
    sides = [(p, side) for p, signs in splits for side in (signs, ANY ^ signs)]
    for p, signs in sorted(sides, key=get_difficulty):
        if ctx.prove_defined(p) and budget.attempt_with_limit(
            config.SPLIT_TRIAL_WORK, ctx.get_case(p, signs).prove, *goal, 1
        ):
            return ctx.prove_by_split(
                p, signs, goal, lambda case: any(case.prove(*goal, d) for d in range(1, depth + 2))
            )
    return any(
        ctx.prove_by_split(p, signs, goal, lambda case: case.prove(*goal, depth))
        for p, signs in splits
        if depth > 1
    )


def _normalize_split(split: tuple[Poly, int]) -> tuple[Poly, int]:
    p, signs = split
    if is_integer(p) and signs != ZERO:
        p = p - 1 if signs == POSITIVE else p
        return (p if p[max(p)] > 0 else -p - 1), NONNEGATIVE
    return split


def _iter_splits(ctx: Context, p: Poly) -> Iterator[tuple[Poly, int]]:
    points, powers, groups = ctx.points, group_by_power(p), group_logs(p)
    parts = [*(part for group in groups for part in group), *powers.values()]
    for part in parts + [x.poly for x in get_top_atoms(p)]:
        for factor, _ in factorize(part)[1]:
            if not points.get_direction(factor):
                own = factor.atom
                yield (own.args[0] - 1 if own and own.kind == "log" else factor), NONNEGATIVE
    for x in get_atoms_of_kind(p, ("int", *ROUNDED)):
        if (lowest := find_simple_bound(points(x.poly), 1)) is not None:
            yield x.poly - lowest, POSITIVE
    for x in get_atoms_of_kind(p, ("real",)):
        if (
            points.get_sampled_signs(x.poly) & ZERO
            and points.get_direction(x.poly)
            and get_atoms_of_kind(p, ("log", "exp"))
        ):
            yield x.poly * points.get_direction(x.poly), POSITIVE
    for (first, a), (second, b) in combinations(powers.items(), 2):
        if points.get_direction(a) * points.get_direction(b) <= 0:
            yield from ((gap, NONNEGATIVE) for gap in get_exponent_gaps(first, second))
    if len(get_variables(p)) <= 2 and get_transcendental_atoms(p):
        yield from (
            (cut, NONNEGATIVE)
            for x in sorted(get_variables(p))
            for cut in _iter_range_splits(ctx, p, x.poly)
        )
    if len(powers) > 2:
        yield from (
            (f, POSITIVE)
            for f in ctx.facts
            if is_integer(f) and get_variables(f) <= get_variables(p)
        )


def _iter_range_splits(ctx: Context, p: Poly, x: Poly) -> Iterator[Poly]:
    """Halve a bounded range, and cut a ray where the part that is not tight begins."""
    values = ctx.points(x)
    low, high = get_minimum(values), -get_minimum(-values)
    if not low < high:
        return
    if high - low < 100:
        yield x - find_simplest_near((low + high) / 2, (high - low) / 8)
    elif low > -100:
        yield x - find_simplest_near(2 * abs(low) + 1, 0.5 + abs(low) / 2)
    else:
        yield x - (0 if high > 100 else find_simplest_near(-2 * abs(high) - 1, 0.5))


def get_exponent_gaps(x: Poly, y: Poly) -> list[Poly]:
    """The difference of the integer exponents of two powers, and its neighbours."""
    integer = [f for f, _ in factorize(log(x) - log(y))[1] if is_integer(f)]
    return (
        [normalize_sign(integer[0]) + offset for offset in config.EXPONENT_GAP_OFFSETS]
        if len(integer) == 1
        else []
    )


def find_separating_split(ctx: Context, p: Poly, gain: float) -> Poly | None:
    """The gap between exponents that best predicts the sign of p, by entropy."""
    points = ctx.points
    classes = np.array(
        [
            points.get_sign_mask(p, NEGATIVE),
            points.get_zero_mask(p),
            points.get_sign_mask(p, POSITIVE),
        ]
    )

    def compute_entropy(inside: np.ndarray) -> float:
        counts = (classes & inside).sum(axis=1) + 1e-9
        return float(-(counts * np.log(counts / counts.sum())).sum())

    powers = dict.fromkeys(
        [*group_by_power(p), ONE, *(x for fact in ctx.facts for x in group_by_power(fact))]
    )
    best, lowest = None, gain * compute_entropy(np.ones(points.count, bool)) + 1.5
    for gap in dict.fromkeys(
        get_primitive_part(gap)
        for pair in combinations(powers, 2)
        for gap in get_exponent_gaps(*pair)
    ):
        ctx.search.budget.spend(8)
        inside = points.get_sign_mask(gap, NONNEGATIVE)
        left = compute_entropy(inside) + compute_entropy(~inside) + len(gap) / 2
        if inside.any() and not inside.all() and left < lowest:
            best, lowest = gap, left
    return best


@register_tactic(atoms=("int", *ROUNDED), min_depth=2, is_invertible=True)
def prove_by_enumeration(ctx: Context, goal: Goal, depth: int) -> bool:
    """Enumerate the values of an integer variable or exponent whose range is short."""
    p, ranges = goal.poly, []
    exponents = [gap for x in group_by_power(p) for gap in get_exponent_gaps(x, ONE)[:1]]
    for integer in dict.fromkeys(
        [*exponents, *(x.poly for x in get_atoms_of_kind(p, ("int", *ROUNDED)))]
    ):
        low, high = get_minimum(ctx.points(integer)), -get_minimum(-ctx.points(integer))
        if (
            0
            < high - low
            < config.MAX_ENUMERATED_VALUES[min(depth, len(config.MAX_ENUMERATED_VALUES) - 1)]
        ):
            ranges.append((high - low, integer, int(low), int(high)))
    for _, integer, low, high in sorted(ranges, key=lambda option: option[0])[:2]:
        if ctx.prove(integer - low) and ctx.prove(high - integer):
            return _prove_each_value(ctx, goal, integer - low, high - low, depth)
    return False


def _prove_each_value(ctx: Context, goal: Goal, offset: Poly, span: int, depth: int) -> bool:
    """Here 0 <= offset <= span."""
    if not span:
        return any(ctx.prove(*goal, own) for own in range(depth + 1))
    upper = (span + 1) // 2

    def prove_case(case: Context) -> bool:
        case.split_depth = ctx.split_depth
        if case.is_entailed(offset - upper):
            return _prove_each_value(case, goal, offset - upper, span - upper, depth)
        return _prove_each_value(case, goal, offset, upper - 1, depth)

    return ctx.prove_by_split(offset - upper, NONNEGATIVE, goal, prove_case)
