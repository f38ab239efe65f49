"""Proposes upper bounds on E(T) for a model, where the user has given none."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from proofs.checker.claims import Claim
from proofs.checker.models import TRUE, ZERO
from proofs.checker.obligations import Argument, Obligations
from proofs.checker.quantities import EXPECTED_TIME, Bound
from proofs.checker.syntax import Expr, Node, iter_subterms, substitute
from proofs.theorems.arguments import ArgumentFinder
from proofs.theorems.screening import Screen, estimate
from proofs.theorems.segments import simplify

# A simpler potential is preferred while it is at most this much greater, on average.
_SIMPLICITY_MARGIN = 1.25


class Proposal(NamedTuple):
    from_start: Expr  # a term in the initial state
    from_every_start: Expr


def iter_proposals(claim: Claim) -> Iterator[Proposal]:
    """Bounds that pass the screen, the best first. Only the model and the assumptions count."""
    obligations = Obligations(claim)
    finder = ArgumentFinder(screen := Screen(obligations))
    scored: list[tuple[float, Proposal]] = []
    for term, steps in finder.iter_upper_potentials(TRUE, []):
        argument = Argument("upper", term, steps)
        potential = obligations.get_potential(argument, {})
        claims = obligations.iter_claims(Bound(EXPECTED_TIME, "<=", potential), argument)
        if any(screen.find_counterexample(x) is not None for x in claims):
            continue
        for peak in _iter_extreme_values(finder, term):
            is_peak = replace(claim, model=None, show=Node("<=", (potential, peak)))
            if screen.find_counterexample(is_peak) is None:
                values = [estimate(peak, x.floats) for x in screen.samples if sum(x.sizes) > 2]
                score = np.mean([float(np.log1p(x)) for x in values if np.isfinite(x)] or [0.0])
                from_start = term if _is_zero_at_goal(screen, claim, term) else potential
                scored.append((float(score), Proposal(_flatten(from_start), _flatten(peak))))
                break
    limit = min((score for score, _ in scored), default=0) + np.log(_SIMPLICITY_MARGIN)
    yield from dict.fromkeys(x for _, x in sorted(scored, key=lambda x: max(x[0], limit)))


def _is_zero_at_goal(screen: Screen, claim: Claim, term: Expr) -> bool:
    assume = (*claim.assume, screen.obligations.model.goal)
    is_zero = replace(claim, model=None, assume=assume, show=Node("==", (term, ZERO)))
    return screen.find_counterexample(is_zero) is None


def _iter_extreme_values(finder: ArgumentFinder, term: Expr) -> Iterator[Expr]:
    """Each piece of the potential, at each end of a segment."""
    obligations = finder.obligations
    pieces = []
    while isinstance(term, Node) and term.op == "if":
        pieces.append(term.args[1])
        term = term.args[2]
    segments = [x for layout in finder.list_layouts(TRUE) for x in layout.segments]
    ends = dict.fromkeys([ZERO, *(end for x in segments for end in (x.first, x.last))])
    for piece in (*pieces, term):
        for end in ends:
            value = substitute(piece, dict.fromkeys(obligations.parent, end))
            simplified = simplify(value, obligations)
            yield min(simplified, _simplify_parts(value, obligations), key=_count_nodes)


def _simplify_parts(term: Expr, obligations: Obligations) -> Expr:
    """Simplify each part whose normal form needs no case split."""
    if not isinstance(term, Node):
        return term
    parts = Node(term.op, tuple(_simplify_parts(x, obligations) for x in term.args))
    is_arithmetic = term.op in ("+", "*")
    return min(simplify(parts, obligations), parts, key=_count_nodes) if is_arithmetic else parts


def _flatten(term: Expr) -> Expr:
    """Drop the brackets around a sum in a sum, or a product in a product."""
    if not isinstance(term, Node):
        return term
    args: list[Expr] = []
    for part in map(_flatten, term.args):
        if term.op in ("+", "*") and isinstance(part, Node) and part.op == term.op:
            args += part.args
        else:
            args.append(part)
    return args[0] if term.op == "^" and args[1] == 1 else Node(term.op, tuple(args))


def _count_nodes(term: Expr) -> int:
    return sum(1 for _ in iter_subterms(term))
