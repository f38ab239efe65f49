"""Numbers as decimal text in which every digit is certain."""

from fractions import Fraction
from math import ceil, floor

from flint import arb, fmpq

from proofs.numeric.numbers import Number, get_endpoints, get_known_sign, to_fraction
from proofs.numeric.precision import working_precision

_MIN_FIXED_EXPONENT, _MAX_EXTRA_DIGITS = -4, 12


def format_decimal(x: Number, digits: int) -> str:
    """Return `digits` significant digits, truncated, with dots if more follow.

    If the ball `x` does not determine them, return both its ends, rounded outward.

    >>> format_decimal(fmpq(2, 3), 4), format_decimal(fmpq(1, 8), 4), format_decimal(arb(2, 0.5), 2)
    ('0.6666...', '0.125', '[1.4, 2.6]')
    """
    if isinstance(x, arb) and not x.is_finite():
        return "[-inf, inf]"
    if (sign := get_known_sign(x)) == 0:
        return "0"
    low, high, exponent = _normalize_magnitude(x, digits)
    is_fixed = _MIN_FIXED_EXPONENT <= exponent < digits + _MAX_EXTRA_DIGITS
    # Fixed notation shows the whole integer part and at least one decimal.
    for digit_count in (max(digits, exponent + 2), digits) if is_fixed else (digits,):
        unit = Fraction(10) ** (1 - digit_count)
        near, far = sorted((abs(low) / unit, abs(high) / unit))
        is_exact = near == far == floor(near)
        if sign and (is_exact or floor(far) < near):
            is_positional = is_fixed and exponent + 2 <= digit_count
            return _format_scaled(
                sign * floor(near), digit_count, exponent, is_positional, is_exact
            )
    unit = Fraction(10) ** (1 - digits)
    ends = floor(low / unit), ceil(high / unit)
    return f"[{', '.join(_format_scaled(n, digits, exponent, is_fixed, True) for n in ends)}]"


def _normalize_magnitude(x: Number, digits: int) -> tuple[Fraction, Fraction, int]:
    """Return bounds on x/10^exponent, of which the larger magnitude is in [1, 10)."""
    with working_precision(64):
        exponent_bits = int(abs(arb(x).abs_upper().man_exp()[1])).bit_length()
    with working_precision(4 * digits + 128 + 2 * exponent_bits):
        exponent = int((arb(x).abs_upper().log() / arb(10).log()).mid().fmpq().floor())
        if isinstance(x, fmpq):
            low = high = to_fraction(x) / Fraction(10) ** exponent
        else:
            low, high = get_endpoints(x / arb(10) ** exponent)
    magnitude = max(abs(low), abs(high))
    shift = (magnitude >= 10) - (magnitude < 1)
    return low / Fraction(10) ** shift, high / Fraction(10) ** shift, exponent + shift


def _format_scaled(n: int, digit_count: int, exponent: int, is_fixed: bool, is_exact: bool) -> str:
    """Write n * 10^(exponent + 1 - digit_count)."""
    decimal_count = digit_count - 1 - exponent * is_fixed
    text = str(abs(n) * 10 ** max(-decimal_count, 0)).zfill(decimal_count + 1)
    if decimal_count > 0:
        text = f"{text[:-decimal_count]}.{text[-decimal_count:]}"
        text = text.rstrip("0").rstrip(".") if is_exact else text
    suffix = f"e{exponent}" if n and not is_fixed else ""
    return "-" * (n < 0) + text + "..." * (not is_exact) + suffix
