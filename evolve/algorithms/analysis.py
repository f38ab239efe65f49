"""Rigorous enclosures of the hitting time T of an instance, from its exact chain."""

import math
from collections.abc import Callable, Iterable, Set
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Literal

from flint import arb, ctx

from evolve.algorithms.instance import Instance, State
from evolve.algorithms.landscape import MAX_STRING_LENGTH, Landscape
from evolve.algorithms.prefix import has_uniform_suffix
from evolve.algorithms.starts import Start, average_values, compute_start_weights
from evolve.algorithms.transitions import MAX_DENSE_STATES, Transitions, build_decision_process
from evolve.markov import MAX_STATES, Chain, Enclosure, SizeLimitError, graph
from evolve.markov.adversary import (
    DecisionProcess,
    OptimalPolicy,
    enclose_min_probabilities,
    solve_min_reach_probabilities,
    solve_optimal_times,
)
from evolve.markov.distribution import (
    TransientDistribution,
    bound_tail,
    enclose_probabilities_at,
    enclose_quantile,
)
from evolve.markov.enclosure import (
    DIGITS,
    INFINITE,
    MIN_PRECISION,
    NONNEGATIVE,
    UNIT_INTERVAL,
    Value,
    refine_enclosure,
    refine_enclosures,
)
from evolve.markov.solve import LinearSolver
from proofs.checker.syntax import Expr
from proofs.numeric.numbers import to_ball
from proofs.numeric.precision import working_precision

type Adversary = Literal["worst", "best"]

MAX_GENERATIONS = 10**60
# Below about 10^-250 a probability is enclosed, but no longer to 15 digits.
_MAX_PROBABILITY_PRECISION = 900


