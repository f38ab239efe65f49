"""Replaces constants such as e and log(2) by bounds that are as close as the goal needs."""

from fractions import Fraction
from math import log as float_log

from flint import arb

from proofs.checker.limits import MAX_TAYLOR_ORDER
from proofs.checker.normal_form import PI, exp, is_natural, log
from proofs.checker.polynomial import (
    ONE,
    Atom,
    Poly,
    Rational,
    multiply_monomials,
    sum_polys,
    to_poly,
)
from proofs.language.poly_structure import (
    get_magnitude,
    get_top_atoms,
    get_variables,
    has_variables,
    is_algebraic,
    is_linear,
    make_power,
)
from proofs.numeric.precision import working_precision
from proofs.search import config
from proofs.search.context import MIN_DEPTH, Context, Goal
from proofs.search.registry import register_tactic
from proofs.search.sampling.balls import evaluate_ball, find_precision, get_midpoint
from proofs.search.sampling.rationals import find_simplest_between, get_minimum

_LOG_TWO = log(to_poly(2))


@register_tactic(atoms=("exp", "log", "Hold", "pi"), condition=is_algebraic, min_depth=MIN_DEPTH)
def prove_by_constant_bounds(ctx: Context, goal: Goal, depth: int) -> bool:
    p = goal.poly
    if get_top_atoms(p) == (PI,) and is_linear(p):  # a library lemma decides this
        return False
    closed = {
        (x, 1 if _is_peeled_power(x, k) else k) for m in p for x, k in m if not has_variables(x)
    }
    for x, k in sorted(
        closed, key=lambda factor: (_has_taylor_bound(*factor), -len(factor[0]), factor)
    ):
        if x.kind not in ("exp", "log", "Hold", "pi"):
            continue
        part = make_power(x, k)
        coefficient = sum_polys(
            multiply_monomials(m, ((x, -k),)) * c
            if not x.base
            else Poly({tuple(f for f in m if f[0] != x): c})
            for m, c in p.items()
            if (own := dict(m).get(x, 0)) == k or (k == 1 and own > 1 and _is_peeled_power(x, own))
        )
        side = ctx.points.get_direction(coefficient)
        slack = _get_relative_slack(ctx, p, coefficient * part) if side else None
        bound = _prove_bound(ctx, part, side, slack / 3) if slack else None
        if bound is not None:
            gap = (part - bound) * side
            rows = [[p - coefficient * side * gap], [coefficient * side, gap]]
            return ctx.reduce_to_rows(goal, rows, depth, depth)
    return False


def _is_peeled_power(x: Atom, k: Rational) -> bool:
    """Whether x^k is bounded one factor at a time."""
    return x.kind in ("log", "pi") and is_natural(k) and k <= config.MAX_PEELED_CONSTANT_POWER


def _has_taylor_bound(x: Atom, k: Rational) -> bool:
    return (
        x.kind == "exp"
        and x.args[0] == ONE
        and get_magnitude(k) <= 2 * config.MAX_CONSTANT_EXPONENT
    )


def _get_relative_slack(ctx: Context, p: Poly, part: Poly) -> Fraction | None:
    """By what fraction of itself the part can change before p turns negative."""
    if get_variables(p):
        slack = get_minimum(ctx.points(p) / abs(ctx.points(part)))
        return Fraction(min(slack, 1) / 2) if slack > config.MIN_RELATIVE_SLACK else None
    if (bits := find_precision(p)) is None:
        return None
    with working_precision(bits):
        fraction = abs(evaluate_ball(p) / evaluate_ball(part))
        return (
            Fraction(1)
            if fraction > 1
            else get_midpoint(fraction)
            if fraction > arb(2) ** -4000
            else None
        )


def _prove_bound(ctx: Context, part: Poly, side: int, slack: Fraction) -> Poly | None:
    """A simpler lower (side 1) or upper (side -1) bound on the part, proved."""
    (((x, k),),) = part
    with working_precision(
        200 + 2 * max(0, slack.denominator.bit_length() - slack.numerator.bit_length())
    ):
        if _has_taylor_bound(x, k):
            return _prove_taylor_bound(
                ctx,
                k,
                side,
                _find_rational_bound(
                    evaluate_ball(part), side, slack * get_midpoint(evaluate_ball(part))
                ),
            )
        if part == PI.poly:
            bound = to_poly(_find_rational_bound(evaluate_ball(part), side, slack))
            return bound if ctx.prove((part - bound) * side, True) else None
        is_log = x.kind == "log" and k == 1
        if not is_log and ctx.determine_sign(part) != 1:
            return None
        logarithm = part if is_log else log(part)
        value = evaluate_ball(logarithm)
        if not value.is_finite() or abs(value) > 10**5:
            return None
        width = slack * (min(Fraction(1), abs(get_midpoint(value))) if is_log else Fraction(1, 2))
        doublings = (
            0 if abs(value) < config.MAX_CONSTANT_EXPONENT else round(float(value) / float_log(2))
        )
        simpler = _LOG_TWO * doublings + _find_rational_bound(
            value - evaluate_ball(_LOG_TWO) * doublings, side, width
        )
    known = (exp(logarithm) - exp(simpler) if is_log else logarithm - simpler) * side
    if ctx.is_entailed((logarithm - simpler) * side, True) or ctx.prove(known, True):
        return (
            (simpler if is_log else exp(simpler))
            if ctx.apply_axiom("order", logarithm, simpler)
            else None
        )
    return None


def _find_rational_bound(value: arb, side: int, width: Fraction) -> Fraction:
    """The simplest rational that is a little below (side 1) or above the value."""
    return find_simplest_between(
        *sorted(get_midpoint(value) - side * width * fraction for fraction in (Fraction(1, 8), 1))
    )


def _prove_taylor_bound(ctx: Context, k: Rational, side: int, bound: Fraction) -> Poly | None:
    """exp(k) > bound from a partial sum; exp(k) < bound from one of exp(-k)."""
    part, u = exp(to_poly(k)), k * side
    goal = Goal((part - bound) * side, True)
    partial = last = Fraction(1)
    for order in range(1, 0 if ctx.is_entailed(*goal) else MAX_TAYLOR_ORDER):
        last *= Fraction(u, order)
        partial += last
        if order % 2 and partial > bound**side:
            ctx.search.budget.spend(5 * order)
            ctx.apply_axiom("exp", to_poly(u), order=order)
            scale = ONE if side > 0 else part * bound
            ctx.conclude_from_rows(
                goal, [scale, exp(to_poly(u)) - partial], [scale, to_poly(partial - bound**side)]
            )
            break
    return to_poly(bound) if ctx.is_entailed(*goal) else None
