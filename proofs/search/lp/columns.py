"""Grows the columns of the linear program: facts, and products of two, times monomials.

Monomials are rows of integers here. Atoms that are <= 0 change sign, so that a monomial is
>= 0 unless it has an odd power of an atom of unknown sign.
"""

from collections.abc import Sequence
from math import lcm
from typing import NamedTuple

import numpy as np

from proofs.checker.polynomial import Monomial, Poly, Rational, multiply_monomials
from proofs.checker.signs import NEGATIVE, NONZERO, POSITIVE, SignTable
from proofs.language.poly_structure import get_magnitude, get_top_atoms, make_rational
from proofs.search.sampling.points import Array

_HASH_WEIGHTS = np.random.default_rng(0).integers(1, 2**62, 256)
_MAX_EXPONENT = 10**6


class MonomialLattice:
    """Coordinates for the monomials of some polynomials."""

    def __init__(self, table: SignTable, polys: Sequence[Poly]):
        self.atoms = sorted({x for p in polys for x in get_top_atoms(p)})
        self.position = {x: i for i, x in enumerate(self.atoms)}
        self.orders = [1] * len(self.atoms)
        for p in polys:
            for monomial in p:
                for x, k in monomial:
                    if type(k) is not int:
                        i = self.position[x]
                        self.orders[i] = lcm(self.orders[i], k.denominator)
        signs = [table.get_monomial_signs(((x, 1),)) for x in self.atoms]
        self.positive = np.array([s == POSITIVE for s in signs], bool)
        self.nonzero = np.array([s in (POSITIVE, NEGATIVE) for s in signs], bool)
        self.unsigned = np.array([s & NONZERO == NONZERO for s in signs], bool)
        self.flipped = {
            x for x, s in zip(self.atoms, signs, strict=True) if s & NONZERO == NEGATIVE
        }
        self.weights = _HASH_WEIGHTS[: len(self.atoms)]
        self.unit = 1 / np.array(self.orders, float)

    @property
    def is_usable(self) -> bool:
        return 0 < len(self.atoms) <= len(_HASH_WEIGHTS) and max(self.orders) < _MAX_EXPONENT

    def encode(self, p: Poly) -> list[tuple[tuple[int, ...], Rational]]:
        terms = []
        for monomial, c in p.items():
            row = [0] * len(self.atoms)
            for x, k in monomial:
                i = self.position[x]
                row[i] = max(-(2**40), min(2**40, int(k * self.orders[i])))
                c = -c if x in self.flipped and k % 2 else c
            terms.append((tuple(row), c))
        return terms

    def decode(self, row: Sequence[int]) -> Poly:
        named = zip(self.atoms, row, self.orders, strict=True)
        monomial: Monomial = tuple((x, make_rational(k, order)) for x, k, order in named if k)
        flips = sum(k for x, k in monomial if x in self.flipped)
        return multiply_monomials((), monomial) * (-1 if flips % 2 else 1)

    def get_nonnegative_mask(self, rows: Array) -> Array:
        """Which of these monomials are >= 0."""
        return ~np.asarray((rows[..., self.unsigned] & 1).any(axis=-1))

    def get_nonzero_mask(self, rows: Array) -> Array:
        return ~np.asarray(rows[..., ~self.nonzero].any(axis=-1))


class Blocks(NamedTuple):
    """Polynomials as runs of terms, in floating point. A monomial may repeat within a run."""

    rows: Array
    values: Array
    lengths: Array

    @property
    def starts(self) -> Array:
        result: Array = self.lengths.cumsum() - self.lengths
        return result

    @property
    def owners(self) -> Array:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    def get_term_indices(self, chosen: Array) -> Array:
        """The positions of all terms of the chosen polynomials."""
        lengths = self.lengths[chosen]
        offsets = self.starts[chosen] - (lengths.cumsum() - lengths)
        result: Array = offsets.repeat(lengths) + np.arange(lengths.sum())
        return result

    def multiply_by_monomials(self, chosen: Array, multipliers: Array) -> Blocks:
        terms, lengths = self.get_term_indices(chosen), self.lengths[chosen]
        rows = self.rows[terms] + np.repeat(multipliers, lengths, axis=0)
        return Blocks(rows, self.values[terms], lengths)

    def multiply_pairs(self, left: Array, right: Array) -> Blocks:
        terms = self.get_term_indices(left)
        partners = np.repeat(right, self.lengths[left])
        shifted = self.multiply_by_monomials(partners, self.rows[terms])
        values = shifted.values * np.repeat(self.values[terms], shifted.lengths)
        return Blocks(shifted.rows, values, self.lengths[left] * self.lengths[right])


def concatenate_blocks(*blocks: Blocks) -> Blocks:
    return Blocks(*(np.concatenate(parts) for parts in zip(*blocks, strict=True)))


