"""Claims as their author wrote them: a definition stays a call, Node("call", (name, *args))."""

from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple, override

from proofs.checker.claims import Claim
from proofs.checker.errors import InputError
from proofs.checker.lexer import Token, tokenize
from proofs.checker.parser import Macro, Parser, ParserContext
from proofs.checker.signatures import (
    ASYMPTOTIC_FUNCTIONS,
    CERTIFICATE_FUNCTIONS,
    RANDOM_FUNCTIONS,
    make_signature,
)
from proofs.checker.syntax import Expr, Node, iter_subterms
from proofs.language.operators import CALL
from proofs.language.phrase import (
    Math,
    Phrase,
    describe_conditions,
    describe_equations,
    join_phrases,
)
from proofs.language.points import ValueText, parse_value
from proofs.language.surface import restore_surface_syntax


class Statement(NamedTuple):
    assume: tuple[Expr, ...]
    show: Expr


class Definition(NamedTuple):
    head: Node
    body: Expr


class _NonExpandingParser(Parser):
    """Reads text that the checker's parser has accepted, so it checks neither names nor types."""

    @override
    def expand_macro(self, token: Token, args: list[Expr]) -> Expr:
        return self.make_node(CALL, [token.text, *args], token)

    @override
    def resolve_name(self, token: Token) -> Expr:
        try:
            return super().resolve_name(token)
        except InputError:  # a definition may use a variable of the claim that calls it
            return token.text

    @override
    def require_type(self, condition: bool, expr: Expr, token: Token) -> Expr:
        return expr


def parse_unexpanded(
    text: str, names: Collection[str], macros: Mapping[str, Macro], parameters: Iterable[str] = ()
) -> Expr:
    functions = {**CERTIFICATE_FUNCTIONS, **RANDOM_FUNCTIONS, **ASYMPTOTIC_FUNCTIONS}
    functions["Pr"] = make_signature("Pr(condition, steps?)")  # as in a claim about a model
    sequences = {token.text for token, after in pairwise(tokenize(text)) if after.text == "["}
    context = ParserContext(frozenset(names), macros, functions, sequences)
    return _NonExpandingParser(text, context, {name: name for name in parameters}).parse_text()


def get_declared_names(claim: Claim) -> tuple[str, ...]:
    return (*claim.variables, *claim.sequences, *claim.distributions)


def parse_statement(claim: Claim, macros: Mapping[str, Macro]) -> Statement:
    if claim.show_text:
        texts = (*claim.assume_text, claim.show_text)
        *assume, show = (parse_unexpanded(x, get_declared_names(claim), macros) for x in texts)
        show = Node("eventually", (claim.eventually, show)) if claim.eventually else show
    else:
        *assume, show = map(restore_surface_syntax, (*claim.assume, claim.show))
    return Statement(tuple(assume), show)


def collect_definitions(
    statements: Iterable[Statement], macros: Mapping[str, Macro]
) -> dict[str, Definition]:
    """Return those that the statements need, directly or not, in the order of the file."""
    found: dict[str, Definition] = {}
    pending = [expr for assume, show in statements for expr in (*assume, show)]
    while pending:
        for name in get_called_names(pending.pop()) - found.keys():
            parameters, text = macros[name]
            body = parse_unexpanded(text, (), macros, parameters)
            found[name] = Definition(Node(CALL, (name, *parameters)), body)
            pending.append(body)
    return {name: found[name] for name in macros if name in found}


def get_called_names(expr: Expr) -> set[str]:
    return {str(x.args[0]) for x in iter_subterms(expr) if isinstance(x, Node) and x.op == CALL}


def describe_premises(claim: Claim, assume: Iterable[Expr]) -> Phrase:
    """Return what precedes the formula: "For all integers n with n >= 1,". It may be empty."""
    scope: Phrase = ()
    groups = {"integers": claim.ints, "real": claim.reals, "real sequences": claim.sequences}
    for kind, declared in groups.items():
        # The formula itself ends in "for all sufficiently large n".
        if names := [name for name in declared if name != claim.eventually]:
            opening = f"{' and' if scope else 'For'} all {kind} "
            scope += (opening, *join_phrases(map(Math, names), last=", "))
    if conditions := describe_conditions(assume):
        scope += (" with " if scope else "If ", *conditions)
    laws = [
        Math(Node("~", (name, restore_surface_syntax(distribution))))
        for name, distribution in claim.distributions.items()
    ]
    if laws:
        opening = (", and for " if scope else "For ") + "independent " * (len(laws) > 1)
        scope += (opening, *join_phrases(laws))
    return (*scope, ",") if scope else ()


def describe_point(values: Mapping[str, ValueText]) -> Phrase:
    return describe_equations({name: parse_value(text) for name, text in values.items()})
