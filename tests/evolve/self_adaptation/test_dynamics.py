"""Eigen's model and the ants."""

from fractions import Fraction as F
from math import sqrt

import pytest

from evolve.markov import Enclosure, solve_stationary
from evolve.self_adaptation.dynamics import eigen
from evolve.self_adaptation.dynamics.board import (
    CELLS,
    StepKernel,
    build_blind_ant_chain,
    build_myopic_ant_chain,
    make_neighbour_density,
    parse_shape,
)

CROSS = sorted({cell for k in range(1, 8) for cell in ((4, k), (k, 4))})
ARM = [(4, k) for k in range(4, 8)]
TAU = StepKernel(F(1, 10))


def solve_second_evaluation(neutral, tau):
    return eigen.solve_quasi_species(
        eigen.make_inverse_factors(eigen.compute_row_sums(neutral, tau)), tau
    )


def test_shape_is_centred_and_kernel_preserves_mass():
    assert parse_shape("...#/...#/...#/#######/...#/...#/...#") == CROSS
    assert all(sum(TAU(cell).values()) == 1 and set(TAU(cell)) <= set(CELLS) for cell in CELLS)


def test_first_evaluation_matches_reference_eigenvector():
    species = eigen.solve_quasi_species(eigen.make_equal_factors(CROSS), TAU)
    limit = eigen.iterate_population(eigen.make_equal_factors(CROSS), TAU)
    assert species.growth.is_narrow(60)
    assert float(species.growth) == pytest.approx(3 / 5 + sqrt(3 + sqrt(5)) / 10, abs=1e-15)
    for shares in (species.density, limit):
        assert [round(float(shares[x]), 6) for x in ARM] == [0.197453, 0.112955, 0.061016, 0.026665]


def test_x4_and_s8_the_blind_ant_is_the_second_evaluation_and_the_myopic_one_is_not():
    assert set(solve_second_evaluation(CROSS, TAU).density.values()) == {
        Enclosure(F(1, 13), F(1, 13))
    }
    assert set(solve_stationary(build_blind_ant_chain(CROSS, TAU)).values()) == {F(1, 13)}
    myopic = solve_stationary(build_myopic_ant_chain(CROSS, make_neighbour_density))
    assert [myopic[cell] for cell in ARM] == [F(1, 6), F(1, 12), F(1, 12), F(1, 24)]
    assert solve_stationary(build_myopic_ant_chain(CROSS, TAU))[4, 4] == F(5, 51)


def test_s9_a_row_sum_is_not_the_neutral_degree():
    tau = {1: {1: F(1, 2), 2: F(1, 2)}, 2: {1: F(1, 4), 2: F(1, 4), 0: F(1, 2)}}.get
    described = eigen.solve_quasi_species(eigen.make_inverse_factors({1: F(1), 2: F(1, 2)}), tau)
    assert [x.lower for x in solve_second_evaluation([1, 2], tau).density.values()] == [F(1, 2)] * 2
    assert [x.lower for x in described.density.values()] == [F(1, 3), F(2, 3)]
