"""Potentials for lower bounds, each with terms in the flips that bound its decrease."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from proofs.checker import process
from proofs.checker.models import ONE, TRUE, ZERO
from proofs.checker.obligations import Argument, Obligations, Step
from proofs.checker.process import Move, make_term
from proofs.checker.syntax import Expr, Node, get_free_names
from proofs.theorems.potentials import Potential, make_counts
from proofs.theorems.segments import INACTIVE, JUMP_DOWN, JUMP_UP, Layout, Segment, simplify

_HARMONIC_FACTORS = (Fraction(2, 3), Fraction(1, 2))


def get_decrease(obligations: Obligations, potential: Expr, counts: Sequence[Expr]) -> Expr:
    """The decrease of the potential by a move. For a prefix, the bits after it stay as zeros."""
    changes = zip(obligations.parent, counts[::2], counts[1::2], strict=True)
    child = {x: simplify(make_term("x + a - b", x=x, a=a, b=b), obligations) for x, a, b in changes}
    after = obligations.get_potential(Argument("upper", potential), child)
    return make_term("a - b", a=potential, b=after)


def make_neighbor_step(obligations: Obligations, potential: Expr, when: Expr = TRUE) -> Step:
    """The decrease by each flip of a single bit. Under one-bit mutation, that is the drift."""
    model, moves = obligations.model, []
    for index, pool in enumerate(process.list_pools(model)):
        counts = tuple(ONE if i == index else ZERO for i in range(len(obligations.flips)))
        child, _ = process.apply_flips(model, counts, obligations.child)
        if model.is_prefix:
            return Step(when, (Move(get_decrease(obligations, potential, counts), counts),), None)
        is_idle = process.disjoin(Node("==", (pool, ZERO)), process.is_rejected(model, child))
        weight = Node("if", (is_idle, ZERO, get_decrease(obligations, potential, counts)))
        moves.append(Move(weight, counts))
    return Step(when, tuple(moves), None)


def iter_lower_potentials(
    obligations: Obligations, layout: Layout, suggested: Sequence[Expr]
) -> Iterator[Potential]:
    """The `suggested` potentials and some standard ones, if the goal lies to one side."""
    model, [(x, size)] = obligations.model, obligations.model.blocks
    active = [segment for segment in layout.segments if segment.kind != INACTIVE]
    for is_upward in (True, False)[: 1 if model.is_prefix else 2] if active else ():
        nearest = active[-1] if is_upward else active[0]
        if nearest == layout.segments[-1 if is_upward else 0]:
            continue
        direction = Segment(JUMP_UP if is_upward else JUMP_DOWN, TRUE, ZERO, size)
        edge = nearest.last if is_upward else nearest.first
        goal = make_term("a + 1" if is_upward else "a - 1", a=edge)
        if nearest.target is not None and nearest.is_upward == is_upward:
            goal = nearest.target
        distance, gap = (
            simplify(make_term("g - x" if is_upward else "x - g", g=goal, x=state), obligations)
            for state in (x, edge)
        )
        for term in (*suggested, *_iter_standard_potentials(obligations, distance, gap)):
            for moves in _iter_majorants(obligations, term, direction, distance):
                yield Potential(term, (Step(TRUE, moves, None),))


def _iter_standard_potentials(
    obligations: Obligations, distance: Expr, gap: Expr
) -> Iterator[Expr]:
    model = obligations.model
    rate = Node("/", (ONE, model.length)) if model.mutation == "one-bit" else model.rate
    values = {"p": rate, "k": model.offspring, "n": model.length, "d": distance, "gap": gap}
    yield make_term("1/(k*p^gap)", **values)
    yield make_term("1/(k*p^gap*(1 - p)^(n - gap))", **values)
    for factor in _HARMONIC_FACTORS:
        scale = simplify(make_term("c/(k*p)", c=factor, **values), obligations)
        yield make_term("c*harmonic(d)", c=scale, d=distance)
    yield make_term("d/(k*p*n)", **values)


def _iter_majorants(
    obligations: Obligations, potential: Expr, direction: Segment, distance: Expr
) -> Iterator[tuple[Move, ...]]:
    one, two, every = (make_counts(direction, count) for count in (ONE, Fraction(2), distance))
    if obligations.model.is_prefix:
        yield (Move(potential, one, is_exact=False),)
        yield (Move(potential, one),)
    elif not get_free_names(potential) & obligations.states:
        yield (Move(potential, every, is_exact=False),)
        yield (Move(potential, every),)
    else:
        slope = get_decrease(obligations, potential, one)
        low, high = (_replace_harmonic(potential, x) for x in (ZERO, ONE))
        if not get_free_names(high) & obligations.states:  # a multiple of harmonic(distance)
            factor = simplify(make_term("a - b", a=high, b=low), obligations)
            slope = Node("/", (factor, distance))
        yield (Move(slope, one, is_exact=False),)
        yield Move(slope, one, is_exact=False), Move(slope, two, is_exact=False)
        yield (Move(Node("/", (potential, distance)), one, is_exact=False),)


def _replace_harmonic(term: Expr, value: Expr) -> Expr:
    if not isinstance(term, Node):
        return term
    args = tuple(_replace_harmonic(x, value) for x in term.args)
    return value if term.op == "harmonic" else Node(term.op, args)
