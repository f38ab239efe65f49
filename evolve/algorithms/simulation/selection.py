"""From the distribution of one offspring to that of the next parent, in doubles."""

import numpy as np
from flint import arb

from evolve.algorithms.landscape import Landscape
from evolve.algorithms.simulation.mutation import compute_log_binomials
from evolve.algorithms.simulation.state_space import (
    INFEASIBLE,
    PRECISION,
    Acceptance,
    Floats,
    Indices,
    StateSpace,
    compute_max_neutral_gain,
    evaluate_float,
)
from proofs.numeric.precision import working_precision

# Up to these, sampled estimates are summed over every count of +1.
_MAX_SUMMED_SAMPLES = 10**4
_MAX_SUMMED_STATES = 5_000
_MAX_SUMMED_OPERATIONS = 2 * 10**10


def compute_any_probability(probability: Floats, trials: int) -> Floats:
    """1 - (1 - probability)^trials, with no cancellation."""
    with np.errstate(divide="ignore"):
        return -np.expm1(float(trials) * np.log1p(-np.minimum(probability, 1)))


def _compute_best_factors(levels: Indices, probabilities: Floats, offspring: int) -> Floats:
    """The probability of being the best offspring, over that of being a given one.

    In each row, `levels` descend. The best is in a level if none is above it and not all are below
    it. Ties are uniform, so the entries of a level share that in proportion.
    """
    is_first = np.ones(levels.shape, dtype=np.bool_)
    is_first[:, 1:] = levels[:, 1:] != levels[:, :-1]
    before = np.zeros(levels.shape)
    before[:, 1:] = np.cumsum(probabilities[:, :-1], axis=1)
    above = np.minimum(before[is_first], 1)
    mass = np.add.reduceat(probabilities.ravel(), np.flatnonzero(is_first))
    with np.errstate(divide="ignore", invalid="ignore"):
        none_above = np.exp(float(offspring) * np.log1p(-above))
        best = none_above * compute_any_probability(mass / (1 - above), offspring)
        factors = np.where(mass > 0, best / mass, 0.0)
    return np.asarray(factors[np.cumsum(is_first).reshape(levels.shape) - 1])


class ExactSelection:
    def __init__(self, landscape: Landscape, space: StateSpace) -> None:
        self._space, self._acceptance = space, Acceptance(landscape)

    def select_offspring(
        self, parents: Indices, children: Indices, probabilities: Floats
    ) -> tuple[Indices, Floats]:
        """The moves of each of a column of `parents`, and their probabilities."""
        if (offspring := self._space.instance.offspring) > 1:
            order = np.argsort(-children, axis=1)
            children = np.take_along_axis(children, order, axis=1)
            probabilities = np.take_along_axis(probabilities, order, axis=1)
            levels = np.where(children == INFEASIBLE, -1, self._space.levels[children])
            probabilities *= _compute_best_factors(levels, probabilities, offspring)
        accepted = self._acceptance.get_probabilities(parents, children) * (children != parents)
        return np.maximum(children, 0), probabilities * accepted


def can_sum_samples(space: StateSpace) -> bool:
    samples = space.instance.samples
    return (
        samples is not None
        and samples <= _MAX_SUMMED_SAMPLES
        and len(space) <= _MAX_SUMMED_STATES
        and len(space) ** 2 * samples <= _MAX_SUMMED_OPERATIONS
    )


class SampledSelection:
    """An estimate is given by its number of errors, the samples that are -1."""

    def __init__(self, landscape: Landscape, space: StateSpace) -> None:
        instance = space.instance
        samples, self._offspring = instance.samples or 1, instance.offspring
        with working_precision(PRECISION):
            rates = [[float(arb(1 + sign * x)) / 2 for x in landscape.fitness] for sign in (-1, 1)]
        errors = np.arange(samples + 1)
        log_masses = compute_log_binomials(np.array([samples]), samples).T
        with np.errstate(divide="ignore", invalid="ignore"):
            for counts, log_rates in zip(
                (errors, samples - errors), np.log(np.maximum(rates, 0)), strict=True
            ):
                log_masses = log_masses + np.where(counts == 0, 0.0, log_rates[:, None] * counts)
        # Entry [i, k] is the probability of k errors in state i. Subnormal numbers would be slow.
        self._masses = np.where(log_masses > -340, np.exp(log_masses), 0.0)
        self._masses /= self._masses.sum(axis=1, keepdims=True)
        # Entry [i, k] is the probability that parent i gives way to an offspring with k errors.
        self._acceptance = np.ones_like(self._masses)
        if instance.model.selection != "comma":
            at_least = np.cumsum(np.pad(self._masses, ((0, 0), (0, 1)))[:, ::-1], axis=1)[:, ::-1]
            gain, neutral = (
                compute_max_neutral_gain(instance),
                evaluate_float(instance, instance.model.neutral),
            )
            self._acceptance = (1 - neutral) * at_least[
                :, np.minimum(errors + gain + 1, samples + 1)
            ]
            self._acceptance += neutral * at_least[:, np.maximum(errors - gain, 0)]

    def select_offspring(
        self, parents: Indices, children: Indices, probabilities: Floats
    ) -> tuple[Indices, Floats]:
        state_count = len(self._masses)
        rows = np.zeros((len(parents), state_count + 1))  # the last column takes INFEASIBLE
        np.put_along_axis(rows, children, probabilities, axis=1)
        rows, weights = rows[:, :-1], self._acceptance[parents[:, 0]]
        if self._offspring > 1:
            levels = np.broadcast_to(-np.arange(weights.shape[1]), weights.shape)
            weights *= _compute_best_factors(levels, rows @ self._masses, self._offspring)
        targets = np.arange(state_count)
        return targets, rows * (weights @ self._masses.T) * (targets != parents)
