"""Figure 4: a population drifts towards short genotypes whose mutations follow the blocks."""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import combinations
from typing import Annotated

import numpy as np
lazy from matplotlib.figure import Figure

from checks.support.serialization import Check
from checks.toussaint.definition import (
    Experiment,
    ExperimentOutput,
    RunContext,
    Table,
    make_control,
)
from checks.toussaint.settings import IntegerReader
from checks.toussaint.shared.grammar import THRESHOLDS, GrammarRun, RunSpec
from checks.toussaint.shared.plotting import BAND, BLUE, GREY, draw_band, draw_information_maps
from evolve.self_adaptation.information import Floats, compute_contrast
from proofs.checker.errors import InputError
lazy from evolve.self_adaptation.grammar.runs import PopulationRecord, evolve_population

type Run = list[PopulationRecord]

_MEASUREMENT_COUNT = 40
_MAX_OFFSPRING = 10**6
_MIN_CONTRAST = 4
_CURVES = {
    "description_length": ("Description length", "symbols in a genotype"),
    "rules": ("Use of rules", "rules in a genotype"),
    "neutrality": ("Neutrality", "neutral share of offspring"),
}


@dataclass(frozen=True)
class Settings(GrammarRun):
    size: Annotated[int, IntegerReader("parents in the population", 1, 10_000)] = 100

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.size * self.samples > _MAX_OFFSPRING:
            raise InputError(
                f"--size times --samples is past the limit of {_MAX_OFFSPRING:,}. Lower one."
            )

    @property
    def curve_times(self) -> list[int]:
        return [0, *self.list_times(_MEASUREMENT_COUNT)]

    @property
    def map_times(self) -> list[int]:
        """The paper's generations 50, 500 and 2000, in proportion."""
        return sorted({-(-self.generations // part) for part in (40, 4, 1)})


def run_experiment(settings: Settings, context: RunContext) -> ExperimentOutput:
    plan, count = settings.list_runs(), settings.runs
    runs = context.map(partial(_simulate_run, settings, context.seed), plan)
    evolved, controls = runs[:count], runs[count:]
    checks, failures = (
        _check_thresholds(settings, evolved, ""),
        _check_thresholds(settings, controls, " with beta = 0"),
    )
    (number, typical), (control_number, typical_control) = (
        _find_median_run(settings, group) for group in (evolved, controls)
    )
    maps = {f"Generation {time}": bits for time, bits in _get_maps(typical).items()}
    maps[f"Control, {settings.generations}"] = _get_last_map(typical_control)
    length, neutrality, ratio = (check.value for check in checks)
    return ExperimentOutput(
        summary=f"After {settings.generations:,} generations the description length is "
        f"{length:.1f}, from {len(settings.target)} at the start, and {neutrality:.1%} of "
        f"offspring are neutral (medians of {count} runs). Positions an integer of blocks "
        f"apart share {ratio:.1f} times the information of other pairs. Without rules the figures "
        f"are {failures[0].value:.1f}, {failures[1].value:.1%} and {failures[2].value:.1f}.",
        checks=[*checks, *map(make_control, failures)],
        tables=_build_tables(settings, dict(zip(plan, runs, strict=True))),
        draw=partial(
            _draw_figure, settings=settings, evolved=evolved, controls=controls, maps=maps
        ),
        caption=f"{BAND} The maps show which positions of the offspring vary together in run "
        f"{number}, whose last contrast is the median, and likewise in control run "
        f"{control_number}. Stripes {settings.period} apart mirror the target's blocks.",
    )


def _simulate_run(settings: Settings, seed: int, run_spec: RunSpec) -> Run:

    return evolve_population(
        settings.build_encoding(run_spec.is_control),
        settings.target,
        settings.size,
        settings.curve_times,
        settings.map_times,
        settings.samples,
        run_spec.create_generator(seed),
    )


def _check_thresholds(settings: Settings, runs: list[Run], condition: str) -> list[Check]:
    """At the paper's settings the thresholds are 22, 0.67 and 4."""
    size = len(settings.target)
    max_length = float(Fraction(22, 25) * size)
    changed, changed_in_paper = 1 - (1 - settings.alpha) ** size, 1 - Fraction(49, 50) ** 25
    min_neutrality = float(1 - Fraction(33, 100) * changed / changed_in_paper)
    length = float(np.median([run[-1].description_length for run in runs]))
    neutrality = float(np.median([run[-1].neutrality for run in runs]))
    ratio = float(
        np.median([compute_contrast(_get_last_map(run), settings.period) for run in runs])
    )
    return [
        Check(
            f"the description gets shorter{condition}",
            length <= max_length,
            length,
            f"symbols, median over runs; at most {max_length:g}",
        ),
        Check(
            f"neutrality rises{condition}",
            neutrality >= min_neutrality,
            neutrality,
            f"share of offspring, median; at least {min_neutrality:.4g}",
        ),
        Check(
            f"mutual information follows the blocks{condition}",
            ratio >= _MIN_CONTRAST,
            ratio,
            f"contrast, median; at least {_MIN_CONTRAST}",
        ),
    ]


def _get_maps(run: Run) -> dict[int, Floats]:
    return {r.generation: r.information for r in run if r.information is not None}


def _get_last_map(run: Run) -> Floats:
    return _get_maps(run)[run[-1].generation]


def _find_median_run(settings: Settings, runs: list[Run]) -> tuple[int, Run]:
    order = sorted(
        enumerate(runs), key=lambda x: compute_contrast(_get_last_map(x[1]), settings.period)
    )
    return order[len(runs) // 2]


def _build_tables(settings: Settings, runs: dict[RunSpec, Run]) -> dict[str, Table]:
    curves, cells = [], []
    for (is_control, number), records in runs.items():
        for record in records:
            key, bits = (number, int(is_control), record.generation), record.information
            ratio = "" if bits is None else compute_contrast(bits, settings.period)
            curves.append((*key, *(getattr(record, name) for name in _CURVES), ratio))
            if bits is not None:
                pairs = combinations(range(len(bits)), 2)
                cells += [(*key, i + 1, j + 1, round(bits.item(i, j), 9)) for i, j in pairs]
    keys = ("run", "control", "generation")
    return {
        "": Table((*keys, *_CURVES, "contrast"), curves),
        "maps": Table((*keys, "position", "other_position", "bits"), cells),
    }


def _draw_figure(
    figure: Figure,
    settings: Settings,
    evolved: list[Run],
    controls: list[Run],
    maps: dict[str, Floats],
) -> None:
    figure.set_size_inches(9.6, 7)
    halves = figure.subfigures(2, 1, squeeze=False, height_ratios=(5, 6), facecolor="none")
    top, bottom = halves.ravel()
    curves, times = top.subplots(1, len(_CURVES)), [record.generation for record in evolved[0]]
    groups = ((evolved, BLUE, f"β = {settings.beta}"), (controls, GREY, "control: β = 0, no rules"))
    for axes, (name, (title, label)) in zip(curves, _CURVES.items(), strict=True):
        for runs, colour, condition in groups:
            draw_band(
                axes, times, [[getattr(r, name) for r in run] for run in runs], colour, condition
            )
        axes.set(title=title, xlabel="generation", ylabel=label)
    heading = f"Median and middle 90% of {settings.runs} runs"
    entries = curves[0].get_legend_handles_labels()
    top.legend(*entries, loc="outside upper center", ncols=2, title=heading)
    titled = {
        f"{x}\ncontrast {compute_contrast(bits, settings.period):.1f}": bits
        for x, bits in maps.items()
    }
    draw_information_maps(list(bottom.subplots(1, len(maps))), titled)


EXPERIMENT = Experiment(
    index=3,
    title="A population learns the target's structure",
    source="Section V.2, Fig. 4",
    paper_says="Under non-elitist selection by rank, a population of 100 drifts towards a higher "
    "neutral degree. It gets there by shorter descriptions, and to those by using rules. Maps of "
    "mutual information at generations 50, 500 and 2000 come to show the target's five blocks.",
    settings=Settings,
    run=run_experiment,
    readings=(
        "The grammar and its variations are read as in the experiment paradigm. The "
        "distance to the target counts mismatches, plus the difference in length.",
        "Each parent has one offspring. Ranks run from 1 for the worst, ties share their mean "
        "rank, and the new parents are drawn with replacement in proportion to rank.",
        "Neutrality is the share of offspring with their own parent's phenotype. Between the "
        "generations that have a map, it rests on a tenth of the samples.",
        "The maps use only offspring of the target's length: a change of length shifts every "
        "later position and hides the pattern. Contrast is the mean information of pairs a whole "
        "number of blocks apart, over that of the other pairs.",
        "A population's mutual information also holds its diversity: {00, 11} without mutation "
        "has 1 bit. Pleiotropy proper is that of one genotype's kernel.",
        "The effect depends on gamma, which the paper does not give. It is lost at --gamma 0.02.",
        THRESHOLDS,
    ),
)
