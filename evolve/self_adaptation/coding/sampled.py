"""The same notions on spaces too large to list, from samples and with confidence intervals."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations_with_replacement
from math import comb, inf, log, log2, sqrt
from typing import Any

import numpy as np
from numpy.random import Generator
lazy from scipy.special import chdtri, ndtri

from evolve.seeds import create_generator
from evolve.self_adaptation.coding.space import Lookup, read_phenotype_map, require_hashable
from evolve.self_adaptation.coding.structure import (
    find_linked_groups,
    get_common_length,
    read_threshold,
)
from evolve.self_adaptation.information import (
    Floats,
    compute_mutual_information,
    compute_pointwise_information,
)
from evolve.statistics import compute_binomial_interval
from proofs.checker.errors import InputError
from proofs.numeric.inputs import read_integer, read_number

type Mutation[G] = Callable[[G, Generator], G]


@dataclass(frozen=True)
class Estimate:
    value: float
    lower: float
    upper: float

    def __contains__(self, number: Fraction | float) -> bool:
        return self.lower <= number <= self.upper


@dataclass(frozen=True)
class SampledNetwork[G]:
    """`members` are certainly in the network. `size` estimates how many there are in all."""

    members: frozenset[G]
    size: Estimate


@dataclass(frozen=True)
class SampledComplexes:
    """The true complexes are unions of the `certain` groups, and parts of the `possible` ones."""

    certain: list[list[int]]
    possible: list[list[int]]

    @property
    def settled(self) -> bool:
        return self.certain == self.possible


def sample_neutral_degree[G, P](
    genotype: G,
    mutate: Mutation[G],
    phenotype: Lookup[G, P],
    samples: int = 10_000,
    confidence: float = 0.95,
    seed: int = 0,
) -> Estimate:
    """Equation (11), with a Clopper-Pearson interval. `mutate(g, rng)` returns a new offspring."""
    samples = read_integer(samples, "samples", 1)
    significance, image, rng = (
        _read_significance(confidence),
        read_phenotype_map(phenotype),
        create_generator(read_integer(seed, "seed")),
    )
    own = image(genotype)
    return _estimate_proportion(
        sum(image(mutate(genotype, rng)) == own for _ in range(samples)), samples, significance
    )


def sample_neutral_network[G, P](
    genotype: G,
    mutate: Mutation[G],
    phenotype: Lookup[G, P],
    walks: int = 400,
    steps: int = 500,
    confidence: float = 0.95,
    seed: int = 0,
) -> SampledNetwork[G]:
    """Send blind ants through the neutral network of a genotype, and size it by recapture.

    Half of the walks mark what they visit, and the rest report whether they end on a mark. The
    interval holds if a walk ends at a uniform member, which takes a symmetric mutation and enough
    `steps` to forget the start.
    """
    walks = read_integer(walks, "walks", 2)
    steps = read_integer(steps, "steps", 1)
    significance, image, rng = (
        _read_significance(confidence),
        read_phenotype_map(phenotype),
        create_generator(read_integer(seed, "seed")),
    )
    own, members = image(genotype), {require_hashable(genotype, "genotype")}

    def run_walk() -> G:
        current = genotype
        for _ in range(steps):
            if image(candidate := mutate(current, rng)) == own:
                members.add(current := candidate)
        return current

    for _ in range(walks - walks // 2):
        run_walk()
    marked = frozenset(members)
    share = _estimate_proportion(
        sum(run_walk() in marked for _ in range(walks // 2)), walks // 2, significance
    )
    sizes = (len(marked) / s if s else inf for s in (share.value, share.upper, share.lower))
    return SampledNetwork(frozenset(members), Estimate(*(max(s, len(members)) for s in sizes)))


def sample_pleiotropy(
    phenotypes: Iterable[Sequence[Any]], length: int | None = None, confidence: float = 0.95
) -> list[list[Estimate]]:
    """Mutual information in bits, from independent draws of a phenotype.

    The intervals are meant to hold all at once. They rest on large-sample approximations.
    """
    significance = _read_significance(confidence)
    counts = Counter(require_hashable(phenotype, "phenotype") for phenotype in phenotypes)
    read_integer(counts.total(), "the number of phenotypes", 1)
    size = get_common_length(counts, length)
    kept = {phenotype: count for phenotype, count in counts.items() if len(phenotype) == size}
    weights = np.array(list(kept.values()))
    columns = [_encode_symbols(column) for column in zip(*kept, strict=True)]
    matrix = [[Estimate(0, 0, 0)] * size for _ in range(size)]
    for i, j in combinations_with_replacement(range(size), 2):
        shape = (columns[i].max() + 1, columns[j].max() + 1)
        cells = np.bincount(columns[i] * shape[1] + columns[j], weights, shape[0] * shape[1])
        table = cells.reshape(shape).astype(float)
        matrix[i][j] = matrix[j][i] = _estimate_information(table, significance / comb(size + 1, 2))
    return matrix


def sample_functional_complexes(
    phenotypes: Iterable[Sequence[Any]],
    threshold: Fraction | float,
    length: int | None = None,
    confidence: float = 0.95,
) -> SampledComplexes:
    """Functional complexes, from independent draws of the evaluation density."""
    minimum = read_threshold(threshold)
    bits = sample_pleiotropy(phenotypes, length, confidence)
    return SampledComplexes(
        certain=find_linked_groups(len(bits), lambda i, j: bits[i][j].lower > minimum),
        possible=find_linked_groups(len(bits), lambda i, j: bits[i][j].upper > minimum),
    )


def _encode_symbols(column: Sequence[Any]) -> np.typing.NDArray[np.int64]:
    codes: dict[Any, int] = {}
    return np.array([codes.setdefault(symbol, len(codes)) for symbol in column])


def _estimate_proportion(hits: int, trials: int, significance: float) -> Estimate:
    return Estimate(
        float(hits / trials), *compute_binomial_interval(int(hits), int(trials), 1 - significance)
    )


def _estimate_information(counts: Floats, significance: float) -> Estimate:
    """The delta method, widened where it fails: near independence, and for rare symbols."""

    trials = float(counts.sum())
    table = counts / trials
    bits = float(compute_mutual_information(table))
    variance = float((table * (compute_pointwise_information(table) - bits) ** 2).sum())
    half_width = -ndtri(significance / 4) * sqrt(variance / trials)
    freedom = max((table.shape[0] - 1) * (table.shape[1] - 1), 1)
    bias = chdtri(freedom, significance / 4) / (2 * trials * log(2))
    unseen = min(-log(significance / 4) / trials, 1.0)
    hidden = unseen * (log2(1 / unseen) + 1 / log(2))
    return Estimate(
        bits, float(max(bits - half_width - bias, 0)), float(bits + half_width + hidden)
    )


def _read_significance(confidence: float) -> float:
    level = read_number(confidence, "confidence")
    if not 0 < level < 1:
        raise InputError(f"confidence must lie between 0 and 1, such as 0.95, not {confidence}.")
    return 1 - float(level)
