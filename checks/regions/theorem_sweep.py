"""Maps one variable of a claim about a model.

It holds where the theorem has a certificate; the region of its `bound` obligation suggests where.
It fails at a witness, and wherever else the exact value at that witness violates the bound.
"""

import math
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from checks.runtime.decide import decide_theorem
from checks.runtime.violations import get_nearest_end, iter_comparisons
from proofs.checker.claims import Claim, read_claim
from proofs.checker.errors import CertificateError
from proofs.checker.models import Model, read_model
from proofs.checker.process import make_condition
from proofs.checker.syntax import Expr, Node, get_free_names
from proofs.export.claim_file import claim_to_table, model_to_table
from proofs.language.points import parse_value
from proofs.language.printer import format_expr
from proofs.language.terms import rational_to_expr
from proofs.numeric.evaluate import evaluate_rational
from proofs.numeric.numbers import round_outward
from proofs.regions.evidence import RETRY_EFFORT, Evidence, extract_evidence, restrict_claim
from proofs.regions.line.algebra import expr_to_point
from proofs.regions.line.intervals import Interval
from proofs.regions.line.points import Point
from proofs.regions.query import RegionQuery, substitute_values
from proofs.regions.regions import Region, RegionMap, Segment, assemble_regions
from proofs.regions.sweep import sweep_axis
from proofs.search.budget import Budget
from proofs.theorems.search import TheoremSearch

_MAX_INTEGER_DECISIONS, _MAX_REAL_DECISIONS = 12, 5
_DIGITS, _BOUNDARY_DIGITS = 6, 4


def sweep_theorem(query: RegionQuery, model: Model, seconds: float | None) -> RegionMap:
    return _TheoremSweep(query, model, seconds).map_regions()


