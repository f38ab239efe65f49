"""Sparse state elimination in rationals or balls, one strongly connected component at a time.

The system is x_i * sum_j a_ij = reward_i + sum_j a_ij * x_j. As in the algorithm of Grassmann,
Taksar and Heyman, each pivot is a sum of the remaining entries of its row, so nothing cancels.

Ball arithmetic would widen exponentially along a cycle. Components are therefore eliminated on
midpoints, under an a priori bound. By the matrix-forest theorem each x_i is a quotient of
polynomials with nonnegative coefficients that are linear in every row. Relative errors of at most
u in one row thus change x by a factor of at most ((1 + u)/(1 - u)), and so does each rounding.
"""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

from flint import arb, ctx, fmpq, fmpq_mat, fmpz

from evolve.markov.chain import Chain, Number, Row, sum_products

_MAX_DENSE_STATES = 2_000
# Rational pivots that cost more products than this are left to flint's dense solver.
_MAX_RATIONAL_PIVOT_COST = 36
# From this mean row length on, an acyclic chain's rationals share their denominators.
_MIN_SHARED_DEGREE = 8
# The work of one pivot apart from its products, in products.
_PIVOT_OVERHEAD = 20
# Keys of a working row, beside the states of the component.
_EXIT, _REWARD = -1, -2


class WorkLimitError(Exception):
    """The elimination needs more arithmetic operations than it was allowed."""


@dataclass
class WorkBudget:
    """Counts products of short numbers."""

    remaining: float

    def spend(self, work: float) -> None:
        self.remaining -= work
        if self.remaining < 0:
            raise WorkLimitError


def estimate_cycle_work(chain: Chain[Any]) -> int:
    """Estimate the products that the components with a cycle need, without fill-in."""
    work = 0
    for members in chain.components:
        if len(members) > 1:
            inside = set(members)
            edge_count = sum(len(inside.intersection(chain.rows[i])) for i in members)
            work += edge_count**2 // (3 * len(members)) + _PIVOT_OVERHEAD * len(members)
    return work


def solve_by_elimination(
    chain: Chain[Any],
    boundary: Sequence[int | None],
    rewards: Sequence[Number],
    is_exact: bool,
    budget: WorkBudget,
) -> list[Number]:
    """Return x, where x_i = boundary[i] unless that is None. Other states can reach those."""
    size = len(chain.states)
    if (
        is_exact
        and len(chain.components) == size
        and chain.transition_count >= _MIN_SHARED_DEGREE * size
    ):
        return _solve_over_common_denominator(chain, boundary, rewards, budget)
    convert = fmpq if is_exact else arb
    constants = {None: convert(0), 0: convert(0), 1: convert(1)}
    values: list[Number] = [constants[value] for value in boundary]
    get_value = values.__getitem__
    for members in chain.components:
        if boundary[members[0]] is not None:
            continue
        # The component's own values are still 0, so these sums cover only its successors.
        sides = [
            sum_products(chain.rows[i].values(), map(get_value, chain.rows[i])) + rewards[i]
            for i in members
        ]
        if len(members) == 1:
            row = chain.rows[members[0]]
            values[members[0]] = value = sides[0] / sum(row.values())
            if is_exact:
                budget.spend(len(row) * _estimate_product_cost(value))
            continue
        solve = _solve_rational_component if is_exact else _solve_ball_component
        solution = solve(_make_working_rows(chain, members, sides), budget)
        for i in members:
            values[i] = solution[i]
    return values


def bound_relative_radius(numbers: Iterable[Number]) -> arb:
    """Bound radius/midpoint over positive balls. Rationals and exact balls count as 0."""
    balls = [x for x in numbers if isinstance(x, arb)]
    bits = min(map(arb.rel_accuracy_bits, balls), default=ctx.prec)
    if bits >= 80:
        return arb(2) ** -min(bits, ctx.prec)
    return max((x.rad() / x.mid()).upper() for x in balls if not x.is_zero())


def make_error_factor(error: arb) -> arb:
    """Enclose any product of factors (1 + u)^±1 whose |u| sum to at most `error`."""
    return arb(1, (error * (1 + 4 * error)).upper()) if error < 0.125 else arb("nan")


def _estimate_product_cost(number: fmpq) -> float:
    return float(1 + (number.height_bits() / 100) ** 1.5)


