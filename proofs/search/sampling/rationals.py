"""Simple rationals read off sampled values."""

from fractions import Fraction
from math import floor

import numpy as np

from proofs.numeric import numbers
from proofs.search import config
from proofs.search.sampling.points import Array


def get_minimum(values: Array) -> float:
    return float(np.fmin.reduce(values, initial=np.inf))


def find_simple_bound(values: Array, side: int) -> Fraction | None:
    """A simple lower (side 1) or upper (side -1) bound that the values come close to.

    Anything larger or less simple is more likely an artefact of where the sampling stops.
    """
    low = get_minimum(values * side)
    if abs(low) <= config.MAX_SAMPLED_INTEGER_BOUND and low.is_integer():
        return Fraction(side * int(low))
    if abs(low) <= config.MAX_SAMPLED_BOUND:
        for denominator in config.SAMPLED_BOUND_DENOMINATORS:
            numerator = floor((low + 1e-12) * denominator)
            if low - numerator / denominator <= 2e-3 * max(abs(low), 0.1):
                return Fraction(side * numerator, denominator)
    return None


def find_loose_bounds(values: Array, side: int) -> list[Fraction]:
    """A number just outside the values, if they seem to end there."""
    low = get_minimum(values * side)
    nearby_count = np.sum(values * side < low + 0.01 * abs(low))
    if not 1e-3 < abs(low) < 100 or nearby_count < 3:
        return []
    return [side * find_simplest_between(low - 0.012 * abs(low), low - 0.002 * abs(low))]


def find_simplest_between(low: Fraction | float, high: Fraction | float) -> Fraction:
    return numbers.find_simplest_fraction(Fraction(low), Fraction(high))


def find_simplest_near(value: float, tolerance: float) -> Fraction:
    return find_simplest_between(value - tolerance, value + tolerance)
