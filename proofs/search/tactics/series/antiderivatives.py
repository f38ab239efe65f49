"""Integrals and exact sums of a term. These are proposals: an induction proves what is used."""

import math
from collections.abc import Iterator
from itertools import combinations

from proofs.checker.normal_form import (
    apply_function,
    differentiate,
    invert,
    is_integer,
    is_natural,
    is_zero,
    log,
    substitute_atom,
)
from proofs.checker.polynomial import (
    ONE,
    Atom,
    Monomial,
    Poly,
    get_atoms,
    multiply_monomials,
    sum_polys,
)
from proofs.checker.semantics import RECIPROCAL_INDEX
from proofs.language.poly_structure import (
    ELEMENT,
    cancel_common_factors,
    factorize,
    filter_terms,
    get_coefficients,
    has_sequence,
    make_term,
    reads_sequence,
    split_linear,
)
from proofs.search import config
from proofs.search.context import Context
from proofs.search.rewriting import simplify_poly


def group_by_dependence(p: Poly, t: Atom) -> dict[Monomial, Poly]:
    """p as a sum of monomials that hold t, each times a coefficient that does not."""
    found: dict[Monomial, Poly] = {}
    for monomial, c in p.items():
        own = tuple(factor for factor in monomial if t in factor[0].inside)
        rest = make_term(tuple(factor for factor in monomial if factor not in own), c)
        found[own] = found.get(own, Poly()) + rest
    return found


def _divide_if_nonzero(ctx: Context, numerator: Poly, denominator: Poly) -> Poly | None:
    return ctx.divide(numerator, denominator) if ctx.determine_sign(denominator) else None


def _iter_poles(monomial: Monomial, t: Atom) -> Iterator[tuple[Atom, Poly, Poly]]:
    """(x, a, b) for each factor x = a*t + b that the monomial divides by."""
    for x, k in monomial:
        if k <= -1 and (x.base or x == t) and (form := split_linear(x.base or x.poly, t)):
            yield x, *form


def expand_partial_fractions(ctx: Context, p: Poly, t: Atom) -> Poly:
    """The same function, with no term that has two poles, or a pole and a power of t."""
    parts = []
    for monomial, c in group_by_dependence(p, t).items():
        ctx.search.budget.spend(10)
        poles, lowered = list(_iter_poles(monomial, t)), None
        for (x, a, b), (y, a2, b2) in combinations(poles[:2], 2):
            mixed = (
                multiply_monomials(monomial, ((x, 1),)) * a2
                - multiply_monomials(monomial, ((y, 1),)) * a
            )
            lowered = _divide_if_nonzero(ctx, mixed, a2 * b - a * b2)
        if len(poles) == 1 and dict(monomial).get(t, 0) >= 1:
            ((x, a, b),) = poles
            lowered = _divide_if_nonzero(
                ctx, (multiply_monomials(monomial, ((x, 1),)) - make_term(monomial) * b), a
            )
            lowered = lowered and lowered * invert(t.poly)
        parts.append(
            c * (expand_partial_fractions(ctx, lowered, t) if lowered else make_term(monomial))
        )
    return sum_polys(parts)


def find_antiderivative(ctx: Context, p: Poly, t: Atom) -> Poly | None:
    parts = []
    for monomial, c in group_by_dependence(expand_partial_fractions(ctx, p, t), t).items():
        inner = [x.args[0] for x in sorted(get_atoms(make_term(monomial))) if x.kind == "log"]
        form = next(filter(None, (split_linear(arg, t) for arg in inner)), (ONE, Poly()))
        # In terms of u = a*t + b, which t stands for until the end.
        back = _divide_if_nonzero(ctx, t.poly - form[1], form[0])
        part = back and _integrate_by_parts(ctx, substitute_atom(make_term(monomial), t, back), t)
        if not part or not (scale := _divide_if_nonzero(ctx, c, form[0])):
            return None
        parts.append(scale * substitute_atom(part, t, form[0] * t.poly + form[1]))
    return sum_polys(parts)


def _integrate_by_parts(ctx: Context, p: Poly, t: Atom) -> Poly | None:
    """Each term m is about the derivative of a multiple of m, of t*m or of t*log(t)*m."""
    result, logarithm = Poly(), log(t.poly)
    for _ in range(config.MAX_INTEGRATIONS_BY_PARTS):
        parts = {m: c for m, c in group_by_dependence(p, t).items() if not is_zero(c)}
        if not parts:
            return result
        ctx.search.budget.spend(20)
        monomial = max(parts, key=lambda m: sum(k for x, k in m if x.kind != "exp"))
        for candidate in (make_term(monomial) * by for by in (ONE, t.poly, t.poly * logarithm)):
            own = group_by_dependence(differentiate(candidate, t), t).get(monomial)
            if own and (scale := _divide_if_nonzero(ctx, parts[monomial], own)):
                result, p = result + candidate * scale, p - differentiate(candidate, t) * scale
                break
        else:
            return None
    return None


