"""Positivstellensatz certificates: the goal as a sum of squares times products of constraints."""

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement, product
from math import prod
from typing import NamedTuple

from flint import fmpq, fmpq_mat, fmpq_mpoly

from proofs.checker.polynomial import Poly, get_content, get_primitive_part, sum_polys, to_poly
from proofs.checker.signs import POSITIVE
from proofs.numeric.numbers import to_fraction
from proofs.search import config
from proofs.search.context import Context, Goal
from proofs.search.lp import semidefinite
from proofs.search.registry import Stage, register_tactic
from proofs.search.tactics.algebra.positivity.homogenization import prove_homogenized
from proofs.search.tactics.algebra.positivity.problem import PolynomialProblem
from proofs.search.tactics.algebra.positivity.products import apply_products
from proofs.search.tactics.algebra.positivity.rings import (
    Ring,
    conclude_from_multiple,
    is_rational_function,
    is_scheduled,
    prove_numerator,
)


@register_tactic(condition=is_rational_function, stage=Stage.UNSIMPLIFIED)
def prove_by_sum_of_squares(ctx: Context, goal: Goal, depth: int) -> bool:
    return is_scheduled(ctx, goal, depth) and (
        prove_homogenized(ctx, goal, apply_sum_of_squares)
        or prove_numerator(ctx, goal, apply_sum_of_squares)
    )


def apply_sum_of_squares(ctx: Context, goal: Goal) -> bool:
    """Search for a certificate of a polynomial goal, and then for ones of higher degree."""
    if not ctx.is_untried(goal, "sum of squares"):
        return False
    problem = _Problem(ctx, goal)
    # Products of constraints alone are found sooner, and have smaller coefficients.
    if any(len(p) > 1 for p in problem.facts) and apply_products(problem, extra_degree=0):
        return True
    for multiplier, degree in problem.iter_relaxations():
        if ctx.is_untried(goal, multiplier, degree):
            rows = problem.find_rows(multiplier, degree)
            if rows is not None and _conclude(ctx, goal, multiplier, rows):
                return True
            ctx.record_failure(goal, multiplier, degree)
    return ctx.record_failure(goal, "sum of squares")


def _conclude(ctx: Context, goal: Goal, multiplier: Poly, rows: list[list[Poly]]) -> bool:
    def prove_case(case: Context) -> bool:
        if case.is_entailed(multiplier, True):
            return conclude_from_multiple(case, goal, [multiplier], rows)
        return case.prove(*goal)

    if ctx.is_entailed(multiplier, True):
        return prove_case(ctx)
    return ctx.prove_by_split(multiplier, POSITIVE, goal, prove_case)


class _Block(NamedTuple):
    """The product of `factors` times a sum of squares of linear combinations of `basis`."""

    factors: tuple[Poly, ...]
    weight: fmpq_mpoly
    basis: list[fmpq_mpoly]

    def combine_basis(self, coefficients: list[fmpq]) -> fmpq_mpoly:
        terms = (x * c for x, c in zip(self.basis, coefficients, strict=True))
        return sum(terms, self.weight.context().constant(0))

    def restrict(self, vectors: list[list[fmpq]]) -> _Block:
        return self._replace(basis=list(map(self.combine_basis, vectors)))


