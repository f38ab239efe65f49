"""Estimates E(f(X)): exactly from moments, or by a tangent, a chord or a parabola that bounds f."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice

from proofs.checker.axioms import SequenceValue
from proofs.checker.errors import CertificateError
from proofs.checker.normal_form import differentiate, exp, invert, log, substitute_atom
from proofs.checker.polynomial import ONE, Atom, Poly, get_atoms
from proofs.checker.semantics import INDEX
from proofs.checker.syntax import Expr, Node
from proofs.language.expectations import Expectation, get_expectations
from proofs.language.poly_structure import make_term, split_affine, split_linear
from proofs.search import config
from proofs.search.binders.ranges import enter_binder
from proofs.search.binders.sequence_values import compose_sequence
from proofs.search.context import Context
from proofs.search.distributions.estimates import (
    EXACT,
    UPPER,
    Estimate,
    get_mean,
    get_variance,
    iter_lemma_estimates,
    iter_linear_estimates,
)
from proofs.search.distributions.planning import Planner, iter_branches

_MOMENT_LEMMAS = ("mean", "second-moment")
_HALF = Fraction(1, 2)


def get_index(ctx: Context, target: Expectation) -> Atom:
    """The variable that stands for the value of the random variable."""
    return enter_binder(ctx, target.atom)[1]


def evaluate_branches(planner: Planner, target: Expectation, term: Expr) -> list[Poly]:
    """The branches of a part of the target's term, as polynomials in `get_index`."""
    inside, t = enter_binder(planner.ctx, target.atom)
    inner, values = Planner(inside), []
    for branch in islice(iter_branches(term), config.MAX_TERM_BRANCHES):
        with suppress(CertificateError):
            value = inner.evaluate(branch, {**target.term.parameters, INDEX: t.poly})
            values.append(_expand_inner_moments(inner, value, t))
    for condition in inner.get_conditions(without=t):
        planner.require(*condition)
    return list(dict.fromkeys(values))


def _expand_inner_moments(planner: Planner, p: Poly, t: Atom) -> Poly:
    """p with the closed form of each expectation over another variable that depends on t."""
    pending = [x for x in get_expectations(p) if t in x.atom.inside]
    while pending:
        inner = pending.pop()
        estimates = iter_moment_estimates(planner.ctx, inner)
        if estimate := next((x for x in estimates if x.side == EXACT), None):
            p = substitute_atom(p, inner.atom, estimate.value)
            pending += get_expectations(estimate.value)
            planner.conditions |= dict.fromkeys(estimate.conditions)
    return p


def group_by_index(p: Poly, t: Atom) -> dict[Poly, Poly]:
    """p as a sum of F*A, where F gathers the factors of a term that depend on t, or is 1."""
    groups: dict[Poly, Poly] = {}
    for monomial, c in p.items():
        varying = make_term(tuple(x for x in monomial if t in x[0].inside))
        weight = make_term(tuple(x for x in monomial if t not in x[0].inside), c)
        groups[varying] = groups.get(varying, Poly()) + weight
    return groups


def get_base(power: Poly, t: Atom) -> Poly | None:
    """z, if `power` is z^t."""
    if len(power) != 1 or not all(x.kind == "exp" for monomial in power for x, _ in monomial):
        return None
    form = split_linear(log(power), t)
    return exp(form[0]) if form and not form[1] and t not in get_atoms(form[0]) else None


def _find_basis_term(factor: Poly, t: Atom) -> tuple[SequenceValue, tuple[str, ...]] | None:
    """`factor` as the lemmas about its expectation write it, and the names of those lemmas."""
    for degree, name in enumerate(_MOMENT_LEMMAS, 1):
        if factor == t.poly**degree:
            return compose_sequence("k" if degree == 1 else f"k^{degree}"), (name,)
    if factor == invert(t.poly + 1):
        return compose_sequence("1/(k + 1)"), ("reciprocal",)
    if (base := get_base(factor, t)) is not None:
        return compose_sequence("z^k", z=base), ("generating-function", "generating-bound")
    if (form := split_affine(factor, t)) and (base := get_base(form[0], t)) is not None:
        return compose_sequence("k*z^k", z=base), ("weighted-generating-function",)
    return None


def iter_basis_estimates(
    planner: Planner, target: Expectation, side: int, bound: Poly
) -> Iterator[Estimate]:
    """The estimate, if any, from a bound on the term that combines powers and exponentials."""
    t = get_index(planner.ctx, target)
    groups = group_by_index(bound, t)
    constant, terms = groups.pop(ONE, Poly()), []
    for factor, weight in groups.items():
        if not (found := _find_basis_term(factor, t)):
            return
        terms.append((weight, found[0]))
    yield from iter_linear_estimates(planner, target, side, constant, terms)


