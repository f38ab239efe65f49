"""Expressions and conditions as data for the checker in theory/."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from proofs.checker.definitions import expand_definition
from proofs.checker.errors import CertificateError
from proofs.checker.semantics import ATOM_KINDS
from proofs.checker.signatures import SIGNATURES
from proofs.checker.syntax import BINDERS, INFINITY, Expr

RELATIONS = frozendict(
    {
        "<": "Less",
        "<=": "AtMost",
        ">": "Greater",
        ">=": "AtLeast",
        "==": "Equal",
        "!=": "Unequal",
    }
)
_CONSTANTS = frozendict(e="(Un Exp (Num 1 1))", pi="(Un Pi (Num 0 1))", inf="Infinity")
_UNARY = frozendict(
    (name, name.title())
    for name in "neg exp log sqrt floor ceil abs Hold factorial harmonic not".split()  # noqa: SIM905
)
_BINARY = frozendict(
    {
        **{"+": "Add", "*": "Mul", "/": "Div", "^": "Pow", "log": "LogBase"},
        **{"max": "Max", "min": "Min", "binomial": "Binomial"},
        **{op: f"(Compare {relation})" for op, relation in RELATIONS.items()},
    }
)
# By the kind of the atom.
_BINDERS = frozendict(
    Sum="(Finite false)",
    Prod="(Finite true)",
    SumInf="Infinite",
    SummableInf="Summable",
    Maximum="Maximum",
    Successes="Successes",
    Integral="(Integral false)",
    IntegralInf="(Integral true)",
    Integrable="(Integrable false)",
    IntegrableInf="(Integrable true)",
    All="(All false false)",
    AllInf="(All false true)",
    AllReal="(All true false)",
    AllRealInf="(All true true)",
)


def make_unsupported_error(op: str) -> CertificateError:
    return CertificateError(f"the Coq export cannot express `{op}`")


def format_list(items: Iterable[str]) -> str:
    return f"[{'; '.join(items)}]"


def format_boolean(value: bool) -> str:
    return str(value).lower()


def format_rational(number: Fraction | int) -> str:
    """Return numerator and denominator. Coq reads a long numeral much faster in hexadecimal."""
    numerator, denominator = (
        str(n) if abs(n) < 10**9 else hex(n) for n in number.as_integer_ratio()
    )
    return f"({numerator}) {denominator}" if number < 0 else f"{numerator} {denominator}"


def format_binder(kind: str) -> str:
    if kind not in _BINDERS:
        raise make_unsupported_error(kind)
    return _BINDERS[kind]


def format_expr(expr: Expr, names: Sequence[Expr], sequences: Sequence[Expr] = ()) -> str:
    """Return a term or a condition as an `expr`. A name becomes its position in `names`."""
    if isinstance(expr, Fraction):
        return f"(Num {format_rational(expr)})"
    if isinstance(expr, str):
        return f"(Name {names.index(expr)})"
    op, args = expr
    if op in SIGNATURES and (definition := expand_definition(expr)) is not None:
        return format_expr(definition, names, sequences)
    if op in _CONSTANTS:
        return _CONSTANTS[op]
    if op == "at":
        index_text = format_expr(args[1], names, sequences)
        return f"(Un (Element {sequences.index(args[0])}) {index_text})"
    if op in BINDERS:
        index, low, high, body = args
        binder = format_binder(ATOM_KINDS.get(op, op) + "Inf" * (high == INFINITY))
        limits = f"{format_expr(low, names, sequences)} {format_expr(high, names, sequences)}"
        body_text = format_expr(body, [index, *names], sequences)
        return f"(Over {format_boolean(op in ATOM_KINDS)} {binder} {limits} {body_text})"
    parts = [format_expr(argument, names, sequences) for argument in args]
    if op in ("and", "or"):
        *first, last = parts or [f"(Num {int(op == 'and')} 1)"]
        return (
            "".join(f"(Bin false {op.title()} {part} " for part in first) + last + ")" * len(first)
        )
    if op == "if":
        return f"(If {' '.join(parts)})"
    if op in _UNARY and len(parts) == 1:
        return f"(Un {_UNARY[op]} {parts[0]})"
    if op not in _BINARY:
        raise make_unsupported_error(op)
    opening = f"(Bin false {_BINARY[op]} " + f"(Bin true {_BINARY[op]} " * (len(parts) - 2)
    return opening + parts[0] + "".join(f" {part})" for part in parts[1:])
