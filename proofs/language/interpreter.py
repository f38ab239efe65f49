"""The one fold over syntax trees. Each back end that gives terms a meaning is a subclass."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any, ClassVar

from proofs.checker.definitions import expand_definition
from proofs.checker.syntax import Expr, Node
from proofs.language.operators import UnknownOperatorError, get_operator


@lru_cache(maxsize=1024)
def get_definition(node: Node) -> Expr:
    """Return the expansion of a derived operator. Equal nodes get the same tree."""
    if (definition := expand_definition(node)) is None:
        raise UnknownOperatorError(f"`{node.op}` has no definition")
    return definition


def get_counterpart(atom: Node) -> Node:
    return Node(get_operator(atom.op).counterpart, atom.args)


def get_limit(indicator: Node) -> Node:
    return Node(get_operator(indicator.op).limit, indicator.args)


class _MethodCache(dict[str, Callable[..., Any]]):
    """The method of one interpreter class for each operator."""

    def __init__(self, owner: type):
        self.owner = owner

    def __missing__(self, name: str) -> Callable[..., Any]:
        method = getattr(self.owner, f"visit_{get_operator(name).method}", None)
        if method is None:
            raise UnknownOperatorError(f"{self.owner.__name__} cannot interpret `{name}`")
        self[name] = method
        return self[name]


class Interpreter[Value, Truth](ABC):
    """Calls the method that the operator table names. A subclass that lacks one is abstract.

    A method gets the node, and not the values of its arguments: `if` and binders choose which
    arguments to evaluate.
    """

    _methods: ClassVar[_MethodCache]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._methods = _MethodCache(cls)

    def evaluate_term(self, expr: Expr) -> Value:
        if isinstance(expr, Node):
            value: Value = self._methods[expr.op](self, expr)
            return value
        return self.visit_name(expr) if isinstance(expr, str) else self.visit_number(expr)

    def evaluate_condition(self, formula: Expr) -> Truth:
        if not isinstance(formula, Node):
            raise TypeError(f"expected a condition, got the term {formula}")
        truth: Truth = self._methods[formula.op](self, formula)
        return truth

    def evaluate_arguments(self, node: Node) -> list[Value]:
        return [self.evaluate_term(argument) for argument in node.args]

    def visit_definition(self, node: Node) -> Value:
        return self.evaluate_term(get_definition(node))

    def visit_identity(self, node: Node) -> Value:
        return self.evaluate_term(node.args[0])

    def visit_moment(self, node: Node) -> Value:
        """Loading a claim replaces Pr, E and Var by sums; alone they have no distribution."""
        return self.visit_opaque(node)

    def visit_convergence(self, node: Node) -> Value:
        """The indicator is 1 wherever the sum or integral has a value."""
        return self.evaluate_term(Node("^", (get_limit(node), Fraction(0))))

    def visit_atom(self, node: Node) -> Value:
        return self.evaluate_term(get_counterpart(node))

    @abstractmethod
    def visit_opaque(self, node: Node) -> Value:
        """Handle an operator that has no computable value at a point, such as O(n)."""

    @abstractmethod
    def visit_name(self, name: str) -> Value: ...
    @abstractmethod
    def visit_number(self, number: Fraction) -> Value: ...
    @abstractmethod
    def visit_constant(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_add(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_multiply(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_negate(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_divide(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_power(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_sqrt(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_exp(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_log(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_abs(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_round(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_extremum(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_factorial(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_harmonic(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_binomial(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_if(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_series(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_element(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_maximum(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_integral(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_success_probability(self, node: Node) -> Value: ...
    @abstractmethod
    def visit_all(self, node: Node) -> Truth: ...
    @abstractmethod
    def visit_comparison(self, node: Node) -> Truth: ...
    @abstractmethod
    def visit_connective(self, node: Node) -> Truth: ...
    @abstractmethod
    def visit_not(self, node: Node) -> Truth: ...
