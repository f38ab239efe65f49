"""Independent runs within the certified budget, as the model `conjunctions`."""

import math
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from checks.diochnos.evolution.hitting import setting_to_json
from checks.diochnos.evolution.model import get_start, make_conjunction_instance
from checks.diochnos.evolution.parameters import Bounds, Options, bounds
from checks.runtime.run_records import RecordLabels, read_record_paths, write_records
from checks.runtime.runs import DEFAULT_RUNS, ModelRuns, simulate_runs
from checks.support.serialization import Json, format_rational
from evolve.algorithms.simulation.state_space import Floats
from evolve.conjunctions.problem import Estimates, Problem, State
from proofs.numeric.inputs import NumberInput
lazy from checks.support import plots


@dataclass(frozen=True)
class Runs(ModelRuns):
    """The goal is Perf > 1 - eps. `successes` are in it at the end of the budget."""

    bounds: Bounds
    problem: Problem
    estimates: Estimates

    @property
    def ok(self) -> bool:
        """False if a theorem applies, and the runs show a success rate below 1 - delta."""
        return not self.bounds.covered or self.success_interval.upper >= 1 - self.bounds.delta

    def to_json(self) -> Json:
        setting = setting_to_json(self.bounds, self.problem, self.estimates)
        return setting | self.results_to_json() | {"notes": [*self.notes, *self.bounds.notes]}


def run_conjunctions(
    n: NumberInput,
    p: NumberInput,
    eps: NumberInput,
    target_size: NumberInput,
    *,
    runs: NumberInput = DEFAULT_RUNS,
    start: State = (0, 0),
    estimates: Estimates = "sampled",
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    csv: str | Path | None = None,
    ioh: str | Path | None = None,
    plot: str | Path | None = None,
    **options: Unpack[Options],
) -> Runs:
    """Simulate independent runs. The result depends on `seed`, and not on `jobs` or `scheduler`.

    `csv` is a file with a row per run, `ioh` a directory for IOHprofiler, and `plot` a picture of
    trajectories. `options` are those of `bounds`.

    >>> run_conjunctions(20, "1/2", "1/10", 3, runs=100).successes
    100
    """
    paths = read_record_paths(csv, ioh, plot)
    certified = bounds(n, p, eps, **options)
    problem = certified.create_problem(target_size, start)
    instance, budget = make_conjunction_instance(problem, estimates), certified.generations
    simulated = simulate_runs(
        instance, get_start(problem), runs, budget, seed, jobs, scheduler, paths
    )
    result = Runs(**vars(simulated), bounds=certified, problem=problem, estimates=estimates)
    files, notes = write_records(paths, result.space, result.outcomes, budget, _get_labels(result))
    return replace(result, files=files, notes=result.notes + notes)


def _get_labels(result: Runs) -> RecordLabels:
    parameters, size = result.bounds, result.problem.target_size
    return RecordLabels(
        state_columns=("good", "bad"),
        fitness_column="perf",
        function_name="MonotoneConjunction",
        algorithm_name=f"algorithm-{parameters.algorithm}",
        algorithm_info=f"p={parameters.p_text} eps={format_rational(parameters.eps)} "
        f"target_size={size} estimates={result.estimates} seed={result.seed}"
        + f" ({parameters.theorem.label})"
        * parameters.is_all_p,
        title=f"algorithm {parameters.algorithm}: n = {parameters.n:,}, p = {parameters.p_text}, "
        f"target of {size:,}" + f"\n{parameters.theorem.label}" * parameters.is_all_p,
        set_up_axes=partial(_set_up_error_axes, result),
    )


def _set_up_error_axes(result: Runs, axes: Any) -> Floats:
    eps = result.bounds.eps
    axes.axhline(float(eps), color=plots.RED, linestyle="--", label="eps")
    axes.set_yscale("symlog", linthresh=10.0 ** math.floor(math.log10(eps) - 1))
    axes.set(ylabel="error, 1 - Perf", ylim=(0, 2.5))
    errors: Floats = 1 - result.space.fitness
    return errors
