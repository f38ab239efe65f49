"""Selection on sampled estimates: each is the mean of `samples` values ±1 with mean `fitness`."""

import math
from fractions import Fraction
from functools import cache, cached_property
from itertools import accumulate
from operator import mul

from flint import acb, arb, ctx, fmpq

from evolve.algorithms.landscape import Landscape
from evolve.algorithms.mutation import list_binomial_coefficients
from evolve.algorithms.selection import sum_power_products
from evolve.markov import SizeLimitError
from evolve.markov.chain import Number, Row, sum_products
from evolve.markov.enclosure import MIN_PRECISION
from proofs.checker.syntax import Node
from proofs.numeric.precision import working_precision

# States^2 times samples, where several offspring compete.
MAX_TOURNAMENT_WORK = 5 * 10**7
_SPARE_BITS = 56


class SampledSelection:
    """`first[i]` is the least offspring of parent i whose chance of acceptance is not `ignored`."""

    def __init__(self, landscape: Landscape, samples: int) -> None:
        self.landscape, self.samples = landscape, samples
        # The cost grows fast with the bits, and a high working precision has some to spare.
        self.bits = max(ctx.prec - _SPARE_BITS, min(ctx.prec, MIN_PRECISION))
        instance = landscape.instance
        model, size = instance.model, len(landscape.states)
        self.offspring, self.is_comma = instance.offspring, model.selection == "comma"
        self.guard_bits = max(ctx.prec, self.bits + 2 * samples.bit_length() + 32)
        with working_precision(self.guard_bits):
            self.neutral = instance.evaluate(model.neutral)
            # The tolerance, as a difference between two counts of mistakes.
            half = Node("*", (model.tolerance, Fraction(samples, 2)))
            self.threshold = _floor(arb(instance.evaluate(Node("floor", (half,)))))
            fitness = instance.evaluate_each(model.fitness, landscape.counts)
            self.mistake_rates = [(1 - value) / 2 for value in fitness]
        self.first, self.ignored = [0] * size, arb(0)
        if self.offspring > 1 and size**2 * samples > MAX_TOURNAMENT_WORK:
            message = f"states^2 * samples is past the limit of {MAX_TOURNAMENT_WORK:.0e}."
            raise SizeLimitError(instance.format_error("offspring", message))
        if self.offspring == 1 and not self.is_comma:
            # By Hoeffding's inequality, a gain is misjudged by this with probability < 2^-bits.
            noise = Fraction(math.isqrt(3 * self.bits * samples) + 1, samples)
            margin = Node("+", (model.tolerance, noise))
            self.first = landscape.find_first_gaining(Node("neg", (margin,)), strictly=False)
            self._first_clear = landscape.find_first_gaining(margin, strictly=True)
            self.ignored = arb(2) ** -self.bits
        self._get_acceptance = cache(self._compute_acceptance)

    def select(self, parent: int, offspring: Row, other_mass: Number) -> Row:
        if self.offspring > 1:
            return self._select_best(parent, offspring, other_mass)
        if self.is_comma:
            return offspring
        almost_one, is_symmetric = arb(1, self.ignored), self.neutral == fmpq(1, 2)

        def get_acceptance(child: int) -> arb:
            if child >= self._first_clear[parent]:
                return almost_one
            if child < parent and is_symmetric:
                return 1 - self._get_acceptance(child, parent)
            return self._get_acceptance(parent, child)

        return {j: x * get_acceptance(j) for j, x in offspring.items() if j != parent}

    def _compute_acceptance(self, parent: int, child: int) -> arb:
        with working_precision(self.guard_bits):
            rates = arb(self.mistake_rates[parent]), arb(self.mistake_rates[child])
            return compute_sampled_acceptance(
                *rates, self.samples, self.threshold, self.neutral, self.bits
            )

    @cached_property
    def _score_masses(self) -> list[list[arb]]:
        """For each state, the distribution of the number of samples that are +1."""
        ways = list_binomial_coefficients(self.samples, self.samples)

        def list_powers(base: Number) -> list[arb]:
            return list(accumulate([arb(base)] * self.samples, mul, initial=arb(1)))

        return [
            [
                a * b * c
                for a, b, c in zip(
                    ways, list_powers(1 - rate), list_powers(rate)[::-1], strict=True
                )
            ]
            for rate in self.mistake_rates
        ]

    def _select_best(self, parent: int, offspring: Row, discarded: Number) -> Row:
        masses = self._score_masses
        cumulative = list(accumulate(masses[parent], initial=arb(0)))

        def get_mass_below(score: int) -> arb:
            return cumulative[min(max(score, 0), self.samples + 1)]

        weights, lower = [], discarded
        for score, column in enumerate(zip(*map(masses.__getitem__, offspring), strict=True)):
            upper = lower + sum_products(offspring.values(), column)
            acceptance = (
                1
                if self.is_comma
                else (
                    (1 - self.neutral) * get_mass_below(score - self.threshold)
                    + self.neutral * get_mass_below(score + self.threshold + 1)
                )
            )
            weights.append(sum_power_products(upper, lower, self.offspring) * acceptance)
            lower = upper
        return {j: x * sum_products(masses[j], weights) for j, x in offspring.items()}


def compute_sampled_acceptance(
    parent: arb, child: arb, samples: int, threshold: int, neutral: Number, bits: int
) -> arb:
    """Return P(Z > threshold) + neutral * P(|Z| <= threshold), to about 2^-bits.

    Z is the parent's count of mistakes minus the child's: two independent binomials with the
    rates `parent` and `child`. Bernstein's inequality confines Z to a window. There its law is a
    finite Fourier series in its characteristic function, of which a few dozen terms matter.
    """
    variance = samples * (parent * (1 - parent) + child * (1 - child))
    exponent = math.ceil(0.7 * bits)
    radius = _floor(exponent / arb(3) + (exponent**2 / arb(9) + 2 * exponent * variance).sqrt()) + 3
    first, width = _floor(samples * (parent - child)) - radius, 2 * radius + 1
    # How much of the window lies at or below each of the two cuts, and the weight of that cut.
    cuts = [
        (min(max(cut - first + 1, 0), width), weight)
        for cut, weight in ((threshold, 1 - neutral), (-threshold - 1, neutral))
    ]
    partial = [(count, weight) for count, weight in cuts if 0 < count < width]
    rejected = arb(sum(count * weight for count, weight in cuts))
    error = 2 * arb(-exponent).exp()
    for harmonic in range(1, radius + 1 if partial else 0):
        half_turns = fmpq(harmonic, width)
        sine = arb.sin_pi_fmpq(half_turns)
        if (decay := (-2 * variance * sine * sine).exp()) < error:
            error += decay * width.bit_length()
            break
        turn = acb(2 * half_turns).exp_pi_i()
        one_sample = (1 - parent + parent * turn) * (1 - child + child * turn.conjugate())
        characteristic = one_sample**samples
        for count, weight in partial:
            phase = acb(-half_turns * (2 * first + count - 1)).exp_pi_i()
            kernel = arb.sin_pi_fmpq(half_turns * count) / sine
            rejected += 2 * weight * (characteristic * phase).real * kernel
    return 1 - rejected / width + arb(0, error.upper())


def _floor(number: arb) -> int:
    return int(number.mid().fmpq().floor())