def to_blocks(encoded: Sequence[list[tuple[tuple[int, ...], Rational]]]) -> Blocks:
    values = []
    for terms in encoded:
        largest = max(get_magnitude(c) for _, c in terms)
        values += [float(c / largest) for _, c in terms]
    rows = np.array([row for terms in encoded for row, _ in terms], np.int64)
    return Blocks(rows, np.array(values), np.array([len(terms) for terms in encoded]))


def generate_columns(
    lattice: MonomialLattice,
    units: Blocks,
    is_zero: Array,
    seeds: Blocks,
    box: Array,
    quotas: Sequence[tuple[int, int]],
) -> tuple[Array, Array]:
    """Columns, as a unit and a multiplier each, that may cancel the terms of the seeds.

    Each round has a number of units to draw on and a number of columns to take. A column is the
    better, the fewer new monomials it brings and the closer it stays to the box of exponents.
    """
    # The arrays of monomials are transposed here, since numpy is slow along a short last axis.
    low, high = box.min(axis=0)[:, None], box.max(axis=0)[:, None]
    multiplier_box = np.minimum(low, 0), np.maximum(high, 0)
    unit_rows, unit_codes = units.rows.T.copy(), units.rows @ lattice.weights
    rows, codes, values = seeds.rows.T, seeds.rows @ lattice.weights, seeds.values
    owners, known_monomials = units.owners, np.sort(codes)
    useful = (units.lengths[owners] > 1) | (owners == 0)  # a fact of one term is only a sign
    found_units, found_multipliers = [np.zeros(0, int)], [seeds.rows[:0]]
    taken = done = np.zeros(0, np.int64)
    for unit_count, quota in quotas:
        # A negative term of a monomial that is >= 0 need not cancel.
        uncancelled = np.flatnonzero((values > 0) | ~lattice.get_nonnegative_mask(rows.T))
        keys, first = np.unique((codes * 2 + (values > 0))[uncancelled], return_index=True)
        first = uncancelled[np.sort(first[~_is_member(keys, done)])[:60]]
        done = _merge_sorted(done, keys)
        terms = np.flatnonzero((owners < unit_count) & useful)
        need, term = np.nonzero(values[first, None] * units.values[terms] < 0)
        need, term = first[need], terms[term]
        multiplier = rows.take(need, axis=1) - unit_rows.take(term, axis=1)
        valid = (multiplier[~lattice.positive] >= 0).all(axis=0)
        valid &= ~(multiplier[lattice.unsigned] & 1).any(axis=0) | is_zero[owners[term]]
        valid = np.flatnonzero(
            valid & (_get_box_distance(lattice, multiplier, *multiplier_box) <= 2)
        )
        unit, shifts = owners[term[valid]], codes[need[valid]] - unit_codes[term[valid]]
        keys, first = np.unique(shifts + unit * 7919, return_index=True)
        keys, first = keys[is_new := ~_is_member(keys, taken)], first[is_new]
        if not len(first):
            break
        unit, shifts, multiplier = unit[first], shifts[first], multiplier.take(valid[first], axis=1)
        terms, lengths = units.get_term_indices(unit), units.lengths[unit]
        rows = unit_rows.take(terms, axis=1) + multiplier.repeat(lengths, axis=1)
        codes, values = unit_codes[terms] + shifts.repeat(lengths), units.values[terms]
        columns = Blocks(rows.T, values, lengths)
        new, starts = ~_is_member(codes, known_monomials), columns.starts
        distance = _get_box_distance(lattice, rows, low, high) * new
        cost = np.add.reduceat(new * np.where(values > 0, 1, 0.4) + distance, starts)
        near = np.flatnonzero(np.maximum.reduceat(distance, starts) <= 2)
        best = near[cost[near].argsort(kind="stable")[:quota]]
        found_units.append(unit[best])
        found_multipliers.append(multiplier.T[best])
        taken, terms = _merge_sorted(taken, keys[best]), columns.get_term_indices(best)
        rows, codes, values = rows.take(terms, axis=1), codes[terms], values[terms]
        known_monomials = _merge_sorted(known_monomials, codes)
    return np.concatenate(found_units), np.concatenate(found_multipliers)


def _get_box_distance(lattice: MonomialLattice, rows: Array, low: Array, high: Array) -> Array:
    """`rows` has a row for each atom."""
    result: Array = lattice.unit @ (
        np.maximum(rows, high) - np.minimum(rows, low) - (high - low)
    ).astype(float)
    return result


def _merge_sorted(first: Array, second: Array) -> Array:
    return np.sort(np.concatenate([first, second]))


def _is_member(values: Array, ordered: Array) -> Array:
    if not len(ordered):
        return np.zeros(len(values), bool)
    result: Array = ordered.take(ordered.searchsorted(values), mode="clip") == values
    return result
