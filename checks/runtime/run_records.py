"""Runs as CSV, in the IOHprofiler format, and as a plot."""

import json
import math
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from checks.support import files
from evolve.algorithms.simulation.simulator import MAX_TRACED_RUNS, Outcomes
from evolve.algorithms.simulation.state_space import StateSpace
from proofs.checker.errors import InputError
lazy from checks.support import plots
lazy from checks.support.output_directory import open_output_directory

PLOTTED_RUNS = 30
_IOH_FORMAT = "0.3.5"
_MAX_PLOTTED_VALUE = 1e300
_CSV_CHUNK = 10_000

# (generation, index of the state)
type Trajectory = list[tuple[int, int]]


class RecordPaths(NamedTuple):
    csv: Path | None
    ioh: Path | None
    plot: Path | None

    @property
    def traced_runs(self) -> int:
        return MAX_TRACED_RUNS if self.ioh else PLOTTED_RUNS if self.plot else 0


class RecordLabels(NamedTuple):
    """`set_up_axes` may restyle the plot, and returns the value to draw for each state."""

    state_columns: tuple[str, ...]
    fitness_column: str
    function_name: str
    algorithm_name: str
    algorithm_info: str
    title: str
    set_up_axes: Callable[[Any], Any] | None = None


def read_record_paths(csv: object, ioh: object, plot: object) -> RecordPaths:
    """Refuse an unusable path before any work is done."""
    given = {"csv": csv, "ioh": ioh, "plot": plot}
    paths = RecordPaths(*(None if x is None else files.read_path(x, k) for k, x in given.items()))
    if paths.plot:
        files.get_plot_suffix(paths.plot)
    resolved = [path.resolve() for path in paths if path]
    if len(set(resolved)) < len(resolved):
        raise InputError("csv, ioh and plot must be different paths.")
    return paths


def write_records(
    paths: RecordPaths, space: StateSpace, outcomes: Outcomes, budget: int, labels: RecordLabels
) -> tuple[tuple[Path, ...], tuple[str, ...]]:
    """Return the files that were written, and notes on what they leave out."""
    trajectories = list(_iterate_trajectories(space, outcomes, budget))
    written, notes = [], []
    if paths.ioh:
        written += _write_ioh(paths.ioh, space, trajectories, labels)
        if len(outcomes.first_hits) > MAX_TRACED_RUNS:
            notes.append(f"The IOHprofiler files hold the first {MAX_TRACED_RUNS:,} runs.")
    if paths.plot:
        mean = float(outcomes.first_hits.mean())
        _write_plot(paths.plot, space, trajectories[:PLOTTED_RUNS], mean, labels)
        written.append(paths.plot)
    if paths.csv:
        _write_csv(paths.csv, space, outcomes, labels)
        written.append(paths.csv)
    if not outcomes.is_trace_complete:
        notes.append("These runs make too many moves to list: their paths show only some of them.")
    return tuple(written), tuple(notes)


def _iterate_trajectories(
    space: StateSpace, outcomes: Outcomes, budget: int
) -> Iterator[Trajectory]:
    """Each change of fitness from the start to the first hit, or else to the end of the budget."""
    for run, (generations, states) in enumerate(outcomes.trajectories):
        is_change = np.diff(space.levels[states], prepend=-1) != 0
        pairs = map(int, generations[is_change].tolist()), states[is_change].tolist()
        points = list(zip(*pairs, strict=True))
        hit = outcomes.first_hits[run]
        if (end := budget if hit == math.inf else int(hit)) > points[-1][0]:
            points.append((end, int(outcomes.hit_states[run])))
        yield points


