"""The linear systems of a chain, at the working precision: times, reach and stationary laws.

A value that the precision or the remainders leave undetermined is a ball that is not finite.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Any, Literal, NamedTuple, override

from flint import arb, arb_mat, fmpq, fmpq_mat

from evolve.markov import graph
from evolve.markov.chain import Chain, Number, SizeLimitError
from evolve.markov.elimination import (
    WorkBudget,
    WorkLimitError,
    estimate_cycle_work,
    solve_by_elimination,
)
from evolve.markov.enclosure import DIGITS, Value
from proofs.checker.errors import InputError
lazy from evolve.markov.compiled.solver import CompiledSolver

# "auto" takes balls, or the compiled solver where that repays loading it.
type Arithmetic = Literal["rational", "ball", "compiled", "auto"]

MAX_STATIONARY_STATES = 2_000
MAX_INTERPRETED_WORK = 3 * 10**8
_COMPILATION_THRESHOLD = 2 * 10**6
_NEGLIGIBLE_ERROR = 2.0**-56


class StateValues[S: Hashable](Mapping[S, Value]):
    """A value for each state of a chain, computed on access.

    `error_factor` is a ball around 1 that bounds the relative error of every value, if known.
    """

    def __init__(
        self, chain: Chain[S], get_value: Callable[[int], Value], error_factor: arb | None = None
    ) -> None:
        self.chain, self.get_value, self.error_factor = chain, get_value, error_factor

    @override
    def __getitem__(self, state: S) -> Value:
        return self.get_value(self.chain.index[state])

    @override
    def __iter__(self) -> Iterator[S]:
        return iter(self.chain.states)

    @override
    def __len__(self) -> int:
        return len(self.chain.states)

    @override
    def __repr__(self) -> str:
        return repr(dict(self))


class LinearSolver[S: Hashable]:
    """With "rational" arithmetic, a solve past `max_work` raises `WorkLimitError`.

    An iterative solve, which only the compiled solver has, stops at `digits` digits.
    """

    def __init__(
        self,
        chain: Chain[S],
        arithmetic: Arithmetic = "auto",
        max_work: float = math.inf,
        digits: int = DIGITS + 2,
    ) -> None:
        self.chain, self.arithmetic, self.max_work = chain, arithmetic, max_work
        self._get_compiled = cache(lambda: CompiledSolver(chain, 0.25 / 10**digits))
        self.flags: Any = self._get_compiled().flags if arithmetic == "compiled" else chain.flags

    def solve_hitting_times(self) -> StateValues[S]:
        """The mean number of steps to the goal; `math.inf` where it may be missed."""
        flags = self.flags
        times = self._solve(
            lambda x: 0 if x & (graph.IS_GOAL | graph.REACHES_DEAD_END) else None, 1
        )
        bound_error = self._bound_truncation_errors(times)

        def get_time(i: int) -> Value:
            if flags[i] & graph.REACHES_CLOSED_DEAD_END:
                return math.inf
            if flags[i] & graph.REACHES_REMAINDER:
                return times[i] + arb(0, bound_error(i).upper())  # type: ignore[no-any-return]
            return _to_value(times[i])

        return StateValues(self.chain, get_time, self._get_error_factor(times))

    def solve_reach_probabilities(self) -> StateValues[S]:
        """The probability of ever being in the goal. The graph decides where it is 0 or 1."""

        def get_boundary(flag: int) -> int | None:
            if not flag & graph.REACHES_DEAD_END:
                return 1
            return None if flag & graph.REACHES_GOAL else 0

        values = self._solve(get_boundary, 0)
        is_undetermined = bool(self.chain.remainders) and self._has_dead_end()

        def get_probability(i: int) -> Value:
            if is_undetermined and self.flags[i] & graph.REACHES_REMAINDER:
                return arb("nan")
            known = get_boundary(self.flags[i])
            return (
                _to_value(values[i])
                if known is None or self.arithmetic == "rational"
                else arb(known)
            )

        return StateValues(self.chain, get_probability, self._get_error_factor(values))

    def _get_error_factor(self, values: Sequence[Number]) -> arb | None:
        return None if self.chain.remainders else getattr(values, "error_factor", None)

    def _has_dead_end(self) -> bool:
        return any(flag & graph.REACHES_DEAD_END for flag in self.flags)

    def _bound_truncation_errors(self, times: Sequence[Number]) -> Callable[[int], arb]:
        """Bound the difference between `times` and those of the true rows.

        Let w be the expected sum of the remainders along a path, and c = max(t)/(1 - max(w)).
        Under the true rows t + c*w has a drift of at least 1. So no true time exceeds c, and
        each differs from t by at most c*w.
        """
        chain = self.chain
        if not (chain.remainders and chain.goal) or self._has_dead_end():
            return lambda _: arb("inf")
        max_time = _get_upper_bound(times)
        relative_error = 2 * chain.max_remainder * max_time
        if relative_error < _NEGLIGIBLE_ERROR:
            return lambda i: relative_error * times[i]
        sums = self._solve(lambda flag: 0 if flag & graph.IS_GOAL else None, chain.remainders)
        if not _get_upper_bound(sums) < 0.5:
            return lambda _: arb("inf")
        return lambda i: 2 * max_time * sums[i]

    def _solve(
        self, get_boundary: Callable[[int], int | None], rewards: int | Mapping[int, arb]
    ) -> Sequence[Number]:
        chain, arithmetic = self.chain, self.arithmetic
        table = list(map(get_boundary, range(graph.FLAG_COMBINATIONS)))
        if arithmetic == "compiled":
            return self._get_compiled().solve(table, rewards)
        boundary = [table[flag] for flag in self.flags]
        indices = range(len(boundary))
        sides = [rewards if isinstance(rewards, int) else rewards.get(i, 0) for i in indices]
        if arithmetic == "rational":
            return solve_by_elimination(chain, boundary, sides, True, WorkBudget(self.max_work))
        budget = WorkBudget(
            _COMPILATION_THRESHOLD if arithmetic == "auto" else MAX_INTERPRETED_WORK
        )
        try:
            if None in boundary and estimate_cycle_work(chain) > budget.remaining:
                raise WorkLimitError
            return solve_by_elimination(chain, boundary, sides, False, budget)
        except WorkLimitError:
            if arithmetic == "auto":
                return self._get_compiled().solve(table, rewards)
            raise SizeLimitError(
                f"eliminating the chain's cycles at more than 100 bits is past the limit of "
                f"{MAX_INTERPRETED_WORK:.0e} products."
            ) from None


def solve_stationary[S: Hashable](chain: Chain[S]) -> dict[S, Value]:
    """Return the one distribution that a step leaves unchanged, by dense linear algebra."""
    closed = [
        members
        for members in chain.components
        if {j for i in members for j in chain.rows[i]}.issubset(members)
    ]
    if len(closed) != 1:
        raise InputError(
            f"the chain has {len(closed)} closed classes, so no single stationary distribution. "
            "Build it from a start in one of them."
        )
    members, rows = closed[0], chain.rows
    if len(members) > MAX_STATIONARY_STATES:
        raise SizeLimitError(
            f"the closed class is past the limit of {MAX_STATIONARY_STATES:,} states."
        )
    balance = [
        [sum(rows[i].values()) if i == j else -rows[i].get(j, 0) for i in members] for j in members
    ]
    balance[0] = [1] * len(members)
    sides = [[int(i == members[0])] for i in members]
    if chain.remainders:
        return dict.fromkeys(chain.states, arb("nan"))
    if chain.is_exact:
        weights: Any = fmpq_mat(balance).solve(fmpq_mat(sides))
    else:
        weights = arb_mat(balance).solve(arb_mat(sides), nonstop=True)
    by_index = dict(zip(members, map(_to_value, weights.entries()), strict=True))
    return {state: by_index.get(i, Fraction(0)) for i, state in enumerate(chain.states)}


def _get_upper_bound(balls: Sequence[arb]) -> arb:
    return max(x.upper() if x.is_finite() else arb("inf") for x in balls)


class _ReducedRatio(NamedTuple):
    """Fraction takes `as_integer_ratio` as reduced, which spares it a gcd of quadratic cost."""

    number: fmpq

    def as_integer_ratio(self) -> tuple[int, int]:
        return int(self.number.p), int(self.number.q)


def _to_value(number: fmpq | arb) -> Value:
    return Fraction(_ReducedRatio(number)) if isinstance(number, fmpq) else number
