"""Converts goals and constraints to FLINT polynomials in the variables or in their roots."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from itertools import combinations
from math import lcm

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from proofs.checker.normal_form import clear_denominators
from proofs.checker.polynomial import (
    Atom,
    Monomial,
    Poly,
    Rational,
    get_atoms,
    memoize,
    normalize_rational,
)
from proofs.checker.signs import ANY, NONZERO
from proofs.language.poly_structure import (
    VARIABLES,
    get_top_atoms,
    get_variables,
    make_power,
    make_rational,
    make_term,
    normalize_sign,
)
from proofs.numeric.numbers import to_fmpq, to_fraction
from proofs.search import config
from proofs.search.context import Context, Goal

type Exponents = tuple[int, ...]
type Prover = Callable[[Context, Goal], bool]


class Ring:
    """The polynomial ring whose generators are the `root_order`-th roots of `variables`."""

    def __init__(self, *polys: Poly):
        self.variables = sorted({x for p in polys for x in get_top_atoms(p)})
        self.root_order = lcm(*(k.denominator for p in polys for m in p for _, k in m))
        self.generators = [make_power(x, make_rational(1, self.root_order)) for x in self.variables]
        self.context = fmpq_mpoly_ctx.get(("x", len(self.variables)), "deglex")

    def encode(self, p: Poly) -> fmpq_mpoly:
        terms = {
            tuple(int(dict(m).get(x, 0) * self.root_order) for x in self.variables): to_fmpq(c)
            for m, c in p.items()
        }
        return self.context.from_dict(terms)

    def decode(self, f: fmpq_mpoly) -> Poly:
        terms: dict[Monomial, Rational] = {}
        for exponents, c in get_terms(f).items():
            powers = zip(self.variables, exponents, strict=True)
            monomial = tuple((x, make_rational(k, self.root_order)) for x, k in powers if k)
            terms[monomial] = normalize_rational(c)
        return Poly(terms)


def get_terms(f: fmpq_mpoly) -> dict[Exponents, Fraction]:
    return {tuple(map(int, exponents)): to_fraction(c) for exponents, c in f.terms()}


def split_by_degree(f: fmpq_mpoly) -> dict[int, fmpq_mpoly]:
    """Return the homogeneous components of `f`, by increasing degree."""
    terms = sorted(f.terms(), key=lambda term: sum(term[0]))
    degrees = dict.fromkeys(int(sum(exponents)) for exponents, _ in terms)
    return {k: f.context().from_dict({e: c for e, c in terms if sum(e) == k}) for k in degrees}


def count_components(p: Poly) -> int:
    """Return the number of homogeneous components of a polynomial."""
    return len({sum(k for _, k in monomial) for monomial in p})


@memoize
def is_algebraic_function(p: Poly) -> bool:
    """Whether `p` is a term in a few variables, with denominators and roots only."""
    bases = [p, *(x.base for x in get_atoms(p) if x.base)]
    return 2 <= len(get_variables(p)) <= config.POSITIVITY_MAX_VARIABLES and all(
        x.kind in VARIABLES or x.base for base in bases for x in get_top_atoms(base)
    )


@memoize
def is_rational_function(p: Poly) -> bool:
    """Whether `p` is an algebraic function in which only single variables are under roots."""
    return is_algebraic_function(p) and not has_radicals(p)


def has_radicals(p: Poly) -> bool:
    """Whether `p` has an atom other than variables and integer powers of sums of those."""
    return any(
        k.denominator != 1 or not x.base or has_radicals(x.base)
        for monomial in p
        for x, k in monomial
        if x.kind not in VARIABLES
    )


def is_scheduled(ctx: Context, goal: Goal, depth: int) -> bool:
    """Subgoals and goals with integer variables are attempted only after cheaper tactics."""
    is_real = all(x.kind == "real" for x in ctx.variables)
    is_primary = is_real and len(ctx.search.stack) == 1
    return bool(ctx.points.count) and (is_primary or depth >= config.POSITIVITY_SUBGOAL_DEPTH)


@memoize
def split_numerator(p: Poly) -> tuple[Poly, Poly]:
    """Return (numerator, unit): a polynomial and a positive term whose product is `p`."""
    numerator, unit = clear_denominators(p)
    lowest = {x: min(dict(m).get(x, 0) for m in numerator) for x in get_top_atoms(numerator)}
    shift = tuple((x, -k) for x, k in lowest.items() if k < 0)
    return numerator * make_term(shift), unit * make_term(tuple((x, -k) for x, k in shift))


def estimate_numerator_work(p: Poly) -> float:
    denominators = {x.base for x in get_atoms(p) if x.base}
    return len(p) * (1 + sum(map(len, denominators))) / 4


def prove_numerator(ctx: Context, goal: Goal, prover: Prover) -> bool:
    """Clear denominators, remove the factors of known sign, and apply `prover` to the rest."""
    ctx.search.budget.spend(estimate_numerator_work(goal.poly))
    numerator, unit = split_numerator(goal.poly)
    if numerator.number is not None:
        return ctx.conclude_from_rows(goal, [numerator, unit])
    ctx.search.budget.spend(20 + 2 * len(numerator))
    ring = Ring(numerator)
    remainder, known = ring.encode(numerator), list[Poly]()
    for factor, count in remainder.factor()[1]:
        p = ring.decode(factor)
        side = next((s for s in (1, -1) if ctx.is_entailed(p * s, goal.strict)), 0)
        removed_count = int(count if side else 0 if goal.strict else count - count % 2)
        known += [p * (side or 1)] * removed_count
        remainder /= (factor * (side or 1)) ** removed_count
    core = Goal(ring.decode(remainder), goal.strict)
    is_proved = ctx.is_entailed(*core) or (core.poly.number is None and prover(ctx, core))
    return is_proved and ctx.conclude_from_rows(goal, [*known, core.poly, unit])


def list_stated_constraints(ctx: Context) -> list[Poly]:
    """Return the polynomials whose signs define the case.

    Unlike in `ctx.facts`, no equation is applied to them, since that breaks their symmetry.
    """
    stated = list[Poly]()
    ancestor: Context | None = ctx
    while ancestor:
        stated, ancestor = [p for p, _ in ancestor.assumptions] + stated, ancestor.parent
    return [p for p in dict.fromkeys(stated) if ctx.table.get_signs(p) not in (ANY, NONZERO)]


def find_constraints(ctx: Context, variables: Iterable[Atom]) -> list[Poly]:
    """Return the constraints of the case on `variables`, as polynomials known to be >= 0.

    An equation is listed once.
    """
    allowed = set(variables)
    constraints: dict[Poly, Poly] = {}
    for p in list_stated_constraints(ctx):
        if has_radicals(p):
            continue
        numerator, unit = split_numerator(p)
        if numerator.number is not None or not get_variables(p) <= allowed:
            continue
        for side in (1, -1):
            if ctx.is_entailed(p * side):
                fact = Goal(numerator * side, ctx.is_entailed(p * side, True))
                if not ctx.is_entailed(*fact):
                    ctx.add_proved_goal(fact, [["sum", [p * side], [-fact.poly, unit]]])
                constraints[normalize_sign(numerator)] = fact.poly
    return list(constraints.values())


def drop_implied_facts(facts: Mapping[Poly, fmpq_mpoly]) -> dict[Poly, fmpq_mpoly]:
    """Leave out each fact that exceeds another, or the sum of two, by a constant."""
    kept = dict(facts)
    for p, f in facts.items():
        others = [g for q, g in kept.items() if q != p]
        gaps = (f - g for g in (*others, *(g + h for g, h in combinations(others, 2))))
        if any(gap.is_constant() and min(gap.coeffs(), default=0) >= 0 for gap in gaps):
            del kept[p]
    return kept


def is_equation(ctx: Context, constraint: Poly) -> bool:
    return ctx.is_entailed(-constraint)


def conclude_from_multiple(
    ctx: Context, goal: Goal, multiplier: list[Poly], rows: list[list[Poly]]
) -> bool:
    """Prove the goal, whose product with the positive factors `multiplier` is the sum of `rows`."""
    case = Context(ctx.search, ctx, [(goal.poly, ANY ^ goal.signs)])
    rows = [[-goal.poly, *multiplier], *rows]
    is_strict = any(all(case.is_entailed(factor, True) for factor in row) for row in rows)
    return is_strict and ctx.add_proved_goal(goal, [["sum", *rows]])
