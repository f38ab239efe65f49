"""Instantiates the quantifiers that a context knows to be true."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from proofs.checker.axioms import QUANTIFIER_KINDS
from proofs.checker.errors import CertificateError
from proofs.checker.normal_form import is_integer, make_variable
from proofs.checker.polynomial import Atom, Poly, get_atoms, memoize
from proofs.checker.semantics import (
    INDEX,
    SymbolicEvaluator,
    UncheckedSeriesError,
    bind_term_names,
    get_index_range,
)
from proofs.checker.signatures import COMPARISONS
from proofs.checker.signs import ANY, NONNEGATIVE, ZERO, SignTable, UnknownSignError
from proofs.checker.syntax import Expr, Node, get_free_names, iter_subterms
from proofs.language.poly_structure import (
    ELEMENT,
    get_atoms_of_kind,
    get_top_atoms,
    get_variables,
    split_linear,
)
from proofs.language.terms import iter_conjuncts
from proofs.search import config
from proofs.search.binders.conditions import evaluate_difference, is_indicator, is_sign_determined
from proofs.search.context import RELATIONS, Context, Step

type Pattern = tuple[Expr, Fraction | int, Poly]  # the element sequence[slope*index + offset]
_PLACEHOLDER = make_variable("#index", is_integer=True)


def get_quantifiers(ctx: Context) -> list[Atom]:
    return [x for fact in ctx.facts if (x := fact.atom) and x.kind in QUANTIFIER_KINDS]


@memoize
def get_element_patterns(binder: Atom) -> tuple[Pattern, ...]:
    """The elements in the body of `binder` whose index is linear in the binder's own."""
    names = bind_term_names(binder, _PLACEHOLDER.poly)
    patterns: dict[Pattern, None] = {}
    for node in iter_subterms(binder.label):
        if isinstance(node, Node) and node.op == ELEMENT:
            name, position = node.args
            if {INDEX} <= get_free_names(position) <= names.keys():
                with suppress(CertificateError):
                    index = SymbolicEvaluator(SignTable(), names).evaluate_term(position)
                    if (form := split_linear(index, _PLACEHOLDER)) and form[0].number:
                        patterns[name, form[0].number, form[1]] = None
    return tuple(patterns)


def iter_matching_indices(binder: Atom, p: Poly) -> Iterator[Poly]:
    """The indices at which the body of `binder` reads an element that p has."""
    for x in get_atoms_of_kind(p, (ELEMENT,)):
        for name, slope, offset in get_element_patterns(binder):
            if name == x.label and is_integer(index := (x.args[0] - offset) * Fraction(1, slope)):
                yield index


def is_recurrence(binder: Atom) -> bool:
    """Whether the body of `binder` has elements at different indices."""
    return len({pattern[1:] for pattern in get_element_patterns(binder)}) > 1


def instantiate_quantifiers(ctx: Context, p: Poly, follow_recurrences: bool) -> list[Poly]:
    """Add the instances that bear on p. Return the polynomials whose sign they give."""
    facts = []
    for quantifier in get_quantifiers(ctx):
        if follow_recurrences or not is_recurrence(quantifier):
            for index in dict.fromkeys(iter_relevant_indices(quantifier, p)):
                facts += instantiate_quantifier(ctx, quantifier, index, p)
    return facts


def iter_relevant_indices(quantifier: Atom, p: Poly) -> Iterator[Poly]:
    yield from iter_matching_indices(quantifier, p)
    if is_indicator(p):
        return
    limits = [limit for limit in get_index_range(quantifier) if limit is not None]
    parameters = frozenset().union(*map(get_variables, quantifier.args[2:]))
    if not get_element_patterns(quantifier):
        if parameters & get_variables(p) or any(x.args for x in get_variables(p)):
            yield from (*limits, *(x.poly for x in get_atoms_of_kind(p, ("int",))))
    elif len(quantifier.args) > 3 and get_variables(p) <= parameters - get_variables(limits[-1]):
        yield limits[0]  # the bounds on one element are in order


