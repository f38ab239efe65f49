"""Hitting times from independent runs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
lazy from scipy.special import bdtr, bdtrc

from checks.support.parallel import parallel_map
from checks.support.serialization import Json
from evolve.seeds import create_generator
from evolve.statistics import TimeSummary, summarize_times
from proofs.checker.errors import InputError
from proofs.numeric.inputs import read_integer

MAX_RUNS = 10**6
# The probability that a check of runs against an exact value fails although nothing is wrong.
FALSE_ALARM_RATE = 1e-6


@dataclass(frozen=True)
class Runs:
    """The generation at which each run met its goal, or None if it had not by `budget`."""

    budget: int
    times: tuple[int | None, ...]

    @property
    def finished(self) -> list[int]:
        return [time for time in self.times if time is not None]

    @cached_property
    def summary(self) -> TimeSummary:
        return summarize_times(self.times, self.budget)

    @property
    def censored(self) -> int:
        return self.summary.censored

    @property
    def mean(self) -> float | None:
        """None if any run is censored. See `restricted_mean` and `expected_running_time`."""
        return self.summary.mean

    @property
    def stderr(self) -> float | None:
        return self.summary.stderr

    @property
    def restricted_mean(self) -> float | None:
        return self.summary.restricted_mean

    @property
    def expected_running_time(self) -> float | None:
        return self.summary.expected_running_time

    def is_consistent(self, generation: int, probability: float) -> bool:
        """An exact binomial test that a run finishes by `generation` with this `probability`."""
        count, runs = sum(time <= generation for time in self.finished), len(self.times)
        probability = min(max(probability, 0.0), 1.0)
        tail = min(bdtr(count, runs, probability), bdtrc(count - 1, runs, probability))
        return bool(2 * tail > FALSE_ALARM_RATE)

    def to_json(self) -> Json:
        return self.summary.to_json() | {"budget": self.budget, "finished": len(self.finished)}

    def __str__(self) -> str:
        return str(self.summary)


def repeat_runs[Outcome](
    run_once: Callable[[np.random.Generator], Outcome],
    runs: int,
    seed: int,
    jobs: int | None,
    scheduler: str | None,
) -> list[Outcome]:
    """Each run has its own stream, so the outcomes do not depend on who computes them."""
    if runs > MAX_RUNS:
        raise InputError(f"the number of runs is past the limit of {MAX_RUNS:,}.")
    seeded = partial(_run_with_seed, run_once, read_integer(seed, "seed"))
    return parallel_map(seeded, range(runs), jobs=jobs, scheduler=scheduler, description="Running")


def _run_with_seed[Outcome](
    run_once: Callable[[np.random.Generator], Outcome], seed: int, run: int
) -> Outcome:
    return run_once(create_generator(seed, run))
