"""Tests of hitting times that are valid for every sample size and any censoring."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr, bdtrc, logsumexp

from checks.runtime.observations import Observations
from evolve.statistics import Interval

# The fractions of its capital that the test of a mean stakes on each run.
_STAKES = (0.003, 0.01, 0.03, 0.1, 0.3, 0.6, 0.9)


class Checkpoint(NamedTuple):
    """How many runs had finished by `generation`, and the model's probability of that.

    Up to `undetermined` more may have: they were censored earlier. Under an adversary,
    `probability` ranges over all strategies. The p-values are one-sided and not adjusted.
    """

    generation: int
    finished: int
    undetermined: int
    probability: Interval
    p_too_slow: float
    p_too_fast: float


def compute_binomial_tails(
    min_count: int, max_count: int, trials: int, probability: Interval
) -> tuple[float, float]:
    """The p-values of "too few" and "too many", for a count and a probability known to ranges."""
    lower, upper = (min(max(end, 0.0), 1.0) for end in probability)
    return float(bdtr(max_count, trials, lower)), float(bdtrc(min_count - 1, trials, upper))


def evaluate_checkpoint(data: Observations, generation: int, probability: Interval) -> Checkpoint:
    finished = int(np.count_nonzero(data.times <= float(generation)))
    undetermined = int(np.count_nonzero(np.isinf(data.times) & (data.budgets < float(generation))))
    tails = compute_binomial_tails(finished, finished + undetermined, len(data.times), probability)
    return Checkpoint(generation, finished, undetermined, probability, *tails)


def compute_mean_p_value(data: Observations, max_mean: float) -> float:
    """A p-value of E(T) <= max_mean that assumes only T >= 0.

    Under that hypothesis, the product of 1 - s + s*T/max_mean over the runs has a mean of at most
    1 for each stake s, and so has the average over the stakes. Markov's inequality does the rest.
    A censored run counts as its budget, which can only lower the product.
    """
    times = np.where(np.isinf(data.times), data.budgets, data.times)
    if max_mean <= 0:
        return float(max_mean == 0 and not times.any())
    log_products = [np.log1p(stake * (times / max_mean - 1)).sum() for stake in _STAKES]
    return math.exp(min(0.0, math.log(len(_STAKES)) - logsumexp(log_products)))
