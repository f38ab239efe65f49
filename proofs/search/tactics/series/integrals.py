"""Integrals: their values from an antiderivative, and their existence where there is none."""

from math import floor

from proofs.checker.normal_form import differentiate, exp, is_zero, substitute_atom
from proofs.checker.polynomial import Atom, Poly, make_atom
from proofs.checker.signs import NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO
from proofs.language.poly_structure import get_atoms_of_kind
from proofs.search.binders.ranges import enter_binder, get_range_case
from proofs.search.binders.sequence_values import get_sequence
from proofs.search.context import (
    MIN_DEPTH,
    RELATIONS,
    Context,
    Goal,
    Step,
    make_contradiction_steps,
)
from proofs.search.registry import Stage, register_tactic
from proofs.search.rewriting import evaluate_series_term
from proofs.search.sampling.rationals import get_minimum
from proofs.search.tactics.series.antiderivatives import find_antiderivative
from proofs.search.tactics.series.decay import find_constant, split_limit
from proofs.search.tactics.series.proposals import propose_antiderivative
from proofs.search.tactics.series.series_values import (
    apply_value_lemma,
    get_convergence_indicator,
    get_positive_start,
)
from proofs.search.tactics.series.steps import (
    evaluate_simplified_term,
    find_parameter_split,
    prove_by_rewriting,
    split_on_sign,
)


@register_tactic(
    atoms=("Integrable", "IntegrableInf"),
    condition=lambda p: p.atom and p.atom.kind.startswith("Integrable"),
    stage=Stage.UNSIMPLIFIED,
    min_depth=MIN_DEPTH,
)
def prove_integrable(ctx: Context, goal: Goal, depth: int) -> bool:
    if not (indicator := goal.poly.atom):
        return False
    x = make_atom(indicator.kind.replace("Integrable", "Integral"), indicator.args, indicator.label)
    if split := find_parameter_split(ctx, x):
        return split_on_sign(ctx, goal, *split, depth)
    depth = max(depth, 0)
    return evaluate_integral(ctx, x, depth) or (
        x.kind == "Integral" and _bound_integrand(ctx, x, depth)
    )


@register_tactic(atoms=("Integral", "IntegralInf"), stage=Stage.UNSIMPLIFIED, min_depth=0)
def prove_by_antiderivative(ctx: Context, goal: Goal, depth: int) -> bool:
    for x in get_atoms_of_kind(goal.poly, ("Integral", "IntegralInf")):
        if x not in ctx.rewrites and (split := find_parameter_split(ctx, x)):
            return split_on_sign(ctx, goal, *split, depth)
        if evaluate_integral(ctx, x, depth):
            return prove_by_rewriting(ctx, goal, x, ctx.rewrites[x], depth)
    return False


def evaluate_integral(ctx: Context, x: Atom, depth: int) -> bool:
    """Prove that the integral x exists, and add its value to `ctx.rewrites`."""
    if x in ctx.rewrites:
        return True
    inside, t = enter_binder(ctx, x)
    term = evaluate_simplified_term(inside, x, t)
    area = None if term is None else inside.get_plan(_find_area, term, t, depth > 0)
    if term is None or area is None:
        return False
    if x.kind == "IntegralInf":
        return _evaluate_improper_integral(ctx, x, area, depth)
    return _apply_antiderivative(ctx, x, area)


def _find_area(inside: Context, term: Poly, t: Atom, use_sympy: bool) -> Poly | None:
    area = find_antiderivative(inside, term, t)
    return propose_antiderivative(inside, term, t) if area is None and use_sympy else area


def _apply_antiderivative(ctx: Context, x: Atom, area: Poly) -> bool:
    """`area` is a term in the variable that `enter_binder` gives for x."""
    inside, t = enter_binder(ctx, x)
    if (term := evaluate_series_term(inside, x, t.poly)) is None or not inside.prove_defined(area):
        return False
    error = term - differentiate(area, t)
    if not is_zero(error) and not all(inside.prove(error * side) for side in (1, -1)):
        return False
    proof: list[Step] = [["sum", [error, error]]] if error and is_zero(error) else [["holds"]]
    if not _add_integration(ctx, x, area, ZERO, proof):
        return False
    ctx.rewrites[x] = substitute_atom(area, t, x.args[1]) - substitute_atom(area, t, x.args[0])
    return True


def _add_integration(ctx: Context, x: Atom, area: Poly, signs: int, proof: list[Step]) -> bool:
    (inside, t), (low, high) = enter_binder(ctx, x), x.args[:2]
    if not (ctx.prove_defined(x.poly) and ctx.prove(high - low)):
        return False
    step = ["integrate", t.label, x.poly, area, RELATIONS[signs], list(inside.steps), proof]
    ctx.steps.append(step)
    ctx.table.add(x.poly - substitute_atom(area, t, high) + substitute_atom(area, t, low), signs)
    ctx.table.add(get_convergence_indicator(x), POSITIVE).define(x)
    return True


def _bound_integrand(ctx: Context, x: Atom, depth: int) -> bool:
    """A smooth integrand is integrable. The rule that says so needs some bound on it."""
    inside, t = enter_binder(ctx, x)
    if (term := evaluate_series_term(inside, x, t.poly)) is None:
        return False
    differentiate(term, t)  # raises unless it is smooth
    least = max(get_minimum(inside.points(term)), -1e30)
    for side, bound in ((1, 0), (-1, 0), (1, 2 * floor(min(least, 0)) - 1)):
        if inside.prove(excess := (term - bound) * side, False, depth):
            signs = NONNEGATIVE if side > 0 else NONPOSITIVE
            return _add_integration(ctx, x, t.poly * bound, signs, make_contradiction_steps(excess))
    return False


def _evaluate_improper_integral(ctx: Context, x: Atom, area: Poly, depth: int) -> bool:
    (inside, t), low = enter_binder(ctx, x), x.args[0]
    first, parts = get_positive_start(ctx, low), split_limit(inside, area, t)
    if parts is None:
        return False
    _, tail, growth = parts
    far = get_range_case(ctx, t, first, None)
    partial = make_atom("Integral", (low, t.poly, *x.args[2:]), x.label)
    inner = enter_binder(far.ensure_initialized(), partial)[1]
    constant = find_constant(far, tail, growth, t, first) if tail else Poly()
    if constant is None or not _apply_antiderivative(
        far, partial, substitute_atom(tail, t, inner.poly)
    ):
        return False
    value = -substitute_atom(tail, t, low)
    bounds = {"N": first, "L": value, "C": constant, "d": growth.degree, "q": exp(growth.rate)}
    return apply_value_lemma(
        ctx, x, "integral-limit", depth + 1, a=low, f=get_sequence(x), **bounds
    )
