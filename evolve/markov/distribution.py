"""The probability of a set of states after a number of steps, at the working precision."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import suppress
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

from flint import arb, ctx

from evolve.markov import graph
from evolve.markov.chain import Chain, Number, sum_products
from evolve.markov.elimination import WorkBudget, WorkLimitError
from evolve.markov.enclosure import DIGITS, UNIT_INTERVAL, Enclosure
from evolve.markov.fixed_point import FixedPointPowers, estimate_squaring_work
from evolve.markov.solve import LinearSolver
from proofs.numeric.numbers import to_ball
lazy from evolve.markov.compiled.matrix import Numbers
lazy from evolve.markov.compiled.propagation import SparsePowers

type Extrapolation = Callable[[int], Enclosure]

MAX_PROPAGATION_WORK = 2 * 10**10
# Dense squaring up to this work is faster than loading the compiled kernels.
_CHEAP_SQUARING_WORK = 3 * 10**7
# The steps times the states, up to which the rounding errors of the kernels leave 15 digits.
_MAX_PROPAGATION_SIZE = 2**47
_MAX_REDUCED_STATES = 80
_MAX_CHECKPOINTS = 8
# Above this working precision the kernels drop no entry, so a tiny probability keeps its digits.
_MAX_CUTOFF_PRECISION = 700


def bound_tail(max_mean: Fraction | float, steps: int) -> Fraction:
    """Bound Pr(T > steps), given that the mean of T is at most `max_mean` from every state.

    By Markov's inequality, each period of 11/4 such means is outlasted with probability <= 4/11.
    """
    if max_mean == math.inf:
        return Fraction(1)
    period = max(1, math.ceil(Fraction(11, 4) * max_mean))
    return Fraction(4, 11) ** min(steps // period, ctx.prec)


def enclose_probabilities_at(chain: Chain[Any], steps: int, target: Set[int]) -> list[Enclosure]:
    """Enclose the probability of being in `target` after exactly `steps` steps, by start index."""
    enclosures = FixedPointPowers(chain, target).enclose_from_every_state(steps)
    return [_add_remainders(chain, steps, enclosure) for enclosure in enclosures]


def _add_remainders(chain: Chain[Any], steps: int, stored: Enclosure) -> Enclosure:
    """Couple the stored chain with the true one: they differ only after an omitted transition."""
    return (stored + arb(0, (steps * chain.max_remainder).upper())).intersect(UNIT_INTERVAL)


class TransientDistribution:
    """The probability of `target`, by default the goal, from an initial distribution on indices.

    Work is kept between calls, so ascending step counts cost one pass.
    """

    def __init__(
        self, chain: Chain[Any], weights: Mapping[int, Number], target: Set[int] | None = None
    ) -> None:
        self.chain, self.weights = chain, weights
        self.target = chain.goal if target is None else target
        self._cutoff_bits = ctx.prec + 32 if ctx.prec <= _MAX_CUTOFF_PRECISION else None
        self._checkpoints: dict[int, Numbers] = {}
        self._extrapolation: tuple[int, Extrapolation] | None = None

    def enclose(self, steps: int) -> Enclosure:
        chain = self.chain
        if not self.target:
            return Enclosure.of(Fraction(0))
        if steps < len(chain.states) and not (steps and chain.remainders):
            memberships = {i in self.target for i in chain.find_reachable(self.weights, steps)}
            if len(memberships) == 1:
                return Enclosure.of(Fraction(memberships.pop()))
        squaring_work = estimate_squaring_work(chain, steps)
        if self.target == chain.goal and squaring_work > _CHEAP_SQUARING_WORK // 100:
            limit, max_mean = self._absorption
            bounds = limit - Enclosure(Fraction(0), bound_tail(max_mean, steps))
            if bounds.is_narrow(DIGITS + 1):
                return bounds.intersect(UNIT_INTERVAL)
        if squaring_work > _CHEAP_SQUARING_WORK:
            with suppress(WorkLimitError):
                budget = WorkBudget(min(MAX_PROPAGATION_WORK, squaring_work))
                return _add_remainders(chain, steps, self._enclose_sparsely(steps, budget))
        stored = self._dense_powers.enclose_from_distribution(self.weights, steps)
        return _add_remainders(chain, steps, stored)

    @cached_property
    def _dense_powers(self) -> FixedPointPowers:
        return FixedPointPowers(self.chain, self.target)

    @cached_property
    def _sparse_powers(self) -> SparsePowers:
        return SparsePowers(self.chain, self._cutoff_bits)

    @cached_property
    def _absorption(self) -> tuple[Enclosure, Fraction | float]:
        """The reach probability, and the greatest mean time to the goal or to a dead end."""
        chain, limit = self.chain, Enclosure.of(Fraction(1))
        dead_ends = {i for i, flag in enumerate(chain.flags) if not flag & graph.REACHES_GOAL}
        if dead_ends:
            if chain.remainders:
                return UNIT_INTERVAL, math.inf
            get_reach = LinearSolver(chain).solve_reach_probabilities().get_value
            limit = Enclosure.of(sum((x * get_reach(i) for i, x in self.weights.items()), arb(0)))
            rows = tuple({} if i in dead_ends else row for i, row in enumerate(chain.rows))
            chain = Chain(chain.states, rows, chain.goal | dead_ends)
        times = map(LinearSolver(chain).solve_hitting_times().get_value, range(len(chain.states)))
        max_time = arb(0)
        for time in times:
            max_time = max_time.max(to_ball(time))
        return limit, Enclosure.of(max_time).upper

    def _enclose_sparsely(self, steps: int, budget: WorkBudget) -> Enclosure:
        if steps * len(self.chain.states) <= _MAX_PROPAGATION_SIZE:
            vector = self._advance_to(steps, budget)
            return Enclosure.of(self._sparse_powers.sum_entries(vector, list(self.target), steps))
        if self._extrapolation is None:
            largest_component = max(map(len, self.chain.components))
            if largest_component <= _MAX_REDUCED_STATES:
                self._extrapolation = self._reduce_chain(budget)
            elif self.target == self.chain.goal:
                self._extrapolation = self._find_constant_hazard(budget)
            else:
                raise WorkLimitError
        time, extrapolate = self._extrapolation
        return extrapolate(steps - time)

    def _advance_to(self, steps: int, budget: WorkBudget) -> Numbers:
        checkpoints, powers = self._checkpoints, self._sparse_powers
        if not checkpoints:
            checkpoints[0] = powers.make_vector(self.weights)
        times = sorted(checkpoints)
        time = times[bisect_right(times, steps) - 1]
        vector = checkpoints[steps] = powers.advance(checkpoints[time], steps - time, budget)
        if len(checkpoints) > _MAX_CHECKPOINTS:
            del checkpoints[next(t for t in checkpoints if t not in (0, time, steps))]
        return vector

    def _iterate_times(self) -> Iterator[int]:
        """Yield doubling step counts within the accuracy of the kernels."""
        for level in range((_MAX_PROPAGATION_SIZE // 8 // len(self.chain.states)).bit_length()):
            yield 1 << level
        raise WorkLimitError

    def _reduce_chain(self, budget: WorkBudget) -> tuple[int, Extrapolation]:
        """Advance until few states remain reachable, and square the matrix of those."""
        powers = self._sparse_powers
        for time in self._iterate_times():
            vector = self._advance_to(time, budget)
            support = powers.get_support(vector)
            if len(reachable := self.chain.find_reachable(support)) <= _MAX_REDUCED_STATES:
                break
        reduced = self.chain.restrict(reachable)
        entries = powers.get_entries(vector, support, time)
        weights = {reduced.index[i]: x for i, x in zip(support, entries, strict=True)}
        target = {reduced.index[i] for i in reachable if i in self.target}
        dense = FixedPointPowers(reduced, target)
        # The weights' relative error scales the result, and is not added to it.
        factor, error = powers.bound_errors(time)
        total = sum((x.mid() for x in weights.values()), arb(0))
        midpoints = {i: x.mid() / total for i, x in weights.items()}
        return time, lambda steps: Enclosure.of(
            dense.enclose_from_distribution(midpoints, steps).to_ball() * total * factor**2 + error
        )

    def _find_constant_hazard(self, budget: WorkBudget) -> tuple[int, Extrapolation]:
        """Advance until Pr(T = t + 1 | T > t) is the same from every state.

        If these hazards lie in [a, b], then so do all later ones, as Q is nonnegative.
        """
        chain = self.chain
        powers = SparsePowers(chain, self._cutoff_bits, is_backward=True)
        transient = [i for i in range(len(chain.states)) if i not in chain.goal]
        exits = {i: sum(x for j, x in chain.rows[i].items() if j in chain.goal) for i in transient}
        columns = (dict.fromkeys(transient, 1), exits, dict.fromkeys(chain.goal, 1))
        vectors, previous = list(map(powers.make_vector, columns)), 0
        for time in self._iterate_times():
            vectors = [powers.advance(vector, time - previous, budget) for vector in vectors]
            survival, arrival = (powers.get_entries(x, transient, time) for x in vectors[:2])
            previous, hazard = time, arrival[0] / survival[0]
            for arriving, surviving in zip(arrival, survival, strict=True):
                hazard = hazard.union(arriving / surviving)
            if hazard.rel_accuracy_bits() >= 58:
                break
        surviving, _, arrived = (
            sum_products(self.weights.values(), powers.get_entries(x, list(self.weights), time))
            for x in vectors
        )
        return time, lambda steps: Enclosure.of(
            arrived - surviving * (steps * (-hazard).log1p()).expm1()
        )


def enclose_quantile(
    enclose_within: Callable[[int], Enclosure], level: Fraction, guess: int, max_steps: int
) -> Enclosure:
    """Enclose the least N with Pr(T <= N) >= level. Past `max_steps` it is unbounded."""
    enclose = cache(enclose_within)

    def find_threshold(is_reached: Callable[[Enclosure], bool]) -> tuple[int, int | float]:
        """Return step counts low < high, of which only `high` satisfies `is_reached`."""
        low, high = -1, guess
        while not is_reached(enclose(high)):
            if high >= max_steps:
                return high, math.inf
            low, high = high, 2 * high + 1
        while high - low > max(1, high // 10 ** (DIGITS + 1)):
            middle = (low + high) // 2
            low, high = (low, middle) if is_reached(enclose(middle)) else (middle, high)
        return low, high

    too_early, _ = find_threshold(lambda probability: probability.upper >= level)
    _, late_enough = find_threshold(lambda probability: probability.lower >= level)
    return Enclosure(Fraction(too_early + 1), Enclosure.of(late_enough).upper)
