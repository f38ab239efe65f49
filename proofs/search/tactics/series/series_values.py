"""Finds the value of an infinite sum, and records it as a rewrite.

The partial sums have a closed form with a limit, or the term is a combination of such a one, of
inverse squares and of terms of the exponential series.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from proofs.checker.axioms import LemmaValue, SequenceValue
from proofs.checker.normal_form import (
    apply_function,
    exp,
    invert,
    is_integer,
    is_zero,
    log,
    substitute_atom,
)
from proofs.checker.polynomial import ONE, Atom, Poly, get_atoms, make_atom, to_poly
from proofs.checker.semantics import LOG_INDEX
from proofs.checker.signs import ZERO
from proofs.language.poly_structure import get_atoms_of_kind, make_term, split_linear
from proofs.search.binders.instances import apply_library_lemma
from proofs.search.binders.ranges import enter_binder, get_range_case, make_fresh_variable
from proofs.search.binders.sequence_values import (
    compose_sequence,
    get_sequence,
    make_binder,
    make_sequence,
)
from proofs.search.context import Context
from proofs.search.rewriting import (
    evaluate_series_term,
    evaluate_term_or_unknown_sign,
    simplify_poly,
)
from proofs.search.tactics.series.antiderivatives import (
    expand_partial_fractions,
    find_antidifference,
    group_by_dependence,
)
from proofs.search.tactics.series.decay import find_constant, find_growth, is_decaying, split_limit
from proofs.search.tactics.series.proposals import propose_antidifference
from proofs.search.tactics.series.recurrences import apply_hypothesis
from proofs.search.tactics.series.steps import evaluate_simplified_term, find_threshold


def get_convergence_indicator(x: Atom) -> Poly:
    kind = x.kind.replace("Sum", "Summable").replace("Integral", "Integrable")
    return make_atom(kind, x.args, x.label).poly


def get_tail(x: Atom, start: Poly) -> Atom:
    """The infinite sum x from another index on."""
    return make_atom("SumInf", (start, *x.args[1:]), x.label)


def get_positive_start(ctx: Context, low: Poly) -> Poly:
    """A simple term that is at least `low` and at least 1."""
    options = (x for x in (low, ONE, low + 1) if ctx.prove(x - low) and ctx.prove(x - 1))
    return next(options, low * low + 1)


def apply_value_lemma(
    ctx: Context, x: Atom, lemma_id: str, depth: int, /, **values: LemmaValue
) -> bool:
    """Apply a lemma whose last conclusion is an equation for x, and rewrite x by it from now on."""
    facts = apply_library_lemma(ctx, lemma_id, depth, **values)
    if not facts or not (form := split_linear(facts[-1], x)) or form[0].number not in (1, -1):
        return False
    ctx.rewrites.setdefault(x, -form[1] * form[0])
    return True


def evaluate_series(ctx: Context, x: Atom, depth: int, use_sympy: bool = False) -> bool:
    """Prove that the infinite sum x converges, and add its value to `ctx.rewrites`.

    The tail of a known series from a symbolic index is simpler than its value, and is kept.
    """
    if x in ctx.rewrites or (x, "tail") in ctx.processed:
        return True
    if not ctx.is_untried(x, use_sympy, level=depth):
        return False
    inside, t = enter_binder(ctx, x)
    term = evaluate_term_or_unknown_sign(inside.ensure_initialized(), x, t.poly)
    if isinstance(term, tuple):
        last = find_threshold(inside, *term, t)
        is_evaluated = last is not None and _evaluate_from(ctx, x, last + 1, depth)
    elif term is not None:
        term = simplify_poly(inside, term)[0]
        if (
            term
            and (growth := find_growth(inside, term, t))
            and not is_decaying(inside, growth, -1)
        ):
            use_sympy = False
        is_evaluated = _evaluate_by_limit(ctx, x, term, depth, use_sympy) or any(
            _evaluate_by_known_series(ctx, x, term, part, depth)
            for part in islice(_iter_known_parts(inside, term, t), 1)
        )
    else:
        is_evaluated = False
    return is_evaluated or ctx.record_failure(x, use_sympy, level=depth)


def _evaluate_from(ctx: Context, x: Atom, start: Poly, depth: int) -> bool:
    """Split off the terms before `start`."""
    low, f = x.args[0], get_sequence(x)
    return (
        ctx.prove(start - low, True)
        and evaluate_series(ctx, get_tail(x, start), depth)
        and apply_value_lemma(ctx, x, "series-split", 0, a=low, b=start, f=f)
    )


def _evaluate_by_limit(ctx: Context, x: Atom, term: Poly, depth: int, use_sympy: bool) -> bool:
    inside, t = enter_binder(ctx, x)
    closed = find_antidifference(inside, term, t)
    if closed is None and use_sympy:
        closed = propose_antidifference(inside, term, t)
    return closed is not None and evaluate_telescoping_series(ctx, x, closed, depth)


def evaluate_telescoping_series(ctx: Context, x: Atom, closed: Poly, depth: int) -> bool:
    """The term of x at t is closed(t) - closed(t - 1), where t is from `enter_binder`."""
    (inside, t), low = enter_binder(ctx, x), x.args[0]
    term, first = evaluate_series_term(inside, x, t.poly), get_positive_start(ctx, low)
    if term is None or not inside.prove_defined(closed):
        return False
    closed = simplify_poly(inside, closed)[0]
    if not (parts := split_limit(inside, closed, t)):
        return False
    _, tail, growth = parts
    value = substitute_atom(term - tail, t, low)
    far = get_range_case(ctx, t, first, None)
    if (constant := find_constant(far, tail, growth, t, first) if tail else Poly()) is None:
        return False
    s = make_fresh_variable(far, is_integer=True)
    partial = apply_function("Sum", (low, t.poly, *x.args[2:]), x.label)
    equation = substitute_atom(partial - value - tail, t, s.poly)
    far.ensure_initialized()
    if not (partial.atom and apply_hypothesis(far, equation, ZERO, s, low, t.poly, depth)):
        return False
    far.rewrites[partial.atom] = value + tail
    bounds = {"N": first, "L": value, "C": constant, "d": growth.degree, "q": exp(growth.rate)}
    return apply_value_lemma(ctx, x, "series-limit", depth + 1, a=low, f=get_sequence(x), **bounds)


class _KnownPart(NamedTuple):
    """A part `scale*sequence[t + shift]` of a term. The library sums the sequence from `first`."""

    lemma_id: str
    values: dict[str, Poly]
    sequence: SequenceValue
    first: int
    shift: Poly
    scale: Poly


def _iter_known_parts(ctx: Context, term: Poly, t: Atom) -> Iterator[_KnownPart]:
    groups = group_by_dependence(expand_partial_fractions(ctx, term, t), t)
    for monomial in sorted(groups, key=lambda m: -dict(m).get(t, 0)):
        part, scale = make_term(monomial), groups[monomial]
        match monomial:
            case ((x, -2),) if (form := split_linear(x.base or x.poly, t)) and form[0] == ONE:
                if is_integer(form[1]):
                    yield _KnownPart("basel", {}, compose_sequence("1/k^2"), 1, form[1], scale)
        for y in get_atoms_of_kind(part, ("Sum",)):
            offset, degree = y.args[1] - t.poly, dict(monomial).get(t, 0)
            if y.label != LOG_INDEX or t in get_atoms(offset) or degree < 0 or degree % 1:
                continue
            power = part * exp(y.poly) * invert(t.poly ** int(degree))
            if (
                form := split_linear(log(power), t) if power != ONE else (Poly(), Poly())
            ) and not form[1]:
                base, shift = exp(form[0]), offset - degree
                sequence = compose_sequence("x^k/factorial(k)", x=base)
                scale = scale * exp(-form[0] * shift)
                yield _KnownPart("exponential-series", {"x": base}, sequence, 0, shift, scale)


def has_known_part(ctx: Context, x: Atom) -> bool:
    inside, t = enter_binder(ctx, x)
    term = evaluate_simplified_term(inside, x, t)
    return term is not None and any(_iter_known_parts(inside, term, t))


def _evaluate_by_known_series(
    ctx: Context, x: Atom, term: Poly, part: _KnownPart, depth: int
) -> bool:
    (inside, t), low = enter_binder(ctx, x), x.args[0]
    start, first = low + part.shift, to_poly(part.first)
    if not ctx.prove(start - first):
        return _evaluate_from(ctx, x, first - part.shift, depth)
    shifted = compose_sequence("f[k - a + b]", f=part.sequence, a=low, b=start)
    sequence = shifted if part.shift else part.sequence
    whole, tail, own = (
        make_binder(ctx, "SumInf", limit, Poly(), f)
        for limit, f in ((first, part.sequence), (start, part.sequence), (low, sequence))
    )
    if not (
        whole and tail and own and apply_value_lemma(ctx, whole, part.lemma_id, 0, **part.values)
    ):
        return False
    if tail != whole and not apply_value_lemma(
        ctx, tail, "series-split", 0, a=first, b=start, f=part.sequence
    ):
        return False
    if own != tail and not apply_value_lemma(
        ctx, own, "series-shift", depth, a=low, b=start, f=part.sequence, g=sequence
    ):
        return False
    if start.number is None:
        for y in (tail, own):
            ctx.processed.add((y, "tail"))
            ctx.rewrites.pop(y, None)
    if x == own:
        return True
    known_term = evaluate_term_or_unknown_sign(inside, own, t.poly)
    if not isinstance(known_term, Poly):
        return False
    rest = simplify_poly(inside, term - part.scale * known_term)[0]
    g, v = sequence, Poly()
    if not is_zero(rest):
        g, v = make_sequence(rest, t), ONE
        other = make_binder(ctx, "SumInf", low, Poly(), g)
        if not (other and evaluate_series(ctx, other, depth)):
            return False
    sequences = {"f": sequence, "g": g, "h": get_sequence(x)}
    return apply_value_lemma(ctx, x, "series-linear", depth, a=low, u=part.scale, v=v, **sequences)
