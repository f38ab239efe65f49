"""Syntax trees evaluated in floating point at many points at once.

The values are estimates, so they may guide a search or a simulation but never decide a verdict.
NaN stands for a term that is undefined or cannot be estimated, such as an element of a
sequence or a sum that converges slowly.
"""

from collections.abc import Mapping
from copy import copy
from fractions import Fraction
from functools import cache, reduce
from typing import Any, NamedTuple, override

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from proofs.checker.syntax import INFINITY, Expr, Node, get_free_names
from proofs.language.interpreter import Interpreter
from proofs.language.operators import OPERATORS
from proofs.numeric.evaluate import enclose_value

type Array = NDArray[Any]

MAX_TERMS = 100_000
_INFINITE_TERMS, _QUADRATURE_NODES = 256, 160
_MAX_TABULATED = 5000  # factorials and harmonic numbers past this come from asymptotic series


def evaluate_array(
    expr: Expr, columns: Mapping[str, ArrayLike], dtype: DTypeLike = np.float64
) -> Array:
    """Return the values at all points; `columns` broadcast. A condition is 1, 0 or NaN.

    >>> from proofs.checker.parser import parse
    >>> evaluate_array(parse("if(k < 2, 1/k, sum(i, 1, k, i))", ["k"]), {"k": [0, 1, 2, 3]})
    array([nan,  1.,  3.,  6.])
    """
    return ArrayEvaluator(columns, dtype).evaluate(expr)


class _Ranges(NamedTuple):
    """The terms of a binder at all points, concatenated. A point that is not valid has none."""

    terms: Array
    starts: Array
    lengths: Array
    is_valid: Array
    shape: tuple[int, ...]

    def reduce(self, combine: np.ufunc, terms: Array, empty_value: float) -> Array:
        values = np.where(self.is_valid, empty_value, np.nan).astype(terms.dtype)
        if len(starts := self.starts[self.lengths > 0]):
            values[self.lengths > 0] = combine.reduceat(terms, starts)
        return values.reshape(self.shape)


