"""Puts the facts of a context into the forms that the tactics use."""

from collections.abc import Iterable

from proofs.checker.normal_form import (
    exp,
    log,
)
from proofs.checker.polynomial import (
    ONE,
    Atom,
    Poly,
    get_content,
    get_primitive_part,
    multiply_polys,
)
from proofs.checker.semantics import RECIPROCAL_INDEX
from proofs.checker.signs import NONNEGATIVE, POSITIVE
from proofs.language.poly_structure import (
    ELEMENT,
    ROUNDED,
    VARIABLES,
    factorize,
    filter_terms,
    get_atoms_of_kind,
    get_complexity,
    get_log_terms,
    get_max_coefficient,
    get_top_atoms,
    get_variables,
    has_powers,
    make_rational,
    round_integer_bound,
)
from proofs.search.binders.quantifiers import instantiate_quantifiers
from proofs.search.context import Context, Goal
from proofs.search.lp.combination import PLAIN, prove_by_combination
from proofs.search.rewriting import simplify_poly


def get_rounding_bounds(x: Atom) -> dict[Poly, int]:
    distance = (x.args[0] - x.poly) * (1 if x.kind == "floor" else -1)
    return {distance: NONNEGATIVE, 1 - distance: POSITIVE}


def tighten_bound(ctx: Context, p: Poly) -> Poly:
    """For an integer p that is known to be >= 0, the same bound after rounding."""
    rounded = round_integer_bound(p, ctx.is_entailed(p, True))
    return rounded if rounded and ctx.is_entailed(rounded) else p


def add_fact(ctx: Context, p: Poly) -> None:
    """Make what is known of p available to the tactics."""
    for side in (p, -p) if p.number is None else ():
        if ctx.is_entailed(side):
            ctx.facts[get_primitive_part(tighten_bound(ctx, side))] = None


def add_sign_fact(ctx: Context, x: Atom) -> None:
    ctx.determine_sign(x.poly)
    if x.kind in ("int", *ROUNDED):
        add_fact(ctx, x.poly)


def add_facts(ctx: Context, polys: Iterable[Poly]) -> None:
    """Make polynomials whose sign has just been proved available, also in simpler forms."""
    polys = list(polys)
    for p in polys:
        add_fact(ctx, p)
    for p in polys:
        add_derived_facts(ctx, p)


def add_instances(ctx: Context, p: Poly, follow_recurrences: bool = True) -> None:
    """Add the instances of the known quantifiers that bear on p."""

    def add_all() -> None:
        while facts := instantiate_quantifiers(ctx, p, follow_recurrences):
            add_facts(ctx, facts)

    if ctx.search.has_quantifiers:
        ctx.search.budget.run_atomically(add_all)


def analyze_atoms(ctx: Context, p: Poly, follow_recurrences: bool = True) -> None:
    """Record the sign of each atom of p, and what rounding and quantifiers say of them."""
    add_instances(ctx, p, follow_recurrences)
    series = [x for x in get_top_atoms(p) if x.label == RECIPROCAL_INDEX]
    for x in (*get_atoms_of_kind(p, ("log", "Hold", *VARIABLES, *ROUNDED, ELEMENT)), *series):
        if x not in ctx.processed:
            ctx.processed.add(x)
            ctx.search.budget.run_atomically(_analyze_atom, ctx, x)


def _analyze_atom(ctx: Context, x: Atom) -> None:
    if x.kind in ROUNDED and ctx.apply_axiom("round", x.poly):
        for p in get_rounding_bounds(x):
            add_derived_facts(ctx, p)
    if x.kind != ELEMENT:
        add_sign_fact(ctx, x)
    elif side := ctx.points.get_direction(x.poly):  # a search would instantiate without end
        goals = (Goal(x.poly * side, strict) for strict in (True, False))
        any(
            ctx.is_entailed(*goal)
            or (ctx.holds_on_samples(*goal) and prove_by_combination(ctx, goal, PLAIN))
            for goal in goals
        )


