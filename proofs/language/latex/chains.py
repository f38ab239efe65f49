"""Splits a formula into statements, and each statement into the links of its chain."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from proofs.language.latex import spellings
from proofs.language.latex.conditions import has_condition, is_quantifier, require_plain_commas
from proofs.language.latex.cursor import unwrap_group
from proofs.language.latex.errors import AmbiguityError
from proofs.language.latex.items import (
    GROUP,
    NUMBER,
    WORD,
    Item,
    Items,
    format_items,
    iter_descendants,
    remove_layout,
    split_items,
)
from proofs.language.latex.spellings import ROW_BREAK, WIDE_SPACE

_INFIX = spellings.RELATIONS | spellings.OPERATORS | spellings.IMPLICATIONS | {"or"}
_PUNCTUATION = (",", ".", ";")
_END_MARKS = (*_PUNCTUATION, r"\square", r"\Box", r"\blacksquare")
_LOGIC = spellings.IMPLICATIONS - {r"\implies"} | {"or", "not", r"\forall", r"\in", r"\notin"}
_REMARK_WORDS = re.compile(
    r"(for|if|where|when|whenever|since|by|as|because|using|with|provided|from|due|assuming)\b"
)


_SIDE_CONDITION = re.compile(r"[<>=≤≥]|\\([lgn]eq?|in|forall)\b|\b(for|if|when|provided)\b")


class Link(NamedTuple):
    """One relation with its two sides, or else a condition that is no chain."""

    items: Items
    relation: int | None  # its index in `items`
    premises: tuple[Items, ...] = ()  # what stands before an implication arrow

    @property
    def latex(self) -> str:
        """The source of each side, without the labels and remarks between them."""
        items, index = self.items, self.relation
        if not index or items[0].span == items[index].span:  # one macro holds the relation too
            return format_items(items)
        return " ".join(
            map(format_items, (items[:index], items[index : index + 1], items[index + 1 :]))
        )

    @property
    def line(self) -> int:
        return self.items[self.relation or 0].span.line


class Layout(NamedTuple):
    statements: list[Items]
    remarks: list[Items]  # text and side conditions beside the formula, which are not read

    @property
    def side_conditions(self) -> list[str]:
        """The remarks that may restrict the formula, as `for n >= 2` does."""
        texts = map(format_items, self.remarks)
        return [text for text in texts if _SIDE_CONDITION.search(text)]


def split_statements(items: Items, environment: str) -> Layout:
    layout = Layout([], [])
    current: list[Item] = []
    for row in split_items(unwrap_group(items), ROW_BREAK):
        for position, piece in enumerate(_split_row(row, layout.remarks)):
            content = remove_layout(piece)
            if current and not position and _is_continuation(current, piece, environment):
                _append_row(current, content)
            else:
                layout.statements.extend(_split_conjuncts(current))
                current = list(content)
    layout.statements.extend(_split_conjuncts(current))
    return layout


def _split_row(row: Items, remarks: list[Items]) -> Iterator[Items]:
    """A wide space or a new column ends a statement, unless an operator joins across it."""
    pieces: list[list[Item]] = [[]]
    previous = gap = ""
    tab_count = 0
    for item in row:
        if item.kind in ("&", WIDE_SPACE):
            tab_count += item.kind == "&"
            gap = item.kind if item.kind == WIDE_SPACE or tab_count % 2 == 0 else gap
        else:
            is_joined = previous in _INFIX or item.kind in _INFIX or not previous
            if (gap or _is_remark_word(item)) and not is_joined:
                pieces.append([])
            previous, gap = item.kind, ""
        pieces[-1].append(item)
    is_remark = False
    for position, piece in enumerate(pieces):
        content = remove_layout(piece)
        if content and (is_remark := is_remark or _is_remark(content, is_first=not position)):
            remarks.append(content)
        elif position and not has_condition(content) and _strip_end(content):
            text = format_items(content)
            raise AmbiguityError(f"a factor {text}", "a remark", r"Add \cdot, or \text")
        elif content:
            yield tuple(piece)


def _is_remark_word(item: Item) -> bool:
    return item.kind == WORD and bool(_REMARK_WORDS.match(item.text.lstrip("(,[ ")))


def _is_remark(items: Items, is_first: bool) -> bool:
    if _is_remark_word(items[0]):
        return True
    if is_first:
        return all(item.kind == WORD and " " in item.text for item in _strip_end(items))
    if is_quantifier(items[0]) or (items[0].kind == WORD and not has_condition(items)):
        return True
    if len(_strip_end(items)) == 1 and items[0].kind in ("()", "[]"):
        kinds = [item.kind for item in iter_descendants(items[0].content)]
        return kinds == [NUMBER] or WORD in kinds or r"\eqref" in kinds or has_condition(items[:1])
    return False


def _is_continuation(current: Sequence[Item], row: Items, environment: str) -> bool:
    content = remove_layout(row)
    first = content[0].kind
    if current[-1].kind in _INFIX or first in _INFIX - {"+", "-"}:
        return True
    if current[-1].kind in _PUNCTUATION or first == "and":
        return False
    if not has_condition(current) or environment == "multline":
        return True
    is_signed = first in ("+", "-")
    if is_signed and (row[0].kind == "&" or not has_condition(content)):
        return True
    if has_condition(content) and (not is_signed or any(item.kind == "&" for item in row)):
        return False
    text = format_items(content)
    raise AmbiguityError(f"that `{text}` continues the row above", "a new formula", "Add & or ,")


def _append_row(current: list[Item], row: Items) -> None:
    """Some styles repeat the relation or the operator on both sides of a line break."""
    if row[0].kind in spellings.RELATIONS | spellings.IMPLICATIONS:
        current[:] = _strip_end(tuple(current))
    if current and current[-1].kind == row[0].kind in _INFIX:
        if row[0].kind == "-":
            raise AmbiguityError("a repeated minus sign", "two minus signs", "Remove one")
        current.pop()
    current += row


def _strip_end(items: Items) -> Items:
    while items and items[-1].kind in _END_MARKS:
        items = items[:-1]
    return items


def _split_conjuncts(items: Sequence[Item]) -> list[Items]:
    """Split at `and` and at semicolons, unless other logic binds the parts."""
    statement = unwrap_group(_strip_end(tuple(items)))
    require_plain_commas(statement)
    if any(item.kind in _LOGIC | spellings.IMPLICATIONS for item in statement):
        return [statement]
    parts = [_strip_end(part) for part in split_items(statement, "and", ";") if part]
    return [_flatten_relation_groups(part) for part in parts if part]


def _flatten_relation_groups(items: Items) -> Items:
    return tuple(
        part
        for item in items
        for part in (item.content if item.kind == GROUP and has_condition([item]) else [item])
    )


def iter_links(statement: Items) -> Iterator[Link]:
    """What stands before the first implication arrow is assumed, and has no link."""
    segments = split_items(statement, r"\implies")
    if len(segments) == 1:
        segments.insert(0, ())
    for position, segment in enumerate(segments[1:], 1):
        assumed = tuple(filter(None, segments[:position]))
        relations = [i for i, item in enumerate(segment) if item.kind in spellings.RELATIONS]
        if not relations or any(item.kind in _LOGIC | {",", "and"} for item in segment):
            if segment and has_condition(segment):
                yield Link(segment, None, assumed)
            continue
        starts = [0, *(index + 1 for index in relations)]
        for start, (index, end) in zip(starts, pairwise([*relations, len(segment)]), strict=False):
            yield Link(segment[start:end], index - start, assumed)
