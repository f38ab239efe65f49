"""Tests hitting times from a user's program against a model's exact distribution and its claims."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np

from checks.runtime.claim_tests import ClaimTest, check_claims
from checks.runtime.hypothesis_tests import Checkpoint, evaluate_checkpoint
from checks.runtime.observations import Observations, read_observations
from checks.runtime.run_records import read_record_paths
from checks.runtime.runs import simulate_runs
from checks.runtime.settings import (
    Source,
    format_setting,
    format_source,
    load_model,
    setting_to_json,
)
from checks.support.serialization import Json, format_enclosure, to_jsonable
from evolve.algorithms.analysis import Analysis
from evolve.algorithms.instance import Instance, read_settings
from evolve.markov import Enclosure
from evolve.statistics import Interval, TimeSummary, summarize_times
from proofs.checker.errors import InputError
from proofs.numeric.inputs import NumberInput, read_integer, read_number
lazy from checks.runtime.validation_plot import write_validation_plot

MAX_FALSE_ALARM_RATE = Fraction(1, 1000)
# The claims take this share of the false-alarm rate, and the distribution the rest.
_CLAIM_SHARE = 0.1
# The checkpoints are these quantiles of pilot runs, so they do not depend on the data.
_TAIL_LEVELS = (0, 0.002, 0.005, 0.01, 0.02, 0.05)
_LEVELS = (*_TAIL_LEVELS, *(k / 20 for k in range(2, 19)), *(1 - x for x in _TAIL_LEVELS))
_PILOT_RUNS = 4_000
_PILOT_SEED = 2**127 + 1  # no run that a user seeds shares its streams


@dataclass(frozen=True)
class Validation:
    """A correct program has `ok` false with a probability of at most `false_alarm_rate`.

    `p_value` is adjusted for all tests together. `differences` says what a rejection rests on.
    """

    instance: Instance = field(repr=False)
    start: Mapping[str, int]
    p_value: float
    false_alarm_rate: float
    summary: TimeSummary
    expected_generations: Enclosure
    checkpoints: tuple[Checkpoint, ...] = field(repr=False)
    claims: tuple[ClaimTest, ...]
    differences: tuple[str, ...]
    notes: tuple[str, ...]
    files: tuple[Path, ...] = ()

    @property
    def ok(self) -> bool:
        return self.p_value > self.false_alarm_rate

    @property
    def runs(self) -> int:
        return self.summary.runs

    @property
    def censored(self) -> int:
        return self.summary.censored

    def to_json(self) -> Json:
        mean = self.expected_generations
        return {
            "ok": self.ok,
            "p_value": self.p_value,
            "false_alarm_rate": self.false_alarm_rate,
            **setting_to_json(self.instance, self.start),
            **self.summary.to_json(),
            "expected_generations": format_enclosure(mean.lower, mean.upper),
            "checkpoints": [
                to_jsonable(x._asdict() | {"probability": x.probability._asdict()})
                for x in self.checkpoints
            ],
            "claims": to_jsonable(self.claims),
            "differences": list(self.differences),
            "notes": list(self.notes),
            "files": list(map(str, self.files)),
        }


class DistributionTest:
    """Exact binomial tests of Pr(T <= N) at fixed checkpoints N, with Bonferroni's correction."""

    def __init__(self, instance: Instance, start: Mapping[str, int], budget: int | None) -> None:
        self._analyses = [Analysis(instance, "worst")]
        if instance.has_adversary:
            self._analyses.append(Analysis(instance, "best"))
        self._start = start
        means = [analysis.enclose_mean(start) for analysis in self._analyses]
        self.mean = Enclosure(means[-1].lower, means[0].upper)
        pilot = simulate_runs(instance, start, _PILOT_RUNS, None, _PILOT_SEED)
        self.space = pilot.space
        quantiles = np.quantile(pilot.first_hits, _LEVELS, method="inverted_cdf")
        finite = [int(x) for x in quantiles if x < math.inf] or [1]
        extremes = 0, min(finite) // 4, min(finite) // 2, 2 * max(finite), 4 * max(finite)
        generations = {
            min(x, pilot.budget if budget is None else budget) for x in (*finite, *extremes)
        }
        self._generations = sorted(generations | ({budget} if budget is not None else set()))
        self._enclose_probability = cache(self._compute_probability)

    def _compute_probability(self, generation: int) -> Interval:
        enclosures = [
            x.enclose_within(self._start, generation, is_refined=False) for x in self._analyses
        ]
        lower, upper = float(enclosures[0].lower), float(enclosures[-1].upper)
        return Interval(math.nextafter(lower, 0), math.nextafter(upper, 1) if upper else 0.0)

    def evaluate_checkpoints(self, data: Observations) -> list[Checkpoint]:
        """Those past the first one after the data's last generation would add nothing."""
        last = np.where(np.isinf(data.times), data.budgets, data.times).max()
        count = int(np.searchsorted(np.array(self._generations, dtype=np.float64), last)) + 1
        return [
            evaluate_checkpoint(data, generation, self._enclose_probability(generation))
            for generation in self._generations[:count]
        ]

    def compute_p_value(self, checkpoints: Iterable[Checkpoint]) -> float:
        smallest = min(min(x.p_too_slow, x.p_too_fast) for x in checkpoints)
        return min(1.0, 2 * len(self._generations) * smallest / (1 - _CLAIM_SHARE))


