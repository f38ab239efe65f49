"""Typeset formulas as nested boxes, which LaTeX and MathML only serialize."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

type BoxKind = (
    Literal["letter", "name", "upright", "word", "number"]  # a name has several letters
    | Literal["infix", "sign", "comma"]  # a line may break at an infix operator or after a comma
    | Literal["row", "fence", "fraction", "binomial", "root", "power", "subscript", "series"]
    | Literal["integral", "differential", "under"]  # "under" has a head and a script below it
    | Literal["cases"]  # its parts are a value and its condition, for each case in turn
)

_TALL_KINDS = ("fraction", "binomial", "series", "integral", "under", "cases")


class Box(NamedTuple):
    kind: BoxKind
    text: str = ""  # a leaf's characters, a fence's two brackets, or the symbol of a series
    parts: tuple[Box, ...] = ()


def make_row(boxes: Iterable[Box]) -> Box:
    parts = tuple(part for box in boxes for part in (box.parts if box.kind == "row" else [box]))
    return parts[0] if len(parts) == 1 else Box("row", parts=parts)


def join_boxes(separator: Box, boxes: Iterable[Box]) -> Box:
    return make_row([part for box in boxes for part in (separator, box)][1:])


def parenthesize(box: Box) -> Box:
    return Box("fence", "()", (box,))


def is_tall(box: Box) -> bool:
    """Whether brackets around `box` have to grow."""
    return box.kind in _TALL_KINDS or any(map(is_tall, box.parts))
