"""One instance of the learning problem, with the algorithm's parameters as exact numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise, starmap
from math import prod
from typing import Literal, NamedTuple, get_args

from evolve.algorithms.transitions import MAX_DENSE_STATES
from evolve.conjunctions.algebraic import Real, get_sign
from proofs.checker.errors import InputError

MAX_VARIABLES = 10**12
# Waits grow exponentially with the mean number of flips, and so do their digits.
MAX_FLIPS = 1_000

# How many variables a hypothesis takes from each block: by default, good ones and bad ones.
type State = tuple[int, ...]
type Estimates = Literal["sampled", "exact", "adversarial"]
ESTIMATES: tuple[Estimates, ...] = get_args(Estimates.__value__)


class Block(NamedTuple):
    """Interchangeable variables: they have one p, and are all in the target or all outside it."""

    p: Real
    size: int
    good: bool


@dataclass(frozen=True)
class Problem:
    """Evolve a conjunction of `target_size` of n variables, each true with probability p.

    Hypotheses have at most q variables. Selection has tolerance t, and a sampled estimate takes
    `samples` examples. The goal is Perf > 1 - eps. Bits flip with `mutation_rate`, or else 1/n.
    A `distribution` gives each block of variables its own p. Only `compare` studies those.
    """

    n: int
    p: Real
    eps: Fraction
    target_size: int
    q: int
    t: Real
    start: State = (0, 0)
    samples: int | None = None
    mutation_rate: Fraction | None = None
    distribution: tuple[Block, ...] = ()

    def __post_init__(self) -> None:
        require_setting(self.n, self.p, self.eps)
        if not 0 <= self.target_size <= self.n:
            raise InputError(f"the target size is {self.target_size}; give 0 to n = {self.n}.")
        if get_sign(self.t) < 0:
            raise InputError("the tolerance is negative; give 0 or more.")
        if self.samples is not None and self.samples < 1:
            raise InputError(f"the sample size is {self.samples}; give 1 or more.")
        if not (0 < self.rate < 1 or self.rate == self.n == 1):
            raise InputError(f"the mutation rate is {self.rate}; give one between 0 and 1.")
        if self.rate * self.n > MAX_FLIPS:
            raise InputError(f"the mutation rate is past the limit of {MAX_FLIPS:,}/n.")
        pairs = zip(self.blocks, self.start, strict=True)
        if not (all(0 <= k <= block.size for block, k in pairs) and sum(self.start) <= self.q):
            good = sum(k for block, k in zip(self.blocks, self.start, strict=True) if block.good)
            raise InputError(
                f"no hypothesis has {good} good and {sum(self.start) - good} bad variables. Start "
                f"with at most {self.max_good} good, {self.max_bad} bad, and q = {self.q} in all."
            )

    @staticmethod
    def from_blocks(
        blocks: tuple[Block, ...], eps: Fraction, q: int, t: Real, start: State
    ) -> Problem:
        """Create a problem under a product distribution. Its `p` is the largest of the blocks'."""
        n, target_size = sum(b.size for b in blocks), sum(b.size for b in blocks if b.good)
        return Problem(
            n, max(b.p for b in blocks), eps, target_size, q, t, start, distribution=blocks
        )

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        sizes = (self.target_size, True), (self.n - self.target_size, False)
        return self.distribution or tuple(Block(self.p, size, good) for size, good in sizes)

    @cached_property
    def block_slices(self) -> list[slice]:
        return list(starmap(slice, pairwise(accumulate((b.size for b in self.blocks), initial=0))))

    @property
    def rate(self) -> Fraction:
        return Fraction(1, self.n) if self.mutation_rate is None else self.mutation_rate

    @property
    def max_good(self) -> int:
        return min(self.target_size, self.q)

    @property
    def max_bad(self) -> int:
        return min(self.n - self.target_size, self.q)

    @cached_property
    def _target_probability(self) -> Real:
        return prod((b.p**b.size for b in self.blocks if b.good), start=Fraction(1))

    @cached_property
    def _performances(self) -> dict[State, Real]:
        return {}

    def compute_performance(self, state: State) -> Real:
        """Eq. (6), in exact arithmetic."""
        if state not in self._performances:
            factors = [(b.p**k, b.good) for b, k in zip(self.blocks, state, strict=True) if k]
            hypothesis, target = prod(x for x, _ in factors), self._target_probability
            both = target * prod(x for x, good in factors if not good)
            self._performances[state] = 1 - 2 * hypothesis - 2 * target + 4 * both
        return self._performances[state]

    def is_accurate(self, state: State) -> bool:
        return self.compute_performance(state) > 1 - self.eps

    def iterate_states(self) -> Iterator[State]:
        """Yield all counts within the frontier, of which there may be too many to list."""
        counts = [0] * len(self.blocks)
        while True:
            yield tuple(counts)
            for i, block in enumerate(self.blocks):
                if counts[i] < block.size and sum(counts) < self.q:
                    counts[i] += 1
                    break
                counts[i] = 0
            else:
                return

    def count_states(self) -> int:
        """Count the pairs of good and bad counts."""
        return sum(min(self.max_bad, self.q - good) + 1 for good in range(self.max_good + 1))

    def require_few_states(self) -> None:
        if (count := self.count_states()) > MAX_DENSE_STATES:
            raise InputError(
                f"the frontier q = {self.q:,} gives a chain of {count:,} states, past the "
                f"limit of {MAX_DENSE_STATES:,}. Take a larger eps, or a smaller p or target."
            )

    def get_sample_size(self) -> int:
        if self.samples is None:
            raise InputError(
                "sampled estimates need a sample size, and none suits a tolerance of 0. "
                "Give --samples, or take exact estimates."
            )
        return self.samples


def require_setting(n: int, p: Real, eps: Fraction) -> None:
    if not 1 <= n <= MAX_VARIABLES:
        raise InputError(f"n must be at least 1, and at most the limit of {MAX_VARIABLES:,}.")
    if get_sign(p) <= 0 or get_sign(1 - p) <= 0:
        raise InputError("p is a probability; give one strictly between 0 and 1.")
    if not 0 < eps < 2:
        raise InputError("eps must lie strictly between 0 and 2, since Perf lies in [-1, 1].")


def require_estimates(estimates: str) -> None:
    if estimates not in ESTIMATES:
        raise InputError(f"estimates is {estimates!r}; choose from {', '.join(ESTIMATES)}.")
