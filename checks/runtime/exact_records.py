"""A table of exact times as CSV and as a plot."""

import math
from fractions import Fraction
from pathlib import Path

from checks.runtime.exact_results import ExactTable, ExactTimes
from checks.support import files
from checks.support.serialization import format_enclosure
from checks.support.terminal import format_decimal
from evolve.markov import Enclosure
from proofs.checker.syntax import Expr
from proofs.language.printer import format_expr
from proofs.numeric.evaluate import enclose_value
lazy from checks.support import plots

_CSV_DIGITS = 15
# An axis whose values span at least this ratio is logarithmic.
_MIN_LOG_RATIO = 20
_MAX_LEGEND_ENTRIES = 12


def write_exact_csv(path: Path, table: ExactTable) -> None:
    """Write each figure as a number, which is empty unless it has 15 digits, and as two bounds."""
    rows = list(map(_list_cells, table))
    files.write_csv(path, [name for name, _ in rows[0]], ([x for _, x in row] for row in rows))


def _list_cells(times: ExactTimes) -> list[tuple[str, object]]:
    # A spreadsheet would read 1/2 as a date, so values are decimals.
    cells: list[tuple[str, object]] = [
        (name, format_decimal(_approximate(value), 17)) for name, value in times.setting.items()
    ]
    cells += [
        (name, x) for name, x in (("within", times.within), ("at", times.at)) if x is not None
    ]
    figures = {
        "expected_generations": times.expected_generations,
        "reach_probability": times.reach_probability,
        "within_probability": times.within_probability,
        "at_probability": times.at_probability,
        **{f"quantile_{format_decimal(q, 17)}": x for q, x in times.quantiles.items()},
    }
    for name, enclosure in figures.items():
        if enclosure is not None:
            value = format_decimal(enclosure.upper, _CSV_DIGITS) if enclosure.is_narrow() else ""
            bounds = format_enclosure(enclosure.lower, enclosure.upper)
            cells += [(name, value), *((f"{name}_{end}", x) for end, x in bounds.items())]
    return cells


def write_exact_plot(path: Path, table: ExactTable) -> None:
    """Draw the mean and the quantiles against the first varied name, for each other value."""
    axis_name, *other_names = table.varied
    series: dict[str, list[tuple[float, Enclosure]]] = {}
    for row in table:
        others = [f"{name} = {format_expr(row.setting[name])}" for name in other_names]
        quantiles = {f"{format_decimal(100 * q)}% quantile": x for q, x in row.quantiles.items()}
        for label, time in {"mean": row.expected_generations, **quantiles}.items():
            point = float(_approximate(row.setting[axis_name])), time
            series.setdefault(", ".join([label, *others]), []).append(point)
    times = [time.upper for points in series.values() for _, time in points]
    finite = [time for time in times if time != math.inf]
    # matplotlib's logarithmic axes end near 10^300, so larger times are drawn as exponents.
    has_huge_time = max(finite, default=0) > 10**250

    def get_height(time: Fraction | float) -> float:
        if not isinstance(time, Fraction) or (has_huge_time and not time):
            return math.nan
        return (
            math.log10(time.numerator) - math.log10(time.denominator)
            if has_huge_time
            else float(time)
        )

    with plots.use_style():
        figure = plots.create_figure()
        axes = figure.subplots()
        for label, points in series.items():
            points.sort(key=lambda point: point[0])
            heights = [get_height(time.upper) for _, time in points]
            axes.plot([x for x, _ in points], heights, marker="o", markersize=3, label=label)
        if _spans_magnitudes([x for points in series.values() for x, _ in points]):
            axes.set_xscale("log")
        if not has_huge_time and _spans_magnitudes(finite):
            axes.set_yscale("log")
        omitted = " (infinite times are not drawn)" * (len(finite) < len(times))
        axes.set_title(table[0].instance.model.name + omitted, parse_math=False)
        axes.set(
            xlabel=axis_name, ylabel="log10 of generations" if has_huge_time else "generations"
        )
        if len(series) <= _MAX_LEGEND_ENTRIES:
            axes.legend()
    plots.save_figure(figure, path)


def _spans_magnitudes(values: list[Fraction | float]) -> bool:
    return bool(values) and 0 < _MIN_LOG_RATIO * min(values) <= max(values)


def _approximate(value: Expr) -> Fraction:
    return enclose_value(value)[0]
