"""Polynomials without variables, evaluated to any precision."""

from fractions import Fraction

from flint import arb

from proofs.checker.polynomial import Atom, Poly, memoize
from proofs.checker.signs import NEGATIVE, POSITIVE
from proofs.language.operators import get_operator
from proofs.numeric.numbers import to_fmpq
from proofs.numeric.precision import working_precision

_PRECISIONS = (128, 512, 4096)


def evaluate_ball(p: Poly) -> arb:
    """At the current precision."""
    result = arb(0)
    for monomial, c in p.items():
        value = arb(to_fmpq(c))
        for x, k in monomial:
            value *= (
                (evaluate_ball(x.args[0]) * to_fmpq(k)).exp()
                if x.kind == "exp"
                else _evaluate_atom(x) ** to_fmpq(k)
            )
        result += value
    return result


def _evaluate_atom(x: Atom) -> arb:
    """NaN for a binder or an element of a sequence."""
    operator = get_operator(x.kind.removesuffix("Inf"))
    if operator.counterpart or operator.method in ("element", "opaque"):
        return arb("nan")
    if operator.method == "identity":
        return evaluate_ball(x.args[0])
    value: arb = getattr(arb, operator.flint or x.kind)(*map(evaluate_ball, x.args))
    return value


@memoize
def find_precision(p: Poly) -> int | None:
    """A number of bits at which the leading digits of p are known, if there is one."""
    for bits in _PRECISIONS:
        with working_precision(bits):
            if (value := evaluate_ball(p)) != 0 and value.rel_accuracy_bits() > 60:
                return bits
    return None


@memoize
def get_constant_sign(p: Poly) -> int:
    """Its sign, or no sign at all where that cannot be told."""
    if (bits := find_precision(p)) is None:
        return 0
    with working_precision(bits):
        return POSITIVE if evaluate_ball(p) > 0 else NEGATIVE


def get_midpoint(value: arb) -> Fraction:
    mantissa, exponent = value.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)