def _write_csv(path: Path, space: StateSpace, outcomes: Outcomes, labels: RecordLabels) -> None:
    endings = {
        i: (int(space.is_goal[i]), *space.counts[i].tolist(), repr(float(space.fitness[i])))
        for i in np.flatnonzero(np.bincount(outcomes.final_states)).tolist()
    }

    def iterate_rows() -> Iterator[tuple[object, ...]]:
        for first in range(0, len(outcomes.first_hits), _CSV_CHUNK):
            chunk = slice(first, first + _CSV_CHUNK)
            pairs = outcomes.first_hits[chunk].tolist(), outcomes.final_states[chunk].tolist()
            for run, (hit, final) in enumerate(zip(*pairs, strict=True), first):
                yield run, "" if hit == math.inf else int(hit), *endings[final]

    finals = (f"final_{name}" for name in (*labels.state_columns, labels.fitness_column))
    files.write_csv(path, ("run", "generations", "success", *finals), iterate_rows())


def _write_ioh(
    directory: Path, space: StateSpace, trajectories: list[Trajectory], labels: RecordLabels
) -> list[Path]:
    """Generation g ends with evaluation g * offspring + 1, and its value is the true fitness."""
    offspring, dimension = space.instance.offspring, space.instance.length
    if any(points[-1][0] * offspring + 1 >= 2**63 for points in trajectories):
        raise InputError(
            "these runs are past IOHprofiler's limit of 2^63 evaluations. Use --csv, or a --budget."
        )
    if not np.isfinite(space.fitness).all():
        raise InputError("the fitness is past IOHprofiler's limit of a double. Use --csv.")
    fitness, name = space.fitness.tolist(), re.sub(r"[^\w-]", "_", labels.function_name)
    data = Path(f"data_f1_{name}") / f"IOHprofiler_f1_DIM{dimension}.dat"
    sections, runs = [], []
    for points in trajectories:
        lines = (f"{g * offspring + 1} {fitness[state]!r}\n" for g, state in points)
        sections.append("evaluations raw_y\n" + "".join(lines))
        generation, state = max(points, key=lambda point: fitness[point[1]])
        counts = space.counts[state].tolist()
        best = {"evals": generation * offspring + 1, "y": fitness[state], "x": counts}
        runs.append({"instance": 1, "evals": points[-1][0] * offspring + 1, "best": best})
    description = {
        "version": _IOH_FORMAT,
        "suite": "evocert",
        "function_id": 1,
        "function_name": labels.function_name,
        "maximization": True,
        "algorithm": {"name": labels.algorithm_name, "info": labels.algorithm_info},
        "attributes": ["evaluations", "raw_y"],
        "scenarios": [{"dimension": dimension, "path": data.as_posix(), "runs": runs}],
    }
    index = f"IOHprofiler_f1_{name}_DIM{dimension}.json"
    with open_output_directory(directory) as output:
        files.write_text(output.staging / data, "".join(sections))
        files.write_text(output.staging / index, json.dumps(description) + "\n")
    return [directory / index, directory / data]


def _write_plot(
    path: Path, space: StateSpace, trajectories: list[Trajectory], mean: float, labels: RecordLabels
) -> None:
    with plots.use_style():
        figure = plots.create_figure(6.4, 3.8)
        axes = figure.subplots()
        axes.set(xlabel="generation", ylabel="fitness")
        axes.set_xscale("symlog", linthresh=1, linscale=0.8)
        values = labels.set_up_axes(axes) if labels.set_up_axes else space.fitness
        if not np.abs(values).max() < _MAX_PLOTTED_VALUE:
            values = space.levels
            axes.set_ylabel("rank of the fitness")
        for points in trajectories:
            generations, states = [float(g) for g, _ in points], [state for _, state in points]
            axes.step(generations, values[states], where="post", color=plots.BLUE, alpha=0.35)
            axes.plot(generations[-1], values[states[-1]], "o", color=plots.BLUE, clip_on=False)
        if mean < math.inf:
            axes.axvline(mean, color=plots.GREY, linestyle=":", label="mean first hit")
        axes.set_xlim(0, 2 * max(1.0, *(float(points[-1][0]) for points in trajectories)))
        count = f"{len(trajectories)} runs" if len(trajectories) > 1 else "One run"
        axes.set_title(f"{count} of {labels.title}", parse_math=False)
        if axes.get_legend_handles_labels()[0]:
            axes.legend(loc="lower left" if labels.set_up_axes else "upper left")
        plots.save_figure(figure, path)
