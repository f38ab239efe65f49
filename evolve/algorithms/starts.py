"""The distribution of the initial state, and means over it."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction

from flint import arb, fmpq

from evolve.algorithms.landscape import Landscape
from evolve.algorithms.mutation import list_binomial_coefficients
from evolve.markov.chain import Number, Row, sum_products
from evolve.markov.enclosure import INFINITE, Enclosure, Value
from proofs.checker.errors import InputError
from proofs.numeric.numbers import to_ball

# Values of some state variables. The rest of the string is uniform among the feasible ones.
type Start = Mapping[str, int]


def compute_start_weights(landscape: Landscape, start: Start) -> Row:
    """Return the initial distribution on landscape indices, at the working precision."""
    instance, sizes = landscape.instance, landscape.instance.sizes
    fixed = {k: start[x] for k, x in enumerate(instance.model.state_variables) if x in start}
    if len(fixed) == len(sizes) and not landscape.on_strings:
        index = landscape.index.get(tuple(fixed.values()))
        indices = [] if index is None else [index]
    else:
        indices = list(range(len(landscape.states)))
        for k, count in fixed.items():
            indices = [i for i in indices if landscape.counts[i][k] == count]
    if not indices:
        given = ", ".join(f"{name} = {count}" for name, count in start.items())
        raise InputError(instance.format_error("feasible", f"no string with {given} meets it."))
    if landscape.on_strings or len(indices) == 1:
        return dict.fromkeys(indices, fmpq(1, len(indices)))
    if instance.model.is_prefix:
        return {i: arb(2) ** -min(i + 1, sizes[0]) for i in indices}
    weights: list[Number] = [arb(1)] * len(indices)
    for k in set(range(len(sizes))) - fixed.keys():
        counts = [landscape.counts[i][k] for i in indices]
        ways = list_binomial_coefficients(sizes[k], max(counts))
        weights = [weight * ways[count] for weight, count in zip(weights, counts, strict=True)]
    total = sum(weights)
    return {i: weight / total for i, weight in zip(indices, weights, strict=True)}


def average_values(weights: Row, get_value: Callable[[int], Value | Enclosure]) -> Enclosure:
    """Enclose the mean of values that may be infinite, under positive weights."""
    values = list(map(get_value, weights))
    if len(values) == 1:
        return Enclosure.of(values[0])
    if all(isinstance(x, arb) for x in values):
        return Enclosure.of(arb(sum_products(weights.values(), values)))
    enclosures = list(map(Enclosure.of, values))

    def average_endpoints(endpoints: list[Fraction | float]) -> Enclosure:
        if math.inf in endpoints:
            return INFINITE
        return Enclosure.of(arb(sum_products(weights.values(), map(to_ball, endpoints))))

    lower, upper = [x.lower for x in enclosures], [x.upper for x in enclosures]
    hull = Enclosure(min(lower), max(upper))
    return hull.intersect(Enclosure(average_endpoints(lower).lower, average_endpoints(upper).upper))
