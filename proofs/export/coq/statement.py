"""A claim as a Coq proposition, in the terms of theory/Vocabulary.v.

This file is the trusted part of the export: Coq checks everything else. Coq's functions are
total, so a comparison holds, or fails, only together with the guards that define its sides.
"""

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction

from proofs.checker.claims import Claim
from proofs.checker.definitions import expand_definitions
from proofs.checker.semantics import ATOM_KINDS
from proofs.checker.signatures import COMPARISONS, SIGNATURES
from proofs.checker.syntax import BINDERS, INFINITY, Expr, Node
from proofs.export.coq.names import format_variable
from proofs.export.coq.syntax import make_unsupported_error

type Integers = frozenset[Expr]  # the names of type Z

# Coq's precedence levels: an operand is parenthesised unless its level is low enough.
_ATOM, _CALL, _POWER, _SIGN, _PRODUCT, _SUM = 0, 10, 30, 35, 40, 50
_FUNCTIONS = frozendict(
    {name: name for name in ("exp", "sqrt", "floor", "ceil", "factorial", "harmonic", "binomial")}
    | {"abs": "Rabs", "log": "ln", "max": "Rmax", "min": "Rmin"}
    | {"if": "when", "and": "both", "or": "either", "not": "negation"}
)
# By the kind of the atom: its value in terms of the limits and the function, and its guard.
_BINDERS = frozendict(
    Sum=("sum {low} {high} {f}", ""),
    Prod=("prod {low} {high} {f}", ""),
    SumInf=("series_sum {low} {f}", "summable {low} {f}"),
    SummableInf=("test (summable {low} {f})", ""),
    Maximum=("maximum {low} {high} {f}", "{low} <= {high}"),
    Successes=("successes {low} {high} {f}", ""),
    Integral=("integral {low} {high} {f}", "continuous_between {low} {high} {f}"),
    IntegralInf=("improper_integral {low} {f}", "improper_integrable {low} {f}"),
    Integrable=("test (continuous_between {low} {high} {f})", ""),
    IntegrableInf=("test (improper_integrable {low} {f})", ""),
)
_QUANTIFIERS = ("all", "all_real")
_EQUALITIES = frozendict({"==": "=", "!=": "<>"})


def format_universal_statement(claim: Claim, is_vacuous: bool = False) -> str:
    """At every admissible point the claim holds; or, there is no such point."""
    ints = frozenset(claim.ints)
    parts = [format_condition(expand_definitions(x), True, ints) for x in claim.assume]
    show = "False" if is_vacuous else format_condition(expand_definitions(claim.show), True, ints)
    return _format_binders("forall", claim) + " ->\n  ".join([*parts, show])


def format_point_statement(
    claim: Claim, point: Mapping[str, Expr], conditions: Iterable[Expr]
) -> str:
    """These conditions hold at this point, for some values of the sequences."""
    values = (Node("==", (name, point[name])) for name in claim.variables)
    ints = frozenset(claim.ints)
    parts = [_format_operand(expand_definitions(x), True, ints) for x in (*values, *conditions)]
    return _format_binders("exists", claim) + " /\\\n  ".join(parts or ["True"])


def _format_binders(quantifier: str, claim: Claim) -> str:
    groups = ((claim.sequences, "R -> R"), (claim.ints, "Z"), (claim.reals, "R"))
    binders = [f"({' '.join(map(format_variable, x))} : {kind})" for x, kind in groups if x]
    return f"{quantifier} {' '.join(binders)},\n  " if binders else ""


def format_condition(condition: Expr, holds: bool, ints: Integers) -> str:
    """State that `condition` is true, or that it is false. If it is undefined, it is neither."""
    match condition:
        case Node("not", (inner,)):
            return format_condition(inner, not holds, ints)
        case Node("undefined", (inner,)):
            return f"~ ({_format_either(inner, ints)})"
        case Node("and" | "or" as op, parts):
            separator = " /\\ " if (op == "and") == holds else " \\/ "
            return separator.join(_format_operand(part, holds, ints) for part in parts)
        case Node(op, (_, _, _, body)) if op in _QUANTIFIERS:
            inner_ints = _bind_index(condition, ints)
            text = _quantify(condition, format_condition(body, True, inner_ints), ints)
            if not holds:
                text = (
                    f"{_quantify(condition, _format_either(body, inner_ints), ints)} /\\ ~ {text}"
                )
            guards = _join_guards(_iter_limit_guards(condition, ints))
            return f"({guards}) /\\ {text}" if guards else text
        case Node(op, (left, right)) if op in COMPARISONS:
            relation = _format_comparison(op, left, right, ints)
            side_guards = (*iter_guards(left, ints), *iter_guards(right, ints))
            return _join_guards([*side_guards, relation if holds else f"~ ({relation})"])
    raise make_unsupported_error(condition.op if isinstance(condition, Node) else str(condition))


