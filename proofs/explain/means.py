"""Recognizes the weighted AM-GM inequality in a sum of tangents of the logarithm."""

from proofs.checker.normal_form import exp
from proofs.checker.polynomial import Poly, get_atoms, multiply_polys
from proofs.explain.combinations import Combination
from proofs.language.poly_structure import get_log_terms


def is_tangent(p: Poly) -> bool:
    """Whether p is x - 1 - log(x) for a single term x."""
    u = -get_log_terms(p)
    return bool(u) and len(exp(u)) == 1 and exp(u) - 1 - u == p


def find_mean_inequalities(combination: Combination) -> tuple[list[Poly], Poly] | None:
    """Return instances of the inequality, each as its difference, and the rest of the sum.

    The tangents with the same monomial as their weight are one instance if their logarithms cancel.
    """
    groups: dict[Poly, Poly] = {}
    rest = Poly()
    for row in combination.rows:
        tangents = [p for p in row if len(p) > 1]
        weight = multiply_polys(p for p in row if len(p) == 1)
        if len(weight) != 1 or len(tangents) > 1 or not all(map(is_tangent, tangents)):
            return None
        if tangents:
            key = Poly(dict.fromkeys(weight, 1))
            groups[key] = groups.get(key, Poly()) + weight * tangents[0]
        else:
            rest += weight
    means = list(groups.values())
    has_log = any(x.kind == "log" for p in means for x in get_atoms(p))
    return (means, rest) if means and not (combination.multiplier or has_log) else None
