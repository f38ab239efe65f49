"""The query of `explore`: a claim with fixed values and one or two variable ranges."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import cast

from proofs.checker.claims import Claim, ClaimFile, Use
from proofs.checker.errors import CertificateError, InputError
from proofs.checker.signatures import ASYMPTOTIC_FUNCTIONS
from proofs.checker.syntax import Expr, Node, get_free_names, iter_subterms, substitute
from proofs.language.printer import format_expr
from proofs.language.terms import iter_conjuncts
from proofs.numeric.evaluate import evaluate_condition
from proofs.regions.line.algebra import expr_to_point
from proofs.regions.line.intervals import Interval
from proofs.regions.line.points import NEGATIVE_INFINITY, POSITIVE_INFINITY, Point
from proofs.regions.line.solve import solve_failure_set
from proofs.regions.parameters import introduce_parameters, make_use, parse_number

REAL_LINE = Interval.open(NEGATIVE_INFINITY, POSITIVE_INFINITY)
FALSE = Node("<", (Fraction(0), Fraction(0)))
_INFINITIES = frozendict(
    {
        sign + name: NEGATIVE_INFINITY if sign == "-" else POSITIVE_INFINITY
        for sign in ("", "+", "-")
        for name in ("inf", "infinity", "oo", "∞")
    }
)


@dataclass(frozen=True)
class Axis:
    name: str
    interval: Interval
    stated: tuple[Interval, ...]  # what the replaced assumptions allowed, or the constant's value


@dataclass(frozen=True)
class RegionQuery:
    claim: Claim  # with no fixed variable, and no assumption about an axis alone
    axes: tuple[Axis, ...]
    fixed: Mapping[str, Expr]
    waived: tuple[str, ...]  # the assumptions that the fixed values violate
    lemmas: tuple[Claim, ...]  # those that the claim uses, and theirs, in order
    edited_assumption: str | None = None  # the assumption in which a constant became an axis

    def fix_axis(self, name: str, value: Expr) -> RegionQuery:
        """With one of the axes fixed."""
        axes = tuple(axis for axis in self.axes if axis.name != name)
        claim = substitute_values(self.claim, {name: value})
        return replace(self, claim=claim, axes=axes, fixed={**self.fixed, name: value})


def build_query(
    file: ClaimFile,
    claim: Claim,
    over: Mapping[str, str],
    fixed: Mapping[str, str],
    constant: str | None = None,
) -> RegionQuery:
    """`over` gives ranges as "A..B". A name may also be that of a definition without arguments.
    With `constant`, the one new name in `over` replaces that subexpression of the claim.
    """
    if not 1 <= len(over) <= 2:
        raise InputError("name one or two variables to explore, as in --over p=0..1.")
    if both := sorted(over.keys() & fixed.keys()):
        raise InputError(f"`{both[0]}` is both explored and set. Keep one.")
    claim = _get_pointwise_claim(claim, over)
    if claim.model and (len(over) > 1 or not {*over, *fixed} <= set(claim.variables) or constant):
        raise InputError(
            f'claim "{claim.id}" is about a model. Explore one of its variables '
            f"({', '.join(claim.variables)}), and fix others with --set. To vary a constant, "
            "declare it in `real`."
        )
    claim, stated_values, edited_assumption = introduce_parameters(
        claim, file.macros, list(over), list(fixed), constant
    )
    originals = {name: _evaluate_point(x, name) for name, x in stated_values.items()}
    values = {name: _parse_fixed_value(claim, name, text) for name, text in fixed.items()}
    unary_assumptions: dict[str, list[Expr]] = {name: [] for name in (*over, *fixed)}
    kept: list[Expr] = []
    for part in iter_conjuncts(Node("and", claim.assume)):
        names = list(get_free_names(part))
        (unary_assumptions.get(names[0], kept) if len(names) == 1 else kept).append(part)
    axes = []
    for name, text in over.items():
        interval = _parse_range(name, text, name in claim.ints)
        stated = [Interval.closed(*[originals[name]] * 2)] if name in originals else []
        axes.append(
            Axis(
                name,
                interval,
                tuple(stated or _solve_stated_range(unary_assumptions[name], name, interval)),
            )
        )
    waived = tuple(
        format_expr(part)
        for name in fixed
        for part in unary_assumptions[name]
        if not _is_satisfied(part, values)
    )
    reduced_claim = substitute_values(replace(claim, assume=tuple(kept), witness=None), values)
    lemmas = _list_used_lemmas(file, claim)
    return RegionQuery(reduced_claim, tuple(axes), values, waived, lemmas, edited_assumption)


def _get_pointwise_claim(claim: Claim, over: Collection[str]) -> Claim:
    """Return a claim that has a truth value at each point. For `eventually`, map its condition."""
    if claim.eventually is None:
        return claim
    condition = cast(Node, claim.show).args[1]
    if any(isinstance(x, Node) and x.op in ASYMPTOTIC_FUNCTIONS for x in iter_subterms(condition)):
        raise InputError(
            f'claim "{claim.id}" uses O-notation, which has no truth value at a point. '
            "Explore the inequality with the explicit constants that `prove` reports."
        )
    if claim.eventually not in over:
        raise InputError(
            f'claim "{claim.id}" is about all large {claim.eventually}. '
            f"To find the threshold, use --over {claim.eventually}=1..inf."
        )
    return replace(claim, show=condition, eventually=None)


def _is_satisfied(condition: Expr, values: Mapping[str, Expr]) -> bool:
    try:
        return bool(evaluate_condition(condition, values))
    except ArithmeticError:
        return False


def _solve_stated_range(conditions: list[Expr], name: str, interval: Interval) -> list[Interval]:
    """The interval set of `conditions`, for display only; empty if they cannot be solved."""
    try:
        line = REAL_LINE.match_integrality(interval)
        return (
            solve_failure_set(Node("and", tuple(conditions)), FALSE, name, line).refuted
            if conditions
            else []
        )
    except CertificateError, ArithmeticError:
        return []


def substitute_values(claim: Claim, values: Mapping[str, Expr]) -> Claim:
    def substitute_hints(use: Use) -> Use:
        return make_use(use.id, {name: substitute(x, values) for name, x in use.values.items()})

    if claim.model:  # the model keeps its parameters
        return replace(claim, assume=claim.assume + tuple(Node("==", x) for x in values.items()))
    return replace(
        claim,
        ints=tuple(name for name in claim.ints if name not in values),
        reals=tuple(name for name in claim.reals if name not in values),
        assume=tuple(substitute(part, values) for part in claim.assume),
        show=substitute(claim.show, values),
        uses=tuple(map(substitute_hints, claim.uses)),
        library_uses=tuple(map(substitute_hints, claim.library_uses)),
    )


def _evaluate_point(number: Expr, option: str) -> Point:
    try:
        return expr_to_point(number)
    except ArithmeticError as error:
        raise InputError(f"{option}: {error}. Give a real number.") from None


def _parse_fixed_value(claim: Claim, name: str, text: str) -> Expr:
    number = parse_number(text, f"--set {name}")
    value = _evaluate_point(number, f"--set {name}").rational
    if name in claim.ints and (value is None or value.denominator != 1):
        raise InputError(f"--set {name}: `{name}` is an `int`, and `{text}` is not an integer.")
    return number


def _parse_range(name: str, text: str, is_integer: bool) -> Interval:
    option, ends = f"--over {name}", [end.strip() for end in text.split("..")]
    if len(ends) != 2 or "..." in text:
        raise InputError(
            f"{option}: write a range as {name}=A..B, as in {name}=0..1 or {name}=1..inf."
        )
    low, high = (
        _INFINITIES.get(end.lower().replace("−", "-"))
        or (_evaluate_point(parse_number(end, option), option) if end else open_end)
        for end, open_end in zip(ends, (NEGATIVE_INFINITY, POSITIVE_INFINITY), strict=True)
    )
    interval = (
        Interval.closed(low, high).round_to_integers() if is_integer else Interval.open(low, high)
    )
    if interval.is_empty:
        if low > high:
            advice = "Put the smaller end first"
        else:
            advice = "It contains no integer" if is_integer else "For one value, use --set"
        raise InputError(f"{option}: the range {text} is empty. {advice}.")
    return interval


def _list_used_lemmas(file: ClaimFile, claim: Claim) -> tuple[Claim, ...]:
    candidates = [*(lemma for _, lemma in file.lemmas), *file.claims]
    needed = {use.id for use in claim.uses}
    for other in reversed(candidates):
        if other.id in needed:
            needed |= {use.id for use in other.uses}
    return tuple(other for other in candidates if other.id in needed)
