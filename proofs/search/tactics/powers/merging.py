"""Bounds one symbolic power by another until at most two are left, with case splits."""

from collections.abc import Iterator
from itertools import combinations, islice
from typing import NamedTuple

from proofs.checker.normal_form import invert
from proofs.checker.polynomial import ONE, Poly, multiply_monomials
from proofs.checker.signs import NONNEGATIVE
from proofs.language.poly_structure import (
    get_atoms_of_kind,
    get_variables,
    group_by_power,
    has_powers,
    make_rational,
    normalize_sign,
)
from proofs.search import config
from proofs.search.context import Context, Goal, Row
from proofs.search.registry import register_tactic
from proofs.search.sampling.dominance import Merge, MergePlanner, PowerSum
from proofs.search.sampling.points import Array
from proofs.search.sampling.rationals import get_minimum
from proofs.search.tactics.splits.cases import get_exponent_gaps


@register_tactic(condition=has_powers)
def prove_by_merging_powers(ctx: Context, goal: Goal, depth: int) -> bool:
    if not 2 <= len(group_by_power(goal.poly)) <= config.MERGE_MAX_POWERS:
        return False
    return any(
        ctx.reduce_to_rows(goal, rows, depth - (i > 0))
        for i, rows in enumerate(ctx.get_plan(_plan_merges, goal.poly)[: config.MERGE_MAX_PLANS])
    )


def _plan_merges(ctx: Context, p: Poly) -> list[list[Row]]:
    powers = PowerSum(p, ctx.points)
    planner = MergePlanner(powers, powers.usable, ctx.search.budget)
    # Two powers can be left where something else is known that compares them.
    related = (
        ONE in group_by_power(p) or len(get_variables(p)) < 4 or any(map(has_powers, ctx.facts))
    )
    plans = sorted(
        islice(planner.iter_plans(1 + related, config.MERGE_MAX_NODES), 8), key=len, reverse=True
    )
    forms = (_make_rows(planner, plan) for plan in plans)
    return list({rows[0][0]: rows for rows in forms}.values())


def _make_rows(planner: MergePlanner, merges: list[Merge]) -> list[Row]:
    """The goal as what is left of it, plus what each merge subtracted."""
    powers, coefficients = planner.powers.powers, list(planner.powers.coefficients)
    rows: list[Row] = []
    for old, new, side in merges:
        bound = Poly()
        if new is not None:
            scale = planner.get_scale(old, new) if side > 0 else invert(planner.get_scale(new, old))
            bound = powers[new] * scale
            coefficients[new] += coefficients[old] * scale
        rows.append([ONE, coefficients[old] * side, (powers[old] - bound) * side])
        coefficients[old] = Poly()
    return [[sum((a * x for a, x in zip(coefficients, powers, strict=True)), Poly())], *rows]


def iter_fact_multiples(ctx: Context, p: Poly) -> Iterator[list[Row]]:
    """Ways to subtract from p a multiple of a fact about powers, so that one power of p cancels."""
    for fact in ctx.facts:
        own = group_by_power(fact)
        for y, b in own.items() if 2 <= len(own) <= 3 and len(fact) < 7 else ():
            for x, a in group_by_power(p).items():
                ctx.search.budget.spend(3)
                scale = _find_monomial_quotient(a, b)
                if scale and (
                    len(a) > 1 or (ctx.is_entailed(-a) and get_variables(y) <= get_variables(x))
                ):
                    multiple = scale * x * invert(y)
                    if ctx.is_entailed(multiple):
                        yield [[p - multiple * fact], [fact, multiple]]


def _find_monomial_quotient(a: Poly, b: Poly) -> Poly | None:
    if len(a) == len(b):
        lead, c = next(iter(b.items()))
        for monomial, d in a.items():
            scale = multiply_monomials(monomial, tuple((x, -k) for x, k in lead)) * make_rational(
                d, c
            )
            if scale * b == a:
                return scale
    return None


@register_tactic(condition=has_powers)
def prove_by_fact_multiple(ctx: Context, goal: Goal, depth: int) -> bool:
    """What is left must merge at once."""
    for rows in (
        islice(iter_fact_multiples(ctx, goal.poly), 6) if len(group_by_power(goal.poly)) > 1 else ()
    ):
        (rest,) = rows[0]
        if ctx.holds_on_samples(rest) and (
            ctx.reduce_to_rows(goal, rows, 0)
            or (prove_by_merging_powers(ctx, Goal(rest), 0) and ctx.reduce_to_rows(goal, rows, 0))
        ):
            return True
    return False


