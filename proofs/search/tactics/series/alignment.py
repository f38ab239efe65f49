"""Splits, shifts and reverses ranges, until the binders of a goal can be compared termwise."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from proofs.checker.normal_form import is_integer
from proofs.checker.polynomial import Atom, Poly, get_atoms
from proofs.checker.semantics import LOG_INDEX, get_index_range
from proofs.language.poly_structure import ROUNDED, get_atoms_of_kind, reads_sequence, split_linear
from proofs.search.binders.instances import apply_library_lemma
from proofs.search.binders.quantifiers import (
    get_element_patterns,
    get_quantifiers,
    is_recurrence,
    iter_matching_indices,
)
from proofs.search.binders.ranges import enter_binder
from proofs.search.binders.sequence_values import compose_sequence, get_sequence
from proofs.search.context import Context, Goal
from proofs.search.registry import Stage, register_tactic
from proofs.search.rewriting import evaluate_term_or_unknown_sign
from proofs.search.tactics.series.steps import (
    LEMMA_PREFIXES,
    find_threshold,
    get_open_binders,
    get_related_binders,
    has_cases,
    prove_by_rewriting,
)

_KINDS = tuple(LEMMA_PREFIXES)


class Rewrite(NamedTuple):
    """The library lemma `PREFIX-name` at these values gives `binder` another form."""

    binder: Atom
    name: str
    values: dict[str, Poly]


def _get_binders(p: Poly) -> list[Atom]:
    return [x for x in reversed(get_atoms_of_kind(p, _KINDS)) if x.label != LOG_INDEX]


def _is_plain(x: Atom) -> bool:
    return x.kind in ("Sum", "Prod") and not reads_sequence(x) and not has_cases(x)


@register_tactic(
    atoms=_KINDS,
    condition=lambda p: not all(map(_is_plain, _get_binders(p))),
    stage=Stage.UNFACTORED,
    min_depth=0,
)
def prove_by_aligning_ranges(ctx: Context, goal: Goal, depth: int) -> bool:
    """Splits commute, so only the first is tried."""
    binders = _get_binders(goal.poly)
    shifts = islice(_iter_shifts(ctx, goal.poly, binders), 2 + depth)
    splits = islice(
        (
            y
            for x in binders
            for y in _iter_splits(ctx, x, _iter_breakpoints(ctx, goal.poly, x, depth))
        ),
        1,
    )
    guesses = _iter_guessed_splits(ctx, goal.poly, binders) if depth else ()
    return any(
        _apply_rewrite(ctx, goal, rewrite, depth)
        for rewrites in (shifts, splits, guesses)
        for rewrite in rewrites
    )


@register_tactic(
    atoms=("Sum", "Prod"),
    condition=lambda p: len(xs := _get_binders(p)) > 1 and all(map(_is_plain, xs)),
    stage=Stage.UNFACTORED,
    min_depth=2,
    depth_cost=1,
)
def prove_plain_sums_by_aligning(ctx: Context, goal: Goal, depth: int) -> bool:
    return prove_by_aligning_ranges(ctx, goal, depth)


def _apply_rewrite(ctx: Context, goal: Goal, rewrite: Rewrite, depth: int) -> bool:
    x, name, values = rewrite
    f = get_sequence(x)
    values = {"a": x.args[0], "b": x.args[1]} | values
    if (x.kind, name) == ("SumInf", "shift"):
        g = compose_sequence("f[k - a + b]", f=f, a=values["a"], b=values["b"])
        facts = apply_library_lemma(ctx, "series-shift", f=f, g=g, **values)
    else:
        facts = apply_library_lemma(ctx, f"{LEMMA_PREFIXES[x.kind]}-{name}", f=f, **values)
    if not facts or not (form := split_linear(facts[-1], x)) or form[0].number not in (1, -1):
        return False
    new = -form[1] * form[0]
    if name != "split":
        ctx.processed |= {(y, "shifted") for y in get_atoms_of_kind(new, (x.kind,))}
    return prove_by_rewriting(ctx, goal, x, new, depth)


def _iter_shifts(ctx: Context, p: Poly, binders: list[Atom]) -> Iterator[Rewrite]:
    """Make the index of an element the binder's own, or move a range onto another."""
    related = get_related_binders(ctx, p, *_KINDS)
    movable = [x for x in binders if x.kind != "Integral" and (x, "shifted") not in ctx.processed]
    for x in movable if len(related) > 1 else ():
        patterns = {pattern[1:] for pattern in get_element_patterns(x)}
        if len(patterns) == 1 and is_integer((pattern := patterns.pop())[1]):
            slope, offset = pattern
            if slope == 1 and offset:
                yield _make_shift(x, offset)
            elif slope == -1 and x.kind == "Sum":
                yield Rewrite(x, "reverse", {"d": offset})
    for x in movable:
        for y in (
            y for y in related if y != x and y.kind.endswith("Inf") == x.kind.endswith("Inf")
        ):
            distance = y.args[0] - x.args[0]
            if x.kind == "SumInf" or y.args[1] - x.args[1] == distance:
                if distance and is_integer(distance):
                    yield _make_shift(x, distance)
                if x.kind == "Sum" == y.kind and not reads_sequence(x):
                    yield Rewrite(x, "reverse", {"d": x.args[0] + y.args[1]})


