"""Shows that the term of an expectation is defined, without sampling any of its many cases."""

from collections.abc import Mapping

from proofs.checker.errors import CertificateError
from proofs.checker.normal_form import get_domain_conditions
from proofs.checker.polynomial import Poly
from proofs.checker.semantics import SymbolicEvaluator
from proofs.checker.signs import ANY, POSITIVE, SignTable, UnknownSignError
from proofs.checker.syntax import Expr
from proofs.search.budget import Budget
from proofs.search.context import RELATIONS, Step


def prove_by_sign_splits(
    table: SignTable, condition: Expr, names: Mapping[str, Poly], budget: Budget
) -> list[Step] | None:
    """Split on each sign that `condition` depends on. None if it is not true in every case."""
    budget.spend(6)
    try:
        return (
            [["holds"]] if SymbolicEvaluator(table, names).evaluate_condition(condition) else None
        )
    except UnknownSignError as unknown:
        p, signs = unknown.poly, unknown.signs
    except CertificateError:
        return None
    if not all(table.has_signs(part, POSITIVE) for part in get_domain_conditions(p)):
        return None
    proofs = []
    for side in (signs, ANY ^ signs):
        if not (proof := prove_by_sign_splits(table.copy().add(p, side), condition, names, budget)):
            return None
        proofs.append(proof)
    return [["split", p, RELATIONS[signs], *proofs]]