def _solve_over_common_denominator(
    chain: Chain[Any], boundary: Sequence[int | None], rewards: Sequence[Number], budget: WorkBudget
) -> list[Number]:
    """Substitute backward in integers, with one long gcd for each state and none for a transition.

    The k-th solved value is numerators[k] over the product of the pivots up to k.
    """
    values: list[Number] = [fmpq(value or 0) for value in boundary]
    positions: dict[int, int] = {}
    numerators: list[fmpz] = []
    pivots: list[fmpz] = []
    denominator = fmpz(1)
    for (i,) in chain.components:
        if boundary[i] is None:
            scale = reduce(fmpz.lcm, (x.q for x in chain.rows[i].values()))
            row = {j: x.p * (scale // x.q) for j, x in chain.rows[i].items()}
            weights = {positions[j]: x for j, x in row.items() if j in positions}
            total, first = fmpz(0), min(weights, default=len(pivots))
            for k in range(first, len(pivots)):
                total = total * pivots[k] + weights.get(k, 0) * numerators[k]
            constant = rewards[i] * scale + sum(x for j, x in row.items() if boundary[j])
            positions[i] = len(pivots)
            numerators.append(total + constant * denominator)
            pivots.append(sum(row.values(), fmpz(0)))
            denominator *= pivots[-1]
            values[i] = fmpq(numerators[-1], denominator)
            budget.spend(len(pivots) - first + _estimate_product_cost(fmpq(denominator)))
    return values


def _make_working_rows(
    chain: Chain[Any], members: list[int], sides: list[Number]
) -> dict[int, Row]:
    rows: dict[int, Row] = dict.fromkeys(members, {})  # noqa: RUF024
    for i, side in zip(members, sides, strict=True):
        row = {j: x for j, x in chain.rows[i].items() if j in rows}
        if len(row) < len(chain.rows[i]):
            row[_EXIT] = sum(x for j, x in chain.rows[i].items() if j not in rows)
        rows[i] = row | {_REWARD: side}
    return rows


def _solve_rational_component(rows: dict[int, Row], budget: WorkBudget) -> Row:
    pivots = _eliminate_states(rows, budget, is_exact=True)
    solution: Row = {}
    if rows:
        bits = max(x.height_bits() for row in rows.values() for x in row.values())
        budget.spend(len(rows) ** 3 * (1 + bits / 16) / 100)
        sides = fmpq_mat([[row.pop(_REWARD)] for row in rows.values()])
        matrix = [
            [sum(row.values()) if i == j else -row.get(j, 0) for j in rows]
            for i, row in rows.items()
        ]
        solution = dict(zip(rows, fmpq_mat(matrix).solve(sides).entries(), strict=True))
    _substitute_backward(pivots, solution, budget)
    return solution


def _solve_ball_component(rows: dict[int, Row], budget: WorkBudget) -> Row:
    # x is linear and increasing in the rewards, so their largest error counts once.
    error = bound_relative_radius([row[_REWARD] for row in rows.values()])
    for i, row in rows.items():
        rows[i] = {j: arb(x).mid() for j, x in row.items()}
        del row[_REWARD]
        error += 2 * bound_relative_radius(row.values())
    allowed_work = budget.remaining
    solution: Row = {}
    _substitute_backward(_eliminate_states(rows, budget, is_exact=False), solution, budget)
    # Each unit of work perturbs one row by fewer than four roundings of 2^(1 - prec).
    error += 16 * arb(allowed_work - budget.remaining) * arb(2) ** -ctx.prec
    factor = make_error_factor(error)
    return {i: value.mid() * factor for i, value in solution.items()}


def _eliminate_states(
    rows: dict[int, Row], budget: WorkBudget, is_exact: bool
) -> list[tuple[int, Row]]:
    """Remove states from `rows` in Markowitz order, and return their normalised rows."""
    predecessors: dict[int, set[int]] = {i: set() for i in (*rows, _EXIT, _REWARD)}
    for i, row in rows.items():
        for j in row:
            predecessors[j].add(i)

    def count_products(i: int) -> int:
        return len(predecessors[i]) * (len(rows[i]) - (_EXIT in rows[i]))

    queue = [(count_products(i), i) for i in rows]
    heapq.heapify(queue)
    pivots = []
    while queue:
        cost, k = heapq.heappop(queue)
        if k not in rows or cost != count_products(k):
            continue
        if is_exact and cost > _MAX_RATIONAL_PIVOT_COST and len(rows) <= _MAX_DENSE_STATES:
            break
        pivot_row = rows.pop(k)
        total = sum(x for j, x in pivot_row.items() if j != _REWARD)
        pivot_row = {j: x / total if is_exact else (x / total).mid() for j, x in pivot_row.items()}
        work = (len(predecessors[k]) + 1) * len(pivot_row) + _PIVOT_OVERHEAD
        budget.spend(work * _estimate_product_cost(pivot_row[_REWARD]) if is_exact else work)
        for i in predecessors[k]:
            row = rows[i]
            weight = row.pop(k)
            for j, x in pivot_row.items():
                if j in row:
                    row[j] += weight * x
                elif j != i:
                    row[j] = weight * x
                    predecessors[j].add(i)
        pivot_row.pop(_EXIT, None)
        successors = pivot_row.keys() - {_REWARD}
        for j in successors:
            predecessors[j].remove(k)
        for i in predecessors.pop(k) | successors:
            heapq.heappush(queue, (count_products(i), i))
        pivots.append((k, pivot_row))
    return pivots


def _substitute_backward(pivots: list[tuple[int, Row]], solution: Row, budget: WorkBudget) -> None:
    for k, row in reversed(pivots):
        reward = row.pop(_REWARD)
        solution[k] = value = reward + sum_products(row.values(), map(solution.__getitem__, row))
        if isinstance(value, fmpq):
            budget.spend(len(row) * _estimate_product_cost(value))
