"""The report's plots, as inline SVG. Each yields nothing for a section that did not finish."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby
from math import log10
from operator import itemgetter
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from checks.support import plots
from checks.support.serialization import Json

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_COLOURS = (*plots.COLOURS, plots.INK)
_PLOTTED_P = ("1/4", "1/3", "1/2")


class Plot(NamedTuple):
    svg: str
    caption: str


def plot_enumeration(enumeration: Json) -> Iterator[Plot]:
    cases = [case for case in enumeration.get("cases", ()) if case["p"] in _PLOTTED_P]
    if cases:
        with plots.use_style():
            yield _plot_gaps(cases)
            yield _plot_gap_ratios(cases)


def plot_convergence(convergence: Json) -> Iterator[Plot]:
    with plots.use_style():
        if convergence.get("runs"):
            yield _plot_runs(convergence["runs"])
        if convergence.get("scaling"):
            yield _plot_scaling(convergence["scaling"])


def plot_theorems(runtime: Json) -> Iterator[Plot]:
    """One row for each theorem, and in it one line for each size."""
    means = [x for x in runtime.get("theorems", ()) if x["quantity"] == "expected_time"]
    others = [x for x in runtime.get("theorems", ()) if x["quantity"] != "expected_time"]
    with plots.use_style():
        if means:
            yield _plot_three_ways(means, "mean generations", is_logarithmic=True)
        if others:
            yield _plot_three_ways(others, "probability", is_logarithmic=False)


def _plot_three_ways(theorems: list[Json], label: str, is_logarithmic: bool) -> Plot:
    def scale_value(number: str | float) -> float:
        return log10(max(float(number), 1)) if is_logarithmic else min(max(float(number), 0), 1)

    height = 1 + 0.4 * len(theorems)
    figure = Figure(figsize=(8, height))
    axes = figure.add_axes((0.3, 0.55 / height, 0.68, 1 - 0.95 / height), xlabel=label)
    rows = [row for theorem in theorems for row in theorem["points"]]
    positions = [
        index + 0.8 * ((rank + 0.5) / len(theorem["points"]) - 0.5)
        for index, theorem in enumerate(theorems)
        for rank in range(len(theorem["points"]))
    ]
    bounds = [scale_value(row["bound"]["lower"]) for row in rows]
    exact = [scale_value(row["exact"]["upper"]) for row in rows]
    axes.hlines(positions, exact, bounds, plots.GREY, linewidth=0.6)
    axes.plot(bounds, positions, "|", color=plots.RED, markeredgewidth=2, label="certified bound")
    axes.plot(exact, positions, "o", color=plots.BLUE, fillstyle="none", label="exact chain")
    runs = [scale_value(row["runs"]["value"]) for row in rows]
    axes.plot(runs, positions, "+", color=plots.INK, markersize=4, label="runs")
    axes.set_yticks(range(len(theorems)), [theorem["id"] for theorem in theorems], parse_math=False)
    axes.set_ylim(len(theorems) - 0.5, -0.5)
    if is_logarithmic:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.xaxis.set_major_formatter(_format_power_of_ten)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3)
    caption = "Each theorem has one line for each string length, the shortest at the top."
    return Plot(plots.render_svg(figure), caption)


def _plot_gaps(cases: list[Json]) -> Plot:
    figure, axes = _create_axes("frontier q", "gap in Perf")
    for (label, rows), colour in zip(_group_gaps_by_lemma(cases), _COLOURS, strict=False):
        qs = [row["q"] for row in rows]
        axes.plot(qs, [_compute_log10(row["bound"]) for row in rows], color=colour, label=label)
        axes.plot(qs, [_compute_log10(row["smallest"]) for row in rows], "o", color=colour)
    axes.yaxis.set_major_formatter(_format_power_of_ten)
    axes.legend(loc="lower left", labelspacing=0.15)
    return Plot(
        plots.render_svg(figure), "Each lemma's bound (line) and the smallest gap seen (dots)."
    )


def _plot_gap_ratios(cases: list[Json]) -> Plot:
    figure, axes = _create_axes("frontier q", "smallest gap / bound", has_integer_y=False)
    for (_, rows), colour in zip(_group_gaps_by_lemma(cases), _COLOURS, strict=False):
        ratios = [float(Fraction(row["smallest"]) / Fraction(row["bound"])) for row in rows]
        axes.plot([row["q"] for row in rows], ratios, "o-", color=colour)
    axes.axhspan(0.8, 1, color=plots.RED, alpha=0.12, linewidth=0)
    caption = (
        "The same as a ratio. At 1 a bound is attained; a dot in the red band would refute it."
    )
    return Plot(plots.render_svg(figure), caption)


def _group_gaps_by_lemma(cases: list[Json]) -> Iterator[tuple[str, list[Json]]]:
    """The paper's own lemmas on two hypotheses. From q = n/2 the closest pairs do not fit in n."""
    for case in cases:
        for name, group in groupby(case["gaps"], itemgetter("lemma")):
            rows = [x for x in group if min(Fraction(x["bound"]), Fraction(x["smallest"])) > 0]
            rows = [x for x in rows if 2 * x["q"] < case["n"]]
            if rows and rows[0]["worse"] and "," not in name:
                yield f"{name}, p = {case['p']}", rows


