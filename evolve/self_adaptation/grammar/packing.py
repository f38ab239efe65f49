"""Between genotypes and the arrays of the compiled sampler."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evolve.self_adaptation.grammar.compiled import (
    AXIOM,
    FIRST_RULE,
    LENGTH,
    TAG,
    TEXT,
    Packed,
    Rates,
    mutate_population,
)
from evolve.self_adaptation.grammar.genotype import Encoding, Genotype
from proofs.checker.errors import InputError

MAX_RULES = 52  # sets of rules and of letters are the bits of one integer


def pack_rates(encoding: Encoding) -> Rates:
    probabilities = map(float, (encoding.alpha, encoding.beta, encoding.gamma))
    return Rates(len(encoding.alphabet), encoding.depth, *probabilities)


def pack_genotype(encoding: Encoding, genotype: Genotype) -> Packed:
    encoding.require_valid(genotype)
    heads = [letter for letter, _ in genotype.rules]
    max_rules = len(heads) + len(set(encoding.alphabet) - set(heads))
    if max_rules > MAX_RULES:
        raise InputError(f"an alphabet may have at most {MAX_RULES} letters, one for each rule.")
    code = encoding.alphabet.index
    packed = np.zeros((FIRST_RULE + max_rules, TEXT + encoding.limit), np.int16)
    texts = (encoding.phenotype(genotype), *genotype.structures)
    for row, text, tag in zip(packed, texts, (0, len(heads), *map(code, heads)), strict=False):
        row[: TEXT + len(text)] = (len(text), tag, *map(code, text))
    return packed


def decode_row(encoding: Encoding, row: Packed) -> str:
    return "".join([encoding.alphabet[code] for code in row[TEXT : TEXT + row[LENGTH]].tolist()])


def unpack_genotype(encoding: Encoding, packed: Packed) -> Genotype:
    rows = packed[FIRST_RULE : FIRST_RULE + packed[AXIOM, TAG]]
    rules = tuple((encoding.alphabet[row[TAG]], decode_row(encoding, row)) for row in rows)
    return Genotype(decode_row(encoding, packed[AXIOM]), rules)


def draw_offspring(encoding: Encoding, parent: Genotype, rng: Generator) -> Genotype:
    return unpack_genotype(
        encoding,
        mutate_population(pack_genotype(encoding, parent)[None], pack_rates(encoding), rng)[0],
    )


def count_rules(population: Packed) -> Packed:
    return population[:, AXIOM, TAG]


def compute_description_lengths(population: Packed) -> NDArray[np.int_]:
    lengths = population[:, AXIOM:, LENGTH]
    in_use = np.arange(lengths.shape[1]) <= count_rules(population)[:, None]
    return lengths.sum(1, where=in_use)
