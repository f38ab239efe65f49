"""Turns constants of a claim into variables: a definition, or one occurrence of a subexpression."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from typing import NamedTuple

from proofs.checker.claims import Claim, Use, read_claim
from proofs.checker.errors import InputError
from proofs.checker.lexer import tokenize
from proofs.checker.parser import Macro, parse
from proofs.checker.syntax import Expr, Node, substitute
from proofs.language.points import is_sequence
from proofs.language.printer import format_expr

type Macros = Mapping[str, Macro]


class Parameterization(NamedTuple):
    claim: Claim  # with a real variable for each parameter
    stated_values: dict[str, Expr]  # each parameter's value in the original claim
    edited_assumption: str | None = None  # the new text, if `constant` was in an assumption


def make_use(lemma_id: str, values: Mapping[str, Expr]) -> Use:
    return Use(lemma_id, {name: format_expr(x) for name, x in values.items()}, values)


def parse_number(text: str, option: str, macros: Macros | None = None) -> Expr:
    try:
        return parse(text, (), macros)
    except InputError as error:
        raise InputError(f"{option}: `{text}` is not a number: {error}") from None


def introduce_parameters(
    claim: Claim, macros: Macros, over: Sequence[str], fixed: Sequence[str], constant: str | None
) -> Parameterization:
    """Declare each name in `over` and `fixed` that is not a variable of `claim`.

    Such a name is a definition without arguments, or else the new name of `constant`.
    """
    parameters = [name for name in (*over, *fixed) if name not in claim.variables]
    defined = [name for name in parameters if name in macros and not macros[name].parameters]
    stated_values = {name: parse_number(name, name, macros) for name in defined}
    undeclared = [name for name in parameters if name not in defined]
    texts, edited_index = [claim.show_text, *claim.assume_text], 0
    if constant is not None:
        if len(undeclared) != 1 or undeclared[0] not in over:
            raise InputError("--constant needs one new name to explore, as in --over c=0..10.")
        name = undeclared.pop()
        _require_new_name(name, texts, macros)
        stated_values[name] = parse_number(constant.partition("@")[0], "--constant", macros)
        edited_index, edited_text = _replace_constant(claim, macros, constant, name)
        texts[edited_index] = edited_text
    if undeclared:
        raise InputError(_describe_undeclared_name(claim, undeclared[0]))
    if not parameters:
        return Parameterization(claim, {})
    variables = (*claim.variables, *parameters)
    remaining_macros = {name: x for name, x in macros.items() if name not in defined}

    def reparse_hints(use: Use) -> Use:
        hints = {
            name: use.values[name]
            if is_sequence(use.values[name])
            else parse(text, variables, remaining_macros, sequences=claim.sequences)
            for name, text in use.at.items()
        }
        return make_use(use.id, hints)

    parsed = _parse_texts(claim, texts, parameters, remaining_macros)
    claim = replace(
        claim,
        reals=parsed.reals,
        show=parsed.show,
        assume=parsed.assume,
        show_text=parsed.show_text,
        assume_text=parsed.assume_text,
        distributions=parsed.distributions,
        uses=tuple(map(reparse_hints, claim.uses)),
    )
    return Parameterization(claim, stated_values, texts[edited_index] if edited_index else None)


def _parse_texts(
    claim: Claim, texts: Sequence[str], parameters: Sequence[str], macros: Macros
) -> Claim:
    """Read `show` and the assumptions from `texts`, with the real variables `parameters` added."""
    table = {
        "id": claim.id,
        "int": list(claim.ints),
        "real": [*claim.reals, *parameters],
        "sequence": list(claim.sequences),
        "random": claim.distribution_texts,
        "show": texts[0],
        "assume": list(texts[1:]),
    }
    return read_claim(table, macros)


def _describe_undeclared_name(claim: Claim, name: str) -> str:
    matches = get_close_matches(name, claim.variables, 1)
    advice = (
        f"Did you mean `{matches[0]}`?" if matches else f"It has: {', '.join(claim.variables)}."
    )
    return (
        f'claim "{claim.id}" has no variable `{name}`. {advice if claim.variables else ""} '
        "For a number in the claim, add --constant NUMBER."
    )


def _require_new_name(name: str, texts: Sequence[str], macros: Macros) -> None:
    """A name that already has a meaning would capture other parts of the claim."""
    is_taken = name in macros or any(token.text == name for x in texts for token in tokenize(x))
    with suppress(InputError):
        is_taken = is_taken or isinstance(parse(name), Node)  # a constant of the language
    if is_taken:
        raise InputError(f"--over {name}: `{name}` already has a meaning. Choose another name.")
    read_claim({"id": f"--over {name}", "real": [name], "show": "0 < 1"})


def _replace_constant(claim: Claim, macros: Macros, constant: str, name: str) -> tuple[int, str]:
    """Replace one occurrence of `constant`. Return the edited text and its index, 0 for `show`.

    A suffix @N selects the Nth occurrence, counted through `show` and then `assume`.
    """
    pattern, _, selector = (part.strip() for part in constant.partition("@"))
    texts = [claim.show_text, *claim.assume_text]
    edits = [
        (index, edited)
        for index, text in enumerate(texts)
        for edited in _iter_replacements(text, pattern, name, claim, macros)
    ]
    listing = "; ".join(texts)
    if not edits:
        raise InputError(
            f"--constant: `{pattern}` is not a subexpression of `show` or `assume`. Type a "
            f"complete operand, as it is written there: {listing}"
        )
    show_edits = [edit for edit in edits if edit[0] == 0]
    if not selector and len(show_edits or edits) == 1:
        return edits[0]
    if selector not in map(str, range(1, len(edits) + 1)):
        raise InputError(
            f"--constant: `{pattern}` occurs {len(edits)} time(s). "
            f"Select one, from {pattern}@1 to {pattern}@{len(edits)}: {listing}"
        )
    return edits[int(selector) - 1]


def _iter_replacements(
    text: str, pattern: str, name: str, claim: Claim, macros: Macros
) -> Iterator[str]:
    """`text` with `name` for one occurrence of `pattern`, for each that is a subexpression.

    Matching tokens are a subexpression if substituting the value back restores the tree, up to
    associativity. So 4/3 is one in x*4/3, but not in x/4/3, and e - 1 is not one in 2*e - 1.
    """
    tokens, expected = tokenize(text), [token.text for token in tokenize(pattern)[:-1]]
    original = _flatten(_parse_texts(claim, [text], (), macros).show)
    value = parse(pattern, (), macros)
    for start in range(len(tokens) - len(expected)):
        stop = start + len(expected)
        if [token.text for token in tokens[start:stop]] != expected:
            continue
        before, after = text[: tokens[start].offset], text[tokens[stop].offset :]
        edited = f"{before.rstrip()} {name} {after}".strip()
        with suppress(InputError):
            tree = _parse_texts(claim, [edited], [name], macros).show
            if _flatten(substitute(tree, {name: value})) == original:
                yield edited


def _flatten(expr: Expr) -> Expr:
    """A tree that is equal for expressions that differ only in the grouping of sums or products."""
    if not isinstance(expr, Node):
        return expr
    operands = [_flatten(x) for x in expr.args]
    operator = "*" if expr.op in ("/", "neg") else expr.op
    if expr.op == "/":
        operands[1] = Node("reciprocal", (operands[1],))
    if expr.op == "neg":
        operands.insert(0, Node("minus one"))
    if operator in ("+", "*"):
        nested = (x.args if isinstance(x, Node) and x.op == operator else (x,) for x in operands)
        operands = [x for group in nested for x in group]
    return Node(operator, tuple(operands))
