"""Advances many runs on a transition table, at a cost that does not follow their generations.

A run *steps* from move to move, with a geometric wait in between. Where it would make too many
moves, it *leaps* by powers of the transition matrix. Generations are doubles: they may pass 2^63.
"""

import numpy as np
lazy from scipy import sparse
lazy from scipy.sparse.linalg import spsolve

from evolve.algorithms.simulation.sampler import RowSampler
from evolve.algorithms.simulation.state_space import Flags, Floats, Indices
from evolve.algorithms.simulation.trace import MAX_RECORDED_STEPS, Trace
from evolve.algorithms.simulation.transitions import TransitionTable, sort_rows
from evolve.markov import SizeLimitError

MAX_LEAP_STATES = 2_000
MAX_POWER_ENTRIES = 10**8
MAX_MOVES = 2 * 10**10
# One step of a whole block has a fixed cost of about this many moves.
_MOVES_PER_STEP = 1_000
# The longest run of a block has about this many times the mean number of moves.
_LONGEST_RUN_FACTOR = 8


class JumpChain:
    """Takes runs to the first state that `is_target`, or to the end of the budget.

    `run_count` and `start_probabilities` only guide the choice between steps and leaps.
    """

    def __init__(
        self,
        table: TransitionTable,
        is_target: Flags,
        budget: int,
        run_count: int,
        start_probabilities: Floats,
    ) -> None:
        self._is_target, self._budget = is_target, float(budget)
        table = TransitionTable(table.targets, table.probabilities * ~is_target[:, None])
        self._sampler = RowSampler(table)
        with np.errstate(divide="ignore", over="ignore"):
            self._mean_waits = 1 / np.abs(np.log1p(-np.minimum(table.probabilities.sum(axis=1), 1)))
        # No move goes back to a state before `_first_cyclic`, so leaps need only those from there.
        is_back = (table.targets < np.arange(len(is_target))[:, None]) & (table.probabilities > 0)
        self._first_cyclic = int(table.targets.min(where=is_back, initial=len(is_target)))
        cyclic_count = len(is_target) - self._first_cyclic
        self._powers: list[Floats] = []
        moves, generations = len(is_target) / 2, 1.0
        if cyclic_count or moves * run_count > MAX_MOVES / 10:
            moves, generations = start_probabilities @ _estimate_run_length(table, budget)
        self._has_few_moves = moves <= MAX_RECORDED_STEPS / 2
        step_cost = moves * (run_count + _MOVES_PER_STEP * _LONGEST_RUN_FACTOR)
        level_cost = run_count + 10 * _MOVES_PER_STEP + cyclic_count**2 * (1 + cyclic_count / 1000)
        leap_cost = (int(generations).bit_length() + 4) * level_cost
        if self._has_few_moves and run_count <= _MOVES_PER_STEP:
            return
        if 0 < cyclic_count <= MAX_LEAP_STATES and leap_cost < step_cost:
            self._powers = _compute_powers(table, self._first_cyclic, is_target, budget)
        elif step_cost > MAX_MOVES:
            raise SizeLimitError(
                f"these runs need the work of about {step_cost:.0e} moves, past the limit of "
                f"{MAX_MOVES:.0e}. Take fewer --runs, a smaller --budget or a smaller model."
            )

    def advance_runs(
        self,
        times: Floats,
        states: Indices,
        rng: np.random.Generator,
        trace: Trace,
        is_detailed: bool = False,
    ) -> None:
        """In place: each time becomes that of the hit, or infinity, with the state at the end.

        `is_detailed` prefers a method that leaves a full trace. Tracing itself changes no result.
        """
        is_stop = self._is_target.copy()
        if self._powers and not (is_detailed and self._has_few_moves):
            is_stop[self._first_cyclic :] = True
        self._step_runs(times, states, is_stop, rng, trace)
        runs = np.flatnonzero(~self._is_target[states] & np.isfinite(times))
        if len(runs):
            times[runs], states[runs] = self._leap_runs(
                runs, times[runs], states[runs], rng, trace, is_detailed
            )

    def _step_runs(
        self, times: Floats, states: Indices, is_stop: Flags, rng: np.random.Generator, trace: Trace
    ) -> None:
        runs = np.flatnonzero(~is_stop[states] & np.isfinite(times))
        now, current = times[runs], states[runs]
        while len(runs):
            waits = rng.standard_exponential(len(runs))
            with np.errstate(over="ignore", invalid="ignore"):
                waits *= self._mean_waits.take(current)
            now += np.floor(waits, out=waits)
            now += 1
            following = self._sampler.draw_targets(current, rng)
            is_active = now <= self._budget
            if not is_active.all():
                times[runs[~is_active]], states[runs[~is_active]] = np.inf, current[~is_active]
                runs, now, following = runs[is_active], now[is_active], following[is_active]
            trace.record_step(runs, now, following)
            current, is_done = following, is_stop.take(following)
            if len(done := is_done.nonzero()[0]):
                times[runs[done]], states[runs[done]] = now[done], current[done]
                is_active = ~is_done
                runs, now, current = runs[is_active], now[is_active], current[is_active]

    def _leap_runs(
        self,
        runs: Indices,
        now: Floats,
        states: Indices,
        rng: np.random.Generator,
        trace: Trace,
        is_detailed: bool,
    ) -> tuple[Floats, Indices]:
        """Leap until a leap would end in a target, then bisect that leap for the first hit."""
        offset, top = self._first_cyclic, len(self._powers) - 1
        is_target, current = self._is_target[offset:], states - offset
        remaining, hit_levels = self._budget - now, np.full(len(runs), -1)
        trace.is_complete = False

        def leap(level: int) -> bool:
            active = np.flatnonzero(remaining >= 2.0**level)
            following = _draw_rows(self._powers[level], current[active], 1.0, rng)
            is_hit = is_target[following]
            hit, moved = active[is_hit], active[~is_hit]
            hit_levels[hit], remaining[hit] = level, 0
            current[moved] = following[~is_hit]
            now[moved] += 2.0**level
            remaining[moved] -= 2.0**level
            trace.record_step(runs[moved], now[moved], current[moved] + offset)
            return len(moved) > 0

        for level in range(top if is_detailed else 0):
            leap(level)
        while leap(top):
            pass
        for level in reversed(range(top)):
            leap(level)
        # Given a hit within two leaps of this level, draw the state after the first of them.
        for level in reversed(range(hit_levels.max())):
            active, power = np.flatnonzero(hit_levels > level), self._powers[level]
            middle = _draw_rows(power, current[active], power @ is_target, rng)
            is_later = np.flatnonzero(~is_target.take(middle))
            moved = active.take(is_later)
            current[moved] = middle.take(is_later)
            now[moved] += 2.0**level
            if trace.run_count > 0:
                trace.record_step(runs[moved], now[moved], current[moved] + offset)
        has_hit = hit_levels >= 0
        current[has_hit] = _draw_rows(
            self._powers[0], current[has_hit], is_target.astype(np.float64), rng
        )
        return np.where(has_hit, now + 1, np.inf), current + offset


