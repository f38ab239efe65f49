"""Recognizes the atoms that Pr, E and Var evaluate to."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple, cast

from proofs.checker.axioms import LemmaValue, SequenceValue
from proofs.checker.parser import parse
from proofs.checker.polynomial import Atom, Poly, memoize
from proofs.checker.semantics import INDEX, abstract_term, get_index_range
from proofs.checker.signatures import CERTIFICATE_FUNCTIONS
from proofs.checker.syntax import Expr, Node, get_free_names
from proofs.language.poly_structure import get_atoms_of_kind

EXPECTATION_KINDS = ("Sum", "SumInf")
# By the prefix of the ids of a family's lemmas: the mass function, in those lemmas' variables.
_MASS_FUNCTIONS = frozendict(
    binomial="binomial_mass(k, n, p)",
    geometric="geometric_mass(k, p)",
    poisson="poisson_mass(k, c)",
    hypergeometric="hypergeometric_mass(k, N, K, n)",
)


class Distribution(NamedTuple):
    family: str  # the prefix of the ids of its lemmas
    parameters: Mapping[str, LemmaValue]
    low: Poly
    high: Poly | None  # None if the support is infinite
    mass: SequenceValue


class Expectation(NamedTuple):
    atom: Atom
    distribution: Distribution
    term: SequenceValue

    @property
    def event(self) -> Expr | None:
        """The condition, if this is a probability."""
        match self.term.body:
            case Node("if", (condition, str(yes), str(no))):
                values = [self.term.parameters.get(name) for name in (yes, no)]
                if [None if x is None else x.number for x in values] == [1, 0]:
                    return condition
        return None


@memoize
def get_expectations(p: Poly) -> tuple[Expectation, ...]:
    """The expectations in p at any depth, innermost first."""
    return tuple(filter(None, map(match_expectation, get_atoms_of_kind(p, EXPECTATION_KINDS))))


@memoize
def match_expectation(x: Atom) -> Expectation | None:
    """Split the body of a binder atom into a probability mass function and a term."""
    match x.label:
        case Node("*", (Node() as mass, term)):
            names = {f"${i}": p for i, p in enumerate(x.args[2:])}
        case _:
            return None
    if not (found := _match_mass_function(mass, names)):
        return None
    distribution = Distribution(*found, *get_index_range(x), _restrict_names(INDEX, mass, names))
    return Expectation(x, distribution, _restrict_names(INDEX, term, names))


def _match_mass_function(
    mass: Node, names: Mapping[str, Poly]
) -> tuple[str, dict[str, LemmaValue]] | None:
    match mass:
        case Node("poisson_binomial_mass", (str(index), "#0", "$0", probability)):
            sequence = _restrict_names(index, probability, names)
            return "poisson-binomial", {"n": names["$0"], "p": sequence}
    if mass not in get_mass_labels():
        return None
    family, terms = get_mass_labels()[mass]
    values = {x: names[f"${i}"] for i, x in enumerate(terms) if isinstance(x, str)}
    if family == "hypergeometric":  # its label has only K and N - K
        values["N"] = names["$0"] + names["$1"]
    return family, dict(values)


@cache
def get_mass_labels() -> dict[Expr, tuple[str, list[Expr]]]:
    """For the label of each mass function: its family, and the terms that $0, $1, ... replace."""
    labels = {}
    for family, text in _MASS_FUNCTIONS.items():
        terms: list[Expr] = []
        mass = parse(text, ["k", "n", "p", "c", "N", "K"], None, False, CERTIFICATE_FUNCTIONS)
        labels[abstract_term(cast(Node, mass), {"k": INDEX}, terms)] = family, terms
    return labels


def _restrict_names(index: str, body: Expr, names: Mapping[str, Poly]) -> SequenceValue:
    used = get_free_names(body)
    return SequenceValue(index, body, {name: p for name, p in names.items() if name in used})
