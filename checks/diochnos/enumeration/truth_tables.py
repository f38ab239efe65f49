"""Exact performances from truth tables. Nothing here knows eq. (6).

A conjunction is a bit mask of its variables, and so is an assignment. With p = a/b, weights are
integers in units of 1/b^n. For an irrational p they are algebraic numbers, and b is 1.
"""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from evolve.conjunctions.algebraic import Real

type Weight = int | Real


@dataclass(frozen=True, slots=True)
class HypothesisGroup:
    """The hypotheses for one target that have equal counts and their performance."""

    example: int
    count: int
    good: int
    bad: int
    missing: int
    size: int
    perf: Weight  # in units of 1/b^n
    level: (
        int  # the sign of U - 1/2, where U is the probability that the missing variables all hold
    )


@dataclass(frozen=True)
class TargetClass:
    """The hypotheses of one target, which stands for `count` targets equivalent to it."""

    target: int
    count: int
    groups: tuple[HypothesisGroup, ...]

    @property
    def size(self) -> int:
        return self.target.bit_count()


def format_conjunction(mask: int) -> str:
    """
    >>> format_conjunction(0b101)
    'x1 & x3'
    """
    return " & ".join(f"x{i + 1}" for i in range(mask.bit_length()) if mask >> i & 1) or "true"


def _split_ratio(p: Real) -> tuple[Weight, int]:
    return p.as_integer_ratio() if isinstance(p, Fraction) else (p, 1)


def get_unit_probability(n: int, p: Real) -> Fraction:
    """The probability that a weight of 1 stands for."""
    return Fraction(1, _split_ratio(p)[1] ** n)


def compute_satisfying_weights(n: int, p: Real) -> list[Weight]:
    """For each conjunction, the total weight of the assignments that satisfy it.

    >>> compute_satisfying_weights(2, Fraction(1, 3))
    [9, 3, 3, 1]
    """
    true, denominator = _split_ratio(p)
    false = denominator - true
    by_ones = np.array([true**ones * false ** (n - ones) for ones in range(n + 1)], dtype=object)
    weights = by_ones[np.bitwise_count(np.arange(1 << n))]
    for variable in range(n):
        halves = weights.reshape(-1, 2, 1 << variable)
        halves[:, 0] += halves[:, 1]
    return list(weights)


def compute_performance(weights: list[Weight], h: int, c: int) -> Weight:
    """Perf(h, c), in the units of the weights: `weights[0]` is 1."""
    disagreement = weights[h] + weights[c] - 2 * weights[h | c]
    return weights[0] - 2 * disagreement


def group_pairs(weights: list[Weight]) -> tuple[TargetClass, ...]:
    """Visit all 4^n pairs (h, c).

    Both hold exactly where the conjunction h | c does, so three weights determine Perf(h, c). The
    loop tallies small labels for them, and the long arithmetic is done once for each distinct
    outcome. That is why the time does not depend on the digits of p.
    """
    labels: dict[tuple[int, Weight], int] = {}
    label = np.array(
        [labels.setdefault((h.bit_count(), w), len(labels)) for h, w in enumerate(weights)]
    )
    hypotheses, hypothesis_labels = np.arange(len(weights)), label * len(labels)

    def label_pairs(target: int) -> np.ndarray:
        return np.asarray(hypothesis_labels + label.take(hypotheses | target))

    equivalent_targets = defaultdict(list)
    for target in range(len(weights)):
        equivalent_targets[label[target], np.bincount(label_pairs(target)).tobytes()].append(target)

    def create_target_class(targets: list[int]) -> TargetClass:
        _, first, counts = np.unique(label_pairs(targets[0]), return_index=True, return_counts=True)
        representatives = zip(first.tolist(), counts.tolist(), strict=True)
        groups = tuple(_create_group(weights, targets[0], h, count) for h, count in representatives)
        return TargetClass(targets[0], len(targets), groups)

    return tuple(map(create_target_class, equivalent_targets.values()))


def _create_group(weights: list[Weight], c: int, h: int, count: int) -> HypothesisGroup:
    above_half = 2 * weights[c & ~h] - weights[0]
    return HypothesisGroup(
        example=h,
        count=count,
        good=(h & c).bit_count(),
        bad=(h & ~c).bit_count(),
        missing=(c & ~h).bit_count(),
        size=h.bit_count(),
        perf=compute_performance(weights, h, c),
        level=(above_half > 0) - (above_half < 0),
    )
