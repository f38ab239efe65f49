"""A polynomial goal and the constraints of its case, in one ring."""

from functools import reduce
from operator import mod

from flint import fmpq_mpoly

from proofs.checker.polynomial import Poly
from proofs.language.poly_structure import get_top_atoms
from proofs.search.context import Context, Goal
from proofs.search.tactics.algebra.positivity.rings import (
    Ring,
    count_components,
    find_constraints,
    is_equation,
)


class PolynomialProblem:
    """`target` is the goal, each of `facts` is >= 0, and each of `equations` is 0."""

    def __init__(self, ctx: Context, goal: Goal):
        self.ctx, self.goal = ctx, goal
        self.is_homogeneous = count_components(goal.poly) == 1 and not goal.strict
        constraints = find_constraints(ctx, ctx.variables)
        if self.is_homogeneous:
            constraints = find_constraints(ctx, get_top_atoms(goal.poly))
            constraints = [p for p in constraints if count_components(p) == 1]
        self.ring = ring = Ring(goal.poly, *constraints)
        self.equations: dict[Poly, fmpq_mpoly] = {}
        equations = [p for p in constraints if is_equation(ctx, p)]
        for p in sorted(equations, key=lambda p: ring.encode(p).total_degree()):
            self._add_equation(p)
        signs = [x * side for side in (1, -1) for x in ring.generators if ctx.is_entailed(x * side)]
        others = [p for p in constraints if p not in equations and len(p) > 1]
        self.facts = {p: ring.encode(p) for p in (*signs, *others)}
        self.target = ring.encode(goal.poly)

    def _add_equation(self, p: Poly) -> None:
        """Each equation is reduced by those before it, so that their leading terms differ."""
        remainder = self.reduce_by_equations(f := self.ring.encode(p))
        reduced, rows = self.ring.decode(remainder), self.divide_by_equations(remainder - f) or []
        for side in (1, -1):
            signed = ([equation, quotient * side] for equation, quotient in rows)
            self.ctx.conclude_from_rows(Goal(reduced * side), [p * side], *signed)
        if reduced.number is None:
            self.equations[reduced] = remainder

    def reduce_by_equations(self, f: fmpq_mpoly) -> fmpq_mpoly:
        """Return the remainder of `f` on division by the equations."""
        return reduce(mod, self.equations.values(), f)

    def divide_by_equations(self, f: fmpq_mpoly) -> list[list[Poly]] | None:
        """Return pairs of an equation and a quotient whose products add up to `f`, if any."""
        rows = []
        for equation, divisor in self.equations.items():
            quotient, f = divmod(f, divisor)
            rows += [[equation, self.ring.decode(quotient)]] if quotient else []
        return None if f else rows

    def list_conditions(self) -> list[Poly]:
        return [*self.facts, *(p * side for p in self.equations for side in (1, -1))]
