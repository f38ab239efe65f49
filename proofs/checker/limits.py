"""The stated limits on input. Each is far above what a paper needs."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from math import inf, log10, prod
from threading import local

from proofs.checker.errors import CertificateError
from proofs.checker.syntax import Expr, Node, get_free_names

MAX_FILE_BYTES = 10_000_000
MAX_CERTIFICATE_BYTES = 20_000_000
MAX_NESTING = 100
MAX_EXPRESSION_SIZE = 50_000  # operators, names and numbers, with definitions expanded
MAX_DIGITS = 100_000
MAX_DEGREE = 100_000
MAX_TERM_PRODUCTS = 1_000_000  # in one multiplication of polynomials
MAX_ATOM_LENGTH = 1_000_000
MAX_EXPANDED_POWER = 16  # a higher power of a sum stays as it is
MAX_TAYLOR_ORDER = 999
MAX_UNROLLED = 5_000
MAX_WORK = 1_000_000  # in one replay; a unit is about one product of two short terms


class _WorkCounter(local):
    remaining = inf


_work = _WorkCounter()


@contextmanager
def limit_work() -> Iterator[None]:
    """Limit the work of one replay. A nested replay, of a library lemma, is counted apart."""
    outer, _work.remaining = _work.remaining, MAX_WORK
    try:
        yield
    finally:
        _work.remaining = outer


def charge_work(units: int) -> None:
    _work.remaining = remaining = _work.remaining - units
    if remaining < 0:
        raise CertificateError(f"it is past the limit of {MAX_WORK:,} units of work")


def count_digits(number: Fraction | int) -> float:
    return log10(max(abs(number.numerator), number.denominator))


def evaluate_small_rational(expr: Expr) -> Fraction | None:
    """The value of plain arithmetic on numbers, unless it is too long to write out."""
    if not isinstance(expr, Node):
        return expr if isinstance(expr, Fraction) else None
    parts = [value for value in map(evaluate_small_rational, expr.args) if value is not None]
    if len(parts) < len(expr.args) or sum(map(count_digits, parts)) > 2 * MAX_DIGITS:
        return None
    match expr.op, parts:
        case "+", _:
            return sum(parts, Fraction(0))
        case "*", _:
            return Fraction(prod(parts))
        case "neg", [a]:
            return -a
        case "/", [a, b] if b:
            return a / b
        case "^", [a, b] if (
            a and b.denominator == 1 and abs(b) * Fraction(count_digits(a)) <= MAX_DIGITS
        ):
            return a**b.numerator
    return None


def find_power_error(base: Expr, exponent: Expr) -> str | None:
    """Why a power is refused, if it is."""
    degree = evaluate_small_rational(exponent)
    if degree is None:
        return None
    if get_free_names(base) and abs(degree) > MAX_DEGREE:
        return f"this exponent is past the limit of {MAX_DEGREE:,}; use a variable for it"
    if number := evaluate_small_rational(base):
        scale = abs(log10(abs(number.numerator)) - log10(number.denominator))
        if abs(degree) * Fraction(scale) > MAX_DIGITS:
            return f"this power is past the limit of {MAX_DIGITS:,} digits; take logarithms"
    return None
