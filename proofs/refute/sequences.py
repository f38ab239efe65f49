"""Reduces a claim about sequences to claims about finitely many numbers, for the point search.

A reduced claim only proposes points. Each is confirmed on the original claim.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import count, product, zip_longest
from typing import NamedTuple, override

from flint import fmpq

from proofs.checker.claims import Claim
from proofs.checker.parser import parse
from proofs.checker.syntax import (
    BINDERS,
    INFINITY,
    Expr,
    Node,
    get_free_names,
    iter_subterms,
    substitute,
)
from proofs.language.terms import join_operands
from proofs.numeric.evaluate import Point, PrecisionError, classify_point, classify_with_evaluator
from proofs.numeric.evaluator import Evaluator
from proofs.numeric.numbers import Number, UndefinedTermError, get_endpoints
from proofs.numeric.precision import working_precision
from proofs.refute.rationals import rational_to_expr

# Whole sequences with a few parameters: the reals c and d, and the integer j.
_FAMILIES = ("c", "if(i <= j, c, d)", "c + d*i", "if(i == j, c, d)", "c*d^i", "c + d/(1 + abs(i))")
_UNROLLED = frozendict(sum="+", prod="*", maximum="max", minimum="min", all="and")
_EMPTY_VALUES: frozendict[str, Expr] = frozendict(
    sum=Fraction(0), prod=Fraction(1), all=Node("and")
)
_MAX_UNROLLED_ELEMENTS, _MAX_UNROLLED_SIZE, _MAX_SIZE_TUPLES = 24, 3000, 2000
_MAX_LIST_LENGTH = 100


class Reduction(NamedTuple):
    claim: Claim  # it has no sequence
    values: Mapping[str, Expr]  # the original's other names, in terms of the variables of `claim`


class _TooLongError(Exception):
    """The unrolled claim would have too many variables or symbols."""


def iter_reductions(claim: Claim) -> Iterator[Reduction]:
    """Alternate between short arbitrary sequences and parametric ones of any length."""
    families = (_reduce_to_family(claim, template) for template in _FAMILIES)
    for pair in zip_longest(_iter_unrolled(claim), families):
        yield from filter(None, pair)


def _reduce_to_family(claim: Claim, template: str) -> Reduction:
    body = parse(template, "cdij")
    parameters = sorted(get_free_names(body) - {"i"})
    values: dict[str, Expr] = {}
    ints, reals = list(claim.ints), list(claim.reals)
    for sequence in claim.sequences:
        names = {x: f"{sequence}#{x}" for x in parameters}
        values[sequence] = Node("lambda", ("i", substitute(body, names)))
        for parameter, name in names.items():
            (ints if parameter == "j" else reals).append(name)
    *assume, show = (substitute(x, values) for x in (*claim.assume, claim.show))
    return Reduction(Claim(claim.id, tuple(ints), tuple(reals), tuple(assume), show), values)


def _iter_unrolled(claim: Claim) -> Iterator[Reduction]:
    """Fix the variables that determine the indices, and make each element a variable."""
    formula = Node("and", (*claim.assume, claim.show))
    names = [name for name in claim.variables if name in _get_index_names(formula)]
    conditions = tuple(x for x in claim.assume if get_free_names(x) <= set(names))
    size_claim = Claim(claim.id, tuple(names), (), conditions, Node("and"))
    for _, values in zip(range(_MAX_SIZE_TUPLES), _iter_small_tuples(len(names)), strict=False):
        sizes: dict[str, Expr] = dict(zip(names, map(Fraction, values), strict=True))
        if classify_point(size_claim, sizes, max_steps=1000) == "holds":
            with suppress(_TooLongError):
                yield _Unroller(claim).reduce_claim(sizes)


def _get_index_names(formula: Expr) -> set[str]:
    names: set[str] = set()
    for node in iter_subterms(formula):
        if isinstance(node, Node) and node.op == "at":
            names |= get_free_names(node.args[1])
        elif isinstance(node, Node) and node.op in BINDERS and _has_element(node):
            names |= get_free_names(Node("+", node.args[1:3]))
    return names


def _has_element(expr: Expr) -> bool:
    return any(isinstance(x, Node) and x.op == "at" for x in iter_subterms(expr))


def _iter_small_tuples(length: int) -> Iterator[tuple[int, ...]]:
    """Yield tuples of natural numbers by their maximum; those without a 0 first."""
    if not length:
        yield ()
        return
    for bound in range(1, 2 * _MAX_UNROLLED_ELEMENTS):
        tuples = product((*range(1, bound + 1), 0), repeat=length)
        yield from (values for values in tuples if max(*values, 1) == bound)


class _Unroller:
    def __init__(self, claim: Claim):
        self.claim, self.size = claim, count()
        self.elements: dict[Expr, dict[int, str]] = {name: {} for name in claim.sequences}

    def reduce_claim(self, sizes: Mapping[str, Expr]) -> Reduction:
        claim = self.claim
        formulas = [self._unroll(substitute(x, sizes)) for x in (*claim.assume, claim.show)]
        values = {name: self._make_sequence(name) for name in claim.sequences}
        *assume, show = (substitute(x, values) for x in formulas)
        ints, reals = (tuple(x for x in xs if x not in sizes) for xs in (claim.ints, claim.reals))
        reals += tuple(x for elements in self.elements.values() for x in elements.values())
        return Reduction(Claim(claim.id, ints, reals, tuple(assume), show), {**sizes, **values})

    def _unroll(self, expr: Expr) -> Expr:
        if next(self.size) > _MAX_UNROLLED_SIZE:
            raise _TooLongError
        if not isinstance(expr, Node) or not _has_element(expr):
            return expr
        if expr.op == "at" and (k := _evaluate_index(expr.args[1])) is not None:
            if sum(map(len, self.elements.values())) > _MAX_UNROLLED_ELEMENTS:
                raise _TooLongError
            return self.elements[expr.args[0]].setdefault(k, f"{expr.args[0]}#{k}")
        if expr.op in _UNROLLED:
            index, low, high, body = expr.args
            first, last = map(_evaluate_index, (low, high))
            if first is not None and last is not None:
                instances = (
                    substitute(body, {str(index): Fraction(k)}) for k in range(first, last + 1)
                )
                if parts := list(map(self._unroll, instances)):
                    return join_operands(_UNROLLED[expr.op], parts)
                return _EMPTY_VALUES.get(expr.op, Node(expr.op, (index, low, high, Fraction(0))))
        return Node(expr.op, tuple(map(self._unroll, expr.args)))

    def _make_sequence(self, name: str) -> Node:
        """Each element extends to the left, and the last also to the right."""
        ordered = sorted(self.elements[name].items(), reverse=True)
        body: Expr = ordered[0][1] if ordered else Fraction(0)
        for k, element in ordered[1:]:
            body = Node("if", (Node("<=", ("i", Fraction(k))), element, body))
        return Node("lambda", ("i", body))


def _evaluate_index(expr: Expr) -> int | None:
    if get_free_names(expr) or expr == INFINITY:
        return None
    with working_precision(128), suppress(PrecisionError, UndefinedTermError):
        return int(Evaluator({}, 128, max_steps=1000).evaluate_integer(expr, expr))
    return None


class _IndexRecorder(Evaluator):
    """Records the indices at which each sequence is read."""

    def __init__(self, point: Point):
        super().__init__(point, 128, max_steps=100_000)
        self.indices: dict[Expr, set[Fraction]] = {}

    @override
    def is_exact_zero(self, expr: Expr) -> bool:
        return True

    @override
    def visit_element(self, node: Node) -> Number:
        index = get_endpoints(self.evaluate_term(node.args[1]))[0]
        self.indices.setdefault(node.args[0], set()).add(index)
        return super().visit_element(node)


def _simplify_element(expr: Expr) -> Expr:
    with working_precision(128), suppress(PrecisionError, UndefinedTermError):
        evaluator = Evaluator({}, 128)
        while isinstance(expr, Node) and expr.op == "if":
            expr = expr.args[1 if evaluator.evaluate_condition(expr.args[0]) else 2]
        if isinstance(value := evaluator.evaluate_term(expr), fmpq):
            return rational_to_expr(value)
    return expr


def iter_original_points(
    claim: Claim, reduction: Reduction, point: Point
) -> Iterator[dict[str, Expr]]:
    """Yield the point of `claim` behind a point of the reduction; first with lists, if it can."""
    original = {name: point[name] for name in claim.variables if name in point}
    original |= {name: substitute(value, point) for name, value in reduction.values.items()}
    original = {name: original[name] for name in (*claim.variables, *claim.sequences)}
    recorder = _IndexRecorder(original)
    with working_precision(128), suppress(PrecisionError):
        classify_with_evaluator(claim, recorder)
    lists = {}
    for name in claim.sequences:
        indices = recorder.indices.get(name, {Fraction(1)})
        if min(indices) >= 1 and max(indices) <= _MAX_LIST_LENGTH:
            elements = (Node("at", (name, Fraction(k + 1))) for k in range(int(max(indices))))
            lists[name] = Node(
                "list", tuple(_simplify_element(substitute(x, original)) for x in elements)
            )
    if lists:
        yield original | lists
    yield original
