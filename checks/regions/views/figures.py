"""A map as a figure: one strip, or a phase map with a strip for each row."""

from itertools import pairwise
from textwrap import fill

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import MaxNLocator

from checks.regions.notation import format_end
from checks.regions.views.layout import Window, get_rows, is_single_value
from checks.regions.views.text import format_heading
from checks.support import plots
from checks.support.serialization import Json
from checks.support.terminal import escape_control_characters

# Failure is also hatched, so that the figure is readable without colour vision.
_FILLS: dict[str, Json] = {
    "holds": {"facecolor": plots.VERDICT_COLOURS["holds"]},
    "fails": {"facecolor": plots.VERDICT_COLOURS["fails"], "hatch": "///"},
    "unknown": {"facecolor": plots.VERDICT_COLOURS["unknown"]},
    "no admissible point": {"facecolor": plots.SKY},
}
_HATCH_COLOUR = "#ffffff50"
_MIN_WIDTH_RATIO = 1 / 200  # of the width, so that a single point shows
_LABEL_WIDTH_RATIO = 1 / 8
_MAX_LABELLED_ROWS, _MAX_LEGEND_LENGTH = 12, 40


def draw_map(result: Json) -> Figure:
    rows, window = get_rows(result), Window.from_result(result)
    row_window = Window.from_result(result, 1) if "rows" in result else Window(0, 1, False)
    with plots.use_style():
        figure = plots.create_figure(7.2, min(1.45 + 0.42 * len(rows), 5.6))
        axes = figure.subplots()
        for row in rows:
            band = row_window.clip_interval(row) if "rows" in result else (0, 1)
            _draw_row(axes, row["regions"], window, band)
            if len(rows) <= _MAX_LABELLED_ROWS and not window.integer and is_single_value(row):
                _label_boundaries(axes, row["regions"], window, sum(band) / 2)
        kinds = {_get_fill_key(region) for row in rows for region in row["regions"]}
        legend = [_make_legend_patch(kind) for kind in _FILLS if kind in kinds]
        legend += _mark_stated(axes, result, window, row_window)
        _configure_axes(axes, result, window, row_window)
        figure.legend(handles=legend, loc="outside lower center", ncols=len(legend))
    return figure


def _get_fill_key(region: Json) -> str:
    return "no admissible point" if region.get("vacuous") else str(region["verdict"])


def _make_legend_patch(kind: str) -> Patch:
    return Patch(label=kind, linewidth=0, edgecolor=_HATCH_COLOUR, **_FILLS[kind])


def _widen_extent(
    extent: tuple[float, float], window: Window, min_ratio: float
) -> tuple[float, float]:
    low, high = extent
    padding = max(0, min_ratio * (window.high - window.low) - (high - low))
    return low - padding / 2, high + padding / 2


def _draw_row(axes: Axes, regions: list[Json], window: Window, band: tuple[float, float]) -> None:
    """The narrowest last, so that nothing hides it."""
    extents = [
        (_widen_extent(window.clip_interval(x), window, _MIN_WIDTH_RATIO), _get_fill_key(x))
        for x in regions
    ]
    for (low, high), kind in sorted(extents, key=lambda x: x[0][0] - x[0][1]):
        box = Rectangle((low, band[0]), high - low, band[1] - band[0])
        box.update({"linewidth": 0, "edgecolor": _HATCH_COLOUR, **_FILLS[kind]})
        axes.add_patch(box)


def _label_boundaries(axes: Axes, regions: list[Json], window: Window, height: float) -> None:
    """Place each label beside its boundary, in an adjacent region that is wide enough."""
    ratios = [[window.to_ratio(x) for x in window.clip_interval(region)] for region in regions]
    free_widths = [high - low for low, high in ratios]
    for i, (before, after) in enumerate(pairwise(regions)):
        side = i if free_widths[i] >= _LABEL_WIDTH_RATIO else i + 1
        end = before["to"] if side == i else after["from"]
        if free_widths[side] < _LABEL_WIDTH_RATIO or (i and before["from"] == before["to"]):
            continue
        free_widths[side] -= _LABEL_WIDTH_RATIO
        exact = format_end(end)
        axes.annotate(
            exact if len(exact) < 9 else f"{float(end['lower']):.6g}",
            (window.clip_interval(before)[1], height),
            (-7 if side == i else 7, 0),
            textcoords="offset points",
            ha="right" if side == i else "left",
            va="center",
            color="white",
            fontsize="small",
            bbox={"boxstyle": "round,pad=0.15", "facecolor": "#00000090", "linewidth": 0},
        )


def _mark_stated(axes: Axes, result: Json, window: Window, row_window: Window) -> list[Patch]:
    """An outline around what the claim's own assumptions allow."""
    first, *second = result["over"]
    if not any(axis["stated"] for axis in result["over"]):
        return []
    columns = [window.clip_interval(x) for x in first["stated"] or [first] if window.overlaps(x)]
    intervals = [x for axis in second for x in axis["stated"] or [axis]]
    bands = (
        [row_window.clip_interval(x) for x in intervals if row_window.overlaps(x)]
        if second
        else [(0.0, 1.0)]
    )
    outline = {"fill": False, "edgecolor": plots.INK, "linestyle": "--", "linewidth": 1.4}
    for low, high in (_widen_extent(x, window, 3 * _MIN_WIDTH_RATIO) for x in columns):
        for bottom, top in bands:
            box = Rectangle((low, bottom), high - low, top - bottom, clip_on=False, zorder=2.6)
            box.update(outline)
            axes.add_patch(box)
    ranges = [" or ".join(x["range"] for x in axis["stated"]) for axis in result["over"]]
    stated = ", ".join(filter(None, ranges))
    key = Patch(label=f"stated: {stated}" if len(stated) <= _MAX_LEGEND_LENGTH else "stated range")
    key.update(outline)
    return [key] if columns and bands else []


def _configure_axes(axes: Axes, result: Json, window: Window, row_window: Window) -> None:
    axes.set(xlim=window[:2], ylim=row_window[:2])
    axes.set_title(
        fill(escape_control_characters(format_heading(result)), 84, max_lines=2), parse_math=False
    )
    for axis, plot_axis in zip(result["over"], (axes.xaxis, axes.yaxis), strict=False):
        plot_axis.set_label_text(axis["name"])
        plot_axis.set_major_locator(MaxNLocator(10, integer=axis["integer"], steps=[1, 2, 5, 10]))
    if "rows" not in result:
        axes.set_yticks([])
        axes.spines["left"].set_visible(False)
