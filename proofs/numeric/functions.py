"""The claim language's functions on rationals and balls, at the working precision.

A result is exact if it is rational and takes at most `exact_bits`. The caller checks the domain.
"""

from itertools import batched
from math import prod
from typing import Any

from flint import arb, arb_poly, fmpq, fmpq_poly, fmpz

from proofs.numeric.numbers import HALF, ONE, ZERO, Number, PrecisionError, get_known_sign


def compute_integer_power(base: Number, k: fmpz | int, exact_bits: int) -> Number:
    """Return base^k. The base is not 0 if k < 0."""
    if k == 0:
        return ONE
    if isinstance(base, fmpq):
        if base.height_bits() <= 1:
            return base if k % 2 else abs(base)
        if (base.height_bits() - 1) * abs(int(k)) <= exact_bits:
            return base ** int(k)
        base = arb(base)
    if base > 0:
        return base**k
    if base < 0:
        return -((-base) ** k) if k % 2 else (-base) ** k
    if k < 0:
        raise PrecisionError("a divisor is too close to 0")
    # flint's power of a ball around 0 is NaN.
    bound = base.abs_upper() ** k
    return bound.union(-bound if k % 2 else arb(0))


def compute_real_power(base: Number, exponent: Number, exact_bits: int) -> Number:
    """Return base^exponent for base > 0."""
    if isinstance(base, fmpq) and base == 1:
        return ONE
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q <= base.height_bits():
        order = int(exponent.q)
        numerator, denominator = base.p.root(order), base.q.root(order)
        if numerator**order == base.p and denominator**order == base.q:
            return compute_integer_power(fmpq(numerator, denominator), exponent.p, exact_bits)
    return (compute_logarithm(base) * exponent).exp()


def compute_logarithm(x: Number) -> arb:
    """Return the natural logarithm of x > 0, accurately also very near 1."""
    if isinstance(x, fmpq) and HALF < x < 2:
        return arb(x - 1).log1p()
    return arb(x).log()


def find_extremum(values: list[Number], direction: int) -> Number:
    """Return the maximum if `direction` is 1, and the minimum if it is -1."""
    best = values[0] * direction
    for value in values[1:]:
        other = value * direction
        sign = get_known_sign(best - other)
        best = arb(best).max(arb(other)) if sign is None else best if sign >= 0 else other
    return best * direction


def compute_success_masses(probabilities: list[Number]) -> list[Number]:
    """Return the probability of 0, 1, ... successes in independent trials."""
    is_exact = all(isinstance(p, fmpq) for p in probabilities)
    make_poly: Any = fmpq_poly if is_exact else arb_poly
    factors = [make_poly([1]), *(make_poly([1 - p, p]) for p in probabilities)]
    while len(factors) > 1:
        factors = [prod(pair) for pair in batched(factors, 2, strict=False)]
    return list(factors[0].coeffs())


def compute_factorial(n: fmpz, exact_bits: int) -> Number:
    if n * n.bit_length() <= exact_bits:
        return fmpq(fmpz.fac_ui(n))
    return arb(n + 1).lgamma().exp()


def compute_harmonic(n: fmpz, exact_bits: int) -> Number:
    if 8 * n <= exact_bits:
        return fmpq.harmonic(int(n))
    return arb(n + 1).digamma() + arb.const_euler()


def compute_binomial(n: fmpz, k: fmpz, exact_bits: int) -> Number:
    k = min(k, n - k)
    if k < 0:
        return ZERO
    if k * n.bit_length() <= exact_bits:
        return fmpq((n - k + 1).rising(int(k)) // fmpz.fac_ui(k))
    return (arb(n + 1).lgamma() - arb(k + 1).lgamma() - arb(n - k + 1).lgamma()).exp()
