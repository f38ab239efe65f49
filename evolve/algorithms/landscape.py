"""The feasible states of an instance in order of fitness. Every comparison is exact."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, cmp_to_key
from itertools import accumulate, pairwise, product

from flint import arb, fmpq

from evolve.algorithms.comparison import determine_exact_sign
from evolve.algorithms.instance import Instance, State
from evolve.markov import MAX_STATES, SizeLimitError
from proofs.checker.errors import InputError
from proofs.checker.models import TRUE
from proofs.checker.syntax import BINDERS, Expr, Node, iter_subterms, substitute
from proofs.numeric.evaluator import Evaluator
from proofs.numeric.numbers import Number, PrecisionError, get_known_sign
from proofs.numeric.precision import working_precision

type Box = tuple[range, ...]

MAX_STRING_LENGTH = 10
_BITS = 128
# Boxes up to this size are searched state by state.
_MAX_SCANNED_BOX = 32
_MAX_BOXES = 50_000


class Landscape:
    """`states` ascend in fitness, and `levels` are equal exactly where the fitness is.

    With `on_strings` a state is a whole bit string. `counts` then has its state variables.
    """

    def __init__(
        self, instance: Instance, on_strings: bool = False, max_states: int = MAX_STATES
    ) -> None:
        self.instance, self.on_strings = instance, on_strings
        model = instance.model
        if on_strings and instance.length > MAX_STRING_LENGTH:
            message = f"the chain on whole strings is past the limit of {MAX_STRING_LENGTH} bits."
            raise SizeLimitError(instance.format_error("", message))
        self._get_fitness_term = cache(
            lambda counts: substitute(model.fitness, instance.get_point(counts))
        )
        with working_precision(_BITS):
            counts = list_feasible_states(instance, max_states)
            fitness = instance.evaluate_each(model.fitness, counts, "fitness")
            self._fitness = dict(zip(counts, fitness, strict=True))
            if all(type(value) is fmpq for value in self._fitness.values()):
                counts.sort(key=self._fitness.__getitem__)
            else:
                counts.sort(key=cmp_to_key(self._compare_fitness))
            self.is_unconstrained = len(counts) == math.prod(x + 1 for x in instance.sizes)
            self.states = self.counts = counts
            if on_strings:
                rank = {state: i for i, state in enumerate(counts)}
                strings = product((0, 1), repeat=instance.length)
                feasible = (bits for bits in strings if self.count_bits(bits) in rank)
                self.states = sorted(feasible, key=lambda bits: rank[self.count_bits(bits)])
                self.counts = list(map(self.count_bits, self.states))
            steps = (self._compare_fitness(b, a) for a, b in pairwise(self.counts))
            self.levels = [0, *accumulate(steps)]
        self.index = {state: i for i, state in enumerate(self.states)}
        self.fitness = list(map(self._fitness.__getitem__, self.counts))
        self.is_goal = instance.decide_each(model.goal, self.counts, "goal")
        self.goal = frozenset(i for i, is_goal in enumerate(self.is_goal) if is_goal)
        self._first_gaining: dict[tuple[Expr, bool], list[int]] = {}
        if instance.samples is not None:
            self._require_correlations()

    def count_bits(self, bits: State) -> State:
        """Return the state variables of a bit string."""
        if self.instance.model.is_prefix:
            return ((*bits, 0).index(0),)
        bounds = pairwise((0, *accumulate(self.instance.sizes)))
        return tuple(sum(bits[first:end]) for first, end in bounds)

    def find_first_gaining(self, gain: Expr, strictly: bool) -> list[int]:
        """For each state, find the least index whose fitness is higher by at least `gain`.

        With `strictly` it is higher by more. Where none is, the index is the number of states.
        """
        if (gain, strictly) not in self._first_gaining:
            with working_precision(_BITS):
                self._first_gaining[gain, strictly] = list(self._scan_gains(gain, strictly))
        return self._first_gaining[gain, strictly]

    def _scan_gains(self, gain: Expr, strictly: bool) -> Iterator[int]:
        value, term = self.instance.evaluate(gain), substitute(gain, self.instance.parameters)
        counts, levels, j = self.counts, self.levels, 0
        is_zero = isinstance(value, fmpq) and not value
        for parent, level in zip(counts, levels, strict=True):
            while j < len(counts) and strictly > (
                levels[j] - level
                if is_zero
                else self._compare_fitness(counts[j], parent, value, term)
            ):
                j += 1
            yield j

    def _compare_fitness(
        self, a: State, b: State, gain: Number | int = 0, gain_term: Expr = Fraction(0)
    ) -> int:
        """Return the sign of fitness(a) - fitness(b) - gain."""
        sign = get_known_sign(self._fitness[a] - self._fitness[b] - gain)
        if sign is not None:
            return sign
        subtracted = (Node("neg", (term,)) for term in (self._get_fitness_term(b), gain_term))
        try:
            return determine_exact_sign(self._get_fitness_term(a), *subtracted)
        except PrecisionError as error:
            message = (
                f"comparing it with state {b} is past the limit of exact evaluation ({error})."
            )
            raise SizeLimitError(self.instance.format_error("fitness", message, a)) from None

    def _require_correlations(self) -> None:
        for counts, comparison, bound in ((self.counts[0], ">=", -1), (self.counts[-1], "<=", 1)):
            is_in_range = Node(comparison, (self.instance.model.fitness, Fraction(bound)))
            if not self.instance.holds(is_in_range, counts, "fitness"):
                message = "with `samples` it is the mean of values ±1, so it must be from -1 to 1."
                raise InputError(self.instance.format_error("fitness", message, counts))


def list_feasible_states(instance: Instance, max_states: int = MAX_STATES) -> list[State]:
    """Bisect the box of all counts, and decide `feasible` on whole boxes in ball arithmetic."""
    feasible, box_count = instance.model.feasible, 0
    pending: list[Box] = [tuple(range(size + 1) for size in instance.sizes)]
    accepted: list[Box] = []
    states: list[State] = []
    accepted_count = 0
    while pending:
        box = pending.pop()
        volume, box_count = math.prod(map(len, box)), box_count + 1
        truth = True if feasible == TRUE else _decide_on_box(instance, box)
        if truth:
            accepted.append(box)
            accepted_count += volume
        elif truth is None and volume <= _MAX_SCANNED_BOX:
            candidates = list(product(*box))
            truths = instance.decide_each(feasible, candidates, "feasible")
            states += [x for x, is_feasible in zip(candidates, truths, strict=True) if is_feasible]
        elif truth is None:
            widths = list(map(_get_relative_width, box, instance.sizes, strict=True))
            k = widths.index(max(widths))
            pending += [(*box[:k], part, *box[k + 1 :]) for part in _split_range(box[k])]
        if len(states) + accepted_count > max_states:
            message = f"it has more feasible states than the limit of {max_states:,}."
            raise SizeLimitError(instance.format_error("", message))
        if box_count > _MAX_BOXES:
            message = f"listing its states is past the limit of {_MAX_BOXES:,} ranges of counts."
            raise SizeLimitError(instance.format_error("feasible", message))
    states += [state for box in accepted for state in product(*box)]
    if not states:
        raise InputError(instance.format_error("feasible", "no state meets it."))
    return sorted(states)


def _get_relative_width(counts: range, size: int) -> Fraction:
    """Balls overestimate most on a range that is wide beside its distance from 0 or from `size`."""
    return Fraction(len(counts) - 1, min(counts[0], size - counts[-1]) + 1)


def _split_range(counts: range) -> list[range]:
    """Halve a range. A long one also has its ends cut off, as feasible counts are usually there."""
    size, margin = len(counts), math.isqrt(len(counts))
    cuts = (0, margin, size // 2, size - margin, size) if size > 64 else (0, size // 2, size)
    return [counts[first:end] for first, end in pairwise(cuts)]


def _decide_on_box(instance: Instance, box: Box) -> bool | None:
    """Return the truth value that `feasible` has on the whole box, or None if none is evident."""
    if any(isinstance(x, Node) and x.op in BINDERS for x in iter_subterms(instance.model.feasible)):
        return None  # a long sum may be evaluated symbolically, at the point and not on the ball
    evaluator = Evaluator(instance.get_point(tuple(counts[0] for counts in box)), _BITS, None, 1000)
    for name, counts in zip(instance.model.state_variables, box, strict=True):
        if len(counts) > 1:
            evaluator.known[name] = arb(counts[0]).union(arb(counts[-1]))
    try:
        return evaluator.evaluate_condition(instance.model.feasible)
    except PrecisionError:
        return None
