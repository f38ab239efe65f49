"""A proof under construction: its steps, the signs that they establish, and constants' signs."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import Self

from proofs.checker.library import load_lemma
from proofs.checker.normal_form import get_domain_conditions, is_zero
from proofs.checker.polynomial import Atom, Poly, Rational, multiply_polys, sum_polys
from proofs.checker.rules import RULES
from proofs.checker.semantics import SymbolicEvaluator
from proofs.checker.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    UnknownSignError,
)
from proofs.checker.syntax import Expr, Node
from proofs.search.context import RELATIONS, Context, Goal, Row, Step

STRICT_SIGNS = frozendict({POSITIVE: 1, ZERO: 0, NEGATIVE: -1})
_SIDE_GOAL_WORK = 6_000


class NoProofError(Exception):
    """The current method does not apply, or does not prove its goal."""


class SplitRequiredError(Exception):
    """The proof depends on whether the sign of `poly` is among `signs`."""

    def __init__(self, poly: Poly, signs: int):
        self.poly, self.signs = poly, signs


class Derivation:
    """One case of a proof. Each step is checked as it is added.

    `context` knows the facts about the parameters, and the ordinary prover works in it.
    """

    def __init__(self, context: Context):
        self.context, self.budget = context, context.search.budget
        self.table = context.table.copy()
        self.steps: list[Step] = []
        self.has_equations = False
        self.determine_sign: Callable[[Poly], int] = self.get_sign  # for terms that are evaluated
        self._copied_step_counts: dict[Context, int] = {}
        self._failures: set[Goal] = set()

    def copy(self) -> Self:
        other = copy(self)
        other.table, other.steps, other._failures = self.table.copy(), [], set()
        other._copied_step_counts = self._copied_step_counts.copy()
        return other

    def assume_parameter_fact(self, p: Poly) -> None:
        """Pass the known sign of `p` on to the ordinary prover."""
        if (signs := self.table.get_signs(p)) != NONZERO:
            self.context = Context(self.context.search, self.context, [(p, signs)])
            self.has_equations |= signs == ZERO

    def copy_steps(self, context: Context) -> None:
        """Take over what the ordinary prover has derived in `context` and its ancestors."""
        if context.parent:
            self.copy_steps(context.parent)
        self.steps += context.steps[self._copied_step_counts.get(context, 0) :]
        self._copied_step_counts[context] = len(context.steps)
        self.table.merge_facts(context.table)

    def search(self, context: Context, goal: Goal, work: float, depth_count: int = 3) -> bool:
        """Run the ordinary prover."""
        attempts = (context.prove(*goal, depth) for depth in range(depth_count))
        if context.prove_defined(goal.poly) and context.holds_on_samples(*goal):
            self.budget.attempt_with_limit(work, any, attempts)
        self.copy_steps(context)
        return self.table.has_signs(goal.poly, goal.signs)

    def prove(self, p: Poly, strict: bool = False) -> bool:
        """Prove p >= 0, or p > 0, for a term in the parameters."""
        goal = Goal(p, strict)
        if p.number is None and not self.table.has_signs(p, goal.signs):
            self.require_defined(p)
            if goal not in self._failures and not self.search(self.context, goal, _SIDE_GOAL_WORK):
                self._failures.add(goal)
        return self.table.has_signs(p, goal.signs)

    def is_zero(self, p: Poly) -> bool:
        if len(p) > 1 and is_zero(p):
            self.conclude_zero(p)
        elif self.has_equations and self.context.points.get_sampled_signs(p) == ZERO:
            return self.prove(p) and self.prove(-p)
        return self.table.has_signs(p, ZERO)

    def get_sign(self, p: Poly) -> int:
        """Prove the sign of a term in the parameters, or ask for a split where it varies."""
        is_known = self.table.get_signs(p) in STRICT_SIGNS or self.is_zero(p)
        if not is_known and not any(self.prove(p * side, True) for side in (1, -1)):
            sides = [side for side in (1, -1) if self.prove(p * side)]
            if len(sides) < 2:
                raise SplitRequiredError(p * (sides or [1])[0], POSITIVE)
        if (signs := self.table.get_signs(p)) not in STRICT_SIGNS:
            raise NoProofError("the case is empty")
        return STRICT_SIGNS[signs]

    def require_defined(self, *polys: Poly) -> None:
        for part in (x for p in polys for x in get_domain_conditions(p)):
            if not self.table.has_signs(part, POSITIVE) and self.determine_sign(part) <= 0:
                raise NoProofError("a term is undefined")

    def add_fact(self, p: Poly, signs: int, proof: list[Step]) -> None:
        """`proof` closes the case in which the sign of `p` is not among `signs`."""
        if not self.table.has_signs(p, signs):
            self.require_defined(p)
            self.steps.append(["have", p, RELATIONS[signs], proof])
            self.table.add(p, signs)

    def conclude(self, p: Poly, *rows: Row) -> None:
        """Add p >= 0, strictly if possible. `p` is the sum of `rows`, which are products."""
        rows = tuple(row for row in rows if all(row))
        self.budget.spend(4 + len(p) + sum(len(factor) for row in rows for factor in row))
        self.require_defined(*(factor for row in rows for factor in row))
        row_signs = [self.table.get_product_signs(row) for row in rows]
        signs = NONNEGATIVE if all(x & ZERO for x in row_signs) else POSITIVE
        if self.table.has_signs(p, signs):
            return
        if any(x & NEGATIVE for x in row_signs):
            raise NoProofError("a row may be negative")
        if not is_zero(sum_polys(map(multiply_polys, rows)) - p):
            raise NoProofError("the rows do not add up to the goal")
        self.add_fact(p, signs, [["sum", [-p], *map(list, rows)]])

    def conclude_zero(self, p: Poly, *rows: Row) -> None:
        """Add p == 0. The first factor of each row is known to be 0."""
        self.conclude(p, *rows)
        self.conclude(-p, *([-first, *others] for first, *others in rows))

    def apply_axiom(self, rule: str, *arguments: Poly | int) -> None:
        self.budget.spend(10)
        self.require_defined(*(x for x in arguments if isinstance(x, Poly)))
        RULES[rule].check(self.table, *arguments)
        self.steps.append([rule, *arguments])

    def evaluate_term(self, expr: Expr, names: dict[str, Poly]) -> Poly:
        while True:
            self.budget.spend(10)
            try:
                return SymbolicEvaluator(self.table, names).evaluate_term(expr)
            except UnknownSignError as unknown:
                self.determine_sign(unknown.poly)
                self.require_decided(unknown)

    def require_decided(self, unknown: UnknownSignError) -> None:
        sides = unknown.signs, ANY ^ unknown.signs
        if not any(self.table.has_signs(unknown.poly, side) for side in sides):
            raise NoProofError("a sign is not known")

    def apply_lemma(self, name: str, **values: Poly) -> tuple[Poly, Poly]:
        """Add an instance of a library inequality. Return its smaller and its larger side."""
        lemma = load_lemma(f"library:{name}").claim
        self.require_defined(*values.values())
        for assumption in lemma.assume:
            smaller, larger = self._evaluate_sides(assumption, values)
            if self.determine_sign(larger - smaller) < 0:
                raise NoProofError(f"an assumption of {lemma.id} is false")
        smaller, larger = self._evaluate_sides(lemma.show, values)
        is_strict = isinstance(lemma.show, Node) and lemma.show.op in ("<", ">")
        signs = POSITIVE if is_strict else NONNEGATIVE
        self.add_fact(larger - smaller, signs, [["lemma", lemma.id, values]])
        return smaller, larger

    def _evaluate_sides(self, inequality: Expr, names: dict[str, Poly]) -> tuple[Poly, Poly]:
        match inequality:
            case Node("<" | "<=", (smaller, larger)) | Node(">" | ">=", (larger, smaller)):
                return self.evaluate_term(smaller, names), self.evaluate_term(larger, names)
        raise ValueError(f"expected one inequality, got {inequality}")


def make_monomial(factors: Iterable[tuple[Atom, Rational]]) -> Poly:
    """`factors` are sorted, as they are in a monomial."""
    return Poly({tuple(factors): 1})
