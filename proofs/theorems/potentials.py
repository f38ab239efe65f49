"""Potentials for upper bounds: the waiting times of the moves that a state has still to make."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from proofs.checker.models import ONE, ZERO, Model
from proofs.checker.obligations import Obligations, Step
from proofs.checker.process import Move, join, make_term
from proofs.checker.syntax import Expr, Node, substitute
from proofs.numeric.arrays import Array
from proofs.theorems.screening import estimate
from proofs.theorems.segments import (
    DOWN,
    INACTIVE,
    STUCK,
    UP,
    Layout,
    Segment,
    find_slope,
    resolve_branches,
    simplify,
)

_MAX_MIXED_SHAPES = 8


class Potential(NamedTuple):
    term: Expr
    steps: tuple[Step, ...]


class _Shape(Enum):
    """How the waits within a segment are added up."""

    WHOLE = auto()  # as if the segment went on until no bit is left to flip
    EXACT = auto()
    SLOWEST = auto()  # as if every state waited as long as the slowest one


class _Style(NamedTuple):
    shapes: Mapping[Segment, _Shape]
    is_step_rounded: bool  # whether e stands for (1 - 1/n)^(k - n)
    is_jump_rounded: bool


def make_piecewise(pieces: Sequence[tuple[Expr, Expr]]) -> Expr:
    """The term of the first piece whose condition holds, or else of the last piece."""
    result = pieces[-1][1]
    for condition, term in reversed(pieces[:-1]):
        result = result if term == result else Node("if", (condition, term, result))
    return result


def has_default_rate(model: Model) -> bool:
    return model.mutation == "standard-bit" and model.rate == Node("/", (ONE, model.length))


def get_flip_wait(model: Model, count: Expr, is_rounded: bool) -> Expr:
    """At least 1 over the probability that `count` given bits flip, and no other."""
    if model.mutation == "one-bit":
        return model.length
    if count == ONE:
        template = "e*n" if is_rounded else "1/(p*(1 - p)^(n - 1))"
    else:
        template = "e*n^k" if is_rounded else "1/(p^k*(1 - p)^(n - k))"
    return make_term(template, n=model.length, p=model.rate, k=count)


def share_wait(model: Model, wait: Expr, level_count: Expr = ONE) -> Expr:
    """With several offspring, a level costs one generation and its share of the wait."""
    if model.offspring == ONE:
        return wait
    return make_term("levels + wait/k", levels=level_count, wait=wait, k=model.offspring)


def make_counts(segment: Segment, count: Expr) -> tuple[Expr, Expr]:
    return (count, ZERO) if segment.is_upward else (ZERO, count)


def iter_potentials(obligations: Obligations, layout: Layout) -> Iterator[Potential]:
    """From the simplest to the tightest."""
    if any(segment.kind == STUCK for segment in layout.segments):
        return
    roundings = [(True, True), (True, False)] * has_default_rate(obligations.model) + [
        (False, False)
    ]
    climbs = [segment for segment in layout.segments if segment.kind in (UP, DOWN)]
    mixed = islice(product((_Shape.WHOLE, _Shape.SLOWEST), repeat=len(climbs)), _MAX_MIXED_SHAPES)
    styles = [dict(zip(climbs, shapes, strict=True)) for shapes in mixed]
    styles.append(dict.fromkeys(layout.segments, _Shape.EXACT))
    for rounding, shapes in product(roundings, styles):
        builder = _PotentialBuilder(obligations, layout, _Style(shapes, *rounding))
        if builder.active:
            steps = tuple(map(builder.make_step, builder.active))
            for get_offset in (builder.get_path_offset, builder.get_level_offset):
                pieces = [
                    (x.when, join("+", builder.list_terms(x) + get_offset(x)))
                    for x in builder.active
                ]
                yield Potential(make_piecewise(pieces), steps)


class _PotentialBuilder:
    def __init__(self, obligations: Obligations, layout: Layout, style: _Style):
        self.obligations, self.layout, self.style = obligations, layout, style
        self.model, [(self.x, self.size)] = obligations.model, obligations.model.blocks
        self.active = [segment for segment in layout.segments if segment.kind != INACTIVE]

    def make_term(self, template: str, **values: Expr) -> Expr:
        return simplify(make_term(template, **values), self.obligations)

    def get_pool(self, segment: Segment, state: Expr) -> Expr:
        """The number of bits that may be flipped to move on from `state`."""
        return self.make_term("n - x", n=self.size, x=state) if segment.is_upward else state

    def get_exit(self, segment: Segment) -> Expr:
        if segment.target is not None:
            return segment.target
        return self.make_term(
            "b + 1" if segment.is_upward else "a - 1", a=segment.first, b=segment.last
        )

    def get_distance(self, segment: Segment, state: Expr) -> Expr:
        return self.make_term(
            "b - a" if segment.is_upward else "a - b", a=state, b=self.get_exit(segment)
        )

    def get_entry(self, segment: Segment) -> Expr:
        return segment.first if segment.is_upward else segment.last

    def get_wait(self, segment: Segment, state: Expr) -> Expr:
        """The potential's decrease by the move from `state`."""
        shape = self.style.shapes.get(segment)
        if segment.target is None:
            wait = get_flip_wait(self.model, ONE, self.style.is_step_rounded)
            if self.model.is_prefix:
                if (
                    shape == _Shape.EXACT
                    and not self.style.is_step_rounded
                    and self.model.mutation != "one-bit"
                ):
                    wait = make_term("1/(p*(1 - p)^x)", p=self.model.rate, x=state)
                return share_wait(self.model, wait)
            slowest = segment.last if segment.is_upward else segment.first
            ways = self.get_pool(segment, slowest if shape == _Shape.SLOWEST else state)
        else:
            entry = self.get_entry(segment)
            count, pool = self.get_distance(segment, entry), self.get_pool(segment, entry)
            wait = get_flip_wait(self.model, count, self.style.is_jump_rounded)
            is_counted = count != pool and segment.first == segment.last and shape == _Shape.EXACT
            ways = Node("binomial", (pool, count)) if is_counted else ONE
        return share_wait(self.model, wait if ways == ONE else Node("/", (wait, ways)))

    def make_step(self, segment: Segment) -> Step:
        count = ONE if segment.target is None else self.get_distance(segment, self.x)
        return Step(
            segment.when, (Move(self.get_wait(segment, self.x), make_counts(segment, count)),)
        )

    def list_terms(self, segment: Segment, state: Expr | None = None) -> list[Expr]:
        """The waits from `state` to the exit of its segment."""
        state = self.x if state is None else state
        if segment.target is not None:
            return [self.get_wait(segment, state)]
        distance, exit_state = self.get_distance(segment, state), self.get_exit(segment)
        if self.get_wait(segment, self.x) == self.get_wait(segment, exit_state):
            return [Node("*", (self.get_wait(segment, self.x), distance))]
        if self.model.is_prefix:
            template = "((1 - p)^(1 - b) - (1 - p)^(1 - a))/p^2"
            total = make_term(template, p=self.model.rate, a=state, b=exit_state)
        else:
            rest = self.get_pool(segment, exit_state)
            template = (
                "wait*harmonic(a)"
                if rest == ZERO or self.style.shapes[segment] == _Shape.WHOLE
                else "wait*(harmonic(a) - harmonic(b))"
            )
            wait = get_flip_wait(self.model, ONE, self.style.is_step_rounded)
            total = make_term(template, wait=wait, a=self.get_pool(segment, state), b=rest)
        return [share_wait(self.model, total, distance)]

    def get_path_offset(self, segment: Segment) -> list[Expr]:
        """The waits along the moves that follow the segment's own."""
        terms: list[Expr] = []
        for _ in self.active:
            state, floats = self.get_exit(segment), self.layout.samples[-1].floats
            point = {**floats, self.x: float(estimate(state, floats))}
            following = [x for x in self.active if estimate(x.when, point) == 1]
            if not following:
                break
            segment = following[0]
            terms += self.list_terms(segment, state)
        return terms

    def get_level_offset(self, segment: Segment) -> list[Expr]:
        """The waits of all states in other segments whose fitness is no less."""
        terms: list[Expr] = []
        columns = self._make_columns(segment)
        fitness = estimate(self.model.fitness, columns)
        for other in self.active:
            if other == segment:
                continue
            entry = self.get_entry(other)
            ends = [substitute(self.model.fitness, {self.x: x}) for x in (other.first, other.last)]
            is_ahead = np.array([estimate(end, columns) >= fitness for end in ends])
            if is_ahead.all():
                terms += self.list_terms(other, entry)
            elif is_ahead.any():
                terms += self._list_terms_ahead(segment, other, columns)
        return terms

    def _list_terms_ahead(
        self, segment: Segment, other: Segment, columns: dict[str, Array]
    ) -> list[Expr]:
        """The waits of `other` from its first state that is as fit as the state in `segment`."""
        own, theirs = self._resolve_fitness(segment), self._resolve_fitness(other)
        slope = find_slope(theirs, self.x, self.layout.samples)
        if other.target is not None or slope is None:
            return self.list_terms(other, self.get_entry(other))
        template = "ceil((f - g)/s)" if other.is_upward else "floor((f - g)/s)"
        state = self.make_term(template, f=own, g=substitute(theirs, {self.x: ZERO}), s=slope)
        ends = self.get_entry(other), self.get_exit(other)
        for op, end in zip(("max", "min"), ends if other.is_upward else ends[::-1], strict=True):
            clamped = Node(op, (state, end))
            if (estimate(clamped, columns) != estimate(state, columns)).any():
                state = clamped
        return self.list_terms(other, state)

    def _resolve_fitness(self, segment: Segment) -> Expr:
        columns = self._make_columns(segment)
        length = estimate(make_term("b - a", a=segment.first, b=segment.last), columns)
        rows = np.flatnonzero(length == length.max())
        middle = rows[min(len(rows) - 1, int(length.max()) // 2)]
        return resolve_branches(self.model.fitness, {x: y[middle] for x, y in columns.items()})

    def _make_columns(self, segment: Segment) -> dict[str, Array]:
        """A row for each state of the segment at each sample."""
        rows = [
            {**sample.floats, self.x: float(state)}
            for sample in self.layout.samples
            for state in range(
                int(estimate(segment.first, sample.floats)),
                int(estimate(segment.last, sample.floats)) + 1,
            )
        ]
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}
