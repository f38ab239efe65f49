"""Replaces a power or a logarithm by a Taylor or Pade bound, or by a constant."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

import numpy as np

from proofs.checker.normal_form import (
    clear_denominators,
    exp,
    expand_exp_series,
    invert,
    log,
    make_variable,
    substitute_atom,
)
from proofs.checker.polynomial import ONE, Monomial, Poly, get_content, get_primitive_part, to_poly
from proofs.language.poly_structure import (
    get_coefficients,
    get_complexity,
    get_max_coefficient,
    get_top_atoms,
    get_transcendental_atoms,
    get_variables,
    group_by_power,
    group_logs,
    has_variables,
    make_power,
    make_rational,
    make_term,
    split_affine,
)
from proofs.search import config
from proofs.search.binders.ranges import make_fresh_variable
from proofs.search.context import Context, Goal
from proofs.search.registry import Stage, register_tactic
from proofs.search.sampling.points import SIGN_TOLERANCE, Array
from proofs.search.sampling.rationals import (
    find_simple_bound,
    find_simplest_between,
    find_simplest_near,
    get_minimum,
)
from proofs.search.tactics.analysis.mono_rule import prove_increase

_Y = make_variable("#y")
_y = _Y.poly
# Bounds on log(y), as numerator and denominator. Each keeps to one side of it for all y > 1.
_LOG_BOUNDS = (
    (_y - 1, ONE),
    (_y - 1, _y),
    (2 * _y - 2, _y + 1),
    (_y * _y - 1, 2 * _y),
    ((_y + 5) * (_y - 1), 4 * _y + 2),
    ((5 * _y + 1) * (_y - 1), 2 * _y * (_y + 2)),
    (3 * _y * _y - 3, _y * _y + 4 * _y + 1),
    ((_y - 1) * (_y + 1) * (8 * _y - _y * _y - 1), 12 * _y * _y),
)


class Estimate(NamedTuple):
    """The goal is `rest` plus the product of `coefficient` and `gap`, which are both >= 0."""

    rest: Poly
    coefficient: Poly
    gap: Poly


@register_tactic(atoms=("exp", "log"), depth_cost=1)
def prove_by_estimate(ctx: Context, goal: Goal, depth: int) -> bool:
    found = sorted(dict.fromkeys(_iter_estimates(ctx, goal.poly)), key=lambda e: _get_cost(e.rest))
    for rest, coefficient, gap in found[: config.MAX_ESTIMATES]:
        simpler = len(get_transcendental_atoms(rest)) < len(get_transcendental_atoms(goal.poly))
        if ctx.reduce_to_rows(
            goal,
            [[rest], [ONE, coefficient, gap]],
            depth + (simpler and len(get_variables(rest)) == 1),
            min(depth, 1),
        ):
            return True
    return False


@register_tactic(atoms=("exp",), stage=Stage.UNSIMPLIFIED)
def prove_by_bernoulli(ctx: Context, goal: Goal, depth: int) -> bool:
    """Bound (1 + x)^k by 1 + k*x or by exp(k*x), while the base is still in one piece."""
    groups = group_by_power(goal.poly)
    for x, coefficient in groups.items() if 1 < len(groups) < 5 and len(goal.poly) > 2 else ():
        logs = [y for y in get_top_atoms(log(x)) if y.kind == "log" and len(y.args[0]) > 1]
        form = split_affine(log(x), logs[0]) if len(logs) == 1 else None
        if not form or form[1] or not (part := _Subterm(ctx, goal.poly, coefficient, x)).side:
            continue
        k, y = form[0], logs[0].args[0]
        tangent, error = k * (y - 1), (exp(k * log(_y)) - 1 - k * (_y - 1)) * part.side
        gaps = (
            [_register_monotone_gap(ctx, error, y, 1)]
            if part.admits_bound(1 + ctx.points(tangent))
            else []
        )
        gaps += (
            [part.get_gap(exp(tangent))] if part.admits_bound(np.exp(ctx.points(tangent))) else []
        )
        for rest, weight, gap in chain.from_iterable(map(part.iter_estimates, gaps)):
            if ctx.reduce_to_rows(goal, [[rest], [ONE, weight, gap]], depth):
                return True
    return False


def _get_cost(p: Poly) -> int:
    return get_complexity(clear_denominators(p)[0]) + 12 * len(get_transcendental_atoms(p))


def register_prover(ctx: Context, gap: Poly, prover: Callable[[Context, Goal], object]) -> Poly:
    """Note how the gap is to be proved, with or without its denominators."""
    cleared, unit = clear_denominators(gap)

    def prove_scaled(case: Context, goal: Goal) -> bool:
        known = prover(case, Goal(gap, goal.strict)) and case.is_entailed(gap, goal.strict)
        if known and goal.poly == get_primitive_part(cleared) and not case.is_entailed(*goal):
            return case.prove_defined(gap) and case.add_proved_goal(
                goal, [["sum", [-goal.poly, unit * get_content(cleared)], [gap]]]
            )
        return bool(known)

    ctx.search.provers[get_primitive_part(gap)] = ctx.search.provers[
        get_primitive_part(cleared)
    ] = prove_scaled
    return gap


def register_taylor_gap(ctx: Context, u: Poly, order: int, scale: Poly = ONE) -> Poly:
    """scale*(exp(u) - its Taylor polynomial), for a positive scale."""
    gap = exp(u) - expand_exp_series(u, order)

    def prover(case: Context, goal: Goal) -> bool:
        if not goal.strict:
            return case.apply_axiom("exp", u, order=order) and case.conclude_from_rows(
                goal, [scale, gap]
            )
        t = make_fresh_variable(case)
        falling = -exp(-t.poly) * expand_exp_series(t.poly, order)
        return prove_increase(case, falling, t, Poly(), u, True, 0) and case.conclude_from_rows(
            goal, [scale, exp(u), substitute_atom(falling, t, u) + 1]
        )

    return register_prover(ctx, gap * scale, prover)


class _Subterm:
    """A part X of a goal coefficient*X + ..., and the bounds on X that keep the goal true."""

    def __init__(self, ctx: Context, p: Poly, coefficient: Poly, part: Poly):
        self.ctx, self.p, self.coefficient, self.part = ctx, p, coefficient, part
        self.side = ctx.points.get_direction(coefficient)
        self.values = ctx.points(part)
        self.slack = ctx.points(p) / abs(ctx.points(coefficient))
        self.margin = (
            SIGN_TOLERANCE
            * 10
            * (
                ctx.points.evaluate_with_scale(p)[1] / abs(ctx.points(coefficient))
                + abs(self.values)
            )
        )

    def admits_bound(self, bound: Array) -> bool:
        self.ctx.search.budget.spend(5)
        gap = (self.values - bound) * self.side
        return not (
            (gap < -self.margin - SIGN_TOLERANCE * abs(bound)) | (gap > self.slack + self.margin)
        ).any()

    def iter_estimates(self, gap: Poly) -> Iterator[Estimate]:
        weight = self.coefficient * self.side
        self.ctx.search.budget.spend(10 + len(weight) * len(gap))
        if self.ctx.holds_on_samples(gap) and self.ctx.holds_on_samples(
            rest := self.p - weight * gap
        ):
            yield Estimate(rest, weight, gap)

    def get_gap(self, bound: Poly) -> Poly:
        return (self.part - bound) * self.side

    def choose_centres(self, values: Array, default: int) -> list[Fraction]:
        """Where to expand: at the default, and where the goal is tightest."""
        fraction = np.nan_to_num(
            (self.slack / (abs(self.values) if default == 0 else 1)).astype(float), nan=np.inf
        )
        tightest = float(values[fraction.argmin()]) if len(fraction) else default
        if not 1e-3 < abs(tightest) < (30 if default == 0 else 1e6):
            return [Fraction(default)]
        return list(
            dict.fromkeys(
                [
                    Fraction(default),
                    *(find_simplest_near(tightest, abs(tightest) * s) for s in (0.15, 0.01)),
                ]
            )
        )


def _group_logs_by_monomial(p: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Pairs (m, L) as in `group_logs`, where a logarithm may also occur with another monomial."""
    groups: dict[Monomial, Poly] = {}
    for monomial, c in p.items():
        logs = [(x, k) for x, k in monomial if x.kind == "log" and has_variables(x)]
        if [k for _, k in logs] == [1]:
            rest = tuple(factor for factor in monomial if factor not in logs)
            groups[rest] = groups.get(rest, Poly()) + logs[0][0].poly * c
    for monomial, group in groups.items():
        if monomial and len(group) > 1:
            yield make_term(monomial, get_content(group)), get_primitive_part(group)


