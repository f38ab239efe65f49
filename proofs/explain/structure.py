"""Predicates on the structure of a traced proof, which determine how it is printed."""

from proofs.checker.axioms import require_atom
from proofs.checker.polynomial import Poly, get_atoms
from proofs.checker.syntax import Expr, Node, iter_subterms
from proofs.explain.axioms import get_derived_fact
from proofs.explain.combinations import Combination, get_constant_ratio
from proofs.explain.facts import Fact
from proofs.explain.trace import Branch, Step
from proofs.language.operators import get_operator
from proofs.language.poly_structure import SERIES, get_variables

_PI_LEMMA = "library:pi-bounds"
_NUMERICAL_RULES = ("exp", "order", "have", "sum", "split", "holds")
_BRANCHING_METHODS = ("not", "extremum", "abs", "if")


def list_leaves(end: Step) -> list[Step]:
    """The terminal steps of a tree of case splits."""
    if end.rule != "split":
        return [end]
    return [x for branch in end.branches for x in list_leaves(branch.steps[-1])]


def is_direct_conclusion(end: Step, negated_goal: Fact | None) -> bool:
    """Whether the fact that `end` derives directly contradicts `negated_goal`."""
    if end.rule == "order" and negated_goal:
        return bool(get_constant_ratio(get_derived_fact(end, negated_goal).poly, negated_goal.poly))
    return end.rule == "lemma" and negated_goal in end.uses


def is_excluded(branch: Branch) -> bool:
    """Whether an assumption excludes this case without further steps."""
    return all(
        step.rule == "out" or (step.rule == "split" and all(map(is_excluded, step.branches)))
        for step in branch.steps
    )


def is_numerical(step: Step) -> bool:
    """Whether it is arithmetic on constants, a bound from the series of exp, or one on π."""
    if step.rule == "lemma":
        return bool(step.source[1] == _PI_LEMMA)
    return step.rule in _NUMERICAL_RULES and not any(map(get_variables, step.terms))


def has_cases(assumption: Expr) -> bool:
    operators = {x.op for x in iter_subterms(assumption) if isinstance(x, Node)}
    return any(op == "or" or get_operator(op).method in _BRANCHING_METHODS for op in operators)


def is_rewriting(substitution: Step) -> bool:
    """Whether it only applies the laws of logarithms, expands a bracket, or unfolds a sum."""
    kind = require_atom(substitution.terms[1]).kind
    return kind in SERIES or (kind in ("log", "Hold") and not substitution.uses)


def has_fixed_length(series: Poly) -> bool:
    low, high, *_ = require_atom(series).args
    return (high - low).number is not None


def is_affine(fact: Fact, combination: Combination) -> bool:
    return (
        all(
            not any(x.args for x in get_atoms(p)) and all([k for _, k in m] in ([], [1]) for m in p)
            for p in (
                fact.poly,
                *combination.multiplier,
                *(p for row in combination.rows for p in row),
            )
        )
        and combination.is_linear
    )
