"""Bounds a sum by G(end) - G(start), where each term is at least G(k) - G(k - 1).

G may be 0, a closed form, an integral, a geometric tail, or another sum of the goal.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from proofs.checker.errors import CertificateError
from proofs.checker.normal_form import (
    PI,
    apply_function,
    differentiate,
    get_domain_conditions,
    invert,
    substitute_atom,
)
from proofs.checker.polynomial import ONE, Atom, Poly, get_atoms, sum_polys, to_poly
from proofs.checker.semantics import INDEX, RECIPROCAL_INDEX
from proofs.checker.signs import NEGATIVE, NONPOSITIVE, POSITIVE
from proofs.checker.syntax import Node
from proofs.language.poly_structure import (
    ROUNDED,
    SERIES,
    get_atoms_of_kind,
    get_coefficients,
    get_complexity,
    get_top_atoms,
    has_series_term,
    split_linear,
)
from proofs.search import config
from proofs.search.binders.quantifiers import is_recurrence
from proofs.search.binders.ranges import make_fresh_variable
from proofs.search.context import Context, Goal
from proofs.search.registry import Stage, register_tactic
from proofs.search.rewriting import evaluate_series_term, simplify_poly
from proofs.search.sampling.rationals import find_simple_bound, find_simplest_between, get_minimum
from proofs.search.tactics.analysis.estimates import register_prover
from proofs.search.tactics.analysis.mono_rule import prove_increase
from proofs.search.tactics.series.antiderivatives import find_antiderivative, find_antidifference
from proofs.search.tactics.series.induct_rule import (
    apply_induction,
    find_start_delay,
    get_range_cases,
    prove_above_threshold,
)
from proofs.search.tactics.series.steps import get_open_binders

_HALF = Fraction(1, 2)
_INVERSE_POWER = Node("/", ("$0", Node("^", (INDEX, "$1"))))


class Plan(NamedTuple):
    """The goal is `rest` plus f(end), and f increases from f(start) = 0."""

    weight: int
    rest: Poly
    f: Poly
    start: Poly
    end: Poly


@register_tactic(atoms=("Sum",), condition=has_series_term, stage=Stage.UNFACTORED, min_depth=0)
def prove_by_telescoping(ctx: Context, goal: Goal, depth: int) -> bool:
    t = make_fresh_variable(ctx, is_integer=True)
    if ctx.induction_depth > 2 or len(goal.poly) > config.TELESCOPING_MAX_TERMS:
        return False
    plans = ctx.get_plan(_rank_plans, goal, t)
    return any(
        _execute_plan(ctx, goal, plan, t, depth)
        for plan in plans[: config.TELESCOPING_MAX_PLANS + depth]
    )


@register_tactic(
    atoms=("Sum",),
    condition=lambda p: any(map(_has_shifted_elements, get_top_atoms(p))),
    stage=Stage.UNFACTORED,
    min_depth=0,
)
def prove_sequence_by_telescoping(ctx: Context, goal: Goal, depth: int) -> bool:
    return bool(get_open_binders(ctx, goal.poly, "Sum")) and prove_by_telescoping(ctx, goal, depth)


def _has_shifted_elements(x: Atom) -> bool:
    return x.kind == "Sum" and is_recurrence(x)


def _rank_plans(ctx: Context, goal: Goal, t: Atom) -> list[Plan]:
    plans: list[Plan] = []
    for group in _group_sums(goal.poly):
        with suppress(CertificateError):
            plans += _Planner(ctx, goal, group, t).iter_plans()
        if any(not get_atoms_of_kind(plan.rest, SERIES) for plan in plans):
            break
    return sorted(plans, key=lambda plan: plan.weight)


def _execute_plan(ctx: Context, goal: Goal, plan: Plan, t: Atom, depth: int) -> bool:
    _, rest, f, start, end = plan

    def prove_case(case: Context) -> bool:
        strict = goal.strict and case.holds_on_samples(rest, True)
        return (
            case.prove_defined(rest)
            and (case.prove(rest, strict, depth) or case.prove(rest, False, depth))
            and apply_induction(case, Goal(f), t, start, end, depth)
            and case.reduce_to_rows(goal, [[rest], [substitute_atom(f, t, end)]], 0)
        )

    return prove_above_threshold(ctx, end - start, goal, depth, prove_case)


def _group_sums(p: Poly) -> list[dict[Atom, Poly]]:
    """Sums with their coefficients: those over one range together, and then each alone."""
    sums = {
        x: form[0] for x in get_top_atoms(p) if x.kind == "Sum" and (form := split_linear(p, x))
    }
    groups = []
    for limits in dict.fromkeys(x.args[:2] for x in sums):
        group = {x: a for x, a in sums.items() if x.args[:2] == limits}
        if len(group) > 1 and not any(get_atoms(a) & group.keys() for a in group.values()):
            groups.append(group)
    return groups + [{x: sums[x]} for x in sorted(sums, key=len, reverse=True)[:4]]


class _Planner:
    def __init__(self, ctx: Context, goal: Goal, group: dict[Atom, Poly], t: Atom):
        self.ctx, self.goal, self.group, self.t = ctx, goal, group, t
        low, self.end = next(iter(group)).args[:2]
        self.start = low - 1
        self.partial = sum_polys(
            a * apply_function("Sum", (low, t.poly, *x.args[2:]), x.label) for x, a in group.items()
        )
        self.inside, self.before_last = get_range_cases(
            ctx, t, low, self.end
        )  # here t is the index

    def iter_plans(self) -> Iterator[Plan]:
        inside, t = self.inside, self.t
        terms = [(a, evaluate_series_term(inside, x, t.poly)) for x, a in self.group.items()]
        if not inside.points.count:
            return
        if any(value is None for _, value in terms):
            yield from self._iter_bound_plans(
                self.partial - self._shift_back(self.partial), Poly(), 0
            )
            return
        term = simplify_poly(inside, sum_polys(a * value for a, value in terms if value))[0]
        closed = find_antidifference(self.before_last, term, t)
        exact = [] if closed is None else list(self._iter_bound_plans(term, closed, 0))
        # A harmonic number is its own closed form, which is no progress.
        if exact and not any(get_atoms(plan.rest) & self.group.keys() for plan in exact):
            yield from exact
            return
        found, tried = 0, set[Poly]()
        for rank, bound in enumerate(
            bound for bound in self._iter_bounds(term) if bound not in tried
        ):
            tried.add(bound)
            with suppress(CertificateError):
                for plan in self._iter_bound_plans(term, bound, 10 + 3 * rank):
                    found += 1
                    yield plan
            if found > config.TELESCOPING_MAX_PLANS or (found and not bound):
                return

    def _shift_back(self, p: Poly) -> Poly:
        return substitute_atom(p, self.t, self.t.poly - 1)

    def _evaluate_at(self, p: Poly, index: Poly) -> Poly | None:
        """p at the index, if it looks defined there."""
        with suppress(CertificateError):
            parts = (substitute_atom(part, self.t, index) for part in get_domain_conditions(p))
            if all(
                self.ctx.holds_on_samples(part, True)
                for part in parts
                if self.t not in get_atoms(part)
            ):
                return substitute_atom(p, self.t, index)
        return None

    def _iter_bound_plans(self, term: Poly, bound: Poly, weight: int) -> Iterator[Plan]:
        """The earliest start from which the bound holds and is close enough."""
        ctx, t, points = self.ctx, self.t, self.ctx.points
        ctx.search.budget.spend(30 + 5 * len(bound))
        increment = term - bound + self._shift_back(bound)
        first = find_start_delay(self.inside.points, increment, t.poly - self.start - 1)
        if first is None or not self._is_defined_at_end(bound):
            return
        starts = [(0, end) for end in self._iter_prefix_ends()]
        starts += [
            (delay, self.start + delay) for delay in config.TELESCOPING_DELAYS if delay >= first
        ]
        for delay, start in starts:
            if self._evaluate_at(bound, start) is None or (
                start == self.start and _has_factorial(bound)
            ):
                continue
            ctx.search.budget.spend(30 + 5 * len(bound))
            excess = self.partial - bound
            f = excess - substitute_atom(excess, t, start)
            rest = self.goal.poly - substitute_atom(f, t, self.end)
            reached = points(self.end - start) >= 0
            if not reached.any():
                return
            violated = points.get_sign_mask(rest, NEGATIVE) | (
                points.get_zero_mask(rest) & self.goal.strict
            )
            if not (violated & reached).any() and rest != self.goal.poly:
                extra = 30 * sum(x.args[1] != start for x in get_atoms_of_kind(rest, SERIES))
                yield Plan(
                    weight + get_complexity(bound) + 6 * delay + extra, rest, f, start, self.end
                )
                return
            if delay and not self.inside.points.get_sign_mask(increment, POSITIVE).any():
                return

    def _iter_prefix_ends(self) -> Iterator[Poly]:
        """Where shorter sums of the same terms end. The difference is a sum from there."""
        for x in self.group:
            for y in get_top_atoms(self.goal.poly):
                if (
                    x != y
                    and y.args
                    and (y.label, y.args[0], y.args[2:]) == (x.label, x.args[0], x.args[2:])
                    and self.ctx.holds_on_samples(self.end - y.args[1])
                ):
                    yield y.args[1]

    def _is_defined_at_end(self, bound: Poly) -> bool:
        """Defined at the end wherever the range is not empty."""
        parts = (substitute_atom(part, self.t, self.end) for part in get_domain_conditions(bound))
        return not any(self.inside.points.get_sampled_signs(part) & NONPOSITIVE for part in parts)

    def _iter_bounds(self, term: Poly) -> Iterator[Poly]:
        t = self.t
        yield Poly()
        yield from self._iter_sum_bounds()
        if PI in get_atoms(self.goal.poly) and (scale := get_coefficients(term, t).get(-2)):
            rest = find_antidifference(self.before_last, term - scale * invert(t.poly**2), t)
            yield scale * _get_inverse_squares(t) + (rest or Poly())
        for index in (self.start + 1, self.end):
            if (value := self._evaluate_at(term, index)) is not None:
                yield value * t.poly
        yield from self._iter_geometric_bounds(term)
        yield from self._iter_integral_bounds(term)
        yield from self._iter_power_bounds(term)

    def _iter_integral_bounds(self, term: Poly) -> Iterator[Poly]:
        """By rectangles, trapezoids and midpoints, and then with Euler-Maclaurin corrections."""
        t = self.t
        if any(t in x.inside for x in get_atoms_of_kind(term, (*SERIES, *ROUNDED))):
            return
        if (area := find_antiderivative(self.inside, term, t)) is None:
            return
        for shift in (0, 1):
            _register_integral_gap(self.inside, term, area, t, shift)
            yield substitute_atom(area, t, t.poly + shift)
        yield area + term * _HALF
        yield substitute_atom(area, t, t.poly + _HALF)
        slope = differentiate(term, t)
        yield (corrected := area + term * _HALF + slope * Fraction(1, 12))
        if len(term) == 1:
            yield corrected - differentiate(differentiate(slope, t), t) * Fraction(1, 720)

    def _iter_sum_bounds(self) -> Iterator[Poly]:
        """Another sum of the goal, with its index shifted or reversed."""
        t, p = self.t.poly, self.goal.poly
        for x in get_top_atoms(p):
            if x.kind == "Sum" and x not in self.group and (form := split_linear(p, x)):
                low, high, *parameters = x.args
                ends = [(-1, t + high - self.end), (-1, t), (-1, t + low - 1 - self.start)]
                for side, limit in [*ends, (1, high + self.start - t), (1, low - 1 + self.end - t)]:
                    yield form[0] * side * apply_function("Sum", (low, limit, *parameters), x.label)

    def _iter_geometric_bounds(self, term: Poly) -> Iterator[Poly]:
        """The sum of a geometric series with the same last term."""
        inside, t = self.inside, self.t
        if not any(t in x.inside and not x.base for x in get_atoms_of_kind(term, ("exp",))):
            return
        if len(term) > 4 or not (side := inside.determine_sign(term)):
            return
        earlier = self._shift_back(term)
        before_last = self.before_last
        growth = substitute_atom(term, t, t.poly + 1) * invert(term * side) * side
        growth = (
            simplify_poly(before_last, growth)[0] if before_last.prove_defined(growth) else growth
        )
        ratios = [self._evaluate_at(growth, self.start + i) for i in (1, 2, 3, 5)]
        ratios += [self._evaluate_at(growth, self.end - i) for i in (0, 1)]
        values = inside.points(term) / inside.points(earlier)
        ratios += [to_poly(limit) for end in (1, -1) if (limit := find_simple_bound(values, end))]
        ratios += [to_poly(_HALF), to_poly(2)]
        for r in ratios:
            if r and self.ctx.prove_defined(r) and self.ctx.determine_sign(r - 1):
                yield term * (self.ctx.divide(r, r - 1) or Poly())

    def _iter_power_bounds(self, term: Poly) -> Iterator[Poly]:
        """The sum of a multiple of a power of the index that is below the term."""
        points, t = self.inside.points, self.t
        if not self.inside.is_entailed(t.poly, True):
            return
        sums = {
            0: t.poly,
            -1: apply_function("Sum", (ONE, t.poly, ONE), RECIPROCAL_INDEX),
            -2: _get_inverse_squares(t),
        }
        for exponent, bound in sums.items():
            lowest = get_minimum(points(term) / points(t.poly) ** exponent)
            if np.isfinite(lowest) and 1e-3 < abs(lowest) < 100 and not _is_power(term, t):
                for margin in (0.25, 0.03):
                    yield bound * find_simplest_between(
                        lowest - margin * abs(lowest), lowest + 1e-12
                    )


def _register_integral_gap(ctx: Context, term: Poly, area: Poly, t: Atom, shift: int) -> None:
    """The term at t + 1 is at least its integral over the next or the last unit interval."""
    left, height = t.poly + shift, substitute_atom(term, t, t.poly + 1)

    def prover(case: Context, goal: Goal) -> bool:
        s = make_fresh_variable(case)

        def compare_terms(path: Context) -> bool:
            u = make_fresh_variable(path)
            return prove_increase(
                path, substitute_atom(term, t, u.poly), u, s.poly, t.poly + 1, False, 1
            )

        excess = s.poly * height - substitute_atom(area, t, s.poly)
        return prove_increase(case, excess, s, left, left + 1, False, 0, None, compare_terms)

    register_prover(
        ctx, height - substitute_atom(area, t, left + 1) + substitute_atom(area, t, left), prover
    )


def _get_inverse_squares(t: Atom) -> Poly:
    return apply_function("Sum", (ONE, t.poly, ONE, to_poly(2)), _INVERSE_POWER)


def _is_power(term: Poly, t: Atom) -> bool:
    return len(term) == 1 and all(x == t or t not in x.inside for x in get_top_atoms(term))


def _has_factorial(p: Poly) -> bool:
    return any(get_atoms_of_kind(x.poly, SERIES) for x in get_top_atoms(p) if x.kind == "exp")
