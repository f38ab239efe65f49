"""Definition 1, the one loop of evolutionary search, and the natural updates of Definition 2."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evolve.self_adaptation.densities import compute_kl_divergence
from evolve.self_adaptation.information import Floats
from proofs.checker.errors import InputError

type Points = NDArray[Any]  # one point of the search space per entry of the first axis


@dataclass(frozen=True)
class Algorithm[Q]:
    """A model to `sample`, an evaluation and an `update` of the parameters, equations (1) to (4).

    `evaluate` gives each point a quality of at least 0, and the loop scales these to a density.
    The best `elitists` points of each sample are appended to the next.
    """

    sample: Callable[[Q, Generator], Points]
    evaluate: Callable[[Points], NDArray[Any]]
    update: Callable[[Q, Points, Floats, Generator], Q]
    elitists: int = 0


@dataclass(frozen=True)
class Generation[Q]:
    """A sample, its evaluation density, and the parameters after the update."""

    points: Points
    weights: Floats
    parameters: Q


def iter_generations[Q](
    algorithm: Algorithm[Q], parameters: Q, rng: Generator, elite: Points | None = None
) -> Iterator[Generation[Q]]:
    """Yield generations without end. `elite` is appended to the first sample."""
    while True:
        points = algorithm.sample(parameters, rng)
        if elite is not None:
            points = np.concatenate((points, elite))
        weights = _normalize_qualities(algorithm.evaluate(points), len(points))
        parameters = algorithm.update(parameters, points, weights, rng)
        yield Generation(points, weights, parameters)
        elite = points[select_best(weights, algorithm.elitists)] if algorithm.elitists else None


def _normalize_qualities(qualities: NDArray[Any], count: int) -> Floats:
    mass = qualities.sum()
    if qualities.shape != (count,) or not 0 < mass < np.inf or qualities.min() < 0:
        raise InputError(
            "an evaluation must give each point one finite quality of at least 0, and not all 0. "
            "Shift the fitness, or evaluate by rank."
        )
    weights: Floats = qualities / mass
    return weights


def select_best(scores: NDArray[Any], count: int) -> NDArray[np.intp]:
    """The indices of the highest scores. Of equals, the earlier wins."""
    return np.argsort(-scores, kind="stable")[:count]


def compute_ranks(fitness: NDArray[Any]) -> Floats:
    """From 1 for the worst. Ties share their mean rank."""
    ordered = np.sort(fitness)
    return (ordered.searchsorted(fitness, "left") + ordered.searchsorted(fitness, "right") + 1) / 2


def evaluate_by_truncation(fitness: NDArray[Any], count: int) -> Floats:
    """Equal quality for the best `count` points, and none for the rest."""
    qualities = np.zeros(len(fitness))
    qualities[select_best(fitness, count)] = 1
    return qualities


def adopt_parameters[Q, X](
    candidates: Iterable[Q],
    model: Callable[[Q], Mapping[X, Fraction | float]],
    evaluation: Mapping[X, Fraction | float],
) -> Q:
    """Equation (7) by brute force, with the evaluation first: the least KL(E || M_q)."""
    return min(
        candidates, key=lambda parameters: compute_kl_divergence(evaluation, model(parameters))
    )


def approach_parameters(parameters: NDArray[Any], adopted: NDArray[Any], rate: Any) -> NDArray[Any]:
    """Equation (9). Rate 1 adopts, and rate 0 stays."""
    moved: NDArray[Any] = (1 - rate) * parameters + rate * adopted
    return moved
