"""The two runs of section V.2. Both start from the bare target and go through the one loop.

Measuring draws from a generator of its own, so what is measured does not change what evolves.
"""

from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from evolve.self_adaptation import information
from evolve.self_adaptation.grammar import packing
from evolve.self_adaptation.grammar.compiled import (
    Packed,
    compute_distances,
    mutate_population,
    sample_phenotypes,
)
from evolve.self_adaptation.grammar.genotype import Encoding, Genotype
from evolve.self_adaptation.information import Floats
from evolve.self_adaptation.loop import (
    Algorithm,
    compute_ranks,
    evaluate_by_truncation,
    iter_generations,
)
from evolve.self_adaptation.models.genetic import resample_population


class DriftRecord(NamedTuple):
    step: int
    genotype: Genotype
    rule_usage: int
    modular_exploration: float


class PopulationRecord(NamedTuple):
    generation: int
    description_length: float
    rules: float
    neutrality: float
    information: Floats | None


def simulate_drift(
    encoding: Encoding,
    target: str,
    block: int,
    times: Collection[int],
    samples: int,
    rng: Generator,
) -> list[DriftRecord]:
    """Figure 3: one parent, replaced by each offspring that has the target as its phenotype."""
    start, rates = packing.pack_genotype(encoding, Genotype(target)), packing.pack_rates(encoding)
    letters = np.array([encoding.alphabet.index(letter) for letter in target], np.int16)
    evolving, measuring = rng.spawn(2)
    one_plus_one: Algorithm[Packed] = Algorithm(
        sample=lambda parents, rng: mutate_population(parents, rates, rng),
        evaluate=lambda points: evaluate_by_truncation(-compute_distances(points, start), 1),
        update=lambda parents, points, weights, rng: points[weights > 0],
        elitists=1,
    )
    generations = iter_generations(one_plus_one, start[None], evolving, elite=start[None])
    records = []
    for step, generation in enumerate(islice(generations, max(times)), 1):
        if step in times:
            _, phenotypes = sample_phenotypes(
                generation.parameters, samples, len(target), rates, measuring
            )
            genotype = packing.unpack_genotype(encoding, generation.parameters[0])
            usage = sum(encoding.derive_phenotype(genotype)[1])
            modular = count_modular(phenotypes, letters, block)
            records.append(DriftRecord(step, genotype, usage, modular / samples))
    return records


def count_modular(phenotypes: Packed, target: Packed, block: int) -> int:
    """How many phenotypes have the same wrong letter at the same index of two blocks."""
    mutants = phenotypes[(phenotypes != target).any(1)]
    wrong = mutants != target
    modular = np.zeros(len(mutants), bool)
    for shift in range(block, len(target), block):
        same = mutants[:, shift:] == mutants[:, :-shift]
        modular |= (same & wrong[:, shift:] & wrong[:, :-shift]).any(1)
    return int(modular.sum())


def evolve_population(
    encoding: Encoding,
    target: str,
    size: int,
    times: Collection[int],
    map_times: Collection[int],
    samples: int,
    rng: Generator,
) -> list[PopulationRecord]:
    """Figure 4: one offspring per parent, then selection in proportion to rank.

    At `map_times`, each parent has `samples` offspring for the measures and the map of mutual
    information. At the other `times` it has a tenth as many, and there is no map.
    """
    start, rates = packing.pack_genotype(encoding, Genotype(target)), packing.pack_rates(encoding)
    evolving, measuring = rng.spawn(2)
    by_rank: Algorithm[Packed] = Algorithm(
        sample=lambda parents, rng: mutate_population(parents, rates, rng),
        evaluate=lambda points: compute_ranks(-compute_distances(points, start)),
        update=resample_population,
    )

    def measure_population(time: int, parents: Packed) -> PopulationRecord:
        each = samples if time in map_times else max(samples // 10, 1)
        neutral, phenotypes = sample_phenotypes(parents, each, len(target), rates, measuring)
        return PopulationRecord(
            generation=time,
            description_length=float(packing.compute_description_lengths(parents).mean()),
            rules=float(packing.count_rules(parents).mean()),
            neutrality=neutral / (each * size),
            information=_compute_information_map(phenotypes, rates.letters)
            if time in map_times
            else None,
        )

    measured_times = {*times, *map_times}
    initial_population = np.repeat(start[None], size, 0)
    records = [measure_population(0, initial_population)] if 0 in measured_times else []
    for time, generation in enumerate(
        islice(iter_generations(by_rank, initial_population, evolving), max(measured_times)), 1
    ):
        if time in measured_times:
            records.append(measure_population(time, generation.parameters))
    return records


def _compute_information_map(phenotypes: Packed, letters: int) -> Floats:
    tables = information.compute_pair_tables(*information.count_distinct_rows(phenotypes), letters)
    return information.compute_mutual_information(tables)
