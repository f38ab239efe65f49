"""Elements of sequences, sums and other binders evaluated at many points at once."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import override

import numpy as np
from numpy.typing import ArrayLike

from proofs.checker.polynomial import Atom
from proofs.checker.semantics import INDEX, LOG_INDEX
from proofs.checker.syntax import INFINITY, Expr, Node, get_free_names
from proofs.language.operators import get_operator
from proofs.numeric.arrays import Array, ArrayEvaluator, compute_log_factorial
from proofs.search import config

# Column j of a table has the element at index config.SAMPLED_INDICES[j].
type Tables = Mapping[str, Array]

CONVERGENCE_KINDS = ("SummableInf", "Integrable", "IntegrableInf")


def get_elements(tables: Tables, name: Expr, rows: Array, indices: Array) -> Array:
    """The elements of a sequence at these points and indices. NaN where the table has none."""
    window = config.SAMPLED_INDICES
    is_sampled = (indices >= window.start) & (indices < window.stop)
    if name not in tables:
        return np.full(is_sampled.shape, np.nan, np.longdouble)
    columns = np.where(is_sampled, indices - window.start, 0).astype(int)
    return np.where(is_sampled, tables[str(name)][rows.astype(int), columns], np.nan)


class SampleEvaluator(ArrayEvaluator):
    """The column under a sequence's name has each point's row in the table of that sequence.

    Two sides of a comparison are equal if they differ by less than `tolerance` times their terms.
    """

    def __init__(self, columns: Mapping[str, ArrayLike], tables: Tables, tolerance: float):
        super().__init__(
            columns,
            np.longdouble,
            config.MAX_SAMPLED_TERMS,
            config.MAX_SAMPLED_INNER_TERMS,
            config.MIN_SAMPLED_SUM_RATIO,
        )
        self.tables, self.tolerance = tables, tolerance

    @override
    def visit_element(self, node: Node) -> Array:
        name, index = node.args
        rows = self.columns.get(str(name), np.zeros(()))
        return get_elements(self.tables, name, rows, self.evaluate_term(index))

    @override
    def visit_exp(self, node: Node) -> Array:
        value = super().visit_exp(node)
        return np.where((value > 0) & np.isfinite(value), value, np.nan)  # no underflow

    @override
    def visit_comparison(self, node: Node) -> Array:
        (left, left_scale), (right, right_scale) = map(self._evaluate_with_scale, node.args)
        difference = left - right
        is_tie = abs(difference) <= self.tolerance * (left_scale + right_scale)
        truth = getattr(np, get_operator(node.op).numpy)(np.where(is_tie, 0, difference), 0)
        return np.where(np.isfinite(difference), truth, np.nan)

    def _evaluate_with_scale(self, expr: Expr) -> tuple[Array, Array]:
        if isinstance(expr, Node) and expr.op == "+":
            values, scales = zip(*map(self._evaluate_with_scale, expr.args), strict=True)
            return reduce(np.add, values), reduce(np.add, scales)
        if isinstance(expr, Node) and expr.op in ("abs", "neg"):
            value, scale = self._evaluate_with_scale(expr.args[0])
            return abs(value) if expr.op == "abs" else -value, scale
        value = self.evaluate_term(expr)
        return value, abs(value)

    @override
    def visit_all(self, node: Node) -> Array:
        """0 if the condition is false at one of the first indices, and else 1."""
        index, low, high, condition = node.args
        if get_free_names(condition) & self.tables.keys():
            low = Node("max", (low, Fraction(config.SAMPLED_INDICES.start - 1)))
        last = Node("+", (low, Fraction(self.max_terms - 1)))
        last = last if high == INFINITY else Node("min", (high, last))
        ranges = self._evaluate_ranges((index, low, last, condition))
        return ranges.reduce(np.minimum, np.nan_to_num(ranges.terms, nan=1), 1)


def evaluate_body(
    body: Expr, index: Array, parameters: Sequence[Array], tables: Tables, tolerance: float
) -> Array:
    """The body of a binder atom at one index for each point."""
    columns = _make_columns(parameters, tables, len(index)) | {INDEX: index}
    return SampleEvaluator(columns, tables, tolerance).evaluate(body)


def evaluate_binder(x: Atom, args: Sequence[Array], tables: Tables) -> Array:
    """The values of `x` from those of its arguments. NaN where the range is too long."""
    low, high, *parameters = args
    if x.kind == "Sum" and x.label == LOG_INDEX:
        high = np.where(high > config.MAX_SAMPLED_FACTORIAL, np.nan, np.maximum(high, low - 1))
        return compute_log_factorial(high) - compute_log_factorial(low - 1)
    kind = x.kind.removesuffix("Inf")
    if x.kind in CONVERGENCE_KINDS or kind == "AllReal":  # no finite computation contradicts these
        return np.ones_like(low)
    if kind in ("Sum", "Integral") and x.kind != "Sum" and len(low) > config.MAX_SAMPLED_LIMITS:
        values = np.full_like(low, np.nan)
        subset = slice(config.MAX_SAMPLED_LIMITS)
        values[subset] = evaluate_binder(x, [column[subset] for column in args], tables)
        return values
    columns = _make_columns(parameters, tables, len(low)) | {"#low": low, "#high": high}
    binder = Node(kind, (INDEX, "#low", "#high" if kind == x.kind else INFINITY, x.label))
    return SampleEvaluator(columns, tables, config.SAMPLED_TIE_TOLERANCE).evaluate(binder)


def _make_columns(parameters: Sequence[Array], tables: Tables, count: int) -> dict[str, Array]:
    rows = dict.fromkeys(tables, np.arange(count))
    return rows | {f"${i}": column for i, column in enumerate(parameters)}
