"""Algorithm 1, the plain (1+1) EA, on OneMax, on LeadingOnes, or on a fitness of your own."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from checks.catalogue import load_declarations
from checks.diochnos.evolution.enclosures import enclosure_to_json
from checks.diochnos.studies.sampling import Runs, repeat_runs
from checks.runtime.runs import simulate_runs
from checks.support.serialization import Check, Json, to_jsonable
from evolve.algorithms.analysis import Analysis
from evolve.algorithms.instance import make_instance
from evolve.algorithms.reference import draw_string
from evolve.conjunctions.reference import Bits, iterate_one_plus_one
from evolve.markov import Enclosure
from evolve.seeds import create_generator
from proofs.checker.errors import InputError
from proofs.checker.syntax import Node
from proofs.numeric.inputs import read_integer, read_number

FUNCTIONS = ("onemax", "leadingones")
MAX_EXACT_VARIABLES = 10**5
MAX_VARIABLES = 10**7
DEFAULT_GENERATIONS = 10_000
_MIN_RUNS, _STANDARD_ERRORS = 30, 6


@dataclass(frozen=True)
class Optimisation:
    """`best` is the fittest string that any run ended in. A run finishes on meeting the goal."""

    n: int
    runs: Runs
    best: tuple[int, ...] | None
    best_fitness: Any
    expected_generations: Enclosure | None

    @property
    def checks(self) -> tuple[Check, ...]:
        """Fewer runs, or censored ones, give no standard error to rely on."""
        runs, exact = self.runs, self.expected_generations
        if exact is None or runs.mean is None or runs.stderr is None:
            return ()
        if len(runs.times) < _MIN_RUNS:
            return ()
        close = abs(runs.mean - float(exact)) <= _STANDARD_ERRORS * runs.stderr
        return (
            Check(f"the mean is within {_STANDARD_ERRORS} standard errors of the exact one", close),
        )

    @property
    def ok(self) -> bool:
        return all(check.ok for check in self.checks)

    def to_json(self) -> Json:
        exact = self.expected_generations
        return {
            "ok": self.ok,
            "n": self.n,
            **self.runs.to_json(),
            "expected_generations": exact and enclosure_to_json(exact),
            "best": self.best and "".join(map(str, self.best)),
            "best_fitness": to_jsonable(self.best_fitness),
            "checks": to_jsonable(self.checks),
        }


def optimise(
    fitness: str | Callable[[Bits], Any],
    n: int,
    *,
    goal: Any = None,
    runs: int = 1,
    generations: int | None = None,
    seed: int = 0,
    jobs: int | None = 1,
    scheduler: str | None = None,
) -> Optimisation:
    """Maximise `fitness` over strings of n bits, until it is `goal` or more or `generations` pass.

    `fitness` takes a read-only numpy array of booleans, and returns a number or, as in DEAP, a
    tuple of one. "onemax" and "leadingones" name functions whose optimum and exact mean time are
    known.

    >>> optimise(lambda x: -abs(int(x.sum()) - 3), 10, goal=0).best_fitness
    0
    """
    n, runs = read_integer(n, "n", minimum=1), read_integer(runs, "runs")
    goal = read_number(goal, "goal") if isinstance(goal, str) else _unwrap_fitness(goal)
    budget = None if generations is None else read_integer(generations, "generations")
    if isinstance(fitness, str) and fitness.lower() in FUNCTIONS:
        return _optimise_model(fitness.lower(), n, goal, runs, budget, seed, jobs, scheduler)
    if not callable(fitness):
        raise InputError(f"the fitness must be a function, or one of: {', '.join(FUNCTIONS)}.")
    _require_max_size(n, MAX_VARIABLES, "for a bit string")
    budget = DEFAULT_GENERATIONS if budget is None else budget
    ends = repeat_runs(partial(_run_once, fitness, n, goal, budget), runs, seed, jobs, scheduler)
    times = Runs(budget, tuple(time for time, _, _ in ends))
    if not ends:
        return Optimisation(n, times, None, None, None)
    _, best, value = max(ends, key=lambda end: end[2])
    return Optimisation(n, times, tuple(map(int, best)), value, None)


def _optimise_model(
    name: str,
    n: int,
    goal: Any,
    runs: int,
    budget: int | None,
    seed: int,
    jobs: int | None,
    scheduler: str | None,
) -> Optimisation:
    """Run the model of that name from `standard-models` in the simulator."""
    _require_max_size(n, MAX_EXACT_VARIABLES, "for a function with an exact mean")
    model, exact = load_declarations("standard-models").models[name], None
    if goal in (None, n):
        exact = Analysis(make_instance(model, {"n": n})).enclose_mean({})
    else:
        min_fitness = Fraction(n + 1) if goal == math.inf else read_number(goal, "goal")
        model = replace(model, goal=Node(">=", (model.fitness, min_fitness)))
    instance, budget = make_instance(model, {"n": n}), 100 * n**2 if budget is None else budget
    if not runs:
        return Optimisation(n, Runs(budget, ()), None, None, exact)
    result = simulate_runs(instance, {}, runs, budget, seed, jobs, scheduler)
    times = tuple(None if time == math.inf else int(time) for time in result.first_hits.tolist())
    (value,) = result.space.counts[result.outcomes.hit_states.max()].tolist()
    best = draw_string(instance, (value,), create_generator(result.seed))
    return Optimisation(n, Runs(budget, times), tuple(map(int, best)), value, exact)


def _require_max_size(n: int, limit: int, purpose: str) -> None:
    if n > limit:
        raise InputError(f"n is past the limit of {limit:,} {purpose}.")


def _unwrap_fitness(value: Any) -> Any:
    """DEAP wraps a single objective in a tuple. Longer tuples are compared lexicographically."""
    return value[0] if isinstance(value, tuple | list) and len(value) == 1 else value


def _run_once(
    fitness: Callable[[Bits], Any], n: int, goal: Any, budget: int, rng: np.random.Generator
) -> tuple[int | None, Bits, Any]:
    def evaluate(x: Bits) -> Any:
        x.flags.writeable = False
        value = _unwrap_fitness(fitness(x))
        try:
            if value >= value and not isinstance(value, str):  # false for NaN
                bool(goal is None or value >= goal)
                return value
        except TypeError, ValueError:
            pass
        raise InputError(
            f"the fitness function returned {value!r}; it must return a number"
            + ("." if goal is None else f" that can be compared with goal = {goal!r}.")
        )

    history = iterate_one_plus_one(evaluate, n, rng)
    for generation, (x, value) in zip(range(budget + 1), history, strict=False):
        if goal is not None and value >= goal:
            return generation, x, value
    return None, x, value
