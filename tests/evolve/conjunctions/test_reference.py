from dataclasses import replace
from fractions import Fraction as F
from itertools import islice

import numpy as np
import pytest
from scipy.stats import binomtest

from evolve.conjunctions import reference
from evolve.conjunctions.problem import Problem
from evolve.seeds import create_generator
from proofs.checker.errors import InputError

NOISY = Problem(6, F(1, 2), F(1, 4), 2, 4, F(1, 16), start=(0, 1), samples=40)


@pytest.mark.parametrize("samples", [2**62, 2**64])
def test_reference_rejects_sample_size_that_numpy_draws_wrongly(samples):
    with pytest.raises(InputError, match=r"limit of 2\^50"):
        reference.run_reference(replace(NOISY, samples=samples), 1, create_generator(0))


def test_rejected_offspring_leaves_parent_unchanged():
    parent, rng = np.ones(8, dtype=bool), create_generator(0)
    for _ in range(50):
        assert reference.run_generation(parent, 8, F(0), lambda h: F(int(h.sum())), rng).all()
    assert parent.all()


def test_each_recorded_fitness_is_that_of_its_genome():
    history = list(
        islice(reference.iterate_one_plus_one(np.count_nonzero, 12, create_generator(0)), 100)
    )
    assert [fitness for _, fitness in history] == [np.count_nonzero(x) for x, _ in history]
    assert history[0][1] < history[-1][1]


@pytest.mark.parametrize("n", [50, 5000])
def test_mutation_flips_each_bit_with_the_rate(n):
    rng, parent = create_generator(0), np.arange(n) % 2 == 0
    flips = np.array([reference.mutate(parent, rng, 2 / n) ^ parent for _ in range(2000)])
    assert binomtest(int(flips[:, : n // 2].sum()), 1000 * n, 2 / n).pvalue > 1e-3
    assert binomtest(int((~flips.any(axis=1)).sum()), 2000, (1 - 2 / n) ** n).pvalue > 1e-3


def test_nearby_seeds_share_no_stream():
    assert len({create_generator(*key).random() for key in [(7, 1), (8, 0), (7 + 2**32, 0)]}) == 3
