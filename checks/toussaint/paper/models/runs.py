"""The five algorithms at work: on OneMax, on deceptive traps, and on the sphere."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Annotated, Any

import numpy as np
from numpy.random import Generator
lazy from matplotlib.figure import Figure

from checks.support.serialization import Check
from checks.toussaint.definition import ExperimentOutput, RunContext, Table, make_control
from checks.toussaint.paper.models.steps import check_boa_steps, check_simple_ga_steps
from checks.toussaint.settings import IntegerReader
from checks.toussaint.shared.grammar import Runs
from checks.toussaint.shared.plotting import BAND, BLUE, GREEN, GREY, ORANGE, PURPLE, RED, draw_band
from evolve.seeds import create_generator
from evolve.self_adaptation.information import Floats
from evolve.self_adaptation.loop import (
    Algorithm,
    Points,
    compute_ranks,
    evaluate_by_truncation,
    iter_generations,
    select_best,
)
from evolve.self_adaptation.models.gaussian import (
    Gaussian,
    build_cma,
    compute_second_moment,
    compute_squared_mean,
)
from evolve.self_adaptation.models.genetic import build_simple_ga
from evolve.self_adaptation.models.learning import (
    build_boa,
    build_dependency_tree,
    build_fda,
    make_uniform_pairs,
)
from evolve.self_adaptation.models.network import make_block_structure, make_uniform_network

type Fitness = Callable[[Points], Floats]
type Curves = dict[tuple[str, str], Floats]  # by problem and algorithm: a row for each run

GA, TREE, FDA, BOA, BITS = "simple GA", "dependency tree", "FDA", "BOA", "independent bits"
PRINTED, MOMENT = "CMA, eq. (14) as printed", "CMA, second moment"
ONEMAX, TRAPS, SPHERE = "OneMax", "traps", "sphere"
_COLOURS = {GA: PURPLE, TREE: GREEN, FDA: BLUE, BOA: ORANGE, BITS: GREY, PRINTED: RED, MOMENT: BLUE}
_PAIRS = [(problem, name) for problem in (ONEMAX, TRAPS) for name in (GA, TREE, FDA, BOA, BITS)]
_PAIRS += [(SPHERE, PRINTED), (SPHERE, MOMENT)]

_TRAP_BITS = 4
_CMA_GENERATIONS = 1000
_CONVERGENCE_THRESHOLD = 1e-8


@dataclass(frozen=True)
class Settings:
    traps: Annotated[
        int, IntegerReader(f"deceptive traps of {_TRAP_BITS} bits in a string", 1, 25)
    ] = 5
    size: Annotated[int, IntegerReader("offspring in a generation on bit strings", 4, 10_000)] = (
        1000
    )
    generations: Annotated[int, IntegerReader("generations on bit strings", 1, 1000)] = 25
    runs: Runs = 20


def run_experiment(settings: Settings, context: RunContext) -> ExperimentOutput:
    runs = context.map(partial(_simulate_run, settings, context.seed), range(settings.runs))
    curves = dict(zip(_PAIRS, map(np.array, zip(*runs, strict=True)), strict=True))
    last = {pair: float(np.median(rows[:, -1])) for pair, rows in curves.items()}
    optimum, start = _TRAP_BITS * settings.traps, float(np.median(curves[ONEMAX, GA][:, 0]))

    def check_solved(name: str, problem: str) -> Check:
        value, detail = last[problem, name], f"mean fitness, median; within 1/2 of {optimum}"
        return Check(f"{problem} solved by {name}", value > optimum - 1 / 2, value, detail)

    def check_converged(name: str) -> Check:
        value, detail = last[SPHERE, name], f"|p|², median; below {_CONVERGENCE_THRESHOLD:g}"
        return Check(f"sphere solved by {name}", value < _CONVERGENCE_THRESHOLD, value, detail)

    rng = create_generator(context.seed)
    sample = rng.integers(2, size=(2000, 2 * _TRAP_BITS))
    stalls = curves[SPHERE, PRINTED][:, -1]
    rows = [
        (problem, name, number, generation, value)
        for (problem, name), values in curves.items()
        for number, row in enumerate(values.tolist())
        for generation, value in enumerate(row, 1)
    ]
    return ExperimentOutput(
        summary=f"The loop is the same and the model decides. On traps with an optimum of {optimum}"
        f", FDA ends at a mean fitness of {last[TRAPS, FDA]:.1f} and BOA at {last[TRAPS, BOA]:.1f}"
        f", but independent bits at {last[TRAPS, BITS]:.1f}. CMA with eq. (14) as printed stalls "
        f"at |p|² from {stalls.min():.0f} to {stalls.max():.0f}; with the second moment of the "
        f"steps every run ends at {curves[SPHERE, MOMENT][:, -1].max():.1g} or less.",
        checks=[
            Check(
                f"{ONEMAX} improved by {GA}",
                last[ONEMAX, GA] > start + 1,
                last[ONEMAX, GA],
                f"mean fitness, median; 1 more than the first generation's {start:.1f}",
            ),
            *(check_solved(name, ONEMAX) for name in (TREE, FDA, BOA, BITS)),
            *(check_solved(name, TRAPS) for name in (FDA, BOA)),
            check_converged(MOMENT),
            check_boa_steps(sample[select_best(_evaluate_traps(sample), len(sample) // 4)]),
            *check_simple_ga_steps(rng),
            make_control(check_solved(BITS, TRAPS)),
            make_control(check_converged(PRINTED)),
        ],
        tables={"": Table(("problem", "algorithm", "run", "generation", "value"), rows)},
        draw=partial(_draw_figure, curves=curves, optimum=optimum),
        caption=f"{BAND} OneMax counts ones. A trap of {_TRAP_BITS} bits scores {_TRAP_BITS} if "
        f"all are 1, and otherwise {_TRAP_BITS - 1} less its number of ones, "
        "so single bits point the wrong way.",
    )


def _simulate_run(settings: Settings, seed: int, number: int) -> list[list[float]]:
    curves = []
    for index, (problem, name) in enumerate(_PAIRS):
        rng = create_generator(seed, index, number)
        if problem == SPHERE:
            curves.append(_run_on_sphere(name, rng))
        else:
            curves.append(
                _run_on_bit_strings(
                    name, _evaluate_onemax if problem == ONEMAX else _evaluate_traps, settings, rng
                )
            )
    return curves


def _evaluate_onemax(points: Points) -> Floats:
    ones: Floats = points.sum(1)
    return ones


def _evaluate_traps(points: Points) -> Floats:
    ones = points.reshape(len(points), -1, _TRAP_BITS).sum(2)
    scores: Floats = np.where(ones == _TRAP_BITS, _TRAP_BITS, _TRAP_BITS - 1 - ones).sum(1)
    return scores


def _run_on_bit_strings(
    name: str, fitness: Fitness, settings: Settings, rng: Generator
) -> list[float]:
    """The mean fitness of each generation's sample."""
    bits, size = _TRAP_BITS * settings.traps, settings.size

    def select_better_half(points: Points) -> Floats:
        return evaluate_by_truncation(fitness(points), size // 2)

    # Fitness plus 1 for the GA, since a sample of nothing but zeros has no evaluation density.
    setups: dict[str, tuple[Algorithm[Any], Any]] = {
        GA: (
            build_simple_ga(lambda points: fitness(points) + 1, 1 / (4 * bits), size),
            rng.integers(2, size=(size // 2, bits)),
        ),
        TREE: (build_dependency_tree(select_better_half, size, 1 / 2), make_uniform_pairs(bits)),
        FDA: (
            build_fda(select_better_half, size, make_block_structure(bits, _TRAP_BITS)),
            make_uniform_network(bits),
        ),
        BOA: (build_boa(select_better_half, size, _TRAP_BITS - 1), make_uniform_network(bits)),
        BITS: (
            build_fda(select_better_half, size, make_block_structure(bits, 1)),
            make_uniform_network(bits),
        ),
    }
    generations = islice(iter_generations(*setups[name], rng), settings.generations)
    return [float(fitness(generation.points).mean()) for generation in generations]


def _run_on_sphere(name: str, rng: Generator) -> list[float]:
    """|p|² of the centre after each generation."""
    estimator = compute_squared_mean if name == PRINTED else compute_second_moment
    algorithm = build_cma(lambda points: compute_ranks(-(points**2).sum(1)), 20, 1 / 10, estimator)
    generations = iter_generations(algorithm, Gaussian(np.full(10, 10.0), np.eye(10)), rng)
    return [float((g.parameters.centre**2).sum()) for g in islice(generations, _CMA_GENERATIONS)]


def _draw_figure(figure: Figure, curves: Curves, optimum: int) -> None:
    figure.set_size_inches(9.6, 3.8)
    panels = dict(zip((ONEMAX, TRAPS, SPHERE), figure.subplots(1, 3), strict=True))
    for (problem, name), rows in curves.items():
        draw_band(panels[problem], range(1, rows.shape[1] + 1), rows, _COLOURS[name], name)
    for problem, title in ((ONEMAX, "OneMax"), (TRAPS, "Deceptive traps")):
        panels[problem].axhline(optimum, color=GREY, linestyle=":", label="optimum")
        panels[problem].set(title=f"{title}, {optimum} bits", xlabel="generation")
        panels[problem].set_ylabel("mean fitness of the sample")
    panels[SPHERE].set(title="Sphere, 10 dimensions", xlabel="generation", yscale="log")
    panels[SPHERE].set_ylabel("|p|², to be minimised")
    panels[SPHERE].legend(loc="lower left")
    figure.legend(*panels[TRAPS].get_legend_handles_labels(), loc="outside lower left", ncols=6)
