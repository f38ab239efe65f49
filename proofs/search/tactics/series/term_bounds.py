"""What one term says about its sum or its maximum, and the least upper bound of a maximum."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from proofs.checker.normal_form import apply_function, get_binder_type
from proofs.checker.polynomial import Atom, Poly, get_atoms, to_poly
from proofs.checker.semantics import get_index_range
from proofs.checker.signs import NEGATIVE, POSITIVE, ZERO
from proofs.language.poly_structure import (
    ELEMENT,
    ROUNDED,
    SERIES,
    get_atoms_of_kind,
    get_top_atoms,
    get_variables,
    has_sequence,
    is_linear,
    reads_sequence,
    split_linear,
)
from proofs.search import config
from proofs.search.binders.instances import apply_library_lemma
from proofs.search.binders.quantifiers import get_quantifiers, iter_matching_indices
from proofs.search.binders.sequence_values import get_sequence
from proofs.search.context import MIN_DEPTH, Context, Goal
from proofs.search.facts import analyze_atoms
from proofs.search.lp.combination import PLAIN, PRODUCTS, prove_by_combination
from proofs.search.registry import Stage, register_tactic
from proofs.search.rewriting import evaluate_series_term
from proofs.search.sampling.binders import evaluate_body
from proofs.search.sampling.rationals import find_simple_bound
from proofs.search.tactics.series.steps import (
    add_lemma_facts,
    get_open_binders,
    get_related_binders,
    is_in_range,
    prove_again,
    prove_by_rewriting,
)


@register_tactic(atoms=(ELEMENT,), stage=Stage.UNFACTORED, min_depth=0)
def prove_by_term_bounds(ctx: Context, goal: Goal, depth: int) -> bool:
    """An element of the goal is part of a term of a sum or a maximum that the context has."""
    fact_count = len(ctx.facts)
    for x in get_related_binders(ctx, goal.poly, "Sum", "Maximum"):
        for index in iter_matching_indices(x, goal.poly):
            _add_term_bound(ctx, x, index)
            if ctx.is_entailed(-x.poly) and (y := _find_zero_element(ctx, x, index)):
                return y in get_atoms(goal.poly) and prove_by_rewriting(ctx, goal, y, Poly(), depth)
    return prove_again(ctx, goal, depth, fact_count)


def _find_zero_element(ctx: Context, x: Atom, index: Poly) -> Atom | None:
    """An element that is 0 because a power of it is the term of x, which is at most 0."""
    term = evaluate_series_term(ctx, x, index) or Poly()
    if len(term) != 1 or len(atoms := get_top_atoms(term)) != 1 or not ctx.prove(-term):
        return None
    (y,) = atoms
    for side in (1, -1):
        opposite = ctx.table.copy().add(y.poly * side, NEGATIVE)
        if not ctx.is_entailed(y.poly * side) and opposite.get_evident_signs(term) == POSITIVE:
            ctx.add_proved_goal(Goal(y.poly * side), [["sum", [term], [-term]]])
    is_zero = all(
        prove_by_combination(ctx, Goal(y.poly * s), PLAIN)
        for s in (1, -1)
        if not ctx.is_entailed(y.poly * s)
    )
    return y if is_zero else None


def _add_term_bound(ctx: Context, x: Atom, index: Poly) -> None:
    if is_in_range(ctx, x, index):
        lemma_id = "sum-term" if x.kind == "Sum" else "maximum-upper-bound"
        add_lemma_facts(ctx, lemma_id, x, j=index)


@register_tactic(atoms=("Maximum",), stage=Stage.UNFACTORED, min_depth=0)
def prove_by_maximum(ctx: Context, goal: Goal, depth: int) -> bool:
    """A maximum is at least each of its terms, and at most any bound on all of them."""
    maxima, fact_count = get_atoms_of_kind(goal.poly, ("Maximum",)), len(ctx.facts)
    for x in get_open_binders(ctx, goal.poly, "Maximum"):
        if (form := split_linear(goal.poly, x)) and ctx.determine_sign(form[0]) < 0:
            bound = ctx.divide(form[1], -form[0]) or Poly()
            lemma_id = "maximum-least" + "-strict" * goal.strict
            limits = {"a": x.args[0], "b": x.args[1]}
            if apply_library_lemma(ctx, lemma_id, depth + 1, f=get_sequence(x), B=bound, **limits):
                return ctx.conclude_from_rows(goal, [-form[0], bound - x.poly])
    for x in maxima:
        for index in dict.fromkeys(_iter_candidate_indices(ctx, goal.poly, x)):
            _add_term_bound(ctx, x, index)
        if not ctx.induction_depth or ctx.variables[-1] not in get_atoms(goal.poly):
            for bound in dict.fromkeys(_iter_candidate_bounds(ctx, x)):
                for is_strict in (True, False):
                    lemma_id = "maximum-least" + "-strict" * is_strict
                    if ctx.holds_on_samples(bound - x.poly, is_strict) and add_lemma_facts(
                        ctx, lemma_id, x, B=bound
                    ):
                        break
    return prove_again(ctx, goal, depth, fact_count)


def _iter_candidate_indices(ctx: Context, p: Poly, x: Atom) -> Iterator[Poly]:
    """Where the maximum x might be attained."""
    if ctx.induction_depth and (newest := ctx.variables[-1]) in get_atoms(p):
        yield newest.poly
        return
    yield from (limit for limit in get_index_range(x) if limit is not None)
    yield from (y.poly for y in get_atoms_of_kind(p, ("int", *ROUNDED)))
    yield from _iter_sampled_maximizers(ctx, x)


def _iter_sampled_maximizers(ctx: Context, x: Atom) -> Iterator[Poly]:
    """The first indices and the middle of the range, if x is attained there at every point."""
    low, high = x.args[:2]
    middle = apply_function("floor", ((low + high) * Fraction(1, 2),))
    parameters = [ctx.points(q) for q in x.args[2:]]
    for index in (*(low + i for i in range(1, 9)), middle, middle + 1):
        ctx.search.budget.spend(10)
        values = evaluate_body(x.label, ctx.points(index), parameters, ctx.points.tables, 0)
        if not np.any(values < ctx.points(x.poly) - 1e-12 * abs(values)):
            yield index
            return


def _iter_candidate_bounds(ctx: Context, x: Atom) -> Iterator[Poly]:
    for quantifier in get_quantifiers(ctx) if get_variables(x.poly) else ():
        yield from (q * side for q in quantifier.args[2:] for side in (1, -1))
    if (bound := find_simple_bound(ctx.points(x.poly), -1)) is not None:
        yield to_poly(bound)


@register_tactic(
    atoms=(*SERIES, "SumInf", "Maximum", "Integral", "IntegralInf"),
    condition=lambda p: has_sequence(p) or not get_atoms_of_kind(p, SERIES),
    stage=Stage.UNSIMPLIFIED,
    min_depth=MIN_DEPTH,
)
def prove_from_binder_facts(ctx: Context, goal: Goal, depth: int) -> bool:
    """Combine the facts before any binder is opened, if they mention all binders of the goal."""
    known = frozenset().union(*map(get_atoms, ctx.facts))
    binders = (x for x in get_top_atoms(goal.poly) if get_binder_type(x.kind))
    if not known.issuperset(binders):
        return False
    analyze_atoms(ctx, goal.poly)
    if (
        depth > MIN_DEPTH
        and not is_linear(goal.poly)
        and ctx.induction_depth < config.MAX_BINDER_DEPTH
    ):
        for x in filter(reads_sequence, get_top_atoms(goal.poly)):
            ctx.determine_sign(x.poly)
    return ctx.is_entailed(*goal) or prove_by_combination(ctx, goal, PRODUCTS)


@register_tactic(stage=Stage.UNFACTORED, min_depth=1)
def prove_by_binder_bound(ctx: Context, goal: Goal, depth: int) -> bool:
    """Replace an atom by a bound that a fact gives in terms of a sum or a product of elements."""
    if not ctx.search.sequences:
        return False
    for fact in [p for p in ctx.facts if any(map(_is_sequence_series, get_top_atoms(p)))]:
        for x in get_top_atoms(goal.poly):
            own, known = split_linear(goal.poly, x), split_linear(fact, x)
            if x.kind in ("real", "int", ELEMENT) and own and known and known[0].number:
                scale = own[0] * Fraction(1, known[0].number)
                rows = [[goal.poly - scale * fact], [fact, scale]]
                if ctx.reduce_to_rows(goal, rows, depth - (x.kind != ELEMENT)):
                    return True
    return False


def _is_sequence_series(x: Atom) -> bool:
    return x.kind in SERIES and reads_sequence(x)


@register_tactic(atoms=("Sum",), condition=has_sequence, stage=Stage.UNSIMPLIFIED, min_depth=0)
def prove_by_vanishing_sum(ctx: Context, goal: Goal, depth: int) -> bool:
    """Where a sum of terms >= 0 is 0, other sums over the same elements may be 0 too."""
    if not any((x := (-p).atom) and _is_sequence_series(x) for p in ctx.facts):
        return False
    for x in get_open_binders(ctx, goal.poly, "Sum"):
        if (
            ctx.points.get_sampled_signs(x.poly) == ZERO
            and goal.poly not in (x.poly, -x.poly)
            and all(ctx.prove(x.poly * side, False, depth) for side in (1, -1))
        ):
            return prove_by_rewriting(ctx, goal, x, Poly(), depth)
    return False
