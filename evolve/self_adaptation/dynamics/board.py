"""The 10 by 10 board of Figure 5, and the ants that walk on a neutral set in it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from evolve.markov import Chain
from evolve.self_adaptation.densities import (
    Density,
    make_uniform,
    merge_outcomes,
    push_forward,
    sum_fractions,
)
from proofs.checker.errors import InputError

SIDE = 10

type Cell = tuple[int, int]
CELLS: list[Cell] = list(product(range(SIDE), range(SIDE)))


def parse_shape(picture: str) -> list[Cell]:
    """The cells marked # in rows that / separates. The picture goes in the middle of the board."""
    rows = picture.split("/")
    height, width = len(rows), max(map(len, rows))
    if set(picture) - set("#./") or max(height, width) > SIDE:
        raise InputError(
            f"a shape has up to {SIDE} rows of up to {SIDE} cells, with # for a neutral cell, "
            ". for another and / between rows, as in .#./###/.#."
        )
    top, left = (SIDE - height) // 2, (SIDE - width) // 2
    return [
        (top + i, left + j) for i, row in enumerate(rows) for j, x in enumerate(row) if x == "#"
    ]


def list_neighbours(cell: Cell) -> list[Cell]:
    row, column = cell
    around = ((row - 1, column), (row, column - 1), (row, column + 1), (row + 1, column))
    return [other for other in around if min(other) >= 0 and max(other) < SIDE]


@dataclass(frozen=True)
class StepKernel:
    """The mutation tau: `rate` in each direction. A step off the board stays where it is."""

    rate: Fraction

    def __call__(self, cell: Cell) -> Density[Cell]:
        moves = [(other, self.rate) for other in list_neighbours(cell)]
        return merge_outcomes([*moves, (cell, 1 - self.rate * len(moves))])


def build_blind_ant_chain[A](neutral: Collection[A], moves: Callable[[A], Density[A]]) -> Chain[A]:
    """It tries one move, and stays if that leaves the neutral set."""
    return Chain.build(
        neutral, lambda x: push_forward(moves(x), lambda y: y if y in neutral else x)
    )


def build_myopic_ant_chain[A](neutral: Collection[A], moves: Callable[[A], Density[A]]) -> Chain[A]:
    """It draws among the moves that keep it in the neutral set."""

    def compute_row(current: A) -> Density[A]:
        viable = {
            candidate: weight
            for candidate, weight in moves(current).items()
            if candidate in neutral
        }
        mass = sum_fractions(viable.values())
        return {candidate: weight / mass for candidate, weight in viable.items()}

    return Chain.build(neutral, compute_row)


def make_neighbour_density(cell: Cell) -> Density[Cell]:
    return make_uniform(list_neighbours(cell))