def find_antidifference(ctx: Context, p: Poly, t: Atom) -> Poly | None:
    """G with G(t) - G(t - 1) = p(t), from hypergeometric parts and harmonic numbers."""
    if has_sequence(p):
        return _telescope_elements(ctx, p, t)
    if (closed_form := _apply_gosper_by_class(ctx, p, t)) is not None:
        return closed_form
    parts, rest = [], Poly()
    for monomial, c in group_by_dependence(expand_partial_fractions(ctx, p, t), t).items():
        poles = list(_iter_poles(monomial, t)) if [k for _, k in monomial] == [-1] else []
        if poles and poles[0][1].number in (1, -1) and is_integer(poles[0][2]):
            _, a, b = poles[0]
            limit = t.poly + b if a == ONE else b - t.poly - 1
            parts.append(c * a * apply_function("Sum", (ONE, limit, ONE), RECIPROCAL_INDEX))
        else:
            rest += c * make_term(monomial)
    others = _apply_gosper_by_class(ctx, rest, t) if parts else None
    return None if others is None else others + sum_polys(parts)


def _telescope_elements(ctx: Context, p: Poly, t: Atom) -> Poly | None:
    """Move the terms with the latest element back by one index, until the elements cancel."""

    def get_offset(monomial: Monomial) -> float:
        atoms = (x for x in get_atoms(make_term(monomial)) if reads_sequence(x) and t in x.inside)
        positions = (x.args[x.kind != ELEMENT] for x in atoms)
        return max((float(q.get((), 0)) for q in positions), default=-math.inf)

    offsets = sorted({get_offset(monomial) for monomial in p} - {-math.inf})
    result = Poly()
    for _ in range(min(int(offsets[-1] - offsets[0]), 4) if offsets else 0):
        ctx.search.budget.spend(10 + 2 * len(p))
        last = max(map(get_offset, p), default=-math.inf)
        latest = Poly({m: c for m, c in p.items() if get_offset(m) == last > -math.inf})
        result, p = result + latest, p - latest + substitute_atom(latest, t, t.poly - 1)
    if not is_zero(filter_terms(p, lambda m, _: get_offset(m) > -math.inf)):
        return None
    rest = _apply_gosper_by_class(ctx, filter_terms(p, lambda m, _: get_offset(m) < -1e9), t)
    return None if rest is None else result + rest


def _apply_gosper_by_class(ctx: Context, p: Poly, t: Atom) -> Poly | None:
    def get_class(monomial: Monomial) -> Monomial:
        return tuple(f for f in monomial if t in f[0].inside and f[0] != t and not f[0].base)

    parts = []
    for key in dict.fromkeys(map(get_class, p)):
        part = _apply_gosper(ctx, Poly({m: c for m, c in p.items() if get_class(m) == key}), t)
        if part is None:
            return None
        parts.append(part)
    return sum_polys(parts)


def _apply_gosper(ctx: Context, p: Poly, t: Atom) -> Poly | None:
    """With p = c*h and h(t + 1)/h(t) = a/b, solve a(t)*x(t + 1) - b(t - 1)*x(t) = c(t)."""
    h = factorize(p)[0]
    if not h:
        return h
    h = make_term(next(iter(h)))
    c = _split_rational_function(p * invert(h), t)
    growth = _split_rational_function(
        simplify_poly(ctx, substitute_atom(h, t, t.poly + 1) * invert(h))[0], t
    )
    if not c or c[1] != ONE or not growth:
        return None
    (a, b), remainder, x = growth, c[0], Poly()
    for degree in reversed(range(int(max(get_coefficients(remainder, t))) + 2)):
        ctx.search.budget.spend(20)
        image = a * (t.poly + 1) ** degree - substitute_atom(b, t, t.poly - 1) * t.poly**degree
        lead = max(get_coefficients(image, t), default=None)
        if lead is not None and not is_zero(
            numerator := get_coefficients(remainder, t).get(lead, Poly())
        ):
            if (
                scale := _divide_if_nonzero(ctx, numerator, get_coefficients(image, t)[lead])
            ) is None:
                return None
            x, remainder = x + scale * t.poly**degree, remainder - scale * image
    return a * substitute_atom(x, t, t.poly + 1) * h if is_zero(remainder) else None


def _split_rational_function(p: Poly, t: Atom) -> tuple[Poly, Poly] | None:
    """A rational function of t, as the quotient of two polynomials in t."""
    unit, factors = factorize(cancel_common_factors(p))
    if not unit:
        return None
    low = tuple((x, k) for x, k in next(iter(unit)) if k < 0 and t in x.inside)
    denominator = invert(make_term(low))
    numerator = Poly({tuple(f for f in m if f not in low): c for m, c in unit.items()})
    for factor, count in factors:
        numerator *= factor**count
    plain = all(
        t not in x.inside or (x == t and is_natural(k))
        for part in (numerator, denominator)
        for monomial in part
        for x, k in monomial
    )
    return (numerator, denominator) if plain else None
