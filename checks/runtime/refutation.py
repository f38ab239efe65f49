"""Searches for parameters at which the exact chain contradicts a claim about a model.

Small parameters are tried first. Then each integer is multiplied for as long as the bound gets
tighter, which finds the theorems that fail only for large n.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import count

from checks.runtime.violations import confirm_violation, count_states, iter_comparisons
from proofs.checker.claims import Claim
from proofs.checker.errors import InputError
from proofs.checker.models import ZERO, Model
from proofs.checker.quantities import EXPECTED_TIME, list_bounds
from proofs.checker.syntax import Expr
from proofs.numeric.evaluate import PrecisionError, UndefinedTermError
from proofs.refute import Witness
from proofs.search.budget import Budget, BudgetExhaustedError, DeadlineError
from proofs.theorems.parameters import ParameterPoint, ParameterSampler

_SMALL_SCALES = ((8, 0, 3), (8, 2, 8))  # the number of points, and the range of their integers
_GROWTH = 4
_MIN_GAIN = 1e-3  # of the excess, for a ray to go on
_MAX_RAY_LENGTH = 10
_MAX_POINT_WORK = 150_000
_POINT_WORK = 300
_BAND = 40  # about the number of transitions from a state that matter


class ChainRefuter:
    def __init__(self, claim: Claim, model: Model, budget: Budget):
        self.claim, self.model, self.budget = claim, model, budget
        self.sampler = ParameterSampler(claim)
        self.is_mean = all(x.quantity == EXPECTED_TIME for x in list_bounds(claim.show))
        self.witness: Witness | None = None
        self.tried = 0
        self._excesses: dict[tuple[tuple[str, Expr], ...], float | None] = {}

    def search(self, is_quick: bool = False) -> Witness | None:
        """Until the budget ends or, if `is_quick`, the small points do."""
        try:
            for point in self._iter_points(is_quick):
                self._evaluate(point)
                if self.witness:
                    self._shrink(point)
                    break
        except BudgetExhaustedError, DeadlineError:
            pass
        return self.witness

    def _iter_points(self, is_quick: bool) -> Iterator[ParameterPoint]:
        small = [x for scale in _SMALL_SCALES for x in self.sampler.iter_points(*scale)]
        yield from small
        for number in () if is_quick else count():
            tried = self.tried
            drawn = [
                *self.sampler.iter_points(6, 2, 14),
                *self.sampler.iter_points(2, 2, 20 << number),
            ]
            yield from drawn
            bases = sorted(drawn + small * (not number), key=self._get_excess, reverse=True)
            for base in bases[:5]:
                free = [name for name in self.sampler.ints if name in base.coordinates]
                for names in dict.fromkeys([*((name,) for name in free), tuple(free)]):
                    yield from self._iter_ray(base, names)
            if self.tried == tried and number > 2:
                return

    def _iter_ray(self, point: ParameterPoint, names: tuple[str, ...]) -> Iterator[ParameterPoint]:
        """Small integers are exceptional, so the first steps may lose."""
        for _ in range(_MAX_RAY_LENGTH):
            current = self._get_coordinates(point)
            for factor in (_GROWTH, 2):
                grown = self.sampler.locate_point(
                    current | {x: factor * max(Fraction(1), current[x]) for x in names}
                )
                if grown and self._estimate_work(grown) <= _MAX_POINT_WORK:
                    break
            else:
                return
            if grown.values == point.values:
                return
            yield grown
            is_small = all(current[x] < 16 for x in names)
            if not is_small and not self._get_excess(grown) > self._get_excess(point) + _MIN_GAIN:
                return
            point = grown

    def _get_coordinates(self, point: ParameterPoint) -> dict[str, Fraction]:
        """With the value that each integer took."""
        values = {x: v for x, v in point.values.items() if isinstance(v, Fraction)}
        return {x: values[x] if x in self.sampler.ints else c for x, c in point.coordinates.items()}

    def _shrink(self, point: ParameterPoint) -> None:
        """Bisect each integer towards 0, the last first."""
        for name in reversed([x for x in self.sampler.ints if x in point.coordinates]):
            coordinates = self._get_coordinates(point)
            low, high = -1, int(coordinates[name])
            while high - low > max(1, high // 1000):
                middle, previous = (low + high) // 2, self.witness
                if smaller := self.sampler.locate_point(coordinates | {name: Fraction(middle)}):
                    self._evaluate(smaller)
                if smaller and (self.witness is not previous or smaller.values == point.values):
                    point, high = smaller, middle
                else:
                    low = middle

    def _get_excess(self, point: ParameterPoint) -> float:
        excess = self._excesses.get(tuple(point.values.items()))
        return -math.inf if excess is None else excess

    def _estimate_work(self, point: ParameterPoint) -> float:
        states = count_states(self.model, point.values, 5000)
        is_dense = self.model.error != ZERO or self.model.samples is not None
        transitions = states * (states if is_dense else min(states, _BAND))
        if self.model.samples is not None:
            transitions *= 50
        return _POINT_WORK + transitions * (1 + 2 * is_dense) * (
            1 if self.is_mean else 2 + states / 4
        )

    def _evaluate(self, point: ParameterPoint) -> None:
        key = tuple(point.values.items())
        if key in self._excesses:
            return
        self._excesses[key] = None
        if (work := self._estimate_work(point)) > _MAX_POINT_WORK:
            return
        self.budget.spend(int(work))
        self.tried += 1
        try:
            for comparison in iter_comparisons(self.claim, self.model, point.values):
                self._excesses[key] = max(self._get_excess(point), comparison.excess)
                if comparison.excess > -1e-9 and (
                    witness := confirm_violation(self.claim, comparison)
                ):
                    self.witness = witness
                    return
        except InputError, PrecisionError, UndefinedTermError:  # past a limit, or undecidable
            return

    @property
    def tightest(self) -> dict[str, Expr]:
        """The parameters at which the bound held by the least margin."""
        finite = {key: x for key, x in self._excesses.items() if x is not None and x > -1e3}
        ranked = sorted(finite, key=lambda key: finite[key])
        return dict(ranked[-1]) if ranked else {}
