"""The rules without a sub-proof. Each checks its side conditions, and a step adds its facts."""

from collections.abc import Mapping
from typing import NamedTuple

from proofs.checker.claims import Claim
from proofs.checker.errors import require
from proofs.checker.limits import MAX_TAYLOR_ORDER
from proofs.checker.normal_form import (
    apply_function,
    exp,
    expand_exp_series,
    get_binder_type,
    is_integer,
    is_zero,
    log,
    substitute_atom,
)
from proofs.checker.polynomial import Atom, Poly, multiply_polys, sum_polys
from proofs.checker.semantics import SymbolicEvaluator, bind_term_names, get_index_range
from proofs.checker.signs import NEGATIVE, NONNEGATIVE, POSITIVE, ZERO, SignTable
from proofs.checker.syntax import Expr, Node, substitute

QUANTIFIER_KINDS = ("All", "AllInf", "AllReal", "AllRealInf")


def require_atom(p: Poly, *kinds: str) -> Atom:
    x = p.atom
    require(x is not None and (not kinds or x.kind in kinds), "not an atom of the right kind")
    return x  # type: ignore[return-value]


def add_exp_bound(table: SignTable, u: Poly, order: int) -> None:
    """exp(u) >= 1 + u + ... + u^n/n! for odd n."""
    require(0 < order <= MAX_TAYLOR_ORDER and order % 2, "the order must be odd, and small")
    table.add(exp(u) - expand_exp_series(u, order), NONNEGATIVE)


def add_exp_order(table: SignTable, u: Poly, v: Poly) -> None:
    """u - v and exp(u) - exp(v) have the same sign."""
    small, large = u - v, exp(u) - exp(v)
    signs = table.get_signs(small) & table.get_signs(large)
    table.add(small, signs).add(large, signs)


def add_rounding_bounds(table: SignTable, rounded: Poly) -> None:
    """0 <= u - floor(u) < 1, and 0 <= ceil(u) - u < 1."""
    x = require_atom(rounded, "floor", "ceil")
    distance = x.args[0] - rounded if x.kind == "floor" else rounded - x.args[0]
    table.add(distance, NONNEGATIVE).add(1 - distance, POSITIVE)


def add_integer_power(table: SignTable, base: Poly, k: Poly) -> None:
    """b^k == floor(b^k) for integers b > 0 and k >= 0."""
    require(is_integer(base) and is_integer(k), "the base and the exponent must be integers")
    require(
        table.has_signs(base, POSITIVE) and table.has_signs(k, NONNEGATIVE), "a sign is not known"
    )
    power = exp(k * log(base))
    table.add(power - apply_function("floor", (power,)), ZERO)


def add_substitution(table: SignTable, p: Poly, old: Poly, new: Poly) -> None:
    """p == p[old := new] for an atom `old` that equals `new`."""
    x = require_atom(old)
    require(
        (x.kind == "log" and is_zero(exp(new) - x.args[0]))
        or (x.kind == "Hold" and new == x.args[0])
        or table.has_signs(old - new, ZERO),
        "the two are not known to be equal",
    )
    result = substitute_atom(p, x, new)
    table.add(p - result, ZERO)


def add_last_term(table: SignTable, series: Poly) -> None:
    """A sum is 0 if its range is empty, and else its last term plus the rest. So for products."""
    table.add(series - split_last_term(table, require_atom(series, "Sum", "Prod")), ZERO)


def split_last_term(table: SignTable, x: Atom) -> Poly:
    low, high, *parameters = x.args
    if not table.decide_sign(high - low, NONNEGATIVE):
        return Poly() + (x.kind == "Prod") * 1
    rest = apply_function(x.kind, (low, high - 1, *parameters), x.label)
    last = SymbolicEvaluator(table, bind_term_names(x, high)).evaluate_term(x.label)
    return rest + last if x.kind == "Sum" else rest * last


def check_contradiction(table: SignTable, rows: list[list[Poly]]) -> None:
    """Products that are at least 0, one of them positive, cannot add up to 0."""
    require_positive_sum(table, rows)
    require(is_zero(sum_polys(map(multiply_polys, rows))), "the rows do not add up to 0")


def require_positive_sum(table: SignTable, rows: list[list[Poly]]) -> None:
    signs = [table.get_product_signs(row) for row in rows]
    require(not any(s & NEGATIVE for s in signs), "a row may be negative")
    require(not all(s & ZERO for s in signs), "no row is positive")


def check_quantifier_instance(table: SignTable, indicator: Poly, index: Poly) -> None:
    """A condition that is true at every index of a range is true at `index` in that range."""
    x = require_atom(indicator, *QUANTIFIER_KINDS)
    low, high = get_index_range(x)
    require(table.has_signs(indicator, POSITIVE), "the quantifier is not known to be true")
    require(get_binder_type(x.kind) == "real" or is_integer(index), "the index must be an integer")
    require(
        table.has_signs(index - low, NONNEGATIVE)
        and (high is None or table.has_signs(high - index, NONNEGATIVE)),
        "the index is not known to be in the range",
    )
    truth = SymbolicEvaluator(table, bind_term_names(x, index)).evaluate_condition(x.label)
    require(not truth, "the condition is true at the index")


class SequenceValue(NamedTuple):
    """The sequence `index -> body`. Each other free variable of `body` is in `parameters`."""

    index_name: str
    body: Expr
    parameters: Mapping[str, Poly]


type LemmaValue = Poly | SequenceValue


def instantiate_lemma(
    lemma: Claim, values: Mapping[str, LemmaValue]
) -> tuple[list[Expr], Expr, dict[str, Poly]]:
    """Return the assumptions and `show` with the sequences replaced, and the value of each name."""
    names: dict[str, Poly] = {}
    sequences: dict[str, Expr] = {}
    for name, value in values.items():
        if isinstance(value, Poly):
            names[name] = value
            continue
        renamed = {x: f"{name}.{x}" for x in value.parameters}
        names |= {renamed[x]: parameter for x, parameter in value.parameters.items()}
        sequences[name] = substitute(Node("lambda", (value.index_name, value.body)), renamed)
    conditions = (*lemma.assume, lemma.show)
    *assume, show = (substitute(x, sequences) for x in conditions) if sequences else conditions
    return assume, show, names


def check_lemma_instance(table: SignTable, lemma: Claim, values: Mapping[str, LemmaValue]) -> None:
    """A proved claim cannot fail at an admissible point."""
    expected = {*lemma.variables, *lemma.sequences}
    require(values.keys() == expected, "each variable of the lemma needs a value")
    assume, show, names = instantiate_lemma(lemma, values)
    require(all(is_integer(names[name]) for name in lemma.ints), "a value must be an integer")
    evaluator = SymbolicEvaluator(table, names)
    require(
        all(map(evaluator.evaluate_condition, assume)), "an assumption of the lemma is not true"
    )
    truth = evaluator.evaluate_condition(show)
    # The term that replaces a sequence may be undefined where the lemma is true.
    require(truth is False if lemma.sequences else not truth, "the lemma is not contradicted")