def add_derived_facts(ctx: Context, p: Poly) -> None:
    """Add a fact without denominators and factors of known sign, and in logarithmic form."""
    if (p, "learnt") in ctx.processed or p.number is not None:
        return
    ctx.processed.add((p, "learnt"))
    analyze_atoms(ctx, p, follow_recurrences=False)
    simplified = simplify_poly(ctx, p)[0]
    for side in (1, -1) if simplified.number is None else ():
        if ctx.is_entailed(fact := simplified * side):
            core = _extract_unsigned_factor(ctx, fact)
            if not any(x.kind in ROUNDED for x in get_top_atoms(fact)):
                ctx.facts.pop(get_primitive_part(p * side), None)
            elif core != fact:
                add_fact(ctx, fact)
            add_fact(ctx, core)
            _add_log_or_exp_form(ctx, core)


def _extract_unsigned_factor(ctx: Context, fact: Poly) -> Poly:
    """The one factor of a fact whose sign is not evident, or else the fact."""
    unit, factors = factorize(fact)
    unsigned_factors = sorted(
        (f for f in factors if not ctx.get_strict_sign(f[0])), key=lambda f: get_complexity(f[0])
    )
    unsigned_factors = [
        f for f in unsigned_factors[:-1] if not ctx.determine_sign(f[0])
    ] + unsigned_factors[-1:] or list(factors[-1:])
    if len(unsigned_factors) != 1 or unsigned_factors[0][1] != 1:
        return fact
    others = [
        unit,
        *(f for f, count in factors if f != unsigned_factors[0][0] for _ in range(count)),
    ]
    side = ctx.get_strict_sign(multiply_polys(ONE * ctx.get_strict_sign(f) for f in others))
    goal = Goal(unsigned_factors[0][0] * side, ctx.is_entailed(fact, True))
    if not side or not ctx.prove_defined(*others):
        return fact
    if not ctx.is_entailed(*goal):
        ctx.add_proved_goal(goal, [["sum", [fact], [-goal.poly, ONE * side, *others]]])
    return goal.poly


def is_high_dimensional(ctx: Context, p: Poly) -> bool:
    """Whether p has many variables, counting those that a long fact about powers links to it."""
    own = get_variables(p)
    linked = (
        get_variables(fact)
        for fact in ctx.facts
        if len(fact) > 3 and has_powers(fact) and get_variables(fact) & own
    )
    return len(own.union(*linked)) > 3


def get_positive_terms(ctx: Context, p: Poly) -> Poly:
    return filter_terms(p, lambda monomial, c: ctx.is_entailed(Poly({monomial: c})))


def _add_log_or_exp_form(ctx: Context, fact: Poly) -> None:
    exponential = any(x.kind == "exp" and not x.base for x in get_top_atoms(fact))
    if len(fact) == 2 and (exponential or has_powers(fact)):
        larger = get_positive_terms(ctx, fact)
        smaller = larger - fact
        if ctx.is_entailed(larger, True) and ctx.is_entailed(smaller, True):
            u, v = log(larger), log(smaller)
            if ctx.apply_axiom("order", u, v):
                add_derived_facts(ctx, get_primitive_part(u - v))
        return
    logs = get_log_terms(fact)
    if (
        get_variables(logs)
        and get_max_coefficient(get_primitive_part(logs)) < 5
        and _is_log_linear(fact)
    ):
        scaled = fact * make_rational(1, get_content(logs))
        u = filter_terms(scaled, lambda _, c: c > 0)
        if ctx.apply_axiom("order", u, u - scaled):
            add_fact(ctx, exp(u) - exp(u - scaled))


def _is_log_linear(p: Poly) -> bool:
    return all(
        sum(x.kind == "log" for x, _ in monomial) == 1 and all(k == 1 for _, k in monomial)
        for monomial in p
    )
