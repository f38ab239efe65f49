"""Numerals that have two plausible readings. The parser refuses them with both spellings."""

import re
from collections.abc import Sequence

from proofs.checker.lexer import Token


def find_numeral_ambiguity(text: str, token: Token) -> str | None:
    """Return the error message for the number `token` of `text`, if it is ambiguous."""
    if re.fullmatch(r"\d,0\d", text[max(token.offset - 2, 0) : token.offset + 2]):
        return "write a number with no comma, as in 10000 or 0.05."
    # 5e-2 is the usual spelling of 0.05; 2e-2 may well be 2*(e - 1).
    exponent = re.fullmatch(r"([2-9]|[1-9]\d)e(\+[1-9]|-1|(?<!5e)-2)", token.text)
    if exponent:
        factor, sign, digit = exponent[1], exponent[2][0], exponent[2][1]
        return (
            f"`{token.text}` has two readings. Write {factor}*e {sign} {digit} with Euler's "
            f"number, or {factor}.0e{sign}{digit} for {float(token.text):g}."
        )
    dotted = re.match(
        r"(\d+)[·⋅](\d++)(?![.\d])(\s*(?:\^|\*\*)|[¹²³⁰-ⁿ])?", text[token.offset :][:80]
    )
    if dotted and (not dotted[3] or dotted[1] in ("0", "1")):
        left, right = dotted[1], dotted[2]
        return f"`{left}·{right}` has two readings. Write {left}.{right} or {left}*{right}."
    return None


def find_decimal_comma(text: str, commas: Sequence[Token]) -> tuple[Token, str] | None:
    """Return a comma of one argument list that may be a decimal comma, and the error message.

    The function must accept one argument fewer.
    """
    has_spaced_comma = any(text[comma.offset + 1].isspace() for comma in commas)
    for comma in commas:
        left = re.search(r"(?<![\w.])\d+$", text[max(comma.offset - 40, 0) : comma.offset])
        right = re.match(r"\d++(?!\.)", text[comma.offset + 1 : comma.offset + 40])
        if left and right and (has_spaced_comma or left[0] == "0"):
            a, b = left[0], right[0]
            return comma, f"`{a},{b}` has two readings. Write `{a}.{b}` or `{a}, {b}`."
    return None
