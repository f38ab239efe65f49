"""Handelman's certificates: a linear program over all products of constraints up to a degree.

Where one does not exist, the variables are sorted, together with their common value at a zero of
the goal. Each order adds linear constraints that vanish there.
"""

from collections.abc import Hashable, Iterator
from functools import partial
from itertools import islice

from flint import fmpq_mpoly

from proofs.checker.polynomial import Poly, Rational, to_poly
from proofs.checker.signs import NONNEGATIVE
from proofs.search import config
from proofs.search.context import Context, Goal
from proofs.search.lp.solver import solve_columns
from proofs.search.registry import Stage, register_tactic
from proofs.search.tactics.algebra.positivity.diagonal import find_diagonal_zero
from proofs.search.tactics.algebra.positivity.differences import apply_difference_substitution
from proofs.search.tactics.algebra.positivity.problem import PolynomialProblem
from proofs.search.tactics.algebra.positivity.rings import (
    count_components,
    drop_implied_facts,
    find_constraints,
    get_terms,
    is_rational_function,
    is_scheduled,
    prove_numerator,
)

type _Product = tuple[tuple[Poly, ...], fmpq_mpoly]


@register_tactic(condition=is_rational_function, stage=Stage.UNSIMPLIFIED, min_depth=2)
def prove_by_sorting(ctx: Context, goal: Goal, depth: int) -> bool:
    if not is_scheduled(ctx, goal, depth) or not ctx.is_untried(goal, "sorting"):
        return False
    return prove_numerator(ctx, goal, _apply_sorting) or ctx.record_failure(goal, "sorting")


def _apply_sorting(ctx: Context, goal: Goal) -> bool:
    constraints = find_constraints(ctx, ctx.variables)
    if all(len(p) == 1 for p in constraints):  # the difference substitution covers an orthant
        return False
    variables = [x.poly for x in ctx.variables]
    center = find_diagonal_zero(ctx, goal.poly)
    is_scalable = all(count_components(p) == 1 for p in (goal.poly, *constraints))
    options = [variables, *([[*variables, center]] if center and not is_scalable else [])]
    return any(
        len(items) <= config.MAX_SORTED_TERMS
        and _split_by_order(ctx, goal, items[:1], items[1:], 0)
        for items in options
    )


def _split_by_order(
    ctx: Context, goal: Goal, order: list[Poly], unsorted: list[Poly], index: int
) -> bool:
    """Split on each comparison of an insertion sort; the next one is with `order[index]`."""
    if not unsorted:
        problem = PolynomialProblem(ctx, goal)
        return apply_products(problem) or apply_difference_substitution(ctx, goal)
    new, rest = unsorted[0], unsorted[1:]
    if index < len(order) and ctx.is_entailed(new - order[index]):
        return _split_by_order(ctx, goal, order, unsorted, index + 1)
    if index == len(order) or ctx.is_entailed(order[index] - new):
        return _split_by_order(ctx, goal, [*order[:index], new, *order[index:]], rest, 0)
    prove_case = partial(_split_by_order, goal=goal, order=order, unsorted=unsorted, index=index)
    return ctx.prove_by_split(new - order[index], NONNEGATIVE, goal, prove_case)


def apply_products(problem: PolynomialProblem, extra_degree: int = 2) -> bool:
    """Refute the negation of a polynomial goal, which is at most one factor of each product."""
    least = int(problem.target.total_degree())
    facts = list(drop_implied_facts(problem.facts).items())
    return any(_solve_for_degree(problem, facts, k) for k in range(least, least + extra_degree + 1))


def _solve_for_degree(
    problem: PolynomialProblem, facts: list[tuple[Poly, fmpq_mpoly]], degree: int
) -> bool:
    ctx, goal, negated = problem.ctx, problem.goal, -problem.target
    one = negated.context().constant(1)
    products = [
        product
        for start in (((-goal.poly,), negated), ((), one))
        for product in islice(_iter_products(start, facts, degree), config.MAX_PRODUCT_COUNT)
    ]
    if len(products) >= config.MAX_PRODUCT_COUNT:
        return False
    if problem.is_homogeneous:
        products = [x for x in products if x[1].total_degree() == degree]
    reduced = [problem.reduce_by_equations(f) for _, f in products]
    ctx.search.budget.spend(40 + len(products) + sum(map(len, reduced)) / 4)
    columns: list[dict[Hashable, Rational]] = [dict(get_terms(f).items()) for f in reduced]
    positive = {p for p in problem.facts if ctx.is_entailed(p, True)}
    positive |= set() if goal.strict else {-goal.poly}
    is_strict = [positive.issuperset(factors) for factors, _ in products]
    if not (weights := solve_columns(columns, is_strict)):
        return False
    total = sum((products[j][1] * w.numerator / w.denominator for j, w in weights.items()), 0 * one)
    if (multiples := problem.divide_by_equations(-total)) is None:
        return False
    rows = [[to_poly(weight), *products[j][0]] for j, weight in weights.items()]
    return ctx.add_proved_goal(goal, [["sum", *rows, *multiples]])


def _iter_products(
    start: _Product, facts: list[tuple[Poly, fmpq_mpoly]], degree: int
) -> Iterator[_Product]:
    factors, product = start
    yield start
    for index, (p, f) in enumerate(facts):
        if product.total_degree() + f.total_degree() <= degree:
            yield from _iter_products(((*factors, p), product * f), facts[index:], degree)
