"""The distribution of one offspring's counts, in doubles.

Every operator is symmetric, so it is given by the probability of one mask of k flips, for each k.
"""

import math
from collections.abc import Iterator

import numpy as np

from evolve.algorithms.instance import Instance
from evolve.algorithms.simulation.state_space import Floats, Indices, StateSpace, evaluate_float
from evolve.markov import SizeLimitError

MAX_TABLE_ENTRIES = 5 * 10**7
MAX_TABLE_OPERATIONS = 4 * 10**9
MAX_STRENGTHS = 10**7
_CHUNK_ENTRIES = 10**6


def compute_rate_mixture(instance: Instance) -> tuple[Floats, Floats]:
    """The flip probabilities that an offspring draws from, and the probability of each."""
    model = instance.model
    if model.mutation == "standard-bit":
        return np.array([evaluate_float(instance, model.rate)]), np.ones(1)
    if model.mutation != "heavy-tailed":
        raise ValueError(f"mutation = {model.mutation!r} has no flip probability")
    _require_size(instance.length // 2, MAX_STRENGTHS, "mutation strengths")
    strengths = np.arange(1.0, max(1, instance.length // 2) + 1)
    log_weights = -evaluate_float(instance, model.beta) * np.log(strengths)
    weights = np.exp(log_weights - log_weights.max())
    return strengths / instance.length, weights / weights.sum()


def compute_log_mask_probabilities(rate: float, flips: Indices | int, kept: Indices) -> Floats:
    """log(rate^flips * (1 - rate)^kept), also at the rates 0 and 1."""
    with np.errstate(divide="ignore", invalid="ignore"):
        flipped = np.where(flips == 0, 0.0, flips * np.log(rate))
        return np.asarray(flipped + np.where(kept == 0, 0.0, kept * np.log1p(-rate)))


class OffspringDistribution:
    """A sum of products of one band matrix per block. Flip counts below `cutoff` are left out."""

    def __init__(self, space: StateSpace, cutoff: float) -> None:
        self._space = space
        spans = (space.max_counts - space.min_counts).tolist()
        max_flips = [_find_max_flips(space.instance, size, cutoff) for size in space.instance.sizes]
        self._radii = list(map(min, max_flips, spans, strict=True))
        self._widths = [min(2 * r, span) + 1 for r, span in zip(self._radii, spans, strict=True)]
        self._width = min(math.prod(self._widths), len(space))
        _require_size(len(space) * self._width, MAX_TABLE_ENTRIES, "transitions")
        _require_size(sum(max_flips) * (max(spans) + 1), MAX_TABLE_ENTRIES, "flip counts")
        operations = len(space) * self._width * len(spans) + sum(
            (span + 1) * flips * radius
            for span, flips, radius in zip(spans, max_flips, self._radii, strict=True)
        )
        self._terms: list[tuple[float, list[Floats]]] = []
        for weight, log_masks in _iterate_mixture(space.instance, max_flips, operations):
            self._terms.append(
                (weight, [self._compute_band(*pair) for pair in enumerate(log_masks)])
            )

    def _compute_band(self, block: int, log_masks: Floats) -> Floats:
        """Entry [i, radius + 1 + d] adds d to the i-th count. The outer columns are 0."""
        space, radius, max_flips = self._space, self._radii[block], len(log_masks) - 1
        ones = np.arange(space.min_counts[block], space.max_counts[block] + 1)
        log_clears = compute_log_binomials(ones, max_flips)
        log_sets = compute_log_binomials(space.instance.sizes[block] - ones, max_flips)
        band = np.zeros((2 * radius + 3, len(ones)))
        for cleared in range(min(max_flips, ones[-1]) + 1):
            rows = slice(max(cleared - ones[0], 0), None)
            first, last = max(cleared - radius, 0), min(cleared + radius, max_flips - cleared)
            if first <= last:
                terms = log_sets[first : last + 1, rows] + log_clears[cleared, rows]
                terms += log_masks[cleared + first : cleared + last + 1, None]
                column = radius + 1 + first - cleared
                band[column : column + len(terms), rows] += np.exp(terms, out=terms)
        return np.ascontiguousarray(band.T)

    def iterate_rows(self) -> Iterator[tuple[Indices, Indices, Floats]]:
        """In chunks: a column of parents, their possible offspring, and the probability of each."""
        space, chunk = self._space, max(1, _CHUNK_ENTRIES // self._width)
        for first in range(0, len(space), chunk):
            parents = np.arange(first, min(first + chunk, len(space)))[:, None]
            counts = space.counts[parents]
            if self._width == len(space):
                children = np.broadcast_to(np.arange(len(space)), (len(parents), len(space)))
                child_counts = space.counts[None]
            else:
                max_corner = space.max_counts + 1 - self._widths
                corner = np.clip(counts - self._radii, space.min_counts, max_corner)
                child_counts = corner + np.indices(self._widths).reshape(len(self._widths), -1).T
                children = space.find_indices(child_counts)
            entries = [
                (counts[..., block] - space.min_counts[block]) * (2 * radius + 3)
                + np.clip(child_counts[..., block] - counts[..., block], -radius - 1, radius + 1)
                + (radius + 1)
                for block, radius in enumerate(self._radii)
            ]
            probabilities = sum(
                math.prod(map(np.take, bands, entries, strict=True), start=weight)
                for weight, bands in self._terms
            )
            yield parents, children, np.asarray(probabilities)


def _iterate_mixture(
    instance: Instance, max_flips: list[int], operations: int
) -> Iterator[tuple[float, list[Floats]]]:
    """The terms within which blocks mutate independently: a weight, and each block's log masks."""
    sizes = instance.sizes
    _require_size(operations, MAX_TABLE_OPERATIONS, "operations")
    if instance.model.mutation == "one-bit":
        for chosen in range(len(sizes)):
            masks = [[-np.inf, 0.0] if i == chosen else [0.0] for i in range(len(sizes))]
            yield 1 / instance.length, list(map(np.array, masks))
        return
    rates, weights = compute_rate_mixture(instance)
    if len(sizes) > 1:
        _require_size(operations * len(rates), MAX_TABLE_OPERATIONS, "operations")
    flips = [np.arange(count + 1) for count in max_flips]
    terms = [
        [compute_log_mask_probabilities(rate, k, n - k) for k, n in zip(flips, sizes, strict=True)]
        for rate in rates
    ]
    if len(sizes) > 1:
        yield from zip(weights, terms, strict=True)
    else:
        with np.errstate(divide="ignore"):
            yield 1.0, [np.logaddexp.reduce(np.array(terms)[:, 0] + np.log(weights)[:, None])]


def _find_max_flips(instance: Instance, size: int, cutoff: float) -> int:
    """More flips in a block of `size` bits have a probability below `cutoff`, by Chernoff."""
    if instance.model.mutation != "standard-bit":
        return 1 if instance.model.mutation == "one-bit" else size
    mean = size * evaluate_float(instance, instance.model.rate)
    _require_size(mean, 10**6, "flips per offspring")
    flips = math.floor(mean) + 1
    while mean and flips - mean + flips * math.log(mean / flips) > math.log(cutoff):
        flips += 1
    return min(flips, size)


def compute_log_binomials(tops: Indices, max_bottom: int) -> Floats:
    """Entry [k, i] is log C(tops[i], k). A sum of ratios keeps its digits where lgamma does not."""
    bottoms = np.arange(max_bottom)[:, None]
    with np.errstate(divide="ignore"):
        ratios = np.log(np.maximum(tops - bottoms, 0) / (bottoms + 1))
    return np.vstack([np.zeros(len(tops)), np.cumsum(ratios, axis=0)])


def _require_size(count: float, limit: int, unit: str) -> None:
    if count > limit:
        raise SizeLimitError(f"the model needs {count:,.0f} {unit}, past the limit of {limit:,}.")
