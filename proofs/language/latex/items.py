"""From tokens to a tree of items: brackets, scripts and arguments, with the layout removed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from proofs.checker.errors import InputError
from proofs.language.latex import spellings
from proofs.language.latex.errors import AmbiguityError, UnsupportedError
from proofs.language.latex.spellings import ROW_BREAK, WIDE_SPACE
from proofs.language.latex.tokens import (
    Span,
    Token,
    TokenStream,
    join_tokens,
    make_stream,
    strip_braces,
)

type Items = tuple[Item, ...]

GROUP, WORD, NUMBER, CASES = "{}", "word", "number", "cases"
LAYOUT = frozenset({"&", ROW_BREAK, WIDE_SPACE})
_OPENERS = frozenset({"(", "[", r"\{", r"\lfloor", r"\lceil", r"\lvert"})
_CLOSERS = frozenset({")", "]", r"\}", r"\rfloor", r"\rceil", r"\rvert"})
_ROW_ENVIRONMENTS = frozenset({"aligned", "split", "gathered", "multlined", "alignedat"})
_INFIX = spellings.OPERATORS | spellings.RELATIONS | {",", "and", "or", "not", r"\in"}
_MAX_DEPTH = 50
_LOGIC_WORDS = ("and", "or", "not")


@dataclass(frozen=True)
class Item:
    """A symbol, or a construct with its `arguments`. A bracket's `kind` is its two delimiters."""

    kind: str
    span: Span = field(compare=False)
    arguments: tuple[Items, ...] = ()
    text: str = ""  # of a word or a number
    follows_space: bool = field(default=False, compare=False)  # in the source or in print
    follows_printed_space: bool = field(default=False, compare=False)

    @property
    def content(self) -> Items:
        return self.arguments[0]


def build_items(tokens: Sequence[Token], depth: int = 0) -> Items:
    """`tokens` have no macro. The result keeps `LAYOUT` only outside brackets and in `cases`."""
    require_shallow(depth)
    flat = list(_ItemReader(make_stream(tokens), depth).iter_items())
    return _match_brackets(_apply_infix_commands(flat))


def require_shallow(depth: int) -> None:
    if depth > _MAX_DEPTH:
        raise InputError(f"this is nested past the limit of {_MAX_DEPTH} levels.")


def remove_layout(items: Sequence[Item]) -> Items:
    return tuple(item for item in items if item.kind not in LAYOUT)


def iter_descendants(items: Sequence[Item]) -> Iterator[Item]:
    for item in items:
        yield item
        for argument in item.arguments:
            yield from iter_descendants(argument)


def split_items(items: Sequence[Item], *separators: str) -> list[Items]:
    parts: list[list[Item]] = [[]]
    for item in items:
        if item.kind in separators:
            parts.append([])
        else:
            parts[-1].append(item)
    return list(map(tuple, parts))


def format_items(items: Sequence[Item]) -> str:
    """Return the source text."""
    return items[0].span.extend(items[-1].span).text if items else ""