class ArrayEvaluator(Interpreter[Array, Array]):
    """A sum or product of more than `max_terms` terms is NaN; inside another, `max_inner_terms`.

    So is a sum that cancels to less than `min_sum_ratio` of the sum of its terms' magnitudes.
    """

    def __init__(
        self,
        columns: Mapping[str, ArrayLike],
        dtype: DTypeLike = np.float64,
        max_terms: int = MAX_TERMS,
        max_inner_terms: int = MAX_TERMS,
        min_sum_ratio: float = 0.0,
    ):
        self.columns = {name: np.asarray(column, dtype) for name, column in columns.items()}
        self.dtype: np.dtype[Any] = np.dtype(dtype)
        self.min_sum_ratio = min_sum_ratio
        self.max_terms, self.max_inner_terms = max_terms, max_inner_terms

    def evaluate(self, expr: Expr) -> Array:
        """Return a new array with the shape of the broadcast columns."""
        shape = np.broadcast_shapes(*(column.shape for column in self.columns.values()))
        with np.errstate(all="ignore"):
            return np.array(np.broadcast_to(self.evaluate_term(expr), shape), self.dtype)

    @override
    def visit_name(self, name: str) -> Array:
        return self.columns[name]

    @override
    def visit_number(self, number: Fraction) -> Array:
        return np.asarray(_convert_fraction(number), self.dtype)

    @override
    def visit_constant(self, node: Node) -> Array:
        return self.visit_number(_approximate_constant(node))

    @override
    def visit_add(self, node: Node) -> Array:
        return reduce(np.add, self.evaluate_arguments(node))

    @override
    def visit_multiply(self, node: Node) -> Array:
        return reduce(np.multiply, self.evaluate_arguments(node))

    @override
    def visit_negate(self, node: Node) -> Array:
        return -self.evaluate_term(node.args[0])

    @override
    def visit_divide(self, node: Node) -> Array:
        return _divide(*self.evaluate_arguments(node))

    @override
    def visit_power(self, node: Node) -> Array:
        base, exponent = self.evaluate_arguments(node)
        if self.dtype.itemsize <= 8:
            value = np.power(base, exponent)
        else:  # several times as fast as numpy's power in extended precision
            magnitude = np.where(exponent == 0, 1, np.exp(exponent * np.log(abs(base))))
            value = magnitude * np.power(np.where(base < 0, -1.0, 1.0), exponent.astype(float))
        is_undefined = np.isnan(base) | np.isnan(exponent) | ((base == 0) & (exponent < 0))
        return np.where(is_undefined, np.nan, value)

    @override
    def visit_sqrt(self, node: Node) -> Array:
        return np.asarray(np.sqrt(self.evaluate_term(node.args[0])))

    @override
    def visit_exp(self, node: Node) -> Array:
        return np.asarray(np.exp(self.evaluate_term(node.args[0])))

    @override
    def visit_log(self, node: Node) -> Array:
        logs = (np.log(np.where(x > 0, x, np.nan)) for x in self.evaluate_arguments(node))
        return reduce(_divide, logs)

    @override
    def visit_abs(self, node: Node) -> Array:
        return abs(self.evaluate_term(node.args[0]))

    @override
    def visit_round(self, node: Node) -> Array:
        return np.asarray(_get_ufunc(node)(self.evaluate_term(node.args[0])))

    @override
    def visit_extremum(self, node: Node) -> Array:
        return reduce(_get_ufunc(node), self.evaluate_arguments(node))

    @override
    def visit_factorial(self, node: Node) -> Array:
        return self._exponentiate_count(compute_log_factorial(self.evaluate_term(node.args[0])))

    @override
    def visit_binomial(self, node: Node) -> Array:
        n, k = self.evaluate_arguments(node)
        log_n, log_k, log_rest = map(compute_log_factorial, (n, k, n - k))
        is_zero = _is_natural(n) & (k == np.floor(k)) & ((k < 0) | (k > n))
        return np.where(is_zero, 0, self._exponentiate_count(log_n - log_k - log_rest))

    def _exponentiate_count(self, logarithm: Array) -> Array:
        return np.asarray(np.rint(np.exp(logarithm)), self.dtype)

    @override
    def visit_harmonic(self, node: Node) -> Array:
        n = self.evaluate_term(node.args[0])
        table = _tabulate_harmonic_numbers()
        tail = table[-1] + _estimate_harmonic(n) - _estimate_harmonic(np.longdouble(_MAX_TABULATED))
        return _look_up(table, n, tail).astype(self.dtype)

    @override
    def visit_if(self, node: Node) -> Array:
        truth, a, b = self.evaluate_arguments(node)
        return np.where(truth == 1, a, np.where(truth == 0, b, np.nan))

    @override
    def visit_series(self, node: Node) -> Array:
        if node.args[2] == INFINITY:
            return self._estimate_infinite_sum(node)
        combine = _get_ufunc(node)
        ranges = self._evaluate_ranges(node.args)
        values = ranges.reduce(combine, ranges.terms, combine.identity)
        if combine is np.add and self.min_sum_ratio:
            threshold = self.min_sum_ratio * ranges.reduce(np.add, abs(ranges.terms), 0)
            return np.where(abs(values) >= threshold, values, np.nan)
        return values

    def _estimate_infinite_sum(self, node: Node) -> Array:
        """A sum whose terms do not vanish within `_INFINITE_TERMS` has no estimate."""
        first = self.evaluate_term(node.args[1])
        indices = np.where(first == np.floor(first), first, np.nan)[..., None] + np.arange(
            _INFINITE_TERMS
        )
        terms = self._evaluate_on_grid(node, indices)
        total = terms.sum(axis=-1)
        has_converged = (
            abs(terms[..., -8:]).max(axis=-1) < np.finfo(self.dtype).eps * abs(total) / 16
        )
        return np.where(has_converged, total, np.nan)

    @override
    def visit_integral(self, node: Node) -> Array:
        """Use double-exponential quadrature, and give NaN unless every other node agrees."""
        low = self.evaluate_term(node.args[1])[..., None]
        t: Array = (np.arange(-_QUADRATURE_NODES, _QUADRATURE_NODES + 1) / 32).astype(self.dtype)
        offsets = np.exp(np.sinh(t))
        weights = offsets * np.cosh(t) / 32
        if node.args[2] != INFINITY:
            length = self.evaluate_term(node.args[2])[..., None] - low
            offsets, weights = (
                length * offsets / (1 + offsets),
                length * weights / (1 + offsets) ** 2,
            )
        terms = self._evaluate_on_grid(node, low + offsets) * weights
        total, scale = terms.sum(axis=-1), abs(terms).sum(axis=-1)
        error = abs(total - 2 * terms[..., ::2].sum(axis=-1)) + 1e6 * abs(terms[..., -1])
        return np.where(error <= 1e-11 * scale, total, np.nan)

    def _evaluate_on_grid(self, node: Node, grid: Array) -> Array:
        """Evaluate a binder's body with its index on an added last axis."""
        index, _, _, term = node.args
        names = get_free_names(term) & self.columns.keys()
        scope = {name: self.columns[name][..., None] for name in names} | {str(index): grid}
        return self._evaluate_inner_term(term, scope)

    def _evaluate_inner_term(self, term: Expr, scope: dict[str, Array]) -> Array:
        inner = copy(self)
        inner.columns, inner.max_terms = scope, self.max_inner_terms
        return inner.evaluate(term)

    @override
    def visit_maximum(self, node: Node) -> Array:
        ranges = self._evaluate_ranges(node.args)
        return ranges.reduce(_get_ufunc(node), ranges.terms, np.nan)

    @override
    def visit_all(self, node: Node) -> Array:
        ranges = self._evaluate_ranges(node.args)
        return ranges.reduce(np.minimum, ranges.terms, 1)

    @override
    def visit_success_probability(self, node: Node) -> Array:
        index, count, trial_count, term = node.args
        k = self.evaluate_term(count)
        ranges = self._evaluate_ranges((index, Fraction(1), trial_count, term), k.shape)
        masses = np.zeros((len(ranges.lengths), ranges.lengths.max(initial=0) + 2), self.dtype)
        masses[:, 0] = 1
        for trial in range(masses.shape[1] - 2):
            rows = ranges.lengths > trial
            p = ranges.terms[ranges.starts[rows] + trial, None]
            masses[rows] = masses[rows] * (1 - p) + np.roll(masses[rows], 1, axis=1) * p
        k = np.broadcast_to(k, ranges.shape).ravel()
        columns = np.where((k >= 0) & (k < masses.shape[1]), k, -1).astype(int)
        values = masses[np.arange(len(k)), columns]
        return np.where(ranges.is_valid & (k == np.floor(k)), values, np.nan).reshape(ranges.shape)

    def _evaluate_ranges(self, args: tuple[Expr, ...], shape: tuple[int, ...] = ()) -> _Ranges:
        index, low, high, term = args
        names = sorted(get_free_names(term) & self.columns.keys() - {index})
        limits = self.evaluate_term(low), self.evaluate_term(high)
        arrays = np.broadcast_arrays(np.empty(shape), *limits, *map(self.visit_name, names))
        first, last, *columns = (array.ravel() for array in arrays[1:])
        is_valid = (first == np.floor(first)) & (last == np.floor(last))
        is_valid &= last - first < self.max_terms
        lengths = np.where(is_valid, np.maximum(last - first + 1, 0), 0).astype(int)
        rows, starts = np.repeat(np.arange(len(lengths)), lengths), np.cumsum(lengths) - lengths
        scope = {name: column[rows] for name, column in zip(names, columns, strict=True)}
        scope[str(index)] = first[rows] + (np.arange(len(rows)) - starts[rows])
        return _Ranges(
            self._evaluate_inner_term(term, scope), starts, lengths, is_valid, arrays[0].shape
        )

    @override
    def visit_opaque(self, node: Node) -> Array:
        return np.asarray(np.nan, self.dtype)

    visit_element = visit_opaque

    @override
    def visit_comparison(self, node: Node) -> Array:
        left, right = self.evaluate_arguments(node)
        return np.where(np.isnan(left) | np.isnan(right), np.nan, _get_ufunc(node)(left, right))

    @override
    def visit_connective(self, node: Node) -> Array:
        decisive = node.op == "or"

        def combine(a: Array, b: Array) -> Array:
            return np.where((a == decisive) | (b == decisive), decisive, np.minimum(a, b))

        return reduce(combine, self.evaluate_arguments(node))

    @override
    def visit_not(self, node: Node) -> Array:
        return 1 - self.evaluate_term(node.args[0])


