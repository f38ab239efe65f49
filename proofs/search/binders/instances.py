"""Applies a lemma at given values, which may be sequences."""

from collections.abc import Mapping

from proofs.checker.axioms import LemmaValue, check_lemma_instance, instantiate_lemma
from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError
from proofs.checker.library import LIBRARY_PREFIX, load_lemma
from proofs.checker.polynomial import Poly
from proofs.checker.signatures import COMPARISONS
from proofs.checker.signs import ANY, SIGNS
from proofs.checker.syntax import Node
from proofs.language.terms import iter_conjuncts
from proofs.search.binders.conditions import evaluate_difference, prove_condition
from proofs.search.context import Context


def apply_lemma(
    ctx: Context, lemma: Claim, values: Mapping[str, LemmaValue], depth: int = 0
) -> list[Poly] | None:
    """Prove the assumptions at `depth`, and record the sign of each comparison in `show`.

    Return the left side minus the right side of each, or None if the lemma does not apply.
    """
    ctx.search.budget.spend(40)
    assume, show, names = instantiate_lemma(lemma, values)
    if not ctx.prove_defined(*names.values()) or not all(
        prove_condition(ctx, condition, names, depth) for condition in assume
    ):
        return None
    differences = []
    for part in iter_conjuncts(show):
        if not isinstance(part, Node) or part.op not in COMPARISONS:
            continue
        if not isinstance(p := evaluate_difference(ctx, part, names), Poly):
            return None
        if not ctx.table.has_signs(p, signs := SIGNS[part.op]):
            if not ctx.prove_defined(p):
                return None
            try:
                check_lemma_instance(ctx.table.copy().add(p, ANY ^ signs), lemma, values)
            except CertificateError:
                return None
            ctx.steps.append(["have", p, part.op, [["lemma", lemma.id, dict(values)]]])
            ctx.table.add(p, signs)
        differences.append(p)
    return differences


def apply_library_lemma(
    ctx: Context, lemma_id: str, depth: int = 0, /, **values: LemmaValue
) -> list[Poly] | None:
    """`apply_lemma` for an id without its prefix. Values that the lemma lacks are ignored."""
    lemma = load_lemma(LIBRARY_PREFIX + lemma_id)
    if not lemma.has_evidence:  # its own certificate is being searched for
        return None
    names = (*lemma.claim.variables, *lemma.claim.sequences)
    return apply_lemma(ctx, lemma.claim, {name: values[name] for name in names}, depth)
