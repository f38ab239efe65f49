"""States the smallest open subgoal of a failed search as a claim of its own."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain, count
from typing import cast

from proofs.checker.claims import Claim
from proofs.checker.polynomial import Atom, Poly, get_atoms, make_atom
from proofs.checker.signs import MIRROR, POSITIVE, ZERO
from proofs.checker.syntax import BINDERS, Expr, Node, iter_subterms, substitute
from proofs.language.poly_structure import (
    SERIES,
    VARIABLES,
    filter_terms,
    get_atoms_of_kind,
    get_complexity,
    get_transcendental_atoms,
    get_variables,
)
from proofs.language.printer import format_expr
from proofs.language.terms import binder_to_expr, poly_to_expr
from proofs.refute import Refuter
from proofs.search import config
from proofs.search.context import RELATIONS, Context, Subgoal
from proofs.search.sampling.binders import CONVERGENCE_KINDS


def find_smallest_subgoal(claim_id: str, subgoals: Iterable[Subgoal]) -> Claim | None:
    """The simplest open subgoal that was attempted at about the greatest depth.

    A subgoal may hold on the sample points and yet be false, so the refuter filters them.
    """
    open_subgoals = [
        x for x in subgoals if x.is_open and x.ctx.sample_points and x.ctx.points.count
    ]
    min_depth = min(2, max((x.depth for x in open_subgoals), default=0))
    distinct = {(x.ctx, x.goal): x for x in open_subgoals if x.depth >= min_depth}
    for x in sorted(distinct.values(), key=_get_rank)[: config.MAX_REPORTED_SUBGOAL_CANDIDATES]:
        claim = make_subgoal_claim(claim_id, x.ctx, x.goal.poly, x.goal.signs)
        if Refuter(claim).find_failing_point(config.SUBGOAL_REFUTER_WORK, (), 0) is None:
            return claim
    return None


def _get_rank(subgoal: Subgoal) -> tuple[int, int, int]:
    p = subgoal.goal.poly
    assumptions = _get_related_assumptions(subgoal.ctx, p)
    return (
        len(get_atoms_of_kind(p, SERIES)),
        len(get_variables(p)),
        get_complexity(p)
        + 10 * len(get_transcendental_atoms(p))
        + sum(map(get_complexity, assumptions)) // 4,
    )


def _get_related_assumptions(ctx: Context, p: Poly) -> dict[Poly, int]:
    """The constraints and equations of `ctx` that share variables with p, directly or not."""
    equations = {
        x.poly - value: ZERO
        for x, value in ctx.rewrites.items()
        if x.kind in VARIABLES and x in get_atoms(p)
    }
    # A constraint without a sign marks a contradiction, which no comparison states.
    stated = {q: signs for q, signs in ctx.constraints.items() if signs in RELATIONS}
    known, linked = stated | equations, set[Atom]()
    reached = set(get_variables(p))
    while reached != linked:
        linked = reached
        reached = linked.union(*(get_variables(q) for q in known if get_variables(q) & linked))
    return {q: signs for q, signs in known.items() if get_variables(q) & linked or not linked}


def make_subgoal_claim(claim_id: str, ctx: Context, p: Poly, signs: int) -> Claim:
    """The claim that p has one of `signs` in `ctx`. For p = 0, that `ctx` is empty."""
    assumptions = _get_related_assumptions(ctx, p)
    atoms = sorted(frozenset().union(*map(get_atoms, (p, *assumptions))))
    ints, reals = (tuple(str(x.label) for x in atoms if x.kind == kind) for kind in VARIABLES)
    formulas = [_make_comparison(*item) for item in (*assumptions.items(), (p, signs))]
    elements = (x for formula in formulas for x in iter_subterms(formula) if isinstance(x, Node))
    sequences = tuple(sorted({str(x.args[0]) for x in elements if x.op == "at"}))
    taken = frozenset((*ints, *reals, *sequences))
    *assume, show = (_rename_indices(formula, taken) for formula in formulas)
    return Claim(claim_id, ints, reals, tuple(assume), show, sequences=sequences)


def format_subgoal(claim: Claim) -> str:
    conditions = " and ".join(map(format_expr, claim.assume))
    return format_expr(claim.show) + (f", where {conditions}" if conditions else "")


def _make_comparison(p: Poly, signs: int) -> Node:
    """Positive terms on either side, and a number on the right."""
    if (x := p.atom) and x.kind in ("All", "AllInf") and signs == POSITIVE:
        return cast(Node, binder_to_expr(x, poly_to_expr, frozenset()))
    if x and x.kind in CONVERGENCE_KINDS and signs == POSITIVE:  # it converges if it is defined
        kind = x.kind.replace("Summable", "Sum").replace("Integrable", "Integral")
        value = poly_to_expr(make_atom(kind, x.args, x.label).poly)
        return Node("==", (value, value))
    left = filter_terms(p, lambda _, c: c > 0)
    if p and left.number is not None:
        p, signs, left = -p, MIRROR[signs], left - p
    return Node(RELATIONS[signs], (poly_to_expr(left), poly_to_expr(left - p)))


def _rename_indices(expr: Expr, taken: frozenset[str]) -> Expr:
    """Give each index a name that no variable and no enclosing index has."""
    if isinstance(expr, str | Fraction):
        return expr
    if expr.op not in BINDERS:
        return Node(expr.op, tuple(_rename_indices(x, taken) for x in expr.args))
    index, low, high, body = expr.args
    names = chain([str(index)], "kjil", (f"k{i}" for i in count(1)))
    name = next(x for x in names if x not in taken)
    body = _rename_indices(substitute(body, {str(index): name}), taken | {name})
    return Node(expr.op, (name, _rename_indices(low, taken), _rename_indices(high, taken), body))