def compute_log_factorial(n: Array) -> Array:
    """Return log(n!) in extended precision, or NaN where n is not a natural number."""
    tail = np.asarray(np.nan)
    if np.any(n > _MAX_TABULATED):
        x = np.asarray(n, np.longdouble).clip(1)
        tail = (x + 0.5) * np.log(x) - x + np.log(2 * np.pi) / 2 + (1 - 1 / (30 * x * x)) / (12 * x)
    return _look_up(_tabulate_log_factorials(), n, tail)


def _get_ufunc(node: Node) -> np.ufunc:
    ufunc: np.ufunc = getattr(np, OPERATORS[node.op].numpy)
    return ufunc


def _divide(numerator: Array, denominator: Array) -> Array:
    return numerator / np.where(denominator == 0, np.nan, denominator)


def _is_natural(n: Array) -> Array:
    return np.asarray((n >= 0) & (n == np.floor(n)))


def _look_up(table: Array, n: Array, tail: Array) -> Array:
    is_tabulated = (n >= 0) & (n <= _MAX_TABULATED)
    value = np.where(is_tabulated, table[np.where(is_tabulated, n, 0).astype(int)], tail)
    return np.where(_is_natural(n), value, np.nan)


def _estimate_harmonic(n: Any) -> Any:
    """Return the harmonic number minus Euler's constant, for a large n."""
    return np.log(n) + 1 / (2 * n) - 1 / (12 * n * n)


@cache
def _tabulate_log_factorials() -> Array:
    return np.cumsum(np.log(np.arange(_MAX_TABULATED + 1, dtype=np.longdouble).clip(1)))


@cache
def _tabulate_harmonic_numbers() -> Array:
    return np.append(0, np.cumsum(1 / np.arange(1, _MAX_TABULATED + 1, dtype=np.longdouble)))


@cache
def _approximate_constant(node: Node) -> Fraction:
    return enclose_value(node, digits=25)[0]


def _convert_fraction(number: Fraction) -> Any:
    """Round to extended precision, also where the numerator or denominator would overflow."""
    numerator, denominator = number.as_integer_ratio()
    up, down = (max(0, n.bit_length() - 63) for n in (numerator, denominator))
    return np.ldexp(np.longdouble(numerator >> up) / np.longdouble(denominator >> down), up - down)
