"""Compares each catalogue theorem's bound with the exact chain and with runs, at a few sizes."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from checks.catalogue import NAMES, load
from checks.runtime.violations import Comparison, confirm_violation, count_states, iter_comparisons
from checks.support.serialization import Check, Json, format_enclosure
from evolve.algorithms.instance import make_instance
from evolve.algorithms.simulation.simulator import Simulator, join_outcomes
from evolve.markov import Enclosure
from evolve.statistics import compute_binomial_interval, summarize_times
from proofs.checker.claims import Claim, ClaimFile
from proofs.checker.models import Model
from proofs.checker.quantities import EXPECTED_TIME, get_state_condition
from proofs.checker.syntax import Expr, Node, get_free_names, substitute
from proofs.language.printer import format_expr
from proofs.numeric.evaluate import enclose_value, evaluate_rational
from proofs.theorems.parameters import ParameterPoint, ParameterSampler

SIZES = (7, 10, 14)
RUN_COUNT = 1000
SEED = 1
# With these, a correct simulator fails one comparison in about a million.
STANDARD_ERRORS = 5
CONFIDENCE = 1 - 1e-6
_BASE_POINT_COUNT = 12
_MAX_STATES = 1000


class Estimate(NamedTuple):
    value: float
    lower: float
    upper: float


class Measurement(NamedTuple):
    """One bound at one size, from the initial state where it is tightest."""

    size: int
    comparison: Comparison
    limit: Enclosure
    estimate: Estimate
    is_within_bound: bool

    @property
    def runs_agree(self) -> bool:
        exact = self.comparison.enclosure
        return self.estimate.lower <= exact.upper and exact.lower <= self.estimate.upper

    def to_json(self) -> Json:
        exact = self.comparison.enclosure
        return {
            "size": self.size,
            "point": {name: format_expr(x) for name, x in self.comparison.point.items()},
            "bound": format_enclosure(self.limit.lower, self.limit.upper),
            "exact": format_enclosure(exact.lower, exact.upper),
            "runs": self.estimate._asdict(),
        }


@dataclass(frozen=True)
class TheoremComparisons:
    measurements: dict[str, list[Measurement]]  # by claim id

    @property
    def checks(self) -> list[Check]:
        checks = []
        for claim_id, rows in self.measurements.items():
            sizes = f"at sizes {', '.join(dict.fromkeys(str(row.size) for row in rows)) or 'none'}"
            holds = bool(rows) and all(row.is_within_bound for row in rows)
            agrees = bool(rows) and all(row.runs_agree for row in rows)
            checks += [
                Check(f"{claim_id}: the exact chain is within the bound", holds, None, sizes),
                Check(f"{claim_id}: {RUN_COUNT:,} runs agree with the chain", agrees, None, sizes),
            ]
        return checks

    @property
    def ok(self) -> bool:
        return all(check.ok for check in self.checks)

    def to_json(self) -> Json:
        theorems = [
            {
                "id": claim_id,
                "quantity": rows[0].comparison.bound.quantity.op,
                "points": [row.to_json() for row in rows],
            }
            for claim_id, rows in self.measurements.items()
            if rows
        ]
        return {"theorems": theorems}


def verify_theorems(catalogue: ClaimFile) -> TheoremComparisons:
    """Compare the theorems of the paper's `catalogue`, and those of the other catalogues."""
    claims = [claim for file in (catalogue, *map(load, NAMES[1:])) for claim in file.claims]
    return TheoremComparisons(
        {
            x.id: list(iter_measurements(x, x.model))
            for x in claims
            if x.model and x.expect == "proved"
        }
    )


def iter_measurements(claim: Claim, model: Model) -> Iterator[Measurement]:
    for point in _iter_points(claim, model):
        size = int(evaluate_rational(substitute(model.length, point.values)))
        for comparison in iter_comparisons(claim, model, point.values):
            limit = Enclosure(*enclose_value(comparison.bound.limit, comparison.point))
            is_within_bound = confirm_violation(claim, comparison) is None
            estimate = _estimate_quantity(model, comparison)
            yield Measurement(size, comparison, limit, estimate, is_within_bound)


def _iter_points(claim: Claim, model: Model) -> Iterator[ParameterPoint]:
    """The first integer of the string's length takes each of SIZES. The others stay small.

    Of several draws, the one with the most states is taken, as the least trivial.
    """
    sampler = ParameterSampler(claim, SEED)
    names = [name for name in sampler.ints if name in get_free_names(model.length)][:1]
    bases = list(sampler.iter_points(_BASE_POINT_COUNT, 2, 3))
    for base in sorted(bases, key=lambda x: -count_states(model, x.values, _MAX_STATES)):
        sized = (base.coordinates | dict.fromkeys(names, Fraction(size)) for size in SIZES)
        points = list(filter(None, map(sampler.locate_point, sized)))
        if len(points) == len(SIZES):
            yield from points
            return


def _estimate_quantity(model: Model, comparison: Comparison) -> Estimate:
    point, quantity = comparison.point, comparison.bound.quantity
    instance = make_instance(model, {name: point[name] for name in model.parameters})
    start = {name: int(evaluate_rational(point[name])) for name in model.state_variables}
    horizon = None if quantity == EXPECTED_TIME else _evaluate_floor(quantity.args[-1], point)
    is_final = quantity.op == "state_probability"
    simulator = Simulator(instance, start, RUN_COUNT, SEED, horizon if is_final else None)
    outcomes = join_outcomes(map(simulator.run_block, simulator.blocks))
    if horizon is None:
        summary = summarize_times(outcomes.first_hits, simulator.budget)
        mean, error = summary.restricted_mean or 0.0, STANDARD_ERRORS * (summary.stderr or 0)
        return Estimate(mean, mean - error, np.inf if summary.censored else mean + error)
    if is_final:
        condition = substitute(get_state_condition(quantity, model), _drop_state(point, model))
        states, counts = np.unique(outcomes.final_states, return_counts=True)
        rows = map(tuple, simulator.space.counts[states].tolist())
        count = int(counts[[instance.holds(condition, row) for row in rows]].sum())
    else:
        count = int((outcomes.first_hits > horizon).sum())
    return Estimate(count / RUN_COUNT, *compute_binomial_interval(count, RUN_COUNT, CONFIDENCE))


def _evaluate_floor(term: Expr, point: dict[str, Expr]) -> int:
    return int(evaluate_rational(Node("floor", (term,)), point))


def _drop_state(point: dict[str, Expr], model: Model) -> dict[str, Expr]:
    return {name: value for name, value in point.items() if name not in model.state_variables}
