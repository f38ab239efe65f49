"""The neutral set that Eigen's model and the ants share, and how to draw a density on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, SupportsFloat

import numpy as np
lazy from matplotlib.figure import Figure

from checks.toussaint.settings import RateReader, TextReader
from checks.toussaint.shared.plotting import GREY
from evolve.self_adaptation.coding.neutrality import (
    NeutralNetwork,
    neutral_degree,
    neutral_networks,
)
from evolve.self_adaptation.dynamics.board import CELLS, SIDE, Cell, StepKernel, parse_shape
from proofs.checker.errors import InputError

type CellDensity = Mapping[Cell, SupportsFloat]

CROSS = "...#/...#/...#/#######/...#/...#/...#"
CENTRE = (4, 4)
READING = (
    "The paper gives its neutral set only as a picture. A cross with four arms of three cells "
    "stands in for it; --shape takes any other. A step off the board stays where it is."
)


@dataclass(frozen=True)
class Board:
    rate: Annotated[
        Fraction, RateReader("probability of a step in each direction", "0.001", "0.249")
    ] = Fraction(1, 10)
    shape: Annotated[str, TextReader("the neutral set: rows of # and . with / between")] = CROSS

    def __post_init__(self) -> None:
        if len(self.cells) < 2 or len(self.find_networks(self.cells)) > 1:
            raise InputError("--shape needs two or more cells marked #, all joined edge to edge.")

    @property
    def cells(self) -> list[Cell]:
        return parse_shape(self.shape)

    @property
    def tau(self) -> StepKernel:
        return StepKernel(self.rate)

    def find_networks(self, cells: Sequence[Cell]) -> list[NeutralNetwork[Cell, bool]]:
        found = neutral_networks(CELLS, self.tau, cells.__contains__)
        return [network for network in found if network.phenotype]

    def compute_degrees(self) -> dict[Cell, Fraction]:
        """Equation (11)."""
        cells = self.cells
        return {cell: neutral_degree(cell, self.tau, cells.__contains__) for cell in cells}

    def count_neighbours(self) -> dict[Cell, int]:
        return self.find_networks(self.cells)[0].members


def get_arm_values[V](values: Mapping[Cell, V]) -> list[V]:
    """On the cross, from the centre to a tip."""
    return [values[CENTRE[0], CENTRE[1] + step] for step in range(4)]


def normalize_weights(weights: Mapping[Cell, Fraction | int]) -> dict[Cell, Fraction]:
    mass = sum(weights.values())
    return {cell: Fraction(weight, mass) for cell, weight in weights.items()}


def draw_boards(figure: Figure, label: str, panels: Mapping[str, CellDensity]) -> None:
    """One board for each density, on one scale, with each cell's share in per cent."""
    figure.set_size_inches(9.6, 3.4)
    top = max(100 * float(share) for panel in panels.values() for share in panel.values())
    row = figure.subplots(1, len(panels))
    for axes, (title, shares) in zip(row, panels.items(), strict=True):
        grid = np.full((SIDE, SIDE), np.nan)
        for (i, j), share in shares.items():
            grid[i, j] = percent = 100 * float(share)
            text_colour = "white" if percent > 0.55 * top else "black"
            axes.text(j, i, f"{percent:.1f}", ha="center", va="center", size=7, color=text_colour)
        lines = np.arange(SIDE + 1) - 0.5
        mesh = axes.pcolormesh(lines, lines, grid, cmap="Blues", vmin=0, vmax=top)
        for rule in (axes.hlines, axes.vlines):
            rule(lines, lines[0], lines[-1], GREY, linewidth=0.6, alpha=0.4, clip_on=False)
        axes.set(title=title, aspect="equal", ylim=(SIDE - 0.5, -0.5))
        axes.set_axis_off()
    figure.colorbar(mesh, ax=row, shrink=0.7, label=f"{label}, %")
