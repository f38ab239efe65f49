"""Proves a quantifier at an arbitrary index, and uses the instances of those that are known."""

import numpy as np

from proofs.checker.axioms import QUANTIFIER_KINDS
from proofs.checker.polynomial import Atom
from proofs.checker.semantics import bind_term_names
from proofs.checker.signs import ANY, POSITIVE
from proofs.language.poly_structure import ELEMENT
from proofs.search import config
from proofs.search.binders.quantifiers import get_quantifiers, is_recurrence, iter_matching_indices
from proofs.search.binders.ranges import enter_binder
from proofs.search.context import MIN_DEPTH, Context, Goal
from proofs.search.facts import add_instances
from proofs.search.registry import Stage, register_tactic
from proofs.search.sampling.binders import evaluate_body
from proofs.search.tactics.series.steps import split_on_sign


def holds_at_sampled_indices(ctx: Context, quantifier: Atom) -> bool:
    """Whether the condition holds, up to rounding, at a sampled index for each point."""
    inside, t = enter_binder(ctx, quantifier)
    points = inside.points
    ctx.search.budget.spend(30)
    parameters = [points(p) for p in quantifier.args[2:]]
    tolerance = config.TERMWISE_TOLERANCE
    condition = quantifier.label
    truth = evaluate_body(condition, points(t.poly), parameters, points.tables, tolerance)
    return not np.any(truth == 0)


@register_tactic(
    atoms=QUANTIFIER_KINDS,
    condition=lambda p: p.atom and p.atom.kind in QUANTIFIER_KINDS,
    stage=Stage.UNSIMPLIFIED,
    min_depth=MIN_DEPTH,
)
def prove_at_arbitrary_index(ctx: Context, goal: Goal, depth: int) -> bool:
    if not (x := goal.poly.atom) or not holds_at_sampled_indices(ctx, x):
        return False
    inside, t = enter_binder(ctx, x)
    names = bind_term_names(x, t.poly)
    if not (proof := ctx.search.prove_by_case_tree(inside, x.label, names, max(depth, 0))):
        return False
    ctx.steps.append(["all", t.label, x.poly, proof])
    ctx.table.add(x.poly, POSITIVE)
    return True


@register_tactic(atoms=(ELEMENT,), stage=Stage.UNSIMPLIFIED, min_depth=MIN_DEPTH)
def prove_from_instances(ctx: Context, goal: Goal, depth: int) -> bool:
    """Instantiate before the goal is simplified, since an instance may be an equation."""
    add_instances(ctx, goal.poly)
    return ctx.is_entailed(*goal)


@register_tactic(atoms=(ELEMENT,), stage=Stage.UNFACTORED, min_depth=0)
def prove_by_instance_cases(ctx: Context, goal: Goal, depth: int) -> bool:
    """Split on a sign that an instance depends on, such as whether its index is in the range."""
    for quantifier in get_quantifiers(ctx):
        for index in iter_matching_indices(quantifier, goal.poly):
            if split := ctx.pending_splits.get((quantifier, index)):
                p, signs = split
                if all(ctx.points.get_sign_mask(p, s).any() for s in (signs, ANY ^ signs)) and (
                    depth > 1 or ctx.split_depth < 3 - 3 * is_recurrence(quantifier)
                ):
                    return split_on_sign(ctx, goal, p, signs, depth)
    return False
