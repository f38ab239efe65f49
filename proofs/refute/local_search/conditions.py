"""Margins: the signed relative distance of a condition from its boundary at a point."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import cast

from flint import arb, fmpq

from proofs.checker.syntax import INFINITY, Expr, Node, get_free_names, substitute
from proofs.language.operators import UnknownOperatorError, get_operator
from proofs.numeric.evaluator import ACCEPTED_SIGNS, make_difference
from proofs.numeric.numbers import (
    PrecisionError,
    UndefinedTermError,
    get_known_sign,
)
from proofs.refute.local_search.approximate_evaluator import ApproximateEvaluator, Coordinates
from proofs.refute.local_search.boundaries import Boundary

# A margin is in [-1, 1], and positive where the condition holds. These sentinel values have
# an order that makes min and max the three-valued `and` and `or`.
UNDEFINED, INDETERMINATE, ZERO_MARGIN, _MIN_MARGIN = -2.0, -1e-305, 1e-300, 1e-290
_SAMPLE_COUNT, _INFINITE_LENGTH = 10, 10**6


class Comparison:
    def __init__(self, node: Node, is_negated: bool):
        self.accepted_signs = tuple(
            x for x in (-1, 0, 1) if (x in ACCEPTED_SIGNS[node.op]) != is_negated
        )
        self.boundary = Boundary(make_difference(*node.args))
        self.names = self.boundary.names
        self.comparisons = [self]

    @cached_property
    def _terms(self) -> list[Expr]:
        """The summands, without those that cancel: they would distort the relative margin."""
        counts: Counter[Expr] = Counter()
        constant = Fraction(0)
        for sign, term in _iter_summands(self.boundary.expr, 1):
            if isinstance(term, Fraction):
                constant += sign * term
            else:
                counts[term] += sign
        scaled = [
            x if k == 1 else Node("neg", (x,)) if k == -1 else Node("*", (Fraction(k), x))
            for x, k in counts.items()
        ]
        return [*scaled, constant] if constant or not scaled else scaled

    def compute_margin(self, evaluator: ApproximateEvaluator, coordinates: Coordinates) -> float:
        evaluator.set_precision(coordinates, self.names)
        try:
            difference, *rest = evaluator.evaluate_terms(self._terms, coordinates)
        except UndefinedTermError:
            return UNDEFINED
        except PrecisionError:
            return INDETERMINATE
        scale = abs(arb(difference)) + (not rest)  # a ball, since sums of long fractions are slow
        for term in rest:
            difference, scale = difference + term, scale + abs(arb(term))
        if not (sign := get_known_sign(difference)):
            if (
                isinstance(difference, arb)
                and not difference.rad() * 2**30 <= scale.abs_lower() + 1
            ):
                return INDETERMINATE
            return ZERO_MARGIN if 0 in self.accepted_signs else -ZERO_MARGIN
        slack = max(_MIN_MARGIN, min(1.0, abs(float(arb(difference) / scale))))
        return slack if sign in self.accepted_signs else -slack


class Connective:
    def __init__(self, parts: list[Condition], is_conjunction: bool):
        self.parts, self.is_conjunction = parts, is_conjunction
        self.comparisons: list[Comparison] = [x for part in parts for x in part.comparisons]
        self.names: tuple[str, ...] = tuple(sorted({x for part in parts for x in part.names}))

    def compute_margin(self, evaluator: ApproximateEvaluator, coordinates: Coordinates) -> float:
        margins = (part.compute_margin(evaluator, coordinates) for part in self.parts)
        return min(margins, default=1.0) if self.is_conjunction else max(margins, default=-1.0)


class Quantifier:
    """`all`, judged by a sample of its instances. Its boundaries are those at its limits."""

    def __init__(self, node: Node, is_negated: bool):
        index, low, high, body = node.args
        self.index, self.is_negated = str(index), is_negated
        self.limits = [low] if high == INFINITY else [low, high]
        self.body = compile_condition(body)
        self.names: tuple[str, ...] = tuple(sorted(get_free_names(node)))
        ends = [substitute(body, {self.index: limit}) for limit in self.limits]
        ends += [Node(">", (low, high))] * (high != INFINITY)
        self.comparisons: list[Comparison] = compile_condition(
            Node("and", tuple(ends)), is_negated
        ).comparisons

    def compute_margin(self, evaluator: ApproximateEvaluator, coordinates: Coordinates) -> float:
        evaluator.set_precision(coordinates, self.names)
        values = [evaluator.estimate_term(limit, coordinates) for limit in self.limits]
        limits = [int(x.p) for x in values if isinstance(x, fmpq) and x.q == 1]
        if len(limits) < len(values):
            return UNDEFINED
        first, last = limits if len(limits) == 2 else (limits[0], limits[0] + _INFINITE_LENGTH)
        indices = _sample_range(first, last) if self.index in self.body.names else [first]
        margin = min(
            (
                self.body.compute_margin(evaluator, {**coordinates, self.index: fmpq(k)})
                for k in indices
                if k <= last
            ),
            default=1.0,
        )
        return -margin if self.is_negated and margin not in (UNDEFINED, INDETERMINATE) else margin


type Condition = Comparison | Connective | Quantifier


def compile_condition(formula: Expr, is_negated: bool = False) -> Condition:
    op, args = node = cast(Node, formula)
    match get_operator(op).method:
        case "not":
            return compile_condition(args[0], not is_negated)
        case "comparison":
            return Comparison(node, is_negated)
        case "connective":
            parts = [compile_condition(x, is_negated) for x in args]
            return Connective(parts, (op == "and") != is_negated)
        case "all":
            return Quantifier(node, is_negated)
        case "opaque":
            indicator = Node("if", (node, Fraction(1), Fraction(-1)))  # it has no margin
            return Comparison(Node(">", (indicator, Fraction(0))), is_negated)
    raise UnknownOperatorError(f"`{op}` is not a condition")


def _sample_range(first: int, last: int) -> Sequence[int]:
    """Return a short range whole; of a long one, both ends and points spread between them."""
    if (length := last - first) < 4 * _SAMPLE_COUNT:
        return range(first, last + 1)
    return [
        index
        for k in range(_SAMPLE_COUNT)
        for index in (
            first + k,
            last - k,
            first + length * k // _SAMPLE_COUNT,
            first + (1 << length.bit_length() * k // _SAMPLE_COUNT),
        )
    ]


def get_conjuncts(condition: Condition) -> list[Condition]:
    if isinstance(condition, Connective) and condition.is_conjunction:
        return [x for part in condition.parts for x in get_conjuncts(part)]
    return [condition]


def _iter_summands(expr: Expr, sign: int) -> Iterator[tuple[int, Expr]]:
    if isinstance(expr, Node) and expr.op in ("+", "neg"):
        for part in expr.args:
            yield from _iter_summands(part, sign if expr.op == "+" else -sign)
    else:
        yield sign, expr
