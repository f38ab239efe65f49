"""Lays out an expression as nested boxes: where brackets, dots, bars and scripts go.

MathML and LaTeX only serialize these boxes, so the two always show the same formula.
"""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import cast

from proofs.checker.syntax import INFINITY, Expr, Node, iter_subterms
from proofs.language.boxes import Box, BoxKind, join_boxes, make_row, parenthesize
from proofs.language.operators import CALL, Precedence, get_operator
from proofs.language.printer import (
    format_expr,
    get_comparison_chain,
    get_precedence,
    spell_quantity,
)
from proofs.language.symbols import assign_symbols

_PLUS, _MINUS, _DOT = (Box("infix", symbol) for symbol in "+−⋅")
_NEGATIVE, _COMMA = Box("sign", "−"), Box("comma", ",")
_MAX_ZEROS = 6


def typeset(expr: Expr, names: Iterable[str] = ()) -> Box:
    """`names` are the other variables that the reader sees beside it, such as its claim's."""
    subterms = list(iter_subterms(expr))
    macros = {x.args[0] for x in subterms if isinstance(x, Node) and x.op == CALL}
    used = {x for x in subterms if isinstance(x, str)}
    variables = used - macros | set(names)
    return Typesetter(assign_symbols(used) | assign_symbols(variables)).layout(expr)


