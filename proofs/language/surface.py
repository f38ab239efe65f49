"""Undoes what loading a claim adds to its text: the sums behind Pr, E and Var, and guards."""

from fractions import Fraction

from proofs.checker.distributions import make_expectation
from proofs.checker.signatures import GENERATED_FUNCTIONS
from proofs.checker.syntax import Expr, Node
from proofs.language.interpreter import get_definition

_DISTRIBUTIONS = frozendict(
    binomial_mass="Binomial",
    geometric_mass="Geometric",
    poisson_mass="Poisson",
    hypergeometric_mass="Hypergeometric",
)


def restore_surface_syntax(expr: Expr, distributions: dict[str, Node] | None = None) -> Expr:
    """Return `expr` as a user writes it, and add its random variables to `distributions`.

    The distributions are read from the sums, so they follow any substitution in `expr`.

    >>> from proofs.checker.claims import read_claim
    >>> from proofs.language.printer import format_expr
    >>> claim = read_claim({"random": {"X": "Poisson(2)"}, "show": "Pr(X > 1) < Var(X)"})
    >>> format_expr(restore_surface_syntax(claim.show))
    'Pr(X > 1) < Var(X)'
    """
    known = {} if distributions is None else distributions
    if not isinstance(expr, Node):
        return expr
    if (term := _match_expectation(expr, known)) is not None:
        match restore_surface_syntax(term, known):
            case Node("if", (condition, 1, 0)):
                return Node("Pr", (condition,))
            case restored:
                return Node("E", (restored,))
    match expr:
        case Node("at", (sequence, Node("integer", (index,)))):
            return Node("at", (sequence, restore_surface_syntax(index, known)))
        case Node(op) if op in GENERATED_FUNCTIONS and GENERATED_FUNCTIONS[op].definition:
            return restore_surface_syntax(get_definition(expr), known)
    args = tuple(restore_surface_syntax(argument, known) for argument in expr.args)
    match expr.op, args:
        case "+", (Node("E", (Node("^", (x, 2)),)), Node("neg", (Node("^", (mean, 2)),))) if (
            mean == Node("E", (x,))
        ):
            return Node("Var", (x,))
    return Node(expr.op, args)


def _match_expectation(node: Node, known: dict[str, Node]) -> Expr | None:
    """Return t if `node` is the expansion of E(t) under distributions that agree with `known`."""
    if node.op != "given":
        return None
    term = node.args[1]
    found: dict[str, Node] = {}
    while True:
        match term:
            case Node("sum", (str(name), _, _, Node("*", (Node() as mass, inner)))) if (
                distribution := _get_distribution(mass)
            ):
                found[name], term = distribution, inner
            case _:
                break
    is_consistent = all(known.get(name, x) == x for name, x in found.items())
    if not found or not is_consistent or make_expectation(term, found) != node:
        return None
    known.update(found)
    return term


def _get_distribution(mass: Node) -> Node | None:
    if mass.op == "poisson_binomial_mass":
        index, _, trial_count, probability = mass.args
        return Node("PoissonBinomial", (index, Fraction(1), trial_count, probability))
    return Node(_DISTRIBUTIONS[mass.op], mass.args[1:]) if mass.op in _DISTRIBUTIONS else None
