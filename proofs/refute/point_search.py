"""The search for numbers at which a claim fails."""

from collections.abc import Iterable
from math import inf
from random import Random

from flint import fmpq

from proofs.checker.claims import Claim
from proofs.checker.syntax import Expr
from proofs.numeric.evaluate import (
    Point,
    PointClass,
    PrecisionError,
    classify_point,
    classify_with_evaluator,
    refine_precision,
)
from proofs.numeric.evaluator import Evaluator
from proofs.numeric.precision import working_precision
from proofs.refute.closed_form import iter_closed_form_points
from proofs.refute.local_search.conditions import ZERO_MARGIN
from proofs.refute.local_search.objective import Candidate, Objective
from proofs.refute.local_search.roots import get_midpoint, is_representable
from proofs.refute.local_search.strategies import LocalSearch
from proofs.refute.rationals import rational_to_expr
from proofs.refute.shrink import get_total_complexity, shrink_candidate, shrink_with_restarts

_ZERO_TEST_STEPS = 600
_RESTART_COMPLEXITY = 5.0  # the complexity of a number such as 31 or 7/16
_FALSE_POSITIVE_SHARE = 0.2
_MAX_CONFIRMING_STEPS = 600_000
_MIN_RESTART_WORK = 150


class PointSearch:
    """Confirms and shrinks what the local search finds. The claim has no sequence."""

    def __init__(self, claim: Claim, seed: int = 0):
        self.claim = claim
        self._objective = Objective(claim)
        with working_precision(128):
            self._local_search = LocalSearch(self._objective, Random(seed))
        self._candidates = iter(self._local_search)
        self._work_limit = 0.0
        self._false_positive_work = 0.0
        self._confirmed_points: dict[str, dict[str, Expr] | None] = {}
        self._tightest: Candidate | None = None

    @property
    def tried(self) -> int:
        return self._objective.tried

    @property
    def min_slack(self) -> float:
        return inf if self._tightest is None else self._tightest.slack or 0.0

    @property
    def tightest(self) -> dict[str, Expr] | None:
        if (candidate := self._tightest) is None:
            return None
        objective = self._objective
        bound = 2 * objective.compute_slack(candidate)
        with working_precision(128):
            tried = objective.tried
            candidate = shrink_candidate(
                objective,
                candidate,
                lambda x: _is_rational(x) and 0 < objective.compute_slack(x) <= bound,
                200,
            )
            objective.tried = tried
        return {
            name: rational_to_expr(x)
            for name, x in candidate.coordinates.items()
            if isinstance(x, fmpq)
        }

    def find_failing_point(
        self, work: float, hints: Iterable[Point], shrinking_work: float
    ) -> dict[str, Expr] | None:
        objective = self._objective
        with working_precision(128):
            for hint in hints:
                candidate = self._evaluate_hint(hint)
                if classify_point(self.claim, hint) in ("refuted", "undefined"):
                    point = {name: hint[name] for name in objective.names}
                    if candidate is None:
                        return point
                    self._confirmed_points[_make_cache_key(candidate)] = point
                    return self._shrink_witness(candidate, shrinking_work)
                self._local_search.start_candidates += [candidate] if candidate else []
            self._work_limit += work
            while objective.evaluator.work < self._work_limit:
                candidate = next(self._candidates)
                if not objective.is_failing(candidate):
                    self._update_tightest(candidate)
                elif (
                    self._can_confirm_within_budget(candidate)
                    and self._confirm_candidate(candidate) is not None
                ):
                    return self._shrink_witness(candidate, shrinking_work)
                if not objective.names:
                    break
        return None

    def _evaluate_hint(self, hint: Point) -> Candidate | None:
        objective, coordinates = self._objective, {}
        objective.evaluator.set_precision({}, ())
        for name in objective.names:
            x = objective.evaluator.estimate_term(hint[name], {}) if name in hint else None
            if x is None or not is_representable(x, objective.evaluator):
                return None
            if name in objective.ints and not (isinstance(x, fmpq) and x.q == 1):
                return None
            coordinates[name] = x
        return objective.make_candidate(coordinates)

    def _update_tightest(self, candidate: Candidate) -> None:
        if not candidate.is_admissible or (slack := self._objective.compute_slack(candidate)) < 0:
            return
        if self._tightest is None or slack < self._objective.compute_slack(self._tightest):
            self._tightest = candidate if _is_rational(candidate) else self._tightest

    def _can_confirm_within_budget(self, candidate: Candidate) -> bool:
        """A zero margin or an undefined term may be a rounding error, and is slow to confirm."""
        is_clear_failure = -1 <= self._objective.compute_slack(
            candidate
        ) < -ZERO_MARGIN and _is_rational(candidate)
        share = _FALSE_POSITIVE_SHARE * (2 if is_clear_failure else 1)
        is_small = all(
            isinstance(x, fmpq) and x.height_bits() < 7 for x in candidate.coordinates.values()
        )
        return is_small or self._false_positive_work <= share * self._objective.evaluator.work

    def _confirm_candidate(self, candidate: Candidate) -> dict[str, Expr] | None:
        """`candidate` in closed form, if rigorous evaluation shows that the claim fails there."""
        if not self._objective.is_failing(candidate):
            return None
        if (key := _make_cache_key(candidate)) not in self._confirmed_points:
            initial_work = self._objective.evaluator.work
            self._confirmed_points[key] = next(
                filter(
                    self._is_counterexample, iter_closed_form_points(self._objective, candidate)
                ),
                None,
            )
            if self._confirmed_points[key] is None:
                self._false_positive_work += self._objective.evaluator.work - initial_work
        return self._confirmed_points[key]

    def _is_counterexample(self, point: Point) -> bool:
        """Classify `point` rigorously, and add the steps to the work counter."""
        evaluator, exact_evaluators = self._objective.evaluator, []

        def classify(exact: Evaluator) -> PointClass:
            exact_evaluators.append(exact)
            return classify_with_evaluator(self.claim, exact)

        try:
            verdict = refine_precision(classify, point, _MAX_CONFIRMING_STEPS, 2 * evaluator.bits)
        except PrecisionError:
            verdict = "undecided"
        for exact in exact_evaluators:
            evaluator.bits = exact.bits
            evaluator.add_work(2 * exact.steps + (_ZERO_TEST_STEPS if exact.is_zero else 0))
        return verdict in ("refuted", "undefined")

    def _shrink_witness(self, candidate: Candidate, work: float) -> dict[str, Expr] | None:
        objective, initial_work = self._objective, self._objective.evaluator.work

        def is_accepted(other: Candidate) -> bool:
            return self._confirm_candidate(other) is not None

        # The work for restarts grows with the work that the search took.
        restart_work = min(work, _MIN_RESTART_WORK + initial_work)
        objective.evaluator.limits_long_sums = False
        candidate = shrink_with_restarts(objective, candidate, is_accepted, work, restart_work)
        objective.evaluator.limits_long_sums = True
        if len(objective.names) > 1 and get_total_complexity(candidate) > _RESTART_COMPLEXITY * len(
            objective.names
        ):
            work_limit = objective.evaluator.work + (
                work / 2 if len(objective.names) > 3 else restart_work
            )
            for other in LocalSearch(objective, Random(0), is_unbounded=False):
                if objective.evaluator.work > work_limit:
                    break
                if self._can_confirm_within_budget(other) and is_accepted(other):
                    candidate = min(
                        candidate,
                        shrink_candidate(objective, other, is_accepted, work),
                        key=get_total_complexity,
                    )
                    break
        self._work_limit += objective.evaluator.work - initial_work
        return self._confirmed_points[_make_cache_key(candidate)]


def _make_cache_key(candidate: Candidate) -> str:
    return str([(get_midpoint(x), isinstance(x, fmpq)) for x in candidate.coordinates.values()])


def _is_rational(candidate: Candidate) -> bool:
    return all(isinstance(x, fmpq) for x in candidate.coordinates.values())