class Typesetter:
    """In a script, which is an exponent or a limit, a quotient is written with a slash."""

    def __init__(self, symbols: Mapping[str, Box], is_script: bool = False):
        self.symbols, self.is_script = symbols, is_script

    @cached_property
    def script(self) -> Typesetter:
        return self if self.is_script else Typesetter(self.symbols, is_script=True)

    def layout(self, expr: Expr) -> Box:
        if isinstance(expr, str):
            return self.symbols.get(expr) or assign_symbols([expr])[expr]
        if isinstance(expr, Fraction):
            return self._layout_number(expr)
        if links := get_comparison_chain(expr):
            return self._layout_chain(links)
        box: Box = getattr(self, f"layout_{get_operator(expr.op).layout}")(expr)
        return box

    def layout_comparison(self, node: Node) -> Box:
        return self._layout_chain([node])

    def layout_connective(self, node: Node) -> Box:
        clauses = (self._layout_operand(x, Precedence.AND) for x in node.args)
        return join_boxes(Box("word", _get_symbol(node)), clauses)

    def layout_not(self, node: Node) -> Box:
        return make_row([Box("word", _get_symbol(node)), parenthesize(self.layout(node.args[0]))])

    def layout_add(self, node: Node) -> Box:
        """A big operator gets parentheses if it could be read as extending over the next term."""
        terms, signs = [self._layout_operand(node.args[0], Precedence.COMPARISON)], []
        for term in node.args[1:]:
            is_negative = isinstance(term, Node) and term.op == "neg"
            signs.append(_MINUS if is_negative else _PLUS)
            terms.append(self._layout_factor(cast(Node, term).args[0] if is_negative else term))
        boxes: list[Box] = []
        for sign, (box, following) in zip(signs, pairwise(terms), strict=True):
            is_open = _has_big_operator(box) and not _has_big_operator(following, ("series",))
            boxes += parenthesize(box) if is_open else box, sign
        return make_row([*boxes, terms[-1]])

    def layout_negate(self, node: Node) -> Box:
        return make_row([_NEGATIVE, self._layout_factor(node.args[0])])

    def layout_multiply(self, node: Node) -> Box:
        boxes: list[Box] = []
        for position, factor in enumerate(node.args, 1):
            if position == 1 and isinstance(factor, Node) and factor.op == "neg":
                box = make_row([_NEGATIVE, self._layout_factor(factor.args[0], is_last=False)])
            else:
                box = self._layout_factor(factor, is_last=position == len(node.args))
            if boxes and _is_dot_needed(_get_end_box(boxes[-1], -1), _get_end_box(box, 0)):
                boxes.append(_DOT)
            boxes.append(box)
        return make_row(boxes)

    def layout_divide(self, node: Node) -> Box:
        if not self.is_script:
            return Box("fraction", parts=tuple(map(self.layout, node.args)))
        numerator = self._layout_factor(node.args[0], is_last=False)
        denominator = self._layout_atom(node.args[1], ("power", "root"))
        return make_row([numerator, Box("sign", "/"), denominator])

    def layout_power(self, node: Node) -> Box:
        base, exponent = node.args
        return Box("power", parts=(self._layout_atom(base), self.script.layout(exponent)))

    def layout_constant(self, node: Node) -> Box:
        """LaTeX has no upright π, so beside a variable π the constant is spelled out."""
        symbol = _get_symbol(node)
        is_taken = Box("letter", symbol) in self.symbols.values()
        return Box("upright", node.op if is_taken else symbol)

    def layout_root(self, node: Node) -> Box:
        return Box("root", parts=(self.layout(node.args[0]),))

    def layout_fence(self, node: Node) -> Box:
        return Box("fence", _get_symbol(node), (self.layout(node.args[0]),))

    def layout_binomial(self, node: Node) -> Box:
        return Box("binomial", parts=tuple(map(self.layout, node.args)))

    def layout_postfix(self, node: Node) -> Box:
        return make_row([self._layout_atom(node.args[0]), Box("sign", _get_symbol(node))])

    def layout_subscript(self, node: Node) -> Box:
        return self._add_subscript(Box("upright", _get_symbol(node)), node.args[0])

    def layout_logarithm(self, node: Node) -> Box:
        if len(node.args) == 1:
            return self.layout_function(node)
        head = self._add_subscript(Box("upright", node.op), node.args[1])
        return self._layout_call(head, node.args[:1])

    def layout_function(self, node: Node) -> Box:
        return self._layout_call(Box("upright", _get_symbol(node)), node.args)

    def layout_macro(self, node: Node) -> Box:
        return self._layout_call(Box("upright", str(node.args[0])), node.args[1:])

    def layout_cases(self, node: Node) -> Box:
        parts: list[Box] = []
        rest: Expr = node
        while isinstance(rest, Node) and rest.op == node.op:
            condition, value, rest = rest.args
            parts += self.layout(value), make_row([Box("word", "if"), self.layout(condition)])
        return Box("cases", parts=(*parts, self.layout(rest), Box("word", "otherwise")))

    def layout_series(self, node: Node) -> Box:
        index, low, high, _ = node.args
        limits = self.script.layout(Node("==", (index, low))), self.script.layout(high)
        return make_row([Box("series", _get_symbol(node), limits), self._layout_body(node)])

    def layout_range_extremum(self, node: Node) -> Box:
        head = Box(
            "under", parts=(Box("upright", _get_symbol(node)), self.script._layout_range(node))
        )
        return make_row([head, self._layout_body(node)])

    def layout_integral(self, node: Node) -> Box:
        variable, low, high, term = node.args
        sign = Box("integral", _get_symbol(node), tuple(map(self.script.layout, (low, high))))
        integrand = self._layout_factor(term, is_last=False)
        return make_row([sign, integrand, Box("differential", parts=(self.layout(variable),))])

    def layout_quantifier(self, node: Node) -> Box:
        scope = [Box("sign", _get_symbol(node))]
        body = [self._layout_range(node), Box("infix", ":"), self.layout(node.args[3])]
        return parenthesize(make_row(scope + body))

    def layout_eventually(self, node: Node) -> Box:
        variable, condition = map(self.layout, node.args)
        return make_row([condition, Box("word", "for all sufficiently large"), variable])

    def layout_element(self, node: Node) -> Box:
        """a[i] keeps its brackets, since a variable a_i may occur beside it."""
        sequence, index = node.args
        return make_row([self.layout(sequence), Box("fence", "[]", (self.layout(index),))])

    def layout_list(self, node: Node) -> Box:
        return Box("fence", "[]", (join_boxes(_COMMA, map(self.layout, node.args)),))

    def layout_lambda(self, node: Node) -> Box:
        return parenthesize(
            join_boxes(Box("infix", _get_symbol(node)), map(self.layout, node.args))
        )

    def layout_quantity(self, node: Node) -> Box:
        return self.layout(spell_quantity(node))

    def _layout_range(self, node: Node) -> Box:
        index, low, high, _ = node.args
        last = [] if high == INFINITY else [_COMMA, self.layout(high)]
        return make_row([self.layout(Node("==", (index, low))), _COMMA, Box("sign", "…"), *last])

    def _layout_body(self, node: Node) -> Box:
        """Only a sum keeps its value if a factor of its body is read as outside it."""
        box = self._layout_factor(node.args[3])
        is_compound = get_precedence(node.args[3]) == Precedence.PRODUCT and box.kind == "row"
        return parenthesize(box) if is_compound and _get_symbol(node) != "∑" else box

    def _add_subscript(self, head: Box, subscript: Expr) -> Box:
        return Box("subscript", parts=(head, self.script.layout(subscript)))

    def _layout_call(self, head: Box, args: tuple[Expr, ...]) -> Box:
        if not args:
            return head
        return make_row([head, parenthesize(join_boxes(_COMMA, map(self.layout, args)))])

    def _layout_chain(self, links: list[Node]) -> Box:
        boxes = [self.layout(links[0].args[0])]
        for link in links:
            boxes += Box("infix", _get_symbol(link)), self.layout(link.args[1])
        return make_row(boxes)

    def _layout_number(self, number: Fraction) -> Box:
        if number < 0:
            return self.layout(Node("neg", (-number,)))
        text = format_expr(number)
        if "/" in text:
            return self.layout(Node("/", tuple(map(Fraction, number.as_integer_ratio()))))
        integer_part, _, decimals = text.partition(".")
        digits = (integer_part + decimals).strip("0")
        if len(integer_part + decimals) - len(digits) <= _MAX_ZEROS:
            return Box("number", text)
        scale = Fraction(-len(decimals) or len(integer_part) - len(digits))
        power = self.layout(Node("^", (Fraction(10), scale)))
        return make_row([power] if digits == "1" else [Box("number", digits), _DOT, power])

    def _layout_operand(self, expr: Expr, precedence: Precedence) -> Box:
        box = self.layout(expr)
        return box if get_precedence(expr) > precedence else parenthesize(box)

    def _layout_factor(self, expr: Expr, is_last: bool = True) -> Box:
        """Add parentheses if it is a sum, has a sign, or would extend over what follows."""
        box = self._layout_operand(expr, Precedence.SUM)
        pieces = box.parts if box.kind == "row" else (box,)
        is_open = any(x.kind in ("series", "under", "cases") or x.text == "/" for x in pieces)
        is_ambiguous = (is_open and not is_last) or box.kind == "cases" or pieces[0].text == "−"
        return parenthesize(box) if is_ambiguous else box

    def _layout_atom(self, expr: Expr, allowed: tuple[BoxKind, ...] = ()) -> Box:
        """Add parentheses, unless it is one symbol or has its own brackets."""
        box = self.layout(expr)
        closed = ("letter", "name", "upright", "number", "subscript", "fence", "binomial", *allowed)
        is_element = isinstance(expr, Node) and expr.op == "at"
        return box if is_element or box.kind in closed else parenthesize(box)


def _get_symbol(node: Node) -> str:
    return get_operator(node.op).symbol or node.op


def _has_big_operator(box: Box, kinds: tuple[BoxKind, ...] = ("series", "under")) -> bool:
    parts = box.parts if box.kind == "row" else ()
    return box.kind in kinds or any(_has_big_operator(part, kinds) for part in parts)


def _get_end_box(box: Box, side: int) -> Box:
    """Return what is on the baseline at the left (0) or the right (-1) end."""
    if box.kind == "row":
        return _get_end_box(box.parts[side], side)
    return _get_end_box(box.parts[0], side) if box.kind in ("power", "subscript") else box


def _is_dot_needed(left: Box, right: Box) -> bool:
    """Without one, 2·3 would read as 23, ab·c as one name, and a constant c·(x) as a call."""
    return (
        right.kind in ("number", "fraction")
        or "name" in (left.kind, right.kind)
        or (left.kind == "upright" and left.text not in ("e", "H", "π"))
        or left.text == "||" == right.text
    )
