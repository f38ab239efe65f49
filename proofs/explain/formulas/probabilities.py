"""Writes the sums over probability mass functions as Pr and E."""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import count

from proofs.checker.claims import Claim
from proofs.checker.errors import CertificateError
from proofs.checker.normal_form import make_variable
from proofs.checker.polynomial import Poly
from proofs.checker.rules import make_variables
from proofs.checker.semantics import INDEX, SymbolicEvaluator
from proofs.checker.signs import POSITIVE, SignTable
from proofs.checker.syntax import Expr, Node, get_free_names, substitute
from proofs.explain.formulas.simplification import make_sum
from proofs.language.expectations import get_mass_labels
from proofs.language.phrase import Math
from proofs.language.surface import restore_surface_syntax

_PARAMETER_NAMES = frozendict(binomial="np", geometric="p", poisson="c", hypergeometric="NKn")


class ProbabilityNotation:
    """A distribution that the claim does not declare gets a new random variable."""

    def __init__(self, claim: Claim):
        self._values = make_variables(claim) | {INDEX: make_variable(INDEX, is_integer=True).poly}
        self._names: dict[Hashable, str] = {
            self._get_key(x): name for name, x in claim.distributions.items()
        }
        self._taken = {*claim.variables, *claim.sequences, *claim.distributions}
        self.definitions: list[Math] = []

    def rewrite(self, expr: Expr) -> Expr:
        match expr:
            case Node("given"):
                return restore_surface_syntax(expr)
            case Node("sum", (str(index), _, _, Node("*", (mass, term)))) if (
                distribution := self._match_distribution(substitute(mass, {index: INDEX}))
            ):
                match self.rewrite(substitute(term, {index: self._get_name(distribution)})):
                    case Node("if", (condition, 1, 0)):
                        return Node("Pr", (condition,))
                    case other:
                        return Node("E", (other,))
            case Node("+", parts):
                return _drop_unused_terms([self.rewrite(part) for part in parts])
            case Node(op, args):
                return Node(op, tuple(map(self.rewrite, args)))
        return expr

    def _match_distribution(self, mass: Expr) -> Node | None:
        match mass:
            case Node("poisson_binomial_mass", (index, "#0", trial_count, probability)):
                return Node("PoissonBinomial", (index, Fraction(1), trial_count, probability))
        for label, (family, terms) in get_mass_labels().items():
            if _match_label(label, mass, parts := dict[Expr, Expr]()):
                values = {term: parts[f"${i}"] for i, term in enumerate(terms)}
                if family == "hypergeometric":
                    values["N"] = Node("+", (parts["$0"], parts["$1"]))
                return Node(family.capitalize(), tuple(values[x] for x in _PARAMETER_NAMES[family]))
        return None

    def _get_name(self, distribution: Node) -> str:
        if (key := self._get_key(distribution)) not in self._names:
            candidates = (letter + (str(i) if i else "") for i in count() for letter in "YZW")
            self._names[key] = name = next(x for x in candidates if x not in self._taken)
            self._taken.add(name)
            self.definitions.append(Math(Node("~", (name, distribution))))
        return self._names[key]

    def _get_key(self, distribution: Node) -> Hashable:
        """Equal for distributions whose parameters differ only in how they are written."""
        args = distribution.args
        if distribution.op == "PoissonBinomial":
            args = (*args[1:3], substitute(args[3], {str(args[0]): INDEX}))
        return distribution.op, *(_normalize_term(x, self._values) for x in args)


class _PositiveSignTable(SignTable):
    def decide_sign(self, p: Poly, signs: int, comparison: bool = False) -> bool:
        return bool(signs & (self.get_signs(p) & POSITIVE or self.get_signs(p)))


def _normalize_term(term: Expr, values: Mapping[str, Poly]) -> Hashable:
    names = {x: make_variable(x).poly for x in get_free_names(term)} | dict(values)
    with suppress(CertificateError):
        return SymbolicEvaluator(_PositiveSignTable(), names).evaluate_term(term)
    return term


def _match_label(label: Expr, expr: Expr, parts: dict[Expr, Expr]) -> bool:
    if isinstance(label, str) and label != INDEX:
        parts[label] = expr
        return INDEX not in get_free_names(expr)
    if not isinstance(label, Node) or not isinstance(expr, Node):
        return label == expr
    if (label.op, len(label.args)) != (expr.op, len(expr.args)):
        return False
    return all(_match_label(a, b, parts) for a, b in zip(label.args, expr.args, strict=True))


def _drop_unused_terms(parts: list[Expr]) -> Expr:
    """The lemma on linearity has a fixed number of terms, some with the weight 0, 1 or -1."""
    kept = []
    for part in parts:
        match part:
            case 0 | Node("*", (0, _)):
                continue
            case Node("*", (1, term)):
                kept.append(term)
            case Node("*", (-1 | Node("neg", (1,)), term)):
                kept.append(Node("neg", (term,)))
            case _:
                kept.append(part)
    return make_sum(kept) if kept else Fraction(0)
