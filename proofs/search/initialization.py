"""Sets up a context: its constraints, its sample points and its first facts."""

from functools import partial

import numpy as np

from proofs.checker.normal_form import (
    is_integer,
)
from proofs.checker.polynomial import (
    Atom,
    Poly,
    get_atoms,
)
from proofs.checker.semantics import SymbolicEvaluator
from proofs.checker.signs import ZERO
from proofs.language.poly_structure import (
    ROUNDED,
    VARIABLES,
    get_atoms_of_kind,
    get_complexity,
    get_variables,
)
from proofs.search import config
from proofs.search.binders.conditions import evaluate_with_proofs
from proofs.search.binders.instances import apply_lemma
from proofs.search.constraints import (
    add_constraints,
    eliminate_atom,
    find_solvable_equation,
    iter_zero_terms,
)
from proofs.search.context import Context
from proofs.search.facts import (
    add_derived_facts,
    add_fact,
    add_facts,
    add_sign_fact,
    get_rounding_bounds,
)
from proofs.search.sampling.points import Points
from proofs.search.sampling.sequences import extend_inherited_points, sample_with_sequences


def initialize_context(ctx: Context) -> None:
    pending, ancestor = [p for p, _ in ctx.assumptions], ctx.parent
    while ancestor and not ancestor.is_initialized:
        pending, ancestor = [p for p, _ in ancestor.assumptions] + pending, ancestor.parent
    ctx.inherit_facts()
    ctx.is_initialized = True
    ctx.search.budget.spend(30)
    if ancestor:
        ctx.constraints, ctx.facts = dict(ancestor.constraints), dict(ancestor.facts)
        ctx.rewrites, ctx.processed = dict(ancestor.rewrites), set(ancestor.processed)
        ctx.processed -= {(x, "rewrite") for p in ctx.constraints for x in get_atoms(p)}
    preset_points, ctx.sample_points = (
        ctx.sample_points,
        Points({x: np.zeros(0) for x in ctx.variables}, 0),
    )
    added = add_constraints(ctx, pending)
    added += add_constraints(ctx, [x for p in added for x in iter_zero_terms(ctx, p)])
    while equation := find_solvable_equation(ctx):
        preset_points, added = None, eliminate_atom(ctx, *equation)
    ctx.sample_points = preset_points or sample_context(
        ctx, added, ancestor.sample_points if ancestor else None
    )
    _add_constraint_facts(ctx, added)
    if ctx.parent and len(ctx.variables) > len(ctx.parent.variables):
        _add_termwise_lemmas(ctx)


def _add_termwise_lemmas(ctx: Context) -> None:
    """Apply each lemma that matches under a binder of the claim at the newest variable."""
    for lemma in ctx.search.termwise_lemmas:
        names = {str(x.label): x.poly for x in ctx.variables}
        evaluator = SymbolicEvaluator(ctx.table, names | {lemma.index_name: ctx.variables[-1].poly})
        values = evaluate_with_proofs(ctx, partial(lemma.evaluate_values, evaluator))
        if isinstance(values, dict):
            add_facts(ctx, apply_lemma(ctx, lemma.claim, values) or ())


def drop_constraint(ctx: Context, dropped: Poly) -> Context:
    """The same case, as if one of its constraints were not there."""
    if (dropped, "dropped") not in ctx.children:
        kept = {p: signs for p, signs in ctx.constraints.items() if p != dropped}
        solved = {x: new for x, new in ctx.rewrites.items() if x.kind != "log"}
        known = [*kept.items(), *((x.poly - new, ZERO) for x, new in solved.items())]
        relaxed = ctx.children[dropped, "dropped"] = Context(ctx.search, None, known)
        relaxed.is_initialized, relaxed.rewrites, relaxed.constraints = True, solved, kept
        relaxed.variables, relaxed.split_depth, relaxed.induction_depth = (
            ctx.variables,
            ctx.split_depth,
            ctx.induction_depth,
        )
        relaxed.table.defined = ctx.table.defined

        def populate() -> None:
            relaxed.sample_points = sample_context(relaxed, [], None)
            _add_constraint_facts(
                relaxed, list(relaxed.constraints) if relaxed.sample_points.count else []
            )

        ctx.search.budget.run_atomically(populate)
    return ctx.children[dropped, "dropped"]


def _add_constraint_facts(ctx: Context, added: list[Poly]) -> None:
    for p in added:
        add_fact(ctx, p)
    for p in sorted(added, key=get_complexity):
        add_derived_facts(ctx, p)
    for x in sorted({x for p in added for x in get_variables(p) if not x.args}):
        add_sign_fact(ctx, x)


def sample_context(ctx: Context, added: list[Poly], inherited: Points | None) -> Points:
    solved = {
        x: new for x, new in ctx.rewrites.items() if x.kind in VARIABLES and x not in get_atoms(new)
    }
    if not all(ctx.constraints.values()):
        return Points({x: np.zeros(0) for x in ctx.variables}, 0)
    if ctx.search.sequences:
        return _sample_sequences(ctx, added, solved, inherited)
    if inherited and inherited.values.keys() >= set(ctx.variables) and all(map(is_integer, added)):
        kept = inherited
        for p, signs in (
            *((p, ctx.constraints[p]) for p in added),
            *((x.poly - v, ZERO) for x, v in solved.items()),
        ):
            kept = kept.select_points(kept.get_sign_mask(p, signs))
        if kept.count >= config.MIN_INHERITED_POINTS:
            return kept
    rounded = {
        x for p in (*ctx.constraints, *solved.values()) for x in get_atoms_of_kind(p, ROUNDED)
    }
    cells = {p: signs for x in sorted(rounded) for p, signs in get_rounding_bounds(x).items()}
    free = [x for x in ctx.variables if x not in solved]
    points = ctx.search.sampler.sample(ctx.constraints, free, inherited, cells)
    for x, value in reversed(solved.items()):
        points = points.with_column(x, points(value))
    return points


def _sample_sequences(
    ctx: Context, added: list[Poly], solved: dict[Atom, Poly], inherited: Points | None
) -> Points:
    """Drawing sequences is slow, so the inherited ones are kept if enough of them fit."""
    sampler, kept = ctx.search.sampler, None
    if inherited and inherited.count:
        new = {p: ctx.constraints[p] for p in added} | {x.poly - v: ZERO for x, v in solved.items()}
        kept = extend_inherited_points(sampler, inherited, ctx.variables, new)
        if kept.count >= min(config.MIN_INHERITED_SEQUENCES, inherited.count):
            return kept
    free = [x for x in ctx.variables if x not in solved]
    points = sample_with_sequences(sampler, ctx.search.sequences, free, ctx.constraints)
    for x, value in reversed(solved.items()):
        points = points.with_column(x, points(value))
    return kept if kept and kept.count > points.count else points
