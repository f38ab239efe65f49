"""Figure 3: one genotype drifts on the neutral set of the target."""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial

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
from checks.toussaint.shared.grammar import (
    THRESHOLDS,
    Alpha,
    Beta,
    Depth,
    Generations,
    GrammarRun,
    RunSpec,
    Samples,
)
from checks.toussaint.shared.plotting import BLUE, GREY, ORANGE
from evolve.self_adaptation.information import Floats
from evolve.self_adaptation.loop import compute_ranks
lazy from evolve.self_adaptation.grammar.runs import DriftRecord, simulate_drift

_MEASUREMENT_COUNT = 50
_MIN_CORRELATION = 0.25


@dataclass(frozen=True)
class Settings(GrammarRun):
    alpha: Alpha = Fraction(1, 1000)
    beta: Beta = Fraction(1, 10)
    depth: Depth = 10
    generations: Generations = 1000
    samples: Samples = 10_000


def run_experiment(settings: Settings, context: RunContext) -> ExperimentOutput:
    plan, count = settings.list_runs(), settings.runs
    runs = context.map(partial(_simulate_run, settings, context.seed), plan)
    usage = np.array([[record.rule_usage for record in records] for records in runs[:count]], float)
    shares = np.array([[record.modular_exploration for record in records] for records in runs])
    modular, without = shares[:count], shares[count:]
    own, crossed = (
        np.array(
            list(map(compute_rank_correlation, usage, np.roll(modular, shift, 0), strict=False))
        )
        for shift in (0, 1)
    )
    minimum = float(settings.alpha / 2)
    checks = [
        _check_correlation("rule usage and modular exploration correlate", own),
        _check_modularity("exploration is modular", modular, minimum),
        make_control(
            _check_correlation("one run's usage correlates with another's exploration", crossed)
        ),
        make_control(_check_modularity("exploration is modular with beta = 0", without, minimum)),
    ]
    header = ("run", "control", "generation", "rules", "rule_usage", "modular_exploration")
    rows = [
        (number, int(is_control), r.step, len(r.genotype.rules), *r[2:], r.genotype)
        for (is_control, number), records in zip(plan, runs, strict=True)
        for r in records
    ]
    typical = int(own.argsort()[count // 2])
    return ExperimentOutput(
        summary="While the phenotype stays the target, the rank correlation of rule usage and "
        f"modular exploration is {checks[0].value:.2f} (median of {count} runs), against "
        f"{checks[2].value:.2f} across runs. Of a million offspring, {checks[1].value * 1e6:,.0f} "
        f"repeat a mutation in another block, against {checks[3].value * 1e6:,.0f} without rules.",
        checks=checks,
        tables={"": Table((*header, "genotype"), rows)},
        draw=partial(_draw_figure, records=runs[typical], own=own, crossed=crossed),
        caption=f"Left: run {typical}, whose correlation is the median. Modular exploration is "
        f"the share of {settings.samples:,} offspring that have the same wrong letter at the same "
        "index of two blocks. Right: one dot for each run, and a bar at their median.",
    )


def compute_rank_correlation(first: Floats, second: Floats) -> float:
    """The rank correlation, or 0 if either series is constant."""
    if np.ptp(first) == 0 or np.ptp(second) == 0:
        return 0.0
    return float(np.corrcoef(compute_ranks(first), compute_ranks(second))[0, 1])


def _simulate_run(settings: Settings, seed: int, run_spec: RunSpec) -> list[DriftRecord]:

    encoding = settings.build_encoding(run_spec.is_control)
    times, rng = settings.list_times(_MEASUREMENT_COUNT), run_spec.create_generator(seed)
    return simulate_drift(encoding, settings.target, settings.period, times, settings.samples, rng)


def _check_correlation(name: str, correlations: Floats) -> Check:
    value = float(np.median(correlations))
    detail = f"Spearman, median over runs; at least {_MIN_CORRELATION}"
    return Check(name, value >= _MIN_CORRELATION, value, detail)


def _check_modularity(name: str, shares: Floats, minimum: float) -> Check:
    value = float(np.median(shares.mean(1)))
    return Check(name, value >= minimum, value, f"share of offspring, median; at least {minimum:g}")


def _draw_figure(figure: Figure, records: list[DriftRecord], own: Floats, crossed: Floats) -> None:
    figure.set_size_inches(9.6, 4.2)
    axes = figure.subplot_mosaic("ur;mr", width_ratios=(2.3, 1))
    steps = [record.step for record in records]
    axes["u"].plot(steps, [record.rule_usage for record in records], ".-", color=BLUE)
    axes["u"].set(title="One genotype drifts; its phenotype never changes", ylim=(0, None))
    axes["u"].set_ylabel("rule usage\n(symbols replaced)")
    axes["u"].locator_params(axis="y", integer=True)
    axes["m"].plot(steps, [100 * r.modular_exploration for r in records], ".-", color=ORANGE)
    axes["m"].set(xlabel="generation", ylabel="modular exploration\n(% of offspring)")
    axes["m"].set_ylim(bottom=0)
    right = axes["r"]
    for index, (values, colour) in enumerate(((own, BLUE), (crossed, GREY))):
        right.plot(index + np.linspace(-0.2, 0.2, len(values)), values, "o", color=colour)
        right.hlines(np.median(values), index - 0.3, index + 0.3, colour)
    right.axhline(_MIN_CORRELATION, color=GREY, linestyle=":", label="threshold")
    right.set_xticks((0, 1), ("within a run", "across runs\n(control)"))
    right.set(title="Do the two move together?", ylabel="rank correlation")
    right.legend()


EXPERIMENT = Experiment(
    index=2,
    title="Neutral drift of one genotype",
    source="Section V.2, Fig. 3",
    paper_says="One individual drifts on the neutral set of the target under (1+1) selection. Its "
    "use of rules and the probability of mutations that occur equally in other blocks vary in "
    "correlation. The axes of the figure are only relative.",
    settings=Settings,
    run=run_experiment,
    readings=(
        "The grammar and its variations are read as in the experiment paradigm.",
        "Rule usage is the number of symbols replaced while the parent is expanded. Modular "
        "exploration counts only offspring of the target's length.",
        f"We measure at {_MEASUREMENT_COUNT} evenly spaced generations. The control across runs "
        "can lie above 0, since every run starts without rules.",
        THRESHOLDS,
    ),
    slips=(
        "S2. Section V.2 prints the target with four blocks. Its next words, both captions and "
        "the 25 variables of Fig. 4 need five.",
    ),
)
