"""The state of a search: its open subgoal and its sample points."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice

import numpy as np

from proofs.checker.claims import Claim
from proofs.checker.polynomial import Poly
from proofs.checker.signs import ANY
from proofs.checker.syntax import Expr, Node
from proofs.search import config
from proofs.search.context import Context
from proofs.search.sampling.points import Array, Points
from proofs.search.sampling.rationals import find_simplest_near
from proofs.search.subgoals import find_smallest_subgoal, format_subgoal, make_subgoal_claim


@dataclass
class Progress:
    open_subgoal: tuple[Context, Poly, int] | None = None
    # The cases in which every assumption holds.
    admissible_cases: list[Context] = field(default_factory=list)
    root: Context | None = None

    def require_sign(self, ctx: Context, p: Poly, signs: int) -> None:
        """Record that the proof needs this sign next. For p = 0, that `ctx` is empty."""
        self.open_subgoal = ctx, p, signs
        ctx.search.subgoals.clear()

    def make_open_claim(self, claim_id: str) -> Claim | None:
        """The smallest open subgoal of the sign that the proof needs next."""
        if not self.open_subgoal:
            return None
        ctx, p, signs = self.open_subgoal
        smallest = find_smallest_subgoal(claim_id, ctx.search.subgoals)
        return smallest or make_subgoal_claim(claim_id, ctx, p, signs)

    def format_open_subgoal(self) -> str:
        """The sign that the proof needs next, with its case."""
        sign = self.open_subgoal
        return format_subgoal(make_subgoal_claim("subgoal", *sign)) if sign else ""

    def iter_examples(self) -> Iterator[dict[str, Expr]]:
        """Points that look admissible, the simplest of each case first."""
        for ctx in self.admissible_cases:
            if (
                points := ctx.sample_points
            ) and not ctx.search.sequences:  # the refuter's are shorter
                yield from _iter_simplest_points(points)

    def iter_round_examples(self) -> Iterator[dict[str, Expr]]:
        """Sample points with small, round coordinates, or else points rounded to such."""
        cases = (x for x in self.admissible_cases if not x.search.sequences)
        samples = [x.sample_points for x in cases if x.sample_points]
        for points in samples:
            if points.get_round_mask(points.values).any():
                yield from islice(_iter_simplest_points(points), 1)
        for points in samples[:1]:
            yield from _iter_rounded_points(points) if points.values else ()

    def find_counterexample_candidates(self) -> list[dict[str, Expr]]:
        """Points where the open subgoal looks false."""
        if not self.open_subgoal or not (points := self.open_subgoal[0].sample_points):
            return []
        _, p, signs = self.open_subgoal
        with np.errstate(all="ignore"):
            return list(
                _iter_rational_points(points, np.flatnonzero(points.get_sign_mask(p, ANY ^ signs)))
            )


def _iter_simplest_points(points: Points) -> Iterator[dict[str, Expr]]:
    return _iter_rational_points(points, np.argsort(_get_point_complexity(points), kind="stable"))


def _iter_rounded_points(points: Points) -> Iterator[dict[str, Expr]]:
    """The points nearest to scale 1, with each real moved to a simple rational."""
    distances = sum(abs(np.log(abs(x) + (x == 0))) for x in points.values.values())
    for i in np.argsort(distances, kind="stable")[: config.MAX_CANDIDATE_POINTS]:
        values = {x: float(column[i]) for x, column in points.values.items()}
        if all(abs(value) < 1e6 for value in values.values()):
            yield {
                str(x.label): find_simplest_near(value, abs(value) / 8 * (x.kind == "real"))
                for x, value in values.items()
            }


def _get_point_complexity(points: Points) -> Array:
    """About the sum of the numerators and denominators, and more where they are not small."""
    total = np.where(points.get_round_mask(points.values), 0, 1e9)
    for column in points.values.values():
        sixtieths = np.rint(np.nan_to_num(column).clip(-1e6, 1e6) * 60).astype(int)
        total = total + (60 + abs(sixtieths)) // np.gcd(sixtieths, 60) + (sixtieths < 0)
    return total


def _iter_rational_points(points: Points, order: Array) -> Iterator[dict[str, Expr]]:
    for i in order[: config.MAX_CANDIDATE_POINTS]:
        values = {str(x.label): float(column[i]) for x, column in points.values.items()}
        if np.isfinite(list(values.values())).all():
            sequences = {name: _to_sequence(table[i]) for name, table in points.tables.items()}
            yield {name: _to_fraction(value) for name, value in values.items()} | sequences


def _to_fraction(value: float) -> Fraction:
    return Fraction(value) if value.is_integer() else find_simplest_near(value, 1e-13 * abs(value))


def _to_sequence(row: Array) -> Expr:
    """The sampled elements. The first extends to the left, and the last to the right."""
    *elements, last = (_to_fraction(float(x)) for x in np.nan_to_num(row.clip(-1e100, 1e100)))
    body: Expr = last
    for index, element in reversed(list(zip(config.SAMPLED_INDICES, elements, strict=False))):
        body = Node("if", (Node("<=", ("i", Fraction(index))), element, body))
    return Node("lambda", ("i", body))
