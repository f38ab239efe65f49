"""The variations of section V, each as the exact law of its result.

This is the specification that the compiled sampler is tested against. The laws grow exponentially,
so they are for short genotypes.
"""

from collections.abc import Callable
from fractions import Fraction

from evolve.self_adaptation.coding.genes import flips
from evolve.self_adaptation.densities import Density, apply_kernel, make_uniform, push_forward
from evolve.self_adaptation.grammar.genotype import Encoding, Genotype

type Law = Density[Genotype]
type Variation = Callable[[Encoding, Genotype, int], Law]


def apply_rule(encoding: Encoding, genotype: Genotype, rule: int) -> Law:
    """(i): in one other structure, one occurrence of the rule's letter becomes its side."""
    letter, side = genotype.rules[rule]
    return _substitute_occurrence(encoding, genotype, rule, letter, side)


def apply_inverse(encoding: Encoding, genotype: Genotype, rule: int) -> Law:
    """(ii): in one other structure, one occurrence of the rule's side becomes its letter."""
    letter, side = genotype.rules[rule]
    return _substitute_occurrence(encoding, genotype, rule, side, letter)


def _substitute_occurrence(
    encoding: Encoding, genotype: Genotype, rule: int, old: str, new: str
) -> Law:
    def substitute_in_structure(index: int) -> Law:
        text = genotype.structures[index]
        results = [
            genotype.with_structure(index, text[:start] + new + text[start + len(old) :])
            for start in range(len(text))
            if text.startswith(old, start) and len(text) - len(old) + len(new) <= encoding.limit
        ]
        return make_uniform(results or [genotype])

    return apply_kernel(
        make_uniform([i for i in range(len(genotype.structures)) if i != rule + 1]),
        substitute_in_structure,
    )


def extract_rule(encoding: Encoding, genotype: Genotype, index: int) -> Law:
    """(iii): an unused letter replaces two or more symbols, which become the last rule."""
    text = genotype.structures[index]
    used = "".join(genotype.structures) + "".join(letter for letter, _ in genotype.rules)
    free = [letter for letter in encoding.alphabet if letter not in used]
    if len(text) < 2 or not free:
        return make_uniform([genotype])

    def extract(start: int, end: int, letter: str) -> Genotype:
        axiom, rules = genotype.with_structure(index, text[:start] + letter + text[end:])
        return Genotype(axiom, (*rules, (letter, text[start:end])))

    def extract_of_size(size: int) -> Law:
        starts = range(len(text) - size + 1)
        return make_uniform([extract(at, at + size, letter) for at in starts for letter in free])

    return apply_kernel(make_uniform(range(2, len(text) + 1)), extract_of_size)


def delete_rule(encoding: Encoding, genotype: Genotype, rule: int) -> Law:
    """(iv): the rule goes if the expansion never applies it."""
    if encoding.derive_phenotype(genotype)[1][rule]:
        return make_uniform([genotype])
    return make_uniform(
        [Genotype(genotype.axiom, genotype.rules[:rule] + genotype.rules[rule + 1 :])]
    )


def insert_symbol(encoding: Encoding, genotype: Genotype, index: int) -> Law:
    text = genotype.structures[index]
    longer = [
        text[:at] + new + text[at:] for at in range(len(text) + 1) for new in encoding.alphabet
    ]
    return _choose_replacement(encoding, genotype, index, longer)


def duplicate_symbol(encoding: Encoding, genotype: Genotype, index: int) -> Law:
    text = genotype.structures[index]
    longer = [text[: at + 1] + text[at:] for at in range(len(text))]
    return _choose_replacement(encoding, genotype, index, longer)


def delete_symbol(encoding: Encoding, genotype: Genotype, index: int) -> Law:
    text = genotype.structures[index]
    shorter = [text[:at] + text[at + 1 :] for at in range(len(text))]
    return _choose_replacement(encoding, genotype, index, shorter)


def _choose_replacement(
    encoding: Encoding, genotype: Genotype, index: int, texts: list[str]
) -> Law:
    fitting = [genotype.with_structure(index, t) for t in texts if 1 <= len(t) <= encoding.limit]
    return make_uniform(fitting or [genotype])


def flip_symbols(encoding: Encoding, genotype: Genotype, index: int) -> Law:
    """Each symbol of one structure flips with probability alpha."""
    mutants = flips(encoding.alpha, encoding.alphabet)(genotype.structures[index])
    return push_forward(mutants, lambda text: genotype.with_structure(index, text))


def compute_offspring_law(encoding: Encoding, parent: Genotype) -> Law:
    """The law of an offspring: (i), (ii), (iii), (iv), changes of length, then flips."""

    def vary_with_probability(law: Law, rate: Fraction, variation: Variation, index: int) -> Law:
        varied = apply_kernel(law, lambda g: variation(encoding, g, index)) if rate else law
        return apply_kernel(
            {True: rate, False: 1 - rate}, lambda happens: varied if happens else law
        )

    def vary_in_order(
        law: Law, rate: Fraction, variation: Variation, indices: Callable[[Genotype], range]
    ) -> Law:
        def vary(genotype: Genotype) -> Law:
            result = make_uniform([genotype])
            for index in indices(genotype):
                result = vary_with_probability(result, rate, variation, index)
            return result

        return apply_kernel(law, vary)

    law = make_uniform([parent])
    law = vary_in_order(law, encoding.beta, apply_rule, _get_rule_indices)
    law = vary_in_order(law, encoding.beta, apply_inverse, _get_rule_indices)
    law = vary_in_order(law, encoding.beta, extract_rule, _get_structure_indices)
    law = vary_in_order(
        law, encoding.beta, delete_rule, lambda genotype: _get_rule_indices(genotype)[::-1]
    )
    for change in (insert_symbol, duplicate_symbol, delete_symbol):
        law = vary_in_order(law, encoding.gamma, change, _get_structure_indices)
    return vary_in_order(law, Fraction(encoding.alpha > 0), flip_symbols, _get_structure_indices)


def _get_rule_indices(genotype: Genotype) -> range:
    return range(len(genotype.rules))


def _get_structure_indices(genotype: Genotype) -> range:
    return range(len(genotype.rules) + 1)
