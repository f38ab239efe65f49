"""The concentration inequalities for a tail, with the values of their free parameters."""

from collections.abc import Iterator
from contextlib import suppress

from proofs.checker.errors import CertificateError
from proofs.checker.normal_form import exp, is_integer, log, substitute_atom
from proofs.checker.polynomial import ONE, Poly, sum_polys, to_poly
from proofs.checker.semantics import bind_term_names
from proofs.checker.signs import NONNEGATIVE, POSITIVE
from proofs.checker.syntax import Node
from proofs.language.expectations import Expectation
from proofs.language.poly_structure import (
    factorize,
    get_top_atoms,
    group_by_power,
    has_variables,
    make_rational,
    split_affine,
)
from proofs.search import config
from proofs.search.binders.quantifiers import get_quantifiers
from proofs.search.binders.ranges import enter_binder
from proofs.search.binders.sequence_values import make_sequence
from proofs.search.bounds import find_bounds
from proofs.search.context import Context
from proofs.search.distributions.estimates import (
    LOWER,
    UPPER,
    Estimate,
    get_mean,
    iter_lemma_estimates,
)
from proofs.search.distributions.events import Tail
from proofs.search.distributions.planning import Planner
from proofs.search.distributions.terms import get_index, group_by_index, iter_basis_estimates

_SUFFIXES = frozendict({UPPER: "upper", LOWER: "lower"})


def iter_tail_estimates(
    ctx: Context, target: Expectation, tail: Tail, bound: Poly
) -> Iterator[Estimate]:
    """Upper estimates of the probability of `tail`. The powers in `bound` suggest parameters."""
    side, t, suffix = tail.side, tail.threshold, _SUFFIXES[tail.side]
    planner = Planner(ctx)
    mean = get_mean(planner, target.distribution)
    if side == UPPER:
        yield from iter_lemma_estimates(planner, target, ["markov"], t=t)
        yield from iter_lemma_estimates(planner, target, ["subsets"] * is_integer(t), j=t)
    yield from iter_lemma_estimates(planner, target, [f"median-{suffix}"], t=t)
    for m in find_mean_bounds(ctx, mean, tail):
        names = [f"hoeffding-{suffix}", f"cantelli-{suffix}"]
        yield from iter_lemma_estimates(planner, target, names, t=t, d=(t - m) * side)
        with suppress(CertificateError):
            own = Planner(ctx, planner.get_conditions())
            own.require(m, NONNEGATIVE)
            deviation = own.divide((t - m) * side, m)
            names = [f"chernoff-{suffix}", f"chernoff-{suffix}-strong"]
            yield from iter_lemma_estimates(own, target, names, t=t, m=m, d=deviation)
    for make_bounds in (_iter_exponentials, _iter_polynomials):
        with suppress(CertificateError):
            for own, envelope in make_bounds(ctx, target, tail, bound):
                yield from iter_basis_estimates(own, target, UPPER, envelope)


def find_mean_bounds(ctx: Context, mean: Poly, tail: Tail) -> list[Poly]:
    """The terms that lie between the mean and the threshold on the samples, then the mean."""
    expanded = sum_polys(_expand_sum(ctx, Poly({m: c})) for m, c in mean.items())
    candidates = []
    for monomial, c in expanded.items():
        facts = (fact for fact in ctx.facts if monomial and monomial in fact)
        candidates += [expanded - fact * make_rational(c, fact[monomial]) for fact in facts]
    for x in get_top_atoms(expanded):
        for _, limit in find_bounds(ctx, x):
            with suppress(CertificateError):
                candidates.append(substitute_atom(expanded, x, limit))
    if (total := mean.atom) and total.kind == "Sum":  # a quantifier may bound each term
        limits = (q for quantifier in get_quantifiers(ctx) for q in quantifier.args[2:])
        candidates += [total.args[1] * y for q in limits for y in (q, 1 - q)]
    if tail.threshold:
        candidates += [factor for factor, _ in factorize(tail.threshold)[1]]
    valid = [
        m
        for m in dict.fromkeys(candidates)
        if m
        and m not in (mean, expanded, tail.threshold)
        and ctx.holds_on_samples((m - expanded) * tail.side)
        and ctx.holds_on_samples((tail.threshold - m) * tail.side)
    ]
    return [*valid[: config.MAX_MEAN_BOUNDS], expanded]


def _expand_sum(ctx: Context, p: Poly) -> Poly:
    """If p is one sum, the same by linearity, since the facts may bound the parts."""
    if not (x := p.atom) or x.kind != "Sum":
        return p
    inside, t = enter_binder(ctx, x)
    groups = group_by_index(Planner(inside).evaluate(x.label, bind_term_names(x, t.poly)), t)
    low, high = x.args[:2]
    total = groups.pop(ONE, Poly()) * (high - low + 1)
    for factor, weight in groups.items():
        index, body, parameters = make_sequence(factor, t)
        names = {**parameters, "#low": low, "#high": high}
        total += weight * Planner(ctx).evaluate(Node("Sum", (index, "#low", "#high", body)), names)
    return total if len(groups) == 1 else p


def _iter_exponentials(
    ctx: Context, target: Expectation, tail: Tail, bound: Poly
) -> Iterator[tuple[Planner, Poly]]:
    """z^(X - t), which is at least 1 on the tail. `bound` may have z^-t."""
    k, t = get_index(ctx, target).poly, tail.threshold
    rates = []
    for exponent in map(log, group_by_power(bound)):
        for x in filter(has_variables, get_top_atoms(t)):
            own, other = split_affine(t, x), split_affine(exponent, x)
            if own and other and other[0]:
                rates.append((planner := Planner(ctx), planner.divide(-other[0], own[0])))
    rates += [(Planner(ctx), rate * tail.side) for rate in (log(to_poly(2)), ONE)]
    for planner, rate in rates:
        if ctx.holds_on_samples(rate * tail.side):
            yield planner, exp(rate * (k - t))
    if target.distribution.family == "binomial" and (n := target.distribution.high):
        mean = get_mean(planner := Planner(ctx), target.distribution)
        planner.require((t - mean) * tail.side, NONNEGATIVE)
        optimum = planner.divide(t * (n - mean), mean * (n - t))
        yield planner, exp(planner.evaluate(Node("log", ("z",)), {"z": optimum}) * (k - t))


def _iter_polynomials(
    ctx: Context, target: Expectation, tail: Tail, _bound: Poly
) -> Iterator[tuple[Planner, Poly]]:
    """The bounds behind the reverse Markov inequality and Chebyshev's."""
    k, t, distribution = get_index(ctx, target).poly, tail.threshold, target.distribution
    if tail.side == LOWER and (high := distribution.high):
        (planner := Planner(ctx)).require(high - t, POSITIVE)
        yield planner, (high - k) * planner.divide(ONE, high - t)
    mean = get_mean(planner := Planner(ctx), distribution)
    planner.require(distance := (t - mean) * tail.side, POSITIVE)
    yield planner, ((k - mean) * planner.divide(ONE, distance)) ** 2
