"""Random values for one variable."""

from random import Random

from flint import fmpq

from proofs.numeric.numbers import ONE, Number, find_simplest_fraction, to_fmpq, to_fraction
from proofs.refute.local_search.roots import floor_midpoint, get_midpoint

UNBOUNDED = 1000
_TWO, _TEN = fmpq(2), fmpq(10)
_DIGITS, _DIGIT_WEIGHTS = (2, 4, 8, 20, 60, 400), (10, 20, 10, 10, 10, 6)


class ValueSampler:
    """`radius` bounds the integers that are sampled, unless it is `UNBOUNDED`."""

    def __init__(self, random: Random, constants: list[fmpq], radius: int):
        self.random, self.constants, self.radius = random, constants or [ONE], radius

    def sample_value(self, is_integer: bool) -> fmpq:
        random = self.random
        kind = random.random()
        if kind < 0.1:
            x = random.choice(self.constants) + random.choice((0, 0, 1, -1))
        elif self.radius == UNBOUNDED and kind < 0.6:
            digits = random.randint(1, random.choices(_DIGITS, _DIGIT_WEIGHTS)[0])
            x = random.randint(1, 9) * _TEN ** (digits if is_integer or kind < 0.3 else -digits)
            x = 1 - x if not is_integer and kind > 0.55 else x
        elif is_integer or kind > 0.85:
            x = fmpq(random.randint(0, random.randint(1, self.radius)))
        else:
            denominator = random.randint(2, 2 + random.randint(0, 2 * self.radius))
            x = fmpq(
                random.randint(1, denominator * random.choice((1, 1, 1, 2, 4)) - 1), denominator
            )
        x = -x if random.random() < 0.12 else x
        return floor_midpoint(x) if is_integer else x

    def perturb_value(self, x: Number, is_integer: bool) -> fmpq:
        random, midpoint = self.random, get_midpoint(x)
        direction = random.choice((1, -1))
        if is_integer and (abs(midpoint) < 4 or random.random() < 0.5):
            return midpoint + direction * random.choice((1, 1, 1, 2))
        if random.random() < 0.25:
            factor = random.choice((2, 2, 3, 10) if self.radius == UNBOUNDED else (2,))
            scaled = midpoint * fmpq(factor) ** direction
            return (
                floor_midpoint(scaled) if is_integer else find_nearby_rational(scaled, direction, 5)
            )
        near = find_nearby_rational(
            midpoint, direction, random.randint(1, random.choice((3, 6, 14)))
        )
        return floor_midpoint(near) if is_integer else near


def find_nearby_rational(x: Number, direction: int, distance_bits: int) -> fmpq:
    """A simple rational on one side of x, at a relative distance of about 2^-distance_bits."""
    midpoint = get_midpoint(x)
    step = direction * (abs(midpoint) or ONE) / _TWO**distance_bits
    if distance_bits > 16:
        unit = _TWO ** (abs(step).p.bit_length() - step.q.bit_length() - 2)
        return floor_midpoint((midpoint + step) / unit) * unit
    return to_fmpq(
        find_simplest_fraction(*sorted(map(to_fraction, (midpoint + step / 2, midpoint + step))))
    )
