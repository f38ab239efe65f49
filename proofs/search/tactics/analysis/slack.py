"""Drops nonnegative terms that the goal does not need, where that leaves a simpler goal."""

from proofs.checker.polynomial import Poly
from proofs.language.poly_structure import (
    get_transcendental_atoms,
    get_variables,
    has_powers,
    is_algebraic,
    make_term,
)
from proofs.search import config
from proofs.search.context import Context, Goal
from proofs.search.registry import register_tactic


@register_tactic(condition=lambda p: 2 < len(p) <= config.SLACK_MAX_TERMS and not is_algebraic(p))
def prove_by_dropping_terms(ctx: Context, goal: Goal, depth: int) -> bool:
    """Two powers can be compared by their logarithms, which a third term prevents."""
    return any(
        ctx.reduce_to_rows(goal, [[rest], [goal.poly - rest]], depth)
        for rest in ctx.get_plan(_find_stronger_goals, goal.poly)
    )


def _get_rank(p: Poly) -> tuple[bool, int]:
    is_quotient = len(p) == 2 and has_powers(p)
    return not is_quotient, len(get_transcendental_atoms(p)) + len(get_variables(p))


def _find_stronger_goals(ctx: Context, p: Poly) -> list[Poly]:
    """Greedily drop every term that can go, starting from either end."""
    terms = [term for item in sorted(p.items()) if ctx.is_entailed(term := make_term(*item))]
    found = []
    for order in (terms, terms[::-1]):
        rest = p
        for term in order:
            ctx.search.budget.spend(2 + len(rest) / 2)
            if ctx.holds_on_samples(rest - term):
                rest -= term
        found += [rest] if _get_rank(rest) < _get_rank(p) else []
    return sorted(dict.fromkeys(found), key=_get_rank)
