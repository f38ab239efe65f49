"""The text of syntax errors. Nothing here affects which input is accepted or what it means."""

import re
import unicodedata
from collections.abc import Collection
lazy from difflib import get_close_matches

from proofs.checker.lexer import Token

_IMPLICATION = "put the premise in `assume` and the conclusion in `show`, or write `not A or B`"
_EQUIVALENCE = "state each direction as a claim, with its premise in `assume`"
_MEMBERSHIP = (
    "write an interval as inequalities, as in 0 < p < 1, and declare an integer variable in `int`"
)
_QUANTIFIER = (
    "a claim holds for all values of the variables in `int` and `real` that meet `assume`; "
    "for a range of indices, write all(i, a, b, condition)"
)
_REMAINDER = "write the remainder of n modulo m as n - m*floor(n/m)"
_INFINITY = "`inf` may only be the upper limit of `sum`, `integral` or `all`"

# By the lower-case spelling of a word or symbol that the language lacks.
_OPERATOR_HINTS = frozendict(
    {
        **dict.fromkeys(("=>", "->", "-->", "==>", "→", "⇒", "⟹", "implies", "then"), _IMPLICATION),
        **dict.fromkeys(("<=>", "<->", "<==>", "↔", "⇔", "⟺", "iff"), _EQUIVALENCE),
        **dict.fromkeys(("in", "∈"), _MEMBERSHIP),
        **dict.fromkeys(("∀", "forall", "for"), _QUANTIFIER),
        **dict.fromkeys(("∃", "exists"), 'claim the negation, with expect = "refuted"'),
        **dict.fromkeys(("mod", "%"), _REMAINDER),
        **dict.fromkeys(("and", "&", "∧"), "write `and` between two conditions"),
        **dict.fromkeys(("or", "∨"), "write `or` between two conditions"),
        **dict.fromkeys(("not", "¬", "~"), "write `not` before a condition"),
        **dict.fromkeys(("if", "else", "?"), "write if(condition, a, b)"),
        **dict.fromkeys(("inf", "∞", "oo", "infinity"), _INFINITY),
        **dict.fromkeys("∑σ", "write sum(k, a, b, term)"),
        **dict.fromkeys("<>", "the comparisons are <, <=, >, >=, == and !="),
        "∏": "write prod(k, a, b, term)",
        "∫": "write integral(x, a, b, term)",
        "choose": "write binomial(n, k)",
        "!": "write a negation as `not`, and a repeated factorial as (n!)!",
        "|": "write |x| as abs(x), and a choice as `or`",
        "\\": "this is not LaTeX; write a/b, sqrt(x), log(x) and <=",
        ",": "write decimals with a point, and join conditions with `and`",
    }
)
_FUNCTION_HINTS = frozendict(
    {
        **dict.fromkeys(("lg", "ld", "lb"), "write log(x, 2)"),
        **dict.fromkeys(("C", "binom", "choose", "comb", "nCr"), "write binomial(n, k)"),
        **dict.fromkeys(("H", "Harmonic"), "write harmonic(n)"),
        **dict.fromkeys(("Pr", "P", "E", "Var"), "write Pr, E or Var, and declare `random`"),
        **dict.fromkeys(("O", "o", "Omega", "omega", "Theta"), 'add eventually = "n"'),
        "pow": "write x^y",
        "Piecewise": "write if(condition, a, b)",
    }
)
_UNSUPPORTED = re.compile(r"(a|arc)?(sin|cos|tan|cot|sec|csc)h?|erfc?|gamma|zeta|gcd|lcm")


def describe_unexpected_token(token: Token) -> str:
    if token.kind == "end":
        return "the expression ends too early; check the brackets and the last operator."
    if token.text in "{}[]":
        indexing = " Only a `sequence` has an index." * (token.text == "[")
        return f"`{token.text}` is not allowed; use round brackets, as in p^(q-1).{indexing}"
    hint = _OPERATOR_HINTS.get(token.text.lower(), "check the operators and brackets around it")
    return f"{token.text!r} cannot stand here; {hint}."


def describe_missing_operator(previous: Token, token: Token) -> str:
    """Describe `token`, which follows a complete operand that ends with `previous`."""
    is_operand = token.kind in ("name", "number", "fraction") or token.text in ("(", "√", "⌈", "⌊")
    if not is_operand or (token.text.lower() in _OPERATOR_HINTS and token.text != "σ"):
        return describe_unexpected_token(token)
    if previous.kind == "number" and re.fullmatch(r"\d{3}", token.text):
        return f"write a number with no space, as in {previous.text}{token.text}."
    if previous.kind == "number" and token.kind == "fraction":
        return f"write {previous.text} + {token.text} or {previous.text}*{token.text}."
    return f"an operator is missing; write {previous.text}*{token.text} for a product."


def describe_unknown_function(name: str, functions: Collection[str]) -> str:
    plain = unicodedata.normalize("NFKC", name)
    if base := re.fullmatch(r"log_?(\d+)|log_(\w+)", plain):
        return f"`{name}` is not declared; write log(x, {base[1] or base[2]})."
    if hint := _FUNCTION_HINTS.get(plain) or _OPERATOR_HINTS.get(plain.lower()):
        return f"`{name}` is not declared. Add it to [define]; for the usual {name}, {hint}."
    if _UNSUPPORTED.fullmatch(plain.lower()):
        return f"`{name}` is not declared, and the usual function {name} is not supported."
    return f"`{name}` is not declared.{_suggest_name(name, functions)} Add it to [define]."


def describe_unknown_variable(name: str, variables: Collection[str]) -> str:
    if name.lower() in _OPERATOR_HINTS and len(name) > 1:
        return f"`{name}` is not declared; {_OPERATOR_HINTS[name.lower()]}."
    factors = {*variables, "e", "pi"}
    splits = ((name[:length], name[length:]) for length in range(1, min(len(name), 40)))
    products = [f"{left}*{right}" for left, right in splits if {left, right} <= factors]
    hint = f" For a product, write {products[0]}." if products else _suggest_name(name, variables)
    return f"`{name}` is not declared.{hint} Add it to `int` or `real`."


def describe_toml_line(line: str) -> str:
    """Return advice for a `line` that TOML rejects."""
    if quote := re.search("[“”„‘’«»]", line):
        return f'{quote[0]} is a typographic quote; use straight quotes, as in key = "text".'
    if "\\" in line:
        return "In double quotes a backslash starts an escape; use single quotes, as in '\\delta'."
    return 'Write lines as key = "text".'


def _suggest_name(name: str, candidates: Collection[str]) -> str:
    """Return a sentence with the candidate of which `name` is a plausible typo, if there is one."""
    plain = unicodedata.normalize("NFKC", name).lower()
    matches = [x for x in sorted(candidates) if unicodedata.normalize("NFKC", x).lower() == plain]
    matches += get_close_matches(plain, candidates, 1, 0.7)
    return f" The nearest name is `{matches[0]}`." if matches else ""
