"""Values for one variable: the interval that constraints leave for it, and draws from there."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from proofs.checker.polynomial import Atom, Poly, make_atom, memoize
from proofs.checker.signs import NEGATIVE, NONZERO, POSITIVE, ZERO
from proofs.language.poly_structure import depends_on, make_rational, split_affine, split_linear
from proofs.search import config
from proofs.search.sampling.points import Array, Float, Points, round_up

POOL_SIZE = 8 * config.POINT_COUNT
_ROUND_NUMBERS = (
    np.array([0, 60, 60, 120, 180, 30, 30, 20, 15, 40, 45, 6, 240, -60, 90, -30], Float) / 60
)

type Constraints = Mapping[Poly, int]


@cache
def make_value_pool(kind: str, seed: int) -> Array:
    """Values to draw from: mostly small and round, and some at other scales."""
    rng, count = np.random.default_rng([seed, kind == "int"]), POOL_SIZE
    choice = rng.random(count)
    if kind == "int":
        large = np.rint(10 ** rng.uniform(1, 3.5, count))
        options = [rng.integers(0, 5, count), rng.integers(0, 16, count), large]
        values = np.select([choice < 0.6, choice < 0.88, True], options).astype(Float)
    else:
        scaled = 10 ** rng.uniform(-4, 4, count)
        options = [rng.choice(_ROUND_NUMBERS, count), rng.random(count), 6 * rng.random(count)]
        values = np.select([choice < 0.35, choice < 0.58, choice < 0.73], options, scaled)
    signed: Array = np.where(rng.random(count) < 0.15, -values, values)
    return signed


class Range(NamedTuple):
    """Constant bounds on a variable, and a pool of values between them."""

    low: Array
    high: Array
    pool: Array

    def get_mask(self, column: Array) -> Array:
        return np.asarray((self.low <= column) & (column <= self.high))


def is_constant_bound(p: Poly, signs: int, x: Atom) -> bool:
    return signs != NONZERO and p.keys() <= {(), ((x, 1),)}


@lru_cache(maxsize=1024)
def make_range(x: Atom, bounds: frozendict[Poly, int], seed: int) -> Range | None:
    """Return None if the constant `bounds` admit too few of the drawn values."""
    low, high = compute_interval(Points({}, 1), x, bounds)
    fresh, rng = make_value_pool(x.kind, seed), np.random.default_rng(seed)
    pool = fit_values(fresh, x.kind, low, high, rng)
    pool = pool[satisfy_all(Points({x: pool}, POOL_SIZE), bounds) & (low <= pool) & (pool <= high)]
    return Range(low, high, np.resize(pool, POOL_SIZE)) if 2 * len(pool) > POOL_SIZE else None


def compute_interval(
    points: Points, x: Atom, constraints: Constraints, known: Range | None = None
) -> tuple[Array, Array]:
    """The part of `known` that is left by the constraints that can be solved for x."""
    low, high = np.empty(points.count, Float), np.empty(points.count, Float)
    low[:], high[:] = (known.low, known.high) if known else (-np.inf, np.inf)
    for p, signs in constraints.items():
        form, logarithmic = solve_for_variable(p, x)
        if not form:
            continue
        is_increasing: Array | bool
        is_decreasing: Array | bool
        if number := form[0].number:
            boundary = points(_negate_quotient(form[1], form[0]))
            is_increasing, is_decreasing = number > 0, number < 0
        else:
            slope = points(form[0])
            boundary, is_increasing, is_decreasing = -points(form[1]) / slope, slope > 0, slope < 0
        boundary = below = above = np.exp(boundary) if logarithmic else boundary
        if not signs & ZERO:
            margin = 1e-4 * (abs(boundary) + (boundary == 0)) if x.kind == "real" else 1e-9
            below, above = boundary - margin, boundary + margin
        sides = (NEGATIVE, is_increasing, is_decreasing), (POSITIVE, is_decreasing, is_increasing)
        for excluded, is_lower, is_upper in sides:
            if not signs & excluded and is_lower is not False:
                np.fmax(low, above, out=low, where=is_lower)
            if not signs & excluded and is_upper is not False:
                np.fmin(high, below, out=high, where=is_upper)
    return (round_up(low - 1e-12), -round_up(-high - 1e-12)) if x.kind == "int" else (low, high)


@memoize
def _negate_quotient(p: Poly, constant: Poly) -> Poly:
    return p * make_rational(-1, constant[()])


def fit_values(fresh: Array, kind: str, low: Array, high: Array, rng: np.random.Generator) -> Array:
    """Move the `fresh` values between `low` and `high`, and some onto those."""
    choice, fraction = rng.random((2, len(fresh)))
    has_low, has_high = np.isfinite(low), np.isfinite(high)
    is_bounded = has_low & has_high
    # Next to a large bound, a step must be large too.
    size, step = abs(np.where(has_low, low, np.where(has_high, high, 0))), abs(fresh)
    if np.count_nonzero(is_large := size > 1e3):
        step = step * np.where(is_large & (fraction < 0.7), np.rint(size / 4), 1)
    proposal = np.where(has_low, low + step, high - step)
    if np.count_nonzero(is_bounded):
        inner = low + fraction * (high - low)
        is_inner = is_bounded & ((fraction < 0.6) | (proposal > high))
        np.copyto(proposal, np.rint(inner) if kind == "int" else inner, where=is_inner)
    np.copyto(proposal, fresh, where=(low <= fresh) & (fresh <= high))
    np.copyto(proposal, high, where=has_high & (choice > 0.82))
    np.copyto(proposal, low, where=has_low & (choice < 0.18))
    size = abs(proposal.astype(float))
    is_usable = (size < 1e12) & ((size > 1e-12) | (size == 0))
    return np.where(is_usable | is_bounded | (low > 1e11), proposal, fresh)


def satisfy_all(points: Points, constraints: Constraints) -> Array:
    inside = np.ones(points.count, bool)
    for p, signs in constraints.items():
        inside &= points.get_sign_mask(p, signs)
    return inside


@memoize
def solve_for_variable(p: Poly, x: Atom) -> tuple[tuple[Poly, Poly] | None, bool]:
    """(A, B) if p is A*x + B, or A*log(x) + B; and whether it is the latter."""
    if form := split_linear(p, x):
        return form, False
    form = split_affine(p, make_atom("log", (x.poly,)))
    return (form if form and not any(depends_on(part, x) for part in form) else None), True
