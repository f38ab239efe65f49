"""Conditions: comparisons, membership, connectives and bounded quantifiers."""

from collections.abc import Sequence
from itertools import pairwise, product
from typing import override

from proofs.checker.syntax import Expr, Node
from proofs.language.latex import spellings
from proofs.language.latex.cursor import make_unsupported_error
from proofs.language.latex.errors import AmbiguityError, UnsupportedError
from proofs.language.latex.functions import FunctionParser
from proofs.language.latex.items import GROUP, NUMBER, WORD, Item, Items, format_items, split_items
from proofs.language.terms import join_operands

_QUANTIFIER_WORDS = ("for all", "for every", "for each", "for any", "for")
_MEMBERSHIP = (r"\in", r"\notin")
_INTERVALS = ("()", "(]", "[)", "[]")
CONDITION_MARKS = spellings.RELATIONS | {*_MEMBERSHIP, "and", "or", "not", r"\forall"}


def is_quantifier(item: Item) -> bool:
    is_word = item.kind == WORD and item.text.strip(", ") in _QUANTIFIER_WORDS
    return is_word or item.kind == r"\forall"


def has_condition(items: Sequence[Item]) -> bool:
    if len(items) == 1 and items[0].kind in ("()", "[]", GROUP):
        return has_condition(items[0].content)
    return any(item.kind in CONDITION_MARKS for item in items)


def require_plain_commas(items: Sequence[Item]) -> None:
    """Refuse 0,5 and 1,000 where a comma could also separate two conditions."""
    for before, comma, after in zip(items, items[1:], items[2:], strict=False):
        if (before.kind, comma.kind, after.kind) == (
            NUMBER,
            ",",
            NUMBER,
        ) and not after.follows_space:
            numbers = f"{before.text}.{after.text} or {before.text}{after.text}"
            raise AmbiguityError(f"one number, {numbers},", "two", "Write it with no comma")


