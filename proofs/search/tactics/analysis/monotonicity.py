"""Proves a goal at one value of a variable, and that it increases from there."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from proofs.checker.errors import CertificateError
from proofs.checker.normal_form import (
    differentiate,
    exp,
    get_domain_conditions,
    invert,
    is_zero,
    log,
    make_variable,
    substitute_atom,
)
from proofs.checker.polynomial import (
    ONE,
    Atom,
    Poly,
    get_primitive_part,
    memoize,
    sum_polys,
    to_poly,
)
from proofs.checker.signs import NONNEGATIVE
from proofs.language.poly_structure import (
    ROUNDED,
    VARIABLES,
    depends_on,
    factorize,
    get_atoms_of_kind,
    get_coefficients,
    get_complexity,
    get_log_terms,
    get_max_coefficient,
    get_top_atoms,
    get_transcendental_atoms,
    get_variables,
    group_by_power,
    group_logs,
    has_variables,
    make_rational,
    reads_sequence,
    split_linear,
    substitute_outside_rounding,
)
from proofs.search.binders.ranges import make_fresh_variable
from proofs.search.bounds import find_tight_bounds
from proofs.search.context import Context, Goal
from proofs.search.facts import is_high_dimensional
from proofs.search.registry import register_tactic
from proofs.search.sampling.points import SIGN_TOLERANCE
from proofs.search.sampling.rationals import find_simplest_near
from proofs.search.tactics.analysis.mono_rule import prove_increase, sample_path


class MonotonePath(NamedTuple):
    """The goal is scale*f(end), and f should be >= 0 at the start and increase from there."""

    f: Poly
    t: Atom
    start: Poly
    end: Poly
    scale: Poly
    origin: Atom | None
    weight: int  # how complicated the derivative is


@register_tactic(depth_cost=1)
def prove_by_monotonicity(ctx: Context, goal: Goal, depth: int) -> bool:
    if is_high_dimensional(ctx, goal.poly) and (depth := depth - 1) < 0:
        return False
    ranked = ctx.get_plan(_rank_paths, goal.poly)
    paths = (path for path in ranked if ctx.get_plan(_increases_on_samples, path))
    own = _get_cost(goal.poly, None)
    return any(
        _prove_along_path(
            ctx,
            goal,
            path,
            depth + (i == 0 and path.weight < own and len(get_variables(goal.poly)) == 1),
        )
        for i, path in enumerate(paths)
    )


def _rank_paths(ctx: Context, p: Poly) -> list[MonotonePath]:
    return sorted(_iter_paths(ctx, p), key=lambda path: path.weight + get_complexity(path.start))


@memoize
def _get_cost(p: Poly, x: Atom | None) -> int:
    core = sum_polys(f for f, _ in factorize(p)[1])
    return get_complexity(core) + 10 * sum(
        x is None or x in y.inside for y in get_transcendental_atoms(core)
    )


def _iter_scaled_forms(ctx: Context, p: Poly) -> Iterator[tuple[Atom, Poly, Poly]]:
    """(x, h, scale) with p = scale*h. The scale is chosen so that the derivative loses a part."""
    groups = group_by_power(p)
    scales = (
        [a for a, _ in group_logs(p)] + [ONE] + [x * a for x, a in groups.items()] + list(groups)
    )
    positive = [
        get_primitive_part(a * side)
        for a in dict.fromkeys(scales)
        if (side := ctx.determine_sign(a))
    ]
    # If a variable occurs only inside one logarithm, differentiate by that logarithm.
    enclosing_logs = [x for x in get_atoms_of_kind(p, ("log",)) if _encloses_its_variables(x, p)][
        :1
    ]
    elements = sorted(filter(reads_sequence, get_variables(p)))
    for x in (*enclosing_logs, *get_atoms_of_kind(p, (*VARIABLES, *ROUNDED)), *elements):
        if has_variables(x) and depends_on(p, x):
            for scale in dict.fromkeys(a if depends_on(a, x) else ONE for a in positive):
                ctx.search.budget.spend(20 + 4 * len(p))
                yield x, p * invert(scale), scale


@memoize
def _encloses_its_variables(x: Atom, p: Poly) -> bool:
    return has_variables(x) and not get_variables(
        substitute_atom(p, x, make_variable("#").poly)
    ) & get_variables(x.poly)


def _iter_paths(ctx: Context, p: Poly) -> Iterator[MonotonePath]:
    t = make_fresh_variable(ctx)
    for x, h, scale in _iter_scaled_forms(ctx, p):
        with suppress(CertificateError):
            f = substitute_outside_rounding(h, x, t.poly)
            slope = substitute_atom(differentiate(f, t), t, x.poly)
            if not slope:
                continue
            weight, values = _get_cost(slope, x), ctx.points.get_scaled_values(slope)
            for start in _find_start_points(ctx, h, slope, x):
                if not (
                    (ctx.points(x.poly - start) * values < -SIGN_TOLERANCE) & (values != 1)
                ).any():
                    yield MonotonePath(f, t, start, x.poly, scale, x, weight)
            if ctx.get_strict_sign(x.poly) > 0 and (reciprocal := _substitute_reciprocal(f, t)):
                growth = exp(log(x.poly) * reciprocal[1])
                yield MonotonePath(
                    reciprocal[0], t, Poly(), invert(x.poly), scale * growth, None, weight + 3
                )


@memoize
def _substitute_reciprocal(f: Poly, t: Atom) -> tuple[Poly, int] | None:
    """(g, k) with f(1/t) = g(t)/t^k, if g is then defined at 0."""
    if not get_atoms_of_kind(f, ("log", "exp")):
        return None
    g = substitute_atom(f, t, invert(t.poly))
    for x in get_atoms_of_kind(g, ("log",)):
        if len(x.args[0]) > 1 and (k := min(get_coefficients(x.args[0], t))) < 0:
            g = substitute_atom(g, x, log(x.args[0] * exp(log(t.poly) * -k)) + log(t.poly) * k)
    k = -min([0, *get_coefficients(g, t)])
    g = g * exp(log(t.poly) * k)
    return (g, int(k)) if k == int(k) and t.poly not in get_domain_conditions(g) else None


def _find_start_points(ctx: Context, h: Poly, slope: Poly, x: Atom) -> list[Poly]:
    start_points = [bound for _, bound in find_tight_bounds(ctx, x)] + [Poly(), ONE]
    equations = [y.args[0] - 1 for y in get_atoms_of_kind(h, ("log",))] + [
        f for f, _ in factorize(slope)[1]
    ]
    equations += [group for _, group in group_logs(h)] + [log(power) for power in group_by_power(h)]
    for equation in dict.fromkeys(equations):
        if depends_on(equation, x) and len(equation) < 12:
            start_points += _iter_solutions(ctx, equation, x)
    zeros = np.unique(ctx.points(x.poly)[ctx.points.get_zero_mask(h)])
    start_points += [
        to_poly(find_simplest_near(float(zero), 1e-9)) for zero in zeros[:2] if len(zeros) < 4
    ]
    start_points += [y.poly for y in sorted(get_variables(h)) if y != x]
    return list(dict.fromkeys(start_points))


def _eliminate_logs(ctx: Context, equation: Poly, x: Atom) -> Poly:
    """An equation with the same roots, if x occurs in logarithms alone."""
    for y in get_top_atoms(equation):
        form = split_linear(equation, y) if y.kind == "log" and depends_on(y.poly, x) else None
        isolated = form and not any(depends_on(part, x) for part in form)
        if form and isolated and (value := ctx.divide(-form[1], form[0])) is not None:
            return y.args[0] - exp(value)
    if (
        get_log_terms(equation) == equation
        and get_max_coefficient(get_primitive_part(equation)) < 4
    ):
        return exp(get_primitive_part(equation)) - 1
    return equation


def _eliminate_powers(ctx: Context, equation: Poly, x: Atom) -> Poly:
    """An equation with the same roots, if this one sets two powers equal."""
    groups = group_by_power(equation)
    if len(groups) != 2 or any(depends_on(a, x) for a in groups.values()):
        return equation
    sides = {ctx.get_strict_sign(a): power * a for power, a in groups.items()}
    if sides.keys() != {1, -1}:
        return equation
    logs = log(sides[1]) - log(-sides[-1])
    return logs if split_linear(logs, x) or not logs else _eliminate_logs(ctx, logs, x)


def _iter_solutions(ctx: Context, equation: Poly, x: Atom) -> Iterator[Poly]:
    ctx.search.budget.spend(10)
    equation = _eliminate_powers(ctx, _eliminate_logs(ctx, equation, x), x)
    for factor, _ in factorize(equation)[1]:
        parts = get_coefficients(factor, x)
        k = max(parts)
        if parts.keys() <= {0, k} and k and not any(depends_on(part, x) for part in parts.values()):
            value = ctx.divide(-parts.get(0, Poly()), parts[k])
            if value is not None and (k == 1 or ctx.is_entailed(value, True)):
                yield value if k == 1 else exp(log(value) * make_rational(1, k))


def _increases_on_samples(ctx: Context, path: MonotonePath) -> bool:
    f, t, start, end = path[:4]
    ctx.search.budget.spend(10 + 3 * len(f))
    if not _holds_at_bound(ctx, f, t, start) or (
        np.isfinite(ctx.points(substitute_atom(f, t, start))).sum() <= 0.3 * ctx.points.count
    ):
        return False
    points = sample_path(ctx, t, start, end)
    value, scale = points.evaluate_with_scale(differentiate(f, t))
    return (
        points.count > 0
        and not (value * np.sign(points(end - start)) < -SIGN_TOLERANCE * scale).any()
    )


def _prove_along_path(ctx: Context, goal: Goal, path: MonotonePath, depth: int) -> bool:
    f, t, start, end, scale, origin, _ = path
    base = substitute_atom(f, t, start)
    if not (ctx.prove_defined(base, scale) and ctx.prove(base, False, depth)):
        return False
    strict = goal.strict and not ctx.prove(base, True, depth)
    if not prove_increase(ctx, f, t, start, end, strict, depth, origin):
        return False
    # From infinity, f(end) is the goal only after its logarithms are split again.
    gain = substitute_atom(f, t, end) - base
    remainder = goal.poly - scale * (gain + base)
    rows = [[ONE, scale, gain], [ONE, scale, base], *([] if is_zero(remainder) else [[remainder]])]
    return ctx.reduce_to_rows(goal, rows, 0)


@register_tactic(depth_cost=1)
def prove_by_unimodality(ctx: Context, goal: Goal, depth: int) -> bool:
    """A function that increases and then decreases is minimal at one of its two ends."""
    if is_high_dimensional(ctx, goal.poly):
        return False
    t = make_fresh_variable(ctx)
    for x, h, scale in _iter_scaled_forms(ctx, goal.poly):
        with suppress(CertificateError):
            f = substitute_outside_rounding(h, x, t.poly)
            slope = substitute_atom(differentiate(f, t), t, x.poly)
            mixed = [
                p
                for p, count in factorize(slope)[1]
                if count % 2 and not ctx.points.get_direction(p)
            ]
            if (
                len(mixed) == 1
                and depends_on(mixed[0], x)
                and _split_at_maximum(
                    ctx, goal, MonotonePath(f, t, ONE, x.poly, scale, x, 0), mixed[0], slope, depth
                )
            ):
                return True
    return False


def _split_at_maximum(
    ctx: Context, goal: Goal, path: MonotonePath, factor: Poly, slope: Poly, depth: int
) -> bool:
    f, t, _, end, scale, x, _ = path
    if x is None:
        return False
    ends = {
        side: b for side, b in reversed(find_tight_bounds(ctx, x)) if _holds_at_bound(ctx, f, t, b)
    }
    if len(ends) < 2:
        return False
    factor = factor * ctx.points.get_product_direction(factor, slope)
    turning = substitute_outside_rounding(factor, x, t.poly)
    if not factor or not ctx.holds_on_samples(-substitute_atom(differentiate(turning, t), t, end)):
        return False
    if not all(
        ctx.prove_defined(substitute_atom(f, t, b))
        and ctx.prove(substitute_atom(f, t, b), goal.strict, depth)
        for b in ends.values()
    ):
        return False

    def prove_from_nearer_end(case: Context) -> bool:
        side = 1 if case.is_entailed(factor) else -1
        base, s = substitute_atom(f, t, ends[side]), make_fresh_variable(case, besides=t)

        def prove_constant_sign(path: Context) -> bool:
            falls = substitute_atom(turning, t, s.poly) * side
            return (
                prove_increase(path, falls, s, end, t.poly, False, depth)
                and path.conclude_from_rows(
                    Goal(turning * side), [(turning - factor) * side], [factor * side]
                )
                and path.prove(differentiate(f, t) * side, False, depth)
            )

        return prove_increase(
            case, f, t, ends[side], end, False, depth, None, prove_constant_sign
        ) and case.conclude_from_rows(
            goal, [scale, substitute_atom(f, t, end) - base], [scale, base]
        )

    return ctx.prove_by_split(factor, NONNEGATIVE, goal, prove_from_nearer_end)


def _holds_at_bound(ctx: Context, f: Poly, t: Atom, bound: Poly) -> bool:
    try:
        defined = all(
            ctx.holds_on_samples(substitute_atom(part, t, bound), True)
            for part in get_domain_conditions(f)
        )
        return defined and ctx.holds_on_samples(substitute_atom(f, t, bound))
    except CertificateError:
        return False
