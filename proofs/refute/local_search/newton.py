"""Newton's method for a stationary point of `show`, subject to the active assumptions.

A claim may fail at that point alone, or in a neighbourhood too small for random sampling.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations_with_replacement
from random import Random

from flint import arb, arb_mat

from proofs.checker.syntax import Expr, Node
from proofs.numeric.numbers import get_absolute_value
from proofs.refute.local_search.boundaries import Boundary
from proofs.refute.local_search.conditions import Comparison
from proofs.refute.local_search.objective import Candidate, Objective
from proofs.refute.local_search.roots import floor_midpoint, is_representable, snap_to_rational

_ITERATIONS = 24
_FREE_ITERATIONS = 5
_MAX_VARIABLES = 5
_ACTIVE_MARGINS = (1e-9, 1e-9, 1e-2, 0.2)


class _ConvergenceError(Exception):
    """The iteration left the domain, or does not converge."""


def iter_stationary_candidates(
    objective: Objective, candidate: Candidate, random: Random, names: list[str] | None = None
) -> Iterator[Candidate]:
    """If `candidate` is not admissible, only the assumptions are solved."""
    target = None
    if candidate.is_admissible and objective.show.comparisons:
        target = random.choice(objective.show.comparisons).boundary
    if not (
        names := _choose_variables(objective, candidate, target, random) if names is None else names
    ):
        return
    limit = random.choice(_ACTIVE_MARGINS)
    near = [
        (part.accepted_signs != (0,), margin, i)
        for i, (part, margin) in enumerate(
            zip(objective.assumptions, candidate.margins, strict=True)
        )
        if isinstance(part, Comparison) and set(part.names) & set(names) and margin < limit
        if part.accepted_signs == (0,) or margin < 0 or random.random() < 0.8
    ]
    active = [
        objective.assumptions[i].comparisons[0].boundary.expr
        for *_, i in sorted(near)[: len(names)]
    ]
    if target is None and not active:
        return
    precision_factor, objective.evaluator.precision_factor = objective.evaluator.precision_factor, 3
    try:
        results = _find_stationary_point(
            objective, candidate, names, [target.expr if target else Fraction(0), *active]
        )
    except _ConvergenceError:
        return
    finally:
        objective.evaluator.precision_factor = precision_factor
    for step in range(1 + bool(objective.ints & set(names))):
        coordinates = {
            name: floor_midpoint(x) + step if name in objective.ints else snap_to_rational(x)
            for name, x in zip(names, results, strict=True)
        }
        yield objective.make_candidate({**candidate.coordinates, **coordinates})


def _choose_variables(
    objective: Objective, candidate: Candidate, target: Boundary | None, random: Random
) -> list[str]:
    """One variable, or all, or all but one, as a homogeneous claim needs."""
    names = [
        x
        for x in objective.names
        if x not in objective.ints or get_absolute_value(candidate.coordinates[x]) > 20
    ]
    random.shuffle(names)
    if target and random.random() < 0.3:
        return [x for x in names if x in target.names][:1]
    return names[len(names) > 1 and random.random() < 0.4 :][:_MAX_VARIABLES]


def _find_stationary_point(
    objective: Objective, candidate: Candidate, names: list[str], exprs: list[Expr]
) -> list[arb]:
    """A stationary point of the first expression where the others are 0."""
    evaluator, n = objective.evaluator, len(names)
    evaluator.set_precision(candidate.coordinates, objective.names)
    accuracy = arb(2) ** -(evaluator.bits // 3)
    fixed = {
        name: x.mid() if isinstance(x, arb) else x for name, x in candidate.coordinates.items()
    }
    x = [arb(candidate.coordinates[name]).mid() for name in names]

    def evaluate_shifted(*shifted: int) -> list[arb]:
        coordinates = {name: x[i] + steps[i] * shifted.count(i) for i, name in enumerate(names)}
        results = [evaluator.estimate_term(expr, {**fixed, **coordinates}) for expr in exprs]
        if any(y is None for y in results):
            raise _ConvergenceError
        return [arb(y) for y in results if y is not None]

    multipliers: list[arb] = []
    previous_step_size = arb(0)
    for iteration in range(_ITERATIONS):
        scales = [abs(y) if abs(y) > accuracy else arb(1) for y in x]
        steps = [(scale * accuracy / 256).mid() for scale in scales]
        base_values, shifted_values = evaluate_shifted(), [evaluate_shifted(i) for i in range(n)]
        gradients = [
            [(b - a) / steps[i] for a, b in zip(base_values, shifted_values[i], strict=True)]
            for i in range(n)
        ]
        right_side = [-row[0] for row in gradients] + [-y for y in base_values[1:]]
        hessian = {(i, i): 1 / scales[i] ** 2 for i in range(n)}
        if isinstance(exprs[0], Node):
            multipliers = multipliers or _solve_kkt_system(hessian, gradients, right_side)[n:]
            for i, j in combinations_with_replacement(range(n), 2):
                corners = zip(
                    [arb(1), *multipliers],
                    base_values,
                    shifted_values[i],
                    shifted_values[j],
                    evaluate_shifted(i, j),
                    strict=True,
                )
                second_derivative = (
                    sum(w * (a - b - c + d) for w, a, b, c, d in corners) / steps[i] / steps[j]
                )
                # Regularise the diagonal, so that a singular Hessian still gives a step.
                hessian[i, j] = second_derivative + (i == j) * accuracy.sqrt() * (
                    abs(second_derivative).mid() or 1
                )
        change = _solve_kkt_system(hessian, gradients, right_side)
        x, multipliers = [(x[i] + change[i]).mid() for i in range(n)], change[n:]
        step_size = sum((abs(change[i]) / scales[i] for i in range(n)), arb(0)).mid()
        evaluator.add_work(80 * len(right_side))
        if step_size < accuracy * 2**24:
            return [x[i] + arb(0, 1) * accuracy * 2**16 * scales[i] for i in range(n)]
        is_stalled = iteration >= _FREE_ITERATIONS and not step_size < previous_step_size / 2
        if is_stalled or not all(is_representable(y, evaluator) for y in x):
            break
        previous_step_size = step_size
    raise _ConvergenceError


def _solve_kkt_system(
    hessian: dict[tuple[int, int], arb], gradients: list[list[arb]], right_side: list[arb]
) -> list[arb]:
    """The step in each variable, and then the Lagrange multipliers."""
    system = arb_mat(len(right_side), len(right_side))
    border = {
        (i, k): y for i, row in enumerate(gradients) for k, y in enumerate(row[1:], len(gradients))
    }
    for (i, j), entry in (hessian | border).items():
        system[i, j] = system[j, i] = entry.mid()
    column = arb_mat([[y.mid()] for y in right_side])
    results = system.solve(column, nonstop=True, algorithm="approx").entries()
    if not all(y.is_finite() for y in results):
        raise _ConvergenceError
    return [y.mid() for y in results]
