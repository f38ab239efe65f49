"""Exact signs of sums whose terms differ hugely in size, such as 2*p^3 - t + 4*p^(10^12).

No precision separates such a sum from 0 if its leading terms cancel. So like terms are collected
first, and leading terms that sum to exactly 0 are removed.
"""

from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import override

from flint import arb, fmpq

from proofs.checker.syntax import Expr, Node, substitute
from proofs.numeric import evaluate
from proofs.numeric.evaluator import Evaluator
from proofs.numeric.exact_zero import is_zero
from proofs.numeric.numbers import Number, PrecisionError, get_known_sign, to_fraction
from proofs.numeric.precision import working_precision

# The rational coefficient of each product of irrational or very long factors.
type Terms = dict[tuple[Expr, ...], fmpq]

_BITS = 128
_MAX_TERMS = 256


class ExactEvaluator(Evaluator):
    """An evaluator whose comparisons are exact at any precision, or raise `PrecisionError`."""

    @override
    def determine_sign(self, expr: Expr, x: Number) -> int:
        sign = get_known_sign(x)
        return determine_exact_sign(substitute(expr, self.point)) if sign is None else sign


def determine_exact_sign(*summands: Expr) -> int:
    """Return the sign of the sum of closed, defined terms."""
    try:
        with working_precision(_BITS):
            terms = _add_terms(list(map(_expand_terms, summands)))
            values = {factors: x * _enclose_product(factors) for factors, x in terms.items()}
            remaining = sorted(terms, key=lambda factors: -values[factors].abs_upper())
            while (sign := get_known_sign(sum((values[x] for x in remaining), arb(0)))) is None:
                gaps = (abs(values[a]) > abs(values[b]) * 2**_BITS for a, b in pairwise(remaining))
                count = next((i for i, is_gap in enumerate(gaps, 1) if is_gap), len(remaining))
                if not is_zero(_make_sum(terms, remaining[:count])):
                    return evaluate.determine_sign(_make_sum(terms, remaining))
                del remaining[:count]
            return sign
    except PrecisionError:
        return evaluate.determine_sign(Node("+", (Fraction(0), *summands)))


def _make_sum(terms: Terms, selected: list[tuple[Expr, ...]]) -> Expr:
    products = (Node("*", (Fraction(1), to_fraction(terms[key]), *key)) for key in selected)
    return Node("+", (Fraction(0), *products))


@lru_cache(maxsize=4096)
def _enclose_product(factors: tuple[Expr, ...]) -> arb:
    return arb(Evaluator({}, _BITS).evaluate_term(Node("*", (Fraction(1), Fraction(1), *factors))))


def _add_terms(parts: list[Terms]) -> Terms:
    total: Terms = {}
    for part in parts:
        for factors, coefficient in part.items():
            total[factors] = total.get(factors, fmpq(0)) + coefficient
    return {factors: coefficient for factors, coefficient in total.items() if coefficient}


@lru_cache(maxsize=16_384)
def _expand_terms(expr: Expr) -> Terms:
    evaluator = ExactEvaluator({}, _BITS)
    match expr:
        case Node("+", parts):
            return _add_terms(list(map(_expand_terms, parts)))
        case Node("neg", (part,)):
            return {factors: -x for factors, x in _expand_terms(part).items()}
        case Node("/", (numerator, denominator)):
            return _expand_terms(Node("*", (numerator, Node("^", (denominator, Fraction(-1))))))
        case Node("*", parts):
            product: Terms = {(): fmpq(1)}
            for part in parts:
                factor = _expand_terms(part)
                if len(product) * len(factor) > _MAX_TERMS:
                    raise PrecisionError("there are too many terms")
                product = _add_terms(
                    [{a + b: x * y for a, x in product.items()} for b, y in factor.items()]
                )
            return product
        case Node("if", (condition, if_true, if_false)):
            return _expand_terms(if_true if evaluator.evaluate_condition(condition) else if_false)
    value = evaluator.evaluate_term(expr)
    if isinstance(value, fmpq):
        return {(): value}
    if isinstance(expr, Node) and expr.op == "^":
        exponent = evaluator.evaluate_term(expr.args[1])
        if isinstance(exponent, fmpq):
            expr = Node("^", (expr.args[0], to_fraction(exponent)))
    return {(expr,): fmpq(1)}