def iter_moment_estimates(ctx: Context, target: Expectation) -> Iterator[Estimate]:
    """The estimates of a term without cases that combines powers and exponentials."""
    planner, t = Planner(ctx), get_index(ctx, target)
    if next(iter_branches(target.term.body)) != target.term.body:
        return
    for term in evaluate_branches(planner, target, target.term.body):
        if len(term) == 1 and (found := _find_basis_term(term, t)):
            yield from iter_lemma_estimates(planner, target, found[1], **found[0].parameters)
        yield from iter_basis_estimates(planner, target, EXACT, term)


def is_polynomial_moment(ctx: Context, target: Expectation) -> bool:
    t = get_index(ctx, target)
    terms = evaluate_branches(Planner(ctx), target, target.term.body)
    atoms = (x for term in terms for x in get_atoms(term))
    return not target.event and all(x == t or t not in x.inside for x in atoms)


def iter_envelope_estimates(ctx: Context, target: Expectation, side: int) -> Iterator[Estimate]:
    """The estimates from polynomials of degree at most 2 that bound the term on the samples."""
    inside, t = enter_binder(ctx, target.atom)
    planner = Planner(ctx)
    branches = evaluate_branches(planner, target, target.term.body)
    conditions = planner.get_conditions()
    if len(branches) > 1:
        for branch in branches:
            yield from iter_basis_estimates(planner, target, side, branch)
    if len(branches) == 2 and side == UPPER:
        with suppress(CertificateError):
            bound = _bound_maximum(planner := Planner(ctx, conditions), target, *branches)
            yield from iter_basis_estimates(planner, target, side, bound)
    for term in branches:
        for make_bound in (_make_tangent, _make_chord, _make_parabola, _make_log_parabola):
            with suppress(CertificateError):
                bound = make_bound(planner := Planner(ctx, conditions), target, term, t)
                if bound != term and inside.holds_on_samples((bound - term) * side):
                    yield from iter_basis_estimates(planner, target, side, bound)


def _make_tangent(planner: Planner, target: Expectation, f: Poly, t: Atom) -> Poly:
    """The tangent at the mean, which gives Jensen's inequality."""
    mean = get_mean(planner, target.distribution)
    slope = _substitute(planner, differentiate(f, t), t, mean)
    return _substitute(planner, f, t, mean) + slope * (t.poly - mean)


def _make_chord(planner: Planner, target: Expectation, f: Poly, t: Atom) -> Poly:
    """The chord over the support, or over its first two values if it is infinite."""
    low, high = target.distribution.low, target.distribution.high
    high = low + 1 if high is None else high
    first, last = (_substitute(planner, f, t, x) for x in (low, high))
    return first + planner.divide(last - first, high - low) * (t.poly - low)


def _make_parabola(planner: Planner, target: Expectation, f: Poly, t: Atom) -> Poly:
    """The parabola that is tangent at the mean and meets f at the least value."""
    tangent, low = _make_tangent(planner, target, f, t), target.distribution.low
    mean = get_mean(planner, target.distribution)
    curvature = planner.divide(_substitute(planner, f - tangent, t, low), (low - mean) ** 2)
    return tangent + curvature * (t.poly - mean) ** 2


def _make_log_parabola(planner: Planner, target: Expectation, f: Poly, t: Atom) -> Poly:
    """For f = log(y): log(y) >= log(a) + (y - a)/a - (y - a)^2/(2*a*b), if y, a >= b > 0."""
    mean, slope = get_mean(planner, target.distribution), differentiate(f, t)
    inner = Planner(enter_binder(planner.ctx, target.atom)[0])
    ratio = inner.divide(differentiate(slope, t), slope * slope)
    if t in get_atoms(ratio):
        return f
    at_mean, at_low = (_substitute(planner, slope, t, x) for x in (mean, target.distribution.low))
    curvature = at_mean * at_low * ratio * _HALF
    return _make_tangent(planner, target, f, t) + curvature * (t.poly - mean) ** 2


def _bound_maximum(planner: Planner, target: Expectation, f: Poly, g: Poly) -> Poly:
    """max(f, g) from |y| <= (y^2/s + s)/2, where y = f - g is linear and s^2 = E(y^2)."""
    t, distribution = get_index(planner.ctx, target), target.distribution
    if not (form := split_linear(f - g, t)):
        raise CertificateError("the difference of the branches is not linear")
    offset = form[0] * get_mean(planner, distribution) + form[1]
    square = form[0] ** 2 * get_variance(planner, distribution) + offset**2
    scale = planner.evaluate(Node("sqrt", ("s",)), {"s": square})
    return (f + g + (planner.divide(ONE, scale) * (f - g) ** 2 + scale) * _HALF) * _HALF


def _substitute(planner: Planner, p: Poly, t: Atom, value: Poly) -> Poly:
    result = substitute_atom(p, t, value)
    planner.require_defined(result)
    return result