def _iter_estimates(ctx: Context, p: Poly) -> Iterator[Estimate]:
    powers = [(a, x) for x, a in group_by_power(p).items() if x != ONE]
    for x in get_top_atoms(p):
        for k, a in get_coefficients(p, x).items():
            if k and x.kind == "exp" and not x.base and has_variables(x):
                powers.append((a, make_power(x, k)))
    logs = [*group_logs(p), *_group_logs_by_monomial(p)]
    logs += [
        (a * c, make_term(m))
        for a, group in logs
        for m, c in group.items()
        if has_variables(m[0][0])
    ]
    for bounds, parts in ((_iter_exp_estimates, powers), (_iter_log_estimates, logs)):
        for coefficient, own in list(dict.fromkeys(parts))[:8]:
            if (part := _Subterm(ctx, p, coefficient, own)).side:
                yield from bounds(part)
                yield from _iter_constant_estimates(part, bounds is _iter_log_estimates)
                if bounds is _iter_log_estimates and len(own) == 1:
                    yield from _iter_tangent_estimates(part)


def _iter_tangent_estimates(part: _Subterm) -> Iterator[Estimate]:
    """Trade a logarithm against a positive term, or half of it, by log(y) <= y - 1."""
    ctx, (monomial,) = part.ctx, part.part
    if len(part.p) > 8 or not ctx.determine_sign(part.coefficient):
        return
    weight = part.coefficient * part.side
    for other, c in part.p.items():
        if monomial[0] in other or not ctx.is_entailed(positive := make_term(other, c), True):
            continue
        rate = log(positive).get(monomial, 0) * -part.side
        if rate > 0:
            for fraction in (1, 2):
                u = log(positive * make_rational(rate, fraction)) - log(weight)
                yield from part.iter_estimates(
                    register_taylor_gap(ctx, u, 1, to_poly(make_rational(1, rate)))
                )


