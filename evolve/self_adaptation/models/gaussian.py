"""Covariance matrix adaptation as appendix A describes it: no step size and no cumulation."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evolve.self_adaptation.information import Floats
from evolve.self_adaptation.loop import Algorithm, Points, approach_parameters

# Arrays of fractions pass through these too, which gives the exact checks.
type CovarianceEstimator = Callable[[NDArray[Any], NDArray[Any]], NDArray[Any]]


class Gaussian(NamedTuple):
    centre: Floats
    covariance: Floats


def compute_squared_mean(steps: NDArray[Any], weights: NDArray[Any]) -> NDArray[Any]:
    """The outer product that equation (14) prints."""
    mean = weights @ steps
    return np.outer(mean, mean)


def compute_second_moment(steps: NDArray[Any], weights: NDArray[Any]) -> NDArray[Any]:
    """The weighted mean of the steps' outer products."""
    moment: NDArray[Any] = (steps.T * weights) @ steps
    return moment


def build_cma(
    evaluate: Callable[[Points], Floats],
    offspring: int,
    rate: float,
    estimator: CovarianceEstimator,
) -> Algorithm[Gaussian]:
    """The centre adopts the weighted mean, and the covariance approaches `spread` of the steps."""

    def sample(model: Gaussian, rng: Generator) -> Points:
        # A Cholesky factor would fail once the printed rule has made the matrix singular.
        variances, axes = np.linalg.eigh(model.covariance)
        root = axes * np.sqrt(np.maximum(variances, 0))
        points: Points = model.centre + rng.standard_normal((offspring, len(root))) @ root.T
        return points

    def update(model: Gaussian, points: Points, weights: Floats, rng: Generator) -> Gaussian:
        adopted = estimator(points - model.centre, weights)
        return Gaussian(weights @ points, approach_parameters(model.covariance, adopted, rate))

    return Algorithm(sample, evaluate, update)
