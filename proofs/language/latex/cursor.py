"""A position in a list of items, and the symbols that can be read there."""

from collections.abc import Sequence
from typing import NamedTuple

from proofs.language.latex import spellings
from proofs.language.latex.errors import UnsupportedError
from proofs.language.latex.items import GROUP, NUMBER, WORD, Item, Items, format_items
from proofs.language.latex.scope import spell_letter, spell_subscript

_STARS = ("*", r"\ast", r"\star")
_NOT_FACTORS = spellings.OPERATORS | {",", ""}


class Symbol(NamedTuple):
    stem: str  # with its primes and stars, as in u_prime
    subscript: Items | None

    @property
    def name(self) -> str | None:
        if self.subscript is None:
            return self.stem
        subscript = spell_subscript(self.subscript)
        return subscript and f"{self.stem}_{subscript}"


class Cursor:
    def __init__(self, items: Sequence[Item]):
        self.items, self.index = list(items), 0

    @property
    def kind(self) -> str:
        """That of the next item, or "" at the end."""
        return self.items[self.index].kind if self.index < len(self.items) else ""

    @property
    def lookahead(self) -> Item:
        if not self.kind:
            raise UnsupportedError(f"a term is missing after `{format_items(self.items)}`.")
        return self.items[self.index]

    @property
    def remainder(self) -> Items:
        return tuple(self.items[self.index :])

    @property
    def is_at_factor(self) -> bool:
        return self.kind not in _NOT_FACTORS

    def read_item(self) -> Item:
        item = self.lookahead
        self.index += 1
        return item

    def accept_item(self, *kinds: str) -> Item | None:
        return self.read_item() if self.kind in kinds else None

    def read_scripts(self) -> tuple[Items | None, Items | None]:
        """Return the subscript and the superscript, which may come in either order."""
        upper = self.accept_item("^")
        lower = self.accept_item("_")
        upper = upper or self.accept_item("^")
        return lower.content if lower else None, upper.content if upper else None

    def read_symbol(self) -> Symbol | None:
        """Read a letter with its primes and its subscript. An exponent stays unread."""
        stem = spell_letter(self.lookahead)
        if stem is None:
            return None
        self.index += 1
        subscript, exponents = None, []
        while self.kind in ("'", "^") or (self.kind == "_" and subscript is None):
            item = self.read_item()
            if item.kind == "_":
                subscript = item.content
            elif item.kind == "'":
                stem += "_prime"
            elif len(item.content) == 1 and item.content[0].kind in _STARS:
                stem += "_star"
            else:
                exponents.append(item)
        self.index -= len(exponents)
        self.items[self.index : self.index + len(exponents)] = exponents
        return Symbol(stem, subscript)


def make_unsupported_error(item: Item) -> UnsupportedError:
    if item.kind == WORD:
        return UnsupportedError(f"`{item.text}` is text; give it a value with `define`.")
    if item.kind[0] == "\\" and not item.arguments:
        return UnsupportedError(f"`{item.kind}` is not supported here.")
    return UnsupportedError(f"`{format_items([item])}` cannot be read here.")


def unwrap_group(items: Items) -> Items:
    while len(items) == 1 and items[0].kind == GROUP:
        items = items[0].content
    return items


def is_integer_literal(items: Items) -> bool:
    return len(items) == 1 and items[0].kind == NUMBER and items[0].text.isdecimal()


def find_additive_signs(items: Sequence[Item]) -> list[int]:
    """Return the indices of each binary + and -."""
    return [
        index
        for index in range(1, len(items))
        if items[index].kind in ("+", "-") and items[index - 1].kind not in spellings.OPERATORS
    ]
