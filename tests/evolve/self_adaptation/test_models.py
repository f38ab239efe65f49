"""The loop of Definition 1, the updates of Definition 2, and the models of appendix A."""

from fractions import Fraction as F
from graphlib import CycleError, TopologicalSorter
from itertools import islice, pairwise, product
from math import inf

import numpy as np
import pytest

from evolve.seeds import create_generator
from evolve.self_adaptation.coding.genes import flips
from evolve.self_adaptation.densities import apply_kernel, compute_kl_divergence, make_uniform
from evolve.self_adaptation.information import compute_pair_tables
from evolve.self_adaptation.loop import (
    Algorithm,
    adopt_parameters,
    approach_parameters,
    compute_ranks,
    iter_generations,
)
from evolve.self_adaptation.models import learning
from evolve.self_adaptation.models.gaussian import (
    Gaussian,
    build_cma,
    compute_second_moment,
    compute_squared_mean,
)
from evolve.self_adaptation.models.genetic import compute_product_law, resample_population
from evolve.self_adaptation.models.network import (
    fit_network,
    make_block_structure,
    make_uniform_network,
)
from proofs.checker.errors import InputError

PARITY = np.array([(0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0)])


def draw_density(size, seed):
    points = np.array(list(product((0, 1), repeat=size)))
    return points, create_generator(seed).dirichlet(np.full(len(points), 0.5))


def to_density(points, weights):
    return dict(zip(map(tuple, points.tolist()), weights, strict=True))


def filter_acyclic(structures):
    for structure in structures:
        try:
            TopologicalSorter(dict(enumerate(structure))).prepare()
        except CycleError:
            continue
        yield structure


def test_evaluations_are_densities_on_the_sample_and_elitists_stay():
    algorithm = learning.build_fda(
        lambda points: points.sum(1) + 1, 4, make_block_structure(12, 1), elitists=1
    )
    generations = list(
        islice(iter_generations(algorithm, make_uniform_network(12), create_generator(0)), 20)
    )
    for before, after in pairwise(generations):
        assert after.weights.shape == (5,) and after.weights.sum() == pytest.approx(1)
        assert after.points[-1].sum() == before.points.sum(1).max()


@pytest.mark.parametrize("qualities", [[0, 0], [2, -1], [1, np.nan], [1, inf], [1]])
def test_invalid_qualities_raise_input_error(qualities):
    algorithm = Algorithm(lambda q, rng: q, lambda points: np.array(qualities), resample_population)
    with pytest.raises(InputError):
        next(iter_generations(algorithm, np.arange(2), create_generator(0)))


def test_ties_share_their_mean_rank():
    assert compute_ranks(np.array([5, 1, 5, 9])).tolist() == [2.5, 1, 2.5, 4]


def test_rate_one_adopts_and_rate_zero_stays():
    old, new = np.array([0.0, 4]), np.array([4.0, 0])
    assert [approach_parameters(old, new, rate).tolist() for rate in (0, 0.25, 1)] == [
        [0, 4],
        [1, 3],
        [4, 0],
    ]


def test_s6_resampling_is_not_the_argmin():
    evaluation = {"0": F(3, 4), "1": F(1, 4)}
    best = adopt_parameters(
        product("01", repeat=2), lambda q: apply_kernel(make_uniform(q), flips(F(1, 4))), evaluation
    )
    assert best == ("0", "0") and compute_product_law(evaluation, 2)[best] == F(9, 16)


def test_s5_fitting_needs_the_evaluation_first():
    points, weights = np.array([[0, 0], [1, 1]]), np.array([0.5, 0.5])
    model, evaluation = (
        fit_network(make_block_structure(2, 1), points, weights).compute_density(),
        to_density(points, weights),
    )
    assert set(model.values()) == {0.25}
    assert (compute_kl_divergence(evaluation, model), compute_kl_divergence(model, evaluation)) == (
        1,
        inf,
    )


def test_fitted_tables_are_those_that_brute_force_adopts():
    points, weights = np.array([[0, 0], [0, 1], [1, 1]]), np.array([0.2, 0.5, 0.3])

    def model(q):
        return {(a, b): abs(1 - a - q[0]) * abs(1 - b - q[1]) for a in (0, 1) for b in (0, 1)}

    best = adopt_parameters(
        product(np.linspace(0, 1, 11), repeat=2), model, to_density(points, weights)
    )
    assert fit_network(
        make_block_structure(2, 1), points, weights
    ).compute_density() == pytest.approx(model(best))


