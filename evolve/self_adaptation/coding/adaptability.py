"""Definition 4, decided exactly.

Exploration is self-adaptable at some phenotype exactly when the mutation kernel is not strongly
lumpable under the phenotype map. So either answer comes with evidence: two genotypes that explore
differently, or the kernel on phenotypes.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from evolve.self_adaptation.coding.space import (
    GenotypeSpace,
    Kernel,
    Lookup,
    read_kernel_row,
    read_phenotype_map,
)
from evolve.self_adaptation.densities import Density, compute_total_variation, push_forward


@dataclass(frozen=True)
class Witness[G, P]:
    """Two genotypes of one phenotype, and the different laws of their offspring's phenotypes."""

    phenotype: P
    genotypes: tuple[G, G]
    kernels: tuple[Density[P], Density[P]]

    @property
    def topological(self) -> bool:
        """Whether one genotype reaches a phenotype that the other cannot."""
        return self.kernels[0].keys() != self.kernels[1].keys()

    @property
    def distance(self) -> Fraction:
        """The total variation between the two kernels."""
        return compute_total_variation(*self.kernels)


@dataclass(frozen=True)
class Adaptability[G, P]:
    """`scope` counts the different kernels of each phenotype. Each with several has a witness."""

    scope: dict[P, int]
    witnesses: dict[P, Witness[G, P]]
    lumped: dict[P, Density[P]] | None

    @property
    def self_adaptable(self) -> bool:
        return bool(self.witnesses)

    @property
    def witness(self) -> Witness[G, P] | None:
        """One of the witnesses; a topological one if there is any."""
        return max(self.witnesses.values(), key=lambda found: found.topological, default=None)

    def __bool__(self) -> bool:
        return self.self_adaptable


def lifted_kernel[G, P](genotype: G, kernel: Kernel[G], phenotype: Lookup[G, P]) -> Density[P]:
    """The exact law of the phenotype of one offspring, as in equation (10)."""
    return push_forward(read_kernel_row(kernel, genotype), read_phenotype_map(phenotype))


def self_adaptability[G, P](
    genotypes: Iterable[G], kernel: Kernel[G], phenotype: Lookup[G, P]
) -> Adaptability[G, P]:
    """Decide whether two genotypes of one phenotype have different lifted kernels.

    `kernel` takes a genotype to a dict from offspring to probabilities. It and `phenotype` may be
    functions or dicts.
    """
    space = GenotypeSpace(genotypes, kernel, phenotype)
    firsts: dict[P, tuple[G, Density[P]]] = {}
    varieties: defaultdict[P, set[frozenset[tuple[P, int, int]]]] = defaultdict(set)
    witnesses: dict[P, Witness[G, P]] = {}
    for genotype, image in space.phenotypes.items():
        lifted = push_forward(space.get_offspring_law(genotype), space.phenotypes.__getitem__)
        varieties[image].add(frozenset((x, *p.as_integer_ratio()) for x, p in lifted.items()))
        first, first_lifted = firsts.setdefault(image, (genotype, lifted))
        if lifted != first_lifted:
            found = Witness(image, (first, genotype), (first_lifted, lifted))
            if found.topological > witnesses.setdefault(image, found).topological:
                witnesses[image] = found
    return Adaptability(
        scope={image: len(variety) for image, variety in varieties.items()},
        witnesses=witnesses,
        lumped=None if witnesses else {image: lifted for image, (_, lifted) in firsts.items()},
    )
