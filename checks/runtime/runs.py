"""Independent runs of a model."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from checks.runtime.run_records import RecordLabels, RecordPaths, read_record_paths, write_records
from checks.runtime.settings import (
    Source,
    format_setting,
    format_source,
    load_model,
    setting_to_json,
)
from checks.support.parallel import parallel_map
from checks.support.serialization import Json, format_rational
from evolve.algorithms.instance import Instance, read_settings
from evolve.algorithms.simulation.simulator import Outcomes, Simulator, join_outcomes
from evolve.algorithms.simulation.state_space import Floats, StateSpace
from evolve.statistics import (
    CONFIDENCE,
    Interval,
    TimeSummary,
    compute_binomial_interval,
    summarize_times,
)
from proofs.numeric.inputs import NumberInput, read_integer

DEFAULT_RUNS = 1000
# Below this many runs, starting threads costs more than it saves.
_MIN_PARALLEL_RUNS = 20_000


@dataclass(frozen=True)
class ModelRuns:
    """`reached` runs met the goal at some time, and `successes` are in it at their end.

    The others are `censored` at `budget`. If there are any, the sample does not determine
    `mean_generations`, which is None: see evolve.statistics.TimeSummary for what it does estimate.
    A run stops early where it would stay in the goal but for a probability of `stop_error`.
    """

    instance: Instance = field(repr=False)
    start: Mapping[str, int]
    seed: int
    budget: int
    method: str
    summary: TimeSummary
    successes: int
    stop_error: float
    space: StateSpace = field(repr=False, compare=False)
    outcomes: Outcomes = field(repr=False, compare=False)
    files: tuple[Path, ...]
    notes: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return True

    @property
    def first_hits(self) -> Floats:
        """Each run's first generation in the goal, or infinity."""
        return self.outcomes.first_hits

    @property
    def runs(self) -> int:
        return self.summary.runs

    @property
    def censored(self) -> int:
        return self.summary.censored

    @property
    def reached(self) -> int:
        return self.runs - self.censored

    @property
    def mean_generations(self) -> float | None:
        return self.summary.mean

    @property
    def stderr_generations(self) -> float | None:
        return self.summary.stderr

    @property
    def restricted_mean_generations(self) -> float | None:
        return self.summary.restricted_mean

    @property
    def expected_running_time(self) -> float | None:
        return self.summary.expected_running_time

    @property
    def success_interval(self) -> Interval:
        return compute_binomial_interval(self.successes, self.runs)

    def to_json(self) -> Json:
        return setting_to_json(self.instance, self.start) | self.results_to_json()

    def results_to_json(self) -> Json:
        return {
            "budget": format_rational(self.budget),
            "method": self.method,
            "seed": self.seed,
            **self.summary.to_json(),
            "successes": self.successes,
            "reached": self.reached,
            "success_interval": {**self.success_interval._asdict(), "confidence": CONFIDENCE},
            "stop_error": self.stop_error,
            "files": list(map(str, self.files)),
            "notes": list(self.notes),
            "ok": self.ok,
        }


def run_model(
    file: Source,
    *,
    model: str | None = None,
    set: Mapping[str, object] = frozendict(),
    runs: NumberInput = DEFAULT_RUNS,
    budget: NumberInput | None = None,
    reference: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    csv: str | Path | None = None,
    ioh: str | Path | None = None,
    plot: str | Path | None = None,
) -> ModelRuns:
    """Simulate independent runs. The result depends on `seed`, and not on `jobs` or `scheduler`.

    `set` gives the parameters, and any state variables of the start. Without a `budget` of
    generations, a run ends at the goal. `reference` runs the plain algorithm on bit strings.

    >>> run_model("standard-models", model="onemax-rls", set={"n": 1, "x": 0}).mean_generations
    1.0
    """
    paths = read_record_paths(csv, ioh, plot)
    instance, start = read_settings(load_model(file, model), set, format_source(file))
    result = simulate_runs(
        instance,
        start,
        runs,
        None if budget is None else read_integer(budget, "budget"),
        seed,
        jobs,
        scheduler,
        paths,
        "reference" if reference else "table",
    )
    setting = format_setting(instance, start)
    labels = RecordLabels(
        state_columns=instance.model.state_variables,
        fitness_column="fitness",
        function_name=instance.model.name,
        algorithm_name=instance.model.name,
        algorithm_info=f"{setting}, seed {result.seed}",
        title=setting,
    )
    files, notes = write_records(paths, result.space, result.outcomes, result.budget, labels)
    return replace(result, files=files, notes=result.notes + notes)


def simulate_runs(
    instance: Instance,
    start: Mapping[str, int],
    runs: NumberInput,
    budget: int | None,
    seed: int,
    jobs: int | None = 1,
    scheduler: str | None = None,
    paths: RecordPaths | None = None,
    method: str = "table",
) -> ModelRuns:
    """The runs, with the trajectories that `paths` will need. Nothing is written."""
    run_count, seed = read_integer(runs, "runs", 1), read_integer(seed, "seed")
    jobs = None if jobs is None else read_integer(jobs, "jobs", 1)
    traced_runs = paths.traced_runs if paths else 0
    simulator = Simulator(instance, start, run_count, seed, budget, traced_runs, method)
    is_small = simulator.method == "table" and run_count < _MIN_PARALLEL_RUNS
    outcomes = join_outcomes(
        parallel_map(
            simulator.run_block,
            simulator.blocks,
            jobs=jobs or (1 if is_small or len(simulator.blocks) == 1 else None),
            scheduler=scheduler,
            description="Running",
            threads=method != "reference",
        )
    )
    notes = []
    if simulator.method == "generations":
        notes.append("This model has no transition table, so the runs go generation by generation.")
    if simulator.method != "table" and instance.has_adversary:
        notes.append(
            "The adversary favours every loss and hinders every gain. A worse one may exist."
        )
    return ModelRuns(
        instance=instance,
        start=start,
        seed=seed,
        budget=simulator.budget,
        method=simulator.method,
        summary=summarize_times(outcomes.first_hits, simulator.budget),
        successes=int(simulator.space.is_goal[outcomes.final_states].sum()),
        stop_error=simulator.stop_error,
        space=simulator.space,
        outcomes=outcomes,
        files=(),
        notes=tuple(notes),
    )
