"""LaTeX source as a stream of tokens, each with its position."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream, ParsingState
from pylatexenc.macrospec import LatexContextDb

from proofs.checker.errors import InputError

_MARKUP = re.compile(r"[\\%${}]|\Z")
_COMMENT = re.compile(r"(?<!\\)%.*")


class Source:
    """The text of a file, with `\\n` as its line end, or a formula that has no file."""

    def __init__(self, text: str, path: Path | None = None):
        self.text, self.path = text, path

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def get_position(self, offset: int) -> tuple[int, int]:
        """Return the line, from 1, and the column, from 0."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1]


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.get_position(self.start)[0]

    @property
    def location(self) -> str:
        return f"{self.source.path}:{self.line}"

    @property
    def text(self) -> str:
        """The source text on one line, without comments."""
        return " ".join(_COMMENT.sub("", self.source.text[self.start : self.end]).split())

    def extend(self, other: Span) -> Span:
        return self._replace(end=max(self.end, other.end)) if other.source is self.source else self


class Token(NamedTuple):
    """A character, a command with its backslash, or a comment with its `%`."""

    text: str
    span: Span  # in the result of a macro: that of the call
    follows_space: bool = False


class TokenStream:
    """Reads `source` on demand, after any tokens that were pushed back."""

    def __init__(self, source: Source):
        self.source, self.offset = source, 0
        self._pending: list[Token] = []

    @cached_property
    def _lexer(self) -> tuple[LatexWalker, ParsingState]:
        walker = LatexWalker(self.source.text, LatexContextDb())
        return walker, walker.make_parsing_state()

    def __iter__(self) -> Iterator[Token]:
        return iter(self.read_token, None)

    def read_token(self) -> Token | None:
        if self._pending:
            return self._pending.pop()
        if self.offset >= len(self.source.text):
            return None
        walker, state = self._lexer
        try:
            found = walker.get_token(self.offset, environments=False, parsing_state=state)
        except LatexWalkerEndOfStream:
            return None
        prefix = {"macro": "\\", "comment": "%"}.get(found.tok, "")
        text = "$" if found.arg == "$$" and not prefix else prefix + found.arg
        self.offset = found.pos + len(text)
        return Token(text, Span(self.source, found.pos, self.offset), bool(found.pre_space))

    def push_tokens(self, tokens: Sequence[Token]) -> None:
        self._pending += reversed(tokens)

    def skip_prose(self) -> None:
        if not self._pending:
            self.skip_to(_MARKUP)

    def skip_to(self, pattern: re.Pattern[str]) -> None:
        """Move to the next match in the source, or to its end."""
        match = pattern.search(self.source.text, self.offset)
        self.offset = match.start() if match else len(self.source.text)

    def read_code_token(self) -> Token | None:
        """Return the next token that is neither a comment nor a paragraph break."""
        return next((token for token in self if token.text[0] not in "%\n"), None)

    def accept_token(self, text: str) -> bool:
        token = self.read_token()
        if token and token.text != text:
            self.push_tokens([token])
        return token is not None and token.text == text

    def read_argument(self) -> list[Token]:
        """Return one token, or a group with its braces."""
        token = self.read_code_token()
        if token is None:
            raise InputError("an argument is missing at the end.")
        return [token, *self.read_through("}")] if token.text == "{" else [token]

    def read_optional_argument(self) -> list[Token] | None:
        return self.read_through("]")[:-1] if self.accept_token("[") else None

    def read_through(self, closing: str) -> list[Token]:
        """Return the tokens up to and including `closing`, outside inner braces."""
        tokens, depth = [], 0
        while token := self.read_code_token():
            tokens.append(token)
            if token.text == closing and not depth:
                return tokens
            depth += (token.text == "{") - (token.text == "}")
        raise InputError(f"a `{closing}` is missing.")

    def read_text_argument(self) -> str:
        return join_tokens(strip_braces(self.read_argument()))


def make_stream(tokens: Sequence[Token]) -> TokenStream:
    stream = TokenStream(Source(""))
    stream.push_tokens(tokens)
    return stream


def strip_braces(argument: list[Token]) -> list[Token]:
    return argument[1:-1] if argument[0].text == "{" else argument


def join_tokens(tokens: Sequence[Token]) -> str:
    return "".join(" " * token.follows_space + token.text for token in tokens).strip()
