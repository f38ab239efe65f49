"""Proves a goal as a combination of facts, and of the conjectures that the solution uses."""

from collections.abc import Hashable, Sequence
from itertools import combinations_with_replacement

import numpy as np

from proofs.checker.polynomial import ONE, Poly, Rational
from proofs.checker.signs import ANY, NEGATIVE, ZERO
from proofs.language.poly_structure import (
    get_max_coefficient,
    get_top_atoms,
    get_variables,
    round_integer_bound,
)
from proofs.search import config
from proofs.search.context import Context, Goal
from proofs.search.lp.columns import (
    Blocks,
    MonomialLattice,
    concatenate_blocks,
    generate_columns,
    to_blocks,
)
from proofs.search.lp.countermodel import has_countermodel
from proofs.search.lp.solver import SparseMatrix, solve_exact_weights
from proofs.search.sampling.points import SIGN_TOLERANCE, Array

PLAIN, MULTIPLES, PRODUCTS = range(3)


def prove_by_combination(
    ctx: Context, goal: Goal, level: int, conjectures: Sequence[Poly] = (), depth: int = 0
) -> bool:
    """Use facts as they are (PLAIN), times monomials (MULTIPLES), or also in pairs (PRODUCTS)."""
    problem = goal, tuple(conjectures)
    if not ctx.is_untried(problem, level, level=depth):
        return False
    program = _LinearProgram(ctx, goal, [p for p in conjectures if p not in ctx.facts])
    if (key := (problem, len(ctx.facts))) not in ctx.countermodels:
        ctx.countermodels[key] = has_countermodel(ctx, program.factors)
    is_solved = not ctx.countermodels[key] and program.build(level) and program.solve(depth)
    return is_solved or ctx.record_failure(problem, level, level=depth)


def negate_goal(goal: Goal) -> Goal:
    """What holds where the goal fails, rounded if it is an integer."""
    rounded = round_integer_bound(-goal.poly, not goal.strict)
    return Goal(rounded) if rounded else Goal(-goal.poly, not goal.strict)


def get_related_facts(ctx: Context, p: Poly) -> list[Poly]:
    linked = set(get_variables(p))
    for _ in range(3):
        linked.update(*[get_variables(f) for f in ctx.facts if get_variables(f) & linked])
    return [f for f in ctx.facts if get_variables(f) <= linked or not linked]


