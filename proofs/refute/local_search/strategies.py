"""The local search: short runs of several strategies, each with a fixed share of the work."""

from collections.abc import Callable, Iterator
from itertools import count, cycle, product
from random import Random

from flint import fmpq

from proofs.numeric.numbers import HALF, ONE, ZERO, get_absolute_value
from proofs.refute.local_search.conditions import INDETERMINATE
from proofs.refute.local_search.neighbourhood import TIGHT_MARGIN, Neighbourhood
from proofs.refute.local_search.newton import iter_stationary_candidates
from proofs.refute.local_search.objective import Candidate, Objective
from proofs.refute.local_search.roots import floor_midpoint
from proofs.refute.local_search.sampling import UNBOUNDED

_RADII = (3, 10, 10, 30, 10, 5, 10)
_POWERS_OF_TEN = (2, 3, 4, 6, 12, 41, 100, 400, 1500, 6000)
_STEPS_PER_MOVE = 40
_MAX_SCANNED_VARIABLES = 3
_SCAN_LENGTH = 20


class LocalSearch:
    """An infinite iterator of candidates. Extreme magnitudes are tried only if `is_unbounded`."""

    def __init__(self, objective: Objective, random: Random, is_unbounded: bool = True):
        self.objective, self.random = objective, random
        self._is_unbounded, self._radii = is_unbounded, cycle(_RADII)
        self._stall_limit = 2 * len(objective.names) + 2
        self._best = objective.make_candidate(
            {name: ONE if name in objective.ints else HALF for name in objective.names}
        )
        self._scan: Iterator[Candidate] | None = None
        self._pending_scales = [(k, name) for k in _POWERS_OF_TEN for name in objective.names]
        self.start_candidates = [self._best]  # a stack of start points for the next descents

    def __iter__(self) -> Iterator[Candidate]:
        evaluator, shares = self.objective.evaluator, self._get_work_shares()
        used_work = dict.fromkeys(shares, 10.0)
        while True:
            strategy, initial_work = (
                min(shares, key=lambda x: used_work[x] / shares[x]),
                evaluator.work,
            )
            evaluator.precision_factor = (
                4 if initial_work > 200 and self.random.random() < 0.07 else 1
            )
            yield from strategy()
            used_work[strategy] += evaluator.work - initial_work + 1
            evaluator.add_work(_STEPS_PER_MOVE)

    def _get_work_shares(self) -> dict[Callable[[], Iterator[Candidate]], float]:
        objective = self.objective
        is_high_dimensional = len(objective.names) > 3
        shares = {
            lambda: self._run_descent(next(self._radii)): 1.0,
            self._run_newton: 0.4 if len(objective.ints) < 3 else 0.05,
            self._run_integer_scan: 0.4 * (0 < len(objective.ints) <= _MAX_SCANNED_VARIABLES),
            self._run_scale_probe: (0.1 if is_high_dimensional else 0.4) * self._is_unbounded,
            lambda: self._run_descent(UNBOUNDED): (0.12 if is_high_dimensional else 0.5)
            * self._is_unbounded,
        }
        return {strategy: share for strategy, share in shares.items() if share}

    def _run_descent(self, radius: int) -> Iterator[Candidate]:
        """Minimise the slack of `show` subject to the assumptions."""
        neighbourhood = self._make_neighbourhood(radius)
        candidate = (
            neighbourhood.repair_assumptions(self.start_candidates.pop(), set())
            if self.start_candidates
            else neighbourhood.sample_start()
        )
        min_cost = float("inf")
        for other in self._descend(
            neighbourhood, candidate, self.random.choice((0, 0, 0, 0, 0.15))
        ):
            yield other
            if (cost := _compute_cost(self.objective, other)) < min_cost:
                min_cost, self._best = cost, other

    def _run_newton(self) -> Iterator[Candidate]:
        is_restart = self.random.random() < 0.3
        candidate = self._make_neighbourhood(5).sample_start() if is_restart else self._best
        return iter_stationary_candidates(self.objective, candidate, self.random)

    def _run_scale_probe(self) -> Iterator[Candidate]:
        """Set one variable to the next power of ten, with no limit on the work of long sums."""
        if self._pending_scales:
            objective, (k, name) = self.objective, self._pending_scales.pop(0)
            neighbourhood, large = Neighbourhood(objective, self.random, UNBOUNDED), fmpq(10) ** k
            for x in (large, -large) if name in objective.ints else (large, -large, 1 / large):
                objective.evaluator.limits_long_sums, objective.evaluator.precision_factor = (
                    False,
                    1,
                )
                candidate = neighbourhood.move_variable(self._best, name, x)
                _compute_cost(objective, candidate)
                objective.evaluator.limits_long_sums = True
                yield candidate

    def _run_integer_scan(self) -> Iterator[Candidate]:
        """Enumerate integers: a descent has no gradient towards an isolated counterexample."""
        if self._scan or self._best.is_admissible:
            self._scan = self._scan or _iter_integer_grid(
                Neighbourhood(self.objective, self.random, 10), self._best
            )
            yield from (next(self._scan) for _ in range(_SCAN_LENGTH))

    def _make_neighbourhood(self, radius: int) -> Neighbourhood:
        return Neighbourhood(
            self.objective, self.random, radius, self.random.choice((0.5, 0.9, 0.9))
        )

    def _descend(
        self, neighbourhood: Neighbourhood, candidate: Candidate, uphill_probability: float
    ) -> Iterator[Candidate]:
        """Descend until the cost has not decreased for `_stall_limit` steps."""
        objective, stall_count = neighbourhood.objective, 0
        # Slacks below `cost_floor` compare equal, so that the search can cross a plateau.
        cost_floor = 0 if neighbourhood.sampler.radius == UNBOUNDED else TIGHT_MARGIN
        yield candidate
        min_cost = cost = max(cost_floor, _compute_cost(objective, candidate))
        for _ in range(5 * self._stall_limit if objective.names else 0):
            for other in neighbourhood.iter_neighbours(candidate):
                yield other
                new_cost = max(cost_floor, _compute_cost(objective, other))
                is_uphill_accepted = new_cost <= 1 and self.random.random() < uphill_probability
                if (new_cost <= cost or is_uphill_accepted) and _is_within_radius(
                    other, candidate, neighbourhood.sampler.radius
                ):
                    candidate, cost = other, new_cost
            objective.evaluator.add_work(_STEPS_PER_MOVE)
            stall_count = 0 if cost < min_cost - 0.01 * (min_cost % 2) else stall_count + 1
            min_cost = min(min_cost, cost)
            if stall_count > self._stall_limit:
                break
        self._stall_limit = min(2 * self._stall_limit, 10 * len(objective.names))


