"""What can be checked of the models without sampling."""

from fractions import Fraction
from itertools import product
from math import inf, isclose

import numpy as np

from checks.support.serialization import Check
from checks.toussaint.definition import check_equal, make_control
from evolve.self_adaptation.coding.genes import flips
from evolve.self_adaptation.coding.structure import functional_complexes
from evolve.self_adaptation.densities import (
    Density,
    apply_kernel,
    compute_kl_divergence,
    make_uniform,
    merge_outcomes,
)
from evolve.self_adaptation.information import compute_pair_tables
from evolve.self_adaptation.loop import adopt_parameters, approach_parameters
from evolve.self_adaptation.models.gaussian import (
    CovarianceEstimator,
    compute_second_moment,
    compute_squared_mean,
)
from evolve.self_adaptation.models.genetic import compute_product_law
from evolve.self_adaptation.models.learning import find_best_tree
from evolve.self_adaptation.models.network import fit_network, make_block_structure

_HALF = Fraction(1, 2)


def run_exact_checks() -> list[Check]:
    return [
        *_check_covariance(),
        *_check_divergence_direction(),
        *_check_resampling(),
        *_check_parity(),
    ]


def _check_covariance() -> list[Check]:
    both, single = (
        (np.array([[1], [-1]]), np.array([_HALF, _HALF])),
        (np.array([[1]]), np.array([1])),
    )
    weights, rate = np.array([Fraction(rank, 6) for rank in (1, 2, 3)]), Fraction(1, 10)
    root = np.array([[2, 0], [1, 3]])
    covariance, shrinking = root @ root.T, 1 - rate + rate * (weights @ weights)

    def is_scaled(estimator: CovarianceEstimator, factor: Fraction) -> bool:
        """The mean is the same for any steps of mean 0 and this covariance, so take signs."""
        samples = [np.reshape(signs, (3, 2)) @ root.T for signs in product((-1, 1), repeat=6)]
        updated = [
            approach_parameters(covariance, estimator(steps, weights), rate) for steps in samples
        ]
        return bool((np.sum(updated, 0) / len(samples) == factor * covariance).all())

    keeps = "without selection, the mean of the new C is C"
    return [
        check_equal(
            "slip S4: eq. (14) and the variance, for the steps +1 and -1",
            [
                compute_squared_mean(*both).item(),
                (compute_second_moment(*both) - compute_squared_mean(*both)).item(),
            ],
            [0, 1],
        ),
        check_equal(
            "slip S4: eq. (14) and the variance, for the single step +1",
            [
                compute_squared_mean(*single).item(),
                (compute_second_moment(*single) - compute_squared_mean(*single)).item(),
            ],
            [1, 0],
        ),
        Check(
            "without selection, eq. (14) shrinks the mean of C by 1 - c + c Σw²",
            is_scaled(compute_squared_mean, shrinking),
            shrinking,
            "at c = 1/10 and weights 1/6, 2/6, 3/6",
        ),
        Check(f"{keeps} under the second moment", is_scaled(compute_second_moment, Fraction(1))),
        make_control(
            Check(f"{keeps} under eq. (14)", is_scaled(compute_squared_mean, Fraction(1)))
        ),
    ]


def _make_independent_bits(marginals: tuple[Fraction, ...]) -> Density[str]:
    first, second = ({"0": 1 - one, "1": one} for one in marginals)
    return merge_outcomes((a + b, first[a] * second[b]) for a, b in product("01", repeat=2))


def _check_divergence_direction() -> list[Check]:
    evaluation = make_uniform(["00", "11"])
    grid = list(product([Fraction(k, 10) for k in range(11)], repeat=2))
    fitted = adopt_parameters(grid, _make_independent_bits, evaluation)
    finite = [q for q in grid if compute_kl_divergence(_make_independent_bits(q), evaluation) < inf]
    bits = compute_kl_divergence(evaluation, _make_independent_bits(fitted))
    return [
        check_equal(
            "slip S5: the marginals with the least KL(E‖M)", fitted, (_HALF, _HALF), "of a grid"
        ),
        check_equal("slip S5: that least KL(E‖M), in bits", bits, 1),
        Check(
            "slip S5: KL(M‖E) is finite only at the two point masses", finite == [grid[0], grid[-1]]
        ),
    ]


def _check_resampling() -> list[Check]:
    evaluation = {"0": Fraction(3, 4), "1": Fraction(1, 4)}

    def build_model(population: tuple[str, ...]) -> Density[str]:
        return apply_kernel(make_uniform(population), flips(Fraction(1, 4)))

    best = adopt_parameters(product("01", repeat=2), build_model, evaluation)
    return [
        Check(
            "slip S6: the population (0, 0) fits E exactly", build_model(best) == evaluation, best
        ),
        check_equal(
            "slip S6: the probability that resampling returns it",
            compute_product_law(evaluation, 2)[best],
            Fraction(9, 16),
        ),
    ]


def _check_parity() -> list[Check]:
    parity: Density[tuple[int, ...]] = make_uniform([(0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0)])
    points, weights = np.array(list(parity)), np.full(4, 1 / 4)
    tree, factor = (
        find_best_tree(compute_pair_tables(points, weights, 2)),
        fit_network(make_block_structure(3, 3), points, weights),
    )
    by_tree, by_factor = (
        compute_kl_divergence(parity, model.compute_density()) for model in (tree, factor)
    )
    twins = make_uniform([a + a + b + b for a, b in product("01", repeat=2)])
    return [
        check_equal(
            "functional complexes of x1 = x2, x3 = x4",
            str(functional_complexes(twins)),
            "[[0, 1], [2, 3]]",
            "positions from 0",
        ),
        check_equal(
            "parity of three bits has no dependent pair",
            len(functional_complexes(parity)),
            3,
            "complexes",
        ),
        Check("the best tree misses parity by 1 bit", isclose(by_tree, 1), by_tree),
        Check("one factor over all three bits fits parity", by_factor == 0, by_factor),
    ]