class _LinearProgram:
    """Factor 0 is the negated goal. A unit is one factor or two; a column, a unit's multiple."""

    def __init__(self, ctx: Context, goal: Goal, conjectures: list[Poly]):
        self.ctx, self.goal, self.negated = ctx, goal, negate_goal(goal)
        facts = get_related_facts(ctx, goal.poly)
        self.conjectures = set(conjectures)
        self.factors = [self.negated.poly, *facts, *conjectures]
        # A root's power is a free atom in the lattice, so its equation is one more factor.
        self.roots = list({x: None for p in self.factors for x in get_top_atoms(p) if x.base})
        equations = [Poly({((x, 1),): 1}) - x.base for x in self.roots if x.base]
        self.first_equation = len(self.factors)
        self.factors += [*equations, *(-p for p in equations)]
        self.units: list[tuple[int, ...]] = [(i,) for i in range(len(self.factors))]

    def build(self, level: int) -> bool:
        ctx = self.ctx
        lattice = self.lattice = MonomialLattice(ctx.table, self.factors)
        if not lattice.is_usable:
            return False
        self.encoded = [lattice.encode(p) for p in self.factors]
        blocks = to_blocks(self.encoded)
        count = len(self.factors)
        unit, multiplier = np.arange(count), np.zeros((count, len(lattice.atoms)), np.int64)
        ctx.search.budget.spend(25 + len(blocks.values) // 2 + 50 * (level > PLAIN))
        if level > PLAIN:
            seeds, box = self._get_seeds(blocks)
            if level == PRODUCTS:
                blocks = concatenate_blocks(blocks, self._add_pairs(blocks, box))
            zero = np.array([any(self._is_zero(i) for i in unit) for unit in self.units])
            quotas = [
                (len(self.units), 300 if level == PRODUCTS else 100),
                (count, 120),
                (count, 80),
            ]
            more_units, more_multipliers = generate_columns(
                lattice, blocks, zero, seeds, box, quotas
            )
            unit, multiplier = (
                np.append(unit, more_units),
                np.vstack([multiplier, more_multipliers]),
            )
            ctx.search.budget.spend(20 + len(unit) // 4 + len(blocks.values) // 8)
        columns = blocks.multiply_by_monomials(unit, multiplier)
        rows = np.vstack([columns.rows, multiplier[:1]])
        _, first, position = np.unique(
            rows @ lattice.weights, return_index=True, return_inverse=True
        )
        slack = np.flatnonzero(lattice.get_nonnegative_mask(rows[first]))
        self.matrix = SparseMatrix(
            np.append(columns.owners, len(unit) + np.arange(len(slack))),
            np.append(position[:-1], slack),
            np.append(columns.values, np.ones(len(slack))),
        )
        self.units.append(())
        self.unit = np.append(unit, np.full(len(slack), len(self.units) - 1))
        self.multiplier = np.vstack([multiplier, rows[first[slack]]])
        return True

    def _is_zero(self, i: int) -> bool:
        return i >= self.first_equation or (
            i > 0 and self.ctx.table.get_signs(self.factors[i]) == ZERO
        )

    def _get_seeds(self, blocks: Blocks) -> tuple[Blocks, Array]:
        """A short goal may itself need a multiplier, so columns also grow from the facts."""
        own = set(get_top_atoms(self.goal.poly))
        short = len(self.goal.poly) < config.LP_SHORT_GOAL_TERMS
        facts = range(1, self.first_equation - len(self.conjectures))
        adjacent = [
            i for i in facts if short and (not own or own & set(get_top_atoms(self.factors[i])))
        ]
        chosen = np.array([0, *adjacent])
        seeds = blocks.multiply_by_monomials(
            chosen, np.zeros((len(chosen), blocks.rows.shape[1]), np.int64)
        )
        if self.goal.strict:  # a term that need not cancel may still make the sum strict
            seeds = concatenate_blocks(seeds, Blocks(seeds.rows, abs(seeds.values), seeds.lengths))
        conjectured = blocks.get_term_indices(np.arange(facts.stop, self.first_equation))
        return seeds, np.vstack([seeds.rows, blocks.rows[conjectured]])

    def _add_pairs(self, blocks: Blocks, box: Array) -> Blocks:
        outside = np.maximum(np.maximum(box.min(0) - blocks.rows, blocks.rows - box.max(0)), 0)
        distance = np.add.reduceat(outside @ self.lattice.unit, blocks.starts)
        touches = np.add.reduceat((blocks.rows[:, box.any(axis=0)] != 0).sum(axis=1), blocks.starts)
        start = int(
            len(self.goal.poly) >= config.LP_SHORT_GOAL_TERMS or self.goal.poly.number is not None
        )
        near = [
            i for i in range(start, self.first_equation) if 1 < blocks.lengths[i] < 7 and touches[i]
        ]
        near = sorted(near, key=lambda i: distance[i])[: config.LP_MAX_FACTORS]
        pairs = self._filter_tight_pairs(list(combinations_with_replacement(near, 2)))
        self.units += pairs
        left, right = np.array(pairs, int).reshape(-1, 2).T
        return blocks.multiply_pairs(left, right)

    def _filter_tight_pairs(self, pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """Where the goal is tight, so is each product that can be part of its proof."""
        points = self.ctx.points
        if (
            self.negated.poly != -self.goal.poly
            or not pairs
            or len(self.goal.poly) < config.LP_SHORT_GOAL_TERMS
        ):
            return pairs
        tight = points.get_zero_mask(self.goal.poly)
        for x, nonzero in zip(self.lattice.atoms, self.lattice.nonzero, strict=True):
            tight = tight if nonzero else tight & (abs(points(x.poly)) > 1e-9)
        if not tight.any():
            return pairs
        slack = {
            i: points.get_scaled_values(self.factors[i])[tight] > SIGN_TOLERANCE
            for pair in pairs
            for i in pair
        }
        return [(i, j) for i, j in pairs if not (slack[i] & slack[j]).any()]

    def solve(self, depth: int) -> bool:
        """A conjecture is assumed to be strict only if nothing else is."""
        conjectured = {i for i, p in enumerate(self.factors) if i and p in self.conjectures}
        dropped: set[int] = set()
        return self._solve(conjectured, set(conjectured), dropped, depth) or (
            self.goal.strict
            and bool(conjectured)
            and self._solve(conjectured, set(), dropped, depth)
        )

    def _solve(self, conjectured: set[int], weak: set[int], dropped: set[int], depth: int) -> bool:
        ctx = self.ctx
        nonzero = self.lattice.get_nonzero_mask(self.multiplier)
        costs = self._compute_costs(conjectured)
        uses_goal = np.array([0 in unit for unit in self.units])[self.unit]

        def is_strict(i: int) -> bool:
            if i in conjectured and self.goal.strict and i not in weak:
                return ctx.holds_on_samples(self.factors[i], True)
            return (
                self.negated.strict
                if i == 0
                else i < self.first_equation and ctx.is_entailed(self.factors[i], True)
            )

        while True:
            allowed = np.array([dropped.isdisjoint(unit) for unit in self.units])[self.unit]
            allowed = self.matrix.filter_cancellable(allowed)
            if not allowed.any() or (ctx.points.count and not (allowed & uses_goal).any()):
                return False
            strict_factors = set(filter(is_strict, range(len(self.factors))))
            strict = (
                nonzero
                & np.array([strict_factors.issuperset(unit) for unit in self.units])[self.unit]
            )
            ctx.search.budget.spend(40 + int(allowed.sum()) / 2)
            support = self.matrix.find_support(allowed, strict, costs)
            if support is None:
                return False
            if np.count_nonzero(uses_goal[support]) > 1:
                support = self._find_direct_support(allowed, strict, costs, uses_goal, support)
            weights = solve_exact_weights(
                [self._get_exact_column(j) for j in support], strict[support].tolist()
            )
            if weights is None:
                if not (ill_conditioned := self._find_ill_conditioned_factors(support)):
                    return False
                dropped |= ill_conditioned
                continue
            used = [(j, weight) for j, weight in zip(support, weights, strict=True) if weight]
            needs = {
                i: False for j, _ in used for i in self.units[self.unit[j]] if i in conjectured
            }
            needs |= {
                i: True
                for j, _ in used
                if strict[j]
                for i in self.units[self.unit[j]]
                if i in conjectured and i not in weak
            }
            failed = next(
                (i for i, s in needs.items() if not ctx.prove(self.factors[i], s, depth)), None
            )
            if failed is None:
                return self._record_proof(used)
            (weak if needs[failed] else dropped).add(failed)

    def _find_ill_conditioned_factors(self, support: Array) -> set[int]:
        """A fact with long coefficients may cancel another only within the solver's tolerance."""
        used = {i for j in support for i in self.units[self.unit[j]] if i}
        return {i for i in used if get_max_coefficient(self.factors[i]) > config.LP_MAX_COEFFICIENT}

    def _compute_costs(self, conjectured: set[int]) -> Array:
        """Products, conjectures and multipliers of high degree make a proof harder to read."""
        costs = np.array(
            [1.0 + sum(1 + 3 * (i in conjectured) for i in unit) for unit in self.units]
        )
        degrees = np.minimum(abs(self.multiplier) @ self.lattice.unit, config.LP_MAX_COSTED_DEGREE)
        return np.asarray(costs[self.unit] * config.LP_DEGREE_COST**degrees)

    def _find_direct_support(
        self, allowed: Array, strict: Array, costs: Array, uses_goal: Array, support: Array
    ) -> Array:
        """A solution that uses the negated goal once reads as a direct proof."""
        own = [j for j in support if self.unit[j] == 0]
        for j in dict.fromkeys([0, *sorted(own, key=lambda j: costs[j])[:1]]):
            restricted = allowed & ~uses_goal
            restricted[j] = True
            if (restricted := self.matrix.filter_cancellable(restricted))[j]:
                self.ctx.search.budget.spend(20 + int(restricted.sum()) / 2)
                if (direct := self.matrix.find_support(restricted, strict, costs)) is not None:
                    return direct
        return support

    def _get_exact_column(self, j: int) -> dict[Hashable, Rational]:
        terms: list[tuple[tuple[int, ...], Rational]] = [(tuple(self.multiplier[j].tolist()), 1)]
        for i in self.units[self.unit[j]]:
            terms = [
                (tuple(map(int.__add__, m, n, strict=False)), c * d)
                for m, c in terms
                for n, d in self.encoded[i]
            ]
        column: dict[Hashable, Rational] = {}
        for row, c in terms:
            column[row] = column.get(row, 0) + c
        return column

    def _record_proof(self, used: Sequence[tuple[int, Rational]]) -> bool:
        rows = []
        for j, weight in used:
            unit = self.units[self.unit[j]]
            if all(i < self.first_equation for i in unit):
                multiplier = self.lattice.decode(self.multiplier[j].tolist()) * weight
                rows.append(
                    [multiplier] * (multiplier != ONE or not unit) + [self.factors[i] for i in unit]
                )
        assumed = self.ctx.table.copy().add(self.goal.poly, ANY ^ self.goal.signs)
        signs = [assumed.get_product_signs(row) for row in rows]
        if any(s & NEGATIVE for s in signs) or all(s & ZERO for s in signs):
            return False
        return self.ctx.prove_defined(
            *(p for row in rows for p in row)
        ) and self.ctx.add_proved_goal(self.goal, [["sum", *rows]])
