"""Neutral degrees and neutral networks, exactly."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

lazy from scipy.cluster.hierarchy import DisjointSet

from evolve.self_adaptation.coding.adaptability import lifted_kernel
from evolve.self_adaptation.coding.space import (
    GenotypeSpace,
    Kernel,
    Lookup,
    read_phenotype_map,
    to_function,
)


@dataclass(frozen=True)
class NeutralNetwork[G, P]:
    """A connected part of a neutral set.

    `members` gives each genotype's number of neutral neighbours. That is equation (12) less one:
    the genotype itself is not counted.
    """

    phenotype: P
    members: dict[G, int]


def neutral_degree[G, P](genotype: G, kernel: Kernel[G], phenotype: Lookup[G, P]) -> Fraction:
    """Equation (11): the probability that an offspring has its parent's phenotype."""
    own = read_phenotype_map(phenotype)(genotype)
    return lifted_kernel(genotype, kernel, phenotype).get(own, Fraction(0))


def neutral_networks[G, P](
    genotypes: Iterable[G],
    kernel: Kernel[G],
    phenotype: Lookup[G, P],
    neighbours: Lookup[G, Iterable[G]] | None = None,
) -> list[NeutralNetwork[G, P]]:
    """Split every neutral set into its connected parts. A step in either direction connects.

    A genotype's neighbours are all its possible offspring, unless `neighbours` names them.
    """
    space = GenotypeSpace(genotypes, kernel, phenotype)
    around = (
        space.get_offspring_law if neighbours is None else to_function(neighbours, "neighbours")
    )
    links: dict[G, set[G]] = {}
    for genotype, image in space.phenotypes.items():
        near = set(around(genotype)) - {genotype}
        space.require_members(genotype, near)
        links[genotype] = {other for other in near if space.phenotypes[other] == image}
    return [
        NeutralNetwork(space.phenotypes[part[0]], {member: len(links[member]) for member in part})
        for part in find_components(links)
    ]


def find_components[G](links: dict[G, set[G]]) -> list[list[G]]:
    """The connected parts of a graph, each in the order of its keys."""

    joined = DisjointSet(links)
    for node, others in links.items():
        for other in others:
            joined.merge(node, other)
    parts: dict[G, list[G]] = {}
    for node in links:
        parts.setdefault(joined[node], []).append(node)
    return list(parts.values())
