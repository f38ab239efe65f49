"""Sample points with sequences: the variables are drawn first, and then the elements in order."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from proofs.checker.polynomial import Atom, Poly
from proofs.checker.semantics import INDEX
from proofs.checker.signatures import COMPARISONS
from proofs.checker.signs import POSITIVE, SIGNS
from proofs.checker.syntax import (
    BINDERS,
    INFINITY,
    Expr,
    Node,
    iter_subterms,
    substitute,
)
from proofs.language.poly_structure import (
    ELEMENT,
    filter_terms,
    get_atoms_of_kind,
    get_variables,
    has_sequence,
)
from proofs.language.terms import iter_conjuncts, poly_to_expr
from proofs.search import config
from proofs.search.sampling.binders import SampleEvaluator
from proofs.search.sampling.points import Array, Float, Points
from proofs.search.sampling.sampler import Sampler
from proofs.search.sampling.values import Constraints, satisfy_all

_RELATIONS = {signs: relation for relation, signs in SIGNS.items()}
_CANDIDATE_COUNT = 6


def extend_inherited_points(
    sampler: Sampler, inherited: Points, variables: Sequence[Atom], constraints: Constraints
) -> Points:
    """The inherited points that satisfy `constraints`, with a column for each new variable."""
    points = inherited
    if new_variables := [x for x in variables if x not in points.values]:
        points = points.select_points(np.arange(config.POINT_COUNT) % points.count)
    for i, x in enumerate(new_variables):
        later = set(new_variables[i + 1 :])
        own = {p: signs for p, signs in constraints.items() if not get_variables(p) & later}
        points = sampler.extend_points(points, x, own)
    return points.select_points(satisfy_all(points, _drop_infinite_sums(constraints)))


def sample_with_sequences(
    sampler: Sampler, names: Sequence[str], variables: Sequence[Atom], constraints: Constraints
) -> Points:
    scalar = {p: signs for p, signs in constraints.items() if not has_sequence(p)}
    if not (points := sampler.sample(scalar, variables)).count:
        return points
    points = points.select_points(np.arange(config.POINT_COUNT) % points.count)
    others = {p: signs for p, signs in constraints.items() if p not in scalar}
    builder = _TableBuilder(sampler, names, points, others)
    for _ in range(config.MAX_SEQUENCE_SWEEPS):
        points = Points(points.values, points.count, builder.run_sweep())
        is_feasible = satisfy_all(points, _drop_infinite_sums(others))
        if is_feasible.mean() > config.MIN_FEASIBLE_SEQUENCES:
            break
        builder.is_final = is_feasible
    return points.select_points(is_feasible)


def _drop_infinite_sums(constraints: Constraints) -> Constraints:
    """The elements past the end of a table are taken to give such a sum any value."""
    return {p: s for p, s in constraints.items() if not get_atoms_of_kind(p, ("SumInf",))}


class _Check(NamedTuple):
    """A condition on the element that is being drawn, at some of the points."""

    condition: Expr
    index_values: Array  # of INDEX in `condition`
    points: Array  # their indices


class _TableBuilder:
    """Each element is the candidate that violates the fewest conditions. NaN is an unset element.

    The tables have a copy of each row for each candidate.
    """

    def __init__(
        self, sampler: Sampler, names: Sequence[str], points: Points, constraints: Constraints
    ):
        self.sampler, self.count = sampler, points.count
        shape = _CANDIDATE_COUNT, self.count
        width = len(config.SAMPLED_INDICES)
        self.tables = {name: np.full((*shape, width), np.nan, Float) for name in names}
        self.rows = np.arange(np.prod(shape)).reshape(shape)
        self.columns = {str(x.label): column for x, column in points.values.items()}
        self.is_final = np.zeros(self.count, bool)
        self.checks: dict[tuple[str, int], list[_Check]] = {}
        for p, signs in constraints.items():
            for condition, low, high in _iter_conditions(p, signs):
                self._add_checks(condition, low, high)

    def _evaluate(self, expr: Expr, index_values: Array, points: Array, row_count: int) -> Array:
        """The values at these points, for the first `row_count` candidates."""
        size = sum(1 + 40 * (isinstance(x, Node) and x.op in BINDERS) for x in iter_subterms(expr))
        self.sampler.budget.spend(2 + size * (0.3 + row_count * len(points) / 1500))
        columns = {name: column[points] for name, column in self.columns.items()}
        columns |= dict.fromkeys(self.tables, self.rows[:row_count, points])
        tables = {name: table.reshape(self.rows.size, -1) for name, table in self.tables.items()}
        evaluator = SampleEvaluator(columns | {INDEX: index_values[points]}, tables, 1e-17)
        evaluator.max_terms = len(config.SAMPLED_INDICES)
        return evaluator.evaluate(expr)

    def _evaluate_at(self, expr: Expr, index: int = 0) -> Array:
        return self._evaluate(expr, np.full(self.count, index), np.arange(self.count), 1).ravel()

    def _add_checks(self, condition: Expr, low: Expr, high: Expr) -> None:
        """For each element that `condition` reads, find the value of INDEX at which it does."""
        first, last = self._evaluate_at(low), np.nan_to_num(self._evaluate_at(high), nan=np.inf)
        for name, position in dict.fromkeys(self._iter_positions(condition)):
            offset = self._evaluate_at(position)
            slope = self._evaluate_at(position, 1) - offset
            for j in config.SAMPLED_INDICES:
                if slope.any():
                    own, index = condition, (j - offset) / slope
                    is_active = (first <= index) & (index <= last) & (index == np.floor(index))
                else:
                    own = Node("all", (INDEX, low, high, condition)) if low != high else condition
                    index, is_active = first, offset == j
                if is_active.any():
                    check = _Check(own, index, np.flatnonzero(is_active))
                    self.checks.setdefault((str(name), j), []).append(check)

    def _iter_positions(self, expr: Expr) -> Iterator[tuple[Expr, ...]]:
        """The sequence and the index of each element; under a binder, of the last one."""
        if isinstance(expr, Node) and expr.op in BINDERS:
            index, _, high, body = expr.args
            yield from self._iter_positions(substitute(body, {str(index): high}))
        elif isinstance(expr, Node):
            yield from [expr.args] * (expr.op == ELEMENT)
            for argument in expr.args:
                yield from self._iter_positions(argument)

    def run_sweep(self) -> dict[str, Array]:
        """Draw each element again, except at the points where `is_final`."""
        rng, point_indices = self.sampler.rng, np.arange(self.count)
        # Constant sequences, and those near one of their bounds, make many inequalities tight.
        is_constant, skew = rng.random(self.count) < 0.2, rng.choice([1, 1, 8, 1 / 8], self.count)
        fixed_draws = {name: self._draw_numbers() for name in self.tables}
        for column, j in enumerate(config.SAMPLED_INDICES):
            for name, table in self.tables.items():
                draws = np.where(is_constant, fixed_draws[name], self._draw_numbers())
                current, checks = table[0, :, column].copy(), self.checks.get((name, j), [])
                self.sampler.budget.spend(6 + 8 * len(checks))
                chosen = draws[0]
                if checks:
                    low, high = self._get_interval(table, column, checks)
                    # Nearer to a bound, rounding errors inside a sum would go unnoticed.
                    fraction = (draws[1] ** skew).clip(1 / 512, 511 / 512)
                    candidates = _make_candidates(low, high, draws[0], fraction)
                    table[:, :, column] = candidates
                    scores = draws[2:] * _PRIORITIES - self._count_violations(checks)
                    chosen = candidates[scores.argmax(axis=0), point_indices]
                table[:, :, column] = np.where(self.is_final, current, chosen)
        return {name: table[0].copy() for name, table in self.tables.items()}

    def _draw_numbers(self) -> Array:
        """A row of values, a row of fractions, and a row of priorities for each candidate."""
        uniform = self.sampler.rng.random((1 + _CANDIDATE_COUNT, self.count))
        return np.vstack([self.sampler.draw_values("real", self.count), uniform])

    def _get_interval(self, table: Array, column: int, checks: list[_Check]) -> tuple[Array, Array]:
        """The range of the element that the comparisons that are linear in it leave."""
        low, high = np.full(self.count, -np.inf, Float), np.full(self.count, np.inf, Float)
        step = 1 + np.floor(np.nan_to_num(abs(table[0, :, column - 1])))
        table[:3, :, column] = np.arange(3)[:, None] * step
        for condition, index, points in checks:
            if not isinstance(condition, Node) or condition.op not in COMPARISONS:
                continue
            left, right = condition.args
            difference = Node("+", (left, Node("neg", (right,))))
            d0, d1, d2 = self._evaluate(difference, index, points, 3)
            is_linear = abs(d2 - 2 * d1 + d0) < 1e-12 * abs(d2 - d0)
            root = np.where(is_linear, step[points] * d0 / (d0 - d1), np.nan)
            for side, relations in ((1, (">", ">=", "==")), (-1, ("<", "<=", "=="))):
                if condition.op in relations:
                    slope = (d1 - d0) * side
                    low[points] = np.fmax(low[points], np.where(slope > 0, root, np.nan))
                    high[points] = np.fmin(high[points], np.where(slope < 0, root, np.nan))
        return low, high

    def _count_violations(self, checks: list[_Check]) -> Array:
        """A condition without a value counts half as much as a false one."""
        total = np.zeros(self.rows.shape)
        for condition, index, points in checks:
            truth = self._evaluate(condition, index, points, _CANDIDATE_COUNT)
            total[:, points] += np.where(truth == 1, 0, np.where(truth == 0, 2, 1))
        return total


_PRIORITIES = np.array([0.6, 0.6, 0.9, 0.9, 0.3, 0.1])[:, None]  # of the candidates below


def _make_candidates(low: Array, high: Array, value: Array, fraction: Array) -> Array:
    has_low, has_high = np.isfinite(low), np.isfinite(high)
    ray = np.where(has_low, low + abs(value), np.where(has_high, high - abs(value), value))
    near = np.where(has_low, low + fraction, np.where(has_high, high - fraction, -value))
    inner = np.where(has_low & has_high, low + fraction * (high - low), ray)
    candidates = np.array([low, high, inner, np.where(has_low, ray, value), near, fraction / 8])
    return np.where(np.isfinite(candidates), candidates, inner)


def _iter_conditions(p: Poly, signs: int) -> Iterator[tuple[Expr, Expr, Expr]]:
    """Conditions in INDEX that say that p has one of `signs`, each with the range of INDEX."""
    x = p.atom
    if x and x.kind in ("All", "AllInf") and signs == POSITIVE:
        low, high, *parameters = map(poly_to_expr, x.args)
        body = substitute(x.label, {f"${i}": value for i, value in enumerate(parameters)})
        for part in iter_conjuncts(body):
            yield part, low, high if x.kind == "All" else INFINITY
    elif signs in _RELATIONS and not get_atoms_of_kind(p, _UNSOLVED_KINDS):
        left = filter_terms(p, lambda _, c: c > 0)
        sides = (_truncate_sums(poly_to_expr(side)) for side in (left, left - p))
        yield Node(_RELATIONS[signs], tuple(sides)), Fraction(0), Fraction(0)


_UNSOLVED_KINDS = ("SummableInf", "All", "AllInf")


def _truncate_sums(expr: Expr) -> Expr:
    """End each infinite sum with the table."""
    if expr == INFINITY:
        return Fraction(config.SAMPLED_INDICES[-1])
    if not isinstance(expr, Node):
        return expr
    return Node(expr.op, tuple(map(_truncate_sums, expr.args)))
