"""Walks a paper and the files that it inputs, and finds its formulas and `% evocert` comments."""

import re
from pathlib import Path
from typing import NamedTuple

from proofs.checker.errors import InputError
from proofs.language.latex.macros import (
    DEFINERS,
    GLOBAL_DEFINERS,
    MAX_EXPANDED_TOKENS,
    Macro,
    Macros,
    expand_call,
    make_expansion_error,
    read_definition,
)
from proofs.language.latex.tokens import Source, Span, Token, TokenStream

MAX_PAPER_BYTES = 5_000_000  # with each file counted as often as it is read
MAX_INPUT_DEPTH = 15
MAX_INPUT_COUNT = 1000
_ENVIRONMENTS = frozenset(
    {"align", "alignat", "flalign", "equation", "gather", "multline", "eqnarray", "displaymath"}
    | {"dmath", "IEEEeqnarray", "math"}
)
_VERBATIM = frozenset(
    {"verbatim", "Verbatim", "lstlisting", "minted", "comment", "filecontents", "tikzpicture"}
)
_CLOSERS = frozendict({r"\[": r"\]", r"\(": r"\)"})
_INPUTS = (r"\input", r"\include", r"\subfile")
_STRUCTURE = frozenset({r"\begin", r"\end", r"\[", r"\]", *_INPUTS})
_DIRECTIVE = re.compile(r"%+\s*evocert(?:-(\w+))?\s*(?::(.*))?", re.IGNORECASE)
_CONDITIONAL = re.compile(r"\\if(?!f$|thenelse$)[a-zA-Z]*")


class Directive(NamedTuple):
    kind: str  # "begin", "end", or "" for the next formula
    clauses: str
    span: Span


class Formula(NamedTuple):
    tokens: tuple[Token, ...]
    macros: Macros  # those in force where it stands
    environment: str  # without a star; "math" for an inline formula
    span: Span

    @property
    def is_displayed(self) -> bool:
        return self.environment != "math"


def read_source_text(path: Path) -> str:
    """Bytes that are not UTF-8, such as Latin-1 accents in the prose, stay distinct characters."""
    try:
        with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
            return file.read(MAX_PAPER_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path} ({error}).") from None


def read_document(path: Path) -> list[Formula | Directive]:
    """Return the formulas and directives in the order of the paper."""
    reader = _DocumentReader(path)
    reader.read_file(path, ())
    return reader.parts


class _LocatedError(InputError):
    """Its message starts with the file and the line."""