def _plot_runs(runs: list[Json]) -> Plot:
    figure, axes = _create_axes("exact mean, from the chain", "generations")
    shown = [run for run in runs if run["covered"] and run["mean_generations"]]
    exact = [_compute_log10(run["expected_generations"]["upper"]) for run in shown]
    axes.plot(sorted(exact), sorted(exact), color=plots.GREY, linewidth=1, label="equal")
    axes.plot(
        exact, [_compute_log10(x["mean_generations"]) for x in shown], "o", label="mean of the runs"
    )
    bounds = [_compute_log10(run["mean_bound"]["lower"]) for run in shown]
    axes.plot(exact, bounds, "v", label="certified bound on the mean")
    axes.xaxis.set_major_formatter(_format_power_of_ten)
    axes.yaxis.set_major_formatter(_format_power_of_ten)
    axes.legend(loc="lower right")
    return Plot(
        plots.render_svg(figure), "Generations until Perf > 1 − ε, for each row of the table."
    )


def _plot_scaling(setups: list[Json]) -> Plot:
    figure, axes = _create_axes("variables n", "mean generations")
    for setup, colour in zip(setups, plots.COLOURS, strict=False):
        points = setup["points"]
        sizes = [_compute_log10(point["n"]) for point in points]
        worst = [_compute_log10(point["worst_case"]["upper"]) for point in points]
        axes.plot(sizes, worst, "o-", color=colour, label=setup["name"])
        bounds = [_compute_log10(point["mean_bound"]["lower"]) for point in points]
        axes.plot(sizes, bounds, "--", color=colour, linewidth=1)
    axes.xaxis.set_major_formatter(_format_power_of_ten)
    axes.yaxis.set_major_formatter(_format_power_of_ten)
    axes.legend(loc="upper left")
    caption = "The exact mean under the worst estimates (dots) and its certified bound (dashed)."
    return Plot(plots.render_svg(figure), caption)


def _create_axes(x_label: str, y_label: str, has_integer_y: bool = True) -> tuple[Figure, Axes]:
    """Fixed margins, and logarithms taken by hand: layouts and log axes take most of the time."""
    figure = Figure(figsize=(4.8, 3.5))
    axes = figure.add_axes((0.15, 0.14, 0.82, 0.83), xlabel=x_label, ylabel=y_label)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=has_integer_y))
    return figure, axes


def _compute_log10(number: str | float) -> float:
    """An infinite time is left out of the plot."""
    return log10(float(number) if number == "inf" else Fraction(number))


def _format_power_of_ten(exponent: float, _position: float) -> str:
    nearest_integer = round(exponent)
    return (
        "10" + str(nearest_integer).translate(_SUPERSCRIPTS)
        if nearest_integer == exponent
        else f"{10**exponent:.3g}"
    )
