"""Parametric witnesses: functions of the explored variable.

A constant witness often covers only a short interval. One whose variable follows the boundary
of an assumption, or a stationary point of `show`, can cover the rest.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product

from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError
from proofs.checker.limits import evaluate_small_rational
from proofs.checker.normal_form import differentiate, is_integer, make_variable
from proofs.checker.polynomial import Atom, Poly, get_atoms, sum_polys
from proofs.checker.rules import make_variables
from proofs.checker.semantics import SymbolicEvaluator
from proofs.checker.signs import SignTable
from proofs.checker.syntax import COMPARISONS, Expr, Node, get_free_names, iter_subterms, substitute
from proofs.language.terms import iter_conjuncts, poly_to_expr
from proofs.numeric.evaluate import determine_sign
from proofs.numeric.evaluator import make_difference
from proofs.regions.evidence import Witness
from proofs.regions.line.algebra import collect_coefficients, get_numerator, solve_for_atom

_MAX_ELIMINATED_DEGREE = 6


class _WitnessSignTable(SignTable):
    """The signs at one point, so that `min`, `max` and `abs` take their branches there."""

    def __init__(self, point: Witness):
        super().__init__()
        self.point = point

    def is_defined(self, series: Atom) -> bool:
        return True

    def get_signs(self, p: Poly) -> int:
        return 1 << determine_sign(poly_to_expr(p), self.point) + 1


def iter_curves(
    claim: Claim, name: str, point: Witness, previous_witnesses: list[Witness]
) -> Iterator[Witness]:
    """Unverified parametric witnesses through the counterexample `point`."""
    others = [other for other in claim.variables if other != name]
    paths = [
        path
        for before in previous_witnesses
        for path in _iter_progression(claim, point, others, before)
    ]
    paths += [(x, line) for x in others for line in iter_lines(claim, point, others, x)]
    for free_variable, line in paths:
        for value in _iter_curve_values(claim, name, point, line, free_variable):
            yield {other: substitute(line[other], {free_variable: value}) for other in line}


def _iter_progression(
    claim: Claim, point: Witness, others: list[str], before: Witness
) -> Iterator[tuple[str, Witness]]:
    """The line through two witnesses, if several integers move along it in step."""
    steps = {x: evaluate_small_rational(make_difference(point[x], before[x])) for x in others}
    moved = {x: step for x, step in steps.items() if step and x in claim.ints}
    if len(moved) > 1:
        free_variable = min(moved, key=lambda x: abs(moved[x]))
        slopes = {x: step / moved[free_variable] for x, step in moved.items()}
        if all(slope.denominator == 1 for slope in slopes.values()):
            t = make_variable(free_variable, True).poly
            line = {x: point[x] for x in (*others, *claim.sequences)}
            for x, slope in slopes.items():
                start = evaluate_small_rational(
                    make_difference(point[x], Node("*", (slope, point[free_variable])))
                )
                line[x] = poly_to_expr(t * slope + (start or 0))
            yield free_variable, line


def iter_dependent_variables(claim: Claim, names: list[str]) -> Iterator[tuple[str, Expr]]:
    """Each of these variables that an assumed equation gives in terms of the others."""
    for part in iter_conjuncts(Node("and", claim.assume)):
        if isinstance(part, Node) and part.op == "==":
            for left, right in (part.args, part.args[::-1]):
                if isinstance(left, str) and left in names and left not in get_free_names(right):
                    yield left, right
            with suppress(CertificateError):
                zero = SymbolicEvaluator(SignTable(), make_variables(claim)).evaluate_term(
                    make_difference(*part.args)
                )
                for name in names:
                    form = collect_coefficients(zero, make_variable(name, name in claim.ints)) or {}
                    slope = form[1].number if form.keys() == {0, 1} else None
                    if slope and not any(side == name for side in part.args):
                        value = form[0] * (-1 / Fraction(slope))
                        if name in claim.reals or is_integer(value):
                            yield name, poly_to_expr(value)


def iter_lines(
    claim: Claim, point: Witness, others: list[str], free_variable: str
) -> Iterator[Witness]:
    """`point` with `free_variable` symbolic; then also with each variable that depends on it."""
    start = {x: point[x] for x in (*others, *claim.sequences)} | {free_variable: free_variable}
    dependents = [
        (x, value) for x, value in iter_dependent_variables(claim, others) if x != free_variable
    ]
    yield start
    for dependent, value in dependents:
        yield start | {dependent: substitute(value, start)}


def _iter_curve_values(
    claim: Claim, name: str, point: Witness, line: Witness, free_variable: str
) -> Iterator[Expr]:
    x, evaluator = (
        make_variable(free_variable, free_variable in claim.ints),
        SymbolicEvaluator(_WitnessSignTable(point), make_variables(claim)),
    )
    boundaries, goals = (
        [p for p in _iter_differences(substitute(formula, line), evaluator) if x in get_atoms(p)]
        for formula in (Node("and", claim.assume), claim.show)
    )
    equations = [*boundaries, *goals]
    for goal in goals:
        with suppress(CertificateError):
            slope = differentiate(goal, x)
            equations += [*(_eliminate_to_linear(goal, p, x) for p in (slope, *boundaries)), slope]
    for equation in dict.fromkeys(equations):
        for solution in solve_for_atom(equation, x):
            if name in get_free_names(solution) or evaluate_small_rational(solution) is None:
                yield from (
                    _list_roundings(solution)
                    if free_variable in claim.ints
                    else _list_perturbations(solution)
                )
            else:
                yield solution
    if free_variable in claim.reals:  # the midpoint of a boundary and a zero of the goal
        sides = ([s for p in polys for s in solve_for_atom(p, x)] for polys in (boundaries, goals))
        for a, b in product(*sides):
            yield Node("/", (Node("+", (a, b)), Fraction(2)))


def _iter_differences(formula: Expr, evaluator: SymbolicEvaluator) -> Iterator[Poly]:
    for part in iter_subterms(formula):
        # A comparison under a binder may mention its index.
        if (
            isinstance(part, Node)
            and part.op in COMPARISONS
            and get_free_names(part) <= evaluator.names.keys()
        ):
            with suppress(CertificateError, ArithmeticError):
                yield evaluator.evaluate_term(make_difference(*part.args))


def _list_roundings(value: Expr) -> list[Expr]:
    below, above, one = Node("floor", (value,)), Node("ceil", (value,)), Fraction(1)
    return [
        Node("+", (below, one)),
        above,
        below,
        make_difference(above, one),
        Node("+", (above, one)),
    ]


def _list_perturbations(value: Expr) -> list[Expr]:
    one, two = Fraction(1), Fraction(2)
    return [
        value,
        Node("+", (value, one)),
        make_difference(value, one),
        Node("/", (value, two)),
        Node("*", (two, value)),
    ]


def _eliminate_to_linear(a: Poly, b: Poly, x: Atom) -> Poly:
    """Euclid's algorithm down to degree 1. Where a and b share a root in x, this has it too."""
    pair = [collect_coefficients(get_numerator(p, x), x) for p in (a, b)]
    forms = sorted((form for form in pair if form and max(form) <= _MAX_ELIMINATED_DEGREE), key=max)
    if len(forms) < 2:
        return Poly()
    low, high = forms
    while max(low, default=0) > 1:
        while max(high, default=-1) >= max(low):
            high_degree, low_degree = max(high), max(low)
            shifted = {k + high_degree - low_degree: c * high[high_degree] for k, c in low.items()}
            terms = (
                (k, high.get(k, Poly()) * low[low_degree] - shifted.get(k, 0))
                for k in range(high_degree)
            )
            high = {k: c for k, c in terms if c}
        low, high = high, low
    return sum_polys(c * x.poly**k for k, c in low.items())
