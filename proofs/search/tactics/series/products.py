"""Products: their sign and bounds, a zero factor, and their logarithm as a sum."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

from proofs.checker.library import LIBRARY_PREFIX
from proofs.checker.normal_form import is_integer
from proofs.checker.polynomial import Atom, Poly, get_atoms
from proofs.checker.signs import NONNEGATIVE, POSITIVE, ZERO
from proofs.language.poly_structure import (
    SERIES,
    factorize,
    get_atoms_of_kind,
    has_powers,
    reads_sequence,
    split_linear,
)
from proofs.search.binders.instances import apply_library_lemma
from proofs.search.binders.quantifiers import iter_matching_indices
from proofs.search.binders.ranges import enter_binder, make_fresh_variable
from proofs.search.binders.sequence_values import compose_sequence, get_sequence, make_binder
from proofs.search.context import Context, Goal
from proofs.search.registry import Stage, register_tactic
from proofs.search.rewriting import evaluate_series_term, evaluate_term_or_unknown_sign, should_peel
from proofs.search.tactics.series.induct_rule import get_range_cases
from proofs.search.tactics.series.steps import (
    add_lemma_facts,
    get_related_binders,
    is_in_range,
    prove_again,
    prove_by_rewriting,
    split_on_sign,
)


@register_tactic(atoms=SERIES, stage=Stage.UNFACTORED, min_depth=0)
def prove_by_term_cases(ctx: Context, goal: Goal, depth: int) -> bool:
    """Split on a sign that a series needs before its terms can be written down."""
    series = get_atoms_of_kind(goal.poly, SERIES)
    for x in reversed(series):
        low, high = x.args[:2]
        t = make_fresh_variable(ctx, is_integer=True)
        if should_peel(ctx, x, series):
            if (
                not ctx.points.get_direction(high - low + 1)
                or ctx.points.get_sampled_signs(high - low + 1) & ZERO
            ):
                return split_on_sign(ctx, goal, high - low, NONNEGATIVE, depth)
            result = evaluate_term_or_unknown_sign(ctx, x, high)
        else:
            result = evaluate_term_or_unknown_sign(get_range_cases(ctx, t, low, high)[0], x, t.poly)
        if isinstance(result, tuple) and t not in get_atoms(result[0]):
            return split_on_sign(ctx, goal, *result, depth)
    return False


@register_tactic(atoms=("Prod",), min_depth=0)
def prove_by_log_of_product(ctx: Context, goal: Goal, depth: int) -> bool:
    """A product of positive terms is exp of the sum of their logarithms."""
    for x in reversed(get_atoms_of_kind(goal.poly, ("Prod",))):
        low, high = x.args[:2]
        if not ctx.prove(high - low):
            return split_on_sign(ctx, goal, high - low, NONNEGATIVE, depth)
        f = get_sequence(x)
        facts = apply_library_lemma(ctx, "product-exponential", min(depth, 1), a=low, b=high, f=f)
        if facts and prove_by_rewriting(ctx, goal, x, x.poly - facts[0], depth):
            return True
    return False


def _has_sequence_product(p: Poly) -> bool:
    return any(map(reads_sequence, get_atoms_of_kind(p, ("Prod",))))


@register_tactic(
    atoms=("Prod",), condition=_has_sequence_product, stage=Stage.UNFACTORED, min_depth=0
)
def prove_by_product_bounds(ctx: Context, goal: Goal, depth: int) -> bool:
    """Add what the library says of each product, and of each pair over one range."""
    fact_count, products = len(ctx.facts), get_atoms_of_kind(goal.poly, ("Prod",))
    for x in products:
        low, high = x.args[:2]
        if not ctx.prove(high - low):
            return split_on_sign(ctx, goal, high - low, NONNEGATIVE, depth)
        add_lemma_facts(ctx, "product-positive", x) or add_lemma_facts(
            ctx, "product-nonnegative", x
        )
        if ctx.is_entailed(*goal):
            return True
        is_exponential = len(goal.poly) == 2 and len(products) == 1 and has_powers(goal.poly)
        if is_exponential and (
            prove_by_log_of_product(ctx, goal, depth) or prove_by_zero_factor(ctx, goal, depth)
        ):
            return True
        related = get_related_binders(ctx, goal.poly, *SERIES)
        others = [y for y in related if y != x and y.args[:2] == x.args[:2]]
        is_probability = add_lemma_facts(ctx, "product-at-most-one", x)
        for y in others:
            if y.kind == "Prod" and ctx.holds_on_samples(y.poly - x.poly):
                add_lemma_facts(ctx, "product-monotone", x, g=get_sequence(y))
            elif y.kind == "Sum":
                _add_sum_comparisons(ctx, x, y, is_probability)
    for x, y in combinations(products, 2):
        if x.args[:2] == y.args[:2] and any({x, y} <= dict(m).keys() for m in goal.poly):
            _compare_merged_product(ctx, x, y, [z for z in products if z.args[:2] == x.args[:2]])
    return prove_again(ctx, goal, depth, fact_count)


def _add_sum_comparisons(ctx: Context, product: Atom, total: Atom, is_probability: bool) -> None:
    g = get_sequence(total)
    if is_probability and ctx.holds_on_samples(product.poly + total.poly - 1):
        add_lemma_facts(ctx, "weierstrass-product", product, g=g)
    elif ctx.holds_on_samples(product.poly - total.poly - 1):
        add_lemma_facts(ctx, "weierstrass-product-above-one", product, g=g)


def _compare_merged_product(ctx: Context, x: Atom, y: Atom, products: list[Atom]) -> None:
    """Write x*y as one product, and compare it termwise with each of the other `products`."""
    sequence = compose_sequence("f[k]*g[k]", f=get_sequence(x), g=get_sequence(y))
    merged = make_binder(ctx, "Prod", x.args[0], x.args[1], sequence)
    if merged and add_lemma_facts(ctx, "product-multiplicative", x, g=get_sequence(y)):
        for z in (z for z in products if z not in (x, y)):
            add_lemma_facts(ctx, "product-monotone", z, g=sequence)
            add_lemma_facts(ctx, "product-monotone", merged, g=get_sequence(z))


@register_tactic(atoms=("Prod",), stage=Stage.UNFACTORED, min_depth=1)
def prove_by_zero_factor(ctx: Context, goal: Goal, depth: int) -> bool:
    """A product with a zero factor is 0. If it is positive, no factor is 0."""
    for x in reversed(get_atoms_of_kind(goal.poly, ("Prod",))):
        if not ctx.points.get_sampled_signs(x.poly) & ZERO and not reads_sequence(x):
            continue
        limits, f = {"a": x.args[0], "b": x.args[1]}, get_sequence(x)
        for index in dict.fromkeys(_iter_factor_roots(ctx, goal.poly, x)):
            for distance in (index - x.args[0], x.args[1] - index):
                if not reads_sequence(x) and not ctx.points.get_direction(
                    distance + Fraction(1, 2)
                ):
                    return split_on_sign(ctx, goal, distance, NONNEGATIVE, depth)
            if is_in_range(ctx, x, index) and apply_library_lemma(
                ctx, "product-zero-factor", 1, f=f, j=index, **limits
            ):
                return prove_by_rewriting(ctx, goal, x, Poly(), depth)
        if reads_sequence(x) and not ctx.is_entailed(x.poly, True) and ctx.is_entailed(x.poly):

            def prove_case(case: Context, x: Atom = x) -> bool:
                if case.is_entailed(x.poly, True):
                    _add_positive_factor(case, x)
                    return prove_by_log_of_product(case, goal, depth)
                return prove_by_rewriting(case, goal, x, Poly(), depth)

            if ctx.prove_by_split(x.poly, POSITIVE, goal, prove_case):
                return True
    return False


def _add_positive_factor(ctx: Context, x: Atom) -> None:
    """In the range of a positive product, a factor that is >= 0 is positive."""
    inside, t = enter_binder(ctx, x)
    if (factor := evaluate_series_term(inside, x, t.poly)) and inside.prove(factor):
        values = {"a": x.args[0], "b": x.args[1], "j": t.poly, "f": get_sequence(x)}
        lemma_id = f"{LIBRARY_PREFIX}product-zero-factor"
        inside.add_proved_goal(Goal(factor, True), [["lemma", lemma_id, values]])


def _iter_factor_roots(ctx: Context, p: Poly, x: Atom) -> Iterator[Poly]:
    """Indices at which a factor of the product x might be 0."""
    if reads_sequence(x):
        if not ctx.points.get_sampled_signs(x.poly) & ~ZERO:
            yield from (j for q in (p, *ctx.facts) for j in iter_matching_indices(x, q))
            yield x.args[0]
        return
    inside, t = enter_binder(ctx, x)
    for factor, _ in factorize(evaluate_series_term(inside, x, t.poly) or Poly())[1]:
        if (form := split_linear(factor, t)) and form[0].number in (1, -1) and is_integer(form[1]):
            yield -form[1] * form[0]
