"""Definitions 3 and 4 for a user's own coding, as `import evocert` offers them."""

from fractions import Fraction

from numpy.random import Generator

from checks.toussaint.settings import IntegerReader
from evolve.self_adaptation.coding import adaptability, genes, neutrality, sampled, structure
from evolve.self_adaptation.densities import Weight, read_probability
from evolve.self_adaptation.grammar.genotype import Encoding, Genotype
lazy from evolve.self_adaptation.grammar.packing import draw_offspring

words = genes.words
flips = genes.flips
lifted_kernel = adaptability.lifted_kernel
self_adaptability = adaptability.self_adaptability
neutral_degree = neutrality.neutral_degree
neutral_networks = neutrality.neutral_networks
pleiotropy = structure.pleiotropy
functional_complexes = structure.functional_complexes
sample_neutral_degree = sampled.sample_neutral_degree
sample_neutral_network = sampled.sample_neutral_network
sample_pleiotropy = sampled.sample_pleiotropy
sample_functional_complexes = sampled.sample_functional_complexes


class Grammar:
    """The grammar encoding of section V. Its `mutate` and `phenotype` suit the sample_ functions.

    alpha is the probability of a flip, beta that of each of the variations (i) to (iv), and
    gamma that of an insertion, a duplication and a deletion.
    """

    def __init__(
        self,
        alphabet: str = "ABCDEFGH",
        depth: int = 3,
        alpha: Weight = Fraction(1, 50),
        beta: Weight = Fraction(1, 50),
        gamma: Weight = 0,
    ) -> None:
        passes = IntegerReader("passes of the rules", 1, 100).read(depth, "depth")
        self._encoding = Encoding(
            alphabet,
            passes,
            read_probability(alpha, "alpha"),
            read_probability(beta, "beta"),
            read_probability(gamma, "gamma"),
        )

    def genotype(self, axiom: str, /, **rules: str) -> Genotype:
        """For example `genotype("GGGGG", G="ABCDE")`. Rules apply in the order given."""
        genotype = Genotype(axiom, tuple(rules.items()))
        self._encoding.require_valid(genotype)
        return genotype

    def phenotype(self, genotype: Genotype) -> str:
        return self._encoding.phenotype(genotype)

    def mutate(self, genotype: Genotype, rng: Generator) -> Genotype:

        return draw_offspring(self._encoding, genotype, rng)
