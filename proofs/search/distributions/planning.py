"""Evaluates lemmas and terms before anything is proved, with the signs that the samples show."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import product
from typing import override

from proofs.checker.errors import require
from proofs.checker.normal_form import get_domain_conditions
from proofs.checker.polynomial import (
    Atom,
    Poly,
    get_atoms,
    multiply_monomials,
    multiply_polys,
    sum_polys,
)
from proofs.checker.semantics import SymbolicEvaluator
from proofs.checker.signs import ANY, POSITIVE, SignTable
from proofs.checker.syntax import BINDERS, Expr, Node
from proofs.language.poly_structure import factorize, get_variables
from proofs.search.binders.conditions import is_indicator, is_sign_determined
from proofs.search.context import Context

type Condition = tuple[Poly, int]  # the polynomial has one of these signs
_QUOTIENT = Node("/", ("a", "b"))


class Planner(SignTable):
    """Answers each sign question as most sample points do, and lists the answers as conditions."""

    def __init__(self, ctx: Context, conditions: tuple[Condition, ...] = ()):
        super().__init__()
        self.ctx, self.conditions = ctx, dict.fromkeys(conditions)

    @override
    def is_defined(self, series: Atom) -> bool:
        return True

    @override
    def get_signs(self, p: Poly) -> int:
        return self.ctx.table.get_signs(p)

    @override
    def decide_sign(self, p: Poly, signs: int, comparison: bool = False) -> bool:
        if is_sign_determined(self.ctx, p, signs):
            return self.ctx.table.has_signs(p, signs)
        if is_indicator(p):
            return True
        require(
            all(x.args or x in self.ctx.variables for x in get_variables(p)),
            "the sign depends on an index that the samples lack",
        )
        self.ctx.search.budget.spend(2 + len(p))
        yes, no = (self.ctx.points.get_sign_mask(p, x).sum() for x in (signs, ANY ^ signs))
        answer = bool(yes >= no)
        self.require(p, signs if answer else ANY ^ signs)
        return answer

    def require(self, p: Poly, signs: int) -> None:
        if not self.ctx.table.has_signs(p, signs):
            self.conditions[p, signs] = None

    def require_defined(self, p: Poly) -> None:
        for part in get_domain_conditions(p):
            self.require(part, POSITIVE)

    def get_conditions(self, without: Atom | None = None) -> tuple[Condition, ...]:
        return tuple(x for x in self.conditions if without not in get_atoms(x[0]))

    def evaluate(self, term: Expr, names: Mapping[str, Poly]) -> Poly:
        """Raises `CertificateError` if the term is undefined."""
        self.ctx.search.budget.spend(4)
        return SymbolicEvaluator(self, names).evaluate_term(term)

    def divide(self, numerator: Poly, denominator: Poly) -> Poly:
        """Common factors cancel, so they may be 0. Raises `CertificateError` for a divisor of 0."""
        if not numerator:
            return numerator
        if denominator.number is not None:
            return self.evaluate(_QUOTIENT, {"a": numerator, "b": denominator})
        (unit, factors), (divisor_unit, divisors) = factorize(numerator), factorize(denominator)
        remaining = [factor for factor, count in factors for _ in range(count)]
        ((monomial, c),) = divisor_unit.items()  # each of its factors is a power of a positive base
        inverse = tuple((x, -k) for x, k in monomial)
        unit = sum_polys(
            multiply_monomials(m, inverse) * (Fraction(u) / c) for m, u in unit.items()
        )
        for divisor in (factor for factor, count in divisors for _ in range(count)):
            if divisor in remaining:
                remaining.remove(divisor)
            else:
                unit = self.evaluate(_QUOTIENT, {"a": unit, "b": divisor})
        return multiply_polys([unit, *remaining])


def iter_branches(term: Expr) -> Iterator[Expr]:
    """The terms without `if`, `abs`, `min` and `max`, of which `term` equals one at each point."""
    match term:
        case Node("if", (_, *branches)) | Node("min" | "max", (*branches,)):
            for branch in branches:
                yield from iter_branches(branch)
        case Node("abs", (argument,)):
            for branch in iter_branches(argument):
                yield from (branch, Node("neg", (branch,)))
        case Node(op, args) if op not in BINDERS:
            yield from (Node(op, choice) for choice in product(*map(iter_branches, args)))
        case _:
            yield term
