"""Maps one variable's range: subtracts the intervals that witnesses cover, and proves the rest.

An interval with no known witness goes to the prover. If that refutes it, the new witness's cover
is subtracted. If it is undecided, the interval is split and retried. The remainder is unknown.
"""

from collections import deque
from collections.abc import Iterable
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import NamedTuple

from proofs.language.points import parse_value
from proofs.numeric.numbers import find_simplest_fraction
from proofs.regions.admissibility import split_vacuous_parts
from proofs.regions.evidence import EFFORT, RETRY_EFFORT, RegionProver, Witness, extract_evidence
from proofs.regions.line.intervals import Cut, Interval
from proofs.regions.line.points import Point
from proofs.regions.query import RegionQuery
from proofs.regions.regions import RESOLUTION, RegionMap, Segment, assemble_regions
from proofs.regions.witnesses.covers import Cover, CoverSet
from proofs.regions.witnesses.limits import iter_approaches

MAX_ROUNDS = 16  # consecutive witnesses, each found in the remainder of the previous one
MAX_COVERS = 64
SEARCH_WORK = 20_000  # charged for one search for a witness, with its covers
MAX_STAGE = 3
MAX_FAILED_CURVES = 4
MAX_ENUMERATED = 48  # integers that are decided individually


class Task(NamedTuple):
    interval: Interval
    rounds: int = 0
    stage: int = 0  # the number of undecided attempts on enclosing intervals
    cover: Cover | None = None  # with one, the task is to certify that the claim fails

    @property
    def effort(self) -> int:
        return RETRY_EFFORT if self.stage else EFFORT


def sweep_axis(query: RegionQuery, seconds: float | None = None) -> RegionMap:
    """The regions along the one axis of `query`. Without `seconds`, the budget is counted work."""
    prover = RegionProver(query, seconds)
    segments = _Sweep(query, prover).find_segments()
    stop_reason = prover.stop_reason
    segments = split_vacuous_parts(query, segments, partial(_map_admissibility, prover))
    regions = assemble_regions(query.axes[0].name, query.axes[0].interval, segments)
    return RegionMap(regions, tuple(prover.lemmas.values()), stop_reason)


def _map_admissibility(prover: RegionProver, query: RegionQuery) -> list[Segment]:
    """The `fails` segments are the admissible covers. No verdict rests on them: none is proved."""
    sweep = _Sweep(query, prover.fork_for_admissibility(query.claim), certifies_covers=False)
    vacuous = [x for x in sweep.find_segments() if x.verdict == "holds"]
    covered = sweep.covers.intervals + sweep.covers.root_brackets
    return vacuous + [Segment(interval, "fails") for interval in covered]