class _ItemReader:
    def __init__(self, stream: TokenStream, depth: int):
        self.stream, self.depth = stream, depth

    def iter_items(self) -> Iterator[Item]:
        has_space = False
        for token in self.stream:
            if token.text in spellings.THIN_SPACES or token.text in (r"\hspace", r"\mspace"):
                has_space = True
                if token.text in (r"\hspace", r"\mspace"):
                    self.stream.accept_token("*")
                    self.stream.read_argument()
                    yield Item(WIDE_SPACE, token.span)
            elif item := self._read_item(token):
                follows_space = has_space or token.follows_space
                yield replace(item, follows_space=follows_space, follows_printed_space=has_space)
                has_space = False

    def _read_item(self, token: Token) -> Item | None:
        stream, text = self.stream, spellings.SYNONYMS.get(token.text, token.text)
        if text in spellings.IGNORED:
            return None
        if text in spellings.IGNORED_WITH_ARGUMENT:
            stream.accept_token("*")
            stream.read_argument()
            return None
        if text in spellings.TRANSPARENT:
            stream.push_tokens(strip_braces(stream.read_argument()))
            return None
        if text == "{" or text in spellings.GROUPING:
            return self._read_group(token)
        if text in spellings.WORD_COMMANDS:
            return self._read_word(token)
        if text in spellings.SIZES | spellings.OPENING_SIZES | spellings.CLOSING_SIZES:
            return self._read_delimiter(token)
        if text in spellings.ARITIES:
            return self._read_arguments(token, text)
        if text in (r"\begin", r"\end"):
            return self._read_environment(token)
        if text.isdecimal() or (text == "." and self._peek_text().isdecimal()):
            return self._read_number(token)
        if text in (":", r"\not") and stream.accept_token("="):
            return Item(":=" if text == ":" else "!=", token.span)
        if text == "." and stream.accept_token("."):
            stream.accept_token(".")
            return Item(r"\dots", token.span)
        if text == ROW_BREAK:
            self._skip_row_spacing()
        return Item(text, token.span)

    def _peek_tokens(self, count: int) -> list[Token]:
        tokens = [token for _ in range(count) if (token := self.stream.read_token())]
        self.stream.push_tokens(tokens)
        return tokens

    def _peek_text(self, count: int = 1) -> str:
        return "".join(token.text for token in self._peek_tokens(count))

    def _skip_row_spacing(self) -> None:
        self.stream.accept_token("*")
        if re.match(r"\[-?[\d.]*(pt|ex|em|mm|cm|\\jot|\\baselineskip)\]", self._peek_text(12)):
            self.stream.read_optional_argument()

    def _build_argument(self, argument: list[Token]) -> Items:
        return remove_layout(build_items(strip_braces(argument), self.depth + 1))

    def _read_group(self, token: Token) -> Item | None:
        stream = self.stream
        argument = (
            [token, *stream.read_through("}")] if token.text == "{" else stream.read_argument()
        )
        if token.text.endswith("brace") and (stream.accept_token("_") or stream.accept_token("^")):
            stream.read_argument()
        content = self._build_argument(argument)
        span = token.span.extend(argument[-1].span)
        if len(content) == 1 and (content[0].kind in _INFIX or content[0].kind == WORD):
            return replace(content[0], span=span)
        return Item(GROUP, span, (content,)) if content else None

    def _read_word(self, token: Token) -> Item | None:
        self.stream.accept_token("*")
        argument = self.stream.read_argument()
        parts = [
            part._replace(text=" ") if part.text in spellings.THIN_SPACES else part
            for part in strip_braces(argument)
        ]
        word, span = join_tokens(parts).replace(r"\_", "_"), token.span.extend(argument[-1].span)
        if word in _LOGIC_WORDS:
            return Item(word, span)
        if f"\\{word}" in spellings.FUNCTIONS or word in (".", ","):
            return Item(word if len(word) == 1 else f"\\{word}", span)
        return Item(WORD, span, text=word) if word else None

    def _read_delimiter(self, size: Token) -> Item | None:
        delimiter = self.stream.read_argument()[-1]
        text = spellings.SYNONYMS.get(delimiter.text, delimiter.text)
        if text == "|" and size.text not in spellings.SIZES:
            text = r"\lvert" if size.text in spellings.OPENING_SIZES else r"\rvert"
        return None if text == "." else Item(text, size.span.extend(delimiter.span))

    def _read_arguments(self, token: Token, kind: str) -> Item:
        optional = self.stream.read_optional_argument() if kind == r"\sqrt" else None
        tokens = [self._read_argument() for _ in range(spellings.ARITIES[kind])]
        last, following = tokens[-1][-1], self._peek_tokens(1)
        if last.text.isdecimal() and any(
            x.text.isdecimal() and not x.follows_space for x in following
        ):
            digits = last.text, following[0].text
            raise AmbiguityError(
                f"{token.text}{{{digits[0]}}}{digits[1]}, as LaTeX prints it,",
                f"{token.text}{{{''.join(digits)}}}",
                "Add braces",
            )
        arguments = [self._build_argument(argument) for argument in tokens]
        if optional:
            arguments.append(remove_layout(build_items(optional, self.depth + 1)))
        span = token.span.extend(last.span)
        if kind == "^" and [item.kind for item in arguments[0]] == ["'"]:
            return Item("'", span)
        return Item(kind, span, tuple(arguments))

    def _read_argument(self) -> list[Token]:
        """A script such as `^\\frac12` or `_\\mathrm{min}` includes that command's arguments."""
        argument = self.stream.read_argument()
        text = spellings.SYNONYMS.get(argument[0].text, argument[0].text)
        arity = 1 if text in spellings.WORD_COMMANDS else spellings.ARITIES.get(text, 0)
        return [*argument, *(x for _ in range(arity) for x in self.stream.read_argument())]

    def _read_environment(self, token: Token) -> Item | None:
        name = self.stream.read_text_argument().removesuffix("*")
        if name in _ROW_ENVIRONMENTS:
            if token.text == r"\begin" and re.fullmatch(r"\[[tbc]\]", self._peek_text(3)):
                self.stream.read_optional_argument()
            if token.text == r"\begin" and name == "alignedat":
                self.stream.read_argument()
            return None
        tokens, depth = list[Token](), 0
        for part in self.stream:
            if part.text == r"\end" and not depth:
                span = token.span.extend(self.stream.read_argument()[-1].span)
                if name not in ("cases", "dcases"):
                    return Item(rf"\begin{{{name}}}", span)
                return Item(CASES, span, (build_items(tokens, self.depth + 1),))
            tokens.append(part)
            depth += (part.text == r"\begin") - (part.text == r"\end")
        raise UnsupportedError(f"the environment `{name}` is not closed.")

    def _read_number(self, first: Token) -> Item:
        """Space in the source is not printed, so it does not end a number."""
        digits, span = first.text, first.span
        while True:
            ahead = self._peek_tokens(7)
            text = "".join("~" if x.text in spellings.THIN_SPACES else x.text[:2] for x in ahead)
            if (
                match := re.match(r"\d+|\.\d", text)
                if "." not in digits
                else re.match(r"\d+", text)
            ):
                digits += match[0]
            elif match := re.match(r"(~|\{,\})(\d{3})(?!\d)", text):
                if match[1] != "~" and digits == "0":
                    raise AmbiguityError(f"0.{match[2]}", match[2], "Use a decimal point")
                digits += match[2]
            else:
                return Item(NUMBER, span, text=digits)
            span = span.extend(ahead[match.end() - 1].span)
            for _ in range(match.end()):
                self.stream.read_token()


