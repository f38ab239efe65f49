"""A confirmed counterexample, with the values of the comparisons that fail there."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import inf, log
from typing import cast

from flint import arb, fmpq

from proofs.checker.claims import Claim
from proofs.checker.syntax import CONNECTIVES, INFINITY, Expr, Node, substitute
from proofs.language.printer import format_expr
from proofs.language.surface import restore_surface_syntax
from proofs.numeric.decimals import format_decimal
from proofs.numeric.evaluate import (
    Point,
    PrecisionError,
    UndefinedTermError,
    classify_point,
    evaluate_condition,
    evaluate_number,
    evaluate_rational,
)
from proofs.numeric.evaluator import make_difference
from proofs.numeric.numbers import Number, to_fmpq
from proofs.numeric.precision import working_precision
from proofs.refute.rationals import rational_to_expr

_DIGITS = 6
_MAX_DIGITS = 200
_MAX_EXACT_LENGTH = 40
_MAX_INSTANCES = 10_000
_MAX_FRACTION_LENGTH = 7


@dataclass(frozen=True)
class Witness:
    verdict: str  # refuted or undefined
    point: dict[str, Expr]
    # Each side of the failing comparisons, and its value. Each digit is certain: an ellipsis
    # marks truncation, and [low, high] is an enclosure.
    values: tuple[tuple[str, str], ...] = ()
    undefined_term: str | None = None


def confirm_witness(claim: Claim, point: Point) -> Witness | None:
    """The witness, if the point is admissible and `show` is false or undefined there.

    >>> from proofs.checker.claims import read_claim
    >>> from fractions import Fraction
    >>> confirm_witness(read_claim({"int": "n", "show": "2^n >= n^3"}), {"n": Fraction(9)}).values
    (('2^n', '512'), ('n^3', '729'))
    """
    verdict = classify_point(claim, point)
    if verdict not in ("refuted", "undefined"):
        return None
    point = {name: point[name] for name in (*claim.variables, *claim.sequences)}
    comparisons = list(
        _iter_deciding_comparisons(claim.show, point, False if verdict == "refuted" else None)
    )
    if verdict == "undefined":
        term = (
            _find_undefined_term(comparisons[0], point) if comparisons else _format_term(claim.show)
        )
        return Witness(verdict, point, undefined_term=term)
    sides = dict(side for comparison in comparisons for side in _format_sides(comparison, point))
    return Witness(verdict, point, tuple(sides.items()))


def _iter_deciding_comparisons(
    formula: Expr, point: Point, truth_value: bool | None
) -> Iterator[Node]:
    """The comparisons that give `formula` its `truth_value` at `point`."""
    op, parts = node = cast(Node, formula)
    if op == "all":
        parts = tuple(_find_deciding_instance(node, point, truth_value))
    elif op not in CONNECTIVES:
        yield node
        return
    if op == "not" and truth_value is not None:
        truth_value = not truth_value
    for part in parts:
        try:
            if evaluate_condition(part, point) is truth_value:
                yield from _iter_deciding_comparisons(part, point, truth_value)
        except PrecisionError:
            continue


def _find_deciding_instance(node: Node, point: Point, truth_value: bool | None) -> Iterator[Expr]:
    """Yield the first instance of a false or undefined `all` that has its truth value."""
    index, low, high, body = node.args
    if truth_value:
        return
    with suppress(PrecisionError, UndefinedTermError):
        first = evaluate_rational(low, point)
        last = inf if high == INFINITY else evaluate_rational(high, point)
        for offset in range(int(min(last - first + 1, _MAX_INSTANCES))):
            instance = substitute(body, {str(index): first + offset})
            with suppress(PrecisionError):
                if evaluate_condition(instance, point) is truth_value:
                    yield instance
                    return


def _format_term(expr: Expr) -> str:
    return format_expr(restore_surface_syntax(expr))


def _find_undefined_term(comparison: Node, point: Point) -> str:
    try:
        evaluate_number(make_difference(*comparison.args), point, digits=1)
    except UndefinedTermError as error:
        return _format_term(error.term)
    return _format_term(comparison)


def _format_sides(comparison: Node, point: Point) -> list[tuple[str, str]]:
    """The values of both sides, with enough digits to distinguish them."""
    left, right = comparison.args
    try:
        difference, size = (
            evaluate_number(make_difference(left, right), point, digits=1),
            evaluate_number(left, point, digits=1),
        )
        shared_digits = 0.0
        if difference != 0 and size != 0:
            with working_precision(64):
                shared_digits = float(abs(arb(size) / difference).log()) / log(10)
        digits = max(_DIGITS, int(min(shared_digits, _MAX_DIGITS)) + 3 if shared_digits > 0 else 0)
        values = [_evaluate_side(x, point, digits) for x in (left, right)]
    except PrecisionError:
        return []
    if difference == 0:
        values = [min(values, key=lambda x: isinstance(x, arb))] * 2
    texts = [_format_exact(x) for x in values]
    if difference != 0 and not all(x and len(x) <= _MAX_FRACTION_LENGTH for x in texts):
        texts = [x if x and x.lstrip("-").isdigit() else None for x in texts]
    return [
        (_format_term(side), text or format_decimal(x, digits))
        for side, x, text in zip((left, right), values, texts, strict=True)
    ]


def _evaluate_side(side: Expr, point: Point, digits: int) -> Number:
    """A ball around a short decimal, such as that of sqrt(2)^2, determines none of its digits."""
    x = evaluate_number(side, point, digits)
    if isinstance(x, arb) and x.rel_accuracy_bits() > 64 and "[" in format_decimal(x, digits):
        with suppress(PrecisionError):
            return to_fmpq(evaluate_rational(side, point))
    return x


def _format_exact(x: Number) -> str | None:
    text = format_expr(rational_to_expr(x)) if isinstance(x, fmpq) else None
    return text if text and len(text) <= _MAX_EXACT_LENGTH else None
