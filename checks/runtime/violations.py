"""Compares a claim about a model with its exact chain, at one value of the parameters."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from checks.support.serialization import format_enclosure
from evolve.algorithms.analysis import Analysis
from evolve.algorithms.instance import State, make_instance
from evolve.markov import Enclosure
from proofs.checker.claims import Claim
from proofs.checker.models import Model
from proofs.checker.process import conjoin
from proofs.checker.quantities import EXPECTED_TIME, Bound, get_state_condition, list_bounds
from proofs.checker.syntax import Expr, Node, get_free_names, substitute
from proofs.language.printer import format_expr
from proofs.numeric.arrays import evaluate_array
from proofs.numeric.evaluate import enclose_value, evaluate_condition, evaluate_rational
from proofs.refute import Witness

MAX_STRING_LENGTH = 6  # up to this, each initial string of a prefix model is tried on its own
_MAX_HORIZONS = 3  # where N depends on the initial state


class Comparison(NamedTuple):
    """The initial state at which a bound is tightest. `excess` is positive if it looks violated."""

    bound: Bound
    point: dict[str, Expr]
    enclosure: Enclosure
    excess: float
    string: str = ""


def iter_comparisons(
    claim: Claim, model: Model, parameters: Mapping[str, Expr], start: State | None = None
) -> Iterator[Comparison]:
    """For each bound, the comparison at the tightest admissible initial state, or at `start`."""
    instance = make_instance(model, {name: parameters[name] for name in model.parameters})
    for bound in list_bounds(claim.show):
        is_worst = bound.is_upper != (bound.quantity.op == "state_probability")
        on_strings = model.is_prefix and instance.length <= MAX_STRING_LENGTH
        analysis = Analysis(instance, "worst" if is_worst else "best", on_strings)
        yield from _compare_bound(claim, bound, analysis, parameters, start)


def _compare_bound(
    claim: Claim,
    bound: Bound,
    analysis: Analysis,
    parameters: Mapping[str, Expr],
    start: State | None,
) -> Iterator[Comparison]:
    instance = analysis.instance
    starts = [x for x in analysis.starts if start in (None, analysis.get_counts(x))]
    if not starts:
        return
    names = instance.model.state_variables
    columns = {name: evaluate_array(value, {}) for name, value in parameters.items()}
    columns |= dict(zip(names, np.array([analysis.get_counts(x) for x in starts]).T, strict=True))
    on_start = conjoin(*(x for x in claim.assume if get_free_names(x) & {*names}))
    rows = (
        np.flatnonzero(evaluate_array(on_start, columns) == 1)
        if start is None
        else np.arange(len(starts))
    )
    limits = evaluate_array(bound.limit, columns)
    horizons = evaluate_array(
        bound.quantity.args[-1] if bound.quantity.args else Fraction(0), columns
    )

    def make_point(row: int) -> dict[str, Expr]:
        counts = map(Fraction, analysis.get_counts(starts[row]))
        return {**parameters, **dict(zip(names, counts, strict=True))}

    distinct = np.unique(horizons[rows])
    for horizon in (
        distinct[np.unique(np.linspace(0, len(distinct) - 1, _MAX_HORIZONS, dtype=int))]
        if len(rows)
        else ()
    ):
        group = rows[horizons[rows] == horizon]
        if not len(group):
            continue
        quantity = _evaluate_arguments(bound.quantity, make_point(group[0]))
        enclosures = _enclose_quantity(analysis, quantity)
        excesses = [_get_excess(bound, enclosures[starts[i]], limits[i]) for i in group]
        row = group[int(np.argmax(excesses))]
        # Distinct values of N may round to one float.
        if _evaluate_arguments(bound.quantity, make_point(row)) == quantity:
            string = "".join(map(str, starts[row])) if analysis.on_strings else ""
            yield Comparison(bound, make_point(row), enclosures[starts[row]], max(excesses), string)


def _evaluate_arguments(quantity: Node, point: Mapping[str, Expr]) -> Node:
    """The quantity at a point, with N as a number."""
    if not quantity.args:
        return quantity
    *condition, horizon = (substitute(x, point) for x in quantity.args)
    if not condition:
        horizon = Node("floor", (horizon,))
    return Node(quantity.op, (*condition, evaluate_rational(horizon)))


def _enclose_quantity(analysis: Analysis, quantity: Node) -> Mapping[State, Enclosure]:
    match quantity:
        case Node("expected_time"):
            return analysis.enclose_means()
        case Node("tail_probability", (Fraction() as horizon,)):
            if horizon < 0:
                return dict.fromkeys(analysis.starts, Enclosure.of(Fraction(1)))
            return analysis.enclose_tails(int(horizon))
        case Node("state_probability", (_, Fraction() as horizon)) if horizon == abs(int(horizon)):
            condition = get_state_condition(quantity, analysis.instance.model)
            return analysis.enclose_state_probabilities(condition, int(horizon))
    return dict.fromkeys(analysis.starts, Enclosure(Fraction(0), Fraction(1)))


def get_nearest_end(bound: Bound, enclosure: Enclosure) -> Fraction | float:
    """The end that satisfies the bound if any value of the enclosure does."""
    return enclosure.lower if bound.is_upper else enclosure.upper


def _get_excess(bound: Bound, enclosure: Enclosure, limit: float) -> float:
    """About the logarithm of the factor by which the bound is violated."""
    value = float(min(get_nearest_end(bound, enclosure), 1e300))
    large, small = (value, limit) if bound.is_upper else (limit, value)
    if bound.quantity != EXPECTED_TIME and min(large, small) > 0.5:
        large, small = 1 - small, 1 - large
    if large == small:
        return -math.inf if "=" in bound.relation and large == 0 else 0.0
    if large > 0 and small > 0:
        return math.log(large) - math.log(small) if small < math.inf else -1e3
    return 1e3 if large > small else -1e3


def confirm_violation(claim: Claim, comparison: Comparison) -> Witness | None:
    """The witness, if in rigorous arithmetic the point is admissible and the bound fails."""
    bound, point, enclosure = comparison[:3]
    end = get_nearest_end(bound, enclosure)
    if end == math.inf:
        is_violated = bound.is_upper and evaluate_condition(Node("==", (bound.limit,) * 2), point)
    else:
        is_violated = (
            evaluate_condition(Node(bound.relation, (Fraction(end), bound.limit)), point) is False
        )
    if not is_violated or not evaluate_condition(conjoin(*claim.assume), point):
        return None
    name = format_expr(bound.quantity)
    if comparison.string:
        name += f" from the string {comparison.string}"
    limit = Enclosure(*enclose_value(bound.limit, point))
    texts = _format_apart(enclosure, limit)
    values = (name, texts[0]), (format_expr(bound.limit), texts[1])
    return Witness("refuted", {x: point[x] for x in claim.variables}, values)


def _format_apart(*enclosures: Enclosure) -> Sequence[str]:
    """With enough digits to tell them apart; as an interval where those digits are not certain."""
    for digits in (6, 10, 14):
        texts = [_format_digits(x, digits) for x in enclosures]
        if len(set(texts)) == len(texts):
            break
    return texts


def _format_digits(enclosure: Enclosure, digits: int) -> str:
    if enclosure.lower == math.inf:
        return "infinite"
    digits = max(digits, min(len(str(int(enclosure.lower))) + 1, 12))
    lower, upper = format_enclosure(enclosure.lower, enclosure.upper, digits).values()
    if lower == upper:
        return lower
    truncated = format_enclosure(enclosure.upper, enclosure.upper, digits)["lower"]
    if truncated != lower or enclosure.lower < 0:
        return f"[{lower}, {upper}]"
    mantissa, marker, exponent = lower.partition("e")
    return f"{mantissa}...{marker}{exponent}"


def count_states(model: Model, parameters: Mapping[str, Expr], limit: int) -> float:
    """The number of feasible states, estimated cheaply; inf if that may be past `limit`."""
    columns = {name: evaluate_array(value, {}) for name, value in parameters.items()}
    sizes = [float(evaluate_array(block.size, columns)) + 1 for block in model.blocks]
    if not all(size >= 1 for size in sizes):
        return math.inf
    if "feasible" not in model.table:
        return math.prod(sizes)
    shape = [int(min(size, (16 * limit) ** (1 / len(sizes)))) for size in sizes]
    grid = dict(zip(model.state_variables, np.indices(shape, sparse=True), strict=True))
    is_feasible = evaluate_array(model.feasible, columns | grid) == 1
    is_cut = (
        n < size and is_feasible.take(-1, axis).any()
        for axis, (n, size) in enumerate(zip(shape, sizes, strict=True))
    )
    return math.inf if any(is_cut) else int(is_feasible.sum())
