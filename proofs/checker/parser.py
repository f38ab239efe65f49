"""The claim language: text to trees, with definitions expanded. No text is ever executed."""

import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from proofs.checker import hints
from proofs.checker.ambiguities import find_decimal_comma, find_numeral_ambiguity
from proofs.checker.errors import InputError
from proofs.checker.lexer import Token, make_syntax_error, tokenize
from proofs.checker.limits import MAX_DIGITS, MAX_EXPRESSION_SIZE, MAX_NESTING, find_power_error
from proofs.checker.signatures import CERTIFICATE_FUNCTIONS as CERTIFICATE_FUNCTIONS
from proofs.checker.signatures import (
    COMPARISONS,
    CONNECTIVES,
    OPERATORS,
    RESERVED_FUNCTIONS,
    Signature,
)
from proofs.checker.signatures import FUNCTIONS as FUNCTIONS
from proofs.checker.syntax import Expr, Node, get_free_names, is_condition, make_fresh_name

_PRECEDENCE = {"or": 1, "and": 2, **dict.fromkeys(COMPARISONS, 4), "+": 5, "-": 5, "*": 6, "/": 6}
_NOT_PRECEDENCE, _SIGN_PRECEDENCE = 3, 7
_ROUNDING_BRACKETS = frozendict({"⌈": ("ceil", "⌉"), "⌊": ("floor", "⌋")})


class Macro(NamedTuple):
    parameters: tuple[str, ...]
    body: str


def parse(
    text: str,
    names: Collection[str] = (),
    macros: Mapping[str, Macro] | None = None,
    condition: bool = False,
    functions: Mapping[str, Signature] = FUNCTIONS,
    sequences: Collection[str] = (),
    condition_names: Collection[str] = (),
) -> Expr:
    """Read a term, or a condition, in which `names` and `sequences` are declared.

    `condition_names` are those of `names` that stand for a condition.

    >>> parse("-2^q", ["q"])
    Node(op='neg', args=(Node(op='^', args=(Fraction(2, 1), 'q')),))
    """
    declared = frozenset((*names, *sequences))
    context = ParserContext(declared, macros or {}, functions, sequences, condition_names)
    parser = Parser(text, context, {})
    return parser.require_type(condition, parser.parse_text(), parser.tokens[0])


@dataclass
class ParserContext:
    """What the parser of a text shares with the parsers of the definitions that it calls."""

    names: frozenset[str]  # sequences included
    macros: Mapping[str, Macro]
    functions: Mapping[str, Signature]
    sequences: Collection[str] = ()
    condition_names: Collection[str] = ()
    nesting: int = 0
    operand_count: int = 0
    dimensions: dict[int, tuple[int, int]] = field(default_factory=dict)  # size and height, by id