def _draw_rows(
    matrix: Floats, rows: Indices, column_weights: Floats | float, rng: np.random.Generator
) -> Indices:
    """For each of `rows`, a column with probability proportional to its weighted entry."""
    if not len(rows):
        return rows
    is_used = np.bincount(rows, minlength=len(matrix)) > 0
    sampler = RowSampler(sort_rows(np.arange(len(matrix)), matrix[is_used] * column_weights))
    return sampler.draw_targets((np.cumsum(is_used) - 1).take(rows), rng)


def _to_matrix(targets: Indices, probabilities: Floats) -> Floats:
    size = len(targets)
    entries = np.arange(size)[:, None] * size + np.maximum(targets, 0)
    return np.asarray(np.bincount(entries.ravel(), probabilities.ravel(), size**2), float).reshape(
        size, size
    )


def _estimate_run_length(table: TransitionTable, budget: int) -> Floats:
    """Per state, the mean moves and generations of a run whose budget ends at a random time."""
    outflow = table.probabilities.sum(axis=1)
    # The last factor keeps the system regular. It caps the answer near 10^12 moves.
    scale = (outflow + 1 / (budget + 1)) * (1 + 1e-12)
    jumps, size = table.probabilities / scale[:, None], len(scale)
    costs = np.column_stack([outflow / scale, (outflow > 0) / scale])
    if size <= MAX_LEAP_STATES:
        return np.abs(np.linalg.solve(np.eye(size) - _to_matrix(table.targets, jumps), costs))
    rows, columns = np.nonzero(jumps > 1e-14)
    matrix = sparse.csc_array(
        (jumps[rows, columns], (rows, table.targets[rows, columns])), shape=(size, size)
    )
    return np.asarray(np.abs(spsolve(sparse.eye_array(size, format="csc") - matrix, costs)))


def _compute_powers(
    table: TransitionTable, first: int, is_target: Flags, budget: int
) -> list[Floats]:
    """The matrix of the states from `first` on, to the powers 1, 2, 4, ...

    Nothing is subtracted after the first power. The last one spans the budget, or hits a target
    from every state with probability 1/2.
    """
    moves = _to_matrix(table.targets[first:] - first, table.probabilities[first:])
    powers = [moves + np.diag(np.maximum(1 - moves.sum(axis=1), 0))]
    while 2 ** len(powers) <= budget and (powers[-1] @ is_target[first:]).min() < 1 / 2:
        if len(powers) * moves.size >= MAX_POWER_ENTRIES:
            raise SizeLimitError(
                f"these runs need matrix powers past the limit of {MAX_POWER_ENTRIES:,} entries. "
                f"Take a --budget below 2^{len(powers)}, or a smaller model."
            )
        square = powers[-1] @ powers[-1]
        square[square < 1e-150] = 0  # no run meets these, and subnormal numbers are slow
        powers.append(square / square.sum(axis=1, keepdims=True))
    return powers