def _format_operand(condition: Expr, holds: bool, ints: Integers) -> str:
    text = format_condition(condition, holds, ints)
    return f"({text})" if "/\\" in text or "\\/" in text else text


def _format_either(condition: Expr, ints: Integers) -> str:
    return f"{_format_operand(condition, True, ints)} \\/ {_format_operand(condition, False, ints)}"


def _format_comparison(op: str, left: Expr, right: Expr, ints: Integers) -> str:
    first = _format_real(left, ints) if op in _EQUALITIES else format_term(left, ints)
    return f"{first} {_EQUALITIES.get(op, op)} {format_term(right, ints)}"


def _bind_index(binder: Node, ints: Integers) -> Integers:
    index = {binder.args[0]}
    return ints | index if SIGNATURES[binder.op].binder == "integer" else ints - index


def _quantify(binder: Node, proposition: str, ints: Integers) -> str:
    """State `proposition` for every index in the range of `binder`."""
    index, low, high, _ = binder.args
    k = format_term(index, ints)
    if high == INFINITY:
        bounds = f"{format_term(low, ints)} <= {k}"
    elif binder.op == "integral":
        bounds = (
            f"lies_between {format_term(low, ints, _ATOM)} {format_term(high, ints, _ATOM)} {k}"
        )
    else:
        first = "1" if binder.op == "poisson_binomial_mass" else format_term(low, ints)
        bounds = f"{first} <= {k} <= {format_term(high, ints)}"
    kind = "Z" if SIGNATURES[binder.op].binder == "integer" else "R"
    return f"(forall {k} : {kind}, {bounds} -> {proposition})"


def _join_guards(guards: Iterable[str]) -> str:
    return " /\\ ".join(dict.fromkeys(guards))


def _iter_limit_guards(binder: Node, ints: Integers) -> Iterator[str]:
    limits = tuple(limit for limit in binder.args[1:3] if limit != INFINITY)
    for limit in limits:
        yield from iter_guards(limit, ints)
    if SIGNATURES[binder.op].binder == "integer":
        yield from _iter_integer_guards(limits, ints)


def iter_guards(expr: Expr, ints: Integers) -> Iterator[str]:
    """Yield what makes `expr` defined, innermost first, except what its syntax shows."""
    if not isinstance(expr, Node):
        return
    op, args = expr
    if op in BINDERS:
        yield from _iter_limit_guards(expr, ints)
        if op in ATOM_KINDS:
            if inner := _join_guards(iter_guards(args[3], _bind_index(expr, ints))):
                yield _quantify(expr, inner, ints)
            if op not in _QUANTIFIERS and (guard := _format_binder(expr, ints)[1]):
                yield guard
    elif op == "if":
        yield from iter_guards(args[0], ints)
        for relation, branch in zip(("<>", "="), args[1:], strict=True):
            if inner := _join_guards(iter_guards(branch, ints)):
                yield f"({format_term(args[0], ints)} {relation} 0 -> {inner})"
    elif op in ("and", "or"):
        parts = args[0], Node(op, args[1:]) if args[2:] else args[1]
        guards = [_join_guards(iter_guards(part, ints)) for part in parts]
        if any(guards):  # a defined part that decides the condition is enough
            first, second = (f"({guard or True})" for guard in guards)
            x, y = (f"{format_term(part, ints)} {'=' if op == 'and' else '<>'} 0" for part in parts)
            yield f"(({x} /\\ {first}) \\/ ({y} /\\ {second}) \\/ ({first} /\\ {second}))"
    else:
        for argument in args:
            yield from iter_guards(argument, ints)
        yield from _iter_domain_guards(expr, ints)


def _iter_domain_guards(node: Node, ints: Integers) -> Iterator[str]:
    match node:
        case Node("/", (_, divisor)) if not _is_positive(divisor):
            yield f"{_format_real(divisor, ints)} <> 0"
        case Node("sqrt", (x,)) if not _is_positive(x):
            yield f"0 <= {format_term(x, ints)}"
        case Node("log", (_, *base)):
            yield from (f"0 < {format_term(x, ints)}" for x in node.args if not _is_positive(x))
            yield from (f"{_format_real(x, ints)} <> 1" for x in base if not _is_above_one(x))
        case Node("^", (x, y)):
            if not (_is_positive(x) or (_is_positive(y) and _is_integer(y, ints))):
                yield f"power_defined {format_term(x, ints, _ATOM)} {format_term(y, ints, _ATOM)}"
        case Node("factorial" | "harmonic" | "binomial", (n, *_)):
            yield from _iter_integer_guards(node.args, ints)
            yield f"0 <= {format_term(n, ints)}"


