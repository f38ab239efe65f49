"""Pr, E and Var, replaced by sums over the probability mass functions."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import cast

from proofs.checker.errors import InputError
from proofs.checker.limits import MAX_EXPRESSION_SIZE
from proofs.checker.parser import parse
from proofs.checker.signatures import CERTIFICATE_FUNCTIONS, DISTRIBUTIONS, RANDOM_FUNCTIONS
from proofs.checker.syntax import Expr, Node, get_free_names, iter_subterms, substitute

# The range of the parameters, and the sum of the probability mass function over the support.
_DEFINITIONS = frozendict(
    Binomial=("n >= 0 and 0 <= p and p <= 1", "sum(k, 0, n, binomial_mass(k, n, p))"),
    PoissonBinomial=(
        "n >= 0 and all(i, 1, n, 0 <= p[i] <= 1)",
        "sum(k, 0, n, poisson_binomial_mass(i, k, n, p[i]))",
    ),
    Geometric=("0 < p and p <= 1", "sum(k, 1, inf, geometric_mass(k, p))"),
    Poisson=("c >= 0", "sum(k, 0, inf, poisson_mass(k, c))"),
    Hypergeometric=(
        "0 <= K and K <= N and 0 <= n and n <= N",
        "sum(k, 0, n, hypergeometric_mass(k, N, K, n))",
    ),
)


def expand_random_functions(expr: Expr, distributions: Mapping[str, Node]) -> Expr:
    """Return `expr` without Pr, E and Var. A random variable outside them is an error."""
    expanded = _expand_subterms(expr, distributions)
    if outside := sorted(get_free_names(expanded) & distributions.keys()):
        raise InputError(f"`{outside[0]}` is random, so it may occur only inside Pr, E or Var.")
    return expanded


def make_expectation(term: Expr, distributions: Mapping[str, Node]) -> Expr:
    """Return given(valid parameters, sum(X, low, high, mass*term)), with one sum per variable."""
    conditions: list[Expr] = []
    for name in reversed([name for name in distributions if name in get_free_names(term)]):
        condition, total = _instantiate_distribution(distributions[name])
        index, low, high, mass = total.args
        mass = substitute(mass, {str(index): name})
        term = Node("sum", (name, low, high, Node("*", (mass, term))))
        conditions[:0] = condition.args if condition.op == "and" else [condition]
    if not conditions:
        return term
    return Node(
        "given", (Node("and", tuple(conditions)) if conditions[1:] else conditions[0], term)
    )


def _expand_subterms(expr: Expr, distributions: Mapping[str, Node]) -> Expr:
    if not isinstance(expr, Node):
        return expr
    args = tuple(_expand_subterms(argument, distributions) for argument in expr.args)
    if expr.op not in RANDOM_FUNCTIONS:
        return Node(expr.op, args)
    term = Node("if", (args[0], Fraction(1), Fraction(0))) if expr.op == "Pr" else args[0]
    result = make_expectation(term, distributions)
    if expr.op == "Var":
        second_moment = make_expectation(Node("^", (term, Fraction(2))), distributions)
        result = Node("+", (second_moment, Node("neg", (Node("^", (result, Fraction(2))),))))
    if any(True for _ in islice(iter_subterms(result), MAX_EXPRESSION_SIZE, None)):
        raise InputError(f"`{expr.op}` is past the limit of {MAX_EXPRESSION_SIZE:,} symbols.")
    return result


def _instantiate_distribution(distribution: Node) -> tuple[Node, Node]:
    values = dict(zip(DISTRIBUTIONS[distribution.op].parameters, distribution.args, strict=True))
    if distribution.op == "PoissonBinomial":
        index, first, last, probability = distribution.args
        values = {"n": last, "p": Node("lambda", (index, probability))}
        if first != 1:  # number the trials from 1
            shift = {"a": Node("integer", (first,)), "b": last, "p": values["p"]}
            count, shifted = (_parse_template(x, "a b i") for x in ("b - a + 1", "p[a - 1 + i]"))
            values = {
                "n": substitute(count, shift),
                "p": substitute(Node("lambda", ("i", shifted)), shift | {"a": first}),
            }
    names = "n" if distribution.op == "PoissonBinomial" else " ".join(values)
    condition, total = (
        cast(Node, substitute(_parse_template(text, names, position == 0), values))
        for position, text in enumerate(_DEFINITIONS[distribution.op])
    )
    return condition, total


@cache
def _parse_template(text: str, names: str, condition: bool = False) -> Expr:
    sequences = ["p"] if "p[" in text else []
    return parse(text, names.split(), None, condition, CERTIFICATE_FUNCTIONS, sequences)
