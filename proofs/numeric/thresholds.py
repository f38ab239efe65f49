"""The threshold and the constants in the certificate of a claim with `eventually`."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, prod
from typing import Any

from proofs.checker.asymptotics import AsymptoticTerm, Reduction, read_term
from proofs.checker.certificate import parse_point
from proofs.checker.claims import Claim
from proofs.checker.models import ONE
from proofs.checker.process import join, make_term
from proofs.checker.syntax import Expr, Node, get_free_names, substitute
from proofs.language.printer import format_expr
from proofs.numeric.evaluate import (
    PrecisionError,
    UndefinedTermError,
    classify_point,
    determine_sign,
    enclose_value,
)

_MAX_DIGITS = 15  # a longer threshold is rounded up to one significant digit
_MAX_EXPONENT = 10_000  # and a still longer one keeps its symbolic form


@dataclass(frozen=True)
class AsymptoticEvidence:
    """For `proved`, the claim holds from `threshold` on. Otherwise it fails along `subsequence`."""

    threshold: Expr | None = None
    is_least: bool = False  # the claim fails at the integer below `threshold`
    constants: Mapping[str, Expr] = frozendict()
    given: tuple[Expr, ...] = ()  # the class conditions of the left sides, for any constants
    shown: tuple[Expr, ...] = ()  # those of the right sides
    subsequence: Expr | None = None
    functions: tuple[Expr, ...] = ()  # term == function, for each left term of a refutation

    def to_json(self) -> dict[str, Any]:
        if self.threshold is None:
            functions = list(map(format_expr, self.functions))
            return {"subsequence": format_expr(self.subsequence or ONE), "functions": functions}
        return {
            "threshold": format_expr(self.threshold),
            "is_least_threshold": self.is_least,
            "constants": {name: format_expr(value) for name, value in self.constants.items()},
            "given_bounds": list(map(format_expr, self.given)),
            "shown_bounds": list(map(format_expr, self.shown)),
        }


def read_evidence(claim: Claim, certificate: Mapping[str, Any]) -> AsymptoticEvidence:
    """The checker has accepted `certificate`, whose verdict is not `vacuous`."""
    reduction, argument = Reduction(claim), certificate["eventually"]
    if certificate["verdict"] != "proved":
        left = reduction.comparisons[argument["comparison"]].left
        values = reduction.read_choices(argument["choices"], left, ())
        functions = tuple(Node("==", (_make_call(term), values[term.name])) for term in left)
        subsequence = reduction.read_subsequence(argument["subsequence"])
        return AsymptoticEvidence(subsequence=subsequence, functions=functions)
    point = parse_point(claim, certificate["point"])
    *proofs, _ = reduction.iter_obligations("proved", point, argument)
    pairs = [pair for obligation, entry in proofs for pair in obligation.read_thresholds(entry)]
    left = tuple(term for comparison in reduction.comparisons for term in comparison.left)
    right = tuple(term for comparison in reduction.comparisons for term in comparison.right)
    names = {name for obligation, _ in proofs for name in obligation.claim.variables}
    constants = {
        name: read_term(argument["choices"][name], names, claim)
        for term in right
        for name in term.constants.values()
    }
    if any(not term.constants for term in left):
        constants[reduction.factor] = combine_thresholds(
            bound for name, bound in pairs if name == reduction.factor
        )
    threshold = combine_thresholds(bound for name, bound in pairs if name == reduction.variable)
    return AsymptoticEvidence(
        threshold,
        not (left or right) and _fails_below(reduction, threshold),
        constants,
        tuple(_describe_class(term, reduction.factor, reduction.variable) for term in left),
        tuple(_describe_class(term, reduction.free_factor, reduction.variable) for term in right),
    )


def _make_call(term: AsymptoticTerm) -> Expr:
    return Node(term.kind, (term.argument,))


def describe_membership(term: AsymptoticTerm, factor: str, variable: str) -> Expr:
    """Return the class condition without needless absolute values and factors of 1."""
    is_positive = _is_evidently_positive(term.argument, variable)

    def simplify(expr: Expr) -> Expr:
        if is_positive and expr == Node("abs", (term.argument,)):
            return term.argument
        if not isinstance(expr, Node) or expr == term.argument:
            return expr
        args = tuple(map(simplify, expr.args))
        return join("*", (x for x in args if x != 1)) if expr.op == "*" else Node(expr.op, args)

    return simplify(term.make_membership(factor))


def _describe_class(term: AsymptoticTerm, factor: str, variable: str) -> Expr:
    return substitute(describe_membership(term, factor, variable), {term.name: _make_call(term)})


def _is_evidently_positive(expr: Expr, variable: str) -> bool:
    """Whether the syntax shows expr >= 0 for variable >= 1."""
    match expr:
        case Node("+" | "*" | "/", parts):
            return all(_is_evidently_positive(part, variable) for part in parts)
        case Node("^", (base, _)):
            return _is_evidently_positive(base, variable)
        case Node(op, args):
            return op in ("exp", "sqrt", "factorial", "e") or (op, args) == ("log", (variable,))
    return expr == variable or (isinstance(expr, Fraction) and expr >= 0)


def _fails_below(reduction: Reduction, threshold: Expr) -> bool:
    claim = reduction.claim
    if reduction.parameters or claim.sequences or not claim.ints:
        return False
    if not isinstance(threshold, Fraction):
        return False
    point = {reduction.variable: threshold - 1}
    return classify_point(claim, point) in ("refuted", "undefined")


def combine_thresholds(thresholds: Iterable[Expr]) -> Expr:
    """Return a short term that is at least 1 and at least each threshold."""
    numeric: Expr = ONE
    multiples: dict[Expr, Fraction] = {}
    for threshold in thresholds:
        with suppress(PrecisionError, UndefinedTermError):
            if not get_free_names(threshold):
                if determine_sign(make_term("x - y", x=threshold, y=numeric)) > 0:
                    numeric = _round_up(threshold)
                continue
        coefficient, rest = _split_coefficient(threshold)
        multiples[rest] = max(coefficient, multiples.get(rest, coefficient))
    terms = [numeric, *(_multiply(c, rest) for rest, c in multiples.items())]
    return Node("max", tuple(terms)) if multiples else numeric


def _round_up(constant: Expr) -> Expr:
    if determine_sign(make_term(f"x - 10^{_MAX_EXPONENT}", x=constant)) > 0:
        return constant
    integer = ceil(enclose_value(constant)[1])
    if integer < 10**_MAX_DIGITS:
        return Fraction(integer)
    exponent = next(k for k in range(integer.bit_length()) if 10 ** (k + 1) > integer)
    return _multiply(Fraction(-(-integer // 10**exponent)), make_term(f"10^{exponent}"))


def _split_coefficient(term: Expr) -> tuple[Fraction, Expr]:
    """Return (c, rest) with c > 0 and term == c*rest."""
    match term:
        case Node("/", (numerator, Fraction() as denominator)) if denominator > 0:
            coefficient, rest = _split_coefficient(numerator)
            return coefficient / denominator, rest
        case Node("*", factors):
            numbers = [x for x in factors if isinstance(x, Fraction) and x > 0]
            return Fraction(prod(numbers)), join("*", (x for x in factors if x not in numbers))
    return Fraction(1), term


def _multiply(coefficient: Fraction, term: Expr) -> Expr:
    if coefficient.numerator != 1:
        factors = term.args if isinstance(term, Node) and term.op == "*" else (term,)
        term = Node("*", (Fraction(coefficient.numerator), *factors))
    divisor = Fraction(coefficient.denominator)
    return term if divisor == 1 else Node("/", (term, divisor))
