"""Searches for weights under which Hölder's inequality is sharp enough on sample points."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import combinations_with_replacement, permutations, product
from math import gcd
from typing import NamedTuple

import numpy as np

from proofs.checker.normal_form import make_variable, substitute_atom
from proofs.checker.polynomial import ONE, Atom, Poly, multiply_polys, sum_polys, to_poly
from proofs.checker.signs import NONNEGATIVE
from proofs.language.poly_structure import factorize, get_top_atoms, get_variables
from proofs.search import config
from proofs.search.context import Context
from proofs.search.sampling.points import Array, Float, Points
from proofs.search.tactics.algebra.positivity.homogenization import (
    derive_root_constraint,
    find_scaling_constraints,
)
from proofs.search.tactics.algebra.positivity.rings import (
    Ring,
    find_constraints,
    split_by_degree,
    split_numerator,
)

type Weights = tuple[Poly, ...]
type Permutation = Mapping[Atom, Atom]


class RadicalSum(NamedTuple):
    """side*(sum(terms) - bound) >= 0, where the power `order` of each part has no radical."""

    terms: tuple[Poly, ...]
    bound: Poly
    order: int
    side: int


def find_weights(ctx: Context, radicals: RadicalSum, is_strict: bool) -> list[Weights]:
    """Return a few tuples of weights, one weight for each term, with those of low degree first."""
    points = ctx.get_plan(_sample_near_diagonal)
    test = _WeightTest(ctx, radicals, points, is_strict)
    constants = test.guess_constant_weights()
    values = np.array([points(u) for u in constants], float)[None]
    found = [constants] if len(test.select_feasible(values)) else []
    symmetries = _find_symmetries(ctx, radicals)
    if len(radicals.terms) < 2 or not all(symmetries):
        return found
    representatives = [own[0] for own in symmetries]

    def evaluate_images(p: Poly) -> Array:
        return np.array([points(_permute(p, x)) for x in representatives], float)

    ring = Ring(
        split_numerator(radicals.bound**radicals.order)[0], *(x.poly for x in ctx.variables)
    )
    families = [_list_orbit_sums(ring, degree, symmetries[0]) for degree in range(3)]
    constraints = find_scaling_constraints(ctx)
    families += [[ONE, *families[1]]] * (not constraints)
    for root in filter(None, (derive_root_constraint(ctx, p) for p in constraints)):
        families += [_list_orbit_sums(Ring(root), degree, symmetries[0]) for degree in (1, 2)]
    factors = _list_factors(ctx, radicals)
    candidates = [(factor, family) for factor in factors for family in families]
    candidates.sort(key=lambda pair: _get_degree(pair[0]) + _get_degree(pair[1][-1]))
    for factor, family in candidates:
        grid = _make_coefficient_grid(len(family))
        basis = np.array([evaluate_images(p) for p in family]) * evaluate_images(factor)
        prefix = np.tensordot(grid, basis[:, :, : config.HOLDER_SCREENING_POINTS], 1)
        grid = grid[test.select_feasible(prefix)]
        for coefficients in grid[test.select_feasible(np.tensordot(grid, basis, 1))][:2].tolist():
            weight = factor * sum_polys(p * c for p, c in zip(family, coefficients, strict=True))
            found.append(tuple(_permute(weight, x) for x in representatives))
        if len(found) >= config.HOLDER_MAX_CANDIDATES:
            break
    return list(dict.fromkeys(found))


class _WeightTest:
    def __init__(self, ctx: Context, radicals: RadicalSum, points: Points, is_strict: bool):
        self.budget, self.order, self.side = ctx.search.budget, radicals.order, radicals.side
        self.shares = np.array([points(x) / points(radicals.bound) for x in radicals.terms], float)
        self.tolerance = config.HOLDER_TOLERANCE * (-1 if is_strict else 1)

    def guess_constant_weights(self) -> Weights:
        """Return the ratios of the terms at the point where the goal is tightest."""
        slack = np.nan_to_num(self.side * self.shares.sum(axis=0), nan=np.inf)
        shares = np.nan_to_num(self.shares[:, slack.argmin()], nan=1.0, posinf=1.0).clip(1e-6)
        return tuple(to_poly(Fraction(x / shares.min()).limit_denominator(6)) for x in shares)

    def select_feasible(self, weights: Array) -> Array:
        """Return the indices of the feasible candidates; `weights` is by candidate, term, point."""
        self.budget.spend(4 + weights.size / 1500)
        normalized = weights / weights.sum(axis=1, keepdims=True)
        shares = self.shares[:, : weights.shape[2]]
        ratios = normalized / shares if self.side > 0 else shares / normalized
        means = (normalized * ratios**self.order).sum(axis=1)
        return np.flatnonzero(~(means > 1 + self.tolerance).any(axis=1))


def _sample_near_diagonal(ctx: Context) -> Points:
    """Extend `ctx.points` by points at many distances from the diagonal, the usual extremum."""
    count, rng = config.HOLDER_POINT_COUNT, np.random.default_rng(0)
    ctx.search.budget.spend(count / 4)
    spreads = np.resize(config.HOLDER_SPREADS, count)
    logarithms = rng.normal(size=(len(ctx.variables), count)) * spreads
    logarithms[:, 0] = 0
    columns = dict(zip(ctx.variables, np.exp(logarithms.astype(Float)), strict=True))
    for constraint in find_scaling_constraints(ctx)[:1]:
        ring, unscaled = Ring(constraint), Points(columns, count)
        (low_degree, low), (high_degree, high) = split_by_degree(ring.encode(constraint)).items()
        ratio = -unscaled(ring.decode(low)) / unscaled(ring.decode(high))
        scale = ratio ** (Float(ring.root_order) / (high_degree - low_degree))
        columns = {x: column * scale for x, column in columns.items()}
    points = Points(columns, count)
    for constraint in find_constraints(ctx, ctx.variables):
        points = points.select_points(points.get_sign_mask(constraint, NONNEGATIVE))
    merged = {x: np.append(points.values[x], ctx.points(x.poly)) for x in ctx.variables}
    return Points(merged, points.count + ctx.points.count)


def _permute(p: Poly, permutation: Permutation) -> Poly:
    temporaries = {x: make_variable(f"#{x.label}") for x, y in permutation.items() if x != y}
    for x, temporary in temporaries.items():
        p = substitute_atom(p, x, temporary.poly)
    for x, temporary in temporaries.items():
        p = substitute_atom(p, temporary, permutation[x].poly)
    return p


def _find_symmetries(ctx: Context, radicals: RadicalSum) -> list[list[Permutation]]:
    """Return, for each term, the permutations of the variables that map the first term to it."""
    variables = sorted(get_variables(sum_polys(radicals.terms)))
    found: list[list[Permutation]] = [[] for _ in radicals.terms]
    rotations = ((*variables[k:], *variables[:k]) for k in range(len(variables)))
    is_small = len(variables) <= config.HOLDER_MAX_VARIABLES
    for image in permutations(variables) if is_small else rotations:
        ctx.search.budget.spend(10 * len(radicals.terms))
        permutation = dict(zip(variables, image, strict=True))
        images = [_permute(term, permutation) for term in radicals.terms]
        if set(images) == set(radicals.terms):
            found[radicals.terms.index(images[0])].append(permutation)
    return found


def _list_orbit_sums(ring: Ring, degree: int, stabilizer: list[Permutation]) -> list[Poly]:
    """Return a basis of the forms of this degree that are invariant under `stabilizer`."""
    monomials = map(multiply_polys, combinations_with_replacement(ring.generators, degree))
    orbits = (dict.fromkeys(_permute(m, x) for x in stabilizer) for m in monomials)
    return list(dict.fromkeys(map(sum_polys, orbits)))


def _list_factors(ctx: Context, radicals: RadicalSum) -> list[Poly]:
    """Return products of the positive factors of the first term's numerator and denominator."""
    unit, factors = factorize(radicals.terms[0] ** radicals.order)
    parts = [f for f, _ in factors] + [x.base or x.poly for x in get_top_atoms(unit)]
    positive = [p for p in dict.fromkeys(parts) if p.number is None and ctx.is_entailed(p, True)]
    subsets = (s for k in range(3) for s in combinations_with_replacement(positive[:4], k))
    return list(map(multiply_polys, subsets))


def _get_degree(p: Poly) -> float:
    return float(max(sum(k for _, k in monomial) for monomial in p))


def _make_coefficient_grid(size: int) -> Array:
    """Return small coprime vectors of natural numbers, by increasing sum."""
    limit = min(config.HOLDER_MAX_COEFFICIENT + 1, int(config.HOLDER_GRID_SIZE ** (1 / size)))
    vectors = (v for v in product(range(limit), repeat=size) if gcd(*v) == 1)
    return np.array(sorted(vectors, key=sum), int).reshape(-1, size)