def _compute_cost(objective: Objective, candidate: Candidate) -> float:
    """The slack, at most 1, of an admissible candidate; 2 or more for any other."""
    if not candidate.is_admissible:
        return 2 + sum(0.2 - margin for margin in candidate.margins if margin < 0)
    slack = objective.compute_slack(candidate)
    return 2 if slack <= INDETERMINATE else slack


def _is_within_radius(candidate: Candidate, previous: Candidate, radius: int) -> bool:
    """Whether no coordinate has left `2*radius` since `previous`."""
    if radius == UNBOUNDED:
        return all(
            x.height_bits() < 5000 for x in candidate.coordinates.values() if isinstance(x, fmpq)
        )
    return not any(
        get_absolute_value(x) > 2 * radius
        and not get_absolute_value(previous.coordinates[name]) > 2 * radius
        for name, x in candidate.coordinates.items()
    )


def _iter_integer_grid(neighbourhood: Neighbourhood, base: Candidate) -> Iterator[Candidate]:
    """All tuples of integers, in boxes of increasing size."""
    objective, names = neighbourhood.objective, neighbourhood.objective.claim.ints
    axes = [_iter_axis_values(objective, base, name) for name in names]
    seen: list[list[fmpq]] = [[] for _ in names]
    while True:
        for i, axis in enumerate(axes):
            yield base
            if (x := next(axis)) is not None:
                seen[i].append(x)
                for values in product(*seen[:i], [x], *seen[i + 1 :]):
                    objective.evaluator.add_work(_STEPS_PER_MOVE / 2)
                    candidate = objective.make_candidate(
                        {**base.coordinates, **dict(zip(names, values, strict=True))}
                    )
                    yield (
                        neighbourhood.repair_assumptions(candidate, set(names))
                        if objective.claim.reals
                        else candidate
                    )


def _iter_axis_values(objective: Objective, base: Candidate, name: str) -> Iterator[fmpq | None]:
    """Integers by distance from 0, or from a large `base`. None for a value out of range."""
    is_near_zero = any(objective.is_in_range(name, fmpq(x)) for x in (0, 1, 10, 200, -200))
    centre = ZERO if is_near_zero else floor_midpoint(base.coordinates[name])
    for k in count():
        x = centre + ((k + 1) // 2 if k % 2 else -k // 2)
        yield x if objective.is_in_range(name, x) else None
