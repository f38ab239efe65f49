"""Leaves out the assumptions that an obligation does not need.

An ordinary proof stays valid when assumptions are added, or alternatives to its conclusion. It
cites an assumption by its index, so one is left out by putting TRUE, or some conjuncts, there.
"""

from collections.abc import Callable, Collection, Sequence, Set
from dataclasses import replace

from proofs.checker.claims import Claim
from proofs.checker.models import TRUE, Model
from proofs.checker.process import conjoin
from proofs.checker.syntax import Expr, Node, get_free_names
from proofs.language.terms import iter_conjuncts


def slice_claim(claim: Claim, states: Set[str]) -> Claim:
    """Keep the assumptions on the conclusion's variables, and on those tied to its `states`."""
    names = get_free_names(claim.show)
    if names & states:
        names |= get_free_names(conjoin(*(x for x in claim.assume if get_free_names(x) & states)))
    return keep_assumptions(claim, names)


def keep_assumptions(claim: Claim, names: Collection[str]) -> Claim:
    kept = (x if get_free_names(x) <= set(names) else TRUE for x in claim.assume)
    return replace(claim, assume=tuple(kept))


def keep_simple_assumptions(claim: Claim, *others: Expr) -> Claim:
    """Keep `others`, and the assumptions on a single variable."""
    kept = (x if len(get_free_names(x)) == 1 or x in others else TRUE for x in claim.assume)
    return replace(claim, assume=tuple(kept))


def is_real_limit(assumption: Expr, claim: Claim) -> bool:
    """Whether it sets or limits a real parameter by other parameters, as in t <= p^q."""
    match assumption:
        case Node("==" | "<=" | "<", (name, limit)):
            return name in claim.reals and bool(get_free_names(limit))
    return False


def drop_size_limits(assume: Sequence[Expr], model: Model) -> tuple[Expr, ...]:
    """Drop the conjuncts that tie other variables to a size on which selection does not depend."""
    selection = (model.fitness, model.goal, model.feasible, model.tolerance, model.error)
    sizes = get_free_names(model.length) - get_free_names(Node("and", selection))

    def is_kept(conjunct: Expr) -> bool:
        names = get_free_names(conjunct)
        return len(names) == 1 or not names & sizes

    return filter_conjuncts(assume, is_kept)


def filter_conjuncts(assume: Sequence[Expr], is_kept: Callable[[Expr], bool]) -> tuple[Expr, ...]:
    parts = ((x, list(iter_conjuncts(x))) for x in assume)
    return tuple(
        x if all(map(is_kept, each)) else conjoin(*filter(is_kept, each)) for x, each in parts
    )