class FormulaParser(FunctionParser):
    @override
    def parse_condition(self, items: Sequence[Item]) -> Expr:
        items = tuple(items)
        if not has_condition(items):
            raise UnsupportedError(f"`{format_items(items)}` is not a comparison.")
        if len(items) == 1:
            return self.parse_condition(items[0].content)
        if any(map(is_quantifier, items)):
            return self._parse_quantifier(items)
        if arrows := [item for item in items if item.kind in spellings.IMPLICATIONS]:
            return self._parse_implication(items, arrows)
        kinds = {item.kind for item in items}
        if "or" in kinds and kinds & {"and", ","}:
            raise AmbiguityError("(A and B) or C", "A and (B or C)")
        for connective in ("or", "and"):
            if connective in kinds:
                parts = map(_strip_commas, split_items(items, connective))
                return join_operands(connective, list(map(self.parse_condition, parts)))
        if items[0].kind == "not":
            with self.limit_nesting():
                return Node("not", (self.parse_condition(items[1:]),))
        return join_operands(
            "and", [x for part in _split_list(items) for x in self._parse_chain(part)]
        )

    def _parse_implication(self, items: Items, arrows: list[Item]) -> Expr:
        if len(arrows) > 1:
            raise AmbiguityError("a chain of steps", "nested implications")
        left, right = map(self.parse_condition, split_items(items, arrows[0].kind))
        forward = Node("or", (Node("not", (left,)), right))
        if arrows[0].kind == r"\implies":
            return forward
        return Node("and", (forward, Node("or", (Node("not", (right,)), left))))

    def _parse_quantifier(self, items: Items) -> Expr:
        r"""Read `\forall RANGE: CONDITION` or `CONDITION \text{ for all } RANGE`."""
        index = next(i for i, item in enumerate(items) if is_quantifier(item))
        if index:
            condition, index_range = _strip_commas(items[:index]), items[index + 1 :]
        else:
            colon = next((i for i, item in enumerate(items) if item.kind == ":"), 0)
            if not colon:
                raise UnsupportedError(r"write a quantifier as \forall i = 1, \dots, n: condition.")
            index_range, condition = items[1:colon], items[colon + 1 :]
        name, low, high = self.parse_range(index_range, None, may_be_real=True)
        with self.bind_index(name) as variable, self.limit_nesting():
            return Node("all", (variable, low, high, self.parse_condition(condition)))

    def _parse_chain(self, items: Items) -> list[Expr]:
        """A side may list terms, as in `p, q > 0`."""
        relations = [x for x in items if x.kind in spellings.RELATIONS or x.kind in _MEMBERSHIP]
        sides = split_items(items, *spellings.RELATIONS, *_MEMBERSHIP)
        return [
            self.parse_relation(left, relation, right)
            for relation, pair in zip(relations, pairwise(sides), strict=True)
            for left, right in product(*(split_items(side, ",") for side in pair))
        ]

    def parse_relation(self, left: Items, relation: Item, right: Items) -> Expr:
        if not (left and right):
            raise UnsupportedError(f"`{format_items([relation])}` lacks a side.")
        if relation.kind in _MEMBERSHIP:
            term = self.parse_term(left)
            options = [self._parse_membership(term, x) for x in split_items(right, r"\cup")]
            member = join_operands("or", options)
            return member if relation.kind == r"\in" else Node("not", (member,))
        if relation.kind not in spellings.COMPARISONS:
            raise UnsupportedError(f"`{relation.kind}` is not one of <, ≤, =, ≠, ≥ and >.")
        return Node(relation.kind, (self.parse_term(left), self.parse_term(right)))

    def _parse_membership(self, term: Expr, items: Items) -> Expr:
        if len(items) == 1 and items[0].kind == r"\{\}":
            values = self.parse_arguments(items[0])
            return join_operands("or", [Node("==", (term, value)) for value in values])
        ends = split_items(items[0].content, ",") if items and items[0].kind in _INTERVALS else []
        if len(items) != 1 or len(ends) != 2 or not all(ends):
            raise UnsupportedError(f"`{format_items(items)}` is not an interval or a finite set.")
        lower, upper = ("<=" if bracket in "[]" else "<" for bracket in items[0].kind)
        bounds: list[Expr] = []
        if [item.kind for item in ends[0]] != ["-", r"\infty"]:
            bounds.append(Node(lower, (self.parse_term(ends[0]), term)))
        if [item.kind for item in ends[1]] not in ([r"\infty"], ["+", r"\infty"]):
            bounds.append(Node(upper, (term, self.parse_term(ends[1]))))
        if not bounds:
            raise make_unsupported_error(items[0])
        return join_operands("and", bounds)


def _strip_commas(items: Items) -> Items:
    return items[:-1] if items and items[-1].kind == "," else items


def _split_list(items: Items) -> list[Items]:
    """Split `a < 1, b > 2` at its comma, but not `a, b > 2`."""
    require_plain_commas(items)
    chains: list[Items] = []
    start = 0
    commas = [index for index, item in enumerate(items) if item.kind == ","]
    for comma, end in zip(commas, [*commas[1:], len(items)], strict=False):
        left, right = items[start:comma], items[comma + 1 : end]
        if has_condition(left) and has_condition(items[comma:]):
            if _can_share_bounds(left, items[comma + 1 :]):
                shared = f"both bounds for each term of `{format_items(items[start:end])}`"
                raise AmbiguityError(shared, "two conditions", "Write the conditions one by one")
            if has_condition(right) or end < len(items):
                chains.append(left)
                start = comma + 1
    return [*chains, items[start:]]


def _can_share_bounds(left: Items, right: Items) -> bool:
    """Whether this looks like `0 < p, q < 1`: a number, symbols only, and one direction."""
    sides = [split_items(x, *spellings.COMPARISONS) for x in (left, right)]
    relations = {x.kind[0] for x in (*left, *right) if x.kind in spellings.COMPARISONS}
    is_symbol = [
        bool(side) and side[0].kind != NUMBER and all(x.kind in ("_", "'") for x in side[1:])
        for side in (sides[0][-1], sides[1][0])
    ]
    return (
        relations in ({"<"}, {">"})
        and len(sides[0]) == 2
        and all(is_symbol)
        and bool(sides[0][0] and sides[0][0][0].kind in (NUMBER, "-"))
    )
