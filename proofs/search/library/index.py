"""The comparisons that library lemmas state, indexed by the subterms that they bound."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from math import inf
from typing import NamedTuple, override

from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError
from proofs.checker.library import is_library_lemma, load_lemma, read_lemma_tables
from proofs.checker.normal_form import is_integer, log, make_variable, substitute_atom
from proofs.checker.polynomial import Atom, Poly, get_atoms, memoize
from proofs.checker.semantics import SymbolicEvaluator
from proofs.checker.signs import NONNEGATIVE, POSITIVE, SignTable
from proofs.checker.syntax import Expr, Node
from proofs.language.poly_structure import (
    get_top_atoms,
    get_variables,
    group_by_power,
    has_variables,
    make_rational,
    split_affine,
    split_linear,
)
from proofs.language.terms import iter_conjuncts

SPECIAL, POWER, ELEMENTARY = range(3)  # binders and pi; symbolic powers; exp and log
_PLAIN_KINDS = ("int", "real", "exp", "log", "floor", "ceil", "Hold", "at")
_SIDES = frozendict({">=": (1,), ">": (1,), "<=": (-1,), "<": (-1,), "==": (1, -1)})


class Subterm(NamedTuple):
    category: int
    head: Hashable
    args: tuple[Poly, ...]


@dataclass(frozen=True, eq=False)
class Pattern:
    """The lemma shows side*(left - right) >= 0, or > 0."""

    lemma: Claim
    comparison: Node
    side: int
    variables: Mapping[Atom, str]
    subterms: tuple[Subterm, ...]


class _GenericSignTable(SignTable):
    """Takes each unknown sign to be positive, which is the generic case of a lemma."""

    @override
    def decide_sign(self, p: Poly, signs: int, comparison: bool = False) -> bool:
        known = self.get_signs(p)
        return bool(signs & (POSITIVE if known & POSITIVE else known & NONNEGATIVE or known))

    @override
    def is_defined(self, series: Atom) -> bool:
        return True


@memoize
def get_subterms(p: Poly) -> tuple[Subterm, ...]:
    """The subterms of p that a lemma can bound, the most specific first."""
    special = sorted((x for x in get_atoms(p) if x.kind not in _PLAIN_KINDS), key=_get_specificity)
    found = [Subterm(SPECIAL, (x.kind, x.label), x.args) for x in special]
    for exponent in map(log, group_by_power(p)):
        for x in get_top_atoms(exponent):
            if x.kind == "log" and (form := split_affine(exponent, x)):
                found.append(Subterm(POWER, "^", (x.args[0], form[0])))
        if exponent and all(x.kind != "log" for x in get_top_atoms(exponent)):
            found.append(Subterm(ELEMENTARY, "exp", (exponent,)))
    logs = (x for x in get_top_atoms(p) if x.kind == "log" and has_variables(x))
    found += [Subterm(ELEMENTARY, "log", x.args) for x in logs]
    return tuple(sorted(dict.fromkeys(found), key=lambda subterm: subterm.category))


def _get_specificity(x: Atom) -> tuple[bool, int, Atom]:
    return not x.args, -len(str(x.label)), x


@cache
def load_index() -> dict[Hashable, list[Pattern]]:
    """The patterns by the head of their first subterm.

    Lemmas on sequences or random variables have their own tactics, and are not even parsed here.
    """
    index: dict[Hashable, list[Pattern]] = {}
    for lemma_id, (table, _) in read_lemma_tables().items():
        if "sequence" in table or "random" in table:
            continue
        lemma = load_lemma(lemma_id)
        for comparison in iter_conjuncts(lemma.claim.show) if lemma.has_evidence else ():
            with suppress(CertificateError):
                for pattern in _iter_patterns(lemma.claim, comparison):
                    index.setdefault(pattern.subterms[0].head, []).append(pattern)
    return index


@cache
def get_position(claim_id: str) -> float:
    """The position of a lemma in the library. Any other claim comes after all lemmas."""
    return list(read_lemma_tables()).index(claim_id) if is_library_lemma(claim_id) else inf


def _iter_patterns(lemma: Claim, comparison: Expr) -> Iterator[Pattern]:
    if not isinstance(comparison, Node) or comparison.op not in _SIDES:
        return
    variables = frozendict({make_variable(f"?{x}", x in lemma.ints): x for x in lemma.variables})
    evaluator = SymbolicEvaluator(_GenericSignTable(), {v: x.poly for x, v in variables.items()})
    left, right = map(evaluator.evaluate_term, comparison.args)
    subterms = get_subterms(left - right)
    subterms = tuple(x for x in subterms if x.args) or subterms
    for side in _SIDES[comparison.op] if subterms else ():
        yield Pattern(lemma, comparison, side, variables, subterms)


def iter_matches(p: Poly, category: int) -> Iterator[tuple[Pattern, frozendict[str, Poly]]]:
    """The patterns that bound a subterm of p of this category, with values for their variables."""
    # A power of one term has the same bounds as exp.
    targets = [x for x in get_subterms(p) if x.category != POWER or len(x.args[0]) > 1]
    for head in dict.fromkeys(x.head for x in targets if x.category == category):
        for pattern in load_index().get(head, ()):
            heads = {x.head for x in pattern.subterms}
            for values in _find_values(pattern, tuple(x for x in targets if x.head in heads)):
                yield pattern, values


@memoize
def _find_values(pattern: Pattern, targets: tuple[Subterm, ...]) -> list[frozendict[str, Poly]]:
    return [
        frozendict({pattern.variables[x]: value for x, value in values.items()})
        for values in _match_subterms(pattern, pattern.subterms, targets, ())
    ]


def _match_subterms(
    pattern: Pattern,
    subterms: Sequence[Subterm],
    targets: Sequence[Subterm],
    equations: tuple[tuple[Poly, Poly], ...],
) -> Iterator[dict[Atom, Poly]]:
    """Match every binder, and further subterms until each variable has a value."""
    if not subterms:
        return
    for target in targets:
        if target.head == subterms[0].head:
            extended = (*equations, *zip(subterms[0].args, target.args, strict=True))
            if (values := _solve_equations(extended, pattern.variables)) is None:
                continue
            if len(values) == len(pattern.variables) and not any(
                x.category == SPECIAL for x in subterms[1:]
            ):
                yield values
            else:
                yield from _match_subterms(pattern, subterms[1:], targets, extended)


@memoize
def _solve_equations(
    equations: tuple[tuple[Poly, Poly], ...], unknowns: Mapping[Atom, str]
) -> dict[Atom, Poly] | None:
    """The values that follow from equations in one unknown, or None if there is a conflict."""
    values: dict[Atom, Poly] = {}
    residuals = [left - right for left, right in equations]
    while solution := next(filter(None, (_solve_linear(p, unknowns) for p in residuals)), None):
        x, values[x] = solution
        if x.kind == "int" and not is_integer(values[x]):
            return None
        try:
            residuals = [substitute_atom(p, x, values[x]) for p in residuals]
        except CertificateError:  # the value is outside the pattern's domain
            return None
    has_conflict = any(p and get_variables(p).isdisjoint(unknowns) for p in residuals)
    return None if has_conflict else values


@memoize
def _solve_linear(p: Poly, unknowns: Mapping[Atom, str]) -> tuple[Atom, Poly] | None:
    present = [x for x in get_variables(p) if x in unknowns]
    form = split_linear(p, present[0]) if len(present) == 1 else None
    if not form or not (slope := form[0].number) or present[0] in get_atoms(form[1]):
        return None
    return present[0], form[1] * make_rational(-1, slope)
