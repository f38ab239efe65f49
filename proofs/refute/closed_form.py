"""Closed forms for coordinates that are known only as balls."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

from flint import arb, fmpq

from proofs.checker.syntax import Expr, Node, substitute
from proofs.language.terms import join_operands
from proofs.numeric.numbers import Number, get_endpoints, to_fmpq
from proofs.numeric.recognition import recognize_constant
from proofs.refute.local_search.boundaries import BRANCH, LEVEL
from proofs.refute.local_search.conditions import ZERO_MARGIN
from proofs.refute.local_search.objective import Candidate, Objective
from proofs.refute.local_search.roots import get_midpoint, snap_to_rational
from proofs.refute.rationals import rational_to_expr

_MAX_FORMS = 3


def iter_closed_form_points(
    objective: Objective, candidate: Candidate
) -> Iterator[dict[str, Expr]]:
    """Up to `_MAX_FORMS` closed-form points that may equal `candidate`."""
    point = {
        name: rational_to_expr(x)
        for name, x in candidate.coordinates.items()
        if isinstance(x, fmpq)
    }
    return islice(_iter_completions(objective, candidate, point), _MAX_FORMS)


def _iter_completions(
    objective: Objective, candidate: Candidate, point: dict[str, Expr]
) -> Iterator[dict[str, Expr]]:
    missing = [name for name in objective.names if name not in point]
    if not missing:
        yield {name: point[name] for name in objective.names}
        return
    for iter_forms in (_iter_recognized_forms, _iter_solved_forms, _iter_midpoint_forms):
        for name in missing:
            if (form := next(iter_forms(objective, candidate, name, point), None)) is not None:
                yield from _iter_completions(objective, candidate, {**point, name: form})
                break


def _iter_recognized_forms(
    objective: Objective, candidate: Candidate, name: str, _: dict[str, Expr]
) -> Iterator[Expr]:
    objective.evaluator.add_work(1500)
    x = candidate.coordinates[name]
    if isinstance(rational := snap_to_rational(x), fmpq):
        return iter([rational_to_expr(rational)])
    return recognize_constant(*get_endpoints(x), objective.irrational_terms)


def _iter_midpoint_forms(
    objective: Objective, candidate: Candidate, name: str, _: dict[str, Expr]
) -> Iterator[Expr]:
    yield rational_to_expr(get_midpoint(candidate.coordinates[name]))


def _iter_solved_forms(
    objective: Objective, candidate: Candidate, name: str, point: dict[str, Expr]
) -> Iterator[Expr]:
    """Solutions for `name` of the boundary equations that `candidate` satisfies."""
    parts = [
        x
        for formula_condition in (*objective.assumptions, objective.show)
        for x in formula_condition.comparisons
    ]
    active_boundaries = [
        x.boundary
        for x in parts
        if abs(x.compute_margin(objective.evaluator, candidate.coordinates)) == ZERO_MARGIN
    ]
    for boundary in active_boundaries + objective.inner_boundaries:
        if name not in boundary.names or not set(boundary.names) <= {name, *point}:
            continue
        level = (
            objective.evaluator.estimate_term(boundary.expr, candidate.coordinates)
            if boundary.is_rounded
            else fmpq(0)
        )
        if level is None or not isinstance(level := snap_to_rational(level), fmpq):
            continue
        if (formula := boundary.solve_for(name)) is None:
            continue
        for branch in (1, -1):
            x = objective.evaluator.estimate_term(
                formula, {**candidate.coordinates, LEVEL: level, BRANCH: to_fmpq(branch)}
            )
            if x is not None and _has_overlap(x, candidate.coordinates[name]):
                substitution = {**point, LEVEL: rational_to_expr(level), BRANCH: Fraction(branch)}
                yield _simplify(substitute(formula, substitution), objective)


def _has_overlap(x: Number, y: Number) -> bool:
    return bool(arb(x).overlaps(arb(y)))


def _simplify(expr: Expr, objective: Objective) -> Expr:
    """Remove neutral operands and double negations from a solved formula."""
    if not isinstance(expr, Node):
        return expr
    x = objective.evaluator.estimate_term(expr, {})
    if isinstance(x, fmpq):
        return rational_to_expr(x)
    parts = [_simplify(part, objective) for part in expr.args]
    match expr.op, parts:
        case "+" | "*", _:
            return join_operands(expr.op, [part for part in parts if part != int(expr.op == "*")])
        case ("neg", [Node("neg", (inner,))]) | ("/" | "^", [inner, 1]):
            return inner
        case "abs", [inner] if x is not None and _has_overlap(
            x, objective.evaluator.estimate_term(inner, {}) or x
        ):
            return inner
    return Node(expr.op, tuple(parts))
