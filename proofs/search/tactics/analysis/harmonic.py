"""Replaces a logarithm by a harmonic number, which a sum of the goal can be compared with."""

from proofs.checker.library import load_lemma
from proofs.checker.normal_form import apply_function, log
from proofs.checker.polynomial import ONE
from proofs.checker.semantics import LOG_INDEX, RECIPROCAL_INDEX
from proofs.language.poly_structure import get_top_atoms, has_series_term, split_linear
from proofs.search.context import Context, Goal
from proofs.search.library.index import get_position
from proofs.search.library.instances import cite_lemma
from proofs.search.registry import Stage, register_tactic


@register_tactic(atoms=("log",), condition=has_series_term, stage=Stage.UNFACTORED)
def prove_by_harmonic_comparison(ctx: Context, goal: Goal, depth: int) -> bool:
    """log(n + 1) < H(n) <= 1 + log(n), where n is the upper limit of a sum."""
    sums = [x for x in get_top_atoms(goal.poly) if x.kind == "Sum" and x.label != LOG_INDEX]
    if any(x.label == RECIPROCAL_INDEX for x in sums):
        return False
    for n in dict.fromkeys(x.args[1] for x in sums if ctx.is_entailed(x.args[1], True)):
        harmonic = apply_function("Sum", (ONE, n, ONE), RECIPROCAL_INDEX)
        for lemma_id, side, logarithm, gap in (
            ("library:harmonic-upper", 1, log(n), 1 + log(n) - harmonic),
            ("library:harmonic-lower", -1, log(n + 1), harmonic - log(n + 1)),
        ):
            form = split_linear(goal.poly, logarithm.atom) if logarithm.atom else None
            if not form or get_position(lemma_id) >= get_position(ctx.search.claim_id):
                continue
            rows = [[goal.poly - form[0] * side * gap], [ONE, form[0] * side, gap]]
            if cite_lemma(ctx, Goal(gap), load_lemma(lemma_id).claim, {"n": n}) and (
                ctx.reduce_to_rows(goal, rows, depth)
            ):
                return True
    return False
