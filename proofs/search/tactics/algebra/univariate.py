"""A polynomial in one atom is positive on an interval: Bernstein coefficients, with bisection."""

from fractions import Fraction
from math import comb, floor
from typing import cast

from flint import acb, fmpq_poly

from proofs.checker.normal_form import is_integer
from proofs.checker.polynomial import Poly, to_poly
from proofs.language.poly_structure import (
    get_coefficients,
    get_root_order,
    get_top_atoms,
    has_variables,
    make_power,
    make_rational,
)
from proofs.numeric.numbers import to_fmpq, to_fraction
from proofs.search import config
from proofs.search.bounds import find_bounds
from proofs.search.context import MIN_DEPTH, Context, Goal, Step
from proofs.search.registry import register_tactic
from proofs.search.sampling.balls import get_midpoint
from proofs.search.sampling.rationals import find_simplest_between, get_minimum

Endpoint = Fraction | None  # None is infinite


@register_tactic(condition=lambda p: len(get_top_atoms(p)) == 1, min_depth=MIN_DEPTH)
def prove_by_bernstein(ctx: Context, goal: Goal, depth: int) -> bool:
    """The goal is irreducible by now, so it has no double root and no rational one."""
    present = get_top_atoms(goal.poly)
    if (
        len(present) != 1
        or not has_variables(present[0])
        or not ctx.is_untried(goal, "bernstein", level=depth)
    ):
        return False
    (x,), p = present, goal.poly
    order = get_root_order(p, x)
    base, by_degree = (
        make_power(x, make_rational(1, order)),
        {int(k * order): c[()] for k, c in get_coefficients(p, x).items()},
    )
    if min(by_degree) < 0 or not 1 < max(by_degree) <= config.BERNSTEIN_MAX_DEGREE or x.base:
        return False
    f = fmpq_poly([to_fmpq(by_degree.get(k, 0)) for k in range(max(by_degree) + 1)])
    ctx.search.budget.spend(30 + f.degree() ** 2)
    known = [
        (side, b.number) for side, b in find_bounds(ctx, x) if b.number is not None and order == 1
    ]
    ranges = [
        tuple(
            max((Fraction(b) * side for s, b in known if s == side), default=None)
            for side in (1, -1)
        ),
        _find_root_free_interval(ctx, f, base),
    ]
    for low, minus_high in ranges:
        high = None if minus_high is None else -minus_high
        proof = _Bisection(f, p, base).prove_positive(low, high)
        ends = [base - low] if low is not None else []
        ends += [high - base] if high is not None else []
        if proof and all(ctx.prove(end, False, depth) for end in ends):
            return ctx.add_proved_goal(Goal(p, True), proof)
    return ctx.record_failure(goal, "bernstein", level=depth)


def _find_root_free_interval(ctx: Context, f: fmpq_poly, base: Poly) -> tuple[Endpoint, Endpoint]:
    """Lower bounds on the base and on its negative, between the points and the nearest root."""
    found = cast(list[tuple[acb, int]], f.complex_roots())
    roots = [get_midpoint(root.real) for root, _ in found if root.imag == 0]
    ends: list[Endpoint] = []
    for side in (1, -1):
        lowest = get_minimum(ctx.points(base) * side)
        below = [root * side for root in roots if root * side < lowest]
        if not below or abs(lowest) > 1e300:
            ends.append(None)
        elif max(below) < 0 and ctx.is_entailed(base * side):
            ends.append(Fraction(0))
        elif (gap := Fraction(lowest) - max(below)) < 1e-12 * abs(lowest):
            ends.append(None)  # the points reach the root
        else:
            ends.append(find_simplest_between(max(below) + gap / 50, max(below) + gap / 2))
    return ends[0], ends[1]


def _choose_midpoint(low: Endpoint, high: Endpoint) -> Fraction:
    if low is None:
        return Fraction(0) if high is None else high - abs(high) - 1
    if high is None:
        return low + abs(low) + 1
    return find_simplest_between((5 * low + 3 * high) / 8, (3 * low + 5 * high) / 8)


class _Bisection:
    def __init__(self, f: fmpq_poly, p: Poly, base: Poly):
        self.f, self.p, self.base, self.remaining_bisections = (
            f,
            p,
            base,
            config.BERNSTEIN_MAX_BISECTIONS,
        )

    def prove_positive(self, low: Endpoint, high: Endpoint) -> list[Step] | None:
        """A proof that p <= 0 is impossible for low <= base <= high."""
        self.remaining_bisections -= 1
        if self.remaining_bisections < 0 or any(
            end is not None and self.f(to_fmpq(end)) <= 0 for end in (low, high)
        ):
            return None
        if rows := self._make_rows(low, high):
            return [["sum", [-self.p], *rows]]
        middle = _choose_midpoint(low, high)
        if is_integer(self.base):
            left, right = Fraction(floor(middle)), Fraction(floor(middle) + 1)
            if high is not None and right > high:
                left, right = left - 1, right - 1
        else:
            left = right = middle
        upper = self.prove_positive(right, high)
        lower = upper and self.prove_positive(low, left)
        return [["split", self.base - right, ">=", upper, lower]] if lower else None

    def _make_rows(self, low: Endpoint, high: Endpoint) -> list[list[Poly]] | None:
        """p as a positive number plus products of base - low and high - base."""
        degree = self.f.degree()
        if (start := low if low is not None else high) is None:
            return None
        side = 1 if low is not None else -1
        width = high - low if low is not None and high is not None else None
        shifted = self.f(fmpq_poly([to_fmpq(start), to_fmpq(width or side)])).coeffs()
        values, near = [to_fraction(c) for c in shifted], (self.base - start) * side
        if not width:
            if width is None and min(values) < 0:
                return None
            return [[to_poly(c), *[near] * k] for k, c in enumerate(values) if c]
        weights = [
            sum(c * comb(degree - j, k - j) for j, c in enumerate(values[: k + 1]))
            for k in range(degree + 1)
        ]
        floor_ = min(Fraction(w, comb(degree, k)) for k, w in enumerate(weights))
        if floor_ <= 0:
            return None
        rest = [(w - floor_ * comb(degree, k)) / width**degree for k, w in enumerate(weights)]
        far = width - near
        return [[to_poly(floor_)]] + [
            [to_poly(c), *[near] * k, *[far] * (degree - k)] for k, c in enumerate(rest) if c
        ]
