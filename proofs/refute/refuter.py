"""The search for a counterexample, and for an admissible point."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from proofs.checker.claims import Claim
from proofs.checker.syntax import Expr, Node
from proofs.numeric.evaluate import Point, classify_point
from proofs.refute.point_search import PointSearch
from proofs.refute.sequences import Reduction, iter_original_points, iter_reductions
from proofs.refute.smt_models import query_z3
from proofs.refute.witness import Witness, confirm_witness

_FALSE = Node("or", ())
_SHRINKING_WORK = 3000
_EXAMPLE_SHRINKING_WORK = 40
_EXAMPLE_WORK = 10_000
_MAX_EXAMPLES = 8
_SLICE_WORK = 40
_CONFIRMING_WORK = 50


class Refuter:
    """A resumable search. The same claim, seed and calls give the same result.

    >>> from proofs.checker.claims import read_claim
    >>> claim = read_claim({"int": "n", "assume": "n >= 2", "show": "2^n >= n^2"})
    >>> Refuter(claim).search(100).point
    {'n': Fraction(3, 1)}
    """

    def __init__(self, claim: Claim, seed: int = 0):
        self.claim = claim
        self._search = (_SequenceSearch if claim.sequences else PointSearch)(claim, seed)

    @property
    def tried(self) -> int:
        """How often `show` was evaluated at an admissible point."""
        return self._search.tried

    @property
    def tightest(self) -> dict[str, Expr] | None:
        """The point tried at which `show` holds by the least relative margin."""
        return self._search.tightest

    def search(self, work: float, hints: Iterable[Point] = ()) -> Witness | None:
        """Continue for `work` more units, of about 0.1 ms each. `hints` are tried first."""
        point = self.find_failing_point(work, hints, _SHRINKING_WORK)
        return None if point is None else confirm_witness(self.claim, point)

    def find_failing_point(
        self, work: float, hints: Iterable[Point], shrinking_work: float
    ) -> dict[str, Expr] | None:
        return self._search.find_failing_point(work, hints, shrinking_work)


@dataclass
class _Task:
    reduction: Reduction
    search: PointSearch
    weight: float
    work: float = 0.0


class _SequenceSearch:
    """Shares the work among the reductions of a claim. The k-th gets a share of about 1/k."""

    def __init__(self, claim: Claim, seed: int):
        self.claim, self.seed = claim, seed
        self._reductions = iter_reductions(claim)
        self._tasks: list[_Task] = []
        self._remaining_work = 0.0

    @property
    def tried(self) -> int:
        return sum(task.search.tried for task in self._tasks)

    @property
    def tightest(self) -> dict[str, Expr] | None:
        task = min(self._tasks, key=lambda x: x.search.min_slack, default=None)
        if task is None or (point := task.search.tightest) is None:
            return None
        return next(iter_original_points(self.claim, task.reduction, point))

    def find_failing_point(
        self, work: float, hints: Iterable[Point], shrinking_work: float
    ) -> dict[str, Expr] | None:
        for hint in filter(self._is_counterexample, hints):
            return {name: hint[name] for name in (*self.claim.variables, *self.claim.sequences)}
        self._remaining_work += work
        while self._remaining_work > 0:
            task = self._choose_task()
            point = task.search.find_failing_point(_SLICE_WORK, (), shrinking_work)
            cost = _SLICE_WORK + (point is not None) * _CONFIRMING_WORK
            task.work, self._remaining_work = task.work + cost, self._remaining_work - cost
            if point is not None:
                candidates = iter_original_points(self.claim, task.reduction, point)
                for candidate in filter(self._is_counterexample, candidates):
                    return candidate
                task.weight /= 4
        return None

    def _choose_task(self) -> _Task:
        """A new task starts when each running one has had its share of a slice of the new one."""
        weight = 1 / (len(self._tasks) + 4)
        task = min(self._tasks, key=lambda x: x.work / x.weight, default=None)
        is_due = task is None or task.work / task.weight >= _SLICE_WORK / weight / 2
        if is_due and (reduction := next(self._reductions, None)) is not None:
            self._tasks.append(_Task(reduction, PointSearch(reduction.claim, self.seed), weight))
            return self._tasks[-1]
        return task or self._tasks[0]

    def _is_counterexample(self, point: Point) -> bool:
        return classify_point(self.claim, point) in ("refuted", "undefined")


def find_admissible_points(claim: Claim, hints: Iterable[Point] = ()) -> Iterator[dict[str, Expr]]:
    """Yield a few points at which every assumption is confirmed, the simplest first."""
    refuter = Refuter(replace(claim, show=_FALSE))
    point = refuter.find_failing_point(_EXAMPLE_WORK / 10, hints, _EXAMPLE_SHRINKING_WORK)
    if point is None and not (result := query_z3(refuter.claim, _EXAMPLE_WORK / 2)).unsat:
        point = refuter.find_failing_point(_EXAMPLE_WORK, result.points, _EXAMPLE_SHRINKING_WORK)
    has_names = claim.variables or claim.sequences
    seen: list[dict[str, Expr]] = []
    for _ in range(4 * _MAX_EXAMPLES):
        if point is None or len(seen) == _MAX_EXAMPLES:
            return
        if point not in seen:
            seen.append(point)
            yield point
        point = refuter.find_failing_point(_EXAMPLE_SHRINKING_WORK, (), 0) if has_names else None
