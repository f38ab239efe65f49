"""Evaluates the probability of k successes in a fixed number of independent trials."""

from proofs.checker.polynomial import Atom, Poly, memoize
from proofs.language.poly_structure import get_atoms_of_kind
from proofs.search import config
from proofs.search.binders.instances import apply_library_lemma
from proofs.search.binders.sequence_values import get_sequence
from proofs.search.context import Context
from proofs.search.rewriting import simplify_poly


@memoize
def get_fixed_trials(p: Poly) -> tuple[Atom, ...]:
    """The `Successes` atoms of p whose two counts are numbers."""
    counts = ((x, x.args[0].number, x.args[1].number) for x in get_atoms_of_kind(p, ("Successes",)))
    return tuple(
        x for x, k, n in counts if k is not None and n is not None and n <= config.MAX_FIXED_TRIALS
    )


def evaluate_trials(ctx: Context, x: Atom) -> bool:
    """Condition on the last trial until none is left, and put the value in `ctx.rewrites`."""
    if x not in ctx.rewrites:
        k, n = x.args[:2]
        lemma_id = "successes-step" if n else "successes-base"
        if not (shown := apply_library_lemma(ctx, lemma_id, 1, k=k, n=n, p=get_sequence(x))):
            return False
        if not all(evaluate_trials(ctx, y) for y in get_fixed_trials(x.poly - shown[0])):
            return False
        ctx.rewrites[x] = x.poly - simplify_poly(ctx, shown[0], thorough=False)[0]
    return True
