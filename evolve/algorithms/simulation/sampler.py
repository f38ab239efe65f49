"""One draw from each of many discrete distributions at once."""

import numpy as np

from evolve.algorithms.simulation.state_space import Indices
from evolve.algorithms.simulation.transitions import TransitionTable

_BUCKETS = 64


class RowSampler:
    """Inverts each row's cumulative sums with a guide table (Chen and Asau, 1974).

    The weights of a row need not sum to 1. A row of zeros gives its first target.
    """

    def __init__(self, table: TransitionTable) -> None:
        row_count, width = table.targets.shape
        cumulative = np.cumsum(table.probabilities, axis=1)
        cumulative[cumulative[:, -1] == 0] = 1
        cumulative /= cumulative[:, -1:].copy()
        cumulative *= _BUCKETS
        rows = np.arange(row_count)[:, None]
        buckets = np.ceil(cumulative).astype(np.intp) + rows * (_BUCKETS + 1)
        histogram = np.bincount(buckets.ravel(), minlength=row_count * (_BUCKETS + 1))
        guide = np.cumsum(histogram.reshape(row_count, -1)[:, :-1], axis=1) + rows * width
        self._guide, self._cumulative = guide.ravel(), cumulative.ravel()
        self._targets = table.targets.ravel()

    def draw_targets(self, rows: Indices, rng: np.random.Generator) -> Indices:
        points = rng.random(len(rows))
        points *= _BUCKETS
        entries = self._guide.take(rows * _BUCKETS + points.astype(np.intp))
        pending = (self._cumulative.take(entries) <= points).nonzero()[0]
        while len(pending):
            entries[pending] = advanced = entries.take(pending) + 1
            pending = pending[self._cumulative.take(advanced) <= points.take(pending)]
        return np.asarray(self._targets.take(entries))
