"""The meaning of expressions at one point and at one precision."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import starmap, zip_longest
from operator import is_
from typing import Never, override

from flint import arb, fmpq, fmpz

from proofs.checker.syntax import (
    INFINITY,
    Expr,
    Node,
    convert_to_lambda,
    get_free_names,
    is_condition,
    iter_subterms,
    substitute,
)
from proofs.language.interpreter import get_counterpart, get_definition, get_limit
from proofs.language.operators import OPERATORS
from proofs.numeric import functions
from proofs.numeric.context import (
    ACCEPTED_SIGNS,
    MAX_STEPS,
    EvaluationContext,
    Point,
    make_difference,
)
from proofs.numeric.infinite import DivergenceError, find_constant_tail
from proofs.numeric.integrals import evaluate_integral
from proofs.numeric.numbers import (
    HALF,
    ONE,
    ZERO,
    Number,
    PrecisionError,
    UndefinedTermError,
    get_absolute_value,
    get_known_sign,
    get_unique_integer,
)
from proofs.numeric.series import evaluate_series

__all__ = ["ACCEPTED_SIGNS", "Evaluator", "make_difference"]

_MAX_ENUMERATED = 256


class Evaluator(EvaluationContext):
    """Every answer is certain. What `bits` of precision leave open raises `PrecisionError`.

    A condition is True, False, or None for undefined. `is_zero` may show that a closed, defined
    expression is exactly 0, which no ball can. Use it inside `working_precision(bits)`.
    """

    def __init__(
        self,
        point: Point,
        bits: int,
        is_zero: Callable[[Expr], bool] | None = None,
        max_steps: int = MAX_STEPS,
    ):
        super().__init__(point, bits, max_steps)
        self.is_zero = is_zero
        self._definitions: dict[int, tuple[Node, Expr]] = {}  # by `id` of the first
        self._last_distribution: tuple[list[object], list[Number]] = [], []

    @override
    def evaluate_term(self, expr: Expr) -> Number:
        if isinstance(expr, Node):
            self.steps += 1
            value: Number = self._methods[expr.op](self, expr)
            return value
        return self.visit_name(expr) if isinstance(expr, str) else self.visit_number(expr)

    @override
    def determine_sign(self, expr: Expr, x: Number) -> int:
        if (sign := get_known_sign(x)) is not None:
            return sign
        if self.is_exact_zero(expr):
            return 0
        raise PrecisionError("a value is too close to 0")

    def is_exact_zero(self, expr: Expr) -> bool:
        """Whether a term whose ball contains 0 is shown to be 0."""
        return self.is_zero is not None and self.is_zero(substitute(expr, self.point))

    @override
    def evaluate_integer(self, expr: Expr, parent: Expr) -> fmpz:
        x = self._evaluate_preferring_integer(expr)
        if isinstance(x, fmpq) and x.q == 1:
            return x.p
        if isinstance(x, fmpq) or (x.is_finite() and not x.contains_integer()):
            raise UndefinedTermError(parent)
        raise PrecisionError("a value is too close to an integer")

    def _evaluate_natural(self, expr: Expr, parent: Expr) -> fmpz:
        if (n := self.evaluate_integer(expr, parent)) < 0:
            raise UndefinedTermError(parent)
        return n

    def _evaluate_preferring_integer(self, expr: Expr) -> Number:
        """Return the integer that the value is shown to be, or else the value."""
        x = self.evaluate_term(expr)
        if isinstance(x, fmpq) or (k := get_unique_integer(x, self.bits)) is None:
            return x
        is_integer = x.is_exact() or self.is_exact_zero(make_difference(expr, Fraction(int(k))))
        return fmpq(k) if is_integer else x

    @override
    def visit_comparison(self, node: Node) -> bool | None:
        left, right = node.args
        try:
            gap = self.evaluate_term(left) - self.evaluate_term(right)
        except UndefinedTermError:
            return None
        if (sign := get_known_sign(gap)) is None:
            sign = self.determine_sign(make_difference(left, right), gap)
        return sign in ACCEPTED_SIGNS[node.op]

    @override
    def visit_connective(self, node: Node) -> bool | None:
        operands = (partial(self.evaluate_condition, part) for part in node.args)
        return _combine_truths(operands, decisive=node.op == "or")

    @override
    def visit_not(self, node: Node) -> bool | None:
        truth = self.evaluate_condition(node.args[0])
        return None if truth is None else not truth

    @override
    def visit_definition(self, node: Node) -> Number:
        if (entry := self._definitions.get(id(node))) is None:
            entry = self._definitions[id(node)] = node, get_definition(node)
        try:
            return self.evaluate_term(entry[1])
        except UndefinedTermError as error:
            # Report a term that the claim contains, and not a part of the definition.
            is_own_term = error.term in iter_subterms(entry[1]) and error.term not in iter_subterms(
                node
            )
            raise UndefinedTermError(node if is_own_term else error.term) from None

    @override
    def visit_if(self, node: Node) -> Number:
        if (truth := self.evaluate_condition(node.args[0])) is None:
            raise UndefinedTermError(node)
        return self.evaluate_term(node.args[1 if truth else 2])

    @override
    def visit_name(self, name: str) -> Number:
        if name not in self.known:
            if get_free_names(value := self.point[name]):
                raise ValueError(f"the value of {name} must not contain a variable")
            self.known[name] = self.evaluate_term(value)
        return self.known[name]

    @override
    def visit_number(self, number: Fraction) -> Number:
        return fmpq(number.numerator, number.denominator)

    @override
    def visit_constant(self, node: Node) -> Number:
        value: arb = getattr(arb, OPERATORS[node.op].flint)()
        return value

    @override
    def visit_add(self, node: Node) -> Number:
        total = self.evaluate_term(node.args[0])
        for term in node.args[1:]:
            total = total + self.evaluate_term(term)
        return total

    @override
    def visit_multiply(self, node: Node) -> Number:
        product = self.evaluate_term(node.args[0])
        for factor in node.args[1:]:
            product = product * self.evaluate_term(factor)
        return product

    @override
    def visit_negate(self, node: Node) -> Number:
        return -self.evaluate_term(node.args[0])

    @override
    def visit_divide(self, node: Node) -> Number:
        numerator, denominator = self.evaluate_term(node.args[0]), self.evaluate_term(node.args[1])
        if not self.determine_sign(node.args[1], denominator):
            raise UndefinedTermError(node)
        return numerator / denominator

    @override
    def visit_power(self, node: Node) -> Number:
        base, exponent = node.args
        x, y = self.evaluate_term(base), self.evaluate_term(exponent)
        return self.compute_power(node, base, exponent, x, y)

    @override
    def visit_sqrt(self, node: Node) -> Number:
        (base,) = node.args
        return self.compute_power(node, base, Fraction(1, 2), self.evaluate_term(base), HALF)

    def compute_power(self, expr: Expr, base: Expr, exponent: Expr, x: Number, y: Number) -> Number:
        """Return the power `expr`, whose base and exponent have the values x and y."""
        if isinstance(y, fmpq) and y.q == 1 and y >= 0:
            return functions.compute_integer_power(x, y.p, self.exact_bits)
        sign = self.determine_sign(base, x)
        if sign == 0:
            if (exponent_sign := self.determine_sign(exponent, y)) < 0:
                raise UndefinedTermError(expr)
            return ZERO if exponent_sign else ONE
        if isinstance(y, fmpq) and y.q == 1:
            return functions.compute_integer_power(x, y.p, self.exact_bits)
        if sign < 0:
            k = self.evaluate_integer(exponent, expr)
            return functions.compute_integer_power(x, k, self.exact_bits)
        return functions.compute_real_power(x, y, self.exact_bits)

    @override
    def visit_exp(self, node: Node) -> Number:
        x = self.evaluate_term(node.args[0])
        return ONE if get_known_sign(x) == 0 else arb(x).exp()

    @override
    def visit_log(self, node: Node) -> Number:
        x = self.evaluate_term(node.args[0])
        if self.determine_sign(node.args[0], x) <= 0:
            raise UndefinedTermError(node)
        if len(node.args) == 1:
            return _normalize_zero(functions.compute_logarithm(x))
        base = node.args[1]
        b = self.evaluate_term(base)
        if self.determine_sign(base, b) <= 0 or not self.determine_sign(
            make_difference(base, Fraction(1)), b - 1
        ):
            raise UndefinedTermError(node)
        ratio = functions.compute_logarithm(x) / functions.compute_logarithm(b)
        if isinstance(x, fmpq) and isinstance(b, fmpq) and abs(ratio) <= x.height_bits():
            k = get_unique_integer(ratio, self.bits)
            power = None if k is None else functions.compute_integer_power(b, k, self.exact_bits)
            if k is not None and isinstance(power, fmpq) and power == x:
                return fmpq(k)
        return _normalize_zero(ratio)

    @override
    def visit_abs(self, node: Node) -> Number:
        return _normalize_zero(get_absolute_value(self.evaluate_term(node.args[0])))

    @override
    def visit_round(self, node: Node) -> Number:
        x = self._evaluate_preferring_integer(node.args[0])
        rounded: arb | fmpz = getattr(x, OPERATORS[node.op].flint)()
        if isinstance(rounded, fmpz):
            return fmpq(rounded)
        k = get_unique_integer(rounded, self.bits)
        return rounded if k is None else fmpq(k)

    @override
    def visit_extremum(self, node: Node) -> Number:
        values = self.evaluate_arguments(node)
        return _normalize_zero(functions.find_extremum(values, OPERATORS[node.op].direction))

    @override
    def visit_factorial(self, node: Node) -> Number:
        n = self._evaluate_natural(node.args[0], node)
        return functions.compute_factorial(n, self.exact_bits)

    @override
    def visit_harmonic(self, node: Node) -> Number:
        n = self._evaluate_natural(node.args[0], node)
        return functions.compute_harmonic(n, self.exact_bits)

    @override
    def visit_binomial(self, node: Node) -> Number:
        n, k = self._evaluate_natural(node.args[0], node), self.evaluate_integer(node.args[1], node)
        return functions.compute_binomial(n, k, self.exact_bits)

    @override
    def visit_series(self, node: Node) -> Number:
        return _normalize_zero(evaluate_series(self, node))

    @override
    def visit_integral(self, node: Node) -> Number:
        return _normalize_zero(evaluate_integral(self, node))

    @override
    def visit_maximum(self, node: Node) -> Number:
        first, last = (int(self.evaluate_integer(limit, node)) for limit in node.args[1:3])
        if first > last:
            raise UndefinedTermError(node)
        self.require_steps(2 * (last - first))
        with self.bind_index(str(node.args[0]), self.evaluate_term, node.args[3]) as evaluate_at:
            values = list(map(evaluate_at, range(first, last + 1)))
        return _normalize_zero(functions.find_extremum(values, 1))

    @override
    def visit_all(self, node: Node) -> bool | None:
        index, low, high, condition = node.args
        try:
            first = int(self.evaluate_integer(low, node))
            last = None if high == INFINITY else int(self.evaluate_integer(high, node))
        except UndefinedTermError:
            return None
        if last is None or last > first + _MAX_ENUMERATED:
            # From some index on, an asymptotic expansion may give all instances one truth value.
            if (start := find_constant_tail(self, node, first)) is not None:
                last = start if last is None else min(start, last)
            elif last is None:
                raise PrecisionError("a condition is not decided for all large indices")
        self.require_steps(2 * (last - first))
        with self.bind_index(str(index), self.evaluate_condition, condition) as evaluate_at:
            # One undefined instance makes it undefined, even beside a false one.
            return _combine_truths((partial(evaluate_at, k) for k in range(first, last + 1)), None)

    @override
    def visit_success_probability(self, node: Node) -> Number:
        index, _, _, term = node.args
        k, n = (int(self.evaluate_integer(count, node)) for count in node.args[1:3])
        # A sum over k asks for each mass of one distribution in turn.
        scope = [self.known.get(x, self.point.get(x)) for x in get_free_names(term) - {index}]
        key, masses = self._last_distribution
        if key[:1] != [n] or not all(starmap(is_, zip_longest(key[1:], [term, *scope]))):
            self.charge_steps(n * n // 50)
            with self.bind_index(str(index), self.evaluate_term, term) as evaluate_at:
                masses = functions.compute_success_masses(list(map(evaluate_at, range(1, n + 1))))
            self._last_distribution = [n, term, *scope], masses
        return masses[k] if 0 <= k < len(masses) else ZERO

    @override
    def visit_element(self, node: Node) -> Number:
        """The loader guards each index that must be an integer, so any real index has a value."""
        sequence, index = self.get_sequence(node.args[0]), node.args[1]
        x = self._evaluate_preferring_integer(index)
        if sequence.op == "list" and isinstance(x, fmpq):
            k = int(x.ceil())
            return self.evaluate_term(sequence.args[k - 1]) if 0 < k <= len(sequence.args) else ZERO
        name, term = convert_to_lambda(sequence).args
        with self.bind_name(str(name), index, x):
            try:
                return self.evaluate_term(term)
            except UndefinedTermError as error:  # a sequence has a value at each index
                raise PrecisionError(f"in the value of a sequence, {error}") from None

    @override
    def visit_convergence(self, node: Node) -> Number:
        limit = get_limit(node)
        try:
            self.evaluate_term(limit)
        except UndefinedTermError as error:
            is_divergent = isinstance(error, DivergenceError) and error.term is limit
            return ZERO if is_divergent else self.visit_opaque(node)
        return ONE

    @override
    def visit_atom(self, node: Node) -> Number:
        counterpart = get_counterpart(node)
        with suppress(UndefinedTermError):
            if not is_condition(counterpart):
                return self.evaluate_term(counterpart)
            if (truth := self.evaluate_condition(counterpart)) is not None:
                return ONE if truth else ZERO
        return self.visit_opaque(node)

    @override
    def visit_opaque(self, node: Node) -> Never:
        raise PrecisionError(f"`{node.op}` cannot be evaluated at a point")


def _normalize_zero(x: Number) -> Number:
    return ZERO if isinstance(x, arb) and x.is_zero() else x


def _combine_truths(
    operands: Iterable[Callable[[], bool | None]], decisive: bool | None
) -> bool | None:
    """An operand with the `decisive` value decides, even beside undecided ones.

    That is True for `or`, False for `and`, and None for `all`.
    """
    result: bool | None = not decisive
    pending_error = None
    for evaluate_operand in operands:
        try:
            truth = evaluate_operand()
        except PrecisionError as error:
            pending_error = error
            continue
        if truth is decisive:
            return decisive
        result = result if truth is (not decisive) else truth
    if pending_error:
        raise pending_error
    return result