def _iter_exp_estimates(part: _Subterm) -> Iterator[Estimate]:
    ctx, side, exponent = part.ctx, part.side, log(part.part)
    for centre in part.choose_centres(ctx.points(exponent), 0):
        u, scale, found = (exponent - centre) * side, exp(to_poly(centre)), 0
        values = ctx.points(u)
        partial, last = 1 + values, values
        for order in config.TAYLOR_ORDERS[
            : 5 if len(exponent) < 3 and get_complexity(exponent) < 12 else 2
        ]:
            if (side > 0 or get_minimum(partial) > 0) and part.admits_bound(
                ctx.points(scale) * partial**side
            ):
                factor = scale if side > 0 else part.part * invert(expand_exp_series(u, order))
                yield from part.iter_estimates(register_taylor_gap(ctx, u, order, factor))
                if (found := found + 1) == 1 + (len(get_transcendental_atoms(part.p)) > 1):
                    break
            last = last * values / (order + 1)
            partial, last = partial + last * (1 + values / (order + 2)), last * values / (order + 2)
        if found:
            return


def _iter_log_estimates(part: _Subterm) -> Iterator[Estimate]:
    ctx = part.ctx
    if get_max_coefficient(part.part) > 3:
        return
    for centre in part.choose_centres(np.exp(part.values), 1):
        offset, found = log(to_poly(centre)), 0
        u = part.part - offset
        extended_points = ctx.points.with_column(_Y, np.exp(ctx.points(u)))
        for numerator, denominator in _LOG_BOUNDS:
            if found < 2 and part.admits_bound(
                extended_points(numerator) / extended_points(denominator) + ctx.points(offset)
            ):
                found += 1
                yield from part.iter_estimates(
                    _register_pade_gap(ctx, u, numerator * invert(denominator), part.side)
                )
        root = np.exp(ctx.points(u) * (-part.side / 2))
        if not found and part.admits_bound(2 * part.side * (1 - root) + ctx.points(offset)):
            yield from part.iter_estimates(
                register_taylor_gap(ctx, u * Fraction(-part.side, 2), 1, to_poly(2))
            )
        if found:
            return


def _register_pade_gap(ctx: Context, u: Poly, bound: Poly, side: int) -> Poly:
    """side*(log(y) - bound) at y = exp(u)."""
    if bound == (_y - 1 if side < 0 else 1 - invert(_y)):
        return register_taylor_gap(ctx, u * -side, 1)
    return _register_monotone_gap(ctx, (log(_y) - bound) * side, exp(u), 0)


def _register_monotone_gap(ctx: Context, error: Poly, y: Poly, depth: int) -> Poly:
    """The error at y, for an error that is 0 at 1 and grows away from there."""

    def prover(case: Context, goal: Goal) -> bool:
        t = make_fresh_variable(case)
        return prove_increase(
            case, substitute_atom(error, _Y, t.poly), t, ONE, y, goal.strict, depth
        )

    return register_prover(ctx, substitute_atom(error, _Y, y), prover)


def _iter_constant_estimates(part: _Subterm, is_log: bool) -> Iterator[Estimate]:
    side, values, bounds = part.side, part.values, []
    if len(part.p) <= 2:
        return
    if (bound := find_simple_bound(values, side)) is not None:
        bounds.append(to_poly(bound))
    if bound := find_simple_bound(np.exp(values) if is_log else np.log(values), side):
        bounds.append(log(to_poly(bound)) if is_log else exp(to_poly(bound)))
    # Any number between what the goal needs and what the points show will do.
    needed, sampled = -get_minimum(part.slack - values * side), get_minimum(values * side)
    if -1e9 < needed < sampled - 1e-3 * abs(sampled) and needed < 1e9:
        slack = min(sampled - needed, abs(needed) + 1)
        bounds.append(
            to_poly(side * find_simplest_between(needed + slack / 4, needed + 3 * slack / 4))
        )
    for constant in bounds:
        if part.admits_bound(part.ctx.points(constant)):
            yield from part.iter_estimates(part.get_gap(constant))