def _apply_infix_commands(items: list[Item]) -> list[Item]:
    for index, item in enumerate(items):
        if item.kind in (r"\over", r"\choose"):
            sides = (_match_brackets(remove_layout(x)) for x in (items[:index], items[index + 1 :]))
            kind = r"\frac" if item.kind == r"\over" else r"\binom"
            return [Item(kind, items[0].span.extend(items[-1].span), tuple(sides))]
    return items


def _match_brackets(items: Sequence[Item]) -> Items:
    stack: list[tuple[Item | None, list[Item]]] = [(None, [])]
    for item in items:
        opener, content = stack[-1]
        closes_bar = (
            bool(opener and opener.kind == "|" and content) and content[-1].kind not in _INFIX
        )
        if item.kind in _OPENERS or (item.kind == "|" and not closes_bar):
            stack.append((item, []))
            require_shallow(len(stack))
        elif item.kind in _CLOSERS or item.kind == "|":
            _close_bracket(stack, item)
        else:
            content.append(item)
    _flatten_open_bars(stack)
    if opener := stack[-1][0]:
        raise UnsupportedError(f"the bracket `{opener.kind}` is not closed.")
    return tuple(stack[0][1])


def _flatten_open_bars(stack: list[tuple[Item | None, list[Item]]]) -> None:
    """A bar with no partner, as in a conditional probability, is an ordinary symbol."""
    while (opener := stack[-1][0]) and opener.kind == "|":
        content = stack.pop()[1]
        stack[-1][1].extend((opener, *content))


def _close_bracket(stack: list[tuple[Item | None, list[Item]]], closer: Item) -> None:
    if closer.kind != "|":
        _flatten_open_bars(stack)
    opener, content = stack.pop()
    if opener is None:
        raise UnsupportedError(f"the bracket `{closer.kind}` is not opened.")
    kind, outer = (opener.kind + closer.kind).replace(r"\lvert\rvert", "||"), stack[-1][1]
    is_signed = closer.kind == "|" and content[0].kind in ("+", "-")
    if is_signed and any(x.kind == "||" for x in outer) and outer[-1].kind not in _INFIX:
        raise AmbiguityError("|a| b |-c|", "|a |b| - c|", r"Write \left| and \right|")
    span = opener.span.extend(closer.span)
    outer.append(replace(opener, kind=kind, span=span, arguments=(remove_layout(content),)))
