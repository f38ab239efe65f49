"""Chains in which an adversary who sees the history chooses each row: Markov decision processes."""

import math
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace
from fractions import Fraction

from flint import arb, ctx
lazy import numpy as np

from evolve.markov.chain import Chain, Row, remove_uncertain_transitions, sum_products
from evolve.markov.distribution import enclose_probabilities_at
from evolve.markov.enclosure import (
    INFINITE,
    MIN_PRECISION,
    NONNEGATIVE,
    UNIT_INTERVAL,
    Enclosure,
)
from evolve.markov.solve import LinearSolver
from proofs.numeric.numbers import to_ball

MAX_POLICY_ITERATIONS = 100
# Steps times matrix entries, up to which backward induction runs in balls, and in doubles.
MAX_BALL_INDUCTION_WORK = 10**6
MAX_FLOAT_INDUCTION_WORK = 4 * 10**8
_DRIFT_TOLERANCE = 2.0**-70


@dataclass(frozen=True)
class DecisionProcess:
    """`choose_row(i, values)` is the row from state i that maximises the mean of exact `values`.

    It is a new dict with no self-loop. `intervals` holds the least and
    the greatest rows, if each entry may be chosen between them on its own.
    """

    size: int
    goal: frozenset[int]
    choose_row: Callable[[int, Sequence[arb]], Row]
    intervals: tuple[Sequence[Row], Sequence[Row]] | None = None

    @staticmethod
    def from_intervals(
        least: Sequence[Row], greatest: Sequence[Row], goal: frozenset[int]
    ) -> DecisionProcess:
        optional = [
            {j: x for j, x in high.items() if low.get(j) is not x}
            for low, high in zip(least, greatest, strict=True)
        ]

        def choose_row(i: int, values: Sequence[arb]) -> Row:
            return least[i] | {j: x for j, x in optional[i].items() if values[j] > values[i]}

        return DecisionProcess(len(least), goal, choose_row, (least, greatest))

    def choose_policy(self, values: Sequence[arb]) -> Chain[int]:
        indices = range(self.size)
        rows = [{} if i in self.goal else self.choose_row(i, values) for i in indices]
        return _make_chain(rows, self.goal)


