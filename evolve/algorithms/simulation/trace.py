"""The trajectories of the first runs."""

import numpy as np

from evolve.algorithms.simulation.state_space import Floats, Indices

# Every step up to this one is recorded. From there, the gaps grow in proportion to the step.
MAX_RECORDED_STEPS = 2_000


class Trace:
    """Records the runs of a block whose index is below `run_count`."""

    def __init__(self, run_count: int) -> None:
        self.run_count, self.is_complete = run_count, True
        self._steps = 0
        self._parts: list[tuple[Indices, Floats, Indices]] = []

    def record_step(self, runs: Indices, generations: Floats, states: Indices) -> None:
        """`runs` is ascending. The arrays are copied."""
        if self.run_count <= 0 or not (count := np.searchsorted(runs, self.run_count)):
            return
        self._steps += 1
        if self._steps % max(1, 2 * self._steps // MAX_RECORDED_STEPS):
            self.is_complete = False
        else:
            self._parts.append(
                (runs[:count].copy(), generations[:count].copy(), states[:count].copy())
            )

    def split_runs(self) -> list[tuple[Floats, Indices]]:
        """The generations and the states of each recorded run."""
        if not self._parts:
            return []
        runs, generations, states = map(np.concatenate, zip(*self._parts, strict=True))
        order = np.argsort(runs, kind="stable")
        parts = np.split(order, np.flatnonzero(np.diff(runs[order])) + 1)
        return [(generations[part], states[part]) for part in parts]
