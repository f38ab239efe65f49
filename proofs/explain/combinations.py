"""The nonnegative combinations that end a proof, rearranged for reading."""

from collections.abc import Sequence
from fractions import Fraction
from math import gcd, lcm, prod
from typing import NamedTuple

from proofs.checker.polynomial import (
    ONE,
    Poly,
    Rational,
    get_content,
    get_primitive_part,
    multiply_monomials,
    multiply_polys,
)
from proofs.checker.signs import NEGATIVE, POSITIVE
from proofs.checker.syntax import Expr
from proofs.explain.facts import Fact, Factor
from proofs.explain.formulas.notation import Notation
from proofs.explain.formulas.simplification import join_summands

Row = Sequence[Factor]


class Combination(NamedTuple):
    """Products of known sign, whose sum is `multiplier` times the goal polynomial."""

    rows: list[list[Poly]]
    uses: list[Fact]
    multiplier: tuple[Poly, ...] = ()

    @property
    def is_linear(self) -> bool:
        """Whether it only adds up multiples of known facts."""
        return not self.multiplier and all(
            sum(p.number is None for p in row) <= 1 for row in self.rows
        )

    @property
    def has_single_brackets(self) -> bool:
        return all(sum(len(p) > 1 for p in row) <= 1 for row in self.rows)

    @property
    def is_restatement(self) -> bool:
        """Whether it only rescales or rewrites one known fact."""
        return len(self.rows) <= 1 and self.has_single_brackets


def make_contradiction(rows: Sequence[Row]) -> Combination:
    """The nonzero `rows`, scaled to coprime integer coefficients."""
    kept = _list_nonzero_rows(rows)
    contents = [prod(map(get_content, row)) for row in kept]
    scale = Fraction(
        lcm(*(x.denominator for x in contents)), gcd(*(x.numerator for x in contents)) or 1
    )
    return Combination([[ONE * scale, *row] for row in kept], _list_used_facts(rows))


def solve_for_goal(rows: Sequence[Row], negated_goal: Fact, goal: Poly) -> Combination | None:
    """Rearrange a refutation of `negated_goal` as a direct proof; None unless it is used once.

    `goal` is the multiple of its polynomial that the resulting rows sum to.
    """
    if bool(negated_goal.signs & NEGATIVE) == bool(negated_goal.signs & POSITIVE):
        return None
    negated = -goal if negated_goal.signs & NEGATIVE else goal
    occurrences = [
        (row, factor, scale)
        for row in rows
        for factor in row
        if (scale := get_constant_ratio(factor.poly, negated)) and scale > 0
    ]
    if len(occurrences) != 1:
        return None
    goal_row, goal_factor, scale = occurrences[0]
    rest = [x.poly for x in goal_row if x is not goal_factor]
    coefficient = multiply_polys(p for p in rest if len(p) == 1) * scale
    if len(coefficient) != 1 or not all(rest):
        return None
    ((monomial, c),) = coefficient.items()
    inverse = multiply_monomials((), tuple((x, -k) for x, k in monomial)) * (1 / Fraction(c))
    others = [row for row in rows if row is not goal_row]
    uses = _list_used_facts([*others, [x for x in goal_row if x is not goal_factor]])
    return Combination(
        [[inverse, *x] for x in _list_nonzero_rows(others)],
        uses,
        tuple(p for p in rest if len(p) > 1),
    )


def rows_to_expr(rows: Sequence[Sequence[Poly]], notation: Notation) -> Expr:
    """Collect rows with the same factors. Each factor is scaled as its fact was printed."""
    coefficients: dict[tuple[Poly, ...], Poly] = {}
    for row in rows:
        brackets = sorted((notation.normalize_scale(p) for p in row if len(p) > 1), key=sorted)
        scale = Fraction(prod(get_content(p) for p in row if len(p) > 1)) / prod(
            map(get_content, brackets)
        )
        coefficient = multiply_polys(p for p in row if len(p) == 1) * scale
        coefficients[tuple(brackets)] = coefficients.get(tuple(brackets), Poly()) + coefficient
    monomials = [notation.to_expr(Poly([term])) for term in coefficients.pop((), Poly()).items()]
    parts = [
        _make_product(coefficient, key, notation)
        for key, coefficient in coefficients.items()
        if coefficient
    ]
    return join_summands([*parts, *monomials])


def _make_product(coefficient: Poly, brackets: tuple[Poly, ...], notation: Notation) -> Expr:
    if len(coefficient) > 1:
        return notation.make_product(
            ONE * get_content(coefficient), (get_primitive_part(coefficient), *brackets)
        )
    return notation.make_product(coefficient, brackets)


def get_constant_ratio(p: Poly, q: Poly) -> Rational | None:
    """The number p/q, if it is one."""
    if not q or p.keys() != q.keys():
        return None
    first = next(iter(q))
    scale = Fraction(p[first]) / q[first]
    return scale if q * scale == p else None


def _list_nonzero_rows(rows: Sequence[Row]) -> list[list[Poly]]:
    return [[x.poly for x in row] for row in rows if not any(x.is_zero for x in row)]


def _list_used_facts(rows: Sequence[Row]) -> list[Fact]:
    return [fact for row in rows for factor in row for fact in factor.uses]