class Parser:
    def __init__(
        self, text: str, context: ParserContext, bindings: dict[str, Expr], in_macro: bool = False
    ):
        self.text, self.context, self.bindings, self.in_macro = text, context, bindings, in_macro
        self.tokens, self.position = tokenize(text), 0
        self.lookahead = self.tokens[0]

    def make_error(self, token: Token, message: str) -> InputError:
        return make_syntax_error(self.text, token.offset, message)

    def consume_token(self) -> Token:
        token, self.position = self.lookahead, self.position + 1
        self.lookahead = self.tokens[self.position] if token.kind != "end" else token
        return token

    def expect_token(self, text: str) -> None:
        if (token := self.lookahead).text != text:
            previous = self.tokens[self.position - 1]
            raise self.make_error(token, hints.describe_missing_operator(previous, token))
        self.consume_token()

    def require_type(self, condition: bool, expr: Expr, token: Token) -> Expr:
        name = expr if isinstance(expr, str) else ""
        if name in self.context.sequences:
            raise self.make_error(token, f"`{name}` is a sequence; write {name}[i].")
        if condition != (is_condition(expr) or name in self.context.condition_names):
            expected = "a condition, such as x >= 0," if condition else "a number"
            actual = "a number" if condition else "a condition"
            raise self.make_error(token, f"{expected} is needed here, not {actual}.")
        return expr

    def make_node(self, op: str, args: list[Expr], token: Token) -> Node:
        sizes = [self.context.dimensions[id(x)] if isinstance(x, Node) else (1, 0) for x in args]
        size, height = 1, 1
        for own_size, own_height in sizes:
            size, height = size + own_size, max(height, own_height + 1)
        self.require_within_limits(size, height, token)
        signature = OPERATORS.get(op) or self.context.functions.get(op)
        for position, argument in enumerate(args):
            if signature and (op, position) != ("at", 0):
                self.require_type(signature.is_condition_parameter(position), argument, token)
        node = Node(op, tuple(args))
        self.context.dimensions[id(node)] = size, height
        return node

    def require_within_limits(self, size: int, nesting: int, token: Token) -> None:
        if nesting > MAX_NESTING:
            raise self.make_error(token, f"this is nested past the limit of {MAX_NESTING} levels.")
        if size > MAX_EXPRESSION_SIZE:
            message = f"this is past the limit of {MAX_EXPRESSION_SIZE:,} symbols."
            raise self.make_error(token, message)

    def parse_text(self) -> Expr:
        return self.parse_until("")

    def parse_until(self, closing: str) -> Expr:
        expr = self.parse_expression()
        self.expect_token(closing)
        return expr

    def parse_expression(self, min_precedence: int = 0) -> Expr:
        """Parse the operators whose precedence is above `min_precedence`."""
        context = self.context
        context.nesting += 1
        context.operand_count += 1
        self.require_within_limits(context.operand_count, context.nesting, self.lookahead)
        left = self.parse_operand()
        while (precedence := _PRECEDENCE.get(self.lookahead.text, 0)) > min_precedence:
            operators, operands = [], [left]
            while _PRECEDENCE.get(self.lookahead.text) == precedence:
                operators.append(self.consume_token())
                operands.append(self.parse_expression(precedence))
            left = self.make_chain(operators, operands)
        context.nesting -= 1
        return left

    def make_chain(self, operators: list[Token], operands: list[Expr]) -> Expr:
        """Join `operands` by `operators`, which have equal precedence."""
        first = operators[0]
        if first.text in COMPARISONS:
            links = zip(operators, pairwise(operands), strict=True)
            parts: list[Expr] = [self.make_node(op.text, [a, b], op) for op, (a, b) in links]
            return self.join_operands("and", parts, first)
        parts = operands[:1]
        for op, operand in zip(operators, operands[1:], strict=True):
            if op.text == "/":
                parts = [self.make_node("/", [self.join_operands("*", parts, op), operand], op)]
            else:
                parts.append(self.make_node("neg", [operand], op) if op.text == "-" else operand)
        return self.join_operands({"-": "+", "/": "*"}.get(first.text, first.text), parts, first)

    def join_operands(self, op: str, operands: list[Expr], token: Token) -> Expr:
        return self.make_node(op, operands, token) if len(operands) > 1 else operands[0]

    def parse_operand(self) -> Expr:
        token = self.consume_token()
        if token.text == "not":
            return self.make_node("not", [self.parse_expression(_NOT_PRECEDENCE)], token)
        if token.text == "-":
            return self.make_node("neg", [self.parse_expression(_SIGN_PRECEDENCE)], token)
        if token.text == "+":
            return self.require_type(False, self.parse_expression(_SIGN_PRECEDENCE), token)
        if token.text == "√":
            root = self.make_node("sqrt", [self.parse_primary(self.consume_token())], token)
            if self.lookahead.text in ("^", "!") or self.lookahead.kind == "superscript":
                raise self.make_error(token, "write sqrt(...) to show where the root ends.")
            return root
        base = self.parse_primary(token)
        if self.lookahead.text == "!":
            base = self.make_node("factorial", [base], self.consume_token())
        if self.lookahead.text != "^" and self.lookahead.kind != "superscript":
            return base
        token = self.consume_token()
        is_caret = token.text == "^"
        exponent = self.parse_expression(_SIGN_PRECEDENCE) if is_caret else self.parse_glyphs(token)
        if message := find_power_error(base, exponent):
            raise self.make_error(token, message + ".")
        return self.make_node("^", [base, exponent], token)

    def parse_glyphs(self, token: Token) -> Expr:
        """Parse a superscript such as ⁿ⁻¹, or a fraction such as ½."""
        text = unicodedata.normalize("NFKC", token.text).replace("⁄", "/")
        try:
            return type(self)(text, self.context, self.bindings, self.in_macro).parse_text()
        except InputError as error:
            raise InputError(f"in `{token.text}`, {error}") from None

    def parse_primary(self, token: Token) -> Expr:
        if token.kind == "number":
            return self.parse_number(token)
        if token.kind == "fraction":
            return self.parse_glyphs(token)
        if token.text == "(":
            return self.parse_until(")")
        if token.text in _ROUNDING_BRACKETS:
            op, closing = _ROUNDING_BRACKETS[token.text]
            return self.make_node(op, [self.parse_until(closing)], token)
        if token.kind != "name" or token.text in CONNECTIVES:
            raise self.make_error(token, hints.describe_unexpected_token(token))
        if self.lookahead.text == "(" and self.is_callable(token.text):
            return self.parse_call(token)
        value = self.resolve_name(token)
        if self.lookahead.text == "[" and value in self.context.sequences:
            self.consume_token()
            return self.make_node("at", [value, self.parse_until("]")], token)
        return value

    def parse_number(self, token: Token) -> Fraction:
        if message := find_numeral_ambiguity(self.text, token):
            raise self.make_error(token, message)
        exponent = token.text.lower().partition("e")[2] or "0"
        if len(token.text) + abs(float(exponent)) > MAX_DIGITS:
            raise self.make_error(token, f"this number is past the limit of {MAX_DIGITS:,} digits.")
        is_short_integer = len(token.text) < 20 and token.text.isdigit()
        return Fraction(int(token.text) if is_short_integer else Decimal(token.text))

    def is_declared(self, name: str) -> bool:
        return name in self.bindings or name in self.context.names or name in self.context.macros

    def is_callable(self, name: str) -> bool:
        signature = self.context.functions.get(name)
        if name in self.context.macros or not signature or not signature.parameters:
            return name in self.context.macros
        return name in RESERVED_FUNCTIONS or not self.is_declared(name)

    def resolve_name(self, token: Token) -> Expr:
        name, context = token.text, self.context
        if name in self.bindings:
            return self.bindings[name]
        if name in context.names:
            is_defined = name in context.macros and not context.macros[name].parameters
            if is_defined or (name == "e" and self.in_macro):
                raise self.make_error(
                    token, f"`{name}` could mean two things; rename the variable."
                )
            return name
        if name in context.macros:
            return self.expand_macro(token, [])
        signature = context.functions.get("pi" if name == "π" else name)
        if signature and not signature.parameters:
            return self.make_node(signature.name, [], token)
        if signature:
            usage = f"{name}({', '.join(signature.parameters[: signature.min_arity])})"
            raise self.make_error(token, f"`{name}` is a function; write {usage}.")
        if self.lookahead.text == "(":
            message = hints.describe_unknown_function(name, [*context.functions, *context.macros])
        elif self.lookahead.text == "[":
            message = f"`{name}` is not declared. Add it to `sequence`."
        else:
            message = hints.describe_unknown_variable(name, [*self.bindings, *context.names])
        raise self.make_error(token, message)

    def parse_call(self, token: Token) -> Expr:
        self.expect_token("(")
        signature = (
            None if token.text in self.context.macros else self.context.functions[token.text]
        )
        if signature and signature.binder:
            return self.parse_binder(token, signature)
        args, commas = [] if self.lookahead.text == ")" else [self.parse_expression()], []
        while self.lookahead.text == ",":
            commas.append(self.consume_token())
            args.append(self.parse_expression())
        self.expect_token(")")
        if not signature:
            return self.expand_macro(token, args)
        self.require_arity(token, len(args), signature.min_arity, signature.max_arity)
        if len(args) > signature.min_arity and (found := find_decimal_comma(self.text, commas)):
            raise self.make_error(*found)
        return self.make_node(token.text, args, token)

    def require_arity(self, token: Token, count: int, minimum: int, maximum: int | None) -> None:
        if count < minimum or (maximum is not None and count > maximum):
            others = "" if maximum == minimum else f" or {maximum or 'more'}"
            message = f"`{token.text}` takes {minimum}{others} argument(s), not {count}."
            raise self.make_error(token, message)

    def parse_binder(self, token: Token, signature: Signature) -> Expr:
        index = self.consume_token()
        if index.kind != "name" or self.lookahead.text != ",":
            usage = f"{token.text}({', '.join(signature.parameters)})"
            raise self.make_error(
                index, f"write {usage}, with {signature.parameters[0]} a new name."
            )
        if index.text in self.context.names and not self.in_macro:
            raise self.make_error(
                index, f"`{index.text}` is a variable; give the index a new name."
            )
        outer = self.bindings
        visible = (get_free_names(x) for name, x in outer.items() if name != index.text)
        bound_name = make_fresh_name(index.text, self.context.names.union({"e"}, *visible))
        self.expect_token(",")
        low = self.parse_until(",")
        limit = self.lookahead.text
        if signature.allows_infinity and limit in ("inf", "∞") and not self.is_declared(limit):
            self.consume_token()
            self.expect_token(",")
            high: Expr = self.make_node("inf", [], token)
        else:
            high = self.parse_until(",")
        self.bindings = outer | {index.text: bound_name}
        body = self.parse_until(")")
        self.bindings = outer
        return self.make_node(token.text, [bound_name, low, high, body], token)

    def expand_macro(self, token: Token, args: list[Expr]) -> Expr:
        parameters, body = self.context.macros[token.text]
        self.require_arity(token, len(args), len(parameters), len(parameters))
        bindings = dict(zip(parameters, args, strict=True))
        try:
            return Parser(body, self.context, bindings, in_macro=True).parse_text()
        except InputError as error:
            raise InputError(f"in the definition of `{token.text}`, {error}") from None