class _DocumentReader:
    def __init__(self, path: Path):
        self.directory = path.parent
        self.parts: list[Formula | Directive] = []
        self.groups: list[Macros] = [{}]  # the macros in force in each open group
        self.conditional_depth = 0
        self.byte_count = self.file_count = self.expanded_count = 0
        self.is_finished = False

    def read_file(self, path: Path, ancestors: tuple[Path, ...]) -> None:
        text = read_source_text(path)
        self.byte_count += len(text)
        self.file_count += 1
        if self.byte_count > MAX_PAPER_BYTES or self.file_count > MAX_INPUT_COUNT:
            limits = f"{MAX_PAPER_BYTES:,} characters and {MAX_INPUT_COUNT:,} inputs"
            raise InputError(f"with {path}, the paper is past the limit of {limits}.")
        if "\0" in text:
            raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.")
        stream, ancestors = TokenStream(Source(text, path)), (*ancestors, path.resolve())
        while not self.is_finished:
            stream.skip_prose()
            if (token := stream.read_token()) is None or token.text == r"\endinput":
                return
            try:
                self._read_markup(token, stream, ancestors)
            except _LocatedError:
                raise
            except InputError as error:
                raise _LocatedError(f"{token.span.location}: {error}") from None

    def _read_markup(self, token: Token, stream: TokenStream, ancestors: tuple[Path, ...]) -> None:
        match token.text:
            case text if text[0] == "%":
                self._read_comment(token)
            case "{" | r"\begingroup":
                self.groups.append(self.groups[-1])
            case "}" | r"\endgroup":
                self._close_group()
            case "$":
                is_displayed = stream.accept_token("$")
                self._read_formula(token, stream, "displaymath" if is_displayed else "math", "$")
                if is_displayed:
                    stream.accept_token("$")
            case r"\[" | r"\(" as text:
                environment = "displaymath" if text == r"\[" else "math"
                self._read_formula(token, stream, environment, _CLOSERS[text])
            case r"\begin":
                self._open_environment(token, stream)
            case r"\end":
                self.is_finished = stream.read_text_argument() == "document" and len(ancestors) == 1
                self._close_group()
            case text if text in DEFINERS:
                self._add_definition(text, stream)
            case text if text in _INPUTS:
                self._read_input(_read_file_name(stream), ancestors)
            case r"\usepackage" | r"\RequirePackage":
                stream.read_optional_argument()
                for name in stream.read_text_argument().split(","):
                    if (self.directory / f"{name.strip()}.sty").is_file():
                        self._read_input(f"{name.strip()}.sty", ancestors)
            case _:
                self._read_other_command(token, stream)

    def _read_other_command(self, token: Token, stream: TokenStream) -> None:
        match token.text:
            case r"\verb" | r"\url" | r"\lstinline" | r"\href":
                stream.offset += stream.source.text.startswith("*", stream.offset)
                delimiter = stream.source.text[stream.offset : stream.offset + 1].replace("{", "}")
                stream.offset += 1
                stream.skip_to(re.compile(f"{re.escape(delimiter)}|\n"))
                stream.offset += 1
            case r"\newenvironment" | r"\renewenvironment":
                stream.accept_token("*")
                stream.read_argument()
                while stream.read_optional_argument() is not None:
                    pass
                stream.read_argument()
                stream.read_argument()
            case r"\newif":
                stream.read_token()
            case r"\iffalse":
                self.conditional_depth += _skip_false_branch(stream) == r"\else"
            case r"\fi":
                self.conditional_depth = max(self.conditional_depth - 1, 0)
            case text if _CONDITIONAL.fullmatch(text):
                self.conditional_depth += 1
            case _:
                self._expand_structure(token, stream)

    def _close_group(self) -> None:
        if len(self.groups) > 1:
            self.groups.pop()

    def _read_comment(self, token: Token) -> None:
        if match := _DIRECTIVE.fullmatch(token.text.strip()):
            kind = (match[1] or "").lower()
            if kind not in ("", "begin", "end"):
                raise InputError("write `% evocert:`, `% evocert-begin:` or `% evocert-end`.")
            if kind or match[2] is not None:
                self.parts.append(Directive(kind, match[2] or "", token.span))

    def _add_definition(self, definer: str, stream: TokenStream) -> None:
        if not (definition := read_definition(definer, stream, self.groups[-1])):
            return
        name, macro = definition
        previous = self.groups[-1].get(name)
        if self.conditional_depth and previous and _get_texts(previous) != _get_texts(macro):
            macro = Macro(limitation="its definition depends on a conditional")
        for level in range(len(self.groups)) if definer in GLOBAL_DEFINERS else [-1]:
            self.groups[level] = {**self.groups[level], name: macro}

    def _expand_structure(self, token: Token, stream: TokenStream) -> bool:
        """Expand a macro such as `\\beq` that opens or closes an environment, and no other."""
        macro = self.groups[-1].get(token.text)
        if not macro or not any(part.text in _STRUCTURE for part in macro.body):
            return False
        expansion = expand_call(token, macro, stream)
        self.expanded_count += len(expansion)
        if self.expanded_count > MAX_EXPANDED_TOKENS * 2:
            raise make_expansion_error(token)
        stream.push_tokens(expansion)
        return True

    def _read_input(self, name: str, ancestors: tuple[Path, ...]) -> None:
        path = self.directory / name
        if (with_suffix := path.with_name(f"{path.name}.tex")).is_file() or not path.suffix:
            path = with_suffix
        if not path.resolve().is_relative_to(self.directory.resolve()):
            raise InputError(f"the input {name} is outside the paper's directory. Copy it there.")
        if path.resolve() in ancestors or len(ancestors) > MAX_INPUT_DEPTH:
            limit = f"or is nested past the limit of {MAX_INPUT_DEPTH} levels"
            raise InputError(f"the input {name} includes itself, {limit}.")
        if name != "glyphtounicode":  # part of pdfTeX
            if not path.is_file():
                raise InputError(f"the input {path} is not a file.")
            self.read_file(path, ancestors)

    def _open_environment(self, token: Token, stream: TokenStream) -> None:
        name = stream.read_text_argument()
        kind = name.removesuffix("*")
        if kind in _VERBATIM:
            stream.skip_to(re.compile(rf"\\end\s*\{{{re.escape(name)}\}}"))
        if kind in _ENVIRONMENTS:
            if kind in ("alignat", "IEEEeqnarray"):
                stream.read_argument()
            self._read_formula(token, stream, kind, r"\end")
        else:
            self.groups.append(self.groups[-1])

    def _read_formula(self, first: Token, stream: TokenStream, kind: str, closer: str) -> None:
        tokens: list[Token] = []
        depth = 0
        while token := stream.read_token():
            if token.text == closer and not depth:
                last = stream.read_argument()[-1] if closer == r"\end" else token
                span = first.span.extend(last.span)
                self.parts.append(Formula(tuple(tokens), self.groups[-1], kind, span))
                return
            if token.text[0] == "%":
                self._read_comment(token)  # a directive inside a formula applies to it
            elif not self._expand_structure(token, stream):
                tokens.append(token)
                depth += (token.text in ("{", r"\begin")) - (token.text in ("}", r"\end"))
        raise InputError(f"this formula is not closed by `{closer}`.")


def _get_texts(macro: Macro) -> list[str]:
    return [token.text for token in macro.body]


def _read_file_name(stream: TokenStream) -> str:
    if match := re.compile(r"[ \t]+([^\s{}%\\]+)").match(stream.source.text, stream.offset):
        stream.offset = match.end()
        return match[1]
    return stream.read_text_argument().strip('"')


def _skip_false_branch(stream: TokenStream) -> str:
    """Return the `\\else` or `\\fi` that ends it."""
    depth = 0
    for token in stream:
        if token.text in (r"\else", r"\fi") and not depth:
            return token.text
        depth += bool(_CONDITIONAL.fullmatch(token.text)) - (token.text == r"\fi")
        stream.skip_prose()
    return r"\fi"
