"""Estimates of a probability, and of a mean hitting time from runs that may be censored."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from scipy.special import betaincinv

CONFIDENCE = 0.99


class Interval(NamedTuple):
    lower: float
    upper: float


def compute_binomial_interval(
    successes: int, trials: int, confidence: float = CONFIDENCE
) -> Interval:
    """The exact interval of Clopper and Pearson."""
    tail, failures = (1 - confidence) / 2, trials - successes
    # The usual outcomes have a closed form, and scipy takes longer to load than the runs take.
    if not failures:
        return Interval(tail ** (1 / trials), 1.0)
    if not successes:
        return Interval(0.0, 1 - tail ** (1 / trials))
    return Interval(
        float(betaincinv(successes, failures + 1, tail)),
        float(betaincinv(successes + 1, failures, 1 - tail)),
    )


@dataclass(frozen=True)
class TimeSummary:
    """Statistics of hitting times. Every run counts in each of them.

    `mean` and `stderr` are None if any run is censored: the sample does not determine them.
    `restricted_mean` counts a censored run as the budget, so it estimates a lower bound on the
    mean. `expected_running_time` (ERT) is all generations per finished run. It estimates the mean
    time with a restart at the budget, which is the mean itself if the time is memoryless.
    """

    runs: int
    censored: int
    mean: float | None = None
    stderr: float | None = None
    restricted_mean: float | None = None
    expected_running_time: float | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "runs": self.runs,
            "censored": self.censored,
            "mean_generations": self.mean,
            "stderr_generations": self.stderr,
            "restricted_mean_generations": self.restricted_mean,
            "expected_running_time": self.expected_running_time,
        }

    def __str__(self) -> str:
        if not self.censored:
            error = "" if self.stderr is None else f" +- {self.stderr:.2g}"
            mean = "" if self.mean is None else f"{self.mean:.6g}{error} "
            return f"{mean}({self.runs:,} runs)"
        running_time = self.expected_running_time
        restarts = "" if running_time is None else f"; {running_time:.6g} with restarts"
        return (
            f"above {self.restricted_mean:.6g} "
            f"({self.censored:,} of {self.runs:,} runs censored{restarts})"
        )


def summarize_times(
    times: Sequence[float | None] | NDArray[np.float64], budget: float | NDArray[np.float64]
) -> TimeSummary:
    """None or infinity marks a run that was censored at `budget`.

    >>> print(summarize_times([4, None, None], budget=10))
    above 8 (2 of 3 runs censored; 24 with restarts)
    """
    values = np.asarray(times, dtype=np.float64)
    runs, is_finished = len(values), np.isfinite(values)
    if not runs:
        return TimeSummary(0, 0)
    finished = int(is_finished.sum())
    restricted_mean = float(np.where(is_finished, values, np.asarray(budget, np.float64)).mean())
    running_time = restricted_mean * (runs / finished) if finished else None
    if finished < runs:
        return TimeSummary(runs, runs - finished, None, None, restricted_mean, running_time)
    stderr = float(values.std(ddof=1)) / math.sqrt(runs) if runs > 1 else None
    return TimeSummary(runs, 0, restricted_mean, stderr, restricted_mean, running_time)
