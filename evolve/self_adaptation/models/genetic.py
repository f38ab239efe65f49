"""The simple genetic algorithm without crossover, equations (5) and (6)."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

from numpy.random import Generator
from numpy.typing import NDArray

from evolve.self_adaptation.densities import Density, apply_kernel, make_uniform, merge_outcomes
from evolve.self_adaptation.information import Floats
from evolve.self_adaptation.loop import Algorithm, Points


def build_simple_ga(
    fitness: Callable[[Points], NDArray[Any]], rate: float, offspring: int
) -> Algorithm[Points]:
    """The parameters are a population of bit strings, and evaluation is proportional to fitness."""

    def sample(population: Points, rng: Generator) -> Points:
        parents = population[rng.integers(len(population), size=offspring)]
        mutants: Points = parents ^ (rng.random(parents.shape) < rate)
        return mutants

    return Algorithm(sample, fitness, resample_population)


def resample_population(
    population: Points, points: Points, weights: Floats, rng: Generator
) -> Points:
    """Equation (6): draw the next population from the evaluation density."""
    edges = weights.cumsum()
    chosen = edges.searchsorted(rng.random(len(population)) * edges[-1], "right")
    parents: Points = points.take(chosen, 0)
    return parents


def compute_product_law[A](law: Density[A], count: int) -> Density[tuple[A, ...]]:
    """The law of `count` independent draws: the paper's square brackets."""
    return {
        drawn: prod((law[x] for x in drawn), start=Fraction(1))
        for drawn in product(law, repeat=count)
    }


def compute_transition_law[A](
    population: Sequence[A],
    kernel: Callable[[A], Density[A]],
    fitness: Callable[[A], int],
    offspring: int,
) -> Density[tuple[A, ...]]:
    """The exact law of the next population, by listing every sample."""

    def select(sample: tuple[A, ...]) -> Density[tuple[A, ...]]:
        mass = sum(map(fitness, sample))
        return compute_product_law(
            merge_outcomes((x, Fraction(fitness(x), mass)) for x in sample), len(population)
        )

    return apply_kernel(
        compute_product_law(apply_kernel(make_uniform(population), kernel), offspring), select
    )
