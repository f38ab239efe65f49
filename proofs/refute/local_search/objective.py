"""The objective of the local search: a margin for each assumption, and the slack of `show`."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from flint import fmpq

from proofs.checker.claims import Claim
from proofs.checker.limits import evaluate_small_rational
from proofs.checker.syntax import Expr, Node, get_free_names, iter_subterms
from proofs.language.operators import get_operator
from proofs.numeric.numbers import Number, to_fmpq
from proofs.refute.local_search.approximate_evaluator import ApproximateEvaluator, Coordinates
from proofs.refute.local_search.boundaries import Boundary, iter_inner_boundaries
from proofs.refute.local_search.conditions import INDETERMINATE, compile_condition, get_conjuncts

_IRRATIONAL_METHODS = ("constant", "exp", "log", "sqrt")
PENDING = -1.5  # a margin that is not yet computed


@dataclass(slots=True)
class Candidate:
    coordinates: Coordinates
    margins: list[float]
    slack: float | None = None  # computed on first use

    @property
    def is_admissible(self) -> bool:
        return min(self.margins, default=1) > 0


class Objective:
    def __init__(self, claim: Claim):
        self.claim, self.names, self.ints = claim, claim.variables, frozenset(claim.ints)
        self.formulas = _fold_constants(Node("and", claim.assume)), _fold_constants(claim.show)
        assumed = get_conjuncts(compile_condition(self.formulas[0]))
        arithmetic = [
            x for x in assumed if all(_is_arithmetic(y.boundary.expr) for y in x.comparisons)
        ]
        self.assumptions = arithmetic + [x for x in assumed if x not in arithmetic]
        self.arithmetic_count = len(arithmetic)
        self.show = compile_condition(self.formulas[1])
        parts = list(self._iter_subterms())
        numbers = (x for x in parts if isinstance(x, Fraction))
        self.constants: list[fmpq] = [to_fmpq(x) for x in dict.fromkeys(numbers)]
        self.evaluator = ApproximateEvaluator(
            max((x.height_bits() for x in self.constants), default=0), len(parts)
        )
        self.tried = 0

    @cached_property
    def assumptions_by_variable(self) -> dict[str, list[int]]:
        """For each variable, the indices of the assumptions that contain it."""
        indexed = list(enumerate(self.assumptions))
        return {name: [i for i, x in indexed if name in x.names] for name in self.names}

    def _iter_subterms(self) -> Iterator[Expr]:
        return (x for formula in self.formulas for x in iter_subterms(formula))

    @cached_property
    def inner_boundaries(self) -> list[Boundary]:
        boundaries = dict.fromkeys(
            x for formula in self.formulas for x in iter_inner_boundaries(formula)
        )
        return [boundary for x in boundaries if (boundary := Boundary(*x)).names]

    @cached_property
    def irrational_terms(self) -> list[Expr]:
        nodes = dict.fromkeys(x for x in self._iter_subterms() if isinstance(x, Node))
        terms = (x for x in nodes if get_operator(x.op).method in _IRRATIONAL_METHODS)
        return [x for x in terms if not get_free_names(x)]

    def make_candidate(self, coordinates: Coordinates) -> Candidate:
        return self._compute_margins(Candidate(coordinates, [PENDING] * len(self.assumptions)))

    def set_variable(self, candidate: Candidate, name: str, x: Number) -> Candidate:
        margins = candidate.margins.copy()
        for i in self.assumptions_by_variable[name]:
            margins[i] = PENDING
        slack = None if name in self.show.names else candidate.slack
        return self._compute_margins(Candidate({**candidate.coordinates, name: x}, margins, slack))

    def _compute_margins(self, candidate: Candidate) -> Candidate:
        """Non-arithmetic margins stay `PENDING` while an arithmetic assumption is violated."""
        margins = candidate.margins
        for i, margin in enumerate(margins):
            if i == self.arithmetic_count and min(margins[:i], default=1) < 0:
                break
            if margin == PENDING:
                margins[i] = self.assumptions[i].compute_margin(
                    self.evaluator, candidate.coordinates
                )
        return candidate

    def is_in_range(self, name: str, x: Number) -> bool:
        """Whether x satisfies the assumptions whose only variable is `name`."""
        range_conditions = (self.assumptions[i] for i in self.assumptions_by_variable[name])
        return all(
            y.compute_margin(self.evaluator, {name: x}) > 0
            for y in range_conditions
            if len(y.names) == 1
        )

    def compute_slack(self, candidate: Candidate) -> float:
        if candidate.slack is None:
            self.tried += 1
            candidate.slack = self.show.compute_margin(self.evaluator, candidate.coordinates)
        return candidate.slack

    def is_failing(self, candidate: Candidate) -> bool:
        """Whether `candidate` is a counterexample under approximate evaluation."""
        return candidate.is_admissible and self.compute_slack(candidate) < INDETERMINATE


def _is_arithmetic(expr: Expr) -> bool:
    if not isinstance(expr, Node):
        return True
    return expr.op in ("+", "neg", "*", "/") and all(map(_is_arithmetic, expr.args))


def _fold_constants(expr: Expr) -> Expr:
    """Replace each small rational constant subterm by its value."""
    if not isinstance(expr, Node):
        return expr
    node = Node(expr.op, tuple(map(_fold_constants, expr.args)))
    if all(isinstance(x, Fraction) for x in node.args):
        return node if (number := evaluate_small_rational(node)) is None else number
    return node
