"""Hitting times of a banded chain in plain doubles, where the digits asked for allow it.

This is the subtraction-free elimination of `evolve.markov.elimination`, under the same a priori
bound, in the order of the states. It needs no graph analysis: if every pivot is positive, then the
goal is reached from every state.

An entry below 2^-256 is dropped, and a product may underflow. An absolute error d in a row changes
that row's reward, which is at least 1, by at most 2d times the largest time. With times below 2^100
all of these together are far below one rounding.
"""

from typing import Any

import numpy as np
from flint import arb
from numpy.typing import NDArray

from evolve.jit import compile_kernel
from evolve.markov.chain import BUILD_PRECISION, Chain
from evolve.markov.compiled.matrix import Indices, Numbers
from evolve.markov.solve import StateValues
from proofs.numeric.precision import working_precision

type Vector = NDArray[np.float64]

_ROUNDING_ERROR = 2.0**-53
_MAX_TIME = 2.0**100
_MAX_PRODUCTS_PER_TRANSITION = 300
_MAX_BAND_ENTRIES = 10**7


def solve_banded_times(chain: Chain[Any], digits: int) -> StateValues[Any] | None:
    """Return the times to `digits` digits, or None if this method cannot guarantee them."""
    tolerance = 0.25 / 10**digits
    if chain.remainders or len(chain.states) * _ROUNDING_ERROR > tolerance:
        return None
    is_goal = np.zeros(len(chain.states), np.bool_)
    is_goal[list(chain.goal)] = True
    times, error = _solve_band(*chain.matrix, is_goal, tolerance)
    if not error <= tolerance:
        return None
    factor = arb(1, error * (1 + 2.0**-10))

    def get_time(index: int) -> arb:
        with working_precision(BUILD_PRECISION):
            return float(times[index]) * factor

    return StateValues(chain, get_time, factor)


@compile_kernel()
def _solve_band(
    offsets: Indices,
    targets: Indices,
    values: Numbers,
    row_errors: Vector,
    is_goal: NDArray[np.bool_],
    tolerance: float,
) -> tuple[Vector, float]:
    """Return the times and a first-order bound on their relative error, which may be infinite."""
    size, lower, upper, rounding_count = len(is_goal), 0, 0, 0
    times = np.ones(size)  # the rewards, until the back substitution
    for i in range(size):
        for edge in range(offsets[i], offsets[i + 1]):
            if not (is_goal[i] or is_goal[targets[edge]]):
                lower, upper = max(lower, i - targets[edge]), max(upper, targets[edge] - i)
        rounding_count += 2 * (offsets[i + 1] - offsets[i])  # to doubles, and the sum of exits
    # A pivot perturbs `lower` rows by six roundings, which count twice, and its own time.
    rounding_count += size * (12 * lower + upper + 5)
    error = rounding_count * _ROUNDING_ERROR + 2 * row_errors.sum()
    is_narrow = size * max(lower, 1) * max(upper, 1) <= _MAX_PRODUCTS_PER_TRANSITION * len(targets)
    if not (error <= min(tolerance, 2.0**-20) and is_narrow):
        return times, np.inf
    if size * (lower + upper + 1) > _MAX_BAND_ENTRIES:
        return times, np.inf
    band, exits = np.zeros((size, lower + upper + 1)), np.zeros(size)
    for i in range(size):
        for edge in range(offsets[i], offsets[i] if is_goal[i] else offsets[i + 1]):
            if values[edge, 2]:  # below 2^-256
                continue
            if is_goal[targets[edge]]:
                exits[i] += values[edge, 0]
            else:
                band[i, lower + targets[edge] - i] = values[edge, 0]
    if not _eliminate_band(band, lower, exits, times, is_goal):
        return times, np.inf
    for k in range(size - 1, -1, -1):
        total = times[k]
        for j in range(1, min(upper, size - 1 - k) + 1):
            total += band[k, lower + j] * times[k + j]
        times[k] = 0 if is_goal[k] else total / band[k, lower]
        if not times[k] < _MAX_TIME:
            return times, np.inf
    return times, error


@compile_kernel(_nrt=False, error_model="numpy")
def _eliminate_band(
    band: Vector, lower: int, exits: Vector, rewards: Vector, is_goal: NDArray[np.bool_]
) -> bool:
    """Store each pivot on the diagonal. Return whether all are positive."""
    size, upper = len(exits), band.shape[1] - lower - 1
    for k in range(size):
        if is_goal[k]:
            continue
        total, correction = exits[k], 0.0
        for j in range(upper):  # a compensated sum, within two roundings
            entry = band[k, lower + 1 + j]
            rounded = total + entry
            correction += min(total, entry) - (rounded - max(total, entry))
            total = rounded
        pivot = band[k, lower] = total + correction
        if not pivot > 0:
            return False
        for distance in range(1, min(lower, size - 1 - k) + 1):
            i, column = k + distance, lower - distance
            if band[i, column]:
                weight = band[i, column] / pivot
                exits[i] += weight * exits[k]
                rewards[i] += weight * rewards[k]
                for j in range(np.uint64(upper)):
                    band[i, np.uint64(column + 1) + j] += weight * band[k, np.uint64(lower + 1) + j]
    return True
