"""Steps that the tactics for sums, products and integrals share."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

from proofs.checker.axioms import LemmaValue
from proofs.checker.errors import CertificateError
from proofs.checker.normal_form import apply_function, substitute_atom
from proofs.checker.polynomial import Atom, Poly, get_atoms
from proofs.checker.semantics import get_index_range
from proofs.checker.signs import ANY, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO
from proofs.checker.syntax import Expr, Node, get_free_names, iter_subterms
from proofs.language.poly_structure import (
    ELEMENT,
    get_atoms_of_kind,
    get_complexity,
    get_variables,
    has_sequence,
    split_linear,
)
from proofs.search import config
from proofs.search.binders.instances import apply_library_lemma
from proofs.search.binders.ranges import enter_binder
from proofs.search.binders.sequence_values import get_sequence
from proofs.search.bounds import find_bounds
from proofs.search.budget import BudgetExhaustedError
from proofs.search.context import Context, Goal
from proofs.search.facts import add_fact, add_facts, add_instances
from proofs.search.rewriting import (
    evaluate_series_term,
    evaluate_term_or_unknown_sign,
    simplify_poly,
)

# The ids of the library's lemmas about each kind of binder start with these.
LEMMA_PREFIXES = frozendict(Sum="sum", Prod="product", SumInf="series", Integral="integral")


def split_on_sign(ctx: Context, goal: Goal, p: Poly, signs: int, depth: int) -> bool:
    """Prove the goal where p has one of `signs`, and where it has not."""
    if signs in (ZERO, NONZERO):
        signs = POSITIVE if ctx.table.get_signs(p) & POSITIVE else NONNEGATIVE
    known = ctx.table.get_signs(p)
    return bool(known & signs and known & ~signs) and ctx.prove_by_split(
        p, signs, goal, lambda case: case.prove(*goal, depth)
    )


def prove_by_rewriting(ctx: Context, goal: Goal, x: Atom, new: Poly, depth: int) -> bool:
    """Prove the goal with `new` for x. The two are known to be equal."""
    rewritten = substitute_atom(goal.poly, x, new)
    if any(x in get_atoms(fact) for fact in ctx.facts):
        add_fact(ctx, x.poly - new)
    return (
        ctx.prove(rewritten, goal.strict, depth)
        and ctx.apply_axiom("subst", goal.poly, x.poly, new)
        and ctx.conclude_from_rows(goal, [rewritten], [goal.poly - rewritten])
    )


def get_open_binders(ctx: Context, p: Poly, *kinds: str) -> list[Atom]:
    """The binders of p, outermost first, except the parameters of a termwise goal.

    In a goal about the newest index, a binder that does not depend on that index is a parameter.
    """
    if ctx.induction_depth >= config.MAX_BINDER_DEPTH:
        return []
    binders = list(reversed(get_atoms_of_kind(p, kinds)))
    if ctx.induction_depth and (index := ctx.variables[-1]) in get_atoms(p):
        return [x for x in binders if index in x.inside]
    return binders


def get_related_binders(ctx: Context, p: Poly, *kinds: str) -> list[Atom]:
    """The binders of p, and then those of the facts that share a variable or a sequence with p."""
    own = _get_unknowns(p)
    facts = [fact for fact in ctx.facts if _get_unknowns(fact) & own]
    return list(dict.fromkeys(x for q in (p, *facts) for x in get_atoms_of_kind(q, kinds)))


def _get_unknowns(p: Poly) -> set[Expr]:
    names = (get_free_names(x.label) for x in get_variables(p))
    return {name for group in names for name in group if name[0] not in "#$"}


def has_cases(x: Atom) -> bool:
    """Whether the body of the binder x has a conditional, an absolute value or an extremum."""
    nodes = (y for y in iter_subterms(x.label) if isinstance(y, Node))
    return any(y.op in ("if", "abs", "min", "max") for y in nodes)


def is_in_range(ctx: Context, x: Atom, index: Poly) -> bool:
    """Prove that `index` lies in the range of the binder x."""
    low, high = get_index_range(x)
    return ctx.prove(index - low) and (high is None or ctx.prove(high - index))


def add_lemma_facts(ctx: Context, lemma_id: str, x: Atom, /, **values: LemmaValue) -> bool:
    """Apply a library lemma about the sequence f on a..b to the binder x, once in each case."""
    key = lemma_id, x, *(v if isinstance(v, Poly) else repr(v) for v in values.values())
    if (
        key in ctx.processed
        or key in ctx.failed_depths
        or ctx.induction_depth > config.MAX_BINDER_DEPTH
    ):
        return key in ctx.processed
    ctx.failed_depths[key] = 0
    values = {"a": x.args[0], "b": x.args[1], "f": get_sequence(x), **values}
    try:
        facts = apply_library_lemma(ctx, lemma_id, 1, **values)
    except BudgetExhaustedError:
        del ctx.failed_depths[key]
        raise
    if facts is not None:
        ctx.processed.add(key)
        ctx.search.budget.run_atomically(add_facts, ctx, facts)
    return facts is not None


def prove_again(ctx: Context, goal: Goal, depth: int, fact_count: int) -> bool:
    """Give all tactics another attempt at an open goal, if `ctx` has gained facts since."""
    if len(ctx.facts) == fact_count:
        return ctx.is_entailed(*goal)
    ctx.open_goals.discard(goal)
    return ctx.prove(*goal, depth)


def find_parameter_split(ctx: Context, x: Atom) -> tuple[Poly, int] | None:
    """A sign that the term of the binder x depends on, and that does not involve its index."""
    inside, t = enter_binder(ctx, x)
    unknown = evaluate_term_or_unknown_sign(inside, x, t.poly)
    return unknown if isinstance(unknown, tuple) and t not in get_atoms(unknown[0]) else None


def find_threshold(inside: Context, p: Poly, signs: int, t: Atom) -> Poly | None:
    """The last value of t before the answer changes to whether p has one of `signs`."""
    if not (form := split_linear(p, t)) or not (side := inside.determine_sign(form[0])):
        return None
    root = inside.divide(-form[1], form[0]) or Poly()
    if t.kind == "real":
        return root
    # The root itself goes with the side whose answer it shares.
    known = inside.table.get_signs(p)
    lower_sign = NEGATIVE if side > 0 else POSITIVE
    if bool(signs & ZERO) == bool(signs & lower_sign) or not known & lower_sign:
        return apply_function("floor", (root,))
    return apply_function("ceil", (root,)) - 1


def iter_element_bounds(inside: Context, term: Poly, t: Atom) -> Iterator[Poly]:
    """`term` with some of its elements at t replaced by their bounds; first with none left."""
    add_instances(inside, term)
    elements = [x for x in get_atoms_of_kind(term, (ELEMENT,)) if t in x.inside][:3]
    choices = [[*_find_element_bounds(inside, x), x.poly] for x in elements]
    options = {}
    for values in islice(product(*choices), config.MAX_ELEMENT_BOUNDS):
        inside.search.budget.spend(10 + 2 * len(term))
        with suppress(CertificateError):
            bound = term
            for x, value in zip(elements, values, strict=True):
                bound = substitute_atom(bound, x, value)
            options[bound] = has_sequence(bound), len(bound)
    yield from (x for x in sorted(options, key=options.__getitem__) if x != term)


def _find_element_bounds(inside: Context, x: Atom) -> list[Poly]:
    for fact in list(inside.facts):
        if form := split_linear(fact, x):
            inside.determine_sign(form[0])
    bounds = dict.fromkeys(bound for _, bound in find_bounds(inside, x))
    return sorted(bounds, key=get_complexity, reverse=True)[:5]


def iter_term_branches(inside: Context, x: Atom, t: Atom) -> Iterator[Poly]:
    """The term of the binder x at t, in each of the cases that it has."""
    term = evaluate_term_or_unknown_sign(inside, x, t.poly)
    if isinstance(term, Poly):
        yield term
    elif term and inside.split_depth < config.MAX_SPLIT_DEPTH:
        for signs in (term[1], ANY ^ term[1]):
            yield from iter_term_branches(inside.get_case(term[0], signs), x, t)


def evaluate_simplified_term(inside: Context, x: Atom, t: Atom) -> Poly | None:
    """The term of the binder x at t, in the form in which closed forms are looked for."""
    term = evaluate_series_term(inside.ensure_initialized(), x, t.poly)
    return term and simplify_poly(inside, term)[0]
