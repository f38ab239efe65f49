"""The elimination of `evolve.markov.elimination`, row by row, with the same a priori bound."""

import numpy as np

from evolve.jit import compile_kernel
from evolve.markov import graph
from evolve.markov.compiled.arithmetic import ONE, ZERO, add, divide, load, multiply, store
from evolve.markov.compiled.matrix import Indices, Numbers

UNKNOWN = -1
TOO_MUCH_WORK, TOO_MANY_ENTRIES = -1, -2
_find_components = compile_kernel()(graph.find_components)
_propagate_flags = compile_kernel()(graph.propagate_flags)


@compile_kernel()
def analyze_graph(
    offsets: Indices, targets: Indices, flags: Indices
) -> tuple[Indices, Indices, float]:
    """Complete `flags`, and return the components, each in an order that limits fill-in.

    The order is the reverse of a breadth-first search from a state that a first search found last.
    The work of eliminating in this order is estimated from its bandwidth.
    """
    order_list, bound_list = _find_components(offsets, targets)
    order, bounds = np.array(order_list), np.array(bound_list)
    _propagate_flags(offsets, targets, order, bounds, flags)
    is_unvisited, positions, work = np.zeros(len(order), np.bool_), np.full(len(order), -1), 0.0
    for component in range(len(bounds) - 1):
        first, end = bounds[component], bounds[component + 1]
        for _ in range(2 if end - first > 2 else 0):
            for position in range(first, end):
                is_unvisited[order[position]] = True
            order[end - 1], tail = order[first], end - 1
            is_unvisited[order[tail]] = False
            for position in range(end - 1, first, -1):
                for edge in range(offsets[order[position]], offsets[order[position] + 1]):
                    if is_unvisited[targets[edge]]:
                        is_unvisited[targets[edge]] = False
                        tail -= 1
                        order[tail] = targets[edge]
        if end - first > 2:
            for position in range(first, end):
                positions[order[position]] = position
            for position in range(first, end):
                width, state = 0, order[position]
                for edge in range(offsets[state], offsets[state + 1]):
                    if positions[targets[edge]] >= first:
                        width = max(width, position - positions[targets[edge]])
                work += width * width
    return order, bounds, work


@compile_kernel(forceinline=True, _nrt=False)
def _insert_column(
    columns: Indices, pivot: int, counts: tuple[int, int], column: int
) -> tuple[int, int]:
    """Add a column to those of the working row, and return their new counts.

    Columns before `pivot` form a binary min-heap at the front, and the others a stack at the back.
    """
    earlier_count, later_count = counts
    if column > pivot:
        columns[len(columns) - 1 - later_count] = column
        return earlier_count, later_count + 1
    index = earlier_count
    while index and columns[(index - 1) >> 1] > column:
        columns[index], index = columns[(index - 1) >> 1], (index - 1) >> 1
    columns[index] = column
    return earlier_count + 1, later_count


@compile_kernel(forceinline=True, _nrt=False)
def _pop_minimum(heap: Indices, count: int) -> int:
    """Remove the least of the heap's `count` + 1 entries."""
    minimum, moved, index = heap[0], heap[count], 0
    while 2 * index + 1 < count:
        child = 2 * index + 1
        if child + 1 < count and heap[child + 1] < heap[child]:
            child += 1
        if moved < heap[child]:
            break
        heap[index], index = heap[child], child
    heap[index] = moved
    return minimum  # type: ignore[no-any-return]


@compile_kernel(_nrt=False)
def eliminate_components(
    matrix: tuple[Indices, Indices, Numbers],
    components: tuple[Indices, Indices],
    boundary: Indices,
    rewards: Numbers,
    vectors: tuple[Numbers, Numbers, Numbers, Indices, Indices, Indices],
    factor: tuple[Indices, Numbers],
    max_work: int,
) -> int:
    """Write x to the first of `vectors`, and return the number of products or an error code.

    x_i is boundary[i] unless that is UNKNOWN. `rewards` has a row for each state, or one for all.
    `vectors` are zeroed, with an entry more than there are states. `factor` takes the normalised
    rows of the current component, over the positions after their own.
    """
    (offsets, targets, probabilities), (order, bounds) = matrix, components
    (solution, exits, row, position, starts, pending), (columns, entries) = vectors, factor
    work = 0
    for k in range(len(order)):
        position[order[k]] = k
    for component in range(len(bounds) - 1):
        first, end = bounds[component], bounds[component + 1]
        if boundary[order[first]] != UNKNOWN:
            for k in range(first, end):
                store(solution, order[k], ONE if boundary[order[k]] else ZERO)
            continue
        starts[first] = 0
        for k in range(first, end):
            state, counts, exit_mass = order[k], (0, 0), ZERO
            reward = load(rewards, min(state, len(rewards) - 1))
            for edge in range(offsets[state], offsets[state + 1]):
                j, x = position[targets[edge]], load(probabilities, edge)
                if j < first:
                    exit_mass = add(exit_mass, x)
                    reward = add(reward, multiply(x, load(solution, targets[edge])))
                else:
                    store(row, j, x)
                    counts = _insert_column(pending, k, counts, j)
            while counts[0]:
                counts = counts[0] - 1, counts[1]
                pivot = _pop_minimum(pending, counts[0])
                weight = load(row, pivot)
                row[pivot, 0] = 0
                exit_mass = add(exit_mass, multiply(weight, load(exits, pivot)))
                reward = add(reward, multiply(weight, load(solution, order[pivot])))
                for entry in range(starts[pivot], starts[pivot + 1]):
                    j, x = columns[entry], multiply(weight, load(entries, entry))
                    previous = load(row, j)
                    if previous[0]:
                        store(row, j, add(previous, x))
                    elif j != k:
                        store(row, j, x)
                        counts = _insert_column(pending, k, counts, j)
                work += starts[pivot + 1] - starts[pivot] + 2
            work += offsets[state + 1] - offsets[state] + counts[1] + 2
            starts[k + 1] = starts[k] + counts[1]
            if work > max_work or starts[k + 1] > len(columns):
                return TOO_MUCH_WORK if work > max_work else TOO_MANY_ENTRIES
            total = exit_mass
            for i in range(counts[1]):
                columns[starts[k] + i] = j = pending[len(pending) - 1 - i]
                total = add(total, load(row, j))
            inverse = divide(ONE, total)
            for entry in range(starts[k], starts[k + 1]):
                store(entries, entry, multiply(load(row, columns[entry]), inverse))
                row[columns[entry], 0] = 0
            store(exits, k, multiply(exit_mass, inverse))
            store(solution, state, multiply(reward, inverse))
        for k in range(end - 2, first - 1, -1):
            value = load(solution, order[k])
            for entry in range(starts[k], starts[k + 1]):
                successor = load(solution, order[columns[entry]])
                value = add(value, multiply(load(entries, entry), successor))
            store(solution, order[k], value)
    return work
