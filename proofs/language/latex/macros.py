"""The author's macros: their definitions, and their expansion as text substitution."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from proofs.checker.errors import InputError
from proofs.language.latex.errors import UnsupportedError
from proofs.language.latex.tokens import (
    Source,
    Token,
    TokenStream,
    join_tokens,
    make_stream,
    strip_braces,
)

MAX_EXPANDED_TOKENS = 100_000  # in one formula
PRIMITIVE_PREFIX = "\\primitive:"  # marks a command that `\let` copied before any redefinition
_NEW_COMMANDS = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand")
_DOCUMENT_COMMANDS = (r"\NewDocumentCommand", r"\RenewDocumentCommand", r"\DeclareDocumentCommand")
GLOBAL_DEFINERS = (r"\gdef", r"\xdef")
_TEX_DEFINERS = (r"\def", r"\edef", *GLOBAL_DEFINERS)
DEFINERS = frozenset(
    {*_NEW_COMMANDS, *_DOCUMENT_COMMANDS, *_TEX_DEFINERS, r"\let"}
    | {r"\DeclareMathOperator", r"\DeclarePairedDelimiter"}
)


class Macro(NamedTuple):
    body: tuple[Token, ...] = ()
    parameter_count: int = 0
    default: tuple[Token, ...] | None = None  # of the first parameter, if that is optional
    takes_star: bool = False
    limitation: str = ""  # why it cannot be expanded


type Macros = Mapping[str, Macro]


def read_definition(definer: str, stream: TokenStream, macros: Macros) -> tuple[str, Macro] | None:
    """Read what follows the command `definer`. Return None if it changes no math macro."""
    stream.accept_token("*")
    name = stream.read_text_argument()
    macro: Macro | None
    if definer in _NEW_COMMANDS:
        count, default = stream.read_optional_argument(), stream.read_optional_argument()
        digits = join_tokens(count or ())
        macro = Macro(
            _read_body(stream),
            int(digits) if re.fullmatch("[1-9]", digits) else 0,
            None if default is None else tuple(default),
        )
        if definer == r"\providecommand" and name in macros:
            return None
    elif definer in _TEX_DEFINERS:
        macro = _read_tex_definition(definer, stream)
    elif definer in _DOCUMENT_COMMANDS:
        specification = stream.read_text_argument().replace(" ", "")
        limitation = "it has an argument that is not mandatory" if specification.strip("m") else ""
        macro = Macro(_read_body(stream), len(specification), limitation=limitation)
    elif definer == r"\let":
        macro = _read_alias(stream, macros)
    elif definer == r"\DeclareMathOperator":
        macro = Macro((*_tokenize(r"\operatorname"), *stream.read_argument()))
    else:
        left, right = _read_body(stream), _read_body(stream)
        body = (*_tokenize(r"\left"), *left, *_tokenize(r"#2\right"), *right)
        macro = Macro(body, 2, (), takes_star=True)
    return (name, macro) if macro else None


def _tokenize(text: str) -> list[Token]:
    return list(TokenStream(Source(text)))


def _read_body(stream: TokenStream) -> tuple[Token, ...]:
    return tuple(strip_braces(stream.read_argument()))


def _read_tex_definition(definer: str, stream: TokenStream) -> Macro | None:
    parameters = "".join(token.text for token in stream.read_through("{")[:-1])
    body = tuple(stream.read_through("}")[:-1])
    if parameters.startswith("@"):  # the rest of an internal name
        return None
    if not re.fullmatch(r"(#[1-9])*", parameters):
        return Macro(limitation="it has delimited parameters")
    if definer in (r"\edef", r"\xdef") and any(token.text[0] == "\\" for token in body):
        return Macro(limitation=f"it is defined by {definer}")
    return Macro(body, len(parameters) // 2)


def _read_alias(stream: TokenStream, macros: Macros) -> Macro | None:
    stream.accept_token("=")
    target = stream.read_code_token()
    if target is None or target.text == "@":
        return None
    if target.text in macros:
        return macros[target.text]
    return Macro((target._replace(text=PRIMITIVE_PREFIX + target.text),))


def expand_call(call: Token, macro: Macro, stream: TokenStream) -> list[Token]:
    """Read the arguments from `stream`, and return the body with them in place."""
    if macro.limitation:
        raise UnsupportedError(f"the macro {call.text} is not expanded, since {macro.limitation}.")
    if macro.takes_star:
        stream.accept_token("*")
    arguments: list[Sequence[Token]] = []
    if macro.default is not None:
        optional = stream.read_optional_argument()
        arguments.append(macro.default if optional is None else optional)
    span = call.span
    while len(arguments) < macro.parameter_count:
        argument = stream.read_argument()
        span = span.extend(argument[-1].span)
        arguments.append(strip_braces(argument))
    result: list[Token] = []
    body = iter(macro.body)
    for token in body:
        number = next(body, token).text if token.text == "#" else ""
        is_parameter = number.isdecimal() and 0 < int(number) <= len(arguments)
        result += arguments[int(number) - 1] if is_parameter else [token]
        if len(result) > MAX_EXPANDED_TOKENS:
            raise make_expansion_error(call)
    return [token._replace(span=span) for token in result]


def make_expansion_error(call: Token) -> InputError:
    return InputError(
        f"the macro {call.text} is recursive, or expands past the limit of "
        f"{MAX_EXPANDED_TOKENS:,} tokens."
    )


def expand_macros(tokens: Sequence[Token], macros: Macros) -> list[Token]:
    """Return `tokens` with no macro and no comment left."""
    stream, result, expanded_count = make_stream(tokens), list[Token](), len(tokens)
    if expanded_count > MAX_EXPANDED_TOKENS:
        raise InputError(f"the formula is past the limit of {MAX_EXPANDED_TOKENS:,} tokens.")
    while token := stream.read_code_token():
        if token.text not in macros:
            result.append(token._replace(text=token.text.removeprefix(PRIMITIVE_PREFIX)))
            continue
        expansion = expand_call(token, macros[token.text], stream)
        expanded_count += 1 + len(expansion)
        if expanded_count > MAX_EXPANDED_TOKENS:
            raise make_expansion_error(token)
        stream.push_tokens(expansion)
    return result
