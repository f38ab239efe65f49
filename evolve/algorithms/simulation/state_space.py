"""A model instance as arrays: its states in ascending order of fitness, and its selection rule."""

import math
from collections.abc import Mapping
from fractions import Fraction

import numpy as np
from flint import arb
from numpy.typing import NDArray

from evolve.algorithms.instance import Instance
from evolve.algorithms.landscape import Landscape
from proofs.checker.errors import InputError
from proofs.checker.parser import parse
from proofs.checker.syntax import Expr, Node, substitute
from proofs.numeric.precision import working_precision

type Floats = NDArray[np.float64]
type Flags = NDArray[np.bool_]
type Indices = NDArray[np.intp]

INFEASIBLE = -1
PRECISION = 128


def evaluate_float(instance: Instance, term: Expr) -> float:
    with working_precision(PRECISION):
        return float(arb(instance.evaluate(term)))


def compute_max_neutral_gain(instance: Instance) -> int:
    """The tolerance, as a difference between two counts of +1 in the samples."""
    formula = parse("floor(min(t, 2)*samples/2)", ["t", "samples"])
    values = {"t": instance.model.tolerance, "samples": Fraction(instance.samples or 0)}
    return int(evaluate_float(instance, substitute(formula, values)))


class StateSpace:
    """Every array has one entry per feasible state. `counts` has one column per block."""

    def __init__(self, landscape: Landscape) -> None:
        self.instance = landscape.instance
        self.counts = np.array(landscape.states, dtype=np.intp)
        self.levels = np.array(landscape.levels)
        self.is_goal = np.array(landscape.is_goal)
        with working_precision(PRECISION):
            self.fitness = np.array([float(arb(value)) for value in landscape.fitness])
        self.min_counts, self.max_counts = self.counts.min(axis=0), self.counts.max(axis=0)
        self._shape = tuple((self.max_counts - self.min_counts + 1).tolist())
        if math.prod(self._shape) >= 2**63:
            raise InputError("the ranges of the state variables are past the limit of 2^63 tuples.")
        codes = self._encode(self.counts)
        self._order = np.argsort(codes)
        self._sorted_codes = codes[self._order]

    def __len__(self) -> int:
        return len(self.counts)

    def _encode(self, counts: Indices) -> Indices:
        columns = tuple(np.moveaxis(counts - self.min_counts, -1, 0))
        return np.asarray(np.ravel_multi_index(columns, self._shape, mode="clip"))

    def find_indices(self, counts: Indices) -> Indices:
        """The index of each state, or INFEASIBLE. The last axis of `counts` is the block."""
        positions = np.searchsorted(self._sorted_codes, self._encode(counts))
        indices = self._order.take(positions, mode="clip")
        return np.where((self.counts[indices] == counts).all(axis=-1), indices, INFEASIBLE)

    def match_start(self, start: Mapping[str, int]) -> Flags:
        """Which states have the counts that `start` gives."""
        model = self.instance.model
        columns = [model.state_variables.index(name) for name in start]
        is_match = np.all(self.counts[:, columns] == list(start.values()), axis=1)
        if not is_match.any():
            point = ", ".join(f"{name} = {count}" for name, count in start.items())
            raise InputError(f'model "{model.name}": no feasible state has {point}.')
        return np.asarray(is_match)

    def compute_start_probabilities(self, start: Mapping[str, int]) -> Floats:
        """A uniformly random feasible string, among those with the counts in `start`."""
        log_weights = np.where(self.match_start(start), 0.0, -np.inf)
        for counts, size in zip(self.counts.T, self.instance.sizes, strict=True):
            if self.instance.model.is_prefix:
                log_weights -= np.minimum(counts + 1, size) * math.log(2)
            else:
                below = np.arange(counts.min(), counts.max())
                log_binomials = np.cumsum(np.log((size - below) / (below + 1)))
                log_weights += np.append(0.0, log_binomials)[counts - counts.min()]
        weights = np.exp(log_weights - log_weights.max())
        return np.asarray(weights / weights.sum())


class Acceptance:
    """The probability that the best offspring replaces its parent, without sampled estimates.

    An adversary is greedy here: it favours every offspring that is no fitter than its parent, and
    hinders every other. The thresholds are decided exactly, by the landscape.
    """

    def __init__(self, landscape: Landscape) -> None:
        instance = landscape.instance
        model = instance.model
        self._is_comma = model.selection == "comma"
        self._neutral = evaluate_float(instance, model.neutral)
        self._levels = np.array(landscape.levels)

        def find_thresholds(shift: int, is_strict: tuple[bool, bool]) -> list[Indices]:
            offset = Node("*", (Fraction(shift), model.error))
            cuts = Node("neg", (model.tolerance,)), model.tolerance
            gains = (Node("+", (cut, offset)) if shift else cut for cut in cuts)
            return [
                np.array(landscape.find_first_gaining(gain, strictly))
                for gain, strictly in zip(gains, is_strict, strict=True)
            ]

        if instance.has_adversary:
            self._if_fitter = find_thresholds(2, (False, False))
            self._otherwise = find_thresholds(-2, (True, True))
        else:
            self._if_fitter = self._otherwise = find_thresholds(0, (False, True))

    def get_probabilities(self, parents: Indices, children: Indices) -> Floats:
        if self._is_comma:
            return np.where(children == INFEASIBLE, 0.0, 1.0)
        neutral, beneficial = (threshold[parents] for threshold in self._if_fitter)
        if self._otherwise is not self._if_fitter:
            is_fitter = self._levels[children] > self._levels[parents]
            neutral = np.where(is_fitter, neutral, self._otherwise[0][parents])
            beneficial = np.where(is_fitter, beneficial, self._otherwise[1][parents])
        return np.where(children >= beneficial, 1.0, (children >= neutral) * self._neutral)
