"""The grammar's exact laws, and the compiled sampler against them."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction as F
from itertools import combinations
from operator import itemgetter

import numpy as np
import pytest
from scipy.stats import chisquare

import evocert
from evolve.seeds import create_generator
from evolve.self_adaptation.coding.structure import enclose_information
from evolve.self_adaptation.densities import push_forward
from evolve.self_adaptation.grammar import packing, variations
from evolve.self_adaptation.grammar.compiled import PHENOTYPE, compute_distances, mutate_population
from evolve.self_adaptation.grammar.flip_kernel import FlipKernel
from evolve.self_adaptation.grammar.genotype import Encoding, Genotype
from evolve.self_adaptation.grammar.runs import count_modular, evolve_population, simulate_drift
from evolve.self_adaptation.information import compute_contrast

TARGET = "ABCDE" * 5
RECURSIVE = (("F", "AF"),)


def count_offspring(encoding, parent, count):
    parents = np.repeat(packing.pack_genotype(encoding, parent)[None], count, 0)
    return mutate_population(parents, packing.pack_rates(encoding), create_generator(0))


def compute_fit_p_value(counts, law):
    """The p-value, with the rare outcomes pooled."""
    total = counts.total()
    common = [x for x in law if law[x] * total >= 10]
    seen, expected = [counts[x] for x in common], [law[x] * total for x in common]
    if len(common) < len(law):
        seen, expected = [*seen, total - sum(seen)], [*expected, total - sum(expected)]
    return chisquare(seen, list(map(float, expected))).pvalue


@pytest.mark.parametrize(
    ("encoding", "parent"),
    [
        (Encoding("ABFGH", beta=F(1, 3), limit=5), Genotype("AAAF", (("F", "AA"), ("G", "FB")))),
        (Encoding("ABF", gamma=F(1, 4), limit=3), Genotype("AF", (("F", "B"),))),
        (Encoding("ABF", alpha=F(1, 5), beta=F(1, 4)), Genotype("AF", (("F", "B"),))),
    ],
)
def test_the_sampler_follows_the_exact_kernel(encoding, parent):
    children = count_offspring(encoding, parent, 8000)
    genotypes = [packing.unpack_genotype(encoding, child) for child in children]
    for child, genotype in zip(children, genotypes, strict=True):
        assert packing.decode_row(encoding, child[PHENOTYPE]) == encoding.phenotype(genotype)
    counts, law = Counter(genotypes), variations.compute_offspring_law(encoding, parent)
    assert sum(law.values()) == 1 and set(counts) <= set(law)
    assert compute_fit_p_value(counts, law) > 0.001
    rarer = replace(encoding, beta=encoding.beta * F(4, 5), gamma=encoding.gamma * F(4, 5))
    assert compute_fit_p_value(counts, variations.compute_offspring_law(rarer, parent)) < 1e-6


def test_packed_phenotype_stays_correct_at_high_mutation_rates():
    encoding = Encoding(depth=10, alpha=F(1, 10), beta=F(1), gamma=F(1, 2))
    population, rng = count_offspring(encoding, Genotype(TARGET * 4), 20), create_generator(1)
    for _ in range(60):
        before = population.copy()
        parents, population = (
            population,
            mutate_population(population, packing.pack_rates(encoding), rng),
        )
        assert (parents == before).all()
        for child in population:
            genotype = packing.unpack_genotype(encoding, child)
            encoding.require_valid(genotype)
            assert packing.decode_row(encoding, child[PHENOTYPE]) == encoding.phenotype(genotype)


def test_flip_kernel_equals_enumerated_kernel():
    encoding, parent = Encoding("ABF", alpha=F(1, 5)), Genotype("FAF", (("F", "AB"),))
    listed = push_forward(variations.compute_offspring_law(encoding, parent), encoding.phenotype)
    kernel = FlipKernel(encoding, parent)
    assert {x: kernel.compute_probability(x) for x in listed} == listed
    assert kernel.compute_joint(0, 3) == push_forward(listed, itemgetter(slice(0, 1), slice(3, 4)))


def test_compact_genotype_matches_reference_values():
    kernel = FlipKernel(Encoding(alpha=F(1, 50)), Genotype("GGGGG", (("G", "ABCDE"),)))
    assert kernel.compute_probability(TARGET) == F(49, 50) ** 10
    assert kernel.compute_length_density()[25] == (F(49, 50) * F(349, 350)) ** 5
    assert sorted(kernel.compute_joint(0, 5, 25).values()) == [F(1, 349)] * 6 + [F(343, 349)]
    assert enclose_information(kernel.compute_joint(0, 1, 25)).is_zero()
    bits = np.zeros((25, 25))
    for i, j in combinations(range(25), 2):
        bits[i, j] = float(enclose_information(kernel.compute_joint(i, j)))
    assert (round(bits[0, 5], 6), round(bits[0, 1], 6)) == (0.205325, 0.065977)
    assert round(compute_contrast(bits, 5), 3) == 1.573


def test_s3_the_inverse_application_leads_from_a_to_b():
    encoding, rules = Encoding("01x", depth=1), (("x", "01"),)
    a = Genotype("01x", rules)
    assert variations.apply_rule(encoding, a, 0) == {Genotype("0101", rules): 1}
    assert variations.apply_inverse(encoding, a, 0) == {Genotype("xx", rules): 1}


@pytest.mark.parametrize(
    ("variation", "parent", "child", "phenotypes"),
    [
        (variations.apply_rule, "F", Genotype("AF", RECURSIVE), ("AAAF", "AAAAF")),
        (variations.apply_inverse, "AF", Genotype("F", RECURSIVE), ("AAAAF", "AAAF")),
        (
            variations.extract_rule,
            "FA",
            Genotype("G", (*RECURSIVE, ("G", "FA"))),
            ("AAAFA", "AAFA"),
        ),
    ],
)
def test_s7_a_variation_need_not_be_neutral(variation, parent, child, phenotypes):
    encoding, parent = Encoding(depth=3), Genotype(parent, RECURSIVE)
    assert child in variation(encoding, parent, 0)
    assert (encoding.phenotype(parent), encoding.phenotype(child)) == phenotypes


def test_distance_counts_mismatches_and_the_difference_in_length():
    target, *others = (
        packing.pack_genotype(Encoding(), Genotype(x)) for x in ("ABC", "ABC", "B", "ABDAA")
    )
    assert compute_distances(np.array(others), target).tolist() == [0, 3, 3]


def test_a_modular_mutant_repeats_a_wrong_letter_in_another_block():
    rows = [[7, 1, 0, 1, 7, 1], [7, 1, 6, 1, 0, 1], [7, 7, 0, 1, 0, 1], [0, 1, 0, 1, 0, 1]]
    assert [count_modular(np.array([x]), np.array(rows[-1]), 2) for x in rows] == [1, 0, 0, 0]


def test_drift_changes_the_genotype_and_never_the_phenotype():
    encoding = Encoding(depth=10, alpha=F(1, 50), beta=F(1, 10))
    genotypes = {
        r.genotype
        for r in simulate_drift(encoding, TARGET, 5, range(1, 200), 1, create_generator(0))
    }
    assert len(genotypes) > 10 and set(map(encoding.phenotype, genotypes)) == {TARGET}


def test_measuring_does_not_change_what_evolves():
    encoding = Encoding(alpha=F(1, 50), beta=F(1, 10))
    often, once = (
        evolve_population(encoding, TARGET, 20, times, [], 10, create_generator(0))[-1]
        for times in (range(51), [50])
    )
    assert often.description_length == once.description_length != 25


@pytest.mark.parametrize(("axiom", "rules"), [("", {}), ("AZ", {}), ("A", {"AB": "C"}), (5, {})])
def test_invalid_genotype_raises_input_error(axiom, rules):
    with pytest.raises(evocert.InputError):
        evocert.Grammar().genotype(axiom, **rules)
