"""A chain as states, sparse rows of transition probabilities, and a goal."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

from flint import arb, ctx, fmpq, fmpz

from evolve.markov import graph
from proofs.checker.errors import InputError
from proofs.numeric.inputs import NumberInput, read_number
from proofs.numeric.numbers import to_fmpq
from proofs.numeric.precision import working_precision
lazy from evolve.markov.compiled.matrix import SparseMatrix, convert_rows

MAX_STATES = 10**6
MAX_TRANSITIONS = 2 * 10**7
# The least precision at which a caller's `transitions` function is run.
BUILD_PRECISION = 384

type Probability = NumberInput | fmpq | arb
# An fmpq or an arb. Each has the other's arithmetic, which their type stubs do not say.
type Number = Any
type Row = dict[int, Number]

sum_products: Callable[[Iterable[Number], Iterable[Number]], Number] = math.sumprod


class SizeLimitError(InputError):
    """A chain, or a computation on it, exceeds a documented limit."""


@dataclass(frozen=True, repr=False)
class Chain[S: Hashable]:
    """`rows[i][j]` is the probability, certainly positive, of a step from state i to state j != i.

    The self-loop has the rest of the mass. It is never stored, as 1 minus a tiny probability would
    lose that probability. Goal states have empty rows. `remainders[i]` bounds the total variation
    distance between row i and the true row, which has at least the stored transitions and stays
    within `states`.
    """

    states: tuple[S, ...]
    rows: tuple[Row, ...]
    goal: frozenset[int]
    remainders: Mapping[int, arb] = field(default_factory=dict)

    @staticmethod
    def build[T: Hashable](
        starts: Iterable[T],
        transitions: Callable[[T], Mapping[T, Probability]],
        goal: Callable[[T], bool] = lambda _: False,
    ) -> Chain[T]:
        """Build the chain on `starts` and on every state that they lead to before the goal."""
        for name, function in (("transitions", transitions), ("goal", goal)):
            if not callable(function):
                raise InputError(f"`{name}` must be a function of a state, not {function!r}.")
        index = _index_starts(starts)
        states = list(index)
        rows: list[Row] = []
        goal_indices, remainders, transition_count = set(), {}, 0
        with working_precision(max(ctx.prec, BUILD_PRECISION)):
            for i, state in enumerate(states):
                row: Row = {}
                rows.append(row)
                if goal(state):
                    goal_indices.add(i)
                    continue
                for target, probability in _read_row(state, transitions(state)).items():
                    j = index.setdefault(target, len(states))
                    if j == len(states):
                        states.append(target)
                    row[j] = probability
                if (remainder := remove_uncertain_transitions(row)) is not None:
                    remainders[i] = remainder
                transition_count += len(row)
                require_chain_size(len(states), transition_count)
        chain = Chain(tuple(states), tuple(rows), frozenset(goal_indices), remainders)
        vars(chain)["index"] = index
        return chain

    def __repr__(self) -> str:
        return f"<Chain: {len(self.states):,} states, {self.transition_count:,} transitions>"

    @cached_property
    def index(self) -> dict[S, int]:
        return {state: i for i, state in enumerate(self.states)}

    @cached_property
    def transition_count(self) -> int:
        return sum(map(len, self.rows))

    @cached_property
    def is_exact(self) -> bool:
        return not self.remainders and all(
            {*map(type, row.values())} <= {fmpq} for row in self.rows
        )

    @cached_property
    def max_remainder(self) -> arb:
        return max((bound.upper() for bound in self.remainders.values()), default=arb(0))

    @cached_property
    def matrix(self) -> SparseMatrix:
        """The rows in the format of the compiled solver."""
        return convert_rows(self.rows)

    @property
    def components(self) -> list[list[int]]:
        """The strongly connected components. None has a transition into a later one."""
        return self._structure[0]

    @property
    def flags(self) -> list[int]:
        """For each state, what it can reach, as the bits that `graph` defines."""
        return self._structure[1]

    @cached_property
    def _structure(self) -> tuple[list[list[int]], list[int]]:
        offsets = [0, *accumulate(map(len, self.rows))]
        targets = list(itertools.chain.from_iterable(self.rows))
        if all(min(row) > i for i, row in enumerate(self.rows) if row):
            order, bounds = list(range(len(self.rows)))[::-1], list(range(len(self.rows) + 1))
        else:
            order, bounds = graph.find_components(offsets, targets)
        flags = self.mark_states([0] * len(self.states))
        graph.propagate_flags(offsets, targets, order, bounds, flags)
        return [order[first:last] for first, last in pairwise(bounds)], flags

    def mark_states[F: graph.Indices](self, flags: F) -> F:
        """Set the flags that `graph.propagate_flags` starts from."""
        for i in self.remainders if self.goal else ():
            flags[i] = graph.REACHES_REMAINDER
        for i in self.goal:
            flags[i] = graph.IS_GOAL | graph.REACHES_GOAL
        return flags

    def find_reachable(self, sources: Iterable[int], max_steps: int | None = None) -> set[int]:
        """Return the states that the stored transitions reach from `sources`."""
        visited = set(sources)
        frontier, distance = set(visited), 0
        while frontier and distance != max_steps:
            frontier = {j for i in frontier for j in self.rows[i] if j not in visited}
            visited |= frontier
            distance += 1
        return visited

    def restrict(self, indices: Iterable[int]) -> Chain[int]:
        """Return the stored transitions on a closed set of states, which keep their old indices."""
        index = {old: new for new, old in enumerate(indices)}
        rows = tuple({index[j]: x for j, x in self.rows[i].items()} for i in index)
        return Chain(tuple(index), rows, frozenset(index[i] for i in self.goal if i in index))


def require_chain_size(state_count: int, transition_count: int = 0) -> None:
    if state_count > MAX_STATES:
        raise SizeLimitError(f"the chain has more states than the limit of {MAX_STATES:,}.")
    if transition_count > MAX_TRANSITIONS:
        raise SizeLimitError(
            f"the chain has more transitions than the limit of {MAX_TRANSITIONS:,}."
        )


def is_zero(number: Number) -> bool:
    """Whether a number is exactly 0. In python-flint 0.9, fmpq(0).is_zero() is False."""
    return bool(number == 0)


def remove_uncertain_transitions(row: Row, min_accuracy_bits: int | None = None) -> arb | None:
    """Delete the entries that may be 0, and return the remainder that this needs, if any.

    Balls with fewer than `min_accuracy_bits` correct bits are replaced by their midpoints. A tiny
    entry may have few, and its relative error would otherwise count for its whole row.
    """
    uncertain = [row.pop(j) for j in [j for j, x in row.items() if not x > 0]]
    bounds = [x.abs_upper() for x in uncertain if not is_zero(x)]
    for j, x in row.items() if min_accuracy_bits else ():
        if isinstance(x, arb) and x.rel_accuracy_bits() < (min_accuracy_bits or 0):
            row[j] = x.mid()
            bounds.append(x.rad())
    return sum(bounds, arb(0)).upper() if bounds else None


def _index_starts[S: Hashable](starts: Iterable[S]) -> dict[S, int]:
    if not isinstance(starts, Iterable):
        raise InputError(f"`starts` must be a list of states, as in [{starts!r}].")
    index: dict[S, int] = {}
    for state in starts:
        try:
            index.setdefault(state, len(index))
        except TypeError:
            raise InputError(f"the state {state!r} is not hashable. Use a tuple.") from None
        require_chain_size(len(index))
    if not index:
        raise InputError("`starts` is empty. Give at least one state.")
    return index


def _read_probability(value: object, source: object, target: object) -> Number:
    if type(value) is Fraction:
        return fmpq(*value.as_integer_ratio())
    if isinstance(value, fmpq | fmpz):
        return fmpq(value)
    if isinstance(value, arb) and value.is_finite():
        return value
    return to_fmpq(read_number(value, f"the probability from {source!r} to {target!r}"))


def _read_row[S: Hashable](state: S, probabilities: Mapping[S, Probability]) -> dict[S, Number]:
    if not isinstance(probabilities, dict | Mapping):
        raise InputError(
            f"transitions({state!r}) must return a dict from states to probabilities, "
            f"not {type(probabilities).__name__}."
        )
    row, total = {}, fmpq(0)
    for target, value in probabilities.items():
        probability = _read_probability(value, state, target)
        if probability < 0:
            raise InputError(f"the probability from {state!r} to {target!r} is negative.")
        total += probability
        if target != state and not is_zero(probability):
            row[target] = probability
    has_self_loop = state in probabilities
    if total > 1 or (has_self_loop and total < 1):
        rule = "With a self-loop they must sum to 1" if has_self_loop else "That is more than 1"
        is_rounded = any(isinstance(value, float) for value in probabilities.values())
        advice = " Give Fractions in place of rounded floats." * is_rounded
        raise InputError(f"the probabilities from {state!r} sum to {total}. {rule}.{advice}")
    return row