def _make_chain(rows: list[Row], goal: frozenset[int]) -> Chain[int]:
    bounds = (
        (i, remove_uncertain_transitions(row, 2 * ctx.prec // 3)) for i, row in enumerate(rows)
    )
    remainders = {i: bound for i, bound in bounds if bound is not None}
    return Chain(tuple(range(len(rows))), tuple(rows), goal, remainders)


@dataclass(frozen=True)
class OptimalPolicy:
    """The extreme mean time to the goal from each state, and rows that attain it."""

    chain: Chain[int]
    times: list[Enclosure]


def solve_optimal_times(process: DecisionProcess, maximize: bool) -> OptimalPolicy:
    """Policy iteration. The policy's own times bound the optimum on one side, drift on the other.

    States are expected in ascending order of progress, which gives the first policy.
    """
    sign = 1 if maximize else -1
    if maximize:
        policy = process.choose_policy([arb(-i) for i in range(process.size)])
    else:
        policy = _find_proper_policy(process)
    previous: list[Enclosure] = []
    for _ in range(MAX_POLICY_ITERATIONS):
        solved = policy
        solver = LinearSolver(policy, "auto" if ctx.prec <= MIN_PRECISION else "ball")
        balls = list(solver.solve_hitting_times().values())
        times = list(map(Enclosure.of, balls))
        finite = {i: x.mid() for i, x in enumerate(balls) if isinstance(x, arb)}
        if not all(x.is_finite() for x in finite.values()):
            return OptimalPolicy(solved, [NONNEGATIVE] * process.size)
        # A stand-in for infinity, which outweighs any finite time at any positive probability.
        huge = (max(finite.values(), default=arb(0)) + 1).mid() * arb(2) ** 2**40
        guess = [finite.get(i, huge) for i in range(process.size)]
        values = [sign * x for x in guess]
        rows, drift = list(policy.rows), arb(1)
        for i in finite.keys() - process.goal:
            rows[i] = process.choose_row(i, values)
            drift = drift.union(
                sum_products(rows[i].values(), [guess[i] - guess[j] for j in rows[i]])
            )
        policy = _make_chain(rows, process.goal)
        has_converged = previous and not any(
            new.lower > old.upper if maximize else new.upper < old.lower
            for new, old in zip(times, previous, strict=True)
        )
        if has_converged or abs(drift - 1) < _DRIFT_TOLERANCE:
            break
        previous = times
    # If `guess` falls by at least (most) d per step under every row, T is at most (least) guess/d.
    for i, time in finite.items():
        if maximize:
            bound = Enclosure.of(time / drift.lower()).upper if drift > 0 else math.inf
            times[i] = Enclosure(times[i].lower, Fraction(0) if i in process.goal else bound)
        else:
            times[i] = Enclosure(Enclosure.of(time / drift.upper()).lower, times[i].upper)
    return OptimalPolicy(solved, [x if x == INFINITE else x.intersect(NONNEGATIVE) for x in times])


def _find_proper_policy(process: DecisionProcess) -> Chain[int]:
    """Find rows that reach the goal with probability 1 from every state where some policy does."""
    candidates, huge = set(range(process.size)), arb(2) ** 2**40
    while True:
        values = [arb(i in process.goal) if i in candidates else -huge for i in range(process.size)]
        rows: dict[int, Row] = {i: {} for i in process.goal}
        count = -1
        while count < len(rows):
            count = len(rows)
            for i in sorted(candidates - rows.keys(), reverse=True):
                row = process.choose_row(i, values)
                if candidates.issuperset(row) and not rows.keys().isdisjoint(row):
                    rows[i], values[i] = row, arb(1)
        if len(rows) == len(candidates):
            indices = range(process.size)
            all_rows = [rows[i] if i in rows else process.choose_row(i, values) for i in indices]
            return _make_chain(all_rows, process.goal)
        candidates = set(rows)


def solve_min_reach_probabilities(process: DecisionProcess) -> list[Enclosure]:
    """Enclose the least probability, over all adversaries, of ever reaching the goal.

    Outside the states where the adversary can avoid the goal forever, every policy is absorbed. A
    residual of at most r per step then moves the result by at most r times the worst mean time.
    """
    indices = range(process.size)
    trapped, count = set(indices) - process.goal, -1
    while count != len(trapped):
        count, values = len(trapped), [arb(i in trapped) for i in indices]
        trapped = {i for i in trapped if trapped.issuperset(process.choose_row(i, values))}
    stopped = replace(process, goal=process.goal | trapped, intervals=None)
    max_time = max(time.upper for time in solve_optimal_times(stopped, maximize=True).times)
    values = [arb(-i) for i in indices]
    for _ in range(MAX_POLICY_ITERATIONS):
        policy = replace(stopped.choose_policy(values), goal=process.goal)
        balls = list(map(to_ball, LinearSolver(policy).solve_reach_probabilities().values()))
        if max_time == math.inf or not all(x.is_finite() for x in balls):
            return [UNIT_INTERVAL] * process.size
        values, residual = [-x.mid() for x in balls], arb(0)
        for i in set(indices) - stopped.goal:
            row = process.choose_row(i, values)
            residual = residual.union(
                sum_products(row.values(), [values[j] - values[i] for j in row])
            )
        if (error := abs(residual * to_ball(max_time)).upper()) < _DRIFT_TOLERANCE:
            break
    return [
        Enclosure.of(-x if i in stopped.goal else arb(-x, error)).intersect(UNIT_INTERVAL)
        for i, x in enumerate(values)
    ]


def enclose_min_probabilities(
    process: DecisionProcess, policy: Chain[int], steps: int, target: Set[int]
) -> list[Enclosure]:
    """Enclose the least probability, over all adversaries, of being in `target` after `steps`.

    The enclosures are narrow if `steps` is small, or if the adversary seldom has a choice.
    Otherwise the upper bound is the probability under `policy`.
    """
    if steps * process.size**2 * (1 if process.intervals else 20) <= MAX_BALL_INDUCTION_WORK:
        return _induct_in_balls(process, steps, target)
    attained = enclose_probabilities_at(policy, steps, target)
    bounds = [Enclosure(Fraction(0), x.upper) for x in attained]
    if process.intervals:
        forced = enclose_probabilities_at(
            _absorb_choices(process, *process.intervals), steps, target
        )
        bounds = [Enclosure(x.lower, y.upper) for x, y in zip(forced, attained, strict=False)]
        is_narrow = all(x.is_narrow() for x in bounds)
        if not is_narrow and steps * (process.size**2 + 2_000) <= MAX_FLOAT_INDUCTION_WORK:
            direct = _induct_in_doubles(*process.intervals, steps, target)
            bounds = list(map(Enclosure.intersect, bounds, direct, strict=True))
    return bounds


def _absorb_choices(
    process: DecisionProcess, least: Sequence[Row], greatest: Sequence[Row]
) -> Chain[int]:
    """Return the chain that enters an extra state at the first step with a choice."""
    rows = [
        low | {process.size: sum(x - low.get(j, 0) for j, x in high.items() if x is not low.get(j))}
        if high
        else low
        for low, high in zip(least, greatest, strict=True)
    ]
    return Chain(tuple(range(process.size + 1)), (*rows, {}), process.goal)


def _induct_in_balls(process: DecisionProcess, steps: int, target: Set[int]) -> list[Enclosure]:
    """Maximise minus the probability. A step does not magnify errors, so they only add up."""
    values, error = [arb(-(i in target)) for i in range(process.size)], arb(0)
    for _ in range(steps):
        balls = [
            values[i] + sum_products(row.values(), [values[j] - values[i] for j in row])
            for i in range(process.size)
            for row in [{} if i in process.goal else process.choose_row(i, values)]
        ]
        values, error = [x.mid() for x in balls], error + max(x.rad() for x in balls)
    return [Enclosure.of(arb(-x, error.upper())).intersect(UNIT_INTERVAL) for x in values]


def _induct_in_doubles(
    least: Sequence[Row], greatest: Sequence[Row], steps: int, target: Set[int]
) -> list[Enclosure]:
    size = len(least)
    low, high = np.zeros((2, size, size))
    for matrix, rows in ((low, least), (high, greatest)):
        for i, row in enumerate(rows):
            matrix[i, list(row)] = [float(x) for x in row.values()]
    radius = max(
        sum((arb(x).rad() for x in row.values()), arb(0)).upper() for row in (*least, *greatest)
    )
    values = np.array([float(i in target) for i in range(size)])
    for _ in range(steps):
        gains = values - values[:, None]
        values = values + np.minimum(low * gains, high * gains).sum(axis=1)
    error = steps * (Fraction(size + 8, 2**52) + 4 * Enclosure.of(radius).upper)
    return [Enclosure(Fraction(x) - error, Fraction(x) + error) for x in values.tolist()]
