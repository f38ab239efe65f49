"""Admissible values of a theorem's parameters, drawn at random or moved one at a time."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from math import ceil, floor
from random import Random
from typing import NamedTuple

from proofs.checker.claims import Claim
from proofs.checker.syntax import Expr, Node, get_free_names, substitute
from proofs.language.terms import iter_conjuncts
from proofs.numeric.evaluate import (
    PrecisionError,
    UndefinedTermError,
    evaluate_condition,
    evaluate_number,
)
from proofs.numeric.numbers import get_endpoints

_MIRRORED = frozendict({"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="})
_POSITIONS = tuple(map(Fraction, ("1/2", "1/3", "1/4", "1/10", "2/3", "9/10", "1", "1", "0")))
_DRAWS_PER_POINT = 12


class ParameterPoint(NamedTuple):
    values: dict[str, Expr]
    # For an integer, the value that was asked for; for a real, its position in its interval;
    # for a disjunction among the assumptions, the index of its alternative.
    coordinates: dict[str, Fraction]


class _Limit(NamedTuple):
    relation: str
    term: Expr


class ParameterSampler:
    """Assigns each parameter in turn, within the limits that the assumptions give it."""

    def __init__(self, claim: Claim, seed: int = 0):
        states = set(claim.model.state_variables if claim.model else ())
        self.ints = [name for name in claim.ints if name not in states]
        conjuncts = (part for formula in claim.assume for part in iter_conjuncts(formula))
        self.conditions = [x for x in conjuncts if not get_free_names(x) & states]
        self.random = Random(seed)
        self.names = self._sort_names([*self.ints, *claim.reals])

    def _sort_names(self, pending: list[str]) -> list[str]:
        """A name comes after those that its limits need, above all after those that define it."""
        limits = {x: [y for c in self.conditions for y in _iter_limits(c, x)] for x in pending}

        def count_unassigned(name: str) -> int:
            return sum(
                (10 if relation == "==" else 1) * len(get_free_names(term) & {*pending})
                for relation, term in limits[name]
                if isinstance(term, Node) or relation == "=="
            )

        ordered = []
        while pending:
            ordered.append(min(pending, key=count_unassigned))
            pending.remove(ordered[-1])
        return ordered

    def iter_points(self, count: int, low: int, high: int) -> Iterator[ParameterPoint]:
        """Up to `count` distinct points, whose unbounded integers lie from `low` to `high`."""

        def draw_coordinate(name: str, lower: Fraction | None, upper: Fraction | None) -> Fraction:
            if name not in self.ints:
                return self.random.choice(_POSITIONS)
            first = 0 if lower is None else int(lower)
            if upper is not None and first <= upper:
                span = int(upper) - first
                return Fraction(first + self._draw_integer(0, span, is_uniform=span < 50))
            value = self._draw_integer(low, high, is_uniform=high < 50)
            return Fraction(value + first * (first > high))

        seen: list[dict[str, Expr]] = []
        for _ in range(count * _DRAWS_PER_POINT):
            point = self._assign(draw_coordinate)
            if point and point.values not in seen:
                seen.append(point.values)
                yield point
                if len(seen) == count:
                    return

    def _draw_integer(self, low: int, high: int, is_uniform: bool) -> int:
        if is_uniform:
            return self.random.randint(low, high)
        return min(high, int((low + 1) * ((high + 2) / (low + 1)) ** self.random.random()) - 1)

    def locate_point(self, coordinates: Mapping[str, Fraction]) -> ParameterPoint | None:
        """The point with these coordinates, each moved into its limits, if it is admissible."""
        return self._assign(lambda name, lower, upper: coordinates[name], coordinates)

    def _assign(
        self,
        choose: Callable[[str, Fraction | None, Fraction | None], Fraction],
        coordinates: Mapping[str, Fraction] = frozendict(),
    ) -> ParameterPoint | None:
        point = ParameterPoint({}, {x: v for x, v in coordinates.items() if x not in self.names})
        try:
            for name in self.names:
                self._assign_name(name, point, choose)
                for condition in self.conditions:
                    names = get_free_names(condition)
                    is_due = name in names and names <= point.values.keys()
                    if is_due and not evaluate_condition(condition, point.values):
                        return None
        except PrecisionError, UndefinedTermError:
            return None
        return point

    def _assign_name(
        self,
        name: str,
        point: ParameterPoint,
        choose: Callable[[str, Fraction | None, Fraction | None], Fraction],
    ) -> None:
        values, is_integer = point.values, name in self.ints
        lower: Fraction | None = None
        upper: Fraction | None = None
        is_attained = {Fraction(0): True, Fraction(1): True}
        for relation, term in self._iter_known_limits(name, point):
            number = evaluate_number(term, values, digits=12)
            below, above = get_endpoints(number)
            if relation == "==":
                if is_integer and not (below == above and below.denominator == 1):
                    raise PrecisionError(f"the value of `{name}` is not an integer")
                values[name] = below if below == above else substitute(term, values)
                return
            is_strict = "=" not in relation
            if relation[0] == ">":
                if is_integer:
                    above = Fraction(floor(above) + 1 if is_strict else ceil(above))
                if lower is None or above >= lower:
                    lower, is_attained[Fraction(0)] = above, not is_strict
            else:
                if is_integer:
                    below = Fraction(ceil(below) - 1 if is_strict else floor(below))
                if upper is None or below <= upper:
                    upper, is_attained[Fraction(1)] = below, not is_strict
        value = point.coordinates[name] = choose(name, lower, upper)
        if is_integer:
            value = value if lower is None else max(value, lower)
            values[name] = value if upper is None else min(value, upper)
        else:
            position = value if is_attained.get(value, True) else (1 + 18 * value) / 20
            values[name] = _interpolate(lower, upper, position)

    def _iter_known_limits(self, name: str, point: ParameterPoint) -> Iterator[_Limit]:
        """Of an `or`, one alternative is taken at random, and stays when the point is moved."""
        for index, condition in enumerate(self.conditions):
            if isinstance(condition, Node) and condition.op == "or" and condition.args:
                drawn = Fraction(self.random.randrange(len(condition.args)))
                condition = condition.args[int(point.coordinates.setdefault(f"or {index}", drawn))]
            for limit in _iter_limits(condition, name):
                if get_free_names(limit.term) <= point.values.keys():
                    yield limit


def _iter_limits(condition: Expr, name: str) -> Iterator[_Limit]:
    for part in iter_conjuncts(condition):
        match part:
            case Node("or", alternatives):
                for alternative in alternatives:
                    yield from _iter_limits(alternative, name)
            case Node(op, (left, right)) if op in _MIRRORED and name in (left, right):
                limit = _Limit(op, right) if left == name else _Limit(_MIRRORED[op], left)
                if name not in get_free_names(limit.term):
                    yield limit


def _interpolate(lower: Fraction | None, upper: Fraction | None, position: Fraction) -> Fraction:
    if lower is not None and upper is not None:
        return lower + position * (upper - lower)
    distance = position / (1 - position) if position < 1 else Fraction(20)
    if upper is not None:
        return upper - distance
    return 4 * position - 2 if lower is None else lower + distance
