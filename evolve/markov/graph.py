"""The transition graph in compressed sparse row form: components and reachability.

State i has the successors `targets[offsets[i]:offsets[i + 1]]`. These functions run on lists, and
numba compiles the same source for arrays.
"""

from typing import Any

type Indices = Any  # a list of ints, or an integer array

# What a state can reach, itself included.
REACHES_GOAL = 1
REACHES_REMAINDER = 2  # a state whose row omits transitions
REACHES_DEAD_END = 4  # a state with no stored path to the goal
REACHES_CLOSED_DEAD_END = 8  # a dead end that no omitted transition can leave
IS_GOAL = 16
FLAG_COMBINATIONS = 32


def find_components(offsets: Indices, targets: Indices) -> tuple[list[int], list[int]]:
    """Tarjan's algorithm. Component c is `order[bounds[c]:bounds[c + 1]]`.

    No component has a transition into a later one.
    """
    size = len(offsets) - 1
    order, bounds, completed = [0] * size, [0], 0
    # 0 before a state's visit, and above every visit number once its component is complete.
    number, lowlink = [0] * size, [0] * size
    next_edge = [offsets[i] for i in range(size)]
    path, pending, visits = [0] * size, [0] * size, 0
    pending_count = 0
    for root in range(size):
        depth = -1 if number[root] else 0
        path[0] = root
        while depth >= 0:
            state = path[depth]
            if not number[state]:
                visits += 1
                number[state] = lowlink[state] = visits
                pending[pending_count] = state
                pending_count += 1
            low, child = lowlink[state], -1
            for edge in range(next_edge[state], offsets[state + 1]):
                visit = number[targets[edge]]
                if visit < low:
                    if not visit:
                        child, next_edge[state] = targets[edge], edge + 1
                        break
                    low = visit
            lowlink[state] = low
            if child >= 0:
                depth += 1
                path[depth] = child
                continue
            depth -= 1
            if low < number[state]:
                lowlink[path[depth]] = min(lowlink[path[depth]], low)
                continue
            while number[state] <= size:
                pending_count -= 1
                order[completed] = pending[pending_count]
                number[order[completed]] = size + 1
                completed += 1
            bounds.append(completed)
    return order, bounds


def propagate_flags(
    offsets: Indices, targets: Indices, order: Indices, bounds: Indices, flags: Indices
) -> None:
    """Complete `flags`, which marks the goal states and the rows with a remainder."""
    for component in range(len(bounds) - 1):
        reached = 0
        for position in range(bounds[component], bounds[component + 1]):
            state = order[position]
            reached |= flags[state]
            for edge in range(offsets[state], offsets[state + 1]):
                reached |= flags[targets[edge]]
        if not reached & REACHES_GOAL:
            reached |= REACHES_DEAD_END
            if not reached & REACHES_REMAINDER:
                reached |= REACHES_CLOSED_DEAD_END
        for position in range(bounds[component], bounds[component + 1]):
            flags[order[position]] |= reached & (IS_GOAL - 1)
