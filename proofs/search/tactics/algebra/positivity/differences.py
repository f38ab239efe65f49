"""The successive difference substitution: order the coordinates of a cone, take their consecutive
differences as new coordinates, and repeat until no coefficient is negative.
"""

from dataclasses import dataclass
from itertools import accumulate, combinations, islice, pairwise
from typing import NamedTuple

from flint import fmpq_mat, fmpq_mpoly, fmpq_mpoly_ctx

from proofs.checker.polynomial import ONE, Poly, to_poly
from proofs.language.poly_structure import is_linear
from proofs.search import config
from proofs.search.context import Context, Goal, Step
from proofs.search.registry import Stage, register_tactic
from proofs.search.tactics.algebra.positivity.homogenization import prove_homogenized
from proofs.search.tactics.algebra.positivity.rings import (
    Ring,
    drop_implied_facts,
    find_constraints,
    get_terms,
    is_rational_function,
    is_scheduled,
)


@register_tactic(condition=is_rational_function, stage=Stage.UNSIMPLIFIED)
def prove_by_difference_substitution(ctx: Context, goal: Goal, depth: int) -> bool:
    if not is_scheduled(ctx, goal, depth) or not ctx.is_untried(goal, "differences"):
        return False
    return prove_homogenized(ctx, goal, apply_difference_substitution) or ctx.record_failure(
        goal, "differences"
    )


class _Cone(NamedTuple):
    """The goal is `form` at `coordinates`, each of which is >= 0, or > 0 if it is strict."""

    form: fmpq_mpoly
    coordinates: list[Goal]


@dataclass
class _Split:
    difference: Poly
    nonnegative: _Split | _Cone
    negative: _Split | _Cone


def apply_difference_substitution(ctx: Context, goal: Goal) -> bool:
    """Prove a polynomial goal on a simplicial cone that contains the case."""
    cone = _find_cone(ctx, goal.poly)
    tree = cone and _Subdivision(ctx, goal).subdivide(cone, config.DIFFERENCE_MAX_LEVELS)
    return tree is not None and ctx.add_proved_goal(goal, _build_proof(ctx, goal, tree))


def _find_cone(ctx: Context, p: Poly) -> _Cone | None:
    """Choose as coordinates the linear constraints, 1 among them, that imply most others."""
    ring = Ring(p)
    f, count = ring.encode(p), len(ring.variables)
    if f.total_degree() > config.POSITIVITY_MAX_DEGREE:
        return None
    facts = [x * side for x in ring.generators for side in (1, -1) if ctx.is_entailed(x * side)]
    if ring.root_order == 1:
        facts += filter(is_linear, find_constraints(ctx, ring.variables))
    facts = list(drop_implied_facts({fact: ring.encode(fact) for fact in facts}))
    monomials = [*(x.monoms()[0] for x in ring.context.gens()), (0,) * count]
    vectors = {fact: [ring.encode(fact)[m] for m in monomials] for fact in (*facts, ONE)}
    options = []
    for first, *others in islice(
        combinations([ONE, *facts], count + 1), config.DIFFERENCE_MAX_CONES
    ):
        subset = (*others, first)
        ctx.search.budget.spend(4)
        if (matrix := fmpq_mat([vectors[fact] for fact in subset])).det():
            weights = (fmpq_mat(list(vectors.values())) * matrix.inv()).tolist()
            options.append((sum(min(row) < 0 for row in weights), subset, matrix.inv()))
    if not options:
        return None
    _, subset, inverse = min(options, key=lambda option: option[0])
    context = fmpq_mpoly_ctx.get(("y", count + 1), "deglex")
    images = [
        sum((y * c for y, c in zip(context.gens(), row, strict=True)), context.constant(0))
        for row in inverse.tolist()
    ]
    form = context.from_dict({(*e, f.total_degree() - sum(e)): c for e, c in f.terms()})
    form = form.compose(*images)
    if subset[-1] == ONE:
        form /= context.gens()[-1] ** min(e[-1] for e in form.monoms())
    return _Cone(form, [Goal(fact, ctx.is_entailed(fact, True)) for fact in subset])


