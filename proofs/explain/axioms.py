"""A sentence for each rule that has no sub-proof."""

from collections.abc import Callable
from fractions import Fraction

from proofs.checker.axioms import require_atom
from proofs.checker.normal_form import exp, expand_exp_series, log
from proofs.checker.polynomial import ONE, Poly
from proofs.checker.signs import MIRROR, NEGATIVE, POSITIVE
from proofs.checker.syntax import Expr, Node
from proofs.explain.combinations import get_constant_ratio
from proofs.explain.facts import Fact
from proofs.explain.formulas.notation import Notation, make_comparison
from proofs.explain.formulas.simplification import make_sum
from proofs.explain.trace import Step
from proofs.language.phrase import Math, Phrase
from proofs.language.poly_structure import get_top_atoms, split_affine

_ONE = Fraction(1)
_MINUS_ONE = Node("neg", (_ONE,))


def _describe_exp_bound(step: Step, notation: Notation) -> Phrase:
    (u,), order = step.terms, step.source[2]
    if order > 1:
        bound = Node(
            ">=", (notation.to_expr(exp(u)), notation.to_expr(expand_exp_series(u, order)))
        )
        return Math(bound), ", a Taylor polynomial of odd degree"
    if any(x.kind == "log" for x in get_top_atoms(u)):
        bound = Node("<=", (notation.to_expr(u), notation.to_expr(exp(u) - 1)))
        return Math(bound), ", since the logarithm lies below its tangent at 1"
    bound = Node(">=", (notation.to_expr(exp(u)), notation.to_expr(u + 1)))
    return Math(bound), ", since exp lies above its tangent at 0"


def get_derived_fact(order: Step, negated_goal: Fact | None = None) -> Fact:
    """The fact of an `order` step that is derived: the one on logarithms or on powers."""
    logarithm_fact, power_fact = order.adds
    if logarithm_fact.signs:
        return (
            power_fact
            if order.table.get_signs(logarithm_fact.poly) == logarithm_fact.signs
            else logarithm_fact
        )
    return (
        logarithm_fact
        if negated_goal and get_constant_ratio(logarithm_fact.poly, negated_goal.poly)
        else power_fact
    )


def describe_order(step: Step, notation: Notation, negated_goal: Fact | None = None) -> Phrase:
    (logarithm_fact, power_fact), result = step.adds, get_derived_fact(step, negated_goal)
    signs = result.signs or step.table.get_signs(
        (logarithm_fact if result is power_fact else power_fact).poly
    )
    logarithms, powers = (notation.format_relation(x.poly, signs) for x in step.adds)
    if result is logarithm_fact:
        sides = [exp(x) for x in step.terms]
        if sum(map(len, sides)) > len(power_fact.poly):  # keep the terms that cancel
            powers = make_comparison(notation.to_expr(sides[0]), signs, notation.to_expr(sides[1]))
        return logarithms, ", by taking logarithms in ", powers
    reason = _describe_exponent_order(Fact(logarithm_fact.poly, signs), step, notation)
    return powers, *(reason or (", by exponentiating ", logarithms))


def _describe_exponent_order(logarithm_fact: Fact, step: Step, notation: Notation) -> Phrase:
    """Two powers of one base compare as their exponents do."""
    for x in get_top_atoms(logarithm_fact.poly):
        exponent, rest = (x.kind == "log" and split_affine(logarithm_fact.poly, x)) or (Poly(), ONE)
        sign = step.table.get_signs(x.poly)
        if not rest and exponent.number is None and sign in (POSITIVE, NEGATIVE):
            order = notation.format_relation(
                exponent, logarithm_fact.signs if sign > 1 else MIRROR[logarithm_fact.signs]
            )
            base = x.args[0] - 1
            side = (" and ", notation.format_relation(base, sign)) if base.number is None else ()
            return ", since ", order, *side
    return ()


def _describe_rounding(step: Step, notation: Notation) -> Phrase:
    rounded = require_atom(step.terms[0])
    u, value = notation.to_expr(rounded.args[0]), notation.to_expr(rounded.poly)
    comparisons: tuple[Expr, ...] = (
        (Node("<", (make_sum((u, _MINUS_ONE)), value)), Node("<=", (value, u)))
        if rounded.kind == "floor"
        else (Node("<=", (u, value)), Node("<", (value, make_sum((u, _ONE)))))
    )
    return (Math(Node("and", comparisons)),)


def _describe_integer_power(step: Step, notation: Notation) -> Phrase:
    base, k = step.terms
    return notation.format_term(exp(k * log(base)) if base != ONE else ONE), " is a whole number"


def _describe_last_term(step: Step, notation: Notation) -> Phrase:
    (series,), (fact,) = step.terms, step.adds
    rest = series - fact.poly
    reason = "splitting off the last term" if rest.number is None else "by its definition"
    return Math(Node("==", (notation.to_expr(series), notation.to_expr(rest)))), f", {reason}"


AXIOM_SENTENCES: dict[str, Callable[[Step, Notation], Phrase]] = {
    "exp": _describe_exp_bound,
    "order": describe_order,
    "round": _describe_rounding,
    "whole": _describe_integer_power,
    "peel": _describe_last_term,
}