class Analysis:
    """The worst adversary maximises the mean and the tails of T, and minimises Pr(condition, N).

    The best one does the reverse. Enclosures are rigorous, and have 15 digits except where an
    adversary has choices over a long horizon, or a probability is below about 10^-250.

    A state (x,) of a prefix model means x ones, a zero and a uniform suffix. With `on_strings`
    every bit string is a state of its own.
    """

    def __init__(
        self, instance: Instance, adversary: Adversary = "worst", on_strings: bool = False
    ) -> None:
        self.instance, self.is_worst, self.on_strings = instance, adversary == "worst", on_strings
        is_dense = instance.has_adversary or instance.samples is not None
        landscape = Landscape(instance, on_strings, MAX_DENSE_STATES if is_dense else MAX_STATES)
        if instance.model.is_prefix and not on_strings and not has_uniform_suffix(landscape):
            if instance.length > MAX_STRING_LENGTH:
                message = (
                    "selection does not keep the suffix uniform, so the chain needs whole strings, "
                    f"and the length is past the limit of {MAX_STRING_LENGTH} for those."
                )
                raise SizeLimitError(instance.format_error("prefix", message))
            landscape = Landscape(instance, on_strings=True)
        self.landscape = landscape
        self.starts = landscape.states if on_strings else list(dict.fromkeys(landscape.counts))
        # What the last horizon needed. A mean is computed from the same chain, to save a rebuild.
        self._lost_bits = 0
        # Each cache is keyed by the working precision.
        self._get_chain = lru_cache(2)(lambda _bits, goal: self.build_chain(goal))
        self._get_times = lru_cache(2)(lambda _bits: self._solve_times())
        self._get_policy = lru_cache(2)(lambda _bits: self._solve_policy())
        self._get_process = lru_cache(2)(
            lambda _bits, goal: build_decision_process(landscape, goal)
        )
        self._get_transitions = lru_cache(1)(lambda _bits: Transitions(landscape))
        self._get_distribution = lru_cache(4)(self._make_distribution)

    def get_counts(self, start: State) -> State:
        return self.landscape.count_bits(start) if self.on_strings else start

    def build_chain(self, goal: frozenset[int], is_complete: bool = False) -> Chain[State]:
        """Build the chain without an adversary, at the working precision, on landscape indices."""
        chain = Transitions(self.landscape, is_complete).build_chain(goal)
        has_dead_end = goal and any(flag & graph.REACHES_DEAD_END for flag in chain.flags)
        if chain.remainders and has_dead_end and not is_complete:
            # Whether a dead end can be reached depends on every transition, however unlikely.
            return self.build_chain(goal, is_complete=True)
        return chain

    # From every start

    def enclose_means(self, digits: int = DIGITS) -> dict[State, Enclosure]:
        means = refine_enclosures(lambda: self._list_by_start(self._get_times(ctx.prec)), digits)
        return {x: mean.intersect(NONNEGATIVE) for x, mean in zip(self.starts, means, strict=True)}

    def enclose_tails(self, steps: int) -> dict[State, Enclosure]:
        """Enclose Pr(T > steps)."""
        goal = self.landscape.goal
        return self._refine_from_every_start(
            steps, lambda: [1 - x for x in self._enclose_by_index(goal, goal, steps)]
        )

    def enclose_state_probabilities(self, condition: Expr, steps: int) -> dict[State, Enclosure]:
        """Enclose the probability that the parent of generation `steps` meets `condition`."""
        target = self._find_states(condition)
        return self._refine_from_every_start(
            steps, lambda: self._enclose_by_index(frozenset(), target, steps)
        )

    # From one start

    def enclose_mean(self, start: Start) -> Enclosure:
        mean = refine_enclosure(
            lambda: average_values(
                compute_start_weights(self.landscape, start), self._get_times(ctx.prec)
            ),
            lost_bits=self._lost_bits,
        )
        return mean.intersect(NONNEGATIVE)

    def enclose_reach_probability(self, start: Start) -> Enclosure:
        if self.enclose_mean(start).upper < math.inf:
            return Enclosure.of(Fraction(1))
        if not self.landscape.goal:
            return Enclosure.of(Fraction(0))

        def enclose() -> Enclosure:
            weights = compute_start_weights(self.landscape, start)
            if self.instance.has_adversary:
                process = self._get_process(ctx.prec, self.landscape.goal)
                least = average_values(weights, solve_min_reach_probabilities(process).__getitem__)
                return least if self.is_worst else Enclosure(least.lower, Fraction(1))
            solver = LinearSolver(self._get_chain(ctx.prec, self.landscape.goal))
            return average_values(weights, solver.solve_reach_probabilities().get_value)

        max_precision = MIN_PRECISION if self.instance.has_adversary else _MAX_PROBABILITY_PRECISION
        return refine_enclosure(enclose, max_precision=max_precision).intersect(UNIT_INTERVAL)

    def enclose_within(self, start: Start, steps: int, is_refined: bool = True) -> Enclosure:
        """Enclose Pr(T <= steps). Calls with ascending `steps` share their work.

        Unless `is_refined`, the error is small in absolute terms only.
        """
        goal = self.landscape.goal
        if not is_refined:
            _require_generations(steps)
            with working_precision(_choose_precision(steps)):
                return self._enclose_from_start(start, goal, goal, steps)
        return self._refine_from_start(start, goal, goal, steps)

    def enclose_state_probability(self, start: Start, condition: Expr, steps: int) -> Enclosure:
        return self._refine_from_start(start, frozenset(), self._find_states(condition), steps)

    def enclose_quantile(self, start: Start, level: Fraction) -> Enclosure:
        """Enclose the least N with Pr(T <= N) >= level."""
        if self.enclose_reach_probability(start).upper < level:
            return INFINITE
        mean, goal = self.enclose_mean(start), self.landscape.goal
        if mean.lower != math.inf and mean.lower > MAX_GENERATIONS:
            _require_generations(int(mean.lower))
        scale = MAX_GENERATIONS if mean.upper == math.inf else int(mean.upper / (1 - level))
        guess = 0 if mean.lower == math.inf else int(mean.lower)
        limit = min(2 * scale + 2, MAX_GENERATIONS)

        def enclose_within(steps: int) -> Enclosure:
            return self._enclose_from_start(start, goal, goal, steps)

        with working_precision(_choose_precision(scale * level.denominator)):
            return enclose_quantile(enclose_within, level, guess, limit)

    # One generation

    def get_transitions(self, state: State, bits: int = MIN_PRECISION) -> dict[State, float]:
        """Return the next parent's distribution, each entry within 2^-bits before rounding.

        The goal does not absorb. An adversary plays for the extreme mean, and where that leaves a
        choice, for the lower fitness if it is the worst one.
        """
        landscape = self.landscape
        parent = landscape.index[state]
        with working_precision(bits + MIN_PRECISION // 2):
            if self.instance.has_adversary:
                process = self._get_process(ctx.prec, frozenset())
                row = process.choose_row(parent, self._policy_values)
            else:
                row, _ = self._get_transitions(ctx.prec).compute_row(parent)
            row = row | {parent: 1 - sum(row.values(), arb(0))}
        return {landscape.states[j]: float(x) for j, x in row.items() if x > 0}

    @cached_property
    def _policy_values(self) -> list[arb]:
        """What the adversary maximises: its mean times, with ties broken by the fitness."""
        indices, sign = range(len(self.landscape.states)), 1 if self.is_worst else -1
        times = refine_enclosures(lambda: map(self._get_times(ctx.prec), indices))
        with working_precision(2 * MIN_PRECISION):
            finite = {i: to_ball(x.lower) for i, x in enumerate(times) if x.lower != math.inf}
            huge = (sum(finite.values(), arb(1)) * 2**MIN_PRECISION).mid()
            bases = [finite.get(i, huge) for i in indices]
            if self.is_worst and self.landscape.goal and len(finite) < len(indices):
                # Among infinite means, the worst adversary minimises the reach probability.
                process = self._get_process(ctx.prec, self.landscape.goal)
                for i, probability in enumerate(solve_min_reach_probabilities(process)):
                    bases[i] *= 1 if i in finite else 2 - to_ball(probability.upper)
            return [
                (sign * (x - (x + 1) * i / 2**MIN_PRECISION)).mid() for i, x in enumerate(bases)
            ]

    # At the working precision

    def _solve_times(self) -> Callable[[int], Value | Enclosure]:
        if not self.landscape.goal:
            return lambda _: math.inf
        if self.instance.has_adversary:
            return self._get_policy(ctx.prec).times.__getitem__
        chain = self._get_chain(ctx.prec, self.landscape.goal)
        return LinearSolver(chain).solve_hitting_times().get_value

    def _solve_policy(self) -> OptimalPolicy:
        return solve_optimal_times(self._get_process(ctx.prec, self.landscape.goal), self.is_worst)

    def _find_states(self, condition: Expr) -> frozenset[int]:
        truths = self.instance.decide_each(condition, self.landscape.counts)
        return frozenset(i for i, truth in enumerate(truths) if truth)

    def _list_by_start(
        self, get_value: Callable[[int], Value | Enclosure]
    ) -> Iterable[Value | Enclosure]:
        if self.on_strings == self.landscape.on_strings:
            return map(get_value, range(len(self.starts)))
        names = self.instance.model.state_variables
        starts = (dict(zip(names, counts, strict=True)) for counts in self.starts)
        return (
            average_values(compute_start_weights(self.landscape, start), get_value)
            for start in starts
        )

    def _refine_from_every_start(
        self, steps: int, enclose: Callable[[], list[Enclosure]]
    ) -> dict[State, Enclosure]:
        enclosures = refine_enclosures(
            lambda: self._list_by_start(enclose().__getitem__), *self._plan_precision(steps)
        )
        return {x: y.intersect(UNIT_INTERVAL) for x, y in zip(self.starts, enclosures, strict=True)}

    def _refine_from_start(
        self, start: Start, goal: frozenset[int], target: frozenset[int], steps: int
    ) -> Enclosure:
        return refine_enclosure(
            lambda: self._enclose_from_start(start, goal, target, steps),
            *self._plan_precision(steps),
        )

    def _plan_precision(self, steps: int) -> tuple[int, int, int]:
        """Return the digits, the lost bits and the greatest precision for a refinement."""
        _require_generations(steps)
        max_precision = 0 if self.instance.has_adversary else _MAX_PROBABILITY_PRECISION
        self._lost_bits = _choose_precision(steps) - 5 * DIGITS
        return DIGITS, self._lost_bits, max_precision

    def _make_distribution(
        self, bits: int, start: frozenset[tuple[str, int]], goal: frozenset[int], target: Set[int]
    ) -> TransientDistribution:
        chain = self._get_chain(bits, goal)
        return TransientDistribution(
            chain, compute_start_weights(self.landscape, dict(start)), target
        )

    def _enclose_from_start(
        self, start: Start, goal: frozenset[int], target: frozenset[int], steps: int
    ) -> Enclosure:
        if not self.instance.has_adversary:
            key = frozenset(start.items())
            return self._get_distribution(ctx.prec, key, goal, target).enclose(steps)
        enclosures = self._enclose_by_index(goal, target, steps)
        return average_values(
            compute_start_weights(self.landscape, start), enclosures.__getitem__
        ).intersect(UNIT_INTERVAL)

    def _enclose_by_index(
        self, goal: frozenset[int], target: frozenset[int], steps: int
    ) -> list[Enclosure]:
        """Enclose the probability of `target` at `steps`, in the chain that stops in `goal`."""
        indices = range(len(self.landscape.states))
        bounds = [UNIT_INTERVAL] * len(indices)
        if not target:
            return [Enclosure.of(Fraction(0))] * len(indices)
        if goal:
            # The best adversary's means bound the tails under its policy, and so the least tails.
            means = [Enclosure.of(x).upper for x in map(self._get_times(ctx.prec), indices)]
            tail = bound_tail(max(means), steps)
            tails = (tail if x == math.inf else min(tail, x / (steps + 1)) for x in means)
            bounds = [Enclosure(1 - x, Fraction(1)) for x in tails]
            if tail * 2**ctx.prec <= 1:
                return bounds
        if not self.instance.has_adversary:
            direct = enclose_probabilities_at(self._get_chain(ctx.prec, goal), steps, target)
        else:
            process: DecisionProcess = self._get_process(ctx.prec, goal)
            policy = (
                self._get_policy(ctx.prec).chain
                if goal
                else process.choose_policy(self._policy_values)
            )
            if self.is_worst:
                direct = enclose_min_probabilities(process, policy, steps, target)
            else:
                others = frozenset(indices) - target
                direct = [1 - x for x in enclose_min_probabilities(process, policy, steps, others)]
        return list(map(Enclosure.intersect, bounds, direct, strict=True))


def _choose_precision(steps: int) -> int:
    """Allow for the bits that `steps` lose, in steps of 64 so that similar horizons share work."""
    return MIN_PRECISION + 64 * (steps.bit_length() + 44 >> 6)


def _require_generations(steps: int) -> None:
    if steps > MAX_GENERATIONS:
        raise SizeLimitError(f"the horizon is past the limit of {MAX_GENERATIONS:.0e} generations.")
