"""Writes the polynomials of a proof as the terms of a certificate."""

from fractions import Fraction
from typing import Any, cast

from proofs.checker.axioms import SequenceValue
from proofs.checker.claims import Claim
from proofs.checker.limits import MAX_DEGREE
from proofs.checker.normal_form import get_binder_type
from proofs.checker.polynomial import Atom, Monomial, Poly, Rational
from proofs.checker.syntax import INFINITY, Node, substitute
from proofs.language.poly_structure import ELEMENT, get_magnitude
from proofs.language.printer import format_expr
from proofs.language.terms import name_indices, series_to_expr


class TermSerializer:
    """Gives each atom and each long polynomial a name, so that it is written and read once."""

    def __init__(self, claim: Claim):
        self.terms: dict[str, str] = {}
        self._names: dict[Poly, str] = {}
        self._numbers: dict[Poly, str] = {}
        self._taken = frozenset((*claim.variables, *claim.sequences))
        self._prefix = "t"
        while any(name.startswith(self._prefix) and name[-1].isdigit() for name in self._taken):
            self._prefix += "_"

    def serialize(self, part: Any) -> Any:
        if isinstance(part, Poly):
            return self.get_name(part)
        if isinstance(part, SequenceValue):
            return self._serialize_sequence(part)
        if isinstance(part, dict):
            return {key: self.serialize(value) for key, value in part.items()}
        return [self.serialize(x) for x in part] if isinstance(part, list | tuple) else part

    def get_name(self, p: Poly) -> str:
        if p.number is not None:
            return str(p.number)
        if (x := p.atom) and not x.args:
            return str(x.label or x.kind)  # a variable, or pi
        if p not in self._names:
            if len(p) > 2 and -p in self._names:
                text = "-" + self._names[-p]
            else:
                text = self._serialize_atom(x) if x and x.kind != "exp" else self._serialize_sum(p)
            self._names[p] = f"{self._prefix}{len(self.terms)}"
            self.terms[self._names[p]] = text
        return self._names[p]

    def _serialize_atom(self, x: Atom) -> str:
        if x.kind == ELEMENT:
            return f"{x.label}[{self.get_name(x.args[0])}]"
        if not get_binder_type(x.kind):
            return f"{x.kind}({self.get_name(x.args[0])})"
        op, taken = x.kind.removesuffix("Inf"), self._taken | set(map(self.get_name, x.args))
        index, low, high, body = cast(Node, series_to_expr(x, op, self._get_operand, taken)).args
        return format_expr(Node(op, (index, low, high if op == x.kind else INFINITY, body)))

    def _serialize_sequence(self, sequence: SequenceValue) -> str:
        """A number is named too: a literal can change the signs that evaluation asks for."""
        names = {}
        for parameter, p in sequence.parameters.items():
            names[parameter] = self.get_name(p)
            if p.number is not None:
                names[parameter] = self._numbers.setdefault(p, f"{self._prefix}{len(self.terms)}")
                self.terms[names[parameter]] = str(p.number)
        binder = Node("Sum", (sequence.index_name, INFINITY, INFINITY, sequence.body))
        named = name_indices(substitute(binder, names), self._taken | {*names.values()})
        index, _, _, body = cast(Node, named).args
        return f"{index} -> {format_expr(body)}"

    def _get_operand(self, p: Poly) -> str | Fraction:
        return self.get_name(p) if p.number is None else Fraction(p.number)

    def _serialize_sum(self, p: Poly) -> str:
        signed = (
            ("-" if c < 0 else "+") + self._serialize_term(m, get_magnitude(c))
            for m, c in p.items()
        )
        return "".join(signed).removeprefix("+")

    def _serialize_term(self, monomial: Monomial, size: Rational) -> str:
        if len(monomial) == 1 and size == 1 and (x := monomial[0][0]).kind == "exp":
            return f"exp({self.get_name(x.args[0] * monomial[0][1])})"
        factors = [self._serialize_power(x, k) for x, k in monomial]
        return "*".join([str(size)] * (size != 1 or not factors) + factors)

    def _serialize_power(self, x: Atom, k: Rational) -> str:
        if x.kind == "exp":
            return self.get_name(Poly({((x, k),): 1}))
        if k > MAX_DEGREE and k.denominator == 1:  # the parser takes no larger exponent at once
            quotient, remainder = (self._serialize_power(x, n) for n in divmod(k, MAX_DEGREE))
            return f"({quotient})^{MAX_DEGREE}*{remainder}"
        return self.get_name(x.poly) + ("" if k == 1 else f"^{k}" if type(k) is int else f"^({k})")
