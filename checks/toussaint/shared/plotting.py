"""Parts of figures. Colours are named by their index in the cycle of `checks.support.plots`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy from matplotlib.axes import Axes

BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY = (f"C{index}" for index in range(7))
BAND = "Lines are medians over the runs, and bands hold the middle 90%."


def draw_band(axes: Axes, times: ArrayLike, runs: ArrayLike, colour: str, label: str) -> None:
    """The median of some runs over time, in the band from 5% to 95%."""
    low, middle, high = np.quantile(np.asarray(runs), (0.05, 0.5, 0.95), axis=0)
    axes.fill_between(times, low, high, color=colour, alpha=0.15, linewidth=0)
    axes.plot(times, middle, color=colour, label=label)


def draw_bars(axes: Axes, ticks: Sequence[str], series: dict[str, Sequence[Any]]) -> None:
    """A group of bars at each tick. Each bar is labelled with its value, a fraction if short."""
    width = 0.84 / len(series)
    for index, (label, values) in enumerate(series.items()):
        positions = np.arange(len(ticks)) + (index - (len(series) - 1) / 2) * width
        drawn = axes.bar(positions, list(map(float, values)), width, label=label)
        texts = [str(x) if len(str(x)) <= 4 else f"{float(x):.2g}" for x in values]
        axes.bar_label(drawn, texts, fontsize="x-small", padding=1)
    axes.set_xticks(range(len(ticks)), ticks)
    axes.margins(y=0.1)


def draw_information_maps(row: list[Axes], maps: Mapping[str, ArrayLike]) -> None:
    """Pairs of positions, from 1, on one scale. The diagonal, which holds entropies, is blank."""
    stack = np.array(list(maps.values()), float)
    size = stack.shape[1]
    stack[:, range(size), range(size)] = np.nan
    ticks, edges = range(1, size + 1, max(size // 5, 1)), (0.5, size + 0.5, size + 0.5, 0.5)
    top = np.nanmax(stack) or 1
    for axes, title, bits in zip(row, maps, stack, strict=True):
        image = axes.imshow(bits, "Blues", vmin=0, vmax=top, extent=edges, interpolation="none")
        axes.set(title=title, xlabel="position", xticks=ticks, yticks=ticks)
    row[0].set_ylabel("position")
    label = "mutual information in the offspring, bits"
    row[0].figure.colorbar(image, ax=row, location="bottom", aspect=12 * len(row), label=label)
