"""Shrinking: reduces a counterexample to one with simpler coordinates."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, islice, product
from operator import itemgetter
from random import Random

from flint import fmpq

from proofs.numeric.numbers import Number, estimate_magnitude, to_fmpq, to_fraction
from proofs.refute.local_search.conditions import ZERO_MARGIN
from proofs.refute.local_search.neighbourhood import Neighbourhood
from proofs.refute.local_search.newton import iter_stationary_candidates
from proofs.refute.local_search.objective import Candidate, Objective
from proofs.refute.local_search.roots import floor_midpoint, get_midpoint
from proofs.refute.rationals import PLAIN_BITS, get_complexity

_SIMPLE_RATIONALS = sorted(
    {to_fmpq(Fraction(p, q)) for p in range(-3, 6) for q in range(1, 5)}, key=get_complexity
)
_SIMPLE_INTEGERS = [x for x in _SIMPLE_RATIONALS if x.q == 1]
_TEN = fmpq(10)
_TARGET_COMPLEXITY = 1.5
_MAX_RESTARTS = 8
_JOINT_STEPS = 4  # then single variables again, which take larger steps
_STEPS_PER_CANDIDATE = 15


def get_total_complexity(candidate: Candidate) -> float:
    return sum(map(get_complexity, candidate.coordinates.values()))


def shrink_with_restarts(
    objective: Objective,
    candidate: Candidate,
    is_accepted: Callable[[Candidate], bool],
    work: float,
    restart_work: float,
) -> Candidate:
    """Shrink, then spend `restart_work` on restarts from the interior of the failing region."""
    best = shrink_candidate(objective, candidate, is_accepted, work)
    limit, random, failures = objective.evaluator.work + restart_work, Random(0), 0
    while len(objective.names) > 1 and objective.evaluator.work < limit:
        excess = get_total_complexity(best) - _TARGET_COMPLEXITY * len(objective.names)
        if failures > min(excess / 2 - 0.5, _MAX_RESTARTS):
            break
        restart = _decrease_slack(Neighbourhood(objective, random, 3 + 2 * failures), best, limit)
        other = shrink_candidate(objective, restart, is_accepted, limit - objective.evaluator.work)
        if get_total_complexity(other) < get_total_complexity(best) - 1e-9 and is_accepted(other):
            best = other
        else:
            failures += 1
    return best


def _decrease_slack(neighbourhood: Neighbourhood, candidate: Candidate, limit: float) -> Candidate:
    objective = neighbourhood.objective
    for _ in range(25 * len(objective.names)):
        for other in (
            neighbourhood.iter_neighbours(candidate) if objective.evaluator.work < limit else ()
        ):
            if objective.is_failing(other) and (
                objective.compute_slack(other) < objective.compute_slack(candidate)
                or get_total_complexity(other) <= get_total_complexity(candidate)
            ):
                candidate = other
    return candidate


def shrink_candidate(
    objective: Objective,
    candidate: Candidate,
    is_accepted: Callable[[Candidate], bool],
    work: float,
) -> Candidate:
    """The simplest candidate reachable through candidates that satisfy `is_accepted`."""
    limit = objective.evaluator.work + work
    neighbourhood = Neighbourhood(objective, Random(0), radius=3)

    def find_simpler(others: Iterator[Candidate]) -> Candidate | None:
        bound = get_total_complexity(candidate) - 1e-9
        for other in others:
            if objective.evaluator.work > limit:
                break
            if other.is_admissible and get_total_complexity(other) < bound and is_accepted(other):
                return other
        return None

    while True:
        previous = candidate
        for name in objective.names:
            while better := find_simpler(_iter_single_changes(objective, candidate, name)):
                candidate = better
        for _ in range(_JOINT_STEPS if len(objective.names) > 1 else 0):
            if not (better := find_simpler(_iter_joint_changes(neighbourhood, candidate))):
                break
            candidate = better
        if candidate is previous or len(objective.names) == 1:
            return candidate


def _iter_single_changes(
    objective: Objective, candidate: Candidate, name: str
) -> Iterator[Candidate]:
    return (
        objective.set_variable(candidate, name, x)
        for x in _list_simpler_values(candidate.coordinates[name], name in objective.ints)
    )


def _iter_joint_changes(neighbourhood: Neighbourhood, candidate: Candidate) -> Iterator[Candidate]:
    objective = neighbourhood.objective
    simpler = {
        name: _list_simpler_values(x, name in objective.ints)
        for name, x in candidate.coordinates.items()
    }
    objective.evaluator.add_work(_STEPS_PER_CANDIDATE * sum(map(len, simpler.values())))
    integers = {
        name: get_midpoint(candidate.coordinates[name])
        for name in objective.claim.ints
        if candidate.coordinates[name] != 0
    }
    largest = sorted(integers, key=lambda name: -abs(integers[name]))
    for group in [*(largest[:k] for k in range(3, len(integers) + 1)), *combinations(largest, 2)]:
        max_shift = int(abs(integers[group[-1]]))
        for shift in dict.fromkeys(
            [*(max_shift >> k for k in range(min(max_shift.bit_length(), 6))), 1]
        ):
            lowered = {name: integers[name] - shift * _get_sign(integers[name]) for name in group}
            other = objective.make_candidate({**candidate.coordinates, **lowered})
            yield (
                neighbourhood.repair_assumptions(other, set(group))
                if objective.claim.reals
                else other
            )
    for name, values in simpler.items():
        near = [
            x
            for x in _iter_smaller_values(get_midpoint(candidate.coordinates[name]))
            if x in values
        ][:12]
        for x in dict.fromkeys(values[:3] + values[3 :: len(values) // 4 + 1] + near):
            yield neighbourhood.move_variable(candidate, name, x)
    irrational = [name for name, x in candidate.coordinates.items() if not isinstance(x, fmpq)]
    for name, values in (
        simpler.items() if irrational and objective.compute_slack(candidate) == -ZERO_MARGIN else ()
    ):
        for x in values[:3]:
            others = [y for y in irrational if y != name]
            yield from iter_stationary_candidates(
                objective, objective.set_variable(candidate, name, x), neighbourhood.random, others
            )
    for a, b in combinations(objective.names, 2) if len(objective.names) < 5 else ():
        bound = get_complexity(candidate.coordinates[a]) + get_complexity(candidate.coordinates[b])
        grid = product(
            *(
                _SIMPLE_INTEGERS if name in objective.ints else _SIMPLE_RATIONALS[:12]
                for name in (a, b)
            )
        )
        cheaper = [(x, y) for x, y in grid if get_complexity(x) + get_complexity(y) < bound]
        cheaper.sort(key=lambda pair: get_complexity(pair[0]) + get_complexity(pair[1]))
        for x, y in cheaper[: 60 // len(objective.names) ** 2 * 4]:
            yield objective.set_variable(objective.set_variable(candidate, a, x), b, y)


def _get_sign(x: fmpq) -> int:
    return (x > 0) - (x < 0)


def _list_simpler_values(x: Number, is_integer: bool) -> list[fmpq]:
    """Values to try in place of x, the simplest first."""
    midpoint = get_midpoint(x)
    return _rank_simpler_values(int(midpoint.p), int(midpoint.q), get_complexity(x), is_integer)


@lru_cache(maxsize=256)
def _rank_simpler_values(p: int, q: int, bound: float, is_integer: bool) -> list[fmpq]:
    midpoint = fmpq(p, q)
    values = list(_SIMPLE_INTEGERS if is_integer else _SIMPLE_RATIONALS)
    if bound > 2.4:
        values += [-midpoint, *_iter_smaller_values(midpoint), *_iter_roundings(midpoint)]
        values += [] if is_integer else _list_convergents(midpoint)
    # The keys are pairs of integers, which hash faster than an fmpq.
    unique = {(int(y.p), int(y.q)): y for y in values if y.q == 1 or not is_integer}
    ranked = sorted(((get_complexity(y), y) for y in unique.values()), key=itemgetter(0))
    return [y for complexity, y in ranked if complexity < bound]


def _iter_smaller_values(x: fmpq) -> Iterator[fmpq]:
    """Steps of a binary search for the least numerator, denominator, or number of digits."""
    if x.height_bits() <= PLAIN_BITS + 4:
        yield from (fmpq(_get_sign(x) * p, x.q) for p in _list_bisection_values(abs(int(x.p))))
        yield from (fmpq(x.p, q) for q in _list_bisection_values(int(x.q)))
    if x and (digits := estimate_magnitude(x)):
        scales = (k if digits > 0 else -k for k in _list_bisection_values(abs(digits)))
        yield from (_get_sign(x) * _TEN**k for k in scales)
    if x.q > 1 and x.height_bits() > PLAIN_BITS:
        anchor = to_fmpq(to_fraction(x).limit_denominator(100))
        if (remainder := x - anchor) and anchor:
            digit_count = -estimate_magnitude(remainder)
            yield from (
                anchor + _get_sign(remainder) / _TEN**k
                for k in (*_list_bisection_values(digit_count), digit_count + 1)
            )


def _list_bisection_values(n: int) -> list[int]:
    return [n - (n >> shift) for shift in range(1, n.bit_length())] + [n] * (n > 0)


def _iter_roundings(x: fmpq) -> Iterator[fmpq]:
    """x rounded both ways to more and more digits."""
    for digits in range(-1, min(x.height_bits() // 3, 80)):
        unit = _TEN ** (estimate_magnitude(x) - digits)
        below = floor_midpoint(x / unit) * unit
        yield from (below, below + unit)
        if digits < 3 and abs(x) > 1000:
            yield from (below + 1, below + unit - 1)


def _list_convergents(x: fmpq) -> list[fmpq]:
    """The first convergents of x, each with the semiconvergent on the other side of x."""

    def iter_convergents() -> Iterator[fmpq]:
        numerator, denominator, p, q, p_before, q_before = x.p, x.q, 1, 0, 0, 1
        while denominator and q < 2**PLAIN_BITS:
            quotient, numerator, denominator = (
                int(numerator // denominator),
                denominator,
                numerator % denominator,
            )
            p, q, p_before, q_before = quotient * p + p_before, quotient * q + q_before, p, q
            yield from (fmpq(p, q), fmpq(p + p_before, q + q_before))

    return list(islice(iter_convergents(), 40))
