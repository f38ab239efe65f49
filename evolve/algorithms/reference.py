"""A model's algorithm on one bit string, as its definition reads: the simulator's reference."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from evolve.algorithms.instance import Instance, State
from evolve.algorithms.simulation.state_space import evaluate_float
from proofs.checker.errors import InputError
from proofs.checker.syntax import Expr, Node, substitute

type Bits = NDArray[np.bool_]

# Beyond this, numpy's binomial draws are visibly wrong: by 2^56 all of them are even.
MAX_DRAWN_SAMPLES = 2**50
MAX_STRING_LENGTH = 10**6


def require_drawable_samples(samples: int) -> None:
    if samples > MAX_DRAWN_SAMPLES:
        raise InputError(
            f"samples = {samples} is past the limit of 2^50 for drawing each estimate."
        )


def compute_state(instance: Instance, bits: Bits) -> State:
    if instance.model.is_prefix:
        return (len(bits) if bits.all() else int(bits.argmin()),)
    bounds = pairwise(accumulate(instance.sizes, initial=0))
    return tuple(int(np.count_nonzero(bits[start:end])) for start, end in bounds)


def draw_string(instance: Instance, state: State, rng: np.random.Generator) -> Bits:
    """A uniformly random string with this state. The blocks lie in their declared order."""
    if instance.length > MAX_STRING_LENGTH:
        raise InputError(
            f"strings of {instance.length:,} bits are past the limit of {MAX_STRING_LENGTH:,}."
        )
    if instance.model.is_prefix:
        bits = rng.random(instance.length) < 1 / 2
        bits[: state[0]], bits[state[0] : state[0] + 1] = True, False
        return bits
    blocks = zip(instance.sizes, state, strict=True)
    return np.concatenate([rng.permutation(size) < ones for size, ones in blocks])


class ReferenceAlgorithm:
    """Every comparison is exact. An adversary favours each loss and hinders each gain."""

    def __init__(self, instance: Instance, rng: np.random.Generator) -> None:
        self._instance, self._model, self._rng = instance, instance.model, rng
        if instance.samples is not None:
            require_drawable_samples(instance.samples)
        self._evaluate = cache(lambda term: evaluate_float(instance, term))
        self._is_feasible = cache(instance.is_feasible)
        self._get_fitness = cache(self._substitute_state)
        self._compare = cache(lambda op, a, b: instance.holds(Node(op, (a, b))))

    def _substitute_state(self, state: State) -> Expr:
        values = zip(self._model.state_variables, map(Fraction, state), strict=True)
        return substitute(self._model.fitness, dict(values))

    def mutate_string(self, parent: Bits) -> Bits:
        n, rng = len(parent), self._rng
        match self._model.mutation:
            case "one-bit":
                return np.asarray(parent ^ (np.arange(n) == rng.integers(n)))
            case "standard-bit":
                rate = self._evaluate(self._model.rate)
            case "heavy-tailed":
                weights = np.arange(1.0, max(1, n // 2) + 1) ** -self._evaluate(self._model.beta)
                rate = (1 + rng.choice(len(weights), p=weights / weights.sum())) / n
            case other:
                raise ValueError(f"unknown mutation {other!r}")
        return np.asarray(parent ^ (rng.random(n) < rate))

    def _estimate_fitness(self, bits: Bits) -> Expr:
        fitness = self._get_fitness(compute_state(self._instance, bits))
        if (samples := self._instance.samples) is None:
            return fitness
        plus_ones = int(self._rng.binomial(samples, (1 + self._evaluate(fitness)) / 2))
        return Fraction(2 * plus_ones - samples, samples)

    def run_generation(self, parent: Bits) -> Bits:
        """The next parent."""
        instance, model = self._instance, self._model
        best: tuple[Bits, Expr] | None = None
        for _ in range(instance.offspring):
            child = self.mutate_string(parent)
            if self._is_feasible(compute_state(instance, child)):
                estimate = self._estimate_fitness(child)
                # The offspring are exchangeable, so the first of the best is a uniform choice.
                if best is None or self._compare(">", estimate, best[1]):
                    best = child, estimate
        if best is None or model.selection == "comma":
            return parent if best is None else best[0]
        gain: Expr = Node("+", (best[1], Node("neg", (self._estimate_fitness(parent),))))
        above, within = ">", ">="
        if instance.has_adversary:
            # The gain moves by strictly less than twice the error.
            is_fitter = self._compare(">", gain, Fraction(0))
            gain = Node("+", (gain, Node("*", (Fraction(-2 if is_fitter else 2), model.error))))
            above = within = ">=" if is_fitter else ">"
        if self._compare(above, gain, model.tolerance):
            return best[0]
        is_neutral = self._compare(within, gain, Node("neg", (model.tolerance,)))
        return (
            best[0] if is_neutral and self._rng.random() < self._evaluate(model.neutral) else parent
        )

    def iterate_parents(self, start: Bits) -> Iterator[Bits]:
        """The parent of each generation, from generation 0 on."""
        parent = start
        while True:
            yield parent
            parent = self.run_generation(parent)
