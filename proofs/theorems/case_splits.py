"""Proofs by case splits alone, for claims such as `c or not c` that need no inequality."""

from collections.abc import Collection, Iterator, Set
from typing import Any

from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError
from proofs.checker.process import negate
from proofs.checker.rules import make_variables
from proofs.checker.signs import ANY, SignTable, UnknownSignError
from proofs.checker.syntax import Expr, Node, get_free_names, iter_subterms
from proofs.search.caching import CachingEvaluator, CachingSignTable, TermCache
from proofs.search.context import RELATIONS


def prove_by_splitting(claim: Claim, max_splits: int) -> list[Any] | None:
    """Split on each sign that evaluation asks for: of the assumptions first, then of `show`."""
    names, remaining = make_variables(claim), iter(range(max_splits))
    cache: TermCache = {}

    def prove_case(table: SignTable) -> list[Any]:
        evaluator = CachingEvaluator(table, names, cache)
        try:
            for index, assumption in enumerate(claim.assume):
                if not evaluator.evaluate_condition(assumption):
                    return [["out", index]]
            if evaluator.evaluate_condition(claim.show):
                return [["holds"]]
        except UnknownSignError as unknown:
            p, signs = unknown.poly, unknown.signs
            if next(remaining, None) is not None:
                cases = [prove_case(table.copy().add(p, side)) for side in (signs, ANY ^ signs)]
                return [["split", p, RELATIONS[signs], *cases]]
        raise CertificateError("case splits do not suffice")

    try:
        return prove_case(CachingSignTable())
    except CertificateError:
        return None


def has_exponential(expr: Expr, names: Set[str]) -> bool:
    """Whether one of `names` stands in an exponent or a logarithm."""
    nodes = (x for x in iter_subterms(expr) if isinstance(x, Node) and x.op in ("^", "exp", "log"))
    return any(get_free_names(x.args[-1 if x.op == "^" else 0]) & names for x in nodes)


def iter_conditions(expr: Expr) -> Iterator[Expr]:
    """The condition of each `if`, and of each `a or c or not c`."""
    for part in iter_subterms(expr):
        match part:
            case Node("if", (condition, _, _)) | Node("or", (_, condition, Node("not", _))):
                yield condition


def select_branches(expr: Expr, facts: Collection[Expr]) -> Expr:
    """Replace each `if` whose condition, or its negation, is in `facts` by the branch taken."""
    if not isinstance(expr, Node):
        return expr
    if expr.op == "if" and (expr.args[0] in facts or negate(expr.args[0]) in facts):
        return select_branches(expr.args[1 if expr.args[0] in facts else 2], facts)
    return Node(expr.op, tuple(select_branches(x, facts) for x in expr.args))
