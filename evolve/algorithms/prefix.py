"""The chain on the number of leading ones, where the bits after the first zero are uniform."""

from functools import cache

from flint import arb

from evolve.algorithms.instance import Instance
from evolve.algorithms.landscape import Landscape
from evolve.algorithms.mutation import list_binomial_coefficients, make_pattern_probability
from evolve.algorithms.selection import sum_power_products
from evolve.markov.chain import Row, sum_products


def has_uniform_suffix(landscape: Landscape) -> bool:
    """Whether selection keeps a uniform suffix uniform.

    It does if every longer prefix is accepted and no shorter one is. A rejected longer prefix
    would reveal bits of the parent's suffix, and an accepted shorter one leaves known ones in it.
    """
    instance, model = landscape.instance, landscape.instance.model
    counts = range(instance.length + 1)
    return (
        model.selection == "plus"
        and instance.samples is None
        and not instance.has_adversary
        and landscape.states == [(count,) for count in counts]
        and landscape.find_first_gaining(model.tolerance, True) == [count + 1 for count in counts]
    )


class PrefixTransitions:
    """Rows omit the gains of more than `max_gain`, whose probability halves with each bit."""

    def __init__(self, instance: Instance, max_gain: int) -> None:
        self.length, self.offspring, self.max_gain = instance.length, instance.offspring, max_gain
        self._get_pattern = make_pattern_probability(instance)
        self._get_any = cache(self._compute_any)
        self._get_weights = cache(
            lambda bits: [x / arb(2) ** bits for x in list_binomial_coefficients(bits, bits)]
        )
        self._halves = [arb(2) ** -k for k in range(min(max_gain, self.length) + 2)]

    def compute_row(self, prefix: int) -> tuple[Row, arb]:
        """Return the row and its remainder."""
        gains = range(1, min(self.length - prefix, self.max_gain + 1) + 1)
        if not gains:
            return {}, arb(0)
        if self.offspring == 1:
            improvement = self._get_pattern(1, prefix)
            row = {prefix + gain: improvement * self._halves[gain] for gain in gains[:-1]}
            last_tail = improvement * self._halves[gains[-1] - 1]
        else:
            tails = [self._compute_tail(prefix, gain) for gain in gains]
            row = {prefix + gain: tails[gain - 1] - tails[gain] for gain in gains[:-1]}
            last_tail = tails[-1]
        if prefix + gains[-1] == self.length:
            return row | {self.length: last_tail}, arb(0)
        return row, last_tail.upper()

    def _compute_tail(self, prefix: int, gain: int) -> arb:
        """Return the probability that the best offspring gains at least `gain`.

        The offspring share the parent's suffix, so they are independent only given its zeros.
        """
        successes = [self._get_any(1 + zeros, prefix + gain - 1 - zeros) for zeros in range(gain)]
        return arb(sum_products(self._get_weights(gain - 1), successes))

    def _compute_any(self, flipped: int, kept: int) -> arb:
        probability = arb(self._get_pattern(flipped, kept))
        return probability * arb(sum_power_products(arb(1), 1 - probability, self.offspring))
