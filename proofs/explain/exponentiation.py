"""Joins a step that exponentiates an inequality with the step that proves that inequality."""

from fractions import Fraction

from proofs.checker.normal_form import exp
from proofs.explain.axioms import get_derived_fact
from proofs.explain.combinations import get_constant_ratio
from proofs.explain.facts import Fact
from proofs.explain.formulas.notation import Notation
from proofs.explain.outline import Line
from proofs.explain.trace import Step
from proofs.language.phrase import Math, Phrase


def find_premise(step: Step) -> Fact | None:
    """The inequality of logarithms that an `order` step exponentiates, if it does."""
    logarithm_fact, power_fact = step.adds
    if get_derived_fact(step) is not power_fact:
        return None
    return next((x for x in step.uses if get_constant_ratio(x.poly, logarithm_fact.poly)), None)


def describe_with_premise(step: Step, source: Step, line: Line, notation: Notation) -> Phrase:
    """The result of `step`, with the reason of `line`, in which `source` proves its premise.

    The phrase is empty where the two do not combine.
    """
    logarithm_fact, power_fact = step.adds
    statement = notation.format_relation(power_fact.poly, power_fact.signs)
    is_product = len(power_fact.poly) == 2 and all(len(exp(x)) == 1 for x in step.terms)
    match line.phrase:
        case (_, ", by taking logarithms in ", Math() as base) if source.rule == "order":
            ratio = get_constant_ratio(logarithm_fact.poly, source.adds[0].poly)
            if (
                is_product
                and len(source.adds[1].poly) == 2
                and ratio
                and (power := abs(Fraction(ratio))) != 1
            ):
                return statement, ", by raising ", base, " to the power ", Math(power)
        case (_, ", since ", "the difference is ", Math() as difference) if source.rule == "have":
            printed = notation.normalize_scale(source.adds[0].poly)
            is_unscaled = printed in (logarithm_fact.poly, -logarithm_fact.poly)
            if is_product and is_unscaled and not notation.is_claim_comparison(power_fact.poly):
                return statement, ", since the logarithms differ by ", difference
    return ()
