"""The variations of `variations.py` as a compiled sampler.

A packed genotype is a matrix with one string per row: its phenotype, its axiom, then the side of
each rule. A row holds its length, a tag, then its symbols. A rule's tag is its letter, and the
axiom's is the number of rules. Whatever lies past those counts is garbage.
"""

from math import log1p
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evolve.jit import compile_kernel

type Packed = NDArray[np.int16]

PHENOTYPE, AXIOM, FIRST_RULE = 0, 1, 2
LENGTH, TAG, TEXT = 0, 1, 2


class Rates(NamedTuple):
    letters: int
    depth: int
    alpha: float
    beta: float
    gamma: float


# The helpers allocate nothing, and counting references to their arguments would cost more than
# their work.
_compile_helper = compile_kernel(_nrt=False)


@_compile_helper
def _draw_index(count: int, rng: Generator) -> int:
    return int(rng.random() * count)


@_compile_helper
def _get_end_row(g: Packed) -> int:
    """The row after the last rule."""
    return int(FIRST_RULE + g[AXIOM, TAG])


@_compile_helper
def _copy_row(source: Packed, row: int, target: Packed, to: int) -> None:
    for column in range(TEXT + source[row, LENGTH]):
        target[to, column] = source[row, column]


@_compile_helper
def _resize_slice(g: Packed, row: int, start: int, old: int, new: int) -> bool:
    """Make room for `new` symbols in place of the `old` at `start`, if the result may exist."""
    length = g[row, LENGTH]
    if not 1 <= length - old + new <= g.shape[1] - TEXT:
        return False
    tail = length - start - old
    for step in range(tail):
        offset = TEXT + start + (tail - 1 - step if new > old else step)
        g[row, offset + new] = g[row, offset + old]
    g[row, LENGTH] = length - old + new
    return True


@_compile_helper
def _expand_genotype(g: Packed, depth: int, scratch: Packed) -> int:
    """Write the phenotype's row, and return the set of the rows whose rules were applied."""
    _copy_row(g, AXIOM, g, PHENOTYPE)
    applied, width = 0, g.shape[1]
    present = _get_letter_mask(g, AXIOM)
    for _ in range(depth):
        idle = True
        for rule in range(FIRST_RULE, _get_end_row(g)):
            letter = g[rule, TAG]
            if not present >> letter & 1:
                continue
            applied, idle, filled = applied | 1 << rule, False, TEXT
            for column in range(TEXT, TEXT + g[PHENOTYPE, LENGTH]):
                if g[PHENOTYPE, column] == letter:
                    for source in range(TEXT, TEXT + min(g[rule, LENGTH], width - filled)):
                        scratch[0, filled] = g[rule, source]
                        filled += 1
                elif filled < width:
                    scratch[0, filled] = g[PHENOTYPE, column]
                    filled += 1
            scratch[0, LENGTH] = filled - TEXT
            _copy_row(scratch, 0, g, PHENOTYPE)
            present = _get_letter_mask(g, PHENOTYPE)
        if idle:
            break
    return applied


@_compile_helper
def _get_letter_mask(g: Packed, row: int) -> int:
    letters = 0
    for column in range(TEXT, TEXT + g[row, LENGTH]):
        letters |= 1 << g[row, column]
    return letters


@_compile_helper
def _substitute_occurrence(g: Packed, rule: int, inverse: bool, rng: Generator) -> bool:
    """(i) and (ii). The letter and the side are both slices of the rule's row."""
    row = AXIOM + _draw_index(g[AXIOM, TAG], rng)
    row += row >= rule
    letter, side = (TAG, 1), (TEXT, int(g[rule, LENGTH]))
    (old_at, old), (new_at, new) = (side, letter) if inverse else (letter, side)
    found, chosen = 0, 0
    for start in range(g[row, LENGTH] - old + 1):
        same = 0
        while same < old and g[row, TEXT + start + same] == g[rule, old_at + same]:
            same += 1
        if same == old:
            found += 1
            if _draw_index(found, rng) == 0:  # leaves each occurrence so far equally likely
                chosen = start
    if not found or not _resize_slice(g, row, chosen, old, new):
        return False
    for offset in range(new):
        g[row, TEXT + chosen + offset] = g[rule, new_at + offset]
    return True


@_compile_helper
def _extract_rule(g: Packed, row: int, letters: int, rng: Generator) -> bool:
    """(iii)"""
    length, rule = g[row, LENGTH], _get_end_row(g)
    used = _get_letter_mask(g, AXIOM)
    for other in range(FIRST_RULE, rule):
        used |= _get_letter_mask(g, other) | 1 << g[other, TAG]
    if length < 2 or used == (1 << letters) - 1:
        return False
    letter = _draw_index(letters, rng)
    while used >> letter & 1:
        letter = _draw_index(letters, rng)
    size = 2 + _draw_index(length - 1, rng)
    start = _draw_index(length - size + 1, rng)
    g[rule, LENGTH], g[rule, TAG] = size, letter
    for offset in range(size):
        g[rule, TEXT + offset] = g[row, TEXT + start + offset]
    _resize_slice(g, row, start, size, 1)
    g[row, TEXT + start] = letter
    g[AXIOM, TAG] += 1
    return True