class _Subdivision:
    def __init__(self, ctx: Context, goal: Goal):
        self.ctx, self.goal = ctx, goal
        self.remaining_terms = config.DIFFERENCE_MAX_TERMS

    def subdivide(self, cone: _Cone, level_count: int) -> _Split | _Cone | None:
        self.ctx.search.budget.spend(8 + len(cone.form) / 5)
        coefficients = cone.form.coeffs()
        if min(coefficients) >= 0 and (not self.goal.strict or _has_positive_term(cone)):
            self.remaining_terms -= len(coefficients)
            return cone if self.remaining_terms >= 0 else None
        used = [i for i, degree in enumerate(cone.form.degrees()) if degree > 0]
        if not level_count or len(used) > config.DIFFERENCE_MAX_COORDINATES:
            return None
        for i in used:  # a negative leading coefficient at a vertex remains in every subdivision
            vertex = [int(j == i) for j in range(len(cone.coordinates))]
            if cone.form(*vertex) < 0:
                return None
        return self._sort(cone, used[:1], used[1:], 0, {}, level_count - 1)

    def _sort(
        self,
        cone: _Cone,
        order: list[int],
        unsorted: list[int],
        index: int,
        differences: dict[tuple[int, int], Goal],
        level_count: int,
    ) -> _Split | _Cone | None:
        """Branch on each comparison of an insertion sort; the next one is with `order[index]`."""
        if not unsorted:
            return self.subdivide(_substitute_differences(cone, order, differences), level_count)
        new, rest = unsorted[0], unsorted[1:]
        if index == len(order):
            return self._sort(cone, [*order, new], rest, 0, differences, level_count)
        old = order[index]
        difference = cone.coordinates[new].poly - cone.coordinates[old].poly
        known = differences | {(old, new): Goal(difference)}
        if not (above := self._sort(cone, order, unsorted, index + 1, known, level_count)):
            return None
        known = differences | {(new, old): Goal(-difference, True)}
        below = self._sort(cone, [*order[:index], new, *order[index:]], rest, 0, known, level_count)
        return below and _Split(difference, above, below)


def _has_positive_term(cone: _Cone) -> bool:
    return any(
        all(x.strict or not k for x, k in zip(cone.coordinates, exponents, strict=True))
        for exponents in cone.form.monoms()
    )


def _substitute_differences(
    cone: _Cone, order: list[int], differences: dict[tuple[int, int], Goal]
) -> _Cone:
    generators = cone.form.context().gens()
    images, coordinates = list(generators), list(cone.coordinates)
    for i, image in zip(order, accumulate(generators[i] for i in order), strict=True):
        images[i] = image
    for lower, upper in pairwise(order):
        coordinates[upper] = differences[lower, upper]
    return _Cone(cone.form.compose(*images), coordinates)


def _build_proof(ctx: Context, goal: Goal, tree: _Split | _Cone) -> list[Step]:
    if isinstance(tree, _Split):
        proofs = (_build_proof(ctx, goal, case) for case in (tree.nonnegative, tree.negative))
        return [["split", tree.difference, ">=", *proofs]]
    ctx.search.budget.spend(2 * len(tree.form))
    steps: list[Step] = []
    powers: list[list[Poly]] = []
    # Each power is proved once, which is much cheaper to replay than repeated factors.
    for (x, is_strict), degree in zip(tree.coordinates, tree.form.degrees(), strict=True):
        powers.append([ONE, x])
        for _ in range(degree - 1):
            previous, power = powers[-1][-1], powers[-1][-1] * x
            powers[-1].append(power)
            if len(x) > 1:
                proof = [["sum", [-power], [previous, x]]]
                steps.append(["have", power, ">" if is_strict else ">=", proof])
    rows = [
        [to_poly(c), *sorted((p[k] for p, k in zip(powers, e, strict=True) if k), key=len)]
        for e, c in get_terms(tree.form).items()
    ]
    return [*steps, ["sum", [-goal.poly], *rows]]