class _TheoremSweep:
    def __init__(self, query: RegionQuery, model: Model, seconds: float | None):
        self.query, self.axis, self.model = query, query.axes[0], model
        self.deadline = math.inf if seconds is None else time.monotonic() + seconds

    @property
    def remaining_seconds(self) -> float | None:
        return None if self.deadline == math.inf else max(0.1, self.deadline - time.monotonic())

    def map_regions(self) -> RegionMap:
        name, domain = self.axis.name, self.axis.interval
        suggested = list(self._iter_suggested_intervals())
        pending, segments = deque([*suggested, *domain.subtract(suggested)]), list[Segment]()
        decision_count = _MAX_INTEGER_DECISIONS if domain.is_integer else _MAX_REAL_DECISIONS
        while pending and decision_count and time.monotonic() < self.deadline:
            undecided = pending.popleft().subtract(x.interval for x in segments)
            if not undecided:
                continue
            interval, decision_count = undecided[0], decision_count - 1
            pending += undecided[1:]
            claim = self._read_back(restrict_claim(self.query.claim, {name: interval}))
            decision = decide_theorem(claim, self.remaining_seconds, RETRY_EFFORT)
            if evidence := extract_evidence(claim, decision):
                segments.append(Segment(interval, "holds", (evidence,)))
            elif decision.verdict in ("refuted", "undefined") and decision.point:
                witness = {x: parse_value(text) for x, text in decision.point.items()}
                refuted = replace(claim, witness=witness, expect=decision.verdict)
                for failure in list(self._iter_failures(refuted, witness)):
                    parts = failure.interval.subtract(x.interval for x in segments)
                    segments += [replace(failure, interval=part) for part in parts]
                for rest in interval.subtract(x.interval for x in segments):
                    pending.extendleft(_bisect_interval(rest, rest.low > interval.low))
        reason = "the work budget ran out" if self.deadline == math.inf else "the time ran out"
        return RegionMap(assemble_regions(name, domain, segments), (), reason * bool(pending))

    def _read_back(self, claim: Claim) -> Claim:
        """The claim as `check` will read it from the file of evidence."""
        models = {self.model.name: read_model(self.model.name, model_to_table(self.model))}
        return read_claim(claim_to_table(replace(claim, uses=(), library_uses=())), {}, models)

    def _map_plain_claim(self, claim: Claim, interval: Interval) -> tuple[Region, ...]:
        axes = (replace(self.axis, interval=interval, stated=()),)
        seconds = self.remaining_seconds
        return sweep_axis(RegionQuery(claim, axes, {}, (), ()), seconds and seconds / 3).regions

    def _iter_suggested_intervals(self) -> Iterator[Interval]:
        claim = self._read_back(
            restrict_claim(self.query.claim, {self.axis.name: self.axis.interval})
        )
        try:
            conclusion = TheoremSearch(claim, {}, Budget()).find_conclusion()
        except CertificateError:
            return
        for region in self._map_plain_claim(conclusion, self.axis.interval) if conclusion else ():
            if region.verdict == "holds":
                yield region.interval

    def _iter_failures(self, claim: Claim, witness: dict[str, Expr]) -> Iterator[Segment]:
        name, domain, evidence = self.axis.name, self.axis.interval, Evidence(claim, None)
        texts = {x: format_expr(value) for x, value in witness.items()}
        plain = self._make_violation_claim(claim, witness) if claim.expect == "refuted" else None
        for region in self._map_plain_claim(plain, domain) if plain else ():
            if region.verdict == "fails" and not region.undefined:
                others = {x: text for x, text in texts.items() if x != name}
                interval = _round_inward(region.interval)
                yield Segment(interval, "fails", (evidence, *region.evidence), others)
        point = expr_to_point(witness[name])
        singleton = Interval.closed(point, point).match_integrality(domain)
        yield Segment(singleton, "fails", (evidence,), texts, claim.expect == "undefined")

    def _make_violation_claim(self, claim: Claim, witness: dict[str, Expr]) -> Claim | None:
        """The bound with the witness's exact value, if that does not depend on the variable."""
        model, name = self.model, self.axis.name
        if name in (*model.parameters, *model.state_variables):
            return None
        parameters = {x: value for x, value in witness.items() if x not in model.state_variables}
        start = tuple(int(evaluate_rational(witness[x])) for x in model.state_variables)
        comparison = max(iter_comparisons(claim, model, parameters, start), key=lambda x: x.excess)
        bound, end = comparison.bound, get_nearest_end(comparison.bound, comparison.enclosure)
        if name in get_free_names(bound.quantity):
            return None
        show = make_condition("0 > 0")
        if end != math.inf:
            rounded = round_outward(Fraction(end), Fraction(end), _DIGITS)[not bound.is_upper]
            show = Node(bound.relation, (rational_to_expr(rounded), bound.limit))
        plain = Claim(
            claim.id, claim.ints, claim.reals, self._read_back(self.query.claim).assume, show
        )
        return substitute_values(plain, {x: value for x, value in witness.items() if x != name})


def _bisect_interval(interval: Interval, is_upper_first: bool) -> list[Interval]:
    """In reverse order of their turn: a witness in the far half covers the near one too."""
    if interval.is_integer or interval.is_singleton or not interval.is_bounded:
        return [interval]
    middle = (interval.low.approximation + interval.high.approximation) / 2
    point = Point.from_rational(round_outward(middle, middle, _BOUNDARY_DIGITS)[0])
    lower = Interval.closed(interval.low, point).intersect(interval)
    halves = [lower, *interval.subtract([lower])]
    return halves if is_upper_first else halves[::-1]


def _round_inward(interval: Interval) -> Interval:
    """Replace each irrational end by a short decimal inside the interval."""
    ends = []
    for end, side in ((interval.low, 1), (interval.high, 0)):
        if not end.infinite and end.rational is None:
            end = Point.from_rational(round_outward(*end.get_enclosure(), _BOUNDARY_DIGITS)[side])
        ends.append(end)
    return interval if interval.is_integer else Interval.closed(*ends).intersect(interval)
