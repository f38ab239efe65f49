"""Induction for goals about sequences, with the hypothesis as a fact of the step."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from proofs.checker.errors import CertificateError
from proofs.checker.normal_form import apply_function, exp, is_integer, log, substitute_atom
from proofs.checker.polynomial import ONE, Atom, Poly, get_atoms
from proofs.checker.semantics import bind_term_names, get_index_range
from proofs.checker.signatures import COMPARISONS
from proofs.checker.signs import MIRROR, NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, SIGNS, ZERO
from proofs.checker.syntax import Expr, Node
from proofs.language.poly_structure import (
    ELEMENT,
    ROUNDED,
    SERIES,
    get_atoms_of_kind,
    get_top_atoms,
    has_sequence,
    reads_sequence,
    split_linear,
)
from proofs.language.terms import iter_conjuncts
from proofs.search import config
from proofs.search.binders.conditions import evaluate_difference
from proofs.search.binders.quantifiers import get_quantifiers, is_recurrence
from proofs.search.binders.ranges import enter_binder, make_fresh_variable
from proofs.search.binders.sequence_values import make_binder, make_sequence
from proofs.search.bounds import find_tight_bounds
from proofs.search.context import (
    MIN_DEPTH,
    RELATIONS,
    Context,
    Goal,
    make_contradiction_steps,
    split_into_goals,
)
from proofs.search.facts import add_facts
from proofs.search.registry import Stage, register_tactic
from proofs.search.tactics.series.induct_rule import get_range_cases
from proofs.search.tactics.series.steps import get_open_binders, prove_again, split_on_sign

_BINDERS = (*SERIES, "Maximum", "Successes")


def apply_hypothesis(
    ctx: Context, f: Poly, signs: int, t: Atom, start: Poly, end: Poly, depth: int
) -> bool:
    """Prove that f has one of `signs` at t = end, by induction from t = start."""
    if not (ctx.prove_defined(start, end) and ctx.prove(end - start)):
        return False
    closed, interior = get_range_cases(ctx, t, start, end)
    base, following = substitute_atom(f, t, start), substitute_atom(f, t, t.poly + 1)
    if closed.points.get_sampled_signs(f) & ~signs or not closed.prove_defined(f):
        return False
    if not all(ctx.prove(*goal, depth) for goal in split_into_goals(base, signs)):
        return False
    interior.inherit_facts()
    step = interior.get_child(f, signs)
    step.sample_points = step.sample_points or interior.points
    step.inherit_facts()
    if signs == ZERO and has_sequence(f):
        _add_hypothesis_rewrite(step, f)
    # Without sequences the hypothesis is an equation between closed forms, which cancels.
    change = following if has_sequence(f) else following - f
    if not all(step.prove(*goal, depth) for goal in split_into_goals(change, signs)):
        return False
    for side in (1, -1) if change != following else ():
        step.conclude_from_rows(Goal(following * side), [change * side], [f * side])
    proof = [*interior.steps, *step.steps, *make_contradiction_steps(following)]
    relation = RELATIONS[signs]
    ctx.steps.append(["induct", t.label, f, start, end, relation, list(closed.steps), proof])
    ctx.table.add(substitute_atom(f, t, end), signs)
    return True


def _add_hypothesis_rewrite(ctx: Context, equation: Poly) -> None:
    """Solve the hypothesis for its longest atom."""
    for x in sorted(get_top_atoms(equation), key=len, reverse=True):
        if reads_sequence(x) and (form := split_linear(equation, x)) and form[0].number:
            ctx.ensure_initialized().rewrites.setdefault(x, form[1] * Fraction(-1, form[0].number))
            return


@register_tactic(atoms=(ELEMENT, *_BINDERS), condition=has_sequence, stage=Stage.UNFACTORED)
def prove_sequence_by_induction(ctx: Context, goal: Goal, depth: int) -> bool:
    p, t = goal.poly, make_fresh_variable(ctx, is_integer=True)
    has_recurrence = any(map(is_recurrence, get_quantifiers(ctx)))
    if ctx.induction_depth > 1 or not (has_recurrence or get_open_binders(ctx, p, *_BINDERS)):
        return False
    if depth < 2 and any(sum(k for x, k in monomial if x.kind == "Sum") > 1 for monomial in p):
        return False  # the step for a product of sums is rarely easier than the goal
    exponents = (x.args[0] for x in get_top_atoms(p) if x.kind == "exp")
    if depth < 2 and len(p) == 2 and any(get_atoms_of_kind(q, SERIES) for q in exponents):
        return False  # its logarithm is a goal about sums
    is_equation = not goal.strict and ctx.points.get_sampled_signs(p) == ZERO
    signs = ZERO if is_equation else goal.signs
    hypotheses = ctx.get_plan(_find_hypotheses, p, t)[: config.INDUCTION_MAX_PLANS]
    return any(
        apply_hypothesis(ctx, f, signs, t, start, end, depth - 1) for f, start, end in hypotheses
    )


def _find_hypotheses(ctx: Context, p: Poly, t: Atom) -> list[tuple[Poly, Poly, Poly]]:
    """Triples (f, start, end), such that p is f at t = end."""
    hypotheses = []
    for x in _get_counters(p):
        for side, bound in _iter_limits(ctx, p, x):
            with suppress(CertificateError):
                value = t.poly if side > 0 else bound - t.poly
                start, end = (bound, x.poly) if side > 0 else (Poly(), bound - x.poly)
                options = substitute_atom(p, x, value), _substitute_in_indices(p, x, value)
                for f in dict.fromkeys(options) if ctx.prove(end - start) else ():
                    ctx.search.budget.spend(20 + 5 * len(f))
                    points = get_range_cases(ctx, t, start, end)[0].points
                    if not points.get_sampled_signs(f) & NEGATIVE:
                        hypotheses.append((side < 0, (f, start, end)))
    return [hypothesis for _, hypothesis in sorted(hypotheses, key=lambda item: item[0])]


def _get_counters(p: Poly) -> list[Atom]:
    """The integer atoms in upper limits and in the indices of elements."""
    atoms = get_atoms_of_kind(p, (*_BINDERS, ELEMENT))
    positions = [x.args[x.kind != ELEMENT] for x in reversed(atoms)]
    counters = (x for q in positions for x in get_top_atoms(q) if x.kind in ("int", *ROUNDED))
    return list(dict.fromkeys(counters))


def _iter_limits(ctx: Context, p: Poly, x: Atom) -> Iterator[tuple[int, Poly]]:
    """Values of x at which a range is empty or a recurrence starts, and then its known bounds."""
    limits = []
    for y in get_atoms_of_kind(p, SERIES):
        if (y.args[1] - x.poly).number is not None and x not in get_atoms(y.args[0]):
            limits.append((1, y.args[0] - 1 - y.args[1] + x.poly))
    limits += find_tight_bounds(ctx, x)
    limits += [(1, y.args[0]) for y in get_quantifiers(ctx) if is_recurrence(y)]
    for side, bound in dict.fromkeys(limits):
        if (
            is_integer(bound)
            and x not in get_atoms(bound)
            and not ctx.is_entailed((bound - x.poly) * side)
        ):
            yield side, bound


def _substitute_in_indices(p: Poly, x: Atom, new: Poly) -> Poly:
    """p with `new` for x in upper limits and indices only."""
    for y in reversed(get_atoms_of_kind(p, (*_BINDERS, ELEMENT))):
        args = list(y.args)
        args[y.kind != ELEMENT] = substitute_atom(args[y.kind != ELEMENT], x, new)
        p = substitute_atom(p, y, apply_function(y.kind, tuple(args), y.label))
    return p


@register_tactic(atoms=(ELEMENT,), stage=Stage.UNFACTORED, min_depth=0)
def prove_by_solving_recurrence(ctx: Context, goal: Goal, depth: int) -> bool:
    """Bound an element by an earlier one, where a[k + 1] is at most or at least q*a[k] + c."""
    if depth < ctx.induction_depth:
        return False
    fact_count, elements = len(ctx.facts), get_atoms_of_kind(goal.poly, (ELEMENT,))
    for quantifier in filter(is_recurrence, get_quantifiers(ctx)):
        for recurrence in ctx.get_plan(_find_linear_recurrences, quantifier):
            own = [x.args[0] for x in elements if x.label == recurrence.name]
            is_constant = recurrence.counter not in get_atoms(recurrence.ratio)
            if own and is_constant and not ctx.determine_sign(recurrence.ratio):
                return ctx.is_entailed(recurrence.ratio) and split_on_sign(
                    ctx, goal, recurrence.ratio, POSITIVE, depth
                )
            for start, end in _iter_index_pairs(ctx, recurrence, own):
                if (key := (recurrence, start, end)) not in ctx.processed and ctx.is_untried(key):
                    if _add_solution(ctx, recurrence, start, end):
                        ctx.processed.add(key)
                    else:
                        ctx.record_failure(key)
    return prove_again(ctx, goal, depth, fact_count)


class _Recurrence(NamedTuple):
    """name[counter + 1] - ratio*name[counter] - increment has one of `signs`, from `first` on."""

    name: Expr
    signs: int
    ratio: Poly
    increment: Poly
    counter: Atom
    first: Poly
    last: Poly | None  # the index of the last element that it bounds


def _find_linear_recurrences(ctx: Context, quantifier: Atom) -> list[_Recurrence]:
    inside, t = enter_binder(ctx, quantifier)
    low, high = get_index_range(quantifier)
    recurrences = []
    for condition in iter_conjuncts(quantifier.label):
        if not isinstance(condition, Node) or condition.op not in COMPARISONS:
            continue
        p = evaluate_difference(inside, condition, bind_term_names(quantifier, t.poly))
        if not isinstance(p, Poly):
            continue
        for x, y in permutations(get_atoms_of_kind(p, (ELEMENT,)), 2):
            offset, form = x.args[0] - t.poly, split_linear(p, y)
            if x.label != y.label or y.args[0] - x.args[0] != ONE or not form:
                continue
            side = inside.determine_sign(form[0])
            value = inside.divide(-form[1], form[0])
            parts = split_linear(value, x) if value and t not in get_atoms(offset) else None
            if parts:
                signs = SIGNS[condition.op] | ZERO
                ratio, increment = (substitute_atom(q, t, t.poly - offset) for q in parts)
                last = None if high is None else high + offset + 1
                signs = signs if side > 0 else MIRROR[signs]
                recurrences.append(
                    _Recurrence(x.label, signs, ratio, increment, t, low + offset, last)
                )
    return recurrences


def _iter_index_pairs(
    ctx: Context, recurrence: _Recurrence, own: list[Poly]
) -> Iterator[tuple[Poly, Poly]]:
    """Pairs start <= end in the recurrence's range, at least one of them among `own`."""
    elements = (x for p in ctx.constraints for x in get_atoms_of_kind(p, (ELEMENT,)))
    known = [x.args[0] for x in elements if x.label == recurrence.name]
    first, last = recurrence.first, recurrence.last
    others = [*own, *known] if len({*own, *known}) > 1 else [first, *filter(None, [last])]
    for pair in dict.fromkeys(y for a in own for b in others for y in ((a, b), (b, a))):
        start, end = pair
        distances = [end - start, start - first, *([] if last is None else [last - end])]
        if (end - start).number not in (0, 1) and all(map(ctx.prove, distances)):
            yield pair


