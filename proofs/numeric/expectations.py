"""Expectations under a named distribution, faster than term by term."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from flint import arb, fmpq

from proofs.checker.syntax import COMPARISONS, CONNECTIVES, Expr, Node, get_free_names
from proofs.language.degree import get_degree
from proofs.numeric.context import EvaluationContext, make_difference
from proofs.numeric.functions import compute_integer_power
from proofs.numeric.growth import EXACT_BITS
from proofs.numeric.numbers import ZERO, Number, UndefinedTermError, get_endpoints, get_known_sign

_MIN_TERMS, _MAX_EXACT_TERMS, _EXACT_EFFORT = 8, 4096, 256
_BATCH_SIZE, _MAX_COUNT = 8, 10**9


class _Distribution(NamedTuple):
    """It is log-concave, and has a positive mass exactly from `first` to `last`."""

    first: int
    last: int | None
    get_ratio: Callable[[int], Number]  # the mass at k + 1 over the mass at k
    mean: Number
    variance: Number
    get_tail: Callable[[int], Number] | None = None  # the mass from k on, in closed form


def evaluate_expectation(
    context: EvaluationContext, node: Node, first: int, last: int | None
) -> Number | None:
    """Return the sum `node` if its term is a mass times a suitable factor, and otherwise None."""
    match node:
        case Node(
            "sum", (str(index), _, _, Node("*", (Node(op, (at, *parameters)) as mass, factor)))
        ):
            if op not in _DISTRIBUTIONS or at != index or (last is not None and last < _MIN_TERMS):
                return None
        case _:
            return None
    if any(index in get_free_names(x) for x in parameters):
        return None
    distribution = _DISTRIBUTIONS[op](*map(context.evaluate_term, parameters))
    if distribution is None or (first, last) != distribution[:2]:
        return None
    if get_degree(factor, index) <= 2:
        with context.bind_index(index, context.evaluate_term, factor) as evaluate_at:
            a, b, c = map(evaluate_at, (-1, 0, 1))
        second_moment = distribution.variance + distribution.mean * distribution.mean
        return b + (c - a) / 2 * distribution.mean + ((a + c) / 2 - b) * second_moment
    if context.series_effort >= _EXACT_EFFORT and last is not None and last <= _MAX_EXACT_TERMS:
        return None  # the first attempt has failed, perhaps on an exact equality
    try:
        cuts = _find_cuts(context, factor, index)
    except UndefinedTermError:
        return None
    with context.bind_index(index, context.evaluate_term, factor) as evaluate_at:

        def evaluate_mass(k: int) -> arb:
            with context.bind_index(index, context.evaluate_term, mass) as evaluate:
                return arb(evaluate(k))

        total: Number = ZERO
        if cuts is not None:
            inner = sorted({k for k in cuts if first < k and (last is None or k <= last)})
            runs = groupby([first, *inner], key=lambda k: evaluate_at(k) == 1)
            bounds = [(next(indices), is_true) for is_true, indices in runs]
            if len(bounds) == 1:
                return fmpq(int(bounds[0][1]))
            ends = [*(start - 1 for start, _ in bounds[1:]), last]
            for (start, is_true), end in zip(bounds, ends, strict=True):
                if is_true and (get_tail := distribution.get_tail):
                    total += get_tail(start) - (ZERO if end is None else get_tail(end + 1))
                elif is_true:
                    total += _sum_masses(context, distribution, evaluate_mass, start, end)
            return total
        if last is None or last > 64 * context.series_effort:
            return None
        context.require_steps(4 * last)
        weight = evaluate_mass(first)
        for k in range(first, last + 1):
            total, weight = total + weight * evaluate_at(k), weight * distribution.get_ratio(k)
        return total


def _find_cuts(context: EvaluationContext, factor: Expr, index: str) -> list[int] | None:
    """For the indicator of affine comparisons, return the indices at which it may change."""
    match factor:
        case Node("if", (condition, 1, 0)):
            gaps = list(_iter_gaps(condition))
        case _:
            return None
    cuts: list[int] = []
    for gap in gaps:
        if gap is None or get_degree(gap, index) > 1:
            return None
        with context.bind_index(index, context.evaluate_term, gap) as evaluate_at:
            offset = evaluate_at(0)
            slope = evaluate_at(1) - offset
        if slope == 0 or index not in get_free_names(gap):
            continue
        if get_known_sign(slope) is None:
            return None
        low, high = (int(x // 1) for x in get_endpoints(-offset / slope))
        if high - low > 1:
            return None
        cuts += range(low, high + 2)
    return cuts


def _iter_gaps(condition: Expr) -> Iterator[Expr | None]:
    if isinstance(condition, Node) and condition.op in CONNECTIVES:
        for operand in condition.args:
            yield from _iter_gaps(operand)
    elif isinstance(condition, Node) and condition.op in COMPARISONS:
        yield make_difference(*condition.args)
    else:
        yield None


def _sum_masses(
    context: EvaluationContext,
    distribution: _Distribution,
    evaluate_mass: Callable[[int], arb],
    start: int,
    end: int | None,
) -> arb:
    """Add masses outward from the largest. The rest is below a geometric series."""
    centre = max(start, int(get_endpoints(distribution.mean)[0]))
    centre = centre if end is None else min(centre, end)
    total = peak = evaluate_mass(centre)
    bits = min(context.bits, 3 * context.series_effort)
    for step, limit in ((1, end), (-1, start)):
        k, mass = centre, peak
        while k != limit:
            ratio = distribution.get_ratio(k) if step > 0 else 1 / distribution.get_ratio(k - 1)
            if k == centre:
                term_count = (2 * bits * arb(distribution.variance)).sqrt()
                term_count = term_count.min(arb(bits / (1 - ratio))) if ratio < 1 else term_count
                distance = _MAX_COUNT if limit is None else abs(limit - k)
                context.require_steps(int(min(_MAX_COUNT, distance, float(term_count))))
            if k % _BATCH_SIZE == 0:
                context.charge_steps(2 * _BATCH_SIZE)
                if ratio < 1 and (rest := mass * ratio / (1 - ratio)) * 2**bits < total:
                    total += rest.union(arb(0))
                    break
            k, mass = k + step, mass * ratio
            total += mass
    return total


def _to_natural(x: Number) -> int | None:
    return int(x.p) if isinstance(x, fmpq) and x.q == 1 and x >= 0 else None


def _make_binomial(trial_count: Number, p: Number) -> _Distribution | None:
    if (n := _to_natural(trial_count)) is None or not 0 < p < 1:
        return None
    odds = arb(p / (1 - p))
    return _Distribution(0, n, lambda k: odds * (n - k) / (k + 1), n * p, n * p * (1 - p))


def _make_poisson(c: Number) -> _Distribution | None:
    rate = arb(c)
    return _Distribution(0, None, lambda k: rate / (k + 1), c, c) if c > 0 else None


def _make_geometric(p: Number) -> _Distribution | None:
    def get_tail(k: int) -> Number:
        return compute_integer_power(1 - p, k - 1, EXACT_BITS)

    if not 0 < p < 1:
        return None
    return _Distribution(1, None, lambda _: 1 - p, 1 / p, (1 - p) / (p * p), get_tail)


_DISTRIBUTIONS: frozendict[str, Callable[..., _Distribution | None]] = frozendict(
    binomial_mass=_make_binomial, poisson_mass=_make_poisson, geometric_mass=_make_geometric
)
