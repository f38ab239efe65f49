"""Sums, integrals and quantifiers up to infinity: a finite part, and a bound on the tail."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from flint import arb, fmpq

from proofs.checker.syntax import Node
from proofs.numeric.context import EvaluationContext
from proofs.numeric.growth import MIN_START, Expansion
from proofs.numeric.numbers import ZERO, Number, PrecisionError, UndefinedTermError
from proofs.numeric.tails import TailExpander, has_power_law_term, is_divergent
from proofs.numeric.univariate import NotSmoothError

_MAX_ATTEMPTS = 18
_HIGH_ORDER = 4
_MIN_ACCURATE_BITS = 10


class DivergenceError(UndefinedTermError):
    """The tail of an infinite sum or integral has no limit."""


def enclose_limit(
    context: EvaluationContext,
    node: Node,
    first: int,
    evaluate_head: Callable[[int], Number],
    evaluate_tail: Callable[[Expansion], Number],
) -> Number:
    """Return the value of an infinite sum or integral, split at some integer from `first` on.

    `evaluate_head(start)` gives the part before `start`. A divergent `node` is undefined.
    """
    expander = TailExpander(context, str(node.args[0]), is_integer=node.op == "sum")
    best: Number | None = None
    try:
        for expander.start in _iter_starts(first):
            if (tail := _try_tail(expander, node, evaluate_tail)) is None:
                continue
            value = evaluate_head(expander.start) + tail
            is_long = expander.start - first >= 4 * context.series_effort
            bits = _MIN_ACCURATE_BITS if is_long else context.series_effort // 2 + 8
            if isinstance(tail, fmpq) or tail.rad() * 2**bits <= arb(value).abs_upper():
                return value
            if best is not None and is_long and not arb(value).rad() < arb(best).rad():
                break
            best = value
    except PrecisionError:
        if best is None:
            raise
    if best is None:
        raise PrecisionError(f"the `{node.op}` is not shown to converge")
    return best


def _try_tail(
    expander: TailExpander, node: Node, evaluate_tail: Callable[[Expansion], Number]
) -> Number | None:
    try:
        expansion = expander.evaluate_term(node.args[3])
        if expander.order < _HIGH_ORDER and has_power_law_term(expansion):
            expander.order = _HIGH_ORDER
            expansion = expander.evaluate_term(node.args[3])
        if is_divergent(expansion):
            raise DivergenceError(node)
        tail = evaluate_tail(expansion) if expansion.terms else ZERO
    except NotSmoothError:
        expander.order = max(expander.order, 2)  # the leading terms may cancel
        return None
    return tail if isinstance(tail, fmpq) or tail.is_finite() else None


def find_constant_tail(context: EvaluationContext, node: Node, first: int) -> int | None:
    """Return an index from which the condition of a quantifier is always true or always false."""
    expander = TailExpander(context, str(node.args[0]), is_integer=True)
    expander.order = _HIGH_ORDER
    for expander.start in _iter_starts(first):
        with suppress(NotSmoothError, UndefinedTermError, PrecisionError):
            expander.evaluate_condition(node.args[3])
            return expander.start
    return None


def _iter_starts(first: int) -> Iterator[int]:
    base, offset = max(first, MIN_START), 0
    for _ in range(_MAX_ATTEMPTS):
        yield base + offset
        offset = 2 * offset + 16 if offset < 500 else 16 * offset if offset < 2**20 else offset**2
