"""SMT-LIB terms and formulas, as text."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple


class Term(NamedTuple):
    value: str  # of sort Real
    defined: str = "true"
    is_integer: bool = False


class Truth(NamedTuple):
    """The formulas under which a condition is true and false. Under neither, it is undefined."""

    true: str
    false: str


def format_symbol(name: str) -> str:
    """Return a variable's name in the problem. It is never a word of SMT-LIB.

    >>> format_symbol("let"), format_symbol("ε")
    ('v_let', 'v_.3b5.')
    """
    plain = (x if x.isascii() and (x.isalnum() or x == "_") else f".{ord(x):x}." for x in name)
    return "v_" + "".join(plain)


def make_term(value: str, parts: list[Term], *domain: str, is_integer: bool = False) -> Term:
    """The term is defined where its `parts` are and the conditions of its `domain` hold."""
    return Term(value, conjoin([*(x.defined for x in parts), *domain]), is_integer)


def disjoin(parts: list[str]) -> str:
    return join_operands("or", parts, "false")


def format_integrality(term: Term) -> str:
    return "true" if term.is_integer else f"(is_int {term.value})"


def conjoin(parts: Iterable[str]) -> str:
    return join_operands("and", list(dict.fromkeys(x for x in parts if x != "true")), "true")


def join_operands(op: str, parts: list[str], empty: str) -> str:
    return f"({op} {' '.join(parts)})" if len(parts) > 1 else parts[0] if parts else empty


def format_number(x: Fraction) -> str:
    magnitude = f"{abs(x.numerator)}.0"
    magnitude = magnitude if x.denominator == 1 else f"(/ {magnitude} {x.denominator}.0)"
    return f"(- {magnitude})" if x < 0 else magnitude
