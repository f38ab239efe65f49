"""The bounds that a context puts on an atom."""

from proofs.checker.normal_form import log
from proofs.checker.polynomial import Atom, Poly, sum_polys, to_poly
from proofs.language.poly_structure import (
    get_complexity,
    get_magnitude,
    make_term,
    split_affine,
    split_linear,
)
from proofs.search.context import Context
from proofs.search.sampling.rationals import find_loose_bounds, find_simple_bound


def get_log_form(ctx: Context, fact: Poly) -> Poly | None:
    """log(X) - log(Y), for a fact X - Y of two positive terms."""
    if len(fact) != 2 or not min(fact.values()) < 0 < max(fact.values()):
        return None
    if not all(ctx.is_entailed(make_term(monomial), True) for monomial in fact):
        return None
    return sum_polys(
        log(make_term(m, get_magnitude(c))) * (1 if c > 0 else -1) for m, c in fact.items()
    )


def find_bounds(ctx: Context, x: Atom, nested: bool = False) -> list[tuple[int, Poly]]:
    """Pairs (side, bound) with side*(x - bound) >= 0, from the facts or estimated from the points.

    None is proved yet. If `nested`, a bound may hold x inside other atoms.
    """
    found = []
    logarithmic = (get_log_form(ctx, fact) for fact in ctx.facts if x.kind == "log")
    for fact in (*ctx.facts, *filter(None, logarithmic)):
        form = split_affine(fact, x) if nested else split_linear(fact, x)
        if form and (bound := ctx.divide(-form[1], form[0])) is not None:
            found.append((ctx.get_strict_sign(form[0]), bound))
    for side in (1, -1):
        if (estimate := find_simple_bound(ctx.points(x.poly), side)) is not None:
            found.append((side, to_poly(estimate)))
        elif x.kind == "log" and (estimate := find_simple_bound(ctx.points(x.args[0]), side)):
            found.append((side, log(to_poly(estimate))))
        elif x.kind == "real" and all(own != side for own, _ in found):
            found += [
                (side, to_poly(bound)) for bound in find_loose_bounds(ctx.points(x.poly), side)
            ]
        if ctx.is_entailed(x.poly * side):
            found.append((side, Poly()))
    return sorted(dict.fromkeys(found), key=lambda entry: get_complexity(entry[1]))


def find_tight_bounds(ctx: Context, x: Atom, nested: bool = False) -> list[tuple[int, Poly]]:
    """The limits, less each that a simpler one beats at every point."""
    kept: list[tuple[int, Poly]] = []
    for side, bound in find_bounds(ctx, x, nested):
        same_side_bounds = [other for own, other in kept if own == side]
        if not any(ctx.holds_on_samples((other - bound) * side) for other in same_side_bounds):
            dominated = {
                (side, other)
                for other in same_side_bounds
                if other.number is not None and bound.number is not None
            }
            kept = [entry for entry in kept if entry not in dominated] + [(side, bound)]
    return kept
