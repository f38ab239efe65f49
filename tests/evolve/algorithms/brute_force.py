"""A model's chain on all bit strings, in doubles. It shares no code with `evolve`.

One generation is enumerated literally: every tuple of offspring, and every tuple of estimates.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import accumulate, pairwise, product

import numpy as np

from proofs.numeric.evaluate import evaluate_condition, evaluate_rational


@dataclass
class BruteForceChain:
    """`strings` are the feasible ones. `options[i]` lists (probability, alternative outcomes).

    An outcome is a distribution of the next string, and the adversary picks among alternatives.
    """

    strings: list
    counts: list
    is_goal: np.ndarray
    options: list

    def choose_matrix(self, values=None):
        """The transition matrix that maximises the mean of `values`. The goal does not absorb."""
        values = np.zeros(len(self.strings)) if values is None else values
        return np.array(
            [
                sum(weight * max(outcomes, key=values.dot) for weight, outcomes in row)
                for row in self.options
            ]
        )

    def solve_means(self, sign=1):
        """E(T) from each string, for the worst adversary, or with sign = -1 for the best."""
        means = np.zeros(len(self.strings))
        for _ in range(30 * any(len(x) > 1 for row in self.options for _, x in row)):
            means = ~self.is_goal * (1 + self.choose_matrix(sign * means) @ means)
        for _ in range(50):
            matrix = self.choose_matrix(sign * np.minimum(means, 1e30))
            previous, means = means, _solve_means(matrix, self.is_goal)
            if np.allclose(means, previous, rtol=1e-12):
                return means
        raise AssertionError("policy iteration did not converge")

    def solve_probabilities(self, is_target, steps, sign=1, stops=False):
        """Pr(target at `steps`) from each string: the least, or with sign = -1 the greatest."""
        values = np.array(is_target, float)
        for _ in range(steps):
            advanced = self.choose_matrix(-sign * values) @ values
            values = np.where(self.is_goal & stops, values, advanced)
        return values

    def solve_tails(self, steps, sign=1):
        return 1 - self.solve_probabilities(self.is_goal, steps, sign, stops=True)


def _solve_means(matrix, is_goal):
    size = len(matrix)
    reaches = ((matrix > 0) & ~is_goal[:, None]) | np.eye(size, dtype=bool)
    for _ in range(size.bit_length()):
        reaches = reaches @ reaches
    is_infinite = reaches @ ~(reaches @ is_goal)
    free = ~is_goal & ~is_infinite
    leaving = matrix - np.diag(matrix.diagonal())
    system = (np.diag(leaving.sum(axis=1)) - leaving)[free][:, free]
    means = np.where(is_infinite, math.inf, 0.0)
    means[free] = np.linalg.solve(system, np.ones(free.sum()))
    return means


def solve_brute_force(model, values):
    """Build the chain at rational parameter values."""
    point = {name: Fraction(value) for name, value in values.items()}

    def get_value(term, counts=()):
        state = dict(zip(model.state_variables, map(Fraction, counts), strict=False))
        evaluate = evaluate_condition if term in (model.goal, model.feasible) else evaluate_rational
        return evaluate(term, point | state)

    sizes = [int(get_value(block.size)) for block in model.blocks]
    length, offspring = sum(sizes), int(get_value(model.offspring))
    tolerance, neutral, error = map(get_value, (model.tolerance, model.neutral, model.error))

    def count_bits(bits):
        if model.is_prefix:
            return ((*bits, 0).index(0),)
        return tuple(sum(bits[a:b]) for a, b in pairwise((0, *accumulate(sizes))))

    every_string = list(product((0, 1), repeat=length))
    strings = [bits for bits in every_string if get_value(model.feasible, count_bits(bits))]
    counts = list(map(count_bits, strings))
    fitness = [get_value(model.fitness, state) for state in counts]
    index, unit = {bits: i for i, bits in enumerate(strings)}, np.eye(len(strings))

    distances = np.arange(length + 1)
    if model.mutation == "one-bit":
        by_distance = (distances == 1) / length
    else:
        weights = {float(get_value(model.rate)): 1.0}
        if model.mutation == "heavy-tailed":
            beta = float(get_value(model.beta))
            weights = {a / length: a**-beta for a in range(1, max(1, length // 2) + 1)}
        terms = (w * r**distances * (1 - r) ** (length - distances) for r, w in weights.items())
        by_distance = sum(terms) / sum(weights.values())

    def select(estimates):
        """The survivor's distribution over the parent, which is first, and its offspring."""
        is_winner = np.array([False, *(x == max(estimates[1:]) for x in estimates[1:])])
        gain = max(estimates[1:]) - estimates[0]
        accepted = model.selection == "comma" or gain > tolerance or neutral * (gain >= -tolerance)
        return (1 - float(accepted), *(float(accepted) * is_winner[1:] / is_winner.sum()))

    @cache
    def list_outcomes(true_values):
        if len(true_values) == 1:
            return [[1.0]]
        if model.samples is not None:
            samples = int(get_value(model.samples))

            def get_mass(value, k):
                p = float(1 + value) / 2
                return math.comb(samples, k) * p**k * (1 - p) ** (samples - k)

            return [
                sum(
                    math.prod(map(get_mass, true_values, scores, strict=True))
                    * np.array(select([Fraction(2 * k, samples) - 1 for k in scores]))
                    for scores in product(range(samples + 1), repeat=len(true_values))
                )
            ]
        # Each estimate is just inside an end of its open interval, or just above another's least.
        shift = error * Fraction("0.999999")
        floors = {x - error * Fraction("0.99999") for x in true_values[1:]}
        estimates = [
            {x - shift, x + shift} | {y for y in floors if abs(y - x) < error} for x in true_values
        ]
        return list(set(map(select, product(*estimates))))

    options = []
    for i, parent in enumerate(strings):
        masses = {}
        for bits in every_string:
            distance = sum(a != b for a, b in zip(parent, bits, strict=True))
            masses[index.get(bits)] = masses.get(index.get(bits), 0) + by_distance[distance]
        families = {}
        for children in product([j for j in masses if masses[j]], repeat=offspring):
            family = (i, *sorted(j for j in children if j is not None))
            families[family] = families.get(family, 0) + math.prod(masses[j] for j in children)
        options.append(
            [
                (
                    weight,
                    np.array(list_outcomes(tuple(fitness[j] for j in family))) @ unit[list(family)],
                )
                for family, weight in families.items()
            ]
        )
    is_goal = np.array([get_value(model.goal, state) for state in counts])
    return BruteForceChain(strings, counts, is_goal, options)