class _SplitTree(NamedTuple):
    """A split, and what follows where it is >= 0 and where not. `share` of the points merge."""

    share: float
    split: Poly | None = None
    sides: tuple[_SplitTree, ...] = ()


@register_tactic(condition=has_powers)
def prove_by_exponent_cases(ctx: Context, goal: Goal, depth: int) -> bool:
    """Split on integer gaps between exponents, until the powers merge in each case."""
    if not 3 <= len(group_by_power(goal.poly)) <= config.MERGE_MAX_POWERS:
        return False
    tree = ctx.get_plan(_plan_splits, goal.poly)
    if not tree.split or (tree.share < 1 and depth < 2 + (len(get_variables(goal.poly)) < 4)):
        return False
    return _execute_splits(ctx, goal, tree, depth)


def _execute_splits(ctx: Context, goal: Goal, tree: _SplitTree, depth: int) -> bool:
    if not (split := tree.split):
        return any(ctx.prove(*goal, own) for own in range(1, depth + 1))
    return ctx.prove_by_split(
        split,
        NONNEGATIVE,
        goal,
        lambda case: _execute_splits(case, goal, tree.sides[not case.is_entailed(split)], depth),
    )


def _plan_splits(ctx: Context, p: Poly) -> _SplitTree:
    rests = [p, *(rows[0][0] for rows in iter_fact_multiples(ctx, p))]
    forms = [PowerSum(rest, ctx.points) for rest in rests[:3]]
    return _build_split_tree(ctx, forms, forms[0].usable, config.MERGE_MAX_SPLITS)


def _build_split_tree(ctx: Context, forms: list[PowerSum], mask: Array, height: int) -> _SplitTree:
    """Greedily, the split that lets most points merge. If none helps, the first is taken."""
    options = []
    for split in _iter_splits(ctx, forms[0], mask) if height else ():
        sides = [mask & (ctx.points(split) >= 0), mask & (ctx.points(split) < 0)]
        merges = [any(_can_merge(ctx, form, side) for form in forms) for side in sides]
        covered = sum(side.sum() for side, done in zip(sides, merges, strict=True) if done)
        options.append((covered, split, sides, merges))
        if covered > 0.6 * mask.sum() or len(options) >= config.MERGE_MAX_SPLIT_CANDIDATES:
            break
    if not options:
        return _SplitTree(0)
    covered, split, sides, merges = max(options, key=lambda option: option[0])
    below = height - 1 if covered else min(height - 1, int(height == config.MERGE_MAX_SPLITS) * 2)
    trees = tuple(
        _SplitTree(1) if done else _build_split_tree(ctx, forms, side, below)
        for side, done in zip(sides, merges, strict=True)
    )
    share = sum(tree.share * side.sum() for tree, side in zip(trees, sides, strict=True))
    return _SplitTree(share / mask.sum(), split, trees) if share else _SplitTree(0)


def _can_merge(ctx: Context, powers: PowerSum, mask: Array) -> bool:
    return not (mask & powers.negative).any() and any(
        MergePlanner(powers, mask, ctx.search.budget).iter_plans(1, config.MERGE_TRIAL_NODES)
    )


def _iter_splits(ctx: Context, powers: PowerSum, mask: Array) -> Iterator[Poly]:
    """The least value of a gap against the rest, its greatest, or its sign."""
    gaps = [gap for pair in combinations(powers.powers, 2) for gap in get_exponent_gaps(*pair)[:1]]
    plain = dict.fromkeys(normalize_sign(gap - gap.get((), 0)) for gap in gaps)
    single = dict.fromkeys(
        x.poly for power in powers.powers for x in get_atoms_of_kind(power, ("int",))
    )
    for gap in dict.fromkeys(sorted(plain, key=len)) | single:
        values = ctx.points(gap)[mask]
        low, high = get_minimum(values), -get_minimum(-values)
        cuts = [low + 1] * (abs(low) <= config.MERGE_MAX_EXTREME_GAP) + [high] * (
            abs(high) <= config.MERGE_MAX_EXTREME_GAP
        ) or [0, 1]
        yield from (gap - int(cut) for cut in dict.fromkeys(cuts) if low < cut <= high)
