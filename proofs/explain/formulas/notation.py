"""Short expressions for polynomials, in terms of the claim's own subterms where possible."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from proofs.checker.axioms import QUANTIFIER_KINDS
from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError
from proofs.checker.normal_form import get_domain_conditions
from proofs.checker.polynomial import (
    ONE,
    Atom,
    Monomial,
    Poly,
    Rational,
    get_atoms,
    get_primitive_part,
    make_atom,
)
from proofs.checker.rules import make_variables
from proofs.checker.semantics import LOG_INDEX, SymbolicEvaluator
from proofs.checker.signs import MIRROR, NONPOSITIVE, POSITIVE, SIGNS, ZERO, SignTable
from proofs.checker.syntax import (
    BINDERS,
    COMPARISONS,
    Expr,
    Node,
    is_condition,
    iter_subterms,
)
from proofs.explain.formulas.simplification import (
    count_characters,
    extract_factorials,
    iter_outer_nodes,
    make_ordered_product,
    make_sum,
    push_negations,
)
from proofs.language.phrase import Math
from proofs.language.poly_structure import SERIES, factorize
from proofs.language.terms import binder_to_expr, poly_to_expr, series_to_expr

_RELATIONS = {signs: relation for relation, signs in SIGNS.items()}
_MAX_GROUPED_LENGTH_RATIO = 0.8


class _Sides(NamedTuple):
    """A comparison of the claim. `difference` is left - right, or its negative if `is_negated`."""

    difference: Poly
    left: Expr
    right: Expr
    is_negated: bool


class Notation:
    def __init__(self, claim: Claim):
        self._claim_terms: dict[Poly, Expr] = {}
        self._claim_sides: dict[Poly, _Sides] = {}
        self._expr_cache: dict[Poly, Expr] = {}
        self._subterm_cache: dict[Atom, list[tuple[Expr, Poly]]] = {}
        names = make_variables(claim)
        parts = dict.fromkeys(
            x for formula in (claim.show, *claim.assume) for x in iter_outer_nodes(formula)
        )
        self._variables = frozenset(names)
        self._has_factorials = any(x.op in ("factorial", "binomial") for x in parts)
        for part in parts:
            with suppress(CertificateError):
                self._index_subterm(part, names)

    def _index_subterm(self, part: Node, names: dict[str, Poly]) -> None:
        if part.op in COMPARISONS:
            left, right = sorted(part.args, key=lambda side: isinstance(side, Fraction))
            if (p := _to_poly(Node("+", (left, Node("neg", (right,)))), names)).number is None:
                self._claim_sides.setdefault(get_primitive_part(p), _Sides(p, left, right, False))
                self._claim_sides.setdefault(get_primitive_part(-p), _Sides(-p, left, right, True))
        elif not is_condition(part) and (p := _to_poly(part, names)).number is None:
            self._claim_terms.setdefault(p, part)

    def format_term(self, p: Poly) -> Math:
        return Math(self.to_expr(p))

    def to_expr(self, p: Poly) -> Expr:
        if p not in self._expr_cache and p.atom and p.atom.kind in SERIES:
            self._expr_cache[p] = self._series_to_expr(p.atom)
        if p not in self._expr_cache:
            forms = [self._claim_terms[p]] if p in self._claim_terms else []
            forms.append(expanded := self._to_expanded_expr(p))
            if len(p) > 1 and any(len(m) > 1 or k != 1 or x.kind == "exp" for m in p for x, k in m):
                forms += [*self._iter_factored_forms(p), *self._iter_grouped_forms(p, expanded)]
            self._expr_cache[p] = min(forms, key=count_characters) if forms[1:] else expanded
        return self._expr_cache[p]

    def _series_to_expr(self, x: Atom) -> Expr:
        """Its index is neither a variable of the claim nor the index of a sum inside it."""
        if x.label == LOG_INDEX and x.args[0] == ONE and self._has_factorials:
            return Node("log", (Node("factorial", (self.to_expr(x.args[1]),)),))
        if isinstance(expanded := poly_to_expr(x.poly), Node) and expanded.op == "harmonic":
            return expanded
        inner = (name for arg in x.args for name in iter_subterms(self.to_expr(arg)))
        used_names = self._variables.union(name for name in inner if isinstance(name, str))
        return series_to_expr(x, x.kind.lower(), self.to_expr, used_names)

    def to_factored_expr(self, p: Poly) -> Expr:
        return next(self._iter_factored_forms(p), None) or self._to_expanded_expr(p)

    def _iter_factored_forms(self, p: Poly) -> Iterator[Expr]:
        try:
            unit, factors = factorize(p)
        except CertificateError:  # past a limit on size
            return
        if not factors or [f for f, _ in factors] in ([p], [-p]):
            return
        bases = {x.args[0] for x in get_atoms(p) if x.kind == "log"}
        negated = {f for f, _ in factors if -f in bases or max(f.values()) < 0}
        sign = (-1) ** sum(k for f, k in factors if f in negated)
        if sign * min(unit.values()) < 0:
            mixed = [f for f, k in factors if k % 2 and min(f.values()) < 0 < max(f.values())]
            for f in [f for f in mixed if f not in bases and f not in negated][-1:]:
                negated, sign = negated | {f}, -sign
        oriented = (-f if f in negated else f for f, k in factors for _ in range(k))
        yield self.make_product(unit * sign, oriented, within=p)

    def make_product(
        self, coefficient: Poly, factors: Iterable[Poly], within: Poly | None = None
    ) -> Expr:
        """One term times the factors, which are not multiplied out."""
        ((monomial, c),) = coefficient.items()
        powers = Counter[Atom]()
        powers.update(dict(monomial))
        powers.update(f.atom or make_atom("exp", (make_atom("log", (f,)).poly,)) for f in factors)
        return self._to_expanded_expr(Poly({tuple(x for x in powers.items() if x[1]): c}), within)

    def _to_expanded_expr(self, p: Poly, within: Poly | None = None) -> Expr:
        """Term by term, with each bracket and each argument at its shortest."""
        inner = {expr: part for x in get_atoms(p) for expr, part in self._list_subterms(x)}
        inner = {expr: part for expr, part in inner.items() if part != p and part != within}
        return push_negations(self._simplify_subterms(poly_to_expr(p), inner, is_root=True))

    def _list_subterms(self, x: Atom) -> list[tuple[Expr, Poly]]:
        """The subterms of the atom x that may have a form shorter than the expanded one."""
        if x not in self._subterm_cache:
            parts = [x.poly] if x.kind in SERIES or (x.args and x.poly in self._claim_terms) else []
            parts += [
                p for p in x.args[:1] if len(p) > 1 or p in self._claim_terms or x.kind == "log"
            ]
            self._subterm_cache[x] = [(poly_to_expr(p), p) for p in parts if p.number is None]
        return self._subterm_cache[x]

    def _simplify_subterms(
        self, expr: Expr, inner: dict[Expr, Poly], is_root: bool = False
    ) -> Expr:
        if not isinstance(expr, Node):
            return expr
        if not is_root and (p := inner.get(expr)) is not None:
            match expr:
                case Node("neg", (Node("log", (x,)),)) if isinstance(x, str):
                    return Node("log", (Node("/", (Fraction(1), x)),))
            if expr.op != "*" and expr.op != "/":
                return self.to_expr(p)
        if expr.op in BINDERS:
            return expr
        args = [self._simplify_subterms(x, inner) for x in expr.args]
        if expr.op == "exp":
            return extract_factorials(args[0])
        return make_ordered_product(args) if expr.op == "*" else Node(expr.op, tuple(args))

    def _iter_grouped_forms(self, p: Poly, expanded: Expr) -> Iterator[Expr]:
        """Terms that share their powers and logarithms, with those taken out."""
        groups: dict[Monomial, dict[Monomial, Rational]] = {}
        for monomial, c in p.items():
            shared = tuple(x for x in monomial if x[0].args)
            groups.setdefault(shared, {})[tuple(x for x in monomial if x not in shared)] = c
        if 1 < len(groups) < len(p):
            parts = (Poly(terms) * Poly({shared: 1}) for shared, terms in groups.items())
            form = make_sum(map(self.to_expr, parts))
            if count_characters(form) < _MAX_GROUPED_LENGTH_RATIO * count_characters(expanded):
                yield form

    def is_claim_comparison(self, p: Poly) -> bool:
        """Whether `format_relation` shows p with the two sides that the claim gives it."""
        return get_primitive_part(p) in self._claim_sides

    def normalize_scale(self, p: Poly) -> Poly:
        """The multiple of p, by a positive number, whose two sides `format_relation` shows."""
        if sides := self._claim_sides.get(get_primitive_part(p)):
            return sides.difference
        varying = [c for monomial, c in p.items() if monomial]
        return p * (1 / abs(Fraction(varying[0]))) if len(varying) == 1 else get_primitive_part(p)

    def format_relation(self, p: Poly, signs: int) -> Math:
        """p compared with 0, with the negative terms moved across, and a number on the right."""
        p = self.normalize_scale(p)
        # The atom of a quantifier is 1 if it is true, and else 0.
        if p.atom and p.atom.kind in QUANTIFIER_KINDS and signs in (POSITIVE, NONPOSITIVE):
            quantifier = binder_to_expr(p.atom, self.to_expr, self._variables)
            return Math(Node("not", (quantifier,)) if signs & ZERO else quantifier)
        if sides := self._claim_sides.get(get_primitive_part(p)):
            return make_comparison(
                sides.left, MIRROR[signs] if sides.is_negated else signs, sides.right
            )
        left = Poly({monomial: c for monomial, c in p.items() if c > 0})
        if len(p) == 2 and left == p and () in p:
            left -= p[()]
        right = left - p
        if left.number is not None and right.number is None:
            left, right, signs = right, left, MIRROR[signs]
        return make_comparison(self.to_expr(left), signs, self.to_expr(right))

    def format_equation(self, left: Poly, right: Poly) -> Math:
        return Math(Node("==", (self._to_expanded_expr(left), self.to_expr(right))))


def make_comparison(left: Expr, signs: int, right: Expr) -> Math:
    return Math(Node(_RELATIONS[signs], (left, right)))


class _AssumingSignTable(SignTable):
    """Assumes that an unknown sign is positive, and records the assumption."""

    def __init__(self) -> None:
        super().__init__()
        self.assumed_positive: set[Poly] = set()

    def decide_sign(self, p: Poly, signs: int, comparison: bool = False) -> bool:
        if signs == POSITIVE and self.get_signs(p) & POSITIVE:
            self.assumed_positive |= (
                {get_primitive_part(p)} if self.get_signs(p) != POSITIVE else set()
            )
            return True
        return super().decide_sign(p, signs, comparison)


def _to_poly(expr: Expr, names: dict[str, Poly]) -> Poly:
    """The polynomial that equals `expr` wherever that polynomial is defined."""
    table = _AssumingSignTable()
    p = SymbolicEvaluator(table, names).evaluate_term(expr)
    if not table.assumed_positive <= {get_primitive_part(x) for x in get_domain_conditions(p)}:
        raise CertificateError("the polynomial's domain is larger than the expression's")
    return p
