"""Sequences: the guard on an index, and the value of a sequence in a witness or a lemma."""

from collections.abc import Collection, Mapping
from fractions import Fraction
from itertools import pairwise

from proofs.checker.documents import read_text
from proofs.checker.lexer import tokenize
from proofs.checker.parser import Macro, parse
from proofs.checker.signatures import CONNECTIVES, FUNCTIONS, SIGNATURES, Signature
from proofs.checker.syntax import BINDERS, Expr, Node, make_fresh_name


def guard_indices(expr: Expr, integers: frozenset[Expr]) -> Expr:
    """Return `expr` with a[integer(x)] for each a[x] whose index is not evidently an integer.

    The operator `at` itself is defined at every real index.
    """
    if not isinstance(expr, Node):
        return expr
    if expr.op in BINDERS:
        index, low, high, body = expr.args
        is_integer = SIGNATURES[expr.op].binder == "integer"
        body = guard_indices(body, integers | {index} if is_integer else integers - {index})
        limits = guard_indices(low, integers), guard_indices(high, integers)
        return Node(expr.op, (index, *limits, body))
    args = tuple(guard_indices(argument, integers) for argument in expr.args)
    if expr.op == "at" and not is_integer_expr(args[1], integers):
        return Node("at", (args[0], Node("integer", args[1:])))
    return Node(expr.op, args)


def is_integer_expr(expr: Expr, integers: Collection[Expr]) -> bool:
    """Whether `expr` is an integer wherever it is defined, judged by its operators."""
    if not isinstance(expr, Node):
        return expr.denominator == 1 if isinstance(expr, Fraction) else expr in integers
    if expr.op in ("+", "*", "neg", "min", "max"):
        return all(is_integer_expr(argument, integers) for argument in expr.args)
    return expr.op in ("floor", "ceil")


def parse_sequence(
    value: object,
    names: Collection[str] = (),
    macros: Mapping[str, Macro] | None = None,
    functions: Mapping[str, Signature] = FUNCTIONS,
    sequences: Collection[str] = (),
) -> Node:
    """Read the elements from index 1, or `k -> term`, or a term in one undeclared index.

    >>> parse_sequence("1/j") == parse_sequence("j -> 1/j")
    True
    """
    if isinstance(value, list | tuple):
        texts = (read_text(element, "an element") for element in value)
        return Node(
            "list", tuple(parse(x, names, macros, False, functions, sequences) for x in texts)
        )
    text = read_text(value, "a sequence")
    tokens = tokenize(text)
    if tokens[0].kind == "name" and tokens[1].text == "->":
        index, text = tokens[0].text, text[tokens[1].offset + 2 :]
    else:
        known = frozenset((*names, *sequences, *(macros or ()), *functions, *CONNECTIVES, "π"))
        words = (x.text for x, after in pairwise(tokens) if x.kind == "name" and after.text != "(")
        undeclared = [word for word in words if word not in known]
        index = (
            make_fresh_name("i", known) if "i" in undeclared or not undeclared else undeclared[0]
        )
    return Node(
        "lambda", (index, parse(text, [*names, index], macros, False, functions, sequences))
    )
