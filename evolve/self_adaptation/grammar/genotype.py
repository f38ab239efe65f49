"""The genotypes of equation (13), and their expansion into phenotypes."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from evolve.self_adaptation.coding.genes import require_alphabet
from proofs.checker.errors import InputError


class Genotype(NamedTuple):
    """An axiom, and rules in order, each from a letter to a right-hand side."""

    axiom: str
    rules: tuple[tuple[str, str], ...] = ()

    @property
    def structures(self) -> tuple[str, ...]:
        """The strings that vary: the axiom is number 0, and the side of rule k is number k + 1."""
        return (self.axiom, *(side for _, side in self.rules))

    @property
    def description_length(self) -> int:
        return sum(map(len, self.structures))

    def with_structure(self, index: int, text: str) -> Genotype:
        if index == 0:
            return Genotype(text, self.rules)
        rule = (self.rules[index - 1][0], text)
        return Genotype(self.axiom, (*self.rules[: index - 1], rule, *self.rules[index:]))

    def __str__(self) -> str:
        rules = ", ".join(f"{letter}→{side}" for letter, side in self.rules)
        return f"({self.axiom}; {rules})" if rules else f"({self.axiom})"


@dataclass(frozen=True)
class Encoding:
    """The phenotype map, and the rates of variation.

    alpha is the probability of a flip per symbol. beta is that of each of the variations (i) to
    (iv), and gamma that of an insertion, a duplication and a deletion per structure.
    """

    alphabet: str = "ABCDEFGH"
    depth: int = 3
    alpha: Fraction = Fraction(0)
    beta: Fraction = Fraction(0)
    gamma: Fraction = Fraction(0)
    limit: int = 100  # no string grows longer

    def __post_init__(self) -> None:
        require_alphabet(self.alphabet)

    def derive_phenotype(self, genotype: Genotype) -> tuple[str, list[int]]:
        """The phenotype, and how many symbols each rule replaced on the way to it."""
        text, usage = genotype.axiom, [0] * len(genotype.rules)
        for _ in range(self.depth):
            for index, (letter, side) in enumerate(genotype.rules):
                usage[index] += text.count(letter)
                text = text.replace(letter, side)[: self.limit]
        return text, usage

    def phenotype(self, genotype: Genotype) -> str:
        return self.derive_phenotype(genotype)[0]

    def require_valid(self, genotype: Genotype) -> None:
        heads = [letter for letter, _ in genotype.rules]
        if any(len(head) != 1 for head in heads):
            raise InputError(f"a rule rewrites one letter, but {genotype} has a longer left side.")
        for text in (*genotype.structures, *heads):
            if not isinstance(text, str):
                raise InputError(f"an axiom or a rule must be a string, not {text!r}.")
            if unknown_letters := "".join(sorted(set(text) - set(self.alphabet))):
                raise InputError(
                    f"{text!r} uses {unknown_letters!r}, which the alphabet {self.alphabet} lacks. "
                    "Give an alphabet with these letters, and a few spare ones for rules."
                )
            if not 1 <= len(text) <= self.limit:
                raise InputError(f"a string has {len(text)} symbols; give from 1 to {self.limit}.")
