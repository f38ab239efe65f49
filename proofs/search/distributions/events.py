"""Estimates the probability of an event by those of tails and of single values."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from proofs.checker.axioms import SequenceValue
from proofs.checker.normal_form import apply_function, is_integer
from proofs.checker.polynomial import ONE, Poly, get_atoms, to_poly
from proofs.checker.signatures import COMPARISONS
from proofs.checker.signs import ANY, NEGATIVE, NONZERO, POSITIVE, SIGNS, ZERO
from proofs.checker.syntax import Expr, Node
from proofs.language.expectations import Expectation
from proofs.language.poly_structure import split_linear
from proofs.search import config
from proofs.search.binders.sequence_values import compose_sequence
from proofs.search.context import Context
from proofs.search.distributions.estimates import (
    EXACT,
    LINEAR_SLOTS,
    LOWER,
    UPPER,
    Estimate,
    WeightedTerms,
    get_mean,
    iter_lemma_estimates,
    iter_linear_estimates,
)
from proofs.search.distributions.planning import Planner, iter_branches
from proofs.search.distributions.terms import (
    evaluate_branches,
    get_index,
    iter_basis_estimates,
)


class Tail(NamedTuple):
    """The event side*(X - threshold) >= 0, or > 0 if `is_strict`."""

    side: int
    threshold: Poly
    is_strict: bool = False

    @property
    def indicator(self) -> SequenceValue:
        """Of the event that includes the threshold."""
        relation = ">=" if self.side == UPPER else "<="
        return compose_sequence(f"if(k {relation} t, 1, 0)", t=self.threshold)

    def round(self) -> Tail:
        """The same event, with an integer threshold that it includes."""
        kind = "floor" if (self.side == UPPER) == self.is_strict else "ceil"
        threshold = apply_function(kind, (self.threshold,))
        return Tail(self.side, threshold + self.side * self.is_strict)


def make_value_indicator(value: Poly) -> SequenceValue:
    return compose_sequence("if(k == j, 1, 0)", j=value)


def iter_comparisons(event: Expr, is_negated: bool = False) -> Iterator[tuple[Expr, int]]:
    """For each comparison: left minus right, and the signs of that which favour the event."""
    match event:
        case Node("not", (inner,)):
            yield from iter_comparisons(inner, not is_negated)
        case Node("and" | "or", parts):
            for part in parts:
                yield from iter_comparisons(part, is_negated)
        case Node(op, (left, right)) if op in COMPARISONS:
            yield Node("+", (left, Node("neg", (right,)))), SIGNS[op] ^ ANY * is_negated


def find_tails(planner: Planner, target: Expectation, is_negated: bool = False) -> list[Tail]:
    """The tails that the comparisons of the event, or of its complement, describe."""
    t, tails = get_index(planner.ctx, target), []
    for difference, signs in iter_comparisons(target.event or "", is_negated):
        for branch in evaluate_branches(planner, target, difference):
            if not (form := split_linear(branch, t)) or not form[0]:
                continue
            direction = 1 if planner.decide_sign(form[0], POSITIVE) else -1
            threshold = planner.divide(-form[1], form[0])
            for side, sign in ((1, POSITIVE), (-1, NEGATIVE)):
                if signs & sign or signs == ZERO:
                    tails.append(Tail(side * direction, threshold, not signs & ZERO))
    return list(dict.fromkeys(tails))


def match_tail(ctx: Context, target: Expectation) -> Tail | None:
    """The tail, if the event is written as the lemmas write one."""
    match target.event:
        case Node(">=" | "<=" as op, ("#0", str(name))) if name in target.term.parameters:
            return Tail(UPPER if op == ">=" else LOWER, target.term.parameters[name])
    return None


def iter_exact_estimates(ctx: Context, target: Expectation) -> Iterator[Estimate]:
    """The probability of one value, of a tail of few values, or of a geometric tail."""
    comparisons, planner = list(iter_comparisons(target.event or "")), Planner(ctx)
    if len(comparisons) != 1 or next(iter_branches(comparisons[0][0])) != comparisons[0][0]:
        return
    if not (tails := find_tails(planner, target)):
        return
    if (signs := comparisons[0][1]) in (ZERO, NONZERO):
        if is_integer(value := tails[0].threshold):
            yield from iter_lemma_estimates(planner, target, ("mass", "none", "all"), j=value)
            constant, weight = (Poly(), ONE) if signs == ZERO else (ONE, -ONE)
            terms = [(weight, make_value_indicator(value))]
            yield from iter_linear_estimates(planner, target, EXACT, constant, terms)
        return
    side, threshold, _ = tails[0].round()
    start = threshold if side == UPPER else threshold + 1
    yield from iter_lemma_estimates(planner, target, ["tail"], j=start)
    if found := _expand_upper_tail(target, start):
        constant, upper_terms = found if side == UPPER else (1 - found[0], found[1])
        terms = [(weight * side, term) for weight, term in upper_terms]
        yield from iter_linear_estimates(planner, target, EXACT, constant, terms)


def _expand_upper_tail(target: Expectation, start: Poly) -> tuple[Poly, WeightedTerms] | None:
    """The indicator of X >= `start`, from events whose probability a lemma gives."""
    family, _, low, high, _ = target.distribution
    if family == "geometric":
        return Poly(), [(ONE, Tail(UPPER, start).indicator)]
    if (count := (start - low).number) is not None and count < LINEAR_SLOTS:
        return ONE, [(-ONE, make_value_indicator(low + i)) for i in range(int(count))]
    if high and (count := (high - start + 1).number) is not None and count < LINEAR_SLOTS:
        return Poly(), [(ONE, make_value_indicator(high - i)) for i in range(int(count))]
    return None


def iter_event_estimates(ctx: Context, target: Expectation, side: int) -> Iterator[Estimate]:
    """From tails that cover the event, or for a lower bound its complement; or from one value."""
    planner = Planner(ctx)
    tails = find_tails(planner, target, is_negated=side == LOWER)
    covers = [
        *((x,) for x in tails),
        *(x for x in combinations(tails, 2) if x[0].side != x[1].side),
    ]
    constant = Poly() if side == UPPER else ONE
    for cover in covers[: config.MAX_EVENT_COVERS]:
        for events in _iter_indicators(ctx, target, cover):
            terms = [(to_poly(side), indicator) for indicator in events]
            yield from iter_linear_estimates(planner, target, side, constant, terms)
    if side == LOWER:
        values = [tail.round().threshold for tail in find_tails(planner, target)]
        for value in dict.fromkeys(values):
            terms = [(ONE, make_value_indicator(value))]
            yield from iter_linear_estimates(planner, target, side, Poly(), terms)
    yield from _iter_markov_estimates(ctx, target, side)


def _iter_indicators(
    ctx: Context, target: Expectation, cover: tuple[Tail, ...]
) -> Iterator[list[SequenceValue]]:
    """Events whose union contains these tails, written as the lemmas write them."""
    yield [tail.indicator for tail in cover]
    if any(tail.round().threshold != tail.threshold for tail in cover):
        yield [tail.round().indicator for tail in cover]
    if len(cover) == 2:
        mean = get_mean(Planner(ctx), target.distribution)
        for distance in dict.fromkeys((x.threshold - mean) * x.side for x in cover):
            yield [compose_sequence("if(abs(k - m) >= d, 1, 0)", m=mean, d=distance)]


def iter_chebyshev_estimates(ctx: Context, target: Expectation) -> Iterator[Estimate]:
    match target.event:
        case Node(">=", (Node("abs"), str(name))) if name in target.term.parameters:
            distance = target.term.parameters[name]
            yield from iter_lemma_estimates(Planner(ctx), target, ["chebyshev"], d=distance)


def _iter_markov_estimates(ctx: Context, target: Expectation, side: int) -> Iterator[Estimate]:
    """Markov's inequality for a comparison g(X) >= a: its indicator is at most g(X)/a."""
    t = get_index(ctx, target)
    for difference, signs in iter_comparisons(target.event or "", side == LOWER):
        match difference:
            case Node(_, (left, Node(_, (right,)))) if signs & NONZERO != NONZERO:
                planner = Planner(ctx)
                sides = (left, right) if signs & POSITIVE else (right, left)
                larger, smaller = (evaluate_branches(planner, target, x) for x in sides)
                if len(larger) != 1 or len(smaller) != 1 or split_linear(larger[0], t):
                    continue
                if smaller[0] and t not in get_atoms(smaller[0]):
                    ratio = larger[0] * planner.divide(ONE, smaller[0])
                    bound = ratio if side == UPPER else 1 - ratio
                    yield from iter_basis_estimates(planner, target, side, bound)