def _add_solution(ctx: Context, recurrence: _Recurrence, start: Poly, end: Poly) -> bool:
    name, signs, ratio, increment, index, *_ = recurrence
    t = make_fresh_variable(ctx, is_integer=True)
    initial = apply_function(ELEMENT, (start,), name)
    if index in get_atoms(ratio):
        total = make_binder(ctx, "Prod", start, t.poly - 1, make_sequence(ratio, index))
        bound = initial * total.poly if total and not increment else None
    elif index in get_atoms(increment):
        total = make_binder(ctx, "Sum", start, t.poly - 1, make_sequence(increment, index))
        bound = initial + total.poly if total and ratio == ONE else None
    elif ratio == ONE:
        bound = initial + increment * (t.poly - start)
    elif ctx.get_strict_sign(ratio) > 0 and (not increment or ctx.determine_sign(1 - ratio)):
        fixed_point = ctx.divide(increment, 1 - ratio) or Poly()
        bound = exp((t.poly - start) * log(ratio)) * (initial - fixed_point) + fixed_point
    else:
        bound = None
    if bound is None:
        return False
    f = apply_function(ELEMENT, (t.poly,), name) - bound
    f, signs = (-f, NONNEGATIVE) if signs == NONPOSITIVE else (f, signs)
    if not apply_hypothesis(ctx, f, signs, t, start, end, MIN_DEPTH):
        return False
    ctx.search.budget.run_atomically(add_facts, ctx, [substitute_atom(f, t, end)])
    return True
