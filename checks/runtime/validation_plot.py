"""A user's hitting times and the model's, as two distribution functions."""

from pathlib import Path

import numpy as np

from checks.runtime.hypothesis_tests import Checkpoint
from checks.runtime.observations import Observations
from checks.support import plots

_MAX_POINTS = 2_000


def write_validation_plot(
    path: Path, data: Observations, checkpoints: list[Checkpoint], title: str
) -> None:
    finished = np.sort(data.times[np.isfinite(data.times)])
    end = np.where(np.isinf(data.times), data.budgets, data.times).max()
    observed = np.unique([0, *finished[:: 1 + len(finished) // _MAX_POINTS], end])
    fractions = np.searchsorted(finished, observed, side="right") / len(data.times)
    generations = [float(checkpoint.generation) for checkpoint in checkpoints]
    lower, upper = zip(*(checkpoint.probability for checkpoint in checkpoints), strict=True)
    censored = len(data.times) - len(finished)
    label = f"{len(data.times):,} runs" + f", {censored:,} censored" * bool(censored)
    with plots.use_style():
        figure = plots.create_figure(6.4, 3.8)
        axes = figure.subplots()
        axes.step(observed, fractions, where="post", color=plots.ORANGE, label=label)
        axes.fill_between(generations, lower, upper, color=plots.BLUE, alpha=0.2, linewidth=0)
        axes.plot(generations, lower, "o-", color=plots.BLUE, linewidth=0.8, label="model, exact")
        axes.set(xlabel="generation", ylabel="fraction finished", ylim=(-0.02, 1.02))
        axes.set_xlim(0, 1.1 * max(end, 1))
        axes.set_title(title, parse_math=False)
        axes.legend(loc="best")
        plots.save_figure(figure, path)
