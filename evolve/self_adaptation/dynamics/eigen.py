"""Eigen's model, equations (15) to (18), on a connected neutral set N.

An evaluation is a factor for each member of N, up to the scaling that makes a density of it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb_mat, ctx, fmpq, fmpq_mat, fmpz_poly

from evolve.markov import Enclosure
from evolve.self_adaptation.densities import Density, sum_fractions
from proofs.numeric.numbers import to_fmpq, to_fraction

type Mutation[A] = Callable[[A], Density[A]]

_PRECISION_BITS = 256
_SQUARING_COUNT = 40


@dataclass(frozen=True)
class QuasiSpecies[A]:
    """The leading eigenvector of E tau. Enclosures are points where the eigenvalue is rational."""

    growth: Enclosure
    polynomial: fmpz_poly  # the minimal one of the growth factor
    density: dict[A, Enclosure]


def make_equal_factors[A](neutral: Sequence[A]) -> dict[A, Fraction]:
    """The first evaluation, equation (17)."""
    return dict.fromkeys(neutral, Fraction(1))


def compute_row_sums[A](neutral: Sequence[A], tau: Mutation[A]) -> dict[A, Fraction]:
    """The d of equation (18) as printed: what flows into each member from N."""
    laws = [tau(parent) for parent in neutral]
    return {child: sum_fractions(law[child] for law in laws if child in law) for child in neutral}


def make_inverse_factors[A](degrees: Mapping[A, Fraction]) -> dict[A, Fraction]:
    """The second evaluation, equation (18)."""
    return {member: 1 / degree for member, degree in degrees.items()}


def solve_quasi_species[A](factors: Mapping[A, Fraction], tau: Mutation[A]) -> QuasiSpecies[A]:
    matrix = fmpq_mat([list(map(to_fmpq, row)) for row in _build_step_matrix(factors, tau)])
    with ctx.workprec(_PRECISION_BITS):
        irreducible: list[Any] = [factor.numer() for factor, _ in matrix.charpoly().factor()[1]]
        roots = [(root.real, p) for p in irreducible for root, _ in p.complex_roots()]
        growth, polynomial = max(roots, key=lambda found: found[0].mid())
        if polynomial.degree() == 1:
            exact = -fmpq(polynomial[0], polynomial[1])
            values = [to_fraction(x) for x in (exact, *_solve_null_vector(matrix, exact))]
        else:
            values = [growth, *_solve_null_vector(arb_mat(matrix), growth)]
        first, *rest = map(Enclosure.of, values)
    return QuasiSpecies(first, polynomial, dict(zip(factors, rest, strict=True)))


def iterate_population[A](factors: Mapping[A, Fraction], tau: Mutation[A]) -> dict[A, float]:
    """Equation (15) for 2^40 generations from the first member alone, by repeated squaring."""
    steps = np.array(_build_step_matrix(factors, tau), float)
    for _ in range(_SQUARING_COUNT):
        steps = steps @ steps
        steps /= steps.max()
    return dict(zip(factors, (steps[:, 0] / steps[:, 0].sum()).tolist(), strict=True))


def _build_step_matrix[A](factors: Mapping[A, Fraction], tau: Mutation[A]) -> list[list[Fraction]]:
    """E tau on N, with a column for each parent."""
    laws = [tau(parent) for parent in factors]
    return [[factor * law.get(child, 0) for law in laws] for child, factor in factors.items()]


def _solve_null_vector(matrix: Any, eigenvalue: Any) -> list[Any]:
    """Any one equation follows from the others, so the first gives way to "the sum is 1"."""
    size, kind = matrix.nrows(), type(matrix)
    system = kind(matrix)
    for i in range(size):
        system[i, i] -= eigenvalue
    for j in range(size):
        system[0, j] = 1
    return list(system.solve(kind(size, 1, [1] + [0] * (size - 1))).entries())
