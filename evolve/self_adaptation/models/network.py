"""Bayesian networks over discrete variables: the density that the tree, FDA and BOA share."""

from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import product

import numpy as np
from numpy.random import Generator

from evolve.self_adaptation.information import Floats, Symbols

type Structure = tuple[tuple[int, ...], ...]  # the parents of each variable


@dataclass(frozen=True)
class Network:
    """tables[v][c, a] is the probability that variable v is a, given its parents' context c."""

    structure: Structure
    tables: tuple[Floats, ...]

    @property
    def arity(self) -> int:
        return int(self.tables[0].shape[1])

    def sample(self, count: int, rng: Generator) -> Symbols:
        points = np.zeros((count, len(self.structure)), np.int64)
        for variable in TopologicalSorter(dict(enumerate(self.structure))).static_order():
            edges = self.tables[variable].cumsum(1)[:, :-1]
            context = encode_contexts(points, self.structure[variable], self.arity)
            points[:, variable] = (rng.random((count, 1)) >= edges[context]).sum(1)
        return points

    def compute_density(self) -> dict[tuple[int, ...], float]:
        """Every point with its probability, for a few variables."""
        listed = list(product(range(self.arity), repeat=len(self.structure)))
        points, probabilities = np.array(listed), np.ones(len(listed))
        for variable, parents in enumerate(self.structure):
            context = encode_contexts(points, parents, self.arity)
            probabilities *= self.tables[variable][context, points[:, variable]]
        return dict(zip(listed, probabilities.tolist(), strict=True))


def encode_contexts(points: Symbols, variables: Sequence[int], arity: int) -> Symbols:
    """The values of some variables in each point, as the digits of one number."""
    context: Symbols = points[:, list(variables)] @ arity ** np.arange(len(variables))[::-1]
    return context


def normalize_rows(joint: Floats) -> Floats:
    """Scale each row to sum to 1. A context that never occurs gets the uniform row."""
    mass = joint.sum(1, keepdims=True)
    table: Floats = np.divide(joint, mass, np.full(joint.shape, 1 / joint.shape[1]), where=mass > 0)
    return table


def fit_network(structure: Structure, points: Symbols, weights: Floats, arity: int = 2) -> Network:
    """The adopting update for a fixed structure: no other tables have a smaller KL(E || M)."""
    tables = []
    for variable, parents in enumerate(structure):
        cells = encode_contexts(points, (*parents, variable), arity)
        joint = np.bincount(cells, weights, arity ** (len(parents) + 1)).astype(float)
        tables.append(normalize_rows(joint.reshape(-1, arity)))
    return Network(structure, tuple(tables))


def make_uniform_network(size: int, arity: int = 2) -> Network:
    return Network(((),) * size, (np.full((1, arity), 1 / arity),) * size)


def make_block_structure(size: int, width: int) -> Structure:
    """One full factor for each `width` variables in a row. Width 1 makes them all independent."""
    return tuple(tuple(range(variable - variable % width, variable)) for variable in range(size))
