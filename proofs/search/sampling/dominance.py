"""Plans, on the points alone, how to bound the symbolic powers of a goal by one another."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from proofs.checker.normal_form import exp, log
from proofs.checker.polynomial import ONE, Poly, sum_polys
from proofs.checker.signs import NEGATIVE
from proofs.language.poly_structure import get_top_atoms, group_by_power, split_affine
from proofs.search.budget import Budget
from proofs.search.sampling.points import Array, Points

_TOLERANCE, _MAX_GAP, _GRID = 1e-10, 32, 6


class Merge(NamedTuple):
    """Power `old` is at least (side 1) or at most (side -1) a multiple of `new`, or at least 0."""

    old: int
    new: int | None
    side: int


class PowerSum:
    """A goal as a sum of coefficients times powers. Arrays end in an axis for the points."""

    def __init__(self, p: Poly, points: Points):
        groups = {**group_by_power(p)}
        groups.setdefault(ONE, Poly())
        self.powers, self.coefficients = list(groups), list(groups.values())
        exponents = [log(power) for power in self.powers]
        logs = sorted({x for e in exponents for x in get_top_atoms(e) if x.kind == "log"})
        self.bases, columns = [*(x.poly for x in logs), ONE], []
        for x in logs:
            forms = [split_affine(e, x) or (Poly(), e) for e in exponents]
            columns.append([form[0] for form in forms])
            exponents = [form[1] for form in forms]
        self.exponents = np.array([[points(e) for e in row] for row in [*columns, exponents]])
        self.logs = np.array([points(base) for base in self.bases])
        sizes = (self.exponents * self.logs[:, None]).sum(axis=0)
        self.weights = np.array([points(a) for a in self.coefficients], float)
        present = np.array([bool(a) for a in self.coefficients])
        self.sizes = (sizes - sizes[present].max(axis=0)).astype(float)
        self.negative = points.get_sign_mask(p, NEGATIVE)
        self.usable = np.isfinite(self.sizes + self.weights).all(axis=0)


class MergePlanner:
    """For the points of a mask. Power i is at least scale(i, j) times power j, if `known`."""

    def __init__(self, powers: PowerSum, mask: Array, budget: Budget):
        self.powers, self.budget, mask = powers, budget, mask & powers.usable
        budget.spend(25)
        logs, sizes = powers.logs[:, mask].astype(float), powers.sizes[:, mask]
        exponents = powers.exponents[..., mask].astype(float)
        sides = np.reshape((logs >= 0).all(axis=1) * 1 - (logs < 0).all(axis=1), (-1, 1, 1))
        gaps = (exponents[:, :, None] - exponents[:, None]) * sides[..., None]
        lowest = gaps.min(axis=-1, initial=_MAX_GAP) + 1e-9
        fine = np.floor(lowest * _GRID)
        fine = np.where(lowest - fine / _GRID < 2e-3, fine, np.floor(lowest) * _GRID)
        self.gaps = np.where(lowest < -_MAX_GAP, 0, fine) * sides
        scales = np.einsum("bij,bp->ijp", self.gaps / _GRID, logs)
        self.known = (sizes[:, None] - sizes >= scales - _TOLERANCE).all(axis=-1) & mask.any()
        np.fill_diagonal(self.known, False)
        self.scales, self.values = np.exp(scales), np.exp(sizes.clip(max=300))
        self.weights = powers.weights[:, mask]
        self.margin = _TOLERANCE * abs(self.weights * self.values).sum(axis=0)
        self.remaining_nodes = 0

    def get_scale(self, i: int, j: int) -> Poly:
        pairs = zip(self.powers.bases, self.gaps[:, i, j], strict=True)
        return exp(sum_polys(base * Fraction(int(gap), _GRID) for base, gap in pairs))

    def iter_plans(self, max_remaining: int, max_nodes: int) -> Iterator[list[Merge]]:
        """Sequences of merges that keep the goal true, and that cannot go on."""
        self.remaining_nodes = max_nodes
        active = np.array([bool(a) for a in self.powers.coefficients])
        return self._iter_extensions(self.weights, active, [], max_remaining, set())

    def _iter_extensions(
        self,
        weights: Array,
        active: Array,
        merges: list[Merge],
        max_remaining: int,
        visited: set[bytes],
    ) -> Iterator[list[Merge]]:
        key = active.tobytes() + (weights[:, :8] * active[:, None]).astype(np.float32).tobytes()
        if self.remaining_nodes <= 0 or key in visited:
            return
        visited.add(key)
        self.remaining_nodes -= 1
        options = self._find_merges(weights, active) if active.sum() > 1 else []
        if merges and not options and active.sum() <= max_remaining:
            yield merges
        for merge, factor in options:
            moved, left = weights.copy(), active.copy()
            if merge.new is not None:
                moved[merge.new] += weights[merge.old] * factor
            moved[merge.old], left[merge.old] = 0, False
            yield from self._iter_extensions(moved, left, [*merges, merge], max_remaining, visited)

    def _find_merges(self, weights: Array, active: Array) -> list[tuple[Merge, Array]]:
        """The merges that keep the goal true, sorted by the slack that they consume."""
        self.budget.spend(15)
        terms, found = weights * self.values, []
        slack = terms.sum(axis=0) + self.margin
        for i in np.flatnonzero(active).tolist():
            side = int((terms[i] >= -self.margin).all()) or -int((terms[i] <= self.margin).all())
            if not side:
                continue
            factors = self.scales[i] if side > 0 else 1 / self.scales[:, i]
            losses = terms[i] - weights[i] * factors * self.values
            fits = active & (self.known[i] if side > 0 else self.known[:, i])
            for j in np.flatnonzero(fits & (losses <= slack).all(axis=1)).tolist():
                found.append((losses[j], Merge(i, j, side), factors[j]))
            if side > 0 and (terms[i] <= slack).all():
                found.append((terms[i], Merge(i, None, side), terms[i]))
        found.sort(key=lambda option: np.nansum(option[0] / self.margin))
        return [option[1:] for option in found]
