"""Algorithms 1, 2 and 3 of Diochnos (2021) on bit strings, the reference for the simulator.

Bit i of a hypothesis says whether the conjunction has the variable x_i. Algorithms 2 and 3 differ
only in how they set q, t and the sample size, so they share `run_generation`.
"""

from collections.abc import Callable, Container, Iterator
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from evolve.algorithms.reference import Bits as Bits
from evolve.algorithms.reference import require_drawable_samples
from evolve.conjunctions.algebraic import Real
from evolve.conjunctions.problem import Problem, State

_MIN_SPARSE_LENGTH = 200

type Estimate = Callable[[Bits], Real]


def mutate(x: Bits, rng: np.random.Generator, rate: float | None = None) -> Bits:
    """A new string: x with each bit flipped independently, by default with probability 1/n."""
    n = len(x)
    rate = 1 / n if rate is None else rate
    if n * (1 - 100 * rate) < _MIN_SPARSE_LENGTH:
        return x ^ (rng.random(n) < rate)
    # The gaps between flipped bits are geometric, so a long string needs only a few draws.
    offspring, index = x.copy(), -1
    while (index := index + int(rng.geometric(rate))) < n:
        offspring[index] = not offspring[index]
    return offspring


def iterate_one_plus_one[Fitness: Any](
    f: Callable[[Bits], Fitness], n: int, rng: np.random.Generator
) -> Iterator[tuple[Bits, Fitness]]:
    """Algorithm 1. Yields x and f(x) in each generation from 0 on; the caller says when to stop."""
    x = rng.random(n) < 1 / 2
    fitness = f(x)
    while True:
        yield x, fitness
        offspring = mutate(x, rng)
        if (offspring_fitness := f(offspring)) >= fitness:
            x, fitness = offspring, offspring_fitness


def run_generation(
    h: Bits,
    q: int,
    t: Real,
    estimate: Estimate,
    rng: np.random.Generator,
    rate: float | None = None,
) -> Bits:
    """One generation of Algorithm 2 or 3."""
    offspring = mutate(h, rng, rate)
    if np.count_nonzero(offspring) > q:
        return h
    gain = estimate(offspring) - estimate(h)
    if gain > t:
        return offspring
    if gain >= -t:
        return offspring if rng.random() < 1 / 2 else h
    return h


def count_variables(h: Bits, target_size: int) -> State:
    """The good and the bad variables of h. The target is the first `target_size` variables."""
    return int(np.count_nonzero(h[:target_size])), int(np.count_nonzero(h[target_size:]))


def make_exact_estimator(problem: Problem) -> Estimate:
    by_counts = problem.compute_performance
    return lambda h: by_counts(count_variables(h, problem.target_size))


def draw_estimate(error_probability: float, samples: int, rng: np.random.Generator) -> Fraction:
    """Eq. (2) on a fresh sample. Only the error count matters, and that is binomial."""
    return Fraction(samples - 2 * int(rng.binomial(samples, error_probability)), samples)


def make_sampled_estimator(problem: Problem, rng: np.random.Generator) -> Estimate:
    samples = problem.get_sample_size()
    require_drawable_samples(samples)
    performance = problem.compute_performance
    error_probability = cache(lambda state: float(1 - performance(state)) / 2)
    return lambda h: draw_estimate(
        error_probability(count_variables(h, problem.target_size)), samples, rng
    )


def iterate_hypotheses(
    problem: Problem, estimate: Estimate, rng: np.random.Generator
) -> Iterator[Bits]:
    """The hypothesis of each generation, from generation 0 on."""
    (good, bad), size, rate = problem.start, problem.target_size, float(problem.rate)
    h = np.zeros(problem.n, dtype=np.bool_)
    h[:good] = h[size : size + bad] = True
    while True:
        yield h
        h = run_generation(h, problem.q, problem.t, estimate, rng, rate)


class ReferenceRun(NamedTuple):
    first_hit: int | None
    generations: int
    final: State
    success: bool


def run_reference(
    problem: Problem,
    budget: int,
    rng: np.random.Generator,
    *,
    sampled: bool = True,
    stop_in: Container[State] = (),
) -> ReferenceRun:
    """Run to the end of the budget, or until a state in `stop_in`."""
    performance, goal = make_exact_estimator(problem), 1 - problem.eps
    estimate = make_sampled_estimator(problem, rng) if sampled else performance
    first_hit = parent = None
    for generation, h in enumerate(iterate_hypotheses(problem, estimate, rng)):
        if h is not parent:
            parent, state, success = (
                h,
                count_variables(h, problem.target_size),
                performance(h) > goal,
            )
        if success and first_hit is None:
            first_hit = generation
        if generation == budget or state in stop_in:
            break
    return ReferenceRun(first_hit, generation, state, success)
