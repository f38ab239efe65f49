"""Proposes declarations for a formula that has none. The user confirms them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from proofs.checker.errors import InputError
from proofs.checker.syntax import Expr, Node, get_free_names, iter_subterms
from proofs.language.latex.chains import Link
from proofs.language.latex.errors import MissingEventuallyError, UndeclaredError
from proofs.language.latex.scope import Scope
from proofs.language.latex.translation import parse_link
from proofs.language.printer import format_expr

_MAX_NAMES = 40
_INTEGER_STEMS = frozenset({"i", "j", "k", "l", "m", "n", "N", "ell"})
_INTEGER_ARGUMENTS = frozendict(
    factorial=slice(1), harmonic=slice(1), binomial=slice(2), sum=slice(1, 3), prod=slice(1, 3)
)


class LinkReading(NamedTuple):
    latex: str
    text: str  # empty if it cannot be read
    reason: str = ""


def infer_declarations(
    links: Sequence[Link], scope: Scope
) -> tuple[Scope, tuple[LinkReading, ...]]:
    """Declare each symbol that is not called like a function, and read each link with those."""
    for _ in range(_MAX_NAMES):
        outcomes = [_parse_or_get_error(link, scope) for link in links]
        previous = scope
        for outcome in outcomes:
            scope = _extend_scope(scope, outcome)
        if scope == previous:
            break
    readings = tuple(
        LinkReading(link.latex, "", str(outcome))
        if isinstance(outcome, InputError)
        else LinkReading(link.latex, format_expr(outcome[-1]))
        for link, outcome in zip(links, outcomes, strict=True)
    )
    conditions = [x for outcome in outcomes if not isinstance(outcome, InputError) for x in outcome]
    return _assign_kinds(scope, Node("and", tuple(conditions))), readings


def _parse_or_get_error(link: Link, scope: Scope) -> list[Expr] | InputError:
    try:
        premises, show = parse_link(link, scope)
    except InputError as error:
        return error
    return [*premises, show]


def _extend_scope(scope: Scope, outcome: list[Expr] | InputError) -> Scope:
    if isinstance(outcome, MissingEventuallyError):
        return replace(scope, is_asymptotic=True)
    if not isinstance(outcome, UndeclaredError) or outcome.is_call or scope.find_name(outcome.name):
        return scope
    if outcome.is_sequence:
        return replace(scope, sequences=(*scope.sequences, outcome.name))
    return replace(scope, reals=(*scope.reals, outcome.name))


def _assign_kinds(scope: Scope, formula: Expr) -> Scope:
    counts = {
        name
        for node in iter_subterms(formula)
        if isinstance(node, Node) and node.op in _INTEGER_ARGUMENTS
        for argument in node.args[_INTEGER_ARGUMENTS[node.op]]
        for name in get_free_names(argument)
    }
    names = [name for name in scope.reals if name in get_free_names(formula)]
    ints = [name for name in names if name in counts or name.partition("_")[0] in _INTEGER_STEMS]
    reals = tuple(name for name in names if name not in ints)
    return replace(scope, ints=tuple(sorted(ints, key=lambda name: name != "n")), reals=reals)
