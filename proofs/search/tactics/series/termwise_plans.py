"""Proposes termwise inequalities that give a goal about sums or integrals over one range.

The goal is split as `sum of weight*binder + binder of extra`, whose term is >= 0 at each index,
plus a remainder. The weights are the goal's partial derivatives, so that for a goal that is not
linear in its sums the termwise inequality is a tangent line, as in Jensen's or Cauchy's proof.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from proofs.checker.errors import CertificateError
from proofs.checker.normal_form import (
    differentiate,
    invert,
    is_zero,
    make_variable,
    substitute_atom,
)
from proofs.checker.polynomial import ONE, Atom, Poly, get_atoms, sum_polys
from proofs.checker.semantics import bind_term_names
from proofs.language.poly_structure import (
    ELEMENT,
    cancel_common_factors,
    get_atoms_of_kind,
    has_sequence,
    split_linear,
)
from proofs.search import config
from proofs.search.binders.conditions import evaluate_term
from proofs.search.binders.ranges import enter_binder
from proofs.search.binders.sequence_values import (
    make_binder,
    make_sequence,
)
from proofs.search.context import Context
from proofs.search.sampling.binders import evaluate_body
from proofs.search.sampling.points import Array
from proofs.search.tactics.series.steps import (
    get_related_binders,
    iter_element_bounds,
    iter_term_branches,
)

ADDITIVE_KINDS = ("Sum", "SumInf", "Integral")


class Plan(NamedTuple):
    """The goal is the sum of weight*binder, plus `constant` for each index, plus `remainder`."""

    weights: dict[Atom, Poly]
    constant: Poly
    remainder: Poly


def get_range_key(x: Atom) -> tuple[str, Poly, Poly]:
    return x.kind, x.args[0], x.args[1]


def find_plans(ctx: Context, p: Poly, group: tuple[Atom, ...], count: int) -> list[Plan]:
    planner = _Planner(ctx, p, group)
    plans = (
        plan
        for plan in planner.iter_plans()
        if planner.holds_on_samples(plan) and plan.remainder != p
    )
    return list(islice(plans, count))


class _Planner:
    def __init__(self, ctx: Context, p: Poly, group: tuple[Atom, ...]):
        self.ctx, self.p, self.group = ctx, p, group
        self.kind, self.low, self.high = get_range_key(group[0])
        self.length = self.high - self.low + (self.kind == "Sum") * 1
        self.inside, self.t = enter_binder(ctx, group[0])
        related = get_related_binders(ctx, p, self.kind)
        self.related = [x for x in related if get_range_key(x) == get_range_key(group[0])]
        self.sampled_terms: dict[Atom, Array] = {}

    def holds_on_samples(self, plan: Plan) -> bool:
        self.ctx.search.budget.spend(10 + 5 * len(plan.weights))
        points = self.inside.points
        parts = [points.evaluate_with_scale(plan.constant)]
        for x, weight in plan.weights.items():
            value, scale = points.evaluate_with_scale(weight)
            parts.append((value * self._sample_term(x), scale * abs(self._sample_term(x))))
        total, scale = np.sum(parts, axis=0)
        is_violated = total < -config.TERMWISE_TOLERANCE * scale
        return not is_violated.any() and self.ctx.holds_on_samples(plan.remainder)

    def _sample_term(self, x: Atom) -> Array:
        if x not in self.sampled_terms:
            self.ctx.search.budget.spend(15)
            points = self.inside.points
            parameters = [points(p) for p in x.args[2:]]
            self.sampled_terms[x] = evaluate_body(
                x.label,
                points(self.t.poly),
                parameters,
                points.tables,
                config.SAMPLED_TIE_TOLERANCE,
            )
        return self.sampled_terms[x]

    def iter_plans(self) -> Iterator[Plan]:
        """All the sums with a share of the rest; fewer of them; and then bounds on elements."""
        sizes = range(len(self.group), 0, -1)
        is_small = len(self.group) <= config.TERMWISE_MAX_LINEARIZED_SUMS
        subsets = [
            s for size in sizes if is_small or size == 1 for s in combinations(self.group, size)
        ]
        linearized = []
        for subset in dict.fromkeys([self.group, *subsets]):
            with suppress(CertificateError):
                weights = {x: _differentiate(self.p, x) for x in subset}
                rest = self.p - sum_polys(x.poly * weight for x, weight in weights.items())
                linearized.append((weights, Poly() if is_zero(rest) else rest))
                yield from self._iter_shares(*linearized[-1])
        for weights, rest in linearized:
            if not any(get_atoms(q) & weights.keys() for q in (rest, *weights.values())):
                yield from self._iter_element_bounds(weights, rest)

    def _divide(self, numerator: Poly, denominator: Poly) -> Poly | None:
        """The sign of `denominator` is proved only if the plan is executed."""
        if not denominator or not (side := self.ctx.points.get_direction(denominator)):
            return None
        return cancel_common_factors(numerator * invert(denominator * side) * side)

    def _iter_shares(self, weights: dict[Atom, Poly], rest: Poly) -> Iterator[Plan]:
        """`rest` stays apart, or is shared among the terms: equally, or as another sum's are."""
        if not get_atoms(rest) & weights.keys():
            yield Plan(weights, Poly(), rest)
        if rest and self.kind != "SumInf" and (share := self._divide(rest, self.length)):
            yield Plan(weights, share, Poly())
        if len(weights) == len(self.group) and self.kind == "Sum":
            with suppress(CertificateError):
                yield from self._iter_tangents(weights, rest)
        for x in self.related:
            for fact in list(self.ctx.facts):
                if split_linear(fact, x):
                    yield from self._iter_fact_multiples(weights, rest, fact)
            if x in self.group and x not in weights and (share := self._divide(rest, x.poly)):
                yield Plan({**weights, x: share}, Poly(), Poly())

    def _iter_tangents(self, weights: dict[Atom, Poly], rest: Poly) -> Iterator[Plan]:
        """Lagrange multipliers for the facts that bound a sum, where all its terms are equal."""
        limits = {}
        for x in sorted(self.related, key=len):
            for fact in self.ctx.facts:
                form = split_linear(fact, x)
                if form and form[0].number and not has_sequence(form[1]) and form[1]:
                    limits[x] = self._divide(-form[1], form[0]) or Poly()
        terms = {x: self._evaluate_term(x) for x in (*weights, *limits)} if limits else {}
        if not limits or None in terms.values():
            return
        point: dict[Atom, Poly] = {}
        solved = []

        def evaluate_at_point(p: Poly) -> Poly:
            return reduce(lambda q, item: substitute_atom(q, *item), point.items(), p)

        for x, limit in limits.items():
            term = evaluate_at_point(terms[x] or Poly())
            for y in get_atoms_of_kind(term, (ELEMENT,))[:1]:
                if (form := split_linear(term, y)) and (mean := self._divide(limit, self.length)):
                    point[y] = self._divide(mean - form[1], form[0]) or Poly()
                    solved.append((x, y))
        weights, remainder = dict(weights), Poly()
        for x, y in reversed(solved):
            total = sum_polys(weight * (terms[z] or Poly()) for z, weight in weights.items())
            slopes = (evaluate_at_point(_differentiate(q or Poly(), y)) for q in (total, terms[x]))
            multiplier = self._divide(*slopes) or Poly()
            if self.t in get_atoms(multiplier):
                return
            weights[x] = weights.get(x, Poly()) - multiplier
            rest, remainder = (
                rest + multiplier * limits[x],
                remainder + multiplier * (x.poly - limits[x]),
            )
        if remainder:
            weights = {x: weight for x, weight in weights.items() if weight}
            yield Plan(weights, self._divide(rest, self.length) or Poly(), remainder)

    def _evaluate_term(self, x: Atom) -> Poly | None:
        return evaluate_term(self.inside, x.label, bind_term_names(x, self.t.poly))

    def _iter_fact_multiples(
        self, weights: dict[Atom, Poly], rest: Poly, fact: Poly
    ) -> Iterator[Plan]:
        """The remainder is the multiple of a fact about sums of this range that cancels `rest`."""
        known = {x: form[0] for x in self.related if (form := split_linear(fact, x))}
        offset = fact - sum_polys(x.poly * a for x, a in known.items())
        scales = [self._divide(rest, offset)] if offset and rest else []
        scales += [self._divide(weights[x], a) for x, a in known.items() if x in weights]
        scales += [ONE, *(w * side for w in weights.values() for side in (1, -1))]
        for scale in dict.fromkeys(filter(None, scales)):
            if not self.ctx.holds_on_samples(scale):
                continue
            combined = {
                x: weights.get(x, Poly()) - scale * known.get(x, Poly()) for x in weights | known
            }
            combined = {x: weight for x, weight in combined.items() if not is_zero(weight)}
            left = cancel_common_factors(rest - scale * offset)
            if combined and not left:
                yield Plan(combined, Poly(), scale * fact)
            elif combined and self.kind != "SumInf" and (share := self._divide(left, self.length)):
                yield Plan(combined, share, scale * fact)

    def _iter_element_bounds(self, weights: dict[Atom, Poly], rest: Poly) -> Iterator[Plan]:
        """The term is at least itself with some elements replaced by their known bounds."""
        inside, t = self.inside, self.t
        terms = list(map(self._evaluate_term, weights))
        if None not in terms:
            term = sum_polys(
                a * (x or Poly()) for a, x in zip(weights.values(), terms, strict=True)
            )
            options = iter_element_bounds(inside, term, t)
            bounds = (bound for bound in options if inside.holds_on_samples(term - bound))
        else:  # a minimum is at most each of its arguments
            x, weight = next(iter(weights.items()))
            branches = islice(iter_term_branches(inside, x, t), 4 * (len(weights) == 1))
            bounds = (weight * branch for branch in branches)
        for bound in bounds:
            if t not in get_atoms(bound):
                if self.kind != "SumInf":
                    yield Plan(weights, -bound, rest + bound * self.length)
                continue
            sequence = make_sequence(bound, t)
            total = make_binder(self.ctx, self.kind, self.low, self.high, sequence)
            if total and total not in weights:
                yield Plan({**weights, total: -ONE}, Poly(), rest + total.poly)


def hide_outer_binders(p: Poly, x: Atom) -> tuple[Poly, dict[Atom, Poly]]:
    """p with a placeholder for each binder that has x as a parameter, and their values."""
    hidden = {}
    for i, y in enumerate(reversed(get_atoms_of_kind(p, ADDITIVE_KINDS))):
        if x != y and x in y.inside:
            hidden[placeholder := make_variable(f"#binder{i}")] = y.poly
            p = substitute_atom(p, y, placeholder.poly)
    return p, hidden


def _differentiate(p: Poly, x: Atom) -> Poly:
    """The derivative of p by the atom x, as if x were a variable that no binder depends on."""
    (p, hidden), placeholder = hide_outer_binders(p, x), make_variable("#variable")
    slope = differentiate(substitute_atom(p, x, placeholder.poly), placeholder)
    for y, value in {placeholder: x.poly, **hidden}.items():
        slope = substitute_atom(slope, y, value)
    return cancel_common_factors(slope)
