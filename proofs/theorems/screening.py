"""Tests obligations at many small states, so that the prover is not given false ones."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import chain
from math import prod
from typing import NamedTuple, override

import numpy as np

from proofs.checker.claims import Claim
from proofs.checker.obligations import Obligations
from proofs.checker.process import conjoin
from proofs.checker.syntax import Expr, Node, get_free_names
from proofs.numeric.arrays import Array, ArrayEvaluator
from proofs.numeric.evaluate import classify_point
from proofs.theorems.parameters import ParameterSampler

_ROWS_PER_POINT = 400
_MAX_CONFIRMATIONS = 4
_RELATIVE_TOLERANCE = 1e-11
# The number of points, and the range of their integers.
_SCALES = ((10, 0, 3), (14, 3, 9), (12, 10, 24), (6, 60, 3000))


class _TolerantEvaluator(ArrayEvaluator):
    """Sides that agree up to rounding are equal."""

    @override
    def visit_comparison(self, node: Node) -> Array:
        left, right = self.evaluate_arguments(node)
        is_tie = abs(left - right) < _RELATIVE_TOLERANCE * np.minimum(abs(left), abs(right))
        sides = ArrayEvaluator({"left": np.where(is_tie, right, left), "right": right})
        return sides.evaluate_term(Node(node.op, ("left", "right")))


def estimate(expr: Expr, columns: Mapping[str, Array | float]) -> Array:
    return _TolerantEvaluator(columns, max_terms=3000, max_inner_terms=50).evaluate(expr)


class Sample(NamedTuple):
    """Admissible parameters, exactly and as floats, with the sizes of the blocks there."""

    values: Mapping[str, Expr]
    floats: Mapping[str, float]
    sizes: tuple[int, ...]


class Screen:
    def __init__(self, obligations: Obligations):
        self.obligations = obligations
        self._rows: dict[tuple[str, ...], tuple[Array, dict[str, Array]]] = {}
        self._results: dict[tuple[object, ...], dict[str, Expr] | None] = {}

    @cached_property
    def samples(self) -> list[Sample]:
        """From small to large."""
        sampler = ParameterSampler(self.obligations.claim)
        samples = []
        for point in chain.from_iterable(sampler.iter_points(*scale) for scale in _SCALES):
            floats = {name: float(estimate(value, {})) for name, value in point.values.items()}
            sizes = (estimate(block.size, floats) for block in self.obligations.model.blocks)
            clipped = tuple(int(np.nan_to_num(size).clip(0, 1e9)) for size in sizes)
            samples.append(Sample(point.values, floats, clipped))
        return sorted(samples, key=lambda sample: sum(sample.sizes))

    def find_counterexample(self, claim: Claim) -> dict[str, Expr] | None:
        """A point where the obligation fails, confirmed by rigorous evaluation."""
        key = (claim.assume, claim.show)
        if key not in self._results:
            self._results[key] = self._search(claim) if self.samples else None
        return self._results[key]

    def _search(self, claim: Claim) -> dict[str, Expr] | None:
        names = tuple(name for name in claim.ints if name not in self.samples[0].values)
        if names not in self._rows:
            self._rows[names] = self._make_rows(names)
        indices, columns = self._rows[names]
        for assumption in claim.assume:
            if (
                get_free_names(assumption) & {*names}
                or assumption not in self.obligations.claim.assume
            ):
                is_kept = estimate(assumption, columns) == 1
                indices, columns = indices[is_kept], {x: y[is_kept] for x, y in columns.items()}
        if not len(indices):
            return None
        failing = np.flatnonzero(estimate(conjoin(claim.show), columns) != 1)
        # One row of each sample, so that overflow at one of them does not hide the others.
        _, firsts = np.unique(indices[failing], return_index=True)
        for row in failing[firsts][:_MAX_CONFIRMATIONS]:
            point = {**self.samples[indices[row]].values}
            point |= {name: Fraction(int(columns[name][row])) for name in names}
            if classify_point(claim, point) in ("refuted", "undefined"):
                return point
        return None

    def _make_rows(self, names: Sequence[str]) -> tuple[Array, dict[str, Array]]:
        """The index of each row's sample, and a column for each variable."""
        obligations, generator = self.obligations, np.random.default_rng(0)
        blocks = {obligations.age: 0}
        for index, x in enumerate(obligations.parent):
            flips = obligations.flips[2 * index : 2 * index + 2]
            blocks |= dict.fromkeys((x, obligations.child[x], obligations.rival[x], *flips), index)
        tables = []
        for sample in self.samples:
            shape = [sample.sizes[blocks[name]] + 1 for name in names]
            if prod(shape) <= _ROWS_PER_POINT:
                tables.append(np.indices(shape).reshape(len(names), -1))
            else:
                tables.append(np.array([_draw_counts(size - 1, generator) for size in shape]))
        counts = [table.shape[1] for table in tables]
        indices = np.repeat(np.arange(len(tables)), counts)
        columns = dict(zip(names, np.concatenate(tables, axis=1).astype(float), strict=True))
        for name in self.samples[0].floats:
            columns[name] = np.repeat([sample.floats[name] for sample in self.samples], counts)
        return indices, columns


def _draw_counts(size: int, generator: np.random.Generator) -> Array:
    """Numbers from 0 to `size`, more often near either end."""
    near = np.minimum(generator.geometric(0.4, _ROWS_PER_POINT) - 1, size)
    anywhere = generator.integers(0, size + 1, _ROWS_PER_POINT)
    return np.choose(generator.integers(0, 4, _ROWS_PER_POINT), [near, near, size - near, anywhere])
