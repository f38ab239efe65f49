"""Advances many runs one generation at a time, for the models that have no transition table.

A parent is a row of counts or, for a prefix model, of bits.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evolve.algorithms.landscape import Landscape
from evolve.algorithms.reference import require_drawable_samples
from evolve.algorithms.simulation.mutation import compute_rate_mixture
from evolve.algorithms.simulation.state_space import (
    INFEASIBLE,
    Acceptance,
    Floats,
    Indices,
    StateSpace,
    compute_max_neutral_gain,
    evaluate_float,
)

type Genomes = NDArray[Any]


class GenerationStepper:
    def __init__(self, landscape: Landscape, space: StateSpace) -> None:
        self._space, instance = space, space.instance
        model = instance.model
        self._sizes, self._is_prefix = np.array(instance.sizes), model.is_prefix
        self._mixture = None if model.mutation == "one-bit" else compute_rate_mixture(instance)
        if self._mixture:
            self._cumulative_weights = np.cumsum(self._mixture[1])[:-1]
        self._acceptance = Acceptance(landscape)
        self._neutral = evaluate_float(instance, model.neutral)
        if instance.samples is not None:
            require_drawable_samples(instance.samples)
            self._max_neutral = compute_max_neutral_gain(instance)

    def create_genomes(self, states: Indices, rng: np.random.Generator) -> Genomes:
        counts = self._space.counts[states]
        if not self._is_prefix:
            return counts
        positions = np.arange(self._sizes[0])
        is_random_one = rng.random((len(states), len(positions))) < 1 / 2
        return (positions < counts) | ((positions > counts) & is_random_one)

    def run_generation(
        self, parents: Genomes, states: Indices, rng: np.random.Generator
    ) -> tuple[Genomes, Indices]:
        offspring = self._space.instance.offspring
        children = self._mutate_genomes(np.repeat(parents, offspring, axis=0), rng)
        counts = children
        if self._is_prefix:
            counts = np.where(children.all(axis=1), self._sizes, children.argmin(axis=1))[:, None]
        child_states = self._space.find_indices(counts.astype(np.intp, copy=False))
        scores = np.where(child_states == INFEASIBLE, -1, self._draw_scores(child_states, rng))
        # The offspring are exchangeable, so the first of the best is a uniform choice among them.
        best = scores.reshape(-1, offspring).argmax(axis=1) + offspring * np.arange(len(states))
        probabilities = self._compute_acceptance(states, child_states[best], scores[best], rng)
        is_accepted = rng.random(len(states)) < probabilities
        return (
            np.where(is_accepted[:, None], children[best], parents),
            np.where(is_accepted, child_states[best], states),
        )

    def _mutate_genomes(self, genomes: Genomes, rng: np.random.Generator) -> Genomes:
        if self._mixture is None:
            positions = rng.integers(self._sizes.sum(), size=(len(genomes), 1))
            if self._is_prefix:
                return np.asarray(genomes ^ (positions == np.arange(self._sizes[0])))
            # Within a block, the ones come first.
            positions = positions - (np.cumsum(self._sizes) - self._sizes)
            is_inside = (positions >= 0) & (positions < self._sizes)
            return np.asarray(genomes + is_inside * np.where(positions < genomes, -1, 1))
        rates = self._mixture[0]
        if len(rates) > 1:
            rates = rates[np.searchsorted(self._cumulative_weights, rng.random((len(genomes), 1)))]
        if self._is_prefix:
            return np.asarray(genomes ^ (rng.random(genomes.shape) < rates))
        return genomes + rng.binomial(self._sizes - genomes, rates) - rng.binomial(genomes, rates)

    def _draw_scores(self, states: Indices, rng: np.random.Generator) -> Indices:
        """Natural numbers in the order of the estimates."""
        space = self._space
        if space.instance.samples is None:
            return np.asarray(space.levels[states])
        probabilities = np.clip((1 + space.fitness[states]) / 2, 0, 1)
        return np.asarray(rng.binomial(space.instance.samples, probabilities))

    def _compute_acceptance(
        self, parents: Indices, children: Indices, scores: Indices, rng: np.random.Generator
    ) -> Floats:
        instance = self._space.instance
        if instance.samples is None or instance.model.selection == "comma":
            return self._acceptance.get_probabilities(parents, children)
        gains = scores - self._draw_scores(parents, rng)
        if_neutral = (gains >= -self._max_neutral) * self._neutral
        return np.where(
            children == INFEASIBLE, 0.0, np.maximum(gains > self._max_neutral, if_neutral)
        )

    def is_goal_closed(self) -> bool:
        """Whether selection never accepts a state outside the goal from one inside it."""
        space = self._space
        outside = np.flatnonzero(~space.is_goal)[-1:]
        inside = np.flatnonzero(space.is_goal)[:, None]
        instance = space.instance
        return (
            instance.samples is None
            and not instance.has_adversary
            and not self._acceptance.get_probabilities(inside, outside).any()
        )
