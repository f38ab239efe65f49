"""Collects the constraints of a context, and solves its equations."""

from collections.abc import Iterator

from proofs.checker.normal_form import (
    get_domain_conditions,
    is_integer,
    is_zero,
    substitute_atom,
)
from proofs.checker.polynomial import (
    ONE,
    Atom,
    Monomial,
    Poly,
    Rational,
    get_atoms,
    get_primitive_part,
)
from proofs.checker.signs import ANY, ZERO
from proofs.language.poly_structure import (
    ELEMENT,
    ROUNDED,
    VARIABLES,
    get_coefficients,
    get_top_atoms,
    make_rational,
    make_term,
    split_linear,
)
from proofs.search.context import Context, Goal
from proofs.search.facts import get_rounding_bounds, tighten_bound
from proofs.search.rewriting import simplify_poly


def add_constraints(ctx: Context, polys: list[Poly]) -> list[Poly]:
    added = []
    for p in polys:
        simplified, zeros = simplify_poly(ctx, p, thorough=False)
        if simplified.number is not None and zeros and _contradict(ctx, p, simplified, zeros):
            ctx.constraints[p] = 0
            added.append(p)
        p = simplified
        for part in map(get_primitive_part, (*get_domain_conditions(p), p)):
            signs = ctx.table.get_signs(part)
            if signs == ZERO and is_zero(part):  # a solved equation, with its denominators
                continue
            if part.number is None and signs not in (ANY, ctx.constraints.get(part)):
                ctx.constraints[part] = signs
                added.append(part)
    return added


def _contradict(ctx: Context, p: Poly, number: Poly, zeros: list[Poly]) -> bool:
    """Whether the constraint p, which is `number` plus `zeros`, is false. If so, record that."""
    if ctx.table.get_signs(p) & ctx.table.get_signs(number):
        return False
    for side in (1, -1):
        goal = Goal(p * side, ctx.is_entailed(number * side, True))
        ctx.conclude_from_rows(goal, [number * side], *([zero * side] for zero in zeros))
    return True


def iter_zero_terms(ctx: Context, p: Poly) -> Iterator[Poly]:
    """Where squares and other terms that are >= 0 add up to 0, the base of each square is 0."""
    total = p if p[max(p, key=_get_max_exponent)] > 0 else -p
    if not ctx.is_entailed(-total):
        return
    rows = _list_nonnegative_terms(ctx, total) or _complete_squares(total)
    for _, *factors in rows:
        if factors:
            for side in (1, -1):
                ctx.add_proved_goal(Goal(factors[0] * side), [["sum", [-total], *rows]])
            yield factors[0]


def _get_max_exponent(monomial: Monomial) -> Rational:
    return max((k for _, k in monomial), default=0)


def _list_nonnegative_terms(ctx: Context, p: Poly) -> list[list[Poly]]:
    """The terms of p as products, if each is >= 0. An even power of a variable is written out."""
    rows = []
    for monomial, c in p.items():
        match monomial:
            case ((x, k),) if x.kind in VARIABLES and c > 0 and k > 0 and k % 2 == 0:
                rows.append([make_term(((x, k - 2),) * (k > 2), c), x.poly, x.poly])
            case _ if ctx.is_entailed(term := make_term(monomial, c)):
                rows.append([term])
            case _:
                return []
    return rows


def _complete_squares(p: Poly) -> list[list[Poly]]:
    """A quadratic p as positive multiples of squares of linear terms, if it is such a sum."""
    rows = []
    is_quadratic = all(x.kind in VARIABLES and k in (1, 2) for m in p for x, k in m)
    for x in get_top_atoms(p) if is_quadratic else ():
        parts = get_coefficients(p, x)
        if (weight := parts.get(2, Poly()).number) and weight > 0:
            base = x.poly + parts.get(1, Poly()) * make_rational(1, 2 * weight)
            rows.append([ONE * weight, base, base])
            p -= base * base * weight
    return [] if p else rows


def find_solvable_equation(ctx: Context) -> tuple[Atom, Poly] | None:
    """An atom that an equation gives in terms of the others: a real if possible."""
    options = []
    for p in ctx.constraints:
        for zero in (p, tighten_bound(ctx, p), tighten_bound(ctx, -p)):
            if zero.number is None and ctx.table.get_signs(zero) == ZERO:
                options += [
                    (x, zero)
                    for x in get_top_atoms(zero)
                    if x.kind in (*VARIABLES, *ROUNDED, ELEMENT)
                ]
    rank = {"real": 0, "int": 1}
    for x, zero in sorted(options, key=lambda option: rank.get(option[0].kind, 2)):
        form = split_linear(zero, x)
        if x in ctx.rewrites or not form or (value := ctx.divide(-form[1], form[0])) is None:
            continue
        if not _can_substitute(ctx, x, value):
            continue
        scale = ctx.divide(ONE, form[0]) or ONE
        if all(
            ctx.conclude_from_rows(Goal((x.poly - value) * s), [scale * s, zero]) for s in (1, -1)
        ):
            return x, value
    return None


def _can_substitute(ctx: Context, x: Atom, value: Poly) -> bool:
    """n may become 2*floor(n/2), but not floor(n/2) + 2, where the rewriting would never end."""
    if x.kind in ("real", ELEMENT):
        return x not in get_atoms(value)
    values = [value, *(new for y, new in ctx.rewrites.items() if y in get_atoms(value))]
    return is_integer(value) and all(
        substitute_atom(new, x, value) == new
        for new in values
        if x.kind == "int" or new is not value
    )


def eliminate_atom(ctx: Context, x: Atom, value: Poly) -> list[Poly]:
    known = [*ctx.constraints, *ctx.facts]
    ctx.rewrites = {y: new for y, new in ctx.rewrites.items() if y.kind != "log"} | {x: value}
    ctx.constraints, ctx.facts, ctx.processed = {}, {}, set()
    added = add_constraints(ctx, known)
    if x.args or x in get_atoms(value):  # the points must still satisfy the equation
        ctx.constraints[x.poly - value] = ZERO
    ctx.constraints |= {y.poly - new: ZERO for y, new in ctx.rewrites.items() if y.kind == ELEMENT}
    if x.kind in ROUNDED:
        ctx.apply_axiom("round", x.poly)
        added += add_constraints(ctx, list(get_rounding_bounds(x)))
    return added
