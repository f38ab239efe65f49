"""Root finding: the value of one variable at which a point lies on a boundary."""

from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

from flint import arb, fmpq

from proofs.numeric.numbers import (
    ONE,
    ZERO,
    Number,
    get_endpoints,
    get_known_sign,
    to_fmpq,
)
from proofs.numeric.recognition import recognize_rational
from proofs.refute.local_search.approximate_evaluator import ApproximateEvaluator, Coordinates
from proofs.refute.local_search.boundaries import BRANCH, LEVEL, Boundary

type _Function = Callable[[arb], arb | None]
type _Sample = tuple[arb, arb]

MAX_SIZE_BITS = 40_000
_MAX_REFINEMENTS = 60
_PROBE_EXPONENTS = (4, 7, 12, 40, 200, 2000, 30_000)


class RootQuery(NamedTuple):
    """The variable to solve for, and whether to search at extreme magnitudes."""

    name: str
    is_integer: bool
    is_unbounded: bool


def find_root(
    boundary: Boundary,
    query: RootQuery,
    coordinates: Coordinates,
    evaluator: ApproximateEvaluator,
    random: Random,
) -> Number | None:
    """The root as a rational or a narrow ball, with the other coordinates fixed."""
    evaluator.set_precision(coordinates, boundary.names)
    name, level = query.name, ZERO
    if boundary.is_rounded:
        if (
            current := evaluator.estimate_term(boundary.expr, coordinates)
        ) is None or not is_representable(current, evaluator):
            return None
        level = floor_midpoint(current) + random.choice((-1, 0, 0, 1, 1))
    if (formula := boundary.solve_for(name)) is not None:
        branch = -ONE if (coordinates[name] < 0) != (random.random() < 0.2) else ONE
        root = evaluator.estimate_term(formula, {**coordinates, LEVEL: level, BRANCH: branch})
    else:

        def evaluate_residual(x: arb) -> arb | None:
            y = evaluator.estimate_term(
                boundary.expr, {**coordinates, name: get_midpoint(x) if query.is_integer else x}
            )
            return None if y is None else arb(y - level)

        root = _search_sign_change(
            evaluate_residual, query, arb(coordinates[name]).mid(), evaluator.bits, random
        )
    return root if root is not None and is_representable(root, evaluator) else None


def is_representable(x: Number, evaluator: ApproximateEvaluator) -> bool:
    if isinstance(x, fmpq):
        return x.height_bits() <= MAX_SIZE_BITS + 2 * evaluator.constant_bits
    limit = arb(2) ** (MAX_SIZE_BITS + 2 * evaluator.constant_bits)
    return bool(abs(x) < limit and (x.contains(0) or abs(x) * limit > 1))


def floor_midpoint(x: Number) -> fmpq:
    return fmpq(get_midpoint(x).floor())


def get_midpoint(x: Number) -> fmpq:
    return x if isinstance(x, fmpq) else ZERO if x.contains(0) else x.mid().fmpq()


def snap_to_rational(x: Number) -> Number:
    """The rational of small height that the ball x contains; otherwise x."""
    if isinstance(x, fmpq):
        return x
    if x.contains(0):
        return ZERO
    rational = recognize_rational(*get_endpoints(x))
    return x if rational is None else to_fmpq(rational)


def _search_sign_change(
    f: _Function, query: RootQuery, start: arb, bits: int, random: Random
) -> arb | None:
    """Search on both sides of `start` for a sign change of f, and refine it."""
    start_value = f(start)
    first = (
        (start, start_value) if start_value is not None and get_known_sign(start_value) else None
    )
    for direction in random.sample((1, -1), 2):
        last = first
        for x in _iter_probe_points(start, direction, query):
            if (y := f(x)) is None or not get_known_sign(y):
                if y is not None and y.is_zero():
                    return x
                continue
            if last and get_known_sign(last[1]) != get_known_sign(y):
                return (
                    _bisect(f, last, x)
                    if query.is_integer
                    else _refine_bracket(f, last, (x, y), bits)
                )
            last = x, y
    return None


def _iter_probe_points(start: arb, direction: int, query: RootQuery) -> Iterator[arb]:
    """Points on one side of `start`, at superexponential distances, and dense near 0."""
    size = abs(start) if start != 0 else arb(1)
    if query.is_integer:
        distances = [
            arb(1),
            *(size * 2**k for k in (1, *_PROBE_EXPONENTS[: 7 * query.is_unbounded])),
        ]
        if start * direction < -1:
            distances.insert(1, size - 1)
        yield from ((start + direction * distance).mid() for distance in distances)
        return
    yield (start + direction * size / 8).mid()
    if start * direction < 0:
        yield from (start / 2**k for k in (1, 3, *_PROBE_EXPONENTS[: 6 * query.is_unbounded]))
        start = arb(0)
    yield from (
        (start + direction * size * 2**k).mid()
        for k in (-1, 0, 2, *_PROBE_EXPONENTS[: 7 * query.is_unbounded])
    )


def _bisect(f: _Function, first: _Sample, b: arb) -> arb | None:
    """An integer adjacent to the sign change."""
    a, fa = first
    for _ in range(_MAX_REFINEMENTS):
        x = (_get_geometric_mean(a, b) or (a + b) / 2).mid().floor().mid()
        if not abs(a - b) > 1 or x in (a, b):
            break
        if (y := f(x)) is None or not get_known_sign(y):
            return None if y is None else x
        a, b = (x, b) if get_known_sign(y) == get_known_sign(fa) else (a, x)
    return a.min(b)


def _get_geometric_mean(a: arb, b: arb) -> arb | None:
    """None unless a and b have the same sign and differ by more than a factor of 4."""
    return (a * b).sqrt() * a.sgn() if a * b > 0 and not 0.25 <= a / b <= 4 else None


def _refine_bracket(f: _Function, first: _Sample, second: _Sample, bits: int) -> arb | None:
    """Halve the bracket's exponents while it is wide, then use the Anderson-Björck rule."""
    (a, fa), (b, fb) = first, second
    for _ in range(_MAX_REFINEMENTS):
        geometric_mean = _get_geometric_mean(a, b)
        x = (geometric_mean or b - fb * (b - a) / (fb - fa)).mid()
        if not geometric_mean and abs(x - b) <= abs(x) * arb(2) ** (24 - bits):
            return _widen_to_ball(x, bits)
        if not x.is_finite() or (y := f(x)) is None:
            return None
        if not get_known_sign(y):
            return _widen_to_ball(x, bits)
        if get_known_sign(y) != get_known_sign(fb):
            a, fa = b, fb
        elif not geometric_mean:
            fa *= weight if (weight := (1 - y / fb).mid()) > 0.01 else arb(0.5)
        b, fb = x, y.mid()
    return a.union(b) if abs(a - b) * 2**20 < abs(b) else None


def _widen_to_ball(x: arb, bits: int) -> arb:
    return x + arb(0, 1) * x * arb(2) ** (32 - bits)
