"""The table of one generation's transitions between distinct states, in doubles."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from evolve.algorithms.landscape import Landscape
from evolve.algorithms.simulation.mutation import (
    MAX_TABLE_ENTRIES,
    OffspringDistribution,
    compute_log_mask_probabilities,
    compute_rate_mixture,
)
from evolve.algorithms.simulation.selection import (
    ExactSelection,
    SampledSelection,
    can_sum_samples,
    compute_any_probability,
)
from evolve.algorithms.simulation.state_space import (
    Acceptance,
    Floats,
    Indices,
    StateSpace,
)
from evolve.markov import SizeLimitError
lazy from evolve.algorithms.analysis import Analysis

# What a table leaves out has a probability of about 2^-GUARD_BITS in a whole run.
GUARD_BITS = 64


class TransitionTable(NamedTuple):
    """Row i lists the moves out of state i, the likeliest first. Padding has probability 0."""

    targets: Indices
    probabilities: Floats


def build_table(landscape: Landscape, space: StateSpace, budget: int) -> TransitionTable | None:
    """None if the counts are not a Markov chain, or if its table would be past a limit."""
    instance = space.instance
    bits = GUARD_BITS + (budget * instance.offspring).bit_length()
    try:
        is_exact = instance.samples is None and not instance.has_adversary
        if instance.model.is_prefix:
            return _build_prefix_table(space, Acceptance(landscape)) if is_exact else None
        if not (is_exact or can_sum_samples(space)):
            return _copy_chain_rows(landscape, bits)
        selection = (ExactSelection if is_exact else SampledSelection)(landscape, space)
        offspring = OffspringDistribution(space, 2.0**-bits)
        return _join_rows(selection.select_offspring(*rows) for rows in offspring.iterate_rows())
    except SizeLimitError:
        return None


def sort_rows(targets: Indices, probabilities: Floats) -> TransitionTable:
    width = max(1, np.count_nonzero(probabilities, axis=1).max())
    order = np.argsort(-probabilities, axis=1, kind="stable")[:, :width]
    targets = np.broadcast_to(targets, probabilities.shape)
    return TransitionTable(
        np.take_along_axis(targets, order, axis=1), np.take_along_axis(probabilities, order, axis=1)
    )


def _join_rows(chunks: Iterable[tuple[Indices, Floats]]) -> TransitionTable:
    tables = [sort_rows(*chunk) for chunk in chunks]
    shape = sum(len(t.targets) for t in tables), max(t.targets.shape[1] for t in tables)
    joined, first = TransitionTable(np.zeros(shape, np.intp), np.zeros(shape)), 0
    for targets, probabilities in tables:
        window = np.s_[first : first + len(targets), : targets.shape[1]]
        joined.targets[window], joined.probabilities[window] = targets, probabilities
        first += len(targets)
    return joined


def _build_prefix_table(space: StateSpace, acceptance: Acceptance) -> TransitionTable | None:
    """If selection takes every longer prefix and no shorter one, the suffix stays uniform."""
    instance, n = space.instance, space.instance.length
    mutation, offspring = instance.model.mutation, instance.offspring
    prefixes = np.arange(len(space))
    if (
        len(space) != n + 1
        or (space.counts[:, 0] != prefixes).any()
        or (np.diff(space.levels) == 0).any()
        or (acceptance.get_probabilities(prefixes[:-1], prefixes[1:]) < 1).any()
        or acceptance.get_probabilities(prefixes[1:], prefixes[:-1]).any()
        or (mutation == "heavy-tailed" and (offspring > 1 or n * n > 10 * MAX_TABLE_ENTRIES))
    ):
        return None
    extra_ones = np.arange(min(n, GUARD_BITS + offspring.bit_length()) + 1)
    # tails[x, d] is the probability that the prefix grows from x by more than d.
    if mutation == "one-bit":
        improving = np.full(n + 1, 1 / n)
    else:
        rates, weights = compute_rate_mixture(instance)
        improving = np.zeros(n + 1)
        for rate, weight in zip(rates, weights, strict=True):
            improving += weight * np.exp(compute_log_mask_probabilities(rate, 1, prefixes))
    tails = compute_any_probability(improving, offspring)[:, None] * 0.5**extra_ones
    if mutation == "standard-bit" and offspring > 1:
        # All offspring share the parent's next d bits, of which a binomial number are zeros.
        for d in extra_ones.tolist():
            zeros = np.arange(d + 1)
            all_ones = np.exp(compute_log_mask_probabilities(rates[0], zeros, d - zeros))
            binomial = np.array([math.comb(d, count) / 2**d for count in range(d + 1)])
            tails[:, d] = (
                compute_any_probability(np.outer(improving, all_ones), offspring) @ binomial
            )
    targets = prefixes[:, None] + 1 + extra_ones
    tails[targets > n] = 0
    probabilities = np.maximum(-np.diff(tails, append=0.0), 0)
    return sort_rows(np.minimum(targets, n), probabilities)


def _copy_chain_rows(landscape: Landscape, bits: int) -> TransitionTable:
    """Large samples need high precision, and the worst adversary needs the solved chain."""
    analysis = Analysis(landscape.instance)
    rows = []
    for state in landscape.states:
        row = analysis.get_transitions(state, bits) | {state: 0.0}
        targets = [landscape.index[target] for target in row]
        rows.append((np.array([targets]), np.array([list(row.values())])))
    return _join_rows(rows)
