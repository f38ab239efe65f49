"""Arithmetic: items to syntax trees. Subclasses add functions, binders and conditions."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction

from proofs.checker.limits import MAX_DIGITS
from proofs.checker.parser import parse
from proofs.checker.syntax import Expr, Node, make_fresh_name, substitute
from proofs.language.latex.cursor import (
    Cursor,
    Symbol,
    find_additive_signs,
    is_integer_literal,
    make_unsupported_error,
)
from proofs.language.latex.errors import AmbiguityError, UndeclaredError, UnsupportedError
from proofs.language.latex.items import (
    GROUP,
    NUMBER,
    WORD,
    Item,
    Items,
    format_items,
    iter_descendants,
    require_shallow,
    split_items,
)
from proofs.language.latex.scope import Scope, spell_letter
from proofs.language.operators import CALL
from proofs.language.printer import format_expr
from proofs.language.terms import join_operands

BRACKETS = frozenset({"()", "[]", r"\{\}"})
_FENCES = frozendict({"||": "abs", r"\lfloor\rfloor": "floor", r"\lceil\rceil": "ceil"})
_FRACTIONS = frozendict({r"\frac": "/", r"\binom": "binomial"})


def make_ambiguity_error(first: Expr, second: Expr) -> AmbiguityError:
    return AmbiguityError(format_expr(first), format_expr(second))


def make_product(*factors: Expr) -> Expr:
    return join_operands("*", list(factors))


class TermParser(ABC):
    def __init__(self, scope: Scope, bindings: Mapping[str, str] = frozendict()):
        self.scope = scope
        self.bindings = dict(bindings)  # the claim's name for each index in force
        self.depth = 0

    @abstractmethod
    def parse_construct(self, cursor: Cursor) -> Expr | None:
        """Parse a function call or a big operator, if one starts here."""

    @contextmanager
    def bind_index(self, name: str) -> Iterator[str]:
        outer = self.bindings
        taken = frozenset((*self.scope.names, *outer.values(), "e", "pi"))
        self.bindings = outer | {name: make_fresh_name(name, taken)}
        try:
            yield self.bindings[name]
        finally:
            self.bindings = outer

    @contextmanager
    def limit_nesting(self) -> Iterator[None]:
        self.depth += 1
        try:
            require_shallow(self.depth)
            yield
        finally:
            self.depth -= 1

    def find_name(self, name: str | None) -> str | None:
        return name and (self.bindings.get(name) or self.scope.find_name(name))

    def parse_term(self, items: Sequence[Item]) -> Expr:
        cursor = Cursor(items)
        terms = [self.parse_product(cursor)]
        while sign := cursor.accept_item("+", "-"):
            term = self.parse_product(cursor)
            terms.append(Node("neg", (term,)) if sign.kind == "-" else term)
        if cursor.kind:
            raise make_unsupported_error(cursor.lookahead)
        return join_operands("+", terms)

    def parse_arguments(self, bracket: Item) -> tuple[Expr, ...]:
        return tuple(map(self.parse_term, split_items(bracket.content, ",")))

    def parse_product(self, cursor: Cursor) -> Expr:
        factors, quotient_count = [self.parse_signed_factor(cursor)], 0
        while cursor.is_at_factor or cursor.kind in ("*", "/"):
            if not cursor.accept_item("/"):
                cursor.accept_item("*")
                factors.append(self.parse_signed_factor(cursor))
                continue
            numerator, denominator = make_product(*factors), self.parse_signed_factor(cursor)
            factors = [Node("/", (numerator, denominator))]
            require_shallow(quotient_count := quotient_count + 1)
            if cursor.is_at_factor:
                factor = self.parse_factor(cursor)
                inside = Node("/", (numerator, make_product(denominator, factor)))
                raise make_ambiguity_error(inside, make_product(*factors, factor))
        return make_product(*factors)

    def parse_signed_factor(self, cursor: Cursor) -> Expr:
        is_negative = False
        while sign := cursor.accept_item("+", "-"):
            is_negative ^= sign.kind == "-"
        factor = self.parse_factor(cursor)
        return Node("neg", (factor,)) if is_negative else factor

    def parse_factor(self, cursor: Cursor) -> Expr:
        start = cursor.index
        with self.limit_nesting():
            factor = self.parse_primary(cursor)
        end = cursor.index
        if cursor.items[start].kind == GROUP:
            _require_visible_grouping(cursor, start)
        while suffix := cursor.accept_item("^", "!"):
            require_shallow(cursor.index - end)
            if suffix.kind == "!" and cursor.kind == "!":
                raise AmbiguityError("a double factorial", "the factorial of a factorial")
            if suffix.kind == "!":
                factor = Node("factorial", (factor,))
            elif cursor.kind == "^":
                raise UnsupportedError("this has two superscripts, which LaTeX refuses too.")
            else:
                factor = Node("^", (factor, self.parse_exponent(suffix.content)))
        return factor

    def parse_exponent(self, items: Items) -> Expr:
        if len(items) == 1 and items[0].kind == "()" and len(items[0].content) == 1:
            text = format_items(items)
            raise AmbiguityError(f"the power {text}", f"the index {text}", "Use `define`")
        return self.parse_term(items)

    def parse_primary(self, cursor: Cursor) -> Expr:
        item = cursor.lookahead
        for parse_special in (self._parse_definition, self._parse_long_name, self.parse_construct):
            if (expr := parse_special(cursor)) is not None:
                return expr
        if symbol := cursor.read_symbol():
            return self._resolve_symbol(symbol, item, cursor)
        cursor.read_item()
        if item.kind == NUMBER:
            return _parse_number(item, cursor)
        if item.kind in ("[]", r"\{\}") and len(item.content) <= 3 and cursor.kind != "^":
            term = self.parse_term(item.content)
            if not (isinstance(term, Node) and term.op in ("+", "*")):
                raise AmbiguityError(format_expr(term), "its integer or fractional part", "Use ( )")
        if item.kind in BRACKETS or item.kind == GROUP:
            return self.parse_term(item.content)
        if item.kind in _FENCES:
            return Node(_FENCES[item.kind], (self.parse_term(item.content),))
        if item.kind in _FRACTIONS:
            return Node(_FRACTIONS[item.kind], tuple(map(self.parse_term, item.arguments)))
        if item.kind == r"\sqrt":
            radicand, *degree = map(self.parse_term, item.arguments)
            return _make_root(radicand, degree[0]) if degree else Node("sqrt", (radicand,))
        if name := self.find_name(item.kind[1:] if item.kind[0] == "\\" else None):
            cursor.index -= 1  # a macro of the author's, such as \eps, whose definition is absent
            cursor.items[cursor.index] = Item(WORD, item.span, text=name)
            return self.parse_primary(cursor)
        raise make_unsupported_error(item)

    def _parse_definition(self, cursor: Cursor) -> Expr | None:
        for head, parameters, body in self.scope.definitions:
            end = cursor.index + len(head)
            if tuple(cursor.items[cursor.index : end]) != head:
                continue
            following = cursor.items[end].kind if end < len(cursor.items) else ""
            if parameters and following in BRACKETS:
                arguments = self.parse_arguments(cursor.items[end])
                if len(arguments) != len(parameters):
                    text = format_items(cursor.items[cursor.index : end + 1])
                    raise UnsupportedError(f"`{text}` needs {len(parameters)} argument(s).")
                cursor.index = end + 1
                return substitute(body, dict(zip(parameters, arguments, strict=True)))
            if not parameters and following not in ("_", "'"):
                if bound := [
                    x for x in map(spell_letter, iter_descendants(head)) if x in self.bindings
                ]:
                    raise UnsupportedError(
                        f"the definition of `{format_items(head)}` does not apply where "
                        f"`{bound[0]}` is an index."
                    )
                cursor.index = end
                return body
        return None

    def _parse_long_name(self, cursor: Cursor) -> Expr | None:
        """Read adjacent letters, such as `lam`, that spell a declared name."""
        letters = ""
        for item in cursor.items[cursor.index : cursor.index + 20]:
            if len(item.kind) > 1 or not item.kind.isalpha() or (letters and item.follows_space):
                break
            letters += item.kind
        if len(letters) < 2 or not self.find_name(letters):
            return None
        if all(letter == "e" or self.find_name(letter) for letter in letters):
            raise AmbiguityError(
                letters, "*".join(letters), rf"Write \mathit{{{letters}}}, or \cdot"
            )
        word = Item(WORD, cursor.lookahead.span, text=letters)
        cursor.index += len(letters) - 1
        cursor.items[cursor.index] = word
        return self.parse_primary(cursor)

    def _resolve_symbol(self, symbol: Symbol, first: Item, cursor: Cursor) -> Expr:
        stem, subscript = self.find_name(symbol.stem), symbol.subscript
        if stem in self.scope.sequences:
            if subscript is None and cursor.kind not in ("()", "[]"):
                raise UnsupportedError(f"`{stem}` is a sequence; write {stem}_i.")
            return Node("at", (str(stem), self.parse_term(subscript or cursor.read_item().content)))
        is_indexed = any(
            spell_letter(x) in self.bindings for x in iter_descendants(subscript or ())
        )
        name = None if is_indexed else self.find_name(symbol.name)
        if name in self.scope.macros:
            has_arguments = self.scope.macros[str(name)].parameters and cursor.kind == "()"
            arguments = self.parse_arguments(cursor.read_item()) if has_arguments else ()
            return Node(CALL, (str(name), *arguments))
        is_upright = first.kind == WORD and first.text in ("e", "H", "pi")
        if name and not is_upright:
            return name
        if subscript is None and symbol.stem in ("e", "pi"):
            if name and symbol.stem == "pi":
                raise AmbiguityError("the constant pi", "the variable pi", "Rename the variable")
            return Node("exp", (Fraction(1),)) if name else Node(symbol.stem)
        if subscript is not None and symbol.stem == "H":
            return Node("harmonic", (self.parse_term(subscript),))
        if first.kind == WORD and first.span.text.startswith((r"\text", r"\mbox")):
            raise make_unsupported_error(first)
        if is_indexed or symbol.name is None:
            raise UndeclaredError(symbol.stem, is_sequence=True)
        raise UndeclaredError(symbol.name, is_call=cursor.kind in ("()", "[]"))


def _make_root(radicand: Expr, degree: Expr) -> Expr:
    """An odd root of a negative number is negative, whereas that power is undefined."""
    power = Node("^", (radicand, Node("/", (Fraction(1), degree))))
    if not isinstance(degree, Fraction) or degree % 2 != 1 or isinstance(radicand, Fraction):
        return power
    template = parse("if(x >= 0, x^(1/k), -(-x)^(1/k))", ("x", "k"))
    return substitute(template, {"x": radicand, "k": degree})


def _parse_number(item: Item, cursor: Cursor) -> Expr:
    if len(item.text) > MAX_DIGITS:
        raise UnsupportedError(f"this number is past the limit of {MAX_DIGITS:,} digits.")
    number, rest = parse(item.text), cursor.items[cursor.index : cursor.index + 3]
    if cursor.kind == r"\frac" and all(map(is_integer_literal, ((item,), *rest[0].arguments))):
        fraction = Node("/", tuple(parse(part[0].text) for part in rest[0].arguments))
        raise make_ambiguity_error(Node("+", (number, fraction)), make_product(number, fraction))
    suffix = "".join(" " * x.follows_space + (x.text or x.kind) for x in rest)
    match = re.match(r"e([-+]?)(\d+)", suffix)
    if match and (not match[1] or number == 1 or "." in item.text):
        product = f"{item.text}*e {match[1] or '*'} {match[2]}"
        raise AmbiguityError(f"{item.text}*10^({match[1]}{match[2]})", product, "Write that")
    return number


def _require_visible_grouping(cursor: Cursor, start: int) -> None:
    """Braces are not printed, so they must not be all that separates two readings."""
    content = cursor.items[start].content
    before = cursor.items[start - 1].kind if start else "+"
    if cursor.kind in ("^", "!"):
        is_clear = content[0].kind != "-" and all(x.kind in ("_", "'") for x in content[1:])
    else:
        is_sum = bool(find_additive_signs(content)) or content[0].kind in ("+", "-")
        is_clear = not is_sum or (before == "+" and cursor.kind in ("", "+", "-"))
    if not is_clear:
        text = format_items(content)
        raise AmbiguityError(f"({text}), as the braces say,", f"{text}, as LaTeX prints it")
