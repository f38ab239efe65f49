"""Infinite sums: convergence and divergence, their values, and bounds where they have none."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from math import ceil

from proofs.checker.normal_form import PI, exp, invert, substitute_atom
from proofs.checker.polynomial import ONE, Atom, Poly, get_atoms, make_atom, sum_polys, to_poly
from proofs.checker.semantics import LOG_INDEX, RECIPROCAL_INDEX
from proofs.language.poly_structure import (
    ELEMENT,
    ROUNDED,
    SERIES,
    get_atoms_of_kind,
    get_top_atoms,
    get_variables,
    has_sequence,
    has_series_term,
    normalize_sign,
    reads_sequence,
    split_linear,
)
from proofs.search import config
from proofs.search.binders.instances import apply_library_lemma
from proofs.search.binders.ranges import enter_binder, get_range_case
from proofs.search.binders.sequence_values import get_sequence, make_binder, make_sequence
from proofs.search.context import MIN_DEPTH, Context, Goal
from proofs.search.facts import add_fact
from proofs.search.registry import Stage, register_tactic
from proofs.search.rewriting import (
    simplify_poly,
)
from proofs.search.sampling.rationals import find_simplest_between, get_minimum
from proofs.search.tactics.series.antiderivatives import find_antiderivative
from proofs.search.tactics.series.decay import (
    Growth,
    find_constant,
    find_growth,
    is_decaying,
)
from proofs.search.tactics.series.proposals import estimate_series, propose_antiderivative
from proofs.search.tactics.series.series_values import (
    apply_value_lemma,
    evaluate_series,
    evaluate_telescoping_series,
    get_convergence_indicator,
    get_positive_start,
    get_tail,
    has_known_part,
)
from proofs.search.tactics.series.steps import (
    evaluate_simplified_term,
    find_parameter_split,
    get_open_binders,
    get_related_binders,
    iter_element_bounds,
    iter_term_branches,
    prove_by_rewriting,
    split_on_sign,
)
from proofs.search.tactics.series.termwise import compare_termwise


def _get_summable_atom(p: Poly) -> Atom | None:
    x = normalize_sign(p).atom
    return x if x and x.kind == "SummableInf" else None


@register_tactic(
    atoms=("SummableInf",),
    condition=lambda p: p.atom and _get_summable_atom(p),
    stage=Stage.UNSIMPLIFIED,
    min_depth=MIN_DEPTH,
)
def prove_series_convergent(ctx: Context, goal: Goal, depth: int) -> bool:
    if not (indicator := goal.poly.atom):
        return False
    x, depth = make_atom("SumInf", indicator.args, indicator.label), max(depth, 0)
    if split := find_parameter_split(ctx, x):
        return split_on_sign(ctx, goal, *split, depth)
    return (
        evaluate_series(ctx, x, depth)
        or _compare_with_known_series(ctx, x, depth)
        or _compare_with_majorant(ctx, x, depth)
        or _apply_integral_test(ctx, x, depth)
        or (depth > 0 and evaluate_series(ctx, x, depth, use_sympy=True))
    )


def _compare_with_known_series(ctx: Context, x: Atom, depth: int) -> bool:
    """A series that is known to converge has the same terms, or larger ones."""
    for y in get_related_binders(ctx, x.poly, "SummableInf") if reads_sequence(x) else ():
        low, f, g = y.args[0], get_sequence(x), get_sequence(y)
        if not ctx.is_entailed(y.poly, True):
            continue
        if (x.label, x.args[2:]) == (y.label, y.args[2:]):
            a, b = (low, x.args[0]) if ctx.prove(x.args[0] - low) else (x.args[0], low)
            if apply_library_lemma(ctx, "series-split", a=a, b=b, f=f):
                return True
        scales = [ONE, *(q * side for q in x.args[2:] for side in (1, -1))]
        for scale in scales[1:]:
            if apply_library_lemma(ctx, "series-linear", a=low, u=scale, v=Poly(), f=g, g=g, h=f):
                return ctx.is_entailed(get_convergence_indicator(x), True)
        if apply_library_lemma(ctx, "series-comparison", depth, a=x.args[0], N=low, f=f, g=g):
            return True
    return False


def _compare_with_majorant(ctx: Context, x: Atom, depth: int) -> bool:
    low = x.args[0]
    first, t = get_positive_start(ctx, low), enter_binder(ctx, x)[1]
    far = get_range_case(ctx, t, first, None)
    for majorant in _iter_majorants(far, x, t, first):
        g = make_sequence(majorant, t)
        if (
            (y := make_binder(ctx, "SumInf", first, Poly(), g))
            and (evaluate_series(ctx, y, depth) or _apply_integral_test(ctx, y, depth))
            and apply_library_lemma(
                ctx, "series-comparison", depth + 1, a=low, N=first, f=get_sequence(x), g=g
            )
        ):
            return True
    return False


def _iter_majorants(far: Context, x: Atom, t: Atom, first: Poly) -> Iterator[Poly]:
    """Multiples of a power, of a power times a geometric term, or of these over a factorial."""
    branches = iter_term_branches(far, x, t)
    shapes = (iter_element_bounds(far, p, t) if has_sequence(p) else [p] for p in branches)
    for term in filter(None, chain.from_iterable(shapes)):
        factorial = exp(-make_atom("Sum", (ONE, t.poly), LOG_INDEX).poly)
        has_factorial = all(get_atoms(factorial) <= get_atoms(Poly({m: 1})) for m in term)
        divisor = factorial if has_factorial else ONE
        numerator = term * invert(divisor)
        growth = find_growth(far, numerator, t)
        if not growth or not (has_factorial or is_decaying(far, growth, -1)):
            continue
        if growth.rate or has_factorial:
            degree = -get_minimum(-far.points(growth.degree))
            growth = Growth(to_poly(min(max(ceil(degree), 0), 8)), growth.rate)
        if constant := find_constant(far, numerator, growth, t, first):
            yield constant * growth.evaluate(t.poly) * divisor


def _find_tail_integral(inside: Context, term: Poly, t: Atom, depth: int) -> Poly | None:
    """The integral of `term` from t to infinity."""
    if any(t in x.inside for x in get_atoms_of_kind(term, (*SERIES, *ROUNDED, ELEMENT))):
        return None
    area = find_antiderivative(inside, term, t)
    area = propose_antiderivative(inside, term, t) if area is None and depth else area
    growth = area and find_growth(inside, area, t)
    if not area or not growth or (growth.rate and not is_decaying(inside, growth)):
        return None
    return -area if inside.holds_on_samples(-area) else None


def _apply_integral_test(ctx: Context, x: Atom, depth: int) -> bool:
    """The first term plus the integral bounds the partial sums of a decreasing term."""
    (inside, t), low = enter_binder(ctx, x), x.args[0]
    term = evaluate_simplified_term(inside, x, t)
    if not term or has_sequence(term) or not inside.holds_on_samples(term):
        return False
    if (integral := _find_tail_integral(inside, term, t, depth)) is None:
        return False
    bound = substitute_atom(term + integral, t, low)
    return bool(
        apply_library_lemma(ctx, "series-bounded", depth + 1, a=low, B=bound, f=get_sequence(x))
    )


@register_tactic(
    atoms=("SummableInf",),
    condition=lambda p: (-p).atom and _get_summable_atom(p) and not get_variables(p),
    stage=Stage.UNSIMPLIFIED,
    min_depth=MIN_DEPTH,
)
def prove_series_divergent(ctx: Context, goal: Goal, depth: int) -> bool:
    """The terms do not tend to 0, or they are at least a multiple of 1/k."""
    if not (x := _get_summable_atom(goal.poly)):
        return False
    first, t = get_positive_start(ctx, x.args[0]), enter_binder(ctx, x)[1]
    far = get_range_case(ctx, t, first, None)
    term = evaluate_simplified_term(far, x, t)
    if not term or not (growth := find_growth(far, term, t)) or is_decaying(far, growth, -1):
        return False
    is_harmonic = is_decaying(far, growth)
    least = get_minimum(abs(far.points(term * t.poly if is_harmonic else term)))
    if not 0 < least < 1e100:
        return False
    c = to_poly(find_simplest_between(least / 4, least / 2))
    lemma_id = "series-unbounded" if is_harmonic else "series-term-test"
    values = {"a": x.args[0], "N": first, "c": c, "C": c * first}
    return bool(apply_library_lemma(ctx, lemma_id, depth + 1, f=get_sequence(x), **values))


@register_tactic(atoms=("SumInf",), stage=Stage.UNSIMPLIFIED, min_depth=0)
def prove_by_series_values(ctx: Context, goal: Goal, depth: int) -> bool:
    for x in get_atoms_of_kind(goal.poly, ("SumInf",)):
        if x not in ctx.rewrites and (split := find_parameter_split(ctx, x)):
            return split_on_sign(ctx, goal, *split, depth)
        if evaluate_series(ctx, x, depth, use_sympy=depth > 0) and x in ctx.rewrites:
            return prove_by_rewriting(ctx, goal, x, ctx.rewrites[x], depth)
    return False


@register_tactic(atoms=("SumInf",), stage=Stage.UNFACTORED, min_depth=0)
def prove_by_partial_sums(ctx: Context, goal: Goal, depth: int) -> bool:
    """Bound a series of terms >= 0: above by a bound on all partial sums, below by one of them."""
    for x in get_open_binders(ctx, goal.poly, "SumInf"):
        if not (form := split_linear(goal.poly, x)) or not (side := ctx.determine_sign(form[0])):
            continue
        bound = ctx.divide(-form[1], form[0]) or Poly()
        if side < 0 and not get_atoms_of_kind(bound, ("SumInf",)):
            if _bound_partial_sums(ctx, x, bound, goal.strict, depth):
                return ctx.reduce_to_rows(goal, [[bound - x.poly, -form[0]]], 0)
        elif side > 0 and _prove_from_first_terms(ctx, goal, x, form[0], depth):
            return True
    return False


def _bound_partial_sums(ctx: Context, x: Atom, bound: Poly, is_strict: bool, depth: int) -> bool:
    """A strict bound needs a smaller one, between the estimated value and `bound`."""
    (inside, t), low = enter_binder(ctx, x), x.args[0]
    smaller = bound
    if is_strict:
        term = evaluate_simplified_term(inside, x, t)
        value = estimate_series(ctx, term, t, low) if term else None
        gap = get_minimum(ctx.points(bound)) - float(value or 0)
        if value is not None and gap > 0:
            smaller = to_poly(find_simplest_between(value + gap * 0.8, value + gap * 0.99))
        else:
            ratio = -get_minimum(-ctx.points(x.poly) / ctx.points(bound))
            smaller = bound * (Fraction(99, 100) if 0 < ratio < 0.99 else Fraction(9999, 10000))
    facts = apply_library_lemma(
        ctx, "series-bounded", depth + 1, a=low, B=smaller, f=get_sequence(x)
    )
    rows = [[bound - smaller], [smaller - x.poly]]
    return bool(facts) and ctx.reduce_to_rows(Goal(bound - x.poly, is_strict), rows, depth)


def _prove_from_first_terms(ctx: Context, goal: Goal, x: Atom, weight: Poly, depth: int) -> bool:
    """Keep some terms. The others are at least 0, or at least their integral."""
    (inside, t), low = enter_binder(ctx, x), x.args[0]
    term = evaluate_simplified_term(inside, x, t)
    if not term or not inside.holds_on_samples(term):
        return False
    integral = _find_tail_integral(inside, term, t, 0)
    head = Poly()
    for count in range(config.MAX_KEPT_TERMS):
        ctx.search.budget.spend(10 + len(head))
        for estimate in (Poly(), *filter(None, [integral])):
            value = head + substitute_atom(estimate, t, low + count)
            rest = goal.poly + weight * (value - x.poly)
            if (
                not get_atoms_of_kind(rest, ("SumInf",))
                and ctx.holds_on_samples(rest, goal.strict)
                and (count or estimate)
            ):
                tail = get_tail(x, low + count)
                if count and not apply_value_lemma(
                    ctx, x, "series-split", 0, a=low, b=low + count, f=get_sequence(x)
                ):
                    return False
                return _bound_tail(ctx, tail, estimate, t, depth) and ctx.reduce_to_rows(
                    goal, [[rest], [x.poly - value, weight]], depth
                )
        head += substitute_atom(term, t, low + count)
    return False


def _bound_tail(ctx: Context, tail: Atom, estimate: Poly, t: Atom, depth: int) -> bool:
    """Prove `tail` >= `estimate`, whose decrease from t to t + 1 is at most the term."""
    low, weights = tail.args[0], {tail: ONE}
    if estimate:
        decrease = make_sequence(estimate - substitute_atom(estimate, t, t.poly + 1), t)
        minorant = make_binder(ctx, "SumInf", low, Poly(), decrease)
        if not minorant or not evaluate_telescoping_series(
            ctx, minorant, -substitute_atom(estimate, t, t.poly + 1), depth
        ):
            return False
        weights[minorant] = -ONE
    rows = compare_termwise(ctx, weights, Poly(), False, depth)
    total = sum_polys(x.poly * weight for x, weight in weights.items())
    if not rows or not ctx.conclude_from_rows(Goal(total), *rows):
        return False
    simplified = simplify_poly(ctx, total)[0]
    add_fact(ctx, simplified)
    return True


def _is_partial_sum(x: Atom) -> bool:
    return (
        x.kind == "Sum" and x.label not in (LOG_INDEX, RECIPROCAL_INDEX) and not reads_sequence(x)
    )


@register_tactic(
    atoms=("Sum",),
    condition=lambda p: has_series_term(p) and any(map(_is_partial_sum, get_top_atoms(p))),
    stage=Stage.UNSIMPLIFIED,
    min_depth=0,
)
def prove_by_series_remainder(ctx: Context, goal: Goal, depth: int) -> bool:
    """A Taylor sum of exp, or a sum of inverse squares, is its limit minus the remainder."""
    for x in filter(_is_partial_sum, get_top_atoms(goal.poly)):
        low, high = x.args[:2]
        series = make_atom("SumInf", (low, Poly(), *x.args[2:]), x.label)
        is_likely = PI in get_atoms(goal.poly) or "factorial" in str(x.label)
        if ctx.induction_depth or not (is_likely or depth > 0):
            continue
        if split := find_parameter_split(ctx, series):
            return split_on_sign(ctx, goal, *split, depth)
        if has_known_part(ctx, series) and evaluate_series(ctx, series, 0):
            facts = apply_library_lemma(ctx, "series-split", a=low, b=high + 1, f=get_sequence(x))
            if facts and prove_by_rewriting(ctx, goal, x, x.poly + facts[-1], depth):
                return True
    return False
