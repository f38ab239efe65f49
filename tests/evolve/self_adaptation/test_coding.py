"""Definitions 3 and 4, and their notions, through the API."""

from fractions import Fraction as F
from itertools import combinations, count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evocert
from evocert import flips, words
from evolve.self_adaptation.densities import apply_kernel, make_uniform, push_forward


def decode_or(genes):
    return int("1" in genes)


def decode_xor(genes):
    return genes.count("1") % 2


@st.composite
def draw_coding(draw):
    """Small weights, so that lumpable codings occur too."""
    size = draw(st.integers(1, 5))
    row = st.lists(st.integers(0, size - 1), min_size=1, max_size=2).map(make_uniform)
    return {g: draw(row) for g in range(size)}, {g: draw(st.integers(0, 2)) for g in range(size)}


@settings(max_examples=100, derandomize=True, deadline=None)
@given(draw_coding())
def test_the_decision_agrees_with_comparing_every_pair(coding):
    kernel, image = coding
    lifted = {
        g: [sum(p for x, p in row.items() if image[x] == y) for y in range(3)]
        for g, row in kernel.items()
    }
    pairs = [(g, h) for g, h in combinations(kernel, 2) if image[g] == image[h]]
    answer = evocert.self_adaptability(kernel, kernel, image)
    assert set(answer.witnesses) == {image[g] for g, h in pairs if lifted[g] != lifted[h]}
    for phenotype, witness in answer.witnesses.items():
        g, h = witness.genotypes
        assert image[g] == image[h] == phenotype and lifted[g] != lifted[h]
        supports = {tuple(map(bool, lifted[x])) for x in kernel if image[x] == phenotype}
        assert witness.topological == (len(supports) > 1)
    assert (answer.lumped is None) == bool(answer)
    if not answer:
        assert all(
            [answer.lumped[image[g]].get(y, 0) for y in range(3)] == lifted[g] for g in kernel
        )


@settings(max_examples=30, derandomize=True, deadline=None)
@given(draw_coding())
def test_lifting_keeps_mass_and_commutes_with_mixing(coding):
    kernel, image = coding
    population = make_uniform(list(kernel))
    lifted = apply_kernel(population, lambda g: evocert.lifted_kernel(g, kernel, image))
    assert lifted == push_forward(apply_kernel(population, kernel.get), image.get)
    assert sum(lifted.values()) == 1


def test_or_has_a_witness_and_xor_a_lumped_kernel():
    witness = evocert.self_adaptability(words(2), flips("1/10"), decode_or).witness
    assert witness.genotypes == ("01", "11") and not witness.topological
    assert [kernel[0] for kernel in witness.kernels] == [F(9, 100), F(1, 100)]
    lumped = evocert.self_adaptability(words(2), flips(0.1), decode_xor).lumped
    assert lumped == {0: {0: F(41, 50), 1: F(9, 50)}, 1: {0: F(9, 50), 1: F(41, 50)}}


def test_a_difference_far_below_a_float_is_found():
    assert not evocert.self_adaptability(words(2), flips(F(1, 2)), decode_or)
    assert evocert.self_adaptability(words(2), flips(F(1, 2) + F(1, 10**40)), decode_or)


def test_neutral_degree_and_networks_match_expected_values():
    assert evocert.neutral_degree("11", flips("1/10"), decode_or) == F(99, 100)

    def list_one_flip_neighbours(word):
        return [x for x in words(3) if sum(map(str.__ne__, x, word, strict=False)) == 1]

    def get_network_sizes(phenotype, neighbours):
        found = evocert.neutral_networks(words(3), flips("1/10"), phenotype, neighbours)
        return sorted(len(network.members) for network in found)

    assert get_network_sizes(decode_or, list_one_flip_neighbours) == [1, 7]
    assert get_network_sizes(decode_xor, list_one_flip_neighbours) == [1] * 8
    assert get_network_sizes(decode_xor, None) == [4, 4]


def test_independent_genes_have_no_pleiotropy_but_a_population_has_information():
    bits = evocert.pleiotropy(flips("1/7")("0110"))
    assert all(bits[i][j] == 0 for i, j in combinations(range(4), 2))
    assert evocert.pleiotropy(make_uniform(["00", "11"]))[0][1] == 1


def test_functional_complexes_respect_the_threshold_and_miss_parity():
    twins = make_uniform(["0000", "0011", "1100", "1111"])
    assert evocert.functional_complexes(twins, 0.99) == [[0, 1], [2, 3]]
    assert evocert.functional_complexes(twins, 1) == [[0], [1], [2], [3]]
    assert evocert.functional_complexes(make_uniform(["000", "011", "101", "110"])) == [
        [0],
        [1],
        [2],
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], flips(0), decode_or), "from 1 to"),
        ((["00"], flips("1/3"), decode_or), "not among the genotypes"),
        (([0], {0: {0: "1/2"}}, {0: 0}), "sums to 1/2"),
        (([0, 1], {0: {0: 2, 1: -1}}, str), "from 0 to 1"),
        (([0], {0: {0: 0.1 * 0.1}}, str), "rounded float"),
        (([0], {0: {0: float("nan")}}, str), "not a rational number"),
        (([0], {0: [1]}, str), "must be a dict"),
        (([0], {}, str), "no entry"),
        (([[0]], {}, str), "cannot be a dict key"),
        ((3, {}, str), "must be a list"),
        ((count(), {}, str), "sample_ functions"),
        ((words(13), flips("1/3"), decode_or), "transitions"),
    ],
)
def test_invalid_coding_raises_input_error(arguments, message):
    with pytest.raises(evocert.InputError, match=message):
        evocert.self_adaptability(*arguments)


def test_pleiotropy_requires_length_when_phenotype_lengths_differ():
    law = make_uniform(["00", "11", "010"])
    with pytest.raises(evocert.InputError, match="length="):
        evocert.pleiotropy(law)
    assert evocert.pleiotropy(law, length=2)[0][1] == 1


@pytest.mark.parametrize(("rate", "expected"), [(1 / 3, (1, 3)), (2 / 7, (2, 7)), (0.1, (1, 10))])
def test_float_rate_is_read_as_the_typed_fraction(rate, expected):
    assert flips(rate)("0")["1"] == F(*expected)
