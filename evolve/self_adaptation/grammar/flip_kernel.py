"""The lifted kernel of a genotype under flips alone, exactly, without listing its mutants.

An expansion looks only at which symbols are left-hand sides. Fix those, and every other symbol is
copied into the phenotype unread, independently of the rest. Ten symbols and one rule make 2^10
such cases, in place of 8^10 mutants.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod

from evolve.self_adaptation.coding.genes import flips
from evolve.self_adaptation.densities import (
    Density,
    apply_kernel,
    make_uniform,
    merge_outcomes,
    push_forward,
    sum_fractions,
)
from evolve.self_adaptation.grammar.genotype import Encoding, Genotype

_FIRST_PLACEHOLDER = 0xF0000  # private-use characters stand for the symbols that are copied
_PADDING = ""


class FlipKernel:
    def __init__(self, encoding: Encoding, genotype: Genotype) -> None:
        heads = {letter for letter, _ in genotype.rules}
        self._letters = {letter: make_uniform([letter]) for letter in (*heads, _PADDING)}
        sites = []
        for site, symbol in enumerate("".join(genotype.structures)):
            mark, law = (
                chr(_FIRST_PLACEHOLDER + site),
                flips(encoding.alpha, encoding.alphabet)(symbol),
            )
            cases = merge_outcomes((x if x in heads else mark, weight) for x, weight in law.items())
            self._letters[mark] = {x: law[x] / cases[mark] for x in law if x not in heads}
            sites.append(cases)
        self._templates = merge_outcomes(_iter_templates(encoding, genotype, sites))
        self._pair = cache(self._compute_placeholder_joint)

    def compute_length_density(self) -> Density[int]:
        return push_forward(self._templates, len)

    def compute_probability(self, phenotype: str) -> Fraction:
        def compute_template_probability(template: str) -> Fraction:
            needed = set(zip(template, phenotype, strict=True))
            if len(needed) > len(set(template)):
                return Fraction(0)  # one symbol would have to be two letters
            return Fraction(prod(self._letters[mark].get(x, 0) for mark, x in needed))

        return sum_fractions(
            weight * compute_template_probability(t)
            for t, weight in self._get_templates_of_length(len(phenotype)).items()
        )

    def compute_joint(self, i: int, j: int, length: int | None = None) -> Density[tuple[str, str]]:
        """The law of two positions, given the length. With none, "" is the letter past the end."""
        templates = self._templates if length is None else self._get_templates_of_length(length)
        marks = push_forward(templates, lambda template: (template[i : i + 1], template[j : j + 1]))
        mass = sum_fractions(marks.values())
        return apply_kernel({pair: weight / mass for pair, weight in marks.items()}, self._pair)

    def _get_templates_of_length(self, length: int) -> dict[str, Fraction]:
        return {t: weight for t, weight in self._templates.items() if len(t) == length}

    def _compute_placeholder_joint(self, marks: tuple[str, str]) -> Density[tuple[str, str]]:
        first, second = (self._letters[mark] for mark in marks)
        if marks[0] == marks[1]:
            return push_forward(first, lambda letter: (letter, letter))
        return {(a, b): first[a] * second[b] for a, b in product(first, second)}


def _iter_templates(
    encoding: Encoding, genotype: Genotype, sites: list[Density[str]]
) -> Iterator[tuple[str, Fraction]]:
    cases = {"": Fraction(1)}
    for site in sites:
        cases = {text + x: p * q for text, p in cases.items() for x, q in site.items()}
    for symbols, weight in cases.items():
        mutant = genotype
        for index, structure in enumerate(genotype.structures):
            mutant = mutant.with_structure(index, symbols[: len(structure)])
            symbols = symbols[len(structure) :]
        yield encoding.phenotype(mutant), weight
