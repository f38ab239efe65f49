"""Cuts the states of a model with one state variable into intervals that share a move.

The intervals are read off the fitness at sample parameters. Their ends are then written as terms,
taken from the comparisons in the model.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np

from proofs.checker import process
from proofs.checker.errors import CertificateError
from proofs.checker.models import ONE, TRUE, ZERO
from proofs.checker.obligations import Obligations
from proofs.checker.process import conjoin, make_term, negate
from proofs.checker.rules import make_variables
from proofs.checker.semantics import SymbolicEvaluator
from proofs.checker.signs import SignTable
from proofs.checker.syntax import COMPARISONS, Expr, Node, get_free_names, iter_subterms, substitute
from proofs.language.terms import poly_to_expr
from proofs.numeric.arrays import Array
from proofs.theorems.screening import Sample, estimate

_SMALL_SIZE, _MAX_SIZE = 60, 1100  # longer strings are read only where samples are scarce
_MIN_SAMPLES, _MAX_SEGMENTS, _MAX_LAYOUTS = 6, 8, 2
INACTIVE, UP, DOWN, JUMP_UP, JUMP_DOWN, STUCK = [
    "inactive",
    "up",
    "down",
    "jump-up",
    "jump-down",
    "stuck",
]


class Segment(NamedTuple):
    """The states from `first` to `last`. Their move leads one step on, or jumps to `target`."""

    kind: str
    when: Expr
    first: Expr
    last: Expr
    target: Expr | None = None

    @property
    def is_upward(self) -> bool:
        return self.kind in (UP, JUMP_UP)


class Layout(NamedTuple):
    segments: tuple[Segment, ...]  # in ascending order, inactive ones too
    samples: tuple[Sample, ...]  # those that have this layout


class _Run(NamedTuple):
    kind: str
    last: int
    target: int


def simplify(term: Expr, obligations: Obligations) -> Expr:
    """The normal form of `term`, if it needs no case split."""
    evaluator = SymbolicEvaluator(SignTable(), make_variables(obligations.claim))
    try:
        return poly_to_expr(evaluator.evaluate_term(term))
    except CertificateError:
        return term


def resolve_branches(term: Expr, point: Mapping[str, float]) -> Expr:
    """`term` with each `if`, `min`, `max` and `abs` replaced by the branch taken at `point`."""
    match term:
        case Node("if", (condition, then, otherwise)):
            return resolve_branches(then if estimate(condition, point) == 1 else otherwise, point)
        case Node("min" | "max" as op, args):
            choose = min if op == "min" else max
            return resolve_branches(choose(args, key=lambda x: float(estimate(x, point))), point)
        case Node("abs", (inner,)):
            return resolve_branches(Node("max", (inner, Node("neg", (inner,)))), point)
        case Node("+" | "*" | "/" | "neg" as op, args):
            return Node(op, tuple(resolve_branches(x, point) for x in args))
    return term


def find_slope(term: Expr, x: str, samples: Sequence[Sample]) -> Fraction | None:
    """The coefficient of `x` in `term`, if that is linear with one non-zero rational slope."""
    values = (estimate(term, {**s.floats, x: np.array([0.0, 1, 2, 7])}) for s in samples)
    slopes = np.array([np.diff(row) / [1, 1, 5] for row in values])
    if not np.isfinite(slopes).all() or not np.allclose(slopes, slopes[0, 0]):
        return None
    return Fraction(slopes[0, 0]).limit_denominator(1000) or None


def iter_layouts(
    obligations: Obligations, samples: Sequence[Sample], invariant: Expr
) -> Iterator[Layout]:
    """The layouts that the most samples have, the longer samples counting for more."""
    if len(obligations.parent) > 1:
        return
    groups: dict[tuple[str, ...], list[tuple[Sample, list[_Run]]]] = defaultdict(list)
    for index, sample in enumerate(samples):
        if sample.sizes[0] <= (_MAX_SIZE if index < _MIN_SAMPLES else _SMALL_SIZE):
            runs = _list_runs(obligations, sample, invariant)
            groups[tuple(run.kind for run in runs)].append((sample, runs))
    ranked = sorted(groups.values(), key=lambda group: -sum(x.sizes[0] for x, _ in group))
    for group in ranked[:_MAX_LAYOUTS]:
        if len(group[0][1]) <= _MAX_SEGMENTS and (
            layout := _fit_layout(obligations, group, invariant)
        ):
            yield layout


def _list_runs(obligations: Obligations, sample: Sample, invariant: Expr) -> list[_Run]:
    model, [(x, y)] = obligations.model, obligations.child.items()
    counts = np.arange(sample.sizes[0] + 1.0)
    columns: dict[str, Array | float] = {**sample.floats, x: counts}
    fitness, is_goal = estimate(model.fitness, columns), estimate(model.goal, columns) == 1
    is_active = estimate(conjoin(model.feasible, negate(model.goal), invariant), columns) == 1
    pairs = {**columns, x: counts[:, None], y: counts}
    is_reachable = process.is_reachable(model, obligations.child)
    is_accepted = (
        estimate(conjoin(process.is_accepted(model, obligations.child), is_reachable), pairs) == 1
    )
    improves = is_accepted & ((fitness > fitness[:, None]) | is_goal)

    def list_moves(state: int) -> list[tuple[str, int]]:
        """The nearest improvements, the best first."""
        targets = np.flatnonzero(improves[state])
        if not is_active[state] or not len(targets):
            return [(STUCK if is_active[state] else INACTIVE, 0)]
        distance = abs(targets - state).min()
        nearest = sorted(targets[abs(targets - state) == distance], key=lambda t: (-fitness[t], -t))
        neighbors = [i for i in (state - 1, state + 1) if 0 <= i < len(counts) and is_active[i]]
        if distance == 1 and all(fitness[i] != fitness[state] for i in neighbors):
            return [(UP if target > state else DOWN, 0) for target in nearest]
        return [(JUMP_UP if target > state else JUMP_DOWN, int(target)) for target in nearest]

    options = [list_moves(state) for state in range(len(counts))]
    moves: list[tuple[str, int]] = []
    for state, own in enumerate(options):
        adjacent = [*moves[-1:], *(options[state + 1] if state + 1 < len(options) else [])]
        moves.append(next((move for move in adjacent if move in own), own[0]))
    runs = groupby(range(len(moves)), moves.__getitem__)
    return [_Run(kind, max(states), target) for (kind, target), states in runs]


def _fit_layout(
    obligations: Obligations, group: Sequence[tuple[Sample, list[_Run]]], invariant: Expr
) -> Layout | None:
    samples = tuple(sample for sample, _ in group)
    columns = {name: np.array([s.floats[name] for s in samples]) for name in samples[0].floats}
    cuts = [
        (when, end, estimate(end, columns))
        for when, end in _iter_cuts(obligations, samples, invariant)
    ]

    def fit_cut(values: Sequence[int]) -> tuple[Node, Expr] | None:
        return next(((when, end) for when, end, ends in cuts if (ends == values).all()), None)

    segments: list[Segment] = []
    before: list[Expr] = []
    first: Expr = ZERO
    for runs in zip(*(runs for _, runs in group), strict=True):
        cut, target = fit_cut([run.last for run in runs]), fit_cut([run.target for run in runs])
        if cut is None or target is None:
            return None
        is_last = len(segments) + 1 == len(group[0][1])
        when = conjoin(*before, *[cut[0]] * (not is_last))
        is_jump = runs[0].kind in (JUMP_UP, JUMP_DOWN)
        segments.append(Segment(runs[0].kind, when, first, cut[1], target[1] if is_jump else None))
        before = [Node("<" if cut[0].op == "<=" else "<=", cut[0].args[::-1])]
        first = simplify(make_term("a + 1", a=cut[1]), obligations)
    return Layout(tuple(segments), samples)


def _iter_cuts(
    obligations: Obligations, samples: Sequence[Sample], invariant: Expr
) -> Iterator[tuple[Node, Expr]]:
    """Conditions `x < r` or `x <= r`, each with the greatest integer that meets it."""
    model, [(x, size)] = obligations.model, obligations.model.blocks
    roots: list[Expr] = [size, ZERO]
    for part in iter_subterms(Node("and", (model.goal, model.feasible, invariant, model.fitness))):
        for left, right in _iter_compared_terms(part):
            difference = make_term("a - b", a=left, b=right)
            is_closed = get_free_names(difference) <= {x, *samples[0].floats}
            if is_closed and (slope := find_slope(difference, x, samples)):
                roots.append(make_term("-a/b", a=substitute(difference, {x: ZERO}), b=slope))
    for shift in (ZERO, ONE, -ONE):
        for root in dict.fromkeys(simplify(Node("+", (r, shift)), obligations) for r in roots):
            yield Node("<=", (x, root)), simplify(make_term("floor(r)", r=root), obligations)
            yield Node("<", (x, root)), simplify(make_term("ceil(r) - 1", r=root), obligations)


def _iter_compared_terms(expr: Expr) -> Iterator[tuple[Expr, Expr]]:
    if isinstance(expr, Node) and expr != TRUE:
        if expr.op in (*COMPARISONS, "min", "max"):
            yield from combinations(expr.args, 2)
        elif expr.op == "abs":
            yield expr.args[0], ZERO