@pytest.mark.parametrize("seed", range(5))
def test_the_tree_is_the_best_of_all_sixteen(seed):
    points, weights = draw_density(4, seed)
    evaluation = to_density(points, weights)
    trees = list(filter_acyclic(((), (a,), (b,), (c,)) for a, b, c in product(range(4), repeat=3)))
    least = min(
        compute_kl_divergence(evaluation, fit_network(tree, points, weights).compute_density())
        for tree in trees
    )
    found = learning.find_best_tree(compute_pair_tables(points, weights, 2))
    assert len(trees) == 16 and compute_kl_divergence(
        evaluation, found.compute_density()
    ) == pytest.approx(least)


def test_fda_returns_a_density_that_factorises_and_samples_it():
    points, other = draw_density(4, 0)
    weights = np.outer(draw_density(2, 1)[1], draw_density(2, 2)[1]).ravel()
    model = fit_network(make_block_structure(4, 2), points, weights)
    assert model.compute_density() == pytest.approx(to_density(points, weights))
    assert (
        compute_kl_divergence(
            to_density(points, other),
            fit_network(make_block_structure(4, 2), points, other).compute_density(),
        )
        > 0.01
    )
    shares = (
        np.bincount(model.sample(20_000, create_generator(0)) @ [8, 4, 2, 1], None, 16) / 20_000
    )
    assert shares == pytest.approx(weights, abs=0.015)


@pytest.mark.parametrize("seed", range(3))
def test_boa_score_increases_and_is_bounded_by_exhaustive_search(seed):
    points, weights = draw_density(3, seed)
    sample = create_generator(seed, 1).choice(points, 300, p=weights)
    path = list(learning.iter_greedy_structures(sample, 2))
    scores = [learning.compute_dirichlet_score(structure, sample) for structure in path]
    networks = list(
        filter_acyclic(product([(), (0,), (1,), (2,), (0, 1), (0, 2), (1, 2)], repeat=3))
    )
    assert len(networks) == 25 and list(filter_acyclic(path)) == path and len(path) > 1
    assert all(before < after for before, after in pairwise(scores))
    assert scores[-1] <= max(learning.compute_dirichlet_score(x, sample) for x in networks) + 1e-9
    assert max(map(len, list(learning.iter_greedy_structures(sample, 1))[-1])) == 1


def test_dirichlet_score_is_marginal_likelihood():
    score = learning.compute_dirichlet_score(((),), np.array([[1], [1], [0]]))
    assert np.exp(score) == pytest.approx(1 / 2 * 2 / 3 * 1 / 4)


def test_only_full_factor_fits_parity():
    weights = np.full(4, 0.25)
    evaluation, tree = (
        to_density(PARITY, weights),
        learning.find_best_tree(compute_pair_tables(PARITY, weights, 2)),
    )
    assert compute_kl_divergence(evaluation, tree.compute_density()) == 1
    assert list(learning.iter_greedy_structures(np.tile(PARITY, (50, 1)), 2)) == [((), (), ())]
    assert (
        compute_kl_divergence(
            evaluation, fit_network(make_block_structure(3, 3), PARITY, weights).compute_density()
        )
        == 0
    )


def test_s4_the_printed_product_is_not_the_covariance():
    for steps, printed, variance in (([[1], [-1]], 0, 1), ([[1]], 1, 0)):
        weights = np.full(len(steps), 1 / len(steps))
        assert (compute_squared_mean(np.array(steps), weights).item(), np.var(steps)) == (
            printed,
            variance,
        )


@pytest.mark.parametrize(
    ("spread", "start", "low", "high"),
    [
        (compute_squared_mean, 10, 150, 450),
        (compute_second_moment, 10, 0, 1e-8),
        (compute_squared_mean, 1, 0, 1e-3),
    ],
)
def test_x6_the_printed_rule_stalls_from_a_far_start(spread, start, low, high):
    algorithm = build_cma(lambda points: compute_ranks(-(points**2).sum(1)), 20, 0.1, spread)
    generations = iter_generations(
        algorithm, Gaussian(np.full(10, float(start)), np.eye(10)), create_generator(0)
    )
    assert low <= (next(islice(generations, 999, None)).parameters.centre ** 2).sum() < high
