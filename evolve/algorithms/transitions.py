"""The rows of an instance's chain, at the working precision.

On many states, rows are bands: they omit unlikely offspring, and carry a rigorous remainder. A
band widens until its remainder is negligible beside the row, and all widen with the precision.
"""

from collections.abc import Sequence
from functools import cache

from flint import arb, ctx, fmpq

from evolve.algorithms.instance import State
from evolve.algorithms.landscape import Landscape
from evolve.algorithms.mutation import Mutation
from evolve.algorithms.prefix import PrefixTransitions
from evolve.algorithms.sampling import SampledSelection
from evolve.algorithms.selection import AdversarialSelection, ThresholdSelection
from evolve.markov import Chain, SizeLimitError
from evolve.markov.adversary import DecisionProcess
from evolve.markov.chain import MAX_TRANSITIONS, Number, Row, is_zero, remove_uncertain_transitions

MAX_DENSE_STATES = 2_000
# With an adversary and several offspring, choosing one row costs the square of its length.
MAX_TOURNAMENT_STATES = 300
_MAX_UNBANDED_STATES = 64
# The bits of the working precision that a remainder need not match.
_GUARD_BITS = 64


class Transitions:
    """Without an adversary. If `is_complete`, no offspring is omitted."""

    def __init__(self, landscape: Landscape, is_complete: bool = False) -> None:
        self.landscape, instance = landscape, landscape.instance
        model, size = instance.model, len(landscape.states)
        is_complete |= size <= _MAX_UNBANDED_STATES
        self.negligible_ratio = arb(2) ** (_GUARD_BITS - ctx.prec)
        self.offspring = instance.offspring
        cutoff_bits = ctx.prec - _GUARD_BITS + size.bit_length() + self.offspring.bit_length()
        self.prefix = None
        if model.is_prefix and not landscape.on_strings:
            self.prefix = PrefixTransitions(
                instance, instance.length if is_complete else cutoff_bits
            )
            self.needs_sign_test = True
            return
        self.mutation = mutation = Mutation(landscape)
        self.width = mutation.find_width(arb(0) if is_complete else arb(2) ** -cutoff_bits)
        self.selection: ThresholdSelection | SampledSelection = (
            ThresholdSelection(landscape)
            if instance.samples is None
            else SampledSelection(landscape, instance.samples)
        )
        self._get_threshold = cache(
            lambda width: self._get_omitted_mass(width) / self.negligible_ratio
        )
        self._get_omitted_mass = cache(
            lambda width: self.offspring * mutation.bound_omitted_mass(width)
        )
        rate, neutral = instance.evaluate(model.rate), instance.evaluate(model.neutral)
        self.needs_sign_test = not (
            mutation.can_truncate and self.offspring == 1 and instance.samples is None
        ) or not (0 < rate < 1 and neutral > 0)

    def compute_row(self, parent: int) -> tuple[Row, Number]:
        """Return the row and its remainder."""
        if self.prefix:
            row, remainder = self.prefix.compute_row(parent)
        else:
            row, remainder = self._compute_band(parent)
        if self.needs_sign_test:
            uncertain = remove_uncertain_transitions(row, 2 * ctx.prec // 3)
            remainder = remainder if uncertain is None else remainder + uncertain
        return row, remainder

    def build_chain(self, goal: frozenset[int]) -> Chain[State]:
        """Return the chain on all feasible states that stops in `goal`."""
        size = len(self.landscape.states)
        self._require_few_transitions(size)
        rows: list[Row] = [{}] * size
        remainders = {}
        for i in range(size):
            if i not in goal:
                rows[i], remainder = self.compute_row(i)
                if not remainder.is_zero():
                    remainders[i] = remainder
        return Chain(tuple(self.landscape.states), tuple(rows), goal, remainders)

    def _require_few_transitions(self, size: int) -> None:
        """Estimate the number of transitions from the width and from a few rows."""
        if size <= MAX_DENSE_STATES:
            return
        estimate = 0 if self.prefix or not self.mutation.can_truncate else self.width // 2
        if estimate * size <= MAX_TRANSITIONS:
            estimate = sum(len(self.compute_row(k * size // 8)[0]) for k in (1, 3, 5, 7)) // 4
        if estimate * size > MAX_TRANSITIONS:
            message = f"its chain has more transitions than the limit of {MAX_TRANSITIONS:,}."
            raise SizeLimitError(self.landscape.instance.format_error("", message))

    def _compute_band(self, parent: int) -> tuple[Row, Number]:
        first, width = self.selection.first[parent], self.width
        ignored = self.selection.ignored if first else 0
        if first >= len(self.landscape.states) - (parent == first):
            return {}, arb(ignored)
        while True:
            offspring = self.mutation.compute_row(parent, first, width)
            omitted = self._get_omitted_mass(width)
            other_mass = 0
            if self.offspring > 1:
                is_listed = not first and omitted.is_zero()
                other_mass = _compute_other_mass(self.landscape, offspring, is_listed)
            row = self.selection.select(parent, offspring, other_mass)
            row.pop(parent, None)
            if omitted.is_zero() or any(map(self._get_threshold(width).__lt__, row.values())):
                return row, omitted + ignored if ignored else omitted
            width = 2 * width + 1


def _compute_other_mass(
    landscape: Landscape, offspring: Row, is_every_state_listed: bool
) -> Number:
    if is_every_state_listed and landscape.is_unconstrained:
        return arb(0)
    return arb(1 - sum(offspring.values(), fmpq(0)))


def build_decision_process(landscape: Landscape, goal: frozenset[int]) -> DecisionProcess:
    """Return the adversary's choices on all feasible states, with complete rows."""
    instance, size = landscape.instance, len(landscape.states)
    limit = MAX_DENSE_STATES if instance.offspring == 1 else MAX_TOURNAMENT_STATES
    if size > limit:
        message = f"with an adversary, {size:,} states are past the limit of {limit:,}."
        raise SizeLimitError(instance.format_error("error", message))
    mutation, selection = Mutation(landscape), AdversarialSelection(landscape)

    def list_offspring(parent: int, first: int) -> Row:
        row = {} if parent in goal else mutation.compute_row(parent, first, mutation.full_width)
        return {j: x for j, x in row.items() if not is_zero(x)}

    if instance.offspring == 1:
        intervals = []
        for i in range(size):
            offspring = list_offspring(i, selection.greatest.first[i])
            offspring.pop(i, None)
            intervals.append(selection.compute_intervals(i, offspring))
        least, greatest = zip(*intervals, strict=True)
        return DecisionProcess.from_intervals(least, greatest, goal)
    rows = [list_offspring(i, 0) for i in range(size)]
    discarded = [_compute_other_mass(landscape, row, True) for row in rows]

    def choose_row(i: int, values: Sequence[arb]) -> Row:
        return selection.choose_row(i, rows[i], discarded[i], values)

    return DecisionProcess(size, goal, choose_row)