def instantiate_quantifier(
    ctx: Context, quantifier: Atom, index: Poly, p: Poly | None = None
) -> list[Poly]:
    """Record what the instance at `index` implies. An open sign goes to `ctx.pending_splits`."""
    if (key := (quantifier, index)) in ctx.processed or key in ctx.pending_splits:
        return []
    ctx.processed.add(key)
    ctx.search.budget.spend(10)
    facts: list[Poly] = []
    low, high = get_index_range(quantifier)
    distances = [index - low, *([] if high is None else [high - index])]
    if outside := [x for x in distances if not ctx.prove(x)]:
        ctx.pending_splits[key] = outside[0], NONNEGATIVE
    elif ctx.prove_defined(index):
        for part in iter_conjuncts(quantifier.label):
            if unknown := _add_consequences(ctx, quantifier, index, part, facts):
                ctx.pending_splits[key] = unknown.poly, unknown.signs
    if key in ctx.pending_splits:
        ctx.processed.discard(key)
    for fact in facts:
        _add_rewrite(ctx, fact, p or Poly())
    return facts


def _add_consequences(
    ctx: Context, quantifier: Atom, index: Poly, condition: Expr, facts: list[Poly]
) -> UnknownSignError | None:
    names = bind_term_names(quantifier, index)
    while True:
        try:
            SymbolicEvaluator(ctx.table, names).evaluate_condition(condition)
        except UnknownSignError as unknown:
            p = unknown.poly
            for signs in (unknown.signs, ANY ^ unknown.signs) if ctx.prove_defined(p) else ():
                table = ctx.table.copy().add(p, ANY ^ signs)
                if proof := _refute_by_instance(ctx, table, quantifier, index, 1):
                    ctx.steps.append(["have", p, RELATIONS[signs], proof])
                    ctx.table.add(p, signs)
                    facts.append(p)
                    break
            else:
                ctx.determine_sign(p)
                if not is_sign_determined(ctx, p, unknown.signs):
                    return unknown
        except UncheckedSeriesError as unchecked:
            if not ctx.search.define(ctx, unchecked.series):
                return None
        except CertificateError:
            return None
        else:
            break
    if isinstance(condition, Node) and condition.op in COMPARISONS:
        difference = evaluate_difference(ctx, condition, names)
        facts += [difference] if isinstance(difference, Poly) and difference not in facts else []
    return None


def _refute_by_instance(
    ctx: Context, table: SignTable, quantifier: Atom, index: Poly, split_count: int
) -> list[Step] | None:
    """A proof that the instance is not true under `table`. It may split on an indicator."""
    ctx.search.budget.spend(6)
    evaluator = SymbolicEvaluator(table, bind_term_names(quantifier, index))
    try:
        if not evaluator.evaluate_condition(quantifier.label):
            return [["instance", quantifier.poly, index]]
    except UnknownSignError as unknown:
        if split_count and is_indicator(p := unknown.poly):
            cases = (table.copy().add(p, signs) for signs in (unknown.signs, ANY ^ unknown.signs))
            proofs = [_refute_by_instance(ctx, case, quantifier, index, 0) for case in cases]
            if all(proofs):
                return [["split", p, RELATIONS[unknown.signs], *proofs]]
    except CertificateError:
        pass
    return None


def _add_rewrite(ctx: Context, fact: Poly, p: Poly) -> None:
    """Solve an equation for an element of p, if that brings in no new symbolic index."""
    elements = [x for x in get_top_atoms(fact) if x.kind == ELEMENT]
    if not elements or ctx.table.get_signs(fact) != ZERO:
        return
    base = elements[0].args[0]
    x = max(elements, key=lambda y: ((y.args[0] - base).number or 0, y in get_atoms(p)))
    if x in ctx.rewrites or not (form := split_linear(fact, x)) or not form[0].number:
        return
    value = form[1] * Fraction(-1, form[0].number)
    earlier = {y for y in get_atoms_of_kind(value, (ELEMENT,)) if y.label == x.label}
    is_early = x.args[0].number is not None and x.args[0].number <= config.MAX_UNROLLED_RECURRENCE
    is_cyclic = any(x in get_atoms(new) for new in (value, *ctx.rewrites.values()))
    if not is_cyclic and (is_early or earlier <= get_atoms(p)):
        ctx.rewrites[x] = value
