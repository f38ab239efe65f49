"""The distribution of one offspring over the states of a landscape, at the working precision."""

import math
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import accumulate, product, repeat
from operator import mul, ne

from flint import arb, arb_poly, fmpq

from evolve.algorithms.instance import Instance
from evolve.algorithms.landscape import Landscape
from evolve.markov import MAX_STATES, SizeLimitError
from evolve.markov.chain import Number, Row, sum_products

# The probability that `flipped` given bits flip and `kept` other given bits do not.
type PatternProbability = Callable[[int, int], Number]

MAX_HEAVY_TAILED_LENGTH = 1_000
MAX_HEAVY_TAILED_WORK = 4 * 10**8
# The coefficients in one batch of binomial distributions that are derived from each other.
_BATCH_COEFFICIENTS = 2048
# Counts of zeros and ones are rounded up to this many shares of the string, to limit their flips.
_SHARES = 64


def make_pattern_probability(instance: Instance) -> PatternProbability:
    model, length = instance.model, instance.length
    match model.mutation:
        case "standard-bit":
            rate = instance.evaluate(model.rate)
            flip, keep = arb(rate), arb(1 - rate)
            return lambda flipped, kept: flip**flipped * keep**kept
        case "one-bit":
            return lambda flipped, kept: fmpq(
                int(flipped == 1) if flipped else length - kept, length
            )
        case "heavy-tailed":
            if length > MAX_HEAVY_TAILED_LENGTH:
                message = f"the exact chain is past the limit of {MAX_HEAVY_TAILED_LENGTH:,} bits."
                raise SizeLimitError(instance.format_error("mutation", message))
            strengths = range(1, max(1, length // 2) + 1)
            weights = [arb(strength) ** -instance.evaluate(model.beta) for strength in strengths]
            rates, total = [fmpq(strength, length) for strength in strengths], sum(weights)
            get_flips = cache(
                lambda k: [w / total * arb(r) ** k for w, r in zip(weights, rates, strict=True)]
            )
            get_keeps = cache(lambda k: [arb(1 - rate) ** k for rate in rates])
            return lambda flipped, kept: sum_products(get_flips(flipped), get_keeps(kept))
    raise ValueError(f"unknown mutation {model.mutation!r}")


def list_binomial_coefficients(size: int, max_count: int) -> list[arb]:
    ratios = (fmpq(size - k, k + 1) for k in range(min(size, max_count)))
    return list(accumulate(ratios, mul, initial=arb(1)))


class BlockMutation:
    """Standard bit mutation of one block, with a bounded number of flips in each direction."""

    def __init__(self, size: int, rate: Number) -> None:
        self.size, self.flip, self.keep = size, arb(rate), arb(1 - rate)
        self._get_batch = lru_cache(maxsize=16)(self._compute_batch)

    def compute_distribution(
        self, ones: int, max_set: int, max_cleared: int
    ) -> tuple[int, arb_poly]:
        """Return the least new count, and the probabilities of the counts from it on."""
        batch, offset = divmod(self.size - ones, _get_batch_size(max_set))
        gained = self._get_batch(batch, max_set, False)[offset]
        batch, offset = divmod(ones, _get_batch_size(max_cleared))
        lost = self._get_batch(batch, max_cleared, True)[offset]
        return max(ones - max_cleared, 0), gained * lost

    def _compute_batch(self, batch: int, width: int, is_reversed: bool) -> list[arb_poly]:
        """Return the generating polynomials of the number of flips among consecutive bit counts."""
        first = batch * _get_batch_size(width)
        ways = list_binomial_coefficients(first, width)
        masses = [x * self.flip**k * self.keep ** (first - k) for k, x in enumerate(ways)]
        step = -1 if is_reversed else 1
        one_bit = arb_poly([self.keep, self.flip][::step])
        polynomials = [arb_poly(masses[::step])]
        for count in range(first, min(first + _get_batch_size(width) - 1, self.size)):
            longer = polynomials[-1] * one_bit
            if count >= width:
                longer = longer.right_shift(1) if is_reversed else longer.truncate(width + 1)
            polynomials.append(longer)
        return polynomials


def _get_batch_size(width: int) -> int:
    return max(1, _BATCH_COEFFICIENTS // (width + 1))


def tabulate_block_mutation(size: int, max_count: int, rate: Number) -> list[list[arb]]:
    """`table[i][j]` is the probability that a block goes from i ones to j, up to `max_count`."""
    block = BlockMutation(size, rate)
    polynomials = (
        block.compute_distribution(ones, max_count, max_count)[1] for ones in range(max_count + 1)
    )
    return [[polynomial[j] for j in range(max_count + 1)] for polynomial in polynomials]


class Mutation:
    """`compute_row` omits offspring with many flips, up to `bound_omitted_mass(width)`."""

    def __init__(self, landscape: Landscape) -> None:
        self.landscape, self.instance = landscape, landscape.instance
        model = self.instance.model
        self.max_counts = [max(counts) for counts in zip(*landscape.counts, strict=True)]
        self.can_truncate = model.mutation == "standard-bit" and not landscape.on_strings
        # No feasible offspring differs from a feasible parent by more flips in one direction.
        self.full_width: int = max(self.max_counts)
        self._get_pattern = get_pattern = make_pattern_probability(self.instance)
        self._get_distance_probabilities = cache(
            lambda: [
                get_pattern(k, self.instance.length - k) for k in range(self.instance.length + 1)
            ]
        )
        self._rate = self.instance.evaluate(model.rate)
        self._get_block = cache(lambda size: BlockMutation(size, self._rate))
        self._get_coefficients = lru_cache(maxsize=4096)(self._compute_coefficients)
        self._get_binomials = lru_cache(maxsize=4096)(lambda k: list_binomial_coefficients(k, k))
        self._limit_flips = cache(self._find_flip_limit)
        self.bound_omitted_mass = cache(self._bound_omitted_mass)
        self._index_by_count = []
        if len(self.max_counts) == 1 and self.full_width <= MAX_STATES:
            self._index_by_count = [
                landscape.index.get((x,), -1) for x in range(self.full_width + 1)
            ]
        if model.mutation == "heavy-tailed" and not landscape.on_strings:
            work = len(landscape.states) ** 2 * (
                self.instance.length // 3 + 200 * (len(self.max_counts) - 1)
            )
            if work > MAX_HEAVY_TAILED_WORK:
                message = f"the exact chain is past the limit of {MAX_HEAVY_TAILED_WORK:.0e} terms."
                raise SizeLimitError(self.instance.format_error("mutation", message))

    def find_width(self, max_omitted_mass: arb) -> int:
        """Find the least width that omits at most this mass."""
        if not self.can_truncate:
            return self.full_width
        low, high = -1, self.full_width
        while high - low > 1:
            middle = (low + high) // 2
            is_enough = self.bound_omitted_mass(middle) <= max_omitted_mass
            low, high = (low, middle) if is_enough else (middle, high)
        return high

    def compute_row(self, parent: int, first: int, width: int) -> Row:
        """Return the probability of each offspring from index `first` on, the parent included."""
        landscape = self.landscape
        if landscape.on_strings:
            bits, by_distance = landscape.states[parent], self._get_distance_probabilities()
            candidates = enumerate(landscape.states[first:], first)
            return {
                j: by_distance[sum(map(ne, bits, other, strict=True))] for j, other in candidates
            }
        match self.instance.model.mutation:
            case "standard-bit":
                return self._compute_standard_row(parent, first, width)
            case "one-bit":
                return {j: x for j, x in self._list_neighbours(parent) if j >= first}
            case "heavy-tailed":
                indices = range(first, len(landscape.states))
                return {j: self._sum_over_distances(parent, j) for j in indices}
        raise ValueError(f"unknown mutation {self.instance.model.mutation!r}")

    def _bound_omitted_mass(self, width: int) -> arb:
        """Cover more than `width` flips, and more than `_limit_flips` in either direction."""
        if width >= self.full_width or not self.can_truncate:
            return arb(0)
        return (3 * self._bound_flip_tail(self.instance.length, width)).upper()

    def _bound_flip_tail(self, bit_count: int, width: int) -> arb:
        """Bound the probability of more than `width` flips, by the union over sets of bits."""
        return arb(bit_count).bin(width + 1) * arb(self._rate) ** (width + 1)

    def _find_flip_limit(self, share: int, width: int) -> int:
        """Find how many flips in a share of the string are as rare as `width` in all of it."""
        bit_count, limit = -(-share * self.instance.length // _SHARES), width
        threshold = self._bound_flip_tail(self.instance.length, width)
        while limit and self._bound_flip_tail(bit_count, limit - 1) <= threshold:
            limit -= 1
        return limit

    def _compute_coefficients(self, block: int, ones: int, width: int) -> dict[int, arb]:
        mutation = self._get_block(self.instance.sizes[block])
        lowest, polynomial = mutation.compute_distribution(ones, width, width)
        counts = range(lowest, self.max_counts[block] + 1)
        return dict(zip(counts, polynomial.coeffs(), strict=False))

    def _compute_standard_row(self, parent: int, first: int, width: int) -> Row:
        states, width = self.landscape.states, min(width, self.full_width)
        if self._index_by_count:
            return self._compute_single_block_row(states[parent][0], first, width)
        blocks = list(
            map(
                self._get_coefficients,
                range(len(states[0])),
                states[parent],
                repeat(width),
                strict=False,
            )
        )
        if math.prod(map(len, blocks)) < len(states) - first:
            indices = [self.landscape.index.get(counts, -1) for counts in product(*blocks)]
        else:
            indices = list(range(first, len(states)))
            for k, block in enumerate(blocks):
                if len(block) <= self.max_counts[k]:
                    indices = [j for j in indices if states[j][k] in block]
        indices = [j for j in indices if j >= first]
        factors = ([block[states[j][k]] for j in indices] for k, block in enumerate(blocks))
        probabilities = next(factors)
        for column in factors:
            probabilities = list(map(mul, probabilities, column, strict=True))
        return dict(zip(indices, probabilities, strict=True))

    def _compute_single_block_row(self, ones: int, first: int, width: int) -> Row:
        below = self._index_by_count[max(ones - width, 0) : ones]
        above = self._index_by_count[ones + 1 : ones + width + 1]
        has_below, has_above = max(below, default=-1) >= first, max(above, default=-1) >= first
        size, max_set, max_cleared = self.instance.sizes[0], width, width
        if width < self.full_width:
            # With at most `width` flips and no fewer ones, at most half of the flips clear a one.
            max_set = self._limit_flips((size - ones) * _SHARES // size + 1, width)
            max_cleared = self._limit_flips(ones * _SHARES // size + 1, width)
            max_set = max_set if has_above else min(max_set, width // 2)
            max_cleared = max_cleared if has_below else min(max_cleared, width // 2)
        lowest, polynomial = self._get_block(size).compute_distribution(ones, max_set, max_cleared)
        start, end = lowest if has_below else ones, ones + 1 + (width if has_above else 0)
        probabilities = polynomial.right_shift(start - lowest).coeffs()
        pairs = zip(self._index_by_count[start:end], probabilities, strict=False)
        return {j: x for j, x in pairs if j >= first}

    def _list_neighbours(self, parent: int) -> Iterator[tuple[int, fmpq]]:
        state = self.landscape.states[parent]
        for k, (ones, size) in enumerate(zip(state, self.instance.sizes, strict=True)):
            for count, ways in ((ones - 1, ones), (ones + 1, size - ones)):
                neighbour = (*state[:k], count, *state[k + 1 :])
                yield self.landscape.index.get(neighbour, -1), fmpq(ways, self.instance.length)

    def _sum_over_distances(self, parent: int, child: int) -> Number:
        """Count the strings of state `child` at each Hamming distance: the least one plus 2k."""
        states, distance, ways = self.landscape.states, 0, None
        for size, ones, new_ones in zip(
            self.instance.sizes, states[parent], states[child], strict=True
        ):
            cleared = self._get_binomials(ones)[max(ones - new_ones, 0) :]
            raised = self._get_binomials(size - ones)[max(new_ones - ones, 0) :]
            block_ways = list(map(mul, cleared, raised, strict=False))
            ways = (arb_poly(ways) * arb_poly(block_ways)).coeffs() if ways else block_ways
            distance += abs(new_ones - ones)
        ways = ways or []
        return sum_products(ways, self._get_distance_probabilities()[distance::2][: len(ways)])