class _Problem(PolynomialProblem):
    def iter_relaxations(self) -> Iterator[tuple[Poly, int]]:
        """Yield a multiplier of the goal, and the degree of the certificate."""
        polys = [
            self.reduce_by_equations(self.target),
            *map(self.ring.encode, self.list_conditions()),
        ]
        degree = max(int(f.total_degree()) for f in polys[: 1 if self.is_homogeneous else None])
        generators = self.ring.generators
        if len(generators) > config.POSITIVITY_MAX_VARIABLES or degree > config.SOS_MAX_DEGREE:
            return
        yield to_poly(1), degree
        is_orthant = all(x in self.facts for x in generators)
        norm = sum_polys(x if is_orthant else x * x for x in generators)
        if not self.is_homogeneous:
            yield to_poly(1), degree + 1
            yield to_poly(1), degree + 2
            norm += 1
        yield norm, degree + (1 if is_orthant else 2)

    def find_rows(self, multiplier: Poly, degree: int) -> list[list[Poly]] | None:
        target = self.target * self.ring.encode(multiplier)
        blocks = self._make_blocks(degree)
        if _count_entries(blocks) > 2 * config.SOS_MAX_ENTRIES:
            return None
        zeros = self.ctx.get_plan(_find_zeros, self.goal.poly, *self.list_conditions())
        if self.goal.strict and any(map(self._is_admissible, zeros)):
            return None
        blocks = [_restrict_to_zeros(block, zeros) for block in blocks]
        for _ in range(config.SOS_MAX_REDUCTIONS):
            blocks = [block for block in blocks if block.basis]
            if not 0 < _count_entries(blocks) <= config.SOS_MAX_ENTRIES:
                return None
            program, scale = self._build_program(blocks, target)
            if not (solution := semidefinite.solve_numerically(program)):
                return None
            values, margin = solution
            if margin > config.SDP_MAX_ERROR:
                matrices = semidefinite.round_solution(program, values, margin)
                return self._build_rows(blocks, [m * scale for m in matrices], target)
            ranges = semidefinite.find_rational_ranges(program, values)
            blocks = [block.restrict(r) for block, r in zip(blocks, ranges, strict=True)]
        return None

    def _is_admissible(self, point: tuple[fmpq, ...]) -> bool:
        """Whether the strict facts hold at a point where all conditions are >= 0."""
        return all(f(*point) for p, f in self.facts.items() if self.ctx.is_entailed(p, True))

    def _make_blocks(self, degree: int) -> list[_Block]:
        context, blocks = self.target.context(), []
        leading = [f.monoms()[0] for f in self.equations.values()]
        max_count = len(self.facts) if len(self.facts) <= config.SOS_MAX_FACTORS else 2
        for count in range(max_count + 1):
            for factors in combinations(self.facts, count):
                weight = prod((self.facts[p] for p in factors), start=context.constant(1))
                half, parity = divmod(degree - int(weight.total_degree()), 2)
                if half < 0 or (self.is_homogeneous and parity):
                    continue
                exponents = [
                    tuple(map(indices.count, range(context.nvars())))
                    for k in ([half] if self.is_homogeneous else range(half, -1, -1))
                    for indices in combinations_with_replacement(range(context.nvars()), k)
                ]
                self.ctx.search.budget.spend(2 + len(exponents))
                basis = [
                    context.from_dict({e: 1})
                    for e in exponents
                    if not any(all(a >= b for a, b in zip(e, m, strict=True)) for m in leading)
                ]
                blocks.append(_Block(factors, weight, basis))
        return blocks

    def _build_program(
        self, blocks: list[_Block], target: fmpq_mpoly
    ) -> tuple[semidefinite.SemidefiniteProgram, fmpq]:
        """Equate coefficients modulo the equations. The target is divided by the returned scale."""
        sizes = [len(block.basis) for block in blocks]
        self.ctx.search.budget.spend(
            200 + 12 * _count_entries(blocks) + sum(n**4 for n in sizes) / 40
        )
        columns = [
            block.basis[i] * block.basis[j] * block.weight * (1 if i == j else 2)
            for block in blocks
            for i, j in semidefinite.list_entries(len(block.basis))
        ]
        columns = list(map(self.reduce_by_equations, [*columns, target]))
        scale = max(map(abs, columns[-1].coeffs()), default=fmpq(1))
        columns[-1] /= scale
        monomials = dict.fromkeys(m for column in columns for m in column.monoms())
        row_indices = {m: i for i, m in enumerate(monomials)}
        self.ctx.search.budget.spend(len(row_indices) * len(columns) / 8)
        equations = fmpq_mat(len(row_indices), len(columns))
        for j, column in enumerate(columns):
            for m, c in column.terms():
                equations[row_indices[m], j] = c
        return semidefinite.SemidefiniteProgram(sizes, equations), scale

    def _build_rows(
        self, blocks: list[_Block], matrices: list[fmpq_mat], remainder: fmpq_mpoly
    ) -> list[list[Poly]] | None:
        rows = []
        for block, matrix in zip(blocks, matrices, strict=True):
            if (terms := semidefinite.decompose_ldl(matrix)) is None:
                return None
            for weight, vector in terms:
                combination = block.combine_basis(vector)
                remainder -= combination**2 * block.weight * weight
                base = self.ring.decode(combination)
                coefficient = to_poly(to_fraction(weight) * get_content(base) ** 2)
                rows.append([*[get_primitive_part(base)] * 2, *block.factors, coefficient])
        multiples = self.divide_by_equations(remainder)
        return None if multiples is None else [row for row in rows if all(row)] + multiples


def _count_entries(blocks: list[_Block]) -> int:
    return sum(len(block.basis) * (len(block.basis) + 1) // 2 for block in blocks)


def _find_zeros(ctx: Context, p: Poly, *conditions: Poly) -> list[tuple[fmpq, ...]]:
    """Return the zeros of `p` on a small grid at which all `conditions` are >= 0."""
    ring = Ring(p, *conditions)
    f, facts, count = ring.encode(p), list(map(ring.encode, conditions)), len(ring.variables)
    values = [fmpq(*pair) for pair in config.SOS_GRID_VALUES]
    values = values[: int(config.SOS_MAX_GRID_POINTS ** (1 / count))]
    ctx.search.budget.spend(len(values) ** count * (1 + len(f) / 20))
    grid = product(values, repeat=count)
    return [x for x in grid if not f(*x) and all(fact(*x) >= 0 for fact in facts)]


def _restrict_to_zeros(block: _Block, zeros: list[tuple[fmpq, ...]]) -> _Block:
    """Each square vanishes at every zero of the goal where its weight does not."""
    rows = [[x(*zero) for x in block.basis] for zero in zeros if block.weight(*zero)]
    if not rows or not block.basis:
        return block
    kernel, nullity = fmpq_mat(rows).numer_denom()[0].nullspace()
    vectors = kernel.transpose().tolist()[:nullity]
    return block.restrict([[fmpq(x, max(map(abs, v))) for x in v] for v in vectors])
