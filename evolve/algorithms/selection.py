"""From the distribution of one offspring to that of the next parent.

`other_mass` is the probability of an offspring that is infeasible, or too unfit to be listed.
"""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby

from flint import arb

from evolve.algorithms.landscape import Landscape
from evolve.markov.chain import Number, Row, is_zero
from proofs.checker.syntax import Expr, Node


def sum_power_products(a: Number, b: Number, count: int) -> Number:
    """Return (a^count - b^count)/(a - b) as the sum of a^i * b^j over i + j = count - 1.

    If an offspring is at most as fit as y with probability a, and less fit with probability b,
    this times the probability of y is that of y being the best of `count`, ties broken uniformly.

    >>> sum_power_products(3, 2, 5)
    211
    """
    total, a_power, b_power = 1, a, b
    for digit in bin(count)[3:]:
        total, a_power, b_power = total * (a_power + b_power), a_power * a_power, b_power * b_power
        if digit == "1":
            total, a_power, b_power = total * a + b_power, a_power * a, b_power * b
    return total


class ThresholdSelection:
    """Selection when each estimated gain is the true one, moved by `bias` times twice `error`.

    For parent i, offspring from index `first[i]` on are accepted with probability `neutral`, and
    those from `first_certain[i]` on with probability 1.
    """

    ignored = 0

    def __init__(self, landscape: Landscape, bias: int = 0) -> None:
        self.landscape, instance = landscape, landscape.instance
        model, self.offspring = instance.model, instance.offspring
        self.neutral = instance.evaluate(model.neutral)
        if model.selection == "comma":
            self.first = self.first_certain = [0] * len(landscape.states)
            return
        shift = Node("*", (Fraction(-2 * bias), model.error)) if bias else Fraction(0)
        # An error of less than `error` approaches its bound, but does not attain it.
        is_open = not instance.is_error_inclusive

        def find_first(tolerance: Expr, strictly: bool) -> list[int]:
            return landscape.find_first_gaining(Node("+", (tolerance, shift)), strictly)

        self.first = find_first(Node("neg", (model.tolerance,)), bias > 0 and is_open)
        if self.neutral == 1:
            self.first_certain = self.first
            return
        self.first_certain = find_first(model.tolerance, not (bias < 0 and is_open))
        if self.neutral == 0:
            self.first = self.first_certain

    def get_acceptance(self, parent: int, child: int) -> Number:
        if child >= self.first_certain[parent]:
            return 1
        return self.neutral if child >= self.first[parent] else 0

    def select(self, parent: int, offspring: Row, other_mass: Number) -> Row:
        """`offspring` starts at `first[parent]`. The result shares the entries that it keeps."""
        if self.offspring > 1:
            winners: Row = {}
            lower = other_mass
            for _, group in groupby(sorted(offspring), self.landscape.levels.__getitem__):
                level = list(group)
                upper = sum(map(offspring.__getitem__, level), lower)
                factor, lower = sum_power_products(upper, lower, self.offspring), upper
                winners |= {j: offspring[j] * factor for j in level}
            offspring = winners
        certain = self.first_certain[parent]
        if certain == self.first[parent]:
            return offspring
        return {j: x if j >= certain else x * self.neutral for j, x in offspring.items()}


class AdversarialSelection:
    """The adversary sees all offspring, and then moves each estimate by less than `error`."""

    def __init__(self, landscape: Landscape) -> None:
        self.landscape, instance = landscape, landscape.instance
        self.least, self.greatest = (
            ThresholdSelection(landscape, -1),
            ThresholdSelection(landscape, 1),
        )
        margin = Node("*", (Fraction(-2), instance.model.error))
        self._first_rival = landscape.find_first_gaining(margin, not instance.is_error_inclusive)

    def compute_intervals(self, parent: int, offspring: Row) -> tuple[Row, Row]:
        """Return the least and the greatest row for one offspring. Equal entries are identical."""
        high = self.greatest.select(parent, offspring, 0)
        first, certain = self.least.first[parent], self.least.first_certain[parent]
        possible = self.greatest.first_certain[parent]
        low = {
            j: x * self.least.neutral if possible <= j < certain else x
            for j, x in high.items()
            if j >= first
        }
        return low, high

    def choose_row(
        self, parent: int, offspring: Row, other_mass: Number, values: Sequence[arb]
    ) -> Row:
        """Maximise the mean of `values`, for any number of offspring.

        Any offspring within twice the error of the fittest one can be made to win. It is then
        accepted with as high a probability as its own fitness allows, or as low as the fittest's.
        """
        count, indices = self.landscape.instance.offspring, sorted(offspring)
        row: Row = defaultdict(int)
        below, position = other_mass, 0
        for _, group in groupby(indices, self.landscape.levels.__getitem__):
            level = list(group)
            while indices[position] < self._first_rival[level[0]]:
                below, position = below + offspring[indices[position]], position + 1
            rivals = [j for j in indices[position:] if j <= level[-1]]
            acceptance = {
                j: self.greatest.get_acceptance(parent, j)
                if values[j] > values[parent]
                else self.least.get_acceptance(parent, level[0])
                for j in rivals
            }
            rivals.sort(key=lambda j: (acceptance[j] * (values[j] - values[parent])).mid())
            # The mass of the options that rank below j, without and with those on `level`.
            without_level = with_level = below
            has_level = False
            for j in rivals:
                mass, has_level = offspring[j], has_level or j >= level[0]
                factor = sum_power_products(with_level + mass, with_level, count)
                with_level = with_level + mass
                if j < level[0]:
                    factor -= sum_power_products(without_level + mass, without_level, count)
                    without_level = without_level + mass
                if has_level and j != parent and not is_zero(acceptance[j]):
                    row[j] += mass * factor * acceptance[j]
        return dict(row)
