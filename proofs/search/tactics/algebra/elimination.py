"""Replaces atoms that occur linearly by their bounds, for as long as the goal stays true."""

from collections.abc import Iterator
from itertools import islice

from proofs.checker.polynomial import ONE, Atom, Poly, get_atoms
from proofs.language.poly_structure import (
    cancel_common_factors,
    get_complexity,
    get_top_atoms,
    get_transcendental_atoms,
    get_variables,
    has_variables,
    split_affine,
)
from proofs.search import config
from proofs.search.bounds import find_bounds
from proofs.search.context import Context, Goal, Row
from proofs.search.registry import register_tactic


@register_tactic()
def prove_by_elimination(ctx: Context, goal: Goal, depth: int) -> bool:
    """Only a chain that gets rid of a variable is followed, so it costs no depth."""
    p = goal.poly
    if len(get_variables(p)) < 2 or len(p) > config.ELIMINATION_MAX_TERMS:
        return False
    return any(
        ctx.reduce_to_rows(goal, rows, depth + (i == 0 and _get_rank(rows[0][0])[0] == 1))
        for i, rows in enumerate(ctx.get_plan(_rank_chains, p)[: config.ELIMINATION_MAX_LEAVES])
    )


def _rank_chains(ctx: Context, p: Poly) -> list[list[Row]]:
    chains = (c for c in _iter_chains(ctx, p, [], set()) if _get_rank(c[0][0])[0] < _get_rank(p)[0])
    return sorted(
        islice(chains, 2 * config.ELIMINATION_MAX_LEAVES), key=lambda c: _get_rank(c[0][0])
    )


def _find_nested_bounds(ctx: Context, x: Atom, fact_count: int) -> list[tuple[int, Poly]]:
    """The count of facts is there so that the limits are found again when it grows."""
    return find_bounds(ctx, x, nested=True)


def _get_rank(p: Poly) -> tuple[int, int, int]:
    return len(get_variables(p)), sum(map(has_variables, get_atoms(p))), get_complexity(p)


def _iter_chains(ctx: Context, p: Poly, rows: list[Row], visited: set[Poly]) -> Iterator[list[Row]]:
    if p in visited or len(visited) >= config.ELIMINATION_MAX_NODES:
        return
    visited.add(p)
    options = sorted(_iter_eliminations(ctx, p), key=lambda option: _get_rank(option[0]))
    if rows and (not options or len(get_variables(p)) == 1):
        yield [[p], *rows]
        return
    for rest, row in options:
        yield from _iter_chains(ctx, rest, [*rows, row], visited)


def _iter_eliminations(ctx: Context, p: Poly) -> Iterator[tuple[Poly, Row]]:
    for x in filter(has_variables, get_top_atoms(p)):
        form = split_affine(p, x)
        if not form or not (side := ctx.points.get_direction(form[0])):
            continue
        for own, bound in ctx.get_plan(_find_nested_bounds, x, len(ctx.facts)):
            if own != side:
                continue
            ctx.search.budget.spend(6 + len(p))
            rest = form[1] + cancel_common_factors(form[0] * bound)
            simpler = _get_rank(rest) < _get_rank(p) and len(get_transcendental_atoms(rest)) <= len(
                get_transcendental_atoms(p)
            )
            if simpler and ctx.holds_on_samples(rest):
                yield rest, [ONE, form[0] * side, (x.poly - bound) * side]
