"""Heuristics for exact boundaries: solving for a variable, and recognising constants.

Nothing here is trusted. A proposed boundary is reported only if both sides are certified.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from math import lcm

from flint import fmpz_poly

from proofs.checker.limits import evaluate_small_rational
from proofs.checker.normal_form import clear_denominators, is_natural, make_variable
from proofs.checker.polynomial import Atom, Monomial, Poly, sum_polys
from proofs.checker.syntax import Expr, Node, substitute
from proofs.language.terms import poly_to_expr
from proofs.numeric.evaluate import determine_sign, enclose_value
from proofs.numeric.evaluator import make_difference
from proofs.numeric.recognition import find_minimal_polynomial, recognize_constant
from proofs.regions.line.points import DIGITS, Point, find_real_roots, fraction_to_expr

MAX_ROOT_DEGREE = 400


def as_univariate(p: Poly, x: Atom) -> fmpz_poly | None:
    """A positive multiple of p, if that is a polynomial in x alone with rational coefficients."""
    by_power = collect_coefficients(p, x)
    if by_power is None or max(by_power, default=0) > MAX_ROOT_DEGREE:
        return None
    numbers = {k: c.number for k, c in by_power.items() if c.number is not None}
    if len(numbers) < len(by_power):
        return None
    scale = lcm(*(c.denominator for c in numbers.values()))
    return fmpz_poly([int(numbers.get(k, 0) * scale) for k in range(max(numbers, default=0) + 1)])


def collect_coefficients(p: Poly, x: Atom) -> dict[int, Poly] | None:
    """The coefficient of each power of x, if x occurs in no other way."""
    by_power = {}
    for part, coefficient in _group_by_monomial(p, x).items():
        if part and not (len(part) == 1 and part[0][0] == x and is_natural(part[0][1])):
            return None
        by_power[int(part[0][1]) if part else 0] = coefficient
    return by_power


def get_numerator(p: Poly, x: Atom) -> Poly:
    """p times a positive term that clears its denominators."""
    p = clear_denominators(p)[0]
    lowest = min((dict(monomial).get(x, 0) for monomial in p), default=0)
    return p * Poly({((x, -lowest),): 1}) if lowest < 0 else p


def _group_by_monomial(p: Poly, x: Atom) -> dict[Monomial, Poly]:
    groups: dict[Monomial, list[Poly]] = defaultdict(list)
    for monomial, c in p.items():
        part = tuple(factor for factor in monomial if x in factor[0].inside)
        groups[part].append(Poly({tuple(f for f in monomial if f not in part): c}))
    return {part: sum_polys(terms) for part, terms in groups.items()}


def solve_for_atom(p: Poly, x: Atom) -> list[Expr]:
    """Solutions of p == 0 for x, where undoing one power, exp or log at a time finds them."""
    groups = _group_by_monomial(get_numerator(p, x), x)
    if len(groups) != 2:
        return []
    (lower, b), (upper, a) = sorted(groups.items(), key=lambda group: len(group[0]))
    ratio = {
        y: k for y in dict(upper + lower) if (k := dict(upper).get(y, 0) - dict(lower).get(y, 0))
    }
    right = _make_quotient(-b, a)
    values: list[Expr]
    if all(y.kind == "exp" for y in ratio):
        inner, values = sum_polys(y.args[0] * k for y, k in ratio.items()), [Node("log", (right,))]
    elif len(ratio) == 1:
        ((y, k),) = ratio.items()
        if k < 0:
            k, right = -k, _make_quotient(-a, b)
        root = right if k == 1 else Node("^", (right, fraction_to_expr(1 / Fraction(k))))
        root = Node("sqrt", (right,)) if k == 2 else root
        signed = [root, Node("neg", (root,))] if k % 2 == 0 else [root]
        if y == x:
            return signed
        if y.kind != "log":
            return []
        inner, values = y.args[0], [_simplify_exp(Node("exp", (value,))) for value in signed]
    else:
        return []
    name = f"#{len(max(y for monomial in inner for y, _ in monomial))}"
    solutions = solve_for_atom(inner - make_variable(name).poly, x)
    return [substitute(solution, {name: value}) for solution in solutions for value in values]


def _simplify_exp(expr: Expr) -> Expr:
    """Write exp(1) as e and exp(-1) as 1/e."""
    match expr:
        case Node("exp", (exponent,)) if (k := evaluate_small_rational(exponent)) in (1, -1):
            return Node("e") if k == 1 else Node("/", (Fraction(1), Node("e")))
    return expr


def _make_quotient(numerator: Poly, denominator: Poly) -> Expr:
    if denominator.number is not None:
        return poly_to_expr(numerator * (1 / Fraction(denominator.number)))
    if all(c < 0 for c in denominator.values()):
        numerator, denominator = -numerator, -denominator
    return Node("/", (poly_to_expr(numerator), poly_to_expr(denominator)))


def expr_to_point(expr: Expr) -> Point:
    """A closed expression as a point, with its minimal polynomial if it is shown to have one."""
    low, high = enclose_value(expr, digits=DIGITS)
    if low == high:
        return Point.from_rational(low)
    for root in iter_algebraic_points(low, high):
        with suppress(ArithmeticError):
            if root.expr is not None and determine_sign(make_difference(expr, root.expr)) == 0:
                return root
    return Point(form=expr)


def iter_algebraic_points(low: Fraction, high: Fraction) -> Iterator[Point]:
    """Algebraic numbers in [low, high] whose polynomial is too simple to fit by chance."""
    if (polynomial := find_minimal_polynomial(low, high)) is not None:
        yield from (x for x in find_real_roots(polynomial) if low <= x.approximation <= high)


def iter_recognized_points(low: Fraction, high: Fraction) -> Iterator[Point]:
    """Algebraic numbers in [low, high], and then other closed forms."""
    yield from iter_algebraic_points(low, high)
    yield from (expr_to_point(_simplify_exp(x)) for x in recognize_constant(low, high))