def _make_shift(x: Atom, distance: Poly) -> Rewrite:
    if x.kind == "SumInf":
        return Rewrite(x, "shift", {"a": x.args[0] + distance, "b": x.args[0]})
    return Rewrite(x, "shift", {"d": distance})


def _iter_splits(ctx: Context, x: Atom, breakpoints: Iterable[Poly]) -> Iterator[Rewrite]:
    """Each split leaves two ranges that may be empty, but are not known to be."""
    step = int(x.kind != "Integral")
    low, high = get_index_range(x)
    for c in dict.fromkeys(breakpoints):
        lengths = [c - low + step, *([] if high is None else [high - c])]
        if (
            (is_integer(c) or not step)
            and not get_atoms(c) & {x}
            and not any(ctx.is_entailed(-length) for length in lengths)
            and all(map(ctx.holds_on_samples, lengths))
            and all(map(ctx.prove, lengths))
        ):
            yield Rewrite(x, "split", {"b": c + 1} if high is None else {"c": c})


def _iter_guessed_splits(ctx: Context, p: Poly, binders: list[Atom]) -> Iterator[Rewrite]:
    """A single sum whose term has cases is often cut at an integer that only its bound has."""
    if len(binders) == 1 and has_cases(x := binders[0]):
        for y in get_atoms_of_kind(p, ("int", *ROUNDED)):
            if y not in x.inside:
                yield from _iter_splits(ctx, x, (y.poly - 1, y.poly))


def _iter_breakpoints(ctx: Context, p: Poly, x: Atom, depth: int) -> Iterator[Poly]:
    """Where the first part of the range of x might end."""
    step = int(x.kind != "Integral")
    names = {pattern[0] for pattern in get_element_patterns(x)}
    quantifiers = [
        y
        for y in get_quantifiers(ctx)
        if names & {pattern[0] for pattern in get_element_patterns(y)} and not is_recurrence(y)
    ]
    for y in (*get_related_binders(ctx, p, *_KINDS, "Maximum"), *quantifiers):
        if y != x and y.label != LOG_INDEX and (y.kind == "Integral") == (x.kind == "Integral"):
            low, high = get_index_range(y)
            yield from (low - step, *([] if high is None else [high]))
    is_open = x in get_open_binders(ctx, p, x.kind)
    for q in (p, *(ctx.constraints if depth else ())) if is_open else ():
        for index in iter_matching_indices(x, q):
            yield from (index, index - 1)
    if has_cases(x):
        inside, t = enter_binder(ctx, x)
        unknown = evaluate_term_or_unknown_sign(inside, x, t.poly)
        if isinstance(unknown, tuple) and (last := find_threshold(inside, *unknown, t)) is not None:
            yield last