@_compile_helper
def _change_lengths(g: Packed, row: int, rates: Rates, rng: Generator) -> None:
    """An insertion, a duplication and a deletion of one symbol, each with probability gamma."""
    if rng.random() < rates.gamma:
        start = _draw_index(g[row, LENGTH] + 1, rng)
        if _resize_slice(g, row, start, 0, 1):
            g[row, TEXT + start] = _draw_index(rates.letters, rng)
    if rng.random() < rates.gamma:
        _resize_slice(
            g, row, _draw_index(g[row, LENGTH], rng), 0, 1
        )  # the gap keeps the symbol that moved
    if rng.random() < rates.gamma:
        _resize_slice(g, row, _draw_index(g[row, LENGTH], rng), 1, 0)


@_compile_helper
def _draw_flip_gap(rate: float, rng: Generator) -> float:
    """How many symbols pass before the next flip."""
    return float(np.floor(log1p(-rng.random()) / log1p(-rate))) if rate < 1 else 0.0


@_compile_helper
def _flip_symbols(g: Packed, rates: Rates, rng: Generator) -> bool:
    flipped, ahead = False, _draw_flip_gap(rates.alpha, rng)
    for row in range(AXIOM, _get_end_row(g)):
        while ahead < g[row, LENGTH]:
            column = TEXT + int(ahead)
            g[row, column] = (
                g[row, column] + 1 + _draw_index(rates.letters - 1, rng)
            ) % rates.letters
            flipped, ahead = True, ahead + 1 + _draw_flip_gap(rates.alpha, rng)
        ahead -= g[row, LENGTH]
    return flipped


@_compile_helper
def _write_offspring(
    parent: Packed, g: Packed, rates: Rates, scratch: Packed, rng: Generator
) -> None:
    end, stale = _get_end_row(parent), False
    for row in range(end):
        _copy_row(parent, row, g, row)
    for inverse in range(2):
        for rule in range(FIRST_RULE, end):
            if rng.random() < rates.beta:
                stale |= _substitute_occurrence(g, rule, inverse == 1, rng)
    for row in range(AXIOM, end):
        if rng.random() < rates.beta:
            stale |= _extract_rule(g, row, rates.letters, rng)
    applied = -1  # not yet known
    for rule in range(_get_end_row(g) - 1, AXIOM, -1):
        if rng.random() < rates.beta:
            if applied == -1:
                applied, stale = _expand_genotype(g, rates.depth, scratch), False
            if not applied >> rule & 1:  # (iv)
                for later in range(rule + 1, _get_end_row(g)):
                    _copy_row(g, later, g, later - 1)
                g[AXIOM, TAG] -= 1
    if rates.gamma > 0:
        stale = True
        for row in range(AXIOM, _get_end_row(g)):
            _change_lengths(g, row, rates, rng)
    if rates.alpha > 0:
        stale |= _flip_symbols(g, rates, rng)
    if stale:
        _expand_genotype(g, rates.depth, scratch)


@compile_kernel()
def mutate_population(parents: Packed, rates: Rates, rng: Generator) -> Packed:
    """One offspring of each parent."""
    children, scratch = np.empty_like(parents), np.empty_like(parents[0])
    for index in range(len(parents)):
        _write_offspring(parents[index], children[index], rates, scratch, rng)
    return children


@_compile_helper
def _compute_distance(g: Packed, target: Packed) -> int:
    length, target_length = g[PHENOTYPE, LENGTH], target[PHENOTYPE, LENGTH]
    distance = abs(length - target_length)
    for column in range(TEXT, TEXT + min(length, target_length)):
        distance += g[PHENOTYPE, column] != target[PHENOTYPE, column]
    return int(distance)


@compile_kernel()
def compute_distances(population: Packed, target: Packed) -> NDArray[np.int64]:
    """From each phenotype to that of `target`: mismatches, plus the difference in length."""
    result = np.empty(len(population), np.int64)
    for index in range(len(population)):
        result[index] = _compute_distance(population[index], target)
    return result


@compile_kernel()
def sample_phenotypes(
    parents: Packed, each: int, length: int, rates: Rates, rng: Generator
) -> tuple[int, Packed]:
    """Of `each` offspring per parent: how many are neutral, and the phenotypes of this length."""
    child, scratch = np.empty_like(parents[0]), np.empty_like(parents[0])
    phenotypes = np.empty((len(parents) * each, length), np.int16)
    neutral = kept = 0
    for index in range(len(parents)):
        parent = parents[index]
        for _ in range(each):
            _write_offspring(parent, child, rates, scratch, rng)
            neutral += _compute_distance(child, parent) == 0
            if child[PHENOTYPE, LENGTH] == length:
                for position in range(length):
                    phenotypes[kept, position] = child[PHENOTYPE, TEXT + position]
                kept += 1
    return neutral, phenotypes[:kept]