class _Sweep:
    def __init__(self, query: RegionQuery, prover: RegionProver, certifies_covers: bool = True):
        self.certifies_covers = certifies_covers
        self.name, self.domain, self.prover = query.axes[0].name, query.axes[0].interval, prover
        self.covers = CoverSet(query.claim, self.name, self.domain)
        self.decided: list[Segment] = []
        self.pending, self.retries = deque([Task(self.domain)]), deque[Task]()
        self.queued_failures: list[Interval] = []  # intervals with a queued proof of failure
        self.failed_curve_count = 0
        self.stated = deque(
            Task(interval.intersect(self.domain)) for interval in query.axes[0].stated
        )

    def find_segments(self) -> list[Segment]:
        while not self.prover.is_budget_exhausted and (task := self.pop_task()):
            excluded = [segment.interval for segment in self.decided]
            if task.cover is None:
                excluded += self.covers.intervals + self.covers.root_brackets
            for interval in task.interval.subtract(excluded):
                (self.prove_failure if task.cover else self.prove_holds)(
                    task._replace(interval=interval)
                )
        remainder = self.domain.subtract(segment.interval for segment in self.decided)
        return self.decided + [
            Segment(x, "unknown", (), self.covers.find_witness(x)) for x in remainder
        ]

    def pop_task(self) -> Task | None:
        """Failures are certified last, when their witnesses are final, or if the budget is low."""
        if self.certifies_covers and (not self.pending or self.prover.is_budget_low):
            for interval, cover in self.covers.iter_minimal_cover(
                [*self.queued_failures, *(x.interval for x in self.decided)]
            ):
                self.queued_failures.append(interval)
                self.pending.appendleft(Task(interval, cover=cover))
        # If the search is failing, decide at least the stated range.
        if self.stated and (self.prover.unknown_count or len(self.covers.covers) > MAX_ROUNDS):
            return self.stated.popleft()
        queue = self.pending or (None if self.prover.is_failure_limit_reached else self.retries)
        return queue.popleft() if queue else None

    def prove_holds(self, task: Task) -> None:
        if self.prover.is_budget_low and task.rounds > 1 and not task.stage:
            self.queue_retry(task._replace(stage=1))  # decide the interior only
            return
        should_search = not task.stage and task.rounds < MAX_ROUNDS
        self.prover.add_work(SEARCH_WORK * should_search)
        point = self.covers.find_counterexample(task.interval) if should_search else None
        if point is None:
            claim, decision = self.prover.decide_holds({self.name: task.interval}, task.effort)
            if evidence := extract_evidence(claim, decision):
                self.decided.append(Segment(task.interval, "holds", (evidence,)))
                return
            if decision.verdict not in ("refuted", "undefined") or not decision.point:
                self.queue_retry(task)
                return
            point = {name: parse_value(value) for name, value in decision.point.items()}
        self.subtract_counterexample(task, point)

    def subtract_counterexample(self, task: Task, point: Witness) -> None:
        """Subtract from the task's interval what `point` and the curves through it cover."""
        self.covers.add_counterexample(point)
        is_refining = task.rounds < MAX_ROUNDS and not self.prover.is_budget_low
        if is_refining and task.rounds:
            self.follow_curves(task.interval, point)
        if is_refining and task.rounds > 1:
            self.extrapolate_limit(task.interval, point)
        for remainder in task.interval.subtract(self.covers.intervals):
            if task.rounds < MAX_ROUNDS and len(self.covers.covers) < MAX_COVERS:
                self.pending.append(Task(remainder, task.rounds + 1))
            else:
                self.queue_retry(task._replace(interval=remainder))

    def extrapolate_limit(self, interval: Interval, point: Witness) -> None:
        """Extrapolate to the limit of a boundary that witnesses approach but do not attain."""
        for approach in iter_approaches(self.covers, interval, point):
            if not self.confirm_first_curve(approach.curves):
                self.covers.covers += approach.extremes

    def follow_curves(self, interval: Interval, point: Witness) -> None:
        open_parts = interval.subtract(segment.interval for segment in self.decided)
        self.confirm_first_curve(
            x for part in open_parts for x in self.covers.iter_curves(part, point)
        )

    def confirm_first_curve(self, curves: Iterable[Cover]) -> bool:
        for cover in islice(curves, MAX_FAILED_CURVES - self.failed_curve_count):
            if self.confirm_cover(cover.interval, cover, RETRY_EFFORT):
                self.covers.add_curve(cover)
                return True
            self.failed_curve_count += 1
        return False

    def prove_failure(self, task: Task) -> None:
        if task.cover and not self.confirm_cover(task.interval, task.cover, task.effort):
            self.queue_retry(task)

    def confirm_cover(self, interval: Interval, cover: Cover, effort: int) -> bool:
        point = self.covers.find_point(interval, cover)
        if interval.is_singleton and point is not None:
            point_evidence = self.prover.certify_failure_at(point)
            evidence = None if point_evidence is None else [point_evidence]
        else:
            evidence = self.prover.certify_failure(
                {self.name: interval}, cover.witness, cover.undefined, effort
            )
        if evidence is not None:
            witness = self.covers.format_witness(interval, cover)
            self.decided.append(
                Segment(interval, "fails", tuple(evidence), witness, cover.undefined)
            )
        return evidence is not None

    def queue_retry(self, task: Task) -> None:
        if task.stage < MAX_STAGE and not task.interval.is_singleton:
            parts = (
                _split_integer_interval(task.interval)
                if task.interval.is_integer
                else _split_real_interval(task.interval, task.stage, self.domain)
            )
            self.retries += [task._replace(interval=part, stage=task.stage + 1) for part in parts]


def _split_integer_interval(interval: Interval) -> list[Interval]:
    """Singletons for small integers, which a general proof often excludes, and the remainder."""
    centre = interval.get_simple_point().approximation
    radius = (
        max(8, min(abs(int(centre)), MAX_ENUMERATED)) if not interval.is_bounded else MAX_ENUMERATED
    )
    nearby = [centre + k for k in range(-radius, radius + 1) if interval.contains(centre + k)]
    singles = [
        Interval.closed(Point.from_rational(k), Point.from_rational(k)).round_to_integers()
        for k in nearby
    ]
    return singles + interval.subtract(singles)


def _split_real_interval(interval: Interval, stage: int, domain: Interval) -> list[Interval]:
    """Stage 0 removes a narrow margin at each boundary, stage 1 a wider one; stage 2 bisects."""
    centre = interval.get_simple_point()
    if stage < 2:
        low, high = (
            centre.approximation + 8 * end.infinite if end.infinite else end.approximation
            for end in (interval.low, interval.high)
        )
        cuts = [interval.start, interval.stop]
        for i, (end, inward, outer) in enumerate(((low, 1, domain.low), (high, -1, domain.high))):
            if stage or cuts[i].point != outer:
                step = (
                    (high - low) / 50
                    if stage
                    else min(high - low, abs(end) or RESOLUTION, Fraction(1)) * RESOLUTION / 4
                )
                nearby = find_simplest_fraction(
                    *sorted((end + inward * step / 2, end + inward * step))
                )
                cuts[i] = Cut(Point.from_rational(nearby), i == 1)
        if (core := Interval(cuts[0], cuts[1])) != interval:
            margins = interval.subtract([core])
            return [
                core,
                *(margin for margin in margins if stage or _has_simple_end(margin, interval)),
            ]
    lower = interval._replace(stop=Cut(centre, False))
    return [lower, *interval.subtract([lower])]


def _has_simple_end(margin: Interval, interval: Interval) -> bool:
    """Whether the outer end of `margin` is simple enough to retry as an exact boundary."""
    end = margin.low if margin.start == interval.start else margin.high
    return end.rational is None or end.rational.denominator < 1 / RESOLUTION