def _is_positive(expr: Expr) -> bool:
    match expr:
        case Node("/", (Fraction() as numerator, Fraction() as denominator)):
            return numerator > 0 and denominator > 0
    return expr == Node("e") or (isinstance(expr, Fraction) and expr > 0)


def _is_above_one(expr: Expr) -> bool:
    return isinstance(expr, Fraction) and expr > 1


def _is_integer(expr: Expr, ints: Integers) -> bool:
    if isinstance(expr, Node):
        return expr.op in ("+", "*", "neg") and all(_is_integer(x, ints) for x in expr.args)
    return expr.denominator == 1 if isinstance(expr, Fraction) else expr in ints


def _iter_integer_guards(terms: tuple[Expr, ...], ints: Integers) -> Iterator[str]:
    return (f"whole {format_term(x, ints, _ATOM)}" for x in terms if not _is_integer(x, ints))


def _format_real(expr: Expr, ints: Integers) -> str:
    """The left side of = or <> decides whether Coq compares reals or integers."""
    return f"IZR {format_term(expr, ints)}" if expr in ints else format_term(expr, ints)


def format_term(expr: Expr, ints: Integers, max_level: int = _SUM) -> str:
    text, level = _format_with_level(expr, ints)
    return text if level <= max_level else f"({text})"


def _format_binder(binder: Node, ints: Integers) -> list[str]:
    """Return the value of `binder` and its guard."""
    index, low, high, body = binder.args
    kind = ATOM_KINDS.get(binder.op, binder.op) + "Inf" * (high == INFINITY)
    if kind not in _BINDERS:
        raise make_unsupported_error(binder.op)
    fields = {
        "low": format_term(low, ints, _ATOM),
        "high": "" if high == INFINITY else format_term(high, ints, _ATOM),
        "f": f"(fun {format_term(index, ints)} => {format_term(body, ints - {index})})",
    }
    return [template.format_map(fields) for template in _BINDERS[kind]]


def _format_with_level(expr: Expr, ints: Integers) -> tuple[str, int]:
    def format_atom(argument: Expr) -> str:
        return format_term(argument, ints, _ATOM)

    if isinstance(expr, str):
        return format_variable(expr), _ATOM
    if isinstance(expr, Fraction):
        numerator, denominator = Decimal(expr.numerator), Decimal(expr.denominator)
        if denominator != 1:
            return f"{numerator} / {denominator}", _PRODUCT
        return f"{numerator}", _ATOM if numerator >= 0 else _SIGN
    match expr:
        case Node("e"):
            return "exp 1", _CALL
        case Node("pi"):
            return "PI", _ATOM
        case Node("neg", (Fraction() as x,)):  # without parentheses, -3 would be one numeral
            return f"-({format_term(x, ints)})", _SIGN
        case Node("neg", (x,)):
            return f"- {format_term(x, ints, _POWER)}", _SIGN
        case Node("+", (first, *rest)):
            summands = (_format_summand(x, ints) for x in rest)
            return " ".join([format_term(first, ints), *summands]), _SUM
        case Node("*" | "/" as op, (first, *rest)):
            factors = (format_term(x, ints, _SIGN) for x in rest)
            return f" {op} ".join([format_term(first, ints, _PRODUCT), *factors]), _PRODUCT
        case Node("^", (x, y)):
            return f"{format_atom(x)} ^ {format_atom(y)}", _POWER
        case Node("log", (x, base)):
            return f"ln {format_atom(x)} / ln {format_atom(base)}", _PRODUCT
        case Node("min" | "max" as op, (*first, last)) if len(first) > 1:
            return _format_with_level(Node(op, (Node(op, tuple(first)), last)), ints)
        case Node("and" | "or" as op, (first, *rest)) if len(rest) > 1:
            return _format_with_level(Node(op, (first, Node(op, tuple(rest)))), ints)
        case Node("at", (sequence, index)):
            return f"{format_atom(sequence)} {format_atom(index)}", _CALL
        case Node(op, (left, right)) if op in COMPARISONS:
            return f"test ({_format_comparison(op, left, right, ints)})", _CALL
        case Node(op, (_, _, _, body)) if op in _QUANTIFIERS:
            proposition = f"{format_term(body, _bind_index(expr, ints))} <> 0"
            return f"test {_quantify(expr, proposition, ints)}", _CALL
        case Node(op) if op in BINDERS:
            return _format_binder(expr, ints)[0], _CALL
        case Node(op, args) if op in _FUNCTIONS:
            return " ".join([_FUNCTIONS[op], *map(format_atom, args)]), _CALL
    raise make_unsupported_error(expr.op)


def _format_summand(expr: Expr, ints: Integers) -> str:
    if isinstance(expr, Node) and expr.op == "neg":
        return f"- {format_term(expr.args[0], ints, _PRODUCT)}"
    return f"+ {format_term(expr, ints, _PRODUCT)}"
