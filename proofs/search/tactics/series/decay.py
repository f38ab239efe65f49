"""Proposes bounds C*t^d*q^t on a term as its index t grows, and the limit of a term."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from math import ceil, log2
from typing import NamedTuple

from proofs.checker.errors import CertificateError
from proofs.checker.normal_form import exp, invert, log, substitute_atom
from proofs.checker.polynomial import ONE, Atom, Poly, Rational, get_atoms, sum_polys, to_poly
from proofs.checker.semantics import LOG_INDEX, RECIPROCAL_INDEX
from proofs.language.poly_structure import (
    factorize,
    filter_terms,
    get_variables,
    make_term,
)
from proofs.search.context import Context
from proofs.search.sampling.rationals import get_minimum
from proofs.search.tactics.series.antiderivatives import (
    expand_partial_fractions,
    group_by_dependence,
)
from proofs.search.tactics.series.proposals import propose_limit

_LOG_DEGREE = Fraction(1, 8)  # log(t) is bounded by a multiple of this power of t
_FAST_RATE = -log(to_poly(2))  # stands for a decay that is faster than geometric


class Growth(NamedTuple):
    """At most a multiple of t^degree*exp(rate*t)."""

    degree: Poly = Poly()
    rate: Poly = Poly()

    def evaluate(self, t: Poly) -> Poly:
        return exp(self.degree * log(t) + self.rate * t)


class _UnknownGrowthError(Exception):
    pass


def find_growth(ctx: Context, p: Poly, t: Atom) -> Growth | None:
    with suppress(_UnknownGrowthError):
        return _get_growth(ctx, p, t)
    return None


def is_decaying(ctx: Context, growth: Growth, max_degree: int = 0) -> bool:
    """Whether, on the samples, it falls faster than t^max_degree."""
    p = -growth.rate if growth.rate else max_degree - growth.degree
    return ctx.holds_on_samples(p, True) and bool(p) and ctx.points.get_direction(p) > 0


def _get_growth(ctx: Context, p: Poly, t: Atom) -> Growth:
    ctx.search.budget.spend(5 + len(p))
    unit, factors = factorize(p)
    parts = [
        (_get_sum_growth(ctx, factor, t), count)
        for factor, count in [(unit, 1), *factors]
        if factor
    ]
    return _multiply_growths(parts)


def _multiply_growths(parts: list[tuple[Growth, int]]) -> Growth:
    return Growth(*(sum_polys(growth[i] * count for growth, count in parts) for i in range(2)))


def _get_sum_growth(ctx: Context, p: Poly, t: Atom) -> Growth:
    growths = [
        _multiply_growths([(_get_power_growth(ctx, x, k, t), 1) for x, k in monomial])
        for monomial in group_by_dependence(p, t)
    ]
    largest = growths[0]
    for other in growths[1:]:
        if not (
            side := ctx.points.get_direction(
                other.rate - largest.rate or other.degree - largest.degree
            )
        ):
            raise _UnknownGrowthError
        largest = other if side > 0 else largest
    return largest


def _get_power_growth(ctx: Context, x: Atom, k: Rational, t: Atom) -> Growth:
    if x == t:
        return Growth(to_poly(k))
    if x.kind == "log" or (x.kind == "Sum" and x.label == RECIPROCAL_INDEX):
        return Growth(to_poly(max(k, 0) * _LOG_DEGREE))
    if x.kind in ("floor", "ceil"):
        return Growth(*(part * k for part in _get_growth(ctx, x.args[0], t)))
    if x.kind != "exp":
        raise _UnknownGrowthError
    ((own, coefficient),) = group_by_dependence(x.args[0] * k, t).items()
    inner = make_term(own).atom
    if inner == t:
        return Growth(rate=coefficient)
    if inner and inner.kind == "log":
        if (argument := inner.args[0].atom) and argument.kind == "log":
            return Growth(to_poly(_LOG_DEGREE * (ctx.points.get_direction(-coefficient) < 1)))
        return Growth(*(part * coefficient for part in _get_growth(ctx, inner.args[0], t)))
    if ctx.points.get_direction(coefficient) >= 0:
        raise _UnknownGrowthError
    if (inner and inner.label == LOG_INDEX) or dict(own).get(t, 0) >= 1:
        return Growth(rate=_FAST_RATE)
    return Growth(to_poly(-2))


def find_constant(inside: Context, p: Poly, growth: Growth, t: Atom, first: Poly) -> Poly | None:
    """C with |p| <= C*growth on the samples of `inside`, in which t is at least `first`."""
    ratio, points = p * invert(growth.evaluate(t.poly)), inside.points
    options = []
    for base in dict.fromkeys(_iter_constant_shapes(inside, ratio, t, first)):
        inside.search.budget.spend(10 + len(base))
        values = abs(points(ratio)) / points(base)
        largest = -get_minimum(-values[abs(points(ratio)) > 0])
        if 0 < largest < (1e4 if get_variables(ratio) - {t} else 1e30):
            multiple = 1 if largest < 1 + 1e-9 else 2 ** ceil(log2(largest) + 0.5)
            options.append((multiple, len(base), base * multiple))
    return min(options, key=lambda option: option[:2])[2] if options else None


def _iter_constant_shapes(ctx: Context, ratio: Poly, t: Atom, first: Poly) -> Iterator[Poly]:
    """The magnitudes of the coefficients of `ratio`; those of its terms at `first`; and both."""

    def bound_magnitude(c: Poly) -> Poly:
        side = ctx.points.get_direction(c)
        return c * side if side else ONE + c * c

    groups = group_by_dependence(ratio, t)
    yield (coefficients := sum_polys(map(bound_magnitude, groups.values())))
    with suppress(CertificateError):
        terms = (substitute_atom(make_term(m) * c, t, first) for m, c in groups.items())
        yield (initial := sum_polys(map(bound_magnitude, terms)))
        yield initial + coefficients
    yield ONE


def split_limit(ctx: Context, p: Poly, t: Atom) -> tuple[Poly, Poly, Growth] | None:
    """(limit, tail, growth): p is its limit plus a tail that tends to 0."""
    p = expand_partial_fractions(ctx, p, t)
    tail = filter_terms(p, lambda monomial, _: t in get_atoms(make_term(monomial)))
    growth = find_growth(ctx, tail, t) if tail else Growth(-ONE)
    if growth and is_decaying(ctx, growth):
        return p - tail, tail, growth
    if (growth and growth.rate) or (limit := propose_limit(ctx, p, t)) is None:
        return None
    growth = find_growth(ctx, p - limit, t)
    return limit, p - limit, growth if growth and is_decaying(ctx, growth) else Growth(-ONE)
