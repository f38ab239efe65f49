"""Iterative refinement with a verified residual, for chains whose elimination would fill in.

Corrections come from BiCGSTAB in doubles and are not trusted. Only the residual bound, computed in
double-doubles, decides: as the inverse of the system is nonnegative, residuals of at most r change
each x_i by at most r times the mean time from state i to the boundary.
"""

import numpy as np
from numpy.typing import NDArray

from evolve.jit import compile_kernel
from evolve.markov.compiled.arithmetic import ZERO, add, load, multiply, store
from evolve.markov.compiled.matrix import MAX_HIGH, MIN_HIGH, ROUNDING_ERROR, Indices, Numbers

type Vector = NDArray[np.float64]
# The jump chain I - L - U on the unknown states in elimination order: the bounds of L and U within
# each row, the columns, the entries divided by the pivots, the pivots, and the row sums.
type System = tuple[Indices, Indices, NDArray[np.int32], Vector, Vector, Vector]

# The share of the discarded fill-in that the incomplete factorisation adds to its diagonal.
_RELAXATION = 0.97


@compile_kernel(error_model="numpy")
def factorize_system(
    offsets: Indices, targets: Indices, values: Numbers, unknown: Indices
) -> System:
    """Compute a relaxed diagonal incomplete factorisation (D - L) D^-1 (D - U)."""
    size = len(unknown)
    position = np.full(len(offsets) - 1, -1)
    for k in range(size):
        position[unknown[k]] = k
    starts, middles = np.zeros(size + 1, np.int64), np.empty(size, np.int64)
    columns, entries = np.empty(len(targets), np.int32), np.empty(len(targets))
    pivots, totals, upper_sums = np.empty(size), np.zeros(size), np.zeros(size)
    for k in range(size):
        first, end, count, fill_in = offsets[unknown[k]], offsets[unknown[k] + 1], starts[k], 0.0
        for is_upper in (False, True):
            middles[k] = count
            for edge in range(first, end):
                j, x = position[targets[edge]], values[edge, 0] * (values[edge, 2] == 0)
                totals[k] += x * is_upper
                if j >= 0 and (j > k) == is_upper:
                    columns[count], entries[count] = j, x
                    fill_in += x * upper_sums[j]
                    count += 1
        starts[k + 1], diagonal = count, totals[k] - _RELAXATION * fill_in
        pivots[k] = diagonal / totals[k]
        for entry in range(starts[k], count):
            entries[entry] /= diagonal
            upper_sums[k] += entries[entry] * (entry >= middles[k])
    return starts, middles, columns, entries, pivots, totals


@compile_kernel(fastmath=True)
def _solve_lower(system: System, vector: Vector) -> None:
    starts, middles, columns, entries, _, _ = system
    for k in range(len(vector)):
        total = vector[k]
        for entry in range(np.uint64(starts[k]), np.uint64(middles[k])):
            total += entries[entry] * vector[np.uint32(columns[entry])]
        vector[k] = total


@compile_kernel(fastmath=True)
def _solve_upper(system: System, vector: Vector, result: Vector) -> None:
    starts, middles, columns, entries, _, _ = system
    for k in range(len(vector) - 1, -1, -1):
        total = vector[k]
        for entry in range(np.uint64(middles[k]), np.uint64(starts[k + 1])):
            total += entries[entry] * result[np.uint32(columns[entry])]
        result[k] = total


@compile_kernel(fastmath=True)
def _apply_system(
    system: System, weights: Vector, vector: Vector, buffer: Vector, result: Vector
) -> None:
    """Multiply by the preconditioned system, in two sweeps by Eisenstat's identity."""
    _solve_upper(system, vector, buffer)
    for k in range(len(vector)):
        result[k] = vector[k] - weights[k] * buffer[k]
    _solve_lower(system, result)
    for k in range(len(vector)):
        result[k] += buffer[k]


@compile_kernel(fastmath=True)
def _dot(a: Vector, b: Vector) -> float:
    total = 0.0
    for k in range(len(a)):
        total += a[k] * b[k]
    return total


@compile_kernel(error_model="numpy")
def compute_correction(
    system: System, sides: Vector, reduction: float, max_iterations: int
) -> Vector:
    """Run BiCGSTAB until the preconditioned residual has shrunk by `reduction`."""
    size, pivots, totals = len(sides), system[4], system[5]
    weights, residual = np.empty(size), np.empty(size)
    for k in range(size):
        weights[k], residual[k] = 2 - 1 / pivots[k], sides[k] / (totals[k] * pivots[k])
    _solve_lower(system, residual)
    shadow, direction, solution = residual.copy(), residual.copy(), np.zeros(size)
    image, smoothed, buffer = np.empty(size), np.empty(size), np.empty(size)
    rho = _dot(residual, residual)
    threshold = rho * reduction * reduction
    for _ in range(max_iterations if rho else 0):
        _apply_system(system, weights, direction, buffer, image)
        alpha = rho / _dot(shadow, image)
        for k in range(size):
            residual[k] -= alpha * image[k]
        _apply_system(system, weights, residual, buffer, smoothed)
        omega = _dot(smoothed, residual) / max(_dot(smoothed, smoothed), 1e-300)
        for k in range(size):
            solution[k] += alpha * direction[k] + omega * residual[k]
            residual[k] -= omega * smoothed[k]
        if not _dot(residual, residual) > threshold:
            break
        previous, rho = rho, _dot(shadow, residual)
        beta = rho / previous * alpha / omega
        for k in range(size):
            direction[k] = residual[k] + beta * (direction[k] - omega * image[k])
    _solve_upper(system, solution, buffer)
    return buffer


@compile_kernel()
def apply_correction(
    offsets: Indices,
    targets: Indices,
    values: Numbers,
    unknown: Indices,
    rewards: Numbers,
    solution: Numbers,
    correction: Vector,
) -> tuple[Vector, float]:
    """Update `solution`. Return its residuals, and a rigorous bound on their absolute values.

    The bound is infinite if a number leaves the range in which its exponent is 0.
    """
    residuals, bound = np.empty(len(unknown)), 0.0
    for k in range(len(unknown)):
        x = load(solution, unknown[k])
        total = x[0] + correction[k]
        share = total - x[0]
        low = x[1] + ((x[0] - (total - share)) + (correction[k] - share))
        high = total + low
        is_valid = MIN_HIGH <= high < MAX_HIGH
        store(solution, unknown[k], (high, low - (high - total), 0.0) if is_valid else ZERO)
    for k in range(len(unknown)):
        state, total_rate = unknown[k], ZERO
        gain = load(rewards, min(state, len(rewards) - 1))
        for edge in range(offsets[state], offsets[state + 1]):
            total_rate = add(total_rate, load(values, edge))
            gain = add(gain, multiply(load(values, edge), load(solution, targets[edge])))
        loss = multiply(total_rate, load(solution, state))
        if (gain[0] and gain[2]) or (loss[0] and loss[2]):
            return residuals, np.inf
        residuals[k] = (gain[0] - loss[0]) + (gain[1] - loss[1])
        roundings = offsets[state + 1] - offsets[state] + 4
        error = 2 * roundings * ROUNDING_ERROR * (gain[0] + loss[0])
        bound = max(bound, abs(residuals[k]) * (1 + 2.0**-40) + error)
    return residuals, bound
