"""True running times, from the exact chain."""

from dataclasses import dataclass
from typing import Unpack

from checks.diochnos.evolution.model import get_start, make_conjunction_instance
from checks.diochnos.evolution.parameters import Bounds, Options, bounds
from checks.runtime.exact_results import HittingTime
from checks.support.serialization import Json
from evolve.algorithms.analysis import MAX_GENERATIONS, Analysis
from evolve.conjunctions.problem import Estimates, Problem, State
from proofs.checker.errors import InputError
from proofs.numeric.inputs import NumberInput, read_integer


@dataclass(frozen=True)
class Exact(HittingTime):
    """The first generation with Perf > 1 - eps."""

    bounds: Bounds
    problem: Problem
    estimates: Estimates

    @property
    def ok(self) -> bool:
        """False if a theorem applies, and the true mean is above its bound."""
        exceeds = self.expected_generations.lower > self.bounds.mean_bound.upper
        return not (self.bounds.covered and exceeds)

    def to_json(self) -> Json:
        setting = setting_to_json(self.bounds, self.problem, self.estimates)
        return {**setting, **super().to_json(), "ok": self.ok}


def solve_conjunctions(
    n: NumberInput,
    p: NumberInput,
    eps: NumberInput,
    target_size: NumberInput,
    *,
    start: State = (0, 0),
    within: NumberInput | None = None,
    at: NumberInput | None = None,
    estimates: Estimates = "exact",
    **options: Unpack[Options],
) -> Exact:
    """Enclose the mean time to Perf > 1 - eps, and its probability `within` a time.

    `at` asks for the probability of Perf > 1 - eps in one generation, whatever happened before.
    `estimates` are "exact", "sampled" or "adversarial". `options` are those of `bounds`.

    >>> round(float(solve_conjunctions(20, "1/2", "1/10", 3).expected_generations), 6)
    345.115416
    """
    horizon, at_generation = _read_generation(within, "within"), _read_generation(at, "at")
    certified = bounds(n, p, eps, **options)
    problem = certified.create_problem(target_size, start)
    analysis, initial = Analysis(make_conjunction_instance(problem, estimates)), get_start(problem)
    at_probability = within_probability = None
    if at_generation is not None:
        if estimates == "adversarial":
            raise InputError("the probability at one generation needs exact or sampled estimates.")
        goal = analysis.instance.model.goal
        at_probability = analysis.enclose_state_probability(initial, goal, at_generation)
    if horizon is not None:
        within_probability = analysis.enclose_within(initial, horizon)
    return Exact(
        certified,
        problem,
        estimates,
        states=len(analysis.landscape.states),
        expected_generations=analysis.enclose_mean(initial),
        reach_probability=analysis.enclose_reach_probability(initial),
        within=horizon,
        within_probability=within_probability,
        at=at_generation,
        at_probability=at_probability,
    )


def _read_generation(given: NumberInput | None, name: str) -> int | None:
    generation = None if given is None else read_integer(given, name)
    if generation is not None and generation > MAX_GENERATIONS:
        raise InputError(f"`{name}` is past the limit of {MAX_GENERATIONS:.0e} generations.")
    return generation


def setting_to_json(certified: Bounds, problem: Problem, estimates: Estimates) -> Json:
    setting = {"target_size": problem.target_size, "start": list(problem.start)}
    return {**certified.to_json(), **setting, "estimates": estimates}
