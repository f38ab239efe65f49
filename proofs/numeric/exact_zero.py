"""Show that a closed expression is exactly 0, which no ball around 0 does."""

from fractions import Fraction
from functools import lru_cache, reduce
from math import prod

from flint import arb, fmpq

from proofs.checker.errors import CertificateError
from proofs.checker.normal_form import clear_denominators
from proofs.checker.polynomial import Poly, to_poly
from proofs.checker.semantics import SymbolicEvaluator
from proofs.checker.signs import SignTable
from proofs.checker.syntax import Expr, Node, get_free_names, iter_subterms
from proofs.language.terms import poly_to_expr
from proofs.numeric.evaluator import Evaluator, make_difference
from proofs.numeric.numbers import PrecisionError, UndefinedTermError, to_fraction
from proofs.numeric.precision import working_precision

_BITS = 512
_MAX_SEPARATION_BITS = 100_000
_MAX_SYMBOLIC_BITS = 4096
_MAX_SYMBOLIC_TERMS = 64


@lru_cache(maxsize=1024)
def is_zero(expr: Expr) -> bool:
    """True only if the expression, which must be defined, is 0. False decides nothing."""
    try:
        with working_precision(_BITS):
            if _is_algebraic_zero(expr):
                return True
            normal_form = _ClosedTermEvaluator(_BallSignTable(), {}).evaluate_term(expr)
            numerator = clear_denominators(normal_form)[0]
            return not numerator or _is_algebraic_zero(_eliminate_logarithms(numerator))
    except CertificateError, PrecisionError, UndefinedTermError, RecursionError:
        return False


def _make_evaluator() -> Evaluator:
    return Evaluator({}, _BITS, is_zero, max_steps=20_000)


class _BallSignTable(SignTable):
    def get_signs(self, p: Poly) -> int:
        if p.number is not None:
            return self.get_evident_signs(p)
        expr = poly_to_expr(p)
        evaluator = Evaluator({}, _BITS, lambda x: _is_zero_poly(p) if x is expr else False, 20_000)
        return 1 << evaluator.determine_sign(expr, evaluator.evaluate_term(expr)) + 1


def _is_zero_poly(p: Poly) -> bool:
    return not clear_denominators(p)[0] or _is_algebraic_zero(poly_to_expr(p))


class _ClosedTermEvaluator(SymbolicEvaluator):
    """The checker's normal form, with each rounding, count or rational series evaluated first."""

    def evaluate_term(self, expr: Expr) -> Poly:
        if not isinstance(expr, Node) or expr.op in ("+", "*", "neg", "/") or get_free_names(expr):
            return super().evaluate_term(expr)
        evaluator = _make_evaluator()
        if (
            isinstance(x := evaluator.evaluate_term(expr), fmpq)
            and x.height_bits() <= _MAX_SYMBOLIC_BITS
        ):
            return to_poly(to_fraction(x))
        if expr.op in ("sum", "prod"):
            low, high = (evaluator.evaluate_integer(x, expr) for x in expr.args[1:3])
            if high - low > _MAX_SYMBOLIC_TERMS:
                raise PrecisionError("there are too many terms")
        return super().evaluate_term(expr)


def _eliminate_logarithms(p: Poly) -> Expr:
    """Return exp(p) - 1 if p is a rational combination of logarithms, and otherwise p."""
    logs = [(Poly({monomial: 1}).atom, c) for monomial, c in p.items()]
    powers = [
        Node("^", (poly_to_expr(x.args[0]), Fraction(c))) for x, c in logs if x and x.kind == "log"
    ]
    if len(powers) < len(p):
        return poly_to_expr(p)
    return make_difference(Node("*", (Fraction(1), *powers)), Fraction(1))


def _is_algebraic_zero(expr: Expr) -> bool:
    """For arithmetic and roots: a value other than 0 is at least 1/(l*u^(degree - 1)) in size.

    The value is a quotient of algebraic integers whose conjugates are at most u and l in size.
    The numerator's norm is an integer, so it is 0 or at least 1 in size.
    """
    radicals: dict[tuple[Expr, int], int] = {}
    if (heights := _bound_heights(expr, radicals)) is None:
        return False
    separation = heights[1] + heights[0] * (prod(radicals.values()) - 1)
    if separation > _MAX_SEPARATION_BITS:
        return False
    bits = separation + 2 * sum(heights) + _BITS + sum(1 for _ in iter_subterms(expr))
    if bits > 4 * _MAX_SEPARATION_BITS:
        return False
    with working_precision(bits):
        x = Evaluator({}, bits, is_zero, 20_000).evaluate_term(expr)
        return bool(abs(arb(x)) < arb(2) ** -separation)


def _bound_heights(expr: Expr, radicals: dict[tuple[Expr, int], int]) -> tuple[int, int] | None:
    """Return upper bounds on log2(u) and log2(l), or None unless the expression is algebraic."""
    if isinstance(x := _make_evaluator().evaluate_term(expr), fmpq):
        return x.p.bit_length(), (x.q - 1).bit_length()
    if not isinstance(expr, Node) or expr.op not in ("+", "*", "neg", "abs", "/", "^", "sqrt"):
        return None
    op, args = expr
    found = [_bound_heights(x, radicals) for x in (args[:1] if op == "^" else args)]
    parts = [x for x in found if x is not None]
    if len(parts) < len(found):
        return None
    if op == "+":
        return reduce(lambda a, b: (max(a[0] + b[1], a[1] + b[0]) + 1, a[1] + b[1]), parts)
    if op == "/":
        parts[1] = parts[1][::-1]
    numerator_bits, denominator_bits = sum(x[0] for x in parts), sum(x[1] for x in parts)
    if op not in ("^", "sqrt"):
        return numerator_bits, denominator_bits
    exponent = _make_evaluator().evaluate_term(args[1]) if op == "^" else fmpq(1, 2)
    if not isinstance(exponent, fmpq):
        return None
    k, order = int(exponent.p), int(exponent.q)
    radicals[args[0], order] = order
    numerator_bits = -(-(numerator_bits + denominator_bits * (order - 1)) // order)
    return (
        (numerator_bits * k, denominator_bits * k)
        if k >= 0
        else (denominator_bits * -k, numerator_bits * -k)
    )
