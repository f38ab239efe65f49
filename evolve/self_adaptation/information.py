"""Pairwise mutual information of samples, in floating point."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Symbols = NDArray[np.integer[Any]]

_BATCH_ROWS = 1024  # bounds the memory


def count_distinct_rows(points: Symbols) -> tuple[Symbols, Floats]:
    """Each different row, and its share of all rows."""
    rows = np.ascontiguousarray(points)
    packed = rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel()
    _, first, counts = np.unique(packed, return_index=True, return_counts=True)
    return rows[first], counts / len(rows)


def compute_pair_tables(points: Symbols, weights: Floats, arity: int) -> Floats:
    """tables[i, j, a, b] is the weight of the rows with a at position i and b at position j."""
    size = points.shape[1]
    tables = np.zeros((size * arity, size * arity))
    for start in range(0, len(points), _BATCH_ROWS):
        rows = slice(start, start + _BATCH_ROWS)
        marks = np.eye(arity)[points[rows]].reshape(-1, size * arity)
        tables += (marks.T * weights[rows]) @ marks
    return tables.reshape(size, arity, size, arity).transpose(0, 2, 1, 3)


def compute_pointwise_information(tables: Floats) -> Floats:
    """log2 of p(a, b) / (p(a) p(b)) on the last two axes, and 0 where p(a, b) is."""
    independent = tables.sum(-1, keepdims=True) * tables.sum(-2, keepdims=True)
    bits: Floats = np.log2(np.divide(tables, independent, np.ones_like(tables), where=tables > 0))
    return bits


def compute_mutual_information(tables: Floats) -> Floats:
    """In bits, of each joint table on the last two axes."""
    bits: Floats = np.maximum((tables * compute_pointwise_information(tables)).sum((-2, -1)), 0)
    return bits


def compute_contrast(bits: Floats, block: int) -> float:
    """The mean information of the pairs an integer of blocks apart, over that of the others."""
    rows, columns = np.triu_indices(len(bits), 1)
    aligned = (columns - rows) % block == 0
    within, across = (float(bits[rows, columns][pairs].mean()) for pairs in (aligned, ~aligned))
    if across == 0:
        return np.inf if within else 1.0
    return within / across