def validate(
    file: Source,
    *,
    model: str | None = None,
    set: Mapping[str, object] = frozendict(),
    data: str | Path | Iterable[NumberInput | None],
    budget: NumberInput | None = None,
    false_alarm_rate: NumberInput = MAX_FALSE_ALARM_RATE,
    plot: str | Path | None = None,
) -> Validation:
    """Test whether `data` are independent hitting times of the model.

    `data` is a CSV file with a `generations` column, an IOHprofiler directory, or a list. An empty
    cell or None is a run that was censored at `budget`. `plot` draws both distributions.

    >>> validate("standard-models", model="onemax", set={"n": 10}, data=[500] * 20).ok
    False
    """
    plot_path = read_record_paths(None, None, plot).plot
    level = read_number(false_alarm_rate, "false_alarm_rate")
    if not 0 < level <= MAX_FALSE_ALARM_RATE:
        raise InputError(f"false_alarm_rate must be above 0 and at most 1/1000, got {level}.")
    max_generations = None if budget is None else read_integer(budget, "budget")
    instance, start = read_settings(load_model(file, model), set, format_source(file))
    test = DistributionTest(instance, start, max_generations)
    observations = read_observations(data, test.space, max_generations)
    checkpoints = test.evaluate_checkpoints(observations)
    starts = list(map(tuple, test.space.counts[test.space.match_start(start)].tolist()))
    claims = check_claims(file, instance, starts, observations, float(level) * _CLAIM_SHARE)
    contradicted = [claim for claim in claims if claim.status == "contradicted"]
    claim_p_values = [(claim.p_value or 0) / _CLAIM_SHARE for claim in contradicted]
    differences = _describe_differences(test, checkpoints, observations, float(level))
    differences += [f"The runs contradict the proved claim {claim.id}." for claim in contradicted]
    result = Validation(
        instance=instance,
        start=start,
        p_value=min([test.compute_p_value(checkpoints), *claim_p_values]),
        false_alarm_rate=float(level),
        summary=summarize_times(observations.times, observations.budgets),
        expected_generations=test.mean,
        checkpoints=tuple(checkpoints),
        claims=tuple(claims),
        differences=tuple(differences),
        notes=observations.notes,
    )
    if plot_path is None:
        return result
    write_validation_plot(plot_path, observations, checkpoints, format_setting(instance, start))
    return replace(result, files=(plot_path,))


def _describe_differences(
    test: DistributionTest, checkpoints: list[Checkpoint], data: Observations, level: float
) -> list[str]:
    runs, differences = len(data.times), []
    rejected = [x for x in checkpoints if test.compute_p_value([x]) <= level]
    if slow := [x for x in rejected if x.p_too_slow < x.p_too_fast]:
        worst = min(slow, key=lambda x: (x.p_too_slow, x.finished / runs - x.probability.lower))
        differences.append(
            f"Too slow: {worst.finished + worst.undetermined:,} of {runs:,} runs finish by "
            f"generation {worst.generation:,}, where the model expects "
            f"{runs * worst.probability.lower:,.1f}."
        )
    if fast := [x for x in rejected if x.p_too_fast < x.p_too_slow]:
        worst = min(fast, key=lambda x: (x.p_too_fast, x.probability.upper - x.finished / runs))
        differences.append(
            f"Too fast: {worst.finished:,} of {runs:,} runs finish by generation "
            f"{worst.generation:,}, where the model expects {runs * worst.probability.upper:,.1f}."
        )
    if slow and data.times.min() >= 1:
        offspring = test.space.instance.offspring
        converted = Observations(np.ceil((data.times - 1) / offspring), data.budgets // offspring)
        if test.compute_p_value(test.evaluate_checkpoints(converted)) > 100 * level:
            differences.append(
                "The data fit if they count fitness evaluations. The initial string is generation "
                f"0, and each later generation has {offspring:,} offspring."
            )
    return differences
