"""Brings a polynomial into its simplest form in a context: equations applied, logarithms split."""

from collections.abc import Iterator

from proofs.checker.axioms import split_last_term
from proofs.checker.errors import CertificateError
from proofs.checker.normal_form import log, substitute_atom
from proofs.checker.polynomial import Atom, Poly, get_atoms, sum_polys, to_poly
from proofs.checker.semantics import SymbolicEvaluator, UncheckedSeriesError, bind_term_names
from proofs.checker.signs import ZERO, UnknownSignError
from proofs.language.poly_structure import (
    ROUNDED,
    SERIES,
    factorize,
    get_atoms_of_kind,
    has_powers,
    has_variables,
    reads_sequence,
    split_integer_power,
)
from proofs.numeric.numbers import get_unique_integer
from proofs.numeric.precision import working_precision
from proofs.search import config
from proofs.search.binders.instances import apply_library_lemma
from proofs.search.context import Context, Goal
from proofs.search.sampling.balls import evaluate_ball


def simplify_poly(ctx: Context, p: Poly, thorough: bool = True) -> tuple[Poly, list[Poly]]:
    """(q, zeros): p is q plus these polynomials, each known to be 0. q gets the sign of p."""
    start, zeros = p, []
    for _ in range(config.MAX_REWRITES):
        options = _iter_all_rewrites(ctx, p) if thorough else _iter_equation_rewrites(ctx, p)
        found = next(
            ((x, new, q) for x, new in options if (q := substitute_atom(p, x, new)) != p), None
        )
        if not found or not ctx.apply_axiom("subst", p, found[0].poly, found[1]):
            break
        ctx.search.budget.spend(2 + len(p) // 4)
        zeros.append(p - found[2])
        p = found[2]
    for side in (1, -1) if zeros else ():
        if ctx.is_entailed(old := start * side):
            ctx.conclude_from_rows(
                Goal(p * side, ctx.is_entailed(old, True)), [old], *([z * -side] for z in zeros)
            )
    return p, zeros


def _iter_equation_rewrites(ctx: Context, p: Poly) -> Iterator[tuple[Atom, Poly]]:
    """Binders come first: once a variable inside one is replaced, it is another atom."""
    rewrites = [(x, new) for x, new in ctx.rewrites.items() if x in get_atoms(p)]
    return iter(sorted(rewrites, key=lambda rewrite: len(rewrite[0].args) < 2))


def _iter_all_rewrites(ctx: Context, p: Poly) -> Iterator[tuple[Atom, Poly]]:
    yield from _iter_equation_rewrites(ctx, p)
    for x in get_atoms_of_kind(p, ("log", *ROUNDED)):
        if (x, "rewrite") not in ctx.processed:
            ctx.processed.add((x, "rewrite"))
            ctx.search.budget.run_atomically(_find_rewrite, ctx, x)
        if x in ctx.rewrites:
            yield x, ctx.rewrites[x]
    series = get_atoms_of_kind(p, SERIES)
    for x in get_atoms_of_kind(p, ROUNDED):
        if (
            ctx.table.has_signs(x.poly - x.args[0], ZERO)
            and not any(x in y.inside for y in series)
            and has_powers(x.args[0])
        ):
            yield x, x.args[0]
    for x in reversed(series):
        if should_peel(ctx, x, series) and (new := peel_last_term(ctx, x)) is not None:
            yield x, new
        elif (x.kind, x.label) == ("Sum", "$0") and ctx.is_entailed(x.args[1] - x.args[0] + 1):
            values = dict(zip("abc", x.args, strict=True))
            if facts := apply_library_lemma(ctx, "sum-constant", **values):
                yield x, x.poly - facts[0]


def _find_rewrite(ctx: Context, x: Atom) -> None:
    new = _split_logarithm(ctx, x) if x.kind == "log" else _evaluate_rounding(ctx, x)
    if new is not None:
        ctx.rewrites[x] = new


def _split_logarithm(ctx: Context, x: Atom) -> Poly | None:
    argument = x.args[0]
    if argument.number is not None:
        return None
    if (held := argument.atom) and held.kind == "Hold":
        return _expand_held_logarithm(ctx, x, held)
    unit, factors = factorize(argument)
    if not unit or (unit.number and [count for _, count in factors] == [1]):
        return None
    if has_powers(argument) and argument.get(()) and sum(len(f) > 1 for f, _ in factors) == 1:
        return None  # log(1 + z) is best left as it is
    sides = [ctx.determine_sign(factor) for factor, _ in factors]
    if not all(sides):
        return None
    parts = (
        log(factor * side) * count for (factor, count), side in zip(factors, sides, strict=True)
    )
    return sum_polys([log(unit * ctx.get_strict_sign(unit)), *parts])


def _expand_held_logarithm(ctx: Context, x: Atom, held: Atom) -> Poly | None:
    return log(held.args[0]) if ctx.apply_axiom("subst", x.poly, held.poly, held.args[0]) else None


def _record_integer_power(ctx: Context, x: Atom) -> None:
    """The floor of an integer power is that power."""
    u = x.args[0]
    found = (
        split_integer_power(u)
        if len(u) == 1 and has_powers(u) and ctx.is_entailed(u, True)
        else None
    )
    if found and ctx.prove(found[0], True) and ctx.prove(found[1]):
        ctx.apply_axiom("whole", *found)


def _evaluate_rounding(ctx: Context, x: Atom) -> Poly | None:
    if has_variables(x):
        _record_integer_power(ctx, x)
        return None
    with working_precision(2048):
        integer = get_unique_integer(evaluate_ball(x.poly), 2048)
    if integer is None or not ctx.apply_axiom("round", x.poly):
        return None
    side = 1 if x.kind == "floor" else -1
    gap, excess = (x.args[0] - x.poly) * side, (x.args[0] - int(integer)) * side
    surplus = (x.poly - int(integer)) * side
    if ctx.prove(excess) and ctx.prove(1 - excess, True):
        ctx.conclude_from_rows(Goal(surplus + 1, True), [excess], [1 - gap])
        ctx.conclude_from_rows(Goal(1 - surplus, True), [1 - excess], [gap])
    return to_poly(int(integer)) if ctx.table.has_signs(surplus, ZERO) else None


def should_peel(ctx: Context, x: Atom, series: tuple[Atom, ...]) -> bool:
    """Whether the series is short, or a few terms longer than another with the same start."""
    low, high = x.args[:2]
    same_start = [y for y in series if (y.kind, y.args[0]) == (x.kind, low)]
    if reads_sequence(x):  # a fact, such as an induction hypothesis, may have the shorter one
        known = (y for fact in ctx.facts for y in get_atoms_of_kind(fact, (x.kind,)))
        same_start += [y for y in known if (y.label, y.args[0]) == (x.label, low)]
    excesses = [(high - y.args[1]).number for y in same_start] + [(high - low + 2).number]
    return ctx.is_entailed(low - high, True) or any(
        excess is not None and 0 < excess <= config.MAX_PEELED_TERMS for excess in excesses
    )


def peel_last_term(ctx: Context, x: Atom) -> Poly | None:
    """The series as its last term and the rest, or as empty."""
    low, high = x.args[:2]
    if not ctx.is_entailed(high - low):
        ctx.prove(high - low) or ctx.prove(low - high, True)
    if ctx.is_entailed(low - high, True) or (
        ctx.is_entailed(high - low) and evaluate_series_term(ctx, x, high) is not None
    ):
        return split_last_term(ctx.table, x) if ctx.apply_axiom("peel", x.poly) else None
    return None


def evaluate_series_term(ctx: Context, x: Atom, index: Poly) -> Poly | None:
    found = evaluate_term_or_unknown_sign(ctx, x, index)
    return found if isinstance(found, Poly) else None


def evaluate_term_or_unknown_sign(
    ctx: Context, x: Atom, index: Poly
) -> Poly | tuple[Poly, int] | None:
    """The term of a series at an index, or else the sign that it depends on."""
    while True:
        try:
            return SymbolicEvaluator(ctx.table, bind_term_names(x, index)).evaluate_term(x.label)
        except UnknownSignError as unknown:
            ctx.determine_sign(unknown.poly, 1)
            known = ctx.table.get_signs(unknown.poly)
            if known & unknown.signs and known & ~unknown.signs:
                return unknown.poly, unknown.signs
        except UncheckedSeriesError as unchecked:
            if not ctx.search.define(ctx, unchecked.series):
                return None
        except CertificateError:
            return None
