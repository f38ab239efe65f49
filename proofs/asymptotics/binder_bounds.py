"""Proposes bounds on a sum, a product, an integral or a maximum. The ordinary prover decides."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np

from proofs.checker.errors import CertificateError
from proofs.checker.normal_form import exp, get_domain_conditions, log, substitute_atom
from proofs.checker.polynomial import ONE, Atom, Poly, get_atoms, sum_polys
from proofs.checker.semantics import RECIPROCAL_INDEX, bind_term_names, get_index_range
from proofs.language.expectations import Expectation, get_expectations, match_expectation
from proofs.language.poly_structure import factorize
from proofs.search.binders.conditions import evaluate_term
from proofs.search.binders.ranges import enter_binder
from proofs.search.context import Context
from proofs.search.distributions.events import iter_exact_estimates, match_tail
from proofs.search.distributions.tails import iter_tail_estimates
from proofs.search.distributions.terms import iter_moment_estimates
from proofs.search.rewriting import simplify_poly
from proofs.search.tactics.series.antiderivatives import find_antiderivative, find_antidifference

_FACTORS = (1, 4, Fraction(1, 4))
_MAX_SHIFT = 6


def iter_bound_proposals(context: Context, x: Atom, is_refined: bool) -> Iterator[Poly]:
    """Yield terms close to `x`, the closest first. Each may be a lower or an upper bound."""
    with suppress(CertificateError):  # a term that has no derivative, or is past a limit
        if target := match_expectation(x):
            yield from _iter_expectation_estimates(context, target)
        else:
            yield from _iter_binder_estimates(context, x, is_refined)


def _iter_expectation_estimates(context: Context, target: Expectation) -> Iterator[Poly]:
    """Yield closed forms, and then the library's tail bounds from the least to the greatest."""
    closed_forms = (iter_exact_estimates if target.event else iter_moment_estimates)(
        context, target
    )
    yield from (x.value for x in closed_forms if not get_expectations(x.value))
    if tail := match_tail(context, target):
        values = (x.value for x in iter_tail_estimates(context, target, tail, Poly()))
        bounds = [value for value in values if not get_expectations(value)]
        yield from sorted(bounds, key=lambda p: float(np.nanmean(np.log(context.points(p)))))
    yield from (Poly(), ONE) if target.event else ()


def _iter_binder_estimates(context: Context, x: Atom, is_refined: bool) -> Iterator[Poly]:
    binder = _Binder(context, x)
    term = evaluate_term(binder.inside, x.label, bind_term_names(x, binder.index.poly))
    if term is None:
        return
    term = simplify_poly(binder.inside.ensure_initialized(), term)[0]
    match x.kind:
        case "Maximum":
            yield from binder.list_end_values(term)
        case "Prod":
            if binder.inside.prove(term, True, 1):
                logarithm = binder.split_log(term)
                yield from map(exp, binder.iter_differences(binder.telescope(logarithm), 1))
                yield from map(exp, binder.iter_sum_estimates(logarithm, is_refined))
                for estimate in (term - 1, 1 - exp(-logarithm)):  # both bound the logarithm
                    yield from map(exp, binder.iter_sum_estimates(estimate, is_refined))
        case "Sum" | "SumInf":
            yield from binder.iter_sum_estimates(term, is_refined)
            yield from binder.list_multiples(term)
        case _:
            yield from binder.iter_differences(binder.integrate(term), 0)
            yield from binder.list_multiples(term)


class _Binder:
    def __init__(self, context: Context, atom: Atom):
        self.context, self.atom = context, atom
        self.inside, self.index = enter_binder(context, atom)
        self.low, self.high = get_index_range(atom)

    def _evaluate_at(self, function: Poly, point: Poly) -> Poly | None:
        """Return None where `function` is undefined."""
        try:
            value = substitute_atom(function, self.index, point)
        except CertificateError:
            return None
        for x in sorted(get_atoms(value)):
            if x.kind == "Sum" and x.label == RECIPROCAL_INDEX and not x.args[1]:
                value = substitute_atom(value, x, Poly())  # harmonic(0)
        conditions = get_domain_conditions(value)
        is_plausible = all(self.context.holds_on_samples(p, True) for p in conditions)
        return value if is_plausible and self.context.prove_defined(value) else None

    def list_end_values(self, term: Poly) -> list[Poly]:
        values = (self._evaluate_at(term, x) for x in (self.low, self.high) if x is not None)
        return [value for value in values if value is not None]

    def iter_differences(self, function: Poly | None, offset: int) -> Iterator[Poly]:
        """Yield function(high) - function(low - offset), if defined. At infinity it counts as 0."""
        if function is not None:
            first = self._evaluate_at(function, self.low - offset)
            last = Poly() if self.high is None else self._evaluate_at(function, self.high)
            if first is not None and last is not None:
                yield last - first

    def integrate(self, term: Poly) -> Poly | None:
        return find_antiderivative(self.inside, term, self.index)

    def iter_sum_estimates(self, term: Poly, is_refined: bool) -> Iterator[Poly]:
        """Yield the closed form, and then the integral with corrections at its ends."""
        yield from self.iter_differences(find_antidifference(self.inside, term, self.index), 1)
        ends = self.list_end_values(term)
        for area in self.iter_differences(self.integrate(term), 0):
            yield from [area + sum_polys(ends) * Fraction(1, 2)] * is_refined
            yield from (area + value for value in ends)
            yield from (area, area + sum_polys(ends))

    def list_multiples(self, term: Poly) -> list[Poly]:
        """Return multiples of the first and the last term, also times the length of the range."""
        lengths = [ONE]
        if self.high is not None:
            lengths.append(self.high - self.low + int(self.atom.kind == "Sum"))
        ends = self.list_end_values(term)
        multiples = [value * length * c for value in ends for length in lengths for c in _FACTORS]
        return sorted(multiples, key=self._measure_distance)

    def _measure_distance(self, proposal: Poly) -> float:
        points = self.context.points
        distances = np.abs(np.log(points(proposal) / points(self.atom.poly)))
        return float(np.max(distances[np.isfinite(distances)], initial=0))

    def split_log(self, term: Poly) -> Poly:
        """Return log(term), as a sum over its factors if each has a constant sign."""
        unit, factors = factorize(term)
        signs = [self.inside.points.get_direction(factor) for factor, _ in factors]
        if not all(signs):
            return log(term)
        logs = (log(factor * sign) * k for sign, (factor, k) in zip(signs, factors, strict=True))
        return log(unit * self.inside.points.get_direction(unit)) + sum_polys(logs)

    def telescope(self, term: Poly) -> Poly | None:
        """Return G with G(t) - G(t - 1) == term, if its logarithms are shifts of each other."""
        index, total = self.index, Poly()

        def get_offset(p: Poly) -> Fraction:
            arguments = (x.args[0] for x in get_atoms(p) if x.kind == "log" and index in x.inside)
            offsets = (Fraction(q.get((), 0)) / q.get(((index, 1),), 1) for q in arguments)
            return max(offsets, default=Fraction(-_MAX_SHIFT))

        for _ in range(_MAX_SHIFT):
            if index not in get_atoms(term):
                return total + term * index.poly
            parts = [Poly({monomial: c}) for monomial, c in term.items()]
            latest = sum_polys(part for part in parts if get_offset(part) == get_offset(term))
            total += latest
            term += substitute_atom(latest, index, index.poly - 1) - latest
        return None
