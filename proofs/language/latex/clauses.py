"""The clauses of a `% evocert:` comment, and the declarations that they add up to."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import NamedTuple

from proofs.checker.documents import prefix_errors
from proofs.checker.errors import InputError
from proofs.checker.signatures import DISTRIBUTIONS
from proofs.checker.syntax import Node, get_free_names
from proofs.language.latex import spellings
from proofs.language.latex.conditions import FormulaParser
from proofs.language.latex.cursor import Cursor
from proofs.language.latex.errors import UnsupportedError
from proofs.language.latex.items import WORD, Items, build_items, remove_layout, split_items
from proofs.language.latex.macros import Macros, expand_macros
from proofs.language.latex.scope import Definition, Scope, spell_letter
from proofs.language.latex.terms import BRACKETS
from proofs.language.latex.tokens import Source, Token, TokenStream
from proofs.language.printer import format_expr

KEYWORDS = (
    *("int", "real", "sequence", "random", "eventually", "assume", "define", "log"),
    *("id", "expect", "use", "skip", "confirm"),
)
_MATH = re.compile(r"\$((?:\\.|[^$\\])*)\$")
_CLAUSE = re.compile(r"(?:\$(?:\\.|[^$\\])*\$|\\.|[^;])+")
_DISTRIBUTION_NAMES = frozendict(
    {name.lower(): name for name in DISTRIBUTIONS}
    | dict.fromkeys(("bin", "binom", "b"), "Binomial")
    | dict.fromkeys(("geo", "geom"), "Geometric")
    | dict.fromkeys(("po", "poi", "pois"), "Poisson")
)


class Clause(NamedTuple):
    keyword: str
    text: str
    location: str = ""  # the file and the line of its comment


def parse_clauses(text: str, location: str) -> list[Clause]:
    clauses = []
    for part in filter(None, map(str.strip, _CLAUSE.findall(text))):
        word, rest = re.split(r"[\s:=]*(?:[\s:=]|(?=\$)|$)", part, maxsplit=1)
        if (keyword := word.lower()) not in KEYWORDS:
            close = get_close_matches(keyword, KEYWORDS, 1)
            advice = f"Did you mean `{close[0]}`?" if close else f"Use: {', '.join(KEYWORDS)}."
            raise InputError(f"there is no clause `{word}`. {advice}")
        if not rest and keyword not in ("skip", "confirm"):
            raise InputError(f"the clause `{keyword}` is empty.")
        clauses.append(Clause(keyword, rest.strip(), location))
    return clauses


def tokenize_math(text: str) -> list[Token]:
    r"""Words between formulas, as in `$a$ and $b$`, count as `\text`."""
    if "$" in text and "{" not in text.partition("$")[0]:
        parts = _MATH.split(text.replace("$$", "$"))
        parts[::2] = (x if not re.search(r"[a-zA-Z]", x) else rf"\text{{{x}}}" for x in parts[::2])
        text = " ".join(parts)
    return list(TokenStream(Source(re.sub(r"^\s*\\[(\[]|\\[)\]]\s*$", "", text))))


def read_items(text: str, macros: Macros) -> Items:
    return remove_layout(build_items(expand_macros(tokenize_math(text), macros)))


def read_names(text: str, macros: Macros = frozendict()) -> list[str]:
    r"""Read names as a claim file spells them, or in LaTeX, as in `n, $\varepsilon$, p_{\min}`."""
    names = []
    for word in re.findall(r"(?:\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}|[^\s,$])+", text):
        if re.fullmatch(r"\w+", word):
            names.append(word)
        elif name := _get_name(read_items(word, macros)):
            names.append(name)
        elif re.fullmatch(r"\\[a-zA-Z]+", word) and word not in macros:
            names.append(word[1:])
        else:
            raise InputError(f"`{word}` is not the name of a variable.")
    return names


def _get_name(items: Items) -> str | None:
    cursor = Cursor(items)
    symbol = cursor.read_symbol() if items else None
    return symbol.name if symbol and not cursor.kind else None


def _is_latex(text: str) -> bool:
    return bool(re.search(r"[$\\{]", text))


class Declarations:
    """What the clauses in force say. Later clauses override earlier ones."""

    def __init__(self, clauses: Sequence[Clause], macros: Macros, scope: Scope | None = None):
        self.clauses, self.macros = clauses, macros
        self.scope = self._declare_names(scope or Scope())
        self.random: dict[str, str] = {}
        self.assumptions: list[str] = []
        for keyword in ("log", "define", "random", "assume"):
            for clause in self.select_clauses(keyword):
                with prefix_errors(_describe_clause(clause)):
                    getattr(self, f"_read_{keyword}")(clause.text)

    def select_clauses(self, *keywords: str) -> list[Clause]:
        return [clause for clause in self.clauses if clause.keyword in keywords]

    def get_text(self, keyword: str) -> str | None:
        return next((clause.text for clause in reversed(self.select_clauses(keyword))), None)

    def _declare_names(self, scope: Scope) -> Scope:
        kinds: dict[str, str] = {}
        for clause in self.select_clauses("int", "real", "sequence", "random"):
            text = (
                _split_distribution(clause.text)[0] if clause.keyword == "random" else clause.text
            )
            with prefix_errors(_describe_clause(clause)):
                kinds |= dict.fromkeys(read_names(text, self.macros), clause.keyword)
        ints, reals, sequences, random_variables = (
            tuple(name for name in kinds if kinds[name] == kind)
            for kind in ("int", "real", "sequence", "random")
        )
        is_asymptotic = self.get_text("eventually") is not None
        return Scope(ints, reals, sequences, random_variables, is_asymptotic, macros=scope.macros)

    def _read_log(self, text: str) -> None:
        base = FormulaParser(Scope()).parse_term(read_items(text, self.macros))
        self.scope = replace(self.scope, log_base=None if base == Node("e") else base)

    def _read_assume(self, text: str) -> None:
        if _is_latex(text):
            condition = FormulaParser(self.scope).parse_condition(read_items(text, self.macros))
            text = format_expr(condition)
        self.assumptions.append(text)

    def _read_random(self, text: str) -> None:
        names, distribution = _split_distribution(text)
        if _is_latex(text):
            *head, call = read_items(distribution.replace("$", ""), self.macros)
            spelt = "".join(spell_letter(item) or "?" for item in head).lower()
            if spelt not in _DISTRIBUTION_NAMES or call.kind != "()":
                raise InputError(f"write one of: {', '.join(DISTRIBUTIONS)}, with its parameters.")
            distribution = _format_distribution(
                _DISTRIBUTION_NAMES[spelt], call.content, self.scope
            )
        self.random |= dict.fromkeys(read_names(names, self.macros), distribution)

    def _read_define(self, text: str) -> None:
        sides = split_items(read_items(text, self.macros), ":=")
        if len(sides) == 1:
            sides = split_items(sides[0], "==")
        if len(sides) != 2 or not all(sides):
            raise InputError("write it as `define $phrase = value$`.")
        head, body = sides
        if head[0].kind in spellings.FUNCTIONS - {r"\Pr"}:
            raise InputError(f"`{head[0].kind}` cannot be redefined. `log 2` sets the base.")
        definition = _read_function(head, body, self.scope)
        definition = definition or Definition(head, (), FormulaParser(self.scope).parse_term(body))
        ordered = sorted((definition, *self.scope.definitions), key=lambda x: -len(x.head))
        # A defined name is no longer a variable, also for an assumption in claim text.
        ints, reals = (
            tuple(name for name in names if name != self.scope.find_name(_get_name(head) or ""))
            for names in (self.scope.ints, self.scope.reals)
        )
        self.scope = replace(self.scope, ints=ints, reals=reals, definitions=tuple(ordered))


def _describe_clause(clause: Clause) -> str:
    return f"in `{clause.keyword} {clause.text}`" + f" of {clause.location}" * bool(clause.location)


def _split_distribution(text: str) -> tuple[str, str]:
    parts = re.split(r"\\sim\b|[=~∼]", text, maxsplit=1)
    if len(parts) < 2 or not parts[1].strip("$ "):
        raise InputError(r"write `random X = Binomial(n, p)`, or `random $X \sim Bin(n, p)$`.")
    return parts[0], parts[1].strip()


def _format_distribution(name: str, content: Items, scope: Scope) -> str:
    parser, parts = FormulaParser(scope), split_items(content, ",")
    if DISTRIBUTIONS[name].binder and len(parts) == 4 and (index := _get_name(parts[0])):
        limits = list(map(parser.parse_term, parts[1:3]))
        with parser.bind_index(index) as bound:
            arguments = [bound, *limits, parser.parse_term(parts[3])]
    else:
        arguments = list(map(parser.parse_term, parts))
    return f"{name}({', '.join(map(format_expr, arguments))})"


def _read_function(head: Items, body: Items, scope: Scope) -> Definition | None:
    """`f(x, y) = ...` is a function if the body uses each parameter, and otherwise a phrase."""
    if len(head) < 2 or head[-1].kind not in BRACKETS:
        return None
    parts = split_items(head[-1].content, ",")
    names = [None if part and part[0].kind == WORD else _get_name(part) for part in parts]
    if not all(names):
        return None
    # No claim can have these names, so a parameter is never confused with a variable.
    parameters = {str(name): f"#{position}" for position, name in enumerate(names)}
    try:
        expr = FormulaParser(scope, parameters).parse_term(body)
    except UnsupportedError:
        return None
    is_function = len(parameters) == len(names) and set(parameters.values()) <= get_free_names(expr)
    return Definition(head[:-1], tuple(parameters.values()), expr) if is_function else None
