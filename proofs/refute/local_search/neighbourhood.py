"""The neighbourhood of a candidate, and the repair of violated assumptions."""

from collections.abc import Container, Iterator
from random import Random

from flint import fmpq

from proofs.numeric.numbers import Number
from proofs.refute.local_search.boundaries import Boundary
from proofs.refute.local_search.conditions import Condition
from proofs.refute.local_search.objective import PENDING, Candidate, Objective
from proofs.refute.local_search.roots import RootQuery, find_root, floor_midpoint, snap_to_rational
from proofs.refute.local_search.sampling import UNBOUNDED, ValueSampler, find_nearby_rational

TIGHT_MARGIN = 1e-12
_SHIFT_ATTEMPTS = 12
_SHIFT_SHARE = 0.4


class Neighbourhood:
    """A tight assumption stays tight under a move with `keep_tight_probability`."""

    def __init__(
        self, objective: Objective, random: Random, radius: int, keep_tight_probability: float = 1
    ):
        self.objective, self.random, self.keep_tight_probability = (
            objective,
            random,
            keep_tight_probability,
        )
        self.sampler = ValueSampler(random, objective.constants, radius)

    def sample_start(self) -> Candidate:
        objective = self.objective
        coordinates = {
            name: self.sampler.sample_value(name in objective.ints) for name in objective.names
        }
        return self.repair_assumptions(objective.make_candidate(coordinates), set())

    def iter_neighbours(self, candidate: Candidate) -> Iterator[Candidate]:
        """Neighbours with one variable changed, and others changed as the assumptions need."""
        objective, random = self.objective, self.random
        if len(objective.ints) > 2 and random.random() < _SHIFT_SHARE:
            yield from self._shift_integers(candidate)
            return
        kind = random.random()
        if kind < 0.3:
            yield from self._move_to_boundary(candidate)
            return
        name = random.choice(objective.names)
        is_integer, x = name in objective.ints, candidate.coordinates[name]
        if kind < 0.5:
            x = self.sampler.sample_value(is_integer)
        elif kind < 0.55 and len(objective.names) > 1:
            other = candidate.coordinates[random.choice(objective.names)]
            x = floor_midpoint(other) if is_integer else other
        else:
            x = self.sampler.perturb_value(x, is_integer)
        if not _is_equal(x, candidate.coordinates[name]):
            yield self.move_variable(candidate, name, x)

    def move_variable(self, candidate: Candidate, name: str, x: Number) -> Candidate:
        """Set `name` to x, and adjust the others to keep assumptions tight or satisfied."""
        return self._restore_assumptions(
            candidate, self.objective.set_variable(candidate, name, x), {name}
        )

    def _shift_integers(self, candidate: Candidate) -> Iterator[Candidate]:
        """Shift several integers by 1 at once, such that the linear assumptions still hold."""
        objective, random = self.objective, self.random
        for _ in range(_SHIFT_ATTEMPTS):
            names = random.sample(
                objective.claim.ints, random.randint(2, min(4, len(objective.ints)))
            )
            coordinates = {
                **candidate.coordinates,
                **{name: candidate.coordinates[name] + random.choice((1, -1)) for name in names},
            }
            touched = {
                i
                for name in names
                for i in objective.assumptions_by_variable[name]
                if i < objective.arithmetic_count
            }
            linear = (objective.assumptions[i] for i in sorted(touched))
            if all(
                x.compute_margin(objective.evaluator, coordinates) > 0
                for x in linear
                if objective.ints >= set(x.names)
            ):
                yield self._restore_assumptions(
                    candidate, objective.make_candidate(coordinates), set(objective.ints)
                )
                return

    def _restore_assumptions(
        self, candidate: Candidate, moved: Candidate, fixed: set[str]
    ) -> Candidate:
        objective = self.objective
        tight = [
            i
            for i, margin in enumerate(candidate.margins)
            if 0 < margin < TIGHT_MARGIN and len(objective.assumptions[i].names) > 1
        ]
        kept = [i for i in tight if self.random.random() < self.keep_tight_probability]
        while slackened := [i for i in kept if not 0 < moved.margins[i] < TIGHT_MARGIN]:
            kept.remove(i := slackened[0])
            if moved.margins[i] == PENDING:
                moved = self.repair_assumptions(
                    moved, fixed, range(objective.arithmetic_count, len(candidate.margins))
                )
            if not 0 < moved.margins[i] < TIGHT_MARGIN and (
                other := self._choose_variable(objective.assumptions[i], fixed)
            ):
                moved = self._satisfy_assumption(moved, i, other, is_close=True)
                fixed.add(other)
        violated_before = [
            i for i, x in enumerate(candidate.margins) if x < 0 and i >= objective.arithmetic_count
        ]
        violated_before = violated_before if self.random.random() < 0.8 else []
        return self.repair_assumptions(
            moved,
            fixed,
            violated_before,
            retries=int(len(fixed) == 1 or not candidate.is_admissible),
        )

    def repair_assumptions(
        self, candidate: Candidate, fixed: set[str], ignored: Container[int] = (), retries: int = 3
    ) -> Candidate:
        """Satisfy violated assumptions, with at most `retries` changes of `fixed` variables."""
        for _ in range(len(candidate.coordinates) + 3):
            violated = [i for i, x in enumerate(candidate.margins) if x < 0 and i not in ignored]
            if not violated:
                break
            i = self.random.choice(
                [i for i in violated if i < self.objective.arithmetic_count] or violated
            )
            assumption = self.objective.assumptions[i]
            if not (
                name := self._choose_variable(assumption, fixed)
                or self._choose_variable(assumption, set())
            ):
                break
            if name in fixed and (retries := retries - 1) < 0:
                break
            candidate = self._satisfy_assumption(
                candidate, i, name, is_close=self.random.random() < self._close_probability
            )
            fixed.add(name)
        return candidate

    @property
    def _close_probability(self) -> float:
        return 0.15 if self.sampler.radius < 5 else 0.5

    def _choose_variable(self, assumption: Condition, fixed: set[str]) -> str | None:
        """A variable not in `fixed`. Reals are weighted higher, as they can attain equality."""
        free = [x for x in assumption.names if x not in fixed]
        free += [x for x in free if x not in self.objective.ints] * 2
        return self.random.choice(free) if free else None

    def _satisfy_assumption(
        self, candidate: Candidate, i: int, name: str, is_close: bool
    ) -> Candidate:
        objective, assumption = self.objective, self.objective.assumptions[i]
        part = self.random.choice([x for x in assumption.comparisons if name in x.names])
        if (x := self._find_root(part.boundary, name, candidate)) is not None:
            for y in self._iter_values_near(
                x, name, is_close, is_exact=part.accepted_signs == (0,)
            ):
                is_in_range = len(assumption.names) == 1 or objective.is_in_range(name, y)
                if (
                    is_in_range
                    and assumption.compute_margin(
                        objective.evaluator, {**candidate.coordinates, name: y}
                    )
                    > 0
                ):
                    return objective.set_variable(candidate, name, y)
        if len(assumption.names) > 1 and self.random.random() < 0.7:
            return candidate
        return objective.set_variable(
            candidate, name, self.sampler.sample_value(name in objective.ints)
        )

    def _move_to_boundary(self, candidate: Candidate) -> Iterator[Candidate]:
        random = self.random
        if (boundary := self._choose_boundary()) is None or not boundary.names:
            return
        name = random.choice(boundary.names)
        if (x := self._find_root(boundary, name, candidate)) is not None:
            for y in self._iter_values_near(x, name, random.random() < 0.7, random.random() < 0.3):
                if not _is_equal(y, candidate.coordinates[name]) and self.objective.is_in_range(
                    name, y
                ):
                    yield self.move_variable(candidate, name, y)

    def _find_root(self, boundary: Boundary, name: str, candidate: Candidate) -> Number | None:
        query = RootQuery(
            name, name in self.objective.ints, is_unbounded=self.sampler.radius == UNBOUNDED
        )
        return find_root(
            boundary, query, candidate.coordinates, self.objective.evaluator, self.random
        )

    def _choose_boundary(self) -> Boundary | None:
        objective, random = self.objective, self.random
        kind = random.random()
        if kind < 0.5 and objective.assumptions:
            parts = random.choice(objective.assumptions).comparisons
        elif kind < 0.85 and objective.inner_boundaries:
            return random.choice(objective.inner_boundaries)
        else:
            parts = objective.show.comparisons
        return random.choice(parts).boundary if parts else None

    def _iter_values_near(
        self, x: Number, name: str, is_close: bool, is_exact: bool
    ) -> Iterator[Number]:
        """The root x if it is simple or `is_exact`, and then a value on either side."""
        random, evaluator = self.random, self.objective.evaluator
        if name in self.objective.ints:
            below = floor_midpoint(x)
            yield from (below, below + 1, below - 1)
            return
        if is_exact:
            yield (x := snap_to_rational(x))
        elif isinstance(x, fmpq) and (is_close or x.height_bits() < 8):
            yield x
        max_distance_bits = evaluator.precision_factor * (64 + 3 * evaluator.constant_bits // 2)
        distance_bits = (
            max_distance_bits if is_close else random.randint(0, random.choice((2, 2, 8)))
        )
        evaluator.add_work(30)
        for direction in random.sample((1, -1), 2):
            yield find_nearby_rational(x, direction, distance_bits)


def _is_equal(x: Number, y: Number) -> bool:
    """For balls, `==` is not the negation of `!=`."""
    return bool(x == y)
