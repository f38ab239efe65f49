"""The base of the interpreters that treat a term as a function of one bound variable."""

from abc import abstractmethod
from fractions import Fraction
from typing import Never, override

from flint import fmpq

from proofs.checker.syntax import (
    INFINITY,
    Expr,
    Node,
    convert_to_lambda,
    get_free_names,
    substitute,
)
from proofs.language.interpreter import Interpreter, get_definition
from proofs.numeric.context import EvaluationContext
from proofs.numeric.numbers import Number, PrecisionError

_MAX_UNROLLED = 32


class NotSmoothError(Exception):
    """The term is not shown to be defined, and regular enough, on the whole interval."""


class UnivariateInterpreter[Value](Interpreter[Value, bool | None]):
    """Interprets a term over an interval of its variable; `context` evaluates the constant parts.

    A condition is True or False on the whole interval, or None if it is defined and may be either.
    A value for a variable that is not an integer shows that the term is continuous.
    """

    def __init__(self, context: EvaluationContext, variable: str, is_integer: bool):
        self.context, self.variable, self.has_integer_variable = context, variable, is_integer
        # By `id`. An entry of the first keeps its tree alive.
        self._dependencies: dict[int, tuple[bool, Expr]] = {}
        self._constants: dict[int, Number] = {}
        self._rewritten: dict[int, Expr] = {}

    @abstractmethod
    def make_constant(self, value: Number) -> Value: ...

    def is_varying(self, expr: Expr) -> bool:
        if id(expr) not in self._dependencies:
            self._dependencies[id(expr)] = self.variable in get_free_names(expr), expr
        return self._dependencies[id(expr)][0]

    def get_constant(self, expr: Expr) -> Number | None:
        """Return the value of a term that does not contain the variable."""
        if self.is_varying(expr):
            return None
        if id(expr) not in self._constants:
            self._constants[id(expr)] = self.context.evaluate_term(expr)
        return self._constants[id(expr)]

    def is_integer(self, expr: Expr) -> bool:
        """Whether the value is evidently an integer at each value of the variable."""
        if (x := self.get_constant(expr)) is not None:
            return isinstance(x, fmpq) and x.q == 1
        if not isinstance(expr, Node):
            return self.has_integer_variable
        is_ring_operation = expr.op in ("+", "*", "neg") and all(map(self.is_integer, expr.args))
        return is_ring_operation or expr.op in ("floor", "ceil")

    def evaluate_integers(self, node: Node) -> list[Value]:
        if not all(map(self.is_integer, node.args)):
            raise NotSmoothError
        return self.evaluate_arguments(node)

    @override
    def evaluate_term(self, expr: Expr) -> Value:
        if (value := self.get_constant(expr)) is None:
            return super().evaluate_term(expr)
        return self.make_constant(value)

    @override
    def evaluate_condition(self, formula: Expr) -> bool | None:
        if self.is_varying(formula):
            return super().evaluate_condition(formula)
        if (truth := self.context.evaluate_condition(formula)) is None:
            raise NotSmoothError
        return truth

    @override
    def visit_number(self, number: Fraction) -> Value:
        return self.evaluate_term(number)

    @override
    def visit_constant(self, node: Node) -> Value:
        return self.evaluate_term(node)

    @override
    def visit_definition(self, node: Node) -> Value:
        if id(node) not in self._rewritten:
            self._rewritten[id(node)] = get_definition(node)
        return self.evaluate_term(self._rewritten[id(node)])

    @override
    def visit_element(self, node: Node) -> Value:
        sequence, index = node.args
        if id(node) not in self._rewritten:
            name, body = convert_to_lambda(self.context.get_sequence(sequence)).args
            self._rewritten[id(node)] = substitute(body, {str(name): index})
        self.evaluate_term(index)  # it must be defined, even if the element does not depend on it
        return self.evaluate_term(self._rewritten[id(node)])

    @override
    def visit_connective(self, node: Node) -> bool | None:
        truths, decisive = [self.evaluate_condition(x) for x in node.args], node.op == "or"
        return decisive if decisive in truths else None if None in truths else not decisive

    @override
    def visit_not(self, node: Node) -> bool | None:
        truth = self.evaluate_condition(node.args[0])
        return None if truth is None else not truth

    @override
    def visit_opaque(self, node: Node) -> Never:
        raise PrecisionError(f"there are too many terms with `{node.op}` in them")

    visit_maximum = visit_integral = visit_success_probability = visit_all = visit_opaque

    @override
    def visit_series(self, node: Node) -> Value:
        """Unroll an inner sum or product that has a few terms and constant limits."""
        index, low, high, term = node.args
        if id(node) not in self._rewritten:
            if high == INFINITY or self.is_varying(low) or self.is_varying(high):
                return self.visit_opaque(node)
            first, last = (int(self.context.evaluate_integer(x, node)) for x in (low, high))
            if last - first >= _MAX_UNROLLED:
                return self.visit_opaque(node)
            terms = (substitute(term, {str(index): Fraction(k)}) for k in range(first, last + 1))
            op, identity = ("+", Fraction(0)) if node.op == "sum" else ("*", Fraction(1))
            self._rewritten[id(node)] = Node(op, (identity, *terms))
        self.context.charge_steps(_MAX_UNROLLED)
        return self.evaluate_term(self._rewritten[id(node)])
