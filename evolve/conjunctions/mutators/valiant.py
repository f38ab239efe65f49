"""Valiant's mutator, as Appendices A and B of Diochnos (2021) define it, for any representation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from proofs.checker.errors import InputError

# A rational, a float or an algebraic number: whatever can be added and compared.
type Number = Any
# Lists the neighbours of a representation, itself first. It may be randomised.
type Neighbourhood[R] = Callable[[R, np.random.Generator], Sequence[R]]


@dataclass(frozen=True)
class Precision:
    """The range that the tolerance stays in (Definitions 5 and 9).

    >>> Precision(0, 0).bounded, Precision(0.01, 2).bounded
    (False, True)
    """

    lower: Number
    upper: Number

    def __post_init__(self) -> None:
        if not 0 <= self.lower <= self.upper:
            raise InputError("the tolerances must satisfy 0 <= lower <= upper.")

    @property
    def bounded(self) -> bool:
        """Without a positive minimum tolerance, selection may see any difference, however small."""
        return bool(self.lower > 0)


def find_eligible(values: Sequence[Number], t: Number) -> list[int]:
    """Eq. (3): the indices of Bene, or those of Neut if Bene is empty. The parent's value is first.

    >>> find_eligible([5, 7, 6, 3], t=1), find_eligible([5, 7, 6, 2], t=2)
    ([1], [0, 1, 2])
    """
    above, below = values[0] + t, values[0] - t
    beneficial = [i for i, value in enumerate(values) if value > above]
    return beneficial or [i for i, value in enumerate(values) if value >= below]


def select_survivor(
    values: Sequence[Number],
    t: Number,
    rng: np.random.Generator,
    weights: Sequence[Number] | None = None,
) -> int:
    """Definition 3: the index of the survivor. By default all neighbours weigh the same."""
    indices = find_eligible(values, t)
    if weights is None:
        return indices[rng.integers(len(indices))] if len(indices) > 1 else indices[0]
    if len(weights) != len(values) or not all(weight > 0 for weight in weights):
        raise InputError("give each neighbour, the parent included, one positive weight.")
    total = sum(weights[i] for i in indices)
    return int(rng.choice(indices, p=[float(weights[i] / total) for i in indices]))


def evolution_sequence[R](
    start: R,
    neighbourhood: Neighbourhood[R],
    estimate: Callable[[R], Number],
    precision: Precision,
    rng: np.random.Generator,
    *,
    tolerance: Callable[[R], Number] | None = None,
    weight: Callable[[R, R], Number] | None = None,
) -> Iterator[R]:
    """Definition 5: the infinite sequence of generations, from `start` on.

    `tolerance(r)` picks each step's tolerance, by default the minimum that `precision` allows.
    `weight(r, neighbour)` is proportional to Pr_N(r, neighbour).
    """
    current = start
    while True:
        yield current
        t = precision.lower if tolerance is None else tolerance(current)
        if not precision.lower <= t <= precision.upper:
            raise InputError(
                f"the tolerance {t} is outside [{precision.lower}, {precision.upper}]. "
                "Widen the precision, or keep the tolerance within it."
            )
        neighbours = neighbourhood(current, rng)
        weights = weight and [weight(current, other) for other in neighbours]
        current = neighbours[select_survivor(list(map(estimate, neighbours)), t, rng, weights)]
