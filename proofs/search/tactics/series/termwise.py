"""Lifts an inequality between terms to their sums or integrals over one range."""

from collections.abc import Sequence
from typing import NamedTuple

from proofs.checker.axioms import SequenceValue
from proofs.checker.normal_form import (
    get_domain_conditions,
)
from proofs.checker.polynomial import ONE, Atom, Poly, get_atoms
from proofs.checker.semantics import LOG_INDEX
from proofs.checker.signs import NONNEGATIVE, POSITIVE
from proofs.language.poly_structure import (
    get_atoms_of_kind,
    has_series_term,
    reads_sequence,
)
from proofs.search import config
from proofs.search.binders.instances import apply_library_lemma
from proofs.search.binders.sequence_values import (
    compose_sequence,
    get_sequence,
)
from proofs.search.context import Context, Goal
from proofs.search.registry import Stage, register_tactic
from proofs.search.tactics.series.steps import (
    LEMMA_PREFIXES,
    get_open_binders,
    has_cases,
    split_on_sign,
)
from proofs.search.tactics.series.termwise_plans import (
    ADDITIVE_KINDS,
    Plan,
    find_plans,
    get_range_key,
    hide_outer_binders,
)


def _needs_termwise_proof(p: Poly) -> bool:
    """Whether p has a binder that telescoping does not treat, or one whose term has cases."""
    return any(
        x.kind != "Sum" or reads_sequence(x) or has_cases(x)
        for x in get_atoms_of_kind(p, ADDITIVE_KINDS)
    )


@register_tactic(
    atoms=ADDITIVE_KINDS, condition=_needs_termwise_proof, stage=Stage.UNFACTORED, min_depth=0
)
def prove_termwise(ctx: Context, goal: Goal, depth: int) -> bool:
    binders = [x for x in get_open_binders(ctx, goal.poly, *ADDITIVE_KINDS) if x.label != LOG_INDEX]
    binders = [x for x in binders if x in get_atoms(hide_outer_binders(goal.poly, x)[0])]
    for key in dict.fromkeys(map(get_range_key, binders)):
        kind, low, high = key
        if kind != "SumInf" and not ctx.prove(high - low):
            return split_on_sign(ctx, goal, high - low, NONNEGATIVE, depth)
        group = tuple(x for x in binders if get_range_key(x) == key)
        plans = ctx.get_plan(find_plans, goal.poly, group, config.TERMWISE_MAX_PLANS + depth)
        if any(_execute_plan(ctx, goal, plan, depth) for plan in plans):
            return True
    return False


@register_tactic(
    atoms=("Sum",),
    condition=lambda p: has_series_term(p) and not _needs_termwise_proof(p),
    stage=Stage.UNFACTORED,
    min_depth=0,
)
def prove_plain_sums_termwise(ctx: Context, goal: Goal, depth: int) -> bool:
    """Telescoping compares such sums too, but not strictly and not with a lemma in `use`."""
    is_needed = ctx.search.termwise_lemmas or (goal.strict and depth > 1)
    return bool(is_needed) and prove_termwise(ctx, goal, depth)


def _execute_plan(ctx: Context, goal: Goal, plan: Plan, depth: int) -> bool:
    """A denominator that may be 0 needs a split first."""
    remainder = plan.remainder
    for part in (remainder, plan.constant, *plan.weights.values()):
        for p in get_domain_conditions(part):
            if not ctx.prove(p, True, min(depth, 1)):
                return (
                    depth >= ctx.induction_depth
                    and ctx.prove(p)
                    and split_on_sign(ctx, goal, p, POSITIVE, depth)
                )
    is_strict = goal.strict and bool(remainder) and ctx.holds_on_samples(remainder, True)
    is_strict = is_strict and ctx.prove(remainder, True, depth)
    if not ctx.prove(remainder, False, depth):
        return False
    rows = compare_termwise(ctx, plan.weights, plan.constant, goal.strict and not is_strict, depth)
    return bool(rows) and ctx.conclude_from_rows(goal, *(rows or ()), [remainder])


class _Side(NamedTuple):
    """The binder over `sequence` equals the weighted binders plus the polynomials `zeros`."""

    sequence: SequenceValue
    zeros: list[Poly]


def compare_termwise(
    ctx: Context, weights: dict[Atom, Poly], constant: Poly, is_strict: bool, depth: int
) -> list[list[Poly]] | None:
    """Prove that the weighted binders, plus `constant` at each index, are >= 0 term by term.

    Return rows of known sign that add up to that total.
    """
    kind, low, high = get_range_key(next(iter(weights)))
    scale = min((w * (ctx.points.get_direction(w) or 1) for w in weights.values()), key=len)
    if constant or any(w not in (scale, -scale) for w in weights.values()):
        scale = ONE
    elif ctx.determine_sign(scale) > 0:
        weights = {x: ONE if weight == scale else -ONE for x, weight in weights.items()}
    else:
        scale = ONE
    signed: dict[int, list[tuple[Poly, Atom | None]]] = {1: [], -1: []}
    for x, weight in [*weights.items(), *[(None, constant)] * bool(constant)]:
        side = ctx.points.get_direction(weight) or 1
        signed[side].append((weight * side, x))
    lemma_id = f"{LEMMA_PREFIXES[kind]}-monotone" + "-strict" * is_strict
    if is_strict and kind != "Sum":
        return None
    larger, smaller = (_combine(ctx, kind, low, high, signed[side], depth) for side in (1, -1))
    if not (larger and smaller):
        return None
    sequences = {"f": smaller.sequence, "g": larger.sequence}
    if not (facts := apply_library_lemma(ctx, lemma_id, depth + 1, a=low, b=high, **sequences)):
        return None
    rows = [-facts[0], *(-zero for zero in larger.zeros), *smaller.zeros]
    return [[scale, row] for row in rows]


def _combine(
    ctx: Context,
    kind: str,
    low: Poly,
    high: Poly,
    parts: Sequence[tuple[Poly, Atom | None]],
    depth: int,
) -> _Side | None:
    """One sequence for a weighted sum of binders. None as a binder stands for the constant 1."""
    prefix, zeros = LEMMA_PREFIXES[kind], list[Poly]()
    total: tuple[Poly, SequenceValue] | None = None
    for weight, x in parts or [(Poly(), None)]:
        if x:
            part = weight, get_sequence(x)
        else:
            part = ONE, compose_sequence("c", c=weight)
            facts = apply_library_lemma(ctx, f"{prefix}-constant", a=low, b=high, c=weight)
            if facts is None:
                return None
            zeros.append(facts[-1])
        if total is not None or (len(parts) == 1 and part[0] != ONE):
            (u, f), (v, g) = (total, part) if total else (part, (Poly(), part[1]))
            template = "u*f[k] + v*g[k]" if total else "u*f[k]"
            h = compose_sequence(template, u=u, v=v, f=f, g=g)
            lemma_id = "sum-scaled" if kind == "Sum" and not total else f"{prefix}-linear"
            values = {"a": low, "b": high, "u": u, "v": v}
            if (
                facts := apply_library_lemma(ctx, lemma_id, depth, f=f, g=g, h=h, **values)
            ) is None:
                return None
            zeros.append(facts[-1])
            part = ONE, h
        total = part
    return total and _Side(total[1], zeros)
