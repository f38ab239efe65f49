"""Sums and products: term by term, in closed form, or enclosed block by block."""

import heapq
from collections.abc import Callable
from itertools import pairwise
from math import comb, inf

from flint import arb, fmpq

from proofs.checker.syntax import INFINITY, Node
from proofs.language.degree import MAX_DEGREE, get_degree
from proofs.numeric.context import EvaluationContext
from proofs.numeric.expectations import evaluate_expectation
from proofs.numeric.infinite import enclose_limit
from proofs.numeric.numbers import ONE, ZERO, Number, PrecisionError
from proofs.numeric.tails import sum_tail
from proofs.numeric.taylor import BlockEncloser

_MIN_BLOCK_LENGTH = 8
_MAX_BITS_FOR_LONG_RANGES = 2048


def evaluate_series(context: EvaluationContext, node: Node) -> Number:
    first = int(context.evaluate_integer(node.args[1], node))
    last = None if node.args[2] == INFINITY else int(context.evaluate_integer(node.args[2], node))
    if (expectation := evaluate_expectation(context, node, first, last)) is not None:
        return expectation
    if last is not None:
        return _combine_range(context, node, first, last)
    return enclose_limit(
        context, node, first, lambda end: _combine_range(context, node, first, end - 1), sum_tail
    )


def _combine_range(context: EvaluationContext, node: Node, first: int, last: int) -> Number:
    index, _, _, term = node.args
    is_sum, term_count = node.op == "sum", last - first + 1
    with context.bind_index(str(index), context.evaluate_term, term) as evaluate_at:

        def combine_terms(start: int, end: int) -> Number:
            result: Number = ZERO if is_sum else ONE
            for k in range(start, end + 1):
                result = result + evaluate_at(k) if is_sum else result * evaluate_at(k)
                if isinstance(result, fmpq) and result.height_bits() > context.exact_bits:
                    result = arb(result)
            return result

        degree = get_degree(term, str(index)) if is_sum else MAX_DEGREE
        if degree < min(MAX_DEGREE, term_count):
            return _sum_polynomial([evaluate_at(first + i) for i in range(degree + 1)], term_count)
        is_low_precision = context.series_effort <= _MAX_BITS_FOR_LONG_RANGES
        if term_count <= (16 * context.series_effort if is_low_precision else 256):
            context.require_steps(2 * term_count)
            return combine_terms(first, last)
        if not is_low_precision:
            raise PrecisionError("there are too many terms")
        encloser = BlockEncloser(context, str(index), term, is_sum)
        return _enclose_by_blocks(encloser, first, last, combine_terms)


def _sum_polynomial(first_terms: list[Number], term_count: int) -> Number:
    """Apply Newton's formula to the forward differences at the first index."""
    total: Number = ZERO
    for order in range(len(first_terms)):
        total += first_terms[0] * comb(term_count, order + 1)
        first_terms = [b - a for a, b in pairwise(first_terms)]
    return total


def _enclose_by_blocks(
    encloser: BlockEncloser, first: int, last: int, combine_terms: Callable[[int, int], Number]
) -> arb:
    """Bisect the block with the widest enclosure. One that may have an undefined term is first."""
    finished: list[Number] = []
    blocks: list[tuple[float, int, int, int, arb | None]] = []

    def push_block(low: int, high: int) -> None:
        if high - low < _MIN_BLOCK_LENGTH:
            finished.append(combine_terms(low, high))
            return
        ball = encloser.enclose_block(low, high)
        width = inf if ball is None else get_log_width(ball, is_relative=not encloser.is_sum)
        heapq.heappush(blocks, (-width, high - low, low, high, ball))

    bisection_count = min(2 * encloser.context.series_effort, 1500) + (last - first).bit_length()
    encloser.context.require_steps(bisection_count * encloser.cost)
    push_block(first, last)
    for _ in range(bisection_count):
        if not blocks:
            break
        _, _, low, high, _ = heapq.heappop(blocks)
        push_block(low, (low + high) // 2)
        push_block((low + high) // 2 + 1, high)
    result = arb(0 if encloser.is_sum else 1)
    for part in finished + [block[-1] for block in blocks]:
        if part is None:
            raise PrecisionError("there are too many terms")
        result = result + part if encloser.is_sum else result * part
    return result


def get_log_width(ball: arb, is_relative: bool = False) -> float:
    width = ball.rad() / ball.abs_upper() if is_relative else ball.rad()
    return float(width.log()) if width > 0 else -inf
