"""The intervals hold the exact values, and shut out wrong ones."""

from fractions import Fraction as F

import numpy as np
import pytest

import evocert


def flip_one(word, rng):
    at = rng.integers(len(word))
    return word[:at] + "10"[int(word[at])] + word[at + 1 :]


def draw_samples(law, count, seed):
    chances = list(map(float, law.values()))
    return np.random.default_rng(seed).choice(list(law), count, p=chances).tolist()


def test_interval_contains_neutral_degree_of_grammar():
    grammar = evocert.Grammar(beta=0)
    compact = grammar.genotype("GGGGG", G="ABCDE")
    degree = evocert.sample_neutral_degree(compact, grammar.mutate, grammar.phenotype, 2000)
    assert 0.98**10 in degree and 0.98**25 not in degree


def test_interval_contains_network_size():
    network = evocert.sample_neutral_network("0" * 12, flip_one, lambda g: g[:3], 60, 40)
    assert all(member.startswith("000") for member in network.members)
    assert 2**9 in network.size and 2**12 not in network.size


@pytest.mark.parametrize("rate", [F(1, 10), F(1, 500)])
def test_the_intervals_for_information_hold_all_at_once(rate):
    law = evocert.lifted_kernel("01", evocert.flips(rate), lambda genes: genes + genes[0])
    exact = np.ravel(evocert.pleiotropy(law))
    runs = [np.ravel(evocert.sample_pleiotropy(draw_samples(law, 500, seed))) for seed in range(60)]
    assert sum(all(x in bits for x, bits in zip(exact, run, strict=True)) for run in runs) >= 57
    assert all(1 not in run[2] for run in runs)


def test_complexes_are_settled_only_by_enough_samples():
    twins = dict.fromkeys(["0000", "0011", "1100", "1111"], F(1, 4))
    found = evocert.sample_functional_complexes(draw_samples(twins, 2000, 0), threshold=0.2)
    assert found.settled and found.certain == [[0, 1], [2, 3]]
    assert not evocert.sample_functional_complexes(
        draw_samples(twins, 10, 0), threshold=0.2
    ).settled


@pytest.mark.parametrize("bad", [{"samples": 0}, {"confidence": 95}, {"seed": -1}])
def test_invalid_sampling_arguments_raise_input_error(bad):
    with pytest.raises(evocert.InputError, match=next(iter(bad))):
        evocert.sample_neutral_degree("0", flip_one, str, **bad)
