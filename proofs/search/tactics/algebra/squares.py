"""Tactics that find squares in a polynomial."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from math import isqrt, prod

from proofs.checker.normal_form import invert, is_natural
from proofs.checker.polynomial import ONE, Atom, Monomial, Poly, Rational, get_primitive_part
from proofs.checker.signs import NONNEGATIVE, POSITIVE
from proofs.language.poly_structure import (
    get_coefficients,
    get_magnitude,
    get_top_atoms,
    is_algebraic,
    make_power,
    make_term,
    normalize_sign,
)
from proofs.search import config
from proofs.search.bounds import find_tight_bounds
from proofs.search.context import MIN_DEPTH, Context, Goal
from proofs.search.lp.combination import MULTIPLES, PRODUCTS, prove_by_combination
from proofs.search.registry import register_tactic


@register_tactic(condition=is_algebraic, min_depth=0)
def prove_with_squares(ctx: Context, goal: Goal, depth: int) -> bool:
    """Give the linear program squares of two terms that vanish where the goal does."""
    p = goal.poly
    if len(get_top_atoms(p)) < 2 or not all(is_natural(k) for m in p for _, k in m):
        return False
    if not ctx.is_untried(goal, "squares"):
        return False
    tight, squares = ctx.points.get_zero_mask(p), list[Poly]()
    for x in get_top_atoms(p):
        tight = tight & (ctx.points(x.poly) != 0)
    for root in dict.fromkeys(map(normalize_sign, _iter_square_bases(ctx, p))):
        ctx.search.budget.spend(4)
        if len(squares) < config.SQUARES_MAX_COUNT and ctx.points.get_zero_mask(root)[tight].all():
            squares.append(_register_square(ctx, root))
    return (
        bool(squares)
        and any(prove_by_combination(ctx, goal, level, squares) for level in (MULTIPLES, PRODUCTS))
    ) or ctx.record_failure(goal, "squares")


def _register_square(ctx: Context, root: Poly) -> Poly:
    square = get_primitive_part(root * root)
    ctx.search.provers[square] = lambda case, goal: case.conclude_from_rows(goal, [root, root])
    return square


def _iter_square_bases(ctx: Context, p: Poly) -> Iterator[Poly]:
    """u - c*v such that u*v divides a term that may be negative, or one that such a square adds."""
    highest = {x: max(get_coefficients(p, x)) for x in get_top_atoms(p)}
    negative_terms = [(m, c) for m, c in p.items() if not ctx.is_entailed(make_term(m, c))]
    for _ in range(2):
        added: dict[Monomial, Rational] = {}
        for monomial, c in negative_terms[:12]:
            for u, v, rest in _iter_monomial_splits(monomial):
                ends = [next(iter(w * w * rest)) for w in (u, v)]
                if ctx.is_entailed(rest) and all(k <= highest[x] for end in ends for x, k in end):
                    for scale in _get_scales(p, c, *ends):
                        yield u + v * (scale if c > 0 else -scale)
                    added |= {end: -1 for end in ends if end not in p}
        negative_terms = list(added.items())


def _iter_monomial_splits(monomial: Monomial) -> Iterator[tuple[Poly, Poly, Poly]]:
    """(u, v, rest) with u*v*rest the monomial, where u and v share no atom."""
    options = [range(-int(k), int(k) + 1) for _, k in monomial]
    for exponents in (
        product(*options) if prod(map(len, options)) <= config.SQUARES_MAX_DIVISORS else ()
    ):
        if exponents > tuple(-s for s in exponents):
            named = list(zip(monomial, exponents, strict=True))
            u, v = (
                make_term(tuple((x, s * w) for (x, _), s in named if s * w > 0)) for w in (1, -1)
            )
            yield u, v, make_term(tuple((x, k - abs(s)) for (x, k), s in named if k != abs(s)))


def _get_scales(p: Poly, middle: Rational, left: Monomial, right: Monomial) -> list[Rational]:
    scales: list[Rational] = [1]
    a, b = p.get(left, 0), p.get(right, 0)
    if a > 0 and b > 0 and isqrt(int(a * b)) ** 2 == a * b:
        scales.append(Fraction(isqrt(int(a * b)), a))
    elif a > 0:
        scales.append(Fraction(get_magnitude(middle), 2 * a))
    return scales


@register_tactic(condition=is_algebraic, min_depth=MIN_DEPTH)
def prove_by_completing_square(ctx: Context, goal: Goal, depth: int) -> bool:
    """a*y^2 + b*y + c with a > 0 and 4ac >= b^2. From depth 1, also where only a case is so."""
    quadratics = list(_iter_quadratics(ctx, goal.poly))
    for x, k, a, b, c in quadratics:
        discriminant = 4 * a * c - b * b
        if ctx.holds_on_samples(a) and ctx.holds_on_samples(discriminant):
            root = 2 * a * make_power(x, k) + b
            if _complete_square(ctx, goal, a, discriminant, root, depth):
                return True
    for x, k, a, b, _ in quadratics[:2] if depth and ctx.split_depth < 3 else ():
        slopes = [2 * a * bound + b for _, bound in find_tight_bounds(ctx, x) if k == 1]
        slopes += [b] * ctx.is_entailed(make_power(x, k))
        split = next((split for split in (a, *slopes) if not ctx.points.get_direction(split)), None)
        if split and ctx.prove_by_split(
            split,
            POSITIVE if split == a else NONNEGATIVE,
            goal,
            lambda case: case.prove(*goal, depth),
        ):
            return True
    return False


def _iter_quadratics(ctx: Context, p: Poly) -> Iterator[tuple[Atom, Rational, Poly, Poly, Poly]]:
    for x in get_top_atoms(p):
        parts = get_coefficients(p, x)
        if len(parts.keys() - {0}) == 2 and 2 * (k := min(parts.keys() - {0})) in parts:
            a, b, c = parts[2 * k], parts[k], parts.get(0, Poly())
            if len(a) * len(c) + len(b) ** 2 <= config.DISCRIMINANT_MAX_PRODUCTS:
                yield x, k, a, b, c


def _complete_square(
    ctx: Context, goal: Goal, a: Poly, discriminant: Poly, root: Poly, depth: int
) -> bool:
    def prove_case(case: Context) -> bool:
        if not case.prove(a, True, depth):
            return case.prove(*goal, depth)
        scale = invert(4 * a)
        return case.reduce_to_rows(goal, [[discriminant, scale], [root, root, scale]], depth)

    if not ctx.prove(discriminant, False, depth):
        return False
    return (
        prove_case(ctx)
        if ctx.holds_on_samples(a, True)
        else ctx.prove_by_split(a, POSITIVE, goal, prove_case)
    )


@register_tactic(condition=is_algebraic, min_depth=MIN_DEPTH)
def prove_by_squaring(ctx: Context, goal: Goal, depth: int) -> bool:
    """U >= V from U >= 0 and U^2 >= V^2, where squaring leaves fewer square roots."""
    p = goal.poly
    roots = _get_square_roots(p)
    sides = [
        Poly({m: c for m, c in p.items() if dict(m).get(x, 0).denominator == 2}) for x in roots
    ]
    sides += [Poly({m: c for m, c in p.items() if c > 0})] * (len(roots) > 1)
    for larger in sides if len(p) <= 14 else ():
        smaller = larger - p
        if ctx.points.get_direction(larger) < 0:
            larger, smaller = -smaller, -larger
        ctx.search.budget.spend(len(p) ** 2)
        squares = larger * larger - smaller * smaller
        if not (larger and smaller) or _count_root_terms(squares) >= _count_root_terms(p):
            continue
        if not (ctx.points.get_direction(larger) and ctx.points.get_direction(smaller)):
            mixed = smaller if ctx.points.get_direction(larger) else larger
            core = Poly({tuple(f for f in m if f[1].denominator == 1): c for m, c in mixed.items()})
            if len(roots) == 1 and ctx.prove_by_split(
                core, NONNEGATIVE, goal, lambda case: case.prove(*goal, depth)
            ):
                return True
        elif (
            ctx.holds_on_samples(squares, goal.strict)
            and ctx.prove(squares, goal.strict, depth)
            and ctx.prove(larger, False, depth)
        ):
            return ctx.add_proved_goal(goal, [["sum", [-p, -p], [2 * ONE, -p, larger], [squares]]])
    return False


def _get_square_roots(p: Poly) -> list[Atom]:
    return sorted(
        {x for m in p for x, k in m if k.denominator == 2 and (x.base or x.kind != "exp")}
    )


def _count_root_terms(p: Poly) -> tuple[int, int]:
    """How many different roots p has, and how many products of them."""
    roots = _get_square_roots(p)
    kinds = {tuple(x for x, k in m if x in roots and k.denominator == 2) for m in p}
    return len(roots), len(kinds - {()})
