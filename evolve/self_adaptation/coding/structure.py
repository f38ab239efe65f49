"""Pleiotropy and functional complexes: which variables of a phenotype vary together."""

from collections.abc import Callable, Collection, Mapping, Sequence, Sized
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from operator import itemgetter
from typing import Any

from flint import arb, ctx

from evolve.self_adaptation.coding.neutrality import find_components
from evolve.self_adaptation.densities import (
    Density,
    Weight,
    push_forward,
    read_density,
    sum_fractions,
)
from proofs.checker.errors import InputError
from proofs.numeric.inputs import read_integer, read_number
from proofs.numeric.numbers import to_fmpq

type Joint = Density[tuple[Any, Any]]

_PRECISION_BITS = 256


def pleiotropy[S: Sequence[Any]](
    phenotypes: Mapping[S, Weight], length: int | None = None
) -> list[list[float]]:
    """The mutual information of each pair of positions in bits, with entropies on the diagonal.

    Pass a lifted kernel. An entry is 0 exactly when the two positions are independent. With
    `length`, the density is first conditioned on phenotypes of that length.
    """
    law, size = _condition_on_length(phenotypes, length)
    matrix = [[0.0] * size for _ in range(size)]
    for i, j in combinations_with_replacement(range(size), 2):
        matrix[i][j] = matrix[j][i] = float(
            enclose_information(push_forward(law, itemgetter(i, j)))
        )
    return matrix


def functional_complexes[S: Sequence[Any]](
    evaluation: Mapping[S, Weight], threshold: Fraction | float = 0, length: int | None = None
) -> list[list[int]]:
    """Group the positions, from 0, that are linked by more than `threshold` bits of information.

    Pass an evaluation density. The test is pairwise, so it does not see a parity of three.
    """
    law, size = _condition_on_length(evaluation, length)
    minimum = to_fmpq(read_threshold(threshold))

    def is_linked(i: int, j: int) -> bool:
        bits = enclose_information(push_forward(law, itemgetter(i, j)))
        return bool(bits > minimum) if minimum else not bits.is_zero()

    return find_linked_groups(size, is_linked)


def enclose_information(joint: Joint) -> arb:
    """An enclosure of a pair's mutual information in bits. Exactly 0 if and only if that is."""
    left, right = push_forward(joint, itemgetter(0)), push_forward(joint, itemgetter(1))
    with ctx.workprec(_PRECISION_BITS):
        nats = arb(0)
        for (a, b), weight in joint.items():
            ratio = to_fmpq(weight / (left[a] * right[b]))
            nats += arb(ratio - 1).log1p() * to_fmpq(weight)
        return nats / arb.const_log2()


def find_linked_groups(size: int, is_linked: Callable[[int, int], bool]) -> list[list[int]]:
    links: dict[int, set[int]] = {position: set() for position in range(size)}
    for i, j in combinations(range(size), 2):
        if is_linked(i, j):
            links[i].add(j)
    return find_components(links)


def read_threshold(threshold: Fraction | float) -> Fraction:
    bits = read_number(threshold, "threshold")
    if bits < 0:
        raise InputError(f"the threshold must be a number of bits from 0 up, not {threshold!r}.")
    return bits


def get_common_length(phenotypes: Collection[Any], length: int | None) -> int:
    """The length of the phenotypes to compare. A change of length shifts every later position."""
    if not all(isinstance(phenotype, Sized) for phenotype in phenotypes):
        raise InputError("a phenotype must be a string or a tuple, with one entry per variable.")
    lengths = sorted({len(phenotype) for phenotype in phenotypes})
    if length is None and len(lengths) == 1:
        return lengths[0]
    length = None if length is None else read_integer(length, "length")
    if length is None or length not in lengths:
        raise InputError(f"the phenotypes have the lengths {lengths}. Pass one of them as length=.")
    return length


def _condition_on_length[S: Sequence[Any]](
    weights: Mapping[S, Weight], length: int | None
) -> tuple[Density[S], int]:
    law = read_density(weights)
    size = get_common_length(law, length)
    kept = {phenotype: weight for phenotype, weight in law.items() if len(phenotype) == size}
    mass = sum_fractions(kept.values())
    return {phenotype: weight / mass for phenotype, weight in kept.items()}, size
