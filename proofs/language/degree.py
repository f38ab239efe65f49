"""The degree of a syntax tree as a polynomial in one name."""

from fractions import Fraction

from proofs.checker.syntax import Expr, Node, get_free_names

MAX_DEGREE = 40


def get_degree(term: Expr, name: str) -> int:
    """Return the degree of a polynomial in `name`; at least MAX_DEGREE for any other term."""
    if name not in get_free_names(term):
        return 0
    match term:
        case str():
            return 1
        case Node("+" | "neg", parts):
            return max(get_degree(x, name) for x in parts)
        case Node("*", parts):
            return sum(get_degree(x, name) for x in parts)
        case Node("/", (numerator, denominator)) if name not in get_free_names(denominator):
            return get_degree(numerator, name)
        case Node("^", (base, Fraction() as k)) if k.denominator == 1 and k > 0:
            return get_degree(base, name) * k.numerator
    return MAX_DEGREE
