"""Points that satisfy a context's facts, with many on or near its boundaries."""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import and_

import numpy as np

from proofs.checker.polynomial import Atom, Poly
from proofs.checker.signs import NEGATIVE, POSITIVE, ZERO
from proofs.language.poly_structure import depends_on, get_variables, split_linear
from proofs.search import config
from proofs.search.budget import Budget
from proofs.search.sampling.points import SIGN_TOLERANCE, Array, Float, Points
from proofs.search.sampling.values import (
    POOL_SIZE,
    Constraints,
    Range,
    compute_interval,
    fit_values,
    is_constant_bound,
    make_range,
    make_value_pool,
    satisfy_all,
    solve_for_variable,
)

_IS_INHERITED = np.arange(config.POINT_COUNT) % 4 > 0


class Sampler:
    def __init__(self, seed: int, budget: Budget):
        self.seed, self.rng, self.budget = seed, np.random.default_rng(seed), budget

    def draw_values(self, kind: str, count: int = config.POINT_COUNT) -> Array:
        return self._draw_from_pool(make_value_pool(kind, self.seed), count)

    def _draw_from_pool(self, pool: Array, count: int = config.POINT_COUNT) -> Array:
        start = int(self.rng.random() * (POOL_SIZE - config.POINT_COUNT))
        return pool[start : start + count]

    def sample(
        self,
        constraints: Constraints,
        variables: Sequence[Atom],
        start: Points | None = None,
        cells: Constraints | None = None,
    ) -> Points:
        """`cells` are facts that always hold, but whose boundaries should be sampled."""
        if not variables:
            single = Points({}, 1)
            return single.select_points(
                np.array(
                    [all(not single.get_sampled_signs(p) & ~s for p, s in constraints.items())]
                )
            )
        for p, signs in constraints.items():
            reals = [x for x in variables if x.kind == "real" and depends_on(p, x)]
            if signs == ZERO and reals:
                return self._sample_surface(p, reals, constraints, variables)
        ranges, others = self._split_ranges(constraints, variables)
        points = self._draw_points(variables, ranges, start, others)
        points = self._satisfy_constraints(points, ranges, others)
        integers = [x for x in variables if x.kind == "int"]
        for x in 2 * integers if points.count and len(integers) > 2 else ():
            points = self._move_to_lower_bound(points, x, constraints)
        for x in variables if points.count else ():
            if x.kind == "real":
                points = self._move_to_boundary(points, x, constraints, cells or {})
        return points

    def extend_points(self, points: Points, x: Atom, constraints: Constraints) -> Points:
        """Add a column for x that satisfies the constraints that can be solved for it."""
        self.budget.spend(8 + 6 * len(constraints))
        points = points.with_column(x, self.draw_values(x.kind, points.count))
        return points.with_column(x, self._propose_values(points, x, constraints))

    def _split_ranges(
        self, constraints: Constraints, variables: Sequence[Atom]
    ) -> tuple[dict[Atom, Range], Constraints]:
        """Return the ranges that constant bounds give, and the other constraints."""
        ranges, others = {}, dict(constraints)
        for x in variables:
            own = _select_constraints(constraints, x).items()
            bounds = frozendict({p: signs for p, signs in own if is_constant_bound(p, signs, x)})
            if bounds and (found := make_range(x, bounds, self.seed)):
                ranges[x] = found
                others = {p: signs for p, signs in others.items() if p not in bounds}
        self.budget.spend(2 * len(constraints))
        return ranges, others

    def _draw_points(
        self,
        variables: Sequence[Atom],
        ranges: Mapping[Atom, Range],
        start: Points | None,
        constraints: Constraints,
    ) -> Points:
        """The variables of `constraints` take most of their values from `start`, if in range."""
        values = {
            x: self._draw_from_pool(ranges[x].pool) if x in ranges else self.draw_values(x.kind)
            for x in variables
        }
        if start and start.count:
            chosen = self.rng.integers(0, start.count, config.POINT_COUNT)
            linked = frozenset().union(*map(get_variables, constraints))
            for x in values.keys() & start.values.keys() & linked:
                column = start.values[x][chosen]
                is_kept = _IS_INHERITED & (x not in ranges or ranges[x].get_mask(column))
                values[x] = np.where(is_kept, column, values[x])
        return Points(values, config.POINT_COUNT)

    def _satisfy_constraints(
        self, points: Points, ranges: Mapping[Atom, Range], constraints: Constraints
    ) -> Points:
        """Redraw one variable at a time, never breaking more constraints than before."""
        holds = {p: points.get_sign_mask(p, signs) for p, signs in constraints.items()}
        constraints_by_variable = {x: _select_constraints(constraints, x) for x in points.values}
        for sweep in range(config.MAX_SAMPLER_SWEEPS):
            for x, own in constraints_by_variable.items():
                if not own:
                    continue
                self.budget.spend(8 + 6 * len(own))
                column = self._propose_values(points, x, own, ranges.get(x))
                if x in ranges:
                    column = np.fmin(np.fmax(column, ranges[x].low), ranges[x].high)
                moved, gain = points.with_column(x, column), np.zeros(points.count, np.int16)
                now = {p: moved.get_sign_mask(p, signs) for p, signs in own.items()}
                for p, mask in now.items():
                    gain += mask
                    gain -= holds[p]
                accept = gain >= 0
                holds |= {p: np.where(accept, now[p], holds[p]) for p in own}
                points = points.with_column(x, np.where(accept, column, points.values[x]))
            is_feasible = reduce(and_, holds.values(), np.ones(config.POINT_COUNT, bool))
            feasible_count = np.count_nonzero(is_feasible)
            if feasible_count > (0.7 if sweep else 0.9) * config.POINT_COUNT:
                break
            if feasible_count and sweep:
                source_indices = self.rng.choice(np.flatnonzero(is_feasible), config.POINT_COUNT)
                chosen = np.where(
                    is_feasible | (self.rng.random(config.POINT_COUNT) < 0.6),
                    np.arange(config.POINT_COUNT),
                    source_indices,
                )
                points, is_feasible = points.select_points(chosen), is_feasible[chosen]
                holds = {p: column[chosen] for p, column in holds.items()}
        return points.select_points(is_feasible)

    def _propose_values(
        self, points: Points, x: Atom, constraints: Constraints, known: Range | None = None
    ) -> Array:
        low, high = compute_interval(points, x, constraints, known)
        return fit_values(self.draw_values(x.kind, points.count), x.kind, low, high, self.rng)

    def _move_to_lower_bound(self, points: Points, x: Atom, constraints: Constraints) -> Points:
        """Lower x at some points: random draws rarely make many integers all small."""
        own = _select_constraints(constraints, x)
        self.budget.spend(8 + 6 * len(own))
        lowest = compute_interval(points, x, own)[0] + (self.rng.random(points.count) < 0.3)
        chosen = (
            (np.arange(points.count) % 4 == 0) & np.isfinite(lowest) & (lowest < points.values[x])
        )
        moved = points.with_column(x, np.where(chosen, lowest, points.values[x]))
        return points.with_column(
            x, np.where(satisfy_all(moved, own), moved.values[x], points.values[x])
        )

    def _move_to_boundary(
        self, points: Points, x: Atom, constraints: Constraints, cells: Constraints
    ) -> Points:
        own = _select_constraints(constraints, x)
        if not cells and all(solve_for_variable(p, x)[0] for p in own):
            return points

        def is_feasible(column: Array) -> Array:
            self.budget.spend(4 + 4 * len(own))
            moved = points.with_column(x, column)
            result: Array = satisfy_all(moved, own) & np.isfinite(column)
            return result

        inside, choice = points.values[x], self.rng.random(points.count)
        if cell_constraints := {p: signs for p, signs in cells.items() if depends_on(p, x)}:
            low, high = compute_interval(points, x, cell_constraints)
            boundary = np.where(choice < 0.2, low, np.where(choice < 0.4, high, inside))
            inside = np.where(is_feasible(boundary), boundary, inside)
        if not all(solve_for_variable(p, x)[0] for p in own):
            outside = np.where(choice > 0.6, self.draw_values("real", points.count), inside)
            outside = np.where(is_feasible(outside), inside, outside)
            for _ in range(config.BOUNDARY_BISECTIONS * bool((outside != inside).any())):
                good = is_feasible(middle := (inside + outside) / 2)
                inside, outside = np.where(good, middle, inside), np.where(good, outside, middle)
        return points.with_column(x, inside)

    def _sample_surface(
        self, p: Poly, reals: list[Atom], constraints: Constraints, variables: Sequence[Atom]
    ) -> Points:
        """Points where p is 0, by bisection in one variable between its two sides."""
        rest = {other: signs for other, signs in constraints.items() if other != p}
        x = min(reals, key=lambda y: sum(y in get_variables(other) for other in rest))
        if form := split_linear(p, x):
            points = self.sample(rest, variables)
            points = points.with_column(x, -points(form[1]) / points(form[0]))
            return points.select_points(satisfy_all(points, rest) & np.isfinite(points.values[x]))
        above, below = (self.sample(rest | {p: s}, variables) for s in (POSITIVE, NEGATIVE))
        if not (above.count and below.count):
            side = above if above.count else below
            return side.select_points(np.zeros(side.count, bool))
        high, low = above.values[x], np.full(above.count, np.nan, Float)
        for _ in range(10):
            trial = self.rng.choice(below.values[x], above.count)
            low = np.where(above.with_column(x, trial)(p) < 0, trial, low)
        for _ in range(config.ROOT_BISECTIONS):
            self.budget.spend(6)
            positive = above.with_column(x, middle := (low + high) / 2)(p) > 0
            low, high = np.where(positive, low, middle), np.where(positive, middle, high)
        points = above.with_column(x, (low + high) / 2)
        value, scale = points.evaluate_with_scale(p)
        on_surface = abs(value) < 1e-3 * SIGN_TOLERANCE * scale
        return points.select_points(satisfy_all(points, rest) & on_surface)


def _select_constraints(constraints: Constraints, x: Atom) -> Constraints:
    return {p: signs for p, signs in constraints.items() if x in get_variables(p)}
