"""Text to tokens, as people type it or paste it from a PDF."""

import re
from functools import lru_cache
from typing import NamedTuple

from proofs.checker.errors import InputError

NAME = r"[^\W\d¹²³⁰-ⁿ¼-¾⅐-⅞][^\W¹²³⁰-ⁿ¼-¾⅐-⅞]*"
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)"
    rf"|(?P<name>{NAME})|(?P<superscript>[¹²³⁰ⁱ⁴-⁻⁽-ⁿ]+)|(?P<fraction>[¼-¾⅐-⅞])"
    r"|(?P<symbol>\*\*|<?[-=]=?>|[<>=!]=|\S)"
)
_SPELLINGS = frozendict(
    {
        **dict.fromkeys("≤⩽", "<="),
        **dict.fromkeys("≥⩾", ">="),
        **dict.fromkeys("×·⋅∗", "*"),
        "÷": "/",
        "≠": "!=",
        "=": "==",
        "**": "^",
        "–": "-",
        "ln": "log",
    }
)


class Token(NamedTuple):
    kind: str  # number, name, superscript, fraction, symbol or end
    text: str
    offset: int


@lru_cache(maxsize=4096)
def tokenize(text: str) -> tuple[Token, ...]:
    tokens = (
        Token(str(m.lastgroup), _SPELLINGS.get(m[0], m[0]).replace("−", "-"), m.start())
        for m in _TOKEN.finditer(text)
    )
    return (*tokens, Token("end", "", len(text.rstrip())))


def make_syntax_error(text: str, offset: int, message: str) -> InputError:
    """Return an error that shows the line of `text` with a caret at `offset`."""
    line, column = text.count("\n", 0, offset), offset - text.rfind("\n", 0, offset) - 1
    start = max(0, column - 50)
    excerpt = text.split("\n")[line][start : column + 30]
    excerpt = "".join(letter if letter.isprintable() else " " for letter in excerpt)
    location = f"line {line + 1}, " * ("\n" in text.strip()) + f"column {column + 1}"
    return InputError(f"{location}: {message}\n    {excerpt}\n    {' ' * (column - start)}^")
