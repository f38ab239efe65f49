"""Powers of the stored transition matrix, dense and in fixed point, always rounded down.

The mass in a set of states is then a lower bound, and so is the mass outside it. Together they
enclose the probability of the set, after any number of steps.
"""

from collections.abc import Container, Iterator, Mapping
from fractions import Fraction
from typing import Any

from flint import arb, ctx, fmpz_mat

from evolve.markov.chain import Chain, Number, SizeLimitError
from evolve.markov.enclosure import Enclosure

# States^3 times the binary digits of the step count: a few minutes of matrix products.
MAX_SQUARING_WORK = 5 * 10**10
_MAX_CACHED_ENTRIES = 10**7


def estimate_squaring_work(chain: Chain[Any], steps: int) -> int:
    return sum(map(bool, chain.rows)) ** 3 * steps.bit_length()


class FixedPointPowers:
    """Probabilities of being in `target`, with as many fractional bits as the working precision."""

    def __init__(self, chain: Chain[Any], target: Container[int]) -> None:
        self.chain, self.bits = chain, ctx.prec
        transient = [i for i, row in enumerate(chain.rows) if row]
        # The absorbing states are merged into one outside the target and one inside it.
        self.position = [len(transient) + (i in target) for i in range(len(chain.states))]
        for position, i in enumerate(transient):
            self.position[i] = position
        self.is_target = [*(i in target for i in transient), False, True]
        self.powers: list[fmpz_mat] = []

    def enclose_from_every_state(self, steps: int) -> list[Enclosure]:
        mass = fmpz_mat([[x << self.bits, (not x) << self.bits] for x in self.is_target])
        for power in self._iterate_factors(steps):
            mass = self._multiply(power, mass)
        enclosures = [self._enclose(int(inside), int(outside)) for inside, outside in mass.tolist()]
        return [enclosures[position] for position in self.position]

    def enclose_from_distribution(self, weights: Mapping[int, Number], steps: int) -> Enclosure:
        mass = fmpz_mat([self._round_row(weights)])
        for power in self._iterate_factors(steps):
            mass = self._multiply(mass, power)
        entries = list(map(int, mass.entries()))
        inside = sum(x for x, is_target in zip(entries, self.is_target, strict=True) if is_target)
        return self._enclose(inside, sum(entries) - inside)

    def _enclose(self, inside: int, outside: int) -> Enclosure:
        return Enclosure(Fraction(inside, 1 << self.bits), 1 - Fraction(outside, 1 << self.bits))

    def _iterate_factors(self, steps: int) -> Iterator[fmpz_mat]:
        """Yield the powers P^(2^k) whose product is P^steps."""
        size = len(self.is_target)
        if estimate_squaring_work(self.chain, max(steps, 1)) > MAX_SQUARING_WORK:
            raise SizeLimitError(
                f"{size - 2:,} states over {steps:,} steps are past the limit of "
                f"{MAX_SQUARING_WORK:.0e} for states^3 * log2(steps). Ask for the mean time alone."
            )
        if not self.powers:
            self.powers.append(self._round_matrix())
        power = self.powers[0]
        for level in range(steps.bit_length()):
            power = self.powers[level] if level < len(self.powers) else self._multiply(power, power)
            if level == len(self.powers) and level * size**2 <= _MAX_CACHED_ENTRIES:
                self.powers.append(power)
            if steps >> level & 1:
                yield power

    def _round_matrix(self) -> fmpz_mat:
        size = len(self.is_target)
        rows = [
            self._round_row(row | {i: 1 - sum(row.values())})
            for i, row in enumerate(self.chain.rows)
            if row
        ]
        absorbing = [[(j == i) << self.bits for j in range(size)] for i in (size - 2, size - 1)]
        return fmpz_mat(rows + absorbing)

    def _round_row(self, probabilities: Mapping[int, Number]) -> list[int]:
        row, scale = [0] * len(self.is_target), arb(2) ** self.bits
        for j, probability in probabilities.items():
            row[self.position[j]] += max(
                int((scale * probability).lower().floor().unique_fmpz()), 0
            )
        return row

    def _multiply(self, left: fmpz_mat, right: fmpz_mat) -> fmpz_mat:
        entries = [entry >> self.bits for entry in (left * right).entries()]
        return fmpz_mat(left.nrows(), right.ncols(), entries)
