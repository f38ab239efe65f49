"""Values, signs and verdicts at a point, at whatever precision they need. None is ever a guess.

>>> from proofs.checker.parser import parse
>>> evaluate_rational(parse("ceil(log(n, 5))", ["n"]), {"n": parse("125")})
Fraction(3, 1)
>>> determine_sign(parse("exp(2^-40) - 1 - 2^-40")), determine_sign(parse("log(e) - e/e"))
(1, 0)
"""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from flint import arb, fmpq

from proofs.checker.claims import Claim
from proofs.checker.syntax import Expr, Node, is_total, iter_subterms
from proofs.numeric.context import MAX_STEPS, Point
from proofs.numeric.evaluator import Evaluator, make_difference
from proofs.numeric.exact_zero import is_zero
from proofs.numeric.numbers import (
    Number,
    PrecisionError,
    UndefinedTermError,
    find_simplest_fraction,
    get_endpoints,
    round_outward,
    to_fraction,
)
from proofs.numeric.precision import working_precision

__all__ = [
    "NotRationalError",
    "Point",
    "PointClass",
    "PrecisionError",
    "UndefinedTermError",
    "classify_point",
    "determine_sign",
    "enclose_value",
    "evaluate_condition",
    "evaluate_number",
    "evaluate_rational",
    "refine_precision",
]

type PointClass = Literal["holds", "refuted", "undefined", "inadmissible", "undecided"]

PRECISIONS = (128, 512, 2048, 8192, 32768)
_MAX_PRECISIONS = frozendict(integral=128, inf=512)


class NotRationalError(PrecisionError):
    """The value is not a rational that can be written out, or is not shown to be one."""


def refine_precision[Result](
    query: Callable[[Evaluator], Result],
    point: Point | None,
    max_steps: int = MAX_STEPS,
    enough_bits: int = PRECISIONS[-1],
) -> Result:
    """Call `query` at rising precision. Exact zeros are tested for after the first attempt."""
    for bits in PRECISIONS:
        evaluator = Evaluator(point or {}, bits, is_zero if bits > 128 else None, max_steps)
        try:
            with working_precision(bits):
                return query(evaluator)
        except PrecisionError as error:
            last_error = error
        if (max_steps := max_steps - evaluator.steps) <= 0 or bits >= enough_bits:
            break
    raise last_error


def evaluate_number(expr: Expr, point: Point | None = None, digits: int = 20) -> Number:
    """Return a rational, a ball accurate to `digits`, or else the narrowest finite ball found."""
    balls: list[arb] = []

    def evaluate_accurately(evaluator: Evaluator) -> Number:
        x = evaluator.evaluate_term(expr)
        if isinstance(x, fmpq) or (x.is_finite() and x.rel_accuracy_bits() > 3.33 * digits + 4):
            return x
        if x.is_finite():
            balls.append(x)
        if not evaluator.determine_sign(expr, x):
            return fmpq(0)
        raise PrecisionError("the value is too large to enclose")

    try:
        return refine_precision(evaluate_accurately, point)
    except PrecisionError:
        if not balls:
            raise
        return min(balls, key=arb.rad)


def evaluate_rational(expr: Expr, point: Point | None = None) -> Fraction:
    """Return the value, if it is rational. Raises `NotRationalError` or `UndefinedTermError`."""

    def evaluate_exactly(evaluator: Evaluator) -> Fraction:
        x = evaluator.evaluate_term(expr)
        if isinstance(x, fmpq):
            return to_fraction(x)
        guess = find_simplest_fraction(*get_endpoints(x))
        is_short = 3 * guess.denominator.bit_length() < evaluator.bits
        if is_short and not evaluator.determine_sign(
            make_difference(expr, guess), x - evaluator.evaluate_term(guess)
        ):
            return guess
        raise PrecisionError("it is not shown to be rational")

    try:
        return refine_precision(evaluate_exactly, point)
    except PrecisionError as error:
        raise NotRationalError(f"the value has no exact form as a fraction: {error}") from None


def enclose_value(
    expr: Expr, point: Point | None = None, digits: int = 20
) -> tuple[Fraction, Fraction]:
    """Return bounds on the value: itself twice if it is rational, and otherwise short decimals."""
    x = evaluate_number(expr, point, digits)
    return get_endpoints(x) if isinstance(x, fmpq) else round_outward(*get_endpoints(x), digits)


def determine_sign(expr: Expr, point: Point | None = None) -> int:
    """Return -1, 0 or 1. Raises `PrecisionError` or `UndefinedTermError`."""
    return refine_precision(
        lambda evaluator: evaluator.determine_sign(expr, evaluator.evaluate_term(expr)), point
    )


def evaluate_condition(formula: Expr, point: Point | None = None) -> bool | None:
    """Return True, False, or None for undefined. Raises `PrecisionError`."""
    return refine_precision(lambda evaluator: evaluator.evaluate_condition(formula), point)


def classify_point(claim: Claim, point: Point, max_steps: int = MAX_STEPS) -> PointClass:
    """Return what the claim says at the point.

    A point is inadmissible also if it lacks a variable, or a value is undefined or is not an
    integer for an `int`.
    """
    bits = _get_max_precision(claim.show)
    try:
        return refine_precision(
            lambda evaluator: classify_with_evaluator(claim, evaluator), point, max_steps, bits
        )
    except PrecisionError:
        return "undecided"


@lru_cache(maxsize=64)
def _get_max_precision(formula: Expr) -> int:
    """No precision settles a tie with an integral or an infinite sum, and each costs more."""
    operators = {x.op for x in iter_subterms(formula) if isinstance(x, Node)}
    return min(_MAX_PRECISIONS.get(op, PRECISIONS[-1]) for op in operators | {""})


def classify_with_evaluator(claim: Claim, evaluator: Evaluator) -> PointClass:
    if not evaluator.point.keys() >= {*claim.variables, *claim.sequences}:
        return "inadmissible"
    try:
        for name in claim.reals:
            evaluator.evaluate_term(name)
        for sequence in map(evaluator.get_sequence, claim.sequences):
            for element in sequence.args if sequence.op == "list" else ():
                evaluator.evaluate_term(element)
        for name in claim.ints:
            evaluator.known[name] = fmpq(evaluator.evaluate_integer(name, name))
    except UndefinedTermError:
        return "inadmissible"
    if not evaluator.evaluate_condition(Node("and", claim.assume)):
        return "inadmissible"
    truth = evaluator.evaluate_condition(claim.show)
    if truth is not None:
        return "holds" if truth else "refuted"
    for sequence in map(evaluator.get_sequence, claim.sequences):
        if sequence.op == "lambda" and not is_total(sequence.args[1]):
            raise PrecisionError("the undefined term may be in the value of a sequence")
    return "undefined"
